//! The person's standing instructions. They are only ever words for the model: nothing here grants anything.

use std::io::Read;

use kalfa_folder::{FileError, Folder, text_of};
use kalfa_protocol::{Failure, Problem};

const FILE: &str = "AGENTS.md";
/// In characters. They are sent with every step.
const LONGEST: usize = 32_000;
const LARGEST_FILE: u64 = 4 << 20;

pub(crate) fn for_model(for_all: &str, folder: &Folder) -> String {
    let own = match read(folder) {
        Ok(text) => match text.char_indices().nth(LONGEST) {
            Some((end, _)) => format!("{}\n[Kalfa] {FILE} goes on. Read the rest with read_file first.", &text[..end]),
            None => text,
        },
        Err(_) => format!("[Kalfa] {FILE} is there, but can't be read as text. Tell the person."),
    };
    let parts = [("all folders", for_all), (&format!("this folder, from {FILE}"), &own)];
    let parts = parts.iter().filter(|(_, text)| !text.trim().is_empty());
    let text: String =
        parts.map(|(scope, text)| format!("\n\nThe person's instructions for {scope}:\n{}", text.trim())).collect();
    // Said, because an earlier task may have had some.
    if text.is_empty() { " There are no standing instructions.".to_owned() } else { text }
}

/// Empty if there is no such file.
pub(crate) fn read(folder: &Folder) -> Result<String, Failure> {
    let read = || {
        let mut bytes = Vec::new();
        folder.open_file(&folder.locate(FILE)?)?.take(LARGEST_FILE).read_to_end(&mut bytes)?;
        text_of(&bytes).ok_or(FileError::Binary)
    };
    match read() {
        Err(FileError::NotFound) => Ok(String::new()),
        other => other.map_err(|error| Problem::FileUnreadable { path: FILE.into() }.because(format!("{error:?}"))),
    }
}

/// Keeps the file's encoding and line ends. `seen` is the text that it must still have.
pub(crate) fn save(folder: &Folder, text: &str, seen: &str) -> Result<(), Failure> {
    if read(folder)? != seen {
        return Err(Problem::ChangedMeanwhile { path: FILE.into() }.into());
    }
    let saved = folder.locate(FILE).and_then(|place| folder.write(&place, text, None));
    saved.map(drop).map_err(|error| Problem::NotSaved { path: FILE.into() }.because(format!("{error:?}")))
}

pub(crate) fn check(text: &str) -> Result<(), Problem> {
    text.chars().nth(LONGEST).map_or(Ok(()), |_| Err(Problem::InstructionsTooLong { limit: LONGEST as u32 }))
}
