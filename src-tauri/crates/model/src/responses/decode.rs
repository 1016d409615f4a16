use kalfa_protocol::{Block, Live, Tokens, ToolCall};
use serde_json::{Value, json};

use crate::reply::{Decoder, Finish, Progress, Show, Stop, items, text, whole_arguments};

/// Deltas are only shown. An item counts as it is when done, since its reasoning is encrypted anew each time.
#[derive(Default)]
pub(crate) struct ResponsesDecoder {
    blocks: Vec<Block>,
    refusal: Option<String>,
    /// The tool whose arguments are coming, and how many bytes have.
    preparing: (String, u64),
}

impl Decoder for ResponsesDecoder {
    fn event(&mut self, event: &Value, progress: &mut Progress, show: Show<'_>) {
        let (item, delta, response) = (&event["item"], text(&event["delta"]), &event["response"]);
        match text(&event["type"]).trim_start_matches("response.") {
            "output_item.added" => {
                progress.count(text(&item["type"]), false);
                self.preparing = (text(&item["name"]).to_owned(), 0);
            }
            "output_text.delta" => {
                progress.count(delta, true);
                show(Live::Text { text: delta.to_owned() });
            }
            "reasoning_summary_text.delta" | "reasoning_text.delta" => {
                progress.count(delta, false);
                show(Live::Thinking { text: delta.to_owned() });
            }
            "function_call_arguments.delta" => {
                progress.count(delta, false);
                self.preparing.1 += delta.len() as u64;
                show(Live::Preparing { tool: self.preparing.0.clone(), bytes: self.preparing.1 });
            }
            "output_item.done" => self.keep(item, progress),
            ending @ ("completed" | "incomplete" | "failed") => {
                read_usage(&response["usage"], progress);
                progress.searching.count.get_or_insert(0);
                (progress.finish, progress.closed) = (Some(self.finish(ending, response)), true);
            }
            _ => {}
        }
    }

    fn blocks(self: Box<Self>) -> Vec<Block> {
        self.blocks
    }
}

impl ResponsesDecoder {
    fn keep(&mut self, item: &Value, progress: &mut Progress) {
        progress.writing = false;
        let joined = |field: &str, between: &str| {
            items(&item[field]).iter().map(|part| text(&part["text"])).collect::<Vec<_>>().join(between)
        };
        match text(&item["type"]) {
            "reasoning" => {
                // Without its content, the server would look it up, and nothing is stored.
                let replay = (!text(&item["encrypted_content"]).is_empty()).then(|| item.clone());
                self.blocks.push(Block::Thinking { text: joined("summary", "\n\n") + &joined("content", ""), replay });
            }
            "message" => {
                for part in items(&item["content"]) {
                    self.refusal = part["refusal"].as_str().map(str::to_owned).or(self.refusal.take());
                    items(&part["annotations"]).iter().for_each(|citation| progress.searching.cite(citation));
                }
                self.blocks.push(Block::Opaque { replay: json!({"id": item["id"], "phase": item["phase"]}) });
                self.blocks.push(Block::Text { text: joined("content", "") });
            }
            "function_call" => self.blocks.push(Block::Call(ToolCall {
                id: text(&item["call_id"]).to_owned(),
                name: text(&item["name"]).to_owned(),
                arguments: whole_arguments(text(&item["arguments"]).to_owned()),
                replay: Some(json!({"id": item["id"]})),
            })),
            "web_search_call" => {
                *progress.searching.count.get_or_insert(0) += 1;
                progress.searching.error = (item["status"] == "failed").then(|| "the search failed".to_owned());
            }
            _ => {}
        }
    }

    fn finish(&mut self, ending: &str, response: &Value) -> Finish {
        match (ending, text(&response["incomplete_details"]["reason"])) {
            _ if self.refusal.is_some() => Finish::Refused(self.refusal.take()),
            ("completed", _) => Finish::Reply(Stop::Whole),
            ("incomplete", "max_output_tokens" | "max_tokens") => Finish::Reply(Stop::Cut),
            ("incomplete", "content_filter") => Finish::Refused(None),
            (ending, reason) => Finish::Void(format!("{ending} {reason}")),
        }
    }
}

fn read_usage(usage: &Value, progress: &mut Progress) {
    let Some(prompt) = usage["input_tokens"].as_u64() else { return };
    let part = |name: &str| usage["input_tokens_details"][name].as_u64().unwrap_or(0);
    let cache_read = part("cached_tokens").min(prompt);
    let cache_write = part("cache_write_tokens").min(prompt - cache_read);
    let output = usage["output_tokens"].as_u64().unwrap_or(0);
    progress.tokens = Some(Tokens { input: prompt - cache_read - cache_write, cache_read, cache_write, output });
    progress.tokens_final = true;
}
