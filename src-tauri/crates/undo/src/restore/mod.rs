//! Undo and redo: plan from the disk, save the present, change the folder, and check the result.

mod apply;
mod outcome;
mod plan;
mod preview;
mod safety;
mod step;
mod write;

use foldhash::HashSet;
use kalfa_protocol::{Direction, NoCopy, Resolution, RestoreStep, Restored};

pub use self::outcome::UnloggedRestore;
use self::step::{Step, Verdict};
use crate::folder_lock::FolderLock;
use crate::locks::Lock;
use crate::node::{Content, Node, alike};
use crate::records;
use crate::site::{Pending, Site};
use crate::{Error, Result, db, listing};

pub struct Selection<'a> {
    pub task: &'a str,
    pub direction: Direction,
    /// The id of one change, or `None` for all.
    pub only: Option<i64>,
}

impl FolderLock {
    /// What `restore` would do, conflicts first.
    pub fn preview(&mut self, selection: &Selection<'_>) -> Result<Vec<RestoreStep>> {
        let planned = self.plan_safely(selection);
        self.site.modes.settle();
        Ok(preview::of(&planned?.0, selection.direction))
    }

    /// For "name (mine)".
    pub fn set_word_for_mine(&mut self, word: &'static str) {
        self.site.word_for_mine = word;
    }

    /// A conflict without a resolution is left as it is.
    pub fn restore(&mut self, selection: &Selection<'_>, resolutions: &[(i64, Resolution)]) -> Result<Restored> {
        if self.has_jobs() {
            return Err(Error::JobsRunning);
        }
        let Selection { task, direction, .. } = *selection;
        let restored = self.plan_safely(selection).and_then(|(mut steps, adding)| {
            safety::resolve(&mut steps, &resolutions.iter().copied().collect());
            self.site.note_beginning(task, direction, &mut steps)?;
            drop(adding);
            self.site.carry_out(task, direction, steps, false)
        });
        self.site.modes.settle();
        restored
    }

    fn plan_safely(&mut self, selection: &Selection<'_>) -> Result<(Vec<Step>, Lock)> {
        // From here on, making room spares this task's copies.
        db::write(&self.site.db, |db| match records::is_expired(db, selection.task)? {
            Some(true) => Err(Error::Expired),
            Some(false) => records::touch(db, selection.task, self.site.id),
            None => Ok(()),
        })?;
        self.itemise_bundles(selection.task)?;
        let mut steps = self.site.plan(selection)?;
        self.site.mind_missing_copies(&mut steps)?;
        let adding = self.site.secure(&mut steps)?;
        safety::share_conflicts(&mut steps, selection.direction);
        Ok((steps, adding))
    }
}

impl Site {
    pub(crate) fn resume_restore(&self, task: &str, direction: Direction, ids: &[i64]) -> Result<()> {
        let (ids, all): (HashSet<_>, _) = (ids.iter().collect(), records::load(&self.db, task)?);
        let chosen: Vec<_> = all.iter().filter(|record| ids.contains(&record.id)).collect();
        chosen.iter().for_each(|record| self.clear_draft(&record.key));
        let mut steps = self.judge(&listing::lines(&all), chosen, direction, true)?;
        self.mind_missing_copies(&mut steps)?;
        let _adding = self.secure(&mut steps)?;
        self.carry_out(task, direction, steps, true).map(drop)
    }

    /// Writes down all that is about to go, so that the opposite restore brings it back, and what was begun.
    fn note_beginning(&self, task: &str, direction: Direction, steps: &mut [Step]) -> Result<()> {
        db::write_durably(&self.db, |db| {
            for step in steps.iter_mut().filter(|step| step.verdict == Verdict::Apply) {
                let expected = step.record.ends(direction).0;
                let mut found = step.present.clone();
                if let Some(node) = &mut found {
                    node.twin =
                        expected.as_ref().filter(|_| alike(&step.present, expected)).and_then(|it| it.twin.clone());
                    self.admit_lack_of_copy(node)?;
                }
                if found != *expected {
                    step.record.displace(direction, found);
                    step.record.update(db)?;
                }
            }
            let begun = steps.iter().filter(|step| !matches!(step.verdict, Verdict::Conflict | Verdict::Lost));
            let records = begun.map(|step| step.record.id).collect();
            self.set_pending(Some(&Pending::Restore { task: task.to_owned(), direction, records }))
        })
    }

    /// A file that is only moved, or goes for good, was read but not stored.
    fn admit_lack_of_copy(&self, node: &mut Node) -> Result<()> {
        if let (Content::File { hash, size, modified }, Some(identity)) = (&node.content, node.identity)
            && !self.store.has_content(&self.db, hash)?
        {
            node.content = Content::BareFile { why: NoCopy::NoRoom, identity, size: *size, modified: *modified };
        }
        Ok(())
    }
}
