use kalfa_folder::{Edit, Place, Query, Span};
use kalfa_fuzz::fuzz;

use crate::{Scratch, never};

#[test]
fn fuzzed_text_is_read_and_a_refused_edit_changes_nothing() {
    let text = "\u{feff}ad;şehir\r\nIşıl;Iğdır\rsum 12\nend";
    let samples =
        [text.into(), text.encode_utf16().flat_map(u16::to_le_bytes).collect(), b"ad;\xfeehir\r\nsum 12\r\n".to_vec()];
    let scratch = Scratch::new();
    fuzz(&samples, |input| {
        let file = scratch.put("a", input);
        let page = scratch.folder.read_page(&file, Span { first: 2, most: 9, budget: 60 }, &never);
        assert!(page.iter().flat_map(|page| &page.lines).all(|(_, line)| !line.contains(['\r', '\n'])));
        if scratch.folder.edit(&file, &Edit { old_text: "\nsum", new_text: "\nğ", replace_all: false }, None).is_err()
        {
            assert_eq!(scratch.get("a"), input);
        }
    });
}

#[test]
fn fuzzed_patterns_and_paths_stay_in_the_folder() {
    let scratch = Scratch::new();
    scratch.put("a/ışık.txt", "Işık 12");
    fuzz(&["(ış|[a-i])+ \\d{2}", "a/../a/./ışık.txt", "**/*.{txt,md}"], |input| {
        let text = String::from_utf8_lossy(input);
        assert!(
            scratch
                .folder
                .locate(&text)
                .iter()
                .all(|place| place.path().iter().all(|name| name != ".." && name != "/"))
        );
        for query in [Query::new(&text, None), Query::new("12", Some(&text))].iter().flatten() {
            assert!(scratch.folder.search(&Place::default(), query, 9, &mut |_| None, &never).unwrap().hits.len() <= 1);
        }
    });
}
