use secrecy::SecretString;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{
    AllowedHost, Among, Attachment, BrowsedFile, Browsing, Changes, Comparison, Direction, Effort, Entry, FileView,
    HostAnswer, Language, Limits, Listing, LocalServer, Mode, ModelOption, ModelRef, Money, Part, PreviewTarget,
    Provider, Resolution, RestoreStep, Restored, RoutinePlan, SandboxChoice, Showing, Shown, Skill, SkillDraft,
    SpendReport, UndoSpace,
};

/// What the window can ask for. Each is answered by the `Response` of the same name, else by `done`.
#[derive(Debug, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Request {
    /// Opens one of the recent folders, following it if it was renamed. Any other comes from the native dialog.
    OpenRecent {
        path: String,
    },
    ForgetRecent {
        path: String,
    },
    ListFolder {
        path: String,
    },
    ViewFile {
        path: String,
    },
    /// `count` entries from position `first`. They are sorted once for each `version`.
    Browse {
        browsing: Browsing,
        version: u32,
        first: usize,
        count: usize,
    },
    /// A text that changes whenever the file does.
    FileVersion {
        path: String,
    },
    Show {
        showing: Showing,
        part: Part,
    },
    /// Ends the processes that hold what was shown.
    CloseStage,
    /// Makes the sample folder among the person's documents, unless it is there, and opens it.
    OpenSample {
        language: Language,
    },
    /// Counts the open folder's files by extension, as far as a quick look goes.
    SurveyFolder,
    /// Files of the open folder whose paths hold these words.
    FindFiles {
        words: String,
    },
    /// The files that the text names after an `@`.
    FindMentioned {
        text: String,
    },
    /// Keeps a copy of what was pasted, until a task takes it. `data` is in base64.
    AttachPasted {
        name: String,
        data: String,
    },
    ReadInstructions {
        scope: Scope,
    },
    /// `seen` is the text as it was read, so that a newer one isn't overwritten.
    SaveInstructions {
        scope: Scope,
        text: String,
        seen: String,
    },

    /// Takes the usual `mcpServers` JSON, and tries each server.
    AddToolServers {
        #[ts(type = "string")]
        definition: SecretString,
        /// Only for servers without variables and headers.
        without_keyring: bool,
        /// Refuses a name that is in use. Otherwise that server is replaced.
        #[serde(default)]
        only_new: bool,
    },
    /// Replaces what is given. The page never gets the old values, since any may be a secret.
    ChangeToolServer {
        name: String,
        /// Its command, or its address.
        #[ts(type = "string | null")]
        target: Option<SecretString>,
        /// Variables or headers. An empty value removes one.
        #[ts(type = "[string, string][]")]
        secrets: Vec<(String, SecretString)>,
    },
    RemoveToolServer {
        name: String,
    },
    /// Brings back one that was removed since Kalfa started.
    RestoreToolServer {
        name: String,
    },
    /// Starts it anew, and lists its tools.
    CheckToolServer {
        name: String,
    },
    SetToolAlways {
        server: String,
        tool: String,
        always: bool,
    },

    /// Sends the conversation's last `most` entries, then what is live, then all that follows.
    /// It ends the watch before it.
    Watch {
        conversation: String,
        most: u64,
    },
    ReadEntries {
        conversation: String,
    },
    /// Finds the open folder's conversations whose titles and messages hold these words.
    SearchConversations {
        words: String,
    },
    RenameConversation {
        conversation: String,
        title: String,
    },
    /// Its spend stays in the ledger.
    DeleteConversation {
        conversation: String,
    },
    ReadDrafts,
    /// `place` is a conversation's id, or for a new one its folder's path.
    SaveDraft {
        place: String,
        draft: Draft,
    },
    /// Without `conversation`, starts a new one in the open folder. In one that is running, it joins the next step.
    StartTask {
        conversation: Option<String>,
        text: String,
        attachments: Vec<Attachment>,
    },
    ContinueTask {
        conversation: String,
        /// Raises the ceiling that paused it by a dollar.
        add: bool,
    },
    /// Also ends a task that is paused.
    Stop {
        conversation: String,
    },
    Answer {
        conversation: String,
        call: String,
        allowed: bool,
    },

    AnswerHost {
        conversation: String,
        host: String,
        answer: HostAnswer,
    },
    RevokeHost {
        allowed: AllowedHost,
    },
    /// The next task that wants the web there asks again.
    RevokeWeb {
        folder: String,
    },
    /// Without an `id`, it is a new one for the open folder. Without a `model`, it keeps its own or takes the one in use.
    SaveRoutine {
        id: Option<String>,
        plan: RoutinePlan,
        mode: Mode,
        cost: Money,
        model: Option<ModelRef>,
    },
    RunRoutine {
        id: String,
    },
    PauseRoutine {
        id: String,
        is_paused: bool,
    },
    RemoveRoutine {
        id: String,
    },
    RestoreRoutine {
        id: String,
    },
    OpenRoutineFolder {
        id: String,
    },
    NextTimes {
        cron: String,
    },
    ListSkills,
    /// For all folders, as are those that are removed.
    SaveSkill {
        skill: SkillDraft,
    },
    RemoveSkill {
        name: String,
    },
    RestoreSkill {
        name: String,
    },
    StopJob {
        conversation: String,
        job: String,
    },
    /// Stops all jobs, and tries the choice out, even if it is the one in use.
    SetSandbox {
        choice: SandboxChoice,
    },
    /// Has the container engine fetch the chosen image.
    DownloadImage,
    /// Lifts Ubuntu's restriction for Kalfa, from its next start. The desktop asks for a password.
    AllowSandbox,
    /// Serves it at an address of its own, in place of the last.
    Preview {
        target: PreviewTarget,
    },

    ListChanges {
        conversation: String,
        task: String,
        most: usize,
        among: Option<Among>,
    },
    Compare {
        task: String,
        change: i64,
    },
    PreviewRestore {
        order: RestoreOrder,
    },
    Restore {
        order: RestoreOrder,
        /// By the id of a step that is a conflict.
        resolutions: Vec<(i64, Resolution)>,
        /// For the name of a file that is kept beside the restored one.
        language: Option<Language>,
    },
    /// Starts or cancels the open folder's snapshot.
    PrepareUndo {
        on: bool,
    },
    UndoSpace,
    /// With `tasks_too`, no earlier task can be undone afterwards.
    FreeUndoSpace {
        tasks_too: bool,
    },

    /// Renames a damaged store, so that a new one starts.
    SetUndoAside,
    /// Answers `unsure_folder`.
    AnswerSameFolder {
        is_same: bool,
    },
    /// What Kalfa has noted of its own work. It holds no key, name or content.
    ReadDiagnostics,

    /// Changes what is given of a conversation's allowance.
    SetAllowance {
        conversation: String,
        mode: Option<Mode>,
        cost: Option<Money>,
        tokens: Option<u64>,
    },
    /// For new conversations, as are the ceilings for a task in `set_limits`.
    SetMode {
        mode: Mode,
    },
    SetModel {
        model: ModelRef,
    },
    SetEffort {
        effort: Option<Effort>,
    },
    SetLimits {
        limits: Limits,
    },
    /// For a model without a known price: what a million tokens cost, in and out. `None` forgets it.
    SetPrice {
        model: ModelRef,
        price: Option<(Money, Money)>,
    },
    SpendReport {
        months_ago: u16,
    },
    /// Looks for model servers on these loopback ports, and keeps them. Without any, on the last or the usual ones.
    FindLocal {
        ports: Option<Vec<u16>>,
    },
    /// The presets first, then the provider's other models.
    ListModels {
        provider: Provider,
    },

    /// Checks a key with its provider, and keeps it. The model in use stays, if it is another provider's.
    /// The key may be empty for a server on this computer.
    Connect {
        provider: Provider,
        #[ts(type = "string")]
        key: SecretString,
        server: Option<String>,
        /// For an Anthropic key that spans several.
        #[serde(default)]
        #[ts(optional)]
        workspace: Option<String>,
        keep: Keep,
    },
    /// Gives OpenRouter's page for the browser. It ends any sign-in before it.
    BeginSignIn,
    /// Waits for the browser to come back, then connects as `connect` does.
    FinishSignIn {
        keep: Keep,
    },
    CancelSignIn,
    /// Gives a tool server's page for the browser. `cancel_sign_in` ends it.
    BeginToolSignIn {
        name: String,
    },
    /// Waits for the browser to come back, then connects.
    FinishToolSignIn,
    SignOutOfTool {
        name: String,
    },
    Disconnect {
        provider: Provider,
    },
    /// Reads the keyring, unless that has already worked.
    ReadKeyring,

    /// Renames a damaged history, so that the next `subscribe` starts a new one.
    SetHistoryAside,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Scope {
    ThisFolder,
    AllFolders,
}

/// A message that hasn't been sent.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Draft {
    pub text: String,
    pub attachments: Vec<Attachment>,
}

#[derive(Clone, Debug, Deserialize, TS)]
pub struct RestoreOrder {
    pub conversation: String,
    pub task: String,
    pub direction: Direction,
    /// The id of one change, or `None` for all.
    pub only: Option<i64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Keep {
    InKeyring,
    UntilQuit,
}

#[derive(Debug, PartialEq, Serialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Response {
    Done,
    ListFolder { listing: Listing },
    ViewFile { view: FileView },
    Browse { total: usize, files: Vec<BrowsedFile> },
    FileVersion { version: String },
    Show { shown: Shown },
    FindMentioned { files: Vec<Attachment> },
    FindFiles { files: Vec<Attachment> },
    AttachPasted { attachment: Attachment },
    ReadInstructions { text: String },
    ReadDiagnostics { text: String },
    ReadEntries { entries: Vec<Entry> },
    SearchConversations { found: Vec<String> },
    ReadDrafts { drafts: Vec<(String, Draft)> },
    SurveyFolder { extensions: Vec<(String, u32)> },
    StartTask { conversation: String, queued: bool },
    SpendReport { report: SpendReport },
    FindLocal { ports: Vec<u16>, servers: Vec<LocalServer> },
    BeginSignIn { url: String },
    BeginToolSignIn { url: String },
    NextTimes { times: Vec<String> },
    ListSkills { skills: Vec<Skill> },
    Preview { url: String },
    ListChanges { changes: Changes },
    Compare { comparison: Comparison },
    PreviewRestore { steps: Vec<RestoreStep> },
    Restore { outcome: Restored },
    UndoSpace { space: UndoSpace },
    ListModels { models: Vec<ModelOption> },
}
