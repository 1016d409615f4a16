//! Reads one sheet of a workbook.

use std::io::Cursor;

use calamine::{Data, DataRef, ExcelDateTime, Reader, SheetType, SheetVisible, Sheets};
use serde::Deserialize;

use super::grid::{Cell, Grid, quote};
use crate::collation::folded;

type Book<'a> = Sheets<Cursor<&'a [u8]>>;

#[derive(Deserialize)]
#[serde(untagged, expecting = "a sheet's name, or its number from 1")]
pub(super) enum Sheet {
    Named(String),
    Numbered(usize),
}

fn open(file: &[u8]) -> Result<Book<'_>, String> {
    calamine::open_workbook_auto_from_rs(Cursor::new(file)).map_err(|_| match kalfa_documents::passages(file) {
        Err(cause) => format!("it {cause}"),
        Ok(_) => "it is a document, not a table. text(path) reads it".to_owned(),
    })
}

/// Each with whether it is shown.
fn worksheets(book: &Book<'_>) -> Vec<(String, bool)> {
    let sheets = book.sheets_metadata().iter().filter(|sheet| sheet.typ == SheetType::WorkSheet);
    sheets.map(|sheet| (sheet.name.clone(), sheet.visible == SheetVisible::Visible)).collect()
}

pub(super) fn sheet_names(file: &[u8]) -> Result<Vec<String>, String> {
    Ok(worksheets(&open(file)?).into_iter().map(|(name, _)| name).collect())
}

/// Without `wanted`, the first sheet that is shown and holds anything.
pub(super) fn read(file: &[u8], wanted: Option<&Sheet>, notes: &mut Vec<String>) -> Result<Grid, String> {
    let mut book = open(file)?;
    let sheets = worksheets(&book);
    let all = sheets.iter().map(|(name, _)| quote(name)).collect::<Vec<_>>().join(", ");
    let named = match wanted {
        Some(Sheet::Named(wanted)) => sheets.iter().find(|(name, _)| folded(name.trim()).eq(folded(wanted.trim()))),
        Some(Sheet::Numbered(number)) => number.checked_sub(1).and_then(|at| sheets.get(at)),
        None => {
            for (name, _) in sheets.iter().filter(|(_, is_shown)| *is_shown) {
                let grid = read_sheet(&mut book, name, notes)?;
                if !grid.rows.is_empty() {
                    let others =
                        || format!("only the sheet {} was read, of {all}. Pass {{sheet}} for another.", quote(name));
                    notes.extend((sheets.len() > 1).then(others));
                    return Ok(grid);
                }
            }
            return Ok(Grid::default());
        }
    };
    read_sheet(&mut book, &named.ok_or_else(|| format!("it has no such sheet, only {all}"))?.0, notes)
}

fn read_sheet(book: &mut Book<'_>, name: &str, notes: &mut Vec<String>) -> Result<Grid, String> {
    let damaged = |error: &dyn std::fmt::Display| format!("it is damaged: {error}");
    let (mut grid, mut uncalculated) = (Grid::default(), 0);
    if let Sheets::Xlsx(book) = book {
        // Cell by cell, since one stray cell far out would make a range of billions.
        let mut reader = book.worksheet_cells_reader(name).map_err(|error| damaged(&error))?;
        while let Some(found) = reader.next_cell_with_formula().map_err(|error| damaged(&error))? {
            uncalculated += usize::from(found.formula.is_some() && found.value == DataRef::Empty);
            match found.value {
                DataRef::SharedString(text) => grid.push(found.pos.0 + 1, found.pos.1, Cell::Text(text)),
                other => push(&mut grid, found.pos, &other.into()),
            }
        }
    } else {
        let range = book.worksheet_range(name).map_err(|error| damaged(&error))?;
        let (top, left) = range.start().unwrap_or_default();
        range
            .used_cells()
            .for_each(|(row, column, value)| push(&mut grid, (top + row as u32, left + column as u32), value));
    }
    if uncalculated > 0 {
        notes.push(format!("{uncalculated} formulas have no stored result, and are null. Work them out yourself."));
    }
    Ok(grid)
}

fn push(grid: &mut Grid, (row, column): (u32, u32), value: &Data) {
    let mut put = |cell: Cell<'_>| grid.push(row + 1, column, cell);
    match value {
        Data::Empty => {}
        Data::Int(number) => put(Cell::Number(*number as f64)),
        Data::Float(number) => put(Cell::Number(*number)),
        Data::Bool(is_true) => put(Cell::Bool(*is_true)),
        Data::DateTime(moment) => put(Cell::Date(&date(moment))),
        Data::DateTimeIso(text) => put(Cell::Date(text.trim_end_matches("T00:00:00"))),
        Data::String(text) | Data::DurationIso(text) => put(Cell::Text(text)),
        Data::Error(error) => put(Cell::Text(&error.to_string())),
    }
}

fn date(moment: &ExcelDateTime) -> String {
    let days = moment.as_f64();
    if moment.is_duration() || days < 1.0 {
        let (sign, seconds) = (if days < 0.0 { "-" } else { "" }, (days.abs() * 86_400.0).round() as u64);
        return format!("{sign}{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
    }
    let (year, month, day, hour, minute, second, millis) = moment.to_ymd_hms_milli();
    let mut text = format!("{year:04}-{month:02}-{day:02}T{hour:02}:{minute:02}:{second:02}");
    // A time is a fraction of a day, so nine o'clock is often stored as a moment before it.
    if millis >= 500
        && let Ok(next) =
            text.parse::<jiff::civil::DateTime>().and_then(|it| it.checked_add(jiff::Span::new().seconds(1)))
    {
        text = next.to_string();
    }
    text.trim_end_matches("T00:00:00").to_owned()
}
