//! Writes Word's runs and the marks of tracked changes.

use crate::xml::{Node, children, escaped, name, prefix, source};
use crate::{Result, refuse};

pub struct Author {
    pub name: String,
    /// Such as `2027-01-31T09:30:00Z`.
    pub time: String,
}

pub(super) struct Markup<'a> {
    author: Option<&'a Author>,
    last_id: &'a mut u32,
}

impl<'a> Markup<'a> {
    pub fn new(root: Node<'_, '_>, author: Option<&'a Author>, last_id: &'a mut u32) -> Result<Self> {
        if prefix(root) != "w:" {
            refuse!("it was written in a way that Kalfa can't change safely. Ask the person to save it once in Word");
        }
        Ok(Self { author, last_id })
    }

    pub fn is_tracked(&self) -> bool {
        self.author.is_some()
    }

    pub fn next_id(&mut self) -> u32 {
        *self.last_id += 1;
        *self.last_id
    }

    /// The attributes of a change or a comment.
    pub fn signature(&mut self) -> String {
        let (name, time) = self.author.map(|author| (escaped(&author.name), escaped(&author.time))).unwrap_or_default();
        format!(r#"w:id="{}" w:author="{name}" w:date="{time}""#, self.next_id())
    }

    /// An empty `ins` or `del`, for a paragraph's end or a table's row. Nothing unless tracked.
    pub fn mark(&mut self, tag: &str) -> String {
        if self.is_tracked() { format!("<w:{tag} {}/>", self.signature()) } else { String::new() }
    }

    pub fn new_run(&mut self, look: &str, text: &str) -> String {
        match (run(look, &content(text, "t")), text.is_empty()) {
            (_, true) => String::new(),
            (run, _) if self.is_tracked() => format!("<w:ins {}>{run}</w:ins>", self.signature()),
            (run, _) => run,
        }
    }

    pub fn deleted_run(&mut self, look: &str, text: &str) -> String {
        format!("<w:del {}>{}</w:del>", self.signature(), run(look, &content(text, "delText")))
    }
}

pub(super) fn run(look: &str, content: &str) -> String {
    if look.is_empty() { format!("<w:r>{content}</w:r>") } else { format!("<w:r><w:rPr>{look}</w:rPr>{content}</w:r>") }
}

/// What goes inside a run. `tag` is that of its text.
pub(super) fn content(text: &str, tag: &str) -> String {
    let piece = |piece: &str| {
        let (words, end) = match (piece.strip_suffix('\n'), piece.strip_suffix('\t')) {
            (Some(words), _) => (words.trim_end_matches('\r'), "<w:br/>"),
            (_, Some(words)) => (words, "<w:tab/>"),
            _ => (piece, ""),
        };
        let words = escaped(words);
        if words.is_empty() {
            end.to_owned()
        } else {
            format!(r#"<w:{tag} xml:space="preserve">{words}</w:{tag}>{end}"#)
        }
    };
    text.split_inclusive(['\n', '\t']).map(piece).collect()
}

/// The settings in a node's `rPr`, `pPr` or the like, for a copy of it. Their history and section stay behind.
pub(super) fn look(node: Node<'_, '_>, tag: &'static str) -> String {
    let is_copied = |setting: &Node<'_, '_>| {
        let own = name(*setting);
        setting.is_element()
            && !own.ends_with("Change")
            && !["ins", "del", "moveFrom", "moveTo", "cellIns", "cellDel", "sectPr", "rPr", "vMerge"].contains(&own)
    };
    children(node, tag).flat_map(|settings| settings.children()).filter(is_copied).map(source).collect()
}

/// That of the run which holds the piece.
pub(super) fn look_at(piece: Node<'_, '_>) -> String {
    piece.parent().map(|run| look(run, "rPr")).unwrap_or_default()
}
