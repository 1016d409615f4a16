//! Visits every formula of a workbook, wherever it is kept.

use super::sheet::Form;
use super::{At, Book, names, tables};
use crate::Result;
use crate::patch::Patch;
use crate::xml::{Node, attribute, name};

/// The elements and attributes that hold formulas, in sheets, names, tables, charts, shapes and controls.
const ELEMENTS: &str =
    "f formula formula1 formula2 definedName calculatedColumnFormula totalsRowFormula FmlaLink FmlaRange";
const ATTRIBUTES: [&str; 5] = ["textlink", "fmlaLink", "fmlaRange", "linkedCell", "listFillRange"];

#[derive(Clone, Copy)]
pub(super) enum Holder {
    Cell(At),
    Chart,
    Other,
}

/// Gets the position of the sheet that a reference without a sheet means, what holds the formula, and its text.
pub(super) type Rewrite<'a> = dyn FnMut(Option<usize>, Holder, &str) -> Result<String> + 'a;

impl Book {
    pub(super) fn rewrite_formulas(&mut self, rewrite: &mut Rewrite<'_>) -> Result<()> {
        for index in 0..self.content.sheets.len() {
            self.rewrite_cells(index, rewrite)?;
            let sheet = &mut self.content.sheets[index];
            if sheet.is_grid {
                sheet.edit_frame(|root, patch| rewrite_part(root, patch, (Some(index), Holder::Other), rewrite))?;
            }
            let part = sheet.part.clone();
            for kind in ["table", "drawing", "ctrlProp", "vmlDrawing"] {
                for part in self.package.related(&part, kind)? {
                    // A comment's box is in a format that is often no proper XML.
                    if kind != "vmlDrawing" || self.package.text(&part)?.contains("Fmla") {
                        self.package.edit(&part, |root, patch| {
                            rewrite_part(root, patch, (Some(index), Holder::Other), rewrite)
                        })?;
                    }
                }
            }
            tables::read(&mut self.content.sheets[index], &self.package)?;
        }
        self.rewrite_charts(rewrite)?;
        self.package.edit(&self.main, |root, patch| rewrite_part(root, patch, (None, Holder::Other), rewrite))?;
        self.content.names = self.package.read(&self.main, names)?;
        Ok(())
    }

    pub(super) fn rewrite_charts(&mut self, rewrite: &mut Rewrite<'_>) -> Result<()> {
        for chart in self.charts()? {
            let old = self.package.bytes(&chart)?;
            self.package.edit(&chart, |root, patch| rewrite_part(root, patch, (None, Holder::Chart), rewrite))?;
            if self.package.bytes(&chart)? != old && !self.changed_charts.contains(&chart) {
                self.changed_charts.push(chart);
            }
        }
        Ok(())
    }

    fn rewrite_cells(&mut self, index: usize, rewrite: &mut Rewrite<'_>) -> Result<()> {
        let (sheet, mut changes) = (&mut self.content.sheets[index], Vec::new());
        for (at, formula) in sheet.cells().filter_map(|(at, cell)| Some((at, cell.formula.as_ref()?))) {
            let new = rewrite(Some(index), Holder::Cell(at), &formula.text)?;
            changes.extend((new != formula.text).then_some((at, new)));
        }
        if !changes.is_empty() {
            sheet.unshare(|_| true);
        }
        for (at, text) in changes {
            let Some(formula) = &mut sheet.cell_mut(at).formula else { continue };
            if let Form::DataTable { attributes, .. } = &mut formula.form {
                for (key, input) in
                    ["r1", "r2"].into_iter().zip(text.trim_start_matches("TABLE(").trim_end_matches(')').split(','))
                {
                    attributes
                        .iter_mut()
                        .filter(|(own, _)| own == key)
                        .for_each(|(_, value)| *value = input.to_owned());
                }
            }
            formula.text = text;
        }
        Ok(())
    }
}

fn rewrite_part(
    root: Node<'_, '_>,
    patch: &mut Patch,
    (sheet, holder): (Option<usize>, Holder),
    rewrite: &mut Rewrite<'_>,
) -> Result<()> {
    for node in root.descendants().filter(Node::is_element) {
        if let Some(text) = node.text().filter(|_| is_formula(node)) {
            patch.set_text(node, &rewrite(sheet, holder, text)?);
        }
        let threshold = (name(node) == "cfvo").then_some("val");
        let link = (name(node) == "hyperlink" && crate::xml::relation_ids(node).next().is_none()).then_some("location");
        for key in ATTRIBUTES.into_iter().chain(threshold).chain(link) {
            if let Some(text) = attribute(node, key) {
                patch.set(node, key, rewrite(sheet, holder, text)?);
            }
        }
    }
    Ok(())
}

pub(super) fn is_formula(node: Node<'_, '_>) -> bool {
    ELEMENTS.split(' ').any(|tag| tag == name(node)) && node.first_element_child().is_none()
}
