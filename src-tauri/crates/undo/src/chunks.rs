//! Large contents, cut where their bytes say, so that two versions of a file share all but the chunks that differ.
//!
//! A chunk is a file in `blobs`, and a row that is written first: a crash then leaves no file that isn't counted.

use std::fs;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use fastcdc::v2020::StreamCDC;
use foldhash::HashSet;
use rayon::prelude::*;
use rusqlite::{Connection, OptionalExtension, params};
use tempfile::NamedTempFile;

use crate::node::Hash;
use crate::{Observer, Result, Store, blobs, db};

/// The smallest, the usual and the largest, in bytes. Other sizes would share nothing with what is stored.
const SIZES: [usize; 3] = [512 << 10, 1 << 20, 2 << 20];
/// So many are packed and written side by side.
const BATCH: usize = 8;

/// The chunks of a large content. One that isn't listed is a single chunk, as all of format 1's are.
pub(crate) fn of(db: &Connection, hash: &Hash) -> Result<Vec<Hash>> {
    let mut select = db.prepare_cached("SELECT chunks FROM chunk_lists WHERE hash = ?")?;
    let list: Option<Vec<u8>> = select.query_row([hash], |row| row.get(0)).optional()?;
    Ok(list.map_or_else(|| vec![*hash], |list| list.as_chunks().0.to_vec()))
}

/// The modification time of every chunk that is known to be sound. Whatever writes to one changes it.
fn sealed() -> SystemTime {
    SystemTime::UNIX_EPOCH + Duration::from_secs(1_000_000_000)
}

fn check_and_seal(path: &Path, is_sound: impl Fn(&fs::File) -> io::Result<bool>) -> bool {
    let check = || {
        let file = fs::File::options().read(true).write(true).open(path)?;
        if is_sound(&file)? { file.set_modified(sealed()).map(|()| true) } else { Ok(false) }
    };
    check().unwrap_or(false)
}

/// Writes a chunk's row.
pub(crate) fn count(db: &Connection, hash: &Hash, stored: u64) -> Result<()> {
    let mut insert = db.prepare_cached("INSERT OR REPLACE INTO large_blobs (hash, stored) VALUES (?, ?)")?;
    Ok(insert.execute(params![hash, stored.cast_signed()]).map(drop)?)
}

fn cut(from: impl Read) -> impl Iterator<Item = io::Result<Vec<u8>>> {
    StreamCDC::new(from, SIZES[0], SIZES[1], SIZES[2]).map(|chunk| Ok(chunk?.data))
}

impl Store {
    pub(crate) fn chunk_path(&self, hash: &Hash) -> PathBuf {
        self.path.join("blobs").join(blake3::Hash::from(*hash).to_hex().as_str())
    }

    pub(crate) fn has_chunk(&self, db: &Connection, hash: &Hash) -> Result<bool> {
        self.has_file(db, hash, |file| {
            Ok(blake3::Hasher::new().update_reader(zstd::Decoder::new(file)?)?.finalize() == *hash)
        })
    }

    /// `is_sound` is asked only about a file that something has written to.
    pub(crate) fn has_file(
        &self,
        db: &Connection,
        hash: &Hash,
        is_sound: impl Fn(&fs::File) -> io::Result<bool>,
    ) -> Result<bool> {
        let mut select = db.prepare_cached("SELECT stored FROM large_blobs WHERE hash = ?")?;
        let stored: Option<i64> = select.query_row([hash], |row| row.get(0)).optional()?;
        let path = self.chunk_path(hash);
        let found = path.metadata().ok().filter(|file| stored == Some(file.len().cast_signed()));
        Ok(found
            .is_some_and(|file| file.modified().is_ok_and(|time| time == sealed()) || check_and_seal(&path, is_sound)))
    }

    /// How many of its bytes the store lacks.
    pub(crate) fn measure_new(&self, db: &Connection, from: impl Read, observer: Observer<'_>) -> Result<u64> {
        cut(from).try_fold(0, |sum, chunk| {
            observer.check()?;
            let chunk = chunk?;
            Ok(sum + if self.has_chunk(db, blake3::hash(&chunk).as_bytes())? { 0 } else { chunk.len() as u64 })
        })
    }

    /// Gives the content's hash and size, and what it added to the store.
    pub(crate) fn add_large(
        &self,
        db: &Connection,
        from: impl Read,
        observer: Observer<'_>,
    ) -> Result<((Hash, u64), u64)> {
        let (mut whole, mut list, mut added) = (blake3::Hasher::new(), Vec::new(), 0);
        let mut chunks = cut(from).peekable();
        while chunks.peek().is_some() {
            observer.check()?;
            let (mut new, mut seen) = (Vec::new(), HashSet::default());
            for chunk in chunks.by_ref().take(BATCH) {
                let chunk = chunk?;
                let hash = Hash::from(blake3::hash(&chunk));
                whole.update(&chunk);
                list.push(hash);
                if seen.insert(hash) && !self.has_chunk(db, &hash)? {
                    new.push((hash, chunk));
                }
            }
            added += self.add_chunks(db, &new)?;
        }
        let hash = Hash::from(whole.finalize());
        self.list_chunks(db, &hash, &list)?;
        Ok(((hash, whole.count()), added))
    }

    /// For once all their files are in place.
    pub(crate) fn list_chunks(&self, db: &Connection, content: &Hash, list: &[Hash]) -> Result<()> {
        #[cfg(unix)]
        fs::File::open(self.path.join("blobs"))?.sync_all()?;
        if list == [*content] {
            // It may have been listed as a clone, which was then lost.
            db.prepare_cached("DELETE FROM chunk_lists WHERE hash = ?")?.execute([content])?;
        } else {
            let sql = "INSERT OR REPLACE INTO chunk_lists (hash, chunks) VALUES (?, ?)";
            db.prepare_cached(sql)?.execute(params![content, list.as_flattened()])?;
        }
        Ok(())
    }

    /// Makes a whole draft the chunk's file.
    pub(crate) fn seal(&self, draft: NamedTempFile, hash: &Hash) -> io::Result<()> {
        draft.as_file().set_modified(sealed())?;
        draft.as_file().sync_data()?;
        Ok(draft.persist(self.chunk_path(hash)).map(drop)?)
    }

    fn add_chunks(&self, db: &Connection, chunks: &[(Hash, Vec<u8>)]) -> Result<u64> {
        let packed = chunks.par_iter().map(|(hash, chunk)| Ok((hash, blobs::compressor()?.compress(chunk)?)));
        let packed: Vec<(&Hash, Vec<u8>)> = packed.collect::<io::Result<_>>()?;
        db::write(db, |db| packed.iter().try_for_each(|(hash, data)| count(db, hash, data.len() as u64)))?;
        packed.par_iter().try_for_each(|(hash, data)| -> io::Result<()> {
            let mut draft = NamedTempFile::new_in(self.path.join("blobs"))?;
            draft.write_all(data)?;
            self.seal(draft, hash)
        })?;
        Ok(packed.iter().map(|(_, data)| data.len() as u64).sum())
    }

    /// Removes the drafts that a crash left, unless somebody is adding to the store.
    pub(crate) fn clear_drafts(&self) -> Result<()> {
        let Some(_collecting) = self.try_lock_for_collecting()? else { return Ok(()) };
        for entry in fs::read_dir(self.path.join("blobs"))? {
            let entry = entry?;
            if blake3::Hash::from_hex(entry.file_name().as_encoded_bytes()).is_err() {
                remove_stray(&entry);
            }
        }
        Ok(())
    }
}

/// One that can't be removed only wastes room, which is no reason to hold up a task.
pub(crate) fn remove_stray(entry: &fs::DirEntry) {
    if let Err(error) = fs::remove_file(entry.path()) {
        tracing::warn!(cause = ?error.kind(), "a stray file stays in the store");
    }
}
