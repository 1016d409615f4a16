use std::io::Read;
use std::ops::Range;

use crate::read::{decoded, whole_characters};
use crate::text::Lines;
use crate::{FileError, Folder, LARGEST_EDITABLE, Place, Query, Stop};

/// A long line is searched in pieces that overlap by this much.
const OVERLAP: usize = 4 << 10;
const EXCERPT: usize = 400;
const MOST_NAMED: u64 = 5;

/// Gives the text of a file that isn't text itself, if it has any.
pub type Extract<'a> = &'a mut dyn FnMut(&Place) -> Option<String>;

#[derive(Debug, PartialEq, Eq)]
pub struct Hit {
    pub file: Place,
    pub line: u64,
    pub text: String,
}

#[derive(Debug, Default)]
pub struct SearchResult {
    pub hits: Vec<Hit>,
    pub has_more: bool,
    /// Folders such as `node_modules`, which are searched only when named.
    pub skipped_folders: Vec<Place>,
    /// Files that are not text or can't be read.
    pub skipped_files: u64,
    /// The first few of them.
    pub some_skipped_files: Vec<Place>,
    /// Files that a search would have had to download.
    pub in_cloud: u64,
    /// A line was searched in pieces, and a match could be too long to show in any one of them.
    pub may_miss_long_matches: bool,
}

impl Folder {
    /// Searches one file, or all below a folder, for up to `most` lines.
    pub fn search(
        &self,
        start: &Place,
        query: &Query,
        most: usize,
        extract: Extract<'_>,
        stop: Stop<'_>,
    ) -> Result<SearchResult, FileError> {
        let mut result = SearchResult::default();
        let mut search_file =
            |file: &Place, result: &mut SearchResult| match if (query.is_document)(file, &|| self.glance(file).ok()) {
                Err(FileError::Binary)
            } else {
                self.text(file)
            } {
                Err(FileError::Binary) => {
                    result.add_prose(file, &extract(file).ok_or(FileError::Binary)?, query, most, stop)
                }
                text => result.add(file, text?, query, most, stop),
            };
        let kind = self.dir.metadata(start.path())?.file_type();
        if !kind.is_dir() {
            return search_file(start, &mut result).map(|()| result);
        }
        let mut pending = vec![(start.clone(), kind)];
        while let Some((place, kind)) = pending.pop().filter(|_| !result.has_more) {
            if stop() {
                return Err(FileError::Stopped);
            } else if kind.is_dir() && place != *start && self.is_machine_made(&place) {
                result.skipped_folders.push(place);
            } else if kind.is_dir() {
                pending.extend(self.children(&place).unwrap_or_default().into_iter().rev());
            } else if kind.is_file() && query.covers(&place) && self.is_placeholder(&place) {
                result.in_cloud += 1;
            } else if kind.is_file() && query.covers(&place) {
                match search_file(&place, &mut result) {
                    Err(FileError::Stopped) => return Err(FileError::Stopped),
                    Err(_) => {
                        result.skipped_files += 1;
                        result.some_skipped_files.extend((result.skipped_files <= MOST_NAMED).then_some(place));
                    }
                    Ok(()) => {}
                }
            }
        }
        Ok(result)
    }

    fn text(&self, file: &Place) -> Result<impl Read + use<>, FileError> {
        // A glance first, so that a folder of videos isn't read through.
        let (start, rest) = self.read_start(file, 64 << 10)?;
        let goes_on = rest.is_some();
        let text = decoded(start, rest)?;
        if !goes_on {
            return Ok(text);
        }
        let (start, rest) = self.read_start(file, LARGEST_EDITABLE)?;
        decoded(start, rest)
    }
}

impl SearchResult {
    fn add_prose(
        &mut self,
        file: &Place,
        text: &str,
        query: &Query,
        most: usize,
        stop: Stop<'_>,
    ) -> Result<(), FileError> {
        if text.lines().any(|line| line.len() > query.piece) {
            return self.add(file, text.as_bytes(), query, most, stop);
        }
        for found in crate::prose::matches(text, &query.pattern) {
            if stop() {
                return Err(FileError::Stopped);
            }
            let Some((line, text, found)) = found else { continue };
            self.has_more = self.hits.len() >= most;
            if self.has_more {
                break;
            }
            self.hits.push(Hit { file: file.clone(), line, text: excerpt(text.as_bytes(), found) });
        }
        Ok(())
    }

    fn add(
        &mut self,
        file: &Place,
        text: impl Read,
        query: &Query,
        most: usize,
        stop: Stop<'_>,
    ) -> Result<(), FileError> {
        let (mut lines, mut piece, mut last_hit) = (Lines::new(text, stop), Vec::new(), 0);
        let mut is_line_start = true;
        while lines.piece(&mut piece, query.piece)? {
            // The ends of a piece must not pass for the line's. A match at a cut end is found in the next piece.
            let is_whole = |found: &regex::bytes::Match<'_>| {
                !lines.unfinished || found.end() < piece.len() || found.len() >= OVERLAP
            };
            let found = query.pattern.find_at(&piece, usize::from(!is_line_start)).filter(is_whole);
            is_line_start = !lines.unfinished;
            self.may_miss_long_matches |= lines.unfinished && query.longest_match.is_none_or(|most| most > OVERLAP);
            if let Some(found) = found.filter(|_| last_hit != lines.number) {
                self.has_more = self.hits.len() >= most;
                if self.has_more {
                    break;
                }
                last_hit = lines.number;
                self.hits.push(Hit { file: file.clone(), line: last_hit, text: excerpt(&piece, found.range()) });
            }
            piece.drain(..if lines.unfinished { piece.len() - OVERLAP } else { piece.len() });
        }
        Ok(())
    }
}

fn excerpt(line: &[u8], found: Range<usize>) -> String {
    let start = if found.end <= EXCERPT { 0 } else { found.start.saturating_sub(EXCERPT / 4) };
    let end = line.len().min(start + EXCERPT);
    let dots = |cut: bool| if cut { "…" } else { "" };
    format!("{}{}{}", dots(start > 0), whole_characters(&line[start..end]), dots(end < line.len()))
}
