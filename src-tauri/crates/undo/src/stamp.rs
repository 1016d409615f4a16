//! What the system says of a file without it being read.

use std::time::SystemTime;

use cap_fs_ext::MetadataExt;
use cap_std::fs::Metadata;
pub(crate) use kalfa_folder::{Identity, nanoseconds as time};
use serde::{Deserialize, Serialize};

use crate::system;

/// Nanoseconds since 1970.
pub(crate) type Time = i128;

pub(crate) const SECOND: Time = 1_000_000_000;
/// Longer than a tick of the clock that stamps files.
const TICK: Time = SECOND / 40;
/// FAT counts in steps of two seconds.
const COARSE_TICK: Time = 2 * SECOND + TICK;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Stamp {
    pub identity: Identity,
    /// With the bits for the kind of file.
    pub mode: u32,
    pub owner: (u32, u32),
    pub size: u64,
    pub modified: Time,
    /// Except on Windows, no program can set this, so it gives away a change that kept the size and the time.
    pub changed: Time,
    /// How many names it has, here or elsewhere. Always 1 for anything but a file.
    pub links: u64,
}

impl Stamp {
    pub fn of(found: &Metadata) -> Self {
        let (modified, changed) = system::times(found);
        Self {
            identity: Identity::of(found),
            mode: system::mode(found),
            owner: system::owner(found),
            size: found.len(),
            modified,
            changed,
            links: if found.is_file() { found.nlink() } else { 1 },
        }
    }

    pub fn permissions(&self) -> u32 {
        self.mode & 0o7777
    }

    /// Whether any change after `now` would show. One within the same tick as the last wouldn't.
    pub fn is_settled(&self, now: Time) -> bool {
        self.changed + self.tick() < now
    }

    /// Whether it surely existed at that moment, wherever that was.
    pub fn is_older_than(&self, moment: Time) -> bool {
        // macOS moves a file's birth back with its modification time, as when an archive is unpacked.
        let born = self.identity.born().filter(|_| !cfg!(target_os = "macos"));
        born.or(cfg!(unix).then_some(self.changed)).is_some_and(|since| since + self.tick() < moment)
    }

    fn tick(&self) -> Time {
        if self.changed % SECOND == 0 || self.modified % SECOND == 0 { COARSE_TICK } else { TICK }
    }
}

pub(crate) fn now() -> Time {
    time(SystemTime::now())
}
