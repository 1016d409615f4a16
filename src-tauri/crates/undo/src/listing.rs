//! Turns a task's records into the changes that a person would name.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};
use kalfa_protocol::{Among, Change, ChangeKind, Changes, Direction, Subject};
use rusqlite::Connection;

use crate::key::Key;
use crate::node::{Node, State, alike, both, is_folder};
use crate::records::{self, Record};
use crate::tally::{self, Tally};
use crate::{Result, Store, moves};

/// Counting lines reads both copies, so it is done only for as many as a receipt shows.
const MOST_COUNTED: usize = 8;
/// So many changes in a folder such as `node_modules` are still listed one by one. They may be the person's files.
const MOST_UNFOLDED: usize = 20;

/// What a task did to a path in all, or to the two paths of a move.
pub(crate) struct Net<'a> {
    pub last: &'a Record,
    pub before: &'a State,
    pub from: Option<&'a Record>,
}

/// A line of a receipt. It is undone whole or not at all.
pub(crate) struct Line<'a> {
    /// Never empty.
    pub parts: Vec<Net<'a>>,
    /// The folder that stands for its parts.
    pub whole: Option<Whole>,
}

pub(crate) struct Whole {
    pub top: Key,
    pub from: Option<Key>,
    pub kind: ChangeKind,
    subject: Subject,
}

/// Leaves out what says nothing: a new time alone, and folders that came or went with their files.
pub(crate) fn net(records: &[Record]) -> Vec<Net<'_>> {
    let is_same = |one: &State, other: &State| {
        alike(one, other) && both(one, other, |one, other| one.has_attributes_of(other) && one.may_be(other))
    };
    let paths = records.chunk_by(|a, b| a.key == b.key).filter_map(|all| {
        let (first, last) = (all.iter().find(|record| record.is_change())?, all.last()?);
        // If the person took the first change back themselves, the later one still happened.
        let before = if is_same(&first.before, &last.after) { &last.before } else { &first.before };
        Some(Net { last, before, from: None })
    });
    let mut paths: Vec<_> = paths.filter(|net| !is_same(net.before, &net.last.after)).collect();
    let parents: HashSet<Key> = paths.iter().filter_map(|net| net.last.key.parent()).collect();
    paths.retain(|net| match (net.before, &net.last.after) {
        (None, only) | (only, None) if is_folder(only) => !parents.contains(&net.last.key),
        _ => true,
    });

    let (mut gone, mut come) = (Vec::new(), Vec::new());
    for (at, &Net { last, before, .. }) in paths.iter().enumerate() {
        match (before, &last.after) {
            (Some(node), None) => gone.push((at, &last.key, node)),
            (None, Some(node)) => come.push((at, &last.key, node)),
            _ => {}
        }
    }
    for (from, to) in moves::pair(gone, come) {
        paths[to].from = Some(paths[from].last);
    }
    let moved: HashSet<i64> = paths.iter().filter_map(|net| Some(net.from?.id)).collect();
    paths.retain(|net| !moved.contains(&net.last.id));
    paths
}

/// Sorted by path.
pub(crate) fn lines(records: &[Record]) -> Vec<Line<'_>> {
    let top = |record: &Record| record.group.map(|group| group.top(&record.key));
    let kind_of = |top: &Key| {
        let own = records[records.partition_point(|record| record.key < *top)..].iter();
        let own: Vec<_> = own.take_while(|record| record.key == *top).filter(|record| record.is_change()).collect();
        match own.first().zip(own.last()).map(|(first, last)| (&first.before, &last.after)) {
            Some((None, Some(_))) => ChangeKind::Created,
            Some((Some(_), None)) => ChangeKind::Deleted,
            _ => ChangeKind::Modified,
        }
    };
    let nets = net(records);
    let moves: BTreeMap<Key, Key> = nets.iter().filter_map(|net| top(net.from?).zip(top(net.last))).collect();
    let is_whole_move =
        |(from, to): &(Key, Key)| (kind_of(from), kind_of(to)) == (ChangeKind::Deleted, ChangeKind::Created);
    let moved_to: HashMap<Key, Key> = moves.into_iter().filter(is_whole_move).collect();
    let moved_from: HashMap<&Key, &Key> = moved_to.iter().map(|(from, to)| (to, from)).collect();
    let place = |record: &Record| top(record).map(|top| moved_to.get(&top).cloned().unwrap_or(top));

    let (mut lines, mut groups) = (Vec::new(), BTreeMap::<Key, Vec<Net<'_>>>::new());
    for net in nets {
        // A file that was moved in from elsewhere keeps its own line.
        match place(net.last).filter(|top| net.from.is_none_or(|from| place(from).as_ref() == Some(top))) {
            Some(top) => groups.entry(top).or_default().push(net),
            None => lines.push(Line { parts: vec![net], whole: None }),
        }
    }
    for (top, parts) in groups {
        let is_repository = parts[0].last.group.is_some_and(|group| group.is_repository);
        let from = moved_from.get(&top).map(|from| (*from).clone());
        let kind = if from.is_some() { ChangeKind::Moved } else { kind_of(&top) };
        if is_repository || kind != ChangeKind::Modified || parts.len() > MOST_UNFOLDED {
            let subject = if is_repository { Subject::Repository } else { Subject::Rebuildable };
            lines.push(Line { parts, whole: Some(Whole { top, from, kind, subject }) });
        } else {
            lines.extend(parts.into_iter().map(|net| Line { parts: vec![net], whole: None }));
        }
    }
    lines.sort_by_cached_key(|line| (kalfa_folder::natural(&line.key().to_string()), line.key().clone()));
    lines
}

impl<'a> Line<'a> {
    pub fn id(&self) -> i64 {
        self.parts[0].last.id
    }

    fn key(&self) -> &Key {
        self.whole.as_ref().map_or(&self.parts[0].last.key, |whole| &whole.top)
    }

    /// The path by which one of its records is reported after a restore.
    pub fn path_for(&self, record: &Record, direction: Direction) -> Key {
        match &self.whole {
            Some(Whole { from: Some(from), .. }) if direction == Direction::Undo => from.clone(),
            Some(whole) => whole.top.clone(),
            None => record.key.clone(),
        }
    }

    /// The last one of each of its paths.
    pub fn records(&self) -> impl Iterator<Item = &'a Record> {
        self.parts.iter().flat_map(|net| net.from.into_iter().chain([net.last]))
    }

    fn change(&self) -> Option<Change> {
        let Net { last: Record { after, .. }, before, from } = self.parts[0];
        // Where a file and a folder swapped places, the file is what the person knows.
        let [before, after] = [(before, after), (after, before)].map(|(own, other)| {
            own.as_ref().filter(|node| !node.is_folder() || other.as_ref().is_none_or(Node::is_folder))
        });
        let node = after.or(before)?;
        let (kind, from, subject, size) = match (&self.whole, from, before, after) {
            (Some(whole), ..) => (whole.kind, whole.from.as_ref(), whole.subject, None),
            (_, Some(from), ..) => (ChangeKind::Moved, Some(&from.key), node.subject(), node.size()),
            (_, _, None, _) => (ChangeKind::Created, None, node.subject(), node.size()),
            (_, _, _, None) => (ChangeKind::Deleted, None, node.subject(), node.size()),
            _ => (ChangeKind::Modified, None, node.subject(), node.size()),
        };
        Some(Change {
            id: self.id(),
            path: self.key().to_string(),
            kind,
            from: from.map(Key::to_string),
            subject,
            size,
            restorable: self.parts.iter().all(|net| net.before.as_ref().is_none_or(Node::has_copy)),
            undone: self.records().all(|record| record.is_undone),
            lines: None,
        })
    }
}

impl Store {
    /// Whether the task ever began a change, and its records are still there.
    pub fn knows(&self, task: &str) -> Result<bool> {
        Ok(self.exists() && records::is_expired(&self.connect()?, task)?.is_some())
    }

    /// How many changes the task has made. `None` if there are no records of it, or a call of its may be unrecorded.
    pub fn count(&self, task: &str) -> Result<Option<u64>> {
        let sql = "SELECT 1 FROM tasks JOIN folders ON folders.id = folder WHERE tasks.id = ? AND pending IS NULL";
        let is_recorded = self.exists() && self.connect()?.prepare(sql)?.exists([task])?;
        is_recorded.then(|| Ok(self.changes(task, 0)?.total)).transpose()
    }

    /// Lists at most `most` of them.
    pub fn changes(&self, task: &str, most: usize) -> Result<Changes> {
        self.changes_among(task, most, None)
    }

    /// The counts are of all of them, whichever are listed.
    pub fn changes_among(&self, task: &str, most: usize, among: Option<&Among>) -> Result<Changes> {
        let db = self.connect()?;
        let (records, expired) = (records::load(&db, task)?, records::is_expired(&db, task)? == Some(true));
        let has_earlier = |of_path: &&[Record]| {
            let shown = usize::from(of_path.last().is_some_and(Record::is_change));
            of_path[..of_path.len() - shown].iter().any(|record| !record.is_undone)
        };
        let earlier = records.chunk_by(|a, b| a.key == b.key).filter(has_earlier).count() as u64;
        let (mut changes, mut tally) = (Changes { expired, earlier, ..Changes::default() }, Tally::default());
        for (line, mut change) in lines(&records).iter().filter_map(|line| Some((line, line.change()?))) {
            change.restorable &= expired || self.has_copies_for(&db, line)?;
            changes.total += 1;
            changes.undone += u64::from(change.undone && change.restorable);
            changes.unrestorable += u64::from(!change.restorable);
            tally.add(&change);
            let is_listed = changes.list.len() < most && among.is_none_or(|among| tally::is_among(&change, among));
            let is_counted = is_listed && changes.list.len() < MOST_COUNTED && line.whole.is_none() && !expired;
            if is_counted && change.kind == ChangeKind::Modified {
                change.lines = self.count_lines(&db, line.parts[0].before, &line.parts[0].last.after);
            }
            changes.list.extend(is_listed.then_some(change));
        }
        Ok(tally.added_to(changes))
    }

    fn has_copies_for(&self, db: &Connection, line: &Line<'_>) -> Result<bool> {
        let standing = line.parts.iter().filter(|net| !net.last.is_undone);
        for hash in standing.filter_map(|net| net.last.ends(Direction::Undo).1.as_ref()?.hash()) {
            if !self.has_content(db, &hash)? {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
