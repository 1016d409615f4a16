use kalfa_folder::FileError;
use kalfa_protocol::{Action, CallResult, Outcome, Seen};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Arguments, FileTool, Target, Tool};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct WriteFile {
    /// The file to write. Missing folders are created.
    path: String,
    /// The whole text.
    content: String,
}

impl Arguments for WriteFile {
    const NAME: &str = "write_file";
    const DESCRIPTION: &str = "Create a text file, or replace all of one. To change a part, use edit_file.";

    fn into_tool(self) -> Tool {
        Tool::File(Box::new(self))
    }
}

impl FileTool for WriteFile {
    fn path(&self) -> &str {
        &self.path
    }

    fn action(&self, path: String, is_file: bool) -> Action {
        Action::Write { path, content: self.content.clone(), replaces: is_file }
    }

    fn run(&self, target: &Target<'_>) -> Result<CallResult, FileError> {
        if self.path.ends_with('/') {
            return Err(FileError::IsFolder);
        }
        if ["docx", "xlsx"].contains(&&*target.place.extension()) {
            return Ok(CallResult::error(
                Outcome::Failed,
                "as plain text, that file would not open. Use write_document.",
            ));
        }
        let written = target.folder.write(target.place, &self.content, target.seen)?;
        let path = target.place.to_string();
        let text = format!("Wrote {path} ({} bytes).", written.size);
        Ok(CallResult { seen: Some(Seen { path, hash: written.hash }), ..CallResult::done(text) })
    }
}
