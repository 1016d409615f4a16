//! What the `KALFA_*` variables say. They are read once, at start.

use std::env;
use std::path::PathBuf;
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use kalfa_protocol::{Problem, SandboxChoice, USUAL_IMAGE};

use crate::variable;

/// For an MCP server's start or call. A first start often downloads the server.
const USUAL_TOOL_PATIENCE: Duration = Duration::from_secs(120);
const USUAL_ROUTINE_INTERVAL: Duration = Duration::from_secs(15);

#[derive(Clone, Debug)]
pub struct Config {
    /// How long the window may take to draw itself.
    pub paint_patience: Option<Duration>,
    pub safe_graphics: bool,
    pub(crate) home: Option<PathBuf>,
    /// In place of the person's setting.
    pub(crate) sandbox: Option<Result<SandboxChoice, Problem>>,
    pub(crate) bubblewrap: Option<PathBuf>,
    pub(crate) command_limits: kalfa_sandbox::Limits,
    pub(crate) script_limits: kalfa_script::Limits,
    pub(crate) undo_limits: kalfa_undo::Limits,
    /// How long a reply may make no progress.
    pub(crate) stall_patience: Option<Duration>,
    pub(crate) reading_patience: Duration,
    pub(crate) tool_patience: Duration,
    /// How far the clock that routines go by is ahead of the real one.
    pub(crate) clock_shift: SignedDuration,
    /// Between two looks for what is due.
    pub(crate) routine_interval: Duration,
    pub(crate) local_ports: Option<Vec<u16>>,
    /// Names below `localhost` can't be looked up.
    pub(crate) previews_by_address: bool,
}

impl Config {
    /// Set on a restart, so that it starts with safe graphics.
    pub const SAFE_GRAPHICS: &str = "KALFA_SAFE_GRAPHICS";

    pub fn from_environment() -> Self {
        let (commands, undo) = (kalfa_sandbox::Limits::default(), kalfa_undo::Limits::default());
        let scripts = kalfa_script::Limits::default();
        let patience = |name| seconds(name).filter(|patience| !patience.is_zero());
        Self {
            paint_patience: seconds("KALFA_PAINT_SECONDS"),
            safe_graphics: variable(Self::SAFE_GRAPHICS).is_some(),
            home: path("KALFA_HOME"),
            sandbox: variable("KALFA_SANDBOX").map(|name| sandbox(&name)),
            bubblewrap: path("KALFA_BWRAP"),
            command_limits: kalfa_sandbox::Limits {
                memory: megabytes("KALFA_COMMAND_MEMORY_MB").unwrap_or(commands.memory),
                temporary: megabytes("KALFA_COMMAND_TMP_MB").unwrap_or(commands.temporary),
                ..commands
            },
            script_limits: kalfa_script::Limits {
                time: patience("KALFA_SCRIPT_SECONDS").unwrap_or(scripts.time),
                memory: megabytes("KALFA_SCRIPT_MB").unwrap_or(scripts.memory),
            },
            undo_limits: kalfa_undo::Limits {
                quota: megabytes("KALFA_UNDO_MB").unwrap_or(undo.quota),
                keep_free: megabytes("KALFA_KEEP_FREE_MB").unwrap_or(undo.keep_free),
                ..undo
            },
            stall_patience: patience("KALFA_STALL_SECONDS"),
            reading_patience: patience("KALFA_READ_SECONDS").unwrap_or(kalfa_documents::LONGEST_READING),
            tool_patience: patience("KALFA_TOOL_SECONDS").unwrap_or(USUAL_TOOL_PATIENCE),
            clock_shift: variable("KALFA_NOW")
                .and_then(|time| time.trim().parse::<Timestamp>().ok())
                .map(|start| start.duration_since(Timestamp::now()))
                .unwrap_or_default(),
            routine_interval: patience("KALFA_ROUTINE_SECONDS").unwrap_or(USUAL_ROUTINE_INTERVAL),
            previews_by_address: cfg!(target_os = "macos") || variable("KALFA_PREVIEW_BY_ADDRESS").is_some(),
            local_ports: variable("KALFA_LOCAL_PORTS")
                .map(|list| list.split(',').filter_map(|port| port.trim().parse().ok()).collect()),
        }
    }

    /// The time that routines go by.
    pub(crate) fn now(&self) -> Timestamp {
        Timestamp::now().checked_add(self.clock_shift).unwrap_or_else(|_| Timestamp::now())
    }

    /// A short name for the data folder, so that each can have a window of its own.
    pub fn home_name(&self) -> Option<String> {
        let home = std::path::absolute(self.home.as_ref()?).ok()?;
        Some(blake3::hash(home.as_os_str().as_encoded_bytes()).to_hex()[..16].to_owned())
    }
}

fn sandbox(name: &str) -> Result<SandboxChoice, Problem> {
    match name {
        "native" => Ok(SandboxChoice::Native),
        "reduced" => Ok(SandboxChoice::Reduced),
        "container" => Ok(SandboxChoice::Container { image: variable("KALFA_IMAGE").unwrap_or(USUAL_IMAGE.into()) }),
        _ => Err(Problem::BadSandbox),
    }
}

fn path(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|path| !path.is_empty()).map(PathBuf::from)
}

/// As bytes.
fn megabytes(name: &str) -> Option<u64> {
    variable(name)?.trim().parse::<u64>().ok()?.checked_mul(1_000_000)
}

fn seconds(name: &str) -> Option<Duration> {
    let named = variable(name)?.trim().parse::<f32>().ok();
    named.filter(|seconds| (0.0..1e6).contains(seconds)).map(Duration::from_secs_f32)
}
