//! A number as people write it, and what it is worth under each decimal mark.

use serde::Deserialize;

/// Each with its sign, so that "TL" and "₺" are one unit.
const UNITS: [(&str, char); 12] = [
    ("₺", '₺'),
    ("TL", '₺'),
    ("TRY", '₺'),
    ("$", '$'),
    ("USD", '$'),
    ("€", '€'),
    ("EUR", '€'),
    ("£", '£'),
    ("GBP", '£'),
    ("¥", '¥'),
    ("CHF", 'F'),
    ("%", PERCENT),
];
pub(super) const PERCENT: char = '%';
/// A double holds no more, so a longer run of digits is a code.
const MOST_DIGITS: usize = 15;
const SHORTEST_PHONE_NUMBER: usize = 9;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
pub(super) enum Decimal {
    #[serde(rename = ".")]
    Point,
    #[serde(rename = ",")]
    Comma,
}

#[derive(Debug, PartialEq)]
pub(super) struct Number {
    /// At least one of these two is there.
    pub with_point: Option<f64>,
    pub with_comma: Option<f64>,
    pub unit: Option<char>,
    /// As a number it would lose digits.
    pub is_code: bool,
}

impl Number {
    pub fn parse(text: &str) -> Option<Self> {
        if let Some(number) = Self::parse_plain(text) {
            return Some(number);
        }
        // Most texts have no digit, and a minus between digits is a date's.
        let digits = text.trim_matches(|letter: char| !letter.is_ascii_digit());
        if digits.is_empty() || (digits.contains('-') && !digits.contains(['e', 'E'])) {
            return None;
        }
        let is_bare =
            text.starts_with(|it: char| it.is_ascii_digit()) && text.ends_with(|it: char| it.is_ascii_digit());
        let (digits, sign, unit) = if is_bare { (text, 1.0, None) } else { without_signs(text)? };
        let divisor = sign * if unit == Some(PERCENT) { 100.0 } else { 1.0 };
        let is_whole = digits.bytes().all(|byte| byte.is_ascii_digit());
        let with_point = value(digits, b'.', b',').map(|value| value / divisor);
        let with_comma = if is_whole { with_point } else { value(digits, b',', b'.').map(|value| value / divisor) };
        let is_phone =
            text.starts_with('+') && digits.bytes().filter(u8::is_ascii_digit).count() >= SHORTEST_PHONE_NUMBER;
        let has_zeros_in_front = is_bare && digits.len() > 1 && digits.starts_with('0');
        let is_code = is_whole && (has_zeros_in_front || is_phone || digits.len() > MOST_DIGITS);
        with_point.or(with_comma).map(|_| Self { with_point, with_comma, unit, is_code })
    }

    /// The quick way for the commonest: a few digits, perhaps with one mark that can't be for thousands.
    fn parse_plain(text: &str) -> Option<Self> {
        let (mut digits, mut mark) = (0, None);
        for (at, byte) in text.bytes().enumerate() {
            match byte {
                b'0'..=b'9' if text.len() <= MOST_DIGITS => digits = digits * 10 + u64::from(byte - b'0'),
                b'.' | b',' if mark.is_none() => mark = Some((byte, text.len() - at - 1)),
                _ => return None,
            }
        }
        let (mark, places) = mark.map_or((None, 0), |(mark, places)| (Some(mark), places));
        // Both numbers are exact, so the quotient is the nearest double.
        let value = Some(digits as f64 / 10_u64.checked_pow(places as u32)? as f64);
        let is_plain =
            text.starts_with(|first| ('1'..='9').contains(&first)) && places != 3 && (mark.is_none() || places > 0);
        let (with_point, with_comma) = (value.filter(|_| mark != Some(b',')), value.filter(|_| mark != Some(b'.')));
        is_plain.then_some(Self { with_point, with_comma, unit: None, is_code: false })
    }

    pub fn with(&self, decimal: Decimal) -> Option<f64> {
        if decimal == Decimal::Point { self.with_point } else { self.with_comma }
    }
}

/// Takes off one minus, in any of the places where accountants put it, and one unit.
fn without_signs(mut text: &str) -> Option<(&str, f64, Option<char>)> {
    let (mut sign, mut unit) = (None, None);
    loop {
        let in_brackets = || text.strip_prefix('(')?.strip_suffix(')');
        let negative = text.strip_prefix(['-', '−', '–']).or_else(|| text.strip_suffix('-')).or_else(in_brackets);
        let signed = negative.map(|rest| (rest, -1.0)).or_else(|| Some((text.strip_prefix('+')?, 1.0)));
        if let Some((rest, own)) = signed.filter(|_| sign.is_none()) {
            (text, sign) = (rest.trim(), Some(own));
        } else if let Some((rest, own)) = without_unit(text).filter(|_| unit.is_none()) {
            (text, unit) = (rest.trim(), Some(own));
        } else {
            return (!text.is_empty()).then_some((text, sign.unwrap_or(1.0), unit));
        }
    }
}

fn without_unit(text: &str) -> Option<(&str, char)> {
    UNITS.iter().find_map(|&(name, unit)| {
        let is_name = |part: &str| part.eq_ignore_ascii_case(name);
        let after = text.split_at_checked(name.len()).filter(|(start, _)| is_name(start)).map(|(_, rest)| rest);
        let before = || text.split_at_checked(text.len().checked_sub(name.len())?).filter(|(_, end)| is_name(end));
        Some((after.or_else(|| Some(before()?.0))?, unit))
    })
}

/// `None` unless every thousands mark has three digits after it.
fn value(text: &str, decimal: u8, thousands: u8) -> Option<f64> {
    let (whole, fraction) = text.split_once(char::from(decimal)).unwrap_or((text, ""));
    let is_digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    // Only with a sign is it an exponent: "12E4" is more often a code.
    let (digits, exponent) = fraction.split_once(['e', 'E']).map_or((fraction, None), |(it, rest)| (it, Some(rest)));
    let is_exponent =
        |text: &str| text.strip_prefix(['+', '-']).is_some_and(|rest| !rest.is_empty() && is_digits(rest));
    if !is_digits(digits) || !exponent.is_none_or(is_exponent) || (digits.is_empty() && whole.len() < text.len()) {
        return None;
    }
    if is_digits(whole) && (decimal == b'.' || fraction.is_empty()) {
        return text.parse().ok();
    }
    let is_mark =
        |letter: char| letter == char::from(thousands) || matches!(letter, ' ' | '\u{a0}' | '\u{202f}' | '\'' | '’');
    let mut groups = whole.split(is_mark);
    let is_first = |first: &str| (1..=3).contains(&first.len()) && is_digits(first) && !first.starts_with('0');
    let is_grouped = groups.next().is_some_and(is_first) && groups.all(|it| it.len() == 3 && is_digits(it));
    if !is_digits(whole) && !is_grouped {
        return None;
    }
    format!("{}.{fraction}", whole.replace(is_mark, "")).parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_spelling_has_its_readings() {
        let cases = [
            ("12", Some(12.0), Some(12.0)),
            ("1234567.89", Some(1234567.89), None),
            ("75,1", None, Some(75.1)),
            ("1.250", Some(1.25), Some(1250.0)),
            ("0.250", Some(0.25), None),
            ("1250.500", Some(1250.5), None),
            ("1.250,50 TL", None, Some(1250.5)),
            ("-₺1.250,50", None, Some(-1250.5)),
            ("$(1,250.50)", Some(-1250.5), None),
            ("1 250,5-", None, Some(-1250.5)),
            ("1'250.5", Some(1250.5), None),
            ("%12,5", None, Some(0.125)),
            ("1,5E+3", None, Some(1500.0)),
            (".5", Some(0.5), None),
        ];
        for (text, with_point, with_comma) in cases {
            let number = Number::parse(text).unwrap();
            assert_eq!(
                (number.with_point, number.with_comma, number.is_code),
                (with_point, with_comma, false),
                "{text}"
            );
        }
        for text in ["", "-", "1.2.3", "12E4", "12 adet", "--1", "1,", "2026-01-31", "0532 123 45 67", "inf", "$€1"] {
            assert_eq!(Number::parse(text), None, "{text}");
        }
        for text in ["06100", "86900000000000001", "+905321234567"] {
            assert!(Number::parse(text).unwrap().is_code, "{text}");
        }
    }
}
