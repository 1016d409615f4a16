//! Undo and redo: plan from the disk, save the present, change the folder, and check the result.

mod apply;
mod plan;

use std::io::ErrorKind;

use foldhash::{HashMap, HashSet};
use kalfa_protocol::{Direction, Effect, Problem, Resolution, RestoreStep, Restored};

use self::plan::{Step, Verdict};
use crate::held::{Held, Pending, Site};
use crate::node::{BundleKind, Node, alike, is_already, is_folder};
use crate::records::{self, Record};
use crate::{Error, Result, db};

pub struct Selection<'a> {
    pub task: &'a str,
    pub direction: Direction,
    /// The id of one change, or `None` for all.
    pub only: Option<i64>,
}

impl Held {
    /// What `restore` would do, conflicts first.
    pub fn preview(&mut self, selection: &Selection<'_>) -> Result<Vec<RestoreStep>> {
        let steps = self.site.plan(selection);
        self.site.modes.settle();
        let steps = steps?;
        let moved: HashSet<usize> = steps.iter().filter_map(|step| step.source).collect();
        let shown = steps.iter().enumerate().filter(|(at, step)| step.is_shown && !moved.contains(at));
        let mut shown: Vec<_> = shown.filter_map(|(_, step)| step.preview()).collect();
        shown.sort_by_key(|step| (!step.conflict, !matches!(step.effect, Effect::Impossible | Effect::RemoveForGood)));
        Ok(shown)
    }

    /// A conflict without a resolution is left as it is.
    pub fn restore(&mut self, selection: &Selection<'_>, resolutions: &[(i64, Resolution)]) -> Result<Restored> {
        if self.has_jobs() {
            return Err(Error::JobsRunning);
        }
        let site = &self.site;
        let restored = site.plan(selection).and_then(|mut steps| {
            resolve(&mut steps, &resolutions.iter().copied().collect());
            site.carry_out(selection.task, selection.direction, steps)
        });
        site.modes.settle();
        restored
    }
}

fn resolve(steps: &mut [Step], resolutions: &HashMap<i64, Resolution>) {
    for step in steps.iter_mut().filter(|step| step.verdict == Verdict::Conflict) {
        let stays_in_place = is_folder(&step.present) && is_folder(&step.wanted);
        let can_be_saved =
            |node: &Node| !node.is_folder() && (node.has_copy() || node.bundle() == Some(BundleKind::Rebuildable));
        step.verdict = match resolutions.get(&step.record.id).copied().unwrap_or_default() {
            Resolution::KeepMine => Verdict::Conflict,
            _ if step.present.is_none() || stays_in_place => Verdict::Apply,
            Resolution::Restore if step.present.as_ref().is_some_and(can_be_saved) => Verdict::Apply,
            Resolution::KeepBoth if step.wanted.is_none() => Verdict::Conflict,
            Resolution::Restore | Resolution::KeepBoth => Verdict::SetAside,
        };
    }
}

impl Site {
    pub(crate) fn resume_restore(&self, task: &str, direction: Direction, ids: &[i64]) -> Result<()> {
        let (ids, all): (HashSet<_>, _) = (ids.iter().collect(), records::load(&self.db, task)?);
        let chosen = all.iter().filter(|record| ids.contains(&record.id)).collect();
        let steps = self.judge(&all, chosen, direction, true)?;
        self.carry_out(task, direction, steps).map(drop)
    }

    fn carry_out(&self, task: &str, direction: Direction, mut steps: Vec<Step>) -> Result<Restored> {
        self.save_present(task, direction, &mut steps)?;
        let mut errors = self.apply(&mut steps);

        let (mut restored, mut flipped) = (Restored::default(), Vec::<&Record>::new());
        for (at, step) in steps.iter().enumerate() {
            let path = step.record.key.to_string();
            let (list, is_flipped) = match step.verdict {
                Verdict::Done => (None, true),
                Verdict::Impossible => (Some(&mut restored.skipped), true),
                Verdict::Conflict => (Some(&mut restored.conflicts), false),
                _ if is_already(&self.look(&step.target())?, &step.wanted) => (Some(&mut restored.restored), true),
                // It holds the person's files now. A later restore can still remove it with their leave.
                _ if step.wanted.is_none() && is_folder(&step.present) && !errors.contains_key(&at) => {
                    (None, step.is_shown)
                }
                _ => match errors.remove(&at) {
                    Some(Error::Io(error)) if is_obstacle(error.kind()) => (Some(&mut restored.conflicts), false),
                    error => {
                        let cause =
                            format!("{path}: {}", error.as_ref().map_or("it changed again".into(), Error::to_string));
                        let is_full = error.is_some_and(|error| error.is_disk_full());
                        let problem = if is_full { Problem::DiskFull } else { Problem::NotRestored };
                        restored.failure.get_or_insert(problem.because(cause));
                        restored.failed.push(path);
                        continue;
                    }
                },
            };
            list.filter(|_| step.is_shown).into_iter().for_each(|list| list.push(path.clone()));
            flipped.extend(is_flipped.then_some(&step.record));
        }

        self.modes.settle();
        db::write(&self.db, |db| {
            for record in flipped {
                let mut record = record.clone();
                record.is_undone = direction == Direction::Undo;
                record.update(db)?;
            }
            self.set_pending(None)
        })?;
        Ok(restored)
    }

    /// Keeps all that is about to go, so that the opposite restore brings it back, and notes what was begun.
    fn save_present(&self, task: &str, direction: Direction, steps: &mut [Step]) -> Result<()> {
        let is_new = |step: &Step| step.verdict == Verdict::Apply && step.present != *step.record.ends(direction).0;
        let targets: Vec<_> = steps.iter().filter(|step| is_new(step)).map(Step::target).collect();
        db::write(&self.db, |db| {
            records::check_not_expired(db, task).and_then(|()| records::touch(db, task, self.id))
        })?;
        let (saved, _adding) = self.save(&targets, true)?;
        let mut saved: HashMap<_, _> = saved.into_iter().collect();

        db::write_durably(&self.db, |db| {
            for step in steps.iter_mut() {
                let Some(state) = saved.remove(&step.record.key) else { continue };
                let expected = step.record.ends(direction).0;
                let is_lost = state.as_ref().is_some_and(|node| node.uncovered().is_some());
                let would_lose_copy = is_lost && expected.as_ref().is_some_and(Node::has_copy);
                if is_lost && !alike(&state, expected) {
                    step.verdict = Verdict::SetAside;
                } else if !step.is_resumed && !would_lose_copy {
                    step.record.displace(direction, state);
                    step.record.update(db)?;
                }
            }
            let begun = steps.iter().filter(|step| step.verdict != Verdict::Conflict).map(|step| step.record.id);
            self.set_pending(Some(&Pending::Restore { task: task.to_owned(), direction, records: begun.collect() }))
        })
    }
}

/// Something of the person's is in the way.
fn is_obstacle(kind: ErrorKind) -> bool {
    matches!(
        kind,
        ErrorKind::NotADirectory | ErrorKind::IsADirectory | ErrorKind::AlreadyExists | ErrorKind::DirectoryNotEmpty
    )
}
