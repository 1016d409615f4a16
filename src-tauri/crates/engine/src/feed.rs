//! The one way to the screen. Live view, reload and recovery all read the log from a sequence number.

use std::collections::HashMap;

use kalfa_protocol::{Conversation, Failure, Live, Update};
use parking_lot::Mutex;

use crate::log::Log;

/// Receives updates in order. It must not call back into the engine.
pub type Screen = Box<dyn Fn(Update) + Send>;

pub(crate) struct Feed(Mutex<State>);

struct State {
    screen: Screen,
    /// The conversation on screen, and the last entry that it was sent.
    watched: Option<(String, u64)>,
    /// What each running task has shown since its entry with that number, kept for a screen that joins late.
    live: HashMap<String, (u64, Vec<Live>)>,
}

impl Feed {
    pub fn new(screen: Screen) -> Self {
        Self(Mutex::new(State { screen, watched: None, live: HashMap::new() }))
    }

    pub fn replace_screen(&self, screen: Screen) {
        let mut state = self.0.lock();
        (state.screen, state.watched) = (screen, None);
    }

    pub fn send(&self, update: Update) {
        (self.0.lock().screen)(update);
    }

    /// Builds the update while nothing else can be sent, so that it can't overtake a newer one.
    pub fn send_fresh(&self, build: impl FnOnce() -> Result<Update, Failure>) -> Result<(), Failure> {
        let state = self.0.lock();
        (state.screen)(build()?);
        Ok(())
    }

    pub fn watch(&self, log: &Log, conversation: &str, after: u64) -> Result<(), Failure> {
        let mut state = self.0.lock();
        state.watched = Some((conversation.to_owned(), after));
        state.catch_up(log)?;
        state.send_live();
        Ok(())
    }

    /// Watches from the last `most` entries on, so that a long conversation opens as fast as a short one.
    pub fn open(&self, log: &Log, conversation: String, most: u64) -> Result<(), Failure> {
        let mut state = self.0.lock();
        let (after, before) = log.page_start(&conversation, most)?;
        let entries = log.entries(&conversation, after)?;
        state.watched = Some((conversation.clone(), entries.last().map_or(after, |entry| entry.seq)));
        (state.screen)(Update::Opened { conversation, before, entries });
        state.send_live();
        Ok(())
    }

    /// Sends what has been added to the watched conversation, by any process.
    pub fn catch_up(&self, log: &Log) -> Result<(), Failure> {
        self.0.lock().catch_up(log)
    }

    pub fn committed(&self, log: &Log, conversation: &Conversation) -> Result<(), Failure> {
        let mut state = self.0.lock();
        state.live.remove(&conversation.id);
        state.catch_up(log)?;
        // The person may have changed these meanwhile, and this must not take that back on the screen.
        let allowance = log.allowance(&conversation.id)?;
        let title = log.own_title(&conversation.id)?.unwrap_or_else(|| conversation.title.clone());
        (state.screen)(Update::Conversation {
            conversation: Conversation { allowance, title, ..conversation.clone() },
        });
        Ok(())
    }

    pub fn show(&self, conversation: &str, follows: u64, live: Live) {
        let mut state = self.0.lock();
        if state.watched.as_ref().is_some_and(|(watched, _)| watched == conversation) {
            (state.screen)(Update::Live { conversation: conversation.to_owned(), live: live.clone() });
        }
        merge(&mut state.live.entry(conversation.to_owned()).or_insert((follows, Vec::new())).1, live);
    }
}

impl State {
    fn send_live(&self) {
        let Some((conversation, sent)) = &self.watched else { return };
        let current = self.live.get(conversation).filter(|(follows, _)| follows == sent);
        for live in current.into_iter().flat_map(|(_, shown)| shown) {
            (self.screen)(Update::Live { conversation: conversation.clone(), live: live.clone() });
        }
    }

    fn catch_up(&mut self, log: &Log) -> Result<(), Failure> {
        let Some((conversation, sent)) = &mut self.watched else { return Ok(()) };
        let entries = log.entries(conversation, *sent)?;
        if let Some(last) = entries.last() {
            *sent = last.seq;
            (self.screen)(Update::Entries { conversation: conversation.clone(), entries });
        }
        Ok(())
    }
}

fn merge(shown: &mut Vec<Live>, live: Live) {
    match (shown.last_mut(), live) {
        (Some(Live::Text { text }), Live::Text { text: more })
        | (Some(Live::Thinking { text }), Live::Thinking { text: more }) => text.push_str(&more),
        (Some(last @ Live::Preparing { .. }), live @ Live::Preparing { .. }) => *last = live,
        (_, live @ (Live::Text { .. } | Live::Thinking { .. } | Live::Preparing { .. })) => shown.push(live),
        (_, live) => *shown = vec![live],
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use kalfa_protocol::{Entry, Event};

    use super::*;
    use crate::home::Home;

    #[test]
    fn a_late_screen_gets_the_entries_and_only_what_is_still_live() {
        let scratch = tempfile::tempdir().unwrap();
        let log = Log::open(&Home::at(scratch.path()).unwrap()).unwrap();
        let (sender, updates) = mpsc::channel();
        let feed = Feed::new(Box::new(move |update| sender.send(update).unwrap()));
        let append = |seq| {
            let entries = vec![Entry { seq, at: 0, event: Event::ReasoningDropped }];
            log.append(&mut Conversation::new("c".into(), "/".into()), None, &entries, None).unwrap();
            Update::Entries { conversation: "c".into(), entries }
        };
        let text = |text: &str| Live::Text { text: text.into() };

        let first = append(1);
        [text("void"), Live::Requesting, text("Hel"), text("lo")].into_iter().for_each(|live| feed.show("c", 1, live));
        feed.watch(&log, "c", 0).unwrap();
        let [requesting, hello] =
            [Live::Requesting, text("Hello")].map(|live| Update::Live { conversation: "c".into(), live });
        assert_eq!(updates.try_iter().collect::<Vec<_>>(), [first, requesting, hello]);

        let second = append(2);
        feed.watch(&log, "c", 1).unwrap();
        assert_eq!(updates.try_iter().collect::<Vec<_>>(), [second]);
    }
}
