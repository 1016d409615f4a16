//! Tells when the folders on screen change. Only those are watched, so a folder's size doesn't matter.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::{Duration, Instant};

use kalfa_protocol::Failure;
use notify::{Config, Event, EventKindMask, PollWatcher, RecommendedWatcher, RecursiveMode, Watcher as _};

use crate::{Folder, Place};

const QUIET: Duration = Duration::from_millis(100);
/// A burst that never pauses is still reported this often.
const LONGEST_BURST: Duration = Duration::from_millis(500);
/// Unplugging a drive, or renaming a folder further up, may send no event.
const CHECK_EVERY: Duration = Duration::from_secs(1);

#[derive(Debug, PartialEq)]
pub enum Change {
    /// Under the names given to [`Watcher::watch`].
    Folders(Vec<String>),
    Lost(Failure),
    Back,
}

enum Message {
    Watch { path: PathBuf, name: String, ready: Sender<()> },
    Event(notify::Result<Event>),
    Quit,
}

pub struct Watcher(Sender<Message>);

impl Watcher {
    pub fn start(root: PathBuf, report: impl Fn(Change) + Send + 'static) -> Self {
        let (sender, inbox) = mpsc::channel();
        let sources = Sources { sender: sender.clone(), native: None, polling: None };
        thread::spawn(move || Worker { root, sources, names: HashMap::new(), lost: false }.run(&inbox, &report));
        Self(sender)
    }

    /// Returns once the watch is in place, so a listing made after it misses nothing.
    pub fn watch(&self, folder: &Folder, place: &Place, name: &str) {
        if folder.is_in_machine_made(place) {
            return;
        }
        let (ready, done) = mpsc::channel();
        let path = folder.root.iter().chain(&place.0).collect();
        if self.0.send(Message::Watch { path, name: name.to_owned(), ready }).is_ok() {
            done.recv().ok();
        }
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        self.0.send(Message::Quit).ok();
    }
}

struct Worker {
    root: PathBuf,
    sources: Sources,
    /// Links can give one folder several names.
    names: HashMap<PathBuf, BTreeSet<String>>,
    lost: bool,
}

impl Worker {
    fn run(mut self, inbox: &Receiver<Message>, report: &dyn Fn(Change)) {
        let mut changed = BTreeSet::new();
        let mut due = Instant::now();
        let mut burst_end = None;
        loop {
            match inbox.recv_timeout(due.saturating_duration_since(Instant::now())) {
                Ok(Message::Watch { path, name, ready }) => {
                    self.sources.watch(&path, &self.root);
                    self.names.entry(path).or_default().insert(name);
                    ready.send(()).ok();
                }
                Ok(Message::Event(event)) => {
                    changed.extend(self.touched(&event));
                    due = (Instant::now() + QUIET).min(*burst_end.get_or_insert(Instant::now() + LONGEST_BURST));
                }
                Ok(Message::Quit) | Err(RecvTimeoutError::Disconnected) => return,
                Err(RecvTimeoutError::Timeout) => {}
            }
            if Instant::now() >= due {
                self.flush(std::mem::take(&mut changed), report);
                (due, burst_end) = (Instant::now() + CHECK_EVERY, None);
            }
        }
    }

    fn touched(&self, event: &notify::Result<Event>) -> Vec<String> {
        let paths = match event {
            Ok(event) if event.kind.is_access() => return Vec::new(),
            Ok(event) if event.need_rescan() => return self.names.values().flatten().cloned().collect(),
            Ok(event) => &event.paths,
            // Polling reports a folder that is gone on every round. Its parent has already told of it.
            Err(_) => return Vec::new(),
        };
        let folders = paths.iter().flat_map(|path| path.ancestors().take(2));
        folders.filter_map(|folder| self.names.get(folder)).flatten().cloned().collect()
    }

    fn flush(&mut self, mut changed: BTreeSet<String>, report: &dyn Fn(Change)) {
        let failure = Folder::open(&self.root).err();
        let was_lost = std::mem::replace(&mut self.lost, failure.is_some());
        match failure {
            Some(failure) if !was_lost => return report(Change::Lost(failure)),
            Some(_) => return,
            None if was_lost => {
                // The old watches died with the folder. Listing it again sets new ones.
                (self.sources.native, self.sources.polling) = (None, None);
                changed.extend(self.names.drain().flat_map(|(_, names)| names).chain([String::new()]));
                report(Change::Back);
            }
            None => {}
        }
        if !changed.is_empty() {
            report(Change::Folders(changed.into_iter().collect()));
        }
    }
}

struct Sources {
    sender: Sender<Message>,
    native: Option<RecommendedWatcher>,
    polling: Option<PollWatcher>,
}

impl Sources {
    /// Polls where the system has no watch left to give.
    fn watch(&mut self, path: &Path, root: &Path) {
        let config = Config::default().with_event_kinds(EventKindMask::CORE).with_poll_interval(CHECK_EVERY);
        let forward = || {
            let sender = self.sender.clone();
            move |event| drop(sender.send(Message::Event(event)))
        };
        let is_first = self.native.is_none();
        self.native = self.native.take().or_else(|| RecommendedWatcher::new(forward(), config.clone()).ok());
        let watched = self.native.as_mut().map(|native| match (cfg!(windows), is_first) {
            // On Windows, a watch on a subfolder keeps the folders above it from being renamed.
            (true, true) => native.watch(root, RecursiveMode::Recursive),
            (true, false) => Ok(()),
            (false, _) => native.watch(path, RecursiveMode::NonRecursive),
        });
        match watched {
            Some(Ok(())) => return,
            _ if is_first => self.native = None,
            _ => {}
        }
        self.polling = self.polling.take().or_else(|| PollWatcher::new(forward(), config).ok());
        if let Some(polling) = &mut self.polling {
            // This fails only for a folder that is gone, which its listing reports.
            polling.watch(path, RecursiveMode::NonRecursive).ok();
        }
    }
}
