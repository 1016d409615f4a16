use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Failure, Money, Status, Terms};

/// What a routine does, and when. It holds no permission, so a model may propose one.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct RoutinePlan {
    pub name: String,
    pub task: String,
    /// Five fields, in local time.
    pub cron: Option<String>,
    /// A glob, relative to the folder.
    pub when_new: Option<String>,
    /// It runs in place of the model, for as long as it works.
    pub script: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct RoutineRun {
    /// Milliseconds since 1970.
    pub at: i64,
    /// `None` if it never got as far.
    pub conversation: Option<String>,
    /// `None` while it runs.
    pub status: Option<Status>,
    pub failure: Option<Failure>,
    pub cost: Money,
    /// Its script failed, and the model took over.
    pub needed_model: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct RoutineView {
    pub id: String,
    pub plan: RoutinePlan,
    pub folder: String,
    pub terms: Terms,
    /// In ISO 8601, with its offset.
    pub next: Option<String>,
    pub is_paused: bool,
    /// Why its folder can't be looked at for new files.
    pub trouble: Option<Failure>,
    /// The latest, newest first.
    pub runs: Vec<RoutineRun>,
    /// Of all its runs.
    pub cost: Money,
}

/// What the person is told of a routine, even while no window is open.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RoutineNews {
    Failed,
    /// After its third failure in a row.
    Paused,
    NeededModel,
    Waiting,
    /// Its folder can't be looked at for new files.
    Blind,
}
