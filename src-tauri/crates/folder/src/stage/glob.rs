//! Finds the staged paths that match a pattern.

use std::ffi::OsStr;

use globset::GlobBuilder;

use super::{EntryKind, Stage};
use crate::names::appearance;
use crate::{DEEPEST_PATH, FileError, LONGEST_PATTERN, Place, Stop};

impl Stage {
    /// Ignores case, and follows no link. A name that starts with a dot matches only where the pattern has such a name.
    pub fn glob(&mut self, pattern: &str, stop: Stop<'_>) -> Result<Vec<(Place, EntryKind)>, FileError> {
        if pattern.len() > LONGEST_PATTERN {
            return Err(FileError::BadPattern(format!("It is over the limit of {LONGEST_PATTERN} bytes.")));
        }
        let pattern = &if cfg!(windows) { pattern.replace('\\', "/") } else { pattern.to_owned() };
        let first_wild = pattern.find(['*', '?', '[', '{']).unwrap_or(pattern.len());
        let (base, rest) = pattern.split_at(pattern[..first_wild].rfind('/').map_or(0, |slash| slash + 1));
        let base = self.locate(base)?;
        let glob =
            GlobBuilder::new(&appearance(OsStr::new(rest))).literal_separator(true).case_insensitive(true).build();
        let matcher = glob.map_err(|error| FileError::BadPattern(error.to_string()))?.compile_matcher();
        let most_levels = if rest.contains("**") { DEEPEST_PATH } else { rest.matches('/').count() + 1 };
        let shows_hidden = rest.split('/').any(|name| name.starts_with('.'));

        let (mut found, mut pending) = (Vec::new(), vec![(base.clone(), 1)]);
        while let Some((folder, level)) = pending.pop() {
            if stop() {
                return Err(FileError::Stopped);
            }
            let children = match self.children(&folder) {
                Err(FileError::NotFound | FileError::NotFolder) => continue,
                children => children?,
            };
            for (place, kind) in children {
                if !shows_hidden && place.name().as_encoded_bytes().starts_with(b".") {
                    continue;
                }
                if kind == EntryKind::Folder && level < most_levels {
                    pending.push((place.clone(), level + 1));
                }
                if place.0.strip_prefix(&base.0).is_ok_and(|below| matcher.is_match(appearance(below.as_os_str()))) {
                    found.push((place, kind));
                }
            }
        }
        found.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        Ok(found)
    }
}
