use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

use crate::Failure;

/// A tool that one of the person's servers offers.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct OwnTool {
    pub name: String,
    pub description: String,
    #[ts(type = "unknown")]
    pub schema: Value,
}

/// What may be shown and stored of an MCP server. Its arguments, address and variables can be secret.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct ToolServer {
    pub name: String,
    /// Its program's name, or its host.
    pub place: String,
    /// As it last listed them.
    pub tools: Vec<OwnTool>,
    /// The tools that need no question.
    pub always: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum ServerState {
    /// It starts when a tool is used.
    #[default]
    Resting,
    Starting,
    Connected,
    Failed {
        failure: Failure,
    },
}
