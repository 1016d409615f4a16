//! A file, or the difference between two, as the window's stage shows it.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{DiffLine, FileView, Grid, GridRow, LineKind, Spot};

#[derive(Clone, Debug, PartialEq, Eq, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Source {
    /// In the open folder.
    File { path: String },
    /// Undo's copy, from before or after one of a task's changes.
    Copy { path: String, task: String, change: i64, is_after: bool },
    /// What the call that waits for an answer would write.
    Proposed { path: String, conversation: String },
}

impl Source {
    pub fn path(&self) -> &str {
        let (Self::File { path } | Self::Copy { path, .. } | Self::Proposed { path, .. }) = self;
        path
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize, TS)]
pub struct Showing {
    pub source: Source,
    /// With it, the differences are shown.
    pub before: Option<Source>,
    /// The content is read once for each of these.
    pub version: String,
}

/// Each is answered by the [`Shown`] of the same name.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Part {
    /// Unless `is_whole`, a large grid gives only its start, which is quick.
    Outline {
        is_whole: bool,
    },
    /// From 1. `side` is the longer one, in pixels.
    Page {
        number: u32,
        side: u32,
    },
    /// By their positions, from 0.
    Rows {
        sheet: u32,
        first: u32,
        count: u32,
    },
    Find {
        words: String,
    },
    Thumbnail,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Shown {
    Outline {
        exhibit: Exhibit,
    },
    Page {
        data_url: String,
        lines: Vec<PageText>,
    },
    Rows {
        rows: Vec<GridRow>,
    },
    /// The first matches, of pages or of a grid.
    Find {
        on_pages: Vec<PageMatch>,
        in_cells: Vec<Spot>,
        has_more: bool,
    },
    /// A picture, or else the first cells or lines.
    Thumbnail {
        data_url: Option<String>,
        rows: Vec<Vec<String>>,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Exhibit {
    /// `sizes` are in points. With `has_gaps`, the layout lacks some of the file.
    Pages {
        kind: PagesKind,
        sizes: Vec<(f32, f32)>,
        has_gaps: bool,
    },
    Grid {
        grid: Grid,
    },
    Mail {
        mail: Mail,
    },
    /// `pixels` are its own width and height. It may be shown with fewer.
    Picture {
        data_url: String,
        size: u64,
        pixels: Option<(u32, u32)>,
    },
    /// Text, or a document that has no layout.
    Plain {
        view: FileView,
    },
    /// The paragraphs that differ, whole, with their neighbours.
    Paragraphs {
        paragraphs: Vec<MarkedParagraph>,
        omitted: u64,
        is_tracked: bool,
        new_comments: Vec<String>,
    },
    /// The numbers of the pages that differ, before and after.
    PagePairs {
        kind: PagesKind,
        pairs: Vec<(Option<u32>, Option<u32>)>,
    },
    Lines {
        lines: Vec<DiffLine>,
        omitted: u64,
    },
    /// The two can only be looked at side by side.
    Sides,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum PagesKind {
    Pdf,
    Document,
    Deck,
}

/// Left, top, width and height, in points.
pub type Frame = [f32; 4];

/// A stretch of a line, so that it can be selected.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct PageText {
    pub text: String,
    pub frame: Frame,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct PageMatch {
    pub page: u32,
    /// One for each line that it is on.
    pub frames: Vec<Frame>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Mail {
    /// By their English names.
    pub headers: Vec<(String, String)>,
    pub body: String,
    /// Names and sizes.
    pub attachments: Vec<(String, u64)>,
}

/// One without parts stands for paragraphs that didn't change.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct MarkedParagraph {
    pub parts: Vec<(LineKind, String)>,
}
