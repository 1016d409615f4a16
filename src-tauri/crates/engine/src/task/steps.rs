//! The agent loop.

use kalfa_model::Stop;
use kalfa_protocol::{Event, Failure, Outcome, Problem, Status, reply_calls, reply_text};

use super::circles::Circles;
use super::file_work::read_attachments;
use super::gate::Gate;
use super::replies::{Replies, Turn};
use super::{Halt, Journal, Task};
use crate::prompt::{ANSWER_IN_JSON, REPLY_WAS_CUT, SUBMIT_NOW};
use crate::tools::SubmitResult;

const MOST_CUTS_IN_A_ROW: u32 = 4;
/// Replies that should have given the task's result, and didn't.
const MOST_MISSES: u32 = 4;

pub(super) async fn run(
    task: &Task,
    replies: &mut Replies<'_>,
    gate: &mut Gate<'_>,
    journal: &mut Journal,
) -> Result<Status, Halt> {
    let (mut cuts, mut misses, mut circles) = (0, 0, Circles::default());
    let needs_result = task.terms.schema.is_some();
    for _ in 0..task.terms.max_steps {
        journal.record(task.control.take_messages())?;
        read_attachments(task, journal, replies.intake()).await?;
        let reply = replies.next(journal, Turn { cuts, wants_json: misses == MOST_MISSES - 1 }).await?;

        if reply.stop == Stop::Cut {
            cuts += 1;
            journal.record([Event::Noted { text: REPLY_WAS_CUT.to_owned() }])?;
            if cuts == MOST_CUTS_IN_A_ROW {
                return Ok(Status::Stuck);
            }
            continue;
        }
        cuts = 0;

        let only_talked = reply_calls(&reply.blocks).next().is_none() && reply.stop == Stop::Whole;
        let (mut is_finished, mut tried_to_finish) = (only_talked && !needs_result, only_talked);
        for call in reply_calls(&reply.blocks) {
            let result = gate.pass(journal, call, replies.intake()).await?;
            tried_to_finish |= call.name == SubmitResult::NAME;
            is_finished |= call.name == SubmitResult::NAME && result.outcome == Outcome::Done;
            circles.note(call, &result);
        }
        if only_talked
            && needs_result
            && let Ok(result) = task.submit.check(&reply_text(&reply.blocks))
        {
            journal.record([Event::Submitted { result }])?;
            is_finished = true;
        }

        if is_finished && task.control.close_unless_messages() {
            return Ok(Status::Done);
        }
        if needs_result && tried_to_finish && !is_finished {
            misses += 1;
            journal.record([ask_for_result(misses)?])?;
        }
        if !only_talked && circles.end_step() {
            return Ok(Status::Stuck);
        }
    }
    Ok(Status::StepLimit)
}

fn ask_for_result(misses: u32) -> Result<Event, Failure> {
    let text = match MOST_MISSES - misses {
        0 => return Err(Problem::NoResult.into()),
        1 => ANSWER_IN_JSON,
        _ => SUBMIT_NOW,
    };
    Ok(Event::Noted { text: text.to_owned() })
}
