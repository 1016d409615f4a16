use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum Language {
    En,
    Tr,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum Theme {
    Light,
    Dark,
}

/// `None` follows the system.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Look {
    pub language: Option<Language>,
    pub theme: Option<Theme>,
}

/// What only the shell knows.
#[derive(Clone, Debug, Serialize, TS)]
pub struct ShellFacts {
    pub look: Look,
    /// Such as `en-GB`, for words, numbers and dates.
    pub locale: String,
    pub version: String,
    pub system: String,
    pub safe_graphics: bool,
    /// Of the conversation beside the stage, in pixels.
    pub conversation_width: Option<u32>,
}

/// How routines can go on without a window.
#[derive(Clone, Copy, Debug, Serialize, TS)]
pub struct Background {
    pub has_tray: bool,
    pub starts_at_login: bool,
}

/// How Kalfa keeps itself current.
#[derive(Clone, Debug, Serialize, TS)]
pub struct Updates {
    /// Whether it may check by itself. `None` until the person has said.
    pub consent: Option<bool>,
    pub state: UpdateState,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum UpdateState {
    /// This build has no address to ask.
    Unavailable,
    Unchecked,
    Checking,
    Current,
    Downloading {
        version: String,
    },
    /// Downloaded, and its signature holds.
    Ready {
        version: String,
    },
    /// It is installed once nothing runs.
    Waiting {
        version: String,
    },
    Installing {
        version: String,
    },
    Failed {
        fault: UpdateFault,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum UpdateFault {
    NoAnswer,
    Cut,
    BadSignature,
    NotInstalled,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum UpdateWish {
    Allow,
    Refuse,
    Check,
    Install,
}

/// What the shell asks of the page, mostly for a menu's item.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Shortcut {
    NewTask,
    ChooseFolder,
    Settings,
    Search,
    SidePanel,
    Stop,
    About,
    AskToQuit,
    /// Closing would end the routines, since there is no tray to stay in.
    AskToClose,
    Routines,
}
