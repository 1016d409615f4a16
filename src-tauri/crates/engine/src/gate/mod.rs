//! The one gate that every call passes: plan, policy, approval, snapshot, run, record. It knows no tool.

mod files;
mod git;
mod grant;
mod head_start;
mod landing;
mod open_files;
mod plan;
mod policy;
mod proposal;
mod recorder;
mod script;
#[cfg(all(test, target_os = "linux"))]
mod tests;
mod web;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::Instant;

pub(crate) use files::Target;
pub(crate) use grant::Grant;
pub(crate) use head_start::holds_code;
use kalfa_protocol::{CallResult, Event, Failure, Outcome, Question, Remark, ToolCall};
use kalfa_undo::Guards;
use parking_lot::Mutex;
pub(crate) use plan::{Extent, Plan, PlanContext, Reach, Refusal, UnconfinedProgram, Writes};
pub(crate) use script::ScriptRun;

use self::plan::Needs;
use self::policy::{Verdict, judge};
use self::recorder::Recorder;
use crate::log::Reservation;
use crate::prompt::{self, CALL_NOT_RUN};
use crate::task::{Halt, Journal, Task};
use crate::tools::{self, AnyCall, Call, LONGEST_RESULT, ReadFile, ResultLimits};
use crate::{attachments, blocking, in_place};

const FORBIDDEN: &str =
    "the person chose \"Look only\", so this is not allowed. Describe the change instead, or ask them to switch mode.";
const DECLINED: &str =
    "the person did not allow this. Don't try it another way. Go on without it, or ask what they would prefer.";
const NOBODY_TO_ASK: &str =
    "this needs approval, and nobody is there to give it. Don't try it another way. Say what is left undone.";
const UNKNOWN_ADDRESS: &str =
    " Addresses that the person typed, or that a search or a page gave, need no approval if unchanged.";

/// However many files a message has, so many bytes of each are read.
const SMALLEST_SHARE: usize = 1500;

pub(crate) struct Gate<'a> {
    task: &'a Task,
    recorder: Recorder<'a>,
    /// A no to the web holds until the task ends.
    is_web_declined: bool,
    /// For the result of the call that is passing.
    warnings: BTreeSet<String>,
    /// Files that the person says are closed, though a crashed program's mark is still beside them.
    said_closed: BTreeSet<String>,
}

/// Why a call doesn't run.
enum Denial {
    /// The model is told so, and the task goes on.
    Refused(Outcome, String),
    Halted(Halt),
}

impl From<Halt> for Denial {
    fn from(halt: Halt) -> Self {
        Self::Halted(halt)
    }
}

impl From<Failure> for Denial {
    fn from(failure: Failure) -> Self {
        Self::Halted(failure.into())
    }
}

/// All that a call needed before it could run.
struct Clearance {
    guards: Guards,
    fee: Option<Reservation>,
}

impl<'a> Gate<'a> {
    pub fn new(task: &'a Task) -> Self {
        Self {
            task,
            recorder: Recorder::new(task),
            is_web_declined: false,
            warnings: BTreeSet::new(),
            said_closed: BTreeSet::new(),
        }
    }

    /// For the start of a task.
    pub fn look_ahead(&mut self, journal: &Journal) {
        self.recorder.look_ahead(journal);
    }

    pub async fn pass(
        &mut self,
        journal: &mut Journal,
        call: &ToolCall,
        limits: ResultLimits,
    ) -> Result<CallResult, Halt> {
        self.pass_parsed(journal, call, tools::parse(call, &self.task.submit, self.task.equipment), limits).await
    }

    /// Logs the start of each attachment that the model hasn't had. The log says which, so a crash loses none.
    pub async fn read_attachments(&self, journal: &mut Journal, limits: ResultLimits) -> Result<(), Halt> {
        let read = journal.newest_first().filter(|event| matches!(event, Event::AttachmentRead { .. })).count();
        let all = journal.entries().iter().flat_map(|entry| match &entry.event {
            Event::TaskStarted { attachments, .. } | Event::Interjected { attachments, .. } => &attachments[..],
            _ => &[],
        });
        let unread: Vec<_> = all.skip(read).cloned().collect();
        let limits = ResultLimits { bytes: (limits.bytes / unread.len().max(1)).max(SMALLEST_SHARE), ..limits };
        for attachment in unread {
            let (store, own) = (self.task.attachments.clone(), attachment.clone());
            blocking(move || store.settle(&own)).await;
            let (writes, reach, guards) = (Writes::Nothing, Reach::Confined, Guards::default());
            let (proposed, fee) = (&Mutex::default(), &Mutex::default());
            let grant = Grant { task: self.task, journal, call: "", writes, reach, guards, proposed, fee, limits };
            let result = ReadFile::from_start(attachments::path(&attachment)).run(grant).await;
            self.task.control.check()?;
            journal.record([Event::AttachmentRead { attachment, result }])?;
        }
        Ok(())
    }

    /// Lets the folder go. Gives how many paths the task has changed, or `None` to leave the log's count as it is.
    pub async fn close(self, journal: &Journal) -> Option<u64> {
        self.recorder.release(journal).await
    }

    async fn pass_parsed(
        &mut self,
        journal: &mut Journal,
        call: &ToolCall,
        parsed: Result<Box<dyn AnyCall>, Refusal>,
        limits: ResultLimits,
    ) -> Result<CallResult, Halt> {
        self.task.control.check()?;
        self.task.folder.check()?;
        let context = PlanContext { task: self.task, journal, mode: self.task.terms_now()?.mode };
        let planned = parsed.and_then(|tool| Ok((in_place(|| tool.plan(&context))?, tool)));
        let (mut result, outcome) = match planned {
            Ok((Plan { action, writes, reach, fee }, tool)) => {
                journal.record([Event::CallStarted { call: call.id.clone(), action }])?;
                let needs = Needs { writes, reach, fee };
                match self.authorize(journal, call, &needs).await {
                    Ok(clearance) => self.run(journal, call, tool, (needs, clearance), limits).await,
                    Err(denial) => self.turn_away(journal, denial).await,
                }
            }
            Err(Refusal { action, result }) => {
                journal.record([Event::CallStarted { call: call.id.clone(), action: *action }])?;
                (*result, Ok(()))
            }
        };
        for warning in std::mem::take(&mut self.warnings) {
            result.text += &format!("\n{warning}");
        }
        result.text.truncate(result.text.floor_char_boundary(LONGEST_RESULT));
        journal.record([Event::CallFinished { call: call.id.clone(), result: result.clone() }])?;
        outcome.and(self.task.control.check()).map(|()| result)
    }

    /// Gets the approvals, the snapshot and the money that a plan needs.
    ///
    /// A question or a snapshot can take long, and the person may change the mode meanwhile. So the policy is asked
    /// again after each.
    async fn authorize(&mut self, journal: &mut Journal, call: &ToolCall, needs: &Needs) -> Result<Clearance, Denial> {
        let at_risk = self.at_risk(needs);
        let (mut is_approved, mut is_risk_accepted, mut snapshot) = (false, false, None::<Guards>);
        let mut guards = loop {
            let verdict = judge(&needs.writes, needs.reach, self.task.terms_now()?.mode, self.task.has_web()?);
            let question = match (verdict, snapshot.take()) {
                (Verdict::Forbid, _) => return Err(Denial::Refused(Outcome::Forbidden, FORBIDDEN.to_owned())),
                // Its yes is stored, and so changes the verdict.
                (Verdict::Ask(Question::Web), _) => Question::Web,
                (Verdict::Ask(question), _) if !is_approved => {
                    is_approved = true;
                    question
                }
                (Verdict::Allow | Verdict::Ask(_), None) => {
                    self.wait_until_closed(journal, &call.id, &needs.writes).await?;
                    snapshot = Some(self.recorder.begin(journal, needs).await?);
                    continue;
                }
                (Verdict::Allow | Verdict::Ask(_), Some(guards)) => match guards.uncovered_among(&at_risk) {
                    files if files.count > 0 && !is_risk_accepted => {
                        is_risk_accepted = true;
                        Question::Irreversible { files }
                    }
                    _ => break guards,
                },
            };
            // What the person does while the question is open is not the task's work.
            self.recorder.abandon(journal).await?;
            match question {
                Question::Web => self.ask_for_web(journal, &call.id).await?,
                other => self.ask(journal, &call.id, other).await?,
            }
        };
        at_risk.iter().for_each(|path| guards.release(path));
        let fee = match &needs.fee {
            Some(worst) => Some(self.task.reserve_fee(journal, &call.name, worst).await?),
            None => None,
        };
        self.recorder.note_beginning(journal)?;
        Ok(Clearance { guards, fee })
    }

    /// Where nothing would keep the call from a file that undo has no copy of.
    fn at_risk(&self, Needs { writes, reach, .. }: &Needs) -> Vec<PathBuf> {
        let places = match (writes, reach) {
            (Writes::Nothing, _) => &[][..],
            (Writes::Paths(places) | Writes::Batch { others: places, .. }, _) => places,
            // The person has been told that their own tools act beyond undo.
            (Writes::Folder { .. }, Reach::Unconfined(UnconfinedProgram::OwnTool { .. })) => &[],
            (Writes::Folder { unprotect }, _) if self.task.sandbox.protects_paths() => unprotect.as_slice(),
            (Writes::FolderAndGit, _) if self.task.sandbox.protects_paths() => &[],
            (Writes::Folder { .. } | Writes::FolderAndGit, _) => return vec![PathBuf::new()],
        };
        places.iter().map(|place| place.path().to_owned()).collect()
    }

    async fn ask(&self, journal: &mut Journal, call: &str, question: Question) -> Result<(), Denial> {
        let control = &self.task.control;
        let cause = match &question {
            Question::Irreversible { files } => format!(" Undo has no copy of {}.", prompt::uncovered(files)),
            Question::Address { is_private: true } => {
                " On this computer or its own network, only an address that the person typed is open.".to_owned()
            }
            Question::Address { is_private: false } => UNKNOWN_ADDRESS.to_owned(),
            Question::Git => " Nothing was committed. In Kalfa's window, the person can allow it.".to_owned(),
            _ => String::new(),
        };
        if !control.attended {
            return Err(Denial::Refused(Outcome::Declined, format!("{NOBODY_TO_ASK}{cause}")));
        }
        let allowed = self.put(journal, call, question, std::future::pending()).await?;
        if allowed { Ok(()) } else { Err(Denial::Refused(Outcome::Declined, format!("{DECLINED}{cause}"))) }
    }

    /// Gives the person's answer, or a yes once the question has become `moot`.
    async fn put(
        &self,
        journal: &mut Journal,
        call: &str,
        question: Question,
        moot: impl Future<Output = ()>,
    ) -> Result<bool, Denial> {
        let answer = self.task.control.expect_answer(call);
        journal.record([Event::Asked { call: call.to_owned(), question }])?;
        let settled = async {
            tokio::select! {
                answer = answer => answer.unwrap_or(false),
                () = moot => true,
            }
        };
        let allowed = self.task.control.unless_stopped(settled).await?;
        // The question may have been open for hours.
        self.task.folder.check()?;
        journal.record([Event::Answered { call: call.to_owned(), allowed }])?;
        Ok(allowed)
    }

    /// Gives the call's result, and whether the task can go on.
    async fn run(
        &mut self,
        journal: &mut Journal,
        call: &ToolCall,
        tool: Box<dyn AnyCall>,
        (Needs { writes, reach, fee }, clearance): (Needs, Clearance),
        limits: ResultLimits,
    ) -> (CallResult, Result<(), Halt>) {
        let (started, guards, proposed) = (Instant::now(), clearance.guards, &Mutex::default());
        let fee = &Mutex::new(fee);
        let grant = Grant { task: self.task, journal, call: &call.id, writes, reach, guards, proposed, fee, limits };
        let result = tool.run_boxed(grant).await;
        let result = CallResult { millis: started.elapsed().as_millis() as u64, ..result };
        let recorded = self.recorder.finish(journal, result.remark == Some(Remark::Running)).await;
        let charged = clearance.fee.map_or(Ok(()), |reserved| journal.settle(&reserved, fee.lock().take(), None));
        let (outcome, batch) = (recorded.and(charged.map_err(Halt::from)), proposed.lock().take());
        match batch {
            Some(batch) if outcome.is_ok() => self.land(journal, call, batch, result).await,
            _ => (result, outcome),
        }
    }

    async fn turn_away(&mut self, journal: &Journal, denial: Denial) -> (CallResult, Result<(), Halt>) {
        let abandoned = self.recorder.abandon(journal).await;
        match denial {
            Denial::Refused(outcome, advice) => (CallResult::error(outcome, advice), abandoned),
            Denial::Halted(halt) => {
                (CallResult { outcome: Outcome::Interrupted, ..CallResult::done(CALL_NOT_RUN) }, Err(halt))
            }
        }
    }
}
