//! The state of one path. It is stored with `postcard`, so fields and variants keep their order.

use kalfa_folder::Attributes;
use kalfa_protocol::{NoCopy, Subject};
use serde::{Deserialize, Serialize};

use crate::key::Key;
use crate::stamp::{Identity, Stamp, Time};

pub(crate) type Hash = [u8; 32];
/// `None` where nothing is there.
pub(crate) type State = Option<Node>;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Node {
    pub permissions: u32,
    /// Restored where the system allows it, and never compared.
    pub owner: (u32, u32),
    pub content: Content,
    /// `None` where they weren't read.
    pub attributes: Option<Attributes>,
    /// That of a file with a copy, to follow it to a state without one.
    pub identity: Option<Identity>,
    /// Another name that the same file has in the folder. Only records say.
    pub twin: Option<Key>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Content {
    File {
        hash: Hash,
        size: u64,
        modified: Time,
    },
    /// What it holds has nodes of its own.
    Folder,
    Link {
        target: Vec<u8>,
    },
    /// A pipe, socket or device, by the bits for its kind.
    Special {
        kind: u32,
    },
    /// A file of which there is no copy.
    BareFile {
        why: NoCopy,
        identity: Identity,
        size: u64,
        modified: Time,
    },
    /// A folder of which there is no copy, with all that it holds. Only format 1 has any but unreadable ones.
    Bundle {
        kind: BundleKind,
        identity: Identity,
        fingerprint: u64,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum BundleKind {
    Rebuildable,
    Repository,
    Unreadable,
}

/// The folder around a path that programs made for themselves, which a receipt names in place of its many files.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Group {
    /// How many of the path's bytes are that folder's.
    pub length: usize,
    pub is_repository: bool,
}

impl Group {
    pub fn top(self, key: &Key) -> Key {
        Key(key.0.iter().take(self.length).copied().collect())
    }
}

impl Node {
    pub fn new(stamp: &Stamp, content: Content) -> Self {
        Self {
            permissions: stamp.permissions(),
            owner: stamp.owner,
            content,
            attributes: None,
            identity: None,
            twin: None,
        }
    }

    pub fn file(stamp: &Stamp, (hash, size): (Hash, u64), attributes: Option<Attributes>) -> Self {
        let content = Content::File { hash, size, modified: stamp.modified };
        Self { attributes, identity: Some(stamp.identity), ..Self::new(stamp, content) }
    }

    pub fn bare(stamp: &Stamp, why: NoCopy) -> Self {
        let Stamp { identity, size, modified, .. } = *stamp;
        Self::new(stamp, Content::BareFile { why, identity, size, modified })
    }

    pub fn is_folder(&self) -> bool {
        self.content == Content::Folder
    }

    pub fn has_copy(&self) -> bool {
        !matches!(self.content, Content::BareFile { .. } | Content::Bundle { .. })
    }

    pub fn bundle(&self) -> Option<BundleKind> {
        if let Content::Bundle { kind, .. } = self.content { Some(kind) } else { None }
    }

    /// Why it must be protected.
    pub fn uncovered(&self) -> Option<NoCopy> {
        match self.content {
            Content::BareFile { why, .. } => Some(why),
            Content::Bundle { kind: BundleKind::Unreadable, .. } => Some(NoCopy::Unreadable),
            _ => None,
        }
    }

    pub fn hash(&self) -> Option<Hash> {
        if let Content::File { hash, .. } = self.content { Some(hash) } else { None }
    }

    pub fn size_and_time(&self) -> Option<(u64, Time)> {
        match self.content {
            Content::File { size, modified, .. } | Content::BareFile { size, modified, .. } => Some((size, modified)),
            _ => None,
        }
    }

    pub fn size(&self) -> Option<u64> {
        self.size_and_time().map(|(size, _)| size)
    }

    pub fn identity(&self) -> Option<Identity> {
        match self.content {
            Content::BareFile { identity, .. } | Content::Bundle { identity, .. } => Some(identity),
            _ => self.identity,
        }
    }

    pub fn subject(&self) -> Subject {
        match self.content {
            Content::File { .. } | Content::BareFile { .. } | Content::Special { .. } => Subject::File,
            Content::Link { .. } => Subject::Link,
            Content::Folder | Content::Bundle { kind: BundleKind::Unreadable, .. } => Subject::Folder,
            Content::Bundle { kind: BundleKind::Rebuildable, .. } => Subject::Rebuildable,
            Content::Bundle { kind: BundleKind::Repository, .. } => Subject::Repository,
        }
    }

    /// As far as can be told. Of a file that wasn't read, only the size and the time are known.
    pub fn has_content_of(&self, other: &Self) -> bool {
        match (&self.content, &other.content) {
            (Content::File { hash, .. }, Content::File { hash: other, .. }) => hash == other,
            (Content::Bundle { fingerprint, .. }, Content::Bundle { fingerprint: other, .. }) => fingerprint == other,
            (Content::BareFile { .. }, _) | (_, Content::BareFile { .. }) => {
                self.size_and_time() == other.size_and_time()
            }
            (one, other) => one == other,
        }
    }

    /// Two files can share their size and time, so one that wasn't read is taken only for that very file.
    pub fn may_be(&self, other: &Self) -> bool {
        let is_unread = |node: &Self| matches!(node.content, Content::BareFile { .. });
        !(is_unread(self) || is_unread(other)) || self.identity() == other.identity()
    }

    pub fn has_attributes_of(&self, other: &Self) -> bool {
        self.attributes.as_ref().zip(other.attributes.as_ref()).is_none_or(|(own, other)| own == other)
    }
}

/// Whether nothing is in both places, or something of which `test` holds.
pub(crate) fn both(one: &State, other: &State, test: impl FnOnce(&Node, &Node) -> bool) -> bool {
    match (one, other) {
        (Some(one), Some(other)) => test(one, other),
        _ => one.is_none() && other.is_none(),
    }
}

/// Equal but for times and attributes.
pub(crate) fn alike(one: &State, other: &State) -> bool {
    both(one, other, |one, other| one.permissions == other.permissions && one.has_content_of(other))
}

/// Whether going from `present` to `wanted` would do nothing.
pub(crate) fn is_already(present: &State, wanted: &State) -> bool {
    alike(present, wanted)
        && both(present, wanted, |present, wanted| {
            present.size_and_time() == wanted.size_and_time()
                && present.has_attributes_of(wanted)
                && present.may_be(wanted)
        })
}

pub(crate) fn hash(state: &State) -> Option<Hash> {
    state.as_ref()?.hash()
}

pub(crate) fn is_folder(state: &State) -> bool {
    state.as_ref().is_some_and(Node::is_folder)
}
