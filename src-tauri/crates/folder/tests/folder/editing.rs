use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use kalfa_folder::{Edit, FileError, Span};

use crate::{Scratch, never};

fn edited(before: &[u8], old_text: &str, new_text: &str) -> Result<Vec<u8>, FileError> {
    let scratch = Scratch::new();
    let result = scratch.folder.edit(&scratch.put("f", before), &Edit { old_text, new_text, replace_all: false }, None);
    assert!(result.is_ok() || scratch.get("f") == before);
    result.map(|_| scratch.get("f"))
}

#[test]
fn an_edit_changes_only_its_own_bytes_in_every_encoding_and_line_end() {
    let encodings: [fn(&str) -> Vec<u8>; 5] = [
        |text| text.into(),
        |text| format!("\u{feff}{text}").into(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect(),
        |text| encoding_rs::WINDOWS_1254.encode(text).0.into(),
    ];
    let mut random = fastrand::Rng::with_seed(11);
    for _ in 0..100 {
        let (encode, end) = (random.choice(encodings).unwrap(), random.choice(["\n", "\r\n", "\r"]).unwrap());
        let mut filler = || -> String {
            (0..random.usize(..12))
                .map(|_| random.choice(["ışık ", "öğle ", "\t", ".\r\n", ".\n", "“söz” "]).unwrap())
                .collect()
        };
        let (head, tail) = (filler(), filler());
        let file = |middle: &str| encode(&format!("{head}{}{tail}", middle.replace('\n', end)));
        let (old, new) = ("<başlık\nşöyle>", "<yeni\nbaşlık\n$1>");
        assert_eq!(edited(&file(old), old, new).unwrap(), file(new));
    }
}

#[test]
fn an_edit_that_cannot_be_exact_is_refused() {
    assert!(matches!(edited(b"aaa", "aa", "b"), Err(FileError::ManyMatches { .. })));
    assert!(matches!(edited(b"k\xfd\xfe g\xfcn\xfc", "g", "→"), Err(FileError::Unencodable { character: '→', .. })));
    assert!(matches!(edited(b"\xef\xbb\xbfa\xff", "a", "b"), Err(FileError::Undecodable { .. })));
    assert!(matches!(edited(b"a\0b", "a", "b"), Err(FileError::Binary)));
}

#[test]
fn a_near_miss_shows_the_real_lines() {
    let result =
        edited("one\nif ready:\n\tsay(“hello there”)\nend\n".as_bytes(), "if ready:\n    say(\"hello there\")", "");
    let Err(FileError::NoMatch { closest }) = result else { panic!("{result:?}") };
    assert_eq!(closest, [(2, "if ready:".to_owned()), (3, "\tsay(“hello there”)".to_owned())]);
}

#[test]
fn a_rewrite_keeps_bom_line_ends_and_mode_and_leaves_nothing_behind() {
    let scratch = Scratch::new();
    let file = scratch.put("run.bat", "\u{feff}old\r\n");
    fs::set_permissions(scratch.path("run.bat"), Permissions::from_mode(0o750)).unwrap();
    scratch.folder.write(&file, "a\nb\n", None).unwrap();
    assert_eq!(scratch.get("run.bat"), "\u{feff}a\r\nb\r\n".as_bytes());
    assert_eq!(scratch.path("run.bat").metadata().unwrap().permissions().mode() & 0o777, 0o750);
    assert_eq!(fs::read_dir(scratch.folder.root()).unwrap().count(), 1);
}

#[test]
fn a_file_that_changed_since_it_was_read_is_left_alone() {
    let scratch = Scratch::new();
    let file = scratch.put("f", "1");
    let seen = scratch.folder.read_page(&file, Span { first: 1, most: 9, budget: 999 }, &never).unwrap().hash;
    let written = scratch.folder.write(&file, "2", seen.as_deref()).unwrap();
    scratch.put("f", "3");
    assert!(matches!(scratch.folder.write(&file, "4", Some(&written.hash)), Err(FileError::Changed)));
    assert_eq!(scratch.get("f"), b"3");
}

#[test]
fn an_edit_keeps_tags_and_the_files_other_names_in_the_folder() {
    let scratch = Scratch::new();
    let file = scratch.put("a.txt", "n=1");
    scratch.put("copies/other", "");
    xattr::set(scratch.path("a.txt"), "user.tags", b"tax").unwrap();
    fs::hard_link(scratch.path("a.txt"), scratch.path("copies/b.txt")).unwrap();
    fs::hard_link(scratch.path("a.txt"), scratch.around.path().join("backup")).unwrap();
    scratch.folder.edit(&file, &Edit { old_text: "1", new_text: "2", replace_all: false }, None).unwrap();
    assert!(same_file::is_same_file(scratch.path("a.txt"), scratch.path("copies/b.txt")).unwrap());
    assert_eq!(xattr::get(scratch.path("a.txt"), "user.tags").unwrap().unwrap(), b"tax");
    assert_eq!((scratch.get("a.txt"), scratch.get("../backup")), (b"n=2".to_vec(), b"n=1".to_vec()));
}

#[test]
fn a_path_past_the_limit_is_refused_before_anything_is_made() {
    let scratch = Scratch::new();
    assert!(scratch.folder.locate(&("d/".repeat(100) + "a")).is_ok());
    for path in ["d/".repeat(20_000) + "a", format!("{}/", "d".repeat(200)).repeat(20) + "a"] {
        assert!(matches!(scratch.folder.locate(&path), Err(FileError::TooDeep)));
    }
}
