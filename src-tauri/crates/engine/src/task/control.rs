use parking_lot::Mutex;
use tokio::sync::oneshot;
use tokio_util::sync::CancellationToken;

use super::Halt;

/// The person's hold on a running task.
pub(crate) struct Control {
    pub stop: CancellationToken,
    /// Somebody is there to answer questions.
    pub attended: bool,
    question: Mutex<Option<(String, oneshot::Sender<bool>)>>,
}

impl Control {
    pub fn new(attended: bool) -> Self {
        Self { stop: CancellationToken::new(), attended, question: Mutex::new(None) }
    }

    /// An answer to any other call is ignored, so a double click can't allow the next one.
    pub fn answer(&self, call: &str, allowed: bool) {
        if let Some((_, waiting)) = self.question.lock().take_if(|(open, _)| open == call) {
            waiting.send(allowed).ok();
        }
    }

    pub(super) fn expect_answer(&self, call: &str) -> oneshot::Receiver<bool> {
        let (sender, answer) = oneshot::channel();
        *self.question.lock() = Some((call.to_owned(), sender));
        answer
    }

    pub(super) fn check(&self) -> Result<(), Halt> {
        if self.stop.is_cancelled() { Err(Halt::Stopped) } else { Ok(()) }
    }

    pub(super) async fn unless_stopped<T>(&self, work: impl Future<Output = T>) -> Result<T, Halt> {
        self.stop.run_until_cancelled(work).await.ok_or(Halt::Stopped)
    }
}
