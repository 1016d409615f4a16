//! An ods. Its rows and cells come with a count of repeats, which for empty ones can be a million.

use std::collections::HashSet;

use kalfa_office::book::{Area, At, LAST_COLUMN, LAST_ROW, column_name, number_text};
use kalfa_office::xml::{Node, all, attribute, below, children, name, number};
use kalfa_protocol::{Cell, Passage};

use super::Reader;
use crate::limits;
use crate::read::contents::flattened;
use crate::read::drawings::outermost;
use crate::read::workbook::list;
use crate::read::{Grid, Read};

pub(super) fn read(root: Node<'_, '_>, body: Node<'_, '_>, reader: &mut Reader<'_>) -> Read {
    reader.contents.kind = "OpenDocument workbook";
    let hides = |style: &Node<'_, '_>| {
        below(*style, &["table-properties"]).is_some_and(|own| attribute(own, "display") == Some("false"))
    };
    let styles = children(root, "automatic-styles").flat_map(|list| list.children());
    let hiding: HashSet<_> = styles.filter(hides).filter_map(|style| attribute(style, "name")).collect();
    let mut count = 0;
    for table in children(body, "table") {
        let (mut cells, mut grid, mut merges, mut row) = (Vec::new(), Grid::default(), Vec::new(), 0u32);
        for line in outermost(table, &["table-row"]) {
            let found = read_row(line, row, reader, &mut grid, &mut merges)?;
            let end = row.saturating_add(number(line, "number-rows-repeated").unwrap_or(1)).min(LAST_ROW);
            count += found.len() as u64 * u64::from(end - row);
            limits::CELLS.check(count)?;
            for row in (row..end).take(if found.is_empty() { 0 } else { usize::MAX }) {
                reader.contents.spend(found.iter().map(|cell| cell.text.len() + size_of::<Cell>()).sum())?;
                cells.extend(found.iter().map(|cell| Cell { row, ..cell.clone() }));
                grid.hidden_rows.extend(is_hidden(line).then_some(row));
            }
            row = end;
        }
        let lists = [list("Merged", merges.into_iter()), list("Hidden columns", hidden_columns(table).into_iter())];
        grid.lines.extend(lists.into_iter().flatten().map(|line| format!("[{line}]")));
        grid.lines.extend(children(table, "shapes").map(|shapes| flattened(&reader.blocks(shapes, 0))));
        let name = attribute(table, "name").unwrap_or_default().to_owned();
        reader.contents.grids.insert(name.clone(), grid);
        let hidden = attribute(table, "style-name").is_some_and(|style| hiding.contains(style));
        reader.contents.add([Passage::Sheet { name, hidden, cells }])?;
    }
    Ok(())
}

fn is_hidden(line: Node<'_, '_>) -> bool {
    attribute(line, "visibility").is_some_and(|state| state != "visible")
}

fn hidden_columns(table: Node<'_, '_>) -> Vec<String> {
    let (mut first, mut hidden) = (1u32, Vec::new());
    for columns in all(table, "table-column") {
        let next = first.saturating_add(number(columns, "number-columns-repeated").unwrap_or(1).max(1));
        hidden.extend(is_hidden(columns).then(|| format!("{}:{}", column_name(first), column_name(next - 1))));
        first = next;
    }
    hidden
}

fn read_row(
    line: Node<'_, '_>,
    row: u32,
    reader: &mut Reader<'_>,
    grid: &mut Grid,
    merges: &mut Vec<String>,
) -> Read<Vec<Cell>> {
    let (mut cells, mut column) = (Vec::new(), 0u32);
    for node in line.children().filter(|cell| name(*cell).ends_with("table-cell")) {
        let at = At { row: row + 1, column: column + 1 };
        let [down, across] = ["number-rows-spanned", "number-columns-spanned"]
            .map(|key| number(node, key).unwrap_or(1).clamp(1, LAST_ROW) - 1);
        merges.extend(
            (down + across > 0)
                .then(|| Area { bottom: at.row + down, right: at.column + across, ..at.into() }.to_string()),
        );
        let mut shown = Vec::new();
        for child in node.children().filter(Node::is_element) {
            match name(child) {
                "p" => shown.extend(reader.block(child, 0)),
                kind => {
                    let beside = if kind == "annotation" { reader.block(child, 0) } else { reader.blocks(child, 0) };
                    grid.comments.entry(row).or_default().push(format!("At {at}: {}", flattened(&beside)));
                }
            }
        }
        let end = column.saturating_add(number(node, "number-columns-repeated").unwrap_or(1)).min(LAST_COLUMN);
        if let Some(cell) = cell(node, flattened(&shown)) {
            reader.contents.spend(cell.text.len().saturating_mul((end - column) as usize))?;
            cells.extend((column..end).map(|column| Cell { column, ..cell.clone() }));
        }
        column = end;
    }
    Ok(cells)
}

fn cell(node: Node<'_, '_>, shown: String) -> Option<Cell> {
    let exact = attribute(node, "value").and_then(|value| value.parse().ok()).map(number_text);
    let is_number = exact.is_some();
    // What is shown is in the writer's language, so the exact value comes with it.
    let text = match (attribute(node, "value-type"), exact, attribute(node, "date-value")) {
        (_, _, Some(date)) => date.trim_end_matches("T00:00:00").replace('T', " "),
        (Some("currency" | "percentage"), Some(exact), _) if !shown.is_empty() => format!("{shown} ({exact})"),
        (_, Some(exact), _) if shown.trim_start_matches('0') != exact && !shown.starts_with('#') => exact,
        _ => shown,
    };
    let formula = attribute(node, "formula").map(|text| text.split_once('=').map_or(text, |(_, own)| own).to_owned());
    (!text.is_empty() || formula.is_some()).then_some(Cell { row: 0, column: 0, text, is_number, formula })
}
