use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{
    AllowedHost, Effort, Failure, Limits, Mode, ModelOption, Provider, Readiness, RoutineView, SandboxOptions,
    SandboxState, ServerState, ToolServer,
};

/// All that the window shows outside a conversation.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct AppState {
    pub folder: Option<FolderRef>,
    /// Why the folder can't be used just now. It clears by itself when the folder is back.
    pub folder_failure: Option<Failure>,
    pub unsure_folder: Option<UnsureFolder>,
    pub readiness: Readiness,
    /// Newest first, the open folder included.
    pub recent_folders: Vec<FolderRef>,
    /// One per provider.
    pub connections: Vec<Connection>,
    pub keyring: KeyringState,
    /// The next task's model. `None` until a provider is ready, or when its server lists no model.
    pub model: Option<ModelOption>,
    /// For new conversations.
    pub mode: Mode,
    /// `None` is "Auto".
    pub effort: Option<Effort>,
    pub limits: Limits,
    pub allowed_hosts: Vec<AllowedHost>,
    /// Those whose tasks may use the web.
    pub web_folders: Vec<FolderRef>,
    pub sandbox: SandboxState,
    pub sandbox_options: SandboxOptions,
    pub tool_servers: Vec<(ToolServer, ServerState)>,
    /// The names of the tool servers that the person has signed in to.
    pub signed_in: Vec<String>,
    /// Of all folders.
    pub routines: Vec<RoutineView>,
}

/// The open folder has the name of one that had conversations, and is another on disk. It may be a restored copy.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
pub struct UnsureFolder {
    pub conversations: u64,
    /// Where that folder was.
    pub path: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct FolderRef {
    pub path: String,
    pub name: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Connection {
    pub provider: Provider,
    pub key: KeyState,
    /// Tasks can use it.
    pub ready: bool,
    /// The base URL.
    pub server: String,
    /// Whether `connect` takes another address for it.
    pub server_editable: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum KeyState {
    /// The keyring hasn't answered yet, or hasn't been asked.
    Unknown,
    Stored,
    Absent,
    Locked,
    Unavailable,
    /// Held in memory only.
    UntilQuit,
    /// From an environment variable, which the window can't change.
    Environment,
    /// The person connected a server on this computer without a key.
    NotNeeded,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum KeyringState {
    /// Not asked yet, because no stored key was needed. `read_keyring` asks.
    Unread,
    Reading,
    Open,
    Locked,
    Unavailable,
}
