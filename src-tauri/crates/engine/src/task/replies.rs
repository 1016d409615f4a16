//! Gets the model's next reply into the log, compacting the history when it no longer fits.

use std::collections::{HashMap, HashSet};

use kalfa_model::{Message, ModelError, ModelInfo, Remedy, Reply, Request, Stop, ToolSpec};
use kalfa_protocol::{Block, Effort, Event, Fill, Problem, reply_calls, reply_text};

use super::requests::{Answer, Requests};
use super::{Halt, Journal, Task};
use crate::context::{Cut, History, Size, Window};
use crate::tools::ResultLimits;
use crate::{in_place, new_id, prompt, tools};

/// However full the window is, a reply may be this long.
const SMALLEST_OUTPUT_LIMIT: u64 = 512;
/// In bytes.
const SMALLEST_RESULT: usize = 1500;
/// A shorter request isn't refused for its length, whatever the refusal says.
const SMALLEST_OVERFLOW: u64 = 4000;
/// A summary that is cut off is asked for once more, so many times shorter.
const SUMMARY_LENGTH_DIVISORS: [usize; 2] = [1, 3];

pub(super) struct Replies<'a> {
    requests: Requests<'a>,
    task: &'a Task,
    model: ModelInfo,
    tools: Vec<ToolSpec>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Turn {
    /// How many replies in a row have just hit the output limit.
    pub cuts: u32,
    /// The reply's text is to be the task's result.
    pub wants_json: bool,
}

/// Why a history is compacted.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Cause {
    NearlyFull,
    Overflow,
    /// A long request was refused in words that Kalfa doesn't know.
    Suspected,
}

impl Cause {
    fn of(error: &ModelError, size: Size) -> Option<Self> {
        match error.failure.problem {
            Problem::TooLong => Some(Self::Overflow),
            Problem::Rejected { .. } | Problem::EmptyReply if size.likely >= SMALLEST_OVERFLOW => Some(Self::Suspected),
            _ => None,
        }
    }
}

impl<'a> Replies<'a> {
    pub fn new(requests: Requests<'a>, task: &'a Task, model: ModelInfo) -> Self {
        let tools = tools::specs(task.equipment).into_iter().chain([task.submit.spec.clone()]).collect();
        Self { requests, task, model, tools }
    }

    pub fn result_limits(&self) -> ResultLimits {
        ResultLimits { bytes: self.window().result_bytes(), sight: self.model.sight() }
    }

    /// For one of a reply's calls, after the others' results have taken `used` bytes. `left` counts it too.
    pub fn share_of_limits(&self, used: usize, left: usize) -> ResultLimits {
        let (limits, share) = (self.result_limits(), self.window().step_bytes().saturating_sub(used) / left.max(1));
        ResultLimits { bytes: limits.bytes.min(share.max(SMALLEST_RESULT)), ..limits }
    }

    fn window(&self) -> Window {
        Window::of(self.model.context)
    }

    pub async fn next(&mut self, journal: &mut Journal, turn: Turn) -> Result<Reply, Halt> {
        let (mut compacted, mut overflowed, mut dropped_reasoning) = (false, false, false);
        loop {
            let history = History::of(journal.entries(), &self.task.terms.model, self.model.sight());
            if let Some(dropped) = history.crowded_out() {
                journal.record([dropped])?;
                continue;
            }
            let size = history.size(prompt::SYSTEM, &self.tools);
            if self.window().is_nearly_full(size) && !std::mem::replace(&mut compacted, true) {
                self.compact(journal, &history, Cause::NearlyFull).await?;
                continue;
            }
            let session = journal.conversation().id.clone();
            let is_first_step = journal.conversation().tasks.last().is_none_or(|task| task.steps == 0);
            // Some servers count the output limit against the window.
            let room = self
                .model
                .context
                .map_or(u64::MAX, |context| context.saturating_sub(size.likely).max(SMALLEST_OUTPUT_LIMIT));
            let request = Request {
                model: &self.model,
                system: prompt::SYSTEM,
                tools: &self.tools,
                messages: &history.messages,
                media: &in_place(|| self.task.attachments.load_media(&history.media)),
                output_limit: self.model.output_limit(turn.cuts).min(room),
                most_prompt_tokens: size.most,
                effort: self.model.effort(self.task.terms.effort, is_first_step),
                text_schema: turn.wants_json.then_some(&self.task.submit.spec.schema),
                session: &session,
            };
            let error = match self.requests.send(journal, request).await? {
                Ok(answer) => return self.record(journal, answer, size),
                Err(error) => error,
            };

            if error.remedy == Remedy::DropReasoning && !std::mem::replace(&mut dropped_reasoning, true) {
                journal.record([Event::ReasoningDropped])?;
                continue;
            }
            if error.remedy == Remedy::MindOrder && !std::mem::replace(&mut self.model.is_strict_about_order, true) {
                continue;
            }
            if let Some(dropped) = history.blamed(journal.entries(), &error.failure.problem) {
                journal.record([dropped])?;
                continue;
            }
            if let Some(cause) = Cause::of(&error, size).filter(|_| !std::mem::replace(&mut overflowed, true)) {
                // The window is smaller than was thought, or the text is denser.
                self.model.context =
                    Some(error.named_window().unwrap_or(size.likely).min(self.model.context.unwrap_or(u64::MAX)));
                compacted = true;
                if self.compact(journal, &history, cause).await? {
                    continue;
                }
            }
            return Err(error.failure.into());
        }
    }

    fn record(&self, journal: &mut Journal, answer: Answer, size: Size) -> Result<Reply, Halt> {
        let Answer { mut reply, reservation, charge, lowered_by } = answer;
        make_ids_unique(&mut reply, journal);
        let counted = charge.as_ref().filter(|charge| !charge.estimated).map(|charge| charge.tokens.total());
        let (fill, cut) =
            (Fill { used: counted.unwrap_or(size.likely), room: self.window().0 }, reply.stop == Stop::Cut);
        let replied = Event::Replied { model: self.model.model_ref(), blocks: reply.blocks.clone(), cut, fill };
        journal.settle(&reservation, charge, [replied])?;
        match lowered_by {
            Some(reached) if cut => Err(Halt::Reached(reached)),
            _ => Ok(reply),
        }
    }

    /// Returns whether there was anything to drop.
    async fn compact(&self, journal: &mut Journal, history: &History, cause: Cause) -> Result<bool, Halt> {
        let Some(cut) = Cut::plan(history, self.window(), cause == Cause::NearlyFull) else { return Ok(false) };
        for brevity in SUMMARY_LENGTH_DIVISORS {
            match self.ask_for_summary(journal, cut.request(brevity)).await? {
                Ok(Answer { reply, reservation, charge, .. }) if reply.stop == Stop::Whole => {
                    let summary = Some(reply_text(&reply.blocks)).filter(|text| !text.trim().is_empty());
                    let event = cut.event(journal.entries(), summary);
                    return Ok(journal.settle(&reservation, charge, [event]).map(|()| true)?);
                }
                // Half of a summary would pass for all that happened.
                Ok(Answer { reservation, charge, lowered_by, .. }) => {
                    journal.settle(&reservation, charge, None)?;
                    lowered_by.map_or(Ok(()), |reached| Err(Halt::Reached(reached)))?;
                }
                // These would fail the next step too. A good summary can still be made once they are put right.
                Err(error) if is_about_the_account(&error.failure.problem) => return Err(error.failure.into()),
                // A short request is refused too, so the length was not to blame.
                Err(_) if cause == Cause::Suspected => return Ok(false),
                Err(_) => break,
            }
        }
        journal.record([cut.event(journal.entries(), None)])?;
        Ok(true)
    }

    async fn ask_for_summary(
        &self,
        journal: &mut Journal,
        message: Message,
    ) -> Result<Result<Answer, ModelError>, Halt> {
        let (messages, session) = ([message], journal.conversation().id.clone());
        let request = Request {
            model: &self.model,
            system: prompt::SUMMARISER,
            tools: &[],
            messages: &messages,
            media: &HashMap::new(),
            output_limit: self.window().summary_output().min(self.model.output_limit(0)),
            most_prompt_tokens: Size::of(prompt::SUMMARISER, &[], &messages).most,
            effort: self
                .model
                .effort(if self.model.is_claude() { self.task.terms.effort } else { Some(Effort::Low) }, false),
            text_schema: None,
            session: &session,
        };
        self.requests.send(journal, request).await
    }
}

fn is_about_the_account(problem: &Problem) -> bool {
    matches!(
        problem,
        Problem::NoKey { .. }
            | Problem::WrongKey { .. }
            | Problem::NoCredit { .. }
            | Problem::Offline { .. }
            | Problem::ModelGone { .. }
    )
}

/// Some servers give no ids, and some number each reply's calls from zero.
fn make_ids_unique(reply: &mut Reply, journal: &Journal) {
    let earlier = journal.newest_first().flat_map(|event| match event {
        Event::Replied { blocks, .. } => reply_calls(blocks),
        _ => reply_calls(&[]),
    });
    let mut taken: HashSet<String> = earlier.map(|call| call.id.clone()).chain([String::new()]).collect();
    for block in &mut reply.blocks {
        if let Block::Call(call) = block {
            while !taken.insert(call.id.clone()) {
                call.id = new_id()[..9].to_owned();
            }
        }
    }
}
