//! Kalfa's own readers and writers. The libraries behind the other formats are contained by the worker's process.

use std::io::{Cursor, Read, Write};

use kalfa_documents::{passages, spreadsheet, word_document};
use kalfa_fuzz::fuzz;
use kalfa_protocol::{Passage, Unreadable};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

const WORD: &[u8] = include_bytes!("../../../../tests/documents/lease.docx");
const SLIDES: &[u8] = include_bytes!("../../../../tests/documents/talk.pptx");

fn with_part(file: &[u8], name: &str, content: &[u8]) -> Vec<u8> {
    let (mut old, mut new) = (ZipArchive::new(Cursor::new(file)).unwrap(), ZipWriter::new(Cursor::new(Vec::new())));
    let own = old.index_for_name(name).unwrap();
    (0..old.len())
        .filter(|index| *index != own)
        .for_each(|index| new.raw_copy_file(old.by_index_raw(index).unwrap()).unwrap());
    new.start_file(name, SimpleFileOptions::default().compression_method(CompressionMethod::Stored)).unwrap();
    new.write_all(content).unwrap();
    new.finish().unwrap().into_inner()
}

#[test]
fn fuzzed_parts_are_read_or_called_damaged() {
    let parts = [
        (WORD, "word/document.xml"),
        (WORD, "word/numbering.xml"),
        (WORD, "word/styles.xml"),
        (WORD, "word/_rels/document.xml.rels"),
        (SLIDES, "ppt/presentation.xml"),
        (SLIDES, "ppt/slides/slide1.xml"),
    ];
    for (file, name) in parts {
        let mut part = Vec::new();
        ZipArchive::new(Cursor::new(file)).unwrap().by_name(name).unwrap().read_to_end(&mut part).unwrap();
        fuzz(&[part], |input| {
            assert!(matches!(passages(&with_part(file, name, input)), Ok(_) | Err(Unreadable::Damaged { .. })))
        });
    }
}

#[test]
fn fuzzed_markdown_makes_a_document_that_opens() {
    let markdown = "# A\n\n9. one\n   - [x] *two* <b>\n\n> [a](https://a.example/?b&c)\n\n| a | b |\n|--|-:|\n| `1` | ~~2~~ |\n\n```\nc\n```";
    fuzz(&[markdown], |input| assert!(passages(&word_document(&String::from_utf8_lossy(input)).unwrap()).is_ok()));
}

#[test]
fn fuzzed_rows_make_no_formula_that_was_not_asked_for() {
    fuzz(
        &[r#"{"A": [["Name", "=1+1"], ["2027-01-31", "2027-01-31 10:30", 2.5, true, null, {"formula": "B1"}]]}"#],
        |input| {
            let Ok(file) = spreadsheet(&serde_json::from_slice(input).unwrap_or_default()) else { return };
            let formulas = passages(&file).unwrap().into_iter().map(|passage| match passage {
                Passage::Sheet { cells, .. } => cells.iter().filter(|cell| cell.formula.is_some()).count(),
                _ => 0,
            });
            assert!(formulas.sum::<usize>() <= String::from_utf8_lossy(input).matches("formula").count());
        },
    );
}
