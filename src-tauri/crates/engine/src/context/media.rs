//! Which pictures and scans a request holds. Every one is sent again with each step, until it is dropped.

use std::ops::RangeInclusive;

use kalfa_model::Sight;
use kalfa_protocol::{CallResult, Entry, Event, Media, Problem, Status};

use super::History;

/// Anthropic takes 32 MB and 100 pictures or pages in a request. Base64 adds a third.
const MOST_BYTES: u64 = 18_000_000;
const MOST_PAGES: u32 = 90;

const NOT_SEEN: &str = "\n[Kalfa] This model can't see the picture or scan that came with this.";
const REFUSED: &str =
    "\n[Kalfa] The provider refused the picture or scan that came with this. Go on without it, and tell the person.";
const CROWDED_OUT: &str = "\n[Kalfa] The picture or scan that came with this was dropped to make room.";

pub(super) struct Filter {
    sight: Sight,
    /// The entries whose media are dropped, and what is said in their place.
    dropped: Vec<(RangeInclusive<u64>, &'static str)>,
}

impl Filter {
    pub fn of(entries: &[Entry], sight: Sight) -> Self {
        let dropped = entries.iter().filter_map(|entry| match entry.event {
            Event::MediaDropped { first, last, refused } => {
                Some((first..=last, if refused { REFUSED } else { CROWDED_OUT }))
            }
            _ => None,
        });
        Self { sight, dropped: dropped.collect() }
    }

    /// What the model gets of the result in entry `seq`. Its media are also added to `sent`.
    pub fn apply(&self, seq: u64, result: &CallResult, sent: &mut Vec<(u64, Media)>) -> (String, Vec<Media>) {
        let is_seen = |media: &Media| if media.is_pdf() { self.sight.pdfs } else { self.sight.pictures };
        let dropped = self.dropped.iter().find(|(range, _)| range.contains(&seq)).map(|(_, remark)| *remark);
        match dropped.or((!result.media.iter().all(is_seen)).then_some(NOT_SEEN)) {
            Some(remark) if !result.media.is_empty() => (result.text.clone() + remark, Vec::new()),
            _ => {
                sent.extend(result.media.iter().map(|media| (seq, media.clone())));
                (result.text.clone(), result.media.clone())
            }
        }
    }
}

impl History {
    /// Once there are too many, the older half goes at once, since each drop empties the cache.
    pub fn crowded_out(&self) -> Option<Event> {
        let last_beyond = |share: u32| {
            let (mut bytes, mut pages) = (0, 0);
            let beyond = self.media.iter().rev().find(|(_, media)| {
                (bytes, pages) = (bytes + media.size, pages + media.pages);
                bytes > MOST_BYTES / u64::from(share) || pages > MOST_PAGES / share
            });
            beyond.map(|(seq, _)| *seq)
        };
        let (needed, newest) = (last_beyond(1)?, self.media.last()?.0);
        Some(Event::MediaDropped { first: 0, last: last_beyond(2)?.min(newest - 1).max(needed), refused: false })
    }

    /// What to drop after a request has failed so: the media that were never answered, or else all.
    pub fn blamed(&self, entries: &[Entry], problem: &Problem) -> Option<Event> {
        let last = self.media.last()?.0;
        let answered = entries.iter().rposition(|entry| matches!(entry.event, Event::Replied { .. }));
        let unanswered = &entries[answered.map_or(0, |at| at + 1)..];
        let first = unanswered.first().map(|entry| entry.seq).filter(|first| *first <= last);
        let failed_before = |entry: &Entry| matches!(entry.event, Event::TaskEnded { status: Status::Failed, .. });
        let is_to_blame = match problem {
            Problem::Rejected { .. } => true,
            // These have other causes too, so the media get a second chance.
            Problem::NotPermitted { .. }
            | Problem::Refused { .. }
            | Problem::ProviderDown { .. }
            | Problem::Dropped => first.is_some() && unanswered.iter().any(failed_before),
            _ => false,
        };
        is_to_blame.then_some(Event::MediaDropped { first: first.unwrap_or(0), last, refused: true })
    }
}
