//! What `read_file` and `search_files` make of files that aren't text.

use std::sync::Arc;

use kalfa_documents::{Kind, ReadError, Reader, Selection, Text, is_document_in_text, kind_of};
use kalfa_folder::{FileError, Page, Place, Span, Stop, hash};
use kalfa_protocol::{CallResult, Media, Outcome, Remark, Unreadable};

use super::read_file::report;
use super::{Reading, pages};
use crate::gate::Target;

/// By these, a file is meant to be a document, whatever it holds.
const EXTENSIONS: &str = "pdf docx docm dotx doc odt xlsx xlsm xlsb xltx xls ods pptx pptm ppsx potx ppt odp msg";
/// A scanned page counts as this much of a result's budget.
const BYTES_PER_SCAN: usize = 4 << 10;
const LARGEST_SCANS: usize = 15_000_000;
const NOT_SHOWN: &str = "[Pages without text can't be shown to this model. Tell the person that they were not read.]";

fn is_named_as_document(place: &Place) -> bool {
    EXTENSIONS.split(' ').any(|extension| extension == place.extension())
}

/// Mail, RTF and some PDFs are plain text too, but that is not what they say.
pub(super) fn is_in_text(place: &Place, start: &dyn Fn() -> Option<Vec<u8>>) -> bool {
    let extension = place.extension();
    ["pdf", "rtf", "doc", "eml"].contains(&&*extension)
        && start().is_some_and(|start| is_document_in_text(&extension, &start))
}

pub(super) fn is_own_in_text(target: &Target<'_>) -> bool {
    is_in_text(target.place, &|| target.folder.glance(target.place).ok())
}

pub(super) fn is_picture(target: &Target<'_>) -> bool {
    target.folder.glance(target.place).is_ok_and(|start| kind_of(&start) == Some(Kind::Picture))
}

pub(super) fn read(target: &Target<'_>, span: Span, selection: &Selection) -> Result<CallResult, FileError> {
    let (name, kind) = (target.name(), kind_of(&target.folder.glance(target.place)?));
    let read = match kind.or(is_own_in_text(target).then_some(Kind::Document)) {
        Some(kind) => Reader::load(target.folder.open_file(target.place)?)
            .and_then(|file| of_kind(&file, (&name, kind), (span, selection), target.reading, target.stop)),
        None if is_named_as_document(target.place) => {
            Err(Unreadable::Damaged { cause: "it starts wrongly".into() }.into())
        }
        None => return Err(FileError::Binary),
    };
    read.or_else(|error| failure(&name, error))
}

/// For a file that is in no folder.
pub(super) fn read_fetched(
    file: &[u8],
    kind: Kind,
    span: Span,
    reading: &Reading,
    stop: Stop<'_>,
) -> Result<CallResult, ReadError> {
    let result = of_kind(file, ("The file", kind), (span, &Selection::default()), reading, stop)?;
    Ok(CallResult { seen: None, ..result })
}

fn of_kind(
    file: &[u8],
    (name, kind): (&str, Kind),
    part: (Span, &Selection),
    reading: &Reading,
    stop: Stop<'_>,
) -> Result<CallResult, ReadError> {
    match kind {
        Kind::Picture if !reading.limits.sight.pictures => Ok(unseen(&format!("{name} is a picture"))),
        Kind::Picture => picture(&mut reading.reader(stop), file, reading)
            .map(|(about, media)| CallResult { media: vec![media], ..CallResult::done(format!("{name} is {about}.")) }),
        Kind::Document => document(file, name, part, reading, stop),
    }
}

pub(super) fn unseen(what: &str) -> CallResult {
    let advice = format!("{what}, and this model can't see pictures. Tell the person to choose one that can.");
    CallResult { remark: Some(Remark::NotSeen), ..CallResult::error(Outcome::Failed, advice) }
}

pub(super) fn failure(name: &str, error: ReadError) -> Result<CallResult, FileError> {
    match error {
        ReadError::Stopped => Err(FileError::Stopped),
        ReadError::Io(error) => Err(error.into()),
        ReadError::Unreadable(cause) => {
            let next = if cause == Unreadable::Password && name.to_lowercase().ends_with(".pdf") {
                "If the person gave it, see help:pdf. If not, go on without the file, and tell them why"
            } else {
                "Go on without it, and tell the person why"
            };
            let advice = format!("{name} {cause}. {next}.");
            Ok(CallResult { remark: Some(Remark::Unreadable { cause }), ..CallResult::error(Outcome::Failed, advice) })
        }
    }
}

/// Also gives a few words about it.
pub(super) fn picture(reader: &mut Reader<'_>, file: &[u8], reading: &Reading) -> Result<(String, Media), ReadError> {
    let (picture, bytes) = reader.picture(file)?;
    let ((width, height), scaled) = (picture.original, picture.scaled);
    let smaller =
        if scaled == picture.original { String::new() } else { format!(", shown at {}×{}", scaled.0, scaled.1) };
    let media = reading.attachments.keep_media(&bytes, &picture.mime, 1, Some(scaled.0 * scaled.1))?;
    Ok((format!("a picture of {width}×{height} pixels{smaller}"), media))
}

/// Also gives the hash of the very bytes that were parsed. The file may have been saved again since.
fn parsed(
    reader: &mut Reader<'_>,
    file: &[u8],
    reading: &Reading,
    selection: &Selection,
) -> Result<(Arc<Text>, String), ReadError> {
    let seen = hash(file);
    let parse = || reader.read(file, selection).map(|text| (text.lines.len(), text)).map(|(size, text)| (text, size));
    Ok((reading.parsed.texts.get_or_make((seen.clone(), selection.clone()), parse)?, seen))
}

fn document(
    file: &[u8],
    name: &str,
    (span, selection): (Span, &Selection),
    reading: &Reading,
    stop: Stop<'_>,
) -> Result<CallResult, ReadError> {
    let reader = &mut reading.reader(stop);
    let ((text, seen), sight) = (parsed(reader, file, reading, selection)?, reading.limits.sight);
    let scans: Vec<_> = text.scans.iter().copied().filter(|(line, _)| *line >= span.first).collect();
    let mut most_scans = match (sight.pdfs, sight.pictures) {
        (true, _) => (span.budget / BYTES_PER_SCAN).max(1),
        (_, true) => pages::room(span.budget),
        _ => usize::MAX,
    };
    loop {
        // The page of lines ends before the first scan that has no room.
        let room = scans.get(most_scans).map_or(usize::MAX, |(line, _)| (line - span.first.max(1)) as usize);
        let page = Page::of(text.lines.as_bytes(), Span { most: span.most.min(room), ..span }, stop);
        let page = Page { hash: Some(seen.clone()), ..page.map_err(|_| ReadError::Stopped)? };
        let last = page.lines.last().map_or(0, |(line, _)| *line);
        let numbers: Vec<_> = scans.iter().filter(|(line, _)| *line <= last).map(|(_, number)| *number).collect();
        let mut result = report(name, page);
        if numbers.is_empty() {
            return Ok(result);
        }
        // What can't be cut out of the PDF may still be drawn.
        match sight.pdfs.then(|| reader.pages(file, numbers.clone())).and_then(Result::ok) {
            Some(pdf) if pdf.len() <= LARGEST_SCANS => {
                result.media.push(reading.attachments.keep_media(&pdf, Media::PDF, numbers.len() as u32, None)?);
                result.text += &format!("[Pages {numbers:?} are shown to you as a document.]");
            }
            Some(_) if numbers.len() > 1 => {
                most_scans = numbers.len() / 2;
                continue;
            }
            _ if sight.pictures => {
                let (drawn, files) = reader.draw(file, &Selection::of_pages(&numbers), 1, numbers.len())?;
                result.media = pages::media(&drawn, &files, reading)?;
                result.text += &format!("[Pages {numbers:?} are shown to you as pictures.]");
            }
            _ => {
                result.remark = Some(Remark::NotSeen);
                result.text += NOT_SHOWN;
            }
        }
        return Ok(result);
    }
}

/// For a search. The error says what was left out of it, if that is worth a word.
pub(super) fn text(reader: &mut Reader<'_>, target: &Target<'_>, place: &Place) -> Result<Arc<Text>, Option<String>> {
    let start = target.folder.glance(place).map_err(|_| None)?;
    // Other archives start as documents do, and there can be many.
    let is_meant = kind_of(&start) == Some(Kind::Document) && (place == target.place || start.starts_with(b"%PDF-"));
    if !is_meant && !is_named_as_document(place) && !is_document_in_text(&place.extension(), &start) {
        return Err(None);
    }
    let file = Reader::load(target.folder.open_file(place).map_err(|_| None)?);
    let text = file.and_then(|file| parsed(reader, &file, target.reading, &Selection::default()));
    text.map(|(text, _)| text).map_err(|error| Some(error.to_string()))
}
