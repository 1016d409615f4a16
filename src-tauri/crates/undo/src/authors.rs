//! Tells which of the changes around a call can't be the call's, or may not be.

use std::cell::OnceCell;

use foldhash::{HashMap, HashSet};

use crate::index::{Delta, Entry, Index};
use crate::key::Key;
use crate::node::Group;
use crate::recording::Call;
use crate::records::{Author, is_of_document_size};
use crate::stamp::Identity;

pub(crate) struct Authors<'a> {
    index: &'a Index,
    changed: HashMap<&'a Key, Option<&'a Entry>>,
    call: &'a Call<'a>,
    /// Of all that was in the folder before.
    identities: OnceCell<HashSet<Identity>>,
}

impl<'a> Authors<'a> {
    pub fn new(index: &'a Index, delta: &'a Delta, call: &'a Call<'a>) -> Self {
        let changed = delta.iter().map(|(key, entry)| (key, entry.as_ref())).collect();
        Self { index, changed, call, identities: OnceCell::new() }
    }

    /// `None` if it is surely the person's.
    pub fn of(&self, key: &Key, group: Option<Group>, before: Option<&Entry>, after: Option<&Entry>) -> Option<Author> {
        // The call could not write there, so that was the person's own git.
        let repository = group.filter(|group| group.is_repository && !self.call.writes_git);
        if repository.is_some_and(|group| self.has_stayed(&group.top(key))) {
            return None;
        }
        // Windows gives a file that replaces another that one's birth time.
        let came_from_outside = |entry: &Entry| {
            before.is_none_or(|before| cfg!(unix) && before.stamp.identity != entry.stamp.identity)
                && self.is_foreign(entry)
        };
        let is_doubtful = after.is_some_and(|entry| came_from_outside(entry) || self.is_late(key, entry));
        let is_document = |entry: Option<&Entry>| is_of_document_size(&entry.map(|entry| entry.node.clone()));
        let may_be_a_save = self.call.was_long && group.is_none() && is_document(before) && is_document(after);
        Some(match (is_doubtful, may_be_a_save) {
            (true, _) => Author::Doubtful,
            (false, true) => Author::TaskOrPerson,
            (false, false) => self.call.author,
        })
    }

    /// Whether the same thing is at that path before and after.
    fn has_stayed(&self, key: &Key) -> bool {
        self.index.entries.get(key).is_some_and(|before| {
            self.changed
                .get(key)
                .is_none_or(|after| after.is_some_and(|after| after.stamp.identity == before.stamp.identity))
        })
    }

    /// It is older than the call and wasn't in the folder, so it was moved in.
    fn is_foreign(&self, entry: &Entry) -> bool {
        let all = || self.index.entries.values().map(|entry| entry.stamp.identity).collect();
        entry.stamp.is_older_than(self.index.looked_at)
            && !self.identities.get_or_init(all).contains(&entry.stamp.identity)
    }

    /// It changed after the call was over. Moving a folder leaves no mark on what it holds, so its own counts for that.
    fn is_late(&self, key: &Key, entry: &Entry) -> bool {
        let Some(end) = self.call.ended_at else { return false };
        let came_late = |above: Key| {
            !self.has_stayed(&above)
                && self.changed.get(&above).copied().flatten().is_some_and(|it| it.stamp.changed > end)
        };
        (!entry.node.is_folder() && entry.stamp.changed > end)
            || key.ancestors().filter(|above| !above.is_root()).any(came_late)
    }
}
