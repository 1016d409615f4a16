//! Follows a task on the terminal: shows it, passes on questions and signals, and gathers its receipt.

use std::io;
use std::sync::Arc;

use kalfa_engine::{Engine, Running, Screen};
use kalfa_protocol::{Status, Update};
use tokio::sync::mpsc::{self, UnboundedReceiver};

use crate::questions::Questions;
use crate::receipt::Receipt;
use crate::signals::Signals;
use crate::transcript::Transcript;

pub struct Follower {
    signals: Signals,
    updates: UnboundedReceiver<Update>,
    pub was_stopped: bool,
}

impl Follower {
    /// The screen is for the engine.
    pub fn new() -> io::Result<(Self, Screen)> {
        let (sender, updates) = mpsc::unbounded_channel();
        let follower = Self { signals: Signals::listen()?, updates, was_stopped: false };
        Ok((follower, Box::new(move |update| drop(sender.send(update)))))
    }

    pub async fn unless_stopped<T>(&mut self, work: impl Future<Output = T>) -> Option<T> {
        let done = tokio::select! {
            done = work => Some(done),
            () = self.signals.next() => None,
        };
        self.was_stopped |= done.is_none();
        done
    }

    pub async fn follow(&mut self, engine: &Arc<Engine>, mut running: Running, json: bool) -> io::Result<Receipt> {
        let (mut receipt, mut transcript, mut questions) =
            (Receipt::default(), Transcript::new(json), Questions::new(engine.clone()));
        if let Err(failure) = engine.watch(&running.conversation, running.after) {
            return Ok(Receipt::unstarted(Status::Failed, Some(failure)));
        }
        let mut take = |update: Update| {
            // Another one may have been closed after a crash.
            if !matches!(&update, Update::Conversation { conversation } if conversation.id != running.conversation) {
                transcript.show(&update);
                receipt.note(&update);
            }
            update
        };
        let ended = loop {
            tokio::select! {
                biased;
                () = self.signals.next() => self.was_stopped |= engine.stop_all(),
                Some(update) = self.updates.recv() => questions.follow(take(update)),
                ended = &mut running.ended => break ended?,
            }
        };
        while let Ok(update) = self.updates.try_recv() {
            take(update);
        }
        if let Err(failure) = ended {
            receipt.end(Status::Failed, Some(failure));
        }
        engine.close_tool_servers();
        receipt.find_changes(engine).await;
        Ok(receipt)
    }
}
