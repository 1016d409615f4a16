use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{CellChange, Failure, FileView};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Direction {
    Undo,
    Redo,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum ChangeKind {
    Created,
    Modified,
    Deleted,
    Moved,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Subject {
    File,
    /// Listed only when nothing inside it is, or its permissions changed.
    Folder,
    Link,
    /// A folder such as `node_modules`, which stands for all that is in it.
    Rebuildable,
    /// A `.git` folder, likewise.
    Repository,
}

/// What a task did to one path, as found on disk.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
pub struct Change {
    /// Names it in requests, which a path that isn't valid Unicode couldn't.
    pub id: i64,
    pub path: String,
    pub kind: ChangeKind,
    /// Where a moved one was.
    pub from: Option<String>,
    pub subject: Subject,
    pub size: Option<u64>,
    pub restorable: bool,
    pub undone: bool,
    /// Lines added and removed, for the first few text files.
    pub lines: Option<(u32, u32)>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, TS)]
pub struct Changes {
    pub total: u64,
    pub undone: u64,
    /// How many of them Kalfa has no copy for.
    pub unrestorable: u64,
    /// How many paths have a version further back than the first undo goes, such as one saved by hand in between.
    pub earlier: u64,
    /// The task's copies were dropped to make room.
    pub expired: bool,
    /// The first ones, by path.
    pub list: Vec<Change>,
    pub created: u64,
    pub deleted: u64,
    /// Those that stay in their folder.
    pub renamed: u64,
    /// The folders into which files were moved or in which they were renamed, each with its count.
    pub destinations: Vec<(String, u64)>,
    /// The first files that are new or changed, documents before others.
    pub made: Vec<Change>,
}

/// Which of a task's changes are listed.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Among {
    Unmoved,
    MovedInto { folder: String },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Effect {
    BringBack,
    Replace,
    Move,
    Remove,
    /// Kalfa can't make a copy of it, so it stays unless the person chooses `remove_for_good`.
    RemoveForGood,
    /// Kalfa has no copy of what should be there.
    Impossible,
}

/// What an undo or redo would do to one path.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
pub struct RestoreStep {
    pub id: i64,
    pub path: String,
    pub effect: Effect,
    /// It was changed again since, so it stays unless the person chooses otherwise.
    pub conflict: bool,
    /// Why it is a conflict, if not that it was changed again since.
    pub doubt: Option<Doubt>,
    /// The other paths of the same change, such as a move's other end.
    pub also: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Doubt {
    /// It came from outside during a command, or changed while Kalfa was down.
    MayBeYours,
    /// The undo would go back to a version from before the task's last change.
    EarlierVersion,
    /// No copy can be made of what is there.
    NoCopy,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Resolution {
    #[default]
    KeepMine,
    Restore,
    /// The present one is renamed to "name (mine)", in the person's language.
    KeepBoth,
    /// As `restore`, and a file that is to go and can't be copied goes without a copy.
    RemoveForGood,
}

/// How an undo or redo went, checked against the disk.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Restored {
    pub restored: Vec<String>,
    pub conflicts: Vec<String>,
    /// Kalfa has no copy of these.
    pub skipped: Vec<String>,
    /// These could not be written. Another try may work.
    pub failed: Vec<String>,
    pub failure: Option<Failure>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum NoCopy {
    TooLarge,
    NoRoom,
    Unreadable,
    /// A placeholder, which reading would download.
    InCloud,
    /// It has a hard link outside the folder, which a change would reach or be parted from.
    LinkedOutside,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct UncoveredFile {
    pub path: String,
    pub why: NoCopy,
}

/// Files that undo couldn't bring back.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Uncovered {
    pub count: u64,
    pub first: Vec<UncoveredFile>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, TS)]
pub struct Coverage {
    /// How many can be restored.
    pub files: u64,
    pub uncovered: Uncovered,
    /// The first few folders that programs can make again. They are copied last.
    pub rebuildable: Vec<String>,
}

/// How far undo is ready for the open folder.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Readiness {
    /// In bytes. `total` is 0 while the files are being counted.
    Preparing {
        done: u64,
        total: u64,
    },
    Ready {
        coverage: Coverage,
    },
    /// Cancelled. A task prepares it before its first change.
    Paused,
    /// A home folder or a whole drive, which is scanned only on request.
    Vast,
    Failed {
        failure: Failure,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum LineKind {
    Same,
    Removed,
    Added,
    /// Stands for lines that are left out because they didn't change.
    Gap,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct DiffLine {
    pub kind: LineKind,
    /// The line's pieces, each with whether it is what changed.
    pub parts: Vec<(bool, String)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Comparison {
    Lines {
        lines: Vec<DiffLine>,
        omitted: u64,
    },
    Cells {
        changes: Vec<CellChange>,
        omitted: u64,
    },
    /// For what isn't text. A side is `None` where there was no file.
    Sides {
        before: Option<FileView>,
        after: Option<FileView>,
    },
}

/// In bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
pub struct UndoSpace {
    pub used: u64,
    pub quota: u64,
}
