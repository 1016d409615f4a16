//! A folder that nobody else may change for now, and the beginning and end of calls in it.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use kalfa_folder::Folder;
use kalfa_protocol::{Coverage, NoCopy};

use crate::capture::Occasion;
use crate::guards::Guards;
use crate::index::{Entry, Index};
use crate::jobs::Jobs;
use crate::key::Key;
use crate::locks::{Heartbeat, Lock};
use crate::modes::Modes;
use crate::narrowing::{Extent, Narrowing};
use crate::node::Node;
use crate::recording::Call;
use crate::records::{self, Author};
use crate::scan::Scanner;
use crate::site::{self, Pending, Site};
use crate::stamp::Time;
use crate::{Observer, Result, Store, db, links};

/// Set aside before a call, so that its changes can be recorded even if the disk fills meanwhile. In bytes.
const RESERVE: u64 = 2 << 20;
/// What a shorter call writes is taken for its own. Otherwise every version between two calls would have to be kept.
const LONG_CALL: Duration = Duration::from_secs(1);

#[derive(Clone, Copy)]
enum Ending {
    Watched { was_long: bool },
    Crashed { by: Time },
}

pub struct FolderLock {
    pub(crate) site: Site,
    /// The jobs that run in the folder, or did when it was last looked at.
    pub(crate) jobs: Option<Jobs>,
    /// Loaded when it is first needed.
    index: Option<Index>,
    /// Outlasts an index that a stop or an error has spoilt.
    rescued: Option<Narrowing>,
    pub(crate) open_call: Option<(Pending, Heartbeat)>,
    lock: Lock,
    _path_locks: Vec<Lock>,
}

impl Store {
    /// `None` while somebody else works in the folder, in one inside it or in one around it. Whatever a crashed holder
    /// left is finished first.
    pub fn hold(&self, folder: &Folder) -> Result<Option<FolderLock>> {
        let Some(_path_locks) = self.try_lock_path(folder.root())? else { return Ok(None) };
        let db = self.connect()?;
        let (id, lock_name) = site::register(&db, folder)?;
        let Some(lock) = self.try_lock_folder(&lock_name)? else { return Ok(None) };
        self.clear_drafts()?;
        let modes = Modes::open(folder.handle().try_clone()?, self.lock_path(&format!("{lock_name}.modes")));
        let (root, root_path) = (folder.handle().try_clone()?, folder.root().to_owned());
        let misspelt = Default::default();
        let site =
            Site { store: self.clone(), db, id, root, root_path, lock_name, modes, misspelt, word_for_mine: "mine" };
        if site.has_jobs_nearby()? {
            return Ok(None);
        }
        let mut held =
            FolderLock { jobs: site.jobs()?, site, index: None, rescued: None, open_call: None, lock, _path_locks };
        if let Some(pending) = held.site.pending()? {
            tracing::info!("finishing what a crash left in a folder");
            held.finish_pending(&pending, Ending::Crashed { by: held.lock.abandoned_at()? }, Observer::NONE)?;
        }
        held.catch_up(Observer::NONE)?;
        Ok(Some(held))
    }

    fn reserve_path(&self) -> PathBuf {
        self.path.join("reserve")
    }

    fn set_room_aside(&self) -> Result<()> {
        let is_there = self.reserve_path().metadata().is_ok_and(|file| file.len() == RESERVE);
        if !is_there && fs4::available_space(&self.path)? > 4 * RESERVE {
            fs::write(self.reserve_path(), vec![0; RESERVE as usize])?;
        }
        Ok(())
    }
}

impl FolderLock {
    /// Copies what is new since the last look.
    pub fn refresh(&mut self, observer: Observer<'_>) -> Result<Coverage> {
        self.absorb(Occasion::Look, Extent::Whole, observer)?;
        Ok(self.site_and_index()?.1.coverage())
    }

    /// What `refresh` would come to, without copying anything.
    pub fn survey(mut self, observer: Observer<'_>) -> Result<Coverage> {
        let mut index = self.take_index()?;
        let site = &self.site;
        let findings = Scanner::run(&site.root, &mut index, None, site.store.limits.most_files, observer)?;
        let mut candidates = index.candidates(findings.unread, false);
        let refusals = site.admit(&mut candidates, findings.unchanged_bytes)?;
        index.apply(findings.delta);
        for (candidate, refusal) in candidates.into_iter().zip(refusals) {
            let stamp = candidate.stamp;
            let known = index.entries.get(&candidate.key).filter(|known| known.stamp == stamp);
            // Opening every file would wake the virus scanner for each.
            let is_private = stamp.mode & 0o444 != 0o444;
            let refusal = refusal
                .or_else(|| known?.node.uncovered())
                .or_else(|| (is_private && site.reader().open(&candidate).is_err()).then_some(NoCopy::Unreadable));
            let node = refusal.map_or_else(|| Node::file(&stamp, ([0; 32], 0), None), |why| Node::bare(&stamp, why));
            index.apply(vec![(candidate.key, Some(Entry::new(node, stamp, None)))]);
        }
        Ok(index.coverage())
    }

    /// From now on, the task's calls look only at what the system says has changed, where it can be trusted to.
    /// Nothing but that task's calls may follow, and `conclude` must end them.
    pub fn follow_events(&mut self, task: &str) -> Result<()> {
        let mut index = self.take_index()?;
        index.narrowing.get_or_insert_with(|| Narrowing::new(task));
        self.index = Some(index);
        Ok(())
    }

    /// Records what the task's jobs have changed, and what its calls did without an event.
    pub fn conclude(mut self) -> Result<()> {
        self.catch_up(Observer::NONE)?;
        let narrowing = self.index.as_ref().and_then(|index| index.narrowing.as_ref()).or(self.rescued.as_ref());
        if narrowing.is_some_and(|narrowing| narrowing.is_unchecked) && !self.has_jobs() {
            self.change_index(Site::record_missed)?;
        }
        Ok(())
    }

    /// Saves the state before a call that can change anything but the repositories that are there.
    pub fn begin(&mut self, task: &str, observer: Observer<'_>) -> Result<Guards> {
        self.begin_anything(task, false, observer)
    }

    /// As `begin`, for a call that no sandbox keeps from git's data.
    pub fn begin_unprotected(&mut self, task: &str, observer: Observer<'_>) -> Result<Guards> {
        self.begin_anything(task, true, observer)
    }

    /// Saves the state before a call that changes one file, and creates the folders above it.
    pub fn begin_file(&mut self, task: &str, file: &Path) -> Result<Guards> {
        self.begin_files(task, &[file.to_owned()])
    }

    /// As `begin_file`. A file's hard links in the folder must be among them.
    pub fn begin_files(&mut self, task: &str, files: &[PathBuf]) -> Result<Guards> {
        if self.has_jobs() {
            return self.begin(task, Observer::NONE);
        }
        let is_missing = |above: &Key| self.site.root.symlink_metadata(above.path()).is_err();
        let with_folders = |key: Key| key.ancestors().take_while(is_missing).chain([key]);
        let keys: std::collections::BTreeSet<Key> =
            files.iter().map(|file| Key::of(file)).flat_map(with_folders).collect();
        self.site.mind_spellings(&keys);
        let saved = self.site.save(keys, false, Occasion::BeforeChange);
        self.site.modes.settle();
        let (mut before, _adding) = saved?;
        links::name_twins(&mut before);
        let uncovered = before.iter().filter_map(|(key, state)| Some((key.clone(), state.as_ref()?.uncovered()?)));
        let guards = Guards::new(uncovered.chain(self.site.linked_outside(&before)), Vec::new());
        self.open(Pending::Paths { task: task.to_owned(), before }, task)?;
        Ok(guards)
    }

    /// Records what changed since `begin` as the task's. A stop only hurries it.
    pub fn finish(&mut self, observer: Observer<'_>) -> Result<()> {
        let Some((pending, heartbeat)) = self.open_call.take() else { return Ok(()) };
        let was_long = heartbeat.age() >= LONG_CALL;
        drop(heartbeat);
        self.finish_pending(&pending, Ending::Watched { was_long }, observer)
    }

    /// For a call that was begun and didn't run.
    pub fn abandon(&mut self) -> Result<()> {
        self.open_call = None;
        self.site.set_pending(None)
    }

    fn begin_anything(&mut self, task: &str, writes_git: bool, observer: Observer<'_>) -> Result<Guards> {
        self.absorb(Occasion::BeforeChange, Extent::Told, observer)?;
        self.open(Pending::Anything { task: task.to_owned(), writes_git }, task)?;
        let index = self.site_and_index()?.1;
        Ok(Guards::new(index.uncovered(), index.git().map(|key| key.path().to_owned()).collect()))
    }

    pub(crate) fn open(&mut self, pending: Pending, task: &str) -> Result<()> {
        self.site.store.set_room_aside()?;
        let heartbeat = self.lock.start_heartbeat()?;
        db::write_durably(&self.site.db, |db| {
            records::touch(db, task, self.site.id)?;
            self.site.set_pending(Some(&pending))
        })?;
        self.open_call = Some((pending, heartbeat));
        Ok(())
    }

    fn finish_pending(&mut self, pending: &Pending, ending: Ending, observer: Observer<'_>) -> Result<()> {
        match self.record_pending(pending, ending, observer) {
            Err(error) if error.is_disk_full() && fs::remove_file(self.site.store.reserve_path()).is_ok() => {
                // The reserve is for the records. Copies must not use it up.
                let limits = &mut self.site.store.limits;
                limits.keep_free = limits.keep_free.max(2 * RESERVE);
                self.record_pending(pending, ending, observer)
            }
            other => other,
        }
    }

    fn record_pending(&mut self, pending: &Pending, ending: Ending, observer: Observer<'_>) -> Result<()> {
        let (was_long, ended_at) = match ending {
            Ending::Watched { was_long } => (was_long, None),
            Ending::Crashed { by } => (true, Some(by)),
        };
        let finished = match pending {
            Pending::Anything { task, writes_git } => {
                let call = Call { task, author: Author::Task, writes_git: *writes_git, was_long, ended_at };
                self.record_anything(&call, observer)
            }
            Pending::Paths { task, before } => self.site.record_paths(task, before, ended_at),
            Pending::Batch { task, before } if ended_at.is_some() => {
                self.take_back_batch(task, before, ended_at).map(drop)
            }
            Pending::Batch { task, before } => self.site.record_batch(task, before, None, None),
            Pending::TakeBack { task } => self.undo_recorded_batch(task).map(drop),
            Pending::Restore { task, direction, records } => self.site.resume_restore(task, *direction, records),
        };
        self.site.modes.settle();
        finished
    }

    pub(crate) fn record_anything(&mut self, call: &Call<'_>, observer: Observer<'_>) -> Result<()> {
        // A job can keep a file mapped in memory, and write it without an event.
        let extent = if self.has_jobs() { Extent::Whole } else { Extent::Told };
        self.change_index(|site, index| site.record_anything(index, call, extent, observer))
    }

    /// Takes in what the person did since the last look.
    fn absorb(&mut self, occasion: Occasion, extent: Extent, observer: Observer<'_>) -> Result<()> {
        self.change_index(|site, index| index.distrust_lost_chunks(site))?;
        self.catch_up(observer)?;
        // A second scan would take what a job changed since the first for the person's.
        if self.has_jobs() {
            return Ok(());
        }
        self.change_index(|site, index| site.absorb(index, occasion, extent, observer))
    }

    /// After an error it isn't put back, so the stored one counts again.
    fn change_index(&mut self, change: impl FnOnce(&Site, &mut Index) -> Result<()>) -> Result<()> {
        let mut index = self.take_index()?;
        change(&self.site, &mut index).inspect_err(|_| self.rescued = index.narrowing.take())?;
        self.index = Some(index);
        Ok(())
    }

    fn take_index(&mut self) -> Result<Index> {
        let mut index = self.index.take().map_or_else(|| Index::load_checked(&self.site), Ok)?;
        index.narrowing = index.narrowing.take().or_else(|| self.rescued.take().map(Narrowing::restarted));
        Ok(index)
    }

    pub(crate) fn site_and_index(&mut self) -> Result<(&Site, &Index)> {
        let index = self.take_index()?;
        Ok((&self.site, self.index.insert(index)))
    }
}
