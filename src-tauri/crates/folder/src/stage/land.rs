//! Turns a stage into the steps that make the folder so, and carries them out.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::PathBuf;

use super::{Entry, Sighting, Stage, look};
use crate::beneath;
use crate::{Attributes, FileError, Place, unless_unsupported};

/// All that a stage would do. Each list is sorted by path.
pub struct Batch {
    stage: Stage,
    pub created: Vec<Place>,
    pub replaced: Vec<Place>,
    pub deleted: Vec<Place>,
    /// From and to.
    pub moved: Vec<(Place, Place)>,
    pub new_folders: Vec<Place>,
    pub removed_folders: Vec<Place>,
}

impl Stage {
    /// `None` if the folder would stay as it is.
    pub fn into_batch(self) -> Option<Batch> {
        let (created, replaced, deleted, moved, new_folders, removed_folders) = Default::default();
        let mut batch = Batch { stage: self, created, replaced, deleted, moved, new_folders, removed_folders };
        let Stage { entries, first_seen, .. } = &batch.stage;
        let origins: HashSet<&Place> = entries
            .values()
            .filter_map(|entry| if let Entry::OnDisk(origin) = entry { Some(origin) } else { None })
            .collect();
        for (place, entry) in entries {
            let seen = first_seen.get(place).copied().flatten();
            let loses_file = matches!(seen, Some(Sighting::Other { .. })) && !origins.contains(place);
            match entry {
                Entry::Written(_) if loses_file => {
                    batch.replaced.push(place.clone());
                    continue;
                }
                Entry::Written(_) => batch.created.push(place.clone()),
                Entry::OnDisk(origin) => batch.moved.push((origin.clone(), place.clone())),
                Entry::Folder(_) => batch.new_folders.push(place.clone()),
                Entry::Gone => {}
            }
            batch.deleted.extend(loses_file.then(|| place.clone()));
            batch.removed_folders.extend((seen == Some(Sighting::Folder)).then(|| place.clone()));
        }
        batch.moved.sort_unstable();
        (!entries.is_empty()).then_some(batch)
    }
}

impl Batch {
    /// The moves that leave their old place empty, and whose new place was. They take one rename and lose nothing.
    pub fn plain_moves(&self) -> Vec<(Place, Place)> {
        self.moved.iter().filter(|moved| self.is_plain(moved)).cloned().collect()
    }

    /// Every other path that landing may change, with the hard links of the files that are replaced.
    pub fn other_places(&self) -> Vec<Place> {
        let moves = self.tangled_moves().flat_map(|(from, to, parking)| [from.clone(), to.clone(), parking]);
        let twins = self.replaced.iter().flat_map(|file| self.stage.folder.other_names(file));
        let lists = [&self.created, &self.replaced, &self.deleted, &self.new_folders, &self.removed_folders];
        lists.into_iter().flatten().cloned().chain(moves).chain(twins).collect()
    }

    /// What a file that is created or replaced will hold.
    pub fn new_content(&self, file: &Place) -> io::Result<File> {
        File::open(self.content_path(file)?)
    }

    /// The first path that is no longer as it was when the stage first touched it.
    pub fn conflict(&self) -> io::Result<Option<Place>> {
        let Stage { folder, entries, first_seen, .. } = &self.stage;
        // On a drive that ignores case, a file that only changes its case is found at its new place too.
        let origins: HashSet<_> =
            self.moved.iter().filter_map(|(from, _)| first_seen.get(from)?.as_ref()?.identity()).collect();
        for (place, entry) in entries {
            let (then, now) = (first_seen.get(place).copied().flatten(), look(folder, place)?);
            let is_harmless = match now {
                Some(Sighting::Folder) => then.is_none() && matches!(entry, Entry::Folder(_)),
                Some(Sighting::Other { identity, .. }) => then.is_none() && origins.contains(&identity),
                None => false,
            };
            if then != now && !is_harmless {
                return Ok(Some(place.clone()));
            }
        }
        for removed in &self.removed_folders {
            let mut children = folder.children(removed)?.into_iter().map(|(place, _)| place);
            if let Some(newcomer) = children.find(|place| !entries.contains_key(place)) {
                return Ok(Some(newcomer));
            }
        }
        Ok(None)
    }

    /// Stops at the first failure, and gives its path. What was done by then stays done.
    pub fn land(&self) -> Result<(), (Place, FileError)> {
        let dir = &self.stage.folder.dir;
        let at = |place: &Place, done: io::Result<()>| done.map_err(|error| (place.clone(), error.into()));
        for file in &self.deleted {
            at(file, beneath::remove_file(dir, file.path()))?;
        }
        for (from, _, parking) in self.tangled_moves() {
            at(from, self.rename(from, &parking))?;
        }
        for folder in &self.new_folders {
            at(folder, beneath::make_folders(dir, folder.path()).and_then(|()| self.pass_on_properties(folder)))?;
        }
        for (from, to) in self.plain_moves() {
            at(&from, self.rename(&from, &to))?;
        }
        for folder in self.removed_folders.iter().rev() {
            at(folder, beneath::remove_folder(dir, folder.path()))?;
        }
        // On a drive that ignores case, a folder that only changes its case has just been removed.
        for folder in self.new_folders.iter().filter(|folder| !dir.is_dir(folder.path())) {
            at(folder, beneath::make_folders(dir, folder.path()))?;
        }
        for (from, to, parking) in self.tangled_moves() {
            at(from, self.rename(&parking, to))?;
        }
        for file in self.created.iter().chain(&self.replaced) {
            at(file, self.write(file))?;
        }
        Ok(())
    }

    fn is_plain(&self, (from, to): &(Place, Place)) -> bool {
        let Stage { entries, first_seen, .. } = &self.stage;
        let only_changes_case = from.to_string().to_lowercase() == to.to_string().to_lowercase();
        entries.get(from) == Some(&Entry::Gone) && first_seen.get(to) == Some(&None) && !only_changes_case
    }

    /// Each with a place at the top of the folder, where its file waits until its new place is free.
    fn tangled_moves(&self) -> impl Iterator<Item = (&Place, &Place, Place)> {
        self.moved.iter().filter(|moved| !self.is_plain(moved)).map(|(from, to)| {
            let name = blake3::hash(from.0.as_os_str().as_encoded_bytes()).to_hex();
            (from, to, Place(format!("kalfa-moving-{}", &name[..16]).into()))
        })
    }

    fn rename(&self, from: &Place, to: &Place) -> io::Result<()> {
        let folder = &self.stage.folder;
        match look(folder, to)? {
            Some(_) => Err(ErrorKind::AlreadyExists.into()),
            None => beneath::rename(&folder.dir, from.path(), &folder.dir, to.path()),
        }
    }

    fn write(&self, file: &Place) -> io::Result<()> {
        let (mut content, replaces) = (self.new_content(file)?, self.replaced.binary_search(file).is_ok());
        if !replaces && look(&self.stage.folder, file)?.is_some() {
            return Err(ErrorKind::AlreadyExists.into());
        }
        self.stage.folder.save_with(file, |draft| {
            let mut draft = draft.try_clone()?.into_std();
            io::copy(&mut content, &mut draft)?;
            unless_unsupported(draft.set_modified(content.metadata()?.modified()?))?;
            // Flushing each of a thousand new files would take long, and a power cut loses nothing old with them.
            if replaces { draft.sync_data() } else { Ok(()) }
        })
    }

    /// A folder that is moved keeps its permissions and tags.
    fn pass_on_properties(&self, folder: &Place) -> io::Result<()> {
        let Some(Entry::Folder(Some(origin))) = self.stage.entries.get(folder).filter(|_| cfg!(unix)) else {
            return Ok(());
        };
        let dir = &self.stage.folder.dir;
        let (old, new) = (dir.open(origin.path())?, dir.open(folder.path())?);
        unless_unsupported(Attributes::of(&old).give_to(&new))?;
        unless_unsupported(new.set_permissions(old.metadata()?.permissions()))
    }

    fn content_path(&self, file: &Place) -> io::Result<&PathBuf> {
        match self.stage.entries.get(file) {
            Some(Entry::Written(path)) => Ok(path),
            _ => Err(ErrorKind::NotFound.into()),
        }
    }
}

impl Sighting {
    fn identity(&self) -> Option<crate::Identity> {
        if let Self::Other { identity, .. } = self { Some(*identity) } else { None }
    }
}
