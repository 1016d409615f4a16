#![allow(unsafe_code)]

use std::fs::File;
use std::io::{self, PipeReader};
use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};
use std::ptr::{null, null_mut};

use tokio::process::{Child, Command};
use windows_sys::Win32::System::JobObjects::{
    AssignProcessToJobObject, CreateJobObjectW, JOB_OBJECT_LIMIT_ACTIVE_PROCESS, JOB_OBJECT_LIMIT_JOB_MEMORY,
    JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE, JOBOBJECT_BASIC_ACCOUNTING_INFORMATION, JOBOBJECT_EXTENDED_LIMIT_INFORMATION,
    JobObjectBasicAccountingInformation, JobObjectExtendedLimitInformation, QueryInformationJobObject,
    SetInformationJobObject,
};
use windows_sys::Win32::System::Threading::{BELOW_NORMAL_PRIORITY_CLASS, CREATE_NO_WINDOW};

use super::Pipe;
use crate::Limits;

pub(crate) const SYSTEM_PATH: &str = r"C:\Windows\System32";

/// A Job Object. Windows ends its processes when the handle closes, as it also does when Kalfa dies.
pub(crate) struct Group(OwnedHandle);

impl Group {
    pub fn of(child: &Child) -> io::Result<Self> {
        // SAFETY: both arguments may be null.
        let handle = unsafe { CreateJobObjectW(null(), null()) };
        checked(!handle.is_null())?;
        // SAFETY: the handle is new, so nothing else owns it.
        let mut group = Self(unsafe { OwnedHandle::from_raw_handle(handle) });
        group.guard(None)?;
        let process = child.raw_handle().ok_or(io::ErrorKind::NotFound)?;
        // SAFETY: both handles are open.
        checked(unsafe { AssignProcessToJobObject(handle, process) } != 0)?;
        Ok(group)
    }

    /// The watchdog should act first, since it can name the cause. These limits catch what is quicker than it.
    pub fn guard(&mut self, limits: Option<Limits>) -> io::Result<()> {
        let mut wanted = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
        let basic = &mut wanted.BasicLimitInformation;
        basic.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE;
        if let Some(limits) = limits {
            basic.LimitFlags |= JOB_OBJECT_LIMIT_ACTIVE_PROCESS | JOB_OBJECT_LIMIT_JOB_MEMORY;
            basic.ActiveProcessLimit = 2 * limits.processes as u32;
            wanted.JobMemoryLimit = usize::try_from(limits.memory / 2 * 3).unwrap_or(usize::MAX);
        }
        let (class, size) = (JobObjectExtendedLimitInformation, size_of_val(&wanted) as u32);
        // SAFETY: the structure is the one for this class, and is given with its size.
        checked(
            unsafe { SetInformationJobObject(self.0.as_raw_handle(), class, (&raw const wanted).cast(), size) } != 0,
        )
    }

    pub fn is_alive(&self) -> bool {
        let mut found = JOBOBJECT_BASIC_ACCOUNTING_INFORMATION::default();
        let (class, size) = (JobObjectBasicAccountingInformation, size_of_val(&found) as u32);
        // SAFETY: the structure is the one for this class, and is given with its size.
        unsafe { QueryInformationJobObject(self.0.as_raw_handle(), class, (&raw mut found).cast(), size, null_mut()) };
        found.ActiveProcesses > 0
    }
}

fn checked(succeeded: bool) -> io::Result<()> {
    if succeeded { Ok(()) } else { Err(io::Error::last_os_error()) }
}

pub(super) fn pipe(reader: PipeReader) -> io::Result<Pipe> {
    Ok(Box::new(tokio::fs::File::from_std(File::from(OwnedHandle::from(reader)))))
}

/// The child gets a hidden console of its own, whose code page it can set.
pub(crate) fn isolate(command: &mut Command) {
    command.creation_flags(CREATE_NO_WINDOW | BELOW_NORMAL_PRIORITY_CLASS);
}
