//! A date as people write it, and which day it is under each order.

use std::borrow::Cow;
use std::sync::LazyLock;

use jiff::civil;
use regex::Regex;
use serde::Deserialize;

use crate::collation::folded;

/// As `folded` gives them. Three letters are enough, as they tell all months of both languages apart.
const MONTHS: [&str; 2] = [
    "january february march april may june july august september october november december",
    "ocak şubat mart nisan mayis haziran temmuz ağustos eylül ekim kasim aralik",
];
/// A year of two digits below this is in the 2000s.
const CENTURY_TURNS_AT: i16 = 50;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Order {
    Dmy,
    Mdy,
}

#[derive(Debug, PartialEq)]
pub(super) struct Date<'a> {
    /// At least one of these two is there.
    pub day_first: Option<civil::Date>,
    pub month_first: Option<civil::Date>,
    /// No country writes the month first with dots.
    pub has_dots: bool,
    pub has_short_year: bool,
    /// Empty, or from its `T` on.
    time: String,
    /// It is in ISO form already.
    as_it_is: Option<&'a str>,
}

impl<'a> Date<'a> {
    pub fn parse(text: &'a str) -> Option<Self> {
        // A day and a year are two runs of digits, which spares most texts the rest.
        let runs = || text.as_bytes().split(|byte| !byte.is_ascii_digit()).filter(|run| !run.is_empty()).count();
        if !(6..=45).contains(&text.len()) || runs() < 2 {
            return None;
        }
        let only = |day, as_it_is| {
            let (day_first, month_first) = (Some(day), Some(day));
            Self { day_first, month_first, has_dots: false, has_short_year: false, time: String::new(), as_it_is }
        };
        if text.len() == 10 && text.as_bytes()[4] == b'-' {
            return text.parse().ok().map(|day| only(day, Some(text)));
        }
        let (text, time) = split_time(text)?;
        let date = with_numbers(text).or_else(|| {
            let (day, has_short_year) = with_month_name(text)?;
            Some(Self { has_short_year, ..only(day, None) })
        })?;
        Some(Self { time, ..date })
    }

    pub fn with(&self, order: Order) -> Option<Cow<'a, str>> {
        let day = if order == Order::Dmy { self.day_first } else { self.month_first }?;
        Some(self.as_it_is.map_or_else(|| format!("{day}{}", self.time).into(), Into::into))
    }
}

/// Gives what stands before the time, and the time in ISO form. Midnight counts as no time.
fn split_time(text: &str) -> Option<(&str, String)> {
    static TIME: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r"(?i-u)(?:T|,? +)(\d\d?):(\d\d)(?::(\d\d)(?:[.,]\d+)?)? *([ap]m)? *(z|[+-]\d\d:?\d\d)?$";
        Regex::new(pattern).expect("the pattern is fixed")
    });
    let Some(found) = text.contains(':').then(|| TIME.captures(text)).flatten() else {
        return Some((text, String::new()));
    };
    let number = |group| found.get(group).map_or(Some(0), |digits| digits.as_str().parse::<i8>().ok());
    let hour = match found.get(4).map(|half| half.as_str().starts_with(['p', 'P'])) {
        Some(is_afternoon) => number(1)? % 12 + if is_afternoon { 12 } else { 0 },
        None => number(1)?,
    };
    let (time, zone) =
        (civil::Time::new(hour, number(2)?, number(3)?, 0).ok()?, found.get(5).map_or("", |it| it.as_str()));
    let time =
        if time == civil::Time::midnight() && zone.is_empty() { String::new() } else { format!("T{time}{zone}") };
    Some((&text[..found.get(0)?.start()], time))
}

fn with_numbers(text: &str) -> Option<Date<'static>> {
    let mark = text.chars().find(|letter| !letter.is_ascii_digit()).filter(|mark| "./-".contains(*mark))?;
    let mut parts = text.split(mark);
    let (Some(first), Some(second), Some(third), None) = (parts.next(), parts.next(), parts.next(), parts.next())
    else {
        return None;
    };
    let small =
        |text: &str| (text.len() <= 2 && text.bytes().all(|byte| byte.is_ascii_digit())).then(|| text.parse().ok())?;
    let day = |year_text, month, day| civil::Date::new(year(year_text)?, small(month)?, small(day)?).ok();
    let (has_year_first, has_short_year) = (first.len() == 4, first.len() != 4 && third.len() == 2);
    // "1.2.10" is a version or a clause.
    if has_short_year && mark != '/' && (first.len(), second.len()) != (2, 2) {
        return None;
    }
    let (day_first, month_first) = match has_year_first {
        true => (day(first, second, third), day(first, second, third)),
        false => (day(third, second, first), day(third, first, second)),
    };
    let has_dots = mark == '.';
    day_first.or(month_first).map(|_| Date {
        day_first,
        month_first,
        has_dots,
        has_short_year,
        time: String::new(),
        as_it_is: None,
    })
}

/// Such as "31 Ocak 2026", "Jan 31, 2026" or "31-Jan-26", with or without the day of the week.
fn with_month_name(text: &str) -> Option<(civil::Date, bool)> {
    const WEEKDAYS: &str =
        "monday tuesday wednesday thursday friday saturday sunday pazartesi sali çarşamba perşembe cuma cumartesi";
    let text: String = folded(text).collect();
    let starts = |name: &str, word: &str| {
        word.chars().count() >= 3 && (name.starts_with(word) || (!name.is_ascii() && plain(name).starts_with(word)))
    };
    let (mut month, mut numbers) = (None, Vec::new());
    for word in text.split([' ', ',', '.', '-', '/']).filter(|word| !word.is_empty()) {
        let digits = ["st", "nd", "rd", "th"].iter().find_map(|end| word.strip_suffix(end)).unwrap_or(word);
        if !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit()) {
            numbers.push(digits);
        } else if let Some(at) = MONTHS.iter().find_map(|all| all.split(' ').position(|name| starts(name, word))) {
            month.replace(at as i8 + 1).map_or(Some(()), |_| None)?;
        } else if !WEEKDAYS.split(' ').any(|name| starts(name, word)) {
            return None;
        }
    }
    let (day, year_text) = match numbers[..] {
        [year, day] if year.len() == 4 => (day, year),
        [day, year] => (day, year),
        _ => return None,
    };
    Some((civil::Date::new(year(year_text)?, month?, day.parse().ok()?).ok()?, year_text.len() == 2))
}

/// As it is typed without a Turkish keyboard.
fn plain(name: &str) -> String {
    name.replace('ş', "s").replace('ğ', "g").replace('ü', "u").replace('ç', "c")
}

fn year(text: &str) -> Option<i16> {
    let year: i16 = text.bytes().all(|byte| byte.is_ascii_digit()).then(|| text.parse().ok())??;
    match text.len() {
        2 => Some(year + if year < CENTURY_TURNS_AT { 2000 } else { 1900 }),
        4 => Some(year),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_spelling_has_its_readings() {
        let read = |text, order| Date::parse(text)?.with(order).map(Cow::into_owned);
        let one_way = "2026-01-31|2026/1/31|31.01.2026|31/1/26|31-01-2026|31 Ocak 2026|31 OCAK 2026 Cumartesi|31-Jan-26|\
                       Saturday, January 31st, 2026|31.01.2026 00:00";
        for text in one_way.split('|') {
            assert_eq!(read(text, Order::Dmy).as_deref(), Some("2026-01-31"), "{text}");
        }
        assert_eq!(read("1/31/2026 1:05 PM", Order::Mdy).as_deref(), Some("2026-01-31T13:05:00"));
        assert_eq!(read("2026-01-31T09:30:00.5Z", Order::Mdy).as_deref(), Some("2026-01-31T09:30:00Z"));
        assert_eq!(read("3 subat 2026", Order::Mdy).as_deref(), Some("2026-02-03"));
        assert_ne!(read("03/04/2026", Order::Dmy), read("03/04/2026", Order::Mdy));
        for text in ["31.02.2026", "1.2.10", "1.250.000", "Ocak 2026", "12 May Street 2026", "2026-13-01"] {
            assert_eq!(Date::parse(text), None, "{text}");
        }
    }
}
