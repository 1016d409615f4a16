//! Talks to the person's own tool servers, over the Model Context Protocol.
//!
//! This crate knows nothing of models, approvals or storage. Nothing that it returns holds a server's secret.

mod connection;
mod launch;
mod output;
mod secrets;
mod sign_in;

pub use connection::{CallError, Connection, OpenError};
pub use launch::{Launch, parse};
pub use output::Output;
pub use sign_in::{Keeper, SignIn};
