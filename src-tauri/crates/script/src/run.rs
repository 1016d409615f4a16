//! One script's process, from its start to its end.

use std::io::{self, BufReader, BufWriter, Read};
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use kalfa_folder::Stop;

use crate::wire::{self, Reply, Request};
use crate::{Files, Limits, Spare};

const CHECK_EVERY: Duration = Duration::from_millis(20);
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

/// Each script gets a process of its own, which has been killed when this returns.
pub fn run(
    spare: &Arc<Spare>,
    code: &str,
    files: &mut Files,
    limits: Limits,
    stop: Stop<'_>,
    listener: &dyn Listener,
) -> io::Result<Ending> {
    let mut worker = spare.take(limits)?;
    let pipes = worker.0.stdin.take().zip(worker.0.stdout.take()).zip(worker.0.stderr.take());
    let ((input, output), errors) = pipes.ok_or(io::ErrorKind::BrokenPipe)?;
    let (deadline, (_finished, watched)) = (Instant::now() + limits.time, mpsc::channel::<()>());
    let is_over = || stop() || Instant::now() > deadline;

    let ended = std::thread::scope(|scope| {
        scope.spawn(move || {
            while watched.recv_timeout(CHECK_EVERY) == Err(RecvTimeoutError::Timeout) && !is_over() {}
            worker.0.kill().ok();
            // Giving its memory back takes a while.
            std::thread::spawn(move || drop(worker));
        });
        let _finished = _finished;
        let (mut input, mut output) = (BufWriter::new(input), BufReader::new(output));
        wire::send(&mut input, &Reply::Ok(().into()), code.as_bytes())?;
        let spare = spare.clone();
        std::thread::spawn(move || spare.refill(limits));
        loop {
            match wire::receive(&mut output, limits.memory)? {
                (Request::Print, text) => listener.printed(&text),
                (Request::Note { text }, _) => listener.noted(text),
                (Request::Ended { error }, _) => return io::Result::Ok(error.map_or(Ending::Well, Ending::Threw)),
                (Request::OutOfMemory, _) => return Ok(Ending::OutOfMemory),
                (Request::File(request), content) => {
                    let (reply, bytes) = files.answer(request, &content, limits.memory, &is_over);
                    wire::send(&mut input, &reply, &bytes)?;
                }
            }
        }
    });
    Ok(match ended {
        _ if stop() => Ending::Stopped,
        Ok(Ending::Well) => Ending::Well,
        _ if is_over() => Ending::OutOfTime,
        Ok(ending) => ending,
        Err(_) => match io::read_to_string(errors.take(1000)).unwrap_or_default() {
            words if words.contains(ALLOCATION_FAILED) => Ending::OutOfMemory,
            words => Ending::Crashed(words.trim().to_owned()),
        },
    })
}
