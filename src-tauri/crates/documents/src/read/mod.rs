//! Tells a file's kind by its content, and reads a document whole or says what it left out.

mod contents;
pub(crate) mod drawings;
pub(crate) mod mail;
mod marks;
mod numbering;
mod old_office;
mod open_document;
pub(crate) mod pdf;
mod rich_text;
mod sheets;
mod slides;
mod word;
mod workbook;

use std::fmt::Display;
use std::io::Cursor;

use calamine::{Xls, Xlsb};
use kalfa_office::{Fault, Package};
use kalfa_protocol::{Passage, Unreadable};

use self::contents::MACROS;
pub(crate) use self::contents::{Contents, Grid};
use crate::{Selection, limits};

const ZIP: &[u8] = b"PK\x03\x04";
/// Office's container before 2007, and still that of any file with a password.
const COMPOUND: &[u8] = b"\xD0\xCF\x11\xE0";
const RICH_TEXT: &[u8] = b"{\\rtf";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Document,
    Picture,
}

/// What a file that isn't text may be, by its first kilobyte.
pub fn kind_of(start: &[u8]) -> Option<Kind> {
    if start.starts_with(ZIP) || start.starts_with(COMPOUND) || is_pdf(start) {
        return Some(Kind::Document);
    }
    infer::is_image(start).then_some(Kind::Picture)
}

/// Whether a file is to be read as a document, even if it passes for plain text. `extension` is in lower case.
pub fn is_document_in_text(extension: &str, start: &[u8]) -> bool {
    match extension {
        "pdf" => is_pdf(start),
        "rtf" | "doc" => start.starts_with(RICH_TEXT),
        "eml" => mail::starts_like_one(start),
        _ => false,
    }
}

pub(crate) fn is_pdf(start: &[u8]) -> bool {
    !start.starts_with(ZIP) && memchr::memmem::find(&start[..start.len().min(1024)], b"%PDF-").is_some()
}

/// This parses in the calling process. [`crate::Reader`] is the safe way to it.
pub fn passages(file: &[u8]) -> Result<Vec<Passage>, Unreadable> {
    contents(file, &Selection::default()).map(|contents| contents.passages)
}

pub(crate) fn contents(file: &[u8], selection: &Selection) -> Result<Contents, Unreadable> {
    let mut contents = Contents::of_file(file.len());
    let read = if file.starts_with(COMPOUND) {
        compound(file, &mut contents)
    } else if file.starts_with(ZIP) {
        zipped(file, &mut contents)
    } else if file.starts_with(RICH_TEXT) {
        rich_text::read(file, &mut contents)
    } else if is_pdf(file) {
        pdf::read(file, selection, &mut contents)
    } else if mail::starts_like_one(file) {
        mail::read(file, &mut contents)
    } else {
        Err(other_format(file).into())
    };
    read.map(|()| contents).map_err(|Refusal(cause)| cause)
}

fn zipped(file: &[u8], contents: &mut Contents) -> Read {
    let package = Package::open(file)?;
    if package.has("mimetype") && package.has("content.xml") && package.text("mimetype")?.contains("opendocument") {
        return open_document::read(&package, contents);
    }
    let main = package.main()?.ok_or_else(|| other_format(file))?;
    contents.count(MACROS, package.has_macros().into());
    contents.count("digital signature|digital signatures", package.is_signed().into());
    if main.ends_with(".bin") {
        return sheets::read::<Xlsb<_>>(Cursor::new(file), contents);
    }
    match &*package.root_name(&main)? {
        "document" => word::read(&package, &main, contents),
        "presentation" => slides::read(&package, &main, contents),
        "workbook" => workbook::read(file, contents),
        _ if main.starts_with("word/") || main.starts_with("ppt/") || main.starts_with("xl/") => {
            Err(damaged("its main part is not one").into())
        }
        _ => Err(other_format(file).into()),
    }
}

fn compound(file: &[u8], contents: &mut Contents) -> Read {
    if Package::is_encrypted(file) {
        return Err(Unreadable::Password.into());
    }
    // Only those at the top count, since any of these can hold the others.
    let streams = cfb::CompoundFile::open(Cursor::new(file)).ok();
    let has = |name: &str| streams.as_ref().is_some_and(|streams| streams.is_stream(name));
    if has("/WordDocument") {
        old_office::read_document(file, contents)
    } else if has("/PowerPoint Document") {
        old_office::read_deck(file, contents)
    } else if has("/__properties_version1.0") {
        mail::read_outlook(file, contents)
    } else {
        sheets::read::<Xls<_>>(Cursor::new(file), contents)
    }
}

/// Lets `?` take the faults of a package too.
pub(crate) struct Refusal(pub Unreadable);
type Read<T = ()> = Result<T, Refusal>;

impl From<Unreadable> for Refusal {
    fn from(cause: Unreadable) -> Self {
        Self(cause)
    }
}

impl From<Fault> for Refusal {
    fn from(fault: Fault) -> Self {
        Self(match fault {
            Fault::Damaged(cause) => damaged(cause),
            Fault::Password => Unreadable::Password,
            Fault::TooLargeUnpacked => limits::UNPACKED.passed(),
            Fault::TooManyCells => limits::CELLS.passed(),
            other => damaged(other),
        })
    }
}

pub(crate) fn other_format(file: &[u8]) -> Unreadable {
    Unreadable::Format { format: infer::get(file).map_or("bin", |kind| kind.extension()).to_owned() }
}

pub(crate) fn damaged(cause: impl Display) -> Unreadable {
    Unreadable::Damaged { cause: cause.to_string().chars().take(200).collect() }
}
