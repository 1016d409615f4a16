//! The one source of truth: every conversation's events, in SQLite. Several processes may use it at once.

mod browse;
mod conversations;
mod drafts;
mod lease;
mod ledger;
mod month_file;
mod places;
mod routines;
mod schema;
mod settings;

use kalfa_folder::Identity;
use kalfa_protocol::{Conversation, Entry, Event, Failure, Problem};
pub(crate) use lease::Lease;
pub(crate) use ledger::{MonthLeft, Reservation, Row as LedgerRow, this_month};
use parking_lot::Mutex;
pub(crate) use places::KnownFolder;
use rusqlite::types::Type;
use rusqlite::{Connection, ErrorCode, Row, TransactionBehavior, params};
pub(crate) use schema::set_aside;
use serde::Serialize;
use serde::de::DeserializeOwned;
pub(crate) use settings::Settings;

use crate::home::Home;
use crate::in_place;

pub(crate) struct Log {
    home: Home,
    connection: Mutex<Connection>,
}

impl Log {
    pub fn open(home: &Home) -> Result<Self, Failure> {
        let log = Self { connection: Mutex::new(schema::open(home)?), home: home.clone() };
        log.recover_month()?;
        Ok(log)
    }

    /// Commits the entries together with the summary that they lead to. A charge among them settles `reservation`.
    ///
    /// `conversation` gets the folder and the allowance that are stored, since anybody may have changed those.
    pub fn append(
        &self,
        conversation: &mut Conversation,
        folder: Option<Identity>,
        entries: &[Entry],
        reservation: Option<&Reservation>,
    ) -> Result<(), Failure> {
        let starts = |entry: &&Entry| matches!(entry.event, Event::TaskStarted { .. } | Event::TaskContinued { .. });
        let started_with = entries.iter().rfind(starts).and_then(|entry| Some(entry.event.terms()?.0.allowance()));
        (conversation.folder, conversation.allowance) = self.write(|db| {
            if let Some(reservation) = reservation {
                let charge = entries.iter().find_map(|entry| match &entry.event {
                    Event::Charged { charge } => Some(charge),
                    _ => None,
                });
                ledger::settle(db, reservation, charge)?;
            }
            let stored = conversations::save(db, conversation, folder, started_with)?;
            let mut insert =
                db.prepare_cached("INSERT INTO events (conversation, seq, at, event) VALUES (?, ?, ?, ?)")?;
            for entry in entries {
                insert.execute(params![conversation.id, entry.seq.cast_signed(), entry.at, to_json(&entry.event)?])?;
                if matches!(entry.event, Event::Interjected { .. }) {
                    drafts::dequeue(db, &conversation.id)?;
                }
            }
            Ok(stored)
        })?;
        if reservation.is_some() {
            self.note_month();
        }
        Ok(())
    }

    pub fn entries(&self, conversation: &str, after: u64) -> Result<Vec<Entry>, Failure> {
        self.read(|db| entries(db, conversation, after))
    }

    /// Changes whenever another process commits.
    pub fn foreign_version(&self) -> Result<i64, Failure> {
        self.read(|db| db.pragma_query_value(None, "data_version", |row| row.get(0)))
    }

    fn read<T>(&self, work: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T, Failure> {
        in_place(|| work(&self.connection.lock())).map_err(|error| failure(&self.home, error))
    }

    fn write<T>(&self, work: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T, Failure> {
        in_place(|| commit(&mut self.connection.lock(), work)).map_err(|error| failure(&self.home, error))
    }

    /// Once this returns, it survives a power cut.
    fn write_durably<T>(&self, work: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T, Failure> {
        let done = in_place(|| {
            let mut db = self.connection.lock();
            let done = db.pragma_update(None, "synchronous", "FULL").and_then(|()| commit(&mut db, work));
            db.pragma_update(None, "synchronous", "NORMAL").and(done)
        });
        done.map_err(|error| failure(&self.home, error))
    }
}

fn commit<T>(db: &mut Connection, work: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> rusqlite::Result<T> {
    let transaction = db.transaction_with_behavior(TransactionBehavior::Immediate)?;
    let value = work(&transaction)?;
    transaction.commit().map(|()| value)
}

fn entries(db: &Connection, conversation: &str, after: u64) -> rusqlite::Result<Vec<Entry>> {
    db.prepare_cached("SELECT seq, at, event FROM events WHERE conversation = ? AND seq > ? ORDER BY seq")?
        .query_map(params![conversation, after.cast_signed()], entry)?
        .collect()
}

fn entry(row: &Row<'_>) -> rusqlite::Result<Entry> {
    Ok(Entry { seq: row.get::<_, i64>(0)?.cast_unsigned(), at: row.get(1)?, event: event(row, 2) })
}

/// One that can't be read must not hide the others.
fn event(row: &Row<'_>, column: usize) -> Event {
    let text = row.get_ref(column).ok().and_then(|value| value.as_bytes().ok()).unwrap_or_default();
    serde_json::from_slice(text).unwrap_or_else(|error| {
        let kind = serde_json::from_slice::<serde_json::Value>(text).unwrap_or_default()["type"].take();
        let unknown_kind = format!("unknown variant `{}`", kind.as_str().unwrap_or_default());
        Event::Unreadable { is_newer: error.to_string().starts_with(&unknown_kind) }
    })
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
