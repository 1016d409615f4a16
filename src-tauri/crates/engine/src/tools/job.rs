use std::time::Duration;

use kalfa_protocol::{CallResult, Outcome};
use schemars::JsonSchema;
use serde::Deserialize;
use tokio::time::{sleep, timeout};

use super::run_command::{LOOK_EVERY, Shell};
use super::{Arguments, Tool};

/// A model that waits for a job would otherwise pay for a step every second.
const OUTPUT_WAIT: Duration = Duration::from_secs(5);

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct JobCall {
    /// The job_id.
    id: String,
    /// What to do.
    action: JobAction,
}

#[derive(PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(inline)]
enum JobAction {
    Output,
    Stop,
}

impl Arguments for JobCall {
    const NAME: &str = "job";
    const DESCRIPTION: &str = "Get the new output of a command that is still running, or stop it.";

    fn into_tool(self) -> Tool {
        Tool::Job(self)
    }
}

impl JobCall {
    pub fn stops(&self) -> bool {
        self.action == JobAction::Stop
    }

    pub async fn run(&self, shell: &Shell<'_>) -> CallResult {
        let Some(job) = shell.commands.job(self.id.trim()) else {
            let running = shell.commands.running_ids().join(", ");
            let advice = if running.is_empty() {
                "None is running; start the command again.".to_owned()
            } else {
                format!("Use one of: {running}.")
            };
            return CallResult::error(Outcome::Failed, format!("there is no such job, or it has ended. {advice}"));
        };
        if self.stops() {
            job.stop();
            job.ended().await;
        }
        let news = async {
            while job.is_running() && !job.has_unread_output() {
                sleep(LOOK_EVERY).await;
            }
        };
        shell.stop.run_until_cancelled(timeout(OUTPUT_WAIT, news)).await;
        shell.report(&job, Some(&self.id))
    }
}
