//! Puts the task's questions to the person at the terminal, one at a time.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::mpsc::{self, Sender};

use kalfa_engine::Engine;
use kalfa_protocol::{Action, Event, HostAnswer, Proposal, Update};

use crate::{terminal, words};

type Question = (String, Box<dyn FnOnce(bool) + Send>);

pub struct Questions {
    engine: Arc<Engine>,
    queue: Sender<Question>,
    action: Option<Action>,
    proposal: Option<Proposal>,
    asked_hosts: Vec<String>,
    /// The call's latest question still waits for its line.
    is_open: Arc<AtomicBool>,
}

impl Questions {
    pub fn new(engine: Arc<Engine>) -> Self {
        let (queue, questions) = mpsc::channel::<Question>();
        std::thread::spawn(move || {
            for (text, answer) in questions {
                answer(terminal::ask(&text));
            }
        });
        Self { engine, queue, action: None, proposal: None, asked_hosts: Vec::new(), is_open: Arc::default() }
    }

    pub fn follow(&mut self, update: Update) {
        match update {
            Update::Entries { conversation, entries } => {
                entries.into_iter().for_each(|entry| self.event(&conversation, entry.event))
            }
            Update::Commands { conversation, view } => {
                let hosts: Vec<_> = view.questions.into_iter().map(|question| question.host).collect();
                for host in hosts.iter().filter(|host| !self.asked_hosts.contains(host)) {
                    let text =
                        format!("A command wants to reach {host}, and could send files there. Allow this? [y/N] ");
                    let (conversation, host) = (conversation.clone(), host.clone());
                    self.ask(text, move |engine, is_yes| {
                        engine
                            .answer_host(&conversation, &host, if is_yes { HostAnswer::Once } else { HostAnswer::No })
                            .ok();
                    });
                }
                self.asked_hosts = hosts;
            }
            _ => {}
        }
    }

    fn event(&mut self, conversation: &str, event: Event) {
        match (event, &self.action) {
            (Event::CallStarted { action, .. }, _) => (self.action, self.proposal) = (Some(action), None),
            (Event::Proposed { proposal, .. }, _) => self.proposal = Some(proposal),
            (Event::Asked { call, question }, Some(action)) => {
                self.is_open = Arc::new(AtomicBool::new(true));
                let (conversation, is_open) = (conversation.to_owned(), self.is_open.clone());
                self.ask(words::question(&question, action, self.proposal.as_ref()), move |engine, is_yes| {
                    if is_open.swap(false, SeqCst) {
                        engine.answer(&conversation, &call, is_yes);
                    }
                });
            }
            // The line that was meant for it must not answer the same call's next question.
            (Event::Answered { .. }, _) if self.is_open.swap(false, SeqCst) => {
                terminal::remark("\nThat is settled, and the task goes on. Press Enter to see any further question.\n");
            }
            _ => {}
        }
    }

    fn ask(&self, text: String, answer: impl FnOnce(&Engine, bool) + Send + 'static) {
        let engine = self.engine.clone();
        self.queue.send((text, Box::new(move |is_yes| answer(&engine, is_yes)))).ok();
    }
}
