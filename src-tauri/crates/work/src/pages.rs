//! Office files as PDF, for a script and for `read_file`.

use std::collections::HashSet;

use kalfa_documents::{Made, Renderer};
use kalfa_office::Fault;
use kalfa_pages::LaidOut;

use crate::collation::folded;
use crate::fonts;
use crate::link::{self, Link, Result};
use crate::office::about;

pub const RENDERER: Renderer = Renderer { lay_out, draw: kalfa_pages::draw, split: crate::table::cells_of_text };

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
    if let Some(gap) = laid_out.gaps.first() {
        return Err(about(from, Fault::Refused(format!("{gap}. The person can save it as PDF in Office"))).into());
    }
    let missing = missing_words(&laid_out);
    if !missing.is_empty() {
        link::note(format!(
            "{to} seems to lack text of {from}, such as: {}. Tell the person, who can save it as PDF in Word.",
            missing.join(", ")
        ))?;
    }
    let notes: String = laid_out.notes.iter().map(|note| format!("; {note}")).collect();
    link::note(format!("The PDF's layout is close to Office's, not the same{notes}."))?;
    link.write(to, &laid_out.pdf, false, None)
}

/// The layout drops some text without a warning. Only words in Latin letters are sure to read back as they were.
fn missing_words(laid_out: &LaidOut) -> Vec<&str> {
    const MOST_NAMED: usize = 8;
    let is_latin = |word: &&str| word.len() > 3 && word.chars().all(|letter| letter < '\u{250}');
    let words: Vec<_> = laid_out.words.iter().map(String::as_str).filter(is_latin).collect();
    let Some(Ok(passages)) = words.first().map(|_| kalfa_documents::passages(&laid_out.pdf)) else { return Vec::new() };
    let text: String = folded(&kalfa_documents::text_of_passages(&passages).lines).collect();
    let whole: HashSet<_> = text.split(|letter: char| !letter.is_alphanumeric()).collect();
    // A run may hold a part of a word, and a line may end in one.
    let letters = text.replace(|letter: char| !letter.is_alphanumeric(), "");
    let is_missing = |word: &&str| {
        let word: String = folded(word).collect();
        !whole.contains(&*word) && !letters.contains(&word)
    };
    words.into_iter().filter(is_missing).take(MOST_NAMED).collect()
}
