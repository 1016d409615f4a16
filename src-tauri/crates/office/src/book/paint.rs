//! How cells are drawn, with the theme's colours resolved.

use super::Book;
use super::styles::{Element, List};
use crate::Result;
use crate::xml::{Node, all, attribute, below};

/// By the numbers that cells use for them.
const THEME: [&str; 10] =
    ["lt1", "dk1", "lt2", "dk2", "accent1", "accent2", "accent3", "accent4", "accent5", "accent6"];
/// The old palette, from its number 8. The first eight repeat these.
const PALETTE: &str = "000000 FFFFFF FF0000 00FF00 0000FF FFFF00 FF00FF 00FFFF 800000 008000 000080 808000 800080 008080 \
    C0C0C0 808080 9999FF 993366 FFFFCC CCFFFF 660066 FF8080 0066CC CCCCFF 000080 FF00FF FFFF00 00FFFF 800080 800000 008080 \
    0000FF 00CCFF CCFFFF CCFFCC FFFF99 99CCFF FF99CC CC99FF FFCC99 3366FF 33CCCC 99CC00 FFCC00 FF9900 FF6600 666699 969696 \
    003366 339966 003300 333300 993300 993366 333399 333333";

pub struct Paint {
    pub is_bold: bool,
    pub is_italic: bool,
    pub is_struck: bool,
    pub is_underlined: bool,
    /// As `0xRRGGBB`, as is `fill`.
    pub colour: Option<u32>,
    pub fill: Option<u32>,
    pub align: Option<&'static str>,
    pub has_line_above: bool,
    pub has_line_below: bool,
}

impl Book {
    /// One for each cell style.
    pub fn paints(&self) -> Result<Vec<Paint>> {
        let theme = match self.package.related(&self.main, "theme")?.first() {
            Some(part) => self.package.read(part, |root| THEME.map(|name| theme_colour(root, name)))?,
            None => Default::default(),
        };
        let paint = |index: u32| {
            let style = self.styles.get(List::Cells, index);
            let part = |list, key| self.styles.get(list, style.number(key));
            let (font, border) = (part(List::Fonts, "fontId"), part(List::Borders, "borderId"));
            let has = |tag| font.child(tag).is_some_and(|own| !matches!(own.get("val"), Some("0" | "false" | "none")));
            let has_line =
                |side| border.child(side).and_then(|own| own.get("style")).is_some_and(|line| line != "none");
            let pattern =
                part(List::Fills, "fillId").child("patternFill").filter(|own| own.get("patternType") == Some("solid"));
            let side = style.child("alignment").and_then(|own| own.get("horizontal")).unwrap_or_default();
            Paint {
                is_bold: has("b"),
                is_italic: has("i"),
                is_struck: has("strike"),
                is_underlined: has("u"),
                colour: font.child("color").and_then(|own| colour(own, &theme)),
                fill: pattern.and_then(|own| colour(own.child("fgColor")?, &theme)),
                align: ["left", "center", "right"].into_iter().find(|own| side.starts_with(own)),
                has_line_above: has_line("top"),
                has_line_below: has_line("bottom"),
            }
        };
        Ok((0..self.styles.count()).map(paint).collect())
    }
}

fn hex(digits: &str) -> Option<u32> {
    u32::from_str_radix(digits, 16).ok().map(|argb| argb & 0xFF_FFFF)
}

fn theme_colour(theme: Node<'_, '_>, name: &'static str) -> Option<u32> {
    let own = below(all(theme, "clrScheme").next()?, &[name])?.first_element_child()?;
    hex(attribute(own, "lastClr").or(attribute(own, "val"))?)
}

fn colour(element: &Element, theme: &[Option<u32>]) -> Option<u32> {
    let plain = match (element.get("rgb"), element.get("theme"), element.get("indexed")) {
        (Some(digits), ..) => hex(digits)?,
        (_, Some(number), _) => (*theme.get(number.parse::<usize>().ok()?)?)?,
        (.., number) => {
            let number = number?.parse::<usize>().ok()?;
            hex(PALETTE.split_whitespace().nth(number.checked_sub(8).unwrap_or(number))?)?
        }
    };
    let tint = element.get("tint").and_then(|tint| tint.parse::<f64>().ok()).unwrap_or(0.0);
    let tinted = |part: u8| (f64::from(part) + tint * f64::from(if tint < 0.0 { part } else { 255 - part })) as u8;
    Some(u32::from_be_bytes(plain.to_be_bytes().map(tinted)) & 0xFF_FFFF)
}
