//! One window for a data folder. A second start leaves a note for the first, and ends.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::thread::{self, sleep};
use std::time::Duration;

use kalfa_engine::App;
use tauri::{AppHandle, Manager};

use crate::window;

const LOOK_EVERY: Duration = Duration::from_millis(800);
/// The first one may be starting, or quitting.
const LOOKS: u32 = 12;

/// The lock, and the note's path. Where no lock can be had, every start opens a window.
pub struct Instance(Option<(File, PathBuf)>);

impl Instance {
    /// `None` if another window is open.
    pub fn claim(data: Option<&Path>, folder: Option<&Path>) -> Option<Self> {
        let files =
            data.and_then(|data| Some((File::create(data.join("window.lock")).ok()?, data.join("window.wake"))));
        let Some((lock, note)) = files else { return Some(Self(None)) };
        let is_taken = || matches!(lock.try_lock(), Err(TryLockError::WouldBlock));
        if is_taken() {
            let folder = folder.and_then(|folder| std::path::absolute(folder).ok());
            fs::write(&note, serde_json::to_vec(&folder).unwrap_or("null".into())).ok();
            (0..LOOKS).take_while(|_| note.exists()).inspect(|_| sleep(LOOK_EVERY)).find(|_| !is_taken())?;
        }
        fs::remove_file(&note).ok();
        Some(Self(Some((lock, note))))
    }

    pub fn serve(self, shell: AppHandle) {
        let Some((lock, note)) = self.0 else { return };
        thread::spawn(move || {
            let _held = lock;
            loop {
                sleep(LOOK_EVERY);
                let read =
                    fs::read(&note).ok().and_then(|bytes| serde_json::from_slice::<Option<PathBuf>>(&bytes).ok());
                let Some(folder) = read.filter(|_| fs::remove_file(&note).is_ok()) else { continue };
                window::raise(&shell);
                if let Some(folder) = folder {
                    tauri::async_runtime::block_on(shell.state::<App>().take_dropped(vec![folder]));
                }
            }
        });
    }
}
