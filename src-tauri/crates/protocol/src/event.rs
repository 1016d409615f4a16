use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

use crate::{
    Action, Attachment, Block, CallResult, Ceiling, Charge, Direction, Effort, Failure, Limits, ModelRef, Money,
    Proposal, Question, Reached, Restored,
};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum Mode {
    /// "Works on its own"
    #[default]
    Auto,
    /// "Ask first"
    Ask,
    /// "Look only"
    ReadOnly,
}

/// The terms under which a task runs.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Terms {
    pub model: ModelRef,
    pub mode: Mode,
    /// Replies until the task pauses.
    pub max_steps: u32,
    pub ceiling: Ceiling,
    /// `None` is "Auto".
    pub effort: Option<Effort>,
    /// What the task's result must satisfy.
    #[ts(skip)]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub schema: Option<Value>,
}

/// What a conversation's tasks may do and spend. A running task follows a change at its next call or request.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Allowance {
    pub mode: Mode,
    /// For each task, as is `tokens`.
    pub cost: Money,
    pub tokens: u64,
}

impl Default for Allowance {
    /// For a conversation whose own can't be read, so it errs on the side of asking.
    fn default() -> Self {
        Self { mode: Mode::Ask, cost: Limits::USUAL.task_cost, tokens: Limits::USUAL.task_tokens }
    }
}

impl Terms {
    pub fn allowance(&self) -> Allowance {
        Allowance { mode: self.mode, cost: self.ceiling.cost, tokens: self.ceiling.tokens }
    }

    pub fn under(self, Allowance { mode, cost, tokens }: Allowance) -> Self {
        Self { mode, ceiling: Ceiling { cost, tokens, ..self.ceiling }, ..self }
    }
}

/// How full the model's context is, in tokens.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Fill {
    pub used: u64,
    /// As much of the model's window as Kalfa uses.
    pub room: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Done,
    Failed,
    StepLimit,
    /// The next request could have passed a ceiling.
    Budget,
    /// The model went in circles, or the output limit cut several replies in a row.
    Stuck,
    Stopped,
    /// Kalfa quit or crashed during the task.
    Interrupted,
}

/// What a conversation's log is made of.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Event {
    /// `text` is the person's words. `briefing` is for the model alone: the date, mode and instructions, when they are news.
    TaskStarted {
        task: String,
        text: String,
        attachments: Vec<Attachment>,
        terms: Terms,
        briefing: Option<String>,
    },
    /// The last task goes on after it had ended with any status but `done`.
    TaskContinued {
        terms: Terms,
        briefing: Option<String>,
    },
    /// The person changed the conversation's mode or ceiling while the task ran.
    TermsChanged {
        terms: Terms,
        briefing: Option<String>,
    },
    /// What requests are made with from here on. At first it is none of these.
    Equipped {
        has_web: bool,
        may_propose: bool,
        uses_responses: bool,
    },
    /// The task is a run of the routine with this id, for these new files.
    RoutineBegan {
        routine: String,
        name: String,
        files: Vec<String>,
    },
    /// The routine's script has run, and the model is told how that went. It takes over if it `failed`.
    Replayed {
        failed: bool,
        #[ts(skip)]
        report: String,
    },
    /// The person's words, typed while the task ran.
    Interjected {
        text: String,
        attachments: Vec<Attachment>,
    },
    /// What the model gets of the first attachment that hadn't been read.
    AttachmentRead {
        attachment: Attachment,
        result: CallResult,
    },
    /// The pictures and scans of the entries from `first` to `last` aren't sent again: the provider `refused` them,
    /// or a request can't hold so many.
    MediaDropped {
        first: u64,
        last: u64,
        refused: bool,
    },
    Renamed {
        title: String,
    },
    /// One request's cost, whether or not it gave a reply.
    Charged {
        charge: Charge,
    },
    /// A `cut` reply hit the output limit, and holds only its text.
    Replied {
        model: ModelRef,
        blocks: Vec<Block>,
        cut: bool,
        fill: Fill,
    },
    /// What had come of a reply when the person stopped it. The model doesn't get it again.
    ReplyStopped {
        text: String,
    },
    /// From here on the model reads `opening` in place of the entries before `first_kept`.
    Compacted {
        #[ts(skip)]
        opening: Vec<String>,
        summary: String,
        first_kept: u64,
        /// Otherwise the summary is a bare list of what was done.
        by_model: bool,
    },
    /// The task's result, which has been checked against its schema.
    Submitted {
        #[ts(type = "unknown")]
        result: Value,
    },
    /// Something that Kalfa tells the model. It is not shown.
    Noted {
        text: String,
    },
    /// The provider no longer accepts the signed reasoning so far, so it isn't sent again.
    ReasoningDropped,
    CallStarted {
        call: String,
        action: Action,
    },
    /// Open until `answered` or `call_finished` follows for the same call.
    Asked {
        call: String,
        question: Question,
    },
    Answered {
        call: String,
        allowed: bool,
    },
    /// The script has ended well, and this is what it would change.
    Proposed {
        call: String,
        proposal: Proposal,
    },
    /// Undo has the folder's state, and the task may change files from here on.
    ChangesBegan,
    CallFinished {
        call: String,
        result: CallResult,
    },
    TaskEnded {
        status: Status,
        failure: Option<Failure>,
        /// With the status `budget`.
        reached: Option<Reached>,
        /// How many paths it has changed, where that is known.
        changes: Option<u64>,
    },
    /// An undo or redo of all or part of a task. `is_undone` says whether none of its changes stands now.
    Restored {
        task: String,
        direction: Direction,
        outcome: Restored,
        is_undone: bool,
    },
    /// Stands in for a stored event that can't be read. It is never stored itself.
    Unreadable {
        /// It is whole, and of a kind that this Kalfa doesn't know.
        is_newer: bool,
    },
}

/// An event at its place in the log.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Entry {
    /// Counts from 1 without gaps.
    pub seq: u64,
    /// Milliseconds since 1970.
    pub at: i64,
    pub event: Event,
}

impl Event {
    /// The terms that hold from here on, and the briefing if it is news.
    pub fn terms(&self) -> Option<(&Terms, Option<&String>)> {
        match self {
            Self::TaskStarted { terms, briefing, .. }
            | Self::TaskContinued { terms, briefing }
            | Self::TermsChanged { terms, briefing } => Some((terms, briefing.as_ref())),
            _ => None,
        }
    }

    /// What a call or an attachment gave.
    pub fn result(&self) -> Option<&CallResult> {
        match self {
            Self::CallFinished { result, .. } | Self::AttachmentRead { result, .. } => Some(result),
            _ => None,
        }
    }
}
