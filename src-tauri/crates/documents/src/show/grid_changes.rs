//! Marks in a workbook how it differs from an earlier version. Rows are aligned first, and removed ones are put back in.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::mem::take;

use kalfa_office::book::{Area, LAST_ROW, taken_apart};
use kalfa_protocol::{CellEdit, CellLook, EditKind, Fate, GridCell, GridChanges, GridRow, GridSheet, Spot};

use super::MOST_FOUND;
use super::alignment::{Pair, align};
use super::grid::{Cells, widen};

/// For each old row of a sheet, its new number.
type Moves = Vec<Option<u32>>;

struct Comparing<'a> {
    looks: [&'a [CellLook]; 2],
    /// By the sheet's name.
    moves: HashMap<&'a str, Moves>,
    changes: GridChanges,
}

pub(super) fn compare(mut before: Cells, mut after: Cells) -> Cells {
    let sheets = pair_sheets(&before.grid.sheets, &after.grid.sheets);
    let rows: Vec<_> = sheets
        .iter()
        .map(|(old, new)| old.zip(*new).map(|(old, new)| pair_rows(&before.rows[old], &after.rows[new])))
        .collect();
    let names: Vec<_> =
        sheets.iter().map(|(_, new)| new.map(|new| after.grid.sheets[new].name.clone()).unwrap_or_default()).collect();
    let moves = |pairs: &[Pair]| {
        pairs.iter().filter(|(old, _)| old.is_some()).map(|(_, new)| new.map(|new| new as u32 + 1)).collect()
    };
    let mut comparing = Comparing {
        looks: [&before.grid.looks, &after.grid.looks],
        moves: names.iter().zip(&rows).filter_map(|(name, pairs)| Some((&**name, moves(pairs.as_ref()?)))).collect(),
        changes: GridChanges::default(),
    };
    // Removed rows keep their looks, which follow the new ones.
    let offset = after.grid.looks.len() as u32;
    before.rows.iter_mut().flatten().flat_map(|row| &mut row.cells).for_each(|cell| cell.look += offset);
    let (mut all_sheets, mut all_rows) = (Vec::new(), Vec::new());
    for (position, ((old, new), pairs)) in (0..).zip(sheets.into_iter().zip(&rows)) {
        let side = |cells: (&mut [GridSheet], &mut [Vec<GridRow>]), at: usize| {
            (take(&mut cells.0[at]), take(&mut cells.1[at]))
        };
        let old = old.map(|at| side((&mut before.grid.sheets, &mut before.rows), at));
        let new = new.map(|at| side((&mut after.grid.sheets, &mut after.rows), at));
        let (sheet, rows) = match (old, new, pairs) {
            (Some(old), Some(new), Some(pairs)) => comparing.sheet(position, old, new, pairs),
            (_, Some((sheet, rows)), _) => (GridSheet { change: Some(Fate::Added), ..sheet }, rows),
            (Some((sheet, rows)), ..) => (GridSheet { change: Some(Fate::Removed), ..sheet }, rows),
            (None, None, _) => continue,
        };
        if sheet.change.is_some() {
            comparing.note(Spot { sheet: position, row: 0, column: 0 });
        }
        all_sheets.push(sheet);
        all_rows.push(rows);
    }
    after.grid.changes = Some(comparing.changes);
    after.grid.looks.extend(before.grid.looks);
    (after.grid.sheets, after.rows) = (all_sheets, all_rows);
    after
}

/// By name. One that goes while another comes in its place was renamed.
fn pair_sheets(old: &[GridSheet], new: &[GridSheet]) -> Vec<Pair> {
    let named = |sheets: &[GridSheet], name: &str| sheets.iter().position(|sheet| sheet.name == name);
    let is_renamed = |at: usize| old.len() == new.len() && named(new, &old[at].name).is_none();
    let counterpart = |(at, sheet): (usize, &GridSheet)| {
        (named(old, &sheet.name).or_else(|| Some(at).filter(|at| is_renamed(*at))), Some(at))
    };
    let mut pairs: Vec<Pair> = new.iter().enumerate().map(counterpart).collect();
    let gone: Vec<_> = (0..old.len()).filter(|at| pairs.iter().all(|(own, _)| *own != Some(*at))).collect();
    pairs.extend(gone.into_iter().map(|at| (Some(at), None)));
    pairs
}

fn formula(cell: &GridCell) -> Option<&str> {
    cell.entry.as_deref()?.strip_prefix('=')
}

fn typed(cell: &GridCell) -> &str {
    cell.entry.as_deref().unwrap_or(&cell.text)
}

/// Formulas and their results change when rows move, so they all count as the same.
fn contents(row: &GridRow) -> impl Iterator<Item = (u32, &str)> {
    let content = |cell| if formula(cell).is_some() { "=" } else { typed(cell) };
    row.cells.iter().map(move |cell| (cell.column, content(cell))).filter(|(_, content)| !content.is_empty())
}

fn pair_rows(old: &[GridRow], new: &[GridRow]) -> Vec<Pair> {
    let key = |row: &GridRow| {
        let mut hasher = DefaultHasher::new();
        contents(row).for_each(|content| content.hash(&mut hasher));
        hasher.finish()
    };
    let likeness = |before: usize, after: usize| {
        let [one, other] = [&old[before], &new[after]].map(|row| contents(row).collect::<Vec<_>>());
        let shared = one.iter().filter(|own| own.1 != "=" && other.binary_search(own).is_ok()).count();
        let share = shared as f32 / one.len().max(other.len()).max(1) as f32;
        // A row's first cell mostly names it, and so does its place while no row comes or goes.
        let is_same = one.first() == other.first() || old.len() == new.len() && before == after;
        if is_same { 0.5 + share / 2.0 } else { share * 0.6 }
    };
    align(&old.iter().map(key).collect::<Vec<_>>(), &new.iter().map(key).collect::<Vec<_>>(), likeness)
}

impl Comparing<'_> {
    fn note(&mut self, spot: Spot) {
        if self.changes.spots.len() < MOST_FOUND {
            self.changes.spots.push(spot);
        }
    }

    fn sheet(
        &mut self,
        position: u32,
        (old_sheet, mut old): (GridSheet, Vec<GridRow>),
        (mut sheet, mut new): (GridSheet, Vec<GridRow>),
        pairs: &[Pair],
    ) -> (GridSheet, Vec<GridRow>) {
        let mut rows = Vec::new();
        for (row, (before, after)) in (0..).zip(pairs) {
            let spot = Spot { sheet: position, row, column: 0 };
            rows.push(match (before.map(|at| take(&mut old[at])), after.map(|at| take(&mut new[at]))) {
                (Some(before), Some(after)) => self.row(&sheet.name, spot, &before, after),
                (before, after) => {
                    let (fate, count) = match after {
                        Some(_) => (Fate::Added, &mut self.changes.rows_added),
                        None => (Fate::Removed, &mut self.changes.rows_removed),
                    };
                    *count += 1;
                    self.note(spot);
                    GridRow { change: Some(fate), ..after.or(before).unwrap_or_default() }
                }
            });
        }
        self.changes.charts_added += sheet.charts.len().saturating_sub(old_sheet.charts.len()) as u32;
        self.changes.charts_removed += old_sheet.charts.len().saturating_sub(sheet.charts.len()) as u32;
        sheet.widths.extend(old_sheet.widths.iter().skip(sheet.widths.len()));
        widen(&mut sheet.widths, &rows);
        (GridSheet { rows: rows.len() as u32, ..sheet }, rows)
    }

    fn row(&mut self, sheet: &str, spot: Spot, before: &GridRow, mut after: GridRow) -> GridRow {
        let find = |row: &GridRow, column| row.cells.binary_search_by_key(&column, |cell| cell.column);
        for column in before.cells.iter().map(|cell| cell.column) {
            if let Err(at) = find(&after, column) {
                after.cells.insert(at, GridCell { column, ..GridCell::default() });
            }
        }
        let empty = GridCell { look: self.looks[1].len() as u32, ..GridCell::default() };
        for cell in &mut after.cells {
            let old = find(before, cell.column).map_or(&empty, |at| &before.cells[at]);
            let Some(kind) = self.edit(sheet, old, cell) else { continue };
            *match kind {
                EditKind::Typed => &mut self.changes.typed,
                EditKind::Followed => &mut self.changes.followed,
                EditKind::Restyled => &mut self.changes.restyled,
            } += 1;
            self.note(Spot { column: cell.column, ..spot });
            cell.change = Some(Box::new(CellEdit { kind, old_text: old.text.clone(), old_entry: old.entry.clone() }));
        }
        after
    }

    fn edit(&self, sheet: &str, old: &GridCell, new: &GridCell) -> Option<EditKind> {
        let has_same_look =
            self.looks[0].get(old.look as usize - self.looks[1].len()) == self.looks[1].get(new.look as usize);
        match (formula(old), formula(new)) {
            (Some(one), Some(other)) if !self.is_same_formula(sheet, one, other) => Some(EditKind::Typed),
            (Some(_), Some(_)) if old.text != new.text => Some(EditKind::Followed),
            (Some(_), Some(_)) => (!has_same_look).then_some(EditKind::Restyled),
            _ if typed(old) != typed(new) => Some(EditKind::Typed),
            _ => (!has_same_look || old.text != new.text).then_some(EditKind::Restyled),
        }
    }

    /// Whether it points at the same rows as before, wherever those are now.
    fn is_same_formula(&self, own: &str, old: &str, new: &str) -> bool {
        if old == new {
            return true;
        }
        let [(old, before), (new, after)] = [old, new].map(taken_apart);
        type Range = (Option<String>, Area);
        let follows = |((sheet, before), (_, after)): (&Range, &Range)| {
            let Some(moves) = self.moves.get(sheet.as_deref().unwrap_or(own)) else { return before == after };
            let [top, bottom] = [before.top, before.bottom].map(|row| moves.get(row as usize - 1).copied().flatten());
            // A total takes in the new rows right under its range.
            let next = moves.iter().skip(before.bottom as usize).flatten().next().copied().unwrap_or(LAST_ROW + 1);
            let last = if before.height() > 1 { next - 1 } else { bottom.unwrap_or(0) };
            top.is_none_or(|top| top == after.top)
                && bottom.is_none_or(|bottom| (bottom..=last).contains(&after.bottom))
        };
        old == new && before.iter().zip(&after).all(follows)
    }
}
