//! The keys in the system keyring. They are one item, read once, so the system asks for its password at most once.

use std::collections::BTreeMap;
use std::thread;
use std::time::Duration;

use kalfa_protocol::{Failure, KeyringState, Problem};
use secrecy::{ExposeSecret, SecretString};
use tokio::sync::{Mutex, oneshot, watch};
use tokio::time::timeout;

use super::pieces::Item;

/// A locked keyring doesn't fail: it waits on a password prompt. Silence for this long is taken to mean that.
const ANSWER_WAIT: Duration = Duration::from_secs(3);

type Keys = BTreeMap<String, SecretString>;

#[derive(Clone)]
pub(crate) struct Contents {
    pub state: KeyringState,
    keys: Keys,
    /// A thread is waiting for the keyring's answer.
    asking: bool,
    details: Option<String>,
}

pub(crate) struct Vault {
    item: &'static str,
    contents: watch::Sender<Contents>,
    saving: Mutex<()>,
}

impl Default for Vault {
    fn default() -> Self {
        Self::named("provider keys")
    }
}

impl Vault {
    pub fn named(item: &'static str) -> Self {
        let contents = Contents { state: KeyringState::Unread, keys: Keys::new(), asking: false, details: None };
        Self { item, contents: watch::Sender::new(contents), saving: Mutex::new(()) }
    }

    pub fn state(&self) -> KeyringState {
        self.contents.borrow().state
    }

    pub fn key(&self, slot: &str) -> Option<SecretString> {
        self.contents.borrow().keys.get(slot).cloned()
    }

    pub fn changes(&self) -> watch::Receiver<Contents> {
        self.contents.subscribe()
    }

    /// Asks the keyring, unless it is open or already being asked.
    pub fn start_reading(&self) {
        let starts = self.contents.send_if_modified(|contents| {
            let starts = contents.state != KeyringState::Open && !contents.asking;
            if starts {
                (contents.state, contents.asking) = (KeyringState::Reading, true);
            }
            starts
        });
        if starts {
            let answered = self.ask(|item| match item.get() {
                Err(keyring::Error::NoEntry) => Ok(Keys::new()),
                stored => Ok(serde_json::from_str(&stored?).unwrap_or_default()),
            });
            tokio::spawn(answered);
        }
    }

    /// Waits for the keyring's answer, and for `patience` more if it seems to be asking for its password.
    pub async fn read(&self, patience: Duration) -> Result<(), Failure> {
        self.start_reading();
        let mut changes = self.changes();
        changes.wait_for(|contents| contents.state != KeyringState::Reading).await.map(drop).ok();
        timeout(patience, changes.wait_for(|contents| !contents.asking)).await.map(drop).ok();
        self.verdict()
    }

    /// `None` removes the slot's key.
    pub async fn save(&self, slot: &str, key: Option<SecretString>) -> Result<(), Failure> {
        let _turn = self.saving.lock().await;
        // The item holds the other keys too, so it is never written unread.
        self.read(Duration::ZERO).await?;
        let mut keys = self.contents.borrow().keys.clone();
        keys.remove(slot);
        keys.extend(key.map(|key| (slot.to_owned(), key)));

        self.contents.send_modify(|contents| contents.asking = true);
        let answered = self.ask(move |item| {
            let plain: BTreeMap<_, _> = keys.iter().map(|(slot, key)| (slot, key.expose_secret())).collect();
            let done = if keys.is_empty() { item.delete() } else { item.set(&serde_json::json!(plain).to_string()) };
            match done {
                Ok(()) | Err(keyring::Error::NoEntry) => Ok(keys),
                Err(error) => Err(error),
            }
        });
        answered.await;
        self.verdict()
    }

    /// Runs `work` on a thread of its own, which a prompt may hold for ever. A late answer still counts.
    fn ask<W>(&self, work: W) -> impl Future<Output = ()> + use<W>
    where
        W: FnOnce(Item) -> keyring::Result<Keys> + Send + 'static,
    {
        let (contents, silent) = (self.contents.clone(), self.contents.clone());
        let (item, (done, answered)) = (self.item, oneshot::channel::<()>());
        thread::spawn(move || {
            let answer = work(Item(item.to_owned()));
            contents.send_modify(|contents| contents.take(answer));
            drop(done);
        });
        async move {
            if timeout(ANSWER_WAIT, answered).await.is_err() {
                silent.send_modify(|contents| {
                    contents.state = if contents.asking { KeyringState::Locked } else { contents.state }
                });
            }
        }
    }

    fn verdict(&self) -> Result<(), Failure> {
        let contents = self.contents.borrow();
        let problem = match contents.state {
            KeyringState::Open => return Ok(()),
            KeyringState::Unavailable => Problem::KeyringUnavailable,
            _ => Problem::KeyringLocked,
        };
        Err(Failure { problem, details: contents.details.clone() })
    }
}

impl Contents {
    fn take(&mut self, answer: keyring::Result<Keys>) {
        self.asking = false;
        self.details = answer.as_ref().err().map(|error| match keyring::Entry::store_status() {
            Err(cause) => cause.to_string(),
            Ok(()) => error.to_string(),
        });
        self.state = match answer {
            Ok(keys) => {
                self.keys = keys;
                KeyringState::Open
            }
            Err(error) if means_locked(&error) => KeyringState::Locked,
            Err(_) => KeyringState::Unavailable,
        };
    }
}

/// The kind of error doesn't tell: a service without any keyring denies access too, and a locked one fails a write.
pub(super) fn means_locked(error: &keyring::Error) -> bool {
    match error {
        keyring::Error::NoStorageAccess(cause) => !format!("{cause:?}").contains("NoResult"),
        other => ["Locked", "Prompt"].iter().any(|cause| format!("{other:?}").contains(cause)),
    }
}
