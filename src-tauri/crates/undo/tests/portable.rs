//! Needs no shell, so it runs on every system.

use std::fs;

use kalfa_folder::Folder;
use kalfa_protocol::Direction;
use kalfa_undo::{Limits, Observer, Selection, Store};

#[test]
fn changed_moved_and_read_only_files_come_back_with_their_times() {
    let top = tempfile::tempdir().unwrap();
    let at = |path: &str| top.path().join("folder").join(path);
    let store = Store { path: top.path().join("store"), limits: Limits { keep_free: 0, ..Limits::default() } };
    fs::create_dir_all(at("Faturalar/boş")).unwrap();
    let files = [("Faturalar/İzmir.txt", vec![1; 10]), ("large.bin", vec![2; 2 << 20]), ("locked.txt", vec![3])];
    files.iter().for_each(|(path, content)| fs::write(at(path), content).unwrap());
    let mut permissions = fs::metadata(at("locked.txt")).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(at("locked.txt"), permissions).unwrap();
    let state = |path: &str| {
        let found = fs::metadata(at(path)).unwrap();
        (fs::read(at(path)).unwrap(), found.modified().unwrap(), found.permissions().readonly())
    };
    let before = files.each_ref().map(|(path, _)| state(path));

    let mut held = store.hold(&Folder::open(&at("")).unwrap()).unwrap().unwrap();
    held.begin("task", Observer::NONE).unwrap();
    fs::rename(at("Faturalar"), at("Invoices")).unwrap();
    fs::write(at("large.bin"), "short").unwrap();
    // Wine can't remove a read-only file.
    fs::set_permissions(at("locked.txt"), fs::metadata(at("large.bin")).unwrap().permissions()).unwrap();
    fs::remove_file(at("locked.txt")).unwrap();
    fs::create_dir_all(at("node_modules/a")).unwrap();
    held.finish(Observer::NONE).unwrap();
    held.restore(&Selection { task: "task", direction: Direction::Undo, only: None }, &[]).unwrap();

    assert!(files.each_ref().map(|(path, _)| state(path)) == before);
    assert_eq!(["Faturalar/boş", "Invoices", "node_modules"].map(|path| at(path).exists()), [true, false, false]);
}

#[test]
fn names_that_only_changed_their_case_get_it_back() {
    let top = tempfile::tempdir().unwrap();
    let at = |path: &str| top.path().join("folder").join(path);
    let store = Store { path: top.path().join("store"), limits: Limits { keep_free: 0, ..Limits::default() } };
    fs::create_dir_all(at("scans/empty")).unwrap();
    ["report.txt", "scans/a.txt"].iter().for_each(|path| fs::write(at(path), path).unwrap());
    let mut held = store.hold(&Folder::open(&at("")).unwrap()).unwrap().unwrap();
    held.begin("task", Observer::NONE).unwrap();
    for (from, to) in [("report.txt", "x"), ("x", "Report.txt"), ("scans", "x"), ("x", "Scans")] {
        fs::rename(at(from), at(to)).unwrap();
    }
    held.finish(Observer::NONE).unwrap();

    for (direction, names) in [(Direction::Undo, ["report.txt", "scans"]), (Direction::Redo, ["Report.txt", "Scans"])] {
        let restored = held.restore(&Selection { task: "task", direction, only: None }, &[]).unwrap();
        assert!(restored.failed.is_empty() && restored.conflicts.is_empty(), "{restored:?}");
        let mut found: Vec<_> = fs::read_dir(at("")).unwrap().map(|entry| entry.unwrap().file_name()).collect();
        found.sort();
        assert_eq!(found, names);
        assert_eq!(fs::read_to_string(at(names[0])).unwrap(), "report.txt");
        assert_eq!(fs::read_to_string(at(names[1]).join("a.txt")).unwrap(), "scans/a.txt");
        assert!(at(names[1]).join("empty").is_dir());
    }
}
