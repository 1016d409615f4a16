//! Shows a running task, to a person or as JSON lines.

use kalfa_protocol::{Event, Live, Update, reply_text};
use serde_json::json;

use crate::{terminal, words};

pub enum Transcript {
    Json,
    Readable {
        /// How much of the current reply has been printed, in bytes.
        streamed: usize,
    },
}

impl Transcript {
    pub fn new(json: bool) -> Self {
        if json { Self::Json } else { Self::Readable { streamed: 0 } }
    }

    pub fn show(&mut self, update: &Update) {
        match update {
            Update::Entries { entries, .. } => entries.iter().for_each(|entry| self.event(&entry.event)),
            Update::Live { live: Live::Text { text }, .. } => {
                if let Self::Readable { streamed } = self {
                    *streamed += text.len();
                    terminal::print(text);
                }
            }
            Update::Live { live: Live::Retrying { attempt, attempts, failure, .. }, .. } => {
                self.end_line();
                let cause = failure.to_string();
                let cause = cause.split_inclusive(". ").next().unwrap_or_default().trim_end();
                terminal::remark(&format!("{cause} Trying again (attempt {attempt} of {attempts}).\n"));
            }
            Update::Live { live: Live::WaitingForFolder, .. } => {
                terminal::remark("Waiting, since another task is changing this folder.\n");
            }
            _ => {}
        }
    }

    fn event(&mut self, event: &Event) {
        match (&mut *self, event) {
            (Self::Json, Event::Replied { blocks, .. }) => {
                terminal::print_json(&json!({"type": "reply", "text": reply_text(blocks)}));
            }
            (Self::Json, Event::CallStarted { call, action }) => {
                terminal::print_json(&json!({"type": "call", "call": call, "action": action}));
            }
            (Self::Json, Event::CallFinished { call, result }) => terminal::print_json(&json!({
                "type": "call_result", "call": call, "outcome": result.outcome, "exit_code": result.exit_code, "text": result.text,
            })),
            (Self::Readable { streamed }, Event::Replied { blocks, .. }) => {
                // A quick reply can be logged before its fragments are watched.
                let text = reply_text(blocks);
                terminal::print(text.get(*streamed..).unwrap_or_default());
                *streamed = text.len();
                self.end_line();
            }
            (Self::Readable { .. }, Event::CallStarted { action, .. }) => {
                terminal::print(&format!("• {}\n", words::action(action)))
            }
            (Self::Readable { .. }, Event::CallFinished { result, .. }) => {
                words::trouble(result).iter().for_each(|trouble| terminal::print(&format!("  {trouble}\n")));
            }
            (Self::Readable { .. }, Event::Compacted { .. }) => {
                terminal::print("• Shorten the conversation to make room\n")
            }
            (_, Event::AttachmentRead { attachment, result }) => {
                words::trouble(result)
                    .iter()
                    .for_each(|trouble| terminal::remark(&format!("{}: {trouble}\n", attachment.path)));
            }
            (_, Event::MediaDropped { refused: true, .. }) => {
                terminal::remark("The provider refused a picture or scan, so the task goes on without it.\n");
            }
            (_, Event::TaskEnded { .. }) => self.end_line(),
            _ => {}
        }
    }

    fn end_line(&mut self) {
        if let Self::Readable { streamed } = self
            && std::mem::take(streamed) > 0
        {
            terminal::print("\n");
        }
    }
}
