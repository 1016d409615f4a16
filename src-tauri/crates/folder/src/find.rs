//! Finds files by parts of their paths, as a person types them.

use std::collections::VecDeque;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use crate::{Folder, Place};

/// It runs at every keystroke, so the far end of a vast folder is left out.
const MOST_VISITED: usize = 50_000;
const MOST_MENTIONS: usize = 20;

/// Lower case without accents, so that "sozlesme" finds "Sözleşme" and "isik" finds "IŞIK".
pub fn plain_letters(text: &str) -> String {
    let letters = text.nfd().filter(|letter| !is_combining_mark(*letter));
    letters.flat_map(char::to_lowercase).map(|letter| if letter == 'ı' { 'i' } else { letter }).collect()
}

impl Folder {
    /// Up to `most` files whose paths hold all the words, nearest to the top first.
    pub fn find(&self, words: &str, most: usize) -> Vec<Place> {
        self.find_below(&Place::default(), words, most, MOST_VISITED)
    }

    /// The files that a text names after an `@`, by their paths or names, with or without their endings.
    pub fn mentioned(&self, text: &str) -> Vec<Place> {
        let is_mention = |(at, _): &(usize, _)| !text[..*at].ends_with(|before: char| before.is_alphanumeric());
        let named = |(at, _): (usize, _)| {
            let typed = plain_letters(text[at + 1..].lines().next()?);
            let fit = |place: &Place| {
                let path = plain_letters(&place.to_string());
                let name = path.rsplit('/').next()?;
                let is_typed = |own: &&str| {
                    let rest = typed.strip_prefix(own).map(|rest| rest.strip_prefix('.').unwrap_or(rest));
                    !own.is_empty() && rest.is_some_and(|rest| !rest.starts_with(char::is_alphanumeric))
                };
                [&*path, name, name.rsplit_once('.').map_or(name, |(stem, _)| stem)]
                    .into_iter()
                    .find(is_typed)
                    .map(str::len)
            };
            let first_word = typed.split(|letter: char| !letter.is_alphanumeric()).next()?;
            let found = self.find(first_word, MOST_VISITED).into_iter().rev();
            found
                .filter_map(|place| Some((fit(&place)?, place)))
                .max_by_key(|(length, _)| *length)
                .map(|(_, place)| place)
        };
        text.match_indices('@').filter(is_mention).take(MOST_MENTIONS).filter_map(named).collect()
    }

    pub(crate) fn find_below(&self, top: &Place, words: &str, most: usize, most_visited: usize) -> Vec<Place> {
        let words = plain_letters(words);
        let (mut found, mut visited, mut pending) = (Vec::new(), 0, VecDeque::from([top.clone()]));
        while let Some(folder) = pending.pop_front().filter(|_| found.len() < most && visited < most_visited) {
            for (place, kind) in self.children(&folder).unwrap_or_default() {
                visited += 1;
                if kind.is_dir() && !self.is_machine_made(&place) {
                    pending.push_back(place);
                } else if kind.is_file() && found.len() < most {
                    let path = plain_letters(&place.to_string());
                    found.extend(words.split_whitespace().all(|word| path.contains(word)).then_some(place));
                }
            }
        }
        found
    }
}
