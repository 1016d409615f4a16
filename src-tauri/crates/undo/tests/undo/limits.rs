use std::fs;
use std::path::Path;

use kalfa_protocol::{Direction, Doubt, Effect, NoCopy, Problem, Resolution};
use kalfa_undo::{Error, Keep, Observer, Selection};

use crate::{Scratch, noise};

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
    assert_eq!(scratch.undo("t").conflicts, ["note"]);
    assert_eq!(scratch.restore("t", Direction::Undo, Resolution::RemoveForGood).restored, ["note"]);
}

#[test]
fn only_old_tasks_lose_their_undo_and_only_for_a_change() {
    let mut scratch = Scratch::new();
    scratch.store.limits.quota = 7_500_000;
    let expired = || ["1", "2", "3"].map(|task| scratch.store.changes(task, 0).unwrap().expired);
    for task in ["1", "2", "3"] {
        scratch.sh(&noise("a", 2));
        scratch.call(task, "rm a");
    }
    scratch.sh(&noise("b", 2));
    assert_eq!((scratch.call("4", "true").protected(9), expired()), (vec!["b".into()], [false; 3]));

    scratch.sql("UPDATE tasks SET used_at = used_at - 31 * 86400000 WHERE id != '4'");
    assert_eq!((scratch.hold().refresh(Observer::NONE).unwrap().uncovered.count, expired()), (1, [false; 3]));
    assert!(scratch.call("5", "mv b c").protected(9).is_empty());
    assert_eq!(expired(), [true, false, false]);
    assert!(scratch.store.space().unwrap().used <= 7_500_000);
    let selection = Selection { task: "1", direction: Direction::Undo, only: None };
    assert!(matches!(scratch.hold().restore(&selection, &[]), Err(Error::Expired)));
    assert_eq!(scratch.undo("2").restored, ["a"]);
}

#[test]
fn files_beyond_the_quota_move_back_and_forth_and_are_listed_as_moved() {
    for resolution in [Resolution::KeepMine, Resolution::Restore] {
        let mut scratch = Scratch::new();
        scratch.store.limits.quota = 3_000_000;
        scratch.sh(&format!("mkdir photos; cd photos; {}", ["a", "b", "c", "d"].map(|name| noise(name, 1)).concat()));
        let before = scratch.tree();
        scratch.call("t", "mv photos archive");
        let after = scratch.tree();
        assert!(scratch.changes("t").iter().map(|change| change.0).eq([kalfa_protocol::ChangeKind::Moved; 4]));
        for (direction, expected) in [(Direction::Undo, &before), (Direction::Redo, &after), (Direction::Undo, &before)]
        {
            scratch.restore("t", direction, resolution);
            assert!(scratch.tree() == *expected);
        }
    }
}

#[test]
fn what_cannot_be_copied_goes_only_on_the_persons_word() {
    let mut scratch = Scratch::new();
    scratch.store.limits.largest_file = 5;
    scratch.sh("echo old > report");
    scratch.call("t", "echo footage > film; echo far longer > report");
    let steps = scratch.hold().preview(&Selection { task: "t", direction: Direction::Undo, only: None }).unwrap();
    let facts: Vec<_> = steps.iter().map(|step| (step.effect, step.conflict, step.doubt)).collect();
    assert_eq!(facts, [Effect::RemoveForGood, Effect::Replace].map(|effect| (effect, true, Some(Doubt::NoCopy))));
    assert_eq!(scratch.restore("t", Direction::Undo, Resolution::Restore).conflicts, ["film"]);
    assert_eq!(
        ["film", "report", "report (mine)"].map(|path| scratch.read(path)),
        ["footage\n", "old\n", "far longer\n"]
    );
    scratch.restore("t", Direction::Undo, Resolution::RemoveForGood);
    assert!(!scratch.exists("film"));
}

#[test]
fn versions_of_a_large_file_share_their_chunks_and_those_in_between_go() {
    let scratch = Scratch::new();
    scratch.sh(&noise("mail", 12));
    let before = scratch.tree();
    (0..6).for_each(|task| drop(scratch.call(&task.to_string(), "echo more >> mail")));
    assert!(scratch.store.space().unwrap().used < 12_000_000 + 7 * (2 << 20));
    (0..6).rev().for_each(|task| drop(scratch.undo(&task.to_string())));
    assert!(scratch.tree() == before);

    let scratch = Scratch::new();
    (0..12).for_each(|_| drop(scratch.call("t", &noise("render", 3))));
    assert!(scratch.store.space().unwrap().used < 14_000_000);
}

#[test]
fn a_copy_that_is_missing_or_cut_is_made_again_before_its_file_goes() {
    for harm in ["rm ../store/blobs/*", "truncate -s 100 ../store/blobs/*"] {
        let scratch = Scratch::new();
        scratch.sh(&format!("{} echo 1 > small", noise("large", 3)));
        crate::tick();
        let before = scratch.tree();
        scratch.call("look", "true");
        scratch.sh(harm);
        scratch.sql("DELETE FROM small_blobs");
        scratch.call("t", &format!("rm large small; {}", noise("made", 1)));
        let after = scratch.tree();
        scratch.undo("t");
        assert!(scratch.tree() == before);
        scratch.redo("t");
        scratch.sh(harm);
        assert_eq!(scratch.undo("t").failure.unwrap().problem, Problem::CopyLost);
        assert_eq!(scratch.store.changes("t", 0).unwrap().unrestorable, 1);
        scratch.redo("t");
        assert!(scratch.tree() == after);
    }
}

#[test]
fn a_draft_that_a_crash_left_in_the_store_is_cleared() {
    let scratch = Scratch::new();
    scratch.call("t", "echo cut > ../store/blobs/.tmpAbc123");
    drop(scratch.hold());
    assert_eq!(fs::read_dir(scratch.store.path.join("blobs")).unwrap().count(), 0);
}

#[test]
fn a_folder_beyond_the_deepest_level_is_named_and_holds_nothing_else_up() {
    let scratch = Scratch::new();
    scratch.call("t", "echo 1 > a; mkdir -p $(printf 'd/%.0s' $(seq 300))");
    let restored = scratch.undo("t");
    assert_eq!(
        (restored.restored, restored.failure.unwrap().problem),
        (vec!["a".into()], Problem::TooDeep { limit: 100 })
    );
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
    scratch.call("move", "mv films archive; echo 1 > new");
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
    scratch.sh("printf damage | dd of=$(ls ../store/blobs/* | head -1) seek=5000 bs=1 conv=notrunc status=none");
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
