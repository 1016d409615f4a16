use rust_xlsxwriter::{ExcelDateTime, Format, FormatAlign, Workbook, Worksheet, XlsxError};
use serde_json::Value;

use crate::cells::address;

const SHAPE: &str = r#"give rows such as [["Name","Sum"],["Ayşe",12.5]], or {"Sheet name": rows} for each sheet"#;
/// Beyond 15 digits, a spreadsheet would round a whole number, such as an account's.
const LARGEST_EXACT: u64 = 999_999_999_999_999;

/// `content` is a list of rows, or an object of such lists by sheet name.
pub fn spreadsheet(content: &Value) -> Result<Vec<u8>, String> {
    let sheets = match content {
        Value::Object(sheets) if !sheets.is_empty() => sheets.iter().map(|(name, rows)| (&**name, rows)).collect(),
        rows => vec![("Sheet1", rows)],
    };
    let mut book = Workbook::new();
    for (name, rows) in sheets {
        if name.eq_ignore_ascii_case("History") {
            return Err("Excel keeps the name History for itself. Give the sheet another".to_owned());
        }
        let sheet = book.add_worksheet().set_name(name).map_err(|error| error.to_string())?;
        // With a stored 0, LibreOffice would show that in place of the formula's result.
        sheet.set_formula_result_default("");
        fill(sheet, rows.as_array().ok_or(SHAPE)?)?;
    }
    book.save_to_buffer().map_err(|error| error.to_string())
}

/// A workbook from [`spreadsheet`] with its formulas checked, and their results stored. It calculates in the calling process.
pub fn calculated(workbook: &[u8]) -> crate::Made {
    let made = kalfa_office::book::Book::open(workbook).and_then(|mut book| {
        book.retype_formulas()?;
        Ok((book.save("xlsx")?, book.take_notes()))
    });
    made.map_err(|fault| fault.to_string())
}

fn fill(sheet: &mut Worksheet, rows: &[Value]) -> Result<(), String> {
    let has_titles = rows.len() > 1 && rows[0].as_array().is_some_and(|cells| cells.iter().all(Value::is_string));
    let mut widths = Vec::new();
    for (row, cells) in (0..).zip(rows) {
        for (column, value) in (0..).zip(cells.as_array().ok_or(SHAPE)?) {
            let look = if row == 0 && has_titles { title_look(&rows[1][usize::from(column)]) } else { Format::new() };
            let written = write(sheet, (row, column), value, look);
            written.map_err(|error| format!("cell {}: {error}", address(row, column.into())))?;
            widths.resize(widths.len().max(usize::from(column) + 1), 0);
            let width = if value.is_object() { 0 } else { value.to_string().chars().count() };
            widths[usize::from(column)] = widths[usize::from(column)].max(width);
        }
    }
    for (column, width) in (0..).zip(widths) {
        sheet.set_column_width(column, width.clamp(10, 60) as f64 + 2.0).map_err(|error| error.to_string())?;
    }
    sheet.set_freeze_panes(has_titles.into(), 0).map(drop).map_err(|error| error.to_string())
}

/// A title stands on the side that the values under it do.
fn title_look(below: &Value) -> Format {
    let is_right = below.is_number() || below.is_object() || below.as_str().and_then(date).is_some();
    Format::new().set_bold().set_align(if is_right { FormatAlign::Right } else { FormatAlign::Left })
}

fn write(sheet: &mut Worksheet, (row, column): (u32, u16), value: &Value, look: Format) -> Result<(), XlsxError> {
    let is_long =
        |number: &serde_json::Number| number.as_i128().is_some_and(|whole| whole.unsigned_abs() > LARGEST_EXACT.into());
    match value {
        Value::Null => sheet.write_blank(row, column, &look),
        Value::Bool(truth) => sheet.write_boolean(row, column, *truth),
        Value::Number(number) if is_long(number) => sheet.write_string(row, column, number.to_string()),
        Value::Number(number) => sheet.write_number(row, column, number.as_f64().unwrap_or_default()),
        Value::String(text) => match date(text) {
            Some((date, form)) => sheet.write_datetime_with_format(row, column, date, &look.set_num_format(form)),
            None => sheet.write_string_with_format(row, column, text, &look),
        },
        _ => match value["formula"].as_str() {
            Some(formula) => sheet.write_formula(row, column, formula),
            None => {
                Err(XlsxError::ParameterError(r#"use text, a number, true, false, null or {"formula":"A1*2"}"#.into()))
            }
        },
    }
    .map(drop)
}

/// Only the exact ISO forms, so that no code or part number turns into a date.
fn date(text: &str) -> Option<(ExcelDateTime, &'static str)> {
    let shape = text.replace(|letter: char| letter.is_ascii_digit(), "0").replace('T', " ");
    let form = match &*shape {
        "0000-00-00" => "yyyy-mm-dd",
        "0000-00-00 00:00" => "yyyy-mm-dd hh:mm",
        "0000-00-00 00:00:00" => "yyyy-mm-dd hh:mm:ss",
        _ => return None,
    };
    Some((ExcelDateTime::parse_from_str(text).ok()?, form))
}
