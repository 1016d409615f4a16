//! Values as Excel shows them in US English.

use ssfmt::date_serial::{date_to_serial, serial_to_date};
use ssfmt::{DateSystem, FormatOptions, NumberFormat};

use super::{Book, Cell, Value};

const SECONDS_PER_DAY: f64 = 86_400.0;

fn system(is_1904: bool) -> DateSystem {
    if is_1904 { DateSystem::Date1904 } else { DateSystem::Date1900 }
}

/// A number format, parsed.
pub(super) struct Format {
    pub code: String,
    parsed: Option<NumberFormat>,
    pub is_date: bool,
    /// It says something that the bare number doesn't: a currency, a unit, a percentage or leading zeros.
    has_meaning: bool,
}

impl Format {
    pub fn new(code: &str) -> Self {
        let parsed = NumberFormat::parse(code).ok().filter(|_| !code.eq_ignore_ascii_case("general") && code != "@");
        let is_date = parsed.as_ref().is_some_and(NumberFormat::is_date_format);
        let sample = parsed.as_ref().map(|format| format.format(1.0, &FormatOptions::default())).unwrap_or_default();
        let bare = sample.trim().trim_end_matches('0').trim_end_matches('.');
        let has_meaning = parsed.is_some() && bare != "1" && !code.contains("E+") && !code.contains('?');
        let has_meaning = has_meaning || sample.contains(|letter: char| !letter.is_ascii() || letter == '$');
        Self { code: code.to_owned(), parsed, is_date, has_meaning }
    }
}

impl Book {
    pub fn shown(&self, cell: &Cell) -> String {
        let options = FormatOptions { date_system: system(self.content.is_1904), ..FormatOptions::default() };
        match (&cell.value, &self.styles.format(cell.style).parsed) {
            (Value::Number(number), Some(format)) => format.format(*number, &options).trim().to_owned(),
            (value, _) => plain(value),
        }
    }

    pub fn is_date(&self, cell: &Cell) -> bool {
        matches!(cell.value, Value::Number(_)) && self.styles.format(cell.style).is_date
    }

    /// For a reader who can't see the sheet: dates in ISO form, and a number's format only where it says something.
    /// The exact number follows where the format rounds it.
    pub fn spelled(&self, cell: &Cell) -> String {
        let format = self.styles.format(cell.style);
        match cell.value {
            Value::Number(days) if format.is_date => {
                let is_duration = ["[h", "[m", "[s", "[H"].iter().any(|elapsed| format.code.contains(elapsed));
                date_text(days, is_duration, self.content.is_1904)
            }
            Value::Number(number) if format.has_meaning => {
                let (shown, exact) = (self.shown(cell), number_text(number));
                let digits =
                    |text: &str| text.replace(|letter: char| !letter.is_ascii_digit(), "").trim_matches('0').to_owned();
                let is_sign_clear = number >= 0.0 || shown.contains('-');
                if digits(&shown) == digits(&exact) && is_sign_clear && !shown.is_empty() {
                    shown
                } else {
                    format!("{shown} ({exact})")
                }
            }
            _ => plain(&cell.value),
        }
    }
}

fn plain(value: &Value) -> String {
    match value {
        Value::Empty => String::new(),
        Value::Number(number) => number_text(*number),
        Value::Text(text) | Value::Error(text) => text.to_string(),
        Value::Truth(truth) => truth.to_string().to_uppercase(),
    }
}

/// Spreadsheets show 15 digits, which hides the error in 0.1 + 0.2.
pub fn number_text(number: f64) -> String {
    let short = number.to_string();
    if short.len() <= 15 {
        return short;
    }
    let rounded: f64 = format!("{number:.14e}").parse().unwrap_or(number);
    if (1e-9..1e21).contains(&rounded.abs()) { rounded.to_string() } else { format!("{rounded:e}") }
}

pub fn date_text(days: f64, is_duration: bool, is_1904: bool) -> String {
    let seconds = (days.abs() * SECONDS_PER_DAY).round() as u64;
    let clock = |seconds: u64| format!("{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
    if is_duration || days < 1.0 {
        return format!("{}{}", if days < 0.0 { "-" } else { "" }, clock(seconds));
    }
    match (serial_to_date((seconds / 86_400) as f64, system(is_1904)).filter(|_| days < 3e6), seconds % 86_400) {
        (None, _) => number_text(days),
        (Some((year, month, day)), 0) => format!("{year:04}-{month:02}-{day:02}"),
        (Some((year, month, day)), time) => format!("{year:04}-{month:02}-{day:02} {}", clock(time)),
    }
}

/// Of an ISO date or time, as Strict files store them.
pub(super) fn day_number(text: &str, is_1904: bool) -> Option<f64> {
    let (date, time) = text.split_once('T').unwrap_or(if text.contains(':') { ("", text) } else { (text, "") });
    let mut days = 0.0;
    if !date.is_empty() {
        let [year, month, day] = date.split('-').map(|part| part.parse().ok()).collect::<Option<Vec<u16>>>()?[..]
        else {
            return None;
        };
        ((1..=12).contains(&month) && year >= 1899).then_some(())?;
        days = if year == 1899 { 0.0 } else { date_to_serial(year.into(), month.into(), day.into(), system(is_1904)) };
    }
    for (part, per_day) in time.trim_end_matches('Z').split_terminator(':').zip([24.0, 1440.0, SECONDS_PER_DAY]) {
        days += part.parse::<f64>().ok()? / per_day;
    }
    Some(days)
}
