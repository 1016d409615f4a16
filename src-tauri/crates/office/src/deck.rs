//! Changes in a pptx. Slides count from 1.

use std::collections::HashMap;

use crate::patch::Patch;
use crate::phrase::{Paragraph, no_match, replaced};
use crate::xml::{Node, all, attribute, children, escaped, is_within, name, prefix, prefixed, relation_ids, source};
use crate::{Package, Relation, Result, damaged, refuse};

/// Slides share these. A copy gets its own of all else, such as its charts and notes.
const SHARED: &str = "slideLayout slideMaster notesMaster slide theme image media audio video hdphoto";
const WITH_TEXT: [&str; 4] = ["notesSlide", "chart", "diagramData", "diagramDrawing"];

pub struct Deck {
    package: Package,
    main: String,
    notes: Vec<String>,
}

struct Slide {
    id: String,
    relation: Relation,
}

impl Deck {
    pub fn open(file: &[u8]) -> Result<Self> {
        let (package, main) = Package::open_as(file, "presentation", "a pptx")?;
        Ok(Self { package, main, notes: Vec::new() })
    }

    fn slides(&self) -> Result<Vec<Slide>> {
        let relations = self.package.relations(&self.main)?;
        let slide = |entry: Node<'_, '_>| {
            let link = relation_ids(entry).next()?;
            let relation = relations.iter().find(|relation| relation.id == link)?.clone();
            Some(Slide { id: own_id(entry)?.to_owned(), relation })
        };
        let listed = |root: Node<'_, '_>| order(root).map(slide).collect::<Option<_>>();
        self.package.read(&self.main, listed)?.ok_or_else(|| damaged("it lacks a slide"))
    }

    fn slide(&self, number: usize) -> Result<Slide> {
        let slides = self.slides()?;
        let count = slides.len();
        match slides.into_iter().nth(number.wrapping_sub(1)) {
            Some(slide) => Ok(slide),
            None => refuse!("there is no slide {number}. It has {count}, which count from 1"),
        }
    }

    /// Each slide's paragraphs.
    pub fn texts(&self) -> Result<Vec<Vec<String>>> {
        let texts = |root: Node<'_, '_>| {
            all(root, "p").map(|node| Paragraph::of(node).text()).filter(|text| !text.is_empty()).collect()
        };
        self.slides()?.iter().map(|slide| self.package.read(&slide.relation.target, texts)).collect()
    }

    /// On one slide or on all, with their notes, SmartArt and charts' titles. Gives the number of matches.
    pub fn replace(&mut self, old: &str, new: &str, only: Option<usize>) -> Result<usize> {
        let (mut parts, mut count) = (Vec::new(), 0);
        for slide in only.map_or_else(|| self.slides(), |number| Ok(vec![self.slide(number)?]))? {
            for kind in WITH_TEXT {
                parts.extend(self.package.related(&slide.relation.target, kind)?);
            }
            parts.push(slide.relation.target);
        }
        parts.sort();
        parts.dedup();
        for part in &parts {
            let is_in_data = self.package.edit(part, |root, patch| {
                count += all(root, "p").map(|node| replace_in(node, old, new, patch)).sum::<usize>();
                Ok(all(root, "v").any(|value| value.text().is_some_and(|text| text.contains(old))))
            })?;
            if is_in_data {
                self.notes.push(format!("{old:?} also stands in a chart's data, which was left as it is"));
            }
        }
        for part in self.package.parts().iter().filter(|part| is_template(part) && only.is_none()) {
            if self
                .package
                .read(part, |root| all(root, "p").any(|node| !Paragraph::of(node).matches(old).is_empty()))?
            {
                self.notes
                    .push(format!("{old:?} also stands in the slide master or a layout, which was left as it is"));
            }
        }
        if count == 0 {
            refuse!("{}", no_match(old, &self.texts()?.concat()));
        }
        Ok(count)
    }

    /// The copy follows its original.
    pub fn duplicate(&mut self, number: usize) -> Result<()> {
        let original = self.slide(number)?;
        let copy = self.copy(&original.relation.target, &mut HashMap::new())?;
        let link = self.package.relate(&self.main, "slide", &copy)?;
        self.package.edit(&self.main, |root, patch| {
            let id = order(root).filter_map(|entry| own_id(entry)?.parse::<u32>().ok()).max().unwrap_or(255) + 1;
            for entry in entries(root, &original.id) {
                let link = if relation_ids(entry).next().is_some() { &link } else { "" };
                patch.after(entry, prefixed(prefix(entry), &format!(r#"<sldId id="{id}" {link}/>"#)));
            }
            Ok(())
        })
    }

    /// `copies` has those made so far, so that the new notes lead back to the new slide.
    fn copy(&mut self, part: &str, copies: &mut HashMap<String, String>) -> Result<String> {
        let kind = self.package.content_type(part)?.unwrap_or_default();
        let copy = self.package.add(part, &kind, self.package.bytes(part)?)?;
        copies.insert(part.to_owned(), copy.clone());
        self.package.copy_relations(part, &copy)?;
        for relation in self.package.relations(part)? {
            let target = match copies.get(&relation.target) {
                Some(made) => made.clone(),
                None if relation.is_outside || !self.package.has(&relation.target) => continue,
                None if SHARED.split(' ').any(|kind| kind == relation.kind) => continue,
                None if relation.kind == "comments" => {
                    self.unlink(&copy, &relation.id)?;
                    continue;
                }
                None => self.copy(&relation.target, copies)?,
            };
            self.package.redirect(&copy, &relation.id, Some(&target))?;
        }
        Ok(copy)
    }

    /// Afterwards the slide has the number `to`. It joins the section of the slide whose place it takes.
    pub fn move_slide(&mut self, from: usize, to: usize) -> Result<()> {
        let (moved, other) = (self.slide(from)?, self.slide(to)?);
        self.package.patch(&self.main, |root, patch| {
            for (entry, place) in entries(root, &moved.id).zip(entries(root, &other.id)).filter(|_| from != to) {
                patch.remove(entry);
                if to < from { patch.before(place, source(entry)) } else { patch.after(place, source(entry)) }
            }
        })
    }

    pub fn remove(&mut self, number: usize) -> Result<()> {
        let gone = self.slide(number)?;
        if self.slides()?.len() == 1 {
            refuse!("a deck must keep one slide");
        }
        self.package.patch(&self.main, |root, patch| entries(root, &gone.id).for_each(|entry| patch.remove(entry)))?;
        let own_notes = self.package.related(&gone.relation.target, "notesSlide")?;
        for part in self
            .package
            .parts()
            .into_iter()
            .filter(|part| *part != self.main && !own_notes.contains(part))
            .collect::<Vec<_>>()
        {
            for link in self.package.relations(&part)?.iter().filter(|link| link.target == gone.relation.target) {
                self.unlink(&part, &link.id)?;
                if part.contains("slides/") && part != gone.relation.target {
                    self.notes.push(format!("a link to slide {number} went with it"));
                }
            }
        }
        let main = self.main.clone();
        self.package.patch(&main, |root, patch| remove_users(root, &gone.relation.id, patch))?;
        self.package.unrelate(&main, &gone.relation.id)
    }

    fn unlink(&mut self, part: &str, id: &str) -> Result<()> {
        self.package.patch(part, |root, patch| remove_users(root, id, patch))?;
        self.package.redirect(part, id, None)
    }

    /// What the changes so far left undone.
    pub fn take_notes(&mut self) -> Vec<String> {
        self.notes.dedup();
        std::mem::take(&mut self.notes)
    }

    pub fn save(&mut self, extension: &str) -> Result<Vec<u8>> {
        self.package.save_as(&self.main, extension)
    }
}

fn is_template(part: &str) -> bool {
    part.ends_with(".xml") && (part.contains("slideLayouts/") || part.contains("slideMasters/"))
}

fn order<'a, 'b>(root: Node<'a, 'b>) -> impl Iterator<Item = Node<'a, 'b>> {
    children(root, "sldIdLst").flat_map(|list| children(list, "sldId"))
}

fn own_id<'a>(entry: Node<'a, '_>) -> Option<&'a str> {
    entry.attributes().find(|id| id.name() == "id" && id.namespace().is_none()).map(|id| id.value())
}

/// A slide's entry in the order of the show, and then that in its section.
fn entries<'a, 'b>(root: Node<'a, 'b>, id: &str) -> impl Iterator<Item = Node<'a, 'b>> {
    all(root, "sldId").filter(move |entry| own_id(*entry) == Some(id))
}

fn remove_users(root: Node<'_, '_>, id: &str, patch: &mut Patch) {
    for user in root.descendants().filter(|node| relation_ids(*node).any(|own| own == id)) {
        let extension = user.parent().filter(|outer| name(*outer) == "ext" && attribute(*outer, "uri").is_some());
        patch.remove(extension.unwrap_or(user));
    }
}

fn replace_in(node: Node<'_, '_>, old: &str, new: &str, patch: &mut Patch) -> usize {
    let paragraph = Paragraph::of(node);
    let matches = paragraph.matches(old);
    for (piece, stretches) in paragraph.divided(&matches) {
        let (a, is_break) = (prefix(piece), name(piece) == "br");
        let look = piece.parent().filter(|_| !is_break).unwrap_or(piece);
        let look = children(look, "rPr").next().map_or("", source);
        let lines: Vec<_> =
            replaced(&stretches, new).split('\n').map(|line| format!("<{a}t>{}</{a}t>", escaped(line))).collect();
        let text = lines.join(&format!("</{a}r><{a}br>{look}</{a}br><{a}r>{look}"));
        patch.splice(piece.range(), if is_break { format!("<{a}r>{look}{text}</{a}r>") } else { text });
    }
    if is_within(node, &["Fallback"]) { 0 } else { matches.len() }
}
