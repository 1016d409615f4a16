//! The one gate that every call passes: policy, approval, snapshot, run, record.

use std::path::Path;
use std::time::Instant;

use kalfa_folder::Place;
use kalfa_protocol::{Action, CallResult, Event, Live, Mode, Outcome, Question, Remark, ToolCall};
use kalfa_sandbox::{Limits, Policy};
use kalfa_undo::Guards;

use super::file_work::FileWork;
use super::policy::{Verdict, can_change, judge};
use super::recorder::Recorder;
use super::{Halt, Journal, Task};
use crate::prompt::{self, CALL_NOT_RUN};
use crate::tools::{self, Intake, JobCall, LONGEST_RESULT, RunCommand, Shell, SubmitResult, Tool, UseTool};
use crate::{Engine, megabytes};

const FORBIDDEN: &str =
    "the person chose \"Look only\", so this is not allowed. Describe the change instead, or ask them to switch mode.";
const DECLINED: &str =
    "the person did not allow this. Don't try it another way. Go on without it, or ask what they would prefer.";
const NOBODY_TO_ASK: &str =
    "this needs approval, and nobody is there to give it. Go on without it, and say what is left undone.";

/// Each protected path is a mount, and bubblewrap slows down with many.
const MOST_PROTECTED: usize = 200;

pub(super) struct Gate<'a> {
    pub task: &'a Task,
    pub engine: &'a Engine,
    pub recorder: &'a mut Recorder,
}

enum Work {
    File(FileWork),
    Own(UseTool),
    Command(RunCommand),
    Job(JobCall),
}

impl Gate<'_> {
    pub async fn pass(&mut self, journal: &mut Journal, call: &ToolCall, intake: Intake) -> Result<CallResult, Halt> {
        self.task.control.check()?;
        self.task.folder.check()?;
        if call.name == SubmitResult::NAME {
            return self.submit(journal, call);
        }
        let (action, verdict, work) = self.prepare(call)?;
        let is_change = self.task.terms.mode != Mode::ReadOnly && can_change(&action);
        journal.record([Event::CallStarted { call: call.id.clone(), action }])?;

        let cleared = match work {
            Ok(work) => self.clear(journal, &call.id, work, verdict, is_change).await,
            Err(refusal) => Ok(Err(refusal)),
        };
        let (mut result, outcome) = match cleared {
            Ok(Ok((work, guards))) => {
                let result = self.run(journal, &call.id, work, &guards, intake).await;
                let goes_on = result.as_ref().is_ok_and(|result| result.remark == Some(Remark::Running));
                let jobs = goes_on.then_some(&*self.task.commands);
                let recorded = if is_change { self.recorder.finish(journal, jobs).await } else { Ok(()) };
                (result?, recorded)
            }
            Ok(Err(refusal)) => (refusal, Ok(())),
            Err(halt) => (CallResult { outcome: Outcome::Interrupted, ..CallResult::done(CALL_NOT_RUN) }, Err(halt)),
        };
        result.text.truncate(result.text.floor_char_boundary(LONGEST_RESULT));
        journal.record([Event::CallFinished { call: call.id.clone(), result: result.clone() }])?;
        outcome.and(self.task.control.check()).map(|()| result)
    }

    fn submit(&self, journal: &mut Journal, call: &ToolCall) -> Result<CallResult, Halt> {
        let (result, submitted) = match self.task.submit.check(&call.arguments) {
            Ok(result) => (CallResult::done("Submitted."), Some(Event::Submitted { result })),
            Err(faults) => {
                let faults = &faults[..faults.floor_char_boundary(2000)];
                (
                    CallResult::error(
                        Outcome::Failed,
                        format!("the result doesn't fit: {faults}. Correct it, and submit again."),
                    ),
                    None,
                )
            }
        };
        let started = Event::CallStarted { call: call.id.clone(), action: Action::Submit };
        journal.record(
            [started, Event::CallFinished { call: call.id.clone(), result: result.clone() }]
                .into_iter()
                .chain(submitted),
        )?;
        Ok(result)
    }

    /// Gets the approvals and the snapshot that the work needs. The inner error is a refusal for the model.
    async fn clear(
        &mut self,
        journal: &mut Journal,
        call: &str,
        work: Work,
        verdict: Verdict,
        is_change: bool,
    ) -> Result<Result<(Work, Guards), CallResult>, Halt> {
        if let Some(refusal) = self.refusal(journal, call, verdict).await? {
            return Ok(Err(refusal));
        }
        if !is_change {
            return Ok(Ok((work, Guards::default())));
        }
        let (file, at_risk) = match &work {
            Work::File(FileWork { place, .. }) => (Some(place), Some(place.clone())),
            Work::Job(_) | Work::Own(_) => (None, None),
            Work::Command(_) if !self.task.sandbox.protects_paths() => (None, Some(Place::default())),
            Work::Command(tool) => {
                (None, tool.unprotect.as_deref().and_then(|path| self.task.folder.locate(path).ok()))
            }
        };
        let mut guards = self.recorder.begin(journal, file).await?;
        if let Some(place) = at_risk.filter(|place| guards.uncovered(place.path()).count > 0) {
            // What the person does while the question is open is not the task's work.
            self.recorder.abandon(journal).await?;
            let question = Question::Irreversible { files: guards.uncovered(place.path()) };
            if let Some(refusal) = self.refusal(journal, call, Verdict::Ask(question)).await? {
                return Ok(Err(refusal));
            }
            guards = self.recorder.begin(journal, file).await?;
            guards.release(place.path());
        }
        Ok(Ok((work, guards)))
    }

    /// Works out the call's facts, and what may come of them.
    fn prepare(&self, call: &ToolCall) -> Result<(Action, Verdict, Result<Work, CallResult>), Halt> {
        let mut is_always_allowed = false;
        let (action, work) = match tools::parse(call) {
            Err(advice) => {
                (Action::Invalid { tool: call.name.clone() }, Err(CallResult::error(Outcome::Failed, advice)))
            }
            Ok(Tool::Command(tool)) => (Action::Run { command: tool.command.clone() }, Ok(Work::Command(tool))),
            Ok(Tool::Job(tool)) => (Action::Job { stops: tool.stops() }, Ok(Work::Job(tool))),
            Ok(Tool::File(tool)) => {
                let (action, work) = FileWork::prepare(self.task, tool);
                (action, work.map(Work::File))
            }
            Ok(Tool::Own(tool)) => {
                let checked = tool.check(&self.engine.log.settings()?.tool_servers);
                is_always_allowed = checked == Ok(true);
                (
                    tool.action(),
                    checked.map(|_| Work::Own(tool)).map_err(|advice| CallResult::error(Outcome::Failed, advice)),
                )
            }
        };
        let verdict = match judge(&action, self.task.terms.mode, self.task.sandbox.confines()) {
            Verdict::Ask(Question::OwnTool) if is_always_allowed => Verdict::Allow,
            verdict => verdict,
        };
        Ok((action, verdict, work))
    }

    async fn refusal(&self, journal: &mut Journal, call: &str, verdict: Verdict) -> Result<Option<CallResult>, Halt> {
        let control = &self.task.control;
        let question = match verdict {
            Verdict::Allow => return Ok(None),
            Verdict::Forbid => return Ok(Some(CallResult::error(Outcome::Forbidden, FORBIDDEN))),
            Verdict::Ask(_) if !control.attended => {
                return Ok(Some(CallResult::error(Outcome::Declined, NOBODY_TO_ASK)));
            }
            Verdict::Ask(question) => question,
        };
        let answer = control.expect_answer(call);
        journal.record([Event::Asked { call: call.to_owned(), question }])?;
        let allowed = control.unless_stopped(answer).await?.unwrap_or(false);
        // The question may have been open for hours.
        self.task.folder.check()?;
        journal.record([Event::Answered { call: call.to_owned(), allowed }])?;
        Ok((!allowed).then(|| CallResult::error(Outcome::Declined, DECLINED)))
    }

    async fn run(
        &self,
        journal: &Journal,
        call: &str,
        work: Work,
        guards: &Guards,
        intake: Intake,
    ) -> Result<CallResult, Halt> {
        let started = Instant::now();
        let shell = Shell { commands: &self.task.commands, stop: &self.task.control.stop, budget: intake.budget };
        let result = match work {
            Work::Job(tool) => tool.run(&shell).await,
            Work::File(work) => work.run(self.task, journal, intake).await,
            Work::Own(tool) => tool.run(self.engine, intake, &self.task.control.stop).await,
            Work::Command(tool) => {
                let policy = self.sandbox_policy(&journal.conversation().id, guards)?;
                let show = |text| journal.show(Live::Output { call: call.to_owned(), text });
                let protected: Vec<_> =
                    guards.uncovered(Path::new("")).first.into_iter().map(|file| file.path).collect();
                tool.run(&shell, (&self.task.sandbox, &policy), prompt::names(&protected), show).await
            }
        };
        Ok(CallResult { millis: started.elapsed().as_millis() as u64, ..result })
    }

    fn sandbox_policy(&self, conversation: &str, guards: &Guards) -> Result<Policy, Halt> {
        let git_data = self.task.folder.git_data(&guards.git).into_iter().map(|place| place.path().to_owned());
        let root = self.task.folder.root();
        Ok(Policy {
            folder: root.to_owned(),
            writable: self.task.terms.mode != Mode::ReadOnly,
            protected: git_data
                .chain(guards.protected(MOST_PROTECTED))
                .map(|path| root.iter().chain(&path).collect())
                .collect(),
            hidden: self.engine.home.private_folders(),
            home: self.engine.home.sandbox_home(&self.task.folder)?,
            toolchains: self.task.toolchains.clone(),
            limits: command_limits(),
            tmp: self.engine.home.sandbox_tmp(conversation)?,
        })
    }
}

fn command_limits() -> Limits {
    let usual = Limits::default();
    let memory = megabytes("KALFA_COMMAND_MEMORY_MB").unwrap_or(usual.memory);
    Limits { memory, temporary: megabytes("KALFA_COMMAND_TMP_MB").unwrap_or(usual.temporary), ..usual }
}
