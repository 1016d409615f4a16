//! The order in which a restore changes the folder. A step that fails doesn't hold up the others.

use std::io::ErrorKind;

use foldhash::{HashMap, HashSet};
use kalfa_folder::beneath;

use super::step::{Step, Verdict};
use crate::key::Key;
use crate::node::{Content, Node, State, is_folder};
use crate::site::Site;
use crate::stamp::Stamp;
use crate::{Error, Result};

/// From one step's path to another's.
struct Move {
    from: usize,
    to: usize,
    /// Where the file is meanwhile, and what it is.
    parked: Option<(Key, State)>,
}

impl Site {
    /// Gives the errors by step. Afterwards each step's `present` is what is there.
    pub(super) fn apply(&self, steps: &mut [Step]) -> HashMap<usize, Error> {
        let mut errors = HashMap::default();
        let mut note = |at: usize, done: Result<()>| errors.extend(done.err().map(|error| (at, error)));
        for (at, step) in steps.iter_mut().enumerate().filter(|(_, step)| step.verdict == Verdict::SetAside) {
            let set_aside = self.set_aside(&step.record.key);
            note(at, set_aside.map(|()| (step.verdict, step.present) = (Verdict::Apply, None)));
        }
        let active: Vec<usize> = (0..steps.len()).filter(|at| steps[*at].verdict == Verdict::Apply).collect();

        self.move_all(steps, &active);
        for &at in active.iter().rev() {
            note(at, self.clear(&mut steps[at]));
        }
        for &at in &active {
            note(at, self.make(&mut steps[at]));
        }
        for &at in &active {
            note(at, self.rejoin_twin(&steps[at]));
        }
        // One flush for all, as one for each file would take minutes. Until then the store has every content.
        #[cfg(target_os = "linux")]
        if let Err(error) = self.root.open(".").and_then(|root| Ok(rustix::fs::syncfs(root)?)) {
            tracing::warn!(cause = ?error.kind(), "a restore was not flushed");
        }
        errors
    }

    /// Where case is ignored, a folder that couldn't be emptied and made again still has its other spelling.
    pub(super) fn respell_folders(&self, steps: &[Step]) -> Vec<(usize, Error)> {
        self.mind_spellings(steps.iter().map(|step| &step.record.key));
        let misspelt = std::mem::take(&mut *self.misspelt.lock());
        let respell = |key: &Key| {
            let parked = self.rename_with_note(key, &key.parent().unwrap_or_default(), "moving")?;
            self.rename(&parked, key)
        };
        let is_due = |Step { record, wanted, verdict, .. }: &Step| {
            *verdict == Verdict::Apply
                && is_folder(wanted)
                && misspelt.contains(&record.key)
                && self.root.symlink_metadata(record.key.path()).is_ok_and(|found| found.is_dir())
        };
        let due = steps.iter().enumerate().filter(|(_, step)| is_due(step));
        due.filter_map(|(at, step)| Some((at, respell(&step.record.key).err()?))).collect()
    }

    /// Renames what only has to move. Errors are left to the passes after it, which can write such a file anew.
    fn move_all(&self, steps: &mut [Step], active: &[usize]) {
        let moves = active.iter().filter_map(|&to| Some(Move { from: steps[to].source?, to, parked: None }));
        let mut waiting: Vec<_> = moves.filter(|it| steps[it.from].verdict == Verdict::Apply).collect();
        let sources: HashSet<usize> = waiting.iter().map(|it| it.from).collect();
        let mut has_parked = false;
        // One move can free the place of another, or of a folder that another needs.
        while !waiting.is_empty() {
            for &at in active.iter().rev().filter(|at| !sources.contains(at)) {
                let _ = self.clear(&mut steps[at]);
            }
            for &at in active {
                if is_folder(&steps[at].wanted) && steps[at].present.is_none() {
                    let _ = self.make(&mut steps[at]);
                }
            }
            let before = waiting.len();
            waiting.retain_mut(|it| self.carry(steps, it).is_err());
            if waiting.len() == before {
                if std::mem::replace(&mut has_parked, true) {
                    break;
                }
                waiting.iter_mut().for_each(|it| self.park(&mut steps[it.from], it));
            }
        }
        for mut stuck in waiting.into_iter().filter(|it| it.parked.is_some()) {
            stuck.to = stuck.from;
            if self.carry(steps, &mut stuck).is_err() {
                tracing::warn!("a file keeps the name that it had for a move");
            }
        }
    }

    fn carry(&self, steps: &mut [Step], Move { from, to, parked }: &mut Move) -> Result<()> {
        self.rename(parked.as_ref().map_or(&steps[*from].record.key, |(key, _)| key), &steps[*to].record.key)?;
        (steps[*to].may_discard, steps[*to].present) = match parked.take() {
            Some((_, state)) => (false, state),
            None => (steps[*from].may_discard, steps[*from].present.take()),
        };
        Ok(())
    }

    /// Gets a file without a copy out of the way of moves that wait for each other, as a swap's do. After a crash it
    /// is in plain sight, at the top of the folder.
    fn park(&self, step: &mut Step, waiting: &mut Move) {
        if !step.may_discard && step.displaces_content() {
            let key = self.rename_with_note(&step.record.key, &Key::default(), "moving");
            waiting.parked = key.ok().map(|key| (key, step.present.take()));
        }
    }

    /// Removes what is there, unless it can be turned into what is wanted in one step.
    fn clear(&self, step: &mut Step) -> Result<()> {
        let (Some(present), key) = (&step.present, &step.record.key) else { return Ok(()) };
        let is_kept = step.wanted.as_ref().is_some_and(|wanted| match (&present.content, &wanted.content) {
            (Content::Folder | Content::Bundle { .. }, Content::File { .. }) => false,
            // A file is replaced in one step, but a rename needs its place free.
            (_, Content::File { .. }) => step.source.is_none() || present.has_content_of(wanted),
            _ => present.content == wanted.content || (!wanted.has_copy() && present.identity() == wanted.identity()),
        });
        if is_kept {
            return Ok(());
        }
        let parent = self.parent(key)?;
        if present.is_folder() {
            match beneath::remove_folder(&parent, key.name()) {
                Err(error) if error.kind() == ErrorKind::DirectoryNotEmpty => return Ok(()),
                other => other?,
            }
        } else {
            self.check_may_discard(step)?;
            beneath::remove_file(&parent, key.name())?;
        }
        self.modes.forget(key, None);
        step.present = None;
        Ok(())
    }

    /// Every removal and replacement of a file passes this, just before it happens.
    pub(super) fn check_may_discard(&self, step: &Step) -> Result<()> {
        let found = self.parent(&step.record.key)?.symlink_metadata(step.record.key.name());
        let now = found.ok().filter(|found| found.is_file()).map(|found| Stamp::of(&found));
        // The person may have saved it since the plan was made.
        let is_as_planned =
            now.is_none_or(|now| step.present.as_ref().and_then(Node::size_and_time) == Some((now.size, now.modified)));
        if is_as_planned && (step.may_discard || step.present.is_none()) { Ok(()) } else { Err(Error::NoCopy) }
    }
}
