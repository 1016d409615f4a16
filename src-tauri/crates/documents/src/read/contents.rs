//! What the readers fill: the passages, and the inventory that opens a reading.

use std::collections::{BTreeMap, HashMap, HashSet};

use kalfa_protocol::{Mail, Measure, Passage, Unreadable};

use super::Read;

/// A small file can name one long text over and over, so its text may only be so much larger than it is.
const MOST_TEXT_PER_BYTE: usize = 200;
const TEXT_ALWAYS_ALLOWED: usize = 20_000_000;
const MOST_TEXT: usize = 400_000_000;

pub(super) const PICTURES: &str = "picture|pictures";
pub(super) const MACROS: &str = "set of macros|sets of macros";
pub(super) const COMMENTS: &str = "comment|comments";
pub(super) const OBJECTS: &str = "embedded object, not read|embedded objects, not read";

#[derive(Default)]
pub(crate) struct Contents {
    /// Such as "Word document".
    pub kind: &'static str,
    pub passages: Vec<Passage>,
    /// By a thing's name in the singular and the plural, with `|` between them.
    pub counts: Vec<(&'static str, usize)>,
    /// Whole sentences for the inventory.
    pub remarks: Vec<String>,
    /// By the sheet's name.
    pub grids: HashMap<String, Grid>,
    /// Without its body, which is among the passages.
    pub mail: Option<Mail>,
    most_text: usize,
    text: usize,
}

/// What a sheet has beside its cells. Rows count from 0.
#[derive(Default)]
pub(crate) struct Grid {
    /// They come before the rows.
    pub lines: Vec<String>,
    pub hidden_rows: HashSet<u32>,
    /// Each row's comments, as lines.
    pub comments: BTreeMap<u32, Vec<String>>,
}

impl Contents {
    pub(super) fn of_file(size: usize) -> Self {
        let most_text = size.saturating_mul(MOST_TEXT_PER_BYTE).saturating_add(TEXT_ALWAYS_ALLOWED).min(MOST_TEXT);
        Self { most_text, ..Self::default() }
    }

    pub(super) fn count(&mut self, thing: &'static str, more: usize) {
        match self.counts.iter_mut().find(|(own, _)| *own == thing) {
            Some((_, count)) => *count += more,
            None => self.counts.extend((more > 0).then_some((thing, more))),
        }
    }

    pub fn counted(&self) -> Vec<String> {
        let spelled = |(thing, count): &(&str, usize)| {
            let (one, several) = thing.split_once('|').unwrap_or((thing, thing));
            format!("{count} {}", if *count == 1 { one } else { several })
        };
        self.counts.iter().map(spelled).collect()
    }

    pub(super) fn remark(&mut self, sentence: impl Into<String>) {
        let sentence = sentence.into();
        if !self.remarks.contains(&sentence) {
            self.remarks.push(sentence);
        }
    }

    /// For text that is about to be kept.
    pub(super) fn spend(&mut self, bytes: usize) -> Read {
        self.text = self.text.saturating_add(bytes).saturating_add(8);
        if self.text > self.most_text {
            let most = (self.most_text / 1_000_000) as u64;
            return Err(Unreadable::TooLarge { measure: Measure::UnpackedMegabytes, most }.into());
        }
        Ok(())
    }

    /// A sheet's cells are paid for one by one.
    pub(super) fn add(&mut self, passages: impl IntoIterator<Item = Passage>) -> Read {
        for passage in passages {
            self.spend(match &passage {
                Passage::Heading { text, .. } | Passage::Paragraph { text } | Passage::Item { text, .. } => text.len(),
                Passage::Table { rows } => rows.iter().flatten().map(|cell| cell.len() + 8).sum(),
                _ => 0,
            })?;
            self.passages.push(passage);
        }
        Ok(())
    }

    /// A paragraph for each line that holds something.
    pub(super) fn add_lines(&mut self, text: &str) -> Read {
        self.add(text.split(['\n', '\r', '\u{b}']).filter_map(|line| paragraph(line.trim_end())))
    }
}

pub(super) fn paragraph(text: &str) -> Option<Passage> {
    (!text.trim().is_empty()).then(|| Passage::Paragraph { text: text.to_owned() })
}

pub(super) fn labelled(label: &str, text: &str) -> Option<Passage> {
    (!text.trim().is_empty()).then(|| Passage::Paragraph { text: format!("[{label}] {}", text.trim()) })
}

/// For a cell, a note or a text box.
pub(super) fn flattened(passages: &[Passage]) -> String {
    let line = |passage: &Passage| match passage {
        Passage::Heading { text, .. } | Passage::Paragraph { text } => text.clone(),
        Passage::Item { marker, text, .. } => format!("{marker} {text}"),
        Passage::Table { rows } => rows.iter().map(|row| row.join("; ")).collect::<Vec<_>>().join("\n"),
        _ => String::new(),
    };
    passages.iter().map(line).collect::<Vec<_>>().join("\n")
}
