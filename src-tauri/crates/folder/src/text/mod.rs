//! Text files as people save them: any encoding, any line ends.

mod format;
mod lines;
mod splice;

pub(crate) use format::Format;
pub(crate) use lines::Lines;
pub(crate) use splice::{replace, with_line_ends_of};
