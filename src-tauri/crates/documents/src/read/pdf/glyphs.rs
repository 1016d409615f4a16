//! Runs a page's drawing commands, and keeps only where each letter lands.

use hayro_interpret::font::Glyph as Drawn;
use hayro_interpret::hayro_cmap::BfString;
use hayro_interpret::hayro_syntax::page::Page;
use hayro_interpret::{
    BlendMode, ClipPath, Context, Device, GlyphDrawMode, Image, InterpreterCache, InterpreterSettings, Paint,
    PathDrawMode, SoftMask, TransformExt, interpret_page,
};
use kurbo::{Affine, BezPath, Point, Rect, Vec2};
use unicode_normalization::UnicodeNormalization;

pub(super) const UNKNOWN: &str = "\u{fffd}";
const UNITS_PER_EM: f64 = 1000.0;
const MOST_GLYPHS: usize = 1_000_000;

/// Its place is measured along its own line and across it, in points.
#[derive(Clone)]
pub(super) struct Glyph {
    pub text: String,
    /// Of its line, in degrees.
    pub angle: i32,
    pub start: f64,
    pub end: f64,
    pub baseline: f64,
    pub size: f64,
}

#[derive(Default)]
pub(super) struct Found {
    pub glyphs: Vec<Glyph>,
    pub pictures: usize,
    pub unknown: usize,
    pub invisible: usize,
}

pub(super) fn to_page(page: &Page<'_>) -> Affine {
    page.initial_transform(true).to_kurbo()
}

pub(super) fn of_page<'a>(page: &Page<'a>, cache: &InterpreterCache<'a>) -> Found {
    let ((width, height), mut found) = (page.render_dimensions(), Found::default());
    let settings = InterpreterSettings { render_annotations: false, ..InterpreterSettings::default() };
    let bounds = Rect::new(0.0, 0.0, width.into(), height.into());
    interpret_page(page, &mut Context::new(to_page(page), bounds, cache, page.xref(), settings), &mut found);
    found
}

/// Typeset letter pairs and Arabic's joined forms would hide words from a search.
fn plain(text: &str) -> String {
    let is_typeset = |letter: char| matches!(letter, '\u{fb00}'..='\u{fdff}' | '\u{fe70}'..='\u{fefc}');
    let text =
        text.replace(|letter: char| letter.is_control() && !letter.is_whitespace(), "").replace(char::is_control, " ");
    if text.contains(is_typeset) { text.nfkc().collect() } else { text }
}

impl<'a> Device<'a> for Found {
    fn draw_glyph(&mut self, glyph: &Drawn<'a>, page: Affine, own: Affine, _: &Paint<'a>, mode: &GlyphDrawMode) {
        let text = match glyph.as_unicode() {
            Some(BfString::Char(letter)) => plain(letter.encode_utf8(&mut [0; 4])),
            Some(BfString::String(letters)) => plain(&letters),
            None if matches!(glyph, Drawn::Outline(outline) if outline.outline().is_empty()) => " ".to_owned(),
            None => UNKNOWN.to_owned(),
        };
        let (transform, advance) =
            (page * own, if let Drawn::Outline(outline) = glyph { outline.advance_width() } else { None });
        let origin = transform * Point::ZERO;
        let [along, up] =
            [(UNITS_PER_EM, 0.0), (0.0, UNITS_PER_EM)].map(|corner| transform * Point::from(corner) - origin);
        let angle = (along.angle().to_degrees() / 5.0).round() as i32 * 5;
        let direction = Vec2::from_angle(f64::from(angle).to_radians());
        let (start, baseline) = (origin.to_vec2().dot(direction), direction.cross(origin.to_vec2()));
        let end = start + along.length() * advance.map_or(0.5, |advance| f64::from(advance) / UNITS_PER_EM);
        let size = direction.cross(up).abs().max(1.0);
        // Outlined and bold letters are drawn twice.
        let is_again = |last: &Glyph| {
            last.text == text && (last.start - start).abs() + (last.baseline - baseline).abs() < size * 0.06
        };
        if !text.is_empty()
            && (start + end + baseline + size).is_finite()
            && self.glyphs.len() < MOST_GLYPHS
            && !self.glyphs.last().is_some_and(is_again)
        {
            self.unknown += usize::from(text == UNKNOWN);
            self.invisible += usize::from(matches!(mode, GlyphDrawMode::Invisible));
            self.glyphs.push(Glyph { text, angle: angle.rem_euclid(360), start, end, baseline, size });
        }
    }

    fn draw_image(&mut self, _: Image<'a, '_>, _: Affine) {
        self.pictures += 1;
    }

    fn set_soft_mask(&mut self, _: Option<SoftMask<'a>>) {}
    fn set_blend_mode(&mut self, _: BlendMode) {}
    fn draw_path(&mut self, _: &BezPath, _: Affine, _: &Paint<'a>, _: &PathDrawMode) {}
    fn push_clip_path(&mut self, _: &ClipPath) {}
    fn push_transparency_group(&mut self, _: f32, _: Option<SoftMask<'a>>, _: BlendMode) {}
    fn pop_clip_path(&mut self) {}
    fn pop_transparency_group(&mut self) {}
}
