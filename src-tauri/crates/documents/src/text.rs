//! A document as lines for a model: Markdown for prose, and addresses for cells.

use kalfa_protocol::{Cell, Passage};

use crate::Text;
use crate::cells::{address, content};

/// `read_file` cuts far longer lines, so with this nothing is out of its reach.
const LONGEST_LINE: usize = 4000;

pub fn of(passages: &[Passage]) -> Text {
    let (mut lines, mut scans) = (Vec::new(), Vec::new());
    for passage in passages {
        if let Passage::Page { number, scan: true } = passage {
            scans.push((lines.len() as u64 + 1, *number));
        }
        lines.extend(render(passage).iter().flat_map(|text| text.split(['\n', '\r'])).flat_map(wrapped));
    }
    Text { lines: lines.into_iter().map(|line| line + "\n").collect(), scans }
}

fn render(passage: &Passage) -> Vec<String> {
    match passage {
        Passage::Heading { level, text } => vec![format!("{} {text}", "#".repeat(usize::from(*level)))],
        Passage::Paragraph { text } => vec![text.clone()],
        Passage::Item { depth, marker, text } => vec![format!("{}{marker} {text}", "  ".repeat(usize::from(*depth)))],
        Passage::Table { rows } => rows.iter().map(|row| format!("| {} |", joined(row.iter().cloned()))).collect(),
        Passage::Page { number, scan: false } => vec![format!("[Page {number}]")],
        Passage::Page { number, scan: true } => vec![format!("[Page {number} has no text: it may be a scan]")],
        Passage::Slide { number } => vec![format!("[Slide {number}]")],
        Passage::Sheet { name, hidden, cells } => {
            let extent = cells.last().map_or("empty".to_owned(), |last| format!("to row {}", u64::from(last.row) + 1));
            let head = format!("[Sheet \"{name}\", {extent}{}]", if *hidden { ", hidden" } else { "" });
            let rows = cells.chunk_by(|a, b| a.row == b.row).map(|row| joined(row.iter().map(addressed)));
            [head].into_iter().chain(rows).collect()
        }
    }
}

fn addressed(cell: &Cell) -> String {
    let remark = if cell.text.is_empty() { " (no stored value)" } else { "" };
    format!("{}: {}{remark}", address(cell.row, cell.column), content(cell))
}

/// A row stays on one line, and a cell can't pass for two.
fn joined(cells: impl Iterator<Item = String>) -> String {
    let escaped = cells.map(|cell| cell.replace('|', "\\|").replace('\r', "").replace('\n', "\\n"));
    escaped.collect::<Vec<_>>().join(" | ")
}

fn wrapped(mut rest: &str) -> Vec<String> {
    let mut lines = Vec::new();
    while rest.len() > LONGEST_LINE {
        let start = &rest[..rest.floor_char_boundary(LONGEST_LINE)];
        let end = start.rfind(" | ").or_else(|| start.rfind(' ')).map_or(start.len(), |space| space + 1);
        lines.push(rest[..end].to_owned());
        rest = &rest[end..];
    }
    lines.push(rest.to_owned());
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_paragraph_is_wrapped_whole_and_scans_know_their_lines() {
        let text = "çiçek ".repeat(1200);
        let read = of(&[Passage::Paragraph { text: text.clone() }, Passage::Page { number: 7, scan: true }]);
        let lines: Vec<_> = read.lines.lines().collect();
        assert_eq!((lines[..3].concat(), read.scans), (text, vec![(4, 7)]));
    }
}
