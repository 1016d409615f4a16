//! Hard links: which names are one file, and whether it has a name outside the folder.

use foldhash::{HashMap, HashSet};
use kalfa_protocol::NoCopy;

use crate::index::{Delta, Entry, Index};
use crate::key::Key;
use crate::node::{Node, State};
use crate::site::Site;
use crate::stamp::{Identity, Stamp};

/// For each file with several names, the one that a restore joins the others to.
#[derive(Default)]
pub(crate) struct Twins(HashMap<Identity, Key>);

impl Twins {
    /// A name that didn't change is chosen first, since a restore leaves it in place.
    fn among<'a>(names: impl Iterator<Item = (&'a Key, Identity)>, is_changed: impl Fn(&Key) -> bool) -> Self {
        let mut names: Vec<_> = names.collect();
        names.sort_unstable_by_key(|(key, _)| (is_changed(key), *key));
        Self(names.into_iter().rev().map(|(key, identity)| (identity, key.clone())).collect())
    }

    pub fn before_and_after(index: &Index, delta: &Delta, changed: &HashSet<&Key>) -> [Self; 2] {
        fn linked<'a>((key, entry): (&'a Key, &Entry)) -> Option<(&'a Key, Identity)> {
            (entry.stamp.links > 1).then_some((key, entry.stamp.identity))
        }
        let replaced: HashSet<&Key> = delta.iter().map(|(key, _)| key).collect();
        let kept = index.notable().filter(|(key, _)| !replaced.contains(key));
        let after = kept.chain(delta.iter().filter_map(|(key, entry)| Some((key, entry.as_ref()?))));
        let is_changed = |key: &Key| changed.contains(key);
        [Self::among(index.notable().filter_map(linked), is_changed), Self::among(after.filter_map(linked), is_changed)]
    }

    pub fn name(&self, key: &Key, state: State) -> State {
        state.map(|node| {
            let twin = node.identity.and_then(|identity| self.0.get(&identity)).filter(|twin| *twin != key);
            Node { twin: twin.cloned(), ..node }
        })
    }
}

/// Notes which of these paths are one file.
pub(crate) fn name_twins(states: &mut [(Key, State)]) {
    let twins = Twins::among(states.iter().filter_map(|(key, state)| Some((key, state.as_ref()?.identity?))), |_| true);
    states.iter_mut().for_each(|(key, state)| *state = twins.name(key, state.take()));
}

/// Those that have more names than are among `files`.
pub(crate) fn linked_outside<'a>(files: impl Iterator<Item = (&'a Key, Stamp)>) -> Vec<(Key, NoCopy)> {
    let mut names: HashMap<Identity, Vec<(&Key, u64)>> = HashMap::default();
    for (key, stamp) in files.filter(|(_, stamp)| stamp.links > 1) {
        names.entry(stamp.identity).or_default().push((key, stamp.links));
    }
    let shared = names.into_values().filter(|names| names.iter().any(|(_, links)| *links > names.len() as u64));
    shared.flatten().map(|(key, _)| (key.clone(), NoCopy::LinkedOutside)).collect()
}

impl Site {
    pub fn linked_outside(&self, states: &[(Key, State)]) -> Vec<(Key, NoCopy)> {
        let stamp = |key: &Key| Some(Stamp::of(&self.root.symlink_metadata(key.path()).ok()?));
        linked_outside(states.iter().filter_map(|(key, _)| Some((key, stamp(key)?))))
    }
}
