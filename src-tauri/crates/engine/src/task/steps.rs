//! The agent loop.

use kalfa_model::Stop;
use kalfa_protocol::{Event, Status, reply_calls};

use super::gate::Gate;
use super::replies::Replies;
use super::{Halt, Journal};
use crate::prompt::REPLY_WAS_CUT;

const MOST_CUTS_IN_A_ROW: u32 = 4;

pub(super) async fn run(
    replies: &Replies<'_>,
    gate: &mut Gate<'_>,
    journal: &mut Journal,
    max_steps: u32,
) -> Result<Status, Halt> {
    let mut cuts = 0;
    for _ in 0..max_steps {
        let reply = replies.next(journal, cuts).await?;

        if reply.stop == Stop::Cut {
            cuts += 1;
            journal.record([Event::Noted { text: REPLY_WAS_CUT.to_owned() }])?;
            if cuts == MOST_CUTS_IN_A_ROW {
                return Ok(Status::Stuck);
            }
            continue;
        }
        cuts = 0;

        let calls: Vec<_> = reply_calls(&reply.blocks).collect();
        if calls.is_empty() && reply.stop == Stop::Whole {
            return Ok(Status::Done);
        }
        for call in calls {
            gate.pass(journal, call).await?;
        }
    }
    Ok(Status::StepLimit)
}
