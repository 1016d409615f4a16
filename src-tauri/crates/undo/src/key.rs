use std::ffi::OsStr;
use std::fmt;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::system::os_str;

/// A path below the folder, as the bytes that the system has for it. A folder sorts before what it holds.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct Key(pub Vec<u8>);

impl Key {
    pub fn of(path: &Path) -> Self {
        path.iter().filter(|name| *name != ".").fold(Self::default(), |key, name| key.join(name))
    }

    pub fn is_root(&self) -> bool {
        self.0.is_empty()
    }

    pub fn path(&self) -> &Path {
        Path::new(if self.is_root() { OsStr::new(".") } else { os_str(&self.0) })
    }

    pub fn name(&self) -> &OsStr {
        self.path().file_name().unwrap_or(OsStr::new("."))
    }

    pub fn join(&self, name: &OsStr) -> Self {
        let separator: &[u8] = if self.is_root() { b"" } else { b"/" };
        Self([&self.0, separator, name.as_encoded_bytes()].concat())
    }

    pub fn parent(&self) -> Option<Self> {
        let end = self.0.iter().rposition(|byte| *byte == b'/').unwrap_or(0);
        (!self.is_root()).then(|| Self(self.0[..end].to_vec()))
    }

    /// From its parent up to the root.
    pub fn ancestors(&self) -> impl Iterator<Item = Self> + use<> {
        std::iter::successors(self.parent(), Self::parent)
    }

    pub fn depth(&self) -> usize {
        self.path().iter().count()
    }

    pub fn is_within(&self, other: &Self) -> bool {
        other.is_root() || self.0.strip_prefix(&*other.0).is_some_and(|rest| matches!(rest, [] | [b'/', ..]))
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.path().display().fmt(f)
    }
}
