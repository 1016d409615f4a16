use std::io::{BufRead, BufReader, Read};

use crate::{FileError, Stop};

/// Reads UTF-8 lines in bounded memory, however long they are. LF, CRLF and CR each end one.
pub(crate) struct Lines<'a, R> {
    reader: BufReader<R>,
    stop: Stop<'a>,
    after_cr: bool,
    /// The number of the line that the last piece belongs to.
    pub number: u64,
    /// The last piece didn't reach its line's end.
    pub unfinished: bool,
}

impl<'a, R: Read> Lines<'a, R> {
    pub fn new(reader: R, stop: Stop<'a>) -> Self {
        Self { reader: BufReader::with_capacity(32 << 10, reader), stop, after_cr: false, number: 0, unfinished: false }
    }

    /// Appends up to `most` bytes of the unfinished line, or else of the next. `false` at the end of the file.
    pub fn piece(&mut self, into: &mut Vec<u8>, most: usize) -> Result<bool, FileError> {
        if (self.stop)() {
            return Err(FileError::Stopped);
        }
        if std::mem::take(&mut self.after_cr) && self.reader.fill_buf()?.first() == Some(&b'\n') {
            self.reader.consume(1);
        }
        if self.reader.fill_buf()?.is_empty() {
            return Ok(false);
        }
        self.number += u64::from(!self.unfinished);
        let mut room = most;
        loop {
            let buffer = self.reader.fill_buf()?;
            let end = memchr::memchr2(b'\n', b'\r', buffer);
            let length = end.unwrap_or(buffer.len());
            let taken = length.min(room);
            into.extend_from_slice(&buffer[..taken]);
            room -= taken;
            self.unfinished = taken < length;
            let line_end = end.filter(|_| !self.unfinished).map(|end| buffer[end]);
            self.after_cr = line_end == Some(b'\r');
            let is_done = self.unfinished || line_end.is_some() || buffer.is_empty();
            self.reader.consume(taken + usize::from(line_end.is_some()));
            if is_done {
                return Ok(true);
            }
        }
    }

    /// Puts the next line's first `most` bytes in `into`, passing over what is left of the line before.
    pub fn start_of_next(&mut self, into: &mut Vec<u8>, most: usize) -> Result<bool, FileError> {
        while self.unfinished && self.piece(into, 64 << 10)? {
            into.clear();
        }
        into.clear();
        self.piece(into, most)
    }
}
