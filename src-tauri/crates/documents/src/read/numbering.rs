//! Word stores no list's numbers, only rules for them. Contracts refer to those numbers, so they are worked out.

use std::collections::HashMap;

use kalfa_office::xml::{Node, attribute, children, value};

const LEVELS: usize = 9;
const LONGEST_MARKER: usize = 80;
pub(super) const BULLET: &str = "•";

#[derive(Clone, Default)]
struct Level {
    format: String,
    /// Such as `%1.%2)`.
    pattern: String,
    start: u32,
}

struct List {
    /// Lists with the same rules count on together.
    rules: String,
    /// Used up by the first item at that level.
    restarts: HashMap<usize, u32>,
}

#[derive(Default)]
pub(super) struct Numbering {
    rules: HashMap<String, Vec<Level>>,
    lists: HashMap<String, List>,
    counts: HashMap<String, [Option<u32>; LEVELS]>,
}

impl Numbering {
    pub fn read(root: Node<'_, '_>) -> Self {
        let level = |level: Node<'_, '_>| Level {
            format: value(level, &["numFmt"]).unwrap_or("decimal").to_owned(),
            pattern: value(level, &["lvlText"]).unwrap_or_default().chars().take(LONGEST_MARKER).collect(),
            start: value(level, &["start"]).and_then(|start| start.parse().ok()).unwrap_or(1),
        };
        let rules = children(root, "abstractNum").filter_map(|rules| {
            Some((attribute(rules, "abstractNumId")?.to_owned(), children(rules, "lvl").map(level).collect()))
        });
        let restart = |node: Node<'_, '_>| {
            Some((attribute(node, "ilvl")?.parse().ok()?, value(node, &["startOverride"])?.parse().ok()?))
        };
        let lists = children(root, "num").filter_map(|list| {
            let rules = value(list, &["abstractNumId"])?.to_owned();
            let restarts = children(list, "lvlOverride").filter_map(restart).collect();
            Some((attribute(list, "numId")?.to_owned(), List { rules, restarts }))
        });
        Self { rules: rules.collect(), lists: lists.collect(), counts: HashMap::new() }
    }

    /// The next item's marker. `None` if it has none.
    pub fn next(&mut self, list: &str, depth: usize) -> Option<String> {
        let list = self.lists.get_mut(list)?;
        let levels = self.rules.get(&list.rules)?;
        let level = levels.get(depth).filter(|level| depth < LEVELS && level.format != "none")?;
        if level.format == "bullet" {
            return Some(BULLET.to_owned());
        }
        let counts = self.counts.entry(list.rules.clone()).or_default();
        let next = counts[depth].map_or(level.start, |count| count.saturating_add(1));
        counts[depth] = Some(list.restarts.remove(&depth).unwrap_or(next));
        counts[depth + 1..].fill(None);
        // A level that was skipped has had its first item.
        counts.iter_mut().zip(levels).take(depth).for_each(|(count, level)| *count = count.or(Some(level.start)));
        let marker = (0..=depth).fold(level.pattern.clone(), |marker, at| {
            marker
                .replace(&format!("%{}", at + 1), &spelled(counts[at].unwrap_or(levels[at].start), &levels[at].format))
        });
        Some(marker).filter(|marker| !marker.is_empty())
    }
}

fn spelled(number: u32, format: &str) -> String {
    let text = match (format, number) {
        ("lowerLetter" | "upperLetter", 1..=260) => {
            char::from(b'a' + ((number - 1) % 26) as u8).to_string().repeat(number.div_ceil(26) as usize)
        }
        ("lowerRoman" | "upperRoman", 1..=99) => {
            let units = ["", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"];
            let tens = ["", "x", "xx", "xxx", "xl", "l", "lx", "lxx", "lxxx", "xc"];
            [tens[number as usize / 10], units[number as usize % 10]].concat()
        }
        _ => number.to_string(),
    };
    if format.starts_with("upper") { text.to_uppercase() } else { text }
}
