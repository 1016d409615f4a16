//! Contents by hash, compressed. Small ones are rows, as a file each would be slow and waste its block.

use std::fs::File;
use std::io::{self, Cursor, Read, Write};
use std::path::PathBuf;

use rusqlite::{Connection, OptionalExtension, params};

use crate::node::Hash;
use crate::{Observer, Result, Store};

pub(crate) const LARGEST_SMALL: u64 = 512 << 10;
/// Most large files are compressed already, so effort would be wasted.
const LEVEL: i32 = 1;

pub(crate) fn exists(db: &Connection, hash: &Hash) -> Result<bool> {
    let sql = "SELECT 1 FROM small_blobs WHERE hash = ?1 UNION ALL SELECT 1 FROM large_blobs WHERE hash = ?1";
    Ok(db.prepare_cached(sql)?.exists([hash])?)
}

pub(crate) fn compressor() -> io::Result<zstd::bulk::Compressor<'static>> {
    zstd::bulk::Compressor::new(LEVEL)
}

pub(crate) fn add_small(db: &Connection, hash: &Hash, compressed: &[u8]) -> Result<()> {
    db.prepare_cached("INSERT OR IGNORE INTO small_blobs (hash, data) VALUES (?, ?)")?
        .execute(params![hash, compressed])?;
    Ok(())
}

/// What the store takes on disk, in bytes.
pub(crate) fn used(db: &Connection) -> Result<u64> {
    let sql = "SELECT (page_count - freelist_count) * page_size + (SELECT coalesce(sum(stored), 0) FROM large_blobs)
               FROM pragma_page_count, pragma_freelist_count, pragma_page_size";
    Ok(db.prepare_cached(sql)?.query_row([], |row| row.get::<_, i64>(0))?.cast_unsigned())
}

/// Copies, and gives the hash and size of what passed.
pub(crate) fn pour(mut from: impl Read, mut to: impl Write, observer: Observer<'_>) -> Result<(Hash, u64)> {
    let (mut hasher, mut piece) = (blake3::Hasher::new(), Vec::new());
    loop {
        piece.clear();
        if (&mut from).take(1 << 20).read_to_end(&mut piece)? == 0 {
            return Ok((hasher.finalize().into(), hasher.count()));
        }
        observer.check()?;
        hasher.update(&piece);
        to.write_all(&piece)?;
    }
}

impl Store {
    pub(crate) fn blob_path(&self, hash: &Hash) -> PathBuf {
        self.path.join("blobs").join(blake3::Hash::from(*hash).to_hex().as_str())
    }

    /// Gives the content's hash and size, and what it takes in the store.
    pub(crate) fn add_large(
        &self,
        db: &Connection,
        from: impl Read,
        observer: Observer<'_>,
    ) -> Result<(Hash, u64, u64)> {
        let folder = self.path.join("blobs");
        let mut encoder = zstd::Encoder::new(tempfile::NamedTempFile::new_in(&folder)?, LEVEL)?;
        let (hash, size) = pour(from, &mut encoder, observer)?;
        let draft = encoder.finish()?;
        draft.as_file().sync_data()?;
        let stored = draft.persist(self.blob_path(&hash)).map_err(|failed| failed.error)?.metadata()?.len();
        #[cfg(unix)]
        File::open(folder)?.sync_all()?;
        db.execute(
            "INSERT OR REPLACE INTO large_blobs (hash, stored) VALUES (?, ?)",
            params![hash, stored.cast_signed()],
        )?;
        Ok((hash, size, stored))
    }

    /// Fails if what it wrote isn't the content with that hash.
    pub(crate) fn read_blob(&self, db: &Connection, hash: &Hash, to: impl Write) -> Result<()> {
        let mut select = db.prepare_cached("SELECT data FROM small_blobs WHERE hash = ?")?;
        let compressed: Box<dyn Read> = match select.query_row([hash], |row| row.get::<_, Vec<u8>>(0)).optional()? {
            Some(data) => Box::new(Cursor::new(data)),
            None => Box::new(File::open(self.blob_path(hash))?),
        };
        if pour(zstd::Decoder::new(compressed)?, to, Observer::NONE)?.0 != *hash {
            return Err(io::Error::other("its copy is damaged").into());
        }
        Ok(())
    }
}
