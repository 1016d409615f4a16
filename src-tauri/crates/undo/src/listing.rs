//! Turns a task's records into the changes that a person would name.

use foldhash::{HashMap, HashSet};
use kalfa_protocol::{Change, ChangeKind, Changes};

use crate::key::Key;
use crate::node::{Likeness, Node, State, alike, is_folder};
use crate::records::{self, Record};
use crate::{Result, Store};

/// Counting lines reads both copies, so it is done only for as many as a receipt shows.
const MOST_COUNTED: usize = 8;

/// What a task did to a path in all, or to the two paths of a move.
pub(crate) struct Net<'a> {
    pub last: &'a Record,
    pub before: &'a State,
    pub from: Option<&'a Record>,
}

/// Leaves out what says nothing: a new time alone, and folders that came or went with their files.
pub(crate) fn net(records: &[Record]) -> Vec<Net<'_>> {
    let paths = records.chunk_by(|a, b| a.key == b.key).filter_map(|all| {
        let (first, last) = (all.first()?, all.last()?);
        // If the person took the first change back themselves, the later one still happened.
        let before = if alike(&first.before, &last.after) { &last.before } else { &first.before };
        Some(Net { last, before, from: None })
    });
    let mut paths: Vec<_> = paths.filter(|net| !alike(net.before, &net.last.after)).collect();
    let parents: HashSet<Key> = paths.iter().filter_map(|net| net.last.key.parent()).collect();
    paths.retain(|net| match (net.before, &net.last.after) {
        (None, only) | (only, None) if is_folder(only) => !parents.contains(&net.last.key),
        _ => true,
    });

    let mut gone = Sources::default();
    for net in paths.iter().filter(|net| net.last.after.is_none()) {
        gone.add(&net.last.key, net.before, net.last);
    }
    for by_name in [true, false] {
        for net in paths.iter_mut().filter(|net| net.before.is_none() && net.from.is_none()) {
            net.from = gone.take(&net.last.key, &net.last.after, by_name);
        }
    }
    let moved: HashSet<i64> = paths.iter().filter_map(|net| Some(net.from?.id)).collect();
    paths.retain(|net| !moved.contains(&net.last.id));
    paths
}

/// Things that left their place, to be matched with what turned up elsewhere.
pub(crate) struct Sources<T>(HashMap<Likeness, HashMap<std::ffi::OsString, Vec<(T, Node)>>>);

impl<T> Default for Sources<T> {
    fn default() -> Self {
        Self(HashMap::default())
    }
}

impl<T> Sources<T> {
    pub fn add(&mut self, key: &Key, state: &State, source: T) {
        if let Some((node, likeness)) = state.as_ref().and_then(|node| Some((node, node.likeness()?))) {
            self.0.entry(likeness).or_default().entry(key.name().to_owned()).or_default().push((source, node.clone()));
        }
    }

    /// Among equal contents, `by_name` takes only one of the same name.
    pub fn take(&mut self, key: &Key, state: &State, by_name: bool) -> Option<T> {
        let node = state.as_ref()?;
        let names = self.0.get_mut(&node.likeness()?)?;
        let name = if by_name { key.name().to_owned() } else { names.keys().next()?.clone() };
        let sources = names.get_mut(&name)?;
        // All empty files are equal, so only one that kept its time has moved.
        let is_match =
            |(_, source): &(T, Node)| node.size() != Some(0) || source.size_and_time() == node.size_and_time();
        let (source, _) = sources.swap_remove(sources.iter().rposition(is_match)?);
        if sources.is_empty() {
            names.remove(&name);
        }
        Some(source)
    }
}

impl Net<'_> {
    fn change(&self) -> Option<Change> {
        let Record { id, key, after, is_undone, .. } = self.last;
        // Where a file and a folder swapped places, the file is what the person knows.
        let [before, after] = [(self.before, after), (after, self.before)].map(|(own, other)| {
            own.as_ref().filter(|node| !node.is_folder() || other.as_ref().is_none_or(Node::is_folder))
        });
        let kind = match (before, after) {
            _ if self.from.is_some() => ChangeKind::Moved,
            (None, _) => ChangeKind::Created,
            (_, None) => ChangeKind::Deleted,
            _ => ChangeKind::Modified,
        };
        let node = after.or(before)?;
        Some(Change {
            id: *id,
            path: key.to_string(),
            kind,
            from: self.from.map(|from| from.key.to_string()),
            subject: node.subject(),
            size: node.size(),
            restorable: before.is_none_or(Node::has_copy),
            undone: *is_undone && self.from.is_none_or(|from| from.is_undone),
            lines: None,
        })
    }
}

impl Store {
    /// Lists at most `most` of them.
    pub fn changes(&self, task: &str, most: usize) -> Result<Changes> {
        let db = self.connect()?;
        let (records, expired) = (records::load(&db, task)?, records::is_expired(&db, task)?);
        let mut changes = Changes { expired, ..Changes::default() };
        for (net, mut change) in net(&records).iter().filter_map(|net| Some((net, net.change()?))) {
            changes.total += 1;
            changes.undone += u64::from(change.undone && change.restorable);
            changes.unrestorable += u64::from(!change.restorable);
            if changes.list.len() < most.min(MOST_COUNTED) && change.kind == ChangeKind::Modified && !expired {
                change.lines = self.count_lines(&db, net.before, &net.last.after);
            }
            changes.list.extend((changes.list.len() < most).then_some(change));
        }
        Ok(changes)
    }
}
