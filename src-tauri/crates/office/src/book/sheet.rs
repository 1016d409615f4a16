//! A sheet in memory. What wasn't changed remembers where it stands in the part, and is written from there.

use std::ops::Range;
use std::rc::Rc;

use super::{Area, At, Table};
use crate::Result;
use crate::patch::Patch;
use crate::xml::{self, Node, all, attribute, is_set, number, prefix, prefixed};

const SHEET_ORDER: &str = "sheetPr dimension sheetViews sheetFormatPr cols sheetData sheetCalcPr sheetProtection \
    protectedRanges scenarios autoFilter sortState dataConsolidate customSheetViews mergeCells phoneticPr \
    conditionalFormatting dataValidations hyperlinks printOptions pageMargins pageSetup headerFooter rowBreaks \
    colBreaks customProperties cellWatches ignoredErrors smartTags drawing legacyDrawing legacyDrawingHF drawingHF \
    picture oleObjects controls webPublishItems tableParts extLst";

#[derive(Clone, Default)]
pub struct Sheet {
    /// It stays when the sheet is renamed or others go.
    pub id: u32,
    pub name: String,
    pub part: String,
    pub is_hidden: bool,
    /// Not a chart's own sheet.
    pub is_grid: bool,
    /// In order.
    pub rows: Vec<Row>,
    pub tables: Vec<Table>,
    pub merges: Vec<Area>,
    /// Where its pivot tables lie.
    pub pivots: Vec<Area>,
    pub(super) columns: Vec<Columns>,
    /// The part without its rows.
    pub(super) frame: String,
    pub(super) original: Rc<String>,
    /// Those of array formulas and data tables with more than one cell.
    pub(super) arrays: Vec<Area>,
    /// The last row that was added at the end, which may be an empty one.
    pub(super) last_added: u32,
    pub(super) is_changed: bool,
    pub(super) is_new: bool,
}

#[derive(Clone)]
pub(super) struct Columns {
    pub range: Range<u32>,
    pub style: u32,
    pub width: Option<f64>,
    pub is_hidden: bool,
}

#[derive(Clone, Default)]
pub struct Row {
    pub number: u32,
    pub is_hidden: bool,
    /// In order.
    pub cells: Rc<Vec<Cell>>,
    /// Height, style and the like, as they are written.
    pub(super) attributes: Rc<str>,
    pub(super) source: Option<Range<u32>>,
    /// It is new, or borders on deleted rows, since the last calculation.
    pub(super) is_disturbed: bool,
}

#[derive(Clone, Default)]
pub struct Cell {
    pub column: u32,
    pub style: u32,
    /// For a formula, its stored result.
    pub value: Value,
    pub formula: Option<Box<Formula>>,
    /// Gone once the value or the formula changes.
    pub(super) source: Option<Range<u32>>,
    /// Since the last calculation.
    pub(super) is_edited: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Value {
    #[default]
    Empty,
    Number(f64),
    Text(Rc<str>),
    Truth(bool),
    Error(Rc<str>),
}

#[derive(Clone, Default)]
pub struct Formula {
    /// As the file stores it, without `=`. A shared one is spelled out.
    pub text: String,
    pub(super) form: Form,
    /// Its row at the last calculation. A new one has none.
    pub(super) old_row: Option<u32>,
    /// The file has no result, and asks for one. Kalfa marks those so that it could not verify.
    pub(super) is_left_to_excel: bool,
}

#[derive(Clone, Default, PartialEq)]
pub(super) enum Form {
    #[default]
    Plain,
    /// The first of the group holds its area.
    Shared { group: u32, area: Option<Area> },
    /// With `metadata`, it spills as far as its result needs.
    Array { area: Area, metadata: Option<u32> },
    /// A what-if table, with its other attributes.
    DataTable { area: Area, attributes: Vec<(String, String)> },
}

impl Formula {
    /// The cells that get its result, if it is an array.
    pub fn area(&self) -> Option<Area> {
        match self.form {
            Form::Array { area, .. } | Form::DataTable { area, .. } => Some(area),
            _ => None,
        }
    }

    /// As Excel shows it.
    pub fn shown(&self) -> String {
        super::formula::without_prefixes(&self.text)
    }
}

impl Value {
    pub fn text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }
}

impl Cell {
    pub fn is_filled(&self) -> bool {
        self.value != Value::Empty || self.formula.is_some()
    }
}

impl Row {
    pub fn cell(&self, column: u32) -> Option<&Cell> {
        self.cells.binary_search_by_key(&column, |cell| cell.column).ok().map(|index| &self.cells[index])
    }

    /// That of its cells which the file doesn't list.
    fn style(&self) -> Option<u32> {
        let is_own = ["customFormat=\"1\"", "customFormat=\"true\""].iter().any(|set| self.attributes.contains(set));
        self.attributes.split(" s=\"").nth(1)?.split('"').next()?.parse().ok().filter(|_| is_own)
    }
}

impl Sheet {
    pub fn row(&self, number: u32) -> Option<&Row> {
        self.rows.binary_search_by_key(&number, |row| row.number).ok().map(|index| &self.rows[index])
    }

    pub fn rows_in(&self, area: Area) -> &[Row] {
        let from = self.rows.partition_point(|row| row.number < area.top);
        &self.rows[from..self.rows.partition_point(|row| row.number <= area.bottom)]
    }

    pub fn cell(&self, at: At) -> Option<&Cell> {
        self.row(at.row)?.cell(at.column)
    }

    pub fn cells(&self) -> impl Iterator<Item = (At, &Cell)> {
        self.cells_in(Area::ALL)
    }

    pub fn cells_in(&self, area: Area) -> impl Iterator<Item = (At, &Cell)> {
        self.rows_in(area).iter().flat_map(move |row| {
            let inside = row.cells.iter().filter(move |cell| (area.left..=area.right).contains(&cell.column));
            inside.map(|cell| (At { row: row.number, column: cell.column }, cell))
        })
    }

    /// Around the cells that hold something.
    pub fn extent(&self) -> Option<Area> {
        self.cells().filter(|(_, cell)| cell.is_filled()).map(|(at, _)| at.into()).reduce(Area::joined)
    }

    /// The last that holds something, or 0.
    pub fn last_row(&self) -> u32 {
        self.rows.iter().rfind(|row| row.cells.iter().any(Cell::is_filled)).map_or(0, |row| row.number)
    }

    /// The last that holds something, or 0.
    pub fn last_column(&self) -> u32 {
        let last = |row: &Row| row.cells.iter().rfind(|cell| cell.is_filled()).map(|cell| cell.column);
        self.rows.iter().filter_map(last).max().unwrap_or(0)
    }

    /// How many rows and columns stay in view.
    pub fn frozen(&self) -> (u32, u32) {
        let split = |root: Node<'_, '_>| {
            let pane = all(root, "pane")
                .find(|own| attribute(*own, "state").is_some_and(|state| state.starts_with("frozen")))?;
            Some((number(pane, "ySplit").unwrap_or(0), number(pane, "xSplit").unwrap_or(0)))
        };
        self.read_frame(split).ok().flatten().flatten().unwrap_or_default()
    }

    pub fn hidden_columns(&self) -> impl Iterator<Item = Range<u32>> {
        self.columns.iter().filter(|columns| columns.is_hidden).map(|columns| columns.range.clone())
    }

    pub(super) fn columns_at(&self, column: u32) -> Option<&Columns> {
        self.columns.iter().find(|columns| columns.range.contains(&column))
    }

    /// Its own, or else its row's or column's.
    pub(super) fn style_at(&self, at: At) -> u32 {
        let row = self.row(at.row);
        let own = row.and_then(|row| row.cell(at.column).map(|cell| cell.style).or_else(|| row.style()));
        own.or_else(|| self.columns_at(at.column).map(|columns| columns.style)).unwrap_or(0)
    }

    /// Makes the row if it isn't there, and has it written anew.
    pub(super) fn row_mut(&mut self, number: u32) -> &mut Row {
        self.is_changed = true;
        let row = self.row_in_memory(number);
        row.source = None;
        row
    }

    fn row_in_memory(&mut self, number: u32) -> &mut Row {
        let index = self.rows.binary_search_by_key(&number, |row| row.number).unwrap_or_else(|index| {
            self.rows.insert(index, Row { number, ..Row::default() });
            index
        });
        &mut self.rows[index]
    }

    /// For a change to its style alone.
    pub(super) fn cell_to_restyle(&mut self, at: At) -> &mut Cell {
        self.row_mut(at.row);
        self.cell_in_memory(at)
    }

    /// For a change to its value or formula.
    pub(super) fn cell_mut(&mut self, at: At) -> &mut Cell {
        let cell = self.cell_to_restyle(at);
        cell.source = None;
        cell
    }

    /// For a change that the file needn't show.
    pub(super) fn cell_in_memory(&mut self, at: At) -> &mut Cell {
        let style = self.style_at(at);
        let cells = Rc::make_mut(&mut self.row_in_memory(at.row).cells);
        let index = cells.binary_search_by_key(&at.column, |cell| cell.column).unwrap_or_else(|index| {
            cells.insert(index, Cell { column: at.column, style, ..Cell::default() });
            index
        });
        &mut cells[index]
    }

    /// Gives each formula of the chosen groups its own text in the file, so that one can change without the others.
    pub(super) fn unshare(&mut self, is_chosen: impl Fn(u32) -> bool) {
        let is_member = |formula: &Formula| matches!(formula.form, Form::Shared { group, .. } if is_chosen(group));
        let members = self.cells().filter(|(_, cell)| cell.formula.as_deref().is_some_and(is_member));
        for at in members.map(|(at, _)| at).collect::<Vec<_>>() {
            self.cell_mut(at).formula.iter_mut().for_each(|formula| formula.form = Form::Plain);
        }
    }

    pub(super) fn list_arrays(&mut self) {
        let areas = self.cells().filter_map(|(_, cell)| cell.formula.as_ref()?.area());
        self.arrays = areas.filter(|area| !area.is_one_cell()).collect();
    }

    /// Gives `read` the part without its rows. Nothing for a chart's own sheet.
    pub fn read_frame<T>(&self, read: impl FnOnce(Node<'_, '_>) -> T) -> Result<Option<T>> {
        self.is_grid.then(|| xml::parse(&self.frame, read)).transpose()
    }

    pub(super) fn edit_frame<T>(&mut self, change: impl FnOnce(Node<'_, '_>, &mut Patch) -> Result<T>) -> Result<T> {
        let (answer, new) = Patch::apply(&self.frame, change)?;
        if let Some(new) = new {
            self.is_changed = true;
            self.set_frame(new)?;
        }
        Ok(answer)
    }

    /// As `edit_frame`, for a change that can't be refused.
    pub(super) fn patch_frame(&mut self, change: impl FnOnce(Node<'_, '_>, &mut Patch)) -> Result<()> {
        self.edit_frame(|root, patch| {
            change(root, patch);
            Ok(())
        })
    }

    pub(super) fn set_frame(&mut self, frame: String) -> Result<()> {
        let columns = |node: Node<'_, '_>| {
            Some(Columns {
                range: number(node, "min")?..number(node, "max")?.saturating_add(1),
                style: number(node, "style").unwrap_or(0),
                width: attribute(node, "width").and_then(|width| width.parse().ok()),
                is_hidden: is_set(node, "hidden"),
            })
        };
        (self.merges, self.columns) = xml::parse(&frame, |root| {
            let merges = all(root, "mergeCell").filter_map(|merge| Area::parse(attribute(merge, "ref")?));
            (merges.collect(), all(root, "col").filter_map(columns).collect())
        })?;
        self.frame = frame;
        Ok(())
    }
}

/// Puts the markup in the place of the sheet's child `tag`, or where that belongs.
pub(super) fn put_child(root: Node<'_, '_>, patch: &mut Patch, tag: &'static str, markup: &str) {
    match xml::below(root, &[tag]) {
        Some(old) => patch.splice(old.range(), prefixed(prefix(root), markup)),
        None => patch.insert(root, SHEET_ORDER, tag, markup),
    }
}
