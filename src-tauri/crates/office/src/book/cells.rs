//! Puts values and formulas into cells.

use serde::Deserialize;

use super::sheet::Form;
use super::{Area, At, Book, Formula, LAST_COLUMN, LAST_ROW, Look, Value, formula};
use crate::xml::{all, attribute};
use crate::{Result, refuse};

const LONGEST_TEXT: usize = 32_767;
const MILLIS_PER_DAY: f64 = 86_400_000.0;

#[derive(Clone, Debug, Deserialize)]
#[serde(untagged)]
pub enum Entry {
    Nothing,
    Truth(bool),
    Number(f64),
    Text(String),
    Formula {
        formula: String,
    },
    /// In milliseconds since 1970, in UTC.
    Date {
        date: f64,
    },
}

impl Book {
    pub fn set(&mut self, sheet: usize, at: At, entry: Entry) -> Result<()> {
        if !(1..=LAST_ROW).contains(&at.row) || !(1..=LAST_COLUMN).contains(&at.column) {
            refuse!("a sheet has rows 1 to {LAST_ROW}, and columns 1 to {LAST_COLUMN}");
        }
        self.check_is_free(sheet, at, &entry)?;
        let (value, formula) = self.content_of(sheet, at, &entry)?;
        self.follow_heading(sheet, at, &value, formula.is_some())?;
        self.follow_total(sheet, at, &value, formula.as_ref())?;
        let own = self.grid(sheet)?;
        match own.cell(at).and_then(|cell| cell.formula.as_ref()).map(|old| old.form.clone()) {
            Some(Form::Shared { group, area: Some(_) }) => own.unshare(|other| other == group),
            Some(Form::Array { area, .. }) => self.clear_array(sheet, area),
            _ => {}
        }
        let cell = self.grid(sheet)?.cell_mut(at);
        let had_formula = cell.formula.is_some();
        (cell.value, cell.formula, cell.is_edited) = (value, formula.map(Box::new), true);
        let style = cell.style;
        match entry {
            Entry::Date { date } if !self.styles.format(style).is_date => {
                let code = if date % MILLIS_PER_DAY == 0.0 { "yyyy-mm-dd" } else { "yyyy-mm-dd hh:mm" };
                self.content.sheets[sheet].cell_mut(at).style = self.restyled(style, &Look::of_format(code))?;
            }
            Entry::Number(_) | Entry::Text(_) if had_formula => {
                self.find("A fixed value took the place of a formula", self.content.place(sheet, at));
            }
            _ => {}
        }
        self.needs_calculation = true;
        Ok(())
    }

    fn content_of(&mut self, sheet: usize, at: At, entry: &Entry) -> Result<(Value, Option<Formula>)> {
        let value = match entry {
            Entry::Nothing => Value::Empty,
            Entry::Truth(truth) => Value::Truth(*truth),
            Entry::Number(number) => Value::Number(*number),
            Entry::Text(text) if text.encode_utf16().count() > LONGEST_TEXT => {
                refuse!("{at}: a cell holds at most {LONGEST_TEXT} letters")
            }
            Entry::Text(text) => Value::Text(text.replace("\r\n", "\n").into()),
            Entry::Date { date } => match date / MILLIS_PER_DAY + self.unix_epoch() {
                // Excel counts a 29 February 1900 that never was.
                days if (61.0..2_958_466.0).contains(&days) => Value::Number(days),
                _ => refuse!("{at}: a workbook can't hold that date. Write it as text"),
            },
            Entry::Formula { formula } => {
                let table = self.content.sheets[sheet].tables.iter().find(|table| table.area.holds(at));
                let is_range = |name: &str| {
                    let is_it = |own: &str| own.to_lowercase() == name.to_lowercase();
                    self.content.names.iter().any(|own| is_it(&own.name) && own.formula.contains([':', '[']))
                        || self.content.sheets.iter().flat_map(|own| &own.tables).any(|own| is_it(&own.name))
                };
                let is_in_table = table.is_some();
                let typed = formula::typed(formula, table.map(|table| table.name.as_str()), is_range);
                let (text, is_array) = match typed {
                    Ok(stored) => stored,
                    Err(fault) => refuse!("{at}: the formula {formula} doesn't parse: {fault}"),
                };
                let form = match is_array {
                    // Nothing spills in a table, so there it is an array of one cell.
                    true if is_in_table => Form::Array { area: at.into(), metadata: None },
                    true => Form::Array { area: at.into(), metadata: self.spill_metadata()? },
                    false => Form::Plain,
                };
                return Ok((Value::Empty, Some(Formula { text, form, ..Formula::default() })));
            }
        };
        Ok((value, None))
    }

    fn check_is_free(&mut self, sheet: usize, at: At, entry: &Entry) -> Result<()> {
        let own = self.grid(sheet)?;
        let is_fixed = |area: &Area| {
            let form = own.cell(area.first()).and_then(|cell| cell.formula.as_ref()).map(|formula| &formula.form);
            at != area.first() || matches!(form, Some(Form::DataTable { .. }))
        };
        if let Some(array) = own.arrays.iter().find(|area| area.holds(at) && is_fixed(area)) {
            refuse!("{at} gets its value from the array formula in {}. Change that one", array.first());
        }
        let is_empty = !matches!(entry, Entry::Nothing) && own.cell(at).is_none_or(|cell| !cell.is_filled());
        if let Some(merge) = own.merges.iter().find(|merge| is_empty && merge.holds(at) && merge.first() != at) {
            refuse!("{at} lies under the merged cell {merge}, and would not be seen. Set {}", merge.first());
        }
        if let Some(pivot) = own.pivots.iter().find(|pivot| pivot.holds(at)) {
            refuse!("{at} is part of the pivot table at {pivot}. Change the data that it is made from");
        }
        Ok(())
    }

    /// Empties the cells of an array formula but its first.
    pub(super) fn clear_array(&mut self, sheet: usize, area: Area) {
        let own = &mut self.content.sheets[sheet];
        own.arrays.retain(|other| *other != area);
        for at in own.cells_in(area).map(|(at, _)| at).filter(|at| *at != area.first()).collect::<Vec<_>>() {
            let cell = own.cell_mut(at);
            (cell.value, cell.formula, cell.is_edited) = (Value::Empty, None, true);
        }
    }

    /// The entry that marks a formula as one that spills. Without it, the formula is an array of a fixed size.
    fn spill_metadata(&mut self) -> Result<Option<u32>> {
        if let Some(part) = self.package.related(&self.main, "sheetMetadata")?.pop() {
            return self.package.read(&part, |root| {
                let kind = all(root, "metadataType").position(|kind| attribute(kind, "name") == Some("XLDAPR"))? + 1;
                let mut entries = all(root, "cellMetadata").flat_map(|list| all(list, "rc"));
                Some(entries.position(|entry| attribute(entry, "t") == Some(&kind.to_string()))? as u32 + 1)
            });
        }
        let mut sample = rust_xlsxwriter::Workbook::new();
        let written = sample.add_worksheet().write_dynamic_formula(0, 0, "A2:A3").map(drop);
        let sample = written.and_then(|()| sample.save_to_buffer()).map_err(crate::damaged)?;
        let part = self.package.add_from(&crate::Package::open(&sample)?, "xl/metadata.xml")?;
        self.package.relate(&self.main, "sheetMetadata", &part).map(|_| Some(1))
    }

    /// For a workbook that another library has just written: its formulas are checked and calculated as if typed.
    pub fn retype_formulas(&mut self) -> Result<()> {
        let formulas: Vec<_> =
            self.content.formulas().map(|(sheet, at, _, formula)| (sheet, at, formula.shown())).collect();
        formulas.into_iter().try_for_each(|(sheet, at, formula)| self.set(sheet, at, Entry::Formula { formula }))
    }
}
