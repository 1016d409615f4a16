//! Skills, in the open `SKILL.md` format. They are only words for the model: nothing here grants anything.

mod install;

use std::io::Read;
use std::sync::Arc;

use kalfa_folder::beneath;
use kalfa_folder::{Folder, text_of};
use kalfa_protocol::{Scope, Skill, SkillFault};
use serde::{Deserialize, Serialize};

pub(crate) use self::install::{add, remove, restore, save};
use crate::home::Home;
use crate::prompt;

/// Starts the path by which tools reach one.
pub(crate) const PREFIX: &str = "skill:";
const IN_FOLDER: &str = ".agents/skills";
const FILE: &str = "SKILL.md";
const MOST_SKILLS: usize = 500;
/// In characters, as the format has it.
const LONGEST_DESCRIPTION: usize = 1024;
/// So much of a file is read for its header.
const LARGEST_HEADER: u64 = 64 << 10;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Header {
    name: String,
    description: String,
}

/// The folder's own first. One of those hides a skill of the same name that is for all folders.
pub(crate) fn all(home: &Home, folder: Option<&Folder>) -> Vec<Skill> {
    let mut found = folder.map(|folder| listed(folder, IN_FOLDER, Scope::ThisFolder)).unwrap_or_default();
    let mut others = shared(home).map(|shared| listed(&shared, ".", Scope::AllFolders)).unwrap_or_default();
    others.retain(|skill| found.iter().all(|own| own.name != skill.name || own.fault.is_some()));
    found.append(&mut others);
    found
}

/// For `NAME` or `NAME/FILE`. Gives the folder that holds it, what paths there start with, and its path. The error is
/// advice for the model.
pub(crate) fn locate(
    home: &Home,
    folder: &Arc<Folder>,
    typed: &str,
) -> Result<(Arc<Folder>, &'static str, String), String> {
    let (name, file) =
        typed.split_once('/').filter(|(_, file)| !file.is_empty()).unwrap_or((typed.trim_end_matches('/'), FILE));
    let usable: Vec<_> = all(home, Some(folder)).into_iter().filter(|skill| skill.fault.is_none()).collect();
    let Some(skill) = usable.iter().find(|skill| skill.name == name) else {
        let names = prompt::names(&usable.into_iter().map(|skill| skill.name).collect::<Vec<_>>());
        return Err(format!("there is no such skill. There are: {}.", names.unwrap_or("none".into())));
    };
    if file.split(['/', '\\']).any(|part| part == "..") {
        return Err("that path leads out of the skill.".to_owned());
    }
    match skill.scope {
        Scope::ThisFolder => Ok((folder.clone(), "", format!("{IN_FOLDER}/{name}/{file}"))),
        Scope::AllFolders => {
            Ok((Arc::new(shared(home).ok_or("the skills can't be opened.")?), PREFIX, format!("./{name}/{file}")))
        }
    }
}

fn shared(home: &Home) -> Option<Folder> {
    Folder::open(&home.skills().ok()?).ok()
}

fn listed(folder: &Folder, top: &str, scope: Scope) -> Vec<Skill> {
    let entries = folder.locate(top).ok().and_then(|place| beneath::entries(folder.handle(), place.path()).ok());
    let folders = entries.into_iter().flatten().flatten().filter(|(_, kind)| !kind.is_file());
    let names = folders.filter_map(|(name, _)| name.into_string().ok());
    let mut names: Vec<_> = names.filter(|name| !name.starts_with('.')).take(MOST_SKILLS).collect();
    names.sort_unstable();
    let describe = |name: String| {
        let file = folder.locate(&format!("{top}/{name}/{FILE}")).and_then(|place| folder.open_file(&place));
        let (description, fault) = match file.map_err(|_| SkillFault::NoFile).and_then(header) {
            Ok(header) => (header.description, None),
            Err(fault) => (String::new(), Some(fault)),
        };
        Skill { name, description, scope, fault }
    };
    names.into_iter().map(describe).collect()
}

fn header(file: impl Read) -> Result<Header, SkillFault> {
    let mut bytes = Vec::new();
    let text = file
        .take(LARGEST_HEADER)
        .read_to_end(&mut bytes)
        .ok()
        .and_then(|_| text_of(&bytes))
        .ok_or(SkillFault::NoFile)?;
    let lines: Vec<_> = text.trim_start_matches(['\u{feff}', '\r', '\n']).lines().collect();
    let mut parts = lines.splitn(3, |line| line.trim_end() == "---");
    let (Some([]), Some(yaml), Some(_)) = (parts.next(), parts.next(), parts.next()) else {
        return Err(SkillFault::NoHeader);
    };
    let header: Header =
        serde_norway::from_str(&yaml.join("\n")).map_err(|error| SkillFault::BadHeader { cause: error.to_string() })?;
    let description: String = header.description.trim().chars().take(LONGEST_DESCRIPTION).collect();
    if description.is_empty() { Err(SkillFault::NoDescription) } else { Ok(Header { description, ..header }) }
}
