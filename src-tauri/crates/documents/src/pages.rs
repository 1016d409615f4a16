//! Pages as pictures. The programs that lay them out and draw them are large, so only `kalfa-work` has them.

use hayro_interpret::hayro_syntax::Pdf;
use image::{DynamicImage, RgbaImage};
use kalfa_protocol::{Cell, Unreadable};
use serde::{Deserialize, Serialize};

use crate::Selection;
use crate::picture::{self, LONGEST_SIDE, Picture};
use crate::read::{damaged, pdf};

/// In a note on a layout, it says that only a font was replaced.
pub(crate) const STANDS_IN: &str = "stands in for";

#[derive(Clone, Copy)]
pub struct Renderer {
    /// Makes a PDF of an Office file, or of one sheet of it, and says what it left out or replaced.
    pub lay_out: fn(&[u8], Option<&str>) -> crate::Made,
    pub draw: Draw,
    /// Gives the cells of a CSV file, as a script would get them.
    pub split: fn(&str) -> Option<Vec<Cell>>,
}

/// Draws the pages of a PDF that have these numbers, with this longest side. Gives each one's width and RGBA.
type Draw = fn(&Pdf, &[u32], u32) -> Vec<(u32, Vec<u8>)>;

#[derive(Serialize, Deserialize)]
pub struct Drawn {
    /// How many the document has.
    pub count: u32,
    pub pages: Vec<DrawnPage>,
}

#[derive(Serialize, Deserialize)]
pub struct DrawnPage {
    pub number: u32,
    pub picture: Picture,
    /// In bytes. The pages' files follow each other.
    pub size: usize,
}

pub(crate) fn draw(
    renderer: Renderer,
    file: &[u8],
    selection: &Selection,
    (first, most): (u32, usize),
) -> Result<(Drawn, Vec<u8>), Unreadable> {
    let pdf = pdf::open_for_drawing(file)?;
    let count = pdf.pages().len() as u32;
    let numbers: Vec<_> = (first.max(1)..=count).filter(|number| selection.has_page(*number)).take(most).collect();
    let (mut pages, mut files) = (Vec::new(), Vec::new());
    for (number, drawn) in numbers.iter().zip((renderer.draw)(&pdf, &numbers, LONGEST_SIDE)) {
        let (picture, bytes) = picture::encode(image_of(drawn)?, false)?;
        pages.push(DrawnPage { number: *number, picture, size: bytes.len() });
        files.extend(bytes);
    }
    Ok((Drawn { count, pages }, files))
}

pub(crate) fn image_of((width, pixels): (u32, Vec<u8>)) -> Result<DynamicImage, Unreadable> {
    let image = RgbaImage::from_raw(width, (pixels.len() / 4) as u32 / width.max(1), pixels);
    image.map(DynamicImage::ImageRgba8).ok_or_else(|| damaged("a page has no size"))
}
