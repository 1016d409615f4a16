//! Gets the model's next reply into the log, through failures that pass.

use std::collections::HashSet;
use std::time::Duration;

use kalfa_model::{Attempt, Client, ModelInfo, Patience, Remedy, Reply, Request, Retries, Stop, ToolSpec};
use kalfa_protocol::{Block, Event, Live, reply_calls};

use super::{Halt, Journal, Task};
use crate::{context, new_id, now, prompt, tools, variable};

pub(super) struct Replies<'a> {
    client: &'a Client,
    task: &'a Task,
    model: ModelInfo,
    tools: Vec<ToolSpec>,
    patience: Patience,
}

impl<'a> Replies<'a> {
    pub fn new(client: &'a Client, task: &'a Task, model: ModelInfo) -> Self {
        let named = variable("KALFA_STALL_SECONDS").and_then(|seconds| seconds.parse::<f32>().ok());
        let limit = named.filter(|seconds| (0.001..1e6).contains(seconds)).map(Duration::from_secs_f32);
        let patience =
            limit.map_or_else(|| Patience::with(&task.endpoint), |limit| Patience { writing: limit, working: limit });
        Self { client, task, model, tools: tools::specs(), patience }
    }

    /// `cuts` is how many replies in a row have just hit the output limit.
    pub async fn next(&self, journal: &mut Journal, cuts: u32) -> Result<Reply, Halt> {
        let (mut retries, mut dropped_reasoning) = (Retries::default(), false);
        loop {
            self.task.control.check()?;
            self.task.folder.check()?;
            let Attempt { outcome, charge } = self.attempt(journal, cuts).await;
            let charged = charge.map(|charge| Event::Charged { charge });

            let error = match outcome {
                Some(Ok(mut reply)) => {
                    make_ids_unique(&mut reply, journal);
                    let (model, blocks) = (self.model.model_ref(), reply.blocks.clone());
                    journal.record(charged.into_iter().chain([Event::Replied {
                        model,
                        blocks,
                        cut: reply.stop == Stop::Cut,
                    }]))?;
                    return Ok(reply);
                }
                unfinished => {
                    journal.record(charged)?;
                    unfinished.and_then(Result::err).ok_or(Halt::Stopped)?
                }
            };

            if error.remedy == Remedy::DropReasoning && !dropped_reasoning {
                dropped_reasoning = true;
                journal.record([Event::ReasoningDropped])?;
                continue;
            }
            let Some(wait) = retries.after(&error) else { return Err(error.failure.into()) };
            let (at, attempts) = (now() + wait.as_millis() as i64, Retries::attempts(&error));
            journal.show(Live::Retrying { at, attempt: retries.next_attempt(), attempts, failure: error.failure });
            self.task.control.unless_stopped(tokio::time::sleep(wait)).await?;
        }
    }

    async fn attempt(&self, journal: &Journal, cuts: u32) -> Attempt {
        journal.show(Live::Requesting);
        let request = Request {
            model: &self.model,
            system: prompt::SYSTEM,
            tools: &self.tools,
            messages: &context::messages(journal.entries(), &self.task.terms.model),
            output_limit: self.model.output_limit(cuts),
            session: &journal.conversation().id,
        };
        let show = &mut |live| journal.show(live);
        self.client.stream(&self.task.endpoint, &request, self.patience, &self.task.control.stop, show).await
    }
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
