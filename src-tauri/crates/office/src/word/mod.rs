//! Changes in a docx, tracked or not.

mod blocks;
mod comments;
mod fields;
mod markup;
mod replace;

pub use blocks::Side;
pub use markup::Author;

use self::markup::Markup;
use crate::patch::Patch;
use crate::phrase::Paragraph;
use crate::xml::{Node, all, is_within, number, value};
use crate::{Package, Result};

pub struct Word {
    package: Package,
    main: String,
    /// Tracked changes, bookmarks and comments count on together.
    last_id: u32,
    notes: Vec<String>,
}

impl Word {
    pub fn open(file: &[u8]) -> Result<Self> {
        let (package, main) = Package::open_as(file, "document", "a docx")?;
        let mut word = Self { package, main, last_id: 0, notes: Vec::new() };
        for part in [word.text_parts()?, word.package.related(&word.main, "comments")?].concat() {
            let is_counted = |id: &u32| *id < 1 << 30;
            let ids =
                |root: Node<'_, '_>| root.descendants().filter_map(|node| number(node, "id")).filter(is_counted).max();
            word.last_id = word.last_id.max(word.package.read(&part, ids)?.unwrap_or(0));
        }
        Ok(word)
    }

    /// The body first.
    fn text_parts(&self) -> Result<Vec<String>> {
        let mut parts = vec![self.main.clone()];
        for kind in ["header", "footer", "footnotes", "endnotes"] {
            parts.extend(self.package.related(&self.main, kind)?);
        }
        parts.dedup();
        Ok(parts)
    }

    /// Of the body, and then of headers, footers and notes.
    pub fn paragraphs(&self) -> Result<Vec<String>> {
        let mut texts = Vec::new();
        for part in self.text_parts()? {
            self.package.read(&part, |root| texts.extend(shown(root, "p").map(|node| Paragraph::of(node).text())))?;
        }
        Ok(texts)
    }

    /// With an author, the change is tracked.
    fn edit<T>(
        &mut self,
        part: &str,
        author: Option<&Author>,
        change: impl FnOnce(Node<'_, '_>, &mut Patch, &mut Markup<'_>) -> Result<T>,
    ) -> Result<T> {
        let last_id = &mut self.last_id;
        self.package.edit(part, |root, patch| change(root, patch, &mut Markup::new(root, author, last_id)?))
    }

    /// What the changes so far left undone, each said once.
    pub fn take_notes(&mut self) -> Vec<String> {
        std::mem::take(&mut self.notes)
    }

    /// `extension` is the new name's. A template that is saved as a docx becomes a document.
    pub fn save(&mut self, extension: &str) -> Result<Vec<u8>> {
        self.package.save_as(&self.main, extension)
    }
}

/// A copy to draw pages from. The layout takes any mention of right-to-left for a yes.
pub fn for_printing(file: &[u8]) -> Result<Vec<u8>> {
    let Word { mut package, main, .. } = Word::open(file)?;
    let is_off = |own: &Node<'_, '_>| matches!(value(*own, &[]), Some("0" | "false" | "off"));
    package.patch(&main, |root, patch| all(root, "bidi").filter(is_off).for_each(|own| patch.remove(own)))?;
    package.packed()
}

/// A text box is there twice, once for old versions of Word.
fn shown<'a, 'b>(root: Node<'a, 'b>, tag: &'static str) -> impl Iterator<Item = Node<'a, 'b>> {
    all(root, tag).filter(|node| !is_within(*node, &["Fallback"]))
}
