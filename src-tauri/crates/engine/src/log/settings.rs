use kalfa_protocol::{Failure, Mode, ModelRef};
use rusqlite::{Connection, OptionalExtension};
use serde::{Deserialize, Serialize};

use super::{Log, from_json, to_json};

/// What the person chose in the window. Never a key.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Settings {
    /// Newest first. The first one opens at start.
    pub recent_folders: Vec<String>,
    pub model: Option<ModelRef>,
    pub mode: Mode,
    /// The Chat Completions server, unless it is OpenAI's.
    pub server: Option<String>,
    /// Servers on this computer that were connected without a key.
    pub keyless_servers: Vec<String>,
}

impl Log {
    pub fn settings(&self) -> Result<Settings, Failure> {
        self.read(load)
    }

    pub fn change_settings(&self, change: impl FnOnce(&mut Settings)) -> Result<(), Failure> {
        self.write(|db| {
            let mut settings = load(db)?;
            change(&mut settings);
            db.execute("INSERT OR REPLACE INTO settings (name, value) VALUES ('app', ?)", [to_json(&settings)?])
                .map(drop)
        })
    }
}

fn load(db: &Connection) -> rusqlite::Result<Settings> {
    let stored = db.query_row("SELECT value FROM settings WHERE name = 'app'", [], |row| from_json(row, 0));
    Ok(stored.optional()?.unwrap_or_default())
}
