use std::sync::Arc;

use kalfa_folder::{Folder, Identity};
use kalfa_protocol::{
    CallResult, Charge, Conversation, Draft, Entry, Event, Failure, Live, Outcome, Problem, Status, Update,
};

use crate::context::shed;
use crate::log::{Lease, Reservation};
use crate::prompt::{CALL_INTERRUPTED, CALL_NOT_RUN};
use crate::{Engine, now};

/// The one writer of a conversation. What it records is committed first, and shown after.
pub(crate) struct Journal {
    engine: Arc<Engine>,
    conversation: Conversation,
    /// That of a new conversation's folder, which is stored with its first event.
    folder: Option<Identity>,
    entries: Vec<Entry>,
    _lease: Lease,
}

impl Journal {
    pub fn create(engine: Arc<Engine>, lease: Lease, id: String, folder: &Folder) -> Self {
        let conversation = Conversation::new(id, folder.root().display().to_string());
        Self { engine, conversation, folder: Some(folder.identity()), entries: Vec::new(), _lease: lease }
    }

    /// The id is looked up first, since it names a file and may come from the page.
    pub async fn take(engine: &Arc<Engine>, id: &str) -> Result<Self, Failure> {
        let known = engine.log.conversation(id)?;
        Self::open(engine.clone(), Lease::take(&engine.home, &known.id).await?, id)
    }

    /// Holding the lease proves that nobody is running the conversation, so a task that never ended has crashed.
    pub fn open(engine: Arc<Engine>, lease: Lease, id: &str) -> Result<Self, Failure> {
        let (conversation, mut entries) = (engine.log.conversation(id)?, engine.log.entries(id, 0)?);
        shed(&mut entries);
        let mut journal = Self { engine, conversation, folder: None, entries, _lease: lease };
        // Nobody knows how much of the reply was written, so it costs its worst case.
        for (reservation, charge) in journal.engine.log.open_reservations(id)? {
            journal.record_at(journal.conversation.updated_at, [Event::Charged { charge }], Some(&reservation))?;
        }
        if journal.conversation.is_running() {
            let mut events = journal.close_open_call();
            let queued = journal.engine.log.queued(id)?.into_iter();
            events.extend(queued.map(|Draft { text, attachments }| Event::Interjected { text, attachments }));
            events.push(Event::TaskEnded { status: Status::Interrupted, failure: None, reached: None, changes: None });
            journal.record_at(journal.conversation.updated_at, events, None)?;
        }
        Ok(journal)
    }

    /// A model must not go on from a history with a hole in it.
    pub fn check_whole(&self) -> Result<(), Problem> {
        if self.last_seq() != self.entries.len() as u64 {
            return Err(Problem::ConversationDamaged);
        }
        self.newest_first().try_for_each(|event| match event {
            Event::Unreadable { is_newer: true } => Err(Problem::ConversationTooNew),
            Event::Unreadable { is_newer: false } => Err(Problem::ConversationDamaged),
            _ => Ok(()),
        })
    }

    pub fn conversation(&self) -> &Conversation {
        &self.conversation
    }

    /// The id of its last task.
    pub fn task(&self) -> &str {
        self.conversation.tasks.last().map_or("", |task| &task.id)
    }

    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    pub fn newest_first(&self) -> impl Iterator<Item = &Event> {
        self.entries.iter().rev().map(|entry| &entry.event)
    }

    pub fn last_seq(&self) -> u64 {
        self.entries.last().map_or(0, |entry| entry.seq)
    }

    /// All of the events, or none.
    pub fn record(&mut self, events: impl IntoIterator<Item = Event>) -> Result<(), Failure> {
        self.record_at(now(), events, None)
    }

    /// Records a request's charge together with what came of it. Without a charge, the provider never took it.
    pub fn settle(
        &mut self,
        reservation: &Reservation,
        charge: Option<Charge>,
        events: impl IntoIterator<Item = Event>,
    ) -> Result<(), Failure> {
        let charged = charge.map(|charge| Event::Charged { charge });
        self.record_at(now(), charged.into_iter().chain(events), Some(reservation))?;
        self.engine.feed.send_fresh(|| Ok(Update::Month { month: self.engine.log.month_spend()? }))
    }

    fn record_at(
        &mut self,
        at: i64,
        events: impl IntoIterator<Item = Event>,
        reservation: Option<&Reservation>,
    ) -> Result<(), Failure> {
        let entries: Vec<_> =
            (self.last_seq() + 1..).zip(events).map(|(seq, event)| Entry { seq, at, event }).collect();
        if entries.is_empty() && reservation.is_none() {
            return Ok(());
        }
        let mut conversation = self.conversation.clone();
        entries.iter().for_each(|entry| conversation.apply(entry));
        self.engine.log.append(&mut conversation, self.folder, &entries, reservation)?;
        self.conversation = conversation;
        if entries.iter().any(|entry| matches!(entry.event, Event::Interjected { .. })) {
            self.engine.publish_queue(&self.conversation.id)?;
        }
        let has_compacted = entries.iter().any(|entry| matches!(entry.event, Event::Compacted { .. }));
        self.entries.extend(entries);
        if has_compacted {
            shed(&mut self.entries);
        }
        self.engine.feed.committed(&self.engine.log, &self.conversation)
    }

    pub fn show(&self, live: Live) {
        self.engine.feed.show(&self.conversation.id, self.last_seq(), live);
    }

    /// The result for a call that started and never finished. It is never run again.
    pub(super) fn close_open_call(&self) -> Vec<Event> {
        let interrupted = CallResult::error(Outcome::Interrupted, CALL_INTERRUPTED);
        let last = self.newest_first().find(|event| !matches!(event, Event::ChangesBegan | Event::Charged { .. }));
        let (call, result) = match last {
            Some(Event::CallStarted { call, .. } | Event::Answered { call, allowed: true }) => (call, interrupted),
            Some(Event::Asked { call, .. } | Event::Answered { call, allowed: false }) => {
                (call, CallResult { text: CALL_NOT_RUN.to_owned(), ..interrupted })
            }
            _ => return Vec::new(),
        };
        vec![Event::CallFinished { call: call.clone(), result }]
    }
}
