//! Finds a grid's header, and which of its rows are data.

use std::collections::{BTreeSet, HashSet};

use super::date::Date;
use super::grid::{Cell, Grid, Row, quote};
use super::number::Number;
use crate::collation::folded;

/// The header is among the first so many rows that hold anything.
const TOP_ROWS: usize = 50;
const MOST_COLUMNS: usize = 1000;
const MOST_NAMED: usize = 3;

pub(super) struct Layout {
    /// Each column's place in the grid, and its name.
    pub columns: Vec<(u32, String)>,
    pub rows: Vec<Row>,
}

/// By this, a column is the same in another file.
pub(super) fn key(name: &str) -> String {
    folded(name).collect()
}

/// `header` is a row's number, or 0 for none.
pub(super) fn find(grid: &Grid, header: Option<u32>, notes: &mut Vec<String>) -> Result<Layout, String> {
    let at = match header {
        Some(0) => None,
        Some(number) => Some(
            grid.rows
                .iter()
                .position(|row| row.number == number)
                .ok_or(format!("row {number} is empty, so it can't be the header"))?,
        ),
        None => likeliest_header(grid),
    };
    let (head, mut rows) = (at.map(|at| &grid.rows[at]), grid.rows[at.map_or(0, |at| at + 1)..].to_vec());
    if let Some((at, head)) = at.zip(head) {
        if at > 0 && header.is_none() {
            let skipped = described(grid, &grid.rows[..at]);
            notes.push(format!("row {} was taken for the header, and what is above it was skipped: {skipped}. {{header: N}} picks another.", head.number));
        }
        if header.is_none() && grid.cells(head).any(|(_, cell)| is_value(cell) && !is_year(cell)) {
            notes.push(format!(
                "the header, {}, looks like data. Pass {{header: 0}} if there is none.",
                grid.quote(head)
            ));
        }
        let repeats: Vec<_> =
            rows.extract_if(.., |row| grid.cells(head).len() > 1 && grid.cells(row).eq(grid.cells(head))).collect();
        notes.extend(
            (!repeats.is_empty()).then(|| format!("the header came {} more times, which were skipped.", repeats.len())),
        );
        let overflows = |row: &&Row| head.fields > 0 && grid.cells(row).any(|(column, _)| column >= head.fields);
        if let Some(row) = rows.iter().find(overflows) {
            return Err(format!(
                "row {} has more cells than the header in row {}, so its columns may have slipped: {}. Pass {{header}} or {{separator}}, or mend the text first",
                row.number,
                head.number,
                grid.quote(row)
            ));
        }
    }
    let layout = Layout { columns: name_columns(grid, head, &rows, notes)?, rows };
    note_odd_rows(grid, head, &layout, notes);
    Ok(layout)
}

/// Names the rows that may not be what they seem.
fn note_odd_rows(grid: &Grid, head: Option<&Row>, Layout { columns, rows }: &Layout, notes: &mut Vec<String>) {
    let mut note = |what: &str, is_odd: &dyn Fn(&Row) -> bool| {
        let odd: Vec<_> = rows.iter().filter(|row| is_odd(row)).cloned().collect();
        notes.extend((!odd.is_empty()).then(|| format!("{what}: {}.", described(grid, &odd))));
    };
    let (first, last) = (columns.first().map_or(0, |(at, _)| *at), columns.last().map_or(0, |(at, _)| *at));
    let Some(separator) = grid.separator else {
        let lacks_first = |row: &Row| grid.cell(row, first) == Cell::Empty;
        return note(
            "the first column is null in some rows. If its cells are merged, fill it from above",
            &lacks_first,
        );
    };
    let is_short = |row: &Row| head.is_some() && row.fields <= last && grid.cells(row).len() > 1;
    note("these have fewer cells than the header, so their columns may have slipped", &is_short);
    let holds_row = |text: &str| {
        text.contains('\n') && text.bytes().filter(|byte| *byte == separator).count() >= 2 * last.max(1) as usize
    };
    let has_swallowed =
        |row: &Row| grid.cells(row).any(|(_, cell)| matches!(cell, Cell::Text(text) if holds_row(text)));
    note("a cell in quotes spans lines that look like rows, so a stray quote may have joined them", &has_swallowed);
}

/// The first row that is about as full as the fullest, unless a fuller row of words has the data right under it.
fn likeliest_header(grid: &Grid) -> Option<usize> {
    let top = &grid.rows[..grid.rows.len().min(TOP_ROWS)];
    let filled = |row: &Row| grid.cells(row).len();
    let has_values = |row: &Row| grid.cells(row).any(|(_, cell)| is_value(cell));
    let most = top.iter().map(filled).max()?;
    let first = top.iter().position(|row| 2 * filled(row) > most)?;
    let is_better = |at: &usize| {
        let is_set_apart = top[*at].number > top[at - 1].number + 1;
        filled(&top[*at]) == most && !has_values(&top[*at]) && (is_set_apart || top.get(at + 1).is_some_and(has_values))
    };
    let is_full = |at: &usize| filled(&top[*at]) == most;
    Some((first..top.len()).find(is_full).filter(|at| *at > first && is_better(at)).unwrap_or(first))
}

fn name_columns(
    grid: &Grid,
    head: Option<&Row>,
    rows: &[Row],
    notes: &mut Vec<String>,
) -> Result<Vec<(u32, String)>, String> {
    let mut used = BTreeSet::new();
    for row in head.into_iter().chain(rows) {
        // Most rows fill only columns that are known by then.
        let is_known =
            used.len() == grid.cells(row).len() && grid.cells(row).map(|(column, _)| column).eq(used.iter().copied());
        used.extend(grid.cells(row).map(|(column, _)| column).take(if is_known { 0 } else { usize::MAX }));
    }
    if used.len() > MOST_COLUMNS {
        return Err(format!("it has more than the limit of {MOST_COLUMNS} columns"));
    }
    let (mut taken, mut renamed) = (HashSet::from([key("_file")]), Vec::new());
    let columns = used.into_iter().map(|column| {
        let own = head.map(|head| grid.cell(head, column).to_string()).unwrap_or_default();
        let own = own.split_whitespace().collect::<Vec<_>>().join(" ");
        let base = if own.is_empty() { format!("column{}", column + 1) } else { own.clone() };
        let mut names = [base.clone()].into_iter().chain((2..).map(|number| format!("{base}_{number}")));
        let name = names.find(|name| taken.insert(key(name))).unwrap_or_default();
        renamed.extend((head.is_some() && name != own).then(|| quote(&name)));
        (column, name)
    });
    let columns = columns.collect();
    notes.extend(
        (!renamed.is_empty())
            .then(|| format!("columns without a name of their own are called {}.", renamed.join(", "))),
    );
    Ok(columns)
}

/// The first few, each with its number.
pub(super) fn described(grid: &Grid, rows: &[Row]) -> String {
    let named: Vec<_> =
        rows.iter().take(MOST_NAMED).map(|row| format!("row {} {}", row.number, grid.quote(row))).collect();
    named.join(", ")
        + &if rows.len() > MOST_NAMED { format!(" and {} more", rows.len() - MOST_NAMED) } else { String::new() }
}

fn is_value(cell: Cell<'_>) -> bool {
    match cell {
        Cell::Text(text) => Number::parse(text).is_some() || Date::parse(text).is_some(),
        other => other != Cell::Empty,
    }
}

fn is_year(cell: Cell<'_>) -> bool {
    cell.to_string().parse().is_ok_and(|year: u32| (1900..2100).contains(&year))
}
