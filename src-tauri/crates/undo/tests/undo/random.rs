//! Random file operations, which undo and redo must reverse exactly.

use std::ffi::OsStr;
use std::fs;
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::time::{Duration, UNIX_EPOCH};

use fastrand::Rng;
use kalfa_protocol::Restored;
use kalfa_undo::Observer;

use crate::{Scratch, ran_unprivileged};

const NAMES: [&[u8]; 5] = [b"a", b"b", "İzmir ş".as_bytes(), b"not \xff unicode", b"-line\nbreak"];
const MODES: [u32; 7] = [0o700, 0o755, 0o644, 0o555, 0o500, 0o444, 0o2750];

fn somewhere(root: &Path, random: &mut Rng) -> PathBuf {
    (0..random.usize(1..4)).fold(root.to_owned(), |path, _| path.join(OsStr::from_bytes(random.choice(NAMES).unwrap())))
}

/// Many of these fail, as a path is missing or read-only. That is as good a test as any.
fn operate(root: &Path, random: &mut Rng) -> io::Result<()> {
    let (path, other) = (somewhere(root, random), somewhere(root, random));
    let content = ["", "one", "two", "six"][random.usize(..4)].repeat(if random.u8(..20) == 0 { 200_000 } else { 1 });
    match random.u8(..14) {
        0..=2 => fs::create_dir_all(path.parent().unwrap()).and_then(|()| fs::write(&path, content)),
        3 => fs::create_dir_all(path),
        4 => fs::remove_file(&path).or_else(|_| fs::remove_dir_all(&path)),
        5 | 6 => fs::rename(path, other),
        7 => symlink(OsStr::from_bytes(random.choice(NAMES).unwrap()), path),
        8 | 9 => {
            // A folder that can't be entered is the person's to open again, so it has a test of its own.
            let mode = random.choice(MODES).unwrap() | if path.is_dir() { 0o100 } else { 0 };
            fs::set_permissions(path, fs::Permissions::from_mode(mode))
        }
        10 => fs::File::open(path)?.set_modified(UNIX_EPOCH + Duration::new(random.u64(..1 << 31), random.u32(..999))),
        11 => {
            let mut file = fs::File::options().write(true).open(path)?;
            let time = file.metadata()?.modified()?;
            file.write_all(b"s")?;
            file.set_modified(time)
        }
        12 => fs::copy(path, other).map(drop),
        _ => fs::hard_link(path, other),
    }
}

fn check_seeds(seeds: std::ops::Range<u64>) {
    let is_clean =
        |restored: Restored| restored == Restored { restored: restored.restored.clone(), ..Restored::default() };
    for seed in seeds {
        let (scratch, mut random) = (Scratch::new(), Rng::with_seed(seed));
        let mut operate_often = |times| (0..times).for_each(|_| drop(operate(&scratch.root, &mut random)));
        operate_often(40);
        let mut trees = vec![scratch.tree()];
        for task in ["0", "1"] {
            let mut held = scratch.hold();
            // Every other seed looks only where events say, and has few enough changes in a call for that to hold.
            let (calls, operations) = if seed % 2 == 0 { (3, 20) } else { (20, 3) };
            if seed % 2 == 1 {
                held.follow_events(task).unwrap();
            }
            for call in 0..calls {
                held.begin(task, Observer::NONE).unwrap();
                if seed % 8 == 1 && call == 7 {
                    scratch.flood();
                }
                operate_often(operations);
                held.finish(Observer::NONE).unwrap();
            }
            held.conclude().unwrap();
            trees.push(scratch.tree());
        }
        for (task, is_undo, expected) in
            [("1", true, 1), ("0", true, 0), ("0", false, 1), ("1", false, 2), ("1", true, 1)]
        {
            let restored = if is_undo { scratch.undo(task) } else { scratch.redo(task) };
            let (found, expected) = (scratch.tree(), &trees[expected]);
            let wrong: Vec<_> =
                found.keys().chain(expected.keys()).filter(|path| found.get(*path) != expected.get(*path)).collect();
            assert!(
                wrong.is_empty() && is_clean(restored.clone()),
                "seed {seed}, task {task}, undo {is_undo}: {wrong:?} {restored:?}"
            );
        }
    }
}

#[test]
fn undo_and_redo_restore_the_tree_exactly() {
    check_seeds(0..40);
}

#[test]
fn they_do_so_for_an_unprivileged_user() {
    if !ran_unprivileged("random::they_do_so_for_an_unprivileged_user") {
        check_seeds(1000..1040);
    }
}
