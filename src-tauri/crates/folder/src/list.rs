use std::collections::VecDeque;

use kalfa_protocol::{BrowsedFile, FileEntry, FileKind, Listing};

use crate::{FileError, Folder, Place};

/// A folder's entries, and as many of its subfolders' as stay short.
#[derive(Debug)]
pub struct Overview {
    pub entries: Vec<(Place, FileEntry)>,
    /// How many the folder itself has, shown or not.
    pub count: u64,
}

impl Folder {
    pub fn list(&self, folder: &Place, most: usize) -> Result<Listing, FileError> {
        let (entries, omitted) = self.entries(folder, most)?;
        Ok(Listing { entries: entries.into_iter().map(|(_, entry)| entry).collect(), omitted })
    }

    /// Up to `most` of the folder's own entries, then whole subfolders while the total stays within `brief`.
    pub fn overview(&self, folder: &Place, most: usize, brief: usize) -> Result<Overview, FileError> {
        let (own, omitted) = self.entries(folder, most)?;
        let count = own.len() as u64 + omitted;
        let (mut entries, mut pending) = (Vec::new(), VecDeque::from(own));
        while let Some((place, entry)) = pending.pop_front() {
            let room = brief.saturating_sub(entries.len() + pending.len() + 1);
            let opens = room > 0 && entry.kind == FileKind::Folder && !self.is_machine_made(&place);
            if opens
                && self.dir.symlink_metadata(place.path()).is_ok_and(|found| found.is_dir())
                && let Ok((inner, 0)) = self.entries(&place, room)
            {
                pending.extend(inner);
            }
            entries.push((place, entry));
        }
        entries.sort_by(|a, b| a.0.cmp(&b.0));
        Ok(Overview { entries, count })
    }

    fn entries(&self, folder: &Place, most: usize) -> Result<(Vec<(Place, FileEntry)>, u64), FileError> {
        let mut children = self.children(folder)?;
        children.sort_by_cached_key(|(place, kind)| (!kind.is_dir(), place.name().to_string_lossy().to_lowercase()));
        let omitted = children.len().saturating_sub(most) as u64;
        let described = children.into_iter().take(most).map(|(place, _)| {
            let BrowsedFile { kind, size, .. } = self.describe(&place);
            let name = place.name().to_string_lossy().into_owned();
            (place, FileEntry { name, kind, size })
        });
        Ok((described.collect(), omitted))
    }
}
