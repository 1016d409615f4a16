use serde::{Deserialize, Serialize};
use ts_rs::TS;

pub const USUAL_IMAGE: &str = "python:3.12-slim";

/// Where the person wants commands to run.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum SandboxChoice {
    /// bubblewrap on Linux, Seatbelt on macOS.
    #[default]
    Native,
    /// Docker or Podman.
    Container { image: String },
    /// Landlock, on Linux.
    Reduced,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
pub struct SandboxOptions {
    pub chosen: SandboxChoice,
    /// `KALFA_SANDBOX` makes the choice, so the window can't.
    pub is_fixed: bool,
    /// "Docker" or "Podman", if one is installed.
    pub engine: Option<String>,
    pub usual_image: String,
    pub can_reduce: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum SandboxState {
    Checking,
    Working {
        kind: SandboxKind,
    },
    /// Every command then needs the person's yes.
    Unavailable {
        cause: NoSandbox,
        details: String,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum SandboxKind {
    Native,
    Container,
    Reduced,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum NoSandbox {
    /// bubblewrap isn't installed.
    NotInstalled,
    /// The system doesn't let the sandbox start.
    Blocked,
    /// Ubuntu's restriction, which an administrator can lift for Kalfa.
    AppArmor,
    /// Kalfa has no such sandbox for this operating system.
    UnsupportedSystem,
    /// Neither Docker nor Podman is installed.
    NoEngine,
    EngineFailed,
    /// The container's image hasn't been downloaded.
    NoImage,
}
