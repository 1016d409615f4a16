//! Holds a file in the worker, and gives the window the part of it that is in view.

mod alignment;
mod book;
mod charts;
mod grid;
mod grid_changes;
mod pages;
mod paragraphs;

use kalfa_office::Package;
use kalfa_protocol::{Exhibit, Mail, PagesKind, Part, Passage, Shown, Unreadable};
use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use self::grid::Cells;
use self::pages::Pages;
use crate::read::mail::ATTACHMENT;
use crate::read::{self, Kind, damaged, is_pdf, kind_of};
use crate::{Renderer, Selection, job, picture, text};

const THUMBNAIL_SIDE: u32 = 320;
const THUMBNAIL_LINES: usize = 8;
const MOST_FOUND: usize = 1000;

/// What the engine knows of a file by its name. Text comes as UTF-8.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Form {
    Separated,
    Prose,
    /// Its content tells.
    Other,
}

pub(crate) struct Kept {
    form: Form,
    file: Vec<u8>,
    before: Option<Vec<u8>>,
    renderer: Renderer,
    opened: Option<Opened>,
}

enum Opened {
    Cells(Cells),
    Pages(Pages),
    /// It has no parts.
    Whole(Exhibit),
}

impl Kept {
    pub fn new(form: Form, file: Vec<u8>, before: Option<Vec<u8>>, renderer: Renderer) -> Self {
        Self { form, file, before, renderer, opened: None }
    }

    pub fn show(&mut self, part: Part) -> Result<Shown, Unreadable> {
        if part == Part::Thumbnail && kind_of(&self.file) == Some(Kind::Picture) {
            let small = picture::decode_picture(&self.file)?.0.thumbnail(THUMBNAIL_SIDE, THUMBNAIL_SIDE);
            return Ok(Shown::Thumbnail { data_url: Some(picture::as_data_url(&small)?), rows: Vec::new() });
        }
        let is_start_enough = match (&part, &self.opened) {
            (Part::Rows { .. }, opened) => opened.is_some(),
            (part, _) => matches!(part, Part::Outline { is_whole: false } | Part::Thumbnail),
        };
        let opened = match self.opened.take() {
            Some(Opened::Cells(cells)) if cells.grid.is_start && !is_start_enough => self.open(false)?,
            Some(opened) => opened,
            None => self.open(is_start_enough)?,
        };
        match (self.opened.insert(opened), part) {
            (Opened::Cells(cells), part) => cells.show(part),
            (Opened::Pages(pages), part) => pages.show(part),
            (Opened::Whole(exhibit), Part::Outline { .. }) => Ok(Shown::Outline { exhibit: exhibit.clone() }),
            (Opened::Whole(_), Part::Thumbnail) => {
                let text = text::of(&read::passages(&self.file)?).lines;
                let rows = text.lines().take(THUMBNAIL_LINES).map(|line| vec![shortened(line)]).collect();
                Ok(Shown::Thumbnail { data_url: None, rows })
            }
            (Opened::Whole(_), _) => Err(no_such_part()),
        }
    }

    fn open(&self, is_start_enough: bool) -> Result<Opened, Unreadable> {
        let (file, renderer) = (&self.file[..], self.renderer);
        if let Some(before) = &self.before {
            return self.compare(before);
        } else if let Some(cells) = self.cells(file, is_start_enough)? {
            return Ok(Opened::Cells(cells));
        } else if kind_of(file) == Some(Kind::Picture) {
            let (picture, bytes) = picture::prepare(file)?;
            let (data_url, size) = (picture::data_url(&picture.mime, &bytes), file.len() as u64);
            return Ok(Opened::Whole(Exhibit::Picture { data_url, size, pixels: Some(picture.original) }));
        }
        // One that can't be laid out is still shown as text.
        match pages_kind(file).map(|kind| (kind, Pages::open(file, kind, renderer))) {
            Some((_, Ok(pages))) => return Ok(Opened::Pages(pages)),
            Some((PagesKind::Pdf, Err(cause))) => return Err(cause),
            _ => {}
        }
        Ok(Opened::Whole(match mail(file) {
            Some(mail) => Exhibit::Mail { mail },
            None => Exhibit::Plain { view: job::view(file)? },
        }))
    }

    /// Nothing if it is no workbook or table.
    fn cells(&self, file: &[u8], is_start_enough: bool) -> Result<Option<Cells>, Unreadable> {
        match self.form {
            Form::Separated => Ok(Some(Cells::of_text(&String::from_utf8_lossy(file), self.renderer, is_start_enough))),
            Form::Other if root_name(file).is_some_and(|root| root == "workbook") => {
                book::cells(file, is_start_enough).map(Some)
            }
            Form::Other if pages_kind(file).is_none() && kind_of(file) == Some(Kind::Document) => {
                Ok(Cells::of_passages(read::passages(file)?))
            }
            Form::Other | Form::Prose => Ok(None),
        }
    }

    fn compare(&self, before: &[u8]) -> Result<Opened, Unreadable> {
        let both = [before, &self.file[..]];
        if let (Some(before), Some(after)) = (self.cells(before, false)?, self.cells(&self.file, false)?) {
            return Ok(Opened::Cells(grid_changes::compare(before, after)));
        }
        Ok(Opened::Whole(match both.map(pages_kind) {
            _ if self.form == Form::Prose => {
                paragraphs::compare(both.map(|file| String::from_utf8_lossy(file).lines().map(String::from).collect()))
            }
            [Some(PagesKind::Document), Some(PagesKind::Document)] => paragraphs::compare_documents(both)?,
            [Some(old), Some(new)] if old == new => {
                Pages::open(before, old, self.renderer)?.compare(&Pages::open(&self.file, new, self.renderer)?)
            }
            _ => match both.map(read::passages) {
                [Ok(old), Ok(new)] => {
                    paragraphs::compare([old, new].map(|own| text::of(&own).lines.lines().map(String::from).collect()))
                }
                _ => Exhibit::Sides,
            },
        }))
    }
}

fn root_name(file: &[u8]) -> Option<String> {
    let package = Package::open(file.starts_with(b"PK").then_some(file)?).ok()?;
    package.root_name(&package.main().ok()??).ok()
}

fn pages_kind(file: &[u8]) -> Option<PagesKind> {
    match root_name(file).as_deref() {
        Some("document") => Some(PagesKind::Document),
        Some("presentation") => Some(PagesKind::Deck),
        _ => is_pdf(file).then_some(PagesKind::Pdf),
    }
}

fn mail(file: &[u8]) -> Option<Mail> {
    let contents = read::contents(file, &Selection::default()).ok()?;
    let mail = contents.mail?;
    let lines = contents.passages.into_iter().skip(mail.headers.len()).filter_map(|passage| match passage {
        Passage::Paragraph { text } if !text.starts_with(ATTACHMENT) => Some(text),
        _ => None,
    });
    Some(Mail { body: lines.collect::<Vec<_>>().join("\n"), ..mail })
}

fn no_such_part() -> Unreadable {
    damaged("it has no such part")
}

fn shortened(text: &str) -> String {
    text.chars().take(60).collect()
}

/// For finding: without letter case, accents, spaces and hyphens.
pub(crate) fn folded(text: &str) -> String {
    let is_kept =
        |letter: &char| !is_combining_mark(*letter) && !letter.is_whitespace() && !"-\u{ad}\u{2010}".contains(*letter);
    text.nfd()
        .filter(is_kept)
        .flat_map(char::to_lowercase)
        .map(|letter| if letter == 'ı' { 'i' } else { letter })
        .collect()
}
