//! What a paragraph or a run takes over from its style.

use std::collections::HashMap;

use kalfa_office::xml::{Node, attribute, below, children, value};

use crate::read::marks::Marks;

/// Styles can be based on each other in a circle.
const DEEPEST_STYLE: usize = 20;

#[derive(Default)]
pub(super) struct Styles(HashMap<String, Settings>);

/// What a style, a paragraph or a run says of itself.
struct Settings {
    based_on: Option<String>,
    level: Option<u8>,
    list: Option<String>,
    depth: Option<u8>,
    is_struck: Option<bool>,
    is_hidden: Option<bool>,
    height: Option<String>,
}

pub(super) struct Look {
    /// From 1. Beyond 9 it is no heading.
    pub level: Option<u8>,
    pub list: Option<String>,
    pub depth: Option<u8>,
    pub marks: Marks,
}

impl Settings {
    fn of(node: Node<'_, '_>) -> Self {
        let number = |path| value(node, path).and_then(|number| number.parse::<u8>().ok());
        let switch =
            |tag| below(node, &["rPr", tag]).map(|own| !matches!(attribute(own, "val"), Some("0" | "false" | "off")));
        let style = value(node, &["pPr", "pStyle"]).or(value(node, &["rPr", "rStyle"]));
        // A style's id is in the writer's language, but its name is always English.
        let by_name = match value(node, &["name"]).or(style).map(str::to_lowercase).as_deref() {
            Some("title") => Some(1),
            other => other.and_then(|name| name.strip_prefix("heading")?.trim().parse().ok()),
        };
        Self {
            based_on: style.or(value(node, &["basedOn"])).map(str::to_owned),
            level: number(&["pPr", "outlineLvl"]).map(|level| level.saturating_add(1)).or(by_name),
            list: value(node, &["pPr", "numPr", "numId"]).map(str::to_owned),
            depth: number(&["pPr", "numPr", "ilvl"]),
            is_struck: switch("strike").max(switch("dstrike")),
            is_hidden: switch("vanish"),
            height: value(node, &["rPr", "vertAlign"]).map(str::to_owned),
        }
    }
}

impl Styles {
    pub fn read(root: Node<'_, '_>) -> Self {
        let entry = |style| Some((attribute(style, "styleId")?.to_owned(), Settings::of(style)));
        Self(children(root, "style").filter_map(entry).collect())
    }

    fn chain<'a>(&'a self, own: &'a Settings) -> impl Iterator<Item = &'a Settings> + Clone {
        std::iter::successors(Some(own), |settings| self.0.get(settings.based_on.as_ref()?)).take(DEEPEST_STYLE)
    }

    pub fn of_paragraph(&self, node: Node<'_, '_>) -> Look {
        let own = Settings::of(node);
        let chain = self.chain(&own);
        Look {
            level: chain.clone().find_map(|settings| settings.level),
            list: chain.clone().find_map(|settings| settings.list.clone()),
            depth: chain.clone().find_map(|settings| settings.depth),
            marks: self.marks(node, Marks::default()),
        }
    }

    pub fn marks(&self, node: Node<'_, '_>, outer: Marks) -> Marks {
        let own = Settings::of(node);
        let chain = self.chain(&own);
        let height = chain.clone().find_map(|settings| settings.height.as_deref());
        Marks {
            is_struck: chain.clone().find_map(|settings| settings.is_struck).unwrap_or(outer.is_struck),
            is_hidden: chain.clone().find_map(|settings| settings.is_hidden).unwrap_or(outer.is_hidden),
            is_raised: height.map_or(outer.is_raised, |height| height == "superscript"),
            is_lowered: height.map_or(outer.is_lowered, |height| height == "subscript"),
            ..outer
        }
    }
}
