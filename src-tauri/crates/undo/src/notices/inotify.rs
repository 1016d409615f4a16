//! Linux queues an event before the system call that caused it returns. So once a command has ended, emptying the
//! queue is a barrier: no event of it can come later.

use std::ffi::OsStr;
use std::io;
use std::mem::MaybeUninit;
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;

use cap_std::fs::Dir;
use foldhash::{HashMap, HashSet};
use rustix::fs::inotify::{self, CreateFlags, ReadFlags, WatchFlags};
use rustix::fs::{Mode, OFlags};
use rustix::io::Errno;

use crate::key::Key;

/// Local drives on which a file has one spelling: ext4, XFS, Btrfs, F2FS, tmpfs and overlayfs.
const TRUSTED_DRIVES: [u32; 6] = [0xEF53, 0x5846_5342, 0x9123_683E, 0xF2F5_2010, 0x0102_1994, 0x794C_7630];
/// Some of them can be told to ignore case in one folder.
const IGNORES_CASE: u32 = 0x4000_0000;

/// A write through a memory map shows only as the closing of its file.
const EVENTS: WatchFlags = WatchFlags::CREATE
    .union(WatchFlags::DELETE)
    .union(WatchFlags::MOVE)
    .union(WatchFlags::MODIFY)
    .union(WatchFlags::CLOSE_WRITE)
    .union(WatchFlags::ATTRIB);

pub(super) struct Source(OwnedFd);

impl Source {
    pub fn open() -> Option<Self> {
        inotify::init(CreateFlags::CLOEXEC | CreateFlags::NONBLOCK).ok().map(Self)
    }

    /// Gives the number by which its events come.
    pub fn watch(&self, dir: &Dir) -> io::Result<i32> {
        let opened = rustix::fs::openat(dir, ".", OFlags::DIRECTORY | OFlags::CLOEXEC, Mode::empty())?;
        let ignores_case = rustix::fs::ioctl_getflags(&opened).is_ok_and(|flags| flags.bits() & IGNORES_CASE != 0);
        if ignores_case || !TRUSTED_DRIVES.contains(&(rustix::fs::fstatfs(&opened)?.f_type as u32)) {
            return Err(io::ErrorKind::Unsupported.into());
        }
        Ok(inotify::add_watch(&self.0, format!("/proc/self/fd/{}", opened.as_raw_fd()), EVENTS)?)
    }

    /// Empties the queue. `None` if more may have changed than it names.
    pub fn drain(&self, folders: &HashMap<i32, Key>) -> Option<HashSet<Key>> {
        let mut buffer = [MaybeUninit::uninit(); 16 << 10];
        let mut reader = inotify::Reader::new(&self.0, &mut buffer);
        let (mut named, mut created, mut is_complete) = (HashSet::default(), HashSet::default(), true);
        let mut renames_of_created = HashSet::default();
        loop {
            let event = match reader.next() {
                Ok(event) => event,
                Err(error) => return (is_complete && error == Errno::AGAIN).then_some(named),
            };
            let flags = event.events();
            is_complete &= !flags.intersects(ReadFlags::QUEUE_OVERFLOW | ReadFlags::UNMOUNT);
            let Some(folder) = folders.get(&event.wd()) else { continue };
            let key = event.file_name().map_or(folder.clone(), |name| folder.join(OsStr::from_bytes(name.to_bytes())));
            // A name that came and went may have been a hard link, through which another file was written.
            is_complete &= !(flags.intersects(ReadFlags::DELETE | ReadFlags::MOVED_TO) && created.contains(&key));
            if flags.contains(ReadFlags::MOVED_FROM) && created.remove(&key) {
                renames_of_created.insert(event.cookie());
            } else if flags.contains(ReadFlags::CREATE) || renames_of_created.remove(&event.cookie()) {
                created.insert(key.clone());
            }
            named.insert(key);
        }
    }
}
