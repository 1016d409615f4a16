//! Finds a phrase in a paragraph of Word or PowerPoint, however its runs divide it.

use std::ops::Range;

use crate::xml::{Node, name};

/// Stands for what isn't text, such as a picture or a note's mark, so that no match spans it.
const BARRIER: char = '\u{fffc}';

/// An element that holds text, or stands for a tab or a line break.
pub(crate) struct Piece<'a, 'b> {
    pub node: Node<'a, 'b>,
    /// Of the paragraph's letters.
    range: Range<usize>,
}

/// What becomes of a stretch of a piece.
pub(crate) enum Stretch<'a, 'b> {
    Kept(String),
    /// `start` is the piece in which the match began.
    Matched {
        text: String,
        start: Node<'a, 'b>,
        is_first: bool,
        is_last: bool,
    },
}

/// With tracked changes accepted, and without the paragraphs of its text boxes.
pub(crate) struct Paragraph<'a, 'b> {
    letters: Vec<char>,
    pieces: Vec<Piece<'a, 'b>>,
}

impl<'a, 'b> Paragraph<'a, 'b> {
    pub fn of(paragraph: Node<'a, 'b>) -> Self {
        let mut found = Self { letters: Vec::new(), pieces: Vec::new() };
        let mut pending: Vec<_> = paragraph.children().rev().collect();
        while let Some(node) = pending.pop() {
            match name(node) {
                "r" => node.children().filter(Node::is_element).for_each(|content| found.add(content)),
                "br" => found.add(node),
                "fld" | "oMath" | "oMathPara" => found.letters.push(BARRIER),
                "pPr" | "del" | "moveFrom" | "sdtPr" => {}
                _ => pending.extend(node.children().rev()),
            }
        }
        found
    }

    fn add(&mut self, node: Node<'a, 'b>) {
        let text = match name(node) {
            "t" => node.text().unwrap_or_default(),
            "tab" => "\t",
            "br" | "cr" if node.attributes().len() == 0 => "\n",
            "noBreakHyphen" => "\u{2011}",
            "rPr" | "lastRenderedPageBreak" | "softHyphen" | "commentReference" => return,
            _ => return self.letters.push(BARRIER),
        };
        let start = self.letters.len();
        self.letters.extend(text.chars());
        self.pieces.push(Piece { node, range: start..self.letters.len() });
    }

    pub fn text(&self) -> String {
        self.letters.iter().filter(|letter| **letter != BARRIER).collect()
    }

    /// Spaces, quotes and hyphens match in any of their forms, which look alike to whoever typed the phrase.
    pub fn matches(&self, phrase: &str) -> Vec<Range<usize>> {
        let (phrase, mut found, mut at) = (phrase.chars().map(plain).collect::<Vec<_>>(), Vec::new(), 0);
        while let Some(letters) = self.letters.get(at..at + phrase.len()).filter(|_| !phrase.is_empty()) {
            if letters.iter().map(|letter| plain(*letter)).eq(phrase.iter().copied()) {
                found.push(at..at + phrase.len());
                at += phrase.len();
            } else {
                at += 1;
            }
        }
        found
    }

    /// Each piece that a match touches, divided at the matches' edges.
    pub fn divided(&self, matches: &[Range<usize>]) -> Vec<(Node<'a, 'b>, Vec<Stretch<'a, 'b>>)> {
        let text = |range: Range<usize>| self.letters[range].iter().collect::<String>();
        let piece_at = |at: usize| self.pieces[self.pieces.partition_point(|piece| piece.range.end <= at)].node;
        let divide = |Piece { node, range }: &Piece<'a, 'b>| {
            let (mut stretches, mut done) = (Vec::new(), range.start);
            let later = &matches[matches.partition_point(|found| found.end <= range.start)..];
            for found in later.iter().take_while(|found| found.start < range.end && !range.is_empty()) {
                let (from, to) = (found.start.max(range.start), found.end.min(range.end));
                stretches.extend((done < from).then(|| Stretch::Kept(text(done..from))));
                let (is_first, is_last) = (from == found.start, to == found.end);
                stretches.push(Stretch::Matched {
                    text: text(from..to),
                    start: piece_at(found.start),
                    is_first,
                    is_last,
                });
                done = to;
            }
            stretches.last()?;
            stretches.extend((done < range.end).then(|| Stretch::Kept(text(done..range.end))));
            Some((*node, stretches))
        };
        self.pieces.iter().filter_map(divide).collect()
    }
}

fn plain(letter: char) -> char {
    match letter {
        '\u{a0}' | '\u{2007}' | '\u{2009}' | '\u{202f}' => ' ',
        '‘' | '’' => '\'',
        '“' | '”' => '"',
        '\u{2010}' | '\u{2011}' => '-',
        _ => letter,
    }
}

/// The piece's text with `new` where a match starts.
pub(crate) fn replaced(stretches: &[Stretch<'_, '_>], new: &str) -> String {
    let texts = stretches.iter().map(|stretch| match stretch {
        Stretch::Kept(text) => text,
        Stretch::Matched { is_first: true, .. } => new,
        Stretch::Matched { .. } => "",
    });
    texts.collect::<String>().replace("\r\n", "\n")
}

/// Says that the phrase isn't there, and what comes closest.
pub(crate) fn no_match(phrase: &str, paragraphs: &[String]) -> String {
    if phrase.contains('\n') {
        return format!("{phrase:?} was not found. A match can't span paragraphs, so change one at a time");
    }
    let words: Vec<_> = phrase.split_whitespace().map(str::to_lowercase).collect();
    let shared = |text: &&String| {
        let text = text.to_lowercase();
        words.iter().filter(|word| text.contains(*word)).map(String::len).sum::<usize>()
    };
    match paragraphs.iter().rev().max_by_key(shared).filter(|text| shared(text) > 0) {
        Some(text) => format!("{phrase:?} was not found. The closest is: {:?}", &text[..text.floor_char_boundary(400)]),
        None => format!("{phrase:?} was not found. Copy it from read_file, without list numbers and marks"),
    }
}
