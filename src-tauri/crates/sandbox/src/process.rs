//! Starts a command's first process, apart from Kalfa's terminal, descriptors and environment.

use std::io::{self, PipeReader, PipeWriter};
use std::os::fd::{AsRawFd, OwnedFd, RawFd};
use std::path::Path;
use std::process::Stdio;

use tokio::process::{Child, Command};

pub(crate) const SYSTEM_PATH: &str = "/usr/local/bin:/usr/bin:/bin:/usr/local/sbin:/usr/sbin:/sbin";

pub(crate) struct Launch {
    pub command: Command,
    /// The only descriptors that the program gets besides the standard three.
    inherited: Vec<OwnedFd>,
    /// Carries lines about the command, apart from its output.
    reports: (PipeReader, PipeWriter),
}

pub(crate) struct Started {
    pub child: Child,
    pub output: PipeReader,
    pub reports: PipeReader,
}

impl Launch {
    pub fn new(program: &Path, home: &Path, tmp: &Path) -> io::Result<Self> {
        let mut command = Command::new(program);
        command.env_clear().env("HOME", home).env("TMPDIR", tmp).envs([
            ("PATH", SYSTEM_PATH),
            ("LANG", "C.UTF-8"),
            ("TERM", "dumb"),
            ("NO_COLOR", "1"),
            // Python holds back output to a pipe, which would hide its progress.
            ("PYTHONUNBUFFERED", "1"),
        ]);
        Ok(Self { command, inherited: Vec::new(), reports: io::pipe()? })
    }

    /// Gives the descriptor's number.
    pub fn inherit(&mut self, descriptor: impl Into<OwnedFd>) -> RawFd {
        let descriptor = descriptor.into();
        let number = descriptor.as_raw_fd();
        self.inherited.push(descriptor);
        number
    }

    /// A new descriptor to which the program can write reports.
    pub fn reporter(&mut self) -> io::Result<RawFd> {
        Ok(self.inherit(self.reports.1.try_clone()?))
    }

    /// The arguments for a bash that runs `text`, and then `after` with its exit code in `$code`.
    ///
    /// It reports "started" first. That tells a failed set-up from a failed command, and if Kalfa died during
    /// set-up, the write fails and the command never runs.
    pub fn shell(&mut self, text: &str, before: &str, after: &str) -> io::Result<[String; 4]> {
        let report = self.reporter()?;
        let script = format!(
            "report={report}; {before}
             echo started >&$report || exit 1
             {{ \"$BASH\" -c \"$1\" bash {report}>&- 2>&1; code=$?; }} 2> /dev/null
             {after}
             exit $code"
        );
        Ok(["-c".to_owned(), script, "bash".to_owned(), text.to_owned()])
    }

    pub fn spawn(mut self) -> io::Result<Started> {
        let (output, writer) = io::pipe()?;
        self.command.stdin(Stdio::null()).stdout(writer.try_clone()?).stderr(writer);
        isolate(&mut self.command, self.inherited.iter().map(AsRawFd::as_raw_fd).collect());
        // The rest of `self` holds the pipes' other ends, and goes here so that they can close.
        Ok(Started { child: self.command.spawn()?, output, reports: self.reports.0 })
    }
}

/// A process group, killed when this is dropped. In the sandbox it holds process 1, whose death ends all the others.
pub(crate) struct Group(pub u32);

impl Drop for Group {
    fn drop(&mut self) {
        if let Some(group) = rustix::process::Pid::from_raw(self.0.cast_signed()) {
            rustix::process::kill_process_group(group, rustix::process::Signal::KILL).ok();
        }
    }
}

/// Gives the child its own session, so no terminal and its own group, and closes what it must not inherit.
#[allow(unsafe_code)]
pub(crate) fn isolate(command: &mut Command, inherited: Vec<RawFd>) {
    // SAFETY: between fork and exec the closure only makes system calls that take no pointers, and allocates nothing.
    unsafe {
        command.pre_exec(move || {
            rustix::process::setsid()?;
            // A busy command must not make the desktop sluggish.
            rustix::process::nice(5).ok();
            #[cfg(target_os = "linux")]
            if libc::syscall(libc::SYS_close_range, 3, u32::MAX, libc::CLOSE_RANGE_CLOEXEC) < 0 {
                return Err(io::Error::last_os_error());
            }
            for descriptor in &inherited {
                libc::fcntl(*descriptor, libc::F_SETFD, 0);
            }
            Ok(())
        });
    }
}
