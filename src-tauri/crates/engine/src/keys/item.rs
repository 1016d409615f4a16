//! One item of the system keyring, read afresh each time. That suits what another program may change.

use kalfa_protocol::{Failure, Problem};
use tokio::sync::oneshot;
use tokio::time::timeout;

use super::UNLOCK_WAIT;
use super::pieces::Item;
use super::vault::means_locked;

pub(crate) async fn read(name: String) -> Result<Option<String>, Failure> {
    with_item(name, |item| item.get().map(Some)).await
}

/// `None` removes it.
pub(crate) async fn write(name: String, content: Option<String>) -> Result<(), Failure> {
    with_item(name, |item| content.map_or_else(|| item.delete(), |text| item.set(&text))).await
}

/// `work` gets a thread of its own, which a prompt may hold for ever.
async fn with_item<T: Default + Send + 'static>(
    name: String,
    work: impl FnOnce(Item) -> keyring::Result<T> + Send + 'static,
) -> Result<T, Failure> {
    let (done, answer) = oneshot::channel();
    std::thread::spawn(move || done.send(work(Item(name))).is_ok());
    match timeout(UNLOCK_WAIT, answer).await.ok().and_then(Result::ok).ok_or(Problem::KeyringLocked)? {
        Ok(found) => Ok(found),
        Err(keyring::Error::NoEntry) => Ok(T::default()),
        Err(error) if means_locked(&error) => Err(Problem::KeyringLocked.because(error)),
        Err(error) => Err(Problem::KeyringUnavailable.because(error)),
    }
}
