//! Changes to many paths that are all or nothing. A file that is only moved is known by its identity, and never read.

use std::collections::BTreeSet;
use std::path::PathBuf;

use foldhash::{HashMap, HashSet};
use kalfa_protocol::{Direction, NoCopy};

use crate::capture::Occasion;
use crate::folder_lock::FolderLock;
use crate::guards::Guards;
use crate::key::Key;
use crate::locks::Lock;
use crate::node::{Node, State, is_already};
use crate::records::{self, Author, Record};
use crate::restore::Selection;
use crate::site::{Pending, Site};
use crate::stamp::{Stamp, Time};
use crate::{Observer, Result, db, links};

impl FolderLock {
    /// Saves the state before a batch. Each of `moves` leaves its first path empty, and its second was.
    pub fn begin_batch(&mut self, task: &str, paths: &[PathBuf], moves: &[(PathBuf, PathBuf)]) -> Result<Guards> {
        if self.has_jobs() {
            return self.begin(task, Observer::NONE);
        }
        let moved: HashSet<Key> = moves.iter().map(|(from, _)| Key::of(from)).collect();
        let all = paths.iter().chain(moves.iter().flat_map(|(from, to)| [from, to]));
        let saved = self
            .site
            .save_unless(all.map(|path| Key::of(path)).collect(), Occasion::BeforeChange, |key, _| moved.contains(key));
        self.site.modes.settle();
        let (before, _adding) = saved?;
        let at_risk: Vec<_> = before.iter().filter(|(key, _)| !moved.contains(key)).cloned().collect();
        let uncovered = at_risk.iter().filter_map(|(key, state)| Some((key.clone(), state.as_ref()?.uncovered()?)));
        let guards = Guards::new(uncovered.chain(self.site.linked_outside(&at_risk)), Vec::new());
        self.open(Pending::Batch { task: task.to_owned(), before }, task)?;
        Ok(guards)
    }

    /// In place of `finish`, for a batch that failed halfway. Gives whether the folder is as it was before.
    pub fn take_back(&mut self) -> Result<bool> {
        let Some((Pending::Batch { task, before }, _)) =
            self.open_call.take_if(|(it, _)| matches!(it, Pending::Batch { .. }))
        else {
            return self.finish(Observer::NONE).map(|()| false);
        };
        self.take_back_batch(&task, &before, None)
    }

    pub(crate) fn take_back_batch(
        &mut self,
        task: &str,
        before: &[(Key, State)],
        ended_at: Option<Time>,
    ) -> Result<bool> {
        let apart = apart_from(task);
        db::write(&self.site.db, |db| records::touch(db, &apart, self.site.id))?;
        self.site.record_batch(&apart, before, ended_at, Some(&Pending::TakeBack { task: task.to_owned() }))?;
        self.undo_recorded_batch(task)
    }

    /// What can't be undone without asking becomes the task's.
    pub(crate) fn undo_recorded_batch(&mut self, task: &str) -> Result<bool> {
        let apart = apart_from(task);
        self.restore(&Selection { task: &apart, direction: Direction::Undo, only: None }, &[])?;
        let mut left = records::load(&self.site.db, &apart)?;
        left.retain(|record| !record.is_undone);
        let is_whole = left.is_empty();
        db::write(&self.site.db, |db| {
            db.execute("DELETE FROM changes WHERE task = ?", [&apart])?;
            db.execute("DELETE FROM tasks WHERE id = ?", [&apart])?;
            records::add_all(db, task, left)
        })?;
        Ok(is_whole)
    }
}

/// The name under which a failed batch is recorded, so that undoing it leaves the task's earlier calls alone.
fn apart_from(task: &str) -> String {
    format!("{task} batch")
}

impl Site {
    /// `next` is what is pending afterwards.
    pub(crate) fn record_batch(
        &self,
        task: &str,
        before: &[(Key, State)],
        ended_at: Option<Time>,
        next: Option<&Pending>,
    ) -> Result<()> {
        before.iter().filter(|_| ended_at.is_some()).for_each(|(key, _)| self.clear_draft(key));
        let nodes = before.iter().filter_map(|(_, state)| state.as_ref());
        let unread: HashSet<_> = nodes.filter(|node| !node.has_copy()).filter_map(Node::identity).collect();
        let keys = before.iter().map(|(key, _)| key.clone()).collect();
        let (after, _adding) =
            self.save_unless(keys, Occasion::AfterChange, |_, stamp| unread.contains(&stamp.identity))?;

        let mut earlier: HashMap<_, _> = before.iter().cloned().collect();
        let is_late = |key: &Key| {
            let found = self.root.symlink_metadata(key.path()).ok().filter(|found| !found.is_dir());
            ended_at.zip(found).is_some_and(|(end, found)| Stamp::of(&found).changed > end)
        };
        let record = |(key, after): (Key, State)| {
            let (before, author) = (earlier.remove(&key)?, if is_late(&key) { Author::Doubtful } else { Author::Task });
            (!is_already(&after, &before)).then(|| Record::new(key, before, after, author))
        };
        let changes: Vec<_> = after.into_iter().filter_map(record).collect();
        db::write(&self.db, |db| records::add_all(db, task, changes).and_then(|()| self.set_pending(next)))
    }

    /// As `save`, but a file for which `is_only_moved` holds is neither read nor copied.
    fn save_unless(
        &self,
        keys: BTreeSet<Key>,
        occasion: Occasion,
        is_only_moved: impl Fn(&Key, &Stamp) -> bool,
    ) -> Result<(Vec<(Key, State)>, Lock)> {
        let (mut unread, mut others) = (Vec::new(), Vec::new());
        self.mind_spellings(&keys);
        for key in keys {
            let file =
                self.root.symlink_metadata(key.path()).ok().filter(|found| found.is_file() && !self.is_misspelt(&key));
            match file.map(|found| Stamp::of(&found)).filter(|stamp| is_only_moved(&key, stamp)) {
                Some(stamp) => unread.push((key, Some(Node::bare(&stamp, NoCopy::NoRoom)))),
                None => others.push(key),
            }
        }
        let (mut states, adding) = self.save(others, false, occasion)?;
        links::name_twins(&mut states);
        states.append(&mut unread);
        Ok((states, adding))
    }
}
