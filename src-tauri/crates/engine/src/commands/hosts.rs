//! Which hosts a conversation's commands may reach, and the questions about the others.

use std::pin::Pin;
use std::sync::{Arc, Weak};

use kalfa_protocol::{AllowedHost, Failure, HostAnswer};
use kalfa_sandbox::{Destination, HostRule, Warden};
use parking_lot::Mutex;
use tokio::sync::{Notify, watch};

use crate::Engine;

/// More are refused, so that a command can't bury the window in questions.
const MOST_QUESTIONS: usize = 5;
const MOST_REFUSALS_NAMED: usize = 10;

pub(crate) struct Hosts {
    engine: Weak<Engine>,
    folder: String,
    /// Told when a question opens or closes.
    changed: Arc<Notify>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// Somebody is there to answer.
    attended: bool,
    /// Both last until the next task.
    allowed: Vec<HostRule>,
    declined: Vec<HostRule>,
    /// Dropping a sender wakes the connections that wait for it.
    questions: Vec<(Destination, watch::Sender<()>)>,
    /// Sentences that the model hasn't been told yet.
    refusals: Vec<String>,
}

impl Hosts {
    pub fn new(engine: &Arc<Engine>, folder: &str, changed: Arc<Notify>) -> Self {
        Self { engine: Arc::downgrade(engine), folder: folder.to_owned(), changed, state: Mutex::default() }
    }

    pub fn begin_task(&self, attended: bool, allowed: Vec<HostRule>) {
        let mut state = self.state.lock();
        (state.attended, state.allowed, state.declined) = (attended, allowed, Vec::new());
    }

    pub fn questions(&self) -> Vec<Destination> {
        self.state.lock().questions.iter().map(|(destination, _)| destination.clone()).collect()
    }

    /// An answer about any other host than one that was asked for is ignored.
    pub fn answer(&self, host: &str, answer: HostAnswer) -> Result<(), Failure> {
        let Some(rule) = self.questions().iter().map(Destination::rule).find(|rule| rule.to_string() == host) else {
            return Ok(());
        };
        if let Some(engine) = self.engine.upgrade().filter(|_| answer == HostAnswer::Always) {
            let allowed = AllowedHost { folder: self.folder.clone(), host: host.to_owned() };
            engine.log.change_settings(|settings| {
                settings.allowed_hosts.retain(|other| *other != allowed);
                settings.allowed_hosts.push(allowed);
            })?;
        }
        let mut state = self.state.lock();
        state.questions.retain(|(destination, _)| !rule.covers(destination));
        match answer {
            HostAnswer::Once => state.allowed.push(rule),
            HostAnswer::No => state.declined.push(rule),
            HostAnswer::Always => {}
        }
        self.changed.notify_one();
        Ok(())
    }

    /// For when no command is left to wait for an answer.
    pub fn withdraw_questions(&self) {
        self.state.lock().questions.clear();
    }

    pub fn take_refusals(&self) -> Vec<String> {
        std::mem::take(&mut self.state.lock().refusals)
    }

    /// `None` if it is not to be asked about.
    fn ask(&self, destination: &Destination) -> Option<watch::Receiver<()>> {
        let mut state = self.state.lock();
        if let Some((_, open)) = state.questions.iter().find(|(other, _)| other.rule().covers(destination)) {
            return Some(open.subscribe());
        }
        if !state.attended
            || state.questions.len() >= MOST_QUESTIONS
            || state.declined.iter().any(|rule| rule.covers(destination))
        {
            return None;
        }
        let (open, answered) = watch::channel(());
        state.questions.push((destination.clone(), open));
        self.changed.notify_one();
        Some(answered)
    }

    fn refuse(&self, sentence: String) {
        let refusals = &mut self.state.lock().refusals;
        if refusals.len() < MOST_REFUSALS_NAMED && !refusals.contains(&sentence) {
            refusals.push(sentence);
        }
    }
}

impl Warden for Hosts {
    fn admits<'a>(&'a self, destination: &'a Destination) -> Pin<Box<dyn Future<Output = bool> + Send + 'a>> {
        Box::pin(async move {
            if !self.allows(destination)
                && let Some(mut answered) = self.ask(destination)
            {
                answered.changed().await.ok();
            }
            let is_allowed = self.allows(destination);
            if !is_allowed {
                self.refuse(format!(
                    "A connection to {} was not allowed. Don't try another way round.",
                    destination.rule()
                ));
            }
            is_allowed
        })
    }

    /// The setting is read each time, so that revoking a host works at once.
    fn allows(&self, destination: &Destination) -> bool {
        let settings = self.engine.upgrade().and_then(|engine| engine.log.settings().ok()).unwrap_or_default();
        let always = settings.host_rules(&self.folder);
        always.iter().chain(&self.state.lock().allowed).any(|rule| rule.covers(destination))
    }

    fn misled(&self, destination: &Destination) {
        self.refuse(format!("{} leads to a private address, so it was refused.", destination.rule()));
    }
}
