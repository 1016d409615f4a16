//! A pptx: its slides in the order of the show, each with its notes and comments.

use std::collections::HashMap;

use kalfa_office::Package;
use kalfa_office::xml::{Node, all, attribute, below, children, name};
use kalfa_protocol::Passage;

use super::contents::{COMMENTS, labelled, paragraph};
use super::drawings::{FIGURES, Part, all_words, outermost, words};
use super::numbering::BULLET;
use super::{Contents, Read, damaged};
use crate::limits;

pub(super) const SLIDES: &str = "slide|slides";
pub(super) const HIDDEN: &str = "[This slide is hidden in the show]";

pub(super) fn read(package: &Package, main: &str, contents: &mut Contents) -> Read {
    contents.kind = "PowerPoint deck";
    let deck = Part::open(package, main)?;
    let listed = |root: Node<'_, '_>| {
        let entries = children(root, "sldIdLst").flat_map(|list| children(list, "sldId"));
        entries.map(|entry| Some(deck.relation(entry)?.target.clone())).collect::<Option<Vec<_>>>()
    };
    let slides = package.read(main, listed)?.ok_or_else(|| damaged("it lacks a slide"))?;
    limits::PAGES.check(slides.len() as u64)?;
    contents.count(SLIDES, slides.len());
    let mut authors = HashMap::new();
    for part in [package.related(main, "commentAuthors")?, package.related(main, "authors")?].concat() {
        let named = |own: Node<'_, '_>| Some((attribute(own, "id")?.to_owned(), attribute(own, "name")?.to_owned()));
        package.read(&part, |root| authors.extend(root.children().filter_map(named)))?;
    }
    for (number, slide) in (1..).zip(slides) {
        contents.add([Passage::Slide { number }])?;
        let part = Part::open(package, &slide)?;
        package.read(&slide, |root| shapes(root, &part, contents))??;
        for notes in package.related(&slide, "notesSlide")? {
            let text = package.read(&notes, |root| {
                let own =
                    outermost(root, &["sp"]).into_iter().filter(|shape| matches!(role(*shape), Some("body") | None));
                own.map(|shape| all_words(shape, "\n", contents)).collect::<Vec<_>>().join("\n")
            })?;
            contents.count("slide with notes|slides with notes", usize::from(!text.trim().is_empty()));
            contents.add(labelled("notes", &text))?;
        }
        for comments in package.related(&slide, "comments")? {
            package.read(&comments, |root| add_comments(root, &authors, contents))??;
        }
    }
    Ok(())
}

fn role<'a>(shape: Node<'a, '_>) -> Option<&'a str> {
    below(shape, &["nvSpPr", "nvPr", "ph"]).map(|placeholder| attribute(placeholder, "type").unwrap_or("body"))
}

fn shapes(slide: Node<'_, '_>, part: &Part<'_>, contents: &mut Contents) -> Read {
    contents.add(paragraph(HIDDEN).filter(|_| matches!(attribute(slide, "show"), Some("0" | "false"))))?;
    for shape in outermost(slide, &[&["sp", "tbl"][..], &FIGURES].concat()) {
        let passages = match name(shape) {
            "sp" => {
                outermost(shape, &["p"]).into_iter().filter_map(|own| shape_paragraph(shape, own, contents)).collect()
            }
            "tbl" => {
                contents.count("table|tables", 1);
                let mut cells = |row| children(row, "tc").map(|cell| all_words(cell, "\n", contents)).collect();
                vec![Passage::Table { rows: children(shape, "tr").map(&mut cells).collect() }]
            }
            _ => part.figure(shape, contents)?,
        };
        contents.add(passages)?;
    }
    Ok(())
}

fn shape_paragraph(shape: Node<'_, '_>, paragraph: Node<'_, '_>, contents: &mut Contents) -> Option<Passage> {
    let text = Some(words(paragraph, contents)).filter(|text| !text.is_empty())?;
    let depth = below(paragraph, &["pPr"]).and_then(|look| attribute(look, "lvl")?.parse().ok()).unwrap_or(0);
    Some(match role(shape) {
        Some("title" | "ctrTitle") => Passage::Heading { level: 2, text },
        Some("body") => Passage::Item { depth, marker: BULLET.to_owned(), text },
        Some("sldNum") => return None,
        _ => Passage::Paragraph { text },
    })
}

fn add_comments(root: Node<'_, '_>, authors: &HashMap<String, String>, contents: &mut Contents) -> Read {
    for comment in all(root, "cm").flat_map(|first| [first].into_iter().chain(all(first, "reply"))) {
        let plain = below(comment, &["text"]).and_then(|text| text.text()).map(str::to_owned);
        let text = plain.or_else(|| Some(all_words(below(comment, &["txBody"])?, "\n", contents))).unwrap_or_default();
        let author = attribute(comment, "authorId").and_then(|id| authors.get(id)).map(|name| format!(", by {name}"));
        contents.count(COMMENTS, 1);
        contents.add(labelled(&format!("comment{}", author.unwrap_or_default()), &text))?;
    }
    Ok(())
}
