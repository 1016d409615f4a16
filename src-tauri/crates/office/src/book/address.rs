//! Places on a sheet. Rows and columns count from 1.

use std::fmt;

use super::formula::Reference;

pub const LAST_ROW: u32 = 1_048_576;
pub const LAST_COLUMN: u32 = 16_384;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct At {
    pub row: u32,
    pub column: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Area {
    pub top: u32,
    pub left: u32,
    pub bottom: u32,
    pub right: u32,
}

impl At {
    pub fn parse(text: &str) -> Option<Self> {
        Area::parse(text).filter(|area| area.is_one_cell()).map(Area::first)
    }
}

impl Area {
    pub const ALL: Self = Self { top: 1, left: 1, bottom: LAST_ROW, right: LAST_COLUMN };

    /// Such as `B2`, `A1:C5`, `B:B` or `2:4`.
    pub fn parse(text: &str) -> Option<Self> {
        Reference::at_start_of(text).filter(|(_, length)| *length == text.len()).map(|(reference, _)| reference.area())
    }

    pub fn first(self) -> At {
        At { row: self.top, column: self.left }
    }

    pub fn height(self) -> u32 {
        self.bottom - self.top + 1
    }

    pub fn width(self) -> u32 {
        self.right - self.left + 1
    }

    pub fn is_one_cell(self) -> bool {
        (self.top, self.left) == (self.bottom, self.right)
    }

    pub fn holds(self, at: At) -> bool {
        self.meets(at.into())
    }

    pub fn meets(self, other: Self) -> bool {
        self.top <= other.bottom && other.top <= self.bottom && self.left <= other.right && other.left <= self.right
    }

    /// The smallest area around both.
    pub fn joined(self, other: Self) -> Self {
        Self {
            top: self.top.min(other.top),
            left: self.left.min(other.left),
            bottom: self.bottom.max(other.bottom),
            right: self.right.max(other.right),
        }
    }

    /// Row by row.
    pub fn cells(self) -> impl Iterator<Item = At> {
        (self.top..=self.bottom).flat_map(move |row| (self.left..=self.right).map(move |column| At { row, column }))
    }
}

impl From<At> for Area {
    fn from(At { row, column }: At) -> Self {
        Self { top: row, left: column, bottom: row, right: column }
    }
}

impl fmt::Display for At {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}{}", column_name(self.column), self.row)
    }
}

impl fmt::Display for Area {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let last = At { row: self.bottom, column: self.right };
        if self.is_one_cell() { write!(out, "{last}") } else { write!(out, "{}:{last}", self.first()) }
    }
}

pub fn column_name(mut column: u32) -> String {
    let mut name = String::new();
    while column > 0 {
        name.insert(0, char::from(b'A' + ((column - 1) % 26) as u8));
        column = (column - 1) / 26;
    }
    name
}

pub(super) fn unix_epoch(is_1904: bool) -> f64 {
    if is_1904 { 24_107.0 } else { 25_569.0 }
}

/// Rows that come in at `at`, or go from there.
#[derive(Clone, Copy)]
pub(super) struct RowEdit {
    pub at: u32,
    pub count: u32,
    pub is_insertion: bool,
}

impl RowEdit {
    /// Where a row is afterwards, unless it is gone.
    pub fn row(self, row: u32) -> Option<u32> {
        match self.is_insertion {
            _ if row < self.at => Some(row),
            true => Some(row + self.count).filter(|row| *row <= LAST_ROW),
            false => (row >= self.at + self.count).then(|| row - self.count),
        }
    }

    /// A deleted row gives way to the one that takes its place.
    pub fn nearest(self, row: u32) -> u32 {
        self.row(row).unwrap_or(if self.is_insertion { LAST_ROW } else { self.at })
    }

    /// What is left of an area. One that reaches the sheet's end still does.
    pub fn area(self, area: Area) -> Option<Area> {
        let (top, bottom) = match (self.is_insertion, area.top, area.bottom) {
            (_, 1, LAST_ROW) => (1, LAST_ROW),
            (true, top, bottom) => (self.row(top)?, self.nearest(bottom)),
            (false, top, LAST_ROW) if top < LAST_ROW => (self.nearest(top), LAST_ROW),
            (false, top, bottom) => (self.nearest(top), self.row(bottom).unwrap_or(self.at - 1)),
        };
        (top <= bottom).then_some(Area { top, bottom, ..area })
    }

    /// As `area`, but one that ends right above new rows takes them in.
    pub fn area_growing(self, area: Area) -> Option<Area> {
        if self.is_right_under(area) {
            Some(Area { bottom: area.bottom + self.count, ..area })
        } else {
            self.area(area)
        }
    }

    pub fn is_right_under(self, area: Area) -> bool {
        self.is_insertion && area.bottom + 1 == self.at
    }

    /// Whether the area neither stays, moves nor goes as a whole.
    pub fn cuts(self, area: Area) -> bool {
        self.area(area).is_some_and(|after| after.height() != area.height())
    }
}
