use kalfa_protocol::{Action, CallResult, Outcome, RoutinePlan};
use schemars::JsonSchema;
use serde::Deserialize;

use super::run_script::{report, with_new_files};
use super::{Call, Tool};
use crate::gate::{Grant, Plan, PlanContext, Refusal};
use crate::routines;

const SHOWN: &str = "The person now sees it as a card. It is not saved until they do that, so tell them.";
const ONLY_LATER_FILES: &str = " It will pass over the files that are there already.";

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct ProposeRoutine {
    /// A few words, in the person's language.
    name: String,
    /// What each run does, in their language, whole in itself.
    task: String,
    /// When: five fields, in local time.
    cron: Option<String>,
    /// Or for each new file that fits this glob.
    when_new: Option<String>,
    /// Replays it for free. It is tried out now, on a copy.
    script: Option<String>,
}

impl Tool for ProposeRoutine {
    const NAME: &str = "propose_routine";
    const DESCRIPTION: &str = "Offer to repeat a task, when the person asks for that. Only they can save it. \
        Read help:routines first.";
}

impl ProposeRoutine {
    fn as_given(&self) -> RoutinePlan {
        let Self { name, task, cron, when_new, script } = self;
        RoutinePlan {
            name: name.clone(),
            task: task.clone(),
            cron: cron.clone(),
            when_new: when_new.clone(),
            script: script.clone(),
        }
    }
}

impl Call for ProposeRoutine {
    fn plan(&self, _: &PlanContext<'_>) -> Result<Plan, Refusal> {
        match routines::checked(self.as_given()) {
            Ok(plan) => Ok(Plan::harmless(Action::ProposeRoutine { plan })),
            Err(failure) => Err(Refusal::new(Action::ProposeRoutine { plan: self.as_given() }, failure)),
        }
    }

    async fn run(self, grant: Grant<'_>) -> CallResult {
        let plan = routines::checked(self.as_given()).unwrap_or_default();
        let shown = format!("{SHOWN}{}", if plan.when_new.is_some() { ONLY_LATER_FILES } else { "" });
        let Some(script) = &plan.script else { return CallResult::done(shown) };
        let (ran, effect, told) = match grant.try_script(with_new_files(script, &grant.files_awaited_by(&plan))).await {
            Ok(tried) => tried,
            Err(error) => {
                return CallResult::error(Outcome::Failed, format!("the script could not be started: {error}."));
            }
        };
        let result = report(&ran, grant.limits.bytes);
        match result.outcome {
            Outcome::Done => {
                let effect_told = if told.is_empty() {
                    "It would change no file.".to_owned()
                } else {
                    format!("It would do this:\n{told}")
                };
                let text = format!(
                    "The script was tried on a copy, so nothing has changed.\n{}\n{effect_told}\n{shown}",
                    result.text
                );
                CallResult { text, trial: Some(Box::new(effect)), ..result }
            }
            _ => CallResult { text: format!("{}\nNothing was proposed.", result.text), ..result },
        }
    }
}
