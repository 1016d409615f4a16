//! Every request's cost. A row is opened at the worst case before the request, and settled after it.
//!
//! Rows don't depend on their conversation, so nothing that happens to one lowers a total.

use kalfa_protocol::{Charge, Conversation, Failure, Money, MonthSpend};
use rusqlite::{Connection, params};

use super::{Log, from_json, settings, to_json};
use crate::now;

pub(crate) struct Reservation(i64);

/// What is left of the month's ceiling.
#[derive(Clone, Copy)]
pub(crate) struct MonthLeft {
    /// If the requests under way all came to their worst.
    pub at_least: Money,
    /// If they cost nothing.
    pub at_most: Money,
}

pub(crate) struct Row {
    pub at: i64,
    pub day: String,
    pub conversation: String,
    pub task: String,
    pub folder: String,
    pub model: String,
    pub charge: Charge,
}

fn today() -> String {
    jiff::ZonedDateTime::now().date().to_string()
}

/// As `2027-01`, by the local calendar.
pub(crate) fn this_month() -> String {
    today()[..7].to_owned()
}

impl Log {
    /// Reserves what `fit` gives, with no other request reserved in between. `limit` replaces the month's setting.
    pub fn reserve<Refusal>(
        &self,
        conversation: &Conversation,
        model: &str,
        limit: Option<Money>,
        fit: impl FnOnce(MonthLeft) -> Result<Charge, Refusal>,
    ) -> Result<Result<(Reservation, Charge), Refusal>, Failure> {
        let task = conversation.tasks.last().map_or("", |task| &task.id);
        self.recover_month()?;
        let reserved = self.write_durably(|db| {
            let month = this_month();
            let limit = limit.unwrap_or(settings::load(db)?.month_limit(&month));
            let (settled, open) = sums(db, &month)?;
            let at_most = Money(limit.0.saturating_sub(settled));
            let worst = match fit(MonthLeft { at_least: Money(at_most.0.saturating_sub(open)), at_most }) {
                Ok(worst) => worst,
                Err(refusal) => return Ok(Err(refusal)),
            };
            Ok(Ok((insert(db, [&conversation.id, task, &conversation.folder, model], &worst, true)?, worst)))
        })?;
        Ok(reserved.inspect(|_| self.note_month()))
    }

    /// For a conversation that crashed during a request.
    pub fn open_reservations(&self, conversation: &str) -> Result<Vec<(Reservation, Charge)>, Failure> {
        self.read(|db| {
            db.prepare_cached("SELECT id, charge, cost FROM ledger WHERE is_open AND conversation = ?")?
                .query_map([conversation], |row| Ok((Reservation(row.get(0)?), charge(row, 1)?)))?
                .collect()
        })
    }

    pub fn with_open_reservations(&self) -> Result<Vec<String>, Failure> {
        self.read(|db| {
            db.prepare_cached("SELECT conversation FROM ledger WHERE is_open")?
                .query_map([], |row| row.get(0))?
                .collect()
        })
    }

    pub fn month_spend(&self) -> Result<MonthSpend, Failure> {
        let month = this_month();
        self.read(|db| {
            Ok(MonthSpend { spent: Money(sums(db, &month)?.0), limit: settings::load(db)?.month_limit(&month) })
        })
    }

    /// The settled rows whose day starts with `prefix`, oldest first.
    pub fn ledger(&self, prefix: &str) -> Result<Vec<Row>, Failure> {
        self.read(|db| {
            let sql = "SELECT at, day, conversation, task, folder, model, charge, cost FROM ledger
                       WHERE day BETWEEN ?1 AND ?1 || '~' AND NOT is_open ORDER BY id";
            let read = |row: &rusqlite::Row<'_>| {
                let (conversation, task, folder, model) = (row.get(2)?, row.get(3)?, row.get(4)?, row.get(5)?);
                Ok(Row {
                    at: row.get(0)?,
                    day: row.get(1)?,
                    conversation,
                    task,
                    folder,
                    model,
                    charge: charge(row, 6)?,
                })
            };
            db.prepare_cached(sql)?.query_map([prefix], read)?.collect()
        })
    }
}

/// `names` are those of its conversation, task, folder and model.
pub(super) fn insert(
    db: &Connection,
    names: [&str; 4],
    charge: &Charge,
    is_open: bool,
) -> rusqlite::Result<Reservation> {
    let sql = "INSERT INTO ledger (at, day, conversation, task, folder, model, is_open, cost, charge)
               VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)";
    let ([conversation, task, folder, model], stored) = (names, to_json(charge)?);
    db.prepare_cached(sql)?.execute(params![
        now(),
        today(),
        conversation,
        task,
        folder,
        model,
        is_open,
        cost(charge),
        stored
    ])?;
    Ok(Reservation(db.last_insert_rowid()))
}

/// Without a charge, the provider never took the request.
pub(super) fn settle(
    db: &Connection,
    Reservation(id): &Reservation,
    charge: Option<&Charge>,
) -> rusqlite::Result<usize> {
    match charge {
        Some(charge) => db
            .prepare_cached("UPDATE ledger SET is_open = 0, cost = ?, charge = ? WHERE id = ?")?
            .execute(params![cost(charge), to_json(charge)?, id]),
        None => db.prepare_cached("DELETE FROM ledger WHERE id = ?")?.execute([id]),
    }
}

/// If the JSON is damaged, the charge is made from the cost in the next column.
fn charge(row: &rusqlite::Row<'_>, column: usize) -> rusqlite::Result<Charge> {
    let cost = Money(row.get::<_, i64>(column + 1)?.cast_unsigned());
    Ok(from_json(row, column).unwrap_or(Charge::flat(cost, true)))
}

/// Bounded, so that no figure from a server can overflow a sum.
fn cost(charge: &Charge) -> i64 {
    charge.cost.unwrap_or_default().min(kalfa_protocol::Limits::LARGEST_AMOUNT).0.cast_signed()
}

/// What is settled, and what is open.
pub(super) fn sums(db: &Connection, month: &str) -> rusqlite::Result<(u64, u64)> {
    let sql = "SELECT coalesce(sum(cost * (NOT is_open)), 0), coalesce(sum(cost * is_open), 0) FROM ledger
               WHERE day BETWEEN ?1 AND ?1 || '~'";
    let sum = |row: &rusqlite::Row<'_>, column| row.get(column).map(i64::cast_unsigned);
    db.prepare_cached(sql)?.query_row([month], |row| Ok((sum(row, 0)?, sum(row, 1)?)))
}
