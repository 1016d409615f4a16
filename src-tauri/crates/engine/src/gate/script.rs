//! Runs a script on a staged folder. That needs no leave, since nothing changes until the gate lets its batch land.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use kalfa_folder::{Batch, Stage};
use kalfa_protocol::{Proposal, RoutinePlan};
use kalfa_sandbox::Output;
use kalfa_script::{Ending, Files, Limits, Listener};
use parking_lot::Mutex;

use super::{Grant, proposal};
use crate::attachments::PREFIX;
use crate::{blocking, in_place, routines};

const SHOW_EVERY: Duration = Duration::from_millis(200);
const LIVE_BUDGET: usize = 8 << 10;
const MOST_NOTES: usize = 1000;

pub(crate) struct ScriptRun {
    pub ending: Ending,
    pub limits: Limits,
    pub output: Output,
    /// Each is there once.
    pub notes: Vec<String>,
    pub changes_files: bool,
}

#[derive(Default)]
struct Heard(Mutex<(Output, Vec<String>)>);

impl Listener for Heard {
    fn printed(&self, text: &[u8]) {
        self.0.lock().0.push(text);
    }

    fn noted(&self, text: String) {
        let notes = &mut self.0.lock().1;
        if notes.len() < MOST_NOTES && !notes.contains(&text) {
            notes.push(text);
        }
    }
}

impl Grant<'_> {
    /// If it ends well, what it would change goes to the gate, which judges that like any other plan.
    pub async fn run_script(&self, code: String) -> io::Result<ScriptRun> {
        let (ran, batch) = self.stage_script(code).await?;
        *self.proposed.lock() = batch;
        Ok(ran)
    }

    /// Gives what it would change, in words for the model too, and changes nothing.
    pub async fn try_script(&self, code: String) -> io::Result<(ScriptRun, Proposal, String)> {
        let (ran, batch) = self.stage_script(code).await?;
        let effect = batch.map(|batch| in_place(|| proposal::of(&batch, &self.task.folder, true))).unwrap_or_default();
        let told = proposal::for_model(&effect);
        Ok((ran, effect, told))
    }

    /// The files that a routine of this plan would wait for, and that are there now.
    pub fn files_awaited_by(&self, plan: &RoutinePlan) -> Vec<String> {
        routines::arrivals(&self.task.folder, plan).unwrap_or_default().into_iter().map(|file| file.path).collect()
    }

    async fn stage_script(&self, code: String) -> io::Result<(ScriptRun, Option<Batch>)> {
        let (engine, stop, heard) = (&self.task.engine, self.stop().clone(), Arc::new(Heard::default()));
        let fail = |failure: kalfa_protocol::Failure| io::Error::other(failure.to_string());
        let (scratch, copies) = (engine.home.staged().map_err(fail)?, self.task.attachments.files().map_err(fail)?);
        let attached = (PREFIX, Stage::new(Arc::new(copies), &scratch));
        let mut files = Files { folder: Stage::new(self.task.folder.clone(), &scratch), attached };

        let (limits, listener, spare) = (engine.config.script_limits, heard.clone(), self.task.spare_worker.clone());
        let mut running = std::pin::pin!(blocking(move || {
            let ending = kalfa_script::run(&spare, &code, &mut files, limits, &|| stop.is_cancelled(), &*listener)?;
            let batch = if ending == Ending::Well { files.folder.into_batch() } else { None };
            io::Result::Ok((ending, batch))
        }));
        let mut shown = String::new();
        let (ending, batch) = loop {
            if let Ok(ended) = tokio::time::timeout(SHOW_EVERY, &mut running).await {
                break ended?;
            }
            let latest = heard.0.lock().0.latest(LIVE_BUDGET);
            if latest != shown {
                shown.clone_from(&latest);
                self.show_output(latest);
            }
        };
        let ((output, notes), changes_files) = (std::mem::take(&mut *heard.0.lock()), batch.is_some());
        Ok((ScriptRun { ending, limits, output, notes, changes_files }, batch))
    }
}
