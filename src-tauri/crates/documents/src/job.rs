//! What the worker can be asked. Each answer is cut to size there, so a large document never enters Kalfa itself.

use kalfa_protocol::{CellChange, FileView, Part, Passage, Unreadable};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::read::{self, Kind, kind_of, passages};
use crate::show::{Form, Kept};
use crate::{Renderer, Selection, cells, pages, picture, text, web_page};

const PASSAGES_SHOWN: usize = 3000;
const ROWS_SHOWN: usize = 500;
const CELLS_SHOWN: usize = 4000;

#[derive(Serialize, Deserialize)]
pub(crate) enum Job {
    Text,
    Picture,
    Pages(Vec<u32>),
    View,
    Compare,
    SheetNames,
    Read(Selection),
    LayOut {
        sheet: Option<String>,
    },
    Draw {
        selection: Selection,
        first: u32,
        most: usize,
    },
    Calculate,
    Extras,
    /// The worker keeps the file, and an earlier version if it gets one, for the jobs that show it.
    Keep {
        form: Form,
        is_compared: bool,
    },
    Show(Part),
    /// The file is HTML in UTF-8, from this address.
    WebPage(String),
}

/// A file with notes on it, or else why there is none.
pub type Made = Result<(Vec<u8>, Vec<String>), String>;

/// A document as a model reads it.
pub struct Text {
    pub lines: String,
    /// The line and the number of each page without text.
    pub scans: Vec<(u64, u32)>,
}

#[derive(Serialize, Deserialize)]
pub enum Difference {
    /// Both sides as text, a paragraph to a line.
    Paragraphs(String, String),
    Cells {
        changes: Vec<CellChange>,
        omitted: u64,
    },
}

impl Job {
    pub fn run(
        self,
        [file, other]: [&[u8]; 2],
        renderer: Option<Renderer>,
        kept: &mut Option<Kept>,
    ) -> Result<(Value, Vec<u8>), Unreadable> {
        let renderer = || renderer.ok_or_else(|| read::damaged("only kalfa-work draws pages"));
        Ok(match self {
            Self::Text => {
                let Text { lines, scans } = text::of(&passages(file)?);
                (json!(scans), lines.into_bytes())
            }
            Self::Read(selection) => {
                let Text { lines, scans } = text::with_inventory(&read::contents(file, &selection)?, &selection);
                (json!(scans), lines.into_bytes())
            }
            Self::LayOut { sheet } => with_notes((renderer()?.lay_out)(file, sheet.as_deref())),
            Self::Draw { selection, first, most } => {
                pages::draw(renderer()?, file, &selection, (first, most)).map(|(drawn, bytes)| (json!(drawn), bytes))?
            }
            Self::Extras => {
                let counted = read::contents(file, &Selection::default())?.counted();
                (
                    counted.into_iter().filter(|thing| !thing.contains(" table") || thing.contains("pivot")).collect(),
                    Vec::new(),
                )
            }
            Self::Keep { form, is_compared } => {
                *kept = Some(Kept::new(form, file.to_vec(), is_compared.then(|| other.to_vec()), renderer()?));
                (Value::Null, Vec::new())
            }
            Self::Show(part) => {
                (json!(kept.as_mut().ok_or_else(|| read::damaged("nothing is open"))?.show(part)?), Vec::new())
            }
            Self::WebPage(address) => (json!(web_page::read(&String::from_utf8_lossy(file), &address)?), Vec::new()),
            Self::Calculate => with_notes(crate::write::calculated(file)),
            Self::Picture => picture::prepare(file).map(|(picture, bytes)| (json!(picture), bytes))?,
            Self::Pages(numbers) => (Value::Null, read::pdf::only_pages(file, &numbers)?),
            Self::View => (json!(view(file)?), Vec::new()),
            Self::SheetNames => {
                let names = passages(file)?.into_iter().filter_map(|passage| match passage {
                    Passage::Sheet { name, .. } => Some(name),
                    _ => None,
                });
                (names.collect(), Vec::new())
            }
            Self::Compare => (json!(compare(file, other)?), Vec::new()),
        })
    }
}

fn with_notes(made: Made) -> (Value, Vec<u8>) {
    match made {
        Ok((bytes, notes)) => (json!({"Ok": notes}), bytes),
        Err(why) => (json!({"Err": why}), Vec::new()),
    }
}

pub(crate) fn view(file: &[u8]) -> Result<FileView, Unreadable> {
    let size = file.len() as u64;
    if kind_of(file) == Some(Kind::Picture) {
        let (picture, bytes) = picture::prepare(file)?;
        return Ok(FileView::Picture { data_url: picture::data_url(&picture.mime, &bytes), size });
    }
    let mut passages = passages(file)?;
    let mut partial = shorten(&mut passages, PASSAGES_SHOWN);
    for passage in &mut passages {
        partial |= match passage {
            Passage::Table { rows } => shorten(rows, ROWS_SHOWN),
            Passage::Sheet { cells, .. } => shorten(cells, CELLS_SHOWN),
            _ => false,
        };
    }
    Ok(FileView::Document { passages, size, partial })
}

/// Returns whether it was longer.
fn shorten<T>(list: &mut Vec<T>, most: usize) -> bool {
    list.drain(most.min(list.len())..).len() > 0
}

fn compare(before: &[u8], after: &[u8]) -> Result<Difference, Unreadable> {
    let [before, after] = [before, after].map(|file| if file.is_empty() { Ok(Vec::new()) } else { passages(file) });
    let (before, after) = (before?, after?);
    if before.iter().chain(&after).all(|passage| matches!(passage, Passage::Sheet { .. })) {
        return Ok(cells::compare(&before, &after));
    }
    Ok(Difference::Paragraphs(text::of(&before).lines, text::of(&after).lines))
}
