use std::panic::{AssertUnwindSafe, catch_unwind};

use kalfa_protocol::{Passage, Unreadable};
use pdf_extract::{Document, PlainTextOutput, output_doc_page};

use super::damaged;
use crate::limits;

/// A scanner's stamp or a page number is not the page's text.
const FEWEST_LETTERS_BESIDE_A_PICTURE: usize = 40;

pub(super) fn read(file: &[u8]) -> Result<Vec<Passage>, Unreadable> {
    let (document, mut passages) = (open(file)?, Vec::new());
    for (number, id) in document.get_pages() {
        // A page whose fonts the parser can't follow is treated as a scan, so the others still count.
        let text = catch_unwind(AssertUnwindSafe(|| page_text(&document, number))).ok().flatten().unwrap_or_default();
        let letters = text.chars().filter(|letter| letter.is_alphanumeric()).count();
        let has_picture = || document.get_page_images(id).is_ok_and(|pictures| !pictures.is_empty());
        let scan = letters == 0 || (letters < FEWEST_LETTERS_BESIDE_A_PICTURE && has_picture());
        passages.push(Passage::Page { number, scan });
        let lines = text.lines().map(|line| line.replace('\0', "").trim().to_owned());
        passages.extend(lines.filter(|line| !line.is_empty()).map(|text| Passage::Paragraph { text }));
    }
    Ok(passages)
}

pub(crate) fn only_pages(file: &[u8], wanted: &[u32]) -> Result<Vec<u8>, Unreadable> {
    let (mut document, mut bytes) = (open(file)?, Vec::new());
    let others: Vec<_> = document.get_pages().into_keys().filter(|number| !wanted.contains(number)).collect();
    document.delete_pages(&others);
    document.prune_objects();
    document.save_to(&mut bytes).map_err(damaged)?;
    Ok(bytes)
}

fn open(file: &[u8]) -> Result<Document, Unreadable> {
    let document = Document::load_mem(file).map_err(damaged)?;
    // One that opens without a password has been decrypted by now.
    if document.is_encrypted() {
        return Err(Unreadable::Password);
    }
    match document.get_pages().len() {
        0 => Err(damaged("it has no pages")),
        pages => limits::PAGES.check(pages as u64).map(|()| document),
    }
}

fn page_text(document: &Document, number: u32) -> Option<String> {
    let mut text = String::new();
    output_doc_page(document, &mut PlainTextOutput::new(&mut text), number).ok()?;
    // Typeset letter pairs would hide words from a search.
    let pairs = [('ﬀ', "ff"), ('ﬁ', "fi"), ('ﬂ', "fl"), ('ﬃ', "ffi"), ('ﬄ', "ffl")];
    Some(pairs.into_iter().fold(text, |text, (pair, letters)| text.replace(pair, letters)))
}
