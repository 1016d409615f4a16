//! Calls that look only where the system's events say.

use kalfa_protocol::ChangeKind::{Created, Deleted, Modified};
use kalfa_undo::{FolderLock, Observer};

use crate::{Scratch, tick};

fn following(script: &str) -> (Scratch, FolderLock) {
    let scratch = Scratch::new();
    scratch.sh(script);
    tick();
    let mut held = scratch.hold();
    held.follow_events("t").unwrap();
    (scratch, held)
}

fn run(scratch: &Scratch, held: &mut FolderLock, script: &str) {
    held.begin("t", Observer::NONE).unwrap();
    scratch.sh(script);
    held.finish(Observer::NONE).unwrap();
}

#[test]
fn a_change_without_an_event_is_found_at_the_end_and_undone() {
    let (scratch, mut held) = following("echo old > a; echo old > b");
    let before = scratch.read("a");
    run(&scratch, &mut held, "ln a ../outside; echo new > ../outside; rm ../outside; touch c");
    assert_eq!(scratch.changes("t"), [(Created, "c".into())], "the whole folder was looked at");
    scratch.sh("echo mine > b");
    held.conclude().unwrap();
    assert_eq!(scratch.changes("t"), [(Modified, "a".into()), (Created, "c".into())]);
    scratch.undo("t");
    assert_eq!((scratch.read("a"), scratch.read("b")), (before, "mine\n".into()));
}

#[test]
fn a_stop_in_the_next_call_keeps_the_last_look() {
    let (scratch, mut held) = following("echo old > a");
    run(&scratch, &mut held, "ln a ../outside; echo new > ../outside; rm ../outside");
    scratch.sh("echo mine > b");
    assert!(held.begin("t", Observer { stop: &|| true, ..Observer::NONE }).is_err());
    held.conclude().unwrap();
    assert_eq!(scratch.changes("t"), [(Modified, "a".into())]);
}

#[test]
fn a_write_through_a_link_in_the_folder_is_seen_at_once() {
    let through_b =
        ["", "rm b", "mv b c; rm c", "touch c; mv c b"].map(|then| format!("ln d/a b; echo new > b; {then}"));
    for script in through_b.iter().map(String::as_str).chain(["echo new > twin"]) {
        let (scratch, mut held) = following("mkdir d; echo old > d/a; echo old > d/z; ln d/z twin");
        run(&scratch, &mut held, script);
        let changed = if script.ends_with("twin") { "d/z" } else { "d/a" };
        assert!(scratch.changes("t").contains(&(Modified, changed.into())), "{script}");
    }
}

#[test]
fn folders_are_followed_when_they_are_made_moved_or_brought_in() {
    let (scratch, mut held) = following("mkdir -p old/deep ../away; echo 1 > old/deep/a; echo mine > ../away/b");
    run(&scratch, &mut held, "mv old new; mkdir -p made/deep");
    scratch.sh("mv ../away brought");
    run(&scratch, &mut held, "echo 2 > new/deep/a; echo 3 > made/deep/c; rm brought/b");
    let changes = scratch.changes("t");
    assert!(changes.contains(&(Created, "made/deep/c".into())) && changes.contains(&(Deleted, "brought/b".into())));
    held.conclude().unwrap();
    scratch.undo("t");
    assert_eq!((scratch.read("old/deep/a"), scratch.read("brought/b")), ("1\n".into(), "mine\n".into()));
    assert!(!scratch.exists("new") && !scratch.exists("made"));
}

#[test]
fn after_an_overflow_the_persons_changes_are_still_theirs() {
    let (scratch, mut held) = following("echo old > a; echo old > b; echo old > ../away");
    run(&scratch, &mut held, "touch c");
    tick();
    scratch.flood();
    scratch.sh("echo mine > a; rm b; mv ../away brought");
    run(&scratch, &mut held, "rm a");
    held.conclude().unwrap();
    assert_eq!(scratch.changes("t"), [(Deleted, "a".into()), (Created, "c".into())]);
    scratch.undo("t");
    assert_eq!(scratch.read("a"), "mine\n");
}
