//! The agent loop.

use kalfa_model::Stop;
use kalfa_protocol::{Event, Failure, Problem, Status, reply_calls, reply_text};

use super::loop_detector::LoopDetector;
use super::replies::{Replies, Turn};
use super::{Halt, Journal, Task};
use crate::gate::Gate;
use crate::prompt::{ANSWER_IN_JSON, REPLY_WAS_CUT, REPLY_WAS_EMPTY, SUBMIT_NOW};
use crate::tools::SubmitResult;

const MOST_CUTS_IN_A_ROW: u32 = 4;
const MOST_EMPTY_IN_A_ROW: u32 = 3;
/// Replies that should have given the task's result, and didn't.
const MOST_MISSES: u32 = 4;

pub(super) async fn run(
    task: &Task,
    replies: &mut Replies<'_>,
    gate: &mut Gate<'_>,
    journal: &mut Journal,
) -> Result<Status, Halt> {
    let (mut cuts, mut empties, mut misses, mut loops) = (0, 0, 0, LoopDetector::default());
    let needs_result = task.terms.schema.is_some();
    for _ in 0..task.terms.max_steps {
        journal.record(task.control.take_messages())?;
        task.note_terms(journal)?;
        gate.read_attachments(journal, replies.result_limits()).await?;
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
        // A reply with nothing but thinking in it doesn't say that the work is done.
        empties =
            if only_talked && !needs_result && reply_text(&reply.blocks).trim().is_empty() { empties + 1 } else { 0 };
        if empties > 0 {
            journal.record([Event::Noted { text: REPLY_WAS_EMPTY.to_owned() }])?;
            if empties == MOST_EMPTY_IN_A_ROW {
                return Err(Failure::from(Problem::EmptyReply).into());
            }
            continue;
        }

        let (mut is_finished, mut tried_to_finish) = (only_talked && !needs_result, only_talked);
        let (count, mut used) = (reply_calls(&reply.blocks).count(), 0);
        for (done, call) in reply_calls(&reply.blocks).enumerate() {
            let result = gate.pass(journal, call, replies.share_of_limits(used, count - done)).await?;
            used += result.text.len();
            tried_to_finish |= call.name == SubmitResult::NAME;
            is_finished |= call.name == SubmitResult::NAME && submit(task, journal, &call.arguments)?;
            loops.note(call, &result);
        }
        is_finished |= only_talked && needs_result && submit(task, journal, &reply_text(&reply.blocks))?;

        if is_finished && task.control.close_unless_messages() {
            return Ok(Status::Done);
        }
        if needs_result && tried_to_finish && !is_finished {
            misses += 1;
            journal.record([ask_for_result(misses)?])?;
        }
        if !only_talked && loops.end_step() {
            return Ok(Status::Stuck);
        }
    }
    Ok(Status::StepLimit)
}

/// Returns whether the text is a result that fits.
fn submit(task: &Task, journal: &mut Journal, text: &str) -> Result<bool, Failure> {
    let Ok(result) = task.submit.check(text) else { return Ok(false) };
    journal.record([Event::Submitted { result }]).map(|()| true)
}

fn ask_for_result(misses: u32) -> Result<Event, Failure> {
    let text = match MOST_MISSES - misses {
        0 => return Err(Problem::NoResult.into()),
        1 => ANSWER_IN_JSON,
        _ => SUBMIT_NOW,
    };
    Ok(Event::Noted { text: text.to_owned() })
}
