use std::process::ExitCode;

use kalfa_protocol::{Conversation, Event, Failure, Spend, Status, Update, reply_text};
use serde_json::json;

use crate::{terminal, words};

/// How a task went, gathered from its updates. One that never started has neither conversation nor task.
#[derive(Default)]
pub struct Receipt {
    conversation: Option<Conversation>,
    text: String,
    status: Option<Status>,
    failure: Option<Failure>,
}

impl Receipt {
    pub fn note(&mut self, update: &Update) {
        match update {
            Update::Conversation { conversation } => self.conversation = Some(conversation.clone()),
            Update::Entries { entries, .. } => entries.iter().for_each(|entry| match &entry.event {
                Event::Replied { blocks, .. } => self.text = reply_text(blocks),
                Event::TaskEnded { status, failure } => (self.status, self.failure) = (Some(*status), failure.clone()),
                _ => {}
            }),
            _ => {}
        }
    }

    pub fn end(&mut self, status: Status, failure: Option<Failure>) {
        (self.status, self.failure) = (Some(status), failure);
    }

    pub fn print(&self, json: bool) -> ExitCode {
        let status = self.status.unwrap_or(Status::Failed);
        let id = self.conversation.as_ref().map(|conversation| &conversation.id);
        let task = self.conversation.as_ref().and_then(|conversation| conversation.tasks.last());
        let (steps, spend) = task.map_or((0, Spend::default()), |task| (task.steps, task.spend));

        if json {
            let mut receipt = json!({
                "type": "receipt",
                "conversation": id,
                "task": task.map(|task| &task.id),
                "status": status,
                "text": self.text,
                "result": null,
                "error": self.failure.as_ref().map(ToString::to_string),
                "steps": steps,
                "cost_usd": spend.usd(),
                "tokens": spend.tokens,
            });
            if spend.estimated {
                receipt["cost_estimated"] = true.into();
            }
            if let Some(details) = self.failure.as_ref().and_then(|failure| failure.details.as_deref()) {
                receipt["error_details"] = details.into();
            }
            terminal::print_json(&receipt);
        } else {
            self.failure.iter().for_each(terminal::report);
            if let Some(id) = id {
                let (steps, tokens) =
                    (words::counted(steps.into(), "step"), words::counted(spend.tokens.total(), "token"));
                terminal::print(&format!(
                    "\n{} · {steps} · {tokens} · {}\n",
                    words::status(status),
                    words::cost(&spend)
                ));
                terminal::print(&format!("To go on: kalfa-cli run --resume {id} \"your next task\"\n"));
            }
        }
        ExitCode::from(match status {
            Status::Done => 0,
            Status::Failed | Status::Interrupted => 1,
            Status::StepLimit | Status::Stuck => 3,
            Status::Stopped => 130,
        })
    }
}
