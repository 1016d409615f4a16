//! An xlsx: its cells as they are meant, and all that lies around them.

use std::collections::HashMap;

use kalfa_office::Package;
use kalfa_office::book::{At, Book, Sheet, Value, column_name};
use kalfa_office::xml::{Node, all, attribute, below, is_set, name};
use kalfa_protocol::{Cell, Passage};

use super::contents::{COMMENTS, OBJECTS, flattened};
use super::drawings::{FIGURES, Part, all_words, outermost};
use super::{Contents, Grid, Read};

const MOST_LISTED: usize = 200;
/// A chart's numbers are in the cells too, so only a short copy is shown.
const LONGEST_CHART_DATA: usize = 600;

pub(super) fn read(file: &[u8], contents: &mut Contents) -> Read {
    contents.kind = "Excel workbook";
    let mut book = Book::open(file)?;
    book.renew_charts()?;
    let package = book.package();
    let main = package.main()?.unwrap_or_default();
    contents.count("link to another workbook|links to other workbooks", package.related(&main, "externalLink")?.len());
    let own_names = book.names().iter().filter(|own| !own.name.starts_with("_xl"));
    contents.remarks.extend(
        list("Names", own_names.take(40).map(|own| format!("{} = {}", own.name, own.formula))).map(|names| names + "."),
    );
    let mut people = HashMap::new();
    for part in package.related(&main, "person")? {
        let named =
            |own: Node<'_, '_>| Some((attribute(own, "id")?.to_owned(), attribute(own, "displayName")?.to_owned()));
        package.read(&part, |root| people.extend(root.children().filter_map(named)))?;
    }
    for sheet in book.sheets() {
        let mut cells = Vec::new();
        for (at, cell) in sheet.cells().filter(|(_, cell)| cell.is_filled()) {
            let (mut text, formula) = (book.spelled(cell), cell.formula.as_ref().map(|formula| formula.shown()));
            let is_number = matches!(cell.value, Value::Number(_)) && !book.is_date(cell);
            if formula.is_some() && cell.value.text() == Some("") {
                text = "\"\"".to_owned();
            } else if book.is_struck(cell) && !text.is_empty() {
                text = format!("~~{text}~~");
                contents.remark("~~…~~ is struck out.");
            }
            contents.spend(text.len() + formula.as_ref().map_or(0, String::len))?;
            cells.extend((!text.is_empty() || formula.is_some()).then_some(Cell {
                row: at.row - 1,
                column: at.column - 1,
                text,
                is_number,
                formula,
            }));
        }
        let mut grid = Grid { lines: layout(sheet), ..Grid::default() };
        grid.hidden_rows = sheet.rows.iter().filter(|row| row.is_hidden).map(|row| row.number - 1).collect();
        contents.count("pivot table|pivot tables", sheet.pivots.len());
        if package.has(&sheet.part) {
            grid.lines.extend(sheet.read_frame(|root| around_the_cells(root, contents))?.into_iter().flatten());
            add_comments(package, sheet, &people, &mut grid, contents)?;
            add_drawings(package, sheet, &mut grid, contents)?;
        }
        contents.spend(grid.lines.iter().chain(grid.comments.values().flatten()).map(String::len).sum())?;
        contents.grids.insert(sheet.name.clone(), grid);
        contents.add([Passage::Sheet { name: sheet.name.clone(), hidden: sheet.is_hidden, cells }])?;
    }
    Ok(())
}

pub(super) fn list(label: &str, items: impl Iterator<Item = String>) -> Option<String> {
    let mut items = items.fuse();
    let listed: Vec<_> = items.by_ref().take(MOST_LISTED).collect();
    let more = Some(items.count()).filter(|more| *more > 0).map(|more| format!(" and {more} more")).unwrap_or_default();
    (!listed.is_empty()).then(|| format!("{label}: {}{more}", listed.join(", ")))
}

fn layout(sheet: &Sheet) -> Vec<String> {
    let columns = |range: std::ops::Range<u32>| {
        format!("{}:{}", column_name(range.start), column_name(range.end.saturating_sub(1)))
    };
    let lines = [
        list("Merged", sheet.merges.iter().map(ToString::to_string)),
        list("Hidden columns", sheet.hidden_columns().map(columns)),
        list("Tables", sheet.tables.iter().map(|table| format!("{} {}", table.name, table.area))),
        list("Pivot tables", sheet.pivots.iter().map(ToString::to_string)),
    ];
    lines.into_iter().flatten().map(|line| format!("[{line}]")).collect()
}

fn around_the_cells(root: Node<'_, '_>, contents: &mut Contents) -> Vec<String> {
    contents.count(OBJECTS, outermost(root, &["oleObject"]).len());
    let mut lines = Vec::new();
    for margin in all(root, "headerFooter").flat_map(|both| both.children()).filter(Node::is_element) {
        let kind = if name(margin).ends_with("Header") { "header" } else { "footer" };
        let text = printed(margin.text().unwrap_or_default());
        lines.extend((!text.is_empty()).then(|| format!("[printed {kind}] {text}")));
    }
    lines.extend(all(root, "filterColumn").next().map(|_| "[A filter is on, and hides rows]".to_owned()));
    lines.extend(all(root, "sheetProtection").find(|own| is_set(*own, "sheet")).map(|_| "[Protected]".to_owned()));
    lines
}

/// A header without its codes for fonts, colours and places.
fn printed(coded: &str) -> String {
    let (mut text, mut letters) = (String::new(), coded.chars().peekable());
    while let Some(letter) = letters.next() {
        match if letter == '&' { letters.next() } else { None } {
            None | Some('&') => text.push(letter),
            Some('"') => drop(letters.find(|letter| *letter == '"')),
            Some('K') => drop(letters.nth(5)),
            Some('0'..='9') => while letters.next_if(char::is_ascii_digit).is_some() {},
            Some('L' | 'C' | 'R') => text.push(' '),
            Some('P' | 'N') => text += "(page)",
            Some('D') => text += "(date)",
            Some(_) => {}
        }
    }
    text.trim().to_owned()
}

fn add_comments(
    package: &Package,
    sheet: &Sheet,
    people: &HashMap<String, String>,
    grid: &mut Grid,
    contents: &mut Contents,
) -> Read {
    let mut found = Vec::new();
    for part in package.related(&sheet.part, "threadedComment")? {
        let comment = |own: Node<'_, '_>| {
            let author = attribute(own, "personId").and_then(|id| people.get(id)).map(|name| format!("{name}: "));
            Some((At::parse(attribute(own, "ref")?)?, author.unwrap_or_default() + below(own, &["text"])?.text()?))
        };
        package.read(&part, |root| found.extend(root.children().filter_map(comment)))?;
    }
    // A thread is there a second time, as a note for older versions.
    let threads: std::collections::HashSet<_> = found.iter().map(|(at, _)| *at).collect();
    for part in package.related(&sheet.part, "comments")? {
        let note = |own: Node<'_, '_>| {
            let at = At::parse(attribute(own, "ref")?).filter(|at| !threads.contains(at))?;
            let pieces = outermost(own, &["t", "rPh"]).into_iter().filter(|piece| name(*piece) == "t");
            Some((at, pieces.filter_map(|piece| piece.text()).collect()))
        };
        package.read(&part, |root| found.extend(all(root, "comment").filter_map(note)))?;
    }
    contents.count(COMMENTS, found.len());
    for (at, text) in found {
        grid.comments.entry(at.row - 1).or_default().push(format!("[comment on {at}] {}", text.trim()));
    }
    Ok(())
}

fn add_drawings(package: &Package, sheet: &Sheet, grid: &mut Grid, contents: &mut Contents) -> Read {
    for drawing in package.related(&sheet.part, "drawing")? {
        let part = Part::open(package, &drawing)?;
        package.read(&drawing, |root| {
            for shape in outermost(root, &[&["sp"][..], &FIGURES].concat()) {
                let corner = shape.ancestors().find_map(|outer| below(outer, &["from"]));
                let line =
                    |tag| below(corner?, &[tag])?.text()?.parse::<u16>().ok().map(|from_zero| u32::from(from_zero) + 1);
                let place = line("row")
                    .zip(line("col"))
                    .map(|(row, column)| format!("At {}: ", At { row, column }))
                    .unwrap_or_default();
                let mut passages = part.figure(shape, contents)?;
                if flattened(passages.get(1..).unwrap_or_default()).len() > LONGEST_CHART_DATA {
                    passages.truncate(1);
                }
                let text = if name(shape) == "sp" { all_words(shape, "\n", contents) } else { flattened(&passages) };
                if !text.is_empty() {
                    contents.count("text box|text boxes", usize::from(name(shape) == "sp"));
                    contents.spend(text.len())?;
                    grid.lines.push(format!("{place}{}{text}", if name(shape) == "sp" { "[text box] " } else { "" }));
                }
            }
            Read::Ok(())
        })??;
    }
    for part in package.related(&sheet.part, "vmlDrawing")? {
        // Old controls are often no proper XML, and then stay unread.
        let read = kalfa_office::xml::parse(&package.text(&part)?.replace("<br>", "<br/>"), |root| {
            all(root, "ClientData").filter_map(control).collect()
        });
        let controls: Vec<_> =
            read.unwrap_or_else(|_| vec!["[Buttons or tick boxes that could not be read]".to_owned()]);
        contents.count("form control|form controls", controls.len());
        grid.lines.extend(controls);
    }
    Ok(())
}

fn control(data: Node<'_, '_>) -> Option<String> {
    let kind = attribute(data, "ObjectType").filter(|kind| !matches!(*kind, "Note" | "Pict"))?;
    let label = below(data.parent()?, &["textbox"]).into_iter().flat_map(|own| own.descendants()).filter(Node::is_text);
    let label: Vec<_> = label.filter_map(|own| own.text()).flat_map(str::split_whitespace).collect();
    let is_ticked = below(data, &["Checked"]).is_some_and(|own| own.text() != Some("0"));
    let state = if matches!(kind, "Checkbox" | "Radio") { if is_ticked { "☒ " } else { "☐ " } } else { "" };
    Some(format!("[{kind}] {state}{}", label.join(" ")))
}
