use std::path::Path;

use kalfa_protocol::{Action, CallResult, Mode};
use schemars::JsonSchema;
use serde::Deserialize;

use super::write_document::NO_PDF;
use super::{Call, Tool};
use crate::gate::{Extent, Grant, Plan, PlanContext, Refusal};

const NEVER_TEXT: &str = "doc docm dotx odt xls xlsm xlsb xltx ods ppt pptx pptm odp png jpg jpeg gif webp heic zip";

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct WriteFile {
    /// The file to write. Missing folders are created.
    path: String,
    /// The whole text.
    content: String,
}

impl Tool for WriteFile {
    const NAME: &str = "write_file";
    const DESCRIPTION: &str = "Create a text file, or replace all of one. To change a part, use edit_file.";
}

impl Call for WriteFile {
    fn plan(&self, context: &PlanContext<'_>) -> Result<Plan, Refusal> {
        let action = |path, replaces| Action::Write { path, content: self.content.clone(), replaces };
        if let Some(advice) = why_not_text(&self.path, &self.content).filter(|_| context.mode != Mode::ReadOnly) {
            return Err(Refusal::new(action(self.path.clone(), false), advice));
        }
        context.writing(&self.path, Extent::Whole, action)
    }

    async fn run(self, grant: Grant<'_>) -> CallResult {
        grant.write(&self.path, move |_, file| file.write_text(&self.content)).await
    }
}

fn why_not_text(path: &str, content: &str) -> Option<&'static str> {
    let extension = Path::new(path).extension().unwrap_or_default().to_string_lossy().to_lowercase();
    if path.ends_with('/') {
        Some("that path names a folder. Name a file; its folders are made for it.")
    } else if ["docx", "xlsx"].contains(&&*extension) {
        Some("as plain text, that file would not open. Use write_document for a new one, and run_script to change one.")
    } else if is_text_form_of(&extension, content.trim_start()) {
        None
    } else if extension == "pdf" {
        Some(NO_PDF)
    } else if NEVER_TEXT.split(' ').any(|known| known == extension) {
        Some(
            "as plain text, that file would not open. Nothing was written. Use write_document for a new Word or Excel file, run_script for a deck, a picture or a zip, or a text format.",
        )
    } else {
        None
    }
}

/// A PDF can be all ASCII, and Word and Excel open HTML, XML and RTF under their old extensions.
fn is_text_form_of(extension: &str, content: &str) -> bool {
    match extension {
        "pdf" => content.starts_with("%PDF-"),
        "doc" | "xls" => content.starts_with('<') || content.starts_with("{\\rtf"),
        _ => false,
    }
}
