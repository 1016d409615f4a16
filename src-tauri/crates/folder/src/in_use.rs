//! Files that are open in Word, Excel and the like.

use std::path::Path;

use cap_std::fs::Dir;

use crate::{Folder, Place};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InUse {
    /// Windows lets nobody else change it.
    Locked,
    /// The program's mark lies beside it. Saving there would overwrite a change, but a crash leaves the mark too.
    Marked,
    MarkedByLibreOffice,
}

impl InUse {
    pub fn program(self, file: &Place) -> Option<&'static str> {
        if self == Self::MarkedByLibreOffice { Some("LibreOffice") } else { office_program(file.path()) }
    }
}

/// The usual program for such a file.
fn office_program(file: &Path) -> Option<&'static str> {
    match &*file.extension()?.to_string_lossy().to_lowercase() {
        "xlsx" | "xlsm" | "xlsb" | "xls" | "csv" => Some("Excel"),
        "docx" | "docm" | "doc" | "rtf" => Some("Word"),
        "pptx" | "pptm" | "ppt" => Some("PowerPoint"),
        _ => None,
    }
}

/// Whether another program keeps the file from being replaced, moved or removed.
#[cfg(windows)]
pub fn is_locked(dir: &Dir, file: &Path) -> bool {
    use cap_std::fs::{OpenOptions, OpenOptionsExt};
    const DELETE: u32 = 0x1_0000;
    const ERROR_SHARING_VIOLATION: i32 = 32;
    let opening = || dir.open_with(file, OpenOptions::new().access_mode(DELETE));
    dir.is_file(file) && opening().is_err_and(|error| error.raw_os_error() == Some(ERROR_SHARING_VIOLATION))
}

#[cfg(not(windows))]
pub fn is_locked(_: &Dir, _: &Path) -> bool {
    false
}

impl Folder {
    pub fn in_use(&self, file: &Place) -> Option<InUse> {
        if cfg!(windows) {
            return is_locked(&self.dir, file.path()).then_some(InUse::Locked);
        }
        let name = file.name().to_str()?;
        // Word's mark replaces the first letters of a longer name.
        let replaced = Path::new(name).file_stem()?.to_str()?.chars().count().saturating_sub(6).min(2);
        let by_office = office_program(file.path()).map(|program| {
            format!("~${}", name.chars().skip(if program == "Word" { replaced } else { 0 }).collect::<String>())
        });
        let has = |mark: String| self.is_file(&file.parent().join(mark)) && self.is_file(file);
        if by_office.is_some_and(has) {
            return Some(InUse::Marked);
        }
        has(format!(".~lock.{name}#")).then_some(InUse::MarkedByLibreOffice)
    }
}
