//! A file's extended attributes, which hold its tags and, on Linux, its access list.

use std::io;

use cap_std::fs::File;
use serde::{Deserialize, Serialize};

/// Names and values, sorted by name.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Attributes(Vec<(String, Vec<u8>)>);

#[cfg(unix)]
impl Attributes {
    /// Attributes that start like this are the system's own notes, which it changes when a file is only opened.
    const OF_THE_SYSTEM: [&str; 4] = ["security.", "com.apple.lastuseddate", "com.apple.macl", "com.apple.provenance"];

    /// Empty on a drive that has none.
    pub fn of(file: &File) -> Self {
        use xattr::FileExt;
        let Ok(file) = file.try_clone().map(File::into_std) else { return Self::default() };
        let names = file.list_xattr().into_iter().flatten().filter_map(|name| name.into_string().ok());
        let own = names.filter(|name| !Self::OF_THE_SYSTEM.iter().any(|start| name.starts_with(start)));
        let mut all: Vec<_> = own.filter_map(|name| file.get_xattr(&name).ok()?.map(|value| (name, value))).collect();
        all.sort_unstable();
        Self(all)
    }

    /// Gives the file these and no others. One that the drive refuses doesn't hold up the rest.
    pub fn give_to(&self, file: &File) -> io::Result<()> {
        use xattr::FileExt;
        let (present, file) = (Self::of(file), file.try_clone()?.into_std());
        let unwanted = present.0.iter().filter(|(name, _)| self.0.iter().all(|(wanted, _)| wanted != name));
        let removed = unwanted.map(|(name, _)| file.remove_xattr(name));
        let missing = self.0.iter().filter(|attribute| !present.0.contains(attribute));
        let outcomes: Vec<_> = removed.chain(missing.map(|(name, value)| file.set_xattr(name, value))).collect();
        outcomes.into_iter().collect()
    }
}

#[cfg(not(unix))]
impl Attributes {
    pub fn of(_: &File) -> Self {
        Self::default()
    }

    pub fn give_to(&self, _: &File) -> io::Result<()> {
        Ok(())
    }
}
