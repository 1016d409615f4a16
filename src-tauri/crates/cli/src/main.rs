//! `kalfa-cli`: Kalfa's engine for scripts and CI.

mod args;
mod folder;
mod follow;
mod list;
mod questions;
mod receipt;
mod restore;
mod routine;
mod run;
mod signals;
mod terminal;
mod transcript;
mod words;

use std::process::ExitCode;

use clap::Parser;
use kalfa_protocol::Direction;

use crate::args::{Cli, Command};

#[global_allocator]
static ALLOCATOR: kalfa_engine::Allocator = kalfa_engine::Allocator;

fn main() -> std::io::Result<ExitCode> {
    let cli = Cli::parse();
    let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(2).enable_all().build()?;
    let code = match cli.command {
        Command::Run(args) => runtime.block_on(run::run(*args))?,
        Command::Routine(args) => runtime.block_on(routine::routine(*args))?,
        Command::List { json } => list::list(json),
        Command::Undo(args) => runtime.block_on(restore::restore(args, Direction::Undo)),
        Command::Redo(args) => runtime.block_on(restore::restore(args, Direction::Redo)),
    };
    // A read of the terminal or of a slow drive may still be waiting.
    runtime.shutdown_background();
    Ok(code)
}
