use std::fs;
use std::path::Path;

use kalfa_protocol::{Direction, NoCopy};
use kalfa_undo::{Error, Keep, Observer, Selection};

use crate::Scratch;

fn noise(name: &str, megabytes: u32) -> String {
    format!("head -c {megabytes}000000 /dev/urandom > {name};")
}

#[test]
fn small_files_are_covered_first_and_the_rest_is_named() {
    let mut scratch = Scratch::new();
    (scratch.store.limits.quota, scratch.store.limits.largest_file) = (5_000_000, 4_000_000);
    scratch.sh(&[noise("a", 1), noise("b", 2), noise("c", 3), noise("d", 5)].concat());
    let surveyed = scratch.hold().survey(Observer::NONE).unwrap();
    let coverage = scratch.hold().refresh(Observer::NONE).unwrap();
    let uncovered: Vec<_> = coverage.uncovered.first.iter().map(|file| (&*file.path, file.why)).collect();
    assert_eq!((coverage.files, uncovered), (2, vec![("c", NoCopy::NoRoom), ("d", NoCopy::TooLarge)]));
    assert_eq!(surveyed, coverage);
}

#[test]
fn the_disks_last_space_is_left_alone() {
    let mut scratch = Scratch::new();
    scratch.store.limits.keep_free = u64::MAX;
    scratch.sh("mkdir -p a/b c; echo 1 | tee a/b/1 a/b/2 c/3 c/4 > /dev/null");
    let guards = scratch.call("t", "echo new > note");
    assert_eq!([3, 2, 1].map(|most| guards.protected(most).len()), [3, 2, 1]);
    assert_eq!(guards.protected(2), ["a", "c"].map(Path::new));
    assert_eq!(scratch.undo("t").restored, ["note"]);
}

#[test]
fn the_oldest_task_loses_its_undo_first_and_a_move_costs_none() {
    let mut scratch = Scratch::new();
    scratch.store.limits.quota = 7_500_000;
    for task in ["1", "2", "3", "4"] {
        scratch.sh(&noise("a", 2));
        scratch.call(task, "rm a");
    }
    scratch.sh(&noise("b", 1));
    scratch.call("5", "mv b c");
    assert_eq!(
        ["1", "2", "3", "4"].map(|task| scratch.store.changes(task, 0).unwrap().expired),
        [true, false, false, false]
    );
    assert!(scratch.store.space().unwrap().used <= 7_500_000);
    let selection = Selection { task: "1", direction: Direction::Undo, only: None };
    assert!(matches!(scratch.hold().restore(&selection, &[]), Err(Error::Expired)));
    assert_eq!(scratch.undo("2").restored, ["a"]);
}

#[test]
fn freeing_space_keeps_what_it_says() {
    let scratch = Scratch::new();
    scratch.sh(&[noise("deleted", 1), noise("kept", 2), noise("edited", 4)].concat());
    scratch.call("t", "rm deleted");
    scratch.sh("echo > edited");
    scratch.hold().refresh(Observer::NONE).unwrap();
    let megabytes_after = |keep| {
        scratch.store.collect(keep, Observer::NONE).unwrap();
        let files = fs::read_dir(scratch.store.path.join("blobs")).unwrap();
        files.map(|file| file.unwrap().metadata().unwrap().len()).sum::<u64>() / 1_000_000
    };
    assert_eq!([Keep::Everything, Keep::Tasks].map(megabytes_after), [3, 1]);
    assert_eq!(scratch.undo("t").restored, ["deleted"]);
    assert_eq!(megabytes_after(Keep::Within(0)), 0);
}

#[test]
fn a_file_without_a_copy_moves_back_and_is_never_the_price_of_an_undo() {
    let mut scratch = Scratch::new();
    scratch.store.limits.largest_file = 3;
    scratch.sh("mkdir films; echo footage > films/a; echo footage > b");
    let before = scratch.tree();
    scratch.call("move", "mv films archive; echo rendered > new");
    scratch.undo("move");
    assert_eq!(scratch.tree(), before);

    scratch.call("convert", "cat b > b.small; rm b");
    let restored = scratch.undo("convert");
    assert_eq!((restored.skipped, restored.conflicts), (vec!["b".to_owned()], vec!["b.small".to_owned()]));
}

#[test]
fn a_damaged_copy_replaces_nothing() {
    let scratch = Scratch::new();
    scratch.sh(&noise("a", 1));
    scratch.call("t", "echo new > a");
    scratch.sh("printf damage | dd of=$(ls ../store/blobs/*) seek=5000 bs=1 conv=notrunc status=none");
    assert_eq!((scratch.undo("t").failed, scratch.read("a")), (vec!["a".to_owned()], "new\n".to_owned()));
}

#[test]
fn a_stop_or_too_many_files_ends_a_snapshot() {
    let mut scratch = Scratch::new();
    scratch.sh("touch a b c");
    assert!(matches!(scratch.hold().refresh(Observer { stop: &|| true, ..Observer::NONE }), Err(Error::Stopped)));
    scratch.store.limits.most_files = 2;
    assert!(matches!(scratch.hold().refresh(Observer::NONE), Err(Error::TooManyFiles)));
}
