use std::io::Cursor;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use image::codecs::jpeg::JpegEncoder;
use image::imageops::FilterType;
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader, Rgb, RgbImage};
use kalfa_protocol::Unreadable;
use serde::{Deserialize, Serialize};

use crate::limits;
use crate::read::{damaged, other_format};

/// Providers scale larger ones down themselves, or refuse them once a conversation holds many.
pub(crate) const LONGEST_SIDE: u32 = 1568;
const LARGEST_PNG: usize = 1 << 20;
const JPEG_QUALITY: u8 = 85;

#[derive(Debug, Serialize, Deserialize)]
pub struct Picture {
    pub mime: String,
    /// Width and height, upright, as it was and as it is now.
    pub original: (u32, u32),
    pub scaled: (u32, u32),
}

/// Upright, with its colour profile. This parses in the calling process.
pub fn decode_picture(file: &[u8]) -> Result<(DynamicImage, Option<Vec<u8>>), Unreadable> {
    let format = image::guess_format(file).ok().filter(ImageFormat::reading_enabled);
    let mut reader = ImageReader::with_format(Cursor::new(file), format.ok_or_else(|| other_format(file))?);
    reader.no_limits();
    let mut decoder = reader.into_decoder().map_err(damaged)?;
    let (width, height) = decoder.dimensions();
    limits::PIXELS.check_units(u64::from(width) * u64::from(height))?;
    let orientation = decoder.orientation().map_err(damaged)?;
    let profile = decoder.icc_profile().ok().flatten();
    let mut image = DynamicImage::from_decoder(decoder).map_err(damaged)?;
    image.apply_orientation(orientation);
    Ok((image, profile))
}

/// It is always encoded anew, which also leaves out where a photo was taken.
pub(crate) fn prepare(file: &[u8]) -> Result<(Picture, Vec<u8>), Unreadable> {
    encode(decode_picture(file)?.0, image::guess_format(file).ok() == Some(ImageFormat::Jpeg))
}

pub(crate) fn encode(mut image: DynamicImage, is_photo: bool) -> Result<(Picture, Vec<u8>), Unreadable> {
    let original @ (width, height) = (image.width(), image.height());
    if width.max(height) > 2 * LONGEST_SIDE {
        image = image.thumbnail(LONGEST_SIDE, LONGEST_SIDE);
    } else if width.max(height) > LONGEST_SIDE {
        image = image.resize(LONGEST_SIDE, LONGEST_SIDE, FilterType::CatmullRom);
    }
    let (image, mut bytes, mut mime) = (on_white(&image), Vec::new(), "image/png");
    if !is_photo {
        image.write_to(&mut Cursor::new(&mut bytes), ImageFormat::Png).map_err(damaged)?;
    }
    if bytes.is_empty() || bytes.len() > LARGEST_PNG {
        (bytes, mime) = (Vec::new(), "image/jpeg");
        JpegEncoder::new_with_quality(&mut bytes, JPEG_QUALITY).encode_image(&image).map_err(damaged)?;
    }
    Ok((Picture { mime: mime.to_owned(), original, scaled: image.dimensions() }, bytes))
}

/// Providers show transparency as black, which hides black writing.
pub fn on_white(image: &DynamicImage) -> RgbImage {
    let image = image.to_rgba8();
    RgbImage::from_fn(image.width(), image.height(), |x, y| {
        let [red, green, blue, alpha] = image.get_pixel(x, y).0.map(u32::from);
        Rgb([red, green, blue].map(|value| (255 - (255 - value) * alpha / 255) as u8))
    })
}

pub(crate) fn data_url(mime: &str, bytes: &[u8]) -> String {
    format!("data:{mime};base64,{}", BASE64_STANDARD.encode(bytes))
}

/// At its own size, for the window.
pub(crate) fn as_data_url(image: &DynamicImage) -> Result<String, Unreadable> {
    let mut bytes = Vec::new();
    on_white(image).write_to(&mut Cursor::new(&mut bytes), ImageFormat::Png).map_err(damaged)?;
    Ok(data_url("image/png", &bytes))
}
