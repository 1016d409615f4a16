//! Talks to the person's own tool servers, over the Model Context Protocol.
//!
//! This crate knows nothing of models, approvals or storage. Nothing that it returns holds a server's secret.

mod connection;
mod launch;

pub use connection::{CallError, Connection, Output};
pub use launch::{Launch, parse};
