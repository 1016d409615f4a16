//! Formulas as text: their references, and the form in which a file stores them.

mod functions;
mod reference;
mod tokens;
mod typed;

pub(super) use functions::{SPILLING, is_in, is_known_to_excel, takes_count};
pub(super) use reference::Reference;
pub(super) use tokens::{Kind, Token, tokens};
pub(super) use typed::typed;

use super::{Area, At};

/// Tokens for which `change` gives nothing stay as they are.
pub(super) fn rewritten(formula: &str, mut change: impl FnMut(&Token<'_>) -> Option<String>) -> String {
    let mut new = String::with_capacity(formula.len());
    for token in tokens(formula) {
        new += change(&token).as_deref().unwrap_or(token.text);
    }
    new
}

/// As it reads when it is copied from one cell to another.
pub(super) fn copied(formula: &str, from: At, to: At) -> String {
    rewritten(formula, |token| match token.kind {
        Kind::Reference(reference) => Some(format!("{}{}", token.prefix, reference.copied(from, to))),
        _ => None,
    })
}

/// The formula without the rows of its references, and those references, each with the sheet that it names.
pub fn taken_apart(formula: &str) -> (String, Vec<(Option<String>, Area)>) {
    let mut references = Vec::new();
    let rest = rewritten(formula, |token| {
        let Kind::Reference(reference) = token.kind else { return None };
        let area = reference.area();
        references.push((token.sheets().map(|(first, _)| first), area));
        Some(format!("{}{}:{}", token.prefix, area.left, area.right))
    });
    (rest, references)
}

pub(super) fn without_prefixes(formula: &str) -> String {
    if !formula.contains("_xl") {
        return formula.to_owned();
    }
    rewritten(formula, |token| match token.kind {
        Kind::Function(_) | Kind::Name(_) => {
            Some(format!("{}{}", token.prefix, functions::bare(&token.text[token.prefix.len()..])))
        }
        _ => None,
    })
}

/// What goes before a reference to that sheet, with its `!`.
pub(super) fn sheet_prefix(name: &str) -> String {
    let is_plain = name.chars().all(|letter| letter.is_alphanumeric() || letter == '_')
        && !name.starts_with(|first: char| first.is_numeric())
        && !name.ends_with(|last: char| last.is_numeric() && name.trim_end_matches(char::is_numeric).len() <= 3)
        && !name.chars().all(|letter| "RCrc0123456789".contains(letter));
    if is_plain { format!("{name}!") } else { format!("'{}'!", name.replace('\'', "''")) }
}
