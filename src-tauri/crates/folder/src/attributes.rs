//! A file's extended attributes, which hold its tags and, on Linux, its access list. On Windows, its marks.

use std::io;
#[cfg(windows)]
use std::os::windows::ffi::OsStrExt;

use cap_std::fs::File;
#[cfg(windows)]
use cap_std::fs::MetadataExt;
use serde::{Deserialize, Serialize};
#[cfg(windows)]
use windows_sys::Win32::Storage::FileSystem::{FILE_ATTRIBUTE_HIDDEN, FILE_ATTRIBUTE_SYSTEM, SetFileAttributesW};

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

#[cfg(windows)]
impl Attributes {
    const MARKS: [(&str, u32); 2] = [("hidden", FILE_ATTRIBUTE_HIDDEN), ("system", FILE_ATTRIBUTE_SYSTEM)];

    pub fn of(file: &File) -> Self {
        let bits = file.metadata().map_or(0, |found| found.file_attributes());
        let set = Self::MARKS.iter().filter(|(_, bit)| bits & bit != 0);
        Self(set.map(|(name, _)| ((*name).to_owned(), Vec::new())).collect())
    }

    /// Gives the file these and no others.
    pub fn give_to(&self, file: &File) -> io::Result<()> {
        let present = file.metadata()?.file_attributes();
        let wanted = Self::MARKS.iter().fold(present, |bits, (name, bit)| {
            if self.0.iter().any(|(own, _)| own == name) { bits | bit } else { bits & !bit }
        });
        if wanted == present {
            return Ok(());
        }
        let path = winx::file::get_file_path(&file.try_clone()?.into_std())?;
        let path: Vec<u16> = path.as_os_str().encode_wide().chain([0]).collect();
        #[expect(unsafe_code)]
        // SAFETY: `path` ends in a zero.
        let is_done = unsafe { SetFileAttributesW(path.as_ptr(), wanted) } != 0;
        if is_done { Ok(()) } else { Err(io::Error::last_os_error()) }
    }
}
