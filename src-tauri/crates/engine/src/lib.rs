//! Kalfa's engine: the agent loop, its tools and approvals, the log and the keys.
//!
//! [`Engine`] runs tasks for any screen. [`App`] adds what only the window needs. Neither knows Tauri.

mod attachments;
mod commands;
mod context;
mod engine;
mod feed;
mod home;
mod instructions;
mod keys;
mod log;
mod models;
mod news;
mod prompt;
mod spend;
mod task;
mod tool_servers;
mod tools;
mod undo;
mod window;
mod words;

pub use engine::{Engine, Order, Running};
pub use feed::Screen;
pub use home::data_folder;
pub use kalfa_documents::work_if_asked as read_documents_if_asked;
pub use kalfa_sandbox::HostRule;
pub use tools::read_schema;
pub use undo::is_vast;
pub use window::App;
pub use words::Words;

/// Milliseconds since 1970.
fn now() -> i64 {
    jiff::Timestamp::now().as_millisecond()
}

/// Safe as a file name, and as a command-line argument.
fn new_id() -> String {
    std::iter::repeat_with(|| fastrand::digit(36)).take(12).collect()
}

/// An empty variable counts as unset.
fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.trim().is_empty())
}

/// A variable in megabytes, as bytes.
fn megabytes(name: &str) -> Option<u64> {
    variable(name)?.trim().parse::<u64>().ok()?.checked_mul(1_000_000)
}

/// A variable in seconds.
fn seconds(name: &str) -> Option<std::time::Duration> {
    let named = variable(name)?.trim().parse::<f32>().ok();
    named.filter(|seconds| (0.001..1e6).contains(seconds)).map(std::time::Duration::from_secs_f32)
}

fn document_reader(stop: kalfa_folder::Stop<'_>) -> kalfa_documents::Reader<'_> {
    kalfa_documents::Reader::new(seconds("KALFA_READ_SECONDS").unwrap_or(kalfa_documents::LONGEST_READING), stop)
}

/// Runs file or keyring work off the async threads.
async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    match tokio::task::spawn_blocking(work).await.map_err(tokio::task::JoinError::try_into_panic) {
        Ok(done) => done,
        Err(Ok(panic)) => std::panic::resume_unwind(panic),
        // The runtime is shutting down.
        Err(Err(_)) => std::future::pending().await,
    }
}
