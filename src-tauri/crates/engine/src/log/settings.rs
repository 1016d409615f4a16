use std::collections::BTreeMap;

use kalfa_protocol::{AllowedHost, Effort, Failure, Limits, Mode, ModelRef, Money, SandboxChoice, ToolServer};
use kalfa_sandbox::HostRule;
use rusqlite::{Connection, OptionalExtension};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{Log, from_json, to_json};
use crate::diagnostics::OrLog;

/// What the person chose in the window. Never a key.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Settings {
    /// Newest first. The first one opens at start.
    pub recent_folders: Vec<String>,
    pub model: Option<ModelRef>,
    /// For new conversations.
    pub mode: Mode,
    /// The Chat Completions server, unless it is OpenAI's.
    pub server: Option<String>,
    /// Servers on this computer that were connected without a key.
    pub keyless_servers: Vec<String>,
    /// The server chosen under "On this computer", and the ports to look on.
    pub local_server: Option<String>,
    pub local_ports: Option<Vec<u16>>,
    pub effort: Option<Effort>,
    pub limits: Limits,
    pub sandbox: SandboxChoice,
    pub allowed_hosts: Vec<AllowedHost>,
    /// Those whose tasks may use the web.
    pub web_folders: Vec<String>,
    /// For an Anthropic key that spans several.
    pub workspace: Option<String>,
    /// What was added to the ceiling of one month, named as `2027-01`.
    pub month_extra: Option<(String, Money)>,
    /// What a million tokens cost, in and out, for models without a known price.
    pub prices: Vec<(ModelRef, (Money, Money))>,
    /// For all folders.
    pub instructions: String,
    pub tool_servers: Vec<ToolServer>,
    /// How to reach the servers that were added without a keyring, as JSON by name.
    pub plain_launches: BTreeMap<String, String>,
    /// The servers for which the keyring has a sign-in.
    pub signed_in: Vec<String>,
}

impl Settings {
    pub fn month_limit(&self, month: &str) -> Money {
        let extra = self.month_extra.as_ref().filter(|(named, _)| named == month).map_or(0, |(_, extra)| extra.0);
        Money(self.limits.month_cost.0.saturating_add(extra))
    }

    pub fn host_rules(&self, folder: &str) -> Vec<HostRule> {
        self.allowed_hosts
            .iter()
            .filter(|allowed| allowed.folder == folder)
            .filter_map(|allowed| allowed.host.parse().ok())
            .collect()
    }

    pub fn rename_folder(&mut self, old: &str, new: &str) {
        if self.recent_folders.iter().any(|recent| recent == new) {
            self.recent_folders.retain(|recent| recent != old);
        }
        let paths =
            self.recent_folders.iter_mut().chain(self.allowed_hosts.iter_mut().map(|allowed| &mut allowed.folder));
        paths.chain(&mut self.web_folders).filter(|path| *path == old).for_each(|path| new.clone_into(path));
    }

    pub fn price(&self, model: &ModelRef) -> Option<(Money, Money)> {
        self.prices.iter().find(|(other, _)| other == model).map(|(_, price)| *price)
    }
}

impl Log {
    pub fn settings(&self) -> Result<Settings, Failure> {
        self.read(load)
    }

    /// For what can be fetched again, so one that can't be read counts as missing.
    pub fn cached<T: DeserializeOwned>(&self, name: &str) -> Option<T> {
        self.read(|db| db.query_row("SELECT value FROM settings WHERE name = ?", [name], |row| from_json(row, 0))).ok()
    }

    pub fn cache(&self, name: &str, value: &impl Serialize) {
        self.write(|db| {
            db.execute("INSERT OR REPLACE INTO settings (name, value) VALUES (?, ?)", [name, &to_json(value)?])
        })
        .or_log("caching a list of models");
    }

    pub fn change_settings(&self, edit: impl FnOnce(&mut Settings)) -> Result<(), Failure> {
        self.write(|db| change(db, edit)).map(|()| self.note_month())
    }
}

pub(super) fn change(db: &Connection, edit: impl FnOnce(&mut Settings)) -> rusqlite::Result<()> {
    let mut settings = load(db)?;
    edit(&mut settings);
    db.execute("INSERT OR REPLACE INTO settings (name, value) VALUES ('app', ?)", [to_json(&settings)?]).map(drop)
}

pub(super) fn are_stored(db: &Connection) -> rusqlite::Result<bool> {
    db.prepare("SELECT 1 FROM settings WHERE name = 'app'")?.exists([])
}

pub(super) fn load(db: &Connection) -> rusqlite::Result<Settings> {
    let stored = db.query_row("SELECT value FROM settings WHERE name = 'app'", [], |row| from_json(row, 0));
    Ok(stored.optional()?.unwrap_or_default())
}
