//! A PDF: each page's text as it is laid out, with its form values and comments.

mod annotations;
mod forms;
mod glyphs;
mod lines;
pub(crate) mod places;

use std::io::{self, Read as _};
use std::panic::{AssertUnwindSafe, catch_unwind};

use hayro_interpret::InterpreterCache;
use hayro_interpret::hayro_syntax::object::{Array, Dict, Stream};
use hayro_interpret::hayro_syntax::page::Page;
use hayro_interpret::hayro_syntax::{LoadPdfError, Pdf};
use kalfa_protocol::{Passage, Unreadable};

use super::contents::{PICTURES, paragraph};
use super::{Contents, Read, damaged};
use crate::{Selection, limits};

/// A scanner's stamp or a page number is not the page's text.
const FEWEST_LETTERS_BESIDE_A_PICTURE: usize = 40;
/// No smaller stream can swell to a size that matters.
const SMALLEST_MEASURED: usize = 50_000;

pub(crate) fn open(file: &[u8]) -> Result<Pdf, Unreadable> {
    let pdf = Pdf::new(file.to_vec()).map_err(|error| match error {
        LoadPdfError::Decryption(_) => Unreadable::Password,
        LoadPdfError::Invalid => damaged("it is no complete PDF"),
    })?;
    match pdf.pages().len() {
        0 => return Err(damaged("it has no pages")),
        pages => limits::PAGES.check(pages as u64)?,
    }
    let mut unpacked = 0;
    for stream in pdf.pages().iter().flat_map(content_streams) {
        let packed = stream.raw_data();
        if packed.len() > SMALLEST_MEASURED {
            let mut content = flate2::read::ZlibDecoder::new(&*packed).take(kalfa_office::MOST_UNPACKED + 1);
            unpacked += io::copy(&mut content, &mut io::sink()).unwrap_or(0);
            limits::UNPACKED.check_units(unpacked)?;
        }
    }
    Ok(pdf)
}

pub(crate) fn open_for_drawing(file: &[u8]) -> Result<Pdf, Unreadable> {
    let pdf = open(file)?;
    let has_form = pdf.xref().get::<Dict<'_>>(pdf.xref().root_id()).is_some_and(|root| root.contains_key("AcroForm"));
    Ok(has_form.then(|| open(&forms::with_looks(file)?).ok()).flatten().unwrap_or(pdf))
}

fn content_streams<'a>(page: &Page<'a>) -> Vec<Stream<'a>> {
    let several = page.raw().get::<Array<'_>>("Contents").map(|streams| streams.iter::<Stream<'_>>().collect());
    several.unwrap_or_else(|| page.raw().get::<Stream<'_>>("Contents").into_iter().collect())
}

pub(super) fn read(file: &[u8], selection: &Selection, contents: &mut Contents) -> Read {
    let (pdf, cache) = (open(file)?, InterpreterCache::new());
    contents.kind = "PDF";
    contents.count("page|pages", pdf.pages().len());
    if let Some(root) = pdf.xref().get::<Dict<'_>>(pdf.xref().root_id()) {
        annotations::describe_document(&root, contents);
    }
    for (number, page) in (1..).zip(pdf.pages().iter()).filter(|(number, _)| selection.has_page(*number)) {
        // A page that the parser can't follow is treated as a scan, so the others still count.
        let mut found = catch_unwind(AssertUnwindSafe(|| glyphs::of_page(page, &cache))).unwrap_or_default();
        let letters = found.glyphs.iter().filter(|glyph| glyph.text.chars().any(char::is_alphanumeric)).count();
        let is_garbled = found.unknown > letters / 2;
        let scan = letters == 0 || is_garbled || letters < FEWEST_LETTERS_BESIDE_A_PICTURE && found.pictures > 0;
        contents.count("page without text|pages without text", scan.into());
        contents.count(PICTURES, if scan { 0 } else { found.pictures });
        contents.count(
            "letter that can't be read (�)|letters that can't be read (�)",
            if scan { 0 } else { found.unknown },
        );
        if found.invisible > letters / 2 && found.pictures > 0 {
            contents
                .remark("Some text was recognised from a scan, and may have mistakes. Check figures with as_pictures.");
        }
        if is_garbled {
            found.glyphs.retain(|glyph| glyph.text != glyphs::UNKNOWN);
        }
        let (fields, comments) = annotations::of_page(page, contents);
        let lines = lines::of(found.glyphs, fields);
        contents.add(
            [Passage::Page { number, scan }]
                .into_iter()
                .chain(lines.iter().chain(&comments).filter_map(|line| paragraph(line))),
        )?;
    }
    Ok(())
}

pub(crate) fn only_pages(file: &[u8], wanted: &[u32]) -> Result<Vec<u8>, Unreadable> {
    let (mut document, mut bytes) = (lopdf::Document::load_mem(file).map_err(damaged)?, Vec::new());
    let others: Vec<_> = document.get_pages().into_keys().filter(|number| !wanted.contains(number)).collect();
    document.delete_pages(&others);
    document.prune_objects();
    document.save_to(&mut bytes).map_err(damaged)?;
    Ok(bytes)
}
