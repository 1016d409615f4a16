//! Cells by their addresses, and how two workbooks differ.

use std::collections::BTreeMap;

use kalfa_protocol::{Cell, CellChange, Passage};

use crate::Difference;

const MOST_CHANGES: usize = 1000;

pub(crate) fn address(row: u32, column: u32) -> String {
    let letters = rust_xlsxwriter::utility::column_number_to_name(u16::try_from(column).unwrap_or(u16::MAX - 1));
    format!("{letters}{}", u64::from(row) + 1)
}

pub(crate) fn content(cell: &Cell) -> String {
    match &cell.formula {
        Some(formula) if cell.text.is_empty() => format!("={formula}"),
        Some(formula) => format!("{} (={formula})", cell.text),
        None => cell.text.clone(),
    }
}

pub(crate) fn compare(before: &[Passage], after: &[Passage]) -> Difference {
    let mut names: Vec<&str> = Vec::new();
    let mut sides: BTreeMap<(usize, u32, u32), [Option<&Cell>; 2]> = BTreeMap::new();
    for (side, workbook) in [(1, after), (0, before)] {
        for passage in workbook {
            let Passage::Sheet { name, cells, .. } = passage else { continue };
            let sheet = names.iter().position(|other| other == name).unwrap_or_else(|| {
                names.push(name);
                names.len() - 1
            });
            cells.iter().for_each(|cell| sides.entry((sheet, cell.row, cell.column)).or_default()[side] = Some(cell));
        }
    }
    let mut changed = sides.into_iter().filter(|(_, [before, after])| before != after);
    let changes = changed.by_ref().take(MOST_CHANGES).map(|((sheet, row, column), [before, after])| CellChange {
        sheet: names[sheet].to_owned(),
        address: address(row, column),
        before: before.map(content),
        after: after.map(content),
    });
    Difference::Cells { changes: changes.collect(), omitted: changed.count() as u64 }
}
