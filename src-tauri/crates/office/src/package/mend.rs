//! Corrects what the bundled libraries are known to write wrongly.

use std::collections::HashSet;

use super::{Package, TYPES, check};
use crate::patch::Patch;
use crate::xml::{Node, all, attribute, children, number};
use crate::{Result, refuse};

/// For a new docx or pptx. It refuses one that is still faulty.
pub fn mend(file: &[u8]) -> Result<Vec<u8>> {
    let mut package = Package::open(file)?;
    let present = package.clone();
    package.patch(TYPES, |root, patch| {
        let mut seen = HashSet::new();
        for entry in root.children().filter(Node::is_element) {
            let part = attribute(entry, "PartName");
            if part.is_some_and(|part| !present.has(part)) || !seen.insert(part.or(attribute(entry, "Extension"))) {
                patch.remove(entry);
            }
        }
    })?;
    for part in present.parts() {
        if part.starts_with("ppt/slides/slide") {
            package.patch(&part, mend_slide)?;
        } else if part == "word/document.xml" {
            package.patch(&part, mend_document)?;
        }
    }
    let file = package.packed()?;
    if let Some(fault) = check::faults(&Package::open(&file)?)?.first() {
        refuse!("Office would offer to repair this file ({fault}). Check the options that were given to the library");
    }
    Ok(file)
}

fn mend_slide(root: Node<'_, '_>, patch: &mut Patch) {
    renumber_twins(all(root, "cNvPr").collect(), patch);
    // pptxgenjs repeats a paragraph's properties for each of its runs.
    all(root, "p").flat_map(|paragraph| children(paragraph, "pPr").skip(1)).for_each(|again| patch.remove(again));
}

fn mend_document(root: Node<'_, '_>, patch: &mut Patch) {
    renumber_twins(all(root, "docPr").collect(), patch);
    // Word joins two tables that have no paragraph between them.
    for table in all(root, "tbl") {
        if table.next_sibling_element().is_none_or(|next| next.tag_name() == table.tag_name()) {
            patch.after(table, "<w:p/>");
        }
    }
}

fn renumber_twins(shapes: Vec<Node<'_, '_>>, patch: &mut Patch) {
    let last = shapes.iter().filter_map(|shape| number(*shape, "id")).max().unwrap_or(0);
    let mut seen = HashSet::new();
    for (shape, id) in shapes.into_iter().filter(|shape| !seen.insert(number(*shape, "id"))).zip(last + 1..) {
        patch.set(shape, "id", id);
    }
}
