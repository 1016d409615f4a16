//! Divides a formula into tokens, whose texts together are the formula again.

use super::Reference;
use super::functions::bare;

const ERRORS: &str = "#REF! #N/A #VALUE! #DIV/0! #NAME? #NUM! #NULL! #SPILL! #CALC! #GETTING_DATA";

#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::book) enum Kind<'a> {
    Reference(Reference),
    Name(&'a str),
    /// Its name without `_xlfn.`. The token ends in the opening parenthesis.
    Function(&'a str),
    /// `selection` is in its brackets. Inside a table, the name may be left out.
    Table {
        name: &'a str,
        selection: &'a str,
    },
    Literal,
    Open,
    Close,
    Comma,
    Operator,
    Space,
    Broken,
}

#[derive(Clone, Copy, Debug)]
pub(in crate::book) struct Token<'a> {
    pub kind: Kind<'a>,
    pub text: &'a str,
    /// The start of the text that names a sheet, with its `!`.
    pub prefix: &'a str,
    /// The nearest function around it, or nothing, and which of its arguments it is in, from 0.
    pub call: (&'a str, usize),
}

impl Token<'_> {
    /// It is in another workbook.
    pub fn is_outside(&self) -> bool {
        self.prefix.contains('[')
    }

    /// The first and the last of the sheets that it names, which mostly are the same.
    pub fn sheets(&self) -> Option<(String, String)> {
        let written = self.prefix.strip_suffix('!').filter(|_| !self.is_outside())?;
        let quoted = written.strip_prefix('\'').and_then(|rest| rest.strip_suffix('\''));
        let names = quoted.map_or(written.to_owned(), |inner| inner.replace("''", "'"));
        let (first, last) = names.split_once(':').unwrap_or((&names, &names));
        Some((first.to_owned(), last.to_owned()))
    }
}

pub(in crate::book) fn tokens(formula: &str) -> Vec<Token<'_>> {
    let (mut tokens, mut calls, mut rest) = (Vec::new(), Vec::<(&str, usize)>::new(), formula);
    while !rest.is_empty() {
        let prefix = &rest[..prefix_length(rest).unwrap_or(0)];
        let (kind, length) = match next(&rest[prefix.len()..]) {
            (Kind::Open | Kind::Close | Kind::Comma | Kind::Operator | Kind::Space, _) if !prefix.is_empty() => {
                (Kind::Broken, 0)
            }
            other => other,
        };
        let call = calls.last().copied().unwrap_or_default();
        match kind {
            Kind::Function(name) => calls.push((name, 0)),
            Kind::Open => calls.push(call),
            Kind::Close => drop(calls.pop()),
            Kind::Comma => calls.last_mut().into_iter().for_each(|(_, argument)| *argument += 1),
            _ => {}
        }
        let (text, after) = rest.split_at(prefix.len() + length);
        tokens.push(Token { kind, text, prefix, call });
        rest = after;
    }
    tokens
}

fn next(text: &str) -> (Kind<'_>, usize) {
    if let Some((reference, length)) = Reference::at_start_of(text) {
        return (Kind::Reference(reference), length);
    }
    let whole = |kind, length: Option<usize>| length.map_or((Kind::Broken, text.len()), |length| (kind, length));
    let Some(first) = text.chars().next() else { return (Kind::Broken, 0) };
    match first {
        '"' => whole(Kind::Literal, quoted_length(text)),
        '{' => whole(Kind::Literal, array_length(text)),
        '(' => (Kind::Open, 1),
        ')' => (Kind::Close, 1),
        ',' => (Kind::Comma, 1),
        '#' => match ERRORS
            .split(' ')
            .find(|error| text.get(..error.len()).is_some_and(|own| own.eq_ignore_ascii_case(error)))
        {
            // A reference to a deleted sheet reads #REF!A1.
            Some(error) => {
                (Kind::Literal, error.len() + Reference::at_start_of(&text[error.len()..]).map_or(0, |(_, more)| more))
            }
            None => (Kind::Operator, 1),
        },
        '0'..='9' | '.' => {
            let length = number_length(text);
            (if text[..length].parse::<f64>().is_ok() { Kind::Literal } else { Kind::Broken }, length)
        }
        _ if ["<>", "<=", ">="].iter().any(|pair| text.starts_with(pair)) => (Kind::Operator, 2),
        _ if "+-*/^&=<>%:@".contains(first) => (Kind::Operator, 1),
        _ if first.is_whitespace() => (Kind::Space, text.len() - text.trim_start().len()),
        _ => {
            let (word, rest) = text.split_at(word_length(text));
            match rest.chars().next() {
                Some('[') => bracketed_length(rest).map_or((Kind::Broken, text.len()), |length| {
                    (Kind::Table { name: word, selection: &rest[..length] }, word.len() + length)
                }),
                _ if word.is_empty() => (Kind::Broken, first.len_utf8()),
                Some('(') => (Kind::Function(bare(word)), word.len() + 1),
                _ if ["TRUE", "FALSE"].iter().any(|truth| truth.eq_ignore_ascii_case(word)) => {
                    (Kind::Literal, word.len())
                }
                _ => (Kind::Name(word), word.len()),
            }
        }
    }
}

fn prefix_length(text: &str) -> Option<usize> {
    let length = if text.starts_with('\'') {
        quoted_length(text)?
    } else {
        let book = if text.starts_with('[') { text.find(']')? + 1 } else { 0 };
        let first = book + word_length(&text[book..]);
        let is_span = text[first..].starts_with(':') && Reference::at_start_of(text).is_none();
        if is_span { first + 1 + word_length(&text[first + 1..]) } else { first }
    };
    (length > 0 && text[length..].starts_with('!')).then_some(length + 1)
}

fn word_length(text: &str) -> usize {
    let is_inside = |letter: char| {
        letter.is_alphanumeric() || "_.\\?".contains(letter) || !letter.is_ascii() && !letter.is_whitespace()
    };
    text.len() - text.trim_start_matches(is_inside).len()
}

/// Up to the closing quote, which is doubled inside.
fn quoted_length(text: &str) -> Option<usize> {
    let (quote, mut done) = (text.chars().next()?, 1);
    loop {
        done += text[done..].find(quote)? + 1;
        if !text[done..].starts_with(quote) {
            return Some(done);
        }
        done += 1;
    }
}

fn array_length(text: &str) -> Option<usize> {
    let mut done = 0;
    loop {
        done += text[done..].find(['"', '}'])?;
        if text[done..].starts_with('}') {
            return Some(done + 1);
        }
        done += quoted_length(&text[done..])?;
    }
}

fn bracketed_length(text: &str) -> Option<usize> {
    let (mut depth, mut letters) = (0, text.char_indices());
    while let Some((at, letter)) = letters.next() {
        match letter {
            '\'' => drop(letters.next()),
            '[' => depth += 1,
            ']' if depth == 1 => return Some(at + 1),
            ']' => depth -= 1,
            _ => {}
        }
    }
    None
}

fn number_length(text: &str) -> usize {
    let rest = text.trim_start_matches(|letter: char| letter.is_ascii_digit() || letter == '.');
    let exponent = rest.strip_prefix(['E', 'e']).map(|rest| rest.strip_prefix(['+', '-']).unwrap_or(rest));
    let exponent = exponent.filter(|digits| digits.starts_with(|digit: char| digit.is_ascii_digit()));
    text.len() - exponent.map_or(rest, |digits| digits.trim_start_matches(|digit: char| digit.is_ascii_digit())).len()
}
