//! LibreOffice's formats: odt, odp and ods.

mod sheets;

use std::collections::HashMap;

use kalfa_office::Package;
use kalfa_office::xml::{Node, all, attribute, below, children, name, number};
use kalfa_protocol::{Passage, Unreadable};

use super::contents::{COMMENTS, OBJECTS, PICTURES, flattened, labelled, paragraph};
use super::drawings::outermost;
use super::marks::{Marked, Marks};
use super::numbering::BULLET;
use super::slides::SLIDES;
use super::{Contents, Read};

const BLOCKS: [&str; 9] = ["p", "h", "list", "table", "notes", "annotation", "image", "object", "tracked-changes"];
const MOST_REPEATS: u32 = 100;

struct Reader<'a> {
    contents: &'a mut Contents,
    /// By the style's name.
    marks: HashMap<String, Marks>,
    /// By the change's id: the text that it deletes.
    deleted: HashMap<String, String>,
    is_in_insertion: bool,
}

pub(super) fn read(package: &Package, contents: &mut Contents) -> Read {
    if package.has("META-INF/manifest.xml") && package.text("META-INF/manifest.xml")?.contains("encryption-data") {
        return Err(Unreadable::Password.into());
    }
    let mut reader = Reader { contents, marks: HashMap::new(), deleted: HashMap::new(), is_in_insertion: false };
    package.read("content.xml", |root| {
        reader.marks = children(root, "automatic-styles").flat_map(|list| list.children()).filter_map(style).collect();
        let Some(body) = below(root, &["body"]).and_then(|body| body.first_element_child()) else { return Ok(()) };
        match name(body) {
            "spreadsheet" => sheets::read(root, body, &mut reader),
            "text" => {
                reader.contents.kind = "OpenDocument text";
                let passages = reader.blocks(body, 0);
                reader.contents.add(passages)
            }
            _ => reader.pages(body),
        }
    })??;
    if package.has("styles.xml") && reader.contents.kind == "OpenDocument text" {
        package.read("styles.xml", |root| {
            let margins = all(root, "master-page").flat_map(|page| page.children()).filter(Node::is_element);
            let margins: Vec<_> =
                margins.filter_map(|own| labelled(name(own), &flattened(&reader.blocks(own, 0)))).collect();
            reader.contents.add(margins)
        })??;
    }
    Ok(())
}

fn style(node: Node<'_, '_>) -> Option<(String, Marks)> {
    let letters = below(node, &["text-properties"])?;
    let height = attribute(letters, "text-position").unwrap_or("0");
    let is_lowered = height.starts_with("sub") || height.starts_with('-');
    let marks = Marks {
        is_struck: attribute(letters, "text-line-through-style").is_some_and(|line| line != "none"),
        is_hidden: attribute(letters, "display") == Some("none"),
        is_raised: !is_lowered && !height.starts_with('0'),
        is_lowered,
        ..Marks::default()
    };
    Some((attribute(node, "name")?.to_owned(), marks))
}

impl Reader<'_> {
    fn pages(&mut self, body: Node<'_, '_>) -> Read {
        self.contents.kind = "OpenDocument presentation";
        for (number, page) in (1..).zip(children(body, "page")) {
            self.contents.count(SLIDES, 1);
            let passages = self.blocks(page, 0);
            self.contents.add([Passage::Slide { number }].into_iter().chain(passages))?;
        }
        Ok(())
    }

    /// `depth` counts the lists around it.
    fn blocks(&mut self, parent: Node<'_, '_>, depth: u8) -> Vec<Passage> {
        outermost(parent, &BLOCKS).into_iter().flat_map(|node| self.block(node, depth)).collect()
    }

    fn block(&mut self, node: Node<'_, '_>, depth: u8) -> Vec<Passage> {
        match name(node) {
            "list" => self.list(node, depth),
            "table" => vec![self.table(node)],
            "notes" => labelled("notes", &flattened(&self.blocks(node, 0))).into_iter().collect(),
            "annotation" => {
                self.contents.count(COMMENTS, 1);
                let author = below(node, &["creator"]).and_then(|own| own.text()).map(|name| format!(", by {name}"));
                labelled(&format!("comment{}", author.unwrap_or_default()), &flattened(&self.blocks(node, 0)))
                    .into_iter()
                    .collect()
            }
            "tracked-changes" => {
                for change in children(node, "changed-region") {
                    self.contents.count("tracked change|tracked changes", 1);
                    let text = flattened(&self.blocks(change, 0));
                    self.deleted.insert(attribute(change, "id").unwrap_or_default().to_owned(), text);
                }
                Vec::new()
            }
            // A picture after a table or an object only stands in for it.
            "image" if node.prev_sibling_element().is_some() => Vec::new(),
            figure @ ("image" | "object") => {
                self.contents.count(if figure == "image" { PICTURES } else { OBJECTS }, 1);
                paragraph(if figure == "image" { "[picture]" } else { "[embedded chart or object, not read]" })
                    .into_iter()
                    .collect()
            }
            kind => {
                let (mut text, mut anchored) = (Marked::default(), Vec::new());
                self.spans(node, Marks::default(), &mut text, &mut anchored);
                let (text, level) =
                    (text.finish(self.contents), number(node, "outline-level").unwrap_or(1).clamp(1, 9) as u8);
                let own = if kind == "h" && !text.is_empty() {
                    Some(Passage::Heading { level, text })
                } else {
                    paragraph(&text)
                };
                own.into_iter().chain(anchored).collect()
            }
        }
    }

    fn list(&mut self, list: Node<'_, '_>, depth: u8) -> Vec<Passage> {
        self.contents.remark("Numbered lists are shown with bullets.");
        let item = |passage| match passage {
            Passage::Paragraph { text } => Passage::Item { depth, marker: BULLET.to_owned(), text },
            other => other,
        };
        self.blocks(list, depth.saturating_add(1)).into_iter().map(item).collect()
    }

    fn table(&mut self, table: Node<'_, '_>) -> Passage {
        self.contents.count("table|tables", 1);
        let mut cells = |row: Node<'_, '_>| {
            let repeated = |cell: Node<'_, '_>| {
                let times = number(cell, "number-columns-repeated").unwrap_or(1).min(MOST_REPEATS);
                vec![flattened(&self.blocks(cell, 0)); times as usize]
            };
            row.children().filter(|cell| name(*cell).ends_with("table-cell")).flat_map(repeated).collect()
        };
        Passage::Table { rows: outermost(table, &["table-row"]).into_iter().map(&mut cells).collect() }
    }

    fn spans(&mut self, parent: Node<'_, '_>, outer: Marks, text: &mut Marked, anchored: &mut Vec<Passage>) {
        let own = attribute(parent, "style-name")
            .and_then(|style| self.marks.get(style))
            .filter(|own| **own != Marks::default());
        let own = own.copied().unwrap_or(outer);
        for node in parent.children() {
            let marks = Marks { is_inserted: self.is_in_insertion, ..own };
            match name(node) {
                "" => text.add(marks, node.text().filter(|_| node.is_text()).unwrap_or_default()),
                "s" => text.add(marks, " "),
                "tab" => text.add(marks, "\t"),
                "line-break" => text.add(marks, "\n"),
                "change-start" | "change-end" => {
                    let changes_look = attribute(node, "change-id").is_none_or(|id| !self.deleted.contains_key(id));
                    self.is_in_insertion = name(node) == "change-start" && !changes_look;
                }
                "change" => {
                    let deleted = attribute(node, "change-id").and_then(|id| self.deleted.remove(id));
                    text.add(Marks { is_deleted: true, ..marks }, &deleted.unwrap_or_default());
                }
                "note" => anchored.extend(labelled("footnote", &flattened(&self.blocks(node, 0)))),
                "annotation" => anchored.extend(self.block(node, 0)),
                "frame" | "custom-shape" | "g" => anchored.extend(self.blocks(node, 0)),
                _ => self.spans(node, own, text, anchored),
            }
        }
    }
}
