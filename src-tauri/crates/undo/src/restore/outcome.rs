//! Checks a restore against the disk, and writes down how it went.

use std::io::ErrorKind;

use kalfa_folder::{DEEPEST_PATH, LONGEST_PATH};
use kalfa_protocol::{Direction, Failure, Problem, Restored};
use rusqlite::params;
use serde::{Deserialize, Serialize};

use super::step::{Step, Verdict};
use crate::db::{self, encode};
use crate::node::{Node, State, alike, both, is_already, is_folder};
use crate::site::Site;
use crate::{Error, Result, Store, records};

/// A restore that changed the folder, and that its conversation's log may not know of.
#[derive(Serialize, Deserialize)]
pub struct UnloggedRestore {
    pub direction: Direction,
    pub restored: Vec<String>,
}

enum Outcome {
    /// With what is there now, if the drive wouldn't make it exactly as it was.
    Restored(Option<State>),
    Unchanged,
    NoCopy,
    Conflict,
    /// A folder that holds the person's files now. A later restore can still remove it with their leave.
    StillInUse,
    Failed(Failure),
}

impl Site {
    pub(super) fn carry_out(
        &self,
        task: &str,
        direction: Direction,
        mut steps: Vec<Step>,
        is_resumed: bool,
    ) -> Result<Restored> {
        let needed_content: Vec<_> =
            steps.iter().map(|step| !both(&step.present, &step.wanted, Node::has_content_of)).collect();
        self.forget_spellings();
        let mut errors = self.apply(&mut steps);
        errors.extend(self.respell_folders(&steps));
        self.mind_spellings(steps.iter().map(|step| &step.record.key));
        let outcomes =
            steps.iter().enumerate().map(|(at, step)| self.check(step, needed_content[at], errors.remove(&at)));
        let outcomes: Vec<_> = outcomes.collect::<Result<_>>()?;
        self.modes.settle();

        let report = report(&steps, &outcomes, is_resumed);
        db::write(&self.db, |db| {
            for (step, outcome) in steps.into_iter().zip(outcomes) {
                let Step { mut record, present, verdict, shown_as, .. } = step;
                let opposite = if direction == Direction::Undo { Direction::Redo } else { Direction::Undo };
                match outcome {
                    Outcome::Restored(Some(found)) => record.displace(opposite, found),
                    Outcome::Restored(None) | Outcome::Unchanged | Outcome::NoCopy => {}
                    Outcome::StillInUse if shown_as.is_some() => {}
                    Outcome::StillInUse | Outcome::Conflict | Outcome::Failed(_) => {
                        // It was taken away, and the step that would lead back to it has not been made.
                        let taken = record.ends(direction).0;
                        if (is_resumed || verdict == Verdict::Apply) && !alike(&present, taken) {
                            records::keep_version(db, task, &record.key, taken)?;
                        }
                        continue;
                    }
                }
                record.is_undone = direction == Direction::Undo;
                record.update(db)?;
            }
            let unlogged = encode(&UnloggedRestore { direction, restored: report.restored.clone() })?;
            db.execute("UPDATE tasks SET unlogged_restore = ? WHERE id = ?", params![unlogged, task])?;
            self.set_pending(None)
        })?;
        Ok(report)
    }

    /// With `needed_content`, a mode or a time that the drive refuses is no failure.
    fn check(&self, step: &Step, needed_content: bool, error: Option<Error>) -> Result<Outcome> {
        let key = &step.record.key;
        match step.verdict {
            Verdict::Done => return Ok(Outcome::Unchanged),
            Verdict::Impossible => return Ok(Outcome::NoCopy),
            Verdict::Conflict => return Ok(Outcome::Conflict),
            Verdict::Lost => return Ok(Outcome::Failed(Problem::CopyLost.because(key))),
            Verdict::Apply | Verdict::SetAside => {}
        }
        let found = self.look(&step.target())?;
        let problem = match &error {
            _ if is_already(&found, &step.wanted) => return Ok(Outcome::Restored(None)),
            Some(_) if kalfa_folder::is_locked(&self.root, key.path()) => Problem::FileOpen { path: key.to_string() },
            None if needed_content && both(&found, &step.wanted, Node::has_content_of) => {
                return Ok(Outcome::Restored(Some(found)));
            }
            None if step.wanted.is_none() && is_folder(&found) => return Ok(Outcome::StillInUse),
            Some(Error::Io(error)) if is_obstacle(error.kind()) => return Ok(Outcome::Conflict),
            Some(Error::NoCopy) if key.depth() > DEEPEST_PATH || key.0.len() > LONGEST_PATH => {
                Problem::TooDeep { limit: DEEPEST_PATH as u32 }
            }
            Some(Error::NoCopy) => return Ok(Outcome::Conflict),
            Some(Error::CopyLost) => Problem::CopyLost,
            Some(error) if error.is_disk_full() => Problem::DiskFull,
            _ => Problem::NotRestored,
        };
        let cause = error.as_ref().map_or("it changed again".into(), Error::to_string);
        Ok(Outcome::Failed(problem.because(format!("{key}: {cause}"))))
    }
}

/// With `is_resumed`, what the crashed restore had done counts too.
fn report(steps: &[Step], outcomes: &[Outcome], is_resumed: bool) -> Restored {
    let mut report = Restored::default();
    for (step, outcome) in steps.iter().zip(outcomes) {
        let mut path = step.shown_as.as_ref();
        let list = match outcome {
            Outcome::Restored(_) => &mut report.restored,
            Outcome::Unchanged if is_resumed => &mut report.restored,
            Outcome::Unchanged | Outcome::StillInUse => continue,
            Outcome::NoCopy => &mut report.skipped,
            Outcome::Conflict => &mut report.conflicts,
            Outcome::Failed(failure) => {
                path = path.or(Some(&step.record.key));
                report.failure.get_or_insert_with(|| failure.clone());
                &mut report.failed
            }
        };
        list.extend(path.map(ToString::to_string));
    }
    for list in [&mut report.restored, &mut report.skipped, &mut report.conflicts, &mut report.failed] {
        list.sort_unstable();
        list.dedup();
    }
    report
}

/// Something of the person's is in the way.
fn is_obstacle(kind: ErrorKind) -> bool {
    matches!(
        kind,
        ErrorKind::NotADirectory | ErrorKind::IsADirectory | ErrorKind::AlreadyExists | ErrorKind::DirectoryNotEmpty
    )
}

impl Store {
    /// Each task's last restore, until `mark_logged` is called for it. A crash can come between the two.
    pub fn unlogged_restores(&self) -> Result<Vec<(String, UnloggedRestore)>> {
        if !self.exists() {
            return Ok(Vec::new());
        }
        let db = self.connect()?;
        let mut select = db.prepare("SELECT id, unlogged_restore FROM tasks WHERE unlogged_restore IS NOT NULL")?;
        select.query_and_then([], |row| Ok((row.get(0)?, postcard::from_bytes(&row.get::<_, Vec<u8>>(1)?)?)))?.collect()
    }

    pub fn mark_logged(&self, task: &str) -> Result<()> {
        self.connect()?.execute("UPDATE tasks SET unlogged_restore = NULL WHERE id = ?", [task])?;
        Ok(())
    }
}
