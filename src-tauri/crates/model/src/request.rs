use kalfa_protocol::{Block, Effort, ToolCall};
use serde_json::{Map, Value};

use crate::ModelInfo;

/// A request in neither protocol's form. Its history must already be valid: every call answered, no blank text.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub model: &'a ModelInfo,
    pub system: &'a str,
    pub tools: &'a [ToolSpec],
    pub messages: &'a [Message],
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
    Assistant(Vec<Block>),
    Result(ToolResult),
}

#[derive(Clone, Debug, PartialEq)]
pub struct ToolResult {
    pub call: String,
    pub text: String,
    pub is_error: bool,
}

/// Providers reject a history that holds broken arguments, even the model's own.
pub(crate) fn arguments_object(call: &ToolCall) -> Value {
    Value::Object(serde_json::from_str::<Map<_, _>>(&call.arguments).unwrap_or_default())
}
