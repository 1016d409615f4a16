use std::collections::HashMap;

use kalfa_protocol::{Block, Effort, Media, ToolCall};
use serde_json::{Map, Value, json};

use crate::ModelInfo;

/// A request in no protocol's form. Its history must already be valid: every call answered, no blank text.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub model: &'a ModelInfo,
    pub system: &'a str,
    pub tools: &'a [ToolSpec],
    pub messages: &'a [Message],
    /// The content of the messages' media in base64, by hash.
    pub media: &'a HashMap<String, String>,
    pub output_limit: u64,
    /// The most tokens that the prompt can come to. It is charged if the provider's count never arrives.
    pub most_prompt_tokens: u64,
    pub effort: Option<Effort>,
    /// A schema for the reply's text, where the protocol and the model can take one.
    pub text_schema: Option<&'a Value>,
    /// Keeps a conversation with one of OpenRouter's providers, and so with its cache.
    pub session: &'a str,
}

impl Request<'_> {
    /// A request without tools is a summary's. Nothing follows it, so writing it to the cache would be a waste.
    pub(crate) fn is_cached(&self) -> bool {
        !self.tools.is_empty() && self.model.is_claude()
    }

    /// `part` spells one of them for the protocol, given its content.
    pub(crate) fn media_parts(&self, all: &[Media], part: fn(&Media, &str) -> Value) -> Vec<Value> {
        self.media_parts_with(all, part, text_part)
    }

    /// As `media_parts`, for a protocol that spells text in its own way.
    pub(crate) fn media_parts_with(
        &self,
        all: &[Media],
        part: fn(&Media, &str) -> Value,
        text_part: fn(&str) -> Value,
    ) -> Vec<Value> {
        let gone = || text_part("[Kalfa] This picture is no longer stored. Read its file again.");
        all.iter().map(|media| self.media.get(&media.hash).map_or_else(gone, |data| part(media, data))).collect()
    }
}

#[derive(Clone, Debug)]
pub struct ToolSpec {
    pub name: &'static str,
    pub description: &'static str,
    pub schema: Value,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Message {
    User(Vec<String>),
    /// From the person.
    Media(Vec<Media>),
    Assistant(Vec<Block>),
    Result(ToolResult),
}

#[derive(Clone, Debug, PartialEq)]
pub struct ToolResult {
    pub call: String,
    pub text: String,
    pub is_error: bool,
    pub media: Vec<Media>,
}

pub(crate) fn text_part(text: &str) -> Value {
    json!({"type": "text", "text": text})
}

/// Providers reject a history that holds broken arguments, even the model's own.
pub(crate) fn arguments_object(call: &ToolCall) -> Value {
    Value::Object(serde_json::from_str::<Map<_, _>>(&call.arguments).unwrap_or_default())
}
