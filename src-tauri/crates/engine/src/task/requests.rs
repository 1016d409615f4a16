//! Sends one request: reserves its worst case, streams it, settles it, and tries again after faults that pass.

use kalfa_model::{Attempt, ModelError, Reply, Request, Retries};
use kalfa_protocol::{Charge, Event, Live, Reached};

use super::budget::Want;
use super::{Halt, Journal, Task};
use crate::diagnostics::Kind;
use crate::log::Reservation;
use crate::now;

pub(super) struct Requests<'a> {
    task: &'a Task,
}

/// A reply whose charge is still to be recorded, together with whatever comes of it.
pub(super) struct Answer {
    pub reply: Reply,
    pub reservation: Reservation,
    pub charge: Option<Charge>,
    /// The ceiling that lowered its output limit.
    pub lowered_by: Option<Reached>,
}

impl<'a> Requests<'a> {
    pub fn new(task: &'a Task) -> Self {
        Self { task }
    }

    /// The inner error is the last one of a request that isn't tried again. Only a step's reply is shown as it streams.
    pub async fn send(&self, journal: &mut Journal, request: Request<'_>) -> Result<Result<Answer, ModelError>, Halt> {
        let (mut retries, control, is_step) = (Retries::default(), &self.task.control, !request.tools.is_empty());
        loop {
            control.check()?;
            self.task.folder.check()?;
            let (reservation, output_limit, lowered_by) = self.reserve(journal, &request).await?;
            journal.show(if is_step { Live::Requesting } else { Live::Compacting });
            let (request, shown, mut text) = (Request { output_limit, ..request }, &*journal, String::new());
            let show = &mut |live| {
                if is_step {
                    if let Live::Text { text: more } = &live {
                        text += more;
                    }
                    shown.show(live);
                }
            };
            let client = &self.task.engine.models.client;
            let Attempt { outcome, charge } =
                client.stream(&self.task.endpoint(), &request, self.task.patience(), &control.stop, show).await;

            let error = match outcome {
                Some(Ok(reply)) => return Ok(Ok(Answer { reply, reservation, charge, lowered_by })),
                unfinished => {
                    let is_kept = unfinished.is_none() && !text.trim().is_empty();
                    journal.settle(&reservation, charge, is_kept.then_some(Event::ReplyStopped { text }))?;
                    unfinished.and_then(Result::err).ok_or(Halt::Stopped)?
                }
            };
            tracing::warn!(cause = error.failure.kind_name(), "a request failed");
            let Some(wait) = retries.after(&error) else { return Ok(Err(error)) };
            let (at, attempts) = (now() + wait.as_millis() as i64, Retries::attempts(&error));
            journal.show(Live::Retrying { at, attempt: retries.next_attempt(), attempts, failure: error.failure });
            control.unless_stopped(tokio::time::sleep(wait)).await?;
        }
    }

    /// Also gives the output limit that fits, and the ceiling that lowered it.
    async fn reserve(
        &self,
        journal: &Journal,
        request: &Request<'_>,
    ) -> Result<(Reservation, u64, Option<Reached>), Halt> {
        let want = Want { model: request.model, most_prompt: request.most_prompt_tokens, output: request.output_limit };
        let mut lowered_by = None;
        let reserving = self.task.reserve(journal, &request.model.id, |ceiling, spent, month| {
            let fit = want.fit(ceiling, spent, month)?;
            lowered_by = fit.lowered_by;
            Ok(fit.worst)
        });
        let (reservation, worst) = reserving.await?;
        Ok((reservation, worst.tokens.output, lowered_by))
    }
}
