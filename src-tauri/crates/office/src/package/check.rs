//! What makes Office offer to repair a file.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashSet};

use quick_xml::Reader;
use quick_xml::events::Event;

use super::{Package, TYPES, key};
use crate::Result;
use crate::xml::{attribute, children};

pub(super) fn faults(package: &Package) -> Result<BTreeSet<String>> {
    let (mut faults, parts) = (BTreeSet::new(), package.parts());
    let [named, extensions] = package.read(TYPES, |types| {
        [("Override", "PartName"), ("Default", "Extension")]
            .map(|(tag, by)| children(types, tag).filter_map(|entry| attribute(entry, by)).map(key).collect::<Vec<_>>())
    })?;
    let mut declared = HashSet::new();
    for name in named.iter().chain(&extensions) {
        if !declared.insert(name.as_str()) {
            faults.insert(format!("{name} has two content types"));
        }
    }
    faults.extend(named.iter().filter(|name| !package.has(name)).map(|name| format!("{name} is declared but missing")));
    for part in parts.iter().filter(|part| *part != TYPES) {
        let own = key(part);
        if !declared.contains(&*own) && !declared.contains(own.rsplit('.').next().unwrap_or_default()) {
            faults.insert(format!("{part} has no content type"));
        }
    }
    for part in parts.iter().map(String::as_str).chain([""]) {
        let mut ids = HashSet::new();
        for relation in package.relations(part)? {
            if !relation.is_outside && !package.has(&relation.target) {
                faults.insert(format!("a link leads to the missing {}", relation.target));
            }
            if !ids.insert(relation.id) {
                faults.insert(format!("{part} has two links of one id"));
            }
        }
        // Parts that kept their bytes are looked into only to learn what was wrong before.
        let is_new = package.changes.contains_key(&key(part)) || !package.is_changed();
        if is_new && part.ends_with(".xml") {
            faults.extend(markup_fault(&text_of(package, part)?, &ids).map(|fault| format!("{part} {fault}")));
        }
    }
    Ok(faults)
}

/// A sheet that was just written is too large to copy.
fn text_of<'a>(package: &'a Package, part: &str) -> Result<Cow<'a, str>> {
    match package.changes.get(&key(part)).and_then(|change| str::from_utf8(&change.as_ref()?.1).ok()) {
        Some(text) => Ok(text.into()),
        None => package.text(part).map(Cow::Owned),
    }
}

/// It streams, since a sheet can be large.
fn markup_fault(text: &str, ids: &HashSet<String>) -> Option<&'static str> {
    let (mut reader, mut depth) = (Reader::from_str(text), 0);
    loop {
        let tag = match reader.read_event() {
            Ok(Event::Start(tag)) => {
                depth += 1;
                tag
            }
            Ok(Event::Empty(tag)) => tag,
            Ok(Event::End(_)) => {
                depth -= 1;
                continue;
            }
            Ok(Event::Eof) if depth == 0 => return None,
            Ok(Event::Eof) | Err(_) => return Some("is not well-formed"),
            Ok(_) => continue,
        };
        if tag.attributes_raw().contains("r:") {
            let mut links = tag.attributes().flatten().filter(|attribute| attribute.key.as_ref().starts_with("r:"));
            if links.any(|link| !link.value.is_empty() && !ids.contains(&*link.value)) {
                return Some("uses a link that it doesn't have");
            }
        }
    }
}
