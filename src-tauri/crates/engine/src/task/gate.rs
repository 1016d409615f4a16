//! The one gate that every call passes: policy, approval, run, record.

use std::time::Instant;

use kalfa_folder::Place;
use kalfa_protocol::{Action, CallResult, Event, Live, Mode, Outcome, ToolCall};
use kalfa_sandbox::{Policy, Sandbox};

use super::policy::{Verdict, judge};
use super::{Halt, Journal, Task};
use crate::blocking;
use crate::home::Home;
use crate::tools::{self, FileTool, LONGEST_RESULT, RunCommand, Target, Tool, advice};

const FORBIDDEN: &str =
    "the person chose \"Look only\", so this is not allowed. Describe the change instead, or ask them to switch mode.";
const DECLINED: &str =
    "the person did not allow this. Don't try it another way. Go on without it, or ask what they would prefer.";
const NOBODY_TO_ASK: &str =
    "this needs approval, and nobody is there to give it. Go on without it, and say what is left undone.";

pub(super) struct Gate<'a> {
    pub task: &'a Task,
    pub home: &'a Home,
    pub sandbox: &'a Sandbox,
}

enum Work {
    File(Box<dyn FileTool>, Place),
    Command(RunCommand),
}

impl Gate<'_> {
    pub async fn pass(&self, journal: &mut Journal, call: &ToolCall) -> Result<(), Halt> {
        self.task.control.check()?;
        self.task.folder.check()?;
        let (action, work) = self.prepare(call);
        let verdict = judge(&action, self.task.terms.mode, self.sandbox.confines());
        journal.record([Event::CallStarted { call: call.id.clone(), action }])?;

        let mut result = match work {
            Err(refusal) => refusal,
            Ok(work) => match self.refusal(journal, &call.id, verdict).await? {
                Some(refusal) => refusal,
                None => self.run(journal, &call.id, work).await?,
            },
        };
        result.text.truncate(result.text.floor_char_boundary(LONGEST_RESULT));
        journal.record([Event::CallFinished { call: call.id.clone(), result }])?;
        self.task.control.check()
    }

    /// Works out the call's facts, so that a question names the file that would really change.
    fn prepare(&self, call: &ToolCall) -> (Action, Result<Work, CallResult>) {
        let folder = &self.task.folder;
        match tools::parse(call) {
            Err(advice) => {
                (Action::Invalid { tool: call.name.clone() }, Err(CallResult::error(Outcome::Failed, advice)))
            }
            Ok(Tool::Command(tool)) => (Action::Run { command: tool.command.clone() }, Ok(Work::Command(tool))),
            Ok(Tool::File(tool)) => match folder.locate(tool.path()) {
                Ok(place) => (tool.action(place.to_string(), folder.is_file(&place)), Ok(Work::File(tool, place))),
                Err(error) => (tool.action(tool.path().to_owned(), false), Err(advice(tool.path(), error))),
            },
        }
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

    async fn run(&self, journal: &Journal, call: &str, work: Work) -> Result<CallResult, Halt> {
        let started = Instant::now();
        let result = match work {
            Work::File(tool, place) => self.run_on_file(journal, tool, place).await,
            Work::Command(tool) => {
                let policy = self.sandbox_policy(&journal.conversation().id).await?;
                let show = |text| journal.show(Live::Output { call: call.to_owned(), text });
                tool.run(self.sandbox, &policy, &self.task.control.stop, show).await
            }
        };
        Ok(CallResult { millis: started.elapsed().as_millis() as u64, ..result })
    }

    async fn run_on_file(&self, journal: &Journal, tool: Box<dyn FileTool>, place: Place) -> CallResult {
        let path = place.to_string();
        let seen = journal.newest_first().find_map(|event| match event {
            Event::CallFinished { result, .. } => result.seen.as_ref().filter(|seen| seen.path == path),
            _ => None,
        });
        let seen = seen.map(|seen| seen.hash.clone());
        let (folder, stop) = (self.task.folder.clone(), self.task.control.stop.clone());
        let run = move || {
            tool.run(&Target { folder: &folder, place: &place, seen: seen.as_deref(), stop: &|| stop.is_cancelled() })
        };
        blocking(run).await.unwrap_or_else(|error| advice(&path, error))
    }

    /// Made anew for each command, since the one before may have created a repository.
    async fn sandbox_policy(&self, conversation: &str) -> Result<Policy, Halt> {
        let (folder, stop) = (self.task.folder.clone(), self.task.control.stop.clone());
        let git_data = blocking(move || folder.git_data(&|| stop.is_cancelled())).await.map_err(|_| Halt::Stopped)?;
        let root = self.task.folder.root();
        Ok(Policy {
            folder: root.to_owned(),
            writable: self.task.terms.mode != Mode::ReadOnly,
            protected: git_data.iter().map(|place| root.join(place.path())).collect(),
            hidden: self.home.private_folders(),
            home: self.home.sandbox_home(&self.task.folder)?,
            tmp: self.home.sandbox_tmp(conversation)?,
        })
    }
}
