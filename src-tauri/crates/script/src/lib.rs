//! Runs a script in `kalfa-work`, and answers its requests from a staged folder.
//!
//! The worker is not trusted: all that it can do is in [`wire::Request`]. This crate knows nothing of JavaScript,
//! models or approvals.

mod files;
mod run;
mod spare;
pub mod wire;

use std::time::Duration;

pub use files::Files;
pub use run::{Ending, Listener, run};
pub use spare::Spare;

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub time: Duration,
    /// In bytes.
    pub memory: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self { time: Duration::from_secs(120), memory: 1_000_000_000 }
    }
}
