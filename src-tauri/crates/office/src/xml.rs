//! Finds things in a part. Names are matched without their namespace, of which Office has two for each.

pub use roxmltree::Node;

use crate::{Result, damaged};

/// Gives `read` the root element.
pub fn parse<T>(text: &str, read: impl FnOnce(Node<'_, '_>) -> T) -> Result<T> {
    Ok(read(roxmltree::Document::parse(text).map_err(damaged)?.root_element()))
}

pub fn name<'a>(node: Node<'a, '_>) -> &'a str {
    node.tag_name().name()
}

pub fn children<'a, 'b>(node: Node<'a, 'b>, wanted: &'static str) -> impl DoubleEndedIterator<Item = Node<'a, 'b>> {
    node.children().filter(move |child| name(*child) == wanted)
}

/// At any depth.
pub fn all<'a, 'b>(node: Node<'a, 'b>, wanted: &'static str) -> impl Iterator<Item = Node<'a, 'b>> {
    node.descendants().filter(move |found| name(*found) == wanted)
}

pub fn below<'a, 'b>(node: Node<'a, 'b>, path: &[&'static str]) -> Option<Node<'a, 'b>> {
    path.iter().try_fold(node, |node, step| children(node, step).next())
}

pub fn is_within(node: Node<'_, '_>, wanted: &[&str]) -> bool {
    node.ancestors().skip(1).any(|outer| wanted.contains(&name(outer)))
}

pub fn attribute<'a>(node: Node<'a, '_>, wanted: &str) -> Option<&'a str> {
    node.attributes().find(|attribute| attribute.name() == wanted).map(|attribute| attribute.value())
}

pub fn number(node: Node<'_, '_>, wanted: &str) -> Option<u32> {
    attribute(node, wanted)?.trim().parse().ok()
}

pub fn is_set(node: Node<'_, '_>, wanted: &str) -> bool {
    matches!(attribute(node, wanted), Some("1" | "true" | "on"))
}

/// The `val` of the element at the path, which is how Word and charts hold every setting.
pub fn value<'a>(node: Node<'a, '_>, path: &[&'static str]) -> Option<&'a str> {
    attribute(below(node, path)?, "val")
}

/// The ids of the relationships that the element itself uses.
pub fn relation_ids<'a>(node: Node<'a, '_>) -> impl Iterator<Item = &'a str> {
    let is_link = |space: &str| space.ends_with("/relationships");
    let links = node.attributes().filter(move |attribute| attribute.namespace().is_some_and(is_link));
    links.map(|link| link.value()).filter(|id| !id.is_empty())
}

/// The element as it stands in the part.
pub(crate) fn source<'b>(node: Node<'_, 'b>) -> &'b str {
    &node.document().input_text()[node.range()]
}

/// With its colon, or empty.
pub(crate) fn prefix<'b>(node: Node<'_, 'b>) -> &'b str {
    let tag = &source(node)[1..];
    let end = tag.find(|letter: char| letter.is_whitespace() || ":/>".contains(letter)).unwrap_or(0);
    if tag[end..].starts_with(':') { &tag[..=end] } else { "" }
}

/// Puts the prefix on every tag of markup that has none.
pub(crate) fn prefixed(prefix: &str, markup: &str) -> String {
    if prefix.is_empty() {
        return markup.to_owned();
    }
    let tags = markup.split("</").map(|piece| piece.replace('<', &format!("<{prefix}")));
    tags.collect::<Vec<_>>().join(&format!("</{prefix}"))
}

/// For text and for attributes. It leaves out the control characters that XML can't hold.
pub(crate) fn escaped(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for letter in text.chars() {
        match letter {
            '&' => safe += "&amp;",
            '<' => safe += "&lt;",
            '>' => safe += "&gt;",
            '"' => safe += "&quot;",
            '\n' => safe += "&#10;",
            '\r' => safe += "&#13;",
            '\t' => safe += "&#9;",
            '\0'..' ' | '\u{fffe}' | '\u{ffff}' => {}
            _ => safe.push(letter),
        }
    }
    safe
}
