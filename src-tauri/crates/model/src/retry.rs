use std::time::{Duration, SystemTime};

use kalfa_protocol::Problem;
use reqwest::header::HeaderMap;

use crate::{ModelError, Remedy, quirks};

const FIRST_WAIT: Duration = Duration::from_millis(500);
/// A server that asks for more is reported instead; nobody watches an hour's countdown.
const LONGEST_WAIT: Duration = Duration::from_secs(300);

/// Counts the failed attempts at one reply.
#[derive(Debug, Default)]
pub struct Retries {
    failed: u32,
}

impl Retries {
    /// Counts a failure, and gives the wait before the next attempt, if there is to be one.
    pub fn after(&mut self, error: &ModelError) -> Option<Duration> {
        self.failed += 1;
        let Remedy::Retry(named) = error.remedy else { return None };
        if self.failed >= Self::attempts(error) {
            return None;
        }
        let backoff = || (FIRST_WAIT * (1 << (self.failed - 1))).mul_f64(1.0 + fastrand::f64() / 4.0);
        Some(named.unwrap_or_else(backoff)).filter(|wait| *wait <= LONGEST_WAIT)
    }

    pub fn next_attempt(&self) -> u32 {
        self.failed + 1
    }

    pub fn attempts(error: &ModelError) -> u32 {
        match error.failure.problem {
            // A stall has already taken minutes, and a local server that is off stays off.
            Problem::Stalled | Problem::Offline { local: true, .. } => 2,
            _ => 5,
        }
    }
}

pub(crate) fn named_wait(headers: &HeaderMap) -> Option<Duration> {
    let header = |name: &str| headers.get(name)?.to_str().ok().map(str::trim);
    let seconds = |value: &str, unit: f64| Duration::try_from_secs_f64(value.parse::<f64>().ok()? * unit).ok();
    let until =
        |date: &str| Some(httpdate::parse_http_date(date).ok()?.duration_since(SystemTime::now()).unwrap_or_default());
    let precise = header("retry-after-ms").and_then(|value| seconds(value, 0.001));
    precise.or_else(|| header("retry-after").and_then(|value| seconds(value, 1.0).or_else(|| until(value))))
}

/// Such as `11s`, `6m0s` or `5 seconds`.
pub(crate) fn wait_in_body(body: &str) -> Option<Duration> {
    let body = body.to_lowercase();
    quirks::BEFORE_WAIT.iter().find_map(|before| {
        let mut words = body.split_once(before)?.1.split([' ', '"', ',']).filter(|word| !word.is_empty());
        let (first, second) = (words.next()?, words.next().unwrap_or_default());
        let parse = |text: &str| text.trim_end_matches('.').parse::<jiff::SignedDuration>().ok();
        parse(first).or_else(|| parse(&format!("{first} {second}")))?.try_into().ok()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn wait(headers: &[(&'static str, &str)]) -> Option<Duration> {
        named_wait(&headers.iter().map(|(name, value)| (name.parse().unwrap(), value.parse().unwrap())).collect())
    }

    #[test]
    fn the_server_names_its_wait_in_three_forms() {
        assert_eq!(wait(&[("retry-after", "7")]), Some(Duration::from_secs(7)));
        assert_eq!(wait(&[("retry-after", "7"), ("retry-after-ms", "250")]), Some(Duration::from_millis(250)));
        assert_eq!(wait(&[("retry-after", "Sat, 01 Jan 2000 00:00:00 GMT")]), Some(Duration::ZERO));
        assert_eq!([wait(&[("retry-after", "-3")]), wait(&[("retry-after", "soon")])], [None, None]);
    }

    #[test]
    fn a_wait_is_found_in_an_errors_words() {
        let bodies =
            [r#"{"retryDelay": "11s"}"#, "Try again in 1m2.5s. Or pay.", "retry after 5 seconds.", "retry in May"];
        assert_eq!(
            bodies.map(|body| wait_in_body(body).map(|wait| wait.as_millis())),
            [Some(11_000), Some(62_500), Some(5000), None]
        );
    }

    #[test]
    fn waits_double_and_then_end() {
        let (mut retries, error) = (Retries::default(), ModelError::passing(Problem::Dropped));
        let waits: Vec<_> = std::iter::from_fn(|| retries.after(&error)).collect();
        assert_eq!(waits.len(), 4);
        for (wait, least) in waits.iter().zip([500, 1000, 2000, 4000]) {
            assert!((least..=least * 5 / 4).contains(&wait.as_millis()));
        }
    }

    #[test]
    fn an_hours_wait_is_not_sat_out() {
        let error =
            ModelError { failure: Problem::Dropped.into(), remedy: Remedy::Retry(Some(Duration::from_secs(3600))) };
        assert_eq!(Retries::default().after(&error), None);
    }
}
