//! A docx: its body, and then its headers, footers, notes and comments.

mod runs;
mod styles;

use std::collections::BTreeSet;

use kalfa_office::Package;
use kalfa_office::xml::{Node, attribute, below, name, value};
use kalfa_protocol::Passage;

use self::styles::Styles;
use super::contents::{COMMENTS, flattened, labelled};
use super::drawings::{Part, outermost};
use super::numbering::Numbering;
use super::{Contents, Read};

/// Word's own limit.
const MOST_COLUMNS: usize = 63;

struct Reader<'a> {
    contents: &'a mut Contents,
    part: Part<'a>,
    styles: Styles,
    numbering: Numbering,
    /// Of tracked changes.
    authors: BTreeSet<String>,
}

pub(super) fn read(package: &Package, main: &str, contents: &mut Contents) -> Read {
    contents.kind = "Word document";
    let (part, styles, numbering) = (Part::open(package, main)?, Styles::default(), Numbering::default());
    let mut reader = Reader { contents, part, styles, numbering, authors: BTreeSet::new() };
    for part in package.related(main, "styles")? {
        reader.styles = package.read(&part, Styles::read)?;
    }
    for part in package.related(main, "numbering")? {
        reader.numbering = package.read(&part, Numbering::read)?;
    }
    let body = package.read(main, |root| reader.blocks(root))??;
    reader.contents.passages.extend(body);
    let mut margins = BTreeSet::new();
    for kind in ["header", "footer", "footnotes", "endnotes", "comments"] {
        for part in package.related(main, kind)? {
            reader.part = Part::open(package, &part)?;
            let mut found = package.read(&part, |root| reader.beside_the_body(kind, root))??;
            found.retain(|passage| margins.insert(flattened(std::slice::from_ref(passage))));
            reader.contents.passages.extend(found);
        }
    }
    if !reader.authors.is_empty() {
        let authors: Vec<_> = reader.authors.into_iter().take(10).collect();
        contents.remark(format!("The tracked changes are by {}.", authors.join(", ")));
    }
    Ok(())
}

impl Reader<'_> {
    fn beside_the_body(&mut self, kind: &str, root: Node<'_, '_>) -> Read<Vec<Passage>> {
        if matches!(kind, "header" | "footer") {
            let found = labelled(kind, &flattened(&self.blocks(root)?));
            self.contents.count("header or footer|headers and footers", found.iter().len());
            return Ok(found.into_iter().collect());
        }
        let mut found = Vec::new();
        for note in root.children().filter(Node::is_element) {
            let author = attribute(note, "author").map(|author| format!(", by {author}")).unwrap_or_default();
            let label = format!("{} {}{author}", name(note), attribute(note, "id").unwrap_or_default());
            found.extend(labelled(&label, &flattened(&self.blocks(note)?)));
        }
        self.contents.count(
            if kind == "comments" { COMMENTS } else { "footnote or endnote|footnotes and endnotes" },
            found.len(),
        );
        Ok(found)
    }

    fn blocks(&mut self, parent: Node<'_, '_>) -> Read<Vec<Passage>> {
        let mut passages = Vec::new();
        for node in outermost(parent, &["p", "tbl", "altChunk"]) {
            match name(node) {
                "tbl" => passages.push(self.table(node)?),
                "p" => passages.extend(self.paragraph(node)?),
                _ => passages.extend(self.part.figure(node, self.contents)?),
            }
        }
        Ok(passages)
    }

    /// Cells that a row skips or spans are there, empty, so that the others stay under their headings.
    fn table(&mut self, table: Node<'_, '_>) -> Read<Passage> {
        self.contents.count("table|tables", 1);
        let count = |node, path| {
            value(node, path).and_then(|count| count.parse::<usize>().ok()).map(|count| count.min(MOST_COLUMNS))
        };
        let mut rows = Vec::new();
        for row in outermost(table, &["tr"]) {
            let mut cells = vec![String::new(); count(row, &["trPr", "gridBefore"]).unwrap_or(0)];
            for cell in outermost(row, &["tc"]) {
                let is_continued =
                    below(cell, &["tcPr", "vMerge"]).is_some() && value(cell, &["tcPr", "vMerge"]) != Some("restart");
                let text = flattened(&self.blocks(cell)?);
                cells.push(if is_continued && text.is_empty() { "(as above)".to_owned() } else { text });
                cells.extend((1..count(cell, &["tcPr", "gridSpan"]).unwrap_or(1)).map(|_| String::new()));
            }
            self.contents.spend(cells.len() * 24)?;
            rows.push(cells);
        }
        Ok(Passage::Table { rows })
    }

    /// And then what is anchored in it.
    fn paragraph(&mut self, node: Node<'_, '_>) -> Read<Vec<Passage>> {
        let look = self.styles.of_paragraph(node);
        let depth = look.depth.unwrap_or(0);
        let is_deleted = below(node, &["pPr", "rPr", "del"]).is_some();
        let marker =
            look.list.as_ref().filter(|_| !is_deleted).and_then(|list| self.numbering.next(list, depth.into()));
        let (text, anchored) = self.runs(node, look.marks)?;
        let own = match (look.level, marker) {
            _ if text.is_empty() => None,
            (Some(level @ 1..=9), Some(marker)) => Some(Passage::Heading { level, text: format!("{marker} {text}") }),
            (Some(level @ 1..=9), None) => Some(Passage::Heading { level, text }),
            (_, Some(marker)) => Some(Passage::Item { depth, marker, text }),
            (_, None) => Some(Passage::Paragraph { text }),
        };
        let passages: Vec<_> = own.into_iter().chain(anchored).collect();
        self.contents.spend(flattened(&passages).len())?;
        Ok(passages)
    }
}
