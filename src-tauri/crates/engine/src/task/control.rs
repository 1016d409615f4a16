use std::sync::Weak;

use kalfa_folder::Batch;
use kalfa_protocol::{Event, Failure};
use parking_lot::Mutex;
use tokio::sync::oneshot;
use tokio_util::sync::CancellationToken;

use super::Halt;
use crate::Words;

/// The person's hold on a running task.
pub(crate) struct Control {
    pub stop: CancellationToken,
    /// Somebody is there to answer questions.
    pub attended: bool,
    question: Mutex<Option<(String, oneshot::Sender<bool>)>>,
    /// Typed during the task, and not yet logged. `None` once the task takes no more.
    messages: Mutex<Option<Vec<Words>>>,
    /// A script's changes, while they are being judged.
    pub batch: Mutex<Weak<Batch>>,
}

impl Control {
    pub fn new(attended: bool) -> Self {
        Self {
            stop: CancellationToken::new(),
            attended,
            question: Mutex::new(None),
            messages: Mutex::new(Some(Vec::new())),
            batch: Mutex::default(),
        }
    }

    /// Returns whether the task will get it. `store` is called before the task can take it.
    pub fn queue(&self, words: Words, store: impl FnOnce(&Words) -> Result<(), Failure>) -> Result<bool, Failure> {
        let mut messages = self.messages.lock();
        let Some(messages) = messages.as_mut() else { return Ok(false) };
        store(&words)?;
        messages.push(words);
        Ok(true)
    }

    pub(super) fn take_messages(&self) -> Vec<Event> {
        events(self.messages.lock().as_mut().map(std::mem::take))
    }

    /// Returns whether none was waiting.
    pub(super) fn close_unless_messages(&self) -> bool {
        self.messages.lock().take_if(|messages| messages.is_empty()).is_some()
    }

    /// Gives those that the model never got. They are logged, so that it does when the task goes on.
    pub(super) fn close(&self) -> Vec<Event> {
        events(self.messages.lock().take())
    }

    /// An answer to any other call is ignored, so a double click can't allow the next one.
    pub fn answer(&self, call: &str, allowed: bool) {
        if let Some((_, waiting)) = self.question.lock().take_if(|(open, _)| open == call) {
            waiting.send(allowed).ok();
        }
    }

    pub fn expect_answer(&self, call: &str) -> oneshot::Receiver<bool> {
        let (sender, answer) = oneshot::channel();
        *self.question.lock() = Some((call.to_owned(), sender));
        answer
    }

    pub fn check(&self) -> Result<(), Halt> {
        if self.stop.is_cancelled() { Err(Halt::Stopped) } else { Ok(()) }
    }

    pub async fn unless_stopped<T>(&self, work: impl Future<Output = T>) -> Result<T, Halt> {
        self.stop.run_until_cancelled(work).await.ok_or(Halt::Stopped)
    }
}

fn events(messages: Option<Vec<Words>>) -> Vec<Event> {
    messages.into_iter().flatten().map(|Words { text, attachments }| Event::Interjected { text, attachments }).collect()
}
