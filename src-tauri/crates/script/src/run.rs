//! One script, from its start to its end.

use std::io::{self, Read};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use kalfa_folder::Stop;

use crate::spare::Worker;
use crate::wire::{self, Reply, Request};
use crate::{Files, Limits, Spare};

const CHECK_EVERY: Duration = Duration::from_millis(20);
/// After a longer script the worker is replaced, since only that gives all its memory back.
const BRIEF: Duration = Duration::from_millis(100);
/// What Rust prints before it gives up. No handler can run by then.
const ALLOCATION_FAILED: &str = "memory allocation of";

#[derive(Debug, PartialEq, Eq)]
pub enum Ending {
    Well,
    /// With the message and the line.
    Threw(String),
    OutOfTime,
    OutOfMemory,
    Stopped,
    /// The worker died, with these last words.
    Crashed(String),
}

pub trait Listener {
    fn printed(&self, text: &[u8]);
    fn noted(&self, text: String);
}

/// Nothing of the script still runs when this returns.
pub fn run(
    spare: &Spare,
    code: &str,
    files: &mut Files,
    limits: Limits,
    stop: Stop<'_>,
    listener: &dyn Listener,
) -> io::Result<Ending> {
    let mut worker = spare.take(limits)?;
    let Worker { process, input, output, .. } = &mut worker;
    let (started, (finished, watched)) = (Instant::now(), mpsc::channel::<()>());
    let is_over = || stop() || started.elapsed() > limits.time;
    let mut is_reusable = false;

    let ended = std::thread::scope(|scope| {
        scope.spawn(move || {
            while watched.recv_timeout(CHECK_EVERY) == Err(RecvTimeoutError::Timeout) {
                if is_over() {
                    process.kill().ok();
                }
            }
        });
        let _finished = finished;
        wire::send(input, &Reply::Ok(().into()), code.as_bytes())?;
        loop {
            match wire::receive(output, limits.memory)? {
                (Request::Print, text) => listener.printed(&text),
                (Request::Note { text }, _) => listener.noted(text),
                (Request::Ended { error }, _) => return io::Result::Ok(error.map_or(Ending::Well, Ending::Threw)),
                (Request::Done, _) => {
                    is_reusable = started.elapsed() < BRIEF;
                    return Ok(Ending::Well);
                }
                (Request::OutOfMemory, _) => return Ok(Ending::OutOfMemory),
                (Request::File(request), content) => {
                    let (reply, bytes) = files.answer(request, &content, limits.memory, &is_over);
                    wire::send(input, &reply, &bytes)?;
                }
            }
        }
    });
    is_reusable &= !is_over();
    if !is_reusable {
        worker.process.kill().ok();
    }
    let ending = match ended {
        _ if stop() => Ending::Stopped,
        Ok(Ending::Well) => Ending::Well,
        _ if is_over() => Ending::OutOfTime,
        Ok(ending) => ending,
        Err(_) => match io::read_to_string((&mut worker.errors).take(1000)).unwrap_or_default() {
            words if words.contains(ALLOCATION_FAILED) => Ending::OutOfMemory,
            words => Ending::Crashed(words.trim().to_owned()),
        },
    };
    if is_reusable {
        spare.keep(worker, limits)
    } else {
        spare.replace(worker, limits)
    }
    Ok(ending)
}
