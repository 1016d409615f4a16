//! A call's only way to a file, a process or the network. Only the gate makes one, and it holds a call to its plan.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use kalfa_folder::{Batch, FileError, OpenRepository};
use kalfa_mcp::Output;
use kalfa_protocol::{CallResult, Charge, Live, Outcome, Uncovered};
use kalfa_sandbox::{Job, Policy};
use kalfa_undo::Guards;
use parking_lot::Mutex;
use serde_json::{Map, Value};
use tokio_util::sync::CancellationToken;

use super::files::{LocatedFile, Target, Writer};
use super::plan::{Reach, UnconfinedProgram, Writes};
use crate::commands::{Commands, Origin};
use crate::task::{Journal, Task};
use crate::tool_servers::ToolError;
use crate::tools::{Reading, ResultLimits, advice};
use crate::{blocking, in_place};

/// Each protected path is a mount, and bubblewrap slows down with many.
const MOST_PROTECTED: usize = 200;
pub(super) const NOT_GRANTED: &str = "this call was not allowed to do that";

pub(crate) struct Grant<'a> {
    pub(super) task: &'a Task,
    pub(super) journal: &'a Journal,
    pub(super) call: &'a str,
    pub(super) writes: Writes,
    pub(super) reach: Reach,
    pub(super) guards: Guards,
    pub(super) proposed: &'a Mutex<Option<Batch>>,
    /// What the call is charged.
    pub(super) fee: &'a Mutex<Option<Charge>>,
    pub limits: ResultLimits,
}

impl Grant<'_> {
    /// Runs `work` off the async threads. Stop doesn't wait for it, since it changes nothing.
    pub async fn read(
        &self,
        path: &str,
        work: impl FnOnce(&Target<'_>) -> Result<CallResult, FileError> + Send + 'static,
    ) -> CallResult {
        match in_place(|| LocatedFile::find(self.task, self.journal, path)) {
            Ok(file) => {
                let working = self.on_file(file, |_, target| work(target));
                self.stop().run_until_cancelled(working).await.unwrap_or_else(|| advice(path, FileError::Stopped))
            }
            Err(result) => *result,
        }
    }

    /// Runs `work` off the async threads, if the path still leads to a file that the plan named.
    pub async fn write(
        &self,
        path: &str,
        work: impl FnOnce(&Target<'_>, Writer<'_>) -> Result<CallResult, FileError> + Send + 'static,
    ) -> CallResult {
        let is_granted = |file: &LocatedFile| match &self.writes {
            Writes::Paths(places) => !file.is_attached() && places.contains(&file.place),
            Writes::Nothing | Writes::Batch { .. } | Writes::Folder { .. } | Writes::FolderAndGit => false,
        };
        match in_place(|| LocatedFile::find(self.task, self.journal, path)) {
            Ok(file) if is_granted(&file) => self.on_file(file, |file, target| work(target, file.writer())).await,
            Ok(_) => CallResult::error(Outcome::Failed, format!("{NOT_GRANTED}. Nothing was written. Try it again.")),
            Err(result) => *result,
        }
    }

    /// Starts a shell command. The folder is writable to it only if the plan said so.
    ///
    /// It must end before the repositories are dropped.
    pub async fn spawn(&self, command: &str) -> io::Result<(Arc<Job>, Vec<OpenRepository<'_>>)> {
        let is_granted = match self.reach {
            Reach::Hosts => self.task.sandbox.confines(),
            Reach::Unconfined(UnconfinedProgram::Command) => true,
            Reach::Confined | Reach::Web(_) | Reach::Unconfined(UnconfinedProgram::OwnTool { .. }) => false,
        };
        if !is_granted {
            return Err(io::Error::other(NOT_GRANTED));
        }
        let (closed, repositories) = self.open_git().await?;
        let policy = self.sandbox_policy(closed).map_err(|failure| io::Error::other(failure.to_string()))?;
        Ok((self.task.commands.start(&self.task.sandbox, &policy, command, self.origin()).await?, repositories))
    }

    pub fn may_commit(&self) -> bool {
        self.writes == Writes::FolderAndGit
    }

    pub fn origin(&self) -> Origin {
        Origin { task: self.journal.task().to_owned(), call: self.call.to_owned() }
    }

    pub async fn call_own_tool(
        &self,
        server: &str,
        tool: &str,
        arguments: Map<String, Value>,
    ) -> Result<Output, ToolError> {
        if !matches!(self.reach, Reach::Unconfined(UnconfinedProgram::OwnTool { .. })) {
            return Err(ToolError::Refused(NOT_GRANTED.to_owned()));
        }
        self.task.engine.call_tool((server, tool), arguments, self.stop()).await
    }

    /// The conversation's running commands. Starting another takes the sandbox, which only `spawn` has.
    pub fn commands(&self) -> &Commands {
        &self.task.commands
    }

    /// The files that are read-only to a command, because undo has no copy of them.
    pub fn protected_files(&self) -> Uncovered {
        self.guards.uncovered(Path::new(""))
    }

    pub fn reading(&self) -> Reading {
        let Task { attachments, engine, parsed, .. } = self.task;
        let patience = engine.config.reading_patience;
        Reading { limits: self.limits, attachments: attachments.clone(), patience, parsed: parsed.clone() }
    }

    pub fn stop(&self) -> &CancellationToken {
        &self.task.control.stop
    }

    /// Replaces what the screen shows of the call's output.
    pub fn show_output(&self, text: String) {
        self.journal.show(Live::Output { call: self.call.to_owned(), text });
    }

    async fn on_file(
        &self,
        file: LocatedFile,
        work: impl FnOnce(&LocatedFile, &Target<'_>) -> Result<CallResult, FileError> + Send + 'static,
    ) -> CallResult {
        let (reading, stop) = (self.reading(), self.stop().clone());
        blocking(move || {
            work(&file, &file.target(&reading, &|| stop.is_cancelled()))
                .unwrap_or_else(|error| advice(&file.name(), error))
        })
        .await
    }

    fn sandbox_policy(&self, git_data: Vec<PathBuf>) -> Result<Policy, kalfa_protocol::Failure> {
        let Task { folder, engine, toolchains, conversation, .. } = self.task;
        let protected = git_data.into_iter().chain(self.guards.protected(MOST_PROTECTED));
        Ok(Policy {
            folder: folder.root().to_owned(),
            writable: matches!(self.writes, Writes::Folder { .. } | Writes::FolderAndGit),
            protected: protected.map(|path| folder.root().iter().chain(&path).collect()).collect(),
            hidden: engine.home.private_folders(),
            home: engine.home.sandbox_home(folder)?,
            toolchains: toolchains.clone(),
            limits: engine.config.command_limits,
            tmp: engine.home.sandbox_tmp(conversation)?,
        })
    }
}
