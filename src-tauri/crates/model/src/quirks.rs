//! Where providers differ from their protocol, or from each other. It is all data: a new quirk is a new entry.

/// What an error means, whatever its status.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Meaning {
    Busy,
    StaleReasoning,
    WrongOrder,
    NoCredit,
    NeedsWorkspace,
    PrivacySettings,
    WrongKey,
    TooLong,
    BadMedia,
    NoTools,
}

/// In lower case. The first that fits counts.
pub(crate) const PHRASES: &[(Meaning, &[&str])] = &[
    (Meaning::Busy, &["in_flight_budget_exhausted"]),
    (
        Meaning::StaleReasoning,
        &[
            "bound to a different conversation",
            "invalid signature",
            "invalid `signature`",
            "invalid_encrypted_content",
            "without its required",
        ],
    ),
    (Meaning::WrongOrder, &["invalid_request_message_order", "role 'user' after role 'tool'"]),
    (
        Meaning::NoCredit,
        &[
            "credit balance is too low",
            "enforced_spend_limit_reached",
            "reached your specified api usage limits",
            "insufficient_quota",
            "billing_error",
            "key limit exceeded",
        ],
    ),
    (Meaning::NeedsWorkspace, &["anthropic-workspace-id"]),
    (Meaning::PrivacySettings, &["guardrail restrictions", "data policy"]),
    (Meaning::WrongKey, &["invalid_api_key", "api key not valid", "incorrect api key"]),
    (
        Meaning::TooLong,
        &[
            "prompt is too long",
            "maximum context length",
            "context_length_exceeded",
            "exceed_context_size",
            "exceeds the maximum number of tokens allowed",
            "greater than the context length",
            "context length of only",
            "context size has been exceeded",
        ],
    ),
    (Meaning::BadMedia, &["image input", "image_url", "support image", "process image", "load image", "multimodal"]),
    (
        Meaning::NoTools,
        &["--jinja", "does not support tools", "support tool use", "function tools with reasoning_effort"],
    ),
];

/// The status that an error of this kind has when it comes before the stream.
pub(crate) const STATUS_OF_KIND: &[(&str, u16)] = &[
    ("authentication_error", 401),
    ("permission_error", 403),
    ("not_found_error", 404),
    ("request_too_large", 413),
    ("rate_limit", 429),
    // A model's malformed call, which another attempt usually gets right.
    ("tool_use_failed", 500),
    ("invalid_request_error", 400),
    ("invalid_prompt", 400),
];

/// What stands before the window's size in an overflow's message.
pub(crate) const BEFORE_WINDOW: &[&str] = &[
    "tokens > ",
    "context length is ",
    "\"n_ctx\":",
    "n_ctx: ",
    "context length of only ",
    "context length of ",
    "tokens allowed (",
];

/// What stands before a wait in an error's body, in lower case.
pub(crate) const BEFORE_WAIT: &[&str] = &["\"retrydelay\":", "try again in ", "retry in ", "retry after "];

/// Parts of the ids of models after whose tool results only the model itself may speak.
pub(crate) const STRICT_ABOUT_ORDER: &[&str] =
    &["mistral", "ministral", "magistral", "codestral", "devstral", "pixtral"];

/// Parts of the ids of models that take pictures, where no list says so.
pub(crate) const SEEING: &[&str] = &["claude", "gemini"];

/// OpenAI and Gemini list these beside the models that can chat, with nothing but the id to tell them by.
pub(crate) const NOT_FOR_CHAT: &str = "embedding whisper tts transcribe dall-e gpt-image chatgpt-image imagen sora- \
    veo- moderation realtime gpt-audio davinci-002 babbage-002 turbo-instruct";

/// How the ids end of the models that Ollama only passes on to its own servers.
pub(crate) const RUN_ELSEWHERE: &[&str] = &[":cloud", "-cloud"];

/// Gemini demands a signature on every call, and takes this (`skip_thought_signature_validator`) for foreign ones.
pub(crate) const GEMINI_NO_SIGNATURE: &str = "c2tpcF90aG91Z2h0X3NpZ25hdHVyZV92YWxpZGF0b3I=";

/// Anthropic holds an argument back until it is whole, unless its tool says otherwise. These can be long.
pub(crate) const LONG_ARGUMENTS: &[&str] = &["content", "code", "new_text"];
