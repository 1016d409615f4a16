use kalfa_protocol::{Block, Media};
use serde_json::{Value, json};

use crate::request::{Message, Request, arguments_object};

/// The server refuses a lower one.
const SMALLEST_OUTPUT_LIMIT: u64 = 16;

pub(crate) fn body(request: &Request<'_>) -> Value {
    let mut body = json!({
        "model": request.model.id,
        "stream": true,
        "store": false,
        "max_output_tokens": request.output_limit.max(SMALLEST_OUTPUT_LIMIT),
        "instructions": request.system,
        "input": request.messages.iter().flat_map(|message| items(message, request)).collect::<Vec<_>>(),
    });
    if !request.tools.is_empty() {
        // Unless told, the server tries strict mode, which makes optional arguments required.
        let tools = request.tools.iter().map(|tool| {
            json!({"type": "function", "name": tool.name, "description": tool.description, "parameters": tool.schema, "strict": false})
        });
        body["tools"] = tools.collect();
        body["include"] = json!(["reasoning.encrypted_content"]);
    }
    if let Some(effort) = request.effort {
        body["reasoning"] = json!({"effort": effort});
    }
    if let Some(schema) = request.text_schema {
        body["text"] = json!({"format": {"type": "json_schema", "name": "result", "schema": schema, "strict": false}});
    }
    body
}

fn items(message: &Message, request: &Request<'_>) -> Vec<Value> {
    let from_person = |content: Vec<Value>| vec![json!({"role": "user", "content": content})];
    match message {
        Message::User(parts) => from_person(parts.iter().map(|text| input_text(text)).collect()),
        Message::Media(all) => from_person(request.media_parts_with(all, media, input_text)),
        Message::Assistant(blocks) => reply(blocks),
        Message::Result(result) => {
            let mut item = json!({"type": "function_call_output", "call_id": result.call, "output": result.text});
            if !result.media.is_empty() {
                let shown = request.media_parts_with(&result.media, media, input_text);
                item["output"] = [vec![input_text(&result.text)], shown].concat().into();
            }
            vec![item]
        }
    }
}

/// An item's id ties it to the reasoning before it, so it goes back only with that.
fn reply(blocks: &[Block]) -> Vec<Value> {
    let is_reasoning = |item: &Value| item["type"] == "reasoning";
    let (mut items, mut heading) = (Vec::new(), None);
    for block in blocks {
        let (mut item, kept) = match block {
            Block::Thinking { replay, .. } => {
                items.extend(replay.clone().filter(is_reasoning));
                continue;
            }
            Block::Opaque { replay } => {
                heading = Some(replay);
                continue;
            }
            Block::Text { text } => {
                let content = json!([{"type": "output_text", "text": text, "annotations": []}]);
                (
                    json!({"type": "message", "role": "assistant", "status": "completed", "content": content}),
                    heading.take(),
                )
            }
            Block::Call(call) => {
                let arguments = arguments_object(call).to_string();
                let item =
                    json!({"type": "function_call", "call_id": call.id, "name": call.name, "arguments": arguments});
                (item, call.replay.as_ref())
            }
        };
        let fields: &[&str] = if items.iter().any(is_reasoning) { &["phase", "id"] } else { &["phase"] };
        for field in fields {
            if let Some(value) = kept.and_then(|kept| kept[field].as_str()) {
                item[field] = value.into();
            }
        }
        items.push(item);
    }
    // Reasoning that leads to nothing would fail every later request.
    items.truncate(items.iter().rposition(|item| !is_reasoning(item)).map_or(0, |last| last + 1));
    items
}

fn input_text(text: &str) -> Value {
    json!({"type": "input_text", "text": text})
}

fn media(media: &Media, data: &str) -> Value {
    let url = format!("data:{};base64,{data}", media.mime);
    match media.is_pdf() {
        true => json!({"type": "input_file", "filename": "pages.pdf", "file_data": url}),
        false => json!({"type": "input_image", "image_url": url}),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reasoning_goes_back_only_before_something_and_ids_only_after_reasoning() {
        let thinking = || Block::Thinking { text: String::new(), replay: Some(json!({"type": "reasoning"})) };
        let heading = Block::Opaque { replay: json!({"id": "msg_1", "phase": "commentary"}) };
        let blocks = [thinking(), heading, Block::Text { text: "Hi".into() }, thinking()];
        let (whole, without) = (reply(&blocks), reply(&blocks[1..]));
        assert_eq!((whole.len(), &whole[1]["id"]), (2, &json!("msg_1")));
        assert_eq!((without.len(), &without[0]["id"], &without[0]["phase"]), (1, &Value::Null, &json!("commentary")));
    }
}
