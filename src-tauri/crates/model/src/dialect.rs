//! The wire protocols. A provider is who answers and bills; a dialect is how it is spoken to.

use kalfa_protocol::Provider;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::anthropic::{self, MessagesDecoder};
use crate::chat::{self, ChatDecoder};
use crate::reply::Decoder;
use crate::responses::{self, ResponsesDecoder};
use crate::{Endpoint, Request};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Dialect {
    /// Anthropic's Messages.
    Messages,
    ChatCompletions,
    /// OpenAI's Responses.
    Responses,
}

impl Dialect {
    pub fn usual_for(provider: Provider) -> Self {
        match provider {
            Provider::Anthropic => Self::Messages,
            Provider::OpenRouter | Provider::OpenAi | Provider::Local => Self::ChatCompletions,
        }
    }

    pub(crate) fn route(self) -> &'static str {
        match self {
            Self::Messages => "messages",
            Self::ChatCompletions => "chat/completions",
            Self::Responses => "responses",
        }
    }

    pub(crate) fn body(self, endpoint: &Endpoint, request: &Request<'_>) -> Value {
        match self {
            Self::Messages => anthropic::body(request),
            Self::ChatCompletions => chat::body(endpoint, request),
            Self::Responses => responses::body(request),
        }
    }

    pub(crate) fn decoder(self) -> Box<dyn Decoder> {
        match self {
            Self::Messages => Box::<MessagesDecoder>::default(),
            Self::ChatCompletions => Box::<ChatDecoder>::default(),
            Self::Responses => Box::<ResponsesDecoder>::default(),
        }
    }
}
