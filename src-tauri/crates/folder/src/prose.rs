//! Finds a phrase in a document's text, where the layout may have broken it.

use std::ops::Range;

use regex::bytes::Regex;

/// A match may run on into so many further lines, and so many bytes. Without a bound, `a.*b` would match anywhere.
const FURTHER_LINES: usize = 2;
const LONGEST_BROKEN_MATCH: usize = 200;
/// How a reading marks what is proposed or struck out.
const MARKS: [&str; 3] = ["[+", "+]", "~~"];

/// For each line in which a match starts: its number, the text in which it was found, and the match.
pub(crate) fn matches<'a>(
    text: &'a str,
    pattern: &'a Regex,
) -> impl Iterator<Item = Option<(u64, String, Range<usize>)>> + 'a {
    let mut lines = text.lines();
    let each = std::iter::from_fn(move || Some((lines.next()?, lines.clone())));
    (1..).zip(each).map(move |(number, (line, later))| {
        let find = |text: &str| pattern.find(text.as_bytes()).map(|found| found.range());
        if let Some(found) = find(line) {
            return Some((number, line.to_owned(), found));
        }
        let own = flowed(line);
        if let Some(found) = find(&own) {
            return Some((number, own, found));
        }
        let later: Vec<_> =
            later.filter(|line| !line.starts_with("[Page ")).take(FURTHER_LINES).map(start_of).collect();
        // A hyphen at a line's end may divide a word, or belong to it.
        let has_hyphen = [&own].into_iter().chain(&later).any(|line| line.ends_with('-'));
        [true, false].into_iter().take(1 + usize::from(has_hyphen)).find_map(|keeps_hyphens| {
            let whole = later.iter().fold(own.clone(), |so_far, next| match so_far.strip_suffix('-') {
                Some(word) if word.ends_with(char::is_alphanumeric) => {
                    [if keeps_hyphens { &so_far } else { word }, next].concat()
                }
                _ => format!("{so_far} {next}"),
            });
            let from = whole.floor_char_boundary(own.len().saturating_sub(LONGEST_BROKEN_MATCH));
            let found = pattern.find_at(whole.as_bytes(), from)?.range();
            (found.start + 1 < own.len() && found.len() <= LONGEST_BROKEN_MATCH).then_some((number, whole, found))
        })
    })
}

fn start_of(line: &str) -> String {
    flowed(&line[..line.floor_char_boundary(2 * LONGEST_BROKEN_MATCH)])
}

/// With single plain spaces, plain hyphens and quotes, and as it reads once proposed changes are accepted.
fn flowed(line: &str) -> String {
    let mut text = line.replace("\\n", " ");
    while let Some((start, end)) =
        text.find("[-").and_then(|start| Some((start, start + 2 + text[start + 2..].find("-]")?)))
    {
        text.replace_range(start..end + 2, "");
    }
    for mark in MARKS.into_iter().filter(|mark| line.contains(mark)) {
        text = text.replace(mark, "");
    }
    let mut flowed = String::with_capacity(text.len());
    for letter in text.trim().chars() {
        match letter {
            _ if letter.is_whitespace() => flowed.extend((!flowed.ends_with(' ')).then_some(' ')),
            '\u{ad}' | '\u{200b}' | '\u{feff}' => {}
            '\u{2010}' | '\u{2011}' => flowed.push('-'),
            '‘' | '’' => flowed.push('\''),
            _ => flowed.push(letter),
        }
    }
    if text.trim_end().ends_with('\u{ad}') { flowed + "-" } else { flowed }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_phrase_is_found_once_where_it_starts_however_it_is_broken() {
        let text = "in a case of force\n[Page 2]\nma-\njeure.\nforce\u{a0} majeure\nforce [-minor-][+majeure+]\nforce\nof majeure\nnon-\nprofit";
        let lines =
            |pattern| matches(text, &Regex::new(pattern).unwrap()).flatten().map(|(line, ..)| line).collect::<Vec<_>>();
        assert_eq!((lines("force majeure"), lines("non-profit"), lines("profit")), (vec![1, 5, 6], vec![9], vec![10]));
    }
}
