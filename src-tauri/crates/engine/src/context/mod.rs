//! The one place that turns the log into a request's history.
//!
//! For one model and between compactions, more entries only ever add messages at the end. Caches and signed
//! reasoning depend on that.

mod compact;
mod media;
mod size;

use std::collections::HashMap;

pub(crate) use compact::{Cut, Window, shed};
use kalfa_model::{Message, Sight, ToolResult};
use kalfa_protocol::{Block, CallResult, Entry, Event, Media, ModelRef, Outcome, Provider, ToolCall, reply_calls};
use media::Filter;
pub(crate) use size::Size;

use crate::prompt::{self, CALL_NOT_RUN, GO_ON};

#[derive(Default)]
pub(crate) struct History {
    pub messages: Vec<Message>,
    /// The entry that each message comes from. A compaction's opening has 0.
    sources: Vec<u64>,
    /// The provider's own count for the first so many messages, with the system prompt and the tools.
    counted: Option<(usize, u64)>,
    /// The pictures and scans in the messages, each with the number of its own entry.
    pub media: Vec<(u64, Media)>,
}

impl History {
    pub fn of(entries: &[Entry], reader: &ModelRef, sight: Sight) -> Self {
        let mut history = Self::default();
        let (mut first_kept, mut rewritten_at, filter) = (0, 0, Filter::of(entries, sight));
        for entry in entries {
            match &entry.event {
                Event::ReasoningDropped | Event::MediaDropped { .. } => rewritten_at = entry.seq,
                Event::Compacted { opening, first_kept: first, .. } => {
                    (first_kept, rewritten_at, history) = (*first, entry.seq, Self::default());
                    history.push(0, Message::User(opening.clone()));
                }
                _ => {}
            }
        }
        let entries = &entries[entries.partition_point(|entry| entry.seq < first_kept)..];
        let results = entries.iter().filter_map(|entry| match &entry.event {
            Event::CallFinished { call, result } => Some((call.as_str(), (entry.seq, result))),
            _ => None,
        });
        let results: HashMap<&str, (u64, &CallResult)> = results.collect();

        let mut last_charge = None;
        for Entry { seq, event, .. } in entries {
            match event {
                Event::Charged { charge } => last_charge = Some(charge).filter(|charge| !charge.estimated),
                Event::Replied { model, blocks, .. } => {
                    // A signature is bound to all that came before it.
                    let author =
                        Author { is_reader: model == reader, keeps_reasoning: model == reader && *seq > rewritten_at };
                    history.push_reply(*seq, blocks, &author, reader);
                    if let Some(charge) =
                        last_charge.take().filter(|charge| author.keeps_reasoning && charge.tokens.prompt() > 0)
                    {
                        history.counted = Some((history.messages.len(), charge.tokens.total()));
                    }
                    for call in reply_calls(blocks) {
                        let result = results.get(call.id.as_str());
                        let (text, media) = match result {
                            Some((seq, result)) => filter.apply(*seq, result, &mut history.media),
                            None => (CALL_NOT_RUN.to_owned(), Vec::new()),
                        };
                        let is_error = result.is_none_or(|(_, result)| result.outcome != Outcome::Done);
                        history.push(
                            *seq,
                            Message::Result(ToolResult { call: author.call_id(call, reader), text, is_error, media }),
                        );
                    }
                }
                Event::AttachmentRead { attachment, result } => {
                    let (text, media) = filter.apply(*seq, result, &mut history.media);
                    history.push(*seq, Message::User(vec![prompt::attached(attachment, &text)]));
                    if !media.is_empty() {
                        history.push(*seq, Message::Media(media));
                    }
                }
                other => user_parts(other).into_iter().for_each(|parts| history.push(*seq, Message::User(parts))),
            }
        }
        history.end_with_user();
        history
    }

    fn push(&mut self, source: u64, message: Message) {
        self.sources.push(source);
        self.messages.push(message);
    }

    fn push_reply(&mut self, source: u64, blocks: &[Block], author: &Author, reader: &ModelRef) {
        // The request that led to this reply ended in the same way.
        self.end_with_user();
        let sent: Vec<Block> = blocks.iter().filter_map(|block| author.block(block, reader)).collect();
        if sent.iter().any(|block| matches!(block, Block::Text { .. } | Block::Call(_))) {
            self.push(source, Message::Assistant(sent));
        }
    }

    /// Current models refuse a history that ends with their own words.
    fn end_with_user(&mut self) {
        if let (Some(Message::Assistant(_)), Some(source)) = (self.messages.last(), self.sources.last()) {
            self.push(*source, Message::User(vec![GO_ON.to_owned()]));
        }
    }
}

fn user_parts(event: &Event) -> Option<Vec<String>> {
    match event {
        Event::TaskStarted { text, briefing, .. } => Some(briefing.iter().chain([text]).cloned().collect()),
        Event::TaskContinued { briefing: Some(text), .. }
        | Event::TermsChanged { briefing: Some(text), .. }
        | Event::Noted { text }
        | Event::Replayed { report: text, .. }
        | Event::Interjected { text, .. } => Some(vec![text.clone()]),
        Event::RoutineBegan { files, .. } => Some(vec![prompt::routine(files)]),
        Event::Restored { direction, outcome, .. } => Some(vec![prompt::restored(*direction, outcome)?]),
        _ => None,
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
    use kalfa_protocol::{Fill, Limits, Mode, Terms};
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
            let ceiling = Limits::USUAL.ceiling();
            let terms =
                Terms { model: author.clone(), mode: Mode::Auto, max_steps: 9, ceiling, effort: None, schema: None };
            events.push(Event::TaskStarted {
                task: String::new(),
                text: "Do it".into(),
                attachments: Vec::new(),
                terms,
                briefing: None,
            });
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
                events.push(Event::Replied {
                    model: author.clone(),
                    blocks,
                    cut: false,
                    fill: Fill { used: 0, room: 0 },
                });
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
            let (mut log, requests) = random_log(&mut random);
            let histories: Vec<_> = requests
                .iter()
                .map(|length| History::of(&log[..*length], &reader, Sight::default()).messages)
                .collect();
            assert!(histories.windows(2).all(|pair| pair[1].starts_with(&pair[0])));

            let window = Window::of(Some(random.u64(100..2000)));
            if let Some(cut) = Cut::plan(&History::of(&log, &reader, Sight::default()), window, random.bool())
                .filter(|_| random.bool())
            {
                log.push(Entry { seq: log.len() as u64 + 1, at: 0, event: cut.event(&log, None) });
            }
            let mut history = History::of(&log, &reader, Sight::default()).messages.into_iter().peekable();
            assert!(matches!(history.peek(), Some(Message::User(_))));
            while let Some(message) = history.next() {
                assert!(!matches!(message, Message::Result(_)), "a result without its call");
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
