//! The process in which Kalfa runs a script or parses a document. It reaches files only by asking the engine.

mod archive;
mod collation;
mod digest;
mod fonts;
mod host;
mod javascript;
mod link;
mod memory;
mod office;
mod pages;
mod picture;
mod sql;
mod table;

use std::process::{self, ExitCode};
use std::{env, io, thread};

use jiff::tz::TimeZone;
use kalfa_script::wire::{self, Request};

use crate::host::Host;
use crate::javascript::{Failure, Interpreter};
use crate::link::Link;

fn main() -> ExitCode {
    let confine_reader = || {
        memory::Budget::new(kalfa_documents::MOST_READING_MEMORY);
        confine();
    };
    kalfa_documents::work_confined_if_asked(confine_reader, Some(pages::RENDERER));
    let is_asked = env::args_os().nth(1).is_some_and(|first| first == wire::ARGUMENT);
    let Some(memory) = env::args_os().nth(2).filter(|_| is_asked).and_then(|text| text.to_str()?.parse().ok()) else {
        eprintln!("Kalfa starts this program by itself. Open kalfa or kalfa-cli instead.");
        return ExitCode::from(2);
    };
    // It is read from a file, which can't be done later.
    let zone = TimeZone::system();
    confine();
    let script = thread::Builder::new().stack_size(javascript::THREAD_STACK).spawn(move || run_scripts(&zone, memory));
    match script.map(thread::JoinHandle::join) {
        Ok(Ok(Ok(()))) => ExitCode::SUCCESS,
        _ => ExitCode::FAILURE,
    }
}

fn confine() {
    if let Err(error) = kalfa_sandbox::confine_self() {
        eprintln!("it could not confine itself: {error}");
        process::exit(1);
    }
}

/// One after another, until one ends badly.
fn run_scripts(zone: &TimeZone, memory: u64) -> io::Result<()> {
    let (link, interpreter) = (Link::open(), Interpreter::load());
    let interpreter =
        interpreter.inspect_err(|error| eprintln!("its engine failed: {error}")).map_err(io::Error::other)?;
    loop {
        let mut script =
            interpreter.instance(Host::new(link.clone(), zone.clone(), memory), memory::Budget::new(memory));
        match script.run() {
            Ok(()) => link::tell(&Request::Done, &[])?,
            Err(Failure::Threw(error)) => return link::tell(&Request::Ended { error: Some(error) }, &[]),
            Err(Failure::OutOfMemory) => return link::tell(&Request::OutOfMemory, &[]),
        }
    }
}
