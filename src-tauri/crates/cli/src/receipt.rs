use std::process::ExitCode;

use kalfa_engine::Engine;
use kalfa_protocol::{
    Change, Conversation, Event, Failure, Money, Reached, Spend, Status, Subject, TaskSummary, Update, reply_text,
};
use serde_json::json;

use crate::{terminal, words};

const MOST_CHANGES_SHOWN: usize = 30;
const OVER_CEILING: &str = "This task cost more than its ceiling: the provider billed more than Kalfa allowed for, or the ceiling was lowered.";

/// How a task went, gathered from its updates. One that never started has neither conversation nor task.
#[derive(Default)]
pub struct Receipt {
    conversation: Option<Conversation>,
    text: String,
    status: Option<Status>,
    failure: Option<Failure>,
    changes: Vec<Change>,
    /// Files may have changed, and which can't be told.
    are_changes_unknown: bool,
    reached: Option<Reached>,
    ceiling: Option<Money>,
    result: serde_json::Value,
    /// The name of the routine whose run it is.
    pub routine: Option<String>,
}

impl Receipt {
    pub fn unstarted(status: Status, failure: Option<Failure>) -> Self {
        Self { status: Some(status), failure, ..Self::default() }
    }

    pub fn note(&mut self, update: &Update) {
        match update {
            Update::Conversation { conversation } => self.conversation = Some(conversation.clone()),
            Update::Entries { entries, .. } => entries.iter().for_each(|entry| match &entry.event {
                Event::Replied { blocks, .. } => self.text = reply_text(blocks),
                Event::TaskStarted { terms, .. } | Event::TermsChanged { terms, .. } => {
                    self.ceiling = Some(terms.ceiling.cost);
                }
                Event::Submitted { result } => self.result = result.clone(),
                Event::TaskEnded { status, failure, reached, .. } => {
                    (self.status, self.failure, self.reached) = (Some(*status), failure.clone(), *reached);
                }
                _ => {}
            }),
            _ => {}
        }
    }

    pub fn end(&mut self, status: Status, failure: Option<Failure>) {
        (self.status, self.failure) = (Some(status), failure);
    }

    pub async fn find_changes(&mut self, engine: &Engine) {
        let Some(conversation) = &self.conversation else { return };
        // The log says whether the task began any change, unless it could not be written either.
        let may_have_changes = |task: &&TaskSummary| task.changes > 0 || task.is_uncounted || conversation.is_running();
        let Some(task) = conversation.tasks.last().filter(may_have_changes) else { return };
        match engine.changes(&conversation.id, &task.id, usize::MAX).await {
            Ok(changes) => self.changes = changes.list,
            Err(failure) => {
                self.are_changes_unknown = true;
                let first = self.failure.take().unwrap_or(failure);
                self.end(Status::Failed, Some(first));
            }
        }
    }

    pub fn print(&self, json: bool) -> ExitCode {
        let status = self.status.unwrap_or(Status::Failed);
        let id = self.conversation.as_ref().map(|conversation| &conversation.id);
        let task = self.conversation.as_ref().and_then(|conversation| conversation.tasks.last());
        let (steps, spend) = task.map_or((0, Spend::default()), |task| (task.steps, task.spend));
        let is_over_ceiling = self.ceiling.is_some_and(|ceiling| spend.cost > ceiling);
        if is_over_ceiling {
            terminal::remark(OVER_CEILING);
        }

        if json {
            let mut receipt = json!({
                "type": "receipt",
                "conversation": id,
                "task": task.map(|task| &task.id),
                "status": status,
                "text": self.text,
                "result": self.result,
                "error": self.failure.as_ref().map(ToString::to_string),
                "steps": steps,
                "cost_usd": spend.usd(),
                "tokens": spend.tokens,
                "changes": self.changes.iter().filter(|change| change.subject != Subject::Folder).map(change_json).collect::<Vec<_>>(),
            });
            if self.are_changes_unknown {
                receipt["changes"] = serde_json::Value::Null;
            }
            if let Some(name) = &self.routine {
                receipt["routine"] = json!(name);
            }
            if let Some(reached) = self.reached {
                receipt["reached"] = json!(reached);
            }
            if is_over_ceiling {
                receipt["over_ceiling"] = true.into();
            }
            if spend.estimated {
                receipt["cost_estimated"] = true.into();
            }
            if let Some(details) = self.failure.as_ref().and_then(|failure| failure.details.as_deref()) {
                receipt["error_details"] = details.into();
            }
            terminal::print_json(&receipt);
        } else {
            self.failure.iter().for_each(terminal::report);
            self.reached.iter().for_each(|reached| terminal::print(&format!("{}\n", words::reached(*reached))));
            if !self.result.is_null() {
                terminal::print(&format!("{:#}\n", self.result));
            }
            if self.are_changes_unknown {
                terminal::print("Files may have changed, and Kalfa can't list them until that is put right.\n");
            }
            for change in self.changes.iter().take(MOST_CHANGES_SHOWN) {
                terminal::print(&format!("{}\n", words::change(change)));
            }
            if self.changes.len() > MOST_CHANGES_SHOWN {
                terminal::print(&format!("and {} more\n", self.changes.len() - MOST_CHANGES_SHOWN));
            }
            if let Some((id, task)) = id.zip(task) {
                let (steps, tokens) =
                    (words::counted(steps.into(), "step"), words::counted(spend.tokens.total(), "token"));
                terminal::print(&format!(
                    "\n{} · {steps} · {tokens} · {}\n",
                    words::status(status),
                    words::cost(&spend)
                ));
                terminal::print(&format!("To go on: kalfa-cli run --resume {id} \"your next task\"\n"));
                if !self.changes.is_empty() {
                    terminal::print(&format!("To take it back: kalfa-cli undo {}\n", task.id));
                }
            }
        }
        ExitCode::from(match status {
            Status::Done => 0,
            Status::Failed | Status::Interrupted => 1,
            Status::Budget | Status::StepLimit | Status::Stuck => 3,
            Status::Stopped => 130,
        })
    }
}

fn change_json(change: &Change) -> serde_json::Value {
    let mut line = json!({"path": change.path, "kind": change.kind});
    if let Some(from) = &change.from {
        line["from"] = from.as_str().into();
    }
    if !change.restorable {
        line["restorable"] = false.into();
    }
    line
}
