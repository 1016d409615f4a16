use std::collections::VecDeque;
use std::sync::LazyLock;

use regex::Regex;

/// More than any result shows, since colour codes and progress bars shrink when they are cleaned.
const KEPT_AT_EACH_END: usize = 256 << 10;

/// Both ends of a command's output, in bounded memory.
#[derive(Debug, Default)]
pub struct Output {
    head: Vec<u8>,
    tail: VecDeque<u8>,
    dropped: usize,
}

impl Output {
    pub fn push(&mut self, bytes: &[u8]) {
        let (head, rest) = bytes.split_at(bytes.len().min(KEPT_AT_EACH_END - self.head.len()));
        self.head.extend_from_slice(head);
        self.tail.extend(rest);
        let excess = self.tail.len().saturating_sub(KEPT_AT_EACH_END);
        self.tail.drain(..excess);
        self.dropped += excess;
    }

    pub fn is_empty(&self) -> bool {
        self.head.is_empty()
    }

    /// The output as a terminal would leave it, cut in the middle to about `budget` bytes.
    pub fn text(&self, budget: usize) -> String {
        let (front, back) = self.tail.as_slices();
        let (first, last) = if self.dropped == 0 {
            let whole = clean(&[&self.head, front, back].concat());
            if whole.len() <= budget {
                return whole;
            }
            let (first, last) = whole.split_at(whole.floor_char_boundary(whole.len() / 2));
            (first.to_owned(), last.to_owned())
        } else {
            (clean(&self.head), clean(&[front, back].concat()))
        };
        let (start, end) = (&first[..first.floor_char_boundary(budget / 2)], ending(&last, budget / 2));
        let omitted = self.dropped + first.len() + last.len() - start.len() - end.len();
        format!("{start}\n[… about {} KB left out …]\n{end}", omitted.div_ceil(1000))
    }

    /// The last `budget` bytes or fewer, cleaned in the same way.
    pub fn latest(&self, budget: usize) -> String {
        let from_tail = self.tail.len().min(2 * budget);
        let from_head = self.head.len().min(2 * budget - from_tail);
        let head = &self.head[self.head.len() - from_head..];
        let raw: Vec<u8> = head.iter().chain(self.tail.range(self.tail.len() - from_tail..)).copied().collect();
        ending(&clean(&raw), budget).to_owned()
    }
}

fn ending(text: &str, budget: usize) -> &str {
    &text[text.ceil_char_boundary(text.len().saturating_sub(budget))..]
}

/// Drops escape sequences and control characters, and keeps only the last frame of a line that was redrawn.
fn clean(raw: &[u8]) -> String {
    static CONTROLS: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*(\x07|\x1b\\)?|\x1b[ -/]*[0-~]|[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]";
        Regex::new(pattern).expect("the pattern is fixed")
    });
    let text = String::from_utf8_lossy(raw);
    let plain = CONTROLS.replace_all(&text, "");
    let lines = plain.split('\n').map(|line| line.rsplit('\r').find(|frame| !frame.is_empty()).unwrap_or_default());
    lines.collect::<Vec<_>>().join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn output(pieces: &[&str]) -> Output {
        let mut output = Output::default();
        pieces.iter().for_each(|piece| output.push(piece.as_bytes()));
        output
    }

    #[test]
    fn colours_titles_and_redrawn_frames_go() {
        let noisy = output(&["\x1b]0;title\x07\x1b[1;3", "1mred\x1b[0m\tok\r\n10%\r55%\r100%\r\nend"]);
        assert_eq!(noisy.text(100), "red\tok\n100%\nend");
    }

    #[test]
    fn fuzzed_output_is_short_and_free_of_escapes() {
        kalfa_fuzz::fuzz(&["\x1b]0;title\x07\x1b[1;31mçiçek\x1b[0m\tok\r\n10%\r55%\r\nend of the output"], |input| {
            let mut output = Output::default();
            output.push(input);
            assert!(
                [output.text(20), output.latest(20)]
                    .iter()
                    .all(|text| text.len() < 60 && !text.contains(['\x1b', '\r']))
            );
        });
    }

    #[test]
    fn long_output_keeps_both_ends_and_counts_the_rest() {
        for repeats in [1_000, 1_000_000] {
            let long = output(&["first ", &"ö".repeat(repeats), " last"]);
            assert_eq!(long.text(22), format!("first öö\n[… about {} KB left out …]\nööö last", repeats / 500));
            assert_eq!(long.latest(8), "ö last");
            assert!(long.head.len() + long.tail.len() <= 2 * KEPT_AT_EACH_END);
        }
    }
}
