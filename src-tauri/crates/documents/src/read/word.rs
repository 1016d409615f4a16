//! A docx, as it reads with all tracked changes accepted.

use std::collections::HashMap;

use kalfa_protocol::{Passage, Unreadable};
use roxmltree::Node;

use super::numbering::Numbering;
use super::package::{Package, all_words, attribute, children, name, outermost, rows, value, words};

/// Styles can be based on each other in a circle.
const DEEPEST_STYLE: usize = 20;

/// What a paragraph says of itself, or a style of its paragraphs.
struct Look {
    based_on: Option<String>,
    /// From 1. Beyond 9 it is no heading.
    level: Option<u8>,
    list: Option<String>,
    depth: Option<u8>,
}

impl Look {
    fn of(node: Node<'_, '_>) -> Self {
        let number = |path| value(node, path).and_then(|number| number.parse::<u8>().ok());
        let style = value(node, &["pPr", "pStyle"]);
        // A style's id is in the writer's language, but its name is always English.
        let by_name = match value(node, &["name"]).or(style).map(str::to_lowercase).as_deref() {
            Some("title") => Some(1),
            other => other.and_then(|name| name.strip_prefix("heading")?.trim().parse().ok()),
        };
        Self {
            based_on: style.or(value(node, &["basedOn"])).map(str::to_owned),
            level: number(&["pPr", "outlineLvl"]).map(|level| level.saturating_add(1)).or(by_name),
            list: value(node, &["pPr", "numPr", "numId"]).map(str::to_owned),
            depth: number(&["pPr", "numPr", "ilvl"]),
        }
    }
}

#[derive(Default)]
struct Body {
    styles: HashMap<String, Look>,
    numbering: Numbering,
    passages: Vec<Passage>,
}

pub(super) fn read(package: &mut Package<'_>, main: &str) -> Result<Vec<Passage>, Unreadable> {
    let (mut body, mut margins) = (Body::default(), Vec::new());
    for relation in package.relations(main)? {
        match &*relation.kind {
            "styles" => body.styles = package.part(&relation.target, styles)?,
            "numbering" => body.numbering = package.part(&relation.target, Numbering::read)?,
            kind @ ("header" | "footer") => margins.push((kind.to_owned(), package.part(&relation.target, all_words)?)),
            "footnotes" | "endnotes" | "comments" => margins.extend(package.part(&relation.target, notes)?),
            _ => {}
        }
    }
    package.part(main, |root| body.add_all(root))?;
    for (label, text) in margins.into_iter().filter(|(_, text)| !text.is_empty()) {
        let passage = Passage::Paragraph { text: format!("[{label}] {text}") };
        if !body.passages.contains(&passage) {
            body.passages.push(passage);
        }
    }
    Ok(body.passages)
}

fn styles(root: Node<'_, '_>) -> HashMap<String, Look> {
    children(root, "style")
        .filter_map(|style| Some((attribute(style, "styleId")?.to_owned(), Look::of(style))))
        .collect()
}

fn notes(root: Node<'_, '_>) -> Vec<(String, String)> {
    let labelled = |note| Some((format!("{} {}", name(note), attribute(note, "id")?), all_words(note)));
    root.children().filter_map(labelled).collect()
}

impl Body {
    fn add_all(&mut self, parent: Node<'_, '_>) {
        for node in outermost(parent, &["p", "tbl"]) {
            let passage =
                if name(node) == "tbl" { Some(Passage::Table { rows: rows(node) }) } else { self.paragraph(node) };
            self.passages.extend(passage);
            outermost(node, &["txbxContent"]).into_iter().for_each(|text_box| self.add_all(text_box));
        }
    }

    fn paragraph(&mut self, node: Node<'_, '_>) -> Option<Passage> {
        let own = Look::of(node);
        let looks = std::iter::successors(Some(&own), |look| self.styles.get(look.based_on.as_ref()?));
        let looks = looks.take(DEEPEST_STYLE);
        let depth = looks.clone().find_map(|look| look.depth).unwrap_or(0);
        let list = looks.clone().find_map(|look| look.list.as_ref());
        let marker = list.and_then(|list| self.numbering.next(list, depth.into()));
        let text = Some(words(node)).filter(|text| !text.is_empty())?;
        Some(match (looks.clone().find_map(|look| look.level), marker) {
            (Some(level @ 1..=9), Some(marker)) => Passage::Heading { level, text: format!("{marker} {text}") },
            (Some(level @ 1..=9), None) => Passage::Heading { level, text },
            (_, Some(marker)) => Passage::Item { depth, marker, text },
            (_, None) => Passage::Paragraph { text },
        })
    }
}
