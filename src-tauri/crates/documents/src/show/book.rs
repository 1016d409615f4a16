//! An xlsx file's cells, as Excel shows them.

use std::collections::HashMap;

use kalfa_office::book::{Area, At, Book, Cell, Paint, Sheet, Value, number_text};
use kalfa_protocol::{CellLook, Grid, GridCell, GridRow, GridSheet, Unreadable};

use super::charts;
use super::grid::{Cells, START, row_numbered, widen};
use crate::read::Refusal;

/// A format that is set far to the right of all content shows nothing worth scrolling to.
const MOST_EMPTY_COLUMNS: u32 = 5;

pub(super) fn cells(file: &[u8], is_start_enough: bool) -> Result<Cells, Unreadable> {
    read(file, is_start_enough).map_err(|fault| Refusal::from(fault).0)
}

fn read(file: &[u8], is_start_enough: bool) -> kalfa_office::Result<Cells> {
    let start = is_start_enough.then(|| Book::open_start(file, START as u64)).flatten();
    let (is_start, mut book) = (start.is_some(), start.map_or_else(|| Book::open(file), Ok)?);
    if !is_start {
        // Where that fails, the formula is shown without a result.
        (0..book.sheets().len()).try_for_each(|sheet| book.bring_up_to_date(sheet, Area::ALL)).ok();
        book.renew_charts()?;
    }
    let looks: Vec<_> = book.paints()?.into_iter().map(look).collect();
    let (mut sheets, mut all_rows) = (Vec::new(), Vec::new());
    for (position, sheet) in book.sheets().iter().enumerate() {
        let (charts, (frozen_rows, frozen_columns)) = (charts::on(book.package(), sheet)?, sheet.frozen());
        let rows = rows(&book, sheet, &looks);
        let last = rows.iter().filter_map(|row| row.cells.last()).map(|cell| cell.column + cell.merged + 1);
        let columns = last.chain(charts.iter().map(|chart| chart.to.1)).max().unwrap_or(0);
        let mut widths: Vec<_> = (1..=columns).map(|column| book.width(position, column) as f32).collect();
        widen(&mut widths, &rows);
        let (name, is_hidden) = (sheet.name.clone(), sheet.is_hidden);
        sheets.push(GridSheet {
            name,
            is_hidden,
            change: None,
            rows: rows.len() as u32,
            widths,
            frozen_rows,
            frozen_columns,
            charts,
        });
        all_rows.push(rows);
    }
    Ok(Cells { grid: Grid { sheets, looks, is_start, changes: None }, rows: all_rows })
}

fn rows(book: &Book, sheet: &Sheet, looks: &[CellLook]) -> Vec<GridRow> {
    let merges: HashMap<At, u32> = sheet.merges.iter().map(|merge| (merge.first(), merge.width() - 1)).collect();
    let (mut rows, last_row, last_column) = (Vec::new(), sheet.last_row(), sheet.last_column() + MOST_EMPTY_COLUMNS);
    let is_painted = |cell: &Cell| {
        looks
            .get(cell.style as usize)
            .is_some_and(|look| look.fill.is_some() || look.has_line_above || look.has_line_below)
    };
    for row in sheet.rows.iter().take_while(|row| row.number <= last_row) {
        let shown = |cell: &Cell| {
            let text = book.shown(cell);
            let entry = match (&cell.formula, &cell.value) {
                (Some(formula), _) => Some(format!("={}", formula.shown())),
                (_, Value::Number(_)) if book.is_date(cell) => Some(book.spelled(cell)),
                (_, Value::Number(number)) => Some(number_text(*number)),
                _ => None,
            };
            GridCell {
                column: cell.column - 1,
                merged: merges
                    .get(&At { row: row.number, column: cell.column })
                    .map_or(0, |more| last_column.saturating_sub(cell.column).min(*more)),
                entry: entry.filter(|entry| *entry != text).map(Into::into),
                text,
                is_number: matches!(cell.value, Value::Number(_)),
                look: if (cell.style as usize) < looks.len() { cell.style } else { 0 },
                change: None,
            }
        };
        let cells = row.cells.iter().filter(|cell| cell.is_filled() || is_painted(cell) && cell.column <= last_column);
        let own = row_numbered(&mut rows, row.number);
        (own.is_hidden, own.cells) = (row.is_hidden, cells.map(shown).collect());
    }
    rows
}

fn look(paint: Paint) -> CellLook {
    let Paint { is_bold, is_italic, is_struck, is_underlined, has_line_above, has_line_below, .. } = paint;
    let [colour, fill] = [paint.colour, paint.fill].map(|own| own.map(|rgb| format!("#{rgb:06x}")));
    let align = paint.align.map(String::from);
    CellLook { is_bold, is_italic, is_struck, is_underlined, colour, fill, align, has_line_above, has_line_below }
}
