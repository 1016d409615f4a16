//! An item of the keyring that may be longer than Windows allows. It then holds only a pointer to its pieces.

use keyring::{Entry, Error, Result};

/// On Windows, in UTF-16 units.
const LONGEST: usize = 1280;
/// What follows is the pieces' round and their number. Nothing that is stored whole starts so.
const POINTER: &str = "\u{1}pieces ";

pub(super) struct Item(pub String);

impl Item {
    pub fn get(&self) -> Result<String> {
        let own = entry(&self.0)?.get_password()?;
        let Some((round, count)) = pointed_to(&own) else { return Ok(own) };
        match (0..count).map(|number| self.piece(round, number)?.get_password()).collect() {
            // Another process has replaced them meanwhile.
            Err(Error::NoEntry) if self.pieces() != Some((round, count)) => self.get(),
            // It must not pass for an empty item, which the next save would replace.
            Err(Error::NoEntry) => Err(Error::PlatformFailure("a piece of the item is missing".into())),
            other => other,
        }
    }

    /// The old pieces stay until the new are whole, so a crash loses neither.
    pub fn set(&self, text: &str) -> Result<()> {
        let old = self.pieces();
        if !cfg!(windows) || text.encode_utf16().count() <= LONGEST {
            entry(&self.0)?.set_password(text)?;
        } else {
            let (round, letters) = (old.map_or(0, |(round, _)| round + 1), text.chars().collect::<Vec<_>>());
            // A letter takes up to two units.
            let pieces: Vec<String> = letters.chunks(LONGEST / 2).map(String::from_iter).collect();
            for (number, piece) in pieces.iter().enumerate() {
                self.piece(round, number)?.set_password(piece)?;
            }
            entry(&self.0)?.set_password(&format!("{POINTER}{round} {}", pieces.len()))?;
        }
        self.remove(old)
    }

    pub fn delete(&self) -> Result<()> {
        let old = self.pieces();
        entry(&self.0)?.delete_credential()?;
        self.remove(old)
    }

    fn pieces(&self) -> Option<(usize, usize)> {
        cfg!(windows).then(|| pointed_to(&entry(&self.0).ok()?.get_password().ok()?))?
    }

    fn piece(&self, round: usize, number: usize) -> Result<Entry> {
        entry(&format!("{} ({round}.{number})", self.0))
    }

    fn remove(&self, pieces: Option<(usize, usize)>) -> Result<()> {
        let (round, count) = pieces.unwrap_or_default();
        (0..count).try_for_each(|number| match self.piece(round, number)?.delete_credential() {
            Err(Error::NoEntry) => Ok(()),
            other => other,
        })
    }
}

fn entry(name: &str) -> Result<Entry> {
    Entry::new("Kalfa", name)
}

fn pointed_to(content: &str) -> Option<(usize, usize)> {
    let (round, count) = content.strip_prefix(POINTER)?.split_once(' ')?;
    Some((round.parse().ok()?, count.parse().ok()?))
}

#[cfg(all(test, windows))]
mod tests {
    use super::*;

    #[test]
    fn a_long_secret_comes_back_whole_and_leaves_no_piece_behind() {
        let item = Item(format!("test {}", std::process::id()));
        for text in ["ş🙂".repeat(2000), "x".repeat(1281), "short".to_owned(), "y".repeat(5000)] {
            item.set(&text).unwrap();
            assert_eq!(item.get().unwrap(), text);
        }
        item.piece(0, 1).unwrap().delete_credential().unwrap();
        assert!(matches!(item.get(), Err(Error::PlatformFailure(_))));
        item.delete().unwrap();
        assert!(matches!(item.get(), Err(Error::NoEntry)));
        assert!([0, 1].iter().all(|round| item.piece(*round, 0).unwrap().get_password().is_err()));
    }
}
