//! Workbooks: every sheet's values, with dates in ISO form and formulas beside their results.

use std::collections::BTreeMap;
use std::fmt::{Debug, Display};
use std::io::Cursor;

use calamine::{Data, ExcelDateTime, Reader, Sheet, SheetType, SheetVisible, Xlsx};
use kalfa_protocol::{Cell, Passage, Unreadable};

use super::damaged;
use crate::limits;

type File<'a> = Cursor<&'a [u8]>;

/// Cell by cell, since one stray cell far out would make a grid of billions.
pub(super) fn read_xlsx(file: &[u8]) -> Result<Vec<Passage>, Unreadable> {
    let (mut book, mut sheets, mut count) = (Xlsx::new(Cursor::new(file)).map_err(cause)?, Vec::new(), 0);
    for sheet in worksheets(book.sheets_metadata()) {
        let (mut reader, mut cells) = (book.worksheet_cells_reader(&sheet.name).map_err(cause)?, Vec::new());
        while let Some(found) = reader.next_cell_with_formula().map_err(cause)? {
            cells.extend(cell(found.pos, &found.value.into(), found.formula));
            limits::CELLS.check((count + cells.len()) as u64)?;
        }
        count += cells.len();
        sheets.push(passage(sheet, cells));
    }
    Ok(sheets)
}

pub(super) fn read<'a, R: Reader<File<'a>, Error: Display>>(file: File<'a>) -> Result<Vec<Passage>, Unreadable> {
    let (mut book, mut sheets, mut count) = (R::new(file).map_err(cause)?, Vec::new(), 0);
    for sheet in worksheets(book.sheets_metadata()) {
        let values = book.worksheet_range(&sheet.name).map_err(cause)?;
        let formulas = book.worksheet_formula(&sheet.name).unwrap_or_default();
        let place = |start: Option<(u32, u32)>, row: usize, column: usize| {
            start.map(|(top, left)| (top + row as u32, left + column as u32)).unwrap_or_default()
        };
        let mut found: BTreeMap<_, (Option<&Data>, Option<String>)> = BTreeMap::new();
        for (row, column, value) in values.used_cells() {
            found.entry(place(values.start(), row, column)).or_default().0 = Some(value);
        }
        for (row, column, formula) in formulas.used_cells() {
            found.entry(place(formulas.start(), row, column)).or_default().1 = Some(formula.clone());
        }
        count += found.len() as u64;
        limits::CELLS.check(count)?;
        let cells =
            found.into_iter().filter_map(|(at, (value, formula))| cell(at, value.unwrap_or(&Data::Empty), formula));
        sheets.push(passage(sheet, cells.collect()));
    }
    Ok(sheets)
}

fn worksheets(all: &[Sheet]) -> Vec<Sheet> {
    all.iter().filter(|sheet| sheet.typ == SheetType::WorkSheet).cloned().collect()
}

fn passage(sheet: Sheet, cells: Vec<Cell>) -> Passage {
    Passage::Sheet { hidden: sheet.visible != SheetVisible::Visible, name: sheet.name, cells }
}

/// Each format has an error type of its own, with a variant of this name.
fn cause(error: impl Debug + Display) -> Unreadable {
    if format!("{error:?}") == "Password" { Unreadable::Password } else { damaged(error) }
}

fn cell((row, column): (u32, u32), value: &Data, formula: Option<String>) -> Option<Cell> {
    let text = match value {
        // Spreadsheets show 15 digits, which hides the error in 0.1 + 0.2.
        Data::Float(number) => format!("{number:.14e}").parse().unwrap_or(*number).to_string(),
        Data::DateTime(moment) => date(moment),
        Data::DateTimeIso(moment) => moment.trim_end_matches("T00:00:00").replace('T', " "),
        other => other.to_string(),
    };
    let formula = formula.map(|text| text.trim_start_matches("of:").trim_start_matches('=').to_owned());
    let formula = formula.filter(|text| !text.is_empty());
    let is_number = matches!(value, Data::Int(_) | Data::Float(_));
    (!text.is_empty() || formula.is_some()).then_some(Cell { row, column, text, is_number, formula })
}

fn date(moment: &ExcelDateTime) -> String {
    let days = moment.as_f64();
    if moment.is_duration() || days < 1.0 {
        let (sign, seconds) = (if days < 0.0 { "-" } else { "" }, (days.abs() * 86_400.0).round() as u64);
        return format!("{sign}{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
    }
    match moment.to_ymd_hms_milli() {
        (year, month, day, 0, 0, 0, _) => format!("{year:04}-{month:02}-{day:02}"),
        (year, month, day, hour, minute, second, _) => {
            format!("{year:04}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}")
        }
    }
}
