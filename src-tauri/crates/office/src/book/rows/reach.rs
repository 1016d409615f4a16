//! Decides which ranges take new rows in, and names those that don't.

use crate::Result;
use crate::book::address::RowEdit;
use crate::book::formula::{self, Kind, Reference, Token, is_in};
use crate::book::pointers::Holder;
use crate::book::{Area, At, Book, Content, charts};

/// A range in one of these is a total's.
const TOTALS: &str = "SUM SUMIF SUMIFS SUMPRODUCT SUBTOTAL AGGREGATE AVERAGE AVERAGEIF AVERAGEIFS COUNT COUNTA COUNTIF \
    COUNTIFS MIN MAX MINIFS MAXIFS MEDIAN";
/// Their ranges must stay the same size.
const PAIRING: &str = "SUMPRODUCT SUMIF SUMIFS AVERAGEIF AVERAGEIFS COUNTIFS MINIFS MAXIFS IF";
const ABOVE: &str = "The ranges used here end right above the new rows. Extend them if those rows should count";
const BELOW: &str = "The ranges used here start right below the new rows. Extend them if those rows should count";

impl Book {
    pub(super) fn extend_charts(&mut self, edited: usize, edit: RowEdit) -> Result<()> {
        let content = self.content.clone();
        self.rewrite_charts(&mut |own, _: Holder, text| {
            Ok(formula::rewritten(text, |token| {
                let Kind::Reference(reference) = token.kind else { return None };
                let area = reference.area();
                let is_it = sheets_meant(&content, token, own)? == (edited, edited) && area.height() > 1;
                let longer = edit.area_growing(area).filter(|_| is_it && edit.is_right_under(area))?;
                Some(format!("{}{}", token.prefix, reference.with_rows_of(longer)))
            }))
        })
    }

    /// Formulas elsewhere and charts keep their ranges, as in Excel, which the person may not expect.
    pub(super) fn note_ranges_beside(&mut self, edited: usize, edit: RowEdit) -> Result<()> {
        let next = edit.at + edit.count;
        let above = self.ranges_at(edited, edit.at - 1, |area| area.bottom + 1 == edit.at)?;
        above.into_iter().for_each(|place| self.find(ABOVE, place));
        let below = self.ranges_at(edited, next, |area| area.top == next)?;
        below.into_iter().for_each(|place| self.find(BELOW, place));
        Ok(())
    }

    /// Whatever has a range of several rows that begins or ends in that row.
    fn ranges_at(&self, edited: usize, row: u32, has_its_edge: impl Fn(Area) -> bool) -> Result<Vec<String>> {
        let (content, mut found, digits) = (&self.content, Vec::new(), row.to_string());
        let has_one = |own: Option<usize>, text: &str| {
            let is_one = |token: &Token<'_>| {
                matches!(token.kind, Kind::Reference(own) if own.area().height() > 1 && has_its_edge(own.area()))
                    && sheets_meant(content, token, own) == Some((edited, edited))
            };
            text.contains(&digits) && formula::tokens(text).iter().any(is_one)
        };
        for (sheet, at, _, formula) in content.formulas() {
            // A total in that row is not meant to reach past itself.
            let is_own_row = sheet == edited && at.row == row;
            found.extend((!is_own_row && has_one(Some(sheet), &formula.text)).then(|| content.place(sheet, at)));
        }
        let names =
            content.names.iter().filter(|name| !name.name.contains("_FilterDatabase") && has_one(None, &name.formula));
        found.extend(names.map(|name| format!("the name {}", name.name.trim_start_matches("_xlnm."))));
        for chart in self.charts()? {
            let ranges = self.package.read(&chart, charts::ranges)?;
            found.extend(ranges.iter().filter(|range| has_one(None, range)).map(|range| format!("a chart's {range}")));
        }
        Ok(found)
    }
}

/// Whether the new rows come right under this range of the formula at `at`.
pub(super) fn ends_above(reference: Reference, at: At, edit: RowEdit) -> bool {
    let area = reference.area();
    reference.is_range()
        && (area.height() > 1 || area.left == at.column && area.width() == 1)
        && edit.is_right_under(area)
}

/// Whether it is a total below the new rows. All its ranges that end right above them then grow, or none does.
pub(super) fn is_growing_total(content: &Content, sheet: usize, at: At, text: &str, edit: RowEdit) -> bool {
    if !edit.is_insertion || at.row < edit.at || !text.contains(&(edit.at - 1).to_string()) {
        return false;
    }
    let (mut calls, mut growing, mut fixed, mut is_total) = (Vec::new(), Vec::new(), Vec::new(), false);
    for token in formula::tokens(text) {
        let is_within = |names| calls.iter().any(|name: &&str| is_in(names, name));
        match token.kind {
            Kind::Function(name) => calls.push(name),
            Kind::Open => calls.push(""),
            Kind::Close => drop(calls.pop()),
            Kind::Reference(range)
                if sheets_meant(content, &token, Some(sheet)) == Some((sheet, sheet))
                    && ends_above(range, at, edit) =>
            {
                is_total |= is_within(TOTALS);
                growing.push(range.area().height());
            }
            Kind::Reference(range) if range.is_range() && is_within(PAIRING) => fixed.push(range.area().height()),
            _ => {}
        }
    }
    is_total && !growing.iter().any(|height| fixed.contains(height))
}

/// The positions of the first and the last sheet that a reference is to.
pub(super) fn sheets_meant(content: &Content, token: &Token<'_>, own: Option<usize>) -> Option<(usize, usize)> {
    match token.sheets() {
        Some((first, last)) => {
            let (first, last) = content.position(&first).zip(content.position(&last))?;
            Some((first.min(last), first.max(last)))
        }
        None => own.filter(|_| !token.is_outside()).map(|own| (own, own)),
    }
}
