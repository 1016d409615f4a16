use kalfa_mcp::{CallError, Output};
use kalfa_protocol::{Action, CallResult, Outcome, ToolServer};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;

use super::{Arguments, Intake, Tool, documents, object_or_text};
use crate::prompt::{self, CALL_INTERRUPTED};
use crate::tool_servers::patience;
use crate::{Engine, blocking, document_reader};

const MOST_PICTURES: usize = 5;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct UseTool {
    /// The server's name.
    server: String,
    /// The tool's name.
    tool: String,
    /// A JSON object that fits its schema.
    #[schemars(with = "String")]
    #[serde(deserialize_with = "object_or_text")]
    arguments: String,
}

impl Arguments for UseTool {
    const NAME: &str = "use_tool";
    const DESCRIPTION: &str =
        "Use one of the person's own tools, if Kalfa has listed any. They act beyond the folder and undo.";

    fn into_tool(self) -> Tool {
        Tool::Own(self)
    }
}

fn failed(advice: String) -> CallResult {
    CallResult::error(Outcome::Failed, advice)
}

impl UseTool {
    /// The arguments are shown as they will be sent.
    pub fn action(&self) -> Action {
        let arguments =
            self.object().map_or_else(|_| self.arguments.clone(), |object| format!("{:#}", Value::from(object)));
        Action::Use { server: self.server.clone(), tool: self.tool.clone(), arguments }
    }

    fn object(&self) -> serde_json::Result<Map<String, Value>> {
        serde_json::from_str(if self.arguments.trim().is_empty() { "{}" } else { &self.arguments })
    }

    /// Returns whether the person always allows it. Nobody is asked about a call that can't be made.
    pub fn check(&self, servers: &[ToolServer]) -> Result<bool, String> {
        let listed = |names: Vec<String>| prompt::names(&names).unwrap_or("none".into());
        let Some(server) = servers.iter().find(|server| server.name == self.server) else {
            let names = listed(servers.iter().map(|server| server.name.clone()).collect());
            return Err(format!("there is no such server. The person's servers are: {names}."));
        };
        let Some(tool) = server.tools.iter().find(|tool| tool.name == self.tool) else {
            let names = listed(server.tools.iter().map(|tool| tool.name.clone()).collect());
            return Err(format!("that server has no such tool. It has: {names}."));
        };
        let validator = jsonschema::validator_for(&tool.schema).ok();
        let fault = match self.object().map(Value::from) {
            Ok(object) => validator.and_then(|validator| Some(validator.validate(&object).err()?.masked().to_string())),
            Err(error) => Some(error.to_string()),
        };
        match fault {
            Some(fault) => Err(format!("the arguments don't fit: {fault}. Give a JSON object of: {}", tool.schema)),
            None => Ok(server.always.contains(&self.tool)),
        }
    }

    pub async fn run(&self, engine: &Engine, intake: Intake, stop: &CancellationToken) -> CallResult {
        let calling = async {
            let connection = engine.connect_tool_server(&self.server).await?;
            Ok::<_, kalfa_protocol::Failure>(
                timeout(patience(), connection.call(&self.tool, self.object().unwrap_or_default())).await,
            )
        };
        let cause = match stop.run_until_cancelled(calling).await {
            Some(Ok(Ok(Ok(output)))) => {
                let stop = stop.clone();
                return blocking(move || report(output, &intake, &stop)).await;
            }
            Some(Ok(Ok(Err(CallError::Refused(reason))))) => return failed(format!("the tool refused: {reason}")),
            Some(Ok(Ok(Err(CallError::Lost(cause))))) => cause,
            Some(Ok(Err(_))) => format!("it gave no answer in {} seconds", patience().as_secs()),
            Some(Err(failure)) => {
                return failed(format!(
                    "{} Tell the person.\n{}",
                    failure.problem,
                    failure.details.unwrap_or_default()
                ));
            }
            None => {
                engine.tool_servers.close(&self.server, None);
                return CallResult::error(Outcome::Interrupted, CALL_INTERRUPTED);
            }
        };
        engine.tool_servers.close(&self.server, Some(&cause));
        failed(format!(
            "the server was lost: {cause}. It may have done part of the work, so check before you repeat it."
        ))
    }
}

fn report(Output { mut text, pictures, is_error }: Output, intake: &Intake, stop: &CancellationToken) -> CallResult {
    if text.len() > intake.budget {
        let end = text.floor_char_boundary(intake.budget);
        text = format!("{}\n[{} more bytes were left out. Ask the tool for less.]", &text[..end], text.len() - end);
    }
    let is_stopped = || stop.is_cancelled();
    let mut reader = document_reader(&is_stopped);
    let shown = pictures.iter().take(if intake.sight.pictures { MOST_PICTURES } else { 0 });
    let media: Vec<_> = shown.filter_map(|file| Some(documents::picture(&mut reader, file, intake).ok()?.1)).collect();
    if media.len() < pictures.len() {
        text += &format!("\n[{} of its pictures can't be shown to you.]", pictures.len() - media.len());
    }
    let text = if text.trim().is_empty() { "(no text)".to_owned() } else { text };
    // Anthropic takes only text in an error.
    if is_error { failed(text) } else { CallResult { media, ..CallResult::done(text) } }
}
