//! A folder that nobody else may change for now, and the recording of calls in it.

use std::path::{Path, PathBuf};

use cap_std::fs::Dir;
use foldhash::HashMap;
use kalfa_folder::{Folder, is_git};
use kalfa_protocol::{Coverage, Direction, NoCopy, Uncovered};
use rusqlite::{Connection, params};
use serde::{Deserialize, Serialize};

use crate::capture::{Candidate, copied};
use crate::db::{self, encode};
use crate::index::{Delta, Entry, Index, summary};
use crate::key::Key;
use crate::locks::{Heartbeat, Lock, folder_name};
use crate::modes::{LIST, Modes};
use crate::node::{BundleKind, Node, State, is_already};
use crate::records::{self, Record};
use crate::scan::Scanner;
use crate::stamp::{self, Time};
use crate::{Observer, Result, Store};

/// The folder and the store, as every part of a snapshot or restore needs them.
pub(crate) struct Site {
    pub store: Store,
    pub db: Connection,
    /// The folder's id in the database.
    pub id: i64,
    pub root: Dir,
    pub modes: Modes,
}

pub struct Held {
    pub(crate) site: Site,
    pub(crate) root_path: PathBuf,
    /// The task whose jobs run in the folder, or did when it was last looked at.
    pub(crate) jobs_task: Option<String>,
    /// Loaded when it is first needed.
    index: Option<Index>,
    open_call: Option<(Pending, Heartbeat)>,
    lock: Lock,
}

/// What is under way. It is stored first, so that the next holder can finish it after a crash.
#[derive(Serialize, Deserialize)]
pub(crate) enum Pending {
    /// The stored index is the state before it.
    Anything {
        task: String,
    },
    Paths {
        task: String,
        before: Vec<(Key, State)>,
    },
    Restore {
        task: String,
        direction: Direction,
        records: Vec<i64>,
    },
}

/// What a call must be kept from.
#[derive(Default)]
pub struct Guards {
    uncovered: Vec<(Key, NoCopy)>,
    /// Everything called `.git`, relative to the folder.
    pub git: Vec<PathBuf>,
}

impl Store {
    /// `None` while somebody else holds the folder. Whatever a crashed holder left is finished first.
    pub fn hold(&self, folder: &Folder) -> Result<Option<Held>> {
        let name = folder.root().to_string_lossy();
        let Some(lock) = self.try_lock_folder(&name)? else { return Ok(None) };
        let db = self.connect()?;
        let sql = "INSERT INTO folders (root, used_at) VALUES (?1, ?2)
                   ON CONFLICT (root) DO UPDATE SET used_at = ?2 RETURNING id, pending, jobs_task";
        let (id, pending, jobs_task): (i64, Option<Vec<u8>>, _) = db::write(&db, |db| {
            Ok(db.query_row(sql, params![name, db::millis()], |row| Ok((row.get(0)?, row.get(1)?, row.get(2)?)))?)
        })?;
        let modes = Modes::open(folder.handle().try_clone()?, self.lock_path(&format!("{}.modes", folder_name(&name))));
        let site = Site { store: self.clone(), db, id, root: folder.handle().try_clone()?, modes };
        let mut held =
            Held { site, root_path: folder.root().to_owned(), jobs_task, index: None, open_call: None, lock };
        if let Some(pending) = pending {
            let abandoned_at = held.lock.abandoned_at()?;
            held.finish_pending(postcard::from_bytes(&pending)?, Some(abandoned_at), Observer::NONE)?;
        }
        held.catch_up(Observer::NONE)?;
        Ok(Some(held))
    }

    /// Whether a call or a restore was begun in the folder and not finished, or a job's changes may be unrecorded.
    pub fn has_pending(&self, root: &str) -> Result<bool> {
        Ok(self
            .connect()?
            .prepare("SELECT 1 FROM folders WHERE root = ? AND coalesce(pending, jobs_task) IS NOT NULL")?
            .exists([root])?)
    }
}

impl Held {
    /// Copies what is new since the last look.
    pub fn refresh(&mut self, observer: Observer<'_>) -> Result<Coverage> {
        self.absorb(observer)?;
        Ok(self.index()?.coverage())
    }

    /// What `refresh` would come to, without copying anything.
    pub fn survey(mut self, observer: Observer<'_>) -> Result<Coverage> {
        let mut index = self.take_index()?;
        let site = &self.site;
        let findings = Scanner::run(&site.root, &mut index, None, site.store.limits.most_files, observer)?;
        let mut candidates = candidates(findings.unread, &index, false);
        let refusals = site.admit(&mut candidates, findings.unchanged_bytes)?;
        index.apply(findings.delta);
        for (candidate, refusal) in candidates.into_iter().zip(refusals) {
            let refusal = refusal.or_else(|| site.reader().open(&candidate).err().map(|_| NoCopy::Unreadable));
            let node = refusal.map_or_else(|| copied(&candidate, [0; 32], 0), |why| Node::bare(&candidate.stamp, why));
            index.entries.insert(candidate.key, Entry::new(node, candidate.stamp, false));
        }
        Ok(index.coverage())
    }

    /// Saves the state before a call that can change anything.
    pub fn begin(&mut self, task: &str, observer: Observer<'_>) -> Result<Guards> {
        let git = self.absorb(observer)?.iter().map(|key| key.path().to_owned()).collect();
        self.open(Pending::Anything { task: task.to_owned() }, task)?;
        Ok(Guards { uncovered: self.index()?.uncovered(), git })
    }

    /// Saves the state before a call that changes one file, and creates the folders above it.
    pub fn begin_file(&mut self, task: &str, file: &Path) -> Result<Guards> {
        if self.has_jobs() {
            return self.begin(task, Observer::NONE);
        }
        let key = Key::of(file);
        let missing = key.ancestors().take_while(|above| self.site.root.symlink_metadata(above.path()).is_err());
        let targets: Vec<_> = missing.chain([key.clone()]).map(|key| (key, None)).collect();
        let saved = self.site.save(&targets, false);
        self.site.modes.settle();
        let (before, _adding) = saved?;
        let uncovered = before.iter().filter_map(|(key, state)| Some((key.clone(), state.as_ref()?.uncovered()?)));
        let guards = Guards { uncovered: uncovered.collect(), git: Vec::new() };
        self.open(Pending::Paths { task: task.to_owned(), before }, task)?;
        Ok(guards)
    }

    /// Records what changed since `begin` as the task's. A stop only hurries it.
    pub fn finish(&mut self, observer: Observer<'_>) -> Result<()> {
        let Some((pending, heartbeat)) = self.open_call.take() else { return Ok(()) };
        drop(heartbeat);
        self.finish_pending(pending, None, observer)
    }

    /// For a call that was begun and didn't run.
    pub fn abandon(&mut self) -> Result<()> {
        self.open_call = None;
        self.site.set_pending(None)
    }

    fn open(&mut self, pending: Pending, task: &str) -> Result<()> {
        let heartbeat = self.lock.start_heartbeat()?;
        db::write_durably(&self.site.db, |db| {
            records::touch(db, task, self.site.id)?;
            self.site.set_pending(Some(&pending))
        })?;
        self.open_call = Some((pending, heartbeat));
        Ok(())
    }

    fn finish_pending(&mut self, pending: Pending, abandoned_at: Option<Time>, observer: Observer<'_>) -> Result<()> {
        let finished = match pending {
            Pending::Anything { task } => self.record_anything(&task, abandoned_at, observer),
            Pending::Paths { task, before } => self.record_paths(&task, before, abandoned_at),
            Pending::Restore { task, direction, records } => self.site.resume_restore(&task, direction, &records),
        };
        self.site.modes.settle();
        finished
    }

    pub(crate) fn record_anything(
        &mut self,
        task: &str,
        abandoned_at: Option<Time>,
        observer: Observer<'_>,
    ) -> Result<()> {
        // A task may never lock the person out of the folder itself, which would lock out its undo too.
        let mode = self.site.root.dir_metadata().map_or(LIST, |found| stamp::Stamp::of(&found).mode);
        if mode & LIST != LIST {
            crate::system::set_mode_by_path(self.root_path.as_ref(), mode | LIST)?;
        }
        let mut index = self.take_index()?;
        let (delta, _, _adding) = self.site.compare(&mut index, true, observer)?;
        db::write(&self.site.db, |db| {
            for (key, entry) in &delta {
                let (before, after) = (index.node(key).cloned(), entry.as_ref().map(|entry| entry.node.clone()));
                let is_late = entry.as_ref().zip(abandoned_at).is_some_and(|(entry, end)| entry.stamp.changed > end);
                if !is_already(&after, &before) && !is_same_repository(&before, &after) {
                    let is_doubtful = is_late && !crate::node::is_folder(&after);
                    Record::new(key.clone(), before, after, is_doubtful).add(db, task)?;
                }
            }
            Index::save(db, self.site.id, &delta)?;
            self.site.set_pending(None)
        })?;
        index.apply(delta);
        self.index = Some(index);
        Ok(())
    }

    fn record_paths(&self, task: &str, before: Vec<(Key, State)>, abandoned_at: Option<Time>) -> Result<()> {
        let targets: Vec<_> = before.iter().map(|(key, _)| (key.clone(), None)).collect();
        let (after, _adding) = self.site.save(&targets, false)?;
        let mut before: HashMap<_, _> = before.into_iter().collect();
        db::write(&self.site.db, |db| {
            for (key, after) in after {
                let before = before.remove(&key).flatten();
                let modified = after.as_ref().and_then(Node::size_and_time).map(|(_, modified)| modified);
                if !is_already(&after, &before) {
                    let is_doubtful = abandoned_at.is_some() && modified > abandoned_at;
                    Record::new(key, before, after, is_doubtful).add(db, task)?;
                }
            }
            self.site.set_pending(None)
        })
    }

    /// Takes in what the person did since the last look. Gives everything called `.git`.
    fn absorb(&mut self, observer: Observer<'_>) -> Result<Vec<Key>> {
        self.catch_up(observer)?;
        let mut index = self.take_index()?;
        if self.has_jobs() {
            // A second scan would take what a job changed since the first for the person's.
            let git = index.entries.keys().filter(|key| is_git(key.name())).cloned().collect();
            self.index = Some(index);
            return Ok(git);
        }
        let (delta, git, _adding) = self.site.compare(&mut index, false, observer)?;
        if !delta.is_empty() {
            db::write(&self.site.db, |db| Index::save(db, self.site.id, &delta))?;
        }
        index.apply(delta);
        self.index = Some(index);
        Ok(git)
    }

    /// After an error it isn't put back, so the stored one counts again.
    fn take_index(&mut self) -> Result<Index> {
        self.index.take().map_or_else(|| Index::load(&self.site.db, self.site.id), Ok)
    }

    fn index(&mut self) -> Result<&Index> {
        let index = self.take_index()?;
        Ok(self.index.insert(index))
    }
}

impl Site {
    pub fn set_pending(&self, pending: Option<&Pending>) -> Result<()> {
        let mut update = self.db.prepare_cached("UPDATE folders SET pending = ? WHERE id = ?")?;
        update.execute(params![pending.map(encode).transpose()?, self.id])?;
        Ok(())
    }

    /// How the folder differs from the index, with the new contents in the store.
    fn compare(&self, index: &mut Index, after_call: bool, observer: Observer<'_>) -> Result<(Delta, Vec<Key>, Lock)> {
        let started = stamp::now();
        let findings = if after_call {
            Scanner::run(&self.root, index, Some(&self.modes), u64::MAX, Observer::NONE)?
        } else {
            Scanner::run(&self.root, index, None, self.store.limits.most_files, observer)?
        };
        let (mut delta, mut candidates) = (findings.delta, candidates(findings.unread, index, after_call));
        let (states, adding) = self.capture(&mut candidates, findings.unchanged_bytes, after_call, observer)?;
        for (Candidate { key, stamp, .. }, state) in candidates.into_iter().zip(states) {
            // A file without a copy is never settled, so that it is tried again.
            let entry = state.map(|node| (node.has_copy() && stamp.is_settled(started), node));
            let entry = entry.map(|(is_settled, node)| Entry::new(node, stamp, is_settled));
            let facts = |entry: &Entry| (entry.node.clone(), entry.stamp, entry.is_settled);
            if index.entries.get(&key).map(facts) != entry.as_ref().map(facts) {
                delta.push((key, entry));
            }
        }
        delta.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        Ok((delta, findings.git, adding))
    }
}

fn candidates(unread: Vec<(Key, stamp::Stamp)>, index: &Index, after_call: bool) -> Vec<Candidate> {
    let bare = index.entries.values().filter(|entry| !unread.is_empty() && entry.node.uncovered().is_some());
    let bare: foldhash::HashSet<_> = bare.map(|entry| entry.stamp.identity).collect();
    let candidate = |(key, stamp): (Key, stamp::Stamp)| {
        let is_calls = after_call && !bare.contains(&stamp.identity);
        let had_copy = index.node(&key).is_some_and(Node::has_copy);
        Candidate { key, stamp, is_urgent: is_calls || had_copy, may_loosen: is_calls }
    };
    unread.into_iter().map(candidate).collect()
}

/// Calls can't write there, so what changed in it is the work of the person's own git.
fn is_same_repository(before: &State, after: &State) -> bool {
    let repository =
        |state: &State| state.as_ref().filter(|node| node.bundle() == Some(BundleKind::Repository))?.likeness();
    repository(before).is_some() && repository(before) == repository(after)
}

impl Guards {
    /// The files without a copy at or below `path`.
    pub fn uncovered(&self, path: &Path) -> Uncovered {
        let top = Key::of(path);
        summary(&self.uncovered.iter().filter(|(key, _)| key.is_within(&top)).cloned().collect::<Vec<_>>())
    }

    /// For when the person has allowed changes there.
    pub fn release(&mut self, path: &Path) {
        let top = Key::of(path);
        self.uncovered.retain(|(key, _)| !key.is_within(&top));
    }

    /// At most `most` paths that hold all files without a copy. Where there are more, the deepest give way to their folders.
    pub fn protected(&self, most: usize) -> Vec<PathBuf> {
        let mut paths: Vec<PathBuf> = self.uncovered.iter().map(|(key, _)| key.path().to_owned()).collect();
        paths.sort_unstable();
        while paths.len() > most {
            let deepest = paths.iter().map(|path| path.iter().count()).max().unwrap_or(0);
            for path in paths.iter_mut().filter(|path| path.iter().count() == deepest) {
                path.pop();
            }
            paths.dedup();
        }
        paths
    }
}
