use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{DiffLine, Media, Money, Remark, RoutinePlan, SkillDraft, Uncovered};

/// The facts of a tool call, from which activity lines and questions are worded.
///
/// Paths are relative to the folder, with `/` between names; the folder itself is the empty path.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Action {
    List {
        path: String,
    },
    Read {
        path: String,
    },
    Search {
        pattern: String,
        path: String,
    },
    Write {
        path: String,
        content: String,
        replaces: bool,
    },
    Edit {
        path: String,
        old_text: String,
        new_text: String,
        replace_all: bool,
    },
    Run {
        command: String,
    },
    /// What it would change is known only once it has run, and comes as a [`Proposal`].
    Script {
        code: String,
    },
    Job {
        stops: bool,
    },
    /// A tool of the person's own. `arguments` is JSON.
    Use {
        server: String,
        tool: String,
        arguments: String,
    },
    WebSearch {
        query: String,
    },
    /// With `save_as`, it downloads.
    ReadPage {
        url: String,
        save_as: Option<String>,
    },
    /// Each only shows a card, from which the person may save it.
    ProposeRoutine {
        plan: RoutinePlan,
    },
    ProposeSkill {
        skill: SkillDraft,
    },
    /// Hands in the task's result.
    Submit,
    /// An unknown tool, or arguments that don't fit it.
    Invalid {
        tool: String,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    /// It ran to its end. A command may still have a non-zero `exit_code`.
    Done,
    Failed,
    /// The person said no, or nobody was there to ask.
    Declined,
    /// "Look only" doesn't allow it.
    Forbidden,
    /// Stop, or a crash, ended it.
    Interrupted,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct CallResult {
    pub outcome: Outcome,
    /// What the model is told.
    pub text: String,
    /// The entries listed, or the lines that matched.
    pub count: Option<u64>,
    pub exit_code: Option<i32>,
    pub remark: Option<Remark>,
    /// How long it ran.
    pub millis: u64,
    /// The content that the model now knows, so that a later write can tell whether the file changed since.
    #[ts(skip)]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub seen: Option<Seen>,
    #[ts(skip)]
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub media: Vec<Media>,
    #[ts(optional)]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub web: Option<Box<FromWeb>>,
    /// What a script that was only tried out would change.
    #[ts(optional)]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub trial: Option<Box<Proposal>>,
}

/// What a search or a page gave, beside its text.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct FromWeb {
    /// The page that was read, or those that a search's answer rests on.
    pub sources: Vec<WebSource>,
    /// The other addresses that it names. Like its sources, they may be fetched without a question.
    #[ts(skip)]
    pub links: Vec<String>,
    pub cost: Option<Money>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct WebSource {
    /// It can be empty.
    pub title: String,
    pub url: String,
}

impl CallResult {
    pub fn done(text: impl Into<String>) -> Self {
        Self {
            outcome: Outcome::Done,
            text: text.into(),
            count: None,
            exit_code: None,
            remark: None,
            millis: 0,
            seen: None,
            media: Vec::new(),
            web: None,
            trial: None,
        }
    }

    pub fn error(outcome: Outcome, advice: impl std::fmt::Display) -> Self {
        Self { outcome, ..Self::done(format!("Error: {advice}")) }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Seen {
    pub path: String,
    pub hash: String,
}

/// What a script that has ended well would do to the folder.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Proposal {
    pub deleted: Proposed,
    pub changed: Proposed,
    /// Those that stay in their folder.
    pub renamed: Proposed,
    pub moved: Proposed,
    /// With the folders that stay empty, whose paths end in `/`. So is `deleted`.
    pub created: Proposed,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Proposed {
    pub count: u64,
    pub first: Vec<ProposedFile>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct ProposedFile {
    pub path: String,
    pub from: Option<String>,
    /// The start of the difference, for the first few text files.
    pub lines: Vec<DiffLine>,
    /// How many changed lines are not among them.
    pub omitted: u64,
}

/// Why a call waits for the person.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Question {
    /// The mode is "Ask first".
    AskFirst,
    /// There is no sandbox, so the command can reach whatever the person can.
    Unsandboxed,
    /// It is a tool of the person's own, which acts outside the sandbox and beyond undo.
    OwnTool,
    /// It would change files that undo couldn't bring back.
    Irreversible { files: Uncovered },
    /// The first use of the web in this folder. A yes lasts.
    Web,
    /// Nobody but the model has named this address, or it `is_private` and the person hasn't.
    Address { is_private: bool },
    /// The command would write to a repository's own data.
    Git,
    /// The call would change a file that another program has open. Closing it is a yes.
    FileOpen { path: String, program: Option<String> },
}
