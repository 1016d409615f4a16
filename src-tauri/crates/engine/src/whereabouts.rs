//! Which folder a conversation belongs to, when folders are renamed, moved, replaced or restored.

use std::path::{Path, PathBuf};

use kalfa_folder::{Folder, Identity};
use kalfa_protocol::{Failure, Problem};

use crate::Engine;
use crate::diagnostics::OrLog;
use crate::log::KnownFolder;

/// A search for a moved folder is slow, and a path that is made anew for every task has many earlier owners.
const MOST_SEARCHES: usize = 3;

#[derive(PartialEq)]
enum Relation {
    Same,
    /// It has the other's path or name, and may be a copy of it or a stranger.
    Unsure,
    Other,
}

fn relation(known: &KnownFolder, folder: &Folder) -> Relation {
    let (path, own) = (Path::new(&known.path), folder.identity());
    let is_at_path = path == folder.root();
    let Some(identity) = known.identity else { return if is_at_path { Relation::Same } else { Relation::Other } };
    let may_have_moved = || (identity == own || path.file_name() == folder.root().file_name()) && !path.exists();
    if identity == own && (is_at_path || (own.born().is_some() && Identity::of_folder(path) != Some(own))) {
        Relation::Same
    } else if known.refused != Some(own) && (is_at_path || may_have_moved()) {
        Relation::Unsure
    } else {
        Relation::Other
    }
}

impl Engine {
    /// Where the conversation's folder is now. With `named`, that must be it.
    pub fn locate_folder(&self, conversation: &str, named: Option<&Path>) -> Result<PathBuf, Failure> {
        Ok(self.open_folder_of(conversation, named)?.root().to_owned())
    }

    /// Takes the folder for the conversation's own, on the person's word. Its fellow conversations come along.
    pub fn confirm_folder(&self, conversation: &str, path: &Path) -> Result<(), Failure> {
        self.adopt(&self.log.folder_of(conversation)?, &self.home.open_folder(path)?)
    }

    pub(crate) fn open_folder_of(&self, conversation: &str, named: Option<&Path>) -> Result<Folder, Failure> {
        self.open_known(self.log.folder_of(conversation)?, named)
    }

    pub(crate) fn open_known(&self, known: KnownFolder, named: Option<&Path>) -> Result<Folder, Failure> {
        let found = self.home.open_folder(named.unwrap_or(known.path.as_ref()));
        let kind = found.as_ref().map_or(Relation::Other, |folder| relation(&known, folder));
        if kind == Relation::Same {
            return found.and_then(|folder| self.adopt(&known, &folder).map(|()| folder));
        }
        match (self.follow(&known)?, found) {
            (Some(moved), _) if named.is_none() => Ok(moved),
            (_, Err(failure)) => Err(failure),
            (Some(moved), _) => Err(Problem::WrongFolder { folder: moved.root().display().to_string() }.into()),
            (None, Ok(folder)) if is_remounted(&known, &folder) => self.adopt(&known, &folder).map(|()| folder),
            (None, Ok(folder)) if kind == Relation::Unsure || Path::new(&known.path) == folder.root() => {
                Err(Problem::FolderUnsure { path: folder.root().display().to_string() }.into())
            }
            (None, Ok(_)) => Err(Problem::WrongFolder { folder: known.path }.into()),
        }
    }

    /// Brings to the folder the conversations that it had under another name.
    pub(crate) fn claim_conversations(&self, folder: &Folder) -> Result<(), Failure> {
        let all = self.log.known_folders()?;
        all.iter()
            .filter(|known| relation(known, folder) == Relation::Same)
            .try_for_each(|known| self.adopt(known, folder))
    }

    /// The earlier folders that this one may or may not be. One that is found elsewhere takes its conversations there.
    pub(crate) fn unsure_about(&self, folder: &Folder) -> Result<Vec<KnownFolder>, Failure> {
        let mut unsure = Vec::new();
        let all = self.log.known_folders()?.into_iter();
        for (number, known) in all.filter(|known| relation(known, folder) == Relation::Unsure).enumerate() {
            if number < MOST_SEARCHES && self.follow(&known)?.is_some() {
                continue;
            }
            if is_remounted(&known, folder) { self.adopt(&known, folder)? } else { unsure.push(known) }
        }
        Ok(unsure)
    }

    /// Where the folder that was last at `path` has gone.
    pub(crate) fn follow_path(&self, path: &str) -> Result<Option<Folder>, Failure> {
        self.log.known_folders()?.iter().find(|known| known.path == path).map_or(Ok(None), |known| self.follow(known))
    }

    pub(crate) fn adopt(&self, known: &KnownFolder, folder: &Folder) -> Result<(), Failure> {
        if (Path::new(&known.path), known.identity, known.refused) == (folder.root(), Some(folder.identity()), None) {
            return Ok(());
        }
        tracing::info!("a folder's conversations follow it");
        for conversation in self.log.move_folder(known, folder)? {
            let tasks: Vec<_> = self.log.conversation(&conversation)?.tasks.into_iter().map(|task| task.id).collect();
            self.undo.relocate(&tasks, folder).or_log("telling undo of a moved folder");
        }
        Ok(())
    }

    /// Looks around its last path, unless it is still there.
    fn follow(&self, known: &KnownFolder) -> Result<Option<Folder>, Failure> {
        let has_left = |identity: &Identity| Identity::of_folder(known.path.as_ref()) != Some(*identity);
        let found = known.identity.filter(has_left).and_then(|identity| identity.find_near(known.path.as_ref()));
        let Some(folder) = found.and_then(|path| self.home.open_folder(&path).ok()) else { return Ok(None) };
        self.adopt(known, &folder).map(|()| Some(folder))
    }
}

/// A memory stick numbers its folders anew each time it is plugged in, and keeps their birth times.
fn is_remounted(known: &KnownFolder, folder: &Folder) -> bool {
    let born = known.identity.and_then(Identity::born);
    Path::new(&known.path) == folder.root() && born.is_some() && born == folder.identity().born()
}
