//! The month's total and the ceilings, in a file beside the history. Losing the history then reopens no ceiling.

use std::fs;

use kalfa_protocol::{Charge, Failure, Limits, Money};
use rusqlite::Connection;
use serde::{Deserialize, Serialize};

use super::{Lease, Log, ledger, settings, this_month};
use crate::diagnostics::OrLog;

#[derive(Serialize, Deserialize)]
struct MonthFile {
    month: String,
    /// It never falls within a month.
    spent: Money,
    /// For the requests under way, which a crash would leave unsettled.
    reserved: Money,
    limits: Limits,
}

impl Log {
    /// For after a reservation, a charge, or a change of the settings.
    pub(super) fn note_month(&self) {
        let write = || {
            let (_turn, month) = (Lease::wait(&self.home, "month")?, this_month());
            let known = self.read_month().filter(|file| file.month == month).map_or(0, |file| file.spent.0);
            let (settled, open) = self.read(|db| ledger::sums(db, &month))?;
            let (spent, reserved, limits) = (Money(settled.max(known)), Money(open), self.settings()?.limits);
            let (file, text) =
                (self.home.month_file(), serde_json::json!(MonthFile { month, spent, reserved, limits }));
            let draft = file.with_extension("draft");
            fs::write(&draft, text.to_string())
                .and_then(|()| fs::rename(draft, file))
                .map_err(|error| self.home.failure(error))
        };
        crate::in_place(write).or_log("noting the month's total");
    }

    /// Books what the file knows of and the ledger doesn't, as one estimated row.
    pub(super) fn recover_month(&self) -> Result<(), Failure> {
        let Some(MonthFile { month, spent, reserved, limits }) = self.read_month() else {
            self.note_month();
            return Ok(());
        };
        let missing = |db: &Connection| -> rusqlite::Result<u64> {
            let (settled, open) = ledger::sums(db, &month)?;
            // In a history that is still there, a reservation may have been settled a moment ago.
            let is_new = !db.prepare_cached("SELECT 1 FROM conversations UNION ALL SELECT 1 FROM ledger")?.exists([])?;
            let known = spent.0.saturating_add(if is_new { reserved.0 } else { 0 });
            Ok(if month == this_month() { known.saturating_sub(settled.saturating_add(open)) } else { 0 })
        };
        let has_lost_limits =
            |db: &Connection| settings::are_stored(db).map(|stored| !stored && limits != Limits::USUAL);
        if !self.read(|db| Ok(missing(db)? > 0 || has_lost_limits(db)?))? {
            return Ok(());
        }
        tracing::warn!("the history lacks some of this month's spending, or the ceilings");
        self.write_durably(|db| {
            if has_lost_limits(db)? {
                settings::change(db, |settings| settings.limits = limits)?;
            }
            match missing(db)? {
                0 => Ok(()),
                cost => ledger::insert(db, [""; 4], &Charge::flat(Money(cost), true), false).map(drop),
            }
        })
    }

    fn read_month(&self) -> Option<MonthFile> {
        serde_json::from_slice(&fs::read(self.home.month_file()).ok()?).ok()
    }
}
