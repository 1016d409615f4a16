//! Changes the folder as planned. A step that fails leaves its path as it was, and doesn't hold up the others.

use std::ffi::{OsStr, OsString};
use std::io::{self, ErrorKind};

use cap_fs_ext::{DirExt, MetadataExt};
use cap_std::fs::Dir;
use cap_tempfile::TempFile;
use foldhash::HashMap;

use super::plan::{Step, Verdict};
use crate::held::Site;
use crate::key::Key;
use crate::modes::CHANGE;
use crate::node::{Content, Node, is_folder};
use crate::{Error, Result, scan, system};

impl Site {
    /// Gives the errors by step. Afterwards each step's `present` is what is there.
    pub(super) fn apply(&self, steps: &mut [Step]) -> HashMap<usize, Error> {
        let mut errors = HashMap::default();
        for (at, step) in steps.iter_mut().enumerate().filter(|(_, step)| step.verdict == Verdict::SetAside) {
            match self.set_aside(&step.record.key) {
                Ok(()) => (step.verdict, step.present) = (Verdict::Apply, None),
                Err(error) => drop(errors.insert(at, error)),
            }
        }
        let active: Vec<usize> = (0..steps.len()).filter(|at| steps[*at].verdict == Verdict::Apply).collect();
        let is_source: foldhash::HashSet<usize> = steps.iter().filter_map(|step| step.source).collect();

        // Moves need their folders first and leave others empty, and a file may stand where a folder belongs.
        for is_last_round in [false, false, true] {
            for &at in active.iter().rev() {
                // What has a copy can be written anew if it couldn't be moved.
                let may_go = !is_source.contains(&at)
                    || (is_last_round && steps[at].present.as_ref().is_some_and(Node::has_copy));
                if may_go && let Err(error) = self.clear(&mut steps[at]) {
                    errors.insert(at, error);
                }
            }
            for &at in &active {
                let done = match steps[at].source {
                    Some(source) if !is_last_round => self.move_back(steps, source, at),
                    _ if is_last_round || is_folder(&steps[at].wanted) => self.make(&mut steps[at]),
                    _ => continue,
                };
                if let (Err(error), true) = (done, is_last_round) {
                    errors.insert(at, error);
                }
            }
        }
        // One flush for all, as one for each file would take minutes. Until then the store has every content.
        #[cfg(target_os = "linux")]
        self.root.open(".").and_then(|root| Ok(rustix::fs::syncfs(root)?)).ok();
        errors
    }

    /// Removes what is there, unless it can be turned into what is wanted in one step.
    fn clear(&self, step: &mut Step) -> Result<()> {
        let (Some(present), key) = (&step.present, &step.record.key) else { return Ok(()) };
        let is_kept = step.wanted.as_ref().is_some_and(|wanted| match (&present.content, &wanted.content) {
            (Content::Folder | Content::Bundle { .. }, Content::File { .. }) => false,
            (_, Content::File { .. }) => true,
            _ => present.content == wanted.content || (!wanted.has_copy() && present.likeness() == wanted.likeness()),
        });
        if is_kept {
            return Ok(());
        }
        let parent = self.parent(key)?;
        match present.content {
            Content::Folder => match parent.remove_dir(key.name()) {
                Err(error) if error.kind() == ErrorKind::DirectoryNotEmpty => return Ok(()),
                other => other?,
            },
            Content::Bundle { .. } => remove_all(&parent, key.name())?,
            _ => parent.remove_file_or_symlink(key.name())?,
        }
        self.modes.forget(key, None);
        step.present = None;
        Ok(())
    }

    fn move_back(&self, steps: &mut [Step], source: usize, at: usize) -> Result<()> {
        if steps[source].present.is_some() {
            self.rename(&steps[source].record.key, &steps[at].record.key)?;
            steps[at].present = steps[source].present.take();
        }
        Ok(())
    }

    fn make(&self, step: &mut Step) -> Result<()> {
        let (Some(wanted), key) = (&step.wanted, &step.record.key) else { return Ok(()) };
        if step.present.as_ref() == Some(wanted) {
            return Ok(());
        }
        let is_there = step.present.as_ref().is_some_and(|present| match wanted.likeness() {
            Some(likeness) => present.likeness() == Some(likeness),
            None => present.content == wanted.content,
        });
        // A new mode or time would reach its hard links too.
        let is_there = is_there && !(wanted.hash().is_some() && self.root.symlink_metadata(key.path())?.nlink() > 1);
        if !is_there {
            self.create(key, wanted)?;
        }
        match wanted.content {
            Content::Link { .. } => {}
            Content::Folder => self.modes.set_later(key, wanted.permissions)?,
            _ if is_there || wanted.hash().is_none() => {
                self.modes.set_now(key, wanted.permissions)?;
                if let Content::File { modified, .. } = wanted.content {
                    system::set_modified(&self.parent(key)?, key.name(), modified)?;
                }
            }
            _ => self.modes.forget(key, None),
        }
        step.present = Some(wanted.clone());
        Ok(())
    }

    fn create(&self, key: &Key, node: &Node) -> Result<()> {
        let (parent, name) = (self.parent(key)?, key.name());
        match &node.content {
            Content::File { hash, modified, .. } => {
                let mut draft = TempFile::new(&parent)?;
                self.store.read_blob(&self.db, hash, &mut draft)?;
                system::give(draft.as_file(), node.owner);
                system::replace(&parent, draft, name, node.permissions, *modified)?;
            }
            Content::Folder => {
                // It may have been made on the way to something inside it.
                parent.create_dir(name).or_else(|error| parent.open_dir_nofollow(name).map(drop).map_err(|_| error))?;
                #[cfg(unix)]
                system::give(&parent.open(name)?, node.owner);
            }
            Content::Link { target } => system::make_link(&parent, name, system::os_str(target))?,
            #[cfg(target_os = "linux")]
            Content::Special { kind } => {
                let kind = rustix::fs::FileType::from_raw_mode(*kind);
                rustix::fs::mknodat(&parent, name, kind, rustix::fs::Mode::empty(), 0).map_err(io::Error::from)?;
            }
            _ => return Err(io::Error::other("it could not be moved back").into()),
        }
        Ok(())
    }

    /// The folder that holds the path, open for changes. It is made if it is missing.
    fn parent(&self, key: &Key) -> Result<Dir> {
        let above = key.parent().unwrap_or_default();
        match self.open_folder(&above, CHANGE) {
            Err(Error::Io(error)) if error.kind() == ErrorKind::NotFound && !above.is_root() => {
                self.parent(&above)?.create_dir(above.name())?;
                self.open_folder(&above, CHANGE)
            }
            other => other,
        }
    }

    /// Never replaces anything.
    fn rename(&self, from: &Key, to: &Key) -> Result<()> {
        let (old, new) = (self.parent(from)?, self.parent(to)?);
        // A folder holds a link to its parent, so moving it writes to it.
        let found = old.symlink_metadata(from.name())?;
        if found.is_dir() {
            self.modes.loosen(from, system::mode(&found), CHANGE)?;
        }
        system::rename(&old, from.name(), &new, to.name())?;
        self.modes.forget(from, Some(to));
        Ok(())
    }

    fn set_aside(&self, key: &Key) -> Result<()> {
        let (above, path) = (key.parent().unwrap_or_default(), key.path());
        for number in 1.. {
            let stem = path.file_stem().unwrap_or_default().to_string_lossy();
            let mut name = OsString::from(&stem[..stem.floor_char_boundary(200)]);
            name.push(if number == 1 { " (mine)".to_owned() } else { format!(" (mine {number})") });
            name.extend(path.extension().into_iter().flat_map(|extension| [OsStr::new("."), extension]));
            match self.rename(key, &above.join(&name)) {
                Err(Error::Io(error)) if error.kind() == ErrorKind::AlreadyExists => {}
                other => return other,
            }
        }
        Ok(())
    }
}

/// Also where folders inside are read-only, as in Go's cache.
fn remove_all(parent: &Dir, name: &OsStr) -> io::Result<()> {
    let found = parent.symlink_metadata(name)?;
    if !found.is_dir() {
        return parent.remove_file_or_symlink(name);
    }
    if system::mode(&found) & CHANGE != CHANGE {
        system::set_mode(parent, name.as_ref(), CHANGE)?;
    }
    let dir = parent.open_dir_nofollow(name)?;
    scan::names(&dir)?.iter().try_for_each(|inner| remove_all(&dir, inner))?;
    // Windows removes no folder that is open.
    drop(dir);
    parent.remove_dir(name)
}
