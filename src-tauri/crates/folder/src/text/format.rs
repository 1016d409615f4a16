use std::io::Read;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::FileError;

/// Detection is slow, and has long made up its mind by then.
const DETECTION_BYTES: usize = 256 << 10;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Format {
    encoding: &'static Encoding,
    has_bom: bool,
}

impl Format {
    pub fn encoding_name(self) -> &'static str {
        self.encoding.name()
    }

    /// `bytes` is the file's start, or all of it if `whole`.
    pub fn detect(bytes: &[u8], whole: bool) -> Result<Self, FileError> {
        if let Some((encoding, _)) = Encoding::for_bom(bytes) {
            return Ok(Self { encoding, has_bom: true });
        }
        if memchr::memchr(0, bytes).is_some() || bytes.trim_ascii_start().starts_with(b"%PDF-") {
            return Err(FileError::Binary);
        }
        if str::from_utf8(bytes).err().is_none_or(|error| !whole && error.error_len().is_none()) {
            return Ok(Self { encoding: UTF_8, has_bom: false });
        }
        let sample = &bytes[..bytes.len().min(Encoding::ascii_valid_up_to(bytes) + DETECTION_BYTES)];
        if sample.iter().any(|byte| (1..=7).contains(byte)) {
            return Err(FileError::Binary);
        }
        if is_mostly_utf_8(sample) {
            return Ok(Self { encoding: UTF_8, has_bom: false });
        }
        let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
        detector.feed(sample, whole && sample.len() == bytes.len());
        // A few letters fit several Latin encodings equally well. Turkish then wins.
        let region = sample.iter().filter(|byte| !byte.is_ascii()).nth(12).is_none().then_some(&b"tr"[..]);
        Ok(Self { encoding: detector.guess(region, Utf8Detection::Deny), has_bom: false })
    }

    /// For text that is added to the end of a file.
    pub fn without_bom(self) -> Self {
        Self { has_bom: false, ..self }
    }

    /// For showing. Invalid bytes become U+FFFD.
    pub fn reader(self, bytes: impl Read) -> impl Read {
        DecodeReaderBytesBuilder::new().encoding(Some(self.encoding)).bom_override(true).strip_bom(true).build(bytes)
    }

    /// For changing. It fails unless `encode` gives the very same bytes back.
    pub fn decode(self, bytes: &[u8]) -> Result<String, FileError> {
        let text = self.encoding.decode_with_bom_removal(bytes).0;
        if self.encode(&text).is_ok_and(|again| again == bytes) {
            return Ok(text.into_owned());
        }
        Err(FileError::Undecodable { encoding: self.encoding.name() })
    }

    pub fn encode(self, text: &str) -> Result<Vec<u8>, FileError> {
        let text = [if self.has_bom { "\u{feff}" } else { "" }, text].concat();
        // encoding_rs reads UTF-16 but doesn't write it.
        for (encoding, bytes_of) in [(UTF_16LE, u16::to_le_bytes as fn(u16) -> [u8; 2]), (UTF_16BE, u16::to_be_bytes)] {
            if self.encoding == encoding {
                return Ok(text.encode_utf16().flat_map(bytes_of).collect());
            }
        }
        let (bytes, _, lossy) = self.encoding.encode(&text);
        if !lossy {
            return Ok(bytes.into_owned());
        }
        let character = text.chars().find(|letter| self.encoding.encode(letter.encode_utf8(&mut [0; 4])).2);
        Err(FileError::Unencodable { encoding: self.encoding.name(), character: character.unwrap_or_default() })
    }
}

/// As when one line from an older program was added to a file. Older encodings seldom form a UTF-8 letter by chance.
fn is_mostly_utf_8(bytes: &[u8]) -> bool {
    let letters = bytes.utf8_chunks().flat_map(|chunk| chunk.valid().chars()).filter(|letter| !letter.is_ascii());
    letters.count() >= 2 * bytes.utf8_chunks().filter(|chunk| !chunk.invalid().is_empty()).count().max(2)
}

#[cfg(test)]
mod tests {
    use encoding_rs::{SHIFT_JIS, WINDOWS_1250, WINDOWS_1251, WINDOWS_1252, WINDOWS_1254};

    use super::*;

    #[test]
    fn older_encodings_read_as_they_were_written() {
        let samples = [
            (WINDOWS_1254, "ad;şehir\r\nIşıl;Iğdır\r\n"),
            (WINDOWS_1254, "Ayşe"),
            (WINDOWS_1254, "İş=5"),
            (WINDOWS_1254, "ığüş\nn=1"),
            (WINDOWS_1254, "fiyat: 5, ağ"),
            (WINDOWS_1252, "Le café coûte 3 € à Noël; Größe"),
            (WINDOWS_1250, "Zażółć gęślą jaźń, będzie można zapłacić w środę"),
            (WINDOWS_1251, "Счёт на оплату за январь"),
            (SHIFT_JIS, "請求書を送ってください"),
        ];
        for (encoding, text) in samples {
            let bytes = encoding.encode(text).0;
            assert_eq!(Format::detect(&bytes, true).unwrap().decode(&bytes).unwrap(), text);
        }
    }

    #[test]
    fn a_start_that_ends_inside_a_character_is_still_utf_8() {
        assert_eq!(Format::detect(&"ağğ".as_bytes()[..4], false).unwrap().encoding, UTF_8);
    }
}
