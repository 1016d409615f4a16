//! The Office files that a script has open. `runtime/src/office/` is the other side.

mod book;
mod text;

use std::collections::HashMap;

use jiff::tz::TimeZone;
use kalfa_office::book::Book;
use kalfa_office::{Deck, Fault, Word};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::link::{self, Link, Result};

#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Call {
    /// Without a path, a new workbook. `unused` are those that the script has let go of.
    Open {
        family: Family,
        path: Option<String>,
        unused: Vec<u32>,
    },
    Save {
        file: u32,
        path: String,
    },
    Book {
        file: u32,
        call: book::Call,
    },
    Word {
        file: u32,
        call: text::WordCall,
    },
    Slides {
        file: u32,
        call: text::DeckCall,
    },
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Family {
    Book,
    Word,
    Slides,
}

enum File {
    Book(Box<Book>),
    Word(Word),
    Slides(Deck),
}

#[derive(Default)]
pub struct Files {
    /// Each with the name that errors call it by.
    open: HashMap<u32, (String, File)>,
    last: u32,
}

pub fn about(name: &str, fault: Fault) -> String {
    match fault {
        Fault::Refused(why) if name == "it" => why,
        Fault::Refused(why) => format!("{name}: {why}"),
        other => format!("{name} {other}"),
    }
}

impl Files {
    pub fn answer(&mut self, link: &Link, zone: &TimeZone, call: Call) -> Result<Value> {
        let id = match &call {
            Call::Open { family, path, unused } => {
                unused.iter().for_each(|id| drop(self.open.remove(id)));
                return self.open(link, zone, family, path.as_deref());
            }
            Call::Save { file, .. } | Call::Book { file, .. } | Call::Word { file, .. } | Call::Slides { file, .. } => {
                *file
            }
        };
        let (name, file) = self.open.get_mut(&id).ok_or("that file is not open")?;
        let answer = match (call, file) {
            (Call::Save { path, .. }, file) => return save(link, file, &path),
            (Call::Book { call, .. }, File::Book(book)) => book::answer(book, call),
            (Call::Word { call, .. }, File::Word(word)) => text::answer_word(word, call),
            (Call::Slides { call, .. }, File::Slides(deck)) => text::answer_deck(deck, call),
            _ => return Err("that is another kind of file".into()),
        };
        Ok(answer.map_err(|fault| about(name, fault))?)
    }

    fn open(&mut self, link: &Link, zone: &TimeZone, family: &Family, path: Option<&str>) -> Result<Value> {
        let (name, bytes) = (path.unwrap_or("the new workbook"), path.map(|path| link.read(path)).transpose()?);
        let opened = match (family, bytes) {
            (Family::Word, Some(bytes)) => Word::open(&bytes).map(File::Word),
            (Family::Slides, Some(bytes)) => Deck::open(&bytes).map(File::Slides),
            (_, bytes) => bytes.map_or_else(Book::create, |bytes| Book::open(&bytes)).map(|mut book| {
                let now = jiff::Timestamp::now();
                let seconds = now.as_second() + i64::from(zone.to_offset(now).seconds());
                book.now = Some(seconds as f64 / 86_400.0 + book.unix_epoch());
                File::Book(Box::new(book))
            }),
        };
        self.last += 1;
        self.open.insert(self.last, (name.to_owned(), opened.map_err(|fault| about(name, fault))?));
        Ok(json!(self.last))
    }
}

fn save(link: &Link, file: &mut File, path: &str) -> Result<Value> {
    let extension = path.rsplit('.').next().unwrap_or_default();
    let (bytes, notes) = match file {
        File::Book(book) => (book.save(extension), book.take_notes()),
        File::Word(word) => (word.save(extension), word.take_notes()),
        File::Slides(deck) => (deck.save(extension), deck.take_notes()),
    };
    link.write(path, &bytes.map_err(|fault| about(path, fault))?, false, None)?;
    notes.into_iter().try_for_each(|note| link::note(format!("{path}: {note}.")))?;
    Ok(Value::Null)
}
