//! The process that parses. It is `kalfa-work`, started with one argument.

use std::io::{self, Read, Write};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc;
use std::{env, panic, process, thread};

use crate::job::Job;
use crate::read::damaged;

pub(crate) const ARGUMENT: &str = "--read-documents";
#[cfg(target_os = "linux")]
const MOST_MEMORY: u64 = 4 << 30;

/// The running program can be its own worker.
pub(crate) static IS_OWN_WORKER: AtomicBool = AtomicBool::new(false);

/// For a program that uses [`crate::Reader`] without `kalfa-work` beside it. It calls this first, and is then started
/// again to parse. In that process this never returns.
pub fn work_if_asked() {
    IS_OWN_WORKER.store(true, Relaxed);
    work_confined_if_asked(|| {}, None);
}

/// As `work_if_asked`, for `kalfa-work`. `confine` is called before the first file is read.
pub fn work_confined_if_asked(confine: impl FnOnce(), renderer: Option<crate::Renderer>) {
    if env::args_os().nth(1).is_none_or(|first| first != ARGUMENT) {
        return;
    }
    #[cfg(target_os = "linux")]
    for (resource, most) in [(rustix::process::Resource::Data, MOST_MEMORY), (rustix::process::Resource::Core, 0)] {
        rustix::process::setrlimit(resource, rustix::process::Rlimit { current: Some(most), maximum: Some(most) }).ok();
    }
    // Nobody reads its error pipe while it lives, so it must not fill that.
    panic::set_hook(Box::new(|_| {}));
    confine();
    let (sender, jobs) = mpsc::channel();
    // Its input closes when Kalfa dies, which must end even an endless parse.
    thread::spawn(move || {
        while receive::<3>(&mut io::stdin().lock()).is_ok_and(|job| sender.send(job).is_ok()) {}
        process::exit(0);
    });
    let mut kept = None;
    for [job, file, other] in jobs {
        let run = || serde_json::from_slice::<Job>(&job).map_err(damaged)?.run([&file, &other], renderer, &mut kept);
        let done = panic::catch_unwind(panic::AssertUnwindSafe(run));
        let (answer, bytes) = match done.unwrap_or_else(|_| Err(damaged("its parser gave up"))) {
            Ok((answer, bytes)) => (Ok(answer), bytes),
            Err(cause) => (Err(cause), Vec::new()),
        };
        send(&mut io::stdout().lock(), &[&serde_json::to_vec(&answer).unwrap_or_default(), &bytes]).ok();
    }
    process::exit(0);
}

pub(crate) fn send(pipe: &mut impl Write, frames: &[&[u8]]) -> io::Result<()> {
    for frame in frames {
        pipe.write_all(&(frame.len() as u64).to_le_bytes())?;
        pipe.write_all(frame)?;
    }
    pipe.flush()
}

pub(crate) fn receive<const COUNT: usize>(pipe: &mut impl Read) -> io::Result<[Vec<u8>; COUNT]> {
    let mut frames = [const { Vec::new() }; COUNT];
    for frame in &mut frames {
        let mut length = [0; 8];
        pipe.read_exact(&mut length)?;
        let length = u64::from_le_bytes(length);
        if (pipe.take(length).read_to_end(frame)? as u64) < length {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
    }
    Ok(frames)
}
