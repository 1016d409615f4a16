//! While a job runs in a folder, whatever changes there between calls counts as the work of the job's task.

use rusqlite::params;

use crate::held::Held;
use crate::locks::{Heartbeat, Lock};
use crate::{Observer, Result, db};

/// Kept for as long as the job runs.
pub struct JobWatch {
    _heartbeat: Heartbeat,
    _lock: Lock,
}

impl Held {
    /// For a command that goes on after its call. It must come before that call's `finish`.
    pub fn watch_job(&mut self, task: &str) -> Result<JobWatch> {
        let lock = self.site.store.lock_for_job(&self.root_path.to_string_lossy())?;
        self.set_jobs_task(Some(task))?;
        Ok(JobWatch { _heartbeat: lock.start_heartbeat()?, _lock: lock })
    }

    /// Whether a job may be changing the folder.
    pub fn has_jobs(&self) -> bool {
        self.jobs_task.is_some()
    }

    /// Records what jobs have changed since the last look.
    pub fn catch_up(&mut self, observer: Observer<'_>) -> Result<()> {
        let Some(task) = self.jobs_task.clone() else { return Ok(()) };
        let ended_at = self.site.store.jobs_ended_at(&self.root_path.to_string_lossy())?;
        let recorded = self.record_anything(&task, ended_at, observer);
        self.site.modes.settle();
        recorded?;
        if ended_at.is_some() { self.set_jobs_task(None) } else { Ok(()) }
    }

    fn set_jobs_task(&mut self, task: Option<&str>) -> Result<()> {
        db::write(&self.site.db, |db| {
            Ok(db.execute("UPDATE folders SET jobs_task = ? WHERE id = ?", params![task, self.site.id])?)
        })?;
        self.jobs_task = task.map(str::to_owned);
        Ok(())
    }
}
