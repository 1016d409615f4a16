//! How a cell looks, under the names that ExcelJS uses. What a change doesn't name stays as it is.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::styles::{Element, List};
use super::{Area, At, Book, LAST_COLUMN, LAST_ROW};
use crate::{Result, refuse};

const FONT_ORDER: &str = "b i strike condense extend outline shadow u vertAlign sz color name family charset scheme";
const SIDES: &str = "start end left right top bottom diagonal vertical horizontal";
const LINES: &str = "thin medium thick double dotted dashed hair none";
const MOST_RESTYLED: u64 = 2_000_000;

#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Look {
    pub num_fmt: Option<String>,
    font: Option<Font>,
    fill: Option<Fill>,
    alignment: Option<Alignment>,
    /// By side.
    border: Option<BTreeMap<String, Line>>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Font {
    name: Option<String>,
    size: Option<f64>,
    bold: Option<bool>,
    italic: Option<bool>,
    underline: Option<bool>,
    strike: Option<bool>,
    color: Option<Colour>,
}

/// Without a colour, there is none.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Fill {
    fg_color: Option<Colour>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Alignment {
    horizontal: Option<String>,
    vertical: Option<String>,
    wrap_text: Option<bool>,
    indent: Option<u8>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Line {
    style: String,
    color: Option<Colour>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Colour {
    argb: Option<String>,
    theme: Option<u32>,
    indexed: Option<u32>,
    tint: Option<f64>,
}

impl Look {
    pub fn of_format(code: &str) -> Self {
        Self { num_fmt: Some(code.to_owned()), ..Self::default() }
    }
}

impl Colour {
    fn of(element: &Element) -> Self {
        let [theme, indexed] = ["theme", "indexed"].map(|key| element.get(key).and_then(|number| number.parse().ok()));
        Self {
            argb: element.get("rgb").map(Into::into),
            theme,
            indexed,
            tint: element.get("tint").and_then(|tint| tint.parse().ok()),
        }
    }

    fn element(&self, tag: &str) -> Result<Element> {
        let mut element = Element::new(tag, &[]);
        if let Some(given) = &self.argb {
            let digits = given.trim_start_matches('#').to_uppercase();
            if !matches!(digits.len(), 6 | 8) || !digits.bytes().all(|digit| digit.is_ascii_hexdigit()) {
                refuse!("{given:?} is no colour. Give one like {{argb: \"FF1F4E78\"}}");
            }
            element.set("rgb", format!("FF{}", &digits[digits.len() - 6..]));
        }
        let numbers =
            [("theme", self.theme.map(f64::from)), ("indexed", self.indexed.map(f64::from)), ("tint", self.tint)];
        numbers
            .into_iter()
            .filter_map(|(key, number)| Some((key, number?)))
            .for_each(|(key, number)| element.set(key, number));
        Ok(element)
    }
}

impl Book {
    pub fn look(&self, sheet: usize, at: At) -> Look {
        let style = self.content.sheets[sheet].style_at(at);
        let own = self.styles.get(List::Cells, style);
        let part = |list, key| self.styles.get(list, own.number(key));
        let font = part(List::Fonts, "fontId");
        let setting = |tag| font.child(tag).and_then(|child| child.get("val"));
        let has = |tag| Some(font.child(tag).is_some() && !matches!(setting(tag), Some("0" | "false" | "none")));
        let pattern =
            part(List::Fills, "fillId").child("patternFill").filter(|own| own.get("patternType") == Some("solid"));
        let line = |side: &Element| {
            Some((
                side.name.clone(),
                Line { style: side.get("style")?.into(), color: side.child("color").map(Colour::of) },
            ))
        };
        let aligned = |key| own.child("alignment").and_then(|alignment| alignment.get(key));
        Look {
            num_fmt: Some(self.styles.format(style).code.clone()),
            font: Some(Font {
                name: setting("name").map(Into::into),
                size: setting("sz").and_then(|size| size.parse().ok()),
                bold: has("b"),
                italic: has("i"),
                underline: has("u"),
                strike: has("strike"),
                color: font.child("color").map(Colour::of),
            }),
            fill: Some(Fill { fg_color: pattern.and_then(|own| own.child("fgColor")).map(Colour::of) }),
            alignment: Some(Alignment {
                horizontal: aligned("horizontal").map(Into::into),
                vertical: aligned("vertical").map(Into::into),
                wrap_text: Some(matches!(aligned("wrapText"), Some("1" | "true"))),
                indent: aligned("indent").and_then(|indent| indent.parse().ok()),
            }),
            border: Some(part(List::Borders, "borderId").children.iter().filter_map(line).collect()),
        }
    }

    pub fn is_struck(&self, cell: &super::Cell) -> bool {
        self.styles.is_struck(cell.style)
    }

    /// Of whole rows, it changes the cells up to the last filled column. Whole columns also get it for cells to come.
    pub fn set_look(&mut self, sheet: usize, mut area: Area, look: &Look) -> Result<()> {
        if area.width() == LAST_COLUMN {
            area.right = self.grid(sheet)?.extent().map_or(1, |extent| extent.right);
        }
        let places: Vec<_> = if area.height() == LAST_ROW {
            self.grid(sheet)?.cells_in(area).map(|(at, _)| at).collect()
        } else if u64::from(area.height()) * u64::from(area.width()) > MOST_RESTYLED {
            refuse!("{area} has over {MOST_RESTYLED} cells. Name whole columns instead, such as \"A:C\"");
        } else {
            area.cells().collect()
        };
        let mut changed = BTreeMap::new();
        for at in places {
            let old = self.grid(sheet)?.style_at(at);
            let new = changed.get(&old).copied().map_or_else(|| self.restyled(old, look), Ok)?;
            changed.insert(old, new);
            self.grid(sheet)?.cell_to_restyle(at).style = new;
        }
        for column in (area.left..=area.right).filter(|_| area.height() == LAST_ROW) {
            let old = self.grid(sheet)?.columns_at(column).map_or(0, |columns| columns.style);
            let style = self.restyled(old, look)?;
            self.set_column(sheet, column, &[("style", style.to_string())])?;
        }
        Ok(())
    }

    pub(super) fn restyled(&mut self, style: u32, look: &Look) -> Result<u32> {
        let mut own = self.styles.get(List::Cells, style).clone();
        let old = |list, key| self.styles.get(list, own.number(key)).clone();
        let font = look.font.as_ref().map(|font| changed_font(old(List::Fonts, "fontId"), font)).transpose()?;
        let border =
            look.border.as_ref().map(|sides| changed_border(old(List::Borders, "borderId"), sides)).transpose()?;
        let parts = [
            (List::Fonts, "fontId", "applyFont", font),
            (List::Fills, "fillId", "applyFill", look.fill.as_ref().map(fill).transpose()?),
            (List::Borders, "borderId", "applyBorder", border),
        ];
        for (list, key, switch, entry) in parts {
            if let Some(entry) = entry {
                own.set(key, self.styles.add(list, entry));
                own.set(switch, 1);
            }
        }
        if let Some(code) = &look.num_fmt {
            if code.len() > 255 || code.matches('"').count() % 2 == 1 || ssfmt::NumberFormat::parse(code).is_err() {
                refuse!(
                    "{code:?} is no number format. Write it as in US English, such as '#,##0.00 \"₺\"' or \"dd.mm.yyyy\""
                );
            }
            own.set("numFmtId", self.styles.format_id(code));
            own.set("applyNumberFormat", 1);
        }
        if let Some(alignment) = &look.alignment {
            let old = own.child("alignment").cloned().unwrap_or_else(|| Element::new("alignment", &[]));
            own.put("alignment protection", "alignment", Some(changed_alignment(old, alignment)?));
            own.set("applyAlignment", 1);
        }
        Ok(self.styles.add(List::Cells, own))
    }
}

fn changed_font(mut font: Element, change: &Font) -> Result<Element> {
    for (tag, is_on) in [("b", change.bold), ("i", change.italic), ("u", change.underline), ("strike", change.strike)] {
        is_on.into_iter().for_each(|is_on| font.put(FONT_ORDER, tag, is_on.then(|| Element::new(tag, &[]))));
    }
    if let Some(size) = change.size {
        font.put(FONT_ORDER, "sz", Some(Element::new("sz", &[("val", &size.clamp(1.0, 409.0).to_string())])));
    }
    if let Some(name) =
        change.name.as_ref().filter(|name| font.child("name").and_then(|own| own.get("val")) != Some(name))
    {
        font.put(
            FONT_ORDER,
            "name",
            Some(Element::new("name", &[("val", &name.chars().take(31).collect::<String>())])),
        );
        // The theme's font would win over the name.
        font.put(FONT_ORDER, "scheme", None);
    }
    if let Some(colour) = &change.color {
        font.put(FONT_ORDER, "color", Some(colour.element("color")?));
    }
    Ok(font)
}

fn fill(change: &Fill) -> Result<Element> {
    let kind = if change.fg_color.is_some() { "solid" } else { "none" };
    let mut pattern = Element::new("patternFill", &[("patternType", kind)]);
    pattern.children.extend(change.fg_color.as_ref().map(|colour| colour.element("fgColor")).transpose()?);
    Ok(Element { children: vec![pattern], ..Element::new("fill", &[]) })
}

fn changed_border(mut border: Element, sides: &BTreeMap<String, Line>) -> Result<Element> {
    for (side, line) in sides {
        let mut element = Element::new(one_of(side, SIDES)?, &[("style", one_of(&line.style, LINES)?)]);
        element.children.extend(line.color.as_ref().map(|colour| colour.element("color")).transpose()?);
        border.put(SIDES, side, Some(element));
    }
    Ok(border)
}

fn changed_alignment(mut alignment: Element, change: &Alignment) -> Result<Element> {
    if let Some(side) = &change.horizontal {
        alignment
            .set("horizontal", one_of(side, "left center right justify general fill centerContinuous distributed")?);
    }
    if let Some(side) = &change.vertical {
        alignment.set("vertical", one_of(&side.replace("middle", "center"), "top center bottom justify distributed")?);
    }
    change.wrap_text.into_iter().for_each(|wraps| alignment.set("wrapText", u8::from(wraps)));
    change.indent.into_iter().for_each(|indent| alignment.set("indent", indent.min(250)));
    Ok(alignment)
}

fn one_of<'a>(word: &'a str, known: &str) -> Result<&'a str> {
    if !known.split(' ').any(|own| own == word) {
        refuse!("{word:?} is none of: {known}");
    }
    Ok(word)
}
