//! What the system says of a file without it being read.

use std::time::{SystemTime, UNIX_EPOCH};

use cap_std::fs::{Dir, Metadata, MetadataExt};
use serde::{Deserialize, Serialize};

/// Nanoseconds since 1970.
pub(crate) type Time = i128;

const SECOND: Time = 1_000_000_000;
/// Longer than a tick of the clock that stamps files.
const TICK: Time = SECOND / 40;
/// FAT counts in steps of two seconds.
const COARSE_TICK: Time = 2 * SECOND + TICK;

/// Stays with a file through a rename. An inode's number alone is given out again at once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Identity {
    inode: u64,
    born: Time,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Stamp {
    pub identity: Identity,
    /// With the bits for the kind of file.
    pub mode: u32,
    pub owner: (u32, u32),
    pub size: u64,
    pub modified: Time,
    /// No program can set this, so it gives away a change that kept the size and the time.
    pub changed: Time,
}

impl Stamp {
    pub fn of(found: &Metadata) -> Self {
        let born = found.created().map_or(0, |born| time(born.into_std()));
        let exact = |seconds: i64, nanos: i64| Time::from(seconds) * SECOND + Time::from(nanos);
        Self {
            identity: Identity { inode: found.ino(), born },
            mode: found.mode(),
            owner: (found.uid(), found.gid()),
            size: found.len(),
            modified: exact(found.mtime(), found.mtime_nsec()),
            changed: exact(found.ctime(), found.ctime_nsec()),
        }
    }

    pub fn permissions(&self) -> u32 {
        self.mode & 0o7777
    }

    /// Whether any change after `now` would show. One within the same tick as the last wouldn't.
    pub fn is_settled(&self, now: Time) -> bool {
        let is_coarse = self.changed % SECOND == 0 || self.modified % SECOND == 0;
        self.changed + if is_coarse { COARSE_TICK } else { TICK } < now
    }
}

pub(crate) fn time(moment: SystemTime) -> Time {
    match moment.duration_since(UNIX_EPOCH) {
        Ok(after) => after.as_nanos().cast_signed(),
        Err(before) => -before.duration().as_nanos().cast_signed(),
    }
}

pub(crate) fn now() -> Time {
    time(SystemTime::now())
}

pub(crate) fn timespec(time: Time) -> rustix::fs::Timespec {
    rustix::fs::Timespec { tv_sec: time.div_euclid(SECOND) as i64, tv_nsec: time.rem_euclid(SECOND) as _ }
}

/// Whether the file's content is in the cloud. It then has a size and no blocks, on a drive that a program provides.
pub(crate) fn is_placeholder(parent: &Dir, found: &Metadata) -> bool {
    #[cfg(target_os = "linux")]
    let is_provided = || rustix::fs::fstatfs(parent).is_ok_and(|drive| drive.f_type == libc::FUSE_SUPER_MAGIC);
    // macOS provides such files on any drive, but it also stores a compressed file's few bytes without a block.
    #[cfg(not(target_os = "linux"))]
    let is_provided = || found.len() > 64 << 10 && parent.dir_metadata().is_ok();
    found.len() > 0 && found.blocks() == 0 && is_provided()
}
