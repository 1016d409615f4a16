use kalfa_documents::{spreadsheet, word_document};
use kalfa_folder::FileError;
use kalfa_protocol::{Action, CallResult, Outcome, Seen};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::{Arguments, FileTool, Target, Tool, object_or_text};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct WriteDocument {
    /// Ends in .docx or .xlsx.
    path: String,
    /// docx: Markdown. xlsx: JSON rows, or {"Sheet":rows}. A cell is text, a number, "2027-01-31" or {"formula":"SUM(B2:B9)"}.
    #[schemars(with = "String")]
    #[serde(deserialize_with = "object_or_text")]
    content: String,
}

impl Arguments for WriteDocument {
    const NAME: &str = "write_document";
    const DESCRIPTION: &str =
        "Create a Word or Excel file. Replacing one loses its formatting, so prefer a new name for the person's files.";

    fn into_tool(self) -> Tool {
        Tool::File(Box::new(self))
    }
}

impl FileTool for WriteDocument {
    fn path(&self) -> &str {
        &self.path
    }

    fn action(&self, path: String, is_file: bool) -> Action {
        Action::Write { path, content: self.content.clone(), replaces: is_file }
    }

    fn run(&self, target: &Target<'_>) -> Result<CallResult, FileError> {
        let made = match &*target.place.extension() {
            "docx" => word_document(&self.content),
            "xlsx" => serde_json::from_str::<Value>(&self.content)
                .map_err(|error| format!("content is not JSON rows ({error})"))
                .and_then(|rows| spreadsheet(&rows)),
            _ => Err("the path must end in .docx or .xlsx".to_owned()),
        };
        let written = match made {
            Ok(bytes) => target.folder.write_bytes(target.place, &bytes, target.seen)?,
            Err(fault) => return Ok(CallResult::error(Outcome::Failed, format!("{fault}. Nothing was written."))),
        };
        let path = target.name();
        let text = format!("Wrote {path} ({} bytes).", written.size);
        Ok(CallResult { seen: Some(Seen { path, hash: written.hash }), ..CallResult::done(text) })
    }
}
