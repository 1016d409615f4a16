use std::io::Read;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use kalfa_protocol::FileView;

use crate::read::{decoded, whole_characters};
use crate::{FileError, Folder, Place};

const LONGEST_TEXT: u64 = 256 << 10;
const LARGEST_PICTURE: u64 = 16 << 20;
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
        let picture = infer::get(&start).map(|kind| kind.mime_type()).filter(|kind| PICTURES.contains(kind));
        if let Ok(reader) = decoded(start, rest) {
            let mut text = Vec::new();
            reader.take(LONGEST_TEXT).read_to_end(&mut text)?;
            return Ok(FileView::Text {
                text: whole_characters(&text),
                size,
                partial: text.len() as u64 == LONGEST_TEXT,
            });
        }
        let Some(kind) = picture.filter(|_| size <= LARGEST_PICTURE) else { return Ok(FileView::Other { size }) };
        let content = BASE64_STANDARD.encode(self.read_start(file, LARGEST_PICTURE)?.0);
        Ok(FileView::Picture { data_url: format!("data:{kind};base64,{content}"), size })
    }
}
