//! How parts lead to each other. The empty name stands for the package itself.

use std::collections::BTreeSet;

use super::{DECLARATION, Package};
use crate::Result;
use crate::xml::{Node, attribute, escaped, prefix, prefixed};

const USUAL_SPACE: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
const EMPTY_LIST: &str = r#"<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships"/>"#;

#[derive(Clone)]
pub struct Relation {
    pub id: String,
    /// The last word of its type.
    pub kind: String,
    /// A part's full name, or an address outside the package.
    pub target: String,
    pub is_outside: bool,
}

pub(super) fn list_of(part: &str) -> String {
    let folder = folder_of(part);
    format!("{folder}_rels/{}.rels", &part[folder.len()..])
}

fn folder_of(part: &str) -> &str {
    &part[..part.rfind('/').map_or(0, |slash| slash + 1)]
}

impl Package {
    pub fn relations(&self, part: &str) -> Result<Vec<Relation>> {
        if !self.has(&list_of(part)) {
            return Ok(Vec::new());
        }
        let relation = |node: Node<'_, '_>| {
            let written = node.attribute("Target")?;
            let is_outside = node.attribute("TargetMode") == Some("External") || written.starts_with('#');
            let path = resolve(folder_of(part), written);
            let inside = self.own_name(&path).or_else(|| self.own_name(&path.replace("%20", " "))).unwrap_or(&path);
            Some(Relation {
                id: node.attribute("Id")?.to_owned(),
                kind: node.attribute("Type")?.rsplit('/').next()?.to_owned(),
                target: if is_outside { written } else { inside }.to_owned(),
                is_outside,
            })
        };
        self.read(&list_of(part), |root| root.children().filter_map(relation).collect())
    }

    /// Only parts that are there.
    pub fn related(&self, part: &str, kind: &str) -> Result<Vec<String>> {
        let found = self.relations(part)?.into_iter().filter(|relation| relation.kind == kind && !relation.is_outside);
        Ok(found.map(|relation| relation.target).filter(|target| self.has(target)).collect())
    }

    /// The namespace of `r:id`, which Strict files spell otherwise.
    pub(crate) fn relation_space(&self) -> Result<String> {
        self.read(&list_of(""), |root| {
            let mut types = root.children().filter_map(|relation| attribute(relation, "Type"));
            types.find_map(|kind| kind.strip_suffix("/officeDocument")).unwrap_or(USUAL_SPACE).to_owned()
        })
    }

    /// Gives the attributes by which an element of `part` uses the new relationship.
    pub(crate) fn relate(&mut self, part: &str, kind: &str, target: &str) -> Result<String> {
        let (list, space, taken) = (list_of(part), self.relation_space()?, self.relations(part)?);
        let mut ids = (taken.len() + 1..).map(|number| format!("rId{number}"));
        let id = ids.find(|id| taken.iter().all(|other| other.id != *id)).unwrap_or_default();
        if !self.has(&list) {
            self.set(&list, [DECLARATION, EMPTY_LIST].concat());
            self.declare_list(&list)?;
        }
        let target = escaped(&relative(folder_of(part), target));
        let entry = format!(r#"<Relationship Id="{id}" Type="{space}/{kind}" Target="{target}"/>"#);
        self.edit(&list, |root, patch| {
            patch.append(root, &prefixed(prefix(root), &entry));
            Ok(format!(r#"xmlns:r="{space}" r:id="{id}""#))
        })
    }

    /// Some writers declare each list by its name, and none by its extension.
    fn declare_list(&mut self, list: &str) -> Result<()> {
        match self.content_type(list)? {
            Some(_) => Ok(()),
            None => self.declare(list, Some("application/vnd.openxmlformats-package.relationships+xml")),
        }
    }

    /// Gives `copy`, which lies in the same folder, the relationships of `part`.
    pub(crate) fn copy_relations(&mut self, part: &str, copy: &str) -> Result<()> {
        if self.has(&list_of(part)) {
            self.set(&list_of(copy), self.bytes(&list_of(part))?);
            self.declare_list(&list_of(copy))?;
        }
        Ok(())
    }

    /// Without a target, the relationship goes.
    pub(crate) fn redirect(&mut self, part: &str, id: &str, target: Option<&str>) -> Result<()> {
        self.edit(&list_of(part), |root, patch| {
            for relation in root.children().filter(|relation| relation.attribute("Id") == Some(id)) {
                match target {
                    Some(target) => patch.set(relation, "Target", relative(folder_of(part), target)),
                    None => patch.remove(relation),
                }
            }
            Ok(())
        })
    }

    /// Also removes the parts to which only this relationship led.
    pub(crate) fn unrelate(&mut self, part: &str, id: &str) -> Result<()> {
        let reached = self.reachable()?;
        self.redirect(part, id, None)?;
        reached.difference(&self.reachable()?).try_for_each(|orphan| self.remove(orphan))
    }

    fn reachable(&self) -> Result<BTreeSet<String>> {
        let (mut reached, mut pending) = (BTreeSet::new(), vec![String::new()]);
        while let Some(part) = pending.pop() {
            let inside = self.relations(&part)?.into_iter().filter(|relation| !relation.is_outside);
            pending.extend(inside.map(|relation| relation.target).filter(|target| reached.insert(target.clone())));
        }
        Ok(reached)
    }
}

fn resolve(folder: &str, target: &str) -> String {
    let mut names = Vec::new();
    for name in if target.starts_with('/') { "" } else { folder }.split('/').chain(target.split(['/', '\\'])) {
        match name {
            "" | "." => {}
            ".." => drop(names.pop()),
            _ => names.push(name),
        }
    }
    names.join("/")
}

fn relative(folder: &str, target: &str) -> String {
    match target.strip_prefix(folder) {
        Some(rest) => rest.to_owned(),
        None => format!("../{}", relative(folder_of(folder.trim_end_matches('/')), target)),
    }
}
