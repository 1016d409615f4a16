//! Says what went wrong with a file, and what the model can try instead.

use std::io::ErrorKind;

use kalfa_folder::{DEEPEST_PATH, FileError, LARGEST_EDITABLE, LONGEST_PATH};
use kalfa_protocol::{CallResult, Outcome};

use crate::prompt::CALL_INTERRUPTED;

pub(crate) fn advice(path: &str, error: FileError) -> CallResult {
    let path = if path.is_empty() { "." } else { path };
    let text = match error {
        FileError::Stopped => return CallResult::error(Outcome::Interrupted, CALL_INTERRUPTED),
        FileError::Outside => format!(
            "{path} is outside the folder, or a link that leads out of it. Use a path inside the folder, or ask the person to copy the file in."
        ),
        FileError::GitData => {
            format!("{path} is part of git's own data, which is read-only. Change the working files instead.")
        }
        FileError::NotFound => format!("{path} doesn't exist. Use list_files or search_files to find the right name."),
        FileError::IsFolder => format!("{path} is a folder. Use list_files to see what is in it, and name a file."),
        FileError::NotFolder => {
            format!("{path} is a file, or has one where a folder should be. Use read_file for a file.")
        }
        FileError::Special => format!("{path} is a pipe, socket or device. Leave it alone and use regular files."),
        FileError::Binary => format!(
            "{path} is not a text file (or is UTF-16 without a byte order mark), so this tool neither reads nor changes it. If it should be a picture or a document, it may be damaged. run_script changes Office files and PDFs (help:xlsx, help:word, help:slides, help:pdf), reads bytes and unpacks a zip."
        ),
        FileError::ReadOnly => {
            format!("{path} is marked read-only. Write to a new file, or ask the person whether it may be changed.")
        }
        FileError::TooLarge => {
            format!(
                "{path} is or would be over {} MiB, too large for this tool. Use run_script.",
                LARGEST_EDITABLE >> 20
            )
        }
        FileError::TooDeep => {
            format!("that path is over the limit of {DEEPEST_PATH} folders or {LONGEST_PATH} bytes. Use a shorter one.")
        }
        FileError::NeverRead => format!(
            "{path} already exists, and you haven't read it. Nothing was written. Use read_file first, or another name."
        ),
        FileError::Changed => {
            format!("{path} has changed since you last read it. Use read_file again, then redo your change.")
        }
        FileError::Undecodable { encoding } => {
            format!(
                "{path} has bytes that are not valid {encoding}, which a rewrite would damage. Write to a new file."
            )
        }
        FileError::Unencodable { encoding, character } => format!(
            "{path} is saved as {encoding}, which can't hold \"{character}\". Nothing was written. Use another character, or ask the person whether to convert the file to UTF-8."
        ),
        FileError::NoMatch { closest } if closest.is_empty() => {
            format!("old_text is not in {path}. Use read_file, and copy the text exactly, without the line numbers.")
        }
        FileError::NoMatch { closest } => format!(
            "old_text is not in {path}. Copy it exactly, with the same spaces, tabs and quotes. The closest lines are:\n{}",
            super::read_file::numbered(&closest)
        ),
        FileError::ManyMatches { count, lines } => format!(
            "old_text is in {path} {count} times (lines {lines:?}). Nothing was written. Add surrounding text to make it unique, or set replace_all."
        ),
        FileError::BadPattern(reason) => {
            format!(
                "the pattern or glob is not valid. There is no look-around or back-reference. Put \\ before a symbol that is meant literally.\n{reason}"
            )
        }
        FileError::Io(error) if matches!(error.kind(), ErrorKind::StorageFull | ErrorKind::QuotaExceeded) => {
            format!("the disk is full, so {path} was left as it was. Tell the person to free some space.")
        }
        FileError::Io(error) => format!("{path} can't be used: {error}. Try another path, or tell the person."),
    };
    CallResult::error(Outcome::Failed, text)
}
