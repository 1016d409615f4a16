use kalfa_protocol::{Block, Media};
use serde_json::{Value, json};

use crate::quirks::LONG_ARGUMENTS;
use crate::request::{Message, Request, ToolSpec, arguments_object, text_part};

pub(crate) fn body(request: &Request<'_>) -> Value {
    let cache = json!({"type": "ephemeral"});
    let mut body = json!({
        "model": request.model.id,
        "max_tokens": request.output_limit,
        "stream": true,
        "system": [{"type": "text", "text": request.system}],
        "messages": messages(request),
    });
    if !request.tools.is_empty() {
        body["tools"] = request.tools.iter().map(tool).collect();
    }
    if request.is_cached() {
        // The first mark serves every conversation; the second follows the end of this one.
        body["system"][0]["cache_control"] = cache.clone();
        body["cache_control"] = cache;
    }
    if let Some(effort) = request.effort {
        body["output_config"] = json!({"effort": effort});
    }
    if request.model.adaptive_thinking {
        // Without `display`, newer models stream no thinking and none of their remarks between calls.
        body["thinking"] = json!({"type": "adaptive", "display": "summarized"});
    }
    body
}

fn tool(spec: &ToolSpec) -> Value {
    let mut tool = json!({"name": spec.name, "description": spec.description, "input_schema": spec.schema});
    if LONG_ARGUMENTS.iter().any(|name| spec.schema["properties"].get(name).is_some()) {
        tool["eager_input_streaming"] = true.into();
    }
    tool
}

fn messages(request: &Request<'_>) -> Vec<Value> {
    let is_assistant = |message: &Message| matches!(message, Message::Assistant(_));
    let turns = request.messages.chunk_by(|a, b| is_assistant(a) == is_assistant(b)).map(|turn| {
        let role = if is_assistant(&turn[0]) { "assistant" } else { "user" };
        json!({"role": role, "content": turn.iter().flat_map(|message| content(message, request)).collect::<Vec<_>>()})
    });
    turns.collect()
}

fn content(message: &Message, request: &Request<'_>) -> Vec<Value> {
    match message {
        Message::User(parts) => parts.iter().map(|text| text_part(text)).collect(),
        Message::Media(all) => request.media_parts(all, media),
        Message::Assistant(blocks) => blocks.iter().filter_map(block).collect(),
        Message::Result(result) => {
            let mut block = json!({"type": "tool_result", "tool_use_id": result.call, "content": result.text});
            if !result.media.is_empty() {
                block["content"] =
                    [vec![text_part(&result.text)], request.media_parts(&result.media, media)].concat().into();
            }
            if result.is_error {
                block["is_error"] = true.into();
            }
            vec![block]
        }
    }
}

fn media(media: &Media, data: &str) -> Value {
    let kind = if media.is_pdf() { "document" } else { "image" };
    json!({"type": kind, "source": {"type": "base64", "media_type": media.mime, "data": data}})
}

fn block(block: &Block) -> Option<Value> {
    match block {
        Block::Text { text } => Some(text_part(text)),
        Block::Thinking { replay, .. } => replay.clone(),
        Block::Opaque { replay } => Some(replay.clone()),
        Block::Call(call) => {
            Some(json!({"type": "tool_use", "id": call.id, "name": call.name, "input": arguments_object(call)}))
        }
    }
}
