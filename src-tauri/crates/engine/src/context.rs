//! The one place that turns the log into a request's history.
//!
//! For one model, more entries only ever add messages at the end. Caches and signed reasoning depend on that.

use std::collections::HashMap;

use kalfa_model::{Message, ToolResult};
use kalfa_protocol::{Block, CallResult, Entry, Event, ModelRef, Outcome, Provider, ToolCall, reply_calls};

use crate::prompt::{self, CALL_NOT_RUN, GO_ON};

pub(crate) fn messages(entries: &[Entry], reader: &ModelRef) -> Vec<Message> {
    let results: HashMap<&str, &CallResult> = entries
        .iter()
        .filter_map(|entry| match &entry.event {
            Event::CallFinished { call, result } => Some((call.as_str(), result)),
            _ => None,
        })
        .collect();
    let dropped_at = entries.iter().rfind(|entry| entry.event == Event::ReasoningDropped).map_or(0, |entry| entry.seq);

    let mut messages = Vec::new();
    for entry in entries {
        match &entry.event {
            Event::TaskStarted { text, briefing, .. } => {
                messages.push(Message::User(briefing.iter().chain([text]).cloned().collect()));
            }
            Event::TaskContinued { briefing: Some(text), .. } | Event::Noted { text } => {
                messages.push(Message::User(vec![text.clone()]));
            }
            Event::Restored { direction, outcome, .. } => {
                messages.extend(prompt::restored(*direction, outcome).map(|text| Message::User(vec![text])));
            }
            Event::Replied { model, blocks, .. } => {
                // The request that led to this reply ended in the same way.
                end_with_user(&mut messages);
                let author =
                    Author { is_reader: model == reader, keeps_reasoning: model == reader && entry.seq > dropped_at };
                let sent: Vec<Block> = blocks.iter().filter_map(|block| author.block(block, reader)).collect();
                if sent.iter().any(|block| matches!(block, Block::Text { .. } | Block::Call(_))) {
                    messages.push(Message::Assistant(sent));
                }
                messages.extend(reply_calls(blocks).map(|call| {
                    let result = results.get(call.id.as_str());
                    Message::Result(ToolResult {
                        call: author.call_id(call, reader),
                        text: result.map_or(CALL_NOT_RUN, |result| &result.text).to_owned(),
                        is_error: result.is_none_or(|result| result.outcome != Outcome::Done),
                    })
                }));
            }
            _ => {}
        }
    }
    end_with_user(&mut messages);
    messages
}

/// Current models refuse a history that ends with their own words.
fn end_with_user(messages: &mut Vec<Message>) {
    if matches!(messages.last(), Some(Message::Assistant(_))) {
        messages.push(Message::User(vec![GO_ON.to_owned()]));
    }
}

/// The model that wrote a reply, as seen from the one about to read it.
struct Author {
    is_reader: bool,
    keeps_reasoning: bool,
}

impl Author {
    fn block(&self, block: &Block, reader: &ModelRef) -> Option<Block> {
        match block {
            Block::Text { text } => (!text.trim().is_empty()).then(|| block.clone()),
            Block::Thinking { replay, .. } => (self.keeps_reasoning && replay.is_some()).then(|| block.clone()),
            Block::Opaque { .. } => self.is_reader.then(|| block.clone()),
            Block::Call(call) => Some(Block::Call(ToolCall {
                id: self.call_id(call, reader),
                name: call.name.chars().take(64).map(|letter| if is_plain(letter) { letter } else { '_' }).collect(),
                arguments: call.arguments.clone(),
                replay: call.replay.clone().filter(|_| self.keeps_reasoning),
            })),
        }
    }

    /// Providers are strict about ids in different ways. Nine letters and digits suit them all.
    fn call_id(&self, call: &ToolCall, reader: &ModelRef) -> String {
        if self.is_reader && (reader.provider != Provider::Anthropic || call.id.chars().all(is_plain)) {
            return call.id.clone();
        }
        blake3::hash(call.id.as_bytes()).to_hex()[..9].to_owned()
    }
}

fn is_plain(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || matches!(letter, '_' | '-')
}

#[cfg(test)]
mod tests {
    use kalfa_protocol::{Mode, Terms};
    use serde_json::json;

    use super::*;

    fn model(provider: Provider) -> ModelRef {
        ModelRef { provider, id: "m".into() }
    }

    /// A log as tasks leave it, and its lengths at the moments when a request is made.
    fn random_log(random: &mut fastrand::Rng) -> (Vec<Entry>, Vec<usize>) {
        let (mut events, mut requests) = (Vec::new(), Vec::new());
        for _ in 0..random.usize(1..5) {
            let author = model(random.choice(Provider::ALL).unwrap());
            let terms = Terms { model: author.clone(), mode: Mode::Auto, max_steps: 9 };
            events.push(Event::TaskStarted { task: String::new(), text: "Do it".into(), terms, briefing: None });
            for _ in 0..random.usize(..5) {
                requests.push(events.len());
                let ids: Vec<_> =
                    (0..random.usize(..3)).map(|number| format!("fn.x:{}:{number}", events.len())).collect();
                let mut blocks = vec![
                    Block::Thinking { text: String::new(), replay: Some(json!(author.provider)) },
                    Block::Text { text: random.choice(["", " \n", "Well"]).unwrap().into() },
                ];
                let call =
                    |id: &String| ToolCall { id: id.clone(), name: "a.b".into(), arguments: "{}".into(), replay: None };
                blocks.extend(ids.iter().map(call).map(Block::Call));
                events.push(Event::Replied { model: author.clone(), blocks, cut: false });
                let finished = ids.iter().take(random.usize(..3));
                events.extend(
                    finished.map(|id| Event::CallFinished { call: id.clone(), result: CallResult::done("ok") }),
                );
            }
        }
        ((1..).zip(events).map(|(seq, event)| Entry { seq, at: 0, event }).collect(), requests)
    }

    #[test]
    fn every_history_is_valid_and_extends_the_one_before() {
        let (mut random, reader) = (fastrand::Rng::with_seed(3), model(Provider::Anthropic));
        for _ in 0..300 {
            let (log, requests) = random_log(&mut random);
            let histories: Vec<_> = requests.iter().map(|length| messages(&log[..*length], &reader)).collect();
            assert!(histories.windows(2).all(|pair| pair[1].starts_with(&pair[0])));

            let mut history = messages(&log, &reader).into_iter().peekable();
            while let Some(message) = history.next() {
                let Message::Assistant(blocks) = message else { continue };
                assert!(matches!(history.peek(), Some(Message::User(_) | Message::Result(_))));
                for block in blocks {
                    match block {
                        Block::Text { text } => assert_eq!(text, "Well"),
                        Block::Thinking { replay, .. } => assert_eq!(replay, Some(json!("anthropic"))),
                        Block::Call(call) => {
                            assert!(call.id.chars().chain(call.name.chars()).all(is_plain));
                            assert!(matches!(history.next(), Some(Message::Result(result)) if result.call == call.id));
                        }
                        Block::Opaque { .. } => unreachable!(),
                    }
                }
            }
        }
    }
}
