//! Decides from all of a column's values what it holds, and reads them so.

use std::borrow::Cow;

use super::Value;
use super::date::{Date, Order};
use super::grid::{Cell, quote};
use super::number::{Decimal, Number, PERCENT};
use crate::collation::folded;

/// As `folded` gives them. Anything that starts with `#` is a spreadsheet's error, and counts too.
const NO_VALUE: [&str; 15] =
    ["-", "--", "—", "–", "?", "n/a", "na", "n.a.", "nan", "null", "none", "nil", "yok", "boş", "bilinmiyor"];
const MOST_NAMED: usize = 4;

/// What speaks for each of two readings. Each holds the first such value.
#[derive(Clone, Default)]
pub(super) struct Evidence {
    pub only_first: Option<String>,
    pub only_second: Option<String>,
    pub either: Option<String>,
}

impl Evidence {
    fn weigh<T: PartialEq>(&mut self, text: &str, first: Option<T>, second: Option<T>) {
        let side = match (first, second) {
            (first, second) if first == second => return,
            (Some(_), None) => &mut self.only_first,
            (None, _) => &mut self.only_second,
            (Some(_), Some(_)) => &mut self.either,
        };
        side.get_or_insert_with(|| quote(text));
    }

    pub fn join<'a>(all: impl Iterator<Item = &'a Self>) -> Self {
        all.fold(Self::default(), |sum, own| Self {
            only_first: sum.only_first.or_else(|| own.only_first.clone()),
            only_second: sum.only_second.or_else(|| own.only_second.clone()),
            either: None,
        })
    }

    /// The one reading that something speaks for.
    pub fn verdict<T>(&self, [first, second]: [T; 2]) -> Option<T> {
        match (&self.only_first, &self.only_second) {
            (Some(_), None) => Some(first),
            (None, Some(_)) => Some(second),
            _ => None,
        }
    }
}

#[derive(Clone, Default)]
pub(super) struct Survey {
    numbers: usize,
    dates: usize,
    words: usize,
    has_code: bool,
    units: Vec<char>,
    has_plain_number: bool,
    /// For a decimal point, then a comma.
    pub decimal: Evidence,
    /// For the day first, then the month.
    pub order: Evidence,
    pub has_dotted_dates: bool,
    pub has_short_years: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Text,
    Numbers,
    Dates,
}

impl Survey {
    pub fn add(&mut self, cell: Cell<'_>) {
        match cell {
            Cell::Empty => {}
            Cell::Number(_) => self.numbers += 1,
            Cell::Date(_) => self.dates += 1,
            Cell::Bool(_) => self.words += 1,
            Cell::Text(text) => self.add_text(text),
        }
    }

    fn add_text(&mut self, text: &str) {
        if let Some(number) = Number::parse(text) {
            self.numbers += 1;
            self.has_code |= number.is_code;
            self.has_plain_number |= number.unit.is_none() && number.with_point != Some(0.0);
            self.units.extend(number.unit.filter(|unit| !self.units.contains(unit)));
            self.decimal.weigh(text, number.with_point, number.with_comma);
        } else if let Some(date) = Date::parse(text) {
            self.dates += 1;
            self.has_dotted_dates |= date.has_dots;
            self.has_short_years |= date.has_short_year;
            self.order.weigh(text, date.day_first, date.month_first);
        } else if !says_no_value(text) {
            self.words += 1;
        }
    }

    /// The counts of one column in several files. Each file keeps its own evidence.
    pub fn sum<'a>(all: impl Iterator<Item = &'a Self>) -> Self {
        all.fold(Self::default(), |mut sum, own| {
            (sum.numbers, sum.dates, sum.words) =
                (sum.numbers + own.numbers, sum.dates + own.dates, sum.words + own.words);
            sum.has_code |= own.has_code;
            sum.has_plain_number |= own.has_plain_number;
            sum.units.extend(own.units.iter().filter(|unit| !sum.units.contains(unit)).collect::<Vec<_>>());
            sum
        })
    }

    /// Also gives what has to be said of that.
    pub fn kind(&self) -> (Kind, Option<&'static str>) {
        let is_most = |own: usize| own > 0 && 3 * own >= 2 * (self.numbers + self.dates + self.words);
        let is_percent = self.units.contains(&PERCENT);
        match () {
            () if is_most(self.dates) => (Kind::Dates, None),
            () if self.has_code && is_most(self.numbers) => (
                Kind::Text,
                Some(
                    "stays text, as some of it has leading zeros or too many digits. Convert it before you add or compare it",
                ),
            ),
            () if self.has_code => (Kind::Text, None),
            () if is_most(self.numbers) && (self.units.len() > 1 || (is_percent && self.has_plain_number)) => (
                Kind::Text,
                Some("stays text, as its amounts are in different currencies or units. Don't add them up as they are"),
            ),
            () if is_most(self.numbers) => {
                (Kind::Numbers, is_percent.then_some("holds percentages, as fractions: 12% is 0.12"))
            }
            () if 4 * (self.numbers + self.dates) >= self.words.max(1) => (
                Kind::Text,
                Some("stays text, as it mixes words, numbers or dates. Don't add it up or compare it as it is"),
            ),
            () => (Kind::Text, None),
        }
    }
}

#[derive(Clone, Copy)]
pub(super) enum Reading {
    Text,
    Numbers(Decimal),
    Dates(Order),
}

impl Reading {
    /// The error is what a cell that doesn't fit becomes.
    pub fn read(self, cell: Cell<'_>) -> Result<Value<'_>, Value<'_>> {
        let fitting = match (self, cell) {
            (_, Cell::Empty) => Some(Value::Null),
            (Self::Text, Cell::Number(_)) => Some(Value::Text(cell.to_string().into())),
            (Self::Text, _) | (Self::Numbers(_), Cell::Number(_)) | (Self::Dates(_), Cell::Date(_)) => {
                Some(cell.into())
            }
            (Self::Numbers(decimal), Cell::Text(text)) => {
                Number::parse(text).and_then(|it| it.with(decimal)).map(Value::Number)
            }
            (Self::Dates(order), Cell::Text(text)) => Date::parse(text).and_then(|it| it.with(order)).map(Value::Text),
            _ => None,
        };
        fitting.ok_or_else(|| {
            if matches!(cell, Cell::Text(text) if says_no_value(text)) { Value::Null } else { cell.into() }
        })
    }
}

impl<'a> From<Cell<'a>> for Value<'a> {
    fn from(cell: Cell<'a>) -> Self {
        match cell {
            Cell::Empty => Self::Null,
            Cell::Text(text) | Cell::Date(text) => Self::Text(Cow::Borrowed(text)),
            Cell::Number(number) => Self::Number(number),
            Cell::Bool(is_true) => Self::Bool(is_true),
        }
    }
}

/// The cells of a column that are not of its kind.
#[derive(Clone, Default)]
pub(super) struct Strays {
    count: usize,
    first: Vec<String>,
}

impl Strays {
    pub fn add(&mut self, row: u32, cell: Cell<'_>, value: &Value<'_>) {
        self.count += 1;
        if self.first.len() < MOST_NAMED {
            let fate = if *value == Value::Null { "now null" } else { "left as it is" };
            self.first.push(format!("{} in row {row} ({fate})", quote(&cell.to_string())));
        }
    }

    pub fn note(&self, column: &str, reading: Reading) -> Option<String> {
        let kind = if matches!(reading, Reading::Dates(_)) { "dates" } else { "numbers" };
        let more = if self.count > self.first.len() {
            format!(", and {} more", self.count - self.first.len())
        } else {
            String::new()
        };
        (self.count > 0).then(|| format!("{} holds {kind}, but for {}{more}.", quote(column), self.first.join(", ")))
    }
}

fn says_no_value(text: &str) -> bool {
    let is_error = text.starts_with('#') && !text.contains(|letter: char| letter.is_lowercase() || letter == ' ');
    let first = text.bytes().next().map(|byte| byte.to_ascii_lowercase());
    let is_named = || NO_VALUE.iter().any(|word| word.bytes().next() == first && folded(text).eq(word.chars()));
    text.len() <= 12 && ((is_error && text.ends_with(['!', '?', 'A', 'K', '#'])) || is_named())
}
