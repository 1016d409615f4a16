use kalfa_folder::{Edit, FileError};
use kalfa_protocol::{Action, CallResult, Outcome, Seen};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Arguments, FileTool, Target, Tool};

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

impl Arguments for EditFile {
    const NAME: &str = "edit_file";
    const DESCRIPTION: &str = "Replace literal text in a file that you have read. Its encoding and line ends are kept.";

    fn into_tool(self) -> Tool {
        Tool::File(Box::new(self))
    }
}

impl FileTool for EditFile {
    fn path(&self) -> &str {
        &self.path
    }

    fn action(&self, path: String, _: bool) -> Action {
        let replace_all = self.replace_all.unwrap_or_default();
        Action::Edit { path, old_text: self.old_text.clone(), new_text: self.new_text.clone(), replace_all }
    }

    fn run(&self, target: &Target<'_>) -> Result<CallResult, FileError> {
        if self.old_text.is_empty() {
            return Ok(CallResult::error(
                Outcome::Failed,
                "old_text is empty. Give text that is in the file, or use write_file.",
            ));
        }
        if self.old_text == self.new_text {
            return Ok(CallResult::error(
                Outcome::Failed,
                "old_text and new_text are the same. Put the change in new_text.",
            ));
        }
        let edit = Edit {
            old_text: &self.old_text,
            new_text: &self.new_text,
            replace_all: self.replace_all.unwrap_or_default(),
        };
        let (written, count) = target.folder.edit(target.place, &edit, target.seen)?;
        let path = target.place.to_string();
        let text = format!("Changed {path} in {count} {}.", if count == 1 { "place" } else { "places" });
        Ok(CallResult { seen: Some(Seen { path, hash: written.hash }), ..CallResult::done(text) })
    }
}
