//! What a script can ask of a workbook. It knows a sheet by its id.

use kalfa_office::book::{self, Area, At, Book, Cell, Chart, ChartKind, Entry, Look};
use kalfa_office::{Fault, Result};
use serde::Deserialize;
use serde_json::{Value, json};

const MILLIS_PER_DAY: f64 = 86_400_000.0;

#[derive(Deserialize)]
#[serde(tag = "act", rename_all = "snake_case")]
pub enum Call {
    Sheets,
    AddSheet { name: String },
    On { sheet: u32, call: SheetCall },
}

#[derive(Deserialize)]
#[serde(tag = "act", rename_all = "snake_case")]
pub enum SheetCall {
    Rename { name: String },
    Remove,
    LastRow,
    LastColumn,
    Get { at: String },
    Text { at: String },
    Row { row: u32 },
    Set { at: String, entry: Entry },
    Look { at: String },
    SetLook { at: String, look: Box<Look> },
    AddRows { rows: Vec<Vec<Entry>>, charts: Option<bool> },
    InsertRows { row: u32, rows: Vec<Vec<Entry>>, charts: Option<bool> },
    DeleteRows { row: u32, count: u32 },
    Width { at: String },
    SetWidth { at: String, width: f64 },
    SetHeight { at: String, height: f64 },
    Merge { at: String },
    Freeze { rows: u16, columns: u8 },
    Filter { at: String },
    AddChart { r#type: ChartKind, data: String, at: String, title: Option<String> },
}

pub(super) fn answer(book: &mut Book, call: Call) -> Result<Value> {
    match call {
        Call::Sheets => {
            let grids = book.sheets().iter().filter(|sheet| sheet.is_grid);
            Ok(grids.map(|sheet| json!({"id": sheet.id, "name": sheet.name, "isHidden": sheet.is_hidden})).collect())
        }
        Call::AddSheet { name } => book.add_sheet(&name).map(|position| json!(book.sheets()[position].id)),
        Call::On { sheet, call } => {
            let position = book.sheets().iter().position(|own| own.id == sheet);
            on_sheet(book, position.ok_or_else(|| Fault::Refused("that sheet was removed".into()))?, call)
        }
    }
}

fn on_sheet(book: &mut Book, sheet: usize, call: SheetCall) -> Result<Value> {
    Ok(match call {
        SheetCall::Rename { name } => json!(book.rename_sheet(sheet, &name)?),
        SheetCall::Remove => json!(book.remove_sheet(sheet)?),
        SheetCall::LastRow => json!(book.sheets()[sheet].last_row()),
        SheetCall::LastColumn => json!(book.sheets()[sheet].last_column()),
        SheetCall::Get { at } => {
            let at = cell(&at)?;
            book.bring_up_to_date(sheet, at.into())?;
            book.sheets()[sheet].cell(at).map_or(Value::Null, |cell| content(book, cell))
        }
        SheetCall::Text { at } => {
            let at = cell(&at)?;
            book.bring_up_to_date(sheet, at.into())?;
            json!(book.sheets()[sheet].cell(at).map(|cell| book.shown(cell)).unwrap_or_default())
        }
        SheetCall::Row { row } => {
            let line = Area { top: row, bottom: row, ..Area::ALL };
            book.bring_up_to_date(sheet, line)?;
            let filled = book.sheets()[sheet].cells_in(line).filter(|(_, cell)| cell.is_filled());
            filled.map(|(at, cell)| json!([at.column, content(book, cell)])).collect()
        }
        SheetCall::Set { at, entry } => json!(book.set(sheet, cell(&at)?, entry)?),
        SheetCall::Look { at } => json!(book.look(sheet, area(&at)?.first())),
        SheetCall::SetLook { at, look } => json!(book.set_look(sheet, area(&at)?, &look)?),
        SheetCall::AddRows { rows, charts } => json!(book.add_rows(sheet, rows, charts == Some(true))?),
        SheetCall::InsertRows { row, rows, charts } => {
            json!(book.insert_rows(sheet, row, rows, charts == Some(true))?)
        }
        SheetCall::DeleteRows { row, count } => json!(book.delete_rows(sheet, row, count)?),
        SheetCall::Width { at } => json!(book.width(sheet, area(&at)?.left)),
        SheetCall::SetWidth { at, width } => json!(book.set_width(sheet, area(&at)?.left, width)?),
        SheetCall::SetHeight { at, height } => json!(book.set_height(sheet, area(&at)?.top, height)?),
        SheetCall::Merge { at } => json!(book.merge(sheet, area(&at)?)?),
        SheetCall::Freeze { rows, columns } => json!(book.freeze(sheet, rows.into(), columns.into())?),
        SheetCall::Filter { at } => json!(book.set_filter(sheet, area(&at)?)?),
        SheetCall::AddChart { r#type, data, at, title } => {
            let (source, cells) = match data.rsplit_once('!') {
                Some((name, cells)) => (book.position(&name.trim_matches('\'').replace("''", "'")), cells),
                None => (Some(sheet), &*data),
            };
            let source = source.ok_or_else(|| Fault::Refused(format!("{data} names no sheet of this workbook")))?;
            json!(book.add_chart(
                sheet,
                &Chart { kind: r#type, data: (source, area(cells)?), at: area(&at)?.first(), title }
            )?)
        }
    })
}

fn area(text: &str) -> Result<Area> {
    Area::parse(text)
        .ok_or_else(|| Fault::Refused(format!("{text:?} is no address. Write one like \"B2\" or \"A1:C9\"")))
}

fn cell(text: &str) -> Result<At> {
    At::parse(text).ok_or_else(|| Fault::Refused(format!("{text:?} is not one cell, such as \"B2\"")))
}

fn content(book: &Book, cell: &Cell) -> Value {
    let value = match &cell.value {
        book::Value::Empty => Value::Null,
        book::Value::Number(days) if book.is_date(cell) => {
            json!({"date": ((days - book.unix_epoch()) * MILLIS_PER_DAY).round()})
        }
        book::Value::Number(number) => json!(number),
        book::Value::Text(text) => json!(**text),
        book::Value::Truth(truth) => json!(truth),
        book::Value::Error(error) => json!({"error": **error}),
    };
    match &cell.formula {
        Some(formula) => json!({"formula": formula.shown(), "result": value}),
        None => value,
    }
}
