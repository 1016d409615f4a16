//! The documents that a task has parsed, so that their next page or another search doesn't parse them again.

use std::collections::VecDeque;
use std::sync::Arc;

use kalfa_documents::Selection;
use parking_lot::Mutex;

/// The newest stays, however large it is.
const MOST_BYTES: usize = 32 << 20;
const MOST_FILES: usize = 2000;

/// The hash of a file's content, and the part of it that was asked for.
type Key = (String, Selection);

pub(crate) struct Parsed<T>(Mutex<VecDeque<(Key, usize, Arc<T>)>>);

impl<T> Default for Parsed<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T> Parsed<T> {
    /// `make` also gives its size in bytes.
    pub fn get_or_make<E>(&self, key: Key, make: impl FnOnce() -> Result<(T, usize), E>) -> Result<Arc<T>, E> {
        if let Some((.., found)) = self.0.lock().iter().find(|(own, ..)| *own == key) {
            return Ok(found.clone());
        }
        let (made, size) = make()?;
        let (made, mut kept) = (Arc::new(made), self.0.lock());
        let mut total = size + kept.iter().map(|(_, size, _)| size).sum::<usize>();
        while (total > MOST_BYTES || kept.len() >= MOST_FILES)
            && let Some((_, size, _)) = kept.pop_front()
        {
            total -= size;
        }
        kept.push_back((key, size, made.clone()));
        Ok(made)
    }
}
