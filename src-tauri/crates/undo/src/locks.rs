//! Locks between threads and processes. The system takes one back when its holder dies.

use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread;
use std::time::{Duration, Instant, SystemTime};

use crate::stamp::{Time, time};
use crate::{Observer, Result, Store};

const BEAT: Duration = Duration::from_millis(200);

pub(crate) struct Lock(File);

impl Drop for Lock {
    fn drop(&mut self) {
        // Closing isn't enough: a child between fork and exec shares the lock.
        self.0.unlock().ok();
    }
}

impl Store {
    pub(crate) fn lock_path(&self, name: &str) -> PathBuf {
        self.path.join("locks").join(name)
    }

    fn lock_file(&self, name: &str) -> Result<File> {
        self.make_folder("locks")?;
        Ok(File::options().write(true).truncate(false).create(true).open(self.lock_path(name))?)
    }

    fn try_lock(&self, name: &str, take: fn(&File) -> std::result::Result<(), TryLockError>) -> Result<Option<Lock>> {
        let file = self.lock_file(name)?;
        match take(&file) {
            Ok(()) => Ok(Some(Lock(file))),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(error.into()),
        }
    }

    pub(crate) fn lock_briefly(&self, name: &str) -> Result<Lock> {
        let file = self.lock_file(name)?;
        file.lock()?;
        Ok(Lock(file))
    }

    pub(crate) fn try_lock_folder(&self, lock_name: &str) -> Result<Option<Lock>> {
        self.try_lock(lock_name, File::try_lock)
    }

    /// Takes the path alone, and shares each folder above it. So folders side by side can be held at once, and a
    /// folder and one inside it can't.
    pub(crate) fn try_lock_path(&self, root: &Path) -> Result<Option<Vec<Lock>>> {
        let take = |path: &Path| {
            let name = format!("{}.path", path_name(&path.to_string_lossy()));
            self.try_lock(&name, if path == root { File::try_lock } else { File::try_lock_shared })
        };
        root.ancestors().map(take).collect()
    }

    /// Shared by everybody who runs a job in the folder.
    pub(crate) fn lock_for_job(&self, lock_name: &str) -> Result<Lock> {
        let file = self.lock_file(&format!("{lock_name}.jobs"))?;
        file.lock_shared()?;
        Ok(Lock(file))
    }

    /// When the folder's last job ended, or `None` while one runs.
    pub(crate) fn jobs_ended_at(&self, lock_name: &str) -> Result<Option<Time>> {
        self.try_lock(&format!("{lock_name}.jobs"), File::try_lock)?.map(|lock| lock.abandoned_at()).transpose()
    }

    /// Keeps the collector from blobs that nothing refers to yet.
    pub(crate) fn lock_for_adding(&self) -> Result<Lock> {
        let file = self.lock_file("blobs")?;
        file.lock_shared()?;
        Ok(Lock(file))
    }

    pub(crate) fn try_lock_for_collecting(&self) -> Result<Option<Lock>> {
        self.try_lock("blobs", File::try_lock)
    }

    pub(crate) fn lock_for_collecting(&self, observer: Observer<'_>) -> Result<Lock> {
        loop {
            if let Some(lock) = self.try_lock_for_collecting()? {
                return Ok(lock);
            }
            observer.check()?;
            thread::sleep(Duration::from_millis(50));
        }
    }
}

pub(crate) fn path_name(root: &str) -> String {
    blake3::hash(root.as_bytes()).to_hex()[..32].to_owned()
}

/// While this lives, its lock's file tells the time. After a crash, that is when the call ended.
pub(crate) struct Heartbeat {
    _alive: Sender<()>,
    started: Instant,
}

impl Heartbeat {
    pub fn age(&self) -> Duration {
        self.started.elapsed()
    }
}

impl Lock {
    pub fn start_heartbeat(&self) -> Result<Heartbeat> {
        let (file, (alive, ended)) = (self.0.try_clone()?, mpsc::channel());
        file.set_modified(SystemTime::now())?;
        thread::spawn(move || {
            while ended.recv_timeout(BEAT) == Err(RecvTimeoutError::Timeout) {
                file.set_modified(SystemTime::now()).ok();
            }
        });
        Ok(Heartbeat { _alive: alive, started: Instant::now() })
    }

    /// A moment after which the last holder was surely gone.
    pub fn abandoned_at(&self) -> Result<Time> {
        Ok(time(self.0.metadata()?.modified()? + 5 * BEAT))
    }
}
