//! Moves what is placed on cells: merges, rules, links, comments, pictures, charts and pivot tables.

use crate::book::address::RowEdit;
use crate::book::pointers::is_formula;
use crate::book::{Area, At, Book, formula, tables};
use crate::patch::Patch;
use crate::xml::{Node, all, attribute, below, name, number};
use crate::{Result, refuse};

/// These hold their cells in `ref`, `sqref` or `r`.
const PLACED: &str = "mergeCell autoFilter sortState sortCondition hyperlink conditionalFormatting dataValidation \
    protectedRange ignoredError sparkline cellWatch inputCells comment threadedComment location";
/// Rules, which new rows take over from the row above.
const RULES: [&str; 2] = ["conditionalFormatting", "dataValidation"];
/// Excel calls a file damaged in which one of these is empty.
const LISTS: &str = "mergeCells hyperlinks dataValidations protectedRanges ignoredErrors cellWatches \
    conditionalFormattings sparklines sparklineGroups sparklineGroup ext extLst";

impl Book {
    pub(super) fn move_marks(&mut self, index: usize, edit: RowEdit) -> Result<()> {
        let sheet = &mut self.content.sheets[index];
        sheet.patch_frame(|root, patch| {
            move_placed(root, patch, edit);
            move_anchors(root, patch, edit);
            for page_break in all(root, "rowBreaks").flat_map(|list| all(list, "brk")) {
                patch.set(page_break, "id", edit.nearest(number(page_break, "id").unwrap_or(0) + 1) - 1);
            }
            for pane in all(root, "pane")
                .filter(|pane| attribute(*pane, "state").is_some_and(|state| state.starts_with("frozen")))
            {
                let frozen = number(pane, "ySplit").filter(|rows| *rows >= edit.at);
                if let Some((rows, first)) = frozen.zip(attribute(pane, "topLeftCell").and_then(At::parse)) {
                    patch.set(pane, "ySplit", (edit.nearest(rows + 1) - 1).max(1));
                    patch.set(pane, "topLeftCell", At { row: edit.nearest(first.row).max(2), ..first });
                }
            }
        })?;
        for relation in self.package.relations(&sheet.part)?.iter().filter(|relation| !relation.is_outside) {
            let part = &relation.target;
            match &*relation.kind {
                _ if !self.package.has(part) => {}
                "comments" | "threadedComment" | "pivotTable" => {
                    self.package.patch(part, |root, patch| move_placed(root, patch, edit))?
                }
                "drawing" => self.package.patch(part, |root, patch| move_anchors(root, patch, edit))?,
                "vmlDrawing" => {
                    // Excel writes line breaks as in HTML there.
                    let text = self.package.text(part)?.replace("<br>", "<br/>");
                    let ((), new) = Patch::apply(&text, |root, patch| {
                        move_boxes(root, patch, edit);
                        Ok(())
                    })?;
                    new.into_iter().for_each(|new| self.package.set(part, new));
                }
                _ => {}
            }
        }
        tables::read(sheet, &self.package)?;
        for cache in self.package.related(&self.main, "pivotCacheDefinition")? {
            self.package.edit(&cache, |root, patch| {
                for source in
                    all(root, "worksheetSource").chain(all(root, "rangeSet")).filter(|own| is_from(*own, &sheet.name))
                {
                    match attribute(source, "ref").and_then(Area::parse).map(|area| edit.area(area)) {
                        Some(Some(area)) => patch.set(source, "ref", area),
                        Some(None) => refuse!("a pivot table is made from those rows"),
                        None => {}
                    }
                }
                Ok(())
            })?;
        }
        Ok(())
    }
}

fn is_from(source: Node<'_, '_>, sheet: &str) -> bool {
    attribute(source, "sheet") == Some(sheet) && crate::xml::relation_ids(source).next().is_none()
}

/// The attribute that holds its cells, if no child does, and its text.
fn place<'a>(node: Node<'a, '_>) -> Option<(Option<&'static str>, &'a str)> {
    let own = ["ref", "sqref", "r"].into_iter().find_map(|key| Some((Some(key), attribute(node, key)?)));
    own.or_else(|| Some((None, below(node, &["sqref"])?.text()?)))
}

fn areas(text: &str) -> impl Iterator<Item = Area> {
    text.split_whitespace().filter_map(Area::parse)
}

fn move_placed(root: Node<'_, '_>, patch: &mut Patch, edit: RowEdit) {
    let mut gone = Vec::new();
    for node in root.descendants().filter(|node| PLACED.split_whitespace().any(|tag| tag == name(*node))) {
        let Some((key, text)) = place(node) else { continue };
        let moved = |area| if RULES.contains(&name(node)) { edit.area_growing(area) } else { edit.area(area) };
        let new: Vec<_> =
            areas(text).filter_map(moved).filter(|area| name(node) != "mergeCell" || !area.is_one_cell()).collect();
        if areas(text).all(|area| moved(area) == Some(area)) {
            continue;
        }
        let text = new.iter().map(Area::to_string).collect::<Vec<_>>().join(" ");
        match (key, below(node, &["sqref"])) {
            _ if new.is_empty() => gone.push(node),
            (Some(key), _) => patch.set(node, key, text),
            (None, child) => child.into_iter().for_each(|child| patch.set_text(child, &text)),
        }
    }
    remove_with_empty_lists(gone, patch);
}

fn remove_with_empty_lists(mut gone: Vec<Node<'_, '_>>, patch: &mut Patch) {
    while !gone.is_empty() {
        gone.iter().for_each(|node| patch.remove(*node));
        let ids: std::collections::HashSet<_> = gone.iter().map(Node::id).collect();
        let mut lists: Vec<_> = gone.iter().filter_map(Node::parent).collect();
        lists.dedup();
        lists.retain(|list| {
            let left = list.children().filter(|child| child.is_element() && !ids.contains(&child.id())).count();
            if attribute(*list, "count").is_some() {
                patch.set(*list, "count", left);
            }
            (left == 0 || name(*list) == "sparklineGroup") && LISTS.split_whitespace().any(|tag| tag == name(*list))
        });
        gone = lists;
    }
}

/// A rule's formula is written as seen from its first cell. If that row goes, it is rewritten for the first that stays.
pub(super) fn move_rules_starts(root: Node<'_, '_>, patch: &mut Patch, edit: RowEdit) {
    for rule in root.descendants().filter(|node| RULES.contains(&name(*node)) && !edit.is_insertion) {
        let text = place(rule).map_or("", |(_, text)| text);
        let first = areas(text).reduce(Area::joined).map(Area::first);
        let staying = areas(text).filter_map(|area| edit.area(area)).reduce(Area::joined).map(Area::first);
        let Some((from, to)) = first.zip(staying) else { continue };
        let to = At { row: if to.row >= edit.at { to.row + edit.count } else { to.row }, ..to };
        for node in rule.descendants().filter(|node| is_formula(*node) && from != to) {
            patch.set_text(node, &formula::copied(node.text().unwrap_or_default(), from, to));
        }
    }
}

/// Corners count their rows from 0.
fn move_anchors(root: Node<'_, '_>, patch: &mut Patch, edit: RowEdit) {
    for anchor in root.descendants().filter(|node| attribute(*node, "editAs") != Some("absolute")) {
        let corner =
            |tag| below(anchor, &[tag, "row"]).and_then(|row| Some((row, row.text()?.trim().parse::<u32>().ok()?)));
        let Some((from, top)) = corner("from") else { continue };
        let new_top = edit.nearest(top.saturating_add(1).min(crate::book::LAST_ROW)) - 1;
        patch.set_text(from, &new_top.to_string());
        if let Some((to, bottom)) = corner("to") {
            let stretched = edit.nearest(bottom.saturating_add(1).min(crate::book::LAST_ROW)) - 1;
            let keeps_size = attribute(anchor, "editAs") == Some("oneCell") || stretched <= new_top;
            patch.set_text(to, &if keeps_size { new_top + bottom.saturating_sub(top) } else { stretched }.to_string());
        }
    }
}

/// The boxes of comments and old controls. A comment's box follows its cell.
fn move_boxes(root: Node<'_, '_>, patch: &mut Patch, edit: RowEdit) {
    for data in all(root, "ClientData") {
        let anchor = below(data, &["Anchor"]);
        let corners = anchor.and_then(|own| own.text()).unwrap_or_default().split(',');
        let mut corners: Vec<i64> = corners.filter_map(|number| number.trim().parse().ok()).collect();
        let cell = below(data, &["Row"]).and_then(|row| Some((row, row.text()?.trim().parse::<u32>().ok()?)));
        let Some(row) = cell.map(|(_, row)| row).or(corners.get(2).and_then(|top| u32::try_from(*top).ok())) else {
            continue;
        };
        let row = row.min(crate::book::LAST_ROW - 1);
        if cell.is_some() && edit.row(row + 1).is_none() {
            data.parent().into_iter().for_each(|shape| patch.remove(shape));
            continue;
        }
        let distance = i64::from(edit.nearest(row + 1)) - i64::from(row + 1);
        cell.into_iter().for_each(|(node, _)| patch.set_text(node, &(i64::from(row) + distance).to_string()));
        if let Some(anchor) = anchor.filter(|_| corners.len() == 8 && distance != 0) {
            [2, 6].into_iter().for_each(|index| corners[index] = corners[index].saturating_add(distance).max(0));
            patch.set_text(anchor, &corners.iter().map(i64::to_string).collect::<Vec<_>>().join(", "));
        }
    }
}
