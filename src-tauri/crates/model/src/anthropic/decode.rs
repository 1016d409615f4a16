use std::collections::BTreeMap;

use kalfa_protocol::{Block, Live, ToolCall};
use serde_json::Value;

use crate::reply::{Decoder, Finish, Progress, Show, Stop, append, items, text, whole_arguments};

#[derive(Default)]
pub(crate) struct MessagesDecoder {
    drafts: BTreeMap<u64, Draft>,
}

/// A block as its start event gave it, with the deltas applied.
struct Draft {
    block: Value,
    input_json: String,
}

impl Decoder for MessagesDecoder {
    fn event(&mut self, event: &Value, progress: &mut Progress, show: Show<'_>) {
        let index = event["index"].as_u64().unwrap_or(0);
        match text(&event["type"]) {
            "message_start" => read_usage(&event["message"]["usage"], progress),
            "content_block_start" if event["content_block"].is_object() => {
                let draft = Draft { block: event["content_block"].clone(), input_json: String::new() };
                draft.announce(progress, show);
                self.drafts.insert(index, draft);
            }
            "content_block_delta" => {
                if let Some(draft) = self.drafts.get_mut(&index) {
                    draft.extend(&event["delta"], progress, show);
                }
            }
            "content_block_stop" => progress.writing = false,
            "message_delta" => {
                read_usage(&event["usage"], progress);
                progress.tokens_final |= event["usage"]["output_tokens"].is_u64();
                if let Some(reason) = event["delta"]["stop_reason"].as_str() {
                    progress.finish = Some(finish(reason, &event["delta"]["stop_details"]));
                }
            }
            "message_stop" => progress.closed = true,
            _ => {}
        }
    }

    fn blocks(self: Box<Self>) -> Vec<Block> {
        self.drafts.into_values().map(Draft::into_block).collect()
    }
}

impl Draft {
    fn announce(&self, progress: &mut Progress, show: Show<'_>) {
        let kind = text(&self.block["type"]);
        progress.count(kind, false);
        match kind {
            "text" if self.block["text"] != "" => show(Live::Text { text: text(&self.block["text"]).to_owned() }),
            "thinking" => show(Live::Thinking { text: text(&self.block["thinking"]).to_owned() }),
            "tool_use" => show(self.preparing()),
            "web_search_tool_result" => {
                let content = &self.block["content"];
                progress.searching.error = content["error_code"].as_str().map(str::to_owned);
                items(content).iter().for_each(|result| progress.searching.list(result));
            }
            _ => {}
        }
    }

    fn extend(&mut self, delta: &Value, progress: &mut Progress, show: Show<'_>) {
        let field = match text(&delta["type"]) {
            "text_delta" => "text",
            "thinking_delta" => "thinking",
            "signature_delta" => "signature",
            "input_json_delta" => "partial_json",
            "citations_delta" => return progress.searching.cite(&delta["citation"]),
            _ => return,
        };
        let fragment = text(&delta[field]);
        progress.count(fragment, field == "text");
        if field == "partial_json" {
            self.input_json.push_str(fragment);
        } else {
            append(&mut self.block[field], fragment);
        }
        match field {
            "text" => show(Live::Text { text: fragment.to_owned() }),
            "thinking" => show(Live::Thinking { text: fragment.to_owned() }),
            "partial_json" => show(self.preparing()),
            _ => {}
        }
    }

    fn preparing(&self) -> Live {
        Live::Preparing { tool: text(&self.block["name"]).to_owned(), bytes: self.input_json.len() as u64 }
    }

    fn into_block(self) -> Block {
        let Self { mut block, input_json } = self;
        let field = |name: &str| text(&block[name]).to_owned();
        match text(&block["type"]) {
            "text" => Block::Text { text: field("text") },
            "thinking" | "redacted_thinking" => {
                let is_signed = !field("signature").is_empty() || !field("data").is_empty();
                Block::Thinking { text: field("thinking"), replay: is_signed.then_some(block) }
            }
            "tool_use" => {
                let arguments = if input_json.is_empty() { block["input"].to_string() } else { input_json };
                Block::Call(ToolCall {
                    id: field("id"),
                    name: field("name"),
                    arguments: whole_arguments(arguments),
                    replay: None,
                })
            }
            _ => {
                if let Ok(input) = serde_json::from_str(&input_json) {
                    block["input"] = input;
                }
                Block::Opaque { replay: block }
            }
        }
    }
}

/// Counts are cumulative, so each one that is present replaces the last.
fn read_usage(usage: &Value, progress: &mut Progress) {
    if !usage.is_object() {
        return;
    }
    progress.searching.count = usage["server_tool_use"]["web_search_requests"].as_u64().or(progress.searching.count);
    let tokens = progress.tokens.get_or_insert_default();
    for (count, field) in [
        (&mut tokens.input, "input_tokens"),
        (&mut tokens.cache_read, "cache_read_input_tokens"),
        (&mut tokens.cache_write, "cache_creation_input_tokens"),
        (&mut tokens.output, "output_tokens"),
    ] {
        *count = usage[field].as_u64().unwrap_or(*count);
    }
}

fn finish(reason: &str, details: &Value) -> Finish {
    match reason {
        "end_turn" | "stop_sequence" | "tool_use" => Finish::Reply(Stop::Whole),
        "max_tokens" => Finish::Reply(Stop::Cut),
        "pause_turn" | "compaction" => Finish::Reply(Stop::Paused),
        "model_context_window_exceeded" => Finish::WindowFull,
        "refusal" => {
            let said: Vec<_> = ["category", "explanation"].iter().filter_map(|field| details[field].as_str()).collect();
            Finish::Refused((!said.is_empty()).then(|| said.join(": ")))
        }
        // Such as `schema_enforcement_failed`. An unknown reason doesn't vouch for the reply either.
        other => Finish::Void(other.to_owned()),
    }
}
