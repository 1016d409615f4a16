//! Inserts and deletes rows. All that points at them follows, or the edit is refused.

mod marks;
mod reach;

use std::rc::Rc;

use self::reach::{is_growing_total, sheets_meant};
use super::address::RowEdit;
use super::formula::{self, Kind, is_in};
use super::pointers::Holder;
use super::sheet::Form;
use super::{Area, At, Book, Cell, Entry, Formula, LAST_ROW, Row, Sheet};
use crate::{Result, refuse};

impl Book {
    /// Under the last row that holds something. Gives the first new row's number.
    /// With `in_charts`, the charts that end right above the rows take them in.
    pub fn add_rows(&mut self, sheet: usize, rows: Vec<Vec<Entry>>, in_charts: bool) -> Result<u32> {
        let own = self.grid(sheet)?;
        let at = own.last_row().max(own.last_added) + 1;
        let edit = insertion(at, &rows)?;
        for table in
            own.tables.clone().iter().filter(|table| edit.is_right_under(table.area) && fills(&rows, table.area))
        {
            self.resize_table(table, table.after(edit, true)?, edit)?;
        }
        super::tables::read(&mut self.content.sheets[sheet], &self.package)?;
        if in_charts {
            self.extend_charts(sheet, edit)?;
        }
        if !self.content.sheets[sheet].is_new {
            self.note_ranges_beside(sheet, edit)?;
        }
        self.content.sheets[sheet].last_added = at - 1 + edit.count;
        self.fill_rows(sheet, at, rows).map(|()| at)
    }

    pub fn insert_rows(&mut self, sheet: usize, at: u32, rows: Vec<Vec<Entry>>, in_charts: bool) -> Result<()> {
        let edit = insertion(at, &rows)?;
        self.move_rows(sheet, edit, &rows)?;
        if in_charts {
            self.extend_charts(sheet, edit)?;
        }
        if rows.iter().any(|row| !row.is_empty()) {
            self.note_ranges_beside(sheet, edit)?;
        }
        self.fill_rows(sheet, at, rows)
    }

    pub fn delete_rows(&mut self, sheet: usize, at: u32, count: u32) -> Result<()> {
        if at == 0 || at.saturating_add(count) > LAST_ROW + 1 {
            refuse!("rows count from 1 to {LAST_ROW}");
        }
        self.move_rows(sheet, RowEdit { at, count, is_insertion: false }, &[])
    }

    /// A refusal leaves the workbook as it was.
    fn move_rows(&mut self, sheet: usize, edit: RowEdit, new: &[Vec<Entry>]) -> Result<()> {
        self.grid(sheet)?;
        if edit.count == 0 {
            return Ok(());
        }
        let before = (self.package.clone(), self.content.clone());
        let moved = self.check_movable(sheet, edit).and_then(|()| {
            for table in self.content.sheets[sheet].tables.clone() {
                self.resize_table(&table, table.after(edit, fills(new, table.area))?, edit)?;
            }
            self.content.sheets[sheet].patch_frame(|root, patch| marks::move_rules_starts(root, patch, edit))?;
            self.move_references(sheet, edit)?;
            self.move_marks(sheet, edit)?;
            self.move_cells(sheet, edit);
            Ok(())
        });
        if moved.is_err() {
            (self.package, self.content) = before;
        }
        self.needs_calculation = true;
        moved
    }

    fn check_movable(&self, sheet: usize, edit: RowEdit) -> Result<()> {
        let own = &self.content.sheets[sheet];
        let spills = |area: &Area| {
            let formula = own.cell(area.first()).and_then(|cell| cell.formula.as_ref());
            formula.is_some_and(|formula| matches!(formula.form, Form::Array { metadata: Some(_), .. }))
        };
        if let Some(array) = own.arrays.iter().find(|area| edit.cuts(**area) && !spills(area)) {
            refuse!("that would cut the array formula at {array}, which Excel doesn't allow either");
        } else if let Some(pivot) = own.pivots.iter().find(|area| edit.cuts(**area) || edit.area(**area).is_none()) {
            refuse!("that would cut the pivot table at {pivot}, which Excel doesn't allow either");
        } else if edit.is_insertion && edit.row(own.last_row()).is_none() {
            refuse!("that would push cells off the end of the sheet");
        } else if !self.package.related(&self.main, "revisionHeaders")?.is_empty() {
            refuse!("the workbook is shared with a history of changes, in which Kalfa can't move rows");
        } else if self.content.sheets.iter().any(|any| any.frame.contains("dataRef ")) {
            refuse!("the workbook consolidates ranges, which Kalfa can't move");
        }
        Ok(())
    }

    fn move_references(&mut self, edited: usize, edit: RowEdit) -> Result<()> {
        let (content, mut by_text) = (self.content.clone(), Vec::new());
        self.rewrite_formulas(&mut |own, holder, text| {
            let mut span = None;
            let is_total = matches!(holder, Holder::Cell(at) if own == Some(edited) && is_growing_total(&content, edited, at, text, edit));
            let new = formula::rewritten(text, |token| {
                if let (Kind::Function(name), Holder::Cell(at), Some(own)) = (token.kind, holder, own)
                    && is_in("INDIRECT", name)
                    && (own == edited || text.contains(&content.sheets[edited].name))
                {
                    by_text.push(
                        content.place(own, At { row: if own == edited { edit.row(at.row)? } else { at.row }, ..at }),
                    );
                }
                let Kind::Reference(reference) = token.kind else { return None };
                let (first, last) = sheets_meant(&content, token, own)?;
                let area = reference.area();
                if !(first..=last).contains(&edited) {
                    return None;
                } else if first != last {
                    span = span.take().or((edit.area(area) != Some(area)).then(|| token.text.to_owned()));
                    return None;
                }
                let grows = is_total && matches!(holder, Holder::Cell(at) if reach::ends_above(reference, at, edit));
                Some(match if grows { edit.area_growing(area) } else { edit.area(area) } {
                    Some(new) if new == area => return None,
                    Some(new) => format!("{}{}", token.prefix, reference.with_rows_of(new)),
                    None => format!("{}#REF!", token.prefix),
                })
            });
            match span {
                Some(span) => {
                    refuse!("a formula reads {span}, the same rows on several sheets, and can't follow a change in one")
                }
                None => Ok(new),
            }
        })?;
        by_text.into_iter().for_each(|place| {
            self.find("These name cells in a text (INDIRECT), which doesn't follow moved rows", place)
        });
        Ok(())
    }

    fn move_cells(&mut self, index: usize, edit: RowEdit) {
        let cut: Vec<_> = self.content.sheets[index].arrays.iter().copied().filter(|area| edit.cuts(*area)).collect();
        for area in &cut {
            self.clear_array(index, *area);
        }
        let sheet = &mut self.content.sheets[index];
        sheet.unshare(|_| true);
        let arrays = sheet.cells().filter(|(_, cell)| cell.formula.as_ref().is_some_and(|own| own.area().is_some()));
        for at in arrays.map(|(at, _)| at).collect::<Vec<_>>() {
            let cell = sheet.cell_mut(at);
            if let Some(Form::Array { area, .. } | Form::DataTable { area, .. }) =
                cell.formula.as_mut().map(|own| &mut own.form)
            {
                cell.is_edited |= cut.contains(area);
                *area = edit.area(if cut.contains(area) { at.into() } else { *area }).unwrap_or(*area);
            }
        }
        sheet.rows.retain_mut(|row| {
            let number = edit.row(row.number);
            if let Some(number) = number.filter(|number| *number != row.number) {
                (row.number, row.source) = (number, None);
            }
            number.is_some()
        });
        let disturbed = if edit.is_insertion { edit.at..edit.at + edit.count } else { edit.at.max(2) - 1..edit.at + 1 };
        if edit.is_insertion {
            let place = sheet.rows.partition_point(|row| row.number < edit.at);
            sheet.rows.splice(place..place, disturbed.clone().map(|number| Row { number, ..Row::default() }));
        }
        disturbed.filter(|number| *number <= LAST_ROW).for_each(|number| sheet.row_mut(number).is_disturbed = true);
        sheet.last_added = edit.nearest(sheet.last_added + 1) - 1;
        sheet.list_arrays();
    }

    fn fill_rows(&mut self, index: usize, first: u32, rows: Vec<Vec<Entry>>) -> Result<()> {
        let model = model_row(&self.content.sheets[index], first).cloned();
        for (row, entries) in (first..).zip(rows) {
            let (sheet, is_empty) =
                (&mut self.content.sheets[index], entries.iter().all(|entry| matches!(entry, Entry::Nothing)));
            let own = sheet.row_mut(row);
            own.is_disturbed = true;
            if let Some(model) = model.as_ref().filter(|_| own.cells.is_empty()) {
                let styled = model.cells.iter().filter(|cell| cell.style > 0);
                own.cells = Rc::new(
                    styled.map(|cell| Cell { column: cell.column, style: cell.style, ..Cell::default() }).collect(),
                );
                let kept = model
                    .attributes
                    .split(' ')
                    .filter(|own| !own.is_empty() && !own.starts_with("hidden=") && !own.starts_with("collapsed="));
                own.attributes = kept.flat_map(|own| [" ", own]).collect::<String>().into();
            }
            for (column, entry) in (1..).zip(entries).filter(|(_, entry)| !matches!(entry, Entry::Nothing)) {
                self.set(index, At { row, column }, entry)?;
            }
            if !is_empty {
                self.fill_calculated_columns(index, row, model.as_ref());
            }
        }
        self.needs_calculation = true;
        Ok(())
    }

    /// A table's own formulas are filled in, as in Excel. Others that the row lacks are named.
    fn fill_calculated_columns(&mut self, index: usize, row: u32, model: Option<&Row>) {
        let sheet = &mut self.content.sheets[index];
        let is_empty = |sheet: &Sheet, column| sheet.cell(At { row, column }).is_none_or(|cell| !cell.is_filled());
        for table in sheet.tables.clone().iter().filter(|table| (table.data().top..=table.data().bottom).contains(&row))
        {
            for (column, (_, text)) in (table.area.left..).zip(&table.columns) {
                if let Some(text) = text.as_ref().filter(|_| is_empty(sheet, column)) {
                    let (at, first) = (At { row, column }, At { row: table.data().top, column });
                    let cell = sheet.cell_mut(at);
                    cell.formula =
                        Some(Box::new(Formula { text: formula::copied(text, first, at), ..Formula::default() }));
                    cell.is_edited = true;
                }
            }
        }
        let calculated = model.iter().flat_map(|model| model.cells.iter()).filter(|cell| cell.formula.is_some());
        for column in calculated.map(|cell| cell.column).filter(|column| is_empty(sheet, *column)).collect::<Vec<_>>() {
            self.find(
                "These new cells are empty, though the row above has a formula there",
                self.content.place(index, At { row, column }),
            );
        }
    }
}

fn insertion(at: u32, rows: &[Vec<Entry>]) -> Result<RowEdit> {
    if at == 0 || at as usize + rows.len() > LAST_ROW as usize + 1 {
        refuse!("rows count from 1 to {LAST_ROW}");
    }
    Ok(RowEdit { at, count: rows.len() as u32, is_insertion: true })
}

fn fills(rows: &[Vec<Entry>], area: Area) -> bool {
    let inside = rows.iter().flat_map(|row| row.iter().take(area.right as usize).skip(area.left as usize - 1));
    inside.into_iter().any(|entry| !matches!(entry, Entry::Nothing))
}

/// The row above, unless that has the headings.
fn model_row(sheet: &Sheet, first: u32) -> Option<&Row> {
    let is_words = |row: &Row| {
        row.cells.iter().all(|cell| cell.formula.is_none() && (!cell.is_filled() || cell.value.text().is_some()))
    };
    let is_wide = |row: &Row| row.cells.iter().filter(|cell| cell.is_filled()).count() > 1;
    let above = sheet.row(first - 1)?;
    let is_first_wide = sheet.rows.iter().find(|row| is_wide(row)).is_none_or(|row| row.number == above.number);
    let heads_table = sheet.tables.iter().any(|table| table.has_headings && table.area.top == above.number);
    if heads_table || is_first_wide && is_words(above) {
        sheet.rows.iter().find(|row| row.number >= first && row.cells.iter().any(Cell::is_filled))
    } else {
        Some(above)
    }
}
