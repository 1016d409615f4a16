//! Pictures: their size and date, and smaller or converted copies.

use std::io::Cursor;

use exif::{Exif, Field, In, Tag, Value};
use image::codecs::jpeg::JpegEncoder;
use image::codecs::png::PngEncoder;
use image::codecs::webp::WebPEncoder;
use image::imageops::FilterType;
use image::{DynamicImage, ImageEncoder, ImageFormat, ImageReader, ImageResult};
use kalfa_documents::{decode_picture, on_white};
use serde::{Deserialize, Serialize};

use crate::link::{Link, Result};

const USUAL_QUALITY: u8 = 85;

#[derive(Serialize)]
pub struct Facts {
    width: u32,
    height: u32,
    taken: Option<String>,
}

#[derive(Deserialize)]
pub struct Saving {
    from: String,
    to: String,
    /// Upright.
    width: u32,
    height: u32,
    quality: Option<u8>,
}

/// It decodes no pixels, so it also works for a HEIC photo.
pub fn open(link: &Link, path: &str) -> Result<Facts> {
    let file = link.read(path)?;
    let tags = tags_of(&file);
    let number = |tag| tags.as_ref()?.get_field(tag, In::PRIMARY)?.value.get_uint(0);
    let size = ImageReader::new(Cursor::new(&file)).with_guessed_format()?.into_dimensions().ok();
    let size = size.or_else(|| number(Tag::PixelXDimension).zip(number(Tag::PixelYDimension)));
    let (width, height) = size.ok_or_else(|| format!("{path} is no picture that Kalfa can read, or it is damaged"))?;
    let lies_on_its_side = number(Tag::Orientation).is_some_and(|orientation| (5..=8).contains(&orientation));
    let (width, height) = if lies_on_its_side { (height, width) } else { (width, height) };
    Ok(Facts { width, height, taken: tags.as_ref().and_then(taken).map(|time| time.to_string()) })
}

pub fn save(link: &Link, Saving { from, to, width, height, quality }: &Saving) -> Result<()> {
    let format = ImageFormat::from_path(to).ok().filter(ImageFormat::writing_enabled);
    let format = format.ok_or_else(|| format!("{to} must end in .jpg, .png, .webp, .gif, .bmp or .tiff"))?;
    let file = link.read(from)?;
    let (mut image, profile) = decode_picture(&file).map_err(|cause| format!("{from} {cause}"))?;
    if *width.max(height) < image.width().max(image.height()) {
        // Averaging is many times quicker, and as good where several pixels become one.
        let is_far_smaller = 2 * width <= image.width();
        image = match is_far_smaller {
            true => image.thumbnail_exact(*width, *height),
            false => image.resize_exact(*width, *height, FilterType::CatmullRom),
        };
    }
    let date = tags_of(&file).as_ref().and_then(taken).map(only_date_tag).transpose()?;
    // A profile for grey or for four inks would misdescribe the pixels that are written.
    let profile = profile.filter(|profile| profile.get(16..20) == Some(b"RGB "));
    let has_alpha = image.color().has_alpha() && format != ImageFormat::Jpeg;
    let image = if has_alpha { DynamicImage::from(image.into_rgba8()) } else { on_white(&image).into() };
    let (mut bytes, quality) = (Vec::new(), quality.unwrap_or(USUAL_QUALITY).clamp(1, 100));
    match format {
        ImageFormat::Jpeg => encode(JpegEncoder::new_with_quality(&mut bytes, quality), &image, date, profile),
        ImageFormat::Png => encode(PngEncoder::new(&mut bytes), &image, date, profile),
        ImageFormat::WebP => encode(WebPEncoder::new_lossless(&mut bytes), &image, date, profile),
        _ => image.write_to(Cursor::new(&mut bytes), format),
    }?;
    link.write(to, &bytes, false, None)
}

fn encode(
    mut encoder: impl ImageEncoder,
    image: &DynamicImage,
    tags: Option<Vec<u8>>,
    profile: Option<Vec<u8>>,
) -> ImageResult<()> {
    tags.map_or(Ok(()), |tags| encoder.set_exif_metadata(tags)).map_err(image::ImageError::Unsupported)?;
    profile.map_or(Ok(()), |profile| encoder.set_icc_profile(profile)).map_err(image::ImageError::Unsupported)?;
    image.write_with_encoder(encoder)
}

fn tags_of(file: &[u8]) -> Option<Exif> {
    let read = exif::Reader::new().continue_on_error(true).read_from_container(&mut Cursor::new(file));
    read.or_else(|error| error.distill_partial_result(drop)).ok()
}

/// `None` too for the zeros of a camera whose clock was never set.
fn taken(tags: &Exif) -> Option<jiff::civil::DateTime> {
    [Tag::DateTimeOriginal, Tag::DateTimeDigitized].into_iter().find_map(|tag| {
        let Value::Ascii(texts) = &tags.get_field(tag, In::PRIMARY)?.value else { return None };
        jiff::civil::DateTime::strptime("%Y:%m:%d %H:%M:%S", texts.first()?.get(..19)?).ok()
    })
}

/// The other tags are left out: the pixels are upright now, and the place where a photo was taken is private.
fn only_date_tag(taken: jiff::civil::DateTime) -> Result<Vec<u8>> {
    let value = Value::Ascii(vec![taken.strftime("%Y:%m:%d %H:%M:%S").to_string().into_bytes()]);
    let field = Field { tag: Tag::DateTimeOriginal, ifd_num: In::PRIMARY, value };
    let (mut writer, mut bytes) = (exif::experimental::Writer::new(), Cursor::new(Vec::new()));
    writer.push_field(&field);
    writer.write(&mut bytes, false)?;
    Ok(bytes.into_inner())
}
