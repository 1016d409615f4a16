//! Kalfa's engine: the agent loop, its tools and approvals, the log and the keys.
//!
//! [`Engine`] runs tasks for any screen. [`App`] adds what only the window needs. Neither knows Tauri.

mod attachments;
mod commands;
mod config;
mod context;
mod diagnostics;
mod engine;
mod feed;
mod gate;
mod heap;
mod home;
mod instructions;
mod keys;
mod log;
mod models;
mod news;
mod prompt;
mod routines;
mod skills;
mod spend;
mod start;
mod task;
mod tool_servers;
mod tools;
mod undo;
mod whereabouts;
mod window;
mod words;

pub use config::Config;
pub use engine::Engine;
pub use feed::Screen;
pub use heap::Allocator;
pub use home::data_folder;
pub use jiff::Timestamp;
pub use kalfa_documents::work_if_asked as read_documents_if_asked;
pub use kalfa_model::Dialect;
pub use kalfa_sandbox::HostRule;
pub use routines::{NewRoutine, Occasion, Timetable, check_file_pattern};
pub use start::{Equipment, Running, TaskRequest, Web};
pub use tools::read_schema;
pub use undo::is_vast;
pub use window::App;
pub use words::Words;

/// The name that [`TaskRequest`] was released under.
pub type Order = TaskRequest;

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

/// For short work that blocks and borrows, such as a commit. The thread's other tasks move to another meanwhile.
fn in_place<T>(work: impl FnOnce() -> T) -> T {
    match tokio::runtime::Handle::try_current().map(|runtime| runtime.runtime_flavor()) {
        Ok(tokio::runtime::RuntimeFlavor::MultiThread) => tokio::task::block_in_place(work),
        _ => work(),
    }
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
