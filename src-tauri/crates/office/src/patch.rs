//! Changes to a part's text, made at the byte ranges of its elements so that all else stays as it is.

use std::ops::Range;

use crate::Result;
use crate::xml::{self, Node, escaped, name, prefix, prefixed, source};

#[derive(Default)]
pub(crate) struct Patch {
    splices: Vec<(Range<usize>, String)>,
    /// For elements that were written as `<a/>`: where the `/>` is, the new content, and the end tag.
    fillings: Vec<(usize, String, String)>,
}

impl Patch {
    /// Gives the new text, if `change` made it differ.
    pub fn apply<T>(
        text: &str,
        change: impl FnOnce(Node<'_, '_>, &mut Self) -> Result<T>,
    ) -> Result<(T, Option<String>)> {
        let mut patch = Self::default();
        let answer = xml::parse(text, |root| change(root, &mut patch))??;
        let fillings = patch.fillings.into_iter().map(|(at, content, end)| (at..at + 2, format!(">{content}{end}")));
        patch.splices.extend(fillings);
        // Insertions come first, and then the widest: a change inside a removed element goes with it.
        patch.splices.sort_by_key(|(range, _)| (range.start, !range.is_empty(), std::cmp::Reverse(range.end)));
        let (mut new, mut done) = (String::with_capacity(text.len()), 0);
        for (range, content) in patch.splices {
            if range.start >= done {
                new.extend([&text[done..range.start], &content]);
                done = range.end;
            }
        }
        new += &text[done..];
        Ok((answer, (new != text).then_some(new)))
    }

    pub fn splice(&mut self, range: Range<usize>, markup: impl Into<String>) {
        self.splices.push((range, markup.into()));
    }

    pub fn remove(&mut self, node: Node<'_, '_>) {
        self.splice(node.range(), "");
    }

    pub fn before(&mut self, node: Node<'_, '_>, markup: impl Into<String>) {
        self.splice(node.range().start..node.range().start, markup);
    }

    pub fn after(&mut self, node: Node<'_, '_>, markup: impl Into<String>) {
        self.splice(node.range().end..node.range().end, markup);
    }

    pub fn prepend(&mut self, parent: Node<'_, '_>, markup: &str) {
        match parent.first_element_child() {
            Some(first) => self.before(first, markup),
            None => self.append(parent, markup),
        }
    }

    pub fn append(&mut self, parent: Node<'_, '_>, markup: &str) {
        let (own, range) = (source(parent), parent.range());
        if !own.ends_with("/>") {
            let end = range.start + own.rfind('<').unwrap_or(0);
            self.splice(end..end, markup);
        } else if let Some((_, content, _)) = self.fillings.iter_mut().find(|(at, ..)| *at == range.end - 2) {
            *content += markup;
        } else {
            self.fillings.push((range.end - 2, markup.to_owned(), format!("</{}{}>", prefix(parent), name(parent))));
        }
    }

    /// Adds the child `tag` at its place in `order`, the schema's sequence. The markup gets the parent's prefix.
    pub fn insert(&mut self, parent: Node<'_, '_>, order: &str, tag: &str, markup: &str) {
        let later: Vec<_> = order.split_whitespace().skip_while(|own| *own != tag).skip(1).collect();
        let markup = prefixed(prefix(parent), markup);
        // A choice between versions stands where its content would.
        let stands_for = |child: Node<'_, '_>| match name(child) {
            "AlternateContent" => child.descendants().any(|inner| later.contains(&name(inner))),
            own => later.contains(&own),
        };
        match parent.children().find(|child| stands_for(*child)) {
            Some(next) => self.before(next, markup),
            None => self.append(parent, &markup),
        }
    }

    pub fn set_text(&mut self, node: Node<'_, '_>, text: &str) {
        match node.first_child() {
            _ if node.text().unwrap_or_default() == text => {}
            None => self.append(node, &escaped(text)),
            Some(_) => {
                let (own, start) = (source(node), node.range().start);
                self.splice(start + start_tag(node).len()..start + own.rfind('<').unwrap_or(0), escaped(text));
            }
        }
    }

    /// An attribute that is new gets no prefix.
    pub fn set(&mut self, node: Node<'_, '_>, wanted: &str, value: impl ToString) {
        let value = value.to_string();
        match node.attributes().find(|attribute| attribute.name() == wanted) {
            Some(old) if old.value() == value => {}
            Some(old) => self.splice(old.range_value(), escaped(&value).replace('\'', "&apos;")),
            None => {
                let end = node.range().start + 1 + prefix(node).len() + name(node).len();
                self.splice(end..end, format!(r#" {wanted}="{}""#, escaped(&value)));
            }
        }
    }
}

pub(crate) fn start_tag<'b>(node: Node<'_, 'b>) -> &'b str {
    // An attribute's value may hold a `>`.
    let from = node.attributes().map(|attribute| attribute.range().end - node.range().start).max().unwrap_or(0);
    let own = source(node);
    &own[..own[from..].find('>').map_or(own.len(), |end| from + end + 1)]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::xml::all;

    #[test]
    fn changes_meet_in_an_empty_element_and_go_with_a_removed_one() {
        let text = r#"<x:a xmlns:x="n"><x:b k='>'/><x:d><x:e>1</x:e></x:d></x:a>"#;
        let ((), new) = Patch::apply(text, |root, patch| {
            let [b, d, e] = ["b", "d", "e"].map(|tag| all(root, tag).next().unwrap());
            patch.append(b, "1");
            patch.append(b, "2");
            patch.set(b, "k", "'<");
            patch.set_text(e, "gone");
            patch.remove(d);
            patch.insert(root, "b c d", "c", "<c>3</c>");
            Ok(())
        })
        .unwrap();
        assert_eq!(new.unwrap(), r#"<x:a xmlns:x="n"><x:b k='&apos;&lt;'>12</x:b><x:c>3</x:c></x:a>"#);
    }
}
