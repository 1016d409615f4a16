//! Word's and PowerPoint's formats from before 2007.

use std::fmt::Display;
use std::io::Cursor;

use kalfa_protocol::{Passage, Unreadable};
use office_oxide::doc::DocDocument;
use office_oxide::ppt::{PptDocument, TextRun, TextType};

use super::contents::{MACROS, OBJECTS, PICTURES, labelled, paragraph};
use super::slides::{HIDDEN, SLIDES};
use super::{Contents, Read, damaged};

const INCOMPLETE: &str = "A part of its text is damaged, and is missing here.";

fn cause(error: impl Display) -> Unreadable {
    let words = error.to_string().to_lowercase();
    if words.contains("encrypt") || words.contains("password") { Unreadable::Password } else { damaged(error) }
}

pub(super) fn read_document(file: &[u8], contents: &mut Contents) -> Read {
    let document = DocDocument::from_reader(Cursor::new(file)).map_err(cause)?;
    contents.kind = "Word document in the old format";
    contents.remark("Its list numbers are not read, and struck or proposed text is not marked.");
    contents.remarks.extend((!document.text_complete()).then(|| INCOMPLETE.to_owned()));
    contents.count(PICTURES, document.images().len());
    contents.count(MACROS, document.has_macros().into());
    contents.add_lines(&document.plain_text())
}

pub(super) fn read_deck(file: &[u8], contents: &mut Contents) -> Read {
    let deck = PptDocument::from_reader(Cursor::new(file)).map_err(cause)?;
    contents.kind = "PowerPoint deck in the old format";
    contents.remark("Its charts and comments are not read.");
    contents.remarks.extend((!deck.text_complete()).then(|| INCOMPLETE.to_owned()));
    contents.count(SLIDES, deck.slides.len());
    contents.count(PICTURES, deck.images().len());
    let text = |run: &TextRun| run.text.replace(['\r', '\u{b}'], "\n").trim().to_owned();
    for (number, slide) in (1..).zip(&deck.slides) {
        contents.add([Passage::Slide { number }].into_iter().chain(paragraph(HIDDEN).filter(|_| slide.hidden)))?;
        contents.count(OBJECTS, slide.ole_object_refs.len());
        for run in &slide.text_runs {
            match run.text_type {
                TextType::Title | TextType::CenterTitle => {
                    contents.add([Passage::Heading { level: 2, text: text(run) }])?
                }
                TextType::Notes => contents.add(labelled("notes", &text(run)))?,
                _ => contents.add_lines(&run.text)?,
            }
        }
        let cells = |row: &Vec<Vec<TextRun>>| {
            row.iter().map(|cell| cell.iter().map(text).collect::<Vec<_>>().join("\n")).collect()
        };
        contents
            .add(slide.tables.iter().map(|table| Passage::Table { rows: table.rows.iter().map(cells).collect() }))?;
    }
    Ok(())
}
