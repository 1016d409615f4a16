//! The one source of truth: every conversation's events, in SQLite. Several processes may use it at once.

mod browse;
mod drafts;
mod lease;
mod ledger;
mod schema;
mod settings;

use kalfa_protocol::{Conversation, Entry, Event, Failure, Problem};
pub(crate) use lease::Lease;
pub(crate) use ledger::{MonthLeft, Reservation, Row as LedgerRow, this_month};
use parking_lot::Mutex;
use rusqlite::types::Type;
use rusqlite::{Connection, ErrorCode, OptionalExtension, Row, TransactionBehavior, params};
pub(crate) use schema::set_aside;
use serde::Serialize;
use serde::de::DeserializeOwned;
pub(crate) use settings::Settings;

use crate::home::Home;

pub(crate) struct Log {
    home: Home,
    connection: Mutex<Connection>,
}

impl Log {
    pub fn open(home: &Home) -> Result<Self, Failure> {
        Ok(Self { connection: Mutex::new(schema::open(home)?), home: home.clone() })
    }

    /// Commits the entries together with the summary that they lead to. A charge among them settles `reservation`.
    pub fn append(
        &self,
        conversation: &Conversation,
        entries: &[Entry],
        reservation: Option<&Reservation>,
    ) -> Result<(), Failure> {
        self.write(|db| {
            if let Some(reservation) = reservation {
                let charge = entries.iter().find_map(|entry| match &entry.event {
                    Event::Charged { charge } => Some(charge),
                    _ => None,
                });
                ledger::settle(db, reservation, charge)?;
            }
            db.prepare_cached(
                "INSERT INTO conversations (id, folder, updated_at, summary) VALUES (?1, ?2, ?3, ?4)
                 ON CONFLICT (id) DO UPDATE SET updated_at = ?3, summary = ?4",
            )?
            .execute(params![
                conversation.id,
                conversation.folder,
                conversation.updated_at,
                to_json(conversation)?
            ])?;
            let mut insert =
                db.prepare_cached("INSERT INTO events (conversation, seq, at, event) VALUES (?, ?, ?, ?)")?;
            for entry in entries {
                insert.execute(params![conversation.id, entry.seq.cast_signed(), entry.at, to_json(&entry.event)?])?;
            }
            Ok(())
        })
    }

    pub fn entries(&self, conversation: &str, after: u64) -> Result<Vec<Entry>, Failure> {
        self.read(|db| {
            db.prepare_cached("SELECT seq, at, event FROM events WHERE conversation = ? AND seq > ? ORDER BY seq")?
                .query_map(params![conversation, after.cast_signed()], entry)?
                .collect()
        })
    }

    pub fn conversation(&self, id: &str) -> Result<Conversation, Failure> {
        let found = self.read(|db| {
            db.query_row("SELECT summary FROM conversations WHERE id = ?", [id], |row| from_json(row, 0)).optional()
        })?;
        found.ok_or_else(|| Problem::UnknownConversation { conversation: id.to_owned() }.into())
    }

    /// Oldest first.
    pub fn conversations(&self, folder: Option<&str>) -> Result<Vec<Conversation>, Failure> {
        self.read(|db| {
            db.prepare_cached(
                "SELECT summary FROM conversations WHERE ?1 IS NULL OR folder = ?1 ORDER BY updated_at, rowid",
            )?
            .query_map([folder], |row| from_json(row, 0))?
            .collect()
        })
    }

    /// Changes whenever another process commits.
    pub fn foreign_version(&self) -> Result<i64, Failure> {
        self.read(|db| db.pragma_query_value(None, "data_version", |row| row.get(0)))
    }

    fn read<T>(&self, work: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T, Failure> {
        work(&self.connection.lock()).map_err(|error| failure(&self.home, error))
    }

    fn write<T>(&self, work: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T, Failure> {
        commit(&mut self.connection.lock(), work).map_err(|error| failure(&self.home, error))
    }

    /// Once this returns, it survives a power cut.
    fn write_durably<T>(&self, work: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T, Failure> {
        let mut db = self.connection.lock();
        let done = db.pragma_update(None, "synchronous", "FULL").and_then(|()| commit(&mut db, work));
        db.pragma_update(None, "synchronous", "NORMAL").and(done).map_err(|error| failure(&self.home, error))
    }
}

fn commit<T>(db: &mut Connection, work: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> rusqlite::Result<T> {
    let transaction = db.transaction_with_behavior(TransactionBehavior::Immediate)?;
    let value = work(&transaction)?;
    transaction.commit().map(|()| value)
}

fn entry(row: &Row<'_>) -> rusqlite::Result<Entry> {
    Ok(Entry { seq: row.get::<_, i64>(0)?.cast_unsigned(), at: row.get(1)?, event: from_json(row, 2)? })
}

fn to_json(value: &impl Serialize) -> rusqlite::Result<String> {
    serde_json::to_string(value).map_err(|error| rusqlite::Error::ToSqlConversionFailure(error.into()))
}

fn from_json<T: DeserializeOwned>(row: &Row<'_>, column: usize) -> rusqlite::Result<T> {
    serde_json::from_str(&row.get::<_, String>(column)?)
        .map_err(|error| rusqlite::Error::FromSqlConversionFailure(column, Type::Text, error.into()))
}

fn failure(home: &Home, error: rusqlite::Error) -> Failure {
    match error.sqlite_error_code() {
        Some(ErrorCode::DiskFull) => Problem::DiskFull.because(error),
        // Without a code, a row didn't hold what was written. `Unknown` is what a missing table gives.
        None | Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase | ErrorCode::Unknown) => {
            Problem::HistoryDamaged { path: home.history().display().to_string() }.because(error)
        }
        Some(_) => home.failure(error),
    }
}
