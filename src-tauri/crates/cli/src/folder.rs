//! Finds an earlier conversation's folder, and asks where that can't be told.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use kalfa_engine::Engine;
use kalfa_protocol::{Failure, Problem};

use crate::terminal;

/// `named` is the folder that the person gave, and `is_same` their word that it is the conversation's.
pub fn of(engine: &Engine, conversation: &str, named: Option<&Path>, is_same: bool) -> Result<PathBuf, Failure> {
    let failure = match engine.locate_folder(conversation, named) {
        Ok(path) => return Ok(path),
        Err(failure) => failure,
    };
    let confirmed = match (&failure.problem, named) {
        (Problem::FolderUnsure { path }, _) if is_same || confirms(path) => Path::new(path),
        (Problem::WrongFolder { .. }, Some(named)) if is_same => named,
        _ => return Err(failure),
    };
    engine.confirm_folder(conversation, confirmed)?;
    engine.locate_folder(conversation, Some(confirmed))
}

fn confirms(path: &str) -> bool {
    io::stdin().is_terminal()
        && terminal::ask(&format!(
            "{path} is not the very folder that this conversation worked in. Is it a copy of it, such as a restored backup? [y/N] "
        ))
}
