//! Runs a routine's script in place of the model. It passes the gate like any other.

use kalfa_model::Sight;
use kalfa_protocol::{Event, Failure, Outcome, Problem, Status, ToolCall};
use serde_json::json;

use super::{Halt, Journal, Task};
use crate::gate::Gate;
use crate::routines::Replay;
use crate::tools::{ResultLimits, with_new_files};
use crate::{new_id, prompt};

/// Small enough for any model that has to step in.
const LIMITS: ResultLimits = ResultLimits { bytes: 6000, sight: Sight { pictures: false, pdfs: false } };

impl Task {
    /// `None` if the model has work to do.
    pub(super) async fn replay_script(
        &self,
        journal: &mut Journal,
        gate: &mut Gate<'_>,
    ) -> Result<Option<Status>, Halt> {
        let Some(Replay { script: Some(script), files, .. }) = &self.replay else { return Ok(None) };
        let arguments = json!({"code": with_new_files(script, files)}).to_string();
        let result = gate
            .pass(journal, &ToolCall { id: new_id(), name: "run_script".into(), arguments, replay: None }, LIMITS)
            .await?;
        let failed = result.outcome == Outcome::Failed;
        journal.record([Event::Replayed { failed, report: prompt::replayed(script, &result.text, failed) }])?;
        match result.outcome {
            Outcome::Done if self.control.close_unless_messages() => return Ok(Some(Status::Done)),
            Outcome::Done | Outcome::Failed => {}
            Outcome::Interrupted => return Err(Halt::Stopped),
            Outcome::Declined if self.control.attended => return Err(Halt::Stopped),
            Outcome::Declined | Outcome::Forbidden => return Err(Failure::from(Problem::ReplayNotAllowed).into()),
        }
        let settings = self.engine.log.settings()?;
        let endpoint =
            self.control.unless_stopped(self.engine.keys.endpoint(self.terms.model.provider, &settings)).await??;
        *self.endpoint.lock() = endpoint;
        Ok(None)
    }
}
