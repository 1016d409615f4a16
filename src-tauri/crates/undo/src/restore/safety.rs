//! Makes sure that a restore takes nothing away that can't be brought back, and leaves no change half undone.

use foldhash::{HashMap, HashSet};
use kalfa_protocol::{Direction, Resolution};

use super::step::{Step, Verdict};
use crate::Result;
use crate::capture::Occasion;
use crate::key::Key;
use crate::locks::Lock;
use crate::node::{Node, alike, hash, is_folder};
use crate::site::Site;

impl Site {
    /// Copies every file that may have to go. One that can't be copied becomes a conflict. The lock keeps the copies
    /// until the records name them.
    pub(super) fn secure(&self, steps: &mut [Step]) -> Result<Lock> {
        let moved: HashSet<usize> = steps.iter().filter_map(|step| step.source).collect();
        // Making room may drop a spare copy that was there at first, so a second round can be needed.
        let mut rounds = 0..2;
        let mut adding = self.store.lock_for_adding()?;
        loop {
            let mut missing = HashMap::default();
            for (at, step) in steps.iter_mut().enumerate() {
                step.may_discard = match hash(&step.present) {
                    Some(hash) => self.store.has_content(&self.db, &hash)?,
                    None => step.present.as_ref().is_none_or(Node::has_copy),
                };
                if step.displaces_content() && !step.may_discard && !moved.contains(&at) {
                    missing.insert(step.record.key.clone(), at);
                }
            }
            if missing.is_empty() || rounds.next().is_none() {
                for at in missing.into_values().filter(|at| !keeps_content(&steps[*at])).collect::<Vec<_>>() {
                    steps[at].verdict = Verdict::Conflict;
                }
                return Ok(adding);
            }
            drop(adding);
            let saved;
            (saved, adding) = self.save(missing.keys().cloned(), true, Occasion::BeforeChange)?;
            for (key, state) in saved {
                let step = &mut steps[missing[&key]];
                if !alike(&state, &step.present) {
                    (step.verdict, step.present) = (Verdict::Conflict, state);
                }
            }
        }
    }
}

/// Only its mode, time or attributes are to change.
fn keeps_content(step: &Step) -> bool {
    step.present.as_ref().zip(step.wanted.as_ref()).is_some_and(|(present, wanted)| {
        present.has_content_of(wanted) && (present.hash() == wanted.hash() || present.identity() == wanted.identity())
    })
}

/// Half of a move would leave a twin or no file at all, and half of a repository is a broken one. So where one step of
/// a line is a conflict, or finds its file gone, all of the line's steps are conflicts.
pub(super) fn share_conflicts(steps: &mut [Step], direction: Direction) {
    let is_gone =
        |step: &Step| step.present.is_none() && step.wanted.is_none() && step.record.ends(direction).0.is_some();
    let troubled = steps.iter().filter(|step| step.verdict == Verdict::Conflict || is_gone(step));
    let troubled: HashSet<i64> = troubled.map(|step| step.line).collect();
    let open = steps.iter().filter(|step| matches!(step.verdict, Verdict::Apply | Verdict::Conflict));
    let held_up: HashSet<i64> = open.map(|step| step.line).filter(|line| troubled.contains(line)).collect();
    for step in steps.iter_mut().filter(|step| held_up.contains(&step.line)) {
        if step.verdict == Verdict::Apply || is_gone(step) {
            step.verdict = Verdict::Conflict;
        }
    }
}

/// Applies the person's choices. A conflict without one stays as it is, and so do the folders around it.
pub(super) fn resolve(steps: &mut [Step], resolutions: &HashMap<i64, Resolution>) {
    let moved: HashSet<usize> = steps.iter().filter_map(|step| step.source).collect();
    for (at, step) in steps.iter_mut().enumerate().filter(|(_, step)| step.verdict == Verdict::Conflict) {
        let (goes, is_file) = (step.wanted.is_none(), step.displaces_content());
        let stays_in_place = is_folder(&step.present) && is_folder(&step.wanted);
        step.verdict = match resolutions.get(&step.line).copied().unwrap_or_default() {
            Resolution::KeepMine => Verdict::Conflict,
            _ if step.present.is_none() || stays_in_place || moved.contains(&at) => Verdict::Apply,
            Resolution::KeepBoth if goes => Verdict::Conflict,
            Resolution::KeepBoth => Verdict::SetAside,
            _ if step.may_discard && !is_folder(&step.present) => Verdict::Apply,
            Resolution::RemoveForGood if goes && is_file => {
                step.may_discard = true;
                Verdict::Apply
            }
            _ if goes && is_file => Verdict::Conflict,
            // A folder is removed only if it is empty.
            _ if goes && is_folder(&step.present) => Verdict::Apply,
            Resolution::Restore | Resolution::RemoveForGood => Verdict::SetAside,
        };
    }
    let conflicts = steps.iter().filter(|step| step.verdict == Verdict::Conflict);
    let around: HashSet<Key> = conflicts.flat_map(|step| step.record.key.ancestors()).collect();
    for step in steps.iter_mut().filter(|step| step.shown_as.is_none() && step.wanted.is_none()) {
        if around.contains(&step.record.key) {
            step.verdict = Verdict::Conflict;
        }
    }
}
