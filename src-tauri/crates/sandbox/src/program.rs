//! What a sandbox starts.

use std::borrow::Cow;
use std::path::Path;

#[derive(Clone, Copy, Debug)]
pub enum Program<'a> {
    /// Text for the shell.
    Shell(&'a str),
    /// A program by its absolute path, which the sandbox shows read-only. Its arguments reach it as they are.
    File { path: &'a Path, arguments: &'a [&'a str] },
}

impl<'a> Program<'a> {
    pub(crate) fn file(self) -> Option<&'a Path> {
        match self {
            Self::Shell(_) => None,
            Self::File { path, .. } => Some(path),
        }
    }

    /// Every sandbox starts a shell, which reports on its program and outlasts what that leaves running.
    pub(crate) fn as_command(self, is_powershell: bool) -> Cow<'a, str> {
        let quoted = |word: &str| match is_powershell {
            // PowerShell takes the curly ones for quotes too.
            true => format!("'{}'", word.chars().map(doubled_if_quote).collect::<String>()),
            false => format!("'{}'", word.replace('\'', r"'\''")),
        };
        match self {
            Self::Shell(text) => text.into(),
            Self::File { path, arguments } => {
                let words: Vec<_> =
                    [&*path.to_string_lossy()].iter().chain(arguments).map(|word| quoted(word)).collect();
                format!("{} {}", if is_powershell { "&" } else { "exec" }, words.join(" ")).into()
            }
        }
    }
}

fn doubled_if_quote(letter: char) -> String {
    letter.to_string().repeat(if matches!(letter, '\'' | '\u{2018}'..='\u{201b}') { 2 } else { 1 })
}
