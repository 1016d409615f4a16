//! When a routine is due. It goes by the clock on the wall, so a time comes once whatever that clock does.

use croner::Cron;
use croner::parser::{CronParser, Seconds, Year};
use jiff::civil::DateTime;
use jiff::tz::{AmbiguousOffset, TimeZone};
use jiff::{SignedDuration, Timestamp};
use kalfa_protocol::{Failure, Problem};
use serde::{Deserialize, Serialize};

/// A clock that goes back further than this was wrong before, and the routine goes back with it.
const LONGEST_STEP_BACK: SignedDuration = SignedDuration::from_hours(32 * 24);
const MOST_REMEMBERED: usize = 100;

pub struct Timetable(Cron);

/// Times on the wall, without a zone.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Handled {
    /// When the timetable began to hold.
    since: String,
    /// Every time up to this one has had its run.
    until: String,
    /// The latest that ran.
    ran: Vec<String>,
}

impl Handled {
    pub fn starting(now: DateTime) -> Self {
        Self { since: now.to_string(), until: now.to_string(), ran: Vec::new() }
    }

    /// Leaves what was missed so far behind, as after a pause or an edit.
    pub fn skip_to(&mut self, now: DateTime) {
        *self = Self { ran: std::mem::take(&mut self.ran), ..Self::starting(now) };
    }

    /// Gives the latest time that is due, and notes it and all before it as handled.
    pub fn take(&mut self, timetable: &Timetable, now: DateTime) -> Option<DateTime> {
        let until = self.until(now);
        let latest = timetable.0.find_previous_occurrence(&now, true).ok().filter(|latest| *latest > until);
        self.until = latest.unwrap_or(until).to_string();
        let due = latest.filter(|latest| !self.ran.contains(&latest.to_string()))?;
        self.ran.insert(0, due.to_string());
        self.ran.truncate(MOST_REMEMBERED);
        Some(due)
    }

    /// It is in the past if a run is due.
    pub fn next(&self, timetable: &Timetable, now: DateTime) -> Option<DateTime> {
        let coming = || timetable.after(self.until(now).max(now)).find(|time| !self.ran.contains(&time.to_string()));
        self.clone().take(timetable, now).or_else(coming)
    }

    fn until(&self, now: DateTime) -> DateTime {
        let [since, until] = [&self.since, &self.until].map(|text| text.parse().unwrap_or(now));
        if until.duration_since(now) > LONGEST_STEP_BACK { now.max(since) } else { until }
    }
}

impl Timetable {
    pub fn parse(cron: &str) -> Result<Self, Failure> {
        let parser = CronParser::builder().seconds(Seconds::Disallowed).year(Year::Disallowed).build();
        let timetable = Self(parser.parse(cron).map_err(|error| Problem::BadSchedule.because(error))?);
        let ever_comes = timetable.after(on_the_wall(Timestamp::now())).next().is_some();
        if ever_comes { Ok(timetable) } else { Err(Problem::BadSchedule.into()) }
    }

    pub(crate) fn after(&self, time: DateTime) -> impl Iterator<Item = DateTime> {
        let next = |time: &DateTime| self.0.find_next_occurrence(time, false).ok();
        std::iter::successors(next(&time), next)
    }
}

/// The zone is looked up each time, since a laptop travels.
pub(crate) fn on_the_wall(now: Timestamp) -> DateTime {
    TimeZone::system().to_datetime(now)
}

/// In ISO 8601, with its offset. A time that summer time skips comes when the clock has jumped past it.
pub(crate) fn spelled(time: DateTime) -> Option<String> {
    let zone = TimeZone::system();
    let found = zone.to_ambiguous_timestamp(time);
    let instant = match found.offset() {
        AmbiguousOffset::Gap { .. } => zone.following(found.earlier().ok()?).next()?.timestamp(),
        _ => found.earlier().ok()?,
    };
    Some(instant.display_with_offset(zone.to_offset(instant)).to_string())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Which of the looks find a run due, for a routine that was saved on 1 March 2027.
    fn runs(cron: &str, looks: &[&str]) -> Vec<bool> {
        let (timetable, mut handled) =
            (Timetable::parse(cron).unwrap(), Handled::starting("2027-03-01T12:00".parse().unwrap()));
        looks.iter().map(|now| handled.take(&timetable, now.parse().unwrap()).is_some()).collect()
    }

    #[test]
    fn a_clock_that_is_set_back_doubles_nothing() {
        let looks =
            ["2027-03-08T09:00", "2027-03-08T08:00", "2027-03-08T09:01", "2027-03-01T08:00", "2027-03-15T09:00"];
        assert_eq!(runs("0 9 * * 1", &looks), [true, false, false, false, true]);
    }

    #[test]
    fn a_clock_that_was_years_ahead_does_not_silence_it() {
        let looks =
            ["2027-03-08T09:00", "2031-01-01T00:00", "2027-03-08T08:00", "2027-03-08T10:00", "2027-03-15T09:00"];
        assert_eq!(runs("0 9 * * 1", &looks), [true, true, false, false, true]);
    }

    #[test]
    fn only_five_fields_that_ever_come_are_a_timetable() {
        assert!(["0 9 L * *", "*/30 8-17 * * 1-5"].iter().all(|cron| Timetable::parse(cron).is_ok()));
        assert!(["", "0 0 9 * * 1", "0 25 * * *", "0 9 30 2 *"].iter().all(|cron| Timetable::parse(cron).is_err()));
    }
}
