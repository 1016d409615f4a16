use std::convert::Infallible;
use std::ffi::OsStr;
use std::io::Read;
use std::ops::Range;

use globset::{Glob, GlobBuilder, GlobMatcher};
use regex::bytes::{Regex, RegexBuilder};
use regex_syntax::ast::{self, Ast, ClassSetItem, Literal};

use crate::names::appearance;
use crate::read::{decoded, whole_characters};
use crate::text::Lines;
use crate::{FileError, Folder, LARGEST_EDITABLE, Place, Stop};

/// A longer line is searched in pieces that overlap.
const PIECE: usize = 4 << 20;
const OVERLAP: usize = 4 << 10;
const EXCERPT: usize = 400;

/// Gives the text of a file that isn't text itself, if it has any.
pub type Extract<'a> = &'a mut dyn FnMut(&Place) -> Option<String>;

pub struct Query {
    pattern: Regex,
    glob: Option<GlobMatcher>,
}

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
}

impl Query {
    /// A pattern without capitals ignores case. A glob without `/` is matched against names at any depth.
    pub fn new(pattern: &str, glob: Option<&str>) -> Result<Self, FileError> {
        let bad = |error: &dyn std::error::Error| FileError::BadPattern(error.to_string());
        let syntax = ast::parse::Parser::new().parse(pattern).map_err(|error| bad(&error))?;
        let Ok(literals) = ast::visit(&syntax, Literals::default());
        let ignores_case = !literals.iter().any(|literal| literal.c.is_uppercase());
        let mut pattern = pattern.to_owned();
        // Unicode's own folding knows neither İ as the capital of i nor I as that of ı.
        for literal in literals.iter().rev().filter(|_| ignores_case) {
            let span = literal.span.start.offset..literal.span.end.offset;
            match literal.c {
                'i' => pattern.replace_range(span, "[iİ]"),
                'ı' => pattern.replace_range(span, "[ıI]"),
                _ => {}
            }
        }
        let pattern =
            RegexBuilder::new(&pattern).case_insensitive(ignores_case).build().map_err(|error| bad(&error))?;
        let build = |glob: &str| {
            let anywhere = format!("**/{}", appearance(OsStr::new(glob.trim_start_matches("./"))));
            GlobBuilder::new(&anywhere).literal_separator(true).case_insensitive(true).build()
        };
        let glob = glob.filter(|glob| !glob.is_empty()).map(build).transpose().map_err(|error| bad(&error))?;
        Ok(Self { pattern, glob: glob.as_ref().map(Glob::compile_matcher) })
    }

    fn covers(&self, file: &Place) -> bool {
        self.glob.as_ref().is_none_or(|glob| glob.is_match(appearance(file.path().as_os_str())))
    }
}

#[derive(Default)]
struct Literals(Vec<Literal>);

impl ast::Visitor for Literals {
    type Output = Vec<Literal>;
    type Err = Infallible;

    fn finish(self) -> Result<Self::Output, Infallible> {
        Ok(self.0)
    }

    fn visit_pre(&mut self, node: &Ast) -> Result<(), Infallible> {
        if let Ast::Literal(literal) = node {
            self.0.push((**literal).clone());
        }
        Ok(())
    }

    fn visit_class_set_item_pre(&mut self, item: &ClassSetItem) -> Result<(), Infallible> {
        match item {
            ClassSetItem::Literal(literal) => self.0.push(literal.clone()),
            ClassSetItem::Range(range) if range.start.c.is_uppercase() => self.0.push(range.start.clone()),
            _ => {}
        }
        Ok(())
    }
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
        let mut search_file = |file: &Place, result: &mut SearchResult| match self.text(file) {
            Err(FileError::Binary) => {
                result.add(file, extract(file).ok_or(FileError::Binary)?.as_bytes(), query, most, stop)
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
            } else if kind.is_file() && query.covers(&place) && search_file(&place, &mut result).is_err() {
                result.skipped_files += 1;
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
    fn add(
        &mut self,
        file: &Place,
        text: impl Read,
        query: &Query,
        most: usize,
        stop: Stop<'_>,
    ) -> Result<(), FileError> {
        let (mut lines, mut piece, mut last_hit) = (Lines::new(text, stop), Vec::new(), 0);
        while lines.piece(&mut piece, PIECE)? {
            if let Some(found) = query.pattern.find(&piece).filter(|_| last_hit != lines.number) {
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
