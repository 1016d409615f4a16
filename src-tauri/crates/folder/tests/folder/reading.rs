use std::os::unix::net::UnixListener;

use kalfa_folder::{FileError, Place, Query, Span};
use kalfa_protocol::FileView;

use crate::{Scratch, never};

fn hits(scratch: &Scratch, pattern: &str, glob: Option<&str>) -> Vec<String> {
    let result = scratch
        .folder
        .search(&Place::default(), &Query::new(pattern, glob).unwrap(), 100, &mut |_| None, &never)
        .unwrap();
    result.hits.iter().map(|hit| format!("{}:{}:{}", hit.file, hit.line, hit.text)).collect()
}

#[test]
fn pages_follow_each_other_whatever_ends_the_lines() {
    let scratch = Scratch::new();
    let file = scratch.put("f", "a\r\n\r\nc\rd\ne");
    let first = scratch.folder.read_page(&file, Span { first: 1, most: 3, budget: 999 }, &never).unwrap();
    let second =
        scratch.folder.read_page(&file, Span { first: first.last_line, most: 3, budget: 999 }, &never).unwrap();
    assert_eq!((first.has_more, second.has_more, second.last_line), (true, false, 5));
    let lines: Vec<_> =
        first.lines.iter().chain(&second.lines).map(|(number, text)| format!("{number}{text}")).collect();
    assert_eq!(lines, ["1a", "2", "3c", "4d", "5e"]);
}

#[test]
fn a_huge_line_is_cut_and_searched_across_its_pieces() {
    let scratch = Scratch::new();
    let file = scratch.put("f", format!("x{}needle{}\nnext", "ü".repeat((2 << 20) - 2), "ü".repeat(9000)));
    let page = scratch.folder.read_page(&file, Span { first: 1, most: 9, budget: 40_000 }, &never).unwrap();
    assert_eq!((page.cut, page.lines[0].1.len(), page.lines[1].1.as_str()), (vec![1], 9999, "next"));
    let found = hits(&scratch, "needle", None);
    assert!(found.len() == 1 && found[0].contains("üneedleü") && found[0].len() < 500);
}

#[test]
fn only_a_pattern_with_capitals_minds_case() {
    let scratch = Scratch::new();
    scratch.put("f", "İNCİR\nILIK\nWIRE\nwire");
    assert_eq!(hits(&scratch, "inc[i]r|ılık", None), ["f:1:İNCİR", "f:2:ILIK"]);
    assert_eq!(hits(&scratch, r"wi\S+", None).len(), 2);
    assert_eq!(hits(&scratch, "WIRE", None), ["f:3:WIRE"]);
}

#[test]
fn search_passes_over_what_programs_made_and_what_is_not_text() {
    let scratch = Scratch::new();
    for name in ["a/b.MD", "c.txt", "node_modules/d.md", "env/pyvenv.cfg", ".git/e.md"] {
        scratch.put(name, "word");
    }
    scratch.put("f.md", "word\0");
    let _socket = UnixListener::bind(scratch.path("g.md")).unwrap();
    assert_eq!(hits(&scratch, "word", None), ["a/b.MD:1:word", "c.txt:1:word"]);
    assert_eq!(hits(&scratch, "word", Some("*.md")), ["a/b.MD:1:word"]);
    assert!(matches!(
        scratch.folder.read_page(&scratch.at("g.md"), Span { first: 1, most: 1, budget: 99 }, &never),
        Err(FileError::Special)
    ));
}

#[test]
fn an_overview_opens_only_the_subfolders_that_fit() {
    let scratch = Scratch::new();
    for name in ["big/1", "big/2", "big/3", "small/1", "top"] {
        scratch.put(name, "");
    }
    let overview = scratch.folder.overview(&Place::default(), 100, 5).unwrap();
    let names: Vec<_> = overview.entries.iter().map(|(place, _)| place.to_string()).collect();
    assert_eq!((overview.count, names.join(" ").as_str()), (3, "big small small/1 top"));
}

#[test]
fn the_viewer_goes_by_content() {
    let scratch = Scratch::new();
    let view = |name: &str, content: &[u8]| scratch.folder.view(&scratch.put(name, content)).unwrap();
    assert_eq!(view("a.bmp", b"BMW"), FileView::Text { text: "BMW".into(), size: 3, partial: false });
    assert!(
        matches!(view("b.txt", b"GIF89a\x01\0"), FileView::Picture { data_url, .. } if data_url.starts_with("data:image/gif;"))
    );
    assert_eq!(view("c.txt", b"\0\0"), FileView::Other { size: 2 });
}

#[test]
fn the_pieces_of_a_long_line_have_no_ends_of_their_own() {
    let scratch = Scratch::new();
    scratch.put("f", format!("x{}y", "a".repeat(200_000)));
    // The large alternative makes the pieces small.
    let found = ["^a", "a$", "^x", "ay$"].map(|pattern| hits(&scratch, &format!("{pattern}|z{{9000}}"), None).len());
    assert_eq!(found, [0, 0, 1, 1]);
    assert!(matches!(Query::new(&"i".repeat(10_001), None), Err(FileError::BadPattern(_))));
}

#[test]
fn one_line_in_an_older_encoding_does_not_garble_the_rest() {
    let scratch = Scratch::new();
    scratch.put("f", ["Müşteri;Şehir\nAyşe;İstanbul\n".as_bytes(), b"G\xfcl;Van\n"].concat());
    assert_eq!(hits(&scratch, "ayşe", None), ["f:2:Ayşe;İstanbul"]);
}
