//! Opens Office files, and changes only what is asked in them. Every other part of a package keeps its bytes.
//!
//! It works from bytes to bytes, in the calling process, and knows nothing of folders, scripts or models.

pub mod book;
mod deck;
mod deck_printing;
mod package;
mod patch;
mod phrase;
mod word;
pub mod xml;

pub use deck::Deck;
pub use deck_printing::for_printing as deck_for_printing;
pub use package::{Package, Relation, mend};
pub use word::{Author, Side, Word, for_printing as document_for_printing};

pub const MOST_UNPACKED: u64 = 1_000_000_000;
pub const MOST_CELLS: u64 = 5_000_000;

/// All but a refusal read on from the file's name.
#[derive(Debug, thiserror::Error)]
pub enum Fault {
    #[error("is damaged or incomplete ({0})")]
    Damaged(String),
    #[error("is encrypted with a password. Ask the person to save a copy without one")]
    Password,
    #[error("is over the limit of {} MB when unpacked", MOST_UNPACKED / 1_000_000)]
    TooLargeUnpacked,
    #[error("is over the limit of {MOST_CELLS} cells")]
    TooManyCells,
    /// With the kind that was wanted.
    #[error("is not {0} file. read_file may read it; to change it, ask the person to save it as one")]
    OtherKind(&'static str),
    /// What was asked can't be done, or not safely.
    #[error("{0}")]
    Refused(String),
}

pub type Result<T> = std::result::Result<T, Fault>;

fn damaged(cause: impl std::fmt::Display) -> Fault {
    Fault::Damaged(cause.to_string().chars().take(200).collect())
}

macro_rules! refuse {
    ($($words:tt)*) => {
        return Err($crate::Fault::Refused(format!($($words)*)))
    };
}
use refuse;
