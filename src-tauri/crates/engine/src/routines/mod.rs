//! Tasks that are saved to run again: by the clock, for a new file, or on request.

mod inbox;
mod run;
mod timetable;

use std::path::PathBuf;

use jiff::Timestamp;
use kalfa_folder::{Arrival, FilePattern, Folder};
use kalfa_model::Dialect;
use kalfa_protocol::{Failure, Money, Problem, RoutinePlan, RoutineRun, RoutineView, Terms};
use kalfa_sandbox::HostRule;
use serde::{Deserialize, Serialize};

pub(crate) use self::inbox::SeenFiles;
pub use self::run::Occasion;
pub(crate) use self::run::Replay;
pub use self::timetable::Timetable;
use self::timetable::{Handled, on_the_wall, spelled};
use crate::log::KnownFolder;
use crate::{Engine, Equipment, Web, Words, in_place, new_id};

const LONGEST_NAME: u32 = 60;
const TIMES_SHOWN: usize = 3;

pub struct NewRoutine {
    pub plan: RoutinePlan,
    pub folder: PathBuf,
    pub terms: Terms,
    pub hosts: Vec<HostRule>,
    pub equipment: Equipment,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Routine {
    #[serde(skip)]
    pub id: String,
    #[serde(skip)]
    pub folder: KnownFolder,
    pub plan: RoutinePlan,
    pub terms: Terms,
    hosts: Vec<String>,
    web: Web,
    dialect: Option<Dialect>,
    handled: Handled,
    is_paused: bool,
    /// In a row.
    failures: u32,
    /// Why its folder can't be looked at for new files.
    trouble: Option<Failure>,
    /// The latest, newest first.
    runs: Vec<Run>,
    /// Of the runs that are no longer among them.
    earlier_cost: Money,
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Run {
    shown: RoutineRun,
    /// The new ones that it was for.
    files: Vec<String>,
    /// Its conversation's last change that has been taken in.
    noted_at: i64,
}

impl Engine {
    /// The files that are there already are not new to it.
    pub fn add_routine(&self, new: NewRoutine, now: Timestamp) -> Result<RoutineView, Failure> {
        let NewRoutine { plan, folder, terms, hosts, equipment } = new;
        let (plan, folder) = (checked(plan)?, self.home.open_folder(&folder)?);
        let routine = Routine {
            id: new_id(),
            folder: KnownFolder {
                path: folder.root().display().to_string(),
                identity: Some(folder.identity()),
                ..KnownFolder::default()
            },
            hosts: hosts.iter().map(HostRule::to_string).collect(),
            web: equipment.web,
            dialect: equipment.dialect,
            handled: Handled::starting(on_the_wall(now)),
            is_paused: false,
            failures: 0,
            trouble: None,
            runs: Vec::new(),
            earlier_cost: Money(0),
            plan,
            terms,
        };
        self.log.add_routine(&routine, &SeenFiles::all_of(arrivals(&folder, &routine.plan)?))?;
        self.changed.send_replace(());
        Ok(routine.view(now))
    }

    /// Oldest first.
    pub fn routines(&self, now: Timestamp) -> Result<Vec<RoutineView>, Failure> {
        Ok(self.log.routines()?.iter().map(|routine| routine.view(now)).collect())
    }

    /// Going on again doesn't make up for the times of the pause. Files that came meanwhile are still new.
    pub fn pause_routine(&self, id: &str, is_paused: bool, now: Timestamp) -> Result<(), Failure> {
        self.change_routine(id, None, |routine| {
            if std::mem::replace(&mut routine.is_paused, is_paused) && !is_paused {
                routine.failures = 0;
                routine.handled.skip_to(on_the_wall(now));
            }
        })
    }

    /// Its conversations stay, and a run that is under way goes on.
    pub fn remove_routine(&self, id: &str) -> Result<(), Failure> {
        self.log.remove_routine(id).map(|()| self.changed.send_replace(()))
    }

    pub(crate) fn edit_routine(
        &self,
        id: &str,
        plan: RoutinePlan,
        terms: Terms,
        now: Timestamp,
    ) -> Result<(), Failure> {
        let (plan, old) = (checked(plan)?, self.log.routine(id)?);
        let there = || arrivals(&self.open_known(old.folder.clone(), None)?, &plan).map(SeenFiles::all_of);
        let seen = (plan.when_new != old.plan.when_new).then(there).transpose()?;
        self.change_routine(id, seen.as_ref(), |routine| {
            if plan.cron != routine.plan.cron {
                routine.handled.skip_to(on_the_wall(now));
            }
            // The repair has been taken up, or the script given up.
            if plan.script != routine.plan.script {
                routine.runs.iter_mut().for_each(|run| run.shown.needed_model = false);
            }
            (routine.plan, routine.terms) = (plan, terms);
        })
    }

    fn change_routine<T>(
        &self,
        id: &str,
        seen: Option<&SeenFiles>,
        change: impl FnOnce(&mut Routine) -> T,
    ) -> Result<T, Failure> {
        self.log.change_routine(id, seen, change).inspect(|_| self.changed.send_replace(()))
    }
}

impl Routine {
    pub fn runs_by_itself(&self) -> bool {
        !self.is_paused && (self.plan.cron.is_some() || self.plan.when_new.is_some())
    }

    fn timetable(&self) -> Option<Timetable> {
        Timetable::parse(self.plan.cron.as_ref()?).ok()
    }

    fn view(&self, now: Timestamp) -> RoutineView {
        let next =
            self.timetable().filter(|_| !self.is_paused).and_then(|times| self.handled.next(&times, on_the_wall(now)));
        RoutineView {
            id: self.id.clone(),
            plan: self.plan.clone(),
            folder: self.folder.path.clone(),
            terms: self.terms.clone(),
            next: next.and_then(spelled),
            is_paused: self.is_paused,
            trouble: self.trouble.clone(),
            runs: self.runs.iter().map(|run| run.shown.clone()).collect(),
            cost: Money(self.runs.iter().fold(self.earlier_cost.0, |sum, run| sum.saturating_add(run.shown.cost.0))),
        }
    }
}

pub(crate) fn next_times(cron: &str, now: Timestamp) -> Result<Vec<String>, Failure> {
    Ok(Timetable::parse(cron)?.after(on_the_wall(now)).take(TIMES_SHOWN).filter_map(spelled).collect())
}

pub fn check_file_pattern(pattern: &str) -> Result<FilePattern, Problem> {
    FilePattern::new(pattern).ok_or(Problem::BadFilePattern)
}

/// Without blank parts.
pub(crate) fn checked(plan: RoutinePlan) -> Result<RoutinePlan, Failure> {
    let filled = |part: Option<String>| part.filter(|text| !text.trim().is_empty());
    let (cron, when_new, script) = (filled(plan.cron), filled(plan.when_new), filled(plan.script));
    let name = plan.name.split_whitespace().collect::<Vec<_>>().join(" ");
    if !(1..=LONGEST_NAME as usize).contains(&name.chars().count()) {
        return Err(Problem::BadRoutineName { limit: LONGEST_NAME }.into());
    }
    Words { text: plan.task.clone(), attachments: Vec::new() }.check()?;
    cron.as_deref().map(Timetable::parse).transpose()?;
    when_new.as_deref().map(check_file_pattern).transpose()?;
    Ok(RoutinePlan { name, task: plan.task, cron, when_new, script })
}

/// The files that fit its pattern, if it has one.
pub(crate) fn arrivals(folder: &Folder, plan: &RoutinePlan) -> Result<Vec<Arrival>, Failure> {
    let Some(pattern) = plan.when_new.as_deref().map(check_file_pattern).transpose()? else { return Ok(Vec::new()) };
    let unreadable =
        |error| Problem::FolderUnreadable { path: folder.root().display().to_string() }.because(format!("{error:?}"));
    in_place(|| folder.arrivals(&pattern)).map_err(unreadable)
}
