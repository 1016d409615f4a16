use kalfa_protocol::{Action, CallResult, SkillDraft};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Call, Tool};
use crate::gate::{Grant, Plan, PlanContext, Refusal};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct ProposeSkill {
    /// Like monthly-report
    name: String,
    /// What it does and when to use it, in a sentence.
    description: String,
    /// Markdown, in the person's language: the steps, their preferences and any script that worked. No private data.
    instructions: String,
}

impl Tool for ProposeSkill {
    const NAME: &str = "propose_skill";
    const DESCRIPTION: &str =
        "Offer to keep a way of working for all folders, when the person asks to keep it. Only they can save it.";
}

impl Call for ProposeSkill {
    fn plan(&self, _: &PlanContext<'_>) -> Result<Plan, Refusal> {
        let Self { name, description, instructions } = self;
        let skill =
            SkillDraft { name: name.clone(), description: description.clone(), instructions: instructions.clone() };
        Ok(Plan::harmless(Action::ProposeSkill { skill }))
    }

    async fn run(self, _: Grant<'_>) -> CallResult {
        CallResult::done("The person now sees it as a card. It is not saved until they do that, so tell them.")
    }
}
