//! Tells a file's kind by its content, and turns a document into passages.

mod numbering;
mod package;
pub(crate) mod pdf;
mod sheets;
mod slides;
mod word;

use std::fmt::Display;
use std::io::Cursor;

use calamine::{Ods, Xls, Xlsb};
use kalfa_protocol::{Passage, Unreadable};

use self::package::Package;

const ZIP: &[u8] = b"PK\x03\x04";
/// Office's container before 2007, and still that of any file with a password.
const COMPOUND: &[u8] = b"\xD0\xCF\x11\xE0";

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

fn is_pdf(start: &[u8]) -> bool {
    memchr::memmem::find(&start[..start.len().min(1024)], b"%PDF-").is_some()
}

/// This parses in the calling process. [`crate::Reader`] is the safe way to it.
pub fn passages(file: &[u8]) -> Result<Vec<Passage>, Unreadable> {
    if file.starts_with(COMPOUND) {
        compound(file)
    } else if file.starts_with(ZIP) {
        zipped(file)
    } else if is_pdf(file) {
        pdf::read(file)
    } else {
        Err(other_format(file))
    }
}

fn zipped(file: &[u8]) -> Result<Vec<Passage>, Unreadable> {
    let mut package = Package::open(file)?;
    if package.text("mimetype")?.is_some_and(|kind| kind.contains("opendocument.spreadsheet")) {
        return sheets::read::<Ods<_>>(Cursor::new(file));
    }
    let main = package.relations("")?.into_iter().find(|relation| relation.kind == "officeDocument");
    let main = main.ok_or_else(|| other_format(file))?.target;
    match main.split('/').next() {
        Some("word") => word::read(&mut package, &main),
        Some("ppt") => slides::read(&mut package, &main),
        Some("xl") if main.ends_with(".bin") => sheets::read::<Xlsb<_>>(Cursor::new(file)),
        Some("xl") => sheets::read_xlsx(file),
        _ => Err(other_format(file)),
    }
}

fn compound(file: &[u8]) -> Result<Vec<Passage>, Unreadable> {
    let has_stream = |name: &str| {
        memchr::memmem::find(file, &name.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()).is_some()
    };
    if has_stream("EncryptedPackage") {
        return Err(Unreadable::Password);
    }
    sheets::read::<Xls<_>>(Cursor::new(file)).map_err(|cause| {
        let others = [("WordDocument", "doc"), ("PowerPoint Document", "ppt"), ("__substg1.0", "msg")];
        let other = others.into_iter().find(|(stream, _)| has_stream(stream));
        other.map_or(cause, |(_, format)| Unreadable::Format { format: format.to_owned() })
    })
}

pub(crate) fn other_format(file: &[u8]) -> Unreadable {
    Unreadable::Format { format: infer::get(file).map_or("bin", |kind| kind.extension()).to_owned() }
}

pub(crate) fn damaged(cause: impl Display) -> Unreadable {
    Unreadable::Damaged { cause: cause.to_string().chars().take(200).collect() }
}
