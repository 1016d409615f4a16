//! Makes files that Word and Excel open. An error says what to change in the input.

mod sheet;
mod word;
mod word_styles;

pub use sheet::{calculated, spreadsheet};
pub use word::word_document;
