//! Documents, tables and pictures for the viewer and for Changes.

use kalfa_documents::{Difference, Kind, ReadError, Reader, kind_of};
use kalfa_folder::{FileError, Folder, Place};
use kalfa_protocol::{Comparison, FileView, Passage};
use kalfa_undo::compare_lines;

use crate::Engine;

const ROWS_SHOWN: usize = 500;
const COLUMNS_SHOWN: usize = 60;

pub(super) fn view(engine: &Engine, folder: &Folder, place: &Place) -> Result<FileView, FileError> {
    match folder.view(place)? {
        FileView::Text { text, size, partial } if ["csv", "tsv"].contains(&&*place.extension()) && size > 0 => {
            let mut rows = rows(&text);
            let partial = partial || rows.len() > ROWS_SHOWN || rows.iter().any(|row| row.len() > COLUMNS_SHOWN);
            rows.truncate(ROWS_SHOWN);
            rows.iter_mut().for_each(|row| row.truncate(COLUMNS_SHOWN));
            Ok(FileView::Document { passages: vec![Passage::Table { rows }], size, partial })
        }
        FileView::Other { size: size @ 1.. } if kind_of(&folder.glance(place)?).is_some() => {
            match Reader::load(folder.open_file(place)?).and_then(|file| engine.document_reader(&|| false).view(&file))
            {
                Ok(view) => Ok(view),
                Err(ReadError::Unreadable(cause)) => Ok(FileView::Unreadable { cause, size }),
                Err(ReadError::Io(error)) => Err(error.into()),
                Err(ReadError::Stopped) => Err(FileError::Stopped),
            }
        }
        view => Ok(view),
    }
}

/// Excel separates with semicolons wherever the comma is the decimal sign.
fn rows(text: &str) -> Vec<Vec<String>> {
    let reader =
        |sign| csv::ReaderBuilder::new().delimiter(sign).has_headers(false).flexible(true).from_reader(text.as_bytes());
    let columns = |sign: &u8| reader(*sign).records().flatten().next().map(|row| row.len());
    let sign = [b',', b';', b'\t'].into_iter().max_by_key(columns).unwrap_or(b',');
    reader(sign).records().flatten().take(ROWS_SHOWN + 1).map(|row| row.iter().map(str::to_owned).collect()).collect()
}

/// `None` unless each side is a document that can be read, or no file.
pub(super) fn compare(engine: &Engine, before: &[u8], after: &[u8]) -> Option<Comparison> {
    [before, after].iter().all(|side| side.is_empty() || kind_of(side) == Some(Kind::Document)).then_some(())?;
    Some(match engine.document_reader(&|| false).compare(before, after).ok()? {
        Difference::Paragraphs(before, after) => compare_lines(&before, &after),
        Difference::Cells { changes, omitted } => Comparison::Cells { changes, omitted },
    })
}
