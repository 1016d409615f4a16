//! Tables as people save them, as typed rows. What had to be skipped or decided is said, and nothing is guessed.

mod choice;
mod column;
mod date;
mod grid;
mod layout;
mod number;
mod separated;
#[cfg(test)]
mod tests;
mod totals;
mod workbook;

use std::borrow::Cow;
use std::cell::RefCell;

use kalfa_script::wire::Kind as FileKind;
use serde::{Deserialize, Serialize};

use self::column::{Reading, Strays, Survey};
use self::grid::{Grid, quote};
use self::layout::Layout;
use crate::link::{self, Link, Result};

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Options {
    sheet: Option<workbook::Sheet>,
    header: Option<u32>,
    dates: Option<date::Order>,
    decimal: Option<number::Decimal>,
    separator: Option<char>,
    /// The columns that stay as they are written.
    #[serde(default)]
    text: Vec<String>,
    /// Keeps a total at the end.
    #[serde(default)]
    total: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Value<'a> {
    Null,
    Number(f64),
    Text(Cow<'a, str>),
    Bool(bool),
}

pub struct Column {
    pub name: String,
    pub holds_numbers: bool,
}

/// One or more files, stacked by their headers.
pub struct Table {
    pub columns: Vec<Column>,
    parts: Vec<Part>,
    notes: RefCell<Vec<(String, String)>>,
}

struct Part {
    path: String,
    grid: Grid,
    layout: Layout,
    /// These three have an entry for each of the layout's columns. `places` are among the table's.
    surveys: Vec<Survey>,
    places: Vec<usize>,
    readings: Vec<Reading>,
}

/// A source is a file, or else a glob.
pub fn files_of(link: &Link, sources: &[String]) -> Result<Vec<String>> {
    let mut files = Vec::new();
    for source in sources {
        match link.stat(source) {
            Ok(found) => files.push(found.path),
            Err(_) if source.contains(['*', '?', '[', '{']) => {
                // Office keeps such a file beside each one that is open.
                let is_lock = |path: &str| path.rsplit('/').next().is_some_and(|name| name.starts_with("~$"));
                let found =
                    link.glob(source)?.into_iter().filter(|it| it.kind != FileKind::Folder && !is_lock(&it.path));
                let found: Vec<_> = found.map(|found| found.path).collect();
                if found.is_empty() {
                    return Err(format!("no file matches {}. Look with fs.globSync", quote(source)).into());
                }
                files.extend(found);
            }
            Err(fault) => return Err(fault),
        }
    }
    let mut seen = std::collections::HashSet::new();
    files.retain(|file| seen.insert(file.clone()));
    Ok(files)
}

pub fn sheet_names(path: &str, file: &[u8]) -> Result<Vec<String>> {
    Ok(workbook::sheet_names(file).map_err(|cause| format!("{path}: {cause}"))?)
}

pub fn load(link: &Link, paths: &[String], options: &Options) -> Result<Table> {
    Table::of(paths.iter().map(|path| Ok((path.clone(), link.read(path)?))), options)
}

impl Table {
    fn of(files: impl Iterator<Item = Result<(String, Vec<u8>)>>, options: &Options) -> Result<Self> {
        let mut table = Self { columns: Vec::new(), parts: Vec::new(), notes: RefCell::default() };
        for file in files {
            let ((path, file), mut notes) = (file?, Vec::new());
            let (grid, layout) = lay_out(&file, options, &mut notes).map_err(|cause| format!("{path}: {cause}"))?;
            table.notes.get_mut().extend(notes.into_iter().map(|note| (path.clone(), note)));
            table.add(path, grid, layout);
        }
        choice::settle(&mut table, options)?;
        Ok(table)
    }

    fn add(&mut self, path: String, grid: Grid, layout: Layout) {
        let mut place = |name: &String| {
            let known = self.columns.iter().position(|column| layout::key(&column.name) == layout::key(name));
            known.unwrap_or_else(|| {
                self.columns.push(Column { name: name.clone(), holds_numbers: false });
                self.columns.len() - 1
            })
        };
        let places = layout.columns.iter().map(|(_, name)| place(name)).collect();
        let mut surveys = vec![Survey::default(); layout.columns.len()];
        for (column, cell) in layout.rows.iter().flat_map(|row| grid.cells(row)) {
            surveys[layout.columns.partition_point(|(own, _)| *own < column)].add(cell);
        }
        self.parts.push(Part { path, grid, layout, surveys, places, readings: Vec::new() });
    }

    /// Gives `take` each row with its file's path, and then tells the engine what has to be said.
    pub fn each_row(&self, take: impl FnMut(&str, &[Value<'_>]) -> Result<()>) -> Result<()> {
        self.read(take)?.into_iter().try_for_each(link::note)
    }

    /// An array of objects.
    pub fn json(&self) -> Result<String> {
        let names: Vec<_> = self.columns.iter().map(|column| serde_json::json!(column.name).to_string()).collect();
        let mut json = b"[".to_vec();
        self.each_row(|_, row| {
            json.extend(if json.len() > 1 { &b","[..] } else { b"" });
            for (at, (name, value)) in names.iter().zip(row).enumerate() {
                json.extend([if at == 0 { "{" } else { "," }, name, ":"].iter().flat_map(|part| part.bytes()));
                serde_json::to_writer(&mut json, value)?;
            }
            json.push(b'}');
            Ok(())
        })?;
        json.push(b']');
        Ok(String::from_utf8(json)?)
    }

    /// Gives the notes. One that holds for several files is given once.
    fn read(&self, mut take: impl FnMut(&str, &[Value<'_>]) -> Result<()>) -> Result<Vec<String>> {
        let (mut values, mut notes) = (vec![Value::Null; self.columns.len()], self.notes.take());
        for Part { path, grid, layout, places, readings, .. } in &self.parts {
            let mut strays = vec![Strays::default(); places.len()];
            for row in &layout.rows {
                values.fill(Value::Null);
                for (column, cell) in grid.cells(row) {
                    let at = layout.columns.partition_point(|(own, _)| *own < column);
                    values[places[at]] = readings[at].read(cell).unwrap_or_else(|value| {
                        strays[at].add(row.number, cell, &value);
                        value
                    });
                }
                take(path, &values)?;
            }
            let own = strays.iter().zip(&layout.columns).zip(readings);
            notes.extend(
                own.filter_map(|((strays, (_, name)), reading)| Some((path.clone(), strays.note(name, *reading)?))),
            );
        }
        let mut joined: Vec<(String, Vec<String>)> = Vec::new();
        for (path, note) in notes {
            match joined.iter_mut().find(|(known, _)| *known == note) {
                Some((_, paths)) => paths.push(path),
                None => joined.push((note, vec![path])),
            }
        }
        let said = |(note, paths): (String, Vec<String>)| match paths.len() {
            1 => format!("{}: {note}", paths[0]),
            count => format!("{} and {} more: {note}", paths[0], count - 1),
        };
        Ok(joined.into_iter().map(said).collect())
    }
}

fn lay_out(file: &[u8], options: &Options, notes: &mut Vec<String>) -> std::result::Result<(Grid, Layout), String> {
    let separator = options.separator.map(u8::try_from).transpose().map_err(|_| "a separator must be ASCII")?;
    let grid = match kalfa_folder::text_of(file) {
        Some(text) if text.trim_start().starts_with('<') && text.contains("</") => {
            return Err(
                "it is a web page or XML, whatever its name says. Read it with text(path) and take it apart".into()
            );
        }
        Some(text) => separated::read(&text, separator)?,
        None => workbook::read(file, options.sheet.as_ref(), notes)?,
    };
    let mut layout = layout::find(&grid, options.header, notes)?;
    totals::set_apart(&grid, &mut layout, options.total, notes);
    notes.extend(layout.rows.is_empty().then(|| "it has no rows.".to_owned()));
    Ok((grid, layout))
}

/// For the window, which shows a CSV file's cells as they are written.
pub fn cells_of_text(text: &str) -> Option<Vec<kalfa_protocol::Cell>> {
    let grid = separated::read(text, None).ok()?;
    let cells = grid.rows.iter().flat_map(|row| grid.cells(row).map(|cell| (row.number - 1, cell)));
    let cell = |(row, (column, cell))| {
        let grid::Cell::Text(text) = cell else { return None };
        let is_number = number::Number::parse(text).is_some();
        Some(kalfa_protocol::Cell { row, column, text: text.to_owned(), is_number, formula: None })
    };
    Some(cells.filter_map(cell).collect())
}
