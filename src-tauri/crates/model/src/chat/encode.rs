use kalfa_protocol::{Block, Media, Provider, ToolCall, reply_calls, reply_text};
use serde_json::{Value, json};

use crate::quirks::GEMINI_NO_SIGNATURE;
use crate::request::{Message, Request, arguments_object, text_part};
use crate::{Endpoint, ModelInfo};

/// Stands between a tool's result and the person's message, for a model that allows nothing else there.
const BRIDGE: &str = "Noted.";

pub(crate) fn body(endpoint: &Endpoint, request: &Request<'_>) -> Value {
    let model = request.model;
    let tools = request.tools.iter().map(|tool| {
        json!({"type": "function", "function": {"name": tool.name, "description": tool.description, "parameters": tool.schema}})
    });
    let mut all = vec![json!({"role": "system", "content": request.system})];
    for message in request.messages.chunk_by(are_results).flat_map(|run| messages(run, request)) {
        let follows_result = message["role"] == "user" && all.last().is_some_and(|last| last["role"] == "tool");
        if follows_result && model.is_strict_about_order {
            all.push(json!({"role": "assistant", "content": BRIDGE}));
        }
        all.push(message);
    }
    let mut body = json!({"model": model.id, "stream": true, "messages": all});
    if !request.tools.is_empty() {
        body["tools"] = tools.collect();
    }

    if endpoint.provider == Provider::OpenRouter {
        body["session_id"] = request.session.into();
        if request.is_cached() {
            body["cache_control"] = json!({"type": "ephemeral"});
        }
        if let Some(effort) = request.effort {
            body["reasoning"] = json!({"effort": effort});
        }
    } else {
        body["stream_options"] = json!({"include_usage": true});
    }
    // OpenAI's newer models take only the new name, and most other servers only the old one.
    let is_openai =
        endpoint.provider == Provider::OpenAi && (model.id.starts_with("gpt-") || endpoint.has_bundled_models());
    let names =
        if is_openai { ["max_completion_tokens", "max_tokens"] } else { ["max_tokens", "max_completion_tokens"] };
    if let Some(name) = names.into_iter().find(|name| model.takes(name)) {
        body[name] = request.output_limit.into();
    }
    if let Some(schema) = request.text_schema.filter(|_| model.takes("response_format")) {
        body["response_format"] = json!({"type": "json_schema", "json_schema": {"name": "result", "schema": schema}});
        if endpoint.provider == Provider::OpenRouter {
            body["provider"] = json!({"require_parameters": true});
        }
    }
    if model.tools_need_no_reasoning {
        body["reasoning_effort"] = "none".into();
    }
    body
}

fn are_results(first: &Message, second: &Message) -> bool {
    matches!((first, second), (Message::Result(_), Message::Result(_)))
}

/// A tool's message holds only text, so its media follow in the person's role, once every call is answered.
fn messages(run: &[Message], request: &Request<'_>) -> Vec<Value> {
    let parts = run.iter().flat_map(|message| match message {
        Message::Result(result) if !result.media.is_empty() => {
            let label = text_part(&format!("[Kalfa] This belongs to the result of {}:", result.call));
            [vec![label], request.media_parts(&result.media, media)].concat()
        }
        _ => Vec::new(),
    });
    let shown = Some(parts.collect::<Vec<_>>()).filter(|parts| !parts.is_empty());
    let shown = shown.map(|parts| json!({"role": "user", "content": parts}));
    run.iter().map(|item| message(item, request)).chain(shown).collect()
}

fn media(media: &Media, data: &str) -> Value {
    let url = format!("data:{};base64,{data}", media.mime);
    match media.is_pdf() {
        true => json!({"type": "file", "file": {"filename": "pages.pdf", "file_data": url}}),
        false => json!({"type": "image_url", "image_url": {"url": url}}),
    }
}

fn message(message: &Message, request: &Request<'_>) -> Value {
    match message {
        Message::Media(all) => json!({"role": "user", "content": request.media_parts(all, media)}),
        Message::User(parts) => json!({"role": "user", "content": parts.join("\n\n")}),
        Message::Result(result) => json!({"role": "tool", "tool_call_id": result.call, "content": result.text}),
        Message::Assistant(blocks) => {
            let text = Some(reply_text(blocks)).filter(|text| !text.is_empty());
            let mut message = json!({"role": "assistant", "content": text});
            let calls: Vec<_> = reply_calls(blocks).map(|item| call(item, request.model)).collect();
            if !calls.is_empty() {
                message["tool_calls"] = calls.into();
            }
            for block in blocks {
                if let Block::Thinking { replay: Some(Value::Object(fields)), .. } = block {
                    fields.iter().for_each(|(name, value)| message[name] = value.clone());
                }
            }
            message
        }
    }
}

fn call(call: &ToolCall, model: &ModelInfo) -> Value {
    let function = json!({"name": call.name, "arguments": arguments_object(call).to_string()});
    let mut encoded = json!({"id": call.id, "type": "function", "function": function});
    if let Some(extra) = &call.replay {
        encoded["extra_content"] = extra.clone();
    } else if model.provider == Provider::OpenAi && model.id.contains("gemini") {
        encoded["extra_content"] = json!({"google": {"thought_signature": GEMINI_NO_SIGNATURE}});
    }
    encoded
}
