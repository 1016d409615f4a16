use std::io;

/// Why a file can't be used. Callers word it for a model or a person.
#[derive(Debug)]
pub enum FileError {
    Outside,
    /// It belongs to a git repository's own data.
    GitData,
    NotFound,
    IsFolder,
    NotFolder,
    /// A pipe, socket or device.
    Special,
    Binary,
    ReadOnly,
    TooLarge,
    /// Its path has too many folders, or too many bytes.
    TooDeep,
    /// It would be replaced unseen.
    NeverRead,
    /// It is no longer what the caller last saw.
    Changed,
    /// Its bytes aren't valid in its encoding, so rewriting it would alter them.
    Undecodable {
        encoding: &'static str,
    },
    Unencodable {
        encoding: &'static str,
        character: char,
    },
    /// `closest` holds the numbered lines that look most like the text.
    NoMatch {
        closest: Vec<(u64, String)>,
    },
    /// The first few matches start on `lines`.
    ManyMatches {
        count: usize,
        lines: Vec<u64>,
    },
    BadPattern(String),
    Stopped,
    Io(io::Error),
}

impl From<io::Error> for FileError {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::NotFound => Self::NotFound,
            io::ErrorKind::IsADirectory => Self::IsFolder,
            io::ErrorKind::NotADirectory => Self::NotFolder,
            _ => Self::Io(error),
        }
    }
}
