//! OpenAI's Responses protocol, with nothing stored at the provider.

mod decode;
mod encode;

pub(crate) use decode::ResponsesDecoder;
pub(crate) use encode::body;
