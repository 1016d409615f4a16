use std::fs;
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use kalfa_folder::{Change, Watcher};

use crate::Scratch;

fn watching(scratch: &Scratch, folders: &[&str]) -> (Watcher, Receiver<Change>) {
    let (sender, changes) = mpsc::channel();
    let watcher = Watcher::start(scratch.folder.root().to_owned(), move |change| drop(sender.send(change)));
    for name in folders {
        watcher.watch(&scratch.folder, &scratch.at(name), name);
    }
    (watcher, changes)
}

fn next(changes: &Receiver<Change>) -> Change {
    changes.recv_timeout(Duration::from_secs(30)).unwrap()
}

#[test]
fn a_change_is_reported_but_reads_and_node_modules_are_not() {
    let scratch = Scratch::new();
    for name in ["read/a", "written/a", "node_modules/pack/a"] {
        scratch.put(name, "");
    }
    let (_watcher, changes) = watching(&scratch, &["read", "written", "node_modules/pack"]);
    scratch.get("read/a");
    scratch.put("node_modules/pack/b", "");
    scratch.put("written/b", "");
    assert_eq!(next(&changes), Change::Folders(vec!["written".into()]));
}

#[test]
fn a_burst_becomes_a_few_reports() {
    let scratch = Scratch::new();
    scratch.put("last/a", "");
    let (_watcher, changes) = watching(&scratch, &["", "last"]);
    (0..500).for_each(|number| drop(scratch.put(&number.to_string(), "x")));
    scratch.put("last/b", "");
    let is_last = |change: &Change| matches!(change, Change::Folders(names) if names.contains(&"last".into()));
    assert!(std::iter::repeat_with(|| next(&changes)).take(50).any(|change| is_last(&change)));
}

#[test]
fn a_renamed_folder_is_lost_until_it_is_back() {
    let scratch = Scratch::new();
    let (_watcher, changes) = watching(&scratch, &[""]);
    let elsewhere = scratch.around.path().join("elsewhere");
    fs::rename(scratch.folder.root(), &elsewhere).unwrap();
    assert!(matches!(next(&changes), Change::Lost(_)));
    fs::rename(&elsewhere, scratch.folder.root()).unwrap();
    assert_eq!([next(&changes), next(&changes)], [Change::Back, Change::Folders(vec![String::new()])]);
}

/// A user namespace has limits of its own, so these are really hit and nothing else is affected.
#[test]
#[cfg(target_os = "linux")]
fn changes_are_still_reported_at_the_systems_limits() {
    for limit in ["max_inotify_watches", "max_inotify_instances"] {
        let script = format!("echo 0 > /proc/sys/user/{limit} && exec \"$0\" a_change_is_reported");
        let run = std::process::Command::new("unshare")
            .args(["-Ur", "sh", "-c", &script])
            .arg(std::env::current_exe().unwrap())
            .output()
            .unwrap();
        assert!(String::from_utf8_lossy(&run.stdout).contains("ok. 1 passed"), "{run:?}");
    }
}
