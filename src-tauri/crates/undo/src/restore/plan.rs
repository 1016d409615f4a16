//! Works out from the disk what a restore has to do to each path.

use foldhash::HashSet;
use kalfa_protocol::{Direction, Effect, RestoreStep};

use super::Selection;
use crate::held::Site;
use crate::key::Key;
use crate::listing::{self, Sources};
use crate::modes::LIST;
use crate::node::{Node, State, alike, is_already, is_folder};
use crate::probe::Target;
use crate::records::{self, Record};
use crate::{Result, scan};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Verdict {
    /// There is nothing to do.
    Done,
    Apply,
    /// Apply, once what is there has been renamed.
    SetAside,
    Conflict,
    /// There is no copy of what is wanted.
    Impossible,
}

pub(super) struct Step {
    pub record: Record,
    pub present: State,
    pub wanted: State,
    pub verdict: Verdict,
    /// The step whose present is what this one wants, so that a rename does for both.
    pub source: Option<usize>,
    /// A receipt lists it.
    pub is_shown: bool,
    /// A crashed restore has begun it, so the present may be a state in between.
    pub is_resumed: bool,
}

impl Step {
    pub fn target(&self) -> Target {
        target(&self.record)
    }

    pub fn preview(&self) -> Option<RestoreStep> {
        let effect = match (self.verdict, &self.present, &self.wanted) {
            (Verdict::Done, ..) => return None,
            (Verdict::Impossible, ..) => Effect::Impossible,
            _ if self.source.is_some() => Effect::Move,
            (_, None, _) => Effect::BringBack,
            (_, Some(present), None) if !present.has_copy() => Effect::RemoveForGood,
            (_, _, None) => Effect::Remove,
            _ => Effect::Replace,
        };
        let conflict = self.verdict == Verdict::Conflict;
        Some(RestoreStep { id: self.record.id, path: self.record.key.to_string(), effect, conflict })
    }
}

fn target(record: &Record) -> Target {
    let ends = [&record.before, &record.after];
    let bundle = ends.iter().find_map(|state| state.as_ref()?.bundle());
    (record.key.clone(), bundle)
}

impl Site {
    /// Sorted by path.
    pub(super) fn plan(&self, selection: &Selection<'_>) -> Result<Vec<Step>> {
        records::check_not_expired(&self.db, selection.task)?;
        let all = records::load(&self.db, selection.task)?;
        let next = all.chunk_by(|a, b| a.key == b.key).filter_map(|of_path| match selection.direction {
            Direction::Undo => of_path.iter().rfind(|record| !record.is_undone),
            Direction::Redo => of_path.iter().find(|record| record.is_undone),
        });
        let mut chosen: Vec<_> = next.collect();
        if let Some(id) = selection.only {
            let net = listing::net(&all).into_iter().find(|net| net.last.id == id);
            let keys: Vec<_> =
                net.iter().flat_map(|net| net.from.into_iter().chain([net.last])).map(|record| &record.key).collect();
            let came_or_went = |record: &Record| is_folder(&record.before) != is_folder(&record.after);
            chosen.retain(|record| {
                keys.iter().any(|key| **key == record.key || (key.is_within(&record.key) && came_or_went(record)))
            });
        }
        self.judge(&all, chosen, selection.direction, false)
    }

    pub(super) fn judge(
        &self,
        all: &[Record],
        chosen: Vec<&Record>,
        direction: Direction,
        is_resumed: bool,
    ) -> Result<Vec<Step>> {
        let net = listing::net(all);
        let shown: HashSet<&Key> =
            net.iter().flat_map(|net| net.from.into_iter().chain([net.last])).map(|record| &record.key).collect();
        let planned: HashSet<&Key> = chosen.iter().map(|record| &record.key).collect();

        let mut steps = Vec::new();
        for record in chosen {
            let (expected, wanted) = record.ends(direction);
            let (key, bundle) = target(record);
            let mut present = self.look(&(key.clone(), bundle))?;
            // One side is a plain folder and the other a bundle, so the present may be either.
            if bundle.is_some() && (is_folder(expected) || is_folder(wanted)) && !alike(&present, expected) {
                present = self.look(&(key, None))?;
            }
            let is_between = is_resumed && (present.is_none() || (is_folder(&present) && is_folder(wanted)));
            let verdict = if is_already(&present, wanted) {
                Verdict::Done
            } else if is_between || alike(&present, wanted) || (alike(&present, expected) && !record.is_doubtful) {
                let is_blocked = is_folder(&present)
                    && wanted.is_some()
                    && !is_folder(wanted)
                    && self.holds_others(&record.key, &planned)?;
                if is_blocked { Verdict::Conflict } else { Verdict::Apply }
            } else if alike(expected, wanted) {
                // Only its time was to be restored, and it has been worked on since.
                Verdict::Done
            } else {
                Verdict::Conflict
            };
            let is_shown = shown.contains(&record.key) || (verdict == Verdict::Conflict && present.is_some());
            steps.push(Step {
                record: record.clone(),
                present,
                wanted: wanted.clone(),
                verdict,
                source: None,
                is_shown,
                is_resumed,
            });
        }
        find_moves(&mut steps);
        mind_what_has_no_copy(&mut steps, all, direction);
        Ok(steps)
    }

    fn holds_others(&self, folder: &Key, planned: &HashSet<&Key>) -> Result<bool> {
        Ok(scan::names(&self.open_folder(folder, LIST)?)?.iter().any(|name| !planned.contains(&folder.join(name))))
    }
}

fn find_moves(steps: &mut [Step]) {
    let mut sources = Sources::default();
    for (at, step) in steps.iter().enumerate() {
        let is_bare = step.present.as_ref().is_some_and(|node| !node.has_copy());
        // What has no copy is known by its identity, so it can move back with whatever was done to it since.
        let may_leave = step.verdict == Verdict::Apply || (is_bare && step.verdict == Verdict::Conflict);
        if may_leave && step.wanted.is_none() {
            sources.add(&step.record.key, &step.present, at);
        }
    }
    for by_name in [true, false] {
        for at in 0..steps.len() {
            let step = &steps[at];
            let is_bare = step.wanted.as_ref().is_some_and(|node| !node.has_copy());
            if step.verdict == Verdict::Apply && step.source.is_none() && (step.present.is_none() || is_bare) {
                steps[at].source = sources.take(&step.record.key, &step.wanted, by_name);
            }
            if let Some(source) = steps[at].source {
                steps[source].verdict = Verdict::Apply;
            }
        }
    }
}

/// Nothing can be made without a copy. And once such a thing is missing, anything else without one may be what
/// became of it, so that isn't removed unasked.
fn mind_what_has_no_copy(steps: &mut [Step], all: &[Record], direction: Direction) {
    let is_bare = |state: &State| state.as_ref().is_some_and(|node| !node.has_copy());
    let moved: HashSet<usize> = steps.iter().filter_map(|step| step.source).collect();
    let moved_back: HashSet<i64> =
        steps.iter().filter(|step| step.source.is_some()).map(|step| step.record.id).collect();
    let is_precious =
        |node: &Node| node.uncovered().is_some() || node.bundle() == Some(crate::node::BundleKind::Repository);
    let has_loss = direction == Direction::Undo
        && all.iter().any(|record| record.before.as_ref().is_some_and(is_precious) && !moved_back.contains(&record.id));

    for (at, step) in steps.iter_mut().enumerate().filter(|(_, step)| step.verdict != Verdict::Done) {
        if is_bare(&step.wanted) && step.source.is_none() {
            step.verdict = Verdict::Impossible;
        } else if has_loss && !moved.contains(&at) && !step.is_resumed && is_bare(step.record.ends(direction).0) {
            step.verdict = Verdict::Conflict;
        }
    }
}
