//! Shows a document's pages to the model as pictures.

use std::io;

use kalfa_documents::{Drawn, ReadError, Reader, Selection};
use kalfa_folder::{FileError, Span, hash};
use kalfa_protocol::{CallResult, Media, Outcome};

use super::{Reading, documents};
use crate::gate::Target;

pub(super) const USUAL_PAGES: usize = 4;
/// A picture counts as this much of a result's budget.
const BYTES_PER_PAGE: usize = 5 << 10;

pub(super) fn room(budget: usize) -> usize {
    (budget / BYTES_PER_PAGE).max(1)
}

/// `span` counts pages.
pub(super) fn show(target: &Target<'_>, span: Span, selection: &Selection) -> Result<CallResult, FileError> {
    if !target.reading.limits.sight.pictures {
        return Ok(documents::unseen("as_pictures gives pictures"));
    }
    let file = Reader::load(target.folder.open_file(target.place)?);
    file.and_then(|file| draw(&file, target, span, selection))
        .or_else(|error| documents::failure(&target.name(), error))
}

fn draw(file: &[u8], target: &Target<'_>, span: Span, selection: &Selection) -> Result<CallResult, ReadError> {
    let (name, mut reader) = (target.name(), target.reading.reader(target.stop));
    let lay_out = || {
        let made = reader.lay_out(file, selection.sheet())?;
        let size = made.as_ref().map_or(0, |(pdf, _)| pdf.len());
        Ok::<_, ReadError>((made, size))
    };
    let layout = target.reading.parsed.layouts.get_or_make((hash(file), selection.of_whole_sheet()), lay_out)?;
    let (pdf, notes) = match &*layout {
        Ok(laid_out) => laid_out,
        Err(why) => {
            return Ok(CallResult::error(
                Outcome::Failed,
                format!("{name} can't be shown as pictures: {why}. Read it without as_pictures."),
            ));
        }
    };
    let first = u32::try_from(span.first).unwrap_or(u32::MAX);
    let (drawn, files) = reader.draw(pdf, selection, first, span.most.min(room(span.budget)))?;
    let numbers: Vec<_> = drawn.pages.iter().map(|page| page.number).collect();
    let pages = format!("{} page{}", drawn.count, if drawn.count == 1 { "" } else { "s" });
    let Some(last) = numbers.last() else {
        return Ok(CallResult::error(Outcome::Failed, format!("{name} has only {pages}. Use a smaller offset.")));
    };
    let mut text = format!("{name} has {pages}. You are shown {numbers:?}.\n");
    if pdf != file {
        let notes: String = notes.iter().flat_map(|note| ["; ", note]).collect();
        text += &format!("[The layout is close to Office's, not the same{notes}.]\n");
    }
    if let Some(next) = (last + 1..=drawn.count).find(|number| selection.has_page(*number)) {
        text += &format!("[The file goes on. See more with offset={next}.]\n");
    }
    Ok(CallResult { media: media(&drawn, &files, target.reading)?, ..CallResult::done(text) })
}

pub(super) fn media(drawn: &Drawn, mut files: &[u8], reading: &Reading) -> io::Result<Vec<Media>> {
    let keep = |page: &kalfa_documents::DrawnPage| {
        let (file, (width, height)) =
            (files.split_off(..page.size).ok_or(io::ErrorKind::UnexpectedEof)?, page.picture.scaled);
        reading.attachments.keep_media(file, &page.picture.mime, 1, Some(width * height))
    };
    drawn.pages.iter().map(keep).collect()
}
