//! Excel's tables: named ranges with headings, which formulas can name by column.

use super::address::RowEdit;
use super::formula::{self, Kind};
use super::sheet_xml::{decoded, encoded};
use super::{Area, At, Book, Formula, Sheet, Value};
use crate::xml::{Node, all, attribute, below, escaped, number};
use crate::{Package, Result, refuse};

#[derive(Clone)]
pub struct Table {
    pub name: String,
    pub area: Area,
    pub(super) part: String,
    pub(super) has_headings: bool,
    pub(super) has_totals: bool,
    /// Each with the formula that all its rows have.
    pub(super) columns: Vec<(String, Option<String>)>,
}

/// Finds the sheet's tables and pivot tables.
pub(super) fn read(sheet: &mut Sheet, package: &Package) -> Result<()> {
    let column = |node: Node<'_, '_>| {
        let formula = below(node, &["calculatedColumnFormula"]).filter(|own| attribute(*own, "array").is_none());
        (
            decoded(attribute(node, "name").unwrap_or_default()).into_owned(),
            formula.and_then(|own| own.text()).map(Into::into),
        )
    };
    (sheet.tables, sheet.pivots) = Default::default();
    for part in package.related(&sheet.part, "table")? {
        sheet.tables.extend(package.read(&part, |root| {
            Some(Table {
                name: attribute(root, "displayName").or(attribute(root, "name"))?.to_owned(),
                area: Area::parse(attribute(root, "ref")?)?,
                part: part.clone(),
                has_headings: number(root, "headerRowCount") != Some(0),
                has_totals: number(root, "totalsRowCount").is_some_and(|count| count > 0),
                columns: all(root, "tableColumn").map(column).collect(),
            })
        })?);
    }
    for part in package.related(&sheet.part, "pivotTable")? {
        sheet.pivots.extend(package.read(&part, |root| Area::parse(attribute(below(root, &["location"])?, "ref")?))?);
    }
    Ok(())
}

impl Table {
    /// Without headings and totals.
    pub(super) fn data(&self) -> Area {
        let top = self.area.top + u32::from(self.has_headings);
        Area { top, bottom: (self.area.bottom - u32::from(self.has_totals)).max(top), ..self.area }
    }

    /// The cells that `Table[selection]` means in a formula in that row.
    pub(super) fn select(&self, selection: &str, row: u32) -> Option<Area> {
        let (mut rows, mut columns): (Option<Area>, Option<Area>) = (None, None);
        let line = |row| Area { top: row, bottom: row, ..self.area };
        for item in items(selection) {
            let (found, into) = match &*item.to_lowercase() {
                "#all" => (self.area, &mut rows),
                "#data" => (self.data(), &mut rows),
                "#headers" if self.has_headings => (line(self.area.top), &mut rows),
                "#totals" if self.has_totals => (line(self.area.bottom), &mut rows),
                "#this row" if (self.data().top..=self.data().bottom).contains(&row) => (line(row), &mut rows),
                wanted => {
                    let column =
                        self.area.left + self.columns.iter().position(|(own, _)| own.to_lowercase() == wanted)? as u32;
                    (Area { left: column, right: column, ..self.area }, &mut columns)
                }
            };
            *into = Some(into.map_or(found, |so_far| so_far.joined(found)));
        }
        let (rows, columns) = (rows.unwrap_or(self.data()), columns.unwrap_or(self.area));
        Some(Area { left: columns.left, right: columns.right, ..rows })
    }

    /// Rows that come right under it join it if they have values in its columns.
    pub(super) fn after(&self, edit: RowEdit, takes_rows_under: bool) -> Result<Area> {
        let data = edit.area(self.data());
        let loses_frame = [(self.has_headings, self.area.top), (self.has_totals, self.area.bottom)];
        if data.is_none() || loses_frame.iter().any(|(has, row)| *has && edit.row(*row).is_none()) {
            refuse!(
                "the table {} at {} would lose its headings, its totals or all its rows. Clear the cells instead",
                self.name,
                self.area
            );
        }
        let grows = takes_rows_under && !self.has_totals;
        Ok(if grows { edit.area_growing(self.area) } else { edit.area(self.area) }.unwrap_or(self.area))
    }
}

/// The names in `[[#Totals],[Net]:[Gross]]`, or the one in `[Net]`.
fn items(selection: &str) -> Vec<String> {
    let (mut items, mut item, mut letters) = (Vec::new(), None, selection.chars());
    while let Some(letter) = letters.next() {
        match letter {
            '[' => item = Some(String::new()),
            ']' => items.extend(item.take().filter(|item| !item.is_empty())),
            '\'' => item.iter_mut().for_each(|item| item.extend(letters.next())),
            _ => item.iter_mut().for_each(|item| item.push(letter)),
        }
    }
    items
}

impl Book {
    /// A table keeps its own list of its headings, and Excel calls a file damaged in which the cells differ.
    pub(super) fn follow_heading(&mut self, sheet: usize, at: At, value: &Value, is_formula: bool) -> Result<()> {
        let is_heading = |table: &&Table| table.has_headings && table.area.holds(at) && at.row == table.area.top;
        let Some(table) = self.content.sheets[sheet].tables.iter().find(is_heading) else { return Ok(()) };
        let index = (at.column - table.area.left) as usize;
        let old = table.columns.get(index).map(|(name, _)| name.to_lowercase()).unwrap_or_default();
        let is_free = |new: &&str| {
            let mut others = table.columns.iter().enumerate().filter(|(other, _)| *other != index);
            !new.trim().is_empty()
                && new.len() < 256
                && others.all(|(_, (own, _))| own.to_lowercase() != new.to_lowercase())
        };
        let Some(new) = value.text().filter(is_free).filter(|_| !is_formula) else {
            refuse!(
                "{at} is a heading of the table {}, so it must be a text that no other of its headings is",
                table.name
            );
        };
        let names_it = |text: &str| {
            formula::tokens(text).iter().any(|token| match token.kind {
                Kind::Table { selection, .. } => items(selection).iter().any(|item| item.to_lowercase() == old),
                _ => false,
            })
        };
        let in_cells = self.content.formulas().map(|(.., formula)| formula.text.as_str());
        let is_named = in_cells.chain(self.content.names.iter().map(|name| name.formula.as_str())).any(names_it);
        if is_named && new.to_lowercase() != old {
            refuse!("formulas name the column in {at} by its heading, so Kalfa can't change it safely");
        }
        self.package.patch(&table.part, |root, patch| {
            let name = all(root, "tableColumn").nth(index).and_then(|column| column.attribute_node("name"));
            name.into_iter().for_each(|name| {
                patch.splice(name.range(), format!(r#"name="{}""#, encoded(new).replace("&#10;", "_x000a_")))
            });
        })?;
        read(&mut self.content.sheets[sheet], &self.package)
    }

    /// It keeps its own copy of its row of totals too.
    pub(super) fn follow_total(
        &mut self,
        sheet: usize,
        at: At,
        value: &Value,
        formula: Option<&Formula>,
    ) -> Result<()> {
        let is_total = |table: &&Table| table.has_totals && table.area.holds(at) && at.row == table.area.bottom;
        let Some(table) = self.content.sheets[sheet].tables.iter().find(is_total) else { return Ok(()) };
        if matches!(value, Value::Number(_) | Value::Truth(_)) {
            refuse!("{at} is among the totals of the table {}, so it must be a formula or a text", table.name);
        }
        self.package.patch(&table.part, |root, patch| {
            let Some(column) = all(root, "tableColumn").nth((at.column - table.area.left) as usize) else { return };
            let is_old =
                |own: &roxmltree::Attribute<'_, '_>| matches!(own.name(), "totalsRowLabel" | "totalsRowFunction");
            column.attributes().filter(is_old).for_each(|old| patch.splice(old.range(), ""));
            all(column, "totalsRowFormula").for_each(|old| patch.remove(old));
            let new = match formula {
                Some(formula) => {
                    let markup = format!("<totalsRowFormula>{}</totalsRowFormula>", escaped(&formula.text));
                    patch.insert(column, "totalsRowFormula xmlColumnPr extLst", "totalsRowFormula", &markup);
                    Some(r#" totalsRowFunction="custom""#.to_owned())
                }
                None => value.text().map(|label| format!(r#" totalsRowLabel="{}""#, encoded(label))),
            };
            let end = column.attributes().map(|own| own.range().end).max();
            end.zip(new).into_iter().for_each(|(end, new)| patch.splice(end..end, new));
        })
    }

    pub(super) fn resize_table(&mut self, table: &Table, area: Area, edit: RowEdit) -> Result<()> {
        let filtered = Area { bottom: area.bottom - u32::from(table.has_totals), ..area };
        self.package.patch(&table.part, |root, patch| {
            patch.set(root, "ref", area);
            all(root, "autoFilter").for_each(|filter| patch.set(filter, "ref", filtered));
            for sorting in all(root, "sortState").chain(all(root, "sortCondition")) {
                match attribute(sorting, "ref").and_then(Area::parse).and_then(|own| edit.area(own)) {
                    Some(own) => patch.set(sorting, "ref", own),
                    None => patch.remove(sorting),
                }
            }
        })
    }
}
