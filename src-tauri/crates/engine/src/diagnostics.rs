//! A small log of what Kalfa did and what went wrong, for a report to its makers.
//!
//! It holds Kalfa's own words and the kinds of errors. An error's text can quote a key, a name or a file, so it stays out.

use std::sync::Mutex;
use std::{fs, io};

use file_rotate::compression::Compression;
use file_rotate::suffix::AppendCount;
use file_rotate::{ContentLimit, FileRotate};
use kalfa_protocol::Failure;
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use crate::home::Home;

/// In bytes. The file before it is kept too.
const LONGEST_FILE: usize = 256 << 10;
const FILE: &str = "kalfa.log";

/// Does nothing if the process already has a log.
pub(crate) fn start(home: &Home) {
    let Ok(folder) = home.logs() else { return };
    let limit = ContentLimit::BytesSurpassed(LONGEST_FILE);
    let file = FileRotate::new(folder.join(FILE), AppendCount::new(1), limit, Compression::None, None);
    let lines = tracing_subscriber::fmt::layer().with_writer(Mutex::new(file)).log_internal_errors(false);
    // Libraries log what passes through them.
    let own = Targets::new().with_target("kalfa", Level::INFO);
    let _ = tracing::subscriber::set_global_default(tracing_subscriber::registry().with(lines).with(own));
}

/// Oldest first.
pub(crate) fn read(home: &Home) -> Result<String, Failure> {
    let folder = home.logs()?;
    Ok([format!("{FILE}.1"), FILE.to_owned()].iter().flat_map(|name| fs::read_to_string(folder.join(name))).collect())
}

/// An error that can be named without quoting anything.
pub(crate) trait Kind {
    fn kind_name(&self) -> String;
}

impl Kind for Failure {
    fn kind_name(&self) -> String {
        serde_json::json!(self.problem)["type"].as_str().unwrap_or_default().to_owned()
    }
}

impl Kind for io::Error {
    fn kind_name(&self) -> String {
        format!("{:?}", self.kind())
    }
}

impl Kind for kalfa_undo::Error {
    fn kind_name(&self) -> String {
        match self {
            Self::Io(error) => error.kind_name(),
            Self::Database(error) => format!("database {:?}", error.sqlite_error_code()),
            Self::Record(_) => "damaged record".to_owned(),
            own => own.to_string(),
        }
    }
}

pub(crate) trait OrLog<T> {
    /// For a failure that nobody needs to be told of. `what` is the work that failed.
    fn or_log(self, what: &'static str) -> Option<T>;
}

impl<T, E: Kind> OrLog<T> for Result<T, E> {
    fn or_log(self, what: &'static str) -> Option<T> {
        self.inspect_err(|error| tracing::warn!(cause = error.kind_name(), "{what} failed")).ok()
    }
}
