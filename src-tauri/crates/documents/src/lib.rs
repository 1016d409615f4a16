//! Reads and writes documents, spreadsheets and pictures, from bytes to bytes.
//!
//! Parsers meet files from anywhere, so [`Reader`] runs them in a process of their own. This crate knows nothing of
//! folders, models or storage.

mod cells;
mod heic;
mod job;
mod limits;
mod pages;
mod picture;
mod read;
mod reader;
mod selection;
mod show;
mod text;
mod web_page;
mod worker;
mod write;

pub use job::{Difference, Made, Text};
pub use limits::{LARGEST_FILE, LONGEST_READING, MOST_READING_MEMORY};
pub use pages::{Drawn, DrawnPage, Renderer};
pub use picture::{Picture, decode_picture, on_white};
pub use read::{Kind, is_document_in_text, kind_of, passages};
pub use reader::{ReadError, Reader, Viewer};
pub use selection::Selection;
pub use show::Form;
pub use text::of as text_of_passages;
pub use web_page::WebPage;
pub use worker::{work_confined_if_asked, work_if_asked};
pub use write::{calculated, spreadsheet, word_document};
