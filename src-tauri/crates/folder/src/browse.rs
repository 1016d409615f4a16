//! A folder's entries in the order that a person chose, however many there are.

use std::cmp::Reverse;
use std::time::UNIX_EPOCH;

use kalfa_protocol::{BrowsedFile, FileKind, FileOrder};

use crate::{FileError, Folder, Place, plain_letters};

/// Longer numbers are codes, which sort well enough as text.
const LONGEST_NUMBER: usize = 20;

impl Folder {
    /// With `words`, the files at any depth whose paths hold them.
    pub fn browse(&self, folder: &Place, words: &str, order: FileOrder) -> Result<Vec<Place>, FileError> {
        let mut all: Vec<_> = if words.trim().is_empty() {
            let is_folder = |place: &Place, kind: cap_std::fs::FileType| {
                kind.is_dir() || kind.is_symlink() && self.describe(place).kind == FileKind::Folder
            };
            self.children(folder)?.into_iter().map(|(place, kind)| (is_folder(&place, kind), place)).collect()
        } else {
            self.find_below(folder, words, usize::MAX, usize::MAX).into_iter().map(|place| (false, place)).collect()
        };
        all.sort_by_cached_key(|(is_folder, place)| {
            let (rank, kind) = match order {
                FileOrder::Name => (0, String::new()),
                FileOrder::Newest => (self.describe(place).modified, String::new()),
                FileOrder::Largest => (self.describe(place).size.cast_signed(), String::new()),
                FileOrder::Kind => (0, if *is_folder { String::new() } else { place.extension() }),
            };
            (!is_folder, Reverse(rank), kind, natural(&place.to_string()))
        });
        Ok(all.into_iter().map(|(_, place)| place).collect())
    }

    /// A link counts as what it leads to, unless that is outside or missing.
    pub fn describe(&self, place: &Place) -> BrowsedFile {
        let own = self.dir.symlink_metadata(place.path()).ok();
        let is_link = own.as_ref().is_some_and(|own| own.is_symlink());
        let target = || self.dir.metadata(self.follow(Place::default(), place.path()).ok()?.path()).ok();
        let found = if is_link { target() } else { own };
        let (kind, size) = match &found {
            Some(found) if found.is_dir() => (FileKind::Folder, 0),
            Some(found) if found.is_file() => (FileKind::File, found.len()),
            None if is_link => (FileKind::Link, 0),
            _ => (FileKind::Special, 0),
        };
        let age = found.and_then(|found| found.modified().ok()?.into_std().duration_since(UNIX_EPOCH).ok());
        BrowsedFile { path: place.to_string(), kind, size, modified: age.map_or(0, |age| age.as_millis() as i64) }
    }
}

/// As a key, by which 2 comes before 10, and "a.txt" before "a 2.txt".
pub fn natural(name: &str) -> String {
    let letters = plain_letters(name).replace('.', "\0");
    let mut key = String::with_capacity(letters.len() + LONGEST_NUMBER);
    for run in letters.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()) {
        let padding = if run[0].is_ascii_digit() { LONGEST_NUMBER.saturating_sub(run.len()) } else { 0 };
        key.extend(std::iter::repeat_n('0', padding));
        key += &String::from_utf8_lossy(run);
    }
    key
}

#[cfg(test)]
mod tests {
    #[test]
    fn numbers_count_as_numbers_and_accents_do_not_count() {
        let names = ["a.txt", "a 2.txt", "A 10.txt", "çay 9", "Cay 11", "d"];
        assert!(names.is_sorted_by_key(|name| super::natural(name)));
    }
}
