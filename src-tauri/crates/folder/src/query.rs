//! A search's pattern and glob, checked and compiled.

use std::convert::Infallible;
use std::ffi::OsStr;

use globset::{Glob, GlobBuilder, GlobMatcher};
use regex::bytes::{Regex, RegexBuilder};
use regex_syntax::ast::{self, Ast, ClassSetItem, Literal};
use regex_syntax::hir::{Hir, HirKind};

use crate::names::appearance;
use crate::{FileError, Place};

/// In bytes, for the glob too.
pub const LONGEST_PATTERN: usize = 10_000;
/// A match can't be interrupted, and at worst takes the pattern's size times the text's. This bounds that product.
const MOST_EFFORT: usize = 1 << 26;
const PIECE_SIZES: (usize, usize) = (8 << 10, 4 << 20);

/// Gets a file, and a way to its first kilobyte.
type IsDocument = fn(&Place, &dyn Fn() -> Option<Vec<u8>>) -> bool;

pub struct Query {
    pub(crate) pattern: Regex,
    /// How many bytes of a long line are searched at once.
    pub(crate) piece: usize,
    /// In bytes, where the pattern sets a bound.
    pub(crate) longest_match: Option<usize>,
    glob: Option<GlobMatcher>,
    ignores_case: bool,
    pub(crate) is_document: IsDocument,
}

impl Query {
    /// A pattern without capitals ignores case. A glob without `/` is matched against names at any depth.
    pub fn new(pattern: &str, glob: Option<&str>) -> Result<Self, FileError> {
        Self::build(pattern, glob, false)
    }

    /// Nothing if the pattern ignores case as it is.
    pub fn in_any_case(pattern: &str, glob: Option<&str>) -> Result<Option<Self>, FileError> {
        (!Self::new(pattern, glob)?.ignores_case).then(|| Self::build(pattern, glob, true)).transpose()
    }

    /// Files for which this holds are searched in their extracted text, though they are plain text themselves.
    pub fn with_documents(self, is_document: IsDocument) -> Self {
        Self { is_document, ..self }
    }

    fn build(pattern: &str, glob: Option<&str>, in_any_case: bool) -> Result<Self, FileError> {
        if pattern.len().max(glob.map_or(0, str::len)) > LONGEST_PATTERN {
            return Err(FileError::BadPattern(format!("It is over the limit of {LONGEST_PATTERN} bytes.")));
        }
        let bad = |error: &dyn std::error::Error| FileError::BadPattern(error.to_string());
        let syntax = ast::parse::Parser::new().parse(pattern).map_err(|error| bad(&error))?;
        let Ok(literals) = ast::visit(&syntax, Literals::default());
        let ignores_case = in_any_case || !literals.iter().any(|literal| literal.c.is_uppercase());
        let mut pattern = pattern.to_owned();
        // Unicode's own folding knows neither İ as the capital of i nor I as that of ı.
        for literal in literals.iter().rev().filter(|_| ignores_case) {
            let span = literal.span.start.offset..literal.span.end.offset;
            match literal.c {
                'i' | 'İ' => pattern.replace_range(span, "[iİ]"),
                'ı' | 'I' => pattern.replace_range(span, "[ıI]"),
                _ => {}
            }
        }
        let parsed = regex_syntax::ParserBuilder::new().utf8(false).build().parse(&pattern);
        let parsed = parsed.map_err(|error| bad(&error))?;
        let (piece, longest_match) =
            ((MOST_EFFORT / size(&parsed)).clamp(PIECE_SIZES.0, PIECE_SIZES.1), parsed.properties().maximum_len());
        let pattern =
            RegexBuilder::new(&pattern).case_insensitive(ignores_case).build().map_err(|error| bad(&error))?;
        let build = |glob: &str| {
            let anywhere = format!("**/{}", appearance(OsStr::new(glob.trim_start_matches("./"))));
            GlobBuilder::new(&anywhere).literal_separator(true).case_insensitive(true).build()
        };
        let glob = glob.filter(|glob| !glob.is_empty()).map(build).transpose().map_err(|error| bad(&error))?;
        let glob = glob.as_ref().map(Glob::compile_matcher);
        Ok(Self { pattern, piece, longest_match, glob, ignores_case, is_document: |_, _| false })
    }

    pub(crate) fn covers(&self, file: &Place) -> bool {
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

/// How many letters and classes the pattern has, with its repetitions written out.
fn size(pattern: &Hir) -> usize {
    match pattern.kind() {
        HirKind::Literal(literal) => literal.0.len(),
        HirKind::Repetition(repeated) => {
            size(&repeated.sub).saturating_mul(repeated.max.unwrap_or(repeated.min).max(1) as usize)
        }
        other => other.subs().iter().map(size).fold(1, usize::saturating_add),
    }
}
