//! Compares the folder with what it was, and writes the differences down as a task's records.

use foldhash::{HashMap, HashSet};
use kalfa_folder::beneath;
use kalfa_folder::is_draft;
use kalfa_protocol::NoCopy;

use crate::authors::Authors;
use crate::capture::{Candidate, Occasion};
use crate::index::{Delta, Entry, Index};
use crate::key::Key;
use crate::links::{self, Twins};
use crate::locks::Lock;
use crate::modes::LIST;
use crate::narrowing::{Extent, Scan, Sieve};
use crate::node::{Node, State, hash, is_already};
use crate::records::{self, Author, Record};
use crate::scan::Findings;
use crate::site::Site;
use crate::stamp::{self, Stamp, Time};
use crate::{Observer, Result, db, system};

/// A call, or the time between two calls while a job ran.
pub(crate) struct Call<'a> {
    pub task: &'a str,
    /// Whose the changes are, unless the disk says otherwise.
    pub author: Author,
    pub writes_git: bool,
    /// The person had time to save a file meanwhile.
    pub was_long: bool,
    /// When it was surely over, if it ended unwatched.
    pub ended_at: Option<Time>,
}

/// How the folder differs from the index. The lock keeps the new contents in the store until something refers to them.
struct Comparison {
    delta: Delta,
    /// All of the folder, or only part.
    extent: Extent,
    started: Time,
    adding: Lock,
}

impl Site {
    /// Brings the index up to date. Nothing is recorded but what a partial look after a call has missed.
    pub fn absorb(&self, index: &mut Index, occasion: Occasion, extent: Extent, observer: Observer<'_>) -> Result<()> {
        let started = stamp::now();
        let mut scan = self.scan(index, extent, false, observer)?;
        let sieve = scan.sieve(index);
        self.take_in(index, scan, &sieve, started, occasion, observer)
    }

    /// Only the recording part of `absorb`, so that a task's end doesn't wait for copies of whatever else is new.
    pub fn record_missed(&self, index: &mut Index) -> Result<()> {
        let mut scan = self.scan(index, Extent::Whole, false, Observer::NONE)?;
        let sieve = scan.sieve(index);
        let Findings { delta, unread, .. } = &mut scan.findings;
        delta.retain(|(key, entry)| entry.as_ref().is_some_and(|entry| sieve.was_missed(index, key, &entry.stamp)));
        unread.retain(|(key, stamp, _)| sieve.was_missed(index, key, stamp));
        self.take_in(index, scan, &sieve, sieve.looked_at, Occasion::Look, Observer::NONE)
    }

    fn take_in(
        &self,
        index: &mut Index,
        scan: Scan,
        sieve: &Sieve,
        started: Time,
        occasion: Occasion,
        observer: Observer<'_>,
    ) -> Result<()> {
        let found = self.compare(index, scan, started, occasion, observer)?;
        let unchecked = index.narrowing.as_ref().filter(|it| it.is_unchecked && found.extent == Extent::Whole);
        let missed = unchecked.map(|narrowing| {
            let (task, writes_git) = (narrowing.task.as_str(), narrowing.writes_git);
            let call = Call { task, author: Author::TaskOrPerson, writes_git, was_long: true, ended_at: None };
            let counts =
                |key: &Key, now: Option<&Entry>| now.is_some_and(|now| sieve.was_missed(index, key, &now.stamp));
            (task.to_owned(), records_of(index, &found.delta, &call, counts))
        });
        self.commit(index, found, || {
            missed.map_or(Ok(()), |(task, records)| records::add_all(&self.db, &task, records))
        })
    }

    pub fn record_anything(
        &self,
        index: &mut Index,
        call: &Call<'_>,
        extent: Extent,
        observer: Observer<'_>,
    ) -> Result<()> {
        // A task may never lock the person out of the folder itself, which would lock out its undo too.
        let mode = self.root.dir_metadata().map_or(LIST, |found| Stamp::of(&found).mode);
        if mode & LIST != LIST {
            system::set_mode_by_path(&self.root_path, mode | LIST)?;
        }
        let started = stamp::now();
        let scan = self.scan(index, extent, true, observer)?;
        let mut found = self.compare(index, scan, started, Occasion::AfterChange, observer)?;
        if let Some(narrowing) = &mut index.narrowing {
            narrowing.is_unchecked = true;
            narrowing.writes_git |= call.writes_git;
        }
        if call.ended_at.is_some() {
            found.delta.retain(|(key, entry)| {
                !(is_draft(key.name()) && entry.is_some() && beneath::remove_file(&self.root, key.path()).is_ok())
            });
        }
        let records = records_of(index, &found.delta, call, |_, _| true);
        self.commit(index, found, || {
            records::add_all(&self.db, call.task, records)?;
            self.set_pending(None)
        })
    }

    pub fn record_paths(&self, task: &str, before: &[(Key, State)], ended_at: Option<Time>) -> Result<()> {
        before.iter().filter(|_| ended_at.is_some()).for_each(|(key, _)| self.clear_draft(key));
        let (mut after, adding) = self.save(before.iter().map(|(key, _)| key.clone()), false, Occasion::AfterChange)?;
        links::name_twins(&mut after);
        let mut earlier: HashMap<_, _> = before.iter().cloned().collect();
        db::write(&self.db, |db| {
            let mut changes = Vec::new();
            for (key, after) in after {
                let before = earlier.remove(&key).flatten();
                let is_late = |end| match self.root.symlink_metadata(key.path()) {
                    Ok(found) => !found.is_dir() && Stamp::of(&found).changed > end,
                    // A file tool removes nothing.
                    Err(_) => true,
                };
                if !is_already(&after, &before) {
                    let author = if ended_at.is_some_and(is_late) { Author::Doubtful } else { Author::Task };
                    changes.push(Record::new(key, before, after, author));
                }
            }
            records::add_all(db, task, changes)?;
            self.set_pending(None)
        })?;
        drop(adding);
        self.tidy_if(before.iter().any(|(_, state)| hash(state).is_some()));
        Ok(())
    }

    fn compare(
        &self,
        index: &Index,
        Scan { findings, extent, .. }: Scan,
        started: Time,
        occasion: Occasion,
        observer: Observer<'_>,
    ) -> Result<Comparison> {
        let is_after_call = occasion == Occasion::AfterChange;
        let (mut delta, mut candidates) = (findings.delta, index.candidates(findings.unread, is_after_call));
        let (states, adding) = self.capture(&mut candidates, findings.unchanged_bytes, occasion, observer)?;
        for (Candidate { key, stamp, group, .. }, state) in candidates.into_iter().zip(states) {
            // A file without a copy is tried again. Looking for room is slow, so that waits for the next holder.
            let may_settle = |node: &Node| node.uncovered().is_none_or(|why| why == NoCopy::NoRoom);
            let entry = state.map(|node| Entry {
                is_settled: may_settle(&node) && stamp.is_settled(started),
                ..Entry::new(node, stamp, group)
            });
            let facts = |entry: &Entry| (entry.node.clone(), entry.stamp, entry.is_settled);
            if index.entries.get(&key).map(facts) != entry.as_ref().map(facts) {
                delta.push((key, entry));
            }
        }
        delta.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        Ok(Comparison { delta, extent, started, adding })
    }

    /// Stores the new index, in one transaction with `more`.
    fn commit(&self, index: &mut Index, found: Comparison, more: impl FnOnce() -> Result<()>) -> Result<()> {
        let Comparison { delta, extent, started, adding } = found;
        db::write(&self.db, |db| more().and_then(|()| Index::save(db, self.id, &delta, started)))?;
        let has_replaced = delta.iter().any(|(key, entry)| {
            let old = index.node(key).and_then(Node::hash);
            old.is_some() && old != entry.as_ref().and_then(|entry| entry.node.hash())
        });
        index.apply(delta);
        index.looked_at = started;
        if let Some(narrowing) = &mut index.narrowing {
            narrowing.is_unchecked &= extent == Extent::Told;
        }
        drop(adding);
        self.tidy_if(has_replaced);
        Ok(())
    }

    /// The records are safe by now, so a failure here must not fail the call.
    fn tidy_if(&self, has_replaced: bool) {
        if has_replaced && let Err(error) = self.store.tidy(&self.db) {
            tracing::warn!(is_disk_full = error.is_disk_full(), "replaced versions were not cleared");
        }
    }
}

fn records_of(
    index: &Index,
    delta: &Delta,
    call: &Call<'_>,
    counts: impl Fn(&Key, Option<&Entry>) -> bool,
) -> Vec<Record> {
    let authors = Authors::new(index, delta, call);
    let node = |entry: Option<&Entry>| entry.map(|entry| entry.node.clone());
    let changes = delta.iter().map(|(key, after)| (key, index.entries.get(key), after.as_ref()));
    let changes = changes.filter(|(key, _, after)| counts(key, *after));
    let changes: Vec<_> = changes.filter(|(_, before, after)| !is_already(&node(*after), &node(*before))).collect();

    let changed: HashSet<&Key> = changes.iter().map(|(key, ..)| *key).collect();
    let has_links =
        changes.iter().flat_map(|(_, before, after)| [before, after]).flatten().any(|entry| entry.stamp.links > 1);
    let twins = if has_links { Twins::before_and_after(index, delta, &changed) } else { Default::default() };
    let record = |(key, before, after): (&Key, Option<&Entry>, Option<&Entry>)| {
        let group = after.or(before)?.group;
        let author = authors.of(key, group, before, after)?;
        let (before, after) = (twins[0].name(key, node(before)), twins[1].name(key, node(after)));
        Some(Record { group, ..Record::new(key.clone(), before, after, author) })
    };
    changes.into_iter().filter_map(record).collect()
}
