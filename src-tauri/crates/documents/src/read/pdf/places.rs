//! Where on a page its words are, so that they can be selected and found.

use std::panic::{AssertUnwindSafe, catch_unwind};

use hayro_interpret::InterpreterCache;
use hayro_interpret::hayro_syntax::page::Page;
use kalfa_protocol::{Frame, PageText};
use kurbo::{Affine, Rect};

use super::glyphs::{self, Glyph};
use super::{Contents, annotations, lines};
use crate::show::folded;

/// A page's letters in the order of drawing, and then the values of its form.
pub(crate) struct Letters(Vec<Glyph>);

impl Letters {
    pub fn of<'a>(page: &Page<'a>, cache: &InterpreterCache<'a>) -> Self {
        let found = catch_unwind(AssertUnwindSafe(|| glyphs::of_page(page, cache))).unwrap_or_default();
        Self([found.glyphs, annotations::of_page(page, &mut Contents::default()).0].concat())
    }

    pub fn lines(&self) -> Vec<PageText> {
        lines::stretches(&self.0).map(|line| PageText { frame: frame(&line), text: line.text }).collect()
    }

    /// `wanted` is folded, so a match can span spaces and the ends of lines.
    pub fn find(&self, wanted: &str) -> Vec<Vec<Frame>> {
        let (mut text, mut starts) = (String::new(), Vec::new());
        for glyph in &self.0 {
            starts.push(text.len());
            text += &folded(&glyph.text);
        }
        let glyph_at = |at: usize| starts.partition_point(|start| *start <= at) - 1;
        let whole = |line: &[Glyph]| {
            let (start, end) =
                line.iter().fold((f64::MAX, f64::MIN), |(start, end), own| (start.min(own.start), end.max(own.end)));
            frame(&Glyph { start, end, ..line[0].clone() })
        };
        let frames = |(at, _)| {
            self.0[glyph_at(at)..=glyph_at(at + wanted.len() - 1)].chunk_by(lines::shares_line).map(whole).collect()
        };
        text.match_indices(wanted).map(frames).collect()
    }
}

fn frame(glyph: &Glyph) -> Frame {
    let along =
        Rect::new(glyph.start, glyph.baseline - glyph.size * 0.85, glyph.end, glyph.baseline + glyph.size * 0.25);
    let upright = Affine::rotate(f64::from(glyph.angle).to_radians()).transform_rect_bbox(along);
    [upright.x0, upright.y0, upright.width(), upright.height()].map(|length| length as f32)
}
