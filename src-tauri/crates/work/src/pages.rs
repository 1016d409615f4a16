//! Office files as PDF, for a script and for `read_file`.

use kalfa_documents::{Made, Renderer};
use kalfa_office::Fault;

use crate::fonts;
use crate::link::{self, Link, Result};
use crate::office::about;

pub const RENDERER: Renderer = Renderer { lay_out, draw: kalfa_pages::draw };

/// With hidden slides, or a picture's number would not be its slide's.
fn lay_out(file: &[u8], sheet: Option<&str>) -> Made {
    let laid_out = kalfa_pages::lay_out(file, sheet, fonts::ALL, true).map_err(|fault| about("it", fault))?;
    Ok((laid_out.pdf, [laid_out.gaps, laid_out.notes].concat()))
}

/// It refuses where the PDF would lack text.
pub fn convert(link: &Link, from: &str, to: &str, sheet: Option<&str>) -> Result<()> {
    let (mut file, target) = (link.read(from)?, to.to_lowercase());
    if [".md", ".markdown", ".txt"].iter().any(|ending| from.to_lowercase().ends_with(ending)) {
        file = kalfa_documents::word_document(&kalfa_folder::text_of(&file).ok_or(format!("{from} is not text"))?)?;
        if target.ends_with(".docx") {
            return link.write(to, &file, false, None);
        }
    }
    if !target.ends_with(".pdf") {
        return Err("convert makes a PDF of a docx, xlsx, pptx or Markdown file, or a docx of Markdown".into());
    }
    let laid_out = kalfa_pages::lay_out(&file, sheet, fonts::ALL, false).map_err(|fault| about(from, fault))?;
    if let Some(gap) = laid_out.gaps.into_iter().next() {
        return Err(about(from, Fault::Refused(format!("{gap}. The person can save it as PDF in Office"))).into());
    }
    let notes: String = laid_out.notes.iter().map(|note| format!("; {note}")).collect();
    link::note(format!("The PDF's layout is close to Office's, not the same{notes}."))?;
    link.write(to, &laid_out.pdf, false, None)
}
