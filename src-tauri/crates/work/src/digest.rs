//! Hashes, by Node's names for them.

use sha2::digest::DynDigest;

use crate::link::{Link, Result};

const PIECE: u64 = 8 << 20;

fn hasher(algorithm: &str) -> Result<Box<dyn DynDigest>> {
    Ok(match &*algorithm.to_lowercase().replace('-', "") {
        "md5" => Box::new(md5::Md5::default()),
        "sha1" => Box::new(sha1::Sha1::default()),
        "sha256" => Box::new(sha2::Sha256::default()),
        "sha512" => Box::new(sha2::Sha512::default()),
        _ => return Err(format!("there is no hash called {algorithm}. Use md5, sha1, sha256 or sha512").into()),
    })
}

pub fn of_bytes(algorithm: &str, bytes: &[u8]) -> Result<Vec<u8>> {
    let mut hasher = hasher(algorithm)?;
    hasher.update(bytes);
    Ok(hasher.finalize().into())
}

/// In hexadecimal. The file is read in pieces, so it may be of any size.
pub fn of_file(algorithm: &str, link: &Link, path: &str) -> Result<String> {
    let mut hasher = hasher(algorithm)?;
    for from in (0..).step_by(PIECE as usize) {
        let piece = link.read_part(path, from, PIECE)?;
        hasher.update(&piece);
        if (piece.len() as u64) < PIECE {
            break;
        }
    }
    Ok(hasher.finalize().iter().map(|byte| format!("{byte:02x}")).collect())
}
