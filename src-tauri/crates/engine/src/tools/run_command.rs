use std::time::Duration;

use kalfa_protocol::{CallResult, Outcome};
use kalfa_sandbox::{Ending, Output, Policy, Sandbox, Supervision};
use schemars::JsonSchema;
use serde::Deserialize;
use tokio_util::sync::CancellationToken;

use super::{Arguments, Tool};
use crate::prompt::CALL_INTERRUPTED;

const USUAL_WAIT: u64 = 60;
const LONGEST_WAIT: u64 = 3600;
/// Less than a file's page: output is mostly noise, and its ends say the most.
const OUTPUT_BUDGET: usize = 24 << 10;
const LIVE_BUDGET: usize = 8 << 10;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct RunCommand {
    /// The bash command.
    pub command: String,
    /// It is stopped after this long. Default: 60.
    wait_seconds: Option<u64>,
    /// A protected file or folder that it must change. The person is asked.
    pub unprotect: Option<String>,
}

impl Arguments for RunCommand {
    const NAME: &str = "run_command";
    const DESCRIPTION: &str = "Run a bash command in the folder, and get its output and exit code. \
        It sees only the folder, the system's programs and a private /tmp and home. It has no network and no input, \
        and .git is read-only. Whatever it starts ends with it, so start a server and try it in the same command.";

    fn into_tool(self) -> Tool {
        Tool::Command(self)
    }
}

impl RunCommand {
    /// `protected` names files that are read-only because undo has no copy of them.
    pub async fn run(
        &self,
        sandbox: &Sandbox,
        policy: &Policy,
        stop: &CancellationToken,
        show: impl Fn(String) + Sync,
        protected: Option<String>,
        budget: usize,
    ) -> CallResult {
        let seconds = self.wait_seconds.unwrap_or(USUAL_WAIT).clamp(1, LONGEST_WAIT);
        let show = &mut |output: &Output| show(output.latest(LIVE_BUDGET));
        let finished = match sandbox
            .run(policy, &self.command, Supervision { wait: Duration::from_secs(seconds), stop, show })
            .await
        {
            Ok(finished) => finished,
            Err(error) => {
                let advice =
                    format!("the command could not be started: {error}. Use the file tools, or tell the person.");
                return CallResult::error(Outcome::Failed, advice);
            }
        };
        let output = finished.output.text(OUTPUT_BUDGET.min(budget));
        let output = Some(output.trim_end()).filter(|output| !output.is_empty()).unwrap_or("(no output)");
        match finished.ending {
            Ending::Exited(code) => {
                let mut text = format!("{output}\n[exit code {code}]");
                let was_refused = ["Read-only file system", "resource busy"].iter().any(|words| output.contains(words));
                if let Some(names) = protected.filter(|_| was_refused || code != 0) {
                    text += &format!(
                        "\n[Protected, as undo has no copy: {names}. If the task needs one changed, use unprotect.]"
                    );
                }
                CallResult { exit_code: Some(code), ..CallResult::done(text) }
            }
            Ending::Stopped => CallResult::error(Outcome::Interrupted, format!("{CALL_INTERRUPTED}\n{output}")),
            Ending::TimedOut => {
                let advice = format!(
                    "the command was stopped after {seconds} s. If it needs longer, raise wait_seconds.\n{output}"
                );
                CallResult::error(Outcome::TimedOut, advice)
            }
        }
    }
}
