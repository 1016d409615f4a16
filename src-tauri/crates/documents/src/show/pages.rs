//! A PDF, or an Office file that has been laid out as one.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use hayro_interpret::InterpreterCache;
use hayro_interpret::hayro_syntax::Pdf;
use image::DynamicImage;
use kalfa_protocol::{Exhibit, PageMatch, PagesKind, Part, Shown, Unreadable};

use super::alignment::{align, likeness_of_words};
use super::{MOST_FOUND, THUMBNAIL_SIDE, folded, no_such_part};
use crate::read::pdf::places::Letters;
use crate::read::{damaged, pdf};
use crate::{Renderer, pages, picture};

const LONGEST_SIDE: u32 = 4000;
/// In pixels. Pages with the same text are told apart by a small picture, where there are no more than so many.
const COMPARED_SIDE: u32 = 300;
const MOST_COMPARED: usize = 200;

pub(super) struct Pages {
    pdf: Pdf,
    kind: PagesKind,
    has_gaps: bool,
    renderer: Renderer,
}

impl Pages {
    pub fn open(file: &[u8], kind: PagesKind, renderer: Renderer) -> Result<Self, Unreadable> {
        if kind == PagesKind::Pdf {
            return Ok(Self { pdf: pdf::open_for_drawing(file)?, kind, has_gaps: false, renderer });
        }
        let (laid_out, notes) = (renderer.lay_out)(file, None).map_err(damaged)?;
        let has_gaps = notes.iter().any(|note| !note.contains(pages::STANDS_IN));
        Ok(Self { pdf: pdf::open(&laid_out)?, kind, has_gaps, renderer })
    }

    pub fn show(&self, part: Part) -> Result<Shown, Unreadable> {
        let (cache, all) = (InterpreterCache::new(), self.pdf.pages());
        Ok(match part {
            Part::Outline { .. } => {
                let sizes = all.iter().map(|page| page.render_dimensions()).collect();
                Shown::Outline { exhibit: Exhibit::Pages { kind: self.kind, sizes, has_gaps: self.has_gaps } }
            }
            Part::Page { number, side } => {
                let page = all.get((number as usize).wrapping_sub(1)).ok_or_else(no_such_part)?;
                let lines = if side > THUMBNAIL_SIDE { Letters::of(page, &cache).lines() } else { Vec::new() };
                Shown::Page { data_url: picture::as_data_url(&self.draw(number, side)?)?, lines }
            }
            Part::Find { words } => {
                let wanted = folded(&words);
                let pages = (1..).zip(all.iter()).filter(|_| !wanted.is_empty());
                let mut found = pages.flat_map(|(page, own)| {
                    Letters::of(own, &cache).find(&wanted).into_iter().map(move |frames| PageMatch { page, frames })
                });
                let on_pages = found.by_ref().take(MOST_FOUND).collect();
                Shown::Find { on_pages, in_cells: Vec::new(), has_more: found.next().is_some() }
            }
            Part::Thumbnail => Shown::Thumbnail {
                data_url: Some(picture::as_data_url(&self.draw(1, THUMBNAIL_SIDE)?)?),
                rows: Vec::new(),
            },
            Part::Rows { .. } => return Err(no_such_part()),
        })
    }

    fn draw(&self, number: u32, side: u32) -> Result<DynamicImage, Unreadable> {
        pages::image_of(
            (self.renderer.draw)(&self.pdf, &[number], side.clamp(1, LONGEST_SIDE)).pop().ok_or_else(no_such_part)?,
        )
    }

    /// Each page's text, and whether it shows its own number, which is left out since it changes when pages move.
    fn texts(&self) -> Vec<(String, bool)> {
        let cache = InterpreterCache::new();
        let text = |(number, page): (usize, _)| {
            let lines = Letters::of(page, &cache).lines().into_iter().map(|line| line.text);
            let (numbers, others): (Vec<_>, Vec<_>) =
                lines.partition(|text| self.kind == PagesKind::Deck && *text == number.to_string());
            (others.join(" "), !numbers.is_empty())
        };
        (1..).zip(self.pdf.pages().iter()).map(text).collect()
    }

    pub fn compare(&self, later: &Self) -> Exhibit {
        let (old, new) = (self.texts(), later.texts());
        let is_few = old.len().max(new.len()) <= MOST_COMPARED;
        let keys = |pages: &Self, texts: &[(String, bool)]| {
            let key = |(number, (text, is_numbered)): (u32, &(String, bool))| {
                let is_drawn = !is_numbered && (is_few || text.is_empty());
                let pixels =
                    is_drawn.then(|| pages.draw(number, COMPARED_SIDE).ok()).flatten().map(DynamicImage::into_bytes);
                (text.clone(), pixels.map(|pixels| BuildHasherDefault::<DefaultHasher>::new().hash_one(pixels)))
            };
            (1..).zip(texts).map(key).collect::<Vec<_>>()
        };
        let (old_keys, new_keys) = (keys(self, &old), keys(later, &new));
        let likeness = |before: usize, after: usize| {
            let is_in_place = old.len() == new.len() && before == after;
            likeness_of_words(&old[before].0, &new[after].0).max(if is_in_place { 0.5 } else { 0.0 })
        };
        let differs = |(before, after): &(Option<usize>, Option<usize>)| match before.zip(*after) {
            Some((one, other)) if one == other && old[one].1 && is_few => {
                let [one, other] = [self, later].map(|pages| pages.draw(one as u32 + 1, COMPARED_SIDE).ok());
                one != other
            }
            Some((one, other)) => old_keys[one] != new_keys[other],
            None => true,
        };
        let number = |at: Option<usize>| at.map(|at| at as u32 + 1);
        let pairs = align(&old_keys, &new_keys, likeness).into_iter().filter(differs);
        Exhibit::PagePairs {
            kind: self.kind,
            pairs: pairs.map(|(before, after)| (number(before), number(after))).collect(),
        }
    }
}
