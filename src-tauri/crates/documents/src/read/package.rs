//! The zip of XML parts that Office's formats share. Names are matched without their namespace, of which Office has two.

use std::io::{Cursor, Read};

use kalfa_protocol::Unreadable;
use roxmltree::{Document, Node};
use zip::ZipArchive;
use zip::result::ZipError;

use super::damaged;
use crate::limits;

pub(super) struct Package<'a>(ZipArchive<Cursor<&'a [u8]>>);

pub(super) struct Relation {
    pub id: String,
    /// The last word of its type.
    pub kind: String,
    /// A part's full name.
    pub target: String,
}

impl<'a> Package<'a> {
    pub fn open(file: &'a [u8]) -> Result<Self, Unreadable> {
        let archive = ZipArchive::new(Cursor::new(file)).map_err(damaged)?;
        limits::UNPACKED.check_units(u64::try_from(archive.decompressed_size().unwrap_or(0)).unwrap_or(u64::MAX))?;
        Ok(Self(archive))
    }

    pub fn text(&mut self, name: &str) -> Result<Option<String>, Unreadable> {
        let part = match self.0.by_name(name) {
            Err(ZipError::FileNotFound) => return Ok(None),
            Err(ZipError::UnsupportedArchive(ZipError::PASSWORD_REQUIRED)) => return Err(Unreadable::Password),
            other => other.map_err(damaged)?,
        };
        let (size, mut bytes) = (part.size(), Vec::new());
        part.take(size + 1).read_to_end(&mut bytes).map_err(damaged)?;
        Ok(Some(encoding_rs::UTF_8.decode(&bytes).0.into_owned()))
    }

    /// Gives `read` the part's root element.
    pub fn part<T>(&mut self, name: &str, read: impl FnOnce(Node<'_, '_>) -> T) -> Result<T, Unreadable> {
        let text = self.text(name)?.ok_or_else(|| damaged(format!("it lacks {name}")))?;
        Ok(read(Document::parse(&text).map_err(damaged)?.root_element()))
    }

    /// The empty name stands for the package itself.
    pub fn relations(&mut self, part: &str) -> Result<Vec<Relation>, Unreadable> {
        let (folder, name) = part.split_at(part.rfind('/').map_or(0, |slash| slash + 1));
        let list = format!("{folder}_rels/{name}.rels");
        if self.0.index_for_name(&list).is_none() {
            return Ok(Vec::new());
        }
        let relation = |node: Node<'_, '_>| {
            Some(Relation {
                id: node.attribute("Id")?.to_owned(),
                kind: node.attribute("Type")?.rsplit('/').next()?.to_owned(),
                target: resolve(folder, node.attribute("Target")?),
            })
        };
        self.part(&list, |root| root.children().filter_map(relation).collect())
    }
}

fn resolve(folder: &str, target: &str) -> String {
    let mut names = Vec::new();
    for name in if target.starts_with('/') { "" } else { folder }.split('/').chain(target.split('/')) {
        match name {
            "" | "." => {}
            ".." => drop(names.pop()),
            _ => names.push(name),
        }
    }
    names.join("/")
}

pub(super) fn name<'a>(node: Node<'a, '_>) -> &'a str {
    node.tag_name().name()
}

pub(super) fn children<'a, 'b>(node: Node<'a, 'b>, wanted: &'static str) -> impl Iterator<Item = Node<'a, 'b>> {
    node.children().filter(move |child| name(*child) == wanted)
}

pub(super) fn below<'a, 'b>(node: Node<'a, 'b>, path: &[&'static str]) -> Option<Node<'a, 'b>> {
    path.iter().try_fold(node, |node, step| children(node, step).next())
}

pub(super) fn attribute<'a>(node: Node<'a, '_>, wanted: &str) -> Option<&'a str> {
    node.attributes().find(|attribute| attribute.name() == wanted).map(|attribute| attribute.value())
}

/// The `val` of the element at the path, which is how Word holds every setting.
pub(super) fn value<'a>(node: Node<'a, '_>, path: &[&'static str]) -> Option<&'a str> {
    attribute(below(node, path)?, "val")
}

/// The outermost elements with one of these names, whatever wraps them. What isn't part of the text is left out.
pub(super) fn outermost<'a, 'b>(node: Node<'a, 'b>, wanted: &[&str]) -> Vec<Node<'a, 'b>> {
    let (mut found, mut pending) = (Vec::new(), node.children().rev().collect::<Vec<_>>());
    while let Some(next) = pending.pop() {
        match name(next) {
            name if wanted.contains(&name) => found.push(next),
            "Fallback" | "del" | "moveFrom" | "pPr" | "txbxContent" => {}
            _ => pending.extend(next.children().rev()),
        }
    }
    found
}

/// A paragraph's words, of Word or of PowerPoint.
pub(super) fn words(paragraph: Node<'_, '_>) -> String {
    let pieces =
        outermost(paragraph, &["t", "tab", "br", "cr", "noBreakHyphen", "footnoteReference", "endnoteReference"]);
    let text = pieces.into_iter().map(|piece| match name(piece) {
        "t" => piece.text().unwrap_or_default().to_owned(),
        "tab" => "\t".to_owned(),
        "br" | "cr" => "\n".to_owned(),
        "noBreakHyphen" => "-".to_owned(),
        note => format!("[{} {}]", note.trim_end_matches("Reference"), attribute(piece, "id").unwrap_or_default()),
    });
    text.collect::<String>().trim().to_owned()
}

/// All paragraphs below a node, a line each.
pub(super) fn all_words(node: Node<'_, '_>) -> String {
    outermost(node, &["p"]).into_iter().map(words).filter(|line| !line.is_empty()).collect::<Vec<_>>().join("\n")
}

/// A cell that spans columns is followed by empty ones, so that the others stay under their headings.
pub(super) fn rows(table: Node<'_, '_>) -> Vec<Vec<String>> {
    let cell = |cell: Node<'_, '_>| {
        let span = value(cell, &["tcPr", "gridSpan"]).and_then(|span| span.parse::<u8>().ok()).unwrap_or(1);
        [all_words(cell)].into_iter().chain((1..span).map(|_| String::new()))
    };
    outermost(table, &["tr"])
        .into_iter()
        .map(|row| outermost(row, &["tc"]).into_iter().flat_map(cell).collect())
        .collect()
}
