use kalfa_protocol::{Block, Live, Money, Tokens};
use serde_json::{Value, json};

use super::calls::Calls;
use crate::reply::{Decoder, Finish, Progress, Show, Stop, append, items, text};

#[derive(Default)]
pub(crate) struct ChatDecoder {
    text: String,
    thinking: String,
    refusal: String,
    /// The thinking came as `reasoning_content`, which such servers want back.
    returns_thinking: bool,
    details: Vec<Value>,
    calls: Calls,
}

impl Decoder for ChatDecoder {
    fn event(&mut self, chunk: &Value, progress: &mut Progress, show: Show<'_>) {
        read_usage(&chunk["usage"], progress);
        let choice = &chunk["choices"][0];
        let delta = &choice["delta"];

        self.read_reasoning(delta, progress, show);
        self.write(text(&delta["content"]), progress, show);
        for part in items(&delta["content"]) {
            items(&part["thinking"]).iter().for_each(|thought| self.think(text(&thought["text"]), progress, show));
            self.write(text(&part["text"]), progress, show);
        }
        items(&delta["annotations"]).iter().for_each(|note| progress.searching.cite(&note["url_citation"]));
        self.refusal.push_str(text(&delta["refusal"]));
        for call_delta in items(&delta["tool_calls"]) {
            let (call, fragment) = self.calls.extend(call_delta);
            progress.count(&fragment, false);
            progress.writing = false;
            show(Live::Preparing { tool: call.name.clone(), bytes: call.arguments.len() as u64 });
        }

        // The reason may repeat, and a later "stop" must not vouch for a reply that was cut.
        let reason = text(&choice["finish_reason"]);
        if !reason.is_empty() && matches!(progress.finish, None | Some(Finish::Reply(Stop::Whole))) {
            progress.finish = Some(self.finish(reason));
        }
    }

    fn blocks(self: Box<Self>) -> Vec<Block> {
        let replay = if self.details.is_empty() {
            self.returns_thinking.then(|| json!({"reasoning_content": self.thinking}))
        } else {
            Some(json!({"reasoning_details": self.details}))
        };
        let thought = !self.thinking.is_empty() || replay.is_some();
        let thinking = thought.then_some(Block::Thinking { text: self.thinking, replay });
        let text = (!self.text.is_empty()).then_some(Block::Text { text: self.text });
        thinking.into_iter().chain(text).chain(self.calls.finish().map(Block::Call)).collect()
    }
}

impl ChatDecoder {
    fn write(&mut self, fragment: &str, progress: &mut Progress, show: Show<'_>) {
        if !fragment.is_empty() {
            self.text.push_str(fragment);
            progress.count(fragment, true);
            show(Live::Text { text: fragment.to_owned() });
        }
    }

    fn think(&mut self, fragment: &str, progress: &mut Progress, show: Show<'_>) {
        if !fragment.is_empty() {
            self.thinking.push_str(fragment);
            progress.count(fragment, false);
            show(Live::Thinking { text: fragment.to_owned() });
        }
    }

    /// One thought can arrive in up to three fields at once, and is shown from only one.
    fn read_reasoning(&mut self, delta: &Value, progress: &mut Progress, show: Show<'_>) {
        let details = items(&delta["reasoning_details"]);
        let detailed: String = details.iter().flat_map(|item| [text(&item["text"]), text(&item["summary"])]).collect();
        let forms = [text(&delta["reasoning_content"]), text(&delta["reasoning"]), &detailed];
        self.returns_thinking |= !forms[0].is_empty();
        self.think(forms.into_iter().find(|form| !form.is_empty()).unwrap_or_default(), progress, show);
        for detail in details.iter().filter(|detail| detail.is_object()) {
            progress.count(text(&detail["data"]), false);
            self.keep_detail(detail);
        }
    }

    /// Fragments of one text are joined, as its signature covers the whole. Encrypted items stay as they are.
    fn keep_detail(&mut self, detail: &Value) {
        let field = match text(&detail["type"]) {
            "reasoning.text" => "text",
            "reasoning.summary" => "summary",
            _ => return self.details.push(detail.clone()),
        };
        let continues = |last: &&mut Value| {
            last["type"] == detail["type"] && last["index"] == detail["index"] && text(&last["signature"]).is_empty()
        };
        let Some(last) = self.details.last_mut().filter(continues) else { return self.details.push(detail.clone()) };
        for (name, value) in detail.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null()) {
            if name == field {
                append(&mut last[name], text(value));
            } else {
                last[name] = value.clone();
            }
        }
    }

    fn finish(&self, reason: &str) -> Finish {
        match reason {
            _ if !self.refusal.is_empty() => Finish::Refused(Some(self.refusal.clone())),
            "length" | "max_tokens" => Finish::Reply(Stop::Cut),
            "content_filter" => Finish::Refused(None),
            "model_length" => Finish::WindowFull,
            "error" | "abort" | "insufficient_system_resource" => Finish::Void(reason.to_owned()),
            // Calls run because they exist: some servers end with "stop" or "eos" despite them.
            _ => Finish::Reply(Stop::Whole),
        }
    }
}

fn read_usage(usage: &Value, progress: &mut Progress) {
    let Some(prompt) = usage["prompt_tokens"].as_u64() else { return };
    let details = &usage["prompt_tokens_details"];
    let cached = details["cached_tokens"].as_u64().or(usage["prompt_cache_hit_tokens"].as_u64());
    // Unlike Anthropic's, this prompt count includes what the cache served.
    let cache_read = cached.unwrap_or(0).min(prompt);
    let cache_write = details["cache_write_tokens"].as_u64().unwrap_or(0).min(prompt - cache_read);
    // xAI and Gemini count thinking only in the total.
    let beyond_prompt = usage["total_tokens"].as_u64().unwrap_or(0).saturating_sub(prompt);
    let output = usage["completion_tokens"].as_u64().unwrap_or(0).max(beyond_prompt);
    progress.tokens = Some(Tokens { input: prompt - cache_read - cache_write, cache_read, cache_write, output });
    progress.tokens_final = true;

    let amount = |value: &Value| value.as_f64().and_then(Money::from_usd);
    let billed = amount(&usage["cost"]);
    // With the person's own key behind it, OpenRouter bills only its fee, and the model's maker bills the rest.
    (progress.cost, progress.fee) = match usage["is_byok"] == true {
        true => (amount(&usage["cost_details"]["upstream_inference_cost"]), billed.unwrap_or_default()),
        false => (billed, Money(0)),
    };
}
