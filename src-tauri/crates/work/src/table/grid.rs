//! A file's cells, before anything is known of headers or types.

use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Cell<'a> {
    Empty,
    /// Trimmed, and never empty.
    Text(&'a str),
    /// The workbook itself says that it is one, as it does of the two below.
    Number(f64),
    Date(&'a str),
    Bool(bool),
}

#[derive(Clone, Copy)]
enum Stored {
    Text(u32, u32),
    Number(f64),
    Date(u32, u32),
    Bool(bool),
}

/// A row that holds something.
#[derive(Clone)]
pub(super) struct Row {
    /// From 1, as a spreadsheet would show it.
    pub number: u32,
    /// How many fields its line has, empty ones included. 0 in a workbook.
    pub fields: u32,
    cells: Range<u32>,
}

/// Only filled cells are stored, so one stray cell far out costs nothing.
#[derive(Default)]
pub(super) struct Grid {
    text: String,
    cells: Vec<(u32, Stored)>,
    pub rows: Vec<Row>,
    /// `None` for a workbook.
    pub separator: Option<u8>,
}

impl Grid {
    /// Cells come row by row, from left to right.
    pub fn push(&mut self, row: u32, column: u32, cell: Cell<'_>) {
        let start = self.text.len() as u32;
        let mut keep = |text: &str| {
            self.text.push_str(text);
            self.text.len() as u32
        };
        let stored = match cell {
            Cell::Text(text) => {
                match text.trim_matches(|letter: char| letter.is_whitespace() || letter == '\u{feff}') {
                    "" => return,
                    text => Stored::Text(start, keep(text)),
                }
            }
            Cell::Date(text) => Stored::Date(start, keep(text)),
            Cell::Number(number) => Stored::Number(number),
            Cell::Bool(is_true) => Stored::Bool(is_true),
            Cell::Empty => return,
        };
        let at = self.cells.len() as u32;
        self.cells.push((column, stored));
        match self.rows.last_mut().filter(|last| last.number == row) {
            Some(last) => last.cells.end = at + 1,
            None => self.rows.push(Row { number: row, fields: 0, cells: at..at + 1 }),
        }
    }

    /// Each with its column, from 0.
    pub fn cells(&self, row: &Row) -> impl ExactSizeIterator<Item = (u32, Cell<'_>)> + Clone + use<'_> {
        self.cells[row.cells.start as usize..row.cells.end as usize].iter().map(|&(column, stored)| {
            let text = |start: u32, end: u32| &self.text[start as usize..end as usize];
            let cell = match stored {
                Stored::Text(start, end) => Cell::Text(text(start, end)),
                Stored::Date(start, end) => Cell::Date(text(start, end)),
                Stored::Number(number) => Cell::Number(number),
                Stored::Bool(is_true) => Cell::Bool(is_true),
            };
            (column, cell)
        })
    }

    pub fn cell(&self, row: &Row, column: u32) -> Cell<'_> {
        self.cells(row).find(|(own, _)| *own == column).map_or(Cell::Empty, |(_, cell)| cell)
    }

    /// For a note.
    pub fn quote(&self, row: &Row) -> String {
        quote(&self.cells(row).map(|(_, cell)| cell.to_string()).collect::<Vec<_>>().join(" | "))
    }
}

impl std::fmt::Display for Cell<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Empty => Ok(()),
            Self::Text(text) | Self::Date(text) => f.write_str(text),
            Self::Number(number) => number.fmt(f),
            Self::Bool(is_true) => is_true.fmt(f),
        }
    }
}

/// Shortened and in quotes, so that it can't pass for Kalfa's words.
pub(super) fn quote(text: &str) -> String {
    let end = text.floor_char_boundary(70);
    serde_json::json!(format!("{}{}", &text[..end], if end < text.len() { "…" } else { "" })).to_string()
}
