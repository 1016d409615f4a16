//! Finds the rows that add up others, which a sum would count twice.

use super::grid::{Cell, Grid, Row};
use super::layout::{Layout, described};
use super::number::{Decimal, Number};
use crate::collation::folded;

/// As `folded` gives them, as are the words that may stand beside one.
const LABELS: [&str; 10] =
    ["total", "totals", "subtotal", "sum", "toplam", "toplami", "toplamlar", "topl", "yekün", "yekun"];
const QUALIFIERS: [&str; 6] = ["grand", "overall", "genel", "net", "amount", "tutar"];
const LONGEST_LABEL: usize = 40;
/// A total is among the last so many rows. Notes, an average or a tax may follow it.
const LAST_ROWS: usize = 5;
/// With fewer rows above it, a row can equal their sum by chance.
const FEWEST_SUMMED: usize = 3;

/// Leaves out a last row that is called a total and is one, unless `keeps`. Any other that may be one is only named.
pub(super) fn set_apart(grid: &Grid, layout: &mut Layout, keeps: bool, notes: &mut Vec<String>) {
    let Layout { rows, columns } = layout;
    let is_note = |row: &Row| columns.len() > 1 && grid.cells(row).len() == 1 && !grid.cells(row).any(is_number);
    let end = rows.len() - rows.iter().rev().take(LAST_ROWS - 1).take_while(|row| is_note(row)).count();
    if end < rows.len() {
        notes.push(format!("kept as rows, though they may be notes: {}.", described(grid, &rows[end..])));
    }
    if let Some((last, above)) = rows[..end].split_last().filter(|(last, _)| !keeps && is_labelled(grid, last)) {
        // "Total Enerji" is a company, unless all of its numbers say otherwise.
        let is_only_a_label = |(_, cell): (u32, Cell<'_>)| matches!(cell, Cell::Text(text) if is_plain_label(text));
        let (sums, others) = matching_sums(grid, last, above, false);
        if sums > 0 && (grid.cells(last).any(is_only_a_label) || (others == 0 && above.len() >= FEWEST_SUMMED)) {
            let text = described(grid, std::slice::from_ref(last));
            notes
                .push(format!("{text} is the total of the rows above it, and was left out. {{total: true}} keeps it."));
            rows.remove(end - 1);
        }
    }

    let (mut suspects, mut start) = (Vec::new(), 0);
    for (at, row) in rows.iter().enumerate() {
        let lacks_name = grid.cells(row).next().map(|(column, _)| column) != columns.first().map(|(column, _)| *column);
        // A full row needs two columns that add up, since one does so by chance too often.
        let needed = if grid.cells(row).len() < columns.len() { 1 } else { 2 };
        let may_be_sum = (lacks_name || at + LAST_ROWS >= rows.len()) && at >= start + FEWEST_SUMMED;
        let is_sum = may_be_sum && grid.cells(row).filter(|cell| is_number(*cell)).count() >= needed && {
            matching_sums(grid, row, &rows[start..at], true).0 >= needed
        };
        if is_sum || (is_labelled(grid, row) && grid.cells(row).any(is_number)) {
            suspects.push(row.clone());
        }
        // Each stretch is added up once, however many rows lack a name.
        if is_sum || lacks_name || suspects.last().is_some_and(|last| last.number == row.number) {
            start = at + 1;
        }
    }
    if !suspects.is_empty() {
        notes.push(format!(
            "these may be totals, and were KEPT. Leave such rows out of any sum: {}.",
            described(grid, &suspects)
        ));
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_alphabetic()).filter(|word| !word.is_empty())
}

fn is_among(word: &str, list: &[&str]) -> bool {
    let first = word.bytes().next().map(|byte| byte.to_ascii_lowercase());
    list.iter().any(|known| known.bytes().next() == first && folded(word).eq(known.chars()))
}

fn is_plain_label(text: &str) -> bool {
    words(text).any(|word| is_among(word, &LABELS))
        && words(text).all(|word| is_among(word, &LABELS) || is_among(word, &QUALIFIERS))
}

fn is_labelled(grid: &Grid, row: &Row) -> bool {
    grid.cells(row).any(|(_, cell)| {
        let Cell::Text(text) = cell else { return false };
        // Every label has one of these letters, which spares most cells the rest.
        let may_be = text.len() <= LONGEST_LABEL && text.bytes().any(|byte| matches!(byte | 0x20, b't' | b's' | b'y'));
        may_be && words(text).any(|word| is_among(word, &LABELS))
    })
}

fn is_number((_, cell): (u32, Cell<'_>)) -> bool {
    [Decimal::Point, Decimal::Comma].into_iter().any(|decimal| amount(cell, decimal).is_some())
}

fn amount(cell: Cell<'_>, decimal: Decimal) -> Option<f64> {
    match cell {
        Cell::Number(number) => Some(number),
        Cell::Text(text) => Number::parse(text)?.with(decimal),
        _ => None,
    }
}

/// How many of its numbers are the sum of their column, but for rounding to cents, and how many are not. With
/// `is_lenient`, a whole number may be a rounded sum.
fn matching_sums(grid: &Grid, total: &Row, above: &[Row], is_lenient: bool) -> (usize, usize) {
    let is_sum = |column, cell, decimal| {
        amount(cell, decimal).is_some_and(|total| {
            let mut amounts = above.iter().filter_map(|row| amount(grid.cell(row, column), decimal));
            let cents = 0.005 * (above.len() as f64).sqrt() + total.abs() * 1e-12;
            let slack = if is_lenient && total.fract() == 0.0 { cents.max(0.5) } else { cents };
            // An ordinary last row is soon far behind, which spares a long table the rest.
            let in_reach = |sum: f64| (!is_lenient || sum.abs() <= 100.0 * total.abs()).then_some(sum);
            amounts.try_fold(0.0, |sum, own| in_reach(sum + own)).is_some_and(|sum| (sum - total).abs() <= slack)
        })
    };
    let numbers = grid
        .cells(total)
        .filter(|&(column, cell)| is_number((column, cell)) && amount(cell, Decimal::Point) != Some(0.0));
    let (sums, others): (Vec<_>, Vec<_>) = numbers
        .partition(|&(column, cell)| is_sum(column, cell, Decimal::Point) || is_sum(column, cell, Decimal::Comma));
    (sums.len(), others.len())
}
