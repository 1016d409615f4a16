//! A call's way to the web: the person's consent, who vouches for an address, and the requests themselves.

use std::sync::Arc;

use kalfa_model::{Findings, Search};
use kalfa_protocol::{Action, Event, Failure, Money, Outcome, Question};
use kalfa_sandbox::{Destination, Warden};
use kalfa_web::{Address, Body, Limits, addresses_typed_in, fetch};

use super::grant::NOT_GRANTED;
use super::plan::{OnWeb, Plan, PlanContext, Reach, Writes};
use super::{DECLINED, Denial, Gate, Grant};
use crate::Web;
use crate::task::{Journal, Task};

/// In bytes. A page is read whole before any of it is shown.
const LARGEST_TEXT: u64 = 10_000_000;
const LARGEST_FILE: u64 = 100_000_000;
/// A download may take so many times as long as a reading.
const DOWNLOAD_PATIENCE: u32 = 5;

impl Task {
    /// The setting is read each time, so that taking it back works at once.
    pub(super) fn has_web(&self) -> Result<bool, Failure> {
        Ok(match self.equipment.web {
            Web::Off => false,
            Web::On => true,
            Web::Asked => self.engine.log.settings()?.web_folders.contains(&self.commands.folder),
        })
    }

    fn search(&self) -> Option<Search> {
        let (log, models) = (&self.engine.log, &self.engine.models);
        let endpoint = self.endpoint();
        Search::at(&endpoint, models.known(log, &log.settings().ok()?, &endpoint, &self.terms.model))
    }
}

impl Gate<'_> {
    pub(super) async fn ask_for_web(&mut self, journal: &mut Journal, call: &str) -> Result<(), Denial> {
        if self.task.equipment.web == Web::Off || std::mem::replace(&mut self.is_web_declined, true) {
            return Err(Denial::Refused(Outcome::Declined, DECLINED.to_owned()));
        }
        self.ask(journal, call, Question::Web).await?;
        self.is_web_declined = false;
        let Task { engine, commands, .. } = self.task;
        engine.log.change_settings(|settings| {
            settings.web_folders.retain(|other| *other != commands.folder);
            settings.web_folders.push(commands.folder.clone());
        })?;
        engine.changed.send_replace(());
        Ok(())
    }
}

impl PlanContext<'_> {
    /// `None` where the provider can't search.
    pub fn searching(&self, action: Action) -> Option<Plan> {
        let fee = Some(self.task.search()?.worst_charge());
        Some(Plan { action, writes: Writes::Nothing, reach: Reach::Web(OnWeb::Search), fee })
    }

    /// Only the person's words and the addresses kept with a result count. Any other text may echo the model's own.
    pub fn reach_of(&self, address: &Address) -> Reach {
        let is_same = |text: &String| Address::parse(text).as_ref() == Some(address);
        let is_typed = self.journal.newest_first().any(|event| match event {
            Event::TaskStarted { text, .. } | Event::Interjected { text, .. } => {
                addresses_typed_in(text).contains(address)
            }
            _ => false,
        });
        let mut given = self.journal.newest_first().filter_map(|event| event.result()?.web.as_ref());
        Reach::Web(if is_typed || self.task.commands.hosts.allows(&address.destination) {
            OnWeb::Named
        } else if !address.is_private()
            && given.any(|web| web.sources.iter().map(|source| &source.url).chain(&web.links).any(is_same))
        {
            OnWeb::Linked
        } else {
            OnWeb::Unknown { is_private: address.is_private() }
        })
    }
}

impl Grant<'_> {
    /// Also gives what it cost. `None` if it was stopped.
    pub async fn search(&self, query: &str) -> Option<(Result<Findings, String>, Option<Money>)> {
        let Some(search) = self.task.search().filter(|_| self.reach == Reach::Web(OnWeb::Search)) else {
            return Some((Err(NOT_GRANTED.to_owned()), None));
        };
        let searched = search.run(&self.task.engine.models.client, query, self.task.patience(), self.stop()).await;
        let cost = searched.charge.as_ref().and_then(|charge| charge.cost);
        *self.fee.lock() = searched.charge;
        let in_words = |Failure { problem, details }| format!("{problem} {}", details.unwrap_or_default());
        Some((searched.outcome?.map_err(in_words), cost))
    }

    /// With `goes_on`, the last page is taken again if it is the same, so that its pieces fit. `None` if it was stopped.
    pub async fn fetch(&self, address: &Address, goes_on: bool) -> Option<Result<Arc<Body>, String>> {
        let is_named = match self.reach {
            // The question said that it is private.
            Reach::Web(OnWeb::Named | OnWeb::Unknown { is_private: true }) => true,
            Reach::Web(OnWeb::Linked | OnWeb::Unknown { is_private: false }) => false,
            Reach::Web(OnWeb::Search) | Reach::Confined | Reach::Hosts | Reach::Unconfined(_) => {
                return Some(Err(NOT_GRANTED.to_owned()));
            }
        };
        let last = &self.task.parsed.last_page;
        if let Some((_, body)) = last.lock().clone().filter(|(own, _)| goes_on && own == address) {
            return Some(Ok(body));
        }
        let patience = self.task.engine.config.reading_patience;
        let limits = match self.writes {
            Writes::Nothing => Limits { time: patience, text: LARGEST_TEXT, other: LARGEST_FILE },
            _ => Limits { time: patience * DOWNLOAD_PATIENCE, text: LARGEST_FILE, other: LARGEST_FILE },
        };
        let may_be_private = |destination: &Destination| {
            (is_named && *destination == address.destination) || self.task.commands.hosts.allows(destination)
        };
        let fetched = self.stop().run_until_cancelled(fetch(address, limits, &may_be_private)).await?.map(Arc::new);
        *last.lock() = fetched
            .as_ref()
            .ok()
            .filter(|_| self.writes == Writes::Nothing)
            .map(|body| (address.clone(), body.clone()));
        Some(fetched.map_err(|error| error.to_string()))
    }
}
