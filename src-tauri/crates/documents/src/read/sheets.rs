//! Binary workbooks, xls and xlsb: values, with dates in ISO form and formulas beside their results.

use std::collections::BTreeMap;
use std::fmt::{Debug, Display};
use std::io::Cursor;

use calamine::{Data, ExcelDateTime, Reader, Sheet, SheetType, SheetVisible};
use kalfa_office::book::number_text;
use kalfa_protocol::{Cell, Passage, Unreadable};

use super::{Contents, Read, damaged};
use crate::limits;

type File<'a> = Cursor<&'a [u8]>;

pub(super) fn read<'a, R: Reader<File<'a>, Error: Display>>(file: File<'a>, contents: &mut Contents) -> Read {
    contents.kind = "Excel workbook in a binary format";
    contents.remark("Its number formats, comments, charts, pictures, merged cells and hidden rows are not read.");
    let (mut book, mut count) = (R::new(file).map_err(cause)?, 0);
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
        let mut cells = Vec::new();
        for cell in
            found.into_iter().filter_map(|(at, (value, formula))| cell(at, value.unwrap_or(&Data::Empty), formula))
        {
            contents.spend(cell.text.len())?;
            cells.push(cell);
        }
        contents.add([Passage::Sheet { hidden: sheet.visible != SheetVisible::Visible, name: sheet.name, cells }])?;
    }
    Ok(())
}

fn worksheets(all: &[Sheet]) -> Vec<Sheet> {
    all.iter().filter(|sheet| sheet.typ == SheetType::WorkSheet).cloned().collect()
}

/// Each format has an error type of its own, with a variant of this name.
fn cause(error: impl Debug + Display) -> Unreadable {
    if format!("{error:?}") == "Password" { Unreadable::Password } else { damaged(error) }
}

fn cell((row, column): (u32, u32), value: &Data, formula: Option<String>) -> Option<Cell> {
    let text = match value {
        Data::Float(number) => number_text(*number),
        Data::DateTime(moment) => date(moment),
        other => other.to_string(),
    };
    let formula = formula.map(|text| text.trim_start_matches('=').to_owned());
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
