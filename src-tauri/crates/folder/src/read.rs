use std::io::{Cursor, Read};

use cap_std::fs::{File, OpenOptions};

use crate::text::{Format, Lines};
use crate::{FileError, Folder, LARGEST_EDITABLE, Place, Stop};

/// Long enough for a paragraph of prose, short enough that minified code can't fill a page.
const LONGEST_LINE: usize = 10_000;
/// Each line's number and separators.
const LINE_OVERHEAD: usize = 10;

#[derive(Debug, Default)]
pub struct Page {
    pub lines: Vec<(u64, String)>,
    /// Lines of which only the start is here.
    pub cut: Vec<u64>,
    /// Where the next page starts, or else the number of lines in the file.
    pub last_line: u64,
    pub has_more: bool,
    /// Of the whole file, if it is small enough to be edited.
    pub hash: Option<String>,
}

/// As [`Folder::write`] takes it.
pub fn hash(bytes: &[u8]) -> String {
    blake3::hash(bytes).to_hex().to_string()
}

/// Lines from number `first` on: at most `most` of them, in about `budget` bytes.
#[derive(Clone, Copy)]
pub struct Span {
    pub first: u64,
    pub most: usize,
    pub budget: usize,
}

impl Page {
    /// `text` is UTF-8.
    pub fn of(text: impl Read, Span { first, most, budget }: Span, stop: Stop<'_>) -> Result<Self, FileError> {
        let (mut page, mut lines) = (Self::default(), Lines::new(text, stop));
        let (mut line, mut used) = (Vec::new(), 0);
        while lines.start_of_next(&mut line, LONGEST_LINE.min(budget / 2))? {
            if lines.number < first {
                continue;
            }
            used += line.len() + LINE_OVERHEAD;
            page.has_more = page.lines.len() >= most || used > budget;
            if page.has_more {
                break;
            }
            page.lines.push((lines.number, whole_characters(&line)));
            page.cut.extend(lines.unfinished.then_some(lines.number));
        }
        Ok(Self { last_line: lines.number, ..page })
    }
}

impl Folder {
    pub fn read_page(&self, file: &Place, span: Span, stop: Stop<'_>) -> Result<Page, FileError> {
        let (start, rest) = self.read_start(file, LARGEST_EDITABLE)?;
        let hash = rest.is_none().then(|| hash(&start));
        Ok(Page { hash, ..Page::of(decoded(start, rest)?, span, stop)? })
    }

    pub fn open_file(&self, file: &Place) -> Result<std::fs::File, FileError> {
        Ok(self.open_regular(file)?.into_std())
    }

    pub fn modified(&self, file: &Place) -> Option<std::time::SystemTime> {
        Some(self.dir.metadata(file.path()).ok()?.modified().ok()?.into_std())
    }

    /// A file's first kilobyte, which tells its kind.
    pub fn glance(&self, file: &Place) -> Result<Vec<u8>, FileError> {
        Ok(self.read_start(file, 1024)?.0)
    }

    /// A regular file from its start, with the name of its encoding if it is text.
    pub fn open_with_encoding(&self, file: &Place) -> Result<(std::fs::File, Option<&'static str>), FileError> {
        let (start, rest) = self.read_start(file, 64 << 10)?;
        let encoding = Format::detect(&start, rest.is_none()).ok().map(|format| format.encoding_name());
        Ok((self.open_file(file)?, encoding))
    }

    /// `None` if it can't be read.
    pub fn hash_of(&self, file: &Place) -> Option<String> {
        Some(blake3::Hasher::new().update_reader(self.open_regular(file).ok()?).ok()?.finalize().to_hex().to_string())
    }

    /// Up to `most` bytes of a regular file, and the file itself if it goes on.
    pub(crate) fn read_start(&self, place: &Place, most: u64) -> Result<(Vec<u8>, Option<File>), FileError> {
        let mut file = self.open_regular(place)?;
        let size = file.metadata()?.len();
        let mut start = Vec::with_capacity(size.min(most) as usize);
        (&mut file).take(most).read_to_end(&mut start)?;
        Ok((start, (size > most).then_some(file)))
    }

    pub(crate) fn open_regular(&self, place: &Place) -> Result<File, FileError> {
        let regular = |found: cap_std::fs::Metadata| match found.file_type() {
            kind if kind.is_file() => Ok(()),
            kind if kind.is_dir() => Err(FileError::IsFolder),
            _ => Err(FileError::Special),
        };
        // Before, because opening a device can act on it. After, because the file may have been swapped.
        regular(self.dir.metadata(place.path())?)?;
        let mut options = OpenOptions::new();
        #[cfg(unix)]
        cap_std::fs::OpenOptionsExt::custom_flags(&mut options, libc::O_NONBLOCK);
        let file = self.dir.open_with(place.path(), options.read(true))?;
        regular(file.metadata()?)?;
        Ok(file)
    }
}

/// The file as UTF-8, from what `read_start` gave.
pub(crate) fn decoded(start: Vec<u8>, rest: Option<File>) -> Result<impl Read, FileError> {
    let format = Format::detect(&start, rest.is_none())?;
    let rest: Box<dyn Read> = match rest {
        Some(file) => Box::new(file),
        None => Box::new(std::io::empty()),
    };
    Ok(format.reader(Cursor::new(start).chain(rest)))
}

/// Leaves out a character that a cut went through.
pub(crate) fn whole_characters(bytes: &[u8]) -> String {
    bytes.utf8_chunks().map(|chunk| chunk.valid()).collect()
}
