use std::fs;
use std::path::Path;

use kalfa_protocol::ChangeKind::{Created, Deleted, Modified, Moved};
use kalfa_protocol::{Comparison, Direction, Effect, LineKind, Resolution};
use kalfa_undo::Selection;

use crate::{Scratch, ran_unprivileged};

#[test]
fn changes_are_named_as_a_person_would() {
    let scratch = Scratch::new();
    scratch
        .sh("mkdir old; echo 1 > old/a; echo 1 > old/b; echo 2 > edited; echo 3 > touched; touch -d 2020-01-01 blank");
    scratch.call(
        "t",
        "mv old new; echo 4 >> edited; touch touched; rm blank; touch other; mkdir empty; echo > brief; rm brief",
    );
    let expected = [
        (Deleted, "blank"),
        (Modified, "edited"),
        (Created, "empty"),
        (Moved, "new/a"),
        (Moved, "new/b"),
        (Created, "other"),
    ];
    assert_eq!(scratch.changes("t"), expected.map(|(kind, path)| (kind, path.to_owned())));
    let list = scratch.store.changes("t", 9).unwrap().list;
    assert_eq!((list[1].lines, list[3].from.as_deref()), (Some((1, 0)), Some("old/a")));
}

#[test]
fn a_conflict_is_kept_restored_or_both_and_never_lost() {
    let scratch = Scratch::new();
    scratch.sh("echo old > a.txt");
    scratch.call("t", "echo task > a.txt");
    scratch.sh("echo mine > a.txt");
    assert_eq!((scratch.undo("t").conflicts, scratch.read("a.txt")), (vec!["a.txt".into()], "mine\n".into()));

    scratch.restore("t", Direction::Undo, Resolution::Restore);
    assert_eq!(scratch.read("a.txt"), "old\n");
    scratch.redo("t");
    assert_eq!(scratch.read("a.txt"), "mine\n");

    scratch.sh("echo newer > a.txt; echo first > 'a (mine).txt'");
    scratch.restore("t", Direction::Undo, Resolution::KeepBoth);
    assert_eq!(
        ["a.txt", "a (mine).txt", "a (mine 2).txt"].map(|path| scratch.read(path)),
        ["old\n", "first\n", "newer\n"]
    );
}

#[test]
fn an_edit_between_two_calls_is_the_first_stop_of_an_undo() {
    let scratch = Scratch::new();
    scratch.sh("echo old > a");
    scratch.call("t", "echo task > a");
    scratch.sh("echo mine > a");
    scratch.call("t", "rm a");
    scratch.undo("t");
    assert_eq!(scratch.read("a"), "mine\n");
    assert_eq!(scratch.undo("t").conflicts, ["a"]);
    scratch.restore("t", Direction::Undo, Resolution::Restore);
    assert_eq!(scratch.read("a"), "old\n");
}

#[test]
fn one_change_is_undone_with_its_folders_and_no_more() {
    let scratch = Scratch::new();
    scratch.sh("mkdir -m 750 old; echo 1 > old/a; echo 2 > old/b");
    scratch.call("t", "mkdir new; mv old/a new; rm -r old");
    let moved = scratch.store.changes("t", 9).unwrap().list.into_iter().find(|change| change.kind == Moved).unwrap();
    let selection = Selection { task: "t", direction: Direction::Undo, only: Some(moved.id) };
    let steps = scratch.hold().preview(&selection).unwrap();
    assert_eq!(steps.iter().map(|step| (&*step.path, step.effect)).collect::<Vec<_>>(), [("old/a", Effect::Move)]);
    scratch.hold().restore(&selection, &[]).unwrap();
    let tree = scratch.tree();
    assert_eq!(tree.keys().collect::<Vec<_>>(), ["", "old", "old/a"].map(Path::new));
    assert_eq!((tree[Path::new("old")].0 & 0o777, scratch.store.changes("t", 0).unwrap().undone), (0o750, 1));
}

#[test]
fn a_restore_never_writes_through_a_link_or_removes_the_persons_files() {
    let scratch = Scratch::new();
    scratch.sh("mkdir docs ../outside; echo 1 > docs/a");
    scratch.call("t", "rm docs/a; mkdir made; echo 2 > made/b");
    scratch.sh("rmdir docs; ln -s ../outside docs; echo mine > made/c");
    let restored = scratch.undo("t");
    assert_eq!((restored.restored, restored.conflicts), (vec!["made/b".to_owned()], vec!["docs/a".to_owned()]));
    assert_eq!(
        (fs::read_dir(scratch.root.join("../outside")).unwrap().count(), scratch.read("made/c")),
        (0, "mine\n".into())
    );
}

#[test]
fn folders_that_programs_made_are_listed_whole_and_kept_file_by_file() {
    let scratch = Scratch::new();
    scratch.sh("mkdir -p node_modules/x report; seq 30 | split -l 1 - node_modules/x/; touch report/pyvenv.cfg; echo a > report/a");
    let before = scratch.tree();
    scratch.call("t", "rm node_modules/x/* report/a; mkdir -p env/lib; touch env/pyvenv.cfg; echo b > env/lib/b");
    let after = scratch.tree();
    let expected = [(Created, "env"), (Modified, "node_modules"), (Deleted, "report/a")];
    assert_eq!(scratch.changes("t"), expected.map(|(kind, path)| (kind, path.to_owned())));
    assert_eq!(
        (scratch.undo("t").restored, scratch.tree()),
        (expected.map(|(_, path)| path.to_owned()).into(), before)
    );
    scratch.redo("t");
    assert_eq!(scratch.tree(), after);
}

#[test]
fn a_repository_moves_back_with_its_folder() {
    let scratch = Scratch::new();
    scratch.sh("mkdir -p site/.git; echo ref > site/.git/HEAD; echo 1 > site/index.html");
    let before = scratch.tree();
    assert_eq!(scratch.call("t", "mv site shop").git, [Path::new("site/.git")]);
    assert_eq!(scratch.changes("t"), [(Moved, "shop/.git".into()), (Moved, "shop/index.html".into())]);
    let after = scratch.tree();
    scratch.undo("t");
    assert_eq!(scratch.tree(), before);
    scratch.redo("t");
    assert_eq!(scratch.tree(), after);
}

#[test]
fn what_a_task_locked_comes_back_and_what_was_locked_is_protected() {
    if ran_unprivileged("restoring::what_a_task_locked_comes_back_and_what_was_locked_is_protected") {
        return;
    }
    let scratch = Scratch::new();
    scratch.sh("mkdir docs vault; echo 1 > docs/a; echo 2 > b; echo 3 > secret; mkfifo pipe; chmod 0 vault secret");
    let before = scratch.tree();
    let guards = scratch.call("t", "echo 4 > b; echo 5 > docs/c; rm pipe; chmod 0 docs/a docs b .");
    assert_eq!(guards.protected(9), ["secret", "vault"].map(Path::new));
    let after = scratch.tree();
    scratch.undo("t");
    assert_eq!(scratch.tree(), before);
    scratch.redo("t");
    assert_eq!(scratch.tree(), after);
}

#[test]
fn a_crashed_call_is_recorded_and_later_work_is_a_conflict() {
    let scratch = Scratch::new();
    scratch.sh("echo 1 > a");
    scratch.crash_in("t", "rm a");
    scratch.sh("echo mine > b");
    let restored = scratch.undo("t");
    assert_eq!((restored.restored, restored.conflicts), (vec!["a".to_owned()], vec!["b".to_owned()]));
}

#[test]
fn a_comparison_marks_the_changed_words_in_any_encoding() {
    let scratch = Scratch::new();
    scratch.sh(r"printf '\xff\xfeS\0 \0002\0000\0 \0T\0L\0\n\0' > menu");
    scratch.call("t", "echo S 25 TL > menu");
    let id = scratch.store.changes("t", 1).unwrap().list[0].id;
    let Comparison::Lines { lines, .. } = scratch.store.compare("t", id, |_, _| None).unwrap() else { panic!() };
    let marked =
        lines.iter().flat_map(|line| line.parts.iter().filter(|part| part.0).map(|part| (line.kind, &*part.1)));
    assert_eq!(marked.collect::<Vec<_>>(), [(LineKind::Removed, "20"), (LineKind::Added, "25")]);
}
