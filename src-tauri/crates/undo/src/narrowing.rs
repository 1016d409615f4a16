//! Decides how much of the folder a scan looks at, and tells what the scans that looked at less have missed.

use kalfa_folder::REBUILDABLE_MARKS;

use crate::index::{Entry, Index};
use crate::key::Key;
use crate::notices::{Notices, Scope};
use crate::scan::{Findings, Scanner};
use crate::site::Site;
use crate::stamp::{Stamp, Time};
use crate::{Observer, Result};

/// Set while one task holds the folder.
pub(crate) struct Narrowing {
    pub notices: Notices,
    pub task: String,
    /// Some call of the task could write git's data.
    pub writes_git: bool,
    /// Only part of the folder was looked at after a call, and not all of it since.
    pub is_unchecked: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Extent {
    /// What the system has told of, where that can be trusted.
    Told,
    Whole,
}

pub(crate) struct Scan {
    pub findings: Findings,
    pub extent: Extent,
    told: Option<Scope>,
}

impl Narrowing {
    pub fn new(task: &str) -> Self {
        Self { notices: Notices::start(), task: task.to_owned(), writes_git: false, is_unchecked: false }
    }

    /// For after a scan that took its events and then failed.
    pub fn restarted(self) -> Self {
        Self { notices: Notices::start(), ..self }
    }
}

impl Site {
    pub fn scan(&self, index: &mut Index, extent: Extent, is_after_call: bool, observer: Observer<'_>) -> Result<Scan> {
        let (modes, most_files, observer) = match is_after_call {
            true => (Some(&self.modes), u64::MAX, Observer::NONE),
            false => (None, self.store.limits.most_files, observer),
        };
        let told = index.narrowing.as_ref().and_then(|narrowing| narrowing.notices.take());
        if let Some(scope) = told.as_ref().filter(|_| extent == Extent::Told).and_then(|told| widened(told, index))
            && let Some(findings) = Scanner::run_within(&scope, &self.root, index, modes, most_files, observer)?
            && !has_new_links(&findings, index)
        {
            return Ok(Scan { findings, extent, told });
        }
        let findings = Scanner::run(&self.root, index, modes, most_files, observer)?;
        Ok(Scan { findings, extent: Extent::Whole, told })
    }
}

/// Adds what can change without a word, or has to be read again. `None` if there is a bundle, whose inside isn't watched.
fn widened(told: &Scope, index: &Index) -> Option<Scope> {
    let mut scope = told.0.clone();
    // A mark changes what its whole folder is taken for.
    let marks = told.0.iter().filter(|key| REBUILDABLE_MARKS.iter().any(|mark| key.name() == *mark));
    scope.extend(marks.filter_map(Key::parent));
    for (key, entry) in index.notable().filter(|(_, entry)| !entry.node.is_folder()) {
        if entry.node.bundle().is_some() {
            return None;
        }
        scope.extend((entry.stamp.links > 1 || !entry.is_settled).then(|| key.clone()));
    }
    Some(Scope(scope))
}

/// A file that has gained a name may have been changed through it, and nothing says where its other names are.
fn has_new_links(findings: &Findings, index: &Index) -> bool {
    findings.unread.iter().filter(|(_, stamp, _)| stamp.links > 1).any(|(key, stamp, _)| {
        let known = index.entries.get(key).map(|known| (known.stamp.identity, known.stamp.links));
        known != Some((stamp.identity, stamp.links))
    })
}

impl Scan {
    pub fn sieve(&mut self, index: &Index) -> Sieve {
        Sieve { told: self.told.take().unwrap_or_default(), looked_at: index.looked_at }
    }
}

/// Sorts the differences that are found between calls.
pub(crate) struct Sieve {
    told: Scope,
    pub looked_at: Time,
}

impl Sieve {
    /// Whether it is older than the last look, and went unnoticed then. Only a write can: whatever comes or goes makes
    /// an event.
    pub fn was_missed(&self, index: &Index, key: &Key, now: &Stamp) -> bool {
        let was_written = |known: &Entry| now.identity == known.stamp.identity && *now != known.stamp;
        index.entries.get(key).is_some_and(was_written) && now.changed <= self.looked_at && !self.told.covers(key)
    }
}
