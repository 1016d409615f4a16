use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::Scope;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
pub struct Skill {
    /// That of its folder.
    pub name: String,
    pub description: String,
    pub scope: Scope,
    /// With one, the model isn't told of it.
    pub fault: Option<SkillFault>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS, thiserror::Error)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum SkillFault {
    #[error("it has no SKILL.md that can be read as text")]
    NoFile,
    #[error("its SKILL.md doesn't start with a part between two lines of ---")]
    NoHeader,
    #[error("the top of its SKILL.md is not valid YAML: {cause}")]
    BadHeader { cause: String },
    #[error("its SKILL.md has no description")]
    NoDescription,
    #[error("its name is not one that a folder can have")]
    BadName,
    #[error("it has more than {files} files or {megabytes} MB")]
    TooLarge { files: u32, megabytes: u32 },
}

/// A skill that is not yet saved.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct SkillDraft {
    pub name: String,
    pub description: String,
    /// Markdown.
    pub instructions: String,
}
