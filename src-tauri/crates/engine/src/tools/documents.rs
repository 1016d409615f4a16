//! What `read_file` and `search_files` make of files that aren't text.

use kalfa_documents::{Kind, ReadError, Reader, Text, kind_of};
use kalfa_folder::{FileError, Page, Place, Span, hash};
use kalfa_protocol::{CallResult, Media, Outcome, Remark, Unreadable};

use super::Reading;
use super::read_file::report;
use crate::gate::Target;

/// By these, a file is meant to be a document, whatever it holds.
const EXTENSIONS: &str = "pdf docx docm dotx doc odt xlsx xlsm xlsb xltx xls ods pptx pptm ppt odp";
/// A scanned page counts as this much of a result's budget.
const BYTES_PER_SCAN: usize = 4 << 10;
const LARGEST_SCANS: usize = 15_000_000;

fn is_named_as_document(place: &Place) -> bool {
    EXTENSIONS.split(' ').any(|extension| extension == place.extension())
}

pub(super) fn read(target: &Target<'_>, span: Span) -> Result<CallResult, FileError> {
    let (name, mut reader) = (target.name(), target.reading.reader(target.stop));
    let load = || target.folder.open_file(target.place).map(Reader::load);
    let read = match kind_of(&target.folder.glance(target.place)?) {
        Some(Kind::Picture) if !target.reading.limits.sight.pictures => {
            let advice = format!(
                "{name} is a picture, and this model can't see pictures. Tell the person to choose one that can."
            );
            return Ok(CallResult { remark: Some(Remark::NotSeen), ..CallResult::error(Outcome::Failed, advice) });
        }
        Some(Kind::Picture) => load()?
            .and_then(|file| picture(&mut reader, &file, target.reading))
            .map(|(about, media)| CallResult { media: vec![media], ..CallResult::done(format!("{name} is {about}.")) }),
        Some(Kind::Document) => load()?.and_then(|file| document(&mut reader, &file, target, span)),
        None if is_named_as_document(target.place) => {
            Err(Unreadable::Damaged { cause: "it starts wrongly".into() }.into())
        }
        None => return Err(FileError::Binary),
    };
    read.or_else(|error| match error {
        ReadError::Stopped => Err(FileError::Stopped),
        ReadError::Io(error) => Err(error.into()),
        ReadError::Unreadable(cause) => {
            let advice = format!("{name} {cause}. Go on without it, and tell the person why.");
            Ok(CallResult { remark: Some(Remark::Unreadable { cause }), ..CallResult::error(Outcome::Failed, advice) })
        }
    })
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

fn document(reader: &mut Reader<'_>, file: &[u8], target: &Target<'_>, span: Span) -> Result<CallResult, ReadError> {
    let Text { lines, scans } = reader.text(file)?;
    // Of the very bytes that were parsed. The file may have been saved again since.
    let seen = hash(file);
    let scans: Vec<_> = scans.into_iter().filter(|(line, _)| *line >= span.first).collect();
    let mut most_scans =
        if target.reading.limits.sight.pdfs { (span.budget / BYTES_PER_SCAN).max(1) } else { usize::MAX };
    loop {
        // The page of lines ends before the first scan that has no room.
        let room = scans.get(most_scans).map_or(usize::MAX, |(line, _)| (line - span.first.max(1)) as usize);
        let page = Page::of(lines.as_bytes(), Span { most: span.most.min(room), ..span }, target.stop);
        let page = Page { hash: Some(seen.clone()), ..page.map_err(|_| ReadError::Stopped)? };
        let last = page.lines.last().map_or(0, |(line, _)| *line);
        let numbers: Vec<_> = scans.iter().filter(|(line, _)| *line <= last).map(|(_, number)| *number).collect();
        let mut result = report(target, page);
        if numbers.is_empty() {
            return Ok(result);
        }
        let pdf = target.reading.limits.sight.pdfs.then(|| reader.pages(file, numbers.clone())).transpose()?;
        match pdf {
            Some(pdf) if pdf.len() <= LARGEST_SCANS => {
                result.media.push(target.reading.attachments.keep_media(
                    &pdf,
                    Media::PDF,
                    numbers.len() as u32,
                    None,
                )?);
                result.text += &format!("[Pages {numbers:?} are shown to you as a document.]");
            }
            Some(_) if numbers.len() > 1 => {
                most_scans = numbers.len() / 2;
                continue;
            }
            _ => {
                result.remark = Some(Remark::NotSeen);
                result.text +=
                    "[Pages without text can't be shown to this model. Tell the person that they were not read.]";
            }
        }
        return Ok(result);
    }
}

/// Empty unless a workbook that can be read is there.
pub(super) fn sheet_names(target: &Target<'_>) -> Vec<String> {
    let file = target.folder.open_file(target.place).ok().and_then(|file| Reader::load(file).ok());
    file.and_then(|file| target.reading.reader(target.stop).sheet_names(&file).ok()).unwrap_or_default()
}

/// For a search. The error says what was left out of it, if that is worth a word.
pub(super) fn text(reader: &mut Reader<'_>, target: &Target<'_>, place: &Place) -> Result<Text, Option<String>> {
    let start = target.folder.glance(place).map_err(|_| None)?;
    // Other archives start as documents do, and there can be many.
    let is_meant = is_named_as_document(place) || place == target.place || start.starts_with(b"%PDF-");
    if !is_meant || (kind_of(&start) != Some(Kind::Document) && !is_named_as_document(place)) {
        return Err(None);
    }
    let file = target.folder.open_file(place).map_err(|_| None)?;
    Reader::load(file).and_then(|file| reader.text(&file)).map_err(|error| Some(error.to_string()))
}
