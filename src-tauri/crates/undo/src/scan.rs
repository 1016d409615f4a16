//! Compares the folder with its index, without reading a file or following a link.

use std::ffi::{OsStr, OsString};
use std::io::{self, ErrorKind};
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use cap_fs_ext::DirExt;
use cap_std::fs::{Dir, Metadata};
use foldhash::{HashMap, HashSet};
use kalfa_folder::beneath;
use kalfa_folder::{Attributes, DEEPEST_PATH, LONGEST_PATH, REBUILDABLE_MARKS, REBUILDABLE_NAMES, is_git};
use kalfa_protocol::NoCopy;
use parking_lot::Mutex;
use rayon::prelude::*;

use crate::index::{Delta, Entry, Index};
use crate::key::Key;
use crate::modes::{LIST, Modes};
use crate::node::{BundleKind, Content, Group, Node};
use crate::notices::{Notices, Scope};
use crate::stamp::{Identity, Stamp};
use crate::system::met_link;
use crate::{Error, Observer, Result, format_1};

/// Up to so many paths, comparing a key with each is quicker than looking its folders up.
const FEW: usize = 16;

#[derive(Default)]
pub(crate) struct Findings {
    /// All that is known without reading.
    pub delta: Delta,
    /// Files that are new, or may have changed.
    pub unread: Vec<(Key, Stamp, Option<Group>)>,
    /// The size of the files that still have their copy.
    pub unchanged_bytes: u64,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Within {
    /// Deeper folders than the limit count as unreadable.
    depth: usize,
    group: Option<Group>,
}

pub(crate) struct Scanner<'a> {
    index: &'a Index,
    /// Set after a call, which may have locked a folder that was open before.
    modes: Option<&'a Modes>,
    /// After a call, what had no copy before it must not pass for new, wherever it is now.
    bundles: HashMap<Identity, BundleKind>,
    observer: Observer<'a>,
    allowance: AtomicU64,
    findings: Mutex<Findings>,
}

impl<'a> Scanner<'a> {
    /// Looks at every path.
    pub fn run(
        root: &Dir,
        index: &'a mut Index,
        modes: Option<&'a Modes>,
        most_files: u64,
        observer: Observer<'a>,
    ) -> Result<Findings> {
        let (scanner, top) = (Self::new(index, modes, most_files, observer), Key::default());
        scanner.note_folder(root, &top, None)?;
        scanner.watch(root, &top);
        scanner.visit_all(root, &top, names(root)?, Within::default())?;
        let known = &scanner.index.entries;
        Ok(scanner.conclude(known))
    }

    /// Looks only at what is in the scope. `None` if that can't be done without a look at the rest.
    pub fn run_within(
        scope: &Scope,
        root: &Dir,
        index: &'a mut Index,
        modes: Option<&'a Modes>,
        most_files: u64,
        observer: Observer<'a>,
    ) -> Result<Option<Findings>> {
        let allowance = most_files.saturating_sub(index.entries.len() as u64);
        let (scanner, tops) = (Self::new(index, modes, allowance, observer), scope.tops());
        let mut by_parent = HashMap::<Key, Vec<OsString>>::default();
        for top in &tops {
            let Some(parent) = top.parent() else { return Ok(None) };
            by_parent.entry(parent).or_default().push(top.name().to_owned());
        }
        for (key, names) in by_parent {
            let within = scanner.notices().and_then(|notices| notices.within(&key));
            let (Some(within), Ok(dir)) = (within, descend(root, &key)) else { return Ok(None) };
            scanner.note_folder(&dir, &key, within.group)?;
            match scanner.visit_all(&dir, &key, names, within) {
                Err(Error::TooManyFiles) => return Ok(None),
                other => other?,
            }
        }
        let known = &scanner.index.entries;
        Ok(Some(if tops.iter().any(|top| known.get(top).is_some_and(|entry| entry.node.is_folder())) {
            let is_near = |key: &Key| tops.len() > FEW || tops.iter().any(|top| key.is_within(top));
            scanner.conclude(known.iter().filter(|(key, _)| is_near(key) && scope.covers(key)))
        } else {
            scanner.conclude(tops.iter().filter_map(|top| known.get_key_value(top)))
        }))
    }

    fn new(index: &'a mut Index, modes: Option<&'a Modes>, most_files: u64, observer: Observer<'a>) -> Self {
        index.scans += 1;
        let bundles = index.notable().filter(|_| modes.is_some());
        let bundles = bundles.filter_map(|(_, entry)| Some((entry.stamp.identity, entry.node.bundle()?))).collect();
        Self { index, modes, bundles, observer, allowance: AtomicU64::new(most_files), findings: Mutex::default() }
    }

    /// `expected` are the entries that the scan would have come by. Those that it didn't are gone, or are to be read.
    fn conclude(self, expected: impl IntoIterator<Item = (&'a Key, &'a Entry)>) -> Findings {
        let mut findings = self.findings.into_inner();
        findings.unchanged_bytes = self.index.copied_bytes;
        let unread: HashSet<&Key> = findings.unread.iter().map(|(key, ..)| key).collect();
        for (key, entry) in expected.into_iter().filter(|(_, entry)| entry.seen_in.load(Relaxed) != self.index.scans) {
            findings.delta.extend((!unread.contains(key)).then(|| (key.clone(), None)));
            findings.unchanged_bytes -= entry.copied_bytes();
        }
        findings
    }

    fn notices(&self) -> Option<&Notices> {
        self.index.narrowing.as_ref().map(|narrowing| &narrowing.notices)
    }

    fn watch(&self, dir: &Dir, key: &Key) {
        self.notices().inspect(|notices| notices.watch(dir, key));
    }

    fn note_folder(&self, dir: &Dir, key: &Key, group: Option<Group>) -> io::Result<()> {
        let stamp = Stamp::of(&dir.dir_metadata()?);
        self.note(key, Entry::new(folder_node(dir, &stamp), stamp, group));
        Ok(())
    }

    fn visit_all(&self, dir: &Dir, key: &Key, names: Vec<OsString>, within: Within) -> Result<()> {
        let left = self.allowance.fetch_update(Relaxed, Relaxed, |left| left.checked_sub(names.len() as u64));
        left.map_err(|_| Error::TooManyFiles)?;
        self.observer.check()?;
        self.notices().inspect(|notices| notices.remember(key, within));
        names.par_iter().try_for_each(|name| match self.visit(dir, name, key.join(name), within) {
            Err(Error::Io(error)) if is_gone(&error) => Ok(()),
            other => other,
        })
    }

    fn visit(&self, parent: &Dir, name: &OsStr, key: Key, within: Within) -> Result<()> {
        let found = parent.symlink_metadata(name)?;
        let stamp = Stamp::of(&found);
        if found.is_dir() {
            return self.visit_folder(parent, name, key, stamp, Within { depth: within.depth + 1, ..within });
        }
        match self.index.entries.get(&key) {
            Some(known) if known.is_settled && known.stamp == stamp => known.seen_in.store(self.index.scans, Relaxed),
            _ => match unread_node(parent, name, &found)? {
                Some(node) => self.note(&key, Entry::new(node, stamp, within.group)),
                None => self.findings.lock().unread.push((key, stamp, within.group)),
            },
        }
        Ok(())
    }

    fn visit_folder(&self, parent: &Dir, name: &OsStr, key: Key, stamp: Stamp, within: Within) -> Result<()> {
        let was = self.bundles.get(&stamp.identity).copied();
        if let Some(modes) = self.modes.filter(|_| was.is_none()) {
            modes.loosen(&key, stamp.mode, LIST)?;
        }
        let is_reachable =
            within.depth <= DEEPEST_PATH && key.0.len() <= LONGEST_PATH && was != Some(BundleKind::Unreadable);
        let list = || open(parent, name, |dir| self.watch(dir, &key));
        let (kind, fingerprint) = match (is_reachable.then(list).transpose()?.flatten(), was) {
            (None, _) => (BundleKind::Unreadable, 0),
            (Some((dir, names)), Some(kind)) => (kind, format_1::fingerprint(&dir, &names, 0)),
            (Some((dir, names)), None) => {
                let group = group_of(&key, &names, within.group);
                self.note(&key, Entry::new(folder_node(&dir, &stamp), stamp, group));
                return self.visit_all(&dir, &key, names, Within { group, ..within });
            }
        };
        let content = Content::Bundle { kind, identity: stamp.identity, fingerprint };
        self.note(&key, Entry::new(Node::new(&stamp, content), stamp, within.group));
        Ok(())
    }

    fn note(&self, key: &Key, entry: Entry) {
        let known = self.index.entries.get(key);
        if let Some(known) = known {
            known.seen_in.store(self.index.scans, Relaxed);
        }
        if known.is_none_or(|known| known.node != entry.node || known.stamp.identity != entry.stamp.identity) {
            self.findings.lock().delta.push((key.clone(), Some(entry)));
        }
    }
}

/// For a folder that holds `names`. Being in a group takes no cover away: a name or a mark is no proof.
fn group_of(folder: &Key, names: &[OsString], around: Option<Group>) -> Option<Group> {
    let is_rebuildable = || {
        REBUILDABLE_NAMES.iter().any(|known| folder.name() == *known)
            || names.iter().any(|name| REBUILDABLE_MARKS.iter().any(|mark| name == mark))
    };
    let is_repository = is_git(folder.name());
    let starts_one = is_repository || (around.is_none() && is_rebuildable());
    starts_one.then_some(Group { length: folder.0.len(), is_repository }).or(around)
}

pub(crate) fn folder_node(dir: &Dir, stamp: &Stamp) -> Node {
    let attributes = dir.open(".").ok().as_ref().map(Attributes::of);
    Node { attributes, ..Node::new(stamp, Content::Folder) }
}

/// The node for anything but a folder, unless it is a file that has to be read.
pub(crate) fn unread_node(parent: &Dir, name: &OsStr, found: &Metadata) -> io::Result<Option<Node>> {
    let stamp = Stamp::of(found);
    Ok(if found.is_symlink() {
        let target = parent.read_link_contents(name)?.into_os_string().into_encoded_bytes();
        Some(Node::new(&stamp, Content::Link { target }))
    } else if !found.is_file() {
        Some(Node::new(&stamp, Content::Special { kind: stamp.mode & !0o7777 }))
    } else {
        beneath::is_placeholder(parent, name, found).then(|| Node::bare(&stamp, NoCopy::InCloud))
    })
}

pub(crate) fn names(dir: &Dir) -> io::Result<Vec<OsString>> {
    beneath::entries(dir, "".as_ref())?.map(|entry| Ok(entry?.0)).collect()
}

fn descend(root: &Dir, key: &Key) -> io::Result<Dir> {
    key.path().iter().try_fold(root.try_clone()?, |dir, name| dir.open_dir_nofollow(name))
}

/// `None` if it may not be listed.
pub(crate) fn open(
    parent: &Dir,
    name: &OsStr,
    before_listing: impl FnOnce(&Dir),
) -> io::Result<Option<(Dir, Vec<OsString>)>> {
    match parent.open_dir_nofollow(name).inspect(before_listing).and_then(|dir| Ok((names(&dir)?, dir))) {
        Ok((names, dir)) => Ok(Some((dir, names))),
        Err(error) if error.kind() == ErrorKind::PermissionDenied => Ok(None),
        Err(error) => Err(error),
    }
}

/// It was removed or replaced since it was listed.
pub(crate) fn is_gone(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory | ErrorKind::InvalidFilename)
        || met_link(error)
}
