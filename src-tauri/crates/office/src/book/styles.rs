//! The workbook's list of cell styles. A changed style is a new entry, so that other cells keep theirs.

use std::collections::HashMap;
use std::rc::Rc;

use super::shown::Format;
use crate::package::DECLARATION;
use crate::xml::{self, Node, below, escaped, name, prefix, prefixed};
use crate::{Package, Result};

const ORDER: &str = "numFmts fonts fills borders cellStyleXfs cellXfs cellStyles dxfs tableStyles colors extLst";
const CONTENT_TYPE: &str = "application/vnd.openxmlformats-officedocument.spreadsheetml.styles+xml";
const FIRST_OWN_FORMAT: u32 = 164;
/// What a list starts with. Excel takes the second fill to be this one, whatever it says.
const DEFAULTS: &str = r#"<a><fonts><font><sz val="11"/><name val="Calibri"/></font></fonts>
    <fills><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill></fills>
    <borders><border/></borders><cellXfs><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellXfs></a>"#;

#[derive(Clone, Copy)]
pub(super) enum List {
    Formats,
    Fonts,
    Fills,
    Borders,
    Cells,
}
const TAGS: [&str; 5] = ["numFmts", "fonts", "fills", "borders", "cellXfs"];

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Element {
    pub name: String,
    pub attributes: Vec<(String, String)>,
    pub children: Vec<Element>,
}

pub(super) struct Styles {
    main: String,
    lists: [Vec<Element>; 5],
    /// How many of each list the part has.
    written: [usize; 5],
    positions: HashMap<Element, u32>,
    /// One for each cell style.
    formats: Vec<Rc<Format>>,
    parsed: HashMap<u32, Rc<Format>>,
    is_changed: bool,
}

impl Element {
    pub fn new(name: &str, attributes: &[(&str, &str)]) -> Self {
        let attributes = attributes.iter().map(|(key, value)| ((*key).to_owned(), (*value).to_owned())).collect();
        Self { name: name.to_owned(), attributes, children: Vec::new() }
    }

    fn of(node: Node<'_, '_>) -> Self {
        let plain = node.attributes().filter(|attribute| attribute.namespace().is_none());
        let inner = node.children().filter(|child| child.is_element() && name(*child) != "extLst");
        Self {
            name: name(node).to_owned(),
            attributes: plain.map(|attribute| (attribute.name().to_owned(), attribute.value().to_owned())).collect(),
            children: inner.map(Self::of).collect(),
        }
    }

    pub fn get(&self, key: &str) -> Option<&str> {
        self.attributes.iter().find(|(own, _)| own == key).map(|(_, value)| value.as_str())
    }

    pub fn number(&self, key: &str) -> u32 {
        self.get(key).and_then(|value| value.parse().ok()).unwrap_or(0)
    }

    pub fn set(&mut self, key: &str, value: impl ToString) {
        match self.attributes.iter_mut().find(|(own, _)| own == key) {
            Some((_, old)) => *old = value.to_string(),
            None => self.attributes.push((key.to_owned(), value.to_string())),
        }
    }

    pub fn child(&self, name: &str) -> Option<&Self> {
        self.children.iter().find(|child| child.name == name)
    }

    /// Replaces or removes the child `name`. `order` is the schema's.
    pub fn put(&mut self, order: &str, name: &str, child: Option<Self>) {
        self.children.retain(|old| old.name != name);
        self.children.extend(child);
        self.children.sort_by_key(|child| order.split(' ').position(|own| own == child.name));
    }

    fn markup(&self) -> String {
        let attributes: String =
            self.attributes.iter().map(|(key, value)| format!(r#" {key}="{}""#, escaped(value))).collect();
        // Some readers see an empty element only in its short form.
        match self.children.iter().map(Self::markup).collect::<String>() {
            inner if inner.is_empty() => format!("<{}{attributes}/>", self.name),
            inner => format!("<{0}{attributes}>{1}</{0}>", self.name, inner),
        }
    }
}

fn lists(root: Node<'_, '_>) -> [Vec<Element>; 5] {
    TAGS.map(|tag| {
        let entries = below(root, &[tag]).into_iter().flat_map(|list| list.children()).filter(Node::is_element);
        // Some writers wrap an entry in a choice between versions.
        let chosen = |entry| below(entry, &["Fallback"]).and_then(|own| own.first_element_child()).unwrap_or(entry);
        entries.map(chosen).map(Element::of).collect()
    })
}

impl Styles {
    pub fn read(package: &Package, main: &str) -> Result<Self> {
        let mut all = match package.related(main, "styles")?.first() {
            Some(part) => package.read(part, lists)?,
            None => Default::default(),
        };
        let written = all.each_ref().map(Vec::len);
        for (list, defaults) in all.iter_mut().zip(xml::parse(DEFAULTS, lists)?) {
            list.extend(defaults.into_iter().skip(list.len()));
        }
        let (positions, formats, parsed) = Default::default();
        let mut styles =
            Self { main: main.to_owned(), lists: all, written, positions, formats, parsed, is_changed: false };
        styles.parse_new_formats();
        Ok(styles)
    }

    fn parse_new_formats(&mut self) {
        for style in &self.lists[List::Cells as usize][self.formats.len()..] {
            let (id, own) = (style.number("numFmtId"), &self.lists[List::Formats as usize]);
            let parse = || {
                let own = own.iter().find(|format| format.number("numFmtId") == id);
                Rc::new(Format::new(own.and_then(|format| format.get("formatCode")).unwrap_or(built_in(id))))
            };
            self.formats.push(self.parsed.entry(id).or_insert_with(parse).clone());
        }
    }

    pub fn format(&self, style: u32) -> &Format {
        self.formats.get(style as usize).unwrap_or(&self.formats[0])
    }

    pub fn count(&self) -> u32 {
        self.formats.len() as u32
    }

    pub fn is_struck(&self, style: u32) -> bool {
        let font = self.get(List::Fonts, self.get(List::Cells, style).number("fontId"));
        font.child("strike").is_some_and(|strike| !matches!(strike.get("val"), Some("0" | "false")))
    }

    pub fn get(&self, list: List, index: u32) -> &Element {
        let list = &self.lists[list as usize];
        list.get(index as usize).unwrap_or(&list[0])
    }

    /// Gives its position in the list.
    pub fn add(&mut self, list: List, entry: Element) -> u32 {
        if let Some(position) = self.positions.get(&entry) {
            return *position;
        }
        let entries = &mut self.lists[list as usize];
        let position = entries.iter().position(|old| *old == entry).unwrap_or_else(|| {
            self.is_changed = true;
            entries.push(entry.clone());
            entries.len() - 1
        });
        self.positions.insert(entry, position as u32);
        self.parse_new_formats();
        position as u32
    }

    pub fn format_id(&mut self, code: &str) -> u32 {
        let own = &self.lists[List::Formats as usize];
        let known = own.iter().find(|format| format.get("formatCode") == Some(code)).map(|own| own.number("numFmtId"));
        // The other built-in ones change with the computer's region.
        let fixed = [0, 1, 2, 3, 4, 9, 10, 49].into_iter().find(|id| built_in(*id) == code);
        let next = own.iter().map(|format| format.number("numFmtId") + 1).fold(FIRST_OWN_FORMAT, u32::max);
        known.or(fixed).unwrap_or_else(|| {
            self.add(List::Formats, Element::new("numFmt", &[("numFmtId", &next.to_string()), ("formatCode", code)]));
            next
        })
    }

    pub fn write(&mut self, package: &mut Package) -> Result<()> {
        if !std::mem::take(&mut self.is_changed) {
            return Ok(());
        }
        let part = match package.related(&self.main, "styles")?.pop() {
            Some(part) => part,
            None => {
                let space =
                    package.read(&self.main, |root| root.tag_name().namespace().map(escaped))?.unwrap_or_default();
                let part = package.add(
                    "xl/styles.xml",
                    CONTENT_TYPE,
                    format!(r#"{DECLARATION}<styleSheet xmlns="{space}"/>"#),
                )?;
                package.relate(&self.main, "styles", &part).map(|_| part)?
            }
        };
        package.patch(&part, |root, patch| {
            for ((tag, entries), written) in TAGS.into_iter().zip(&self.lists).zip(&mut self.written) {
                let (new, count) = (entries[*written..].iter().map(Element::markup).collect::<String>(), entries.len());
                match below(root, &[tag]) {
                    _ if new.is_empty() => {}
                    Some(list) => {
                        patch.set(list, "count", count);
                        patch.append(list, &prefixed(prefix(list), &new));
                    }
                    None => patch.insert(root, ORDER, tag, &format!(r#"<{tag} count="{count}">{new}</{tag}>"#)),
                }
                *written = count;
            }
        })
    }
}

fn built_in(id: u32) -> &'static str {
    match id {
        14 | 27..=31 | 34..=36 | 50..=58 => "m/d/yyyy",
        32 | 33 => "h:mm:ss",
        22 => "m/d/yyyy h:mm",
        // These show the currency of whichever computer opens the file.
        5 | 6 | 41 | 42 => "#,##0",
        7 | 8 | 43 | 44 => "#,##0.00",
        _ => ssfmt::format_code_from_id(id).unwrap_or("General"),
    }
}
