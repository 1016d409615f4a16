use std::fmt;

use crate::book::{Area, At, LAST_COLUMN, LAST_ROW, column_name};

/// A row's or a column's number, and whether a `$` fixes it.
type Line = (u32, bool);

/// Whole rows have no column, and whole columns no row.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Corner {
    column: Option<Line>,
    row: Option<Line>,
}

/// Such as `$B2` or `A:C`, without its sheet.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::book) struct Reference {
    first: Corner,
    last: Option<Corner>,
}

impl Corner {
    fn at_start_of(text: &[u8]) -> Option<(Self, usize)> {
        let mut done = 0;
        let mut line = |most: u32, digit: fn(u8) -> Option<u32>, base: u32| {
            let is_fixed = text.get(done) == Some(&b'$');
            let digits = text[done + usize::from(is_fixed)..].iter().map_while(|byte| digit(*byte));
            let (count, number) = digits
                .fold((0, 0u32), |(count, sum), digit| (count + 1, sum.saturating_mul(base).saturating_add(digit)));
            (1..=most).contains(&number).then(|| {
                done += count + usize::from(is_fixed);
                (number, is_fixed)
            })
        };
        let column = line(LAST_COLUMN, |byte| byte.is_ascii_alphabetic().then(|| u32::from(byte & 31)), 26);
        let row = line(LAST_ROW, |byte| char::from(byte).to_digit(10), 10);
        (done > 0).then_some((Self { column, row }, done))
    }
}

impl Reference {
    /// With its length.
    pub fn at_start_of(text: &str) -> Option<(Self, usize)> {
        let ends_at =
            |length: usize| !text[length..].starts_with(|next: char| next.is_alphanumeric() || "_.([!$".contains(next));
        let (first, length) = Corner::at_start_of(text.as_bytes())?;
        let shape = |corner: Corner| (corner.column.is_some(), corner.row.is_some());
        let second = text[length..].strip_prefix(':').and_then(|rest| Corner::at_start_of(rest.as_bytes()));
        match second.filter(|(last, more)| shape(*last) == shape(first) && ends_at(length + 1 + more)) {
            Some((last, more)) => Some((Self { first, last: Some(last) }, length + 1 + more)),
            None => (shape(first) == (true, true) && ends_at(length)).then_some((Self { first, last: None }, length)),
        }
    }

    pub fn is_range(self) -> bool {
        self.last.is_some()
    }

    pub fn area(self) -> Area {
        let last = self.last.unwrap_or(self.first);
        let span =
            |a: Option<Line>, b: Option<Line>, end| a.zip(b).map_or((1, end), |((a, _), (b, _))| (a.min(b), a.max(b)));
        let ((top, bottom), (left, right)) =
            (span(self.first.row, last.row, LAST_ROW), span(self.first.column, last.column, LAST_COLUMN));
        Area { top, left, bottom, right }
    }

    /// With the rows of that area, and all else as it is.
    pub fn with_rows_of(mut self, area: Area) -> Self {
        let is_upside_down = self.last.is_some_and(|last| last.row < self.first.row) && area.top != area.bottom;
        let rows = if is_upside_down { [area.bottom, area.top] } else { [area.top, area.bottom] };
        for (corner, new) in [Some(&mut self.first), self.last.as_mut()].into_iter().flatten().zip(rows) {
            corner.row = corner.row.map(|(_, is_fixed)| (new, is_fixed));
        }
        self
    }

    /// It wraps around the sheet's edges, as references in names do.
    pub fn copied(self, from: At, to: At) -> Self {
        let moved = |line: Option<Line>, from: u32, to: u32, size: u32| {
            line.map(|(number, is_fixed)| {
                (if is_fixed { number } else { (number + size + to - from - 1) % size + 1 }, is_fixed)
            })
        };
        let corner = |corner: Corner| Corner {
            column: moved(corner.column, from.column, to.column, LAST_COLUMN),
            row: moved(corner.row, from.row, to.row, LAST_ROW),
        };
        Self { first: corner(self.first), last: self.last.map(corner) }
    }
}

impl fmt::Display for Reference {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let dollar = |is_fixed| if is_fixed { "$" } else { "" };
        for (separator, corner) in ["", ":"].into_iter().zip([self.first].into_iter().chain(self.last)) {
            out.write_str(separator)?;
            corner
                .column
                .map_or(Ok(()), |(column, is_fixed)| write!(out, "{}{}", dollar(is_fixed), column_name(column)))?;
            corner.row.map_or(Ok(()), |(row, is_fixed)| write!(out, "{}{row}", dollar(is_fixed)))?;
        }
        Ok(())
    }
}
