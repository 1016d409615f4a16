use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

use crate::Rates;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum Provider {
    Anthropic,
    OpenRouter,
    /// OpenAI, or any server that speaks Chat Completions.
    OpenAi,
    /// Ollama, LM Studio or llama.cpp, found on this computer.
    Local,
}

impl Provider {
    pub const ALL: [Self; 4] = [Self::Anthropic, Self::OpenRouter, Self::OpenAi, Self::Local];

    pub fn key_variable(self) -> &'static str {
        match self {
            Self::Anthropic => "ANTHROPIC_API_KEY",
            Self::OpenRouter => "OPENROUTER_API_KEY",
            Self::OpenAi => "OPENAI_API_KEY",
            Self::Local => "KALFA_LOCAL_API_KEY",
        }
    }
}

impl fmt::Display for Provider {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Anthropic => "Anthropic",
            Self::OpenRouter => "OpenRouter",
            Self::OpenAi => "the OpenAI-compatible server",
            Self::Local => "the server on this computer",
        })
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, TS)]
pub struct ModelRef {
    pub provider: Provider,
    pub id: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Preset {
    Quick,
    Balanced,
    Best,
}

/// How hard a model thinks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum Effort {
    Low,
    Medium,
    High,
    XHigh,
    Max,
}

/// A model server that answers on this computer.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct LocalServer {
    pub server: String,
    /// The program's name, if it can be told.
    pub program: Option<String>,
    pub models: Vec<ModelOption>,
}

/// A model as a menu shows it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct ModelOption {
    pub model: ModelRef,
    pub name: String,
    pub preset: Option<Preset>,
    /// `None` when the price is unknown.
    pub rates: Option<Rates>,
    /// The person entered the price.
    pub own_price: bool,
    /// In tokens.
    pub context: Option<u64>,
    /// Its context leaves too little room for a task.
    pub is_too_small: bool,
    pub takes_pictures: bool,
    pub efforts: Vec<Effort>,
    /// It runs on this computer, so it costs nothing.
    pub is_local: bool,
}

/// One piece of a model's reply. `replay` is what only the model that wrote it may get back, such as a signature.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Block {
    Text {
        text: String,
    },
    /// `text` is empty when the provider keeps the reasoning to itself.
    Thinking {
        text: String,
        #[ts(skip)]
        #[serde(default, skip_serializing_if = "Option::is_none")]
        replay: Option<Value>,
    },
    Call(ToolCall),
    /// A kind of block that Kalfa only hands back.
    Opaque {
        #[ts(skip)]
        replay: Value,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct ToolCall {
    /// Unique within its conversation.
    pub id: String,
    pub name: String,
    /// As the model wrote them, which need not be valid JSON.
    pub arguments: String,
    #[ts(skip)]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub replay: Option<Value>,
}

/// The text that a reply addresses to the person.
pub fn reply_text(blocks: &[Block]) -> String {
    let texts = blocks.iter().filter_map(|block| match block {
        Block::Text { text } => Some(text.as_str()),
        _ => None,
    });
    texts.collect()
}

pub fn reply_calls(blocks: &[Block]) -> impl Iterator<Item = &ToolCall> {
    blocks.iter().filter_map(|block| match block {
        Block::Call(call) => Some(call),
        _ => None,
    })
}
