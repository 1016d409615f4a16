//! Reads and writes a sheet's rows as a stream, since there can be a million.

use std::borrow::Cow;
use std::collections::HashMap;
use std::fmt::Write;
use std::ops::Range;
use std::rc::Rc;

use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};

use super::sheet::Form;
use super::{Area, At, Cell, Formula, LAST_COLUMN, LAST_ROW, Row, Sheet, Value, formula, shown};
use crate::patch::Patch;
use crate::xml::{self, below, escaped, prefix, prefixed};
use crate::{Fault, Result, damaged};

struct Parser<'a> {
    text: &'a str,
    reader: Reader<&'a [u8]>,
}

/// A start tag, with where it begins.
struct Tag<'a> {
    start: BytesStart<'a>,
    from: usize,
    is_empty: bool,
}

impl Tag<'_> {
    fn is(&self, name: &str) -> bool {
        self.start.local_name().as_ref() == name
    }

    /// Their values are still escaped.
    fn attributes(&self) -> impl Iterator<Item = (&str, Cow<'_, str>)> {
        let mut all = self.start.attributes();
        all.with_checks(false);
        all.flatten().map(|attribute| (attribute.key.0, attribute.value))
    }
}

impl<'a> Parser<'a> {
    fn new(text: &'a str) -> Self {
        let text = text.trim_start_matches('\u{feff}');
        Self { text, reader: Reader::from_str(text) }
    }

    fn position(&self) -> usize {
        self.reader.buffer_position() as usize
    }

    /// The next child of the element that is open, or nothing at its end.
    fn child(&mut self) -> Result<Option<Tag<'a>>> {
        loop {
            let from = self.position();
            match self.reader.read_event().map_err(damaged)? {
                Event::Start(start) => return Ok(Some(Tag { start, from, is_empty: false })),
                Event::Empty(start) => return Ok(Some(Tag { start, from, is_empty: true })),
                Event::End(_) => return Ok(None),
                Event::Eof => return Err(damaged("a sheet ends too early")),
                _ => {}
            }
        }
    }

    fn child_of(&mut self, parent: &Tag<'_>) -> Result<Option<Tag<'a>>> {
        if parent.is_empty { Ok(None) } else { self.child() }
    }

    fn skip(&mut self, tag: &Tag<'_>) -> Result<&'a str> {
        let inside = if tag.is_empty { 0..0 } else { self.reader.read_to_end(tag.start.name()).map_err(damaged)? };
        Ok(&self.text[inside.start as usize..inside.end as usize])
    }

    fn text_of(&mut self, tag: &Tag<'_>) -> Result<Cow<'a, str>> {
        let raw = self.skip(tag)?;
        if raw.contains(['<', '\r']) {
            let text = xml::parse(&format!("<a>{raw}</a>"), |root| root.text().unwrap_or_default().to_owned());
            return text.map(Cow::Owned);
        }
        quick_xml::escape::unescape(raw).map_err(damaged)
    }

    /// A shared or inline string, without its phonetic guide.
    fn string(&mut self, tag: &Tag<'_>) -> Result<Rc<str>> {
        let mut text = String::new();
        while let Some(child) = self.child_of(tag)? {
            if child.is("t") {
                text += &decoded(&self.text_of(&child)?);
            } else if child.is("r") && !tag.is("r") {
                text += &self.string(&child)?;
            } else {
                self.skip(&child)?;
            }
        }
        Ok(text.into())
    }
}

pub(super) fn shared_strings(part: &str) -> Result<Vec<Rc<str>>> {
    let (mut parser, mut strings) = (Parser::new(part), Vec::new());
    let Some(root) = parser.child()? else { return Ok(strings) };
    while let Some(item) = parser.child_of(&root)? {
        let text = parser.string(&item)?;
        strings.extend(item.is("si").then_some(text));
    }
    Ok(strings)
}

struct Rows<'a> {
    parser: Parser<'a>,
    strings: &'a [Rc<str>],
    is_1904: bool,
    /// How many more cells the workbook may have.
    room: &'a mut u64,
    /// The first formula of each shared group.
    groups: HashMap<u32, (At, String)>,
}

pub(super) fn read(
    sheet: &mut Sheet,
    mut part: String,
    strings: &[Rc<str>],
    is_1904: bool,
    room: &mut u64,
) -> Result<()> {
    if part.starts_with('\u{feff}') {
        part.remove(0);
    }
    let mut rows = Rows { parser: Parser::new(&part), strings, is_1904, room, groups: HashMap::new() };
    let root = rows.parser.child()?.ok_or_else(|| damaged("a sheet is empty"))?;
    let mut frame = None;
    while let Some(child) = rows.parser.child_of(&root)? {
        if child.is("sheetData") {
            sheet.rows = rows.all(&child)?;
            let tag = child.start.name().0;
            frame = Some(format!("{}<{tag}/>{}", &part[..child.from], &part[rows.parser.position()..]));
        } else {
            rows.parser.skip(&child)?;
        }
    }
    sheet.set_frame(frame.unwrap_or_else(|| part.clone()))?;
    sheet.original = part.into();
    sheet.list_arrays();
    Ok(())
}

impl Rows<'_> {
    fn all(&mut self, parent: &Tag<'_>) -> Result<Vec<Row>> {
        let mut rows: Vec<Row> = Vec::new();
        while let Some(tag) = self.parser.child_of(parent)? {
            let row = self.row(&tag, rows.last())?;
            rows.push(row);
        }
        rows.sort_by_key(|row| row.number);
        if rows.windows(2).any(|pair| pair[0].number == pair[1].number) {
            return Err(damaged("a row is there twice"));
        }
        Ok(rows)
    }

    fn row(&mut self, tag: &Tag<'_>, above: Option<&Row>) -> Result<Row> {
        let (mut number, mut is_hidden, mut attributes) = (None, false, String::new());
        for (key, value) in tag.attributes() {
            is_hidden |= key == "hidden" && matches!(&*value, "1" | "true");
            match key {
                "r" => number = value.parse::<u32>().ok(),
                "spans" => {}
                _ => attributes.extend([" ", key, "=\"", &value, "\""]),
            }
        }
        let (is_numbered, number) = (number.is_some(), number.unwrap_or(above.map_or(1, |row| row.number + 1)));
        let mut cells: Vec<Cell> = Vec::with_capacity(above.map_or(0, |row| row.cells.len()));
        while let Some(child) = self.parser.child_of(tag)? {
            if child.is("c") {
                let column = cells.last().map_or(1, |cell| cell.column + 1);
                cells.push(self.cell(&child, At { row: number, column })?);
            } else {
                self.parser.skip(&child)?;
            }
        }
        cells.sort_by_key(|cell| cell.column);
        cells.shrink_to_fit();
        if !(1..=LAST_ROW).contains(&number) || cells.last().is_some_and(|cell| cell.column > LAST_COLUMN) {
            return Err(damaged("a cell lies outside the sheet"));
        }
        let same = above.map(|row| row.attributes.clone()).filter(|other| **other == attributes);
        let source = is_numbered.then(|| self.source(tag));
        Ok(Row {
            number,
            is_hidden,
            cells: cells.into(),
            attributes: same.unwrap_or(attributes.into()),
            source,
            is_disturbed: false,
        })
    }

    fn source(&self, tag: &Tag<'_>) -> Range<u32> {
        tag.from as u32..self.parser.position() as u32
    }

    fn cell(&mut self, tag: &Tag<'_>, mut at: At) -> Result<Cell> {
        let (mut cell, mut kind, mut metadata) = (Cell::default(), Cow::Borrowed("n"), None);
        for (key, value) in tag.attributes() {
            match key {
                "r" => at.column = At::parse(&value).map_or(at.column, |own| own.column),
                "s" => cell.style = value.parse().unwrap_or(0),
                "t" => kind = value,
                "cm" => metadata = value.parse().ok(),
                _ => {}
            }
        }
        while let Some(child) = self.parser.child_of(tag)? {
            match child.start.local_name().as_ref() {
                "v" => {
                    let text = self.parser.text_of(&child)?;
                    cell.value = self.value(&kind, &text)?;
                }
                "is" => cell.value = Value::Text(self.parser.string(&child)?),
                "f" => cell.formula = self.formula(&child, at, metadata)?.map(Box::new),
                _ => drop(self.parser.skip(&child)?),
            }
        }
        if let Some(formula) = &mut cell.formula {
            formula.is_left_to_excel &= cell.value == Value::Empty;
        }
        *self.room = self.room.checked_sub(cell.is_filled().into()).ok_or(Fault::TooManyCells)?;
        Ok(Cell { column: at.column, source: Some(self.source(tag)), ..cell })
    }

    fn value(&self, kind: &str, text: &str) -> Result<Value> {
        let as_text = || Value::Text(decoded(text).into());
        Ok(match kind {
            "str" | "inlineStr" => as_text(),
            _ if text.trim().is_empty() => Value::Empty,
            "s" => {
                let string = text.trim().parse().ok().and_then(|index: usize| self.strings.get(index));
                Value::Text(string.ok_or_else(|| damaged("a cell's text is missing"))?.clone())
            }
            "b" => Value::Truth(matches!(text.trim(), "1" | "true")),
            "e" => Value::Error(text.into()),
            "d" => shown::day_number(text, self.is_1904).map_or_else(as_text, Value::Number),
            _ => text.trim().parse().ok().filter(|number: &f64| number.is_finite()).map_or_else(as_text, Value::Number),
        })
    }

    fn formula(&mut self, tag: &Tag<'_>, at: At, metadata: Option<u32>) -> Result<Option<Formula>> {
        let mut text = self.parser.text_of(tag)?.into_owned();
        let own = |wanted: &str| tag.attributes().find(|(key, _)| *key == wanted).map(|(_, value)| value);
        let area = own("ref").and_then(|area| Area::parse(&area));
        let form = match (own("t").as_deref(), own("si").and_then(|group| group.parse().ok())) {
            (Some("shared"), Some(group)) if text.is_empty() => {
                let (first, own) = self.groups.get(&group).ok_or_else(|| damaged("a shared formula has no start"))?;
                text = formula::copied(own, *first, at);
                Form::Shared { group, area: None }
            }
            (Some("shared"), Some(group)) => {
                self.groups.insert(group, (at, text.clone()));
                Form::Shared { group, area: area.or(Some(at.into())) }
            }
            (Some("dataTable"), _) => {
                let others = tag.attributes().filter(|(key, _)| !matches!(*key, "t" | "ref" | "ca"));
                let attributes = others.map(|(key, value)| (key.to_owned(), value.into_owned())).collect();
                text = format!("TABLE({},{})", own("r1").unwrap_or_default(), own("r2").unwrap_or_default());
                Form::DataTable { area: area.unwrap_or(at.into()), attributes }
            }
            _ if text.trim().is_empty() => return Ok(None),
            (Some("array"), _) => Form::Array { area: area.unwrap_or(at.into()), metadata },
            _ => Form::Plain,
        };
        Ok(Some(Formula { text, form, old_row: Some(at.row), is_left_to_excel: own("ca").as_deref() == Some("1") }))
    }
}

pub(super) fn write(sheet: &Sheet) -> Result<String> {
    let ((), frame) = Patch::apply(&sheet.frame, |root, patch| {
        let listed = sheet.cells().map(|(at, _)| Area::from(at)).reduce(Area::joined);
        if let Some((dimension, area)) = below(root, &["dimension"]).zip(listed) {
            patch.set(dimension, "ref", area);
        }
        Ok(())
    })?;
    let frame = frame.as_deref().unwrap_or(&sheet.frame);
    let place =
        xml::parse(frame, |root| below(root, &["sheetData"]).map(|data| (data.range(), prefix(data).to_owned())))?;
    let (place, x) = place.ok_or_else(|| damaged("a sheet has no place for cells"))?;
    let mut out = String::with_capacity(sheet.original.len() + sheet.original.len() / 16);
    out.extend([&frame[..place.start], "<", &x, "sheetData>"]);
    let original = |source: &Range<u32>| &sheet.original[source.start as usize..source.end as usize];
    for row in &sheet.rows {
        match &row.source {
            Some(source) => out += original(source),
            None if row.cells.is_empty() && row.attributes.is_empty() => {}
            None => {
                let _ = write!(out, r#"<{x}row r="{}"{}>"#, row.number, row.attributes);
                for cell in row.cells.iter().filter(|cell| cell.is_filled() || cell.style > 0 || cell.source.is_some())
                {
                    let at = At { row: row.number, column: cell.column };
                    let _ = write!(out, r#"<{x}c r="{at}""#);
                    if cell.style > 0 {
                        let _ = write!(out, r#" s="{}""#, cell.style);
                    }
                    match &cell.source {
                        Some(source) => write_rest(&mut out, original(source))?,
                        None => out += &prefixed(&x, &new_rest(cell)),
                    }
                }
                out.extend(["</", &x, "row>"]);
            }
        }
    }
    out.extend(["</", &x, "sheetData>", &frame[place.end..]]);
    Ok(out)
}

/// All of a cell but its place and style.
fn write_rest(out: &mut String, cell: &str) -> Result<()> {
    let mut parser = Parser::new(cell);
    let tag = parser.child()?.ok_or_else(|| damaged("a cell is missing"))?;
    for (key, value) in tag.attributes().filter(|(key, _)| !matches!(*key, "r" | "s")) {
        out.extend([" ", key, "=\"", &value, "\""]);
    }
    out.extend([if tag.is_empty { "/>" } else { ">" }, &cell[parser.position()..]]);
    Ok(())
}

fn new_rest(cell: &Cell) -> String {
    let (kind, value) = match &cell.value {
        Value::Empty => ("", String::new()),
        Value::Number(number) => ("", format!("<v>{number:?}</v>").replace(".0<", "<")),
        Value::Truth(truth) => (r#" t="b""#, format!("<v>{}</v>", u8::from(*truth))),
        Value::Error(error) => (r#" t="e""#, format!("<v>{}</v>", escaped(error))),
        Value::Text(text) if cell.formula.is_some() => (r#" t="str""#, format!("<v>{}</v>", encoded(text))),
        Value::Text(text) => {
            (r#" t="inlineStr""#, format!(r#"<is><t xml:space="preserve">{}</t></is>"#, encoded(text)))
        }
    };
    let Some(formula) = &cell.formula else { return format!("{kind}>{value}</c>") };
    let (mut of_cell, mut text) = (String::new(), escaped(&formula.text));
    let form = match &formula.form {
        Form::Plain => String::new(),
        Form::Shared { group, area: Some(area) } => format!(r#" t="shared" ref="{area}" si="{group}""#),
        Form::Shared { group, area: None } => {
            text.clear();
            format!(r#" t="shared" si="{group}""#)
        }
        Form::Array { area, metadata } => {
            of_cell.extend(metadata.map(|index| format!(r#" cm="{index}""#)));
            format!(r#" t="array" ref="{area}""#)
        }
        Form::DataTable { area, attributes } => {
            text.clear();
            let others: String = attributes.iter().map(|(key, value)| format!(r#" {key}="{value}""#)).collect();
            format!(r#" t="dataTable" ref="{area}"{others}"#)
        }
    };
    let wish = if formula.is_left_to_excel { r#" ca="1""# } else { "" };
    format!("{kind}{of_cell}><f{form}{wish}>{text}</f>{value}</c>")
}

/// The letter that `_x000D_` stands for, if the text starts so.
fn escape_at_start(text: &str) -> Option<char> {
    let digits = text.strip_prefix("_x")?.get(..5)?.strip_suffix('_')?;
    char::from_u32(u32::from_str_radix(digits, 16).ok()?)
}

pub(super) fn decoded(text: &str) -> Cow<'_, str> {
    if !text.contains("_x") {
        return text.into();
    }
    let (mut plain, mut rest) = (String::new(), text);
    while let Some(first) = rest.chars().next() {
        let (letter, length) = escape_at_start(rest).map_or((first, first.len_utf8()), |letter| (letter, 7));
        plain.push(letter);
        rest = &rest[length..];
    }
    plain.replace("\r\n", "\n").into()
}

pub(super) fn encoded(text: &str) -> String {
    let letter = |(at, letter): (usize, char)| {
        let is_unsafe = letter < ' ' && !matches!(letter, '\n' | '\t') || escape_at_start(&text[at..]).is_some();
        if is_unsafe { format!("_x{:04X}_", letter as u32) } else { letter.into() }
    };
    if text.contains("_x") || text.contains(char::is_control) {
        escaped(&text.char_indices().map(letter).collect::<String>())
    } else {
        escaped(text)
    }
}
