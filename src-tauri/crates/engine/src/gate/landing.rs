//! The second half of a script's way through the gate: its changes are judged, and land whole or not at all.

use std::sync::Arc;

use kalfa_folder::Batch;
use kalfa_protocol::{CallResult, Event, Mode, Outcome, Proposal, ToolCall};
use serde_json::json;

use super::plan::{Needs, Reach, Writes};
use super::{Denial, Gate, proposal};
use crate::task::{Halt, Journal};
use crate::tools::advice;
use crate::{blocking, in_place};

const UNCHANGED: &str = "Nothing was changed.";

impl Gate<'_> {
    /// `ran` is the script's own result. Gives the whole call's, and whether the task can go on.
    pub(super) async fn land(
        &mut self,
        journal: &mut Journal,
        call: &ToolCall,
        batch: Batch,
        ran: CallResult,
    ) -> (CallResult, Result<(), Halt>) {
        let batch = Arc::new(batch);
        *self.task.control.batch.lock() = Arc::downgrade(&batch);
        let (result, outcome) = match self.clear_batch(journal, call, &batch).await {
            Ok(proposal) => self.apply(journal, batch, &proposal).await,
            Err(denial) => {
                let (result, outcome) = self.turn_away(journal, denial).await;
                (CallResult { text: format!("{} {UNCHANGED}", result.text), ..result }, outcome)
            }
        };
        // An error has to come first to be seen as one.
        let parts =
            if result.outcome == Outcome::Done { [&*ran.text, &result.text] } else { [&*result.text, &ran.text] };
        (CallResult { text: parts.join("\n").trim().to_owned(), millis: ran.millis, ..result }, outcome)
    }

    async fn clear_batch(&mut self, journal: &mut Journal, call: &ToolCall, batch: &Batch) -> Result<Proposal, Denial> {
        let shows_differences = self.task.terms_now()?.mode == Mode::Ask;
        let (proposal, writes) = in_place(|| {
            let writes = Writes::Batch { plain_moves: batch.plain_moves(), others: batch.other_places() };
            (proposal::of(batch, &self.task.folder, shows_differences), writes)
        });
        journal.record([Event::Proposed { call: call.id.clone(), proposal: proposal.clone() }])?;
        // Before, so that nobody is asked in vain. After, since a question can be open for hours.
        check_unchanged(batch)?;
        self.authorize(journal, call, &Needs { writes, reach: Reach::Confined, fee: None }).await?;
        check_unchanged(batch)?;
        self.task.control.check()?;
        Ok(proposal)
    }

    async fn apply(
        &mut self,
        journal: &Journal,
        batch: Arc<Batch>,
        proposal: &Proposal,
    ) -> (CallResult, Result<(), Halt>) {
        let Err((place, error)) = blocking(move || batch.land()).await else {
            return (CallResult::done(proposal::for_model(proposal)), self.recorder.finish(journal, false).await);
        };
        let (failed, taken_back) = (advice(&place.to_string(), error), self.recorder.take_back(journal).await);
        let state = match taken_back {
            Ok(true) => UNCHANGED,
            _ => "Only a part of the script's changes was made. Look at the folder, and tell the person.",
        };
        (CallResult { text: format!("{} {state}", failed.text), ..failed }, taken_back.map(drop))
    }
}

fn check_unchanged(batch: &Batch) -> Result<(), Denial> {
    let advice = match in_place(|| batch.conflict()) {
        Ok(None) => return Ok(()),
        Ok(Some(place)) => {
            format!("{} was changed by somebody else meanwhile. Run the script again.", json!(place.to_string()))
        }
        Err(error) => format!("the folder could not be checked: {error}."),
    };
    Err(Denial::Refused(Outcome::Failed, advice))
}
