use std::io::{self, PipeReader};
use std::os::fd::{AsRawFd, OwnedFd};
use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process_group, test_kill_process_group};
use tokio::net::unix::pipe::Receiver;
use tokio::process::{Child, Command};

use super::Pipe;
use crate::Limits;

pub(crate) const SYSTEM_PATH: &str = "/usr/local/bin:/usr/bin:/bin:/usr/local/sbin:/usr/sbin:/sbin";

/// A process group, killed when this is dropped. Under bubblewrap it holds process 1, whose death ends all the others.
pub(crate) struct Group {
    leader: Pid,
    reaper: Option<Child>,
}

impl Group {
    /// The child must have been isolated.
    pub fn of(child: &Child) -> io::Result<Self> {
        let leader = child.id().and_then(|id| Pid::from_raw(id.cast_signed())).ok_or(io::ErrorKind::NotFound)?;
        Ok(Self { leader, reaper: None })
    }

    /// Has the group die with Kalfa: a shell outside it waits on a pipe that only Kalfa holds.
    pub fn guard(&mut self, _: Option<Limits>) -> io::Result<()> {
        let mut reaper = Command::new("/bin/bash");
        reaper.env_clear().args(["-c", "read -r _; kill -9 -- -$0", &self.leader.as_raw_pid().to_string()]);
        isolate(reaper.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).kill_on_drop(true));
        self.reaper = Some(reaper.spawn()?);
        Ok(())
    }

    pub fn is_alive(&self) -> bool {
        test_kill_process_group(self.leader).is_ok()
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        kill_process_group(self.leader, Signal::KILL).ok();
    }
}

#[cfg(target_os = "linux")]
impl super::Launch {
    /// Gives the descriptor's number.
    pub fn inherit(&mut self, descriptor: impl Into<OwnedFd>) -> String {
        let descriptor = descriptor.into();
        let number = descriptor.as_raw_fd().to_string();
        self.inherited.push(descriptor);
        number
    }

    /// A new descriptor to which the program can write reports.
    pub fn reporter(&mut self) -> io::Result<String> {
        Ok(self.inherit(self.reports.1.try_clone()?))
    }
}

pub(super) fn pipe(reader: PipeReader) -> io::Result<Pipe> {
    Ok(Box::new(Receiver::from_owned_fd(reader.into())?))
}

/// Gives the child its own session, so no terminal and its own group, and closes what it must not inherit.
#[allow(unsafe_code)]
pub(crate) fn isolate(command: &mut Command) {
    // SAFETY: between fork and exec the closure only makes system calls that take no pointers, and allocates nothing.
    unsafe {
        command.pre_exec(|| {
            rustix::process::setsid()?;
            // A busy command must not make the desktop sluggish.
            rustix::process::nice(5).ok();
            #[cfg(target_os = "linux")]
            if libc::syscall(libc::SYS_close_range, 3, u32::MAX, libc::CLOSE_RANGE_CLOEXEC) < 0 {
                return Err(io::Error::last_os_error());
            }
            #[cfg(not(target_os = "linux"))]
            for descriptor in 3..libc::getdtablesize().min(10_240) {
                libc::fcntl(descriptor, libc::F_SETFD, libc::FD_CLOEXEC);
            }
            Ok(())
        });
    }
}

#[allow(unsafe_code)]
pub(super) fn keep_open(command: &mut Command, descriptors: &[OwnedFd]) {
    let numbers: Vec<_> = descriptors.iter().map(AsRawFd::as_raw_fd).collect();
    // SAFETY: as in `isolate`.
    unsafe {
        command.pre_exec(move || {
            for number in &numbers {
                libc::fcntl(*number, libc::F_SETFD, 0);
            }
            Ok(())
        });
    }
}
