use std::fmt;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Provider, SkillFault};

/// Everything that can go wrong in front of a person. The window words these itself; the text here is `kalfa-cli`'s.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS, thiserror::Error)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Problem {
    #[error("There is no key for {provider}. Add one in Kalfa's Settings, or set {}.", provider.key_variable())]
    NoKey { provider: Provider },
    #[error("That key is empty or has characters that no key has. Copy it again, with nothing around it.")]
    MalformedKey,
    #[error("The key for {provider} was not accepted. Enter it again in Kalfa's Settings, or check {}.", provider.key_variable())]
    WrongKey { provider: Provider },
    #[error(
        "Your account with {provider} is out of credit, or at its spending limit. Add credit there, then try again."
    )]
    NoCredit { provider: Provider },
    #[error(
        "Your account with {provider} isn't allowed to make this request. Check the account, or choose another model."
    )]
    NotPermitted { provider: Provider },
    #[error(
        "This key belongs to several workspaces at Anthropic. Enter a workspace's ID with it in Kalfa's Settings, or set ANTHROPIC_WORKSPACE_ID."
    )]
    NeedsWorkspace,
    #[error(
        "Your privacy settings at OpenRouter rule out all who offer {model}. Change them, or choose another model."
    )]
    PrivacySettings { model: String },
    #[error("The model {model} is retired or doesn't exist. Choose another model.")]
    ModelGone { model: String },
    #[error("The model {model} can't use tools on this server, and Kalfa needs them. Choose another model.")]
    NoTools { model: String },
    #[error("No model is chosen, and the server lists none. Load a model there, or name one.")]
    NoModel,
    /// A `local` server is on this computer, so it is probably not running.
    #[error("Kalfa could not connect to {host}. {}, then try again.", if *local { "Start the model server on this computer" } else { "Check your network connection" })]
    Offline { host: String, local: bool },
    #[error("The certificate of {host} can't be trusted. Check this computer's date and your network's sign-in page.")]
    UntrustedCertificate { host: String },
    #[error("{address} is not the address of a model server. Check the server address.")]
    BadServer { address: String },
    #[error("Too many requests went to {provider} in a short time. Wait a little, then try again.")]
    RateLimited { provider: Provider },
    #[error("The service at {provider} is overloaded or down. Try again in a few minutes.")]
    ProviderDown { provider: Provider },
    #[error("The model stopped making progress. Try again, or choose another model.")]
    Stalled,
    #[error("The model's reply broke off before its end, so none of it was used. Try again.")]
    Dropped,
    #[error("The model's reply went on beyond the limit of {megabytes} MB, so it was cut off. Choose another model.")]
    EndlessReply { megabytes: u64 },
    #[error(
        "The model answered with nothing, several times, so the task is not done. Try again, or choose another model."
    )]
    EmptyReply,
    #[error("The conversation is too long for this model. Start a new one, or choose a model with more room.")]
    TooLong,
    #[error("The model declined this task{}. Word it differently, or choose another model.", reason.as_ref().map(|reason| format!(" ({reason})")).unwrap_or_default())]
    Refused { reason: Option<String> },
    /// Any other error of the provider; the failure's details hold its words.
    #[error("The request was turned down by {provider}. Try again, or choose another model.")]
    Rejected { provider: Provider },
    #[error("The model gave no result that fits the schema. Try again, or choose another model.")]
    NoResult,
    #[error("That is not a JSON Schema that Kalfa can use. Check the file; it can't refer to other files.")]
    BadSchema,
    #[error("That amount can't be used. Enter a number from 0 to a million.")]
    BadAmount,
    #[error("The sign-in was not finished. Try again, or paste a key instead.")]
    SignInFailed,
    #[error("The file {path} could not be written. Choose another place.")]
    NotSaved { path: String },
    #[error("The file {path} is open in another program. Close it there, then try again.")]
    FileOpen { path: String },

    #[error("The system keyring is locked. Unlock it, then try again.")]
    KeyringLocked,
    #[error("This computer has no keyring that Kalfa can use, so a key can't be saved.")]
    KeyringUnavailable,

    #[error("No folder is open. Choose one first.")]
    NoFolder,
    #[error("The folder {path} is not there. If it was renamed, moved or unplugged, put it back or choose it again.")]
    FolderMissing { path: String },
    #[error("The folder {path} can't be opened. Check that it is a folder that you may read.")]
    FolderUnreadable { path: String },
    /// It has the path or the name of the conversation's folder, and is not the same one on disk.
    #[error(
        "Kalfa can't tell whether {path} is the folder that this conversation worked in, or another one, so it left it alone. If it is, as after restoring a backup, add --same-folder."
    )]
    FolderUnsure { path: String },
    /// The folder holds Kalfa's own data, as a home folder does, or lies inside that data.
    #[error(
        "The folder {path} overlaps Kalfa's own data, which tasks must not see. Choose a folder that holds only your work."
    )]
    FolderHoldsData { path: String },
    #[error("{path} is no longer there.")]
    FileMissing { path: String },
    #[error("{path} can't be opened. It may be protected, or lead outside the folder.")]
    FileUnreadable { path: String },

    #[error("{path} is over {megabytes} MB, too large to attach.")]
    TooLargeToAttach { path: String, megabytes: u64 },
    #[error("A message can have {limit} attachments. Put the files in the folder instead.")]
    TooManyAttachments { limit: u32 },
    #[error("{path} is not a file that you may read, so it can't be attached.")]
    NotAttachable { path: String },
    #[error("Instructions can be {limit} characters long. Shorten them.")]
    InstructionsTooLong { limit: u32 },
    #[error("{path} has changed since it was opened here. Copy your text, then open it again.")]
    ChangedMeanwhile { path: String },
    #[error("That doesn't describe a tool server.")]
    BadToolServer,
    #[error("A tool server named {name} is already there.")]
    ToolServerExists { name: String },
    #[error("Kalfa has no copy of this version to show.")]
    NoCopyToShow,
    #[error("The tool server {name} could not be started or reached.")]
    ToolServerDown { name: String },
    #[error("The tool server {name} wants you to sign in. Do that in Kalfa's Settings, under Tools.")]
    ToolSignIn { name: String },
    #[error("The sign-in to {name} was not finished. Try again.")]
    ToolSignInFailed { name: String },

    #[error("A routine needs a name of 1 to {limit} characters.")]
    BadRoutineName { limit: u32 },
    #[error("A routine named {name} is already there. Choose another name, or remove that one.")]
    RoutineExists { name: String },
    #[error("There is no routine {name}. `kalfa-cli routine list` shows them all.")]
    UnknownRoutine { name: String },
    #[error("That is no time that ever comes. Give five fields, such as \"0 9 * * 1\" for Mondays at nine.")]
    BadSchedule,
    #[error("That pattern names no files inside the folder. Give one such as \"inbox/*.pdf\".")]
    BadFilePattern,
    #[error("That routine is running. Wait for it, or stop it first.")]
    RoutineRunning,
    #[error(
        "The routine's script would change files, which its mode doesn't allow without a yes. Nothing was changed."
    )]
    ReplayNotAllowed,
    #[error("That can't be used as a skill: {fault}.")]
    BadSkill { fault: SkillFault },
    #[error("A skill named {name} is already there. Choose another name, or remove that one.")]
    SkillExists { name: String },

    #[error("The disk is full, so Kalfa can't go on. Free some space, then try again.")]
    DiskFull,
    #[error(
        "The history in {path} is damaged. Nothing was deleted. Restore that file from a backup, or move it aside to start afresh."
    )]
    HistoryDamaged { path: String },
    #[error("The history in {path} was written by a newer Kalfa, and was left untouched. Update Kalfa.")]
    HistoryTooNew { path: String },
    #[error("Part of this conversation is damaged, so it can't go on. Its tasks can still be undone. Start a new one.")]
    ConversationDamaged,
    #[error("Part of this conversation was made by a newer Kalfa. Update Kalfa, or start a new conversation.")]
    ConversationTooNew,
    #[error("Kalfa can't use its data in {path}. Check that you may write there, then try again.")]
    DataUnavailable { path: String },

    #[error("Kalfa couldn't save the folder's state for undo, so it went no further. Try again.")]
    UndoUnavailable,
    #[error("The folder holds more than {limit} files, too many to keep for undo. Choose a smaller one.")]
    TooManyFiles { limit: u64 },
    #[error("That task can no longer be undone: its copies were dropped to make room.")]
    UndoExpired,
    #[error("The copies for undo come from a newer Kalfa, and were left untouched. Update Kalfa.")]
    UndoTooNew,
    #[error(
        "The store for undo in {path} is damaged, so Kalfa changes no files. Restore it from a backup, or move it aside to start a new one."
    )]
    UndoDamaged { path: String },
    #[error("That task changed files, but some or all of Kalfa's records of them are gone, so those can't be undone.")]
    UndoMissing,
    #[error("Kalfa's copies of some files are missing or damaged, so those could not be brought back.")]
    CopyLost,
    #[error("A folder is nested beyond the limit of {limit} levels, so it was left as it is. Remove it by hand.")]
    TooDeep { limit: u32 },
    #[error("Some files could not be restored. Check that you may write there, then try again.")]
    NotRestored,
    #[error("A task is working in that folder. Wait for it, or stop it first.")]
    FolderBusy,
    #[error("There is no task {task}. `kalfa-cli list --json` shows them all.")]
    UnknownTask { task: String },

    #[error("There is no conversation {conversation}. `kalfa-cli list` shows them all.")]
    UnknownConversation { conversation: String },
    #[error("That conversation belongs to the folder {folder}. Continue it there, or start a new one.")]
    WrongFolder { folder: String },
    #[error("That conversation is already running, perhaps in another Kalfa. Wait for it, or stop it there.")]
    Busy,
    #[error("That task is finished. Start a new one.")]
    NothingToContinue,
    #[error("The task is empty. Say what Kalfa should do.")]
    EmptyTask,
    #[error(
        "The task is longer than {limit} characters. Put the long text in a file in the folder, and name that file."
    )]
    TaskTooLong { limit: u32 },
    #[error("KALFA_SANDBOX must be native, container or reduced.")]
    BadSandbox,
    #[error("A task is running. Wait for it, or stop it first.")]
    TasksRunning,
    #[error("The image could not be downloaded. Check its name and your network connection.")]
    ImageNotDownloaded,
    #[error("The sandbox could not be allowed. That needs an administrator's password.")]
    SandboxNotAllowed,
    #[error("The preview could not be started. Try again.")]
    NoPreview,
    #[error("{path} is, or can hold, a program. Opening it runs that outside the sandbox.")]
    MayRun { path: String },
    #[error("No program on this computer could open {path}.")]
    NotOpened { path: String },
    #[error("The link could not be opened. Kalfa opens only web and mail links.")]
    LinkNotOpened,
    /// A fault of Kalfa's own.
    #[error("Something went wrong inside Kalfa. Try again.")]
    Unexpected,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Failure {
    pub problem: Problem,
    /// The raw cause, such as a status code and body. It belongs under "Details".
    pub details: Option<String>,
}

impl Problem {
    pub fn because(self, cause: impl fmt::Display) -> Failure {
        Failure { problem: self, details: Some(cause.to_string()) }
    }
}

impl From<Problem> for Failure {
    fn from(problem: Problem) -> Self {
        Self { problem, details: None }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.problem.fmt(f)
    }
}

impl std::error::Error for Failure {}
