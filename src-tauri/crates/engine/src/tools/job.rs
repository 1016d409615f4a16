use std::time::Duration;

use kalfa_protocol::{Action, CallResult, Outcome};
use schemars::JsonSchema;
use serde::Deserialize;
use tokio::time::{sleep, timeout};

use super::run_command::{LOOK_EVERY, report};
use super::{Call, Tool};
use crate::gate::{Grant, Plan, PlanContext, Refusal};

/// A model that waits for a job would otherwise pay for a step every second.
const OUTPUT_WAIT: Duration = Duration::from_secs(5);

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct JobCall {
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

impl Tool for JobCall {
    const NAME: &str = "job";
    const DESCRIPTION: &str = "Get the new output of a command that is still running, or stop it.";
}

impl Call for JobCall {
    fn plan(&self, _: &PlanContext<'_>) -> Result<Plan, Refusal> {
        Ok(Plan::harmless(Action::Job { stops: self.action == JobAction::Stop }))
    }

    async fn run(self, grant: Grant<'_>) -> CallResult {
        let Some(job) = grant.commands().job(self.id.trim()) else {
            let running = grant.commands().running_ids().join(", ");
            let advice = if running.is_empty() {
                "None is running; start the command again.".to_owned()
            } else {
                format!("Use one of: {running}.")
            };
            return CallResult::error(Outcome::Failed, format!("there is no such job, or it has ended. {advice}"));
        };
        if self.action == JobAction::Stop {
            job.stop();
            job.ended().await;
        }
        let news = async {
            while job.is_running() && !job.has_unread_output() {
                sleep(LOOK_EVERY).await;
            }
        };
        grant.stop().run_until_cancelled(timeout(OUTPUT_WAIT, news)).await;
        report(&grant, &job, Some(&self.id))
    }
}
