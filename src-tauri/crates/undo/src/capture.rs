//! Reads files into the store, as far as the limits allow.

use std::io::{self, ErrorKind, Read, Seek};

use cap_std::fs::File;
use kalfa_folder::Attributes;
use kalfa_protocol::NoCopy;
use rayon::prelude::*;

use crate::blobs::{self, LARGEST_SMALL};
use crate::key::Key;
use crate::locks::Lock;
use crate::modes::READ;
use crate::node::{Group, Hash, Node, State};
use crate::scan::is_gone;
use crate::site::Site;
use crate::stamp::Stamp;
use crate::{Error, Observer, Result, db, system};

/// Small files are read and committed together, up to so many and so many bytes. Each commit rewrites pages all over
/// the index of hashes, so small batches would take ever longer as the store grows.
const BATCH: (usize, u64) = (8192, 8 << 20);

/// A content's hash, its file's state, and its compressed bytes.
type Packed = (Hash, Node, Vec<u8>);

/// Why copies are being made.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Occasion {
    /// Nothing is about to change, so no task gives up its undo for them.
    Look,
    BeforeChange,
    /// The change has to be recorded, so a stop only leaves the large files out.
    AfterChange,
}

pub(crate) struct Candidate {
    pub key: Key,
    pub stamp: Stamp,
    pub group: Option<Group>,
    /// It may use the room that is kept for tasks' changes.
    pub is_urgent: bool,
    /// It may be opened to its owner for reading.
    pub may_loosen: bool,
}

impl Site {
    /// How large the store may be just now.
    fn capacity(&self, used: u64) -> Result<u64> {
        let limits = self.store.limits;
        Ok((used + fs4::available_space(&self.store.path)?).saturating_sub(limits.keep_free).min(limits.quota))
    }

    /// Sorts the candidates, and says for each what stands against a copy. The person's go before programs',
    /// and small ones first, to cover the most.
    pub fn admit(&self, candidates: &mut [Candidate], mut covered: u64) -> Result<Vec<Option<NoCopy>>> {
        let capacity = self.capacity(blobs::used(&self.db)?)?;
        candidates
            .sort_unstable_by_key(|candidate| (!candidate.is_urgent, candidate.group.is_some(), candidate.stamp.size));
        let judge = |Candidate { stamp, is_urgent, .. }: &Candidate| {
            // Some room stays free for what tasks make.
            let share = if *is_urgent { capacity } else { capacity / 5 * 4 };
            if stamp.size > self.store.limits.largest_file {
                return Some(NoCopy::TooLarge);
            }
            if stamp.size > share.saturating_sub(covered) {
                return Some(NoCopy::NoRoom);
            }
            covered += stamp.size;
            None
        };
        Ok(candidates.iter().map(judge).collect())
    }

    /// Gives each candidate's state, in their new order. The lock must be kept until something refers to the copies.
    pub fn capture(
        &self,
        candidates: &mut [Candidate],
        covered: u64,
        occasion: Occasion,
        observer: Observer<'_>,
    ) -> Result<(Vec<State>, Lock)> {
        let must_finish = occasion == Occasion::AfterChange;
        let refusals = if candidates.is_empty() { Vec::new() } else { self.admit(candidates, covered)? };
        let admitted = candidates.iter().zip(&refusals).filter(|(_, refusal)| refusal.is_none());
        let admitted: Vec<&Candidate> = admitted.map(|(candidate, _)| candidate).collect();
        let total = admitted.iter().map(|candidate| candidate.stamp.size).sum();
        let mut room = match self.make_room(&admitted, total, occasion, observer) {
            Err(Error::Stopped) if must_finish => self.room()?,
            other => other?,
        };

        // A clone shares no chunks with its file's next version, so that must fit too.
        let may_clone = occasion != Occasion::AfterChange && total <= room / 2;

        let lock = self.store.lock_for_adding()?;
        let (mut copies, mut done) = (Vec::with_capacity(admitted.len()), 0);
        let is_small = |candidate: &Candidate| candidate.stamp.size <= LARGEST_SMALL;
        let mut rest = &admitted[..];
        while !rest.is_empty() {
            let mut bytes = 0;
            let fits = |candidate: &&&Candidate| {
                bytes += candidate.stamp.size;
                is_small(candidate) && bytes <= BATCH.1
            };
            let batch;
            (batch, rest) = rest.split_at(rest.iter().take(BATCH.0).take_while(fits).count().max(1));
            if !must_finish {
                observer.check()?;
            }
            (observer.progress)(done, total);
            if is_small(batch[0]) {
                copies.extend(self.copy_small(batch, &mut room)?);
            } else {
                copies.push(match self.copy_large(batch[0], may_clone, &mut room, observer) {
                    Err(Error::Stopped) if must_finish => Some(Node::bare(&batch[0].stamp, NoCopy::NoRoom)),
                    other => other?,
                });
            }
            done += batch.iter().map(|candidate| candidate.stamp.size).sum::<u64>();
        }

        let mut copies = copies.into_iter();
        let states = candidates.iter().zip(refusals).map(|(candidate, refusal)| match refusal {
            Some(why) => Some(Node::bare(&candidate.stamp, why)),
            None => copies.next().flatten(),
        });
        Ok((states.collect(), lock))
    }

    fn room(&self) -> Result<u64> {
        let used = blobs::used(&self.db)?;
        Ok(self.capacity(used)?.saturating_sub(used))
    }

    fn make_room(
        &self,
        admitted: &[&Candidate],
        total: u64,
        occasion: Occasion,
        observer: Observer<'_>,
    ) -> Result<u64> {
        let room = if admitted.is_empty() { 0 } else { self.room()? };
        if total <= room {
            return Ok(room);
        }
        // A file that was only moved, or hardly changed, needs next to none.
        let mut needed = 0;
        for candidate in admitted {
            let Ok(mut file) = self.reader().open(candidate) else { continue };
            if !self.store.has_content(&self.db, &blobs::pour(&file, io::sink(), observer)?.0)? {
                file.rewind()?;
                needed += self.store.measure_new(&self.db, file, observer)?;
            }
        }
        if needed > room {
            let target = self.capacity(blobs::used(&self.db)?)?.saturating_sub(needed);
            self.store.make_room(&self.db, target, occasion == Occasion::BeforeChange, observer)?;
        }
        self.room()
    }

    fn copy_small(&self, batch: &[&Candidate], room: &mut u64) -> Result<Vec<State>> {
        let reader = self.reader();
        let read = batch.par_iter().with_min_len(8).map_init(blobs::compressor, |compressor, candidate| {
            let (file, mut bytes) = (reader.open(candidate)?, Vec::with_capacity(candidate.stamp.size as usize + 1));
            // If it has grown since, its stamp has changed too, and the next scan reads it again.
            (&file).take(LARGEST_SMALL).read_to_end(&mut bytes)?;
            let compressor = compressor.as_mut().map_err(|error| io::Error::other(error.to_string()))?;
            let (hash, size) = (Hash::from(blake3::hash(&bytes)), bytes.len() as u64);
            Ok((hash, candidate.node(&file, (hash, size)), compressor.compress(&bytes)?))
        });
        let read: Vec<io::Result<_>> = read.collect();
        db::write(&self.db, |db| {
            let store = |(candidate, read): (&&Candidate, io::Result<Packed>)| {
                let (hash, node, compressed) = match read {
                    Ok(read) => read,
                    Err(error) => return unreadable(candidate, error),
                };
                if !blobs::has_small(db, &hash)? {
                    let Some(left) = room.checked_sub(candidate.stamp.size.min(compressed.len() as u64)) else {
                        return Ok(Some(Node::bare(&candidate.stamp, NoCopy::NoRoom)));
                    };
                    *room = left;
                    blobs::add_small(db, &hash, &compressed)?;
                }
                Ok(Some(node))
            };
            batch.iter().zip(read).map(store).collect()
        })
    }

    fn copy_large(
        &self,
        candidate: &Candidate,
        may_clone: bool,
        room: &mut u64,
        observer: Observer<'_>,
    ) -> Result<State> {
        let file = match self.reader().open(candidate) {
            Ok(file) => file,
            Err(error) => return unreadable(candidate, error),
        };
        // Only a file's first copy: each clone counts in full, while later versions share their chunks.
        if may_clone
            && !candidate.is_urgent
            && let Some(content) = self.store.add_clone(&self.db, &file, observer)?
        {
            *room = room.saturating_sub(content.1);
            return Ok(Some(candidate.node(&file, content)));
        }
        let from_start = || (&file).rewind().map(|()| (&file).take(candidate.stamp.size));
        let (hash, size) = match blobs::pour(from_start()?, io::sink(), observer) {
            Err(Error::Io(error)) => return unreadable(candidate, error),
            other => other?,
        };
        if self.store.has_content(&self.db, &hash)? {
            return Ok(Some(candidate.node(&file, (hash, size))));
        }
        if size > *room && self.store.measure_new(&self.db, from_start()?, observer)? > *room {
            return Ok(Some(Node::bare(&candidate.stamp, NoCopy::NoRoom)));
        }
        let (content, added) = self.store.add_large(&self.db, from_start()?, observer)?;
        *room = room.saturating_sub(added);
        Ok(Some(candidate.node(&file, content)))
    }

    pub fn reader(&self) -> Reader<'_> {
        Reader { root: &self.root, modes: &self.modes }
    }
}

/// The part of a site that threads can share.
#[derive(Clone, Copy)]
pub(crate) struct Reader<'a> {
    root: &'a cap_std::fs::Dir,
    modes: &'a crate::modes::Modes,
}

impl Reader<'_> {
    pub fn open(&self, Candidate { key, stamp, may_loosen, .. }: &Candidate) -> io::Result<File> {
        if *may_loosen {
            self.modes.loosen(key, stamp.mode, READ).map_err(io::Error::other)?;
        }
        // It may have been swapped for a link or a pipe since the scan.
        system::open_plain(self.root, key.path())
    }
}

impl Candidate {
    /// `content` is the hash and size of what was read from `file`.
    pub fn node(&self, file: &File, content: (Hash, u64)) -> Node {
        Node::file(&self.stamp, content, Some(Attributes::of(file)))
    }
}

pub(crate) fn unreadable(candidate: &Candidate, error: io::Error) -> Result<State> {
    match error.kind() {
        _ if is_gone(&error) => Ok(None),
        ErrorKind::OutOfMemory | ErrorKind::Other => Err(error.into()),
        _ => Ok(Some(Node::bare(&candidate.stamp, NoCopy::Unreadable))),
    }
}
