use kalfa_folder::Edit;
use kalfa_protocol::{Action, CallResult};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Call, Tool};
use crate::gate::{Extent, Grant, Plan, PlanContext, Refusal};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct EditFile {
    /// The file to change.
    path: String,
    /// The exact text to replace, without line numbers.
    old_text: String,
    /// What takes its place.
    new_text: String,
    /// Replace every match. Otherwise there must be exactly one.
    replace_all: Option<bool>,
}

impl Tool for EditFile {
    const NAME: &str = "edit_file";
    const DESCRIPTION: &str =
        "Replace literal text in a text file that you have read. Its encoding and line ends are kept.";
}

impl Call for EditFile {
    fn plan(&self, context: &PlanContext<'_>) -> Result<Plan, Refusal> {
        let (old_text, new_text, replace_all) =
            (self.old_text.clone(), self.new_text.clone(), self.replace_all.unwrap_or_default());
        let plan = context.writing(&self.path, Extent::Part, |path, _| Action::Edit {
            path,
            old_text,
            new_text,
            replace_all,
        })?;
        if self.old_text.is_empty() {
            Err(Refusal::new(plan.action, "old_text is empty. Give text that is in the file, or use write_file."))
        } else if self.old_text == self.new_text {
            Err(Refusal::new(plan.action, "old_text and new_text are the same. Put the change in new_text."))
        } else {
            Ok(plan)
        }
    }

    async fn run(self, grant: Grant<'_>) -> CallResult {
        let Self { path, old_text, new_text, replace_all } = self;
        let replace_all = replace_all.unwrap_or_default();
        grant
            .write(&path, move |_, file| file.edit(&Edit { old_text: &old_text, new_text: &new_text, replace_all }))
            .await
    }
}
