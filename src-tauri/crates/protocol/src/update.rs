use serde::Serialize;
use ts_rs::TS;

use crate::{AppState, Attachment, CommandsView, Conversation, Draft, Entry, Failure, MonthSpend};

/// What is happening right now. It is shown but not stored, and the conversation's next entry replaces all of it.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Live {
    /// A request went out, or a wait is over. Whatever was shown before is void.
    Requesting,
    /// Adds to the reply's thinking.
    Thinking { text: String },
    /// Adds to the reply's text.
    Text { text: String },
    /// The model is writing a call to `tool`, and has written `bytes` of it.
    Preparing { tool: String, bytes: u64 },
    /// The request failed, and what it streamed is void. The next attempt starts at `at` (milliseconds since 1970).
    Retrying { at: i64, attempt: u32, attempts: u32, failure: Failure },
    /// The conversation is being summarised to make room.
    Compacting,
    /// Other tasks' requests have reserved what is left of the month.
    WaitingForBudget,
    /// A call waits, since something else is changing the folder.
    WaitingForFolder,
    /// The folder's state is being saved for undo. In bytes; `total` is 0 while the files are being counted.
    Saving { done: u64, total: u64 },
    /// The end of a running command's output. It replaces the one before.
    Output { call: String, text: String },
}

/// What the engine tells a screen, in order.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Update {
    State {
        state: Box<AppState>,
    },
    /// All conversations of the open folder, newest first.
    Conversations {
        conversations: Vec<Conversation>,
    },
    /// One conversation is new or has changed. It may belong to any folder.
    Conversation {
        conversation: Conversation,
    },
    /// For the watched conversation only.
    Entries {
        conversation: String,
        entries: Vec<Entry>,
    },
    /// For the watched conversation only.
    Live {
        conversation: String,
        live: Live,
    },
    /// The messages that wait for a running task's next step. It replaces the last one.
    Queued {
        conversation: String,
        messages: Vec<Draft>,
    },
    /// For any conversation. It replaces the last one.
    Commands {
        conversation: String,
        view: CommandsView,
    },
    /// A task's receipt has changed without a new entry, as its last job has ended.
    JobsRecorded,
    Month {
        month: MonthSpend,
    },
    /// Something changed directly inside these folders, which were listed or viewed before.
    FilesChanged {
        folders: Vec<String>,
    },
    /// The end of a conversation, in place of all that was sent of it. `before` tells how its first task began.
    Opened {
        conversation: String,
        before: Vec<Entry>,
        entries: Vec<Entry>,
    },
    /// The person picked or dropped these files for their next message.
    Attached {
        attachments: Vec<Attachment>,
    },
    /// A failure that belongs to no request and could not be logged, such as a full disk during a task.
    Trouble {
        failure: Failure,
    },
}
