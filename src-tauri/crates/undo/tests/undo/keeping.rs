//! Where the person's work and a task's meet.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use kalfa_folder::Folder;
use kalfa_protocol::ChangeKind::{Created, Modified};
use kalfa_protocol::{Direction, Doubt, NoCopy, Resolution};
use kalfa_undo::{Observer, Selection};

use crate::{Scratch, tick};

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
