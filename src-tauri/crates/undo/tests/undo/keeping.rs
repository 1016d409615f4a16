//! Where the person's work and a task's meet.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use kalfa_folder::Folder;
use kalfa_protocol::ChangeKind::{Created, Modified};
use kalfa_protocol::{Direction, Doubt, NoCopy, Resolution};
use kalfa_undo::{Observer, Selection};

use crate::{Scratch, noise, tick};

fn doubts(scratch: &Scratch, task: &str) -> Vec<(String, Option<Doubt>)> {
    let steps = scratch.hold().preview(&Selection { task, direction: Direction::Undo, only: None }).unwrap();
    steps.into_iter().filter(|step| step.conflict).map(|step| (step.path, step.doubt)).collect()
}

#[test]
fn a_hand_edit_outlasts_an_undo_that_replaced_it_and_a_task_that_went_on() {
    for is_redone in [false, true] {
        let scratch = Scratch::new();
        scratch.sh("echo old > a");
        scratch.call("t", "echo task > a");
        scratch.sh("echo mine > a");
        scratch.restore("t", Direction::Undo, Resolution::Restore);
        is_redone.then(|| scratch.redo("t"));
        scratch.call("t", "echo again > a");
        assert_eq!(
            (scratch.changes("t"), scratch.store.changes("t", 0).unwrap().earlier),
            (vec![(Modified, "a".into())], 1)
        );
        scratch.undo("t");
        assert_eq!(scratch.read("a"), if is_redone { "mine\n" } else { "old\n" });
        if !is_redone {
            assert_eq!(doubts(&scratch, "t"), [("a".into(), Some(Doubt::EarlierVersion))]);
        }
        scratch.restore("t", Direction::Undo, Resolution::Restore);
        assert_eq!(scratch.read("a"), if is_redone { "old\n" } else { "mine\n" });
    }
}

#[test]
fn what_was_moved_in_during_a_command_or_after_a_crash_is_the_persons() {
    for has_crashed in [false, true] {
        let scratch = Scratch::new();
        scratch.sh("mkdir -p ../wedding/empty; echo photo > ../wedding/1.jpg");
        tick();
        if has_crashed {
            scratch.crash_in("t", "echo task > made");
            scratch.sh("mv ../wedding .");
        } else {
            scratch.call("t", "echo task > made; mv ../wedding .");
        }
        let expected = ["wedding/1.jpg", "wedding/empty"].map(|path| (path.to_owned(), Some(Doubt::MayBeYours)));
        assert_eq!(doubts(&scratch, "t"), expected);
        assert_eq!(
            (scratch.undo("t").restored, scratch.read("wedding/1.jpg")),
            (vec!["made".into()], "photo\n".into())
        );
    }
}

#[test]
fn what_the_person_saved_while_a_job_ran_is_not_merged_away() {
    let scratch = Scratch::new();
    scratch.sh("echo old > a");
    let mut held = scratch.hold();
    held.begin("t", Observer::NONE).unwrap();
    let job = held.watch_job("t").unwrap();
    held.finish(Observer::NONE).unwrap();
    scratch.sh("echo mine > a");
    held.begin_file("t", Path::new("a")).unwrap();
    scratch.sh("echo task > a");
    held.finish(Observer::NONE).unwrap();
    drop((job, held));
    scratch.undo("t");
    assert_eq!(scratch.read("a"), "old\n");
    scratch.restore("t", Direction::Undo, Resolution::Restore);
    assert_eq!(scratch.read("a"), "mine\n");
}

#[test]
fn a_move_under_a_later_move_waits_for_that_to_be_undone() {
    let scratch = Scratch::new();
    scratch.sh("echo invoice > f");
    let before = scratch.tree();
    scratch.call("1", "mkdir a; mv f a");
    scratch.call("2", "mkdir b; mv a/f b");
    let after = scratch.tree();
    assert_eq!((scratch.undo("1").conflicts, scratch.tree()), (vec!["a/f".into(), "f".into()], after));
    scratch.undo("2");
    scratch.undo("1");
    assert_eq!(scratch.tree(), before);
}

#[test]
fn git_data_is_kept_where_a_call_can_write_it_and_left_to_the_person_elsewhere() {
    let scratch = Scratch::new();
    scratch.sh("mkdir -p .git/objects; echo first > .git/objects/1; echo 1 > .git/HEAD");
    scratch.call("protected", "echo second > .git/objects/2; echo 2 > .git/HEAD");
    assert_eq!(scratch.changes("protected"), []);

    let (before, mut held) = (scratch.tree(), scratch.hold());
    held.begin_unprotected("open", Observer::NONE).unwrap();
    scratch.sh("rm .git/objects/*");
    held.finish(Observer::NONE).unwrap();
    drop(held);
    assert_eq!((scratch.undo("open").restored, scratch.tree()), (vec![".git".into()], before));
}

#[test]
fn a_repository_that_the_person_went_on_with_is_not_half_undone() {
    let scratch = Scratch::new();
    scratch.call("t", "mkdir -p .git/objects; echo first > .git/objects/1; echo 1 > .git/HEAD");
    scratch.sh("echo second > .git/objects/2; echo 2 > .git/HEAD");
    let committed = scratch.tree();
    assert_eq!(scratch.changes("t"), [(Created, ".git".into())]);
    assert_eq!((scratch.undo("t").conflicts, scratch.tree()), (vec![".git".into()], committed));
}

#[test]
fn tags_come_back_and_those_added_since_stay() {
    let scratch = Scratch::new();
    scratch.sh("mkdir docs; echo 1 | tee docs/gone edited untagged > /dev/null");
    let tag = |path: &str| xattr::get(scratch.root.join(path), "user.tags").unwrap();
    let set_tag = |path: &str| xattr::set(scratch.root.join(path), "user.tags", path.as_bytes()).unwrap();
    ["docs", "docs/gone", "untagged"].into_iter().for_each(set_tag);
    let mut held = scratch.hold();
    held.begin("t", Observer::NONE).unwrap();
    scratch.sh("rm -r docs; echo 2 > edited");
    xattr::remove(scratch.root.join("untagged"), "user.tags").unwrap();
    held.finish(Observer::NONE).unwrap();
    drop(held);
    set_tag("edited");
    assert_eq!(scratch.undo("t").restored, ["docs/gone", "edited", "untagged"]);
    for path in ["docs", "docs/gone", "edited", "untagged"] {
        assert_eq!(tag(path), Some(path.into()), "{path}");
    }
}

#[test]
fn hard_links_are_joined_again_and_one_that_leads_outside_is_protected() {
    let scratch = Scratch::new();
    scratch.sh("echo 1 > a; ln a b; echo 2 > c; ln c d; echo 3 > shared; ln shared ../backup");
    let guards = scratch.call("t", "echo more >> a; rm d");
    let uncovered = guards.uncovered(Path::new("")).first;
    assert_eq!(
        uncovered.iter().map(|file| (&*file.path, file.why)).collect::<Vec<_>>(),
        [("shared", NoCopy::LinkedOutside)]
    );
    scratch.undo("t");
    let inode = |path: &str| scratch.root.join(path).metadata().unwrap().ino();
    assert_eq!((inode("a"), inode("c"), scratch.read("b")), (inode("b"), inode("d"), "1\n".into()));
    assert_eq!(scratch.hold().begin_file("u", Path::new("shared")).unwrap().protected(9), [Path::new("shared")]);
}

#[test]
fn a_folder_and_one_inside_it_are_held_in_turn() {
    let scratch = Scratch::new();
    scratch.sh("mkdir -p one/deep other");
    let hold = |path: &str| scratch.store.hold(&Folder::open(&scratch.root.join(path)).unwrap()).unwrap();
    let mut one = hold("one").unwrap();
    assert_eq!(["", "one", "one/deep", "other"].map(|path| hold(path).is_some()), [false, false, false, true]);
    let job = one.watch_job("t").unwrap();
    drop(one);
    assert_eq!(["", "one", "one/deep", "other"].map(|path| hold(path).is_some()), [false, true, false, true]);
    drop(job);
    assert!(hold("").is_some());
}

#[test]
fn a_crashed_call_is_finished_in_its_own_folder_wherever_that_is() {
    let mut scratch = Scratch::new();
    scratch.sh("echo thesis > a");
    scratch.crash_in("t", "rm a");
    let renamed = scratch.root.with_file_name("renamed");
    fs::rename(&scratch.root, &renamed).unwrap();
    fs::create_dir(&scratch.root).unwrap();
    scratch.sh("echo stranger > b");
    drop(scratch.hold());
    assert_eq!(scratch.changes("t"), []);
    scratch.root = renamed;
    assert_eq!(scratch.undo("t").restored, ["a"]);
}

#[test]
fn a_damaged_record_holds_up_only_its_own_task() {
    let scratch = Scratch::new();
    scratch.call("1", "echo 1 > a");
    scratch.call("2", "echo 2 > b");
    scratch.sql("UPDATE changes SET record = x'ff' WHERE task = '1'; UPDATE files SET entry = x'ff'");
    scratch.store.collect(kalfa_undo::Keep::Everything, Observer::NONE).unwrap();
    assert!(scratch.store.changes("1", 9).unwrap_err().is_damage());
    scratch.call("3", "true");
    assert_eq!(scratch.undo("2").restored, ["b"]);
}

#[test]
fn a_save_during_a_long_command_or_a_job_outlasts_later_calls() {
    for has_job in [false, true] {
        let scratch = Scratch::new();
        scratch.sh("echo old > a");
        if has_job {
            let mut held = scratch.hold();
            held.begin("t", Observer::NONE).unwrap();
            let _job = held.watch_job("t").unwrap();
            held.finish(Observer::NONE).unwrap();
            for script in ["echo mine > a", "chmod +x a", "echo job > a"] {
                scratch.sh(script);
                held.catch_up(Observer::NONE).unwrap();
            }
        } else {
            scratch.call("t", "echo mine > a; sleep 1");
            scratch.call("t", "chmod +x a");
            scratch.call("t", "echo task > a");
        }
        scratch.undo("t");
        assert_eq!(scratch.read("a"), "old\n");
        scratch.restore("t", Direction::Undo, Resolution::Restore);
        assert_eq!(scratch.read("a"), "mine\n");
    }
}

#[test]
fn a_chunk_that_was_overwritten_is_made_again() {
    let scratch = Scratch::new();
    scratch.sh(&noise("film", 3));
    let before = scratch.tree();
    tick();
    scratch.call("first", "true");
    for chunk in fs::read_dir(scratch.store.path.join("blobs")).unwrap().flatten() {
        fs::write(chunk.path(), vec![0; chunk.metadata().unwrap().len() as usize]).unwrap();
    }
    scratch.call("t", "rm film");
    scratch.undo("t");
    assert_eq!(scratch.tree(), before);
}

#[test]
fn a_repository_that_was_added_to_since_is_a_conflict() {
    for (at_first, script) in [
        ("true", "mkdir -p q/.git/refs; echo x > q/.git/HEAD"),
        ("mkdir -p p/.git/refs; echo x > p/.git/HEAD", "mv p q"),
    ] {
        let scratch = Scratch::new();
        scratch.sh(at_first);
        scratch.call("t", script);
        scratch.sh("echo commit > q/.git/refs/main");
        assert!(!scratch.undo("t").conflicts.is_empty());
        assert!(scratch.exists("q/.git/HEAD") && !scratch.exists("p/.git/HEAD"));
    }
}

#[test]
fn a_move_that_was_more_than_a_move_leaves_no_twin_either() {
    for script in ["mv a b; echo more >> b", "mv a taken; mv taken b"] {
        let scratch = Scratch::new();
        scratch.sh(if script.contains("taken") { "echo a > a; echo b > b" } else { "echo a > a" });
        let at_first = scratch.tree();
        scratch.call("first", script);
        scratch.call("second", "mv b c");
        let at_last = scratch.tree();
        assert_eq!((scratch.undo("first").conflicts, scratch.tree()), (vec!["a".into(), "b".into()], at_last));
        scratch.undo("second");
        scratch.undo("first");
        assert_eq!(scratch.tree(), at_first);
    }
}

fn with_files_beyond_the_quota(script: &str) -> Scratch {
    let mut scratch = Scratch::new();
    scratch.store.limits.quota = 1_000_000;
    scratch.sh(&format!("{} {} {script}", noise("a", 2), noise("b", 3)));
    tick();
    scratch
}

#[test]
fn moves_without_a_copy_that_wait_for_each_other_are_undone() {
    let tangles = [
        ("true", "mv a t; mv b a; mv t b"),
        ("true", "mv a t; mkdir a; mv t a/a"),
        ("mkdir c; mv a c/c", "mv c/c t; rmdir c; mv t c"),
    ];
    for (at_first, script) in tangles {
        let scratch = with_files_beyond_the_quota(at_first);
        let before = scratch.tree();
        scratch.call("t", script);
        let after = scratch.tree();
        assert_eq!((scratch.undo("t").failure, scratch.tree() == before), (None, true), "{script}");
        assert_eq!((scratch.redo("t").failure, scratch.tree() == after), (None, true), "{script}");
    }
}

#[test]
fn a_move_without_a_copy_can_still_be_undone_once_the_way_is_clear() {
    let scratch = with_files_beyond_the_quota("true");
    let before = scratch.tree();
    scratch.call("first", "mv a c");
    scratch.call("second", "mv c d");
    assert!(!scratch.restore("first", Direction::Undo, Resolution::RemoveForGood).conflicts.is_empty());
    scratch.undo("second");
    scratch.sh("echo new > a");
    assert!(!scratch.undo("first").conflicts.is_empty());
    scratch.restore("first", Direction::Undo, Resolution::RemoveForGood);
    assert!(scratch.tree() == before);
    scratch.redo("first");
    assert_eq!(scratch.read("a"), "new\n");
}
