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
