//! Finds files by parts of their paths, as a person types them.

use std::collections::VecDeque;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use crate::{Folder, Place};

/// It runs at every keystroke, so the far end of a vast folder is left out.
const MOST_VISITED: usize = 50_000;

/// Lower case without accents, so that "sozlesme" finds "Sözleşme" and "isik" finds "IŞIK".
pub fn plain_letters(text: &str) -> String {
    let letters = text.nfd().filter(|letter| !is_combining_mark(*letter));
    letters.flat_map(char::to_lowercase).map(|letter| if letter == 'ı' { 'i' } else { letter }).collect()
}

impl Folder {
    /// Up to `most` files whose paths hold all the words, nearest to the top first.
    pub fn find(&self, words: &str, most: usize) -> Vec<Place> {
        let words = plain_letters(words);
        let (mut found, mut visited, mut pending) = (Vec::new(), 0, VecDeque::from([Place::default()]));
        while let Some(folder) = pending.pop_front().filter(|_| found.len() < most && visited < MOST_VISITED) {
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
