//! What documents, decks and workbooks share: the text of shapes, charts and SmartArt.

use std::collections::BTreeMap;

use kalfa_office::xml::{Node, all, attribute, below, children, name, number, relation_ids};
use kalfa_office::{Package, Relation};
use kalfa_protocol::Passage;

use super::contents::{OBJECTS, PICTURES, labelled};
use super::marks::{Marked, Marks};
use super::{Contents, Read};

/// A part, with what its relationships lead to.
pub(super) struct Part<'a> {
    pub package: &'a Package,
    relations: Vec<Relation>,
}

/// The outermost elements with one of these names, whatever wraps them. Of two versions, the newer counts.
pub(super) fn outermost<'a, 'b>(node: Node<'a, 'b>, wanted: &[&str]) -> Vec<Node<'a, 'b>> {
    let (mut found, mut pending) = (Vec::new(), node.children().rev().collect::<Vec<_>>());
    while let Some(next) = pending.pop() {
        match name(next) {
            name if wanted.contains(&name) => found.push(next),
            "Fallback" => {}
            _ => pending.extend(next.children().rev()),
        }
    }
    found
}

/// Of a paragraph in a shape.
pub(super) fn words(paragraph: Node<'_, '_>, contents: &mut Contents) -> String {
    let mut text = Marked::default();
    for piece in outermost(paragraph, &["t", "br", "oMath"]) {
        let look = |key| piece.parent().and_then(|run| attribute(below(run, &["rPr"])?, key));
        let height =
            look("baseline").and_then(|height| height.trim_end_matches('%').parse::<f64>().ok()).unwrap_or(0.0);
        let is_struck = look("strike").is_some_and(|kind| kind != "noStrike");
        let marks = Marks { is_struck, is_raised: height > 0.0, is_lowered: height < 0.0, ..Marks::default() };
        match name(piece) {
            "t" => text.add(marks, piece.text().unwrap_or_default()),
            "br" => text.add(Marks::default(), "\n"),
            _ => text.add(Marks::default(), &equation(piece)),
        }
    }
    text.finish(contents)
}

/// All paragraphs below a node, with `separator` between them.
pub(super) fn all_words(node: Node<'_, '_>, separator: &str, contents: &mut Contents) -> String {
    let lines = outermost(node, &["p"]).into_iter().map(|paragraph| words(paragraph, contents));
    lines.filter(|line| !line.is_empty()).collect::<Vec<_>>().join(separator)
}

/// On one line, as it would be typed.
pub(super) fn equation(node: Node<'_, '_>) -> String {
    let part = |tag| children(node, tag).map(equation).collect::<Vec<_>>().join(", ");
    let grouped = |tag| {
        Some(part(tag))
            .map(|text| if text.chars().count() > 1 { format!("({text})") } else { text })
            .unwrap_or_default()
    };
    let beside = |sign: &str, tag| {
        Some(grouped(tag)).filter(|text| !text.is_empty()).map(|text| format!("{sign}{text}")).unwrap_or_default()
    };
    let sign =
        |tag, usual| node.first_element_child().and_then(|own| attribute(below(own, &[tag])?, "val")).unwrap_or(usual);
    match name(node) {
        "t" => node.text().unwrap_or_default().to_owned(),
        "f" => format!("{}/{}", grouped("num"), grouped("den")),
        "sSup" | "sSub" | "sSubSup" => [part("e"), beside("_", "sub"), beside("^", "sup")].concat(),
        "limLow" => part("e") + &beside("_", "lim"),
        "rad" => format!("{}√({})", beside("^", "deg"), part("e")),
        "nary" => format!("{}{}{} {}", sign("chr", "∫"), beside("_", "sub"), beside("^", "sup"), part("e")),
        "d" => [sign("begChr", "("), &part("e"), sign("endChr", ")")].concat(),
        "func" => format!("{} {}", part("fName"), part("e")),
        "m" => children(node, "mr").map(equation).collect::<Vec<_>>().join("; "),
        "mr" | "eqArr" => part("e"),
        "del" => String::new(),
        _ => node.children().map(equation).collect(),
    }
}

impl<'a> Part<'a> {
    pub fn open(package: &'a Package, part: &str) -> Read<Self> {
        Ok(Self { package, relations: package.relations(part)? })
    }

    /// The first that the element uses.
    pub fn relation(&self, node: Node<'_, '_>) -> Option<&Relation> {
        relation_ids(node).find_map(|id| self.relations.iter().find(|relation| relation.id == id))
    }

    /// What a picture, an embedded object, a chart or SmartArt says. Nothing for any other element.
    pub fn figure(&self, node: Node<'_, '_>, contents: &mut Contents) -> Read<Vec<Passage>> {
        let target = self.relation(node).map(|relation| &relation.target).filter(|part| self.package.has(part));
        Ok(match (name(node), target) {
            ("pic" | "imagedata", _) => {
                contents.count(PICTURES, 1);
                let outer = node.ancestors().find_map(|outer| below(outer, &["docPr"]));
                let about = all(node, "cNvPr").chain(outer).find_map(|own| attribute(own, "descr")).unwrap_or_default();
                let about = about.lines().next().filter(|line| !line.is_empty()).map(|line| format!(": {line}"));
                vec![Passage::Paragraph { text: format!("[picture{}]", about.unwrap_or_default()) }]
            }
            ("OLEObject" | "oleObj" | "altChunk" | "contentPart", _) => {
                contents.count(OBJECTS, 1);
                let kind = attribute(node, "ProgID").or(attribute(node, "progId")).unwrap_or("object");
                vec![Passage::Paragraph { text: format!("[embedded {kind}, not read]") }]
            }
            ("chart", Some(part)) => {
                contents.count("chart|charts", 1);
                self.package.read(part, |root| chart(root, contents))?
            }
            ("relIds", _) => {
                contents.count("SmartArt|SmartArts", 1);
                let data =
                    attribute(node, "dm").and_then(|id| self.relations.iter().find(|relation| relation.id == id));
                let text = data
                    .map(|data| self.package.read(&data.target, |root| all_words(root, "; ", contents)))
                    .transpose()?;
                labelled("SmartArt", &text.unwrap_or_default()).into_iter().collect()
            }
            _ => Vec::new(),
        })
    }
}

/// The elements that [`Part::figure`] reads.
pub(super) const FIGURES: [&str; 8] =
    ["pic", "imagedata", "OLEObject", "oleObj", "altChunk", "contentPart", "chart", "relIds"];

/// A line about it, and a row for its categories and for each series.
fn chart(root: Node<'_, '_>, contents: &mut Contents) -> Vec<Passage> {
    let kinds = root.descendants().filter_map(|node| name(node).strip_suffix("Chart").or(attribute(node, "layoutId")));
    let is_upright = all(root, "barDir").any(|direction| attribute(direction, "val") == Some("col"));
    let kinds: Vec<_> = kinds.map(|kind| if kind == "bar" && is_upright { "column" } else { kind }).collect();
    let mut titles: Vec<_> =
        all(root, "title").map(|title| all_words(title, " ", contents) + &points(title).join(" ")).collect();
    titles.retain(|title| !title.is_empty());
    let ranges: Vec<_> = all(root, "f").filter_map(|range| range.text()).collect();
    let from = (!ranges.is_empty() && below(root, &["externalData"]).is_none())
        .then(|| format!(" (from {})", ranges.join(", ")));
    let text = format!("[{} chart] {}{}", kinds.join(" and "), titles.join("; "), from.unwrap_or_default());
    let (mut rows, mut categories) = (Vec::new(), Vec::new());
    for series in all(root, "ser").chain(all(root, "data")) {
        let of = |tags: &[&str]| {
            series.children().filter(|child| tags.contains(&name(*child))).flat_map(points).collect::<Vec<_>>()
        };
        let own = of(&["cat", "xVal", "strDim"]);
        if own != categories && !own.is_empty() {
            rows.push([vec![String::new()], own.clone()].concat());
            categories = own;
        }
        rows.push([vec![of(&["tx"]).join(" ")], of(&["val", "yVal", "numDim"])].concat());
    }
    [Passage::Paragraph { text }].into_iter().chain((!rows.is_empty()).then_some(Passage::Table { rows })).collect()
}

/// In their places. Those of several levels are joined.
pub(crate) fn points(holder: Node<'_, '_>) -> Vec<String> {
    const LONGEST_GAP: u32 = 50;
    let mut found = BTreeMap::<u32, Vec<String>>::new();
    for point in
        all(holder, "pt").chain(all(holder, "v").filter(|own| own.parent().is_some_and(|outer| name(outer) != "pt")))
    {
        let text = below(point, &["v"]).unwrap_or(point).text().unwrap_or_default();
        let is_long_number = text.len() > 15 && text.contains('.');
        let rounded = text.parse().ok().filter(|_| is_long_number).map(kalfa_office::book::number_text);
        found.entry(number(point, "idx").unwrap_or(0)).or_default().insert(0, rounded.unwrap_or(text.to_owned()));
    }
    let mut points = Vec::new();
    for (index, levels) in found {
        points.resize((index as usize).min(points.len() + LONGEST_GAP as usize).max(points.len()), String::new());
        points.push(levels.join(" / "));
    }
    points
}
