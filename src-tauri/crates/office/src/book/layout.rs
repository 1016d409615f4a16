//! Columns' widths, merged cells, frozen rows and the filter.

use std::collections::BTreeMap;

use super::sheet::put_child;
use super::{Area, At, Book, Value};
use crate::xml::{Node, all, below, escaped, number, prefix, prefixed};
use crate::{Result, refuse};

const USUAL_WIDTH: f64 = 9.14;
const WIDEST_FITTED: f64 = 60.0;
/// The rest of a long sheet is taken to be like its start.
const ROWS_MEASURED: usize = 1000;

impl Book {
    /// In letters.
    pub fn width(&self, sheet: usize, column: u32) -> f64 {
        self.content.sheets[sheet].columns_at(column).and_then(|columns| columns.width).unwrap_or(USUAL_WIDTH)
    }

    pub fn set_width(&mut self, sheet: usize, column: u32, width: f64) -> Result<()> {
        self.set_column(sheet, column, &[("width", width.clamp(0.0, 255.0).to_string()), ("customWidth", "1".into())])
    }

    /// Columns that shared their settings with this one keep them.
    pub(super) fn set_column(&mut self, sheet: usize, column: u32, changes: &[(&str, String)]) -> Result<()> {
        let entry = |from: u32, to: u32, settings: &BTreeMap<&str, String>| {
            let settings: String =
                settings.iter().map(|(key, value)| format!(r#" {key}="{}""#, escaped(value))).collect();
            if from <= to { format!(r#"<col min="{from}" max="{to}"{settings}/>"#) } else { String::new() }
        };
        self.grid(sheet)?.patch_frame(|root, patch| {
            let bounds = |node: Node<'_, '_>| ["min", "max"].map(|key| number(node, key).unwrap_or(0));
            let next = all(root, "col").find(|node| bounds(*node)[1] >= column);
            let own = next.filter(|node| bounds(*node)[0] <= column);
            let old = own.iter().flat_map(Node::attributes).filter(|own| !matches!(own.name(), "min" | "max"));
            let old: BTreeMap<_, _> = old.map(|own| (own.name(), own.value().to_owned())).collect();
            let mut new = old.clone();
            new.entry("width").or_insert(USUAL_WIDTH.to_string());
            new.extend(changes.iter().cloned());
            let [from, to] = own.map_or([column; 2], bounds);
            let entries =
                [entry(from, column - 1, &old), entry(column, column, &new), entry(column + 1, to, &old)].concat();
            match (own, next, below(root, &["cols"])) {
                (Some(own), ..) => patch.splice(own.range(), prefixed(prefix(root), &entries)),
                (_, Some(next), _) => patch.before(next, prefixed(prefix(root), &entries)),
                (.., Some(list)) => patch.append(list, &prefixed(prefix(root), &entries)),
                _ => put_child(root, patch, "cols", &format!("<cols>{entries}</cols>")),
            }
        })
    }

    /// On new sheets, so that no number shows as `###` and no text is cut off.
    pub(super) fn fit_new_columns(&mut self) -> Result<()> {
        for index in 0..self.content.sheets.len() {
            let (sheet, mut widths) = (&self.content.sheets[index], BTreeMap::new());
            let last = sheet.rows.len().saturating_sub(ROWS_MEASURED).max(ROWS_MEASURED);
            let measured = sheet.rows.iter().take(ROWS_MEASURED).chain(sheet.rows.iter().skip(last));
            for row in measured.filter(|_| sheet.is_new) {
                let is_alone = row.cells.iter().filter(|cell| cell.is_filled()).count() == 1;
                for cell in row.cells.iter() {
                    // A title runs on over its empty neighbours.
                    let runs_on =
                        is_alone && cell.value.text().is_some() && sheet.rows.iter().any(|row| row.cells.len() > 1);
                    let at = At { row: row.number, column: cell.column };
                    if !runs_on && !sheet.merges.iter().any(|merge| merge.holds(at)) {
                        let letters = self.shown(cell).lines().map(|line| line.chars().count()).max().unwrap_or(0);
                        let width: &mut f64 = widths.entry(cell.column).or_default();
                        *width = width.max(letters as f64 * 1.1 + 3.0);
                    }
                }
            }
            widths.retain(|column, width| *width > USUAL_WIDTH && self.width(index, *column) == USUAL_WIDTH);
            for (column, width) in widths {
                self.set_width(index, column, width.min(WIDEST_FITTED).round())?;
            }
        }
        Ok(())
    }

    /// In points.
    pub fn set_height(&mut self, sheet: usize, row: u32, height: f64) -> Result<()> {
        let row = self.grid(sheet)?.row_mut(row);
        let is_other = |own: &&str| !own.starts_with("ht=") && !own.starts_with("customHeight=") && !own.is_empty();
        let others: String = row.attributes.split(' ').filter(is_other).flat_map(|own| [" ", own]).collect();
        row.attributes = format!(r#"{others} ht="{}" customHeight="1""#, height.clamp(0.0, 409.0)).into();
        Ok(())
    }

    pub fn merge(&mut self, sheet: usize, area: Area) -> Result<()> {
        let sheet = self.grid(sheet)?;
        let tables = sheet.tables.iter().map(|table| &table.area);
        if let Some(other) = sheet.merges.iter().chain(&sheet.arrays).chain(tables).find(|other| other.meets(area)) {
            refuse!("{area} meets the merged cells, table or array at {other}");
        } else if let Some((at, _)) =
            sheet.cells_in(area).find(|(at, cell)| *at != area.first() && cell.value != Value::Empty)
        {
            refuse!("merging {area} would hide the value in {at}. Clear it first");
        }
        let (entry, count) = (format!(r#"<mergeCell ref="{area}"/>"#), sheet.merges.len() + 1);
        sheet.patch_frame(|root, patch| match below(root, &["mergeCells"]) {
            _ if area.is_one_cell() => {}
            Some(list) => {
                patch.set(list, "count", count);
                patch.append(list, &prefixed(prefix(root), &entry));
            }
            None => put_child(root, patch, "mergeCells", &format!(r#"<mergeCells count="1">{entry}</mergeCells>"#)),
        })
    }

    /// So many rows and columns stay in sight.
    pub fn freeze(&mut self, sheet: usize, rows: u32, columns: u32) -> Result<()> {
        let first = At { row: rows + 1, column: columns + 1 };
        let active = match (rows, columns) {
            (0, 0) => None,
            (_, 0) => Some("bottomLeft"),
            (0, _) => Some("topRight"),
            _ => Some("bottomRight"),
        };
        let pane = active.map(|active| {
            format!(r#"<pane xSplit="{columns}" ySplit="{rows}" topLeftCell="{first}" activePane="{active}" state="frozen"/>"#)
        });
        let pane = pane.unwrap_or_default();
        self.grid(sheet)?.patch_frame(|root, patch| match below(root, &["sheetViews", "sheetView"]) {
            Some(view) => {
                all(view, "pane").chain(all(view, "selection")).for_each(|old| patch.remove(old));
                patch.prepend(view, &prefixed(prefix(root), &pane));
            }
            None => {
                let views = format!(r#"<sheetViews><sheetView workbookViewId="0">{pane}</sheetView></sheetViews>"#);
                put_child(root, patch, "sheetViews", &views);
            }
        })
    }

    pub fn set_filter(&mut self, sheet: usize, area: Area) -> Result<()> {
        let sheet = self.grid(sheet)?;
        if sheet.frame.contains("autoFilter") || sheet.tables.iter().any(|table| table.area.meets(area)) {
            refuse!("{} already has a filter", sheet.name);
        }
        sheet.patch_frame(|root, patch| put_child(root, patch, "autoFilter", &format!(r#"<autoFilter ref="{area}"/>"#)))
    }
}
