//! A pptx: its slides in the order of the show, each with its speaker's notes.

use kalfa_protocol::{Passage, Unreadable};
use roxmltree::Node;

use super::damaged;
use super::numbering::BULLET;
use super::package::{Package, all_words, attribute, below, name, outermost, rows, words};
use crate::limits;

pub(super) fn read(package: &mut Package<'_>, main: &str) -> Result<Vec<Passage>, Unreadable> {
    let relation_id = |slide: Node<'_, '_>| {
        slide.attributes().find(|id| id.name() == "id" && id.namespace().is_some()).map(|id| id.value().to_owned())
    };
    let order: Vec<_> =
        package.part(main, |root| outermost(root, &["sldId"]).into_iter().filter_map(relation_id).collect())?;
    limits::PAGES.check(order.len() as u64)?;
    let (relations, mut passages) = (package.relations(main)?, Vec::new());
    for (number, id) in (1..).zip(order) {
        let slide = relations.iter().find(|relation| relation.id == id);
        let slide = &slide.ok_or_else(|| damaged(format!("it lacks slide {number}")))?.target;
        passages.push(Passage::Slide { number });
        package.part(slide, |root| passages.extend(outermost(root, &["sp", "tbl"]).into_iter().flat_map(shape)))?;
        for relation in package.relations(slide)?.iter().filter(|relation| relation.kind == "notesSlide") {
            passages.extend(package.part(&relation.target, notes)?);
        }
    }
    Ok(passages)
}

fn role<'a>(shape: Node<'a, '_>) -> Option<&'a str> {
    below(shape, &["nvSpPr", "nvPr", "ph"]).map(|placeholder| attribute(placeholder, "type").unwrap_or("body"))
}

fn shape(shape: Node<'_, '_>) -> Vec<Passage> {
    if name(shape) == "tbl" {
        return vec![Passage::Table { rows: rows(shape) }];
    }
    let passage = |paragraph| {
        let text = Some(words(paragraph)).filter(|text| !text.is_empty())?;
        let depth = below(paragraph, &["pPr"]).and_then(|look| attribute(look, "lvl")?.parse().ok()).unwrap_or(0);
        Some(match role(shape) {
            Some("title" | "ctrTitle") => Passage::Heading { level: 2, text },
            Some("body") => Passage::Item { depth, marker: BULLET.to_owned(), text },
            Some("sldNum") => return None,
            _ => Passage::Paragraph { text },
        })
    };
    outermost(shape, &["p"]).into_iter().filter_map(passage).collect()
}

fn notes(root: Node<'_, '_>) -> Option<Passage> {
    let text = all_words(outermost(root, &["sp"]).into_iter().find(|shape| role(*shape) == Some("body"))?);
    (!text.is_empty()).then(|| Passage::Paragraph { text: format!("[notes] {text}") })
}
