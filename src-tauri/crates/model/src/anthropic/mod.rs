//! Anthropic's Messages protocol.

mod decode;
mod encode;

pub(crate) use decode::MessagesDecoder;
pub(crate) use encode::body;

pub(crate) const VERSION: &str = "2026-10-21";
