#![cfg(unix)]

mod batches;
mod keeping;
mod limits;
mod model;
#[cfg(target_os = "linux")]
mod narrowing;
mod random;
mod restoring;

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, SystemTime};

use kalfa_folder::Folder;
use kalfa_protocol::{ChangeKind, Direction, Resolution, Restored};
use kalfa_undo::{FolderLock, Guards, Limits, Observer, Selection, Store};

struct Scratch {
    top: tempfile::TempDir,
    root: PathBuf,
    store: Store,
}

/// Mode, time and content of every path.
type Tree = BTreeMap<PathBuf, (u32, (i64, i64), Vec<u8>)>;

impl Scratch {
    fn new() -> Self {
        let top = tempfile::tempdir().unwrap();
        let (root, path) = (top.path().join("folder"), top.path().join("store"));
        fs::create_dir(&root).unwrap();
        Self { top, root, store: Store { path, limits: Limits { keep_free: 0, ..Limits::default() } } }
    }

    fn hold(&self) -> FolderLock {
        self.store.hold(&Folder::open(&self.root).unwrap()).unwrap().unwrap()
    }

    fn sh(&self, script: &str) {
        assert!(Command::new("bash").args(["-ec", script]).current_dir(&self.root).status().unwrap().success());
    }

    fn call(&self, task: &str, script: &str) -> Guards {
        let mut held = self.hold();
        let guards = held.begin(task, Observer::NONE).unwrap();
        self.sh(script);
        held.finish(Observer::NONE).unwrap();
        guards
    }

    fn restore(&self, task: &str, direction: Direction, resolution: Resolution) -> Restored {
        let (mut held, selection) = (self.hold(), Selection { task, direction, only: None });
        let resolutions: Vec<_> = held.preview(&selection).unwrap().iter().map(|step| (step.id, resolution)).collect();
        held.restore(&selection, &resolutions).unwrap()
    }

    fn undo(&self, task: &str) -> Restored {
        self.restore(task, Direction::Undo, Resolution::KeepMine)
    }

    fn redo(&self, task: &str) -> Restored {
        self.restore(task, Direction::Redo, Resolution::KeepMine)
    }

    /// Drops the lock in the middle of a call, as a crash some time ago would have.
    fn crash_in(&self, task: &str, script: &str) {
        let mut held = self.hold();
        held.begin(task, Observer::NONE).unwrap();
        self.sh(script);
        self.crash(held);
    }

    /// What changes after this has changed while Kalfa was down.
    fn crash(&self, held: FolderLock) {
        drop(held);
        tick();
        // A crash is taken to have come a second after the last heartbeat.
        for lock in fs::read_dir(self.store.path.join("locks")).unwrap() {
            fs::File::open(lock.unwrap().path())
                .unwrap()
                .set_modified(SystemTime::now() - Duration::from_secs(1))
                .unwrap();
        }
        tick();
    }

    fn sql(&self, statement: &str) {
        rusqlite::Connection::open(self.store.path.join("undo.db")).unwrap().execute_batch(statement).unwrap();
    }

    /// Makes more events than the system queues, so that those which follow are lost. It changes nothing.
    fn flood(&self) {
        let most =
            fs::read_to_string("/proc/sys/fs/inotify/max_queued_events").map_or(0, |n| n.trim().parse().unwrap());
        let names = ["flood 1", "flood 2"].map(|name| self.root.join(name));
        let Ok(files) = names.iter().map(fs::File::create).collect::<Result<Vec<_>, _>>() else { return };
        files.iter().cycle().take(most).for_each(|file| file.set_modified(SystemTime::UNIX_EPOCH).unwrap());
        names.iter().for_each(|name| fs::remove_file(name).unwrap());
    }

    fn exists(&self, path: &str) -> bool {
        self.root.join(path).symlink_metadata().is_ok()
    }

    fn changes(&self, task: &str) -> Vec<(ChangeKind, String)> {
        self.store.changes(task, 100).unwrap().list.into_iter().map(|change| (change.kind, change.path)).collect()
    }

    fn read(&self, path: &str) -> String {
        fs::read_to_string(self.root.join(path)).unwrap()
    }

    fn tree(&self) -> Tree {
        let mut tree = Tree::new();
        self.describe(&self.root, &mut tree);
        tree
    }

    fn describe(&self, path: &Path, tree: &mut Tree) {
        let found = path.symlink_metadata().unwrap();
        let is_locked = !found.is_symlink()
            && found.mode() & 0o500 != if found.is_dir() { 0o500 } else { found.mode() & 0o100 | 0o400 };
        if is_locked {
            set_mode(path, 0o700);
        }
        let (time, content) = if found.is_file() {
            ((found.mtime(), found.mtime_nsec()), fs::read(path).unwrap())
        } else {
            ((0, 0), fs::read_link(path).unwrap_or_default().into_os_string().into_encoded_bytes())
        };
        tree.insert(path.strip_prefix(&self.root).unwrap().to_owned(), (found.mode(), time, content));
        if found.is_dir() {
            fs::read_dir(path).unwrap().for_each(|entry| self.describe(&entry.unwrap().path(), tree));
        }
        if is_locked {
            set_mode(path, found.mode());
        }
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        Command::new("chmod").args(["-R", "u+rwX"]).arg(self.top.path()).status().unwrap();
    }
}

/// Lets the clock that stamps files move on.
fn tick() {
    std::thread::sleep(Duration::from_millis(30));
}

fn noise(name: &str, megabytes: u32) -> String {
    format!("head -c {megabytes}000000 /dev/urandom > {name};")
}

fn set_mode(path: &Path, mode: u32) {
    fs::set_permissions(path, fs::Permissions::from_mode(mode)).unwrap();
}

/// Root may do anything, so as root this runs the named test as another user, and returns true.
fn ran_unprivileged(test: &str) -> bool {
    use std::os::unix::process::CommandExt;
    let is_root = fs::metadata("/proc/self").unwrap().uid() == 0;
    if is_root {
        let mut again = Command::new("/proc/self/exe");
        let ran = again
            .args(["--exact", test])
            .uid(65534)
            .gid(65534)
            .env("TMPDIR", "/tmp")
            .current_dir("/")
            .output()
            .unwrap();
        let said = String::from_utf8_lossy(&ran.stdout);
        assert!(said.contains(" 1 passed"), "{said}");
    }
    is_root
}

fn seeds(usual: u64) -> u64 {
    std::env::var("KALFA_MODEL_SEEDS").ok().and_then(|text| text.parse().ok()).unwrap_or(usual)
}
