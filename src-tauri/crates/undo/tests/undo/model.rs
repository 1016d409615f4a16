//! Tasks, hand edits, Stop and Continue, crashes, lost events, and undo in any order, under a tight quota.
//!
//! The invariant: every content that the person saved, and didn't replace or delete themselves, is on disk or can be
//! brought back. `KALFA_MODEL_SEEDS` makes a longer run.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use fastrand::Rng;
use kalfa_protocol::{Direction, Resolution};
use kalfa_undo::{FolderLock, Guards, Keep, Observer, Selection};

use crate::Scratch;

const PATHS: [&str; 7] = ["a", "b", "c", "d/a", "d/b", "node_modules/a", "node_modules/b"];
const TASKS: [&str; 3] = ["1", "2", "3"];
const EVENTS: usize = 25;
const MOST_RECORDS_OF_A_PATH: usize = 6;

struct World {
    scratch: Scratch,
    random: Rng,
    /// What the person can expect to get back. A content is known by its first line.
    saved: BTreeSet<String>,
    written: u32,
    story: Vec<String>,
}

impl World {
    fn new(seed: u64) -> Self {
        let mut scratch = Scratch::new();
        if seed.is_multiple_of(2) {
            scratch.store.limits.quota = 500_000;
        }
        Self { scratch, random: Rng::with_seed(seed), saved: BTreeSet::new(), written: 0, story: Vec::new() }
    }

    fn path(&mut self) -> PathBuf {
        self.random.choice(PATHS).unwrap().into()
    }

    /// Gives the name of the new content.
    fn write(&mut self, path: &Path) -> String {
        self.written += 1;
        let (name, size) = (format!("content {}", self.written), self.random.choice([9, 9, 60_000, 150_000]).unwrap());
        let filler = std::iter::repeat_with(|| self.random.u8(..)).take(size);
        let path = self.scratch.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, name.bytes().chain([b'\n']).chain(filler).collect::<Vec<_>>()).unwrap();
        name
    }

    fn by_hand(&mut self) {
        let path = self.path();
        if let Ok(old) = fs::read(self.scratch.root.join(&path)) {
            self.saved.remove(&name_of(&old));
        }
        if self.random.u8(..5) == 0 {
            self.story.push(format!("the person removes {path:?}"));
            return drop(fs::remove_file(self.scratch.root.join(path)));
        }
        let name = self.write(&path);
        self.story.push(format!("the person saves {name} as {path:?}"));
        self.saved.insert(name);
    }

    /// As a command in the sandbox, it can't change what is protected.
    fn command(&mut self, guards: &Guards) {
        for _ in 0..self.random.usize(1..4) {
            let (path, other, root) = (self.path(), self.path(), self.scratch.root.clone());
            if [&path, &other].iter().any(|path| guards.uncovered(path).count > 0) {
                continue;
            }
            let deed = match self.random.u8(..4) {
                0 => fs::remove_file(root.join(&path)).map(|()| format!("removes {path:?}")),
                1 => fs::rename(root.join(&path), root.join(&other)).map(|()| format!("moves {path:?} to {other:?}")),
                _ => Ok(format!("writes {} to {path:?}", self.write(&path))),
            };
            self.story.extend(deed.map(|deed| format!("  and {deed}")));
        }
    }

    /// A task that has run before goes on, as after Stop and Continue.
    fn begin_call(&mut self) -> FolderLock {
        let (task, mut held) = (self.random.choice(TASKS).unwrap(), self.scratch.hold());
        self.story.push(format!("task {task} makes a call"));
        if self.random.bool() {
            let guards = held.begin(task, Observer::NONE).unwrap();
            self.command(&guards);
        } else {
            let path = self.path();
            if held.begin_file(task, &path).unwrap().uncovered(&path).count == 0 {
                let name = self.write(&path);
                self.story.push(format!("  and writes {name} to {path:?}"));
            }
        }
        held
    }

    /// Commands that look only where events say, with hand edits between them. Some events are lost.
    fn several_commands(&mut self) {
        let (task, mut held) = (self.random.choice(TASKS).unwrap(), self.scratch.hold());
        held.follow_events(task).unwrap();
        for _ in 0..3 {
            self.story.push(format!("task {task} runs one of several commands"));
            let guards = held.begin(task, Observer::NONE).unwrap();
            self.perhaps_lose_events();
            self.command(&guards);
            held.finish(Observer::NONE).unwrap();
            self.perhaps_lose_events();
            if self.random.bool() {
                self.by_hand();
            }
        }
        held.conclude().unwrap();
    }

    fn perhaps_lose_events(&mut self) {
        if self.random.u8(..8) == 0 {
            self.story.push("events are lost".into());
            self.scratch.flood();
        }
    }

    fn restore(&mut self, is_killed: bool) {
        let task = self.random.choice(TASKS).unwrap();
        let direction = self.random.choice([Direction::Undo, Direction::Undo, Direction::Redo]).unwrap();
        let resolution = self.random.choice([Resolution::KeepMine, Resolution::Restore, Resolution::KeepBoth]).unwrap();
        let changes = self.scratch.store.changes(task, 99).unwrap().list;
        let only = self.random.choice(&changes).filter(|_| self.random.u8(..4) == 0).map(|change| change.id);
        self.story.push(format!("{direction:?} of task {task}, {only:?}, {resolution:?}, killed: {is_killed}"));
        let (mut held, selection) = (self.scratch.hold(), Selection { task, direction, only });
        let resolutions: Vec<_> = held.preview(&selection).unwrap().iter().map(|step| (step.id, resolution)).collect();
        if is_killed {
            // The folder then changes, and the records never learn of it.
            self.scratch.sql(
                "CREATE TRIGGER kill BEFORE UPDATE OF unlogged_restore ON tasks BEGIN SELECT RAISE(ABORT, ''); END",
            );
        }
        let restored = held.restore(&selection, &resolutions);
        if is_killed {
            self.scratch.sql("DROP TRIGGER kill");
        } else {
            assert_eq!(
                restored.unwrap().failed.iter().filter(|_| direction == Direction::Undo).count(),
                0,
                "{}",
                self.story.join("\n")
            );
        }
    }

    fn event(&mut self) {
        match self.random.u8(..16) {
            0..=3 => self.by_hand(),
            14 | 15 => self.several_commands(),
            4..=7 => self.begin_call().finish(Observer { stop: &|| true, ..Observer::NONE }).unwrap(),
            8 => {
                let held = self.begin_call();
                self.scratch.crash(held);
                self.story.push("  and is killed".into());
                self.by_hand();
            }
            9..=11 => self.restore(false),
            12 => {
                self.restore(true);
                self.by_hand();
            }
            _ => self.scratch.store.collect(Keep::Tasks, Observer::NONE).unwrap(),
        }
    }

    fn on_disk(&self) -> impl Iterator<Item = String> + use<> {
        self.scratch.tree().into_values().map(|(_, _, content)| name_of(&content))
    }

    /// Takes each task to both of its ends, one record at a time, and gives what never showed up on the way.
    fn out_of_reach(&mut self) -> BTreeSet<String> {
        self.scratch.store.limits.quota = u64::MAX / 2;
        let mut unseen = self.saved.clone();
        unseen = &unseen - &self.on_disk().collect();
        for task in TASKS {
            for direction in [Direction::Redo, Direction::Undo] {
                for _ in 0..MOST_RECORDS_OF_A_PATH {
                    if unseen.is_empty() {
                        return unseen;
                    }
                    self.scratch.restore(task, direction, Resolution::Restore);
                    unseen = &unseen - &self.on_disk().collect();
                }
            }
        }
        unseen
    }
}

fn name_of(content: &[u8]) -> String {
    String::from_utf8_lossy(content.split(|byte| *byte == b'\n').next().unwrap_or_default()).into_owned()
}

#[test]
fn nothing_that_the_person_saved_is_ever_lost() {
    for seed in 0..crate::seeds(24) {
        let mut world = World::new(seed);
        (0..4).for_each(|_| world.by_hand());
        (0..EVENTS).for_each(|_| world.event());
        let lost = world.out_of_reach();
        assert!(lost.is_empty(), "seed {seed} lost {lost:?}:\n{}", world.story.join("\n"));
    }
}
