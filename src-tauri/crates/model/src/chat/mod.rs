//! The Chat Completions protocol, as OpenRouter, OpenAI and their many relatives speak it.

mod calls;
mod decode;
mod encode;

pub(crate) use decode::ChatDecoder;
pub(crate) use encode::body;
