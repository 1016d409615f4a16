//! What a restore has to do to one path.

use kalfa_protocol::Direction;

use crate::key::Key;
use crate::node::{Content, Node, State};
use crate::probe::Target;
use crate::records::{Author, Record};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Verdict {
    /// There is nothing to do.
    Done,
    Apply,
    /// Apply, once what is there has been renamed.
    SetAside,
    /// It stays as it is, unless the person chooses otherwise.
    Conflict,
    /// No copy of what is wanted was ever made.
    Impossible,
    /// The copy of what is wanted has gone from the store.
    Lost,
}

pub(super) struct Step {
    pub record: Record,
    pub present: State,
    pub wanted: State,
    pub verdict: Verdict,
    /// The step whose present is what this one wants, so that a rename does for both.
    pub source: Option<usize>,
    /// The id of its line in the receipt. The steps of one line share their conflicts and the person's choice.
    pub line: i64,
    /// The path that the person knows it by, if it is listed.
    pub shown_as: Option<Key>,
    /// What is there may be removed or replaced: the store has it, or the person has given it up.
    pub may_discard: bool,
    /// It wants a moved file that has no copy and isn't where the task put it. No choice can settle that.
    pub is_waiting: bool,
}

impl Step {
    pub fn target(&self) -> Target {
        target(&self.record)
    }

    pub fn is_doubtful(&self, direction: Direction) -> bool {
        direction == Direction::Undo && matches!(self.record.author, Author::Doubtful | Author::Nobody)
    }

    /// Whether carrying it out takes a file's content away from its path.
    pub fn displaces_content(&self) -> bool {
        let is_file = |node: &&Node| matches!(node.content, Content::File { .. } | Content::BareFile { .. });
        matches!(self.verdict, Verdict::Apply | Verdict::Conflict) && self.present.as_ref().filter(is_file).is_some()
    }
}

pub(super) fn target(record: &Record) -> Target {
    let bundle = [&record.before, &record.after].iter().find_map(|state| state.as_ref()?.bundle());
    (record.key.clone(), bundle)
}
