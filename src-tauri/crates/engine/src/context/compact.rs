//! Replaces the older part of a history with a summary. The log keeps everything.

use kalfa_model::Message;
use kalfa_protocol::{Action, Block, Entry, Event, Outcome};

use super::History;
use super::size::{BYTES_PER_TOKEN, Size};
use crate::{attachments, prompt};

/// Beyond this, every step is dear and answers get worse, however large the model's window is.
const LARGEST_WINDOW: u64 = 150_000;
/// With its space, in Turkish.
const BYTES_PER_WORD: usize = 8;

/// As much of a model's context as Kalfa uses, in tokens. Every other size here is a share of it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Window(pub u64);

impl Window {
    pub fn of(context: Option<u64>) -> Self {
        Self(context.map_or(LARGEST_WINDOW, |context| context.min(LARGEST_WINDOW)))
    }

    pub fn is_nearly_full(self, size: Size) -> bool {
        size.likely >= self.0 / 5 * 4
    }

    /// The bytes that one tool result may fill.
    pub fn result_bytes(self) -> usize {
        (self.0 as usize / 2).clamp(1500, 40 << 10)
    }

    /// The bytes that all results of one reply may fill, so that they still fit after everything else is summarised.
    pub fn step_bytes(self) -> usize {
        (self.0 / 2 * BYTES_PER_TOKEN) as usize
    }

    /// With room for a model that thinks first.
    pub fn summary_output(self) -> u64 {
        (self.0 / 4).min(8000)
    }

    fn summary_bytes(self) -> usize {
        (self.0 / 8 * BYTES_PER_TOKEN).min(16_000) as usize
    }
}

pub(crate) struct Cut {
    window: Window,
    /// What is to be summarised, as the model had it.
    dropped: Vec<Message>,
    /// `None` keeps nothing.
    first_kept: Option<u64>,
    drops_unseen: bool,
}

impl Cut {
    /// `None` if there is nothing to gain. A cut is made only between entries, so a call keeps its result.
    pub fn plan(history: &History, window: Window, keeps_latest: bool) -> Option<Self> {
        let History { messages, sources, .. } = history;
        let (mut start, mut kept, mut at) = (messages.len(), 0, messages.len());
        let first_unseen = first_unseen(messages);
        for entry in sources.chunk_by(|a, b| a == b).rev() {
            let is_unseen = at > first_unseen;
            kept += Size::messages(&messages[at - entry.len()..at]).likely;
            at -= entry.len();
            // Results that the model hasn't seen go only if the window can't hold them.
            let share = match (is_unseen, keeps_latest) {
                (true, _) => window.0 / 4 * 3,
                (false, true) if start == messages.len() => window.0 / 3,
                (false, true) => window.0 / 6,
                (false, false) => break,
            };
            if kept > share || entry[0] == 0 {
                break;
            }
            start = at;
        }
        // Only the person's words would go, or only the last summary.
        let has_gain = sources[..start].iter().any(|source| *source != 0) && messages[..start].len() > 1;
        let has_gain = has_gain || (!keeps_latest && sources.first() == Some(&0));
        if !has_gain && !keeps_latest && start < messages.len() {
            // The provider has refused the request, and only the unseen results are left to drop.
            start = messages.len();
        } else if !has_gain {
            return None;
        }
        let (dropped, first_kept) = (messages[..start].to_vec(), sources.get(start).copied());
        Some(Self { window, dropped, first_kept, drops_unseen: start > first_unseen })
    }

    /// The request for a summary: one message that fits this window, however large the last model's was. It asks
    /// for one that is `brevity` times shorter than there is room for.
    pub fn request(&self, brevity: usize) -> Message {
        // Half of the window, even at two bytes a token.
        let room = self.window.0 as usize;
        let transcript = |longest: usize| {
            let lines = self
                .dropped
                .iter()
                .enumerate()
                .flat_map(|(at, message)| lines(message, if at == 0 { room / 3 } else { longest }));
            lines.collect::<Vec<_>>().join("\n")
        };
        let fitting = [2000, 500].into_iter().map(transcript).find(|text| text.len() <= room);
        let transcript = fitting.unwrap_or_else(|| ends(&transcript(150), room));
        Message::User(vec![prompt::summary_request(
            &transcript,
            self.window.summary_bytes() / BYTES_PER_WORD / brevity,
        )])
    }

    /// Without a `summary` from the model, a list of what was done stands in.
    pub fn event(&self, entries: &[Entry], summary: Option<String>) -> Event {
        let first_kept = self.first_kept.unwrap_or(entries.last().map_or(0, |entry| entry.seq) + 1);
        let before = &entries[..entries.partition_point(|entry| entry.seq < first_kept)];
        let by_model = summary.is_some();
        let summary =
            ends(summary.unwrap_or_else(|| bare_summary(entries, first_kept)).trim(), self.window.summary_bytes());

        let task_start =
            entries.iter().rposition(|entry| matches!(entry.event, Event::TaskStarted { .. })).unwrap_or(0);
        let (earlier, current) = before.split_at(task_start.min(before.len()));
        let mut room = self.window.0 / 4;
        let fits = |text: &&String| room.checked_sub(Size::text(text).likely).map(|left| room = left).is_some();
        let mut earlier: Vec<_> = earlier.iter().rev().filter_map(words).filter(fits).cloned().collect();
        earlier.reverse();
        let briefing = before.iter().rev().find_map(|entry| entry.event.terms()?.1.cloned());
        let attached = before.iter().filter_map(|entry| match &entry.event {
            Event::AttachmentRead { attachment, .. } => Some(attachments::path(attachment)),
            _ => None,
        });
        let attached =
            prompt::names(&attached.collect::<Vec<_>>()).map(|names| format!("\nAttached by the person: {names}"));
        let notes = summary.clone()
            + &attached.unwrap_or_default()
            + if self.drops_unseen { prompt::RESULTS_UNSEEN } else { "" };
        let opening = prompt::compacted(briefing, earlier, &notes, current.iter().filter_map(words).cloned().collect());
        Event::Compacted { opening, summary, first_kept, by_model }
    }
}

/// Frees the bulk of what no request will hold again, so that a long task's memory stays level. The log keeps it.
pub(crate) fn shed(entries: &mut [Entry]) {
    let first_kept = entries.iter().rev().find_map(|entry| match entry.event {
        Event::Compacted { first_kept, .. } => Some(first_kept),
        _ => None,
    });
    for entry in entries.iter_mut().take_while(|entry| Some(entry.seq) < first_kept) {
        match &mut entry.event {
            Event::CallFinished { result, .. } | Event::AttachmentRead { result, .. } => result.text = String::new(),
            Event::CallStarted { action: Action::Write { content, .. }, .. } => *content = String::new(),
            Event::CallStarted { action: Action::Edit { old_text, new_text, .. }, .. } => {
                (*old_text, *new_text) = Default::default()
            }
            Event::Compacted { opening, summary, first_kept: own, .. } if Some(*own) < first_kept => {
                (*opening, *summary) = Default::default()
            }
            // The calls' ids stay, as later ones must differ from them.
            Event::Replied { blocks, .. } => blocks.retain_mut(|block| match block {
                Block::Call(call) => {
                    (call.arguments, call.replay) = Default::default();
                    true
                }
                _ => false,
            }),
            _ => {}
        }
    }
}

/// The position of the last reply, if results follow it. Otherwise the end.
fn first_unseen(messages: &[Message]) -> usize {
    let last = messages.iter().rposition(|message| matches!(message, Message::Assistant(_)));
    last.filter(|last| matches!(messages.get(last + 1), Some(Message::Result(_)))).unwrap_or(messages.len())
}

fn words(entry: &Entry) -> Option<&String> {
    match &entry.event {
        Event::TaskStarted { text, .. } | Event::Interjected { text, .. } => Some(text),
        _ => None,
    }
}

fn lines(message: &Message, longest: usize) -> Vec<String> {
    let of_block = |block: &Block| match block {
        Block::Text { text } => Some(format!("Assistant: {}", ends(text, longest))),
        Block::Call(call) => Some(format!("Call: {} {}", call.name, ends(&call.arguments, longest / 2))),
        Block::Thinking { .. } | Block::Opaque { .. } => None,
    };
    match message {
        Message::User(parts) => vec![format!("User: {}", ends(&parts.join("\n"), longest.max(500)))],
        Message::Media(_) => Vec::new(),
        Message::Assistant(blocks) => blocks.iter().filter_map(of_block).collect(),
        Message::Result(result) => vec![format!("Result: {}", ends(&result.text, longest))],
    }
}

/// The last summary, and a line for each thing said or done since.
fn bare_summary(entries: &[Entry], first_kept: u64) -> String {
    let last = entries.iter().rev().find_map(|entry| match &entry.event {
        Event::Compacted { summary, first_kept, .. } => Some((summary.clone(), *first_kept)),
        _ => None,
    });
    let (mut text, since) = last.unwrap_or_default();
    for entry in entries.iter().filter(|entry| (since..first_kept).contains(&entry.seq)) {
        text += &match &entry.event {
            Event::Replied { blocks, .. } => match kalfa_protocol::reply_text(blocks).trim() {
                "" => continue,
                said => format!("\nSaid: {}", ends(said, 300)),
            },
            Event::CallStarted { action, .. } => match action {
                Action::List { path } | Action::Read { path } | Action::Search { path, .. } => {
                    format!("\nLooked at {path}")
                }
                Action::Write { path, .. } | Action::Edit { path, .. } => format!("\nChanged {path}"),
                Action::Run { command } => format!("\nRan {}", ends(command, 120)),
                Action::Script { code } => format!("\nRan the script {}", ends(code, 200)),
                Action::Use { server, tool, .. } => format!("\nUsed {tool} of {server}"),
                Action::WebSearch { query } => format!("\nSearched the web for {}", ends(query, 200)),
                Action::ReadPage { url, .. } => format!("\nFetched {}", ends(url, 300)),
                Action::ProposeRoutine { plan } => format!("\nProposed the routine {}", plan.name),
                Action::ProposeSkill { skill } => format!("\nProposed the skill {}", skill.name),
                Action::Job { .. } | Action::Submit | Action::Invalid { .. } => continue,
            },
            Event::CallFinished { result, .. } if result.outcome != Outcome::Done || result.exit_code > Some(0) => {
                " (failed)".into()
            }
            Event::Restored { direction, outcome, .. } => {
                format!("\n{}", prompt::restored(*direction, outcome).unwrap_or_default())
            }
            _ => continue,
        };
    }
    text
}

/// At most about `longest` bytes: a third from the start, and the rest from the end.
fn ends(text: &str, longest: usize) -> String {
    if text.len() <= longest {
        return text.to_owned();
    }
    let (head, tail) = (text.floor_char_boundary(longest / 3), text.ceil_char_boundary(text.len() - longest / 3 * 2));
    format!("{} […] {}", &text[..head], &text[tail..])
}
