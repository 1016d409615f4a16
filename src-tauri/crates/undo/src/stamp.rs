//! What the system says of a file without it being read.

use std::time::{SystemTime, UNIX_EPOCH};

use cap_fs_ext::MetadataExt;
use cap_std::fs::Metadata;
use serde::{Deserialize, Serialize};

use crate::system;

/// Nanoseconds since 1970.
pub(crate) type Time = i128;

pub(crate) const SECOND: Time = 1_000_000_000;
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
    /// Except on Windows, no program can set this, so it gives away a change that kept the size and the time.
    pub changed: Time,
}

impl Stamp {
    pub fn of(found: &Metadata) -> Self {
        let born = found.created().map_or(0, |born| time(born.into_std()));
        let (modified, changed) = system::times(found);
        Self {
            identity: Identity { inode: found.ino(), born },
            mode: system::mode(found),
            owner: system::owner(found),
            size: found.len(),
            modified,
            changed,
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
