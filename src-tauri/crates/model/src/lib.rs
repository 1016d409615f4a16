//! Messages, Chat Completions and Responses behind one streaming interface, with the models and their prices.
//!
//! This crate knows nothing of folders, sandboxes or storage.

mod anthropic;
mod callback;
mod catalogue;
mod chat;
mod client;
mod dialect;
mod endpoint;
mod error;
mod listing;
mod local;
mod quirks;
mod reply;
mod request;
mod responses;
mod retry;
mod search;
mod sign_in;
mod stream;

pub use callback::Callback;
pub use catalogue::{ModelInfo, Sight, bundled_models};
pub use client::Client;
pub use dialect::Dialect;
pub use endpoint::{Endpoint, default_server};
pub use error::{ModelError, Remedy};
pub use reply::{Reply, Stop};
pub use request::{Message, Request, ToolResult, ToolSpec};
pub use retry::Retries;
pub use search::{Findings, Search, Searched};
pub use sign_in::SignIn;
pub use stream::{Attempt, Patience};
