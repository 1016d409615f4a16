use std::fs;
use std::os::unix::fs::symlink;

use kalfa_folder::FileError;
use kalfa_folder::Span;

use crate::{Scratch, never};

#[test]
fn no_spelling_of_a_path_leads_outside() {
    let scratch = Scratch::new();
    symlink(scratch.around.path(), scratch.path("up")).unwrap();
    symlink("../absent", scratch.path("dangling")).unwrap();
    let sibling = format!("{}-2/a", scratch.folder.root().display());
    for path in ["..", "a/../../b", "up/a", "dangling", "/etc/hosts", "~/a", &sibling] {
        assert!(matches!(scratch.folder.locate(path), Err(FileError::Outside)), "{path}");
    }
}

#[test]
fn a_folder_swapped_for_a_link_after_locating_is_still_confined() {
    let scratch = Scratch::new();
    let file = scratch.put("sub/note.txt", "inside");
    fs::write(scratch.around.path().join("note.txt"), "outside").unwrap();
    fs::remove_dir_all(scratch.path("sub")).unwrap();
    symlink("..", scratch.path("sub")).unwrap();
    assert!(scratch.folder.read_page(&file, Span { first: 1, most: 9, budget: 999 }, &never).is_err());
    assert!(scratch.folder.write(&file, "x", None).is_err());
    assert_eq!(fs::read(scratch.around.path().join("note.txt")).unwrap(), b"outside");
}

#[test]
fn links_that_stay_inside_are_followed_even_when_absolute() {
    let scratch = Scratch::new();
    let file = scratch.put("docs/a.txt", "");
    symlink(scratch.path("docs"), scratch.path("shortcut")).unwrap();
    symlink("circle", scratch.path("circle")).unwrap();
    assert_eq!(scratch.at("./shortcut/a.txt"), file);
    assert!(matches!(scratch.folder.locate("circle"), Err(FileError::Io(_))));
}

#[test]
fn a_name_is_found_in_any_normal_form_and_with_any_space() {
    let scratch = Scratch::new();
    let file = scratch.put("go\u{308}z/9.41\u{202f}PM.png", "");
    assert_eq!(scratch.at("göz/9.41 PM.png"), file);
    let curly = scratch.put("Ankara’daki.txt", "");
    assert_eq!(scratch.at("Ankara'daki.txt"), curly);
}

#[test]
fn git_data_is_read_only_under_every_name() {
    let scratch = Scratch::new();
    scratch.put("lib/.git/config", "");
    scratch.put("store/config", "");
    scratch.put(".git", "gitdir: store\n");
    symlink("lib/.git", scratch.path("alias")).unwrap();
    for path in [".git", "store/config", "alias/config", "new/.GIT/hooks/x"] {
        assert!(matches!(scratch.folder.write(&scratch.at(path), "x", None), Err(FileError::GitData)), "{path}");
    }
    let found: Vec<_> =
        scratch.folder.git_data(&[".git".into(), "lib/.git".into()]).iter().map(ToString::to_string).collect();
    assert_eq!(found, [".git", "store", "lib/.git"]);
}

#[test]
fn a_folder_that_was_replaced_fails_its_check() {
    let scratch = Scratch::new();
    assert!(scratch.folder.check().is_ok());
    fs::rename(scratch.path(""), scratch.around.path().join("renamed")).unwrap();
    fs::create_dir(scratch.folder.root()).unwrap();
    assert!(scratch.folder.check().is_err());
}
