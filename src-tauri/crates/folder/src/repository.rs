//! Opens git's data to a command, all but what git would later run.

use std::io::{self, Write};
use std::path::PathBuf;
use std::time::UNIX_EPOCH;

use cap_std::fs::OpenOptions;

use crate::{Folder, Place};

/// Each of these can name a program, or another place to take programs from. Only what exists can be made read-only,
/// so a missing one is stood in for: by a file with this content, or else by an empty folder.
const CLOSED: [(&str, Option<&str>); 7] = [
    ("hooks", None),
    ("info", None),
    ("modules", None),
    ("worktrees", None),
    ("config", Some("")),
    ("config.worktree", Some("")),
    ("commondir", Some(".\n")),
];
/// Its list of steps can hold commands. A stand-in would tell git that a rebase is under way.
const REBASE: &str = "rebase-merge";

/// Dropping it removes its stand-ins.
pub struct OpenRepository<'a> {
    folder: &'a Folder,
    /// What must stay read-only, relative to the folder.
    pub closed: Vec<PathBuf>,
    stand_ins: Vec<PathBuf>,
    /// Where there was no rebase.
    free_rebase: Option<PathBuf>,
}

impl Folder {
    /// `None` if the place is a file, which only says where the data is.
    pub fn open_repository(&self, data: &Place) -> io::Result<Option<OpenRepository<'_>>> {
        if !self.dir.is_dir(data.path()) {
            return Ok(None);
        }
        let mut open = OpenRepository { folder: self, closed: Vec::new(), stand_ins: Vec::new(), free_rebase: None };
        for (name, content) in CLOSED {
            let path = data.path().join(name);
            match (self.dir.symlink_metadata(&path), content) {
                (Ok(found), _) if found.is_symlink() => {
                    return Err(io::Error::other(format!("{data}/{name} is a link, so it can't be protected")));
                }
                (Ok(_), _) => {}
                (Err(_), None) => self.dir.create_dir(&path).map(|()| open.stand_ins.push(path.clone()))?,
                (Err(_), Some(text)) => {
                    let mut file = self.dir.open_with(&path, OpenOptions::new().write(true).create_new(true))?;
                    open.stand_ins.push(path.clone());
                    file.write_all(text.as_bytes())?;
                }
            }
            open.closed.push(path);
        }
        match data.path().join(REBASE) {
            rebase if self.dir.exists(&rebase) => open.closed.push(rebase),
            rebase => open.free_rebase = Some(rebase),
        }
        Ok(Some(open))
    }
}

impl Drop for OpenRepository<'_> {
    fn drop(&mut self) {
        let dir = &self.folder.dir;
        for path in &self.stand_ins {
            dir.remove_dir(path).or_else(|_| dir.remove_file(path)).ok();
        }
        // It could be the person's own, so it is set aside rather than removed.
        if let Some(rebase) = self.free_rebase.as_ref().filter(|rebase| dir.symlink_metadata(rebase).is_ok()) {
            dir.rename(
                rebase,
                dir,
                rebase.with_extension(format!("set-aside-{}", UNIX_EPOCH.elapsed().unwrap_or_default().as_millis())),
            )
            .ok();
        }
    }
}
