//! What a call says that it would do, before it may do anything.

use kalfa_folder::Place;
use kalfa_protocol::{Action, CallResult, Charge, Failure, Mode, Outcome, ToolServer};

use super::files::LocatedFile;
use crate::task::{Journal, Task};
use crate::tools::advice;

pub(crate) struct Plan {
    /// The facts, for the log and the screen. The policy never reads them.
    pub action: Action,
    pub writes: Writes,
    pub reach: Reach,
    /// The most that it can cost. That is reserved under the ceilings, and charged unless its grant learns better.
    pub fee: Option<Charge>,
}

/// The parts of a plan that the gate decides by.
pub(super) struct Needs {
    pub writes: Writes,
    pub reach: Reach,
    pub fee: Option<Charge>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Writes {
    Nothing,
    Paths(Vec<Place>),
    /// All or nothing. Only the gate makes this, from what a script proposes.
    Batch {
        /// They lose nothing, so undo needs no copy of them.
        plain_moves: Vec<(Place, Place)>,
        others: Vec<Place>,
    },
    /// Anything but what undo has no copy of. The person is asked about such files under `unprotect`.
    Folder {
        unprotect: Option<Place>,
    },
    /// As `Folder`, and git's own data too, less its hooks and settings.
    FolderAndGit,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reach {
    /// Kalfa's own code, through the handle on the folder.
    Confined,
    /// A program in the sandbox. It also reaches the hosts that the person allows.
    Hosts,
    /// The web, through Kalfa's own code.
    Web(OnWeb),
    /// All that the person can.
    Unconfined(UnconfinedProgram),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum OnWeb {
    /// At the model's own provider.
    Search,
    /// The person typed the address, or allowed its host. Only such a one may be private.
    Named,
    /// A search or a page gave it.
    Linked,
    /// It could carry the folder's content out, or lead into the person's own network.
    Unknown { is_private: bool },
}

/// The program that would run outside the sandbox.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum UnconfinedProgram {
    /// There is no sandbox for it.
    Command,
    OwnTool {
        is_always_allowed: bool,
    },
}

/// A call that can't be made. Nobody is asked about it.
pub(crate) struct Refusal {
    pub action: Box<Action>,
    pub result: Box<CallResult>,
}

impl Plan {
    /// For a call that changes nothing and reaches nothing.
    pub fn harmless(action: Action) -> Self {
        Self { action, writes: Writes::Nothing, reach: Reach::Confined, fee: None }
    }
}

impl Refusal {
    pub fn new(action: Action, advice: impl std::fmt::Display) -> Self {
        Self::with(action, CallResult::error(Outcome::Failed, advice))
    }

    fn with(action: Action, result: CallResult) -> Self {
        Self { action: Box::new(action), result: Box::new(result) }
    }
}

/// What a tool may know while it plans. Nothing can be changed through it.
pub(crate) struct PlanContext<'a> {
    pub(super) task: &'a Task,
    pub(super) journal: &'a Journal,
    pub mode: Mode,
}

/// How a tool changes its file.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Extent {
    Part,
    /// A file that is there must have been read first.
    Whole,
}

impl PlanContext<'_> {
    /// `action` gets the path as it really is, so that the screen names the file that was meant.
    pub fn reading(&self, typed: &str, action: impl FnOnce(String) -> Action) -> Result<Plan, Refusal> {
        match LocatedFile::find(self.task, self.journal, typed) {
            Ok(file) => Ok(Plan::harmless(action(file.name()))),
            Err(result) => Err(Refusal::with(action(typed.to_owned()), *result)),
        }
    }

    /// As `reading`. `action` also gets whether a file is there.
    pub fn writing(
        &self,
        typed: &str,
        extent: Extent,
        action: impl FnOnce(String, bool) -> Action,
    ) -> Result<Plan, Refusal> {
        let file = match LocatedFile::find(self.task, self.journal, typed) {
            Ok(file) => file,
            Err(result) => return Err(Refusal::with(action(typed.to_owned(), false), *result)),
        };
        let action = action(file.name(), file.exists());
        if file.is_attached() {
            return Err(Refusal::new(
                action,
                "only the folder's own files can be changed. Write to the folder instead.",
            ));
        }
        // In "Look only" the policy refuses it anyway, so advice to read the file first would mislead.
        match file.check_writable(extent) {
            Err(error) if self.mode != Mode::ReadOnly => Err(Refusal::with(action, advice(&file.name(), error))),
            _ => Ok(Plan { writes: Writes::Paths(file.all_names()), ..Plan::harmless(action) }),
        }
    }

    pub fn locate(&self, typed: &str) -> Option<Place> {
        self.task.folder.locate(typed).ok()
    }

    pub fn is_git_data(&self, place: &Place) -> bool {
        self.task.folder.belongs_to_git(place)
    }

    pub fn has_sandbox(&self) -> bool {
        self.task.sandbox.confines()
    }

    pub fn tool_servers(&self) -> Result<Vec<ToolServer>, Failure> {
        Ok(self.task.engine.log.settings()?.tool_servers)
    }
}
