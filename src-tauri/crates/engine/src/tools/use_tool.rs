use kalfa_mcp::Output;
use kalfa_protocol::{Action, CallResult, Failure, Outcome, Problem, Remark, ToolServer};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};
use tokio_util::sync::CancellationToken;

use super::{Call, Reading, Tool, documents, object_or_text};
use crate::blocking;
use crate::gate::{Grant, Plan, PlanContext, Reach, Refusal, UnconfinedProgram, Writes};
use crate::prompt::{self, CALL_INTERRUPTED};
use crate::tool_servers::ToolError;

const MOST_PICTURES: usize = 5;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct UseTool {
    /// The server's name.
    server: String,
    /// The tool's name.
    tool: String,
    /// A JSON object that fits its schema.
    #[schemars(with = "String")]
    #[serde(deserialize_with = "object_or_text")]
    arguments: String,
}

impl Tool for UseTool {
    const NAME: &str = "use_tool";
    const DESCRIPTION: &str =
        "Use one of the person's own tools, if Kalfa has listed any. They act beyond the folder and undo.";
}

fn failed(advice: String) -> CallResult {
    CallResult::error(Outcome::Failed, advice)
}

impl Call for UseTool {
    fn plan(&self, context: &PlanContext<'_>) -> Result<Plan, Refusal> {
        // The arguments are shown as they will be sent.
        let arguments =
            self.object().map_or_else(|_| self.arguments.clone(), |object| format!("{:#}", Value::from(object)));
        let action = Action::Use { server: self.server.clone(), tool: self.tool.clone(), arguments };
        let servers = context.tool_servers().map_err(|failure| failure.to_string());
        match servers.and_then(|servers| self.program(&servers)) {
            Ok(program) => Ok(Plan {
                action,
                writes: Writes::Folder { unprotect: None },
                reach: Reach::Unconfined(program),
                fee: None,
            }),
            Err(advice) => Err(Refusal::new(action, advice)),
        }
    }

    async fn run(self, grant: Grant<'_>) -> CallResult {
        match grant.call_own_tool(&self.server, &self.tool, self.object().unwrap_or_default()).await {
            Ok(output) => {
                let (reading, stop) = (grant.reading(), grant.stop().clone());
                blocking(move || report(output, &reading, &stop)).await
            }
            Err(ToolError::Refused(reason)) => failed(format!("the tool refused: {reason}")),
            Err(ToolError::NotStarted(Failure { problem, details })) => {
                let remark =
                    matches!(problem, Problem::ToolSignIn { .. }).then_some(Remark::SignIn { server: self.server });
                CallResult { remark, ..failed(format!("{problem} Tell the person.\n{}", details.unwrap_or_default())) }
            }
            Err(ToolError::Lost(cause)) => failed(format!(
                "the server was lost: {cause}. It may have done part of the work, so check before you repeat it."
            )),
            Err(ToolError::Stopped) => CallResult::error(Outcome::Interrupted, CALL_INTERRUPTED),
        }
    }
}

impl UseTool {
    fn object(&self) -> serde_json::Result<Map<String, Value>> {
        serde_json::from_str(if self.arguments.trim().is_empty() { "{}" } else { &self.arguments })
    }

    /// The error tells the model what there is, or what the tool takes.
    fn program(&self, servers: &[ToolServer]) -> Result<UnconfinedProgram, String> {
        let server = find(servers, |server| &server.name, &self.server)
            .map_err(|names| format!("there is no such server. The person's servers are: {names}."))?;
        let tool = find(&server.tools, |tool| &tool.name, &self.tool)
            .map_err(|names| format!("that server has no such tool. It has: {names}."))?;
        self.check_arguments(&tool.schema)
            .map_err(|fault| format!("the arguments don't fit: {fault}. Give a JSON object of: {}", tool.schema))?;
        Ok(UnconfinedProgram::OwnTool { is_always_allowed: server.always.contains(&self.tool) })
    }

    fn check_arguments(&self, schema: &Value) -> Result<(), String> {
        let object = Value::from(self.object().map_err(|error| error.to_string())?);
        // A schema that Kalfa can't use is the server's to enforce.
        let Ok(validator) = jsonschema::validator_for(schema) else { return Ok(()) };
        validator.validate(&object).map_err(|fault| fault.masked().to_string())
    }
}

/// The error lists the names that there are.
fn find<'a, T>(all: &'a [T], name: fn(&T) -> &String, wanted: &str) -> Result<&'a T, String> {
    let names = || prompt::names(&all.iter().map(name).cloned().collect::<Vec<_>>()).unwrap_or("none".into());
    all.iter().find(|one| name(one) == wanted).ok_or_else(names)
}

fn report(Output { mut text, pictures, is_error }: Output, reading: &Reading, stop: &CancellationToken) -> CallResult {
    if text.len() > reading.limits.bytes {
        let end = text.floor_char_boundary(reading.limits.bytes);
        text = format!("{}\n[{} more bytes were left out. Ask the tool for less.]", &text[..end], text.len() - end);
    }
    let is_stopped = || stop.is_cancelled();
    let mut reader = reading.reader(&is_stopped);
    let shown = pictures.iter().take(if reading.limits.sight.pictures { MOST_PICTURES } else { 0 });
    let media: Vec<_> = shown.filter_map(|file| Some(documents::picture(&mut reader, file, reading).ok()?.1)).collect();
    if media.len() < pictures.len() {
        text += &format!("\n[{} of its pictures can't be shown to you.]", pictures.len() - media.len());
    }
    let text = if text.trim().is_empty() { "(no text)".to_owned() } else { text };
    // Anthropic takes only text in an error.
    if is_error { failed(text) } else { CallResult { media, ..CallResult::done(text) } }
}
