//! Finds the rows that add up others, which a sum would count twice.

use super::grid::{Cell, Grid, Row};
use super::layout::{Layout, described};
use super::number::{Decimal, Number};
use crate::collation::folded;

/// As `folded` gives them.
const LABELS: [&str; 9] = ["total", "totals", "subtotal", "sum", "toplam", "toplami", "toplamlar", "yekün", "yekun"];
const LONGEST_LABEL: usize = 40;
/// A total is among the last so many rows. Notes may follow it.
const LAST_ROWS: usize = 4;
/// With fewer rows above it, a last row can equal their sum by chance.
const FEWEST_SUMMED: usize = 3;

/// Leaves out a last row that is called a total and is one, unless `keeps`. Any other that may be one is only named.
pub(super) fn set_apart(grid: &Grid, layout: &mut Layout, keeps: bool, notes: &mut Vec<String>) {
    let rows = &mut layout.rows;
    let is_labelled = |row: &Row| grid.cells(row).any(|(_, cell)| is_label(cell));
    let is_note = |row: &Row| layout.columns.len() > 2 && grid.cells(row).len() == 1 && !grid.cells(row).any(is_number);
    let end = rows.len() - rows.iter().rev().take(LAST_ROWS - 1).take_while(|row| is_note(row)).count();
    if end < rows.len() {
        notes.push(format!("kept as rows, though they may be notes: {}.", described(grid, &rows[end..])));
    }
    if let Some((last, above)) = rows[..end].split_last() {
        let (text, is_labelled) = (described(grid, std::slice::from_ref(last)), is_labelled(last));
        let has_gaps = grid.cells(last).len() < layout.columns.len() && above.len() >= FEWEST_SUMMED;
        if (is_labelled || has_gaps) && adds_up(grid, last, above) {
            if is_labelled && !keeps {
                notes.push(format!(
                    "{text} is the total of the rows above it, and was left out. {{total: true}} keeps it."
                ));
                rows.remove(end - 1);
            } else if !is_labelled {
                notes.push(format!("{text} looks like a total, and was KEPT. Leave it out of any sum."));
            }
        }
    }
    let labelled: Vec<_> =
        rows.iter().filter(|row| is_labelled(row) && grid.cells(row).any(is_number)).cloned().collect();
    if !labelled.is_empty() {
        notes.push(format!(
            "these may be totals, and were KEPT. Leave such rows out of any sum: {}.",
            described(grid, &labelled)
        ));
    }
}

fn is_label(cell: Cell<'_>) -> bool {
    let Cell::Text(text) = cell else { return false };
    // Every label has one of these letters, which spares most cells the rest.
    if text.len() > LONGEST_LABEL || !text.bytes().any(|byte| matches!(byte | 0x20, b't' | b's' | b'y')) {
        return false;
    }
    let mut words = text.split(|letter: char| !letter.is_alphabetic()).filter(|word| (3..=10).contains(&word.len()));
    words.any(|word| LABELS.iter().any(|label| folded(word).eq(label.chars())))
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

/// Whether one of its numbers is the sum of its column, but for the rounding of each row to cents.
fn adds_up(grid: &Grid, total: &Row, above: &[Row]) -> bool {
    let is_sum = |column, cell, decimal| {
        amount(cell, decimal).filter(|total| *total != 0.0).is_some_and(|total| {
            let sum: f64 = above.iter().filter_map(|row| amount(grid.cell(row, column), decimal)).sum();
            (sum - total).abs() <= 0.005 * (above.len() as f64).sqrt() + total.abs() * 1e-12
        })
    };
    grid.cells(total).any(|(column, cell)| is_sum(column, cell, Decimal::Point) || is_sum(column, cell, Decimal::Comma))
}
