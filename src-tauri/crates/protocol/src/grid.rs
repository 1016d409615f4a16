//! A workbook or a CSV file as the window shows it.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct Grid {
    pub sheets: Vec<GridSheet>,
    pub looks: Vec<CellLook>,
    /// Only the first rows have been read.
    pub is_start: bool,
    /// Where it is compared with an earlier version.
    pub changes: Option<GridChanges>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct GridSheet {
    pub name: String,
    pub is_hidden: bool,
    pub change: Option<Fate>,
    pub rows: u32,
    /// Of each column, in letters.
    pub widths: Vec<f32>,
    pub frozen_rows: u32,
    pub frozen_columns: u32,
    pub charts: Vec<GridChart>,
}

/// What became of a row or a sheet.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Fate {
    Added,
    Removed,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct GridRow {
    /// From 1. A removed row keeps the one that it had.
    pub number: u32,
    pub is_hidden: bool,
    pub change: Option<Fate>,
    pub cells: Vec<GridCell>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct GridCell {
    /// From 0.
    pub column: u32,
    /// How many more columns it is merged with.
    pub merged: u32,
    pub text: String,
    /// What was typed, where that isn't its text: a formula with its `=`, or a number without its format.
    pub entry: Option<Box<str>>,
    pub is_number: bool,
    /// Its position among the grid's.
    pub look: u32,
    pub change: Option<Box<CellEdit>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct CellEdit {
    pub kind: EditKind,
    pub old_text: String,
    pub old_entry: Option<Box<str>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum EditKind {
    Typed,
    /// Its formula is the same, and has another result.
    Followed,
    Restyled,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, TS)]
pub struct CellLook {
    pub is_bold: bool,
    pub is_italic: bool,
    pub is_struck: bool,
    pub is_underlined: bool,
    /// As `#1f4e78`, as is `fill`.
    pub colour: Option<String>,
    pub fill: Option<String>,
    /// `left`, `center` or `right`.
    pub align: Option<String>,
    pub has_line_above: bool,
    pub has_line_below: bool,
}

/// A cell, by positions from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Spot {
    pub sheet: u32,
    pub row: u32,
    pub column: u32,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct GridChanges {
    pub rows_added: u32,
    pub rows_removed: u32,
    pub typed: u32,
    pub followed: u32,
    pub restyled: u32,
    pub charts_added: u32,
    pub charts_removed: u32,
    /// The first changes, to step through.
    pub spots: Vec<Spot>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct GridChart {
    pub title: String,
    /// The positions of its first row and column, and of those just past it.
    pub from: (u32, u32),
    pub to: (u32, u32),
    pub is_stacked: bool,
    pub categories: Vec<String>,
    pub series: Vec<ChartSeries>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct ChartSeries {
    pub name: String,
    /// `None` for a kind that isn't drawn.
    pub shape: Option<ChartShape>,
    pub colour: Option<String>,
    pub values: Vec<Option<f64>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum ChartShape {
    Column,
    Bar,
    Line,
    Area,
    Pie,
    Doughnut,
    Scatter,
}
