use kalfa_documents::{spreadsheet, word_document};
use kalfa_protocol::{Action, CallResult, Outcome};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::{Call, Tool, documents, object_or_text};
use crate::gate::{Extent, Grant, Plan, PlanContext, Refusal, Target};
use crate::prompt;

const FORMATTING_LOST: &str = " If the old file was the person's, tell them that its formatting is gone.";
pub(super) const NO_PDF: &str =
    "this tool can't write a PDF. Use write_document for a .docx, which the person can save as PDF, and tell them so.";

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

impl Tool for WriteDocument {
    const NAME: &str = "write_document";
    const DESCRIPTION: &str =
        "Create a Word or Excel file. Replacing one loses its formatting, so prefer a new name for the person's files.";
}

impl Call for WriteDocument {
    fn plan(&self, context: &PlanContext<'_>) -> Result<Plan, Refusal> {
        context.writing(&self.path, Extent::Whole, |path, replaces| Action::Write {
            path,
            content: self.content.clone(),
            replaces,
        })
    }

    async fn run(self, grant: Grant<'_>) -> CallResult {
        let Self { path, content } = self;
        grant
            .write(&path, move |target, file| match make(target, &content) {
                Ok((bytes, remark)) => {
                    let replaces = target.folder.glance(target.place).is_ok();
                    let lost = if replaces { FORMATTING_LOST } else { "" };
                    file.write_bytes(&bytes).map(|done| CallResult { text: done.text + lost + &remark, ..done })
                }
                Err(fault) => Ok(CallResult::error(Outcome::Failed, format!("{fault}. Nothing was written."))),
            })
            .await
    }
}

/// Gives the file, and a remark on what it drops of the one that it replaces.
fn make(target: &Target<'_>, content: &str) -> Result<(Vec<u8>, String), String> {
    match &*target.place.extension() {
        "docx" => Ok((word_document(content)?, String::new())),
        "xlsx" => {
            let rows: Value =
                serde_json::from_str(content).map_err(|error| format!("content is not JSON rows ({error})"))?;
            let mut dropped = documents::sheet_names(target);
            dropped.retain(|name| rows.get(name).is_none());
            // Bare rows take the place of the only sheet, whatever its name.
            let is_only_renamed = rows.is_array() && dropped.len() == 1;
            let remark = prompt::names(&dropped).filter(|_| !is_only_renamed).map(|names| {
                format!(
                    " These sheets of the old file are gone: {names}. Write it again with them, or tell the person."
                )
            });
            Ok((spreadsheet(&rows)?, remark.unwrap_or_default()))
        }
        "pdf" => Err(NO_PDF.trim_end_matches('.').to_owned()),
        _ => Err("the path must end in .docx or .xlsx".to_owned()),
    }
}
