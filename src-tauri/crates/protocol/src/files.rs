use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Passage, Unreadable};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum FileKind {
    Folder,
    File,
    /// A link that is broken or leads outside the folder. Other links count as what they lead to.
    Link,
    /// A pipe, socket or device.
    Special,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct FileEntry {
    pub name: String,
    pub kind: FileKind,
    pub size: u64,
}

/// One folder's entries: folders first, then by name.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Listing {
    pub entries: Vec<FileEntry>,
    /// How many more there are.
    pub omitted: u64,
}

/// One folder's entries, or with `words` the files below it whose paths hold them.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, TS)]
pub struct Browsing {
    pub folder: String,
    pub words: String,
    pub order: FileOrder,
}

/// Folders come first. Numbers in names count as numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum FileOrder {
    Name,
    Newest,
    Largest,
    Kind,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
pub struct BrowsedFile {
    pub path: String,
    pub kind: FileKind,
    pub size: u64,
    /// In milliseconds since 1970.
    pub modified: i64,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum FileView {
    /// With `partial`, `text` is only the file's start.
    Text {
        text: String,
        size: u64,
        partial: bool,
    },
    Picture {
        data_url: String,
        size: u64,
    },
    Document {
        passages: Vec<Passage>,
        size: u64,
        partial: bool,
    },
    Unreadable {
        cause: Unreadable,
        size: u64,
    },
    /// Nothing that the viewer can show.
    Other {
        size: u64,
    },
}

/// How a file is handed to another program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Opening {
    /// Refused with `may_run` for what is, or can hold, a program.
    IfHarmless,
    Anyway,
    InFolder,
}
