//! Sheets in memory, row by row as the window lists them.

use kalfa_protocol::{
    Cell, CellLook, Exhibit, Grid, GridCell, GridRow, GridSheet, Part, Passage, Shown, Spot, Unreadable,
};

use super::{MOST_FOUND, THUMBNAIL_LINES, folded, no_such_part, shortened};
use crate::Renderer;

/// In bytes of a sheet or a text. It holds several screens of rows.
pub(super) const START: usize = 64 << 10;
const MOST_ROWS_AT_ONCE: usize = 200;
/// In letters.
const WIDEST: usize = 40;
const THUMBNAIL_COLUMNS: u32 = 4;
/// As a spreadsheet has.
const MOST_ROWS: u32 = kalfa_office::book::LAST_ROW;
const MOST_COLUMNS: u32 = kalfa_office::book::LAST_COLUMN;

pub(super) struct Cells {
    pub grid: Grid,
    /// For each sheet, with its empty ones.
    pub rows: Vec<Vec<GridRow>>,
}

impl Cells {
    pub fn of_text(text: &str, renderer: Renderer, is_start_enough: bool) -> Self {
        let start = text.get(..text.floor_char_boundary(START)).and_then(|start| Some(&start[..start.rfind('\n')?]));
        let first = start.filter(|_| is_start_enough && text.len() > START).and_then(renderer.split);
        let is_start = first.is_some();
        // With a quote that is never closed, each line is one cell.
        let line =
            |(row, text): (u32, &str)| Cell { row, column: 0, text: text.to_owned(), is_number: false, formula: None };
        let cells =
            first.or_else(|| (renderer.split)(text)).unwrap_or_else(|| (0..).zip(text.lines()).map(line).collect());
        let (sheet, rows) = plain_sheet(GridSheet { frozen_rows: 1, ..GridSheet::default() }, cells);
        Self {
            grid: Grid { sheets: vec![sheet], looks: vec![CellLook::default()], is_start, changes: None },
            rows: vec![rows],
        }
    }

    /// For a workbook whose formats aren't read. Nothing for another kind of document.
    pub fn of_passages(passages: Vec<Passage>) -> Option<Self> {
        let sheet = |passage| match passage {
            Passage::Sheet { name, hidden, cells } => {
                Some(plain_sheet(GridSheet { name, is_hidden: hidden, ..GridSheet::default() }, cells))
            }
            _ => None,
        };
        let (sheets, rows): (Vec<_>, _) = passages.into_iter().filter_map(sheet).unzip();
        (!sheets.is_empty())
            .then(|| Self { grid: Grid { sheets, looks: vec![CellLook::default()], ..Grid::default() }, rows })
    }

    pub fn show(&self, part: Part) -> Result<Shown, Unreadable> {
        Ok(match part {
            Part::Outline { .. } => Shown::Outline { exhibit: Exhibit::Grid { grid: self.grid.clone() } },
            Part::Rows { sheet, first, count } => {
                let rows = self.rows.get(sheet as usize).into_iter().flatten().skip(first as usize);
                Shown::Rows { rows: rows.take(MOST_ROWS_AT_ONCE.min(count as usize)).cloned().collect() }
            }
            Part::Find { words } => {
                let wanted = folded(&words);
                let holds = |cell: &GridCell| {
                    [&*cell.text].into_iter().chain(cell.entry.as_deref()).any(|text| folded(text).contains(&wanted))
                };
                let mut found = self.all().filter(|(_, cell)| !wanted.is_empty() && holds(cell)).map(|(spot, _)| spot);
                let in_cells = found.by_ref().take(MOST_FOUND).collect();
                Shown::Find { on_pages: Vec::new(), in_cells, has_more: found.next().is_some() }
            }
            Part::Thumbnail => {
                let shown =
                    self.grid.sheets.iter().position(|sheet| !sheet.is_hidden).and_then(|first| self.rows.get(first));
                let text = |row: &GridRow, column| {
                    row.cells.iter().find(|cell| cell.column == column).map(|cell| shortened(&cell.text))
                };
                let texts = |row| (0..THUMBNAIL_COLUMNS).map(|column| text(row, column).unwrap_or_default()).collect();
                Shown::Thumbnail {
                    data_url: None,
                    rows: shown.into_iter().flatten().take(THUMBNAIL_LINES).map(texts).collect(),
                }
            }
            Part::Page { .. } => return Err(no_such_part()),
        })
    }

    fn all(&self) -> impl Iterator<Item = (Spot, &GridCell)> {
        let rows =
            (0..).zip(&self.rows).flat_map(|(sheet, rows)| (0..).zip(rows).map(move |(row, own)| (sheet, row, own)));
        rows.flat_map(|(sheet, row, own)| {
            own.cells.iter().map(move |cell| (Spot { sheet, row, column: cell.column }, cell))
        })
    }
}

/// So that nothing is cut, and a changed cell has room for its old value too. A text may go on over empty cells.
pub(super) fn widen(widths: &mut [f32], rows: &[GridRow]) {
    let cells =
        rows.iter().flat_map(|row| row.cells.iter().enumerate().map(|(at, cell)| (cell, row.cells.get(at + 1))));
    for (cell, next) in cells.filter(|(cell, _)| cell.merged == 0) {
        let is_hemmed_in = next.is_some_and(|next| next.column == cell.column + 1 && !next.text.is_empty());
        let old = cell
            .change
            .as_ref()
            .filter(|edit| edit.old_text != cell.text)
            .map(|edit| edit.old_text.chars().count() + 1);
        if let Some(width) =
            widths.get_mut(cell.column as usize).filter(|_| cell.is_number || is_hemmed_in || old.is_some())
        {
            *width = width.max((cell.text.chars().count() + old.unwrap_or(0)).min(WIDEST) as f32 * 1.05 + 0.5);
        }
    }
}

/// Makes the empty rows above it too.
pub(super) fn row_numbered(rows: &mut Vec<GridRow>, number: u32) -> &mut GridRow {
    rows.extend((rows.len() as u32 + 1..=number).map(|number| GridRow { number, ..GridRow::default() }));
    &mut rows[number as usize - 1]
}

fn plain_sheet(mut sheet: GridSheet, cells: Vec<Cell>) -> (GridSheet, Vec<GridRow>) {
    let mut rows = Vec::new();
    for Cell { row, column, text, is_number, formula } in
        cells.into_iter().filter(|cell| cell.row < MOST_ROWS && cell.column < MOST_COLUMNS)
    {
        sheet.widths.resize(sheet.widths.len().max(column as usize + 1), 8.0);
        let entry = formula.map(|formula| format!("={formula}").into());
        row_numbered(&mut rows, row + 1).cells.push(GridCell { column, text, entry, is_number, ..GridCell::default() });
    }
    sheet.rows = rows.len() as u32;
    widen(&mut sheet.widths, &rows);
    (sheet, rows)
}
