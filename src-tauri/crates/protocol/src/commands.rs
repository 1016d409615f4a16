use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::Unreadable;

/// A limit for which a command was ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Exceeded {
    Processes,
    Memory,
    TemporarySpace,
    /// It listened where other computers could reach it.
    OpenPort,
    /// It was about to fill the disk.
    Disk,
}

/// What a person should know of a call, beyond its outcome.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Remark {
    /// It goes on as a job.
    Running,
    Exceeded {
        limit: Exceeded,
    },
    /// It needs a program that this computer lacks.
    Missing {
        program: String,
    },
    /// The model can't take the picture, or the scanned pages.
    NotSeen,
    Unreadable {
        cause: Unreadable,
    },
    /// The model's provider has no web search.
    NoSearch,
    /// A server of the person's own wants them to sign in.
    SignIn {
        server: String,
    },
}

/// A command that is still running after its call has ended.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
pub struct JobView {
    pub id: String,
    /// The one that started it.
    pub call: String,
    pub command: String,
    /// The end of its output.
    pub output: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum JobEnding {
    Finished,
    Failed,
    Stopped,
    Exceeded { limit: Exceeded },
}

/// A connection that is held until the person answers.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
pub struct HostQuestion {
    /// With a port, unless it is a usual one.
    pub host: String,
    /// It is this computer or on its own network.
    pub is_private: bool,
    /// Those that are running, one of which wants it.
    pub commands: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum HostAnswer {
    /// Until the conversation's next task.
    Once,
    /// For this folder.
    Always,
    No,
}

/// What a conversation's commands are doing just now.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, TS)]
pub struct CommandsView {
    pub jobs: Vec<JobView>,
    pub ended: Vec<(JobView, JobEnding)>,
    pub questions: Vec<HostQuestion>,
    /// Those on which its jobs listen.
    pub ports: Vec<u16>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct AllowedHost {
    pub folder: String,
    pub host: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum PreviewTarget {
    /// A file of the open folder.
    Page {
        path: String,
    },
    Server {
        conversation: String,
        port: u16,
    },
}
