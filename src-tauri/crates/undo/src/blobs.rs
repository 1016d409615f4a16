//! Contents by hash, compressed. Small ones are rows, as a file each would be slow and waste its block.

use std::fs::File;
use std::io::{self, Cursor, Read, Write};

use foldhash::HashSet;
use rusqlite::{Connection, OptionalExtension, params};

use crate::node::Hash;
use crate::{Error, Observer, Result, Store, chunks, clones};

pub(crate) const LARGEST_SMALL: u64 = 512 << 10;
/// Most large files are compressed already, so effort would be wasted.
pub(crate) const LEVEL: i32 = 1;

pub(crate) fn has_small(db: &Connection, hash: &Hash) -> Result<bool> {
    Ok(db.prepare_cached("SELECT 1 FROM small_blobs WHERE hash = ?")?.exists([hash])?)
}

pub(crate) fn all_small(db: &Connection) -> Result<HashSet<Hash>> {
    Ok(db.prepare("SELECT hash FROM small_blobs")?.query_map([], |row| row.get(0))?.collect::<rusqlite::Result<_>>()?)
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
    /// Looks at the disk, since a cleaner or a virus scanner may have taken a copy that the database still names.
    pub(crate) fn has_content(&self, db: &Connection, hash: &Hash) -> Result<bool> {
        if has_small(db, hash)? {
            return Ok(true);
        }
        for chunk in chunks::of(db, hash)? {
            let is_there =
                if chunk == clones::name(hash) { self.has_clone(db, hash) } else { self.has_chunk(db, &chunk) };
            if !is_there? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Fails with `CopyLost` if what it wrote isn't the content with that hash.
    pub(crate) fn read_blob(&self, db: &Connection, hash: &Hash, mut to: impl Write) -> Result<()> {
        let (mut hasher, mut piece) = (blake3::Hasher::new(), Vec::new());
        let mut pass_on = |content: &mut dyn Read| -> Result<()> {
            while content.take(1 << 20).read_to_end(&mut piece).map_err(|_| Error::CopyLost)? > 0 {
                hasher.update(&piece);
                to.write_all(&std::mem::take(&mut piece))?;
            }
            Ok(())
        };
        let mut select = db.prepare_cached("SELECT data FROM small_blobs WHERE hash = ?")?;
        match select.query_row([hash], |row| row.get::<_, Vec<u8>>(0)).optional()? {
            Some(data) => pass_on(&mut zstd::Decoder::new(Cursor::new(data))?)?,
            None => {
                for chunk in chunks::of(db, hash)? {
                    let mut file = File::open(self.chunk_path(&chunk)).map_err(|_| Error::CopyLost)?;
                    if chunk == clones::name(hash) {
                        pass_on(&mut file)?;
                    } else {
                        pass_on(&mut zstd::Decoder::new(file)?)?;
                    }
                }
            }
        }
        if hasher.finalize() == *hash { Ok(()) } else { Err(Error::CopyLost) }
    }
}
