//! Makes sure that a restore takes nothing away that can't be brought back, and leaves no change half undone.

use foldhash::{HashMap, HashSet};
use kalfa_protocol::{Direction, Resolution};

use super::step::{Step, Verdict};
use crate::Result;
use crate::capture::Occasion;
use crate::key::Key;
use crate::locks::Lock;
use crate::node::{Node, State, alike, hash, is_folder};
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
    let is_troubled = |step: &Step| step.verdict == Verdict::Conflict || is_gone(step);
    let moves = moved_files(steps);
    join_lines(steps, &moves, is_troubled);

    let troubled: HashSet<i64> = steps.iter().filter(|step| is_troubled(step)).map(|step| step.line).collect();
    let moved: HashSet<usize> = moves.iter().flat_map(|&(from, to)| [from, to]).collect();
    // A file without a copy that isn't where it was moved to may come back there, as when a later task is undone.
    let may_come_back = |at: usize, step: &Step| step.verdict == Verdict::Impossible && moved.contains(&at);
    let is_open = |(at, step): &(usize, &Step)| {
        matches!(step.verdict, Verdict::Apply | Verdict::Conflict) || may_come_back(*at, step)
    };
    let open = steps.iter().enumerate().filter(is_open).map(|(_, step)| step.line);
    let held_up: HashSet<i64> = open.filter(|line| troubled.contains(line)).collect();
    for (at, step) in steps.iter_mut().enumerate().filter(|(_, step)| held_up.contains(&step.line)) {
        step.is_waiting = may_come_back(at, step);
        if step.verdict == Verdict::Apply || step.is_waiting || is_gone(step) {
            step.verdict = Verdict::Conflict;
        }
    }
}

/// The steps at both ends of each file that the task moved, even if it changed it too or put it over another.
pub(super) fn moved_files(steps: &[Step]) -> Vec<(usize, usize)> {
    let identity = |state: &State| state.as_ref()?.identity();
    let left =
        steps.iter().enumerate().filter(|(_, step)| identity(&step.record.before) != identity(&step.record.after));
    let left: HashMap<_, _> = left.filter_map(|(at, step)| Some((identity(&step.record.before)?, at))).collect();
    let came = steps.iter().enumerate().filter_map(|(at, step)| Some((*left.get(&identity(&step.record.after)?)?, at)));
    came.collect()
}

/// Makes one line of the two ends of a move where either is troubled, so that one choice settles both.
fn join_lines(steps: &mut [Step], moves: &[(usize, usize)], is_troubled: impl Fn(&Step) -> bool) {
    let mut neighbours = HashMap::<i64, Vec<i64>>::default();
    for (one, other) in moves.iter().map(|&(from, to)| (steps[from].line, steps[to].line)) {
        neighbours.entry(one).or_default().push(other);
        neighbours.entry(other).or_default().push(one);
    }
    let mut joined = HashMap::default();
    for first in steps.iter().filter(|step| is_troubled(step)).map(|step| step.line) {
        let mut pending = vec![first];
        while let Some(line) = pending.pop() {
            joined.entry(line).or_insert(first);
            pending.extend(neighbours.remove(&line).into_iter().flatten());
        }
    }
    for step in steps {
        step.line = joined.get(&step.line).copied().unwrap_or(step.line);
    }
}

/// Applies the person's choices. A conflict without one stays as it is, and so do the folders around it.
pub(super) fn resolve(steps: &mut [Step], resolutions: &HashMap<i64, Resolution>) {
    let moved: HashSet<usize> = steps.iter().filter_map(|step| step.source).collect();
    let waiting: HashSet<i64> = steps.iter().filter(|step| step.is_waiting).map(|step| step.line).collect();
    let can_be_settled = |step: &Step| step.verdict == Verdict::Conflict && !waiting.contains(&step.line);
    for (at, step) in steps.iter_mut().enumerate().filter(|(_, step)| can_be_settled(step)) {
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
