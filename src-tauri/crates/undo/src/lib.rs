//! Records what tasks change in a folder, and takes it back.
//!
//! The disk is looked at before and after each call, so it doesn't matter what made a change. Contents go to a
//! compressed store, named by their hash. Nothing is written into the folder, except by a restore.
//!
//! One rule holds throughout: a content leaves the disk only once the store has it, and leaves the store only if the
//! disk has it, its task is old, or the person says so.

mod authors;
mod batch;
mod blobs;
mod capture;
mod chunks;
mod clones;
mod collect;
mod compare;
mod db;
mod folder_lock;
mod format_1;
mod guards;
mod index;
mod jobs;
mod key;
mod links;
mod listing;
mod locks;
mod modes;
mod moves;
mod narrowing;
mod node;
mod notices;
mod probe;
mod recording;
mod records;
mod restore;
mod scan;
mod site;
mod spellings;
mod stamp;
#[cfg_attr(unix, path = "system/unix.rs")]
#[cfg_attr(windows, path = "system/windows.rs")]
mod system;
mod tally;

use std::io;
use std::path::PathBuf;

pub use collect::Keep;
pub use compare::compare_lines;
pub use folder_lock::FolderLock;
pub use guards::Guards;
pub use jobs::JobWatch;
use kalfa_folder::Stop;
pub use restore::{Selection, UnloggedRestore};

/// The name that [`FolderLock`] was released under.
pub type Held = FolderLock;

/// In bytes, but for `most_files`.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// For the whole store.
    pub quota: u64,
    /// What the store leaves free on its disk.
    pub keep_free: u64,
    pub largest_file: u64,
    pub most_files: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self { quota: 5_000_000_000, keep_free: 2_000_000_000, largest_file: 1_000_000_000, most_files: 1_000_000 }
    }
}

/// Any number of threads and processes may use one store at once.
#[derive(Clone, Debug)]
pub struct Store {
    pub path: PathBuf,
    pub limits: Limits,
}

/// Follows slow work.
#[derive(Clone, Copy)]
pub struct Observer<'a> {
    pub stop: Stop<'a>,
    /// Gets the bytes copied, and their total.
    pub progress: &'a (dyn Fn(u64, u64) + Sync),
}

impl Observer<'_> {
    pub const NONE: Self = Self { stop: &|| false, progress: &|_, _| {} };

    fn check(&self) -> Result<()> {
        if (self.stop)() { Err(Error::Stopped) } else { Ok(()) }
    }
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("stopped")]
    Stopped,
    #[error("the folder holds too many files")]
    TooManyFiles,
    #[error("the task's copies were dropped")]
    Expired,
    #[error("its copy is missing or damaged")]
    CopyLost,
    #[error("no copy of it could be made")]
    NoCopy,
    #[error("a job is running in the folder")]
    JobsRunning,
    #[error("a file is where the store needs a folder")]
    NotAFolder,
    #[error("the store was written by a newer Kalfa")]
    TooNew,
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error(transparent)]
    Database(#[from] rusqlite::Error),
    #[error("a record can't be read: {0}")]
    Record(#[from] postcard::Error),
}

impl Error {
    /// The store's own records are broken.
    pub fn is_damage(&self) -> bool {
        use rusqlite::ErrorCode::{DatabaseCorrupt, NotADatabase, Unknown};
        match self {
            // Without a code, a row didn't hold what was written. `Unknown` is what a missing table gives.
            Self::Database(error) => {
                matches!(error.sqlite_error_code(), None | Some(DatabaseCorrupt | NotADatabase | Unknown))
            }
            other => matches!(other, Self::Record(_) | Self::NotAFolder),
        }
    }

    pub fn is_disk_full(&self) -> bool {
        match self {
            Self::Io(error) => matches!(error.kind(), io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded),
            Self::Database(error) => error.sqlite_error().is_some_and(|error| {
                error.code == rusqlite::ErrorCode::DiskFull
                    || error.extended_code.get() == rusqlite::ffi::SQLITE_IOERR_SHMSIZE
            }),
            _ => false,
        }
    }
}

pub type Result<T> = std::result::Result<T, Error>;
