//! While a job runs in a folder, whatever changes there between calls counts as the work of the job's task.

use rusqlite::params;

use crate::folder_lock::FolderLock;
use crate::locks::{Heartbeat, Lock};
use crate::recording::Call;
use crate::records::Author;
use crate::site::{Pending, Site, overlaps};
use crate::{Observer, Result, db};

/// Kept for as long as the job runs.
pub struct JobWatch {
    _heartbeat: Heartbeat,
    _lock: Lock,
}

#[derive(Clone)]
pub(crate) struct Jobs {
    task: String,
    write_git: bool,
}

impl FolderLock {
    /// For a command that goes on after its call. It must come before that call's `finish`.
    pub fn watch_job(&mut self, task: &str) -> Result<JobWatch> {
        let lock = self.site.store.lock_for_job(&self.site.lock_name)?;
        let write_git = matches!(self.open_call, Some((Pending::Anything { writes_git: true, .. }, _)))
            || self.jobs.as_ref().is_some_and(|jobs| jobs.write_git);
        self.set_jobs(Some(Jobs { task: task.to_owned(), write_git }))?;
        Ok(JobWatch { _heartbeat: lock.start_heartbeat()?, _lock: lock })
    }

    /// Whether a job may be changing the folder.
    pub fn has_jobs(&self) -> bool {
        self.jobs.is_some()
    }

    /// Records what jobs have changed since the last look.
    pub fn catch_up(&mut self, observer: Observer<'_>) -> Result<()> {
        let Some(Jobs { task, write_git }) = self.jobs.clone() else { return Ok(()) };
        let ended_at = self.site.store.jobs_ended_at(&self.site.lock_name)?;
        let call = Call { task: &task, author: Author::TaskOrPerson, writes_git: write_git, was_long: true, ended_at };
        let recorded = self.record_anything(&call, observer);
        self.site.modes.settle();
        recorded?;
        if ended_at.is_some() { self.set_jobs(None) } else { Ok(()) }
    }

    fn set_jobs(&mut self, jobs: Option<Jobs>) -> Result<()> {
        let (task, write_git) = jobs.as_ref().map_or((None, false), |jobs| (Some(&jobs.task), jobs.write_git));
        let sql = "UPDATE folders SET jobs_task = ?, jobs_write_git = ? WHERE id = ?";
        db::write(&self.site.db, |db| Ok(db.execute(sql, params![task, write_git, self.site.id])?))?;
        self.jobs = jobs;
        Ok(())
    }
}

impl Site {
    pub fn jobs(&self) -> Result<Option<Jobs>> {
        let sql = "SELECT jobs_task, jobs_write_git FROM folders WHERE id = ?";
        let (task, write_git): (Option<String>, bool) =
            self.db.query_row(sql, [self.id], |row| Ok((row.get(0)?, row.get(1)?)))?;
        Ok(task.map(|task| Jobs { task, write_git }))
    }

    /// Whether one runs in a folder inside this one or around it. Its task would be given all that changes here.
    pub fn has_jobs_nearby(&self) -> Result<bool> {
        let mut select = self.db.prepare("SELECT root, lock FROM folders WHERE jobs_task IS NOT NULL AND id != ?")?;
        for row in select.query_map([self.id], |row| Ok((row.get(0)?, row.get(1)?)))? {
            let (root, lock_name): (String, String) = row?;
            if overlaps(root.as_ref(), &self.root_path) && self.store.jobs_ended_at(&lock_name)?.is_none() {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
