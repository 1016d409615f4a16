//! One run of a routine. It is noted before it starts, under a lock, so it is never doubled and never lost unsaid.

use std::sync::Arc;

use jiff::Timestamp;
use kalfa_protocol::{Activity, Conversation, Event, Failure, Problem, RoutineNews, RoutineRun, Status};

use super::timetable::on_the_wall;
use super::{Routine, Run, SeenFiles, arrivals};
use crate::diagnostics::OrLog;
use crate::log::Lease;
use crate::task::Journal;
use crate::{Engine, Equipment, Running, TaskRequest, Words, in_place};

const MOST_FAILURES: u32 = 3;
const RUNS_KEPT: usize = 20;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Occasion {
    /// It runs only if its time has come, or a new file.
    Due,
    /// The person asks for it, even while it is paused.
    Asked,
}

/// What makes a task a routine's run.
#[derive(Clone)]
pub(crate) struct Replay {
    pub routine: String,
    pub name: String,
    pub script: Option<String>,
    pub files: Vec<String>,
}

impl Engine {
    /// `None` if it isn't due. A run that can't start is an error, and counts as a failed one.
    pub async fn run_routine(
        self: &Arc<Self>,
        id: &str,
        occasion: Occasion,
        now: Timestamp,
        attended: bool,
    ) -> Result<Option<Running>, Failure> {
        let Some(lease) = Lease::try_take(&self.home, &format!("routine{id}"))? else {
            return if occasion == Occasion::Asked { Err(Problem::RoutineRunning.into()) } else { Ok(None) };
        };
        let is_at_rest = self.take_in_runs(id).await?;
        if occasion == Occasion::Due && !is_at_rest {
            return Ok(None);
        }
        let Some((routine, files)) = self.claim(id, occasion, now)? else { return Ok(None) };
        let running = match self.start_run(routine, files.clone(), attended).await {
            Ok(running) => running,
            Err(failure) => return self.note_no_start(id, &files, &failure).and(Err(failure)),
        };
        let conversation = Some(running.conversation.clone());
        self.change_routine(id, None, |routine| routine.runs[0].shown.conversation = conversation)
            .or_log("noting a run");

        let (engine, id) = (self.clone(), id.to_owned());
        let ended = tokio::spawn(async move {
            let ended = running.ended.await.unwrap_or_else(|_panic| Err(Problem::Unexpected.into()));
            engine.take_in_runs(&id).await.or_log("noting how a run ended");
            drop(lease);
            ended
        });
        Ok(Some(Running { ended, ..running }))
    }

    /// Notes a run, if there is to be one, and gives its new files.
    fn claim(&self, id: &str, occasion: Occasion, now: Timestamp) -> Result<Option<(Routine, Vec<String>)>, Failure> {
        let before = self.log.routine(id)?;
        if before.is_paused && occasion == Occasion::Due {
            return Ok(None);
        }
        let (mut files, seen) = self.look_for_files(&before, now)?;
        let (wall, mut handled) = (on_the_wall(now), before.handled.clone());
        let is_time =
            occasion == Occasion::Due && before.timetable().is_some_and(|times| handled.take(&times, wall).is_some());
        let runs = is_time || !files.is_empty() || occasion == Occasion::Asked;
        if !runs && seen.is_none() && handled == before.handled {
            return Ok(None);
        }
        // Asking for it after a failure means that run's files too.
        let failed =
            before.runs.first().filter(|last| occasion == Occasion::Asked && last.shown.status != Some(Status::Done));
        files.extend(failed.iter().flat_map(|last| last.files.clone()));
        files.sort_unstable();
        files.dedup();
        self.change_routine(id, seen.as_ref(), |routine| {
            if routine.handled == before.handled {
                routine.handled = handled;
            }
            runs.then(|| {
                routine.begin_run(now, files.clone());
                (routine.clone(), files)
            })
        })
    }

    /// Also gives what it has seen now, if that has changed.
    fn look_for_files(&self, routine: &Routine, now: Timestamp) -> Result<(Vec<String>, Option<SeenFiles>), Failure> {
        if routine.plan.when_new.is_none() {
            return Ok(Default::default());
        }
        let present = in_place(|| self.open_known(routine.folder.clone(), None))
            .and_then(|folder| arrivals(&folder, &routine.plan));
        let trouble = present.as_ref().err().cloned();
        if trouble.is_some() != routine.trouble.is_some() {
            trouble.iter().for_each(|_| self.tell(routine, RoutineNews::Blind));
            self.change_routine(&routine.id, None, |routine| routine.trouble = trouble)?;
        }
        // Nothing is forgotten while a drive is away, or all of it would be new afterwards.
        let Ok(present) = present else { return Ok(Default::default()) };
        let before = self.log.seen_files(&routine.id)?;
        let mut seen = before.clone();
        Ok((seen.take_new(present, now.as_millisecond()), Some(seen).filter(|seen| *seen != before)))
    }

    async fn start_run(
        self: &Arc<Self>,
        routine: Routine,
        files: Vec<String>,
        attended: bool,
    ) -> Result<Running, Failure> {
        let Routine { id, folder, plan, terms, hosts, web, dialect, .. } = routine;
        let request = TaskRequest {
            folder: in_place(|| self.open_known(folder, None))?.root().to_owned(),
            conversation: None,
            words: Some(Words { text: plan.task, attachments: Vec::new() }),
            terms,
            attended,
            hosts: hosts.iter().filter_map(|host| host.parse().ok()).collect(),
            keeps_jobs: false,
        };
        let replay = Replay { routine: id, name: plan.name, script: plan.script, files };
        self.start_task(request, Equipment { web, dialect, may_propose: false }, Some(replay)).await
    }

    /// Nothing was done with its files, so they stay new.
    fn note_no_start(&self, id: &str, files: &[String], failure: &Failure) -> Result<(), Failure> {
        let mut seen = self.log.seen_files(id)?;
        seen.forget(files);
        let (news, routine) = self.change_routine(id, Some(&seen), |routine| {
            routine.runs[0].shown.failure = Some(failure.clone());
            (routine.end_run(0, Status::Failed), routine.clone())
        })?;
        news.into_iter().for_each(|news| self.tell(&routine, news));
        Ok(())
    }

    /// Takes in what has become of its runs: an end, a crash, a Continue or an Undo. The routine's lock must be held.
    ///
    /// Returns whether none of them is being worked on.
    async fn take_in_runs(self: &Arc<Self>, id: &str) -> Result<bool, Failure> {
        let routine = self.log.routine(id)?;
        // Oldest first, as each builds on the one before.
        for (at, run) in routine.runs.iter().enumerate().rev() {
            let conversation = run.shown.conversation.as_ref().and_then(|id| self.settled_conversation(id));
            let news = match conversation {
                Some(conversation) if conversation.is_running() => return Ok(false),
                Some(conversation) if conversation.updated_at != run.noted_at || run.shown.status.is_none() => {
                    self.take_in(&routine, at, &conversation).await?
                }
                None if run.shown.status.is_none() => {
                    self.change_routine(id, None, |routine| routine.end_run(at, Status::Interrupted))?
                }
                Some(_) | None => None,
            };
            news.into_iter().for_each(|news| self.tell(&routine, news));
        }
        Ok(true)
    }

    /// One whose process has died is closed on the way.
    fn settled_conversation(self: &Arc<Self>, id: &str) -> Option<Conversation> {
        let conversation = self.log.conversation(id).ok()?;
        let lease = conversation.is_running().then(|| Lease::try_take(&self.home, id).ok().flatten()).flatten();
        let closed = lease.and_then(|lease| Journal::open(self.clone(), lease, id).or_log("closing a crashed run"));
        Some(closed.map_or(conversation, |journal| journal.conversation().clone()))
    }

    async fn take_in(
        &self,
        routine: &Routine,
        at: usize,
        conversation: &Conversation,
    ) -> Result<Option<RoutineNews>, Failure> {
        let mut seen = self.log.seen_files(&routine.id)?;
        for task in conversation.tasks.iter().filter(|_| routine.plan.when_new.is_some()) {
            let changes = self.changes(&conversation.id, &task.id, usize::MAX).await.ok();
            changes.iter().flat_map(|changes| &changes.list).for_each(|change| seen.note_own(change));
        }
        let (mut needed_model, mut failure) = (false, None);
        for entry in self.log.entries(&conversation.id, 0)? {
            match entry.event {
                Event::Replayed { failed, .. } => needed_model = failed,
                Event::TaskEnded { failure: cause, .. } => failure = cause,
                _ => {}
            }
        }
        let Activity::Ended { status } = conversation.activity else { return Ok(None) };
        self.change_routine(&routine.id, Some(&seen), |routine| {
            let run = &mut routine.runs[at];
            run.shown.needed_model |= needed_model && run.shown.status.is_none();
            (run.shown.cost, run.shown.failure, run.noted_at) =
                (conversation.spend.cost, failure, conversation.updated_at);
            routine.end_run(at, status)
        })
    }

    fn tell(&self, routine: &Routine, news: RoutineNews) {
        self.routine_news.send((routine.plan.name.clone(), news)).ok();
    }
}

impl Routine {
    fn begin_run(&mut self, now: Timestamp, files: Vec<String>) {
        // Only the latest run's are ever needed.
        self.runs.iter_mut().for_each(|run| run.files.clear());
        self.runs.insert(
            0,
            Run { shown: RoutineRun { at: now.as_millisecond(), ..RoutineRun::default() }, files, noted_at: 0 },
        );
        for old in self.runs.split_off(self.runs.len().min(RUNS_KEPT)) {
            self.earlier_cost.0 = self.earlier_cost.0.saturating_add(old.shown.cost.0);
        }
    }

    /// Only a run's first end counts as a failure, or is news.
    fn end_run(&mut self, at: usize, status: Status) -> Option<RoutineNews> {
        let run = &mut self.runs[at].shown;
        let is_first_end = run.status.replace(status).is_none();
        match status {
            Status::Done if at == 0 => {
                self.failures = 0;
                (is_first_end && run.needed_model).then_some(RoutineNews::NeededModel)
            }
            Status::Done | Status::Stopped => None,
            Status::Failed | Status::Interrupted | Status::Budget | Status::StepLimit | Status::Stuck => {
                self.failures += u32::from(is_first_end);
                let pauses =
                    is_first_end && self.failures >= MOST_FAILURES && !std::mem::replace(&mut self.is_paused, true);
                is_first_end.then_some(if pauses { RoutineNews::Paused } else { RoutineNews::Failed })
            }
        }
    }
}
