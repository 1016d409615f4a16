//! A paragraph's text, with marks where its look changes what it means.

use super::Contents;

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Marks {
    pub is_struck: bool,
    pub is_raised: bool,
    pub is_lowered: bool,
    pub is_hidden: bool,
    pub is_inserted: bool,
    pub is_deleted: bool,
}

#[derive(Default)]
pub(super) struct Marked(Vec<(Marks, String)>);

impl Marked {
    pub fn add(&mut self, marks: Marks, text: &str) {
        match self.0.last_mut() {
            _ if text.is_empty() => {}
            Some((last, so_far)) if *last == marks => *so_far += text,
            _ => self.0.push((marks, text.to_owned())),
        }
    }

    /// It has the inventory explain each mark that it uses.
    pub fn finish(self, contents: &mut Contents) -> String {
        let (mut whole, accepted) = (String::new(), self.once_accepted());
        for (marks, mut text) in self.0 {
            // Only digits could be misread. The "th" of a date can't.
            let is_number = text.trim_start_matches(['-', '−', '+']).starts_with(|first: char| first.is_ascii_digit());
            let is_after_digit = whole.ends_with(|last: char| last.is_ascii_digit());
            let all = [
                (marks.is_raised && is_number, "^", "^", "^…^ is raised."),
                (marks.is_lowered && is_number && is_after_digit, "_(", ")", "_(…) is lowered."),
                (marks.is_struck, "~~", "~~", "~~…~~ is struck out."),
                (marks.is_hidden, "[hidden: ", "]", "[hidden: …] doesn't show or print."),
                (
                    marks.is_inserted && !marks.is_deleted,
                    "[+",
                    "+]",
                    "[+…+] is a proposed insertion, not yet accepted.",
                ),
                (marks.is_deleted, "[-", "-]", "[-…-] is a proposed deletion, not yet accepted."),
            ];
            for (_, open, close, meaning) in all.into_iter().filter(|(is_set, ..)| *is_set) {
                if !text.trim().is_empty() || marks.is_deleted {
                    text = format!("{open}{text}{close}");
                    contents.remark(meaning);
                }
            }
            whole += &text;
        }
        whole.trim().to_owned() + &accepted.map(|text| format!(" [once accepted: {}]", text.trim())).unwrap_or_default()
    }

    /// Only where changes are woven into other text, which makes it hard to read and to quote.
    fn once_accepted(&self) -> Option<String> {
        let solid = self.0.iter().filter(|(_, text)| !text.trim().is_empty());
        let is_woven = solid.clone().any(|(marks, _)| marks.is_inserted || marks.is_deleted) && solid.count() > 1;
        let staying = self.0.iter().filter(|(marks, _)| !marks.is_deleted && !marks.is_hidden && !marks.is_struck);
        Some(staying.map(|(_, text)| text.as_str()).collect::<String>())
            .filter(|text| is_woven && !text.trim().is_empty())
    }
}

/// A letter of the Symbol or Wingdings font, by its code.
pub(super) fn symbol(font: &str, code: u32) -> char {
    const GREEK: &str = "ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ";
    match (font, code & 0xFF) {
        ("Wingdings", 0xFE) | ("Wingdings 2", 0x52) => '☑',
        ("Wingdings", 0xFD | 0x78) | ("Wingdings 2", 0x51 | 0x53 | 0x54) => '☒',
        ("Wingdings", 0x6F..=0x72 | 0xA8) | ("Wingdings 2", 0x2A | 0xA3) => '☐',
        ("Wingdings", 0xFC) | ("Wingdings 2", 0x50) => '✓',
        ("Wingdings", 0xFB) | ("Wingdings 2", 0x4F) => '✗',
        ("Wingdings", 0xE0 | 0xE8) | ("Symbol", 0xAE) => '→',
        ("Symbol", 0xA3) => '≤',
        ("Symbol", 0xB3) => '≥',
        ("Symbol", 0xB4) => '×',
        ("Symbol", 0xB9) => '≠',
        ("Symbol", own @ 0x41..=0x7A) => GREEK.chars().nth(own as usize - 0x41).unwrap_or('•'),
        ("Symbol", own @ (0x20..=0x3F | 0xB0 | 0xB1)) => char::from(own as u8),
        _ if !font.contains("dings") && font != "Symbol" && code < 0xE000 => char::from_u32(code).unwrap_or('•'),
        _ => '•',
    }
}
