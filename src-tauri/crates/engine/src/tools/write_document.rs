use kalfa_documents::{Reader, spreadsheet, word_document};
use kalfa_protocol::{Action, CallResult, Outcome};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::{Call, Tool, object_or_text};
use crate::gate::{Extent, Grant, Plan, PlanContext, Refusal, Target};
use crate::prompt;

const FORMATTING_LOST: &str = " If the old file was the person's, tell them that its formatting is gone.";
pub(super) const NO_PDF: &str = "this tool can't write a PDF. Use run_script; help:pdf shows how.";

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct WriteDocument {
    /// Ends in .docx or .xlsx.
    path: String,
    /// docx: Markdown; line breaks stay. xlsx: JSON rows, or {"Sheet":rows}. A cell is text, a number, "2027-01-31" or {"formula":"SUM(B2:B9)"}.
    #[schemars(with = "String")]
    #[serde(deserialize_with = "object_or_text")]
    content: String,
}

impl Tool for WriteDocument {
    const NAME: &str = "write_document";
    const DESCRIPTION: &str = "Create a new Word or Excel file. To change one, use run_script.";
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

/// Gives the file, and remarks on it and on what it drops of the one that it replaces.
fn make(target: &Target<'_>, content: &str) -> Result<(Vec<u8>, String), String> {
    let (extension, mut reader) = (target.place.extension(), target.reading.reader(target.stop));
    let help = match &*extension {
        "docx" => "word",
        "xlsx" => "xlsx",
        "pdf" => return Err(NO_PDF.trim_end_matches('.').to_owned()),
        _ => return Err("the path must end in .docx or .xlsx. For a deck, see help:slides".to_owned()),
    };
    // One that can't be read has nothing to keep, and undo has its copy.
    let old = target.folder.open_file(target.place).ok().and_then(|file| Reader::load(file).ok());
    let extras = old.as_ref().and_then(|old| reader.extras(old).ok()).unwrap_or_default();
    if !extras.is_empty() {
        let (name, extras) = (target.name(), extras.join(", "));
        return Err(format!(
            "replacing {name} would lose {extras}. Change it with run_script (help:{help}), or use another name"
        ));
    } else if extension == "docx" {
        return Ok((word_document(content)?, String::new()));
    }
    let rows: Value = serde_json::from_str(content).map_err(|error| format!("content is not JSON rows ({error})"))?;
    let (file, mut notes) = match spreadsheet(&rows)? {
        file if content.contains("formula") => {
            reader.calculate(&file).map_err(|error| format!("the workbook {error}"))??
        }
        file => (file, Vec::new()),
    };
    let mut dropped = old.and_then(|old| reader.sheet_names(&old).ok()).unwrap_or_default();
    dropped.retain(|name| rows.get(name).is_none());
    // Bare rows take the place of the only sheet, whatever its name.
    let is_only_renamed = rows.is_array() && dropped.len() == 1;
    notes.extend(
        prompt::names(&dropped)
            .filter(|_| !is_only_renamed)
            .map(|names| format!("These sheets of the old file are gone: {names}. Tell the person")),
    );
    Ok((file, notes.iter().map(|note| format!(" {note}.")).collect()))
}
