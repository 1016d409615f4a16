//! A document as lines for a model: Markdown for prose, and a line for each row of a sheet.

use kalfa_office::book::{Area, At, column_name};
use kalfa_protocol::{Cell, Passage};

use crate::cells::content;
use crate::read::{Contents, Grid};
use crate::{Selection, Text};

/// `read_file` cuts far longer lines, so with this nothing is out of its reach.
const LONGEST_LINE: usize = 4000;
/// A cell is labelled with its column after a longer gap, and in every so many columns, so that nobody has to count.
const LONGEST_GAP: u32 = 3;
const LABEL_EVERY: u32 = 8;
const MOST_SHEETS_NAMED: usize = 60;

#[derive(Default)]
struct Writer {
    lines: String,
    count: u64,
    scans: Vec<(u64, u32)>,
}

pub fn of(passages: &[Passage]) -> Text {
    let mut writer = Writer::default();
    passages.iter().for_each(|passage| writer.passage(passage, None, None));
    Text { lines: writer.lines, scans: writer.scans }
}

/// Its first line is the inventory.
pub(crate) fn with_inventory(contents: &Contents, selection: &Selection) -> Text {
    let (mut writer, mut is_chosen) = (Writer::default(), true);
    let inventory = inventory(contents).replace(['\n', '\r'], " ");
    writer.line(&inventory[..inventory.floor_char_boundary(LONGEST_LINE)]);
    for passage in &contents.passages {
        let mut grid = None;
        match passage {
            Passage::Page { number, .. } | Passage::Slide { number } => is_chosen = selection.has_page(*number),
            Passage::Sheet { name, .. } => (is_chosen, grid) = (selection.has_sheet(name), contents.grids.get(name)),
            _ => {}
        }
        if is_chosen {
            writer.passage(passage, grid, selection.area());
        }
    }
    let has_pages =
        contents.passages.iter().any(|passage| matches!(passage, Passage::Page { .. } | Passage::Slide { .. }));
    if writer.count == 1 {
        let is_whole = *selection == Selection::default();
        writer.line(if is_whole { "[It has no text.]" } else { "[It has no such sheet or page.]" });
    } else if selection.names_pages() && !has_pages {
        writer.line("[It has no fixed pages, so this is all of it. as_pictures lays it out in pages.]");
    }
    Text { lines: writer.lines, scans: writer.scans }
}

fn inventory(contents: &Contents) -> String {
    let sheets = contents.passages.iter().filter_map(|passage| match passage {
        Passage::Sheet { name, hidden, cells } => Some(sheet_title(name, *hidden, cells)),
        _ => None,
    });
    let mut sheets: Vec<_> = sheets.collect();
    let more = sheets.drain(MOST_SHEETS_NAMED.min(sheets.len())..).count();
    sheets.extend((more > 0).then(|| format!("{more} more")));
    let things: Vec<_> = (!sheets.is_empty())
        .then(|| format!("sheets {}", sheets.join(", ")))
        .into_iter()
        .chain(contents.counted())
        .collect();
    let list = if things.is_empty() { String::new() } else { format!(": {}", things.join("; ")) };
    let unseen = contents
        .counts
        .iter()
        .any(|(thing, _)| thing.starts_with("picture"))
        .then_some("Pictures are not in this text.");
    let remarks: String = unseen
        .into_iter()
        .chain(contents.remarks.iter().map(String::as_str))
        .flat_map(|remark| [" ", remark])
        .collect();
    format!("[{}{list}.{remarks}]", contents.kind)
}

fn extent<'a>(cells: impl Iterator<Item = &'a Cell>) -> Option<Area> {
    cells.map(|cell| Area::from(place(cell))).reduce(Area::joined)
}

fn place(cell: &Cell) -> At {
    At { row: cell.row.saturating_add(1), column: cell.column.saturating_add(1) }
}

fn sheet_title(name: &str, is_hidden: bool, cells: &[Cell]) -> String {
    let extent = extent(cells.iter()).map_or("no cells".to_owned(), |area| area.to_string());
    format!("\"{name}\" ({extent}{})", if is_hidden { ", hidden" } else { "" })
}

impl Writer {
    fn passage(&mut self, passage: &Passage, grid: Option<&Grid>, area: Option<Area>) {
        match passage {
            Passage::Heading { level, text } => self.line(&format!("{} {text}", "#".repeat(usize::from(*level)))),
            Passage::Paragraph { text } => self.line(text),
            Passage::Item { depth, marker, text } => {
                self.line(&format!("{}{marker} {text}", "  ".repeat(usize::from(*depth))))
            }
            Passage::Table { rows } => {
                rows.iter().for_each(|row| {
                    self.line(&format!("| {} |", row.iter().map(|cell| in_a_row(cell)).collect::<Vec<_>>().join(" | ")))
                });
            }
            Passage::Page { number, scan: false } => self.line(&format!("[Page {number}]")),
            Passage::Page { number, scan: true } => {
                self.scans.push((self.count + 1, *number));
                self.line(&format!("[Page {number} has no text: it may be a scan]"));
            }
            Passage::Slide { number } => self.line(&format!("[Slide {number}]")),
            Passage::Sheet { name, hidden, cells } => {
                self.sheet(
                    &sheet_title(name, *hidden, cells),
                    cells,
                    grid.unwrap_or(&Grid::default()),
                    area.unwrap_or(Area::ALL),
                );
            }
        }
    }

    fn sheet(&mut self, title: &str, cells: &[Cell], grid: &Grid, area: Area) {
        let cells: Vec<_> = cells.iter().filter(|cell| area.holds(place(cell))).collect();
        let first = extent(cells.iter().copied()).map(|own| own.left);
        let legend =
            first.map(|first| format!(". Each row: its number, then its cells from column {}", column_name(first)));
        self.line(&format!("[Sheet {title}{}]", legend.unwrap_or_default()));
        grid.lines.iter().for_each(|line| self.line(line));
        let mut comments = grid.comments.range(area.top - 1..area.bottom).peekable();
        for row in cells.chunk_by(|a, b| a.row == b.row) {
            while let Some((_, lines)) = comments.next_if(|(own, _)| **own < row[0].row) {
                lines.iter().for_each(|line| self.line(line));
            }
            self.line(&row_line(row, first.unwrap_or(1), grid.hidden_rows.contains(&row[0].row)));
        }
        comments.flat_map(|(_, lines)| lines).for_each(|line| self.line(line));
    }

    fn line(&mut self, text: &str) {
        for mut rest in text.split(['\n', '\r']) {
            while rest.len() > LONGEST_LINE {
                let start = &rest[..rest.floor_char_boundary(LONGEST_LINE)];
                let end = start.rfind(" | ").or_else(|| start.rfind(' ')).map_or(start.len(), |space| space + 1);
                self.lines.extend([&rest[..end], "\n"]);
                (rest, self.count) = (&rest[end..], self.count + 1);
            }
            self.lines.extend([rest, "\n"]);
            self.count += 1;
        }
    }
}

fn row_line(row: &[&Cell], first: u32, is_hidden: bool) -> String {
    let (mut line, mut next) = (format!("{}{}: ", place(row[0]).row, if is_hidden { " (hidden)" } else { "" }), first);
    for cell in row {
        let column = place(cell).column;
        let gap = column.saturating_sub(next);
        line += if next > first { " | " } else { "" };
        line += &"| ".repeat(if gap > LONGEST_GAP { 0 } else { gap as usize });
        if gap > LONGEST_GAP || column > first && (column - first).is_multiple_of(LABEL_EVERY) {
            line += &format!("[{}] ", column_name(column));
        }
        line += &in_a_row(&content(cell));
        line += if cell.text.is_empty() { " (no stored value)" } else { "" };
        next = column + 1;
    }
    line
}

/// A row stays on one line, and a cell can't pass for two.
fn in_a_row(cell: &str) -> String {
    cell.replace('|', "\\|").replace('\r', "").replace('\n', "\\n")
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

    #[test]
    fn a_row_keeps_its_cells_in_their_columns() {
        let cell = |column| Cell { row: 4, column, text: format!("v{column}"), is_number: false, formula: None };
        let cells = [1, 3, 8, 20].map(cell);
        assert_eq!(row_line(&cells.each_ref(), 1, true), "5 (hidden): | v1 | | v3 | [I] v8 | [U] v20");
    }
}
