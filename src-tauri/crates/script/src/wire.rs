//! What the engine and the worker say to each other. A message is JSON and then bytes, each after its length.

use std::io::{self, Read, Write};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// The worker's first argument for running a script.
/// The limit of memory follows it, in bytes. The engine's first message is an empty [`Reply`], with the code.
pub const ARGUMENT: &str = "--run-script";

#[derive(Debug, Serialize, Deserialize)]
#[serde(tag = "op", rename_all = "snake_case")]
pub enum Request {
    /// Gets a [`Reply`].
    File(FileRequest),
    /// Its bytes are what the script printed.
    Print,
    /// Something that the model must hear of, whether the script asks or not.
    Note {
        text: String,
    },
    Ended {
        error: Option<String>,
    },
    /// It ended well, and the worker would take another.
    Done,
    OutOfMemory,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(tag = "act", rename_all = "snake_case")]
pub enum FileRequest {
    /// Without `most`, all of the file.
    Read {
        path: String,
        from: Option<u64>,
        most: Option<u64>,
    },
    /// Its bytes are the content. `modified` is in milliseconds since 1970.
    Write {
        path: String,
        is_text: bool,
        appends: bool,
        only_new: bool,
        modified: Option<u64>,
    },
    /// Gives [`Stat`].
    Stat {
        path: String,
        follows_link: bool,
    },
    /// Gives [`Found`] for each entry.
    List {
        path: String,
    },
    /// As `List`, with whole paths.
    Glob {
        pattern: String,
    },
    MakeFolder {
        path: String,
    },
    Rename {
        from: String,
        to: String,
    },
    Copy {
        from: String,
        to: String,
    },
    Remove {
        path: String,
        is_recursive: bool,
    },
}

pub type Reply = Result<Value, Fault>;

/// An error that the script can catch.
#[derive(Debug, Serialize, Deserialize)]
pub struct Fault {
    /// Node's name for it, such as `ENOENT`.
    pub code: Option<String>,
    pub message: String,
}

impl<E: std::fmt::Display> From<E> for Fault {
    fn from(error: E) -> Self {
        Self { code: None, message: error.to_string() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    File,
    Folder,
    Link,
    Special,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Found {
    pub path: String,
    pub kind: Kind,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Stat {
    /// As it is spelled in the folder.
    pub path: String,
    pub kind: Kind,
    pub size: u64,
    /// In milliseconds since 1970, as is `created`.
    pub modified: u64,
    pub created: u64,
}

pub fn send(pipe: &mut impl Write, message: &impl Serialize, bytes: &[u8]) -> io::Result<()> {
    for part in [&serde_json::to_vec(message)?, bytes] {
        pipe.write_all(&(part.len() as u64).to_le_bytes())?;
        pipe.write_all(part)?;
    }
    pipe.flush()
}

/// A part of more than `most` bytes is an error.
pub fn receive<T: DeserializeOwned>(pipe: &mut impl Read, most: u64) -> io::Result<(T, Vec<u8>)> {
    let mut part = || {
        let mut length = [0; 8];
        pipe.read_exact(&mut length)?;
        let length =
            Some(u64::from_le_bytes(length)).filter(|length| *length <= most).ok_or(io::ErrorKind::InvalidData)?;
        let mut bytes = vec![0; length as usize];
        pipe.read_exact(&mut bytes).map(|()| bytes)
    };
    Ok((serde_json::from_slice(&part()?)?, part()?))
}
