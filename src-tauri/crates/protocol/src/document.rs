use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// A piece of a document, without its looks.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Passage {
    Heading {
        level: u8,
        text: String,
    },
    Paragraph {
        text: String,
    },
    /// Of a list. `depth` counts from 0.
    Item {
        depth: u8,
        marker: String,
        text: String,
    },
    Table {
        rows: Vec<Vec<String>>,
    },
    /// Starts a PDF's page. A `scan` is one of which no text can be had.
    Page {
        number: u32,
        scan: bool,
    },
    Slide {
        number: u32,
    },
    /// The cells that hold something, row by row.
    Sheet {
        name: String,
        hidden: bool,
        cells: Vec<Cell>,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Cell {
    /// From 0, as is `column`.
    pub row: u32,
    pub column: u32,
    /// Empty for a formula that no program has calculated yet.
    pub text: String,
    pub is_number: bool,
    pub formula: Option<String>,
}

/// A side is `None` where the cell was empty.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct CellChange {
    pub sheet: String,
    pub address: String,
    pub before: Option<String>,
    pub after: Option<String>,
}

/// Why a document or a picture can't be read. The text here completes a sentence that starts with its name.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS, thiserror::Error)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Unreadable {
    #[error("is damaged or incomplete ({cause})")]
    Damaged { cause: String },
    #[error("is protected by a password")]
    Password,
    #[error("is over the limit of {most} {measure}")]
    TooLarge { measure: Measure, most: u64 },
    /// `format` is its usual extension.
    #[error("is a .{format} file, a kind that Kalfa can't read")]
    Format { format: String },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS, thiserror::Error)]
#[serde(rename_all = "snake_case")]
pub enum Measure {
    #[error("MB")]
    Megabytes,
    #[error("MB when unpacked")]
    UnpackedMegabytes,
    #[error("pages")]
    Pages,
    #[error("cells")]
    Cells,
    #[error("megapixels")]
    Megapixels,
    #[error("seconds of reading")]
    Seconds,
    #[error("MB of memory for reading")]
    MegabytesOfMemory,
}

/// A picture or some pages of a PDF, as a model gets them. The bytes are kept beside the log.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Media {
    pub hash: String,
    pub mime: String,
    pub size: u64,
    /// A picture counts as one.
    pub pages: u32,
    /// Of a picture.
    pub pixels: Option<u32>,
}

impl Media {
    pub const PDF: &str = "application/pdf";

    pub fn is_pdf(&self) -> bool {
        self.mime == Self::PDF
    }
}

/// A file that goes with the person's words.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Attachment {
    /// A path in the folder, or for a copy only its name.
    pub path: String,
    /// Names the copy of a file from outside the folder.
    pub copy: Option<String>,
    pub is_picture: bool,
}
