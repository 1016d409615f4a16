//! The window's part in routines: saving them, and the timer that runs what is due.

use std::sync::Arc;
use std::time::{Duration, Instant};

use kalfa_protocol::{
    Activity, Allowance, Failure, Limits, Mode, ModelRef, Money, Problem, RoutineNews, RoutinePlan, Terms,
};

use super::{App, Window};
use crate::diagnostics::OrLog;
use crate::log::Log;
use crate::routines::{Routine, SeenFiles};
use crate::{Equipment, NewRoutine, Occasion, Web};

/// A look through a large folder is followed by a rest so many times as long, up to `LONGEST_REST`.
const REST_FACTOR: u32 = 1000;
const LONGEST_REST: Duration = Duration::from_mins(5);
const QUESTION_CHECK: Duration = Duration::from_millis(500);

pub(super) type Removed = Vec<(Routine, SeenFiles)>;

impl App {
    /// Runs what is due, for as long as the program lasts. `tell` gets a routine's name with its news.
    pub async fn keep_routines(&self, tell: impl Fn(&str, RoutineNews)) {
        loop {
            match self.window().await {
                Ok(window) => window.keep_routines(self, &tell).await,
                // The history may still be put right.
                Err(_) => tokio::time::sleep(self.config.routine_interval).await,
            }
        }
    }

    /// Whether any would run by itself.
    pub async fn has_routines(&self) -> bool {
        let runs_by_itself = |log: &Log| Some(log.routines().ok()?.iter().any(Routine::runs_by_itself));
        self.window().await.ok().and_then(|window| runs_by_itself(&window.engine.log)).unwrap_or(false)
    }
}

impl Window {
    /// Returns once the app has another history. The wall clock is read at each look, so sleep loses nothing.
    async fn keep_routines(self: &Arc<Self>, app: &App, tell: &impl Fn(&str, RoutineNews)) {
        let (mut news, interval) = (self.engine.routine_news.subscribe(), self.engine.config.routine_interval);
        let looking = async {
            while app.window().await.is_ok_and(|current| Arc::ptr_eq(&current, self)) {
                let (began, mut has_started) = (Instant::now(), false);
                for routine in self.engine.log.routines().or_log("listing routines").unwrap_or_default() {
                    has_started |= self.run_routine(&routine.id, Occasion::Due).await.unwrap_or(true);
                }
                let rest = if has_started {
                    Duration::ZERO
                } else {
                    began.elapsed().saturating_sub(interval / 100) * REST_FACTOR
                };
                tokio::time::sleep(rest.min(LONGEST_REST).max(interval)).await;
            }
        };
        let telling = async {
            loop {
                if let Ok((name, news)) = news.recv().await {
                    tell(&name, news);
                }
            }
        };
        tokio::select! {
            () = looking => {}
            () = telling => {}
        }
    }

    /// Returns whether a run has started.
    pub(super) async fn run_routine(self: &Arc<Self>, id: &str, occasion: Occasion) -> Result<bool, Failure> {
        let Some(running) = self.engine.run_routine(id, occasion, self.engine.now(), true).await? else {
            return Ok(false);
        };
        tokio::spawn(self.clone().tell_of_questions(id.to_owned(), running.conversation.clone()));
        self.follow_to_its_end(running);
        Ok(true)
    }

    async fn tell_of_questions(self: Arc<Self>, routine: String, conversation: String) -> Option<()> {
        let (engine, mut was_waiting) = (&self.engine, false);
        while engine.running_conversations().contains(&conversation) {
            let is_waiting = engine.conversation(&conversation).ok()?.activity == Activity::Waiting
                || engine.commands_of(&conversation).is_some_and(|commands| !commands.hosts.questions().is_empty());
            if !std::mem::replace(&mut was_waiting, is_waiting) && is_waiting {
                engine.routine_news.send((engine.log.routine(&routine).ok()?.plan.name, RoutineNews::Waiting)).ok();
            }
            tokio::time::sleep(QUESTION_CHECK).await;
        }
        None
    }

    pub(super) async fn save_routine(
        &self,
        id: Option<String>,
        plan: RoutinePlan,
        (mode, cost): (Mode, Money),
        model: Option<ModelRef>,
    ) -> Result<(), Failure> {
        if cost > Limits::LARGEST_AMOUNT {
            return Err(Problem::BadAmount.into());
        }
        let engine = &self.engine;
        let usual = match &id {
            Some(id) => engine.log.routine(id)?.terms,
            None => engine.chosen_terms(self.model_for_task().await?, None)?,
        };
        let allowance = Allowance { mode, cost, ..usual.allowance() };
        let terms = Terms { model: model.unwrap_or(usual.model.clone()), ..usual.under(allowance) };
        match id {
            Some(id) => engine.edit_routine(&id, plan, terms, engine.now()),
            None => {
                let equipment = Equipment { web: Web::Asked, ..Equipment::default() };
                let new = NewRoutine { plan, folder: self.folder_path()?, terms, hosts: Vec::new(), equipment };
                engine.add_routine(new, engine.now()).map(drop)
            }
        }
    }

    /// It can be brought back until Kalfa quits.
    pub(super) fn remove_routine(&self, id: &str) -> Result<(), Failure> {
        let stored = (self.engine.log.routine(id)?, self.engine.log.seen_files(id)?);
        self.engine.remove_routine(id).map(|()| self.removed_routines.lock().push(stored))
    }

    pub(super) fn restore_routine(&self, id: &str) -> Result<(), Failure> {
        let removed = self.removed_routines.lock().iter().rfind(|(routine, _)| routine.id == id).cloned();
        let (routine, seen) = removed.ok_or(Problem::UnknownRoutine { name: id.to_owned() })?;
        self.engine.log.add_routine(&routine, &seen).and_then(|()| self.publish_state())
    }
}
