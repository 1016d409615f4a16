//! Joins a page's letters into lines.
//!
//! A line with wide gaps keeps its pieces in their columns, so that a table's empty cell doesn't shift the next.
//! Lines follow each other from top to bottom, unless prose stands in columns: then they keep the order of drawing.

use unicode_bidi::{BidiClass, Level, ParagraphBidiInfo, bidi_class};

use super::glyphs::Glyph;

/// Shares of a letter's size.
const WORD_GAP: f64 = 0.15;
const COLUMN_GAP: f64 = 1.2;
const LINE_SHIFT: f64 = 0.5;
/// In points. A page is then about 120 letters wide.
const LETTER_WIDTH: f64 = 5.0;
const WIDEST_LINE: f64 = 300.0;
const SHORTEST_PROSE: usize = 25;
const FEWEST_LINES_IN_COLUMNS: usize = 4;

/// Letters that were drawn one after the other, with no wide gap.
struct Piece {
    /// It stands for all of them.
    whole: Glyph,
    /// In the order of drawing.
    number: usize,
}

/// `fields` are a form's values, each as one glyph.
pub(super) fn of(glyphs: Vec<Glyph>, fields: Vec<Glyph>) -> Vec<String> {
    let mut pieces = pieces(&glyphs);
    pieces.extend(fields.into_iter().zip(glyphs.len() + 2..).map(|(whole, number)| Piece { whole, number }));
    let mut by_place: Vec<_> = pieces.iter().collect();
    by_place.sort_by(|a, b| a.whole.angle.cmp(&b.whole.angle).then(a.whole.baseline.total_cmp(&b.whole.baseline)));
    let mut lines = joined(by_place);
    if lines.iter().filter(|line| has_columns_of_prose(line)).count() >= FEWEST_LINES_IN_COLUMNS {
        lines = joined(pieces.iter().collect());
    }
    let margin =
        pieces.iter().filter(|piece| piece.whole.angle == 0).map(|piece| piece.whole.start).fold(f64::MAX, f64::min);
    lines
        .iter()
        .map(|line| written(line, if line[0].whole.angle == 0 { margin } else { line[0].whole.start }))
        .collect()
}

/// Each stands for letters that follow each other on a line.
pub(super) fn stretches(glyphs: &[Glyph]) -> impl Iterator<Item = Glyph> {
    pieces(glyphs).into_iter().map(|piece| piece.whole)
}

pub(super) fn shares_line(a: &Glyph, b: &Glyph) -> bool {
    a.angle == b.angle
        && (a.baseline - b.baseline).abs() < a.size.max(b.size).min(a.size.min(b.size) * 1.6) * LINE_SHIFT
}

fn is_right_to_left(text: &str) -> bool {
    !text.is_ascii() && text.chars().any(|letter| matches!(bidi_class(letter), BidiClass::R | BidiClass::AL))
}

fn pieces(glyphs: &[Glyph]) -> Vec<Piece> {
    let (mut pieces, mut own): (_, Vec<&Glyph>) = (Vec::new(), Vec::new());
    let mut last: Option<&Glyph> = None;
    for glyph in glyphs {
        let is_space = glyph.text.trim().is_empty();
        let goes_on = last.is_some_and(|last| {
            let gap = (glyph.start - last.end).max(last.start - glyph.end);
            shares_line(last, glyph) && gap < glyph.size.min(last.size) * COLUMN_GAP
        });
        if !goes_on && !is_space {
            pieces.extend(piece(std::mem::take(&mut own), pieces.len()));
        }
        own.extend((goes_on || !is_space).then_some(glyph));
        last = if is_space { last } else { Some(glyph) };
    }
    pieces.extend(piece(own, pieces.len()));
    pieces
}

fn piece(mut glyphs: Vec<&Glyph>, number: usize) -> Option<Piece> {
    let runs_backwards = glyphs.iter().any(|glyph| is_right_to_left(&glyph.text));
    if runs_backwards {
        glyphs.sort_by(|a, b| (a.start + a.end).total_cmp(&(b.start + b.end)));
    }
    let (mut whole, mut units) = ((*glyphs.first()?).clone(), Vec::new());
    for (before, glyph) in [None].into_iter().chain(glyphs.iter().map(Some)).zip(&glyphs) {
        let is_digit = |glyph: &Glyph| glyph.text.chars().all(|letter| letter.is_ascii_digit());
        match before {
            Some(before) if glyph.start - whole.end.max(before.end) > glyph.size * WORD_GAP => units.push(" "),
            Some(before)
                if is_digit(before) && is_digit(glyph) && before.baseline - glyph.baseline > before.size * 0.2 =>
            {
                units.push("^")
            }
            _ => {}
        }
        units.push(glyph.text.as_str());
        (whole.start, whole.end) = (whole.start.min(glyph.start), whole.end.max(glyph.end));
        if glyph.size > whole.size {
            (whole.size, whole.baseline) = (glyph.size, glyph.baseline);
        }
    }
    let text = if runs_backwards { in_reading_order(&units) } else { units.concat() };
    whole.text = text.split_whitespace().collect::<Vec<_>>().join(" ");
    (!whole.text.is_empty()).then_some(Piece { whole, number })
}

/// From left to right as they are seen. Reordering those as if for display gives the order in which they are read.
fn in_reading_order(units: &[&str]) -> String {
    let firsts: String = units.iter().filter_map(|unit| unit.chars().next()).collect();
    let backwards = units.iter().filter(|unit| is_right_to_left(unit)).count();
    let forwards = units.iter().filter(|unit| unit.starts_with(|first| bidi_class(first) == BidiClass::L)).count();
    let info = ParagraphBidiInfo::new(&firsts, Some(if backwards >= forwards { Level::rtl() } else { Level::ltr() }));
    let levels = info.reordered_levels_per_char(0..firsts.len());
    ParagraphBidiInfo::reorder_visual(&levels).into_iter().map(|index| units[index]).collect()
}

/// Each piece joins the line before it, if it is level with that.
fn joined(pieces: Vec<&Piece>) -> Vec<Vec<&Piece>> {
    let mut lines: Vec<Vec<&Piece>> = Vec::new();
    for piece in pieces {
        match lines.last_mut().filter(|line| shares_line(&line[0].whole, &piece.whole)) {
            Some(line) => line.push(piece),
            None => lines.push(vec![piece]),
        }
    }
    lines.iter_mut().for_each(|line| line.sort_by(|a, b| a.whole.start.total_cmp(&b.whole.start)));
    lines
}

/// A table's row is drawn in one go, and the lines of two columns are not.
fn has_columns_of_prose(line: &[&Piece]) -> bool {
    let is_prose =
        |piece: &Piece| piece.whole.text.chars().filter(|letter| letter.is_alphabetic()).count() >= SHORTEST_PROSE;
    line.windows(2).any(|pair| is_prose(pair[0]) && is_prose(pair[1]) && pair[0].number.abs_diff(pair[1].number) > 3)
}

fn written(line: &[&Piece], margin: f64) -> String {
    let texts = line.iter().map(|piece| piece.whole.text.as_str());
    if line.len() == 1 {
        return texts.collect();
    } else if texts.filter(|text| is_right_to_left(text)).count() * 2 >= line.len() {
        let after = |pair: &[&Piece]| {
            let space = match (pair[1].whole.start - pair[0].whole.end) / pair[0].whole.size {
                ..WORD_GAP => "",
                ..COLUMN_GAP => " ",
                _ => "   ",
            };
            space.to_owned() + &pair[0].whole.text
        };
        return line[line.len() - 1].whole.text.clone() + &line.windows(2).rev().map(after).collect::<String>();
    }
    let (mut text, mut length, mut end) = (String::new(), 0, f64::MIN);
    for Piece { whole, .. } in line {
        let column = ((whole.start - margin) / LETTER_WIDTH).min(WIDEST_LINE) as usize;
        let spaces = match (whole.start - end) / whole.size {
            _ if length == 0 => column,
            gap if gap.abs() < WORD_GAP => 0,
            gap if gap < COLUMN_GAP => 1,
            _ => column.saturating_sub(length).max(2),
        };
        text += &(" ".repeat(spaces) + &whole.text);
        (length, end) = (length + spaces + whole.text.chars().count(), whole.end);
    }
    text
}
