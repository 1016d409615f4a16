//! SQLite's text functions, made to know letters beyond ASCII.

use rusqlite::Connection;
use rusqlite::functions::{Context, FunctionFlags};
use rusqlite::types::ValueRef;

use crate::collation::{Collation, collator, folded};
use crate::link::Result;

pub(super) fn register(db: &Connection) -> Result<()> {
    let flags = FunctionFlags::SQLITE_UTF8 | FunctionFlags::SQLITE_DETERMINISTIC;
    let is_turkish = |call: &Context<'_>| call.len() > 1 && text(call, 1).is_some_and(|it| it.starts_with("tr"));
    for count in [1, 2] {
        db.create_scalar_function("upper", count, flags, move |call| {
            Ok(text(call, 0).map(|text| if is_turkish(call) { text.replace('i', "İ") } else { text }.to_uppercase()))
        })?;
        db.create_scalar_function("lower", count, flags, move |call| {
            let text = text(call, 0).map(|text| if is_turkish(call) { text.replace('I', "ı") } else { text });
            Ok(text.map(|text| text.replace('İ', "i").to_lowercase()))
        })?;
        db.create_scalar_function("like", count + 1, flags, |call| {
            let escape = (call.len() > 2).then(|| text(call, 2)?.chars().next()).flatten();
            Ok(text(call, 0).zip(text(call, 1)).map(|(pattern, text)| is_like(&pattern, &text, escape)))
        })?;
    }
    db.create_scalar_function("fold", 1, flags, |call| {
        Ok(text(call, 0).map(|it| folded(it.trim()).collect::<String>()))
    })?;
    for name in ["en", "tr"] {
        let collator = collator(Collation { is_turkish: name == "tr", ..Collation::default() })?;
        db.create_collation(name, move |one, other| collator.compare(one, other))?;
    }
    Ok(db.create_collation("nocase", |one, other| folded(one).cmp(folded(other)))?)
}

fn text(call: &Context<'_>, argument: usize) -> Option<String> {
    match call.get_raw(argument) {
        ValueRef::Null => None,
        ValueRef::Integer(number) => Some(number.to_string()),
        ValueRef::Real(number) => Some(number.to_string()),
        ValueRef::Text(bytes) | ValueRef::Blob(bytes) => Some(String::from_utf8_lossy(bytes).into_owned()),
    }
}

#[derive(PartialEq)]
enum Part {
    AnyRun,
    AnyLetter,
    Letter(char),
}

fn is_like(pattern: &str, text: &str, escape: Option<char>) -> bool {
    let (mut parts, mut letters) = (Vec::new(), folded(pattern));
    while let Some(letter) = letters.next() {
        parts.push(match letter {
            _ if Some(letter) == escape => Part::Letter(letters.next().unwrap_or(letter)),
            '%' => Part::AnyRun,
            '_' => Part::AnyLetter,
            _ => Part::Letter(letter),
        });
    }
    // At a mismatch only the last `%` has to take one more letter, so the time stays within the two lengths' product.
    let (text, mut at, mut part, mut retry) = (folded(text).collect::<Vec<_>>(), 0, 0, None);
    while at < text.len() {
        match (parts.get(part), retry) {
            (Some(Part::AnyRun), _) => (part, retry) = (part + 1, Some((part + 1, at))),
            (Some(own), _) if *own == Part::AnyLetter || *own == Part::Letter(text[at]) => {
                (part, at) = (part + 1, at + 1)
            }
            (_, Some((after, from))) => (part, at, retry) = (after, from + 1, Some((after, from + 1))),
            (_, None) => return false,
        }
    }
    parts[part..].iter().all(|part| *part == Part::AnyRun)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn like_agrees_with_sqlites_own_on_ascii() {
        let (db, mut chance) = (Connection::open_in_memory().unwrap(), fastrand::Rng::with_seed(1));
        let mut word = |letters: &str| -> String {
            (0..chance.usize(..7)).map(|_| chance.choice(letters.as_bytes()).copied().unwrap() as char).collect()
        };
        for _ in 0..3000 {
            let (pattern, text) = (word("aAb%_"), word("aAb_"));
            let expected: bool = db.query_row("SELECT ? LIKE ?", [&text, &pattern], |row| row.get(0)).unwrap();
            assert_eq!(is_like(&pattern, &text, None), expected, "{text} LIKE {pattern}");
        }
        assert!(is_like("ışık 5!%", "IŞIK 5%", Some('!')) && !is_like("5!%", "55", Some('!')));
    }
}
