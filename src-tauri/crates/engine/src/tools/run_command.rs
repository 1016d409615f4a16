use std::sync::LazyLock;
use std::time::Duration;

use kalfa_protocol::{Action, CallResult, Exceeded, Mode, Outcome, Remark};
use kalfa_sandbox::{Ending, Job, Progress};
use regex::Regex;
use schemars::JsonSchema;
use serde::Deserialize;
use tokio::time::timeout;

use super::{Call, Tool};
use crate::commands::MOST_JOBS;
use crate::gate::{Grant, Plan, PlanContext, Reach, Refusal, UnconfinedProgram, Writes};
use crate::prompt::{self, CALL_INTERRUPTED};

const USUAL_WAIT: u64 = 60;
const LONGEST_WAIT: u64 = 3600;
pub(super) const LOOK_EVERY: Duration = Duration::from_millis(100);
/// Less than a file's page: output is mostly noise, and its ends say the most.
const OUTPUT_BUDGET: usize = 24 << 10;
const LIVE_BUDGET: usize = 8 << 10;
const GIT_CLOSED: &str =
    "\n[.git is protected. If the person wants a commit, add and commit in one command, with unprotect \".git\".]";
const GIT_SETTINGS_CLOSED: &str =
    "\n[Git's hooks and settings stay read-only, as they could run programs later. Tell the person.]";

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct RunCommand {
    /// The command.
    command: String,
    /// If it runs longer, it goes on as a job. Default: 60. Give a server 2.
    wait_seconds: Option<u64>,
    /// A protected file or folder that it must change, or ".git" to commit. The person is asked.
    unprotect: Option<String>,
}

impl Tool for RunCommand {
    const NAME: &str = "run_command";
    const DESCRIPTION: &str = "Run a shell command (bash, unless told otherwise) in the folder, for work that needs an installed program. \
        It has no input. Install packages in the folder, such as in a .venv. The person sees a server's page in a preview.";
}

impl Call for RunCommand {
    fn plan(&self, context: &PlanContext<'_>) -> Result<Plan, Refusal> {
        let writes = match context.mode {
            Mode::ReadOnly => Writes::Nothing,
            Mode::Auto | Mode::Ask => match self.unprotect.as_deref().and_then(|path| context.locate(path)) {
                Some(place) if context.is_git_data(&place) => Writes::FolderAndGit,
                unprotect => Writes::Folder { unprotect },
            },
        };
        let reach = if context.has_sandbox() { Reach::Hosts } else { Reach::Unconfined(UnconfinedProgram::Command) };
        Ok(Plan { action: Action::Run { command: self.command.clone() }, writes, reach, fee: None })
    }

    async fn run(self, grant: Grant<'_>) -> CallResult {
        let (job, repositories) = match grant.spawn(&self.command).await {
            Ok(started) => started,
            Err(error) => return not_started(&error.to_string()),
        };
        wait(&grant, &job, Duration::from_secs(self.wait_seconds.unwrap_or(USUAL_WAIT).clamp(1, LONGEST_WAIT))).await;

        let goes_on = job.is_running() && !grant.stop().is_cancelled() && !grant.may_commit();
        let id = if goes_on { grant.commands().make_job(&job, grant.origin()) } else { None };
        if job.is_running() && id.is_none() {
            job.stop();
            job.ended().await;
        }
        drop(repositories);
        let mut result = report(&grant, &job, id.as_deref());
        if goes_on && id.is_none() {
            result.text += &format!("\n[{MOST_JOBS} jobs are running. Stop one first.]");
        }
        let was_refused =
            ["Read-only file system", "resource busy", "not permitted"].iter().any(|words| result.text.contains(words));
        if was_refused && result.text.contains(".git") {
            result.text += if grant.may_commit() { GIT_SETTINGS_CLOSED } else { GIT_CLOSED };
        }
        let protected = grant.protected_files();
        if protected.count > 0 && (was_refused || result.exit_code.is_some_and(|code| code != 0)) {
            let names = prompt::uncovered(&protected);
            result.text += &format!(
                "\n[Protected, as undo couldn't take a change back: {names}. If the task needs one changed, use unprotect.]"
            );
        }
        result
    }
}

/// Shows the output as it comes, until the command exits, the time is up or the task is stopped.
async fn wait(grant: &Grant<'_>, job: &Job, mut left: Duration) {
    let mut shown = String::new();
    while !left.is_zero()
        && matches!(grant.stop().run_until_cancelled(timeout(LOOK_EVERY, job.exited())).await, Some(Err(_)))
    {
        // Time that the person takes to answer is not the command's.
        if grant.commands().hosts.questions().is_empty() {
            left = left.saturating_sub(LOOK_EVERY);
        }
        let latest = job.latest_output(LIVE_BUDGET);
        if latest != shown {
            shown.clone_from(&latest);
            grant.show_output(latest);
        }
    }
}

/// How far the command is, with its output since the last report. A job has an `id`.
pub(super) fn report(grant: &Grant<'_>, job: &Job, id: Option<&str>) -> CallResult {
    let (progress, output) = (job.progress(), job.take_output().text(OUTPUT_BUDGET.min(grant.limits.bytes)));
    let output = Some(output.trim_end()).filter(|output| !output.is_empty()).unwrap_or("(no output)");
    let running = |text: String| CallResult { remark: Some(Remark::Running), ..CallResult::done(text) };
    let mut result = match (progress, id.unwrap_or_default()) {
        (Progress::Running, id) => running(format!("{output}\n[still running: job_id={id} ]")),
        (Progress::Lingering(code), id) => CallResult {
            exit_code: Some(code),
            ..running(format!("{output}\n[exit code {code}; what it started goes on: job_id={id} ]"))
        },
        (Progress::Ended(Ending::Exited(code)), _) => {
            let remark = missing_program(output).filter(|_| code == 127).map(|program| Remark::Missing { program });
            CallResult { exit_code: Some(code), remark, ..CallResult::done(format!("{output}\n[exit code {code}]")) }
        }
        (Progress::Ended(Ending::Stopped), _) if grant.stop().is_cancelled() => {
            CallResult::error(Outcome::Interrupted, format!("{CALL_INTERRUPTED}\n{output}"))
        }
        (Progress::Ended(Ending::Stopped), "") => {
            CallResult::error(Outcome::Failed, format!("it was ended before it had finished.\n{output}"))
        }
        (Progress::Ended(Ending::Stopped), _) => CallResult::done(format!("{output}\n[stopped]")),
        (Progress::Ended(Ending::Exceeded(limit)), _) => {
            let next = if limit == Exceeded::OpenPort { "Bind to 127.0.0.1" } else { "Do the work in smaller parts" };
            let advice = format!("it was ended for {}. {next}.\n{output}", excess(limit));
            CallResult { remark: Some(Remark::Exceeded { limit }), ..CallResult::error(Outcome::Failed, advice) }
        }
        (Progress::Ended(Ending::NotStarted), _) => not_started(output),
    };
    result.text.extend(grant.commands().hosts.take_refusals().iter().map(|refusal| format!("\n[{refusal}]")));
    result
}

fn not_started(cause: &str) -> CallResult {
    CallResult::error(
        Outcome::Failed,
        format!("the command could not be started: {cause}. Use the file tools, or tell the person."),
    )
}

fn excess(limit: Exceeded) -> &'static str {
    match limit {
        Exceeded::Processes => "starting too many processes",
        Exceeded::Memory => "using too much memory",
        Exceeded::TemporarySpace => "putting too much in $TMPDIR and the home folder",
        Exceeded::OpenPort => "listening on an address that other computers can reach",
        Exceeded::Disk => "nearly filling the disk",
    }
}

fn missing_program(output: &str) -> Option<String> {
    static NOT_FOUND: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?m): ([\w.+-]{1,40}): (command )?not found$").expect("the pattern is fixed"));
    Some(NOT_FOUND.captures(output)?[1].to_owned())
}
