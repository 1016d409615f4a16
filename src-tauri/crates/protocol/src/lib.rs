//! The requests, events and errors that the engine, the window and `kalfa-cli` share.
//!
//! This crate does no I/O. Events are stored as they serialise, so their shape is a compatibility promise.

mod call;
mod commands;
mod document;
mod event;
mod exhibit;
mod files;
mod grid;
mod look;
mod model;
mod money;
mod problem;
mod request;
mod routine;
mod sandbox;
mod skill;
mod spend;
mod state;
mod summary;
mod tool_server;
mod undo;
mod update;

pub use call::*;
pub use commands::*;
pub use document::*;
pub use event::*;
pub use exhibit::*;
pub use files::*;
pub use grid::*;
pub use look::*;
pub use model::*;
pub use money::*;
pub use problem::*;
pub use request::*;
pub use routine::*;
pub use sandbox::*;
pub use skill::*;
pub use spend::*;
pub use state::*;
pub use summary::*;
pub use tool_server::*;
pub use undo::*;
pub use update::*;
