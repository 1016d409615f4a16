//! The state of one path. It is stored with `postcard`, so fields and variants keep their order.

use kalfa_protocol::{NoCopy, Subject};
use serde::{Deserialize, Serialize};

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
    /// A folder of which there is no copy, with all that it holds.
    Bundle {
        kind: BundleKind,
        identity: Identity,
        fingerprint: u64,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum BundleKind {
    Rebuildable,
    /// Read-only to every call, so it needs no copy.
    Repository,
    Unreadable,
}

/// What tells that something at one path is what was at another.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Likeness {
    Content(Hash),
    Itself(Identity),
}

impl Node {
    pub fn new(stamp: &Stamp, content: Content) -> Self {
        Self { permissions: stamp.permissions(), owner: stamp.owner, content }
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

    pub fn likeness(&self) -> Option<Likeness> {
        match self.content {
            Content::File { hash, .. } => Some(Likeness::Content(hash)),
            Content::BareFile { identity, .. } | Content::Bundle { identity, .. } => Some(Likeness::Itself(identity)),
            _ => None,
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

    /// Equal as far as can be told, but for a file's time.
    pub fn is_like(&self, other: &Self) -> bool {
        self.permissions == other.permissions
            && match (&self.content, &other.content) {
                (Content::File { hash, .. }, Content::File { hash: other, .. }) => hash == other,
                (Content::Bundle { fingerprint, .. }, Content::Bundle { fingerprint: other, .. }) => {
                    fingerprint == other
                }
                (Content::BareFile { .. }, _) | (_, Content::BareFile { .. }) => {
                    self.size_and_time() == other.size_and_time()
                }
                (one, other) => one == other,
            }
    }
}

pub(crate) fn alike(one: &State, other: &State) -> bool {
    match (one, other) {
        (Some(one), Some(other)) => one.is_like(other),
        _ => one.is_none() && other.is_none(),
    }
}

/// Whether going from `present` to `wanted` would do nothing. A file that wasn't read is never taken for a copy.
pub(crate) fn is_already(present: &State, wanted: &State) -> bool {
    match (present, wanted) {
        (Some(present), Some(wanted)) => {
            present.is_like(wanted)
                && present.size_and_time() == wanted.size_and_time()
                && (present.has_copy() || !wanted.has_copy())
        }
        _ => present.is_none() && wanted.is_none(),
    }
}

pub(crate) fn is_folder(state: &State) -> bool {
    state.as_ref().is_some_and(Node::is_folder)
}
