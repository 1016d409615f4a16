use std::fs::{File, TryLockError};
use std::time::Duration;

use kalfa_protocol::{Failure, Problem};

use crate::home::Home;

/// The sole right to something, across processes. The system takes it back when its holder dies,
/// which is how a crashed task is told from a running one.
pub(crate) struct Lease(File);

impl Lease {
    pub fn try_take(home: &Home, name: &str) -> Result<Option<Self>, Failure> {
        let file = open(home, name)?;
        match file.try_lock() {
            Ok(()) => Ok(Some(Self(file))),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(home.failure(error)),
        }
    }

    /// Allows a second for a holder that is only tidying up.
    pub async fn take(home: &Home, name: &str) -> Result<Self, Failure> {
        for _ in 0..50 {
            if let Some(lease) = Self::try_take(home, name)? {
                return Ok(lease);
            }
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
        Err(Problem::Busy.into())
    }

    /// Blocks, so it is only for what is held for moments.
    pub fn wait(home: &Home, name: &str) -> Result<Self, Failure> {
        let file = open(home, name)?;
        file.lock().map_err(|error| home.failure(error))?;
        Ok(Self(file))
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        // Closing isn't enough: a child between fork and exec shares the lock.
        self.0.unlock().ok();
    }
}

fn open(home: &Home, name: &str) -> Result<File, Failure> {
    File::create(home.lock_file(name)?).map_err(|error| home.failure(error))
}
