use std::io::Read;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use kalfa_protocol::FileView;

use crate::read::{decoded, whole_characters};
use crate::{FileError, Folder, Place};

const LONGEST_TEXT: u64 = 256 << 10;
pub const LARGEST_PICTURE: u64 = 16 << 20;
const PICTURES: [&str; 6] =
    ["image/png", "image/jpeg", "image/gif", "image/webp", "image/bmp", "image/vnd.microsoft.icon"];

impl Folder {
    /// What the window's viewer can show of a file.
    pub fn view(&self, file: &Place) -> Result<FileView, FileError> {
        let (start, rest) = match self.read_start(file, LONGEST_TEXT) {
            Err(FileError::Special) => return Ok(FileView::Other { size: 0 }),
            other => other?,
        };
        let size = self.dir.metadata(file.path())?.len();
        let is_picture = picture_kind(&start).is_some();
        if let Ok(reader) = decoded(start, rest) {
            let mut text = Vec::new();
            reader.take(LONGEST_TEXT).read_to_end(&mut text)?;
            return Ok(FileView::Text {
                text: whole_characters(&text),
                size,
                partial: text.len() as u64 == LONGEST_TEXT,
            });
        }
        if !is_picture || size > LARGEST_PICTURE {
            return Ok(FileView::Other { size });
        }
        Ok(view_of(&self.read_start(file, LARGEST_PICTURE)?.0))
    }
}

fn picture_kind(start: &[u8]) -> Option<&'static str> {
    infer::get(start).map(|kind| kind.mime_type()).filter(|kind| PICTURES.contains(kind))
}

/// For the whole content of a file that isn't text.
pub fn view_of(bytes: &[u8]) -> FileView {
    let size = bytes.len() as u64;
    match picture_kind(bytes) {
        Some(kind) => {
            FileView::Picture { data_url: format!("data:{kind};base64,{}", BASE64_STANDARD.encode(bytes)), size }
        }
        None => FileView::Other { size },
    }
}

/// The whole content of a file as text, in whichever encoding it has. `None` if it is binary.
pub fn text_of(bytes: &[u8]) -> Option<String> {
    std::io::read_to_string(decoded(bytes.to_vec(), None).ok()?).ok()
}
