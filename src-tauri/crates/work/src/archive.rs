//! Zip archives.

use std::collections::HashSet;
use std::io::{Cursor, Read, Write};

use jiff::Timestamp;
use jiff::tz::TimeZone;
use kalfa_folder::LARGEST_STAGE;
use kalfa_script::wire::{FileRequest, Kind};
use oem_cp::code_table::DECODING_TABLE_CP857;
use serde::Serialize;
use zip::result::ZipError;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use crate::link::{Link, Result, note};

const MOST_ENTRIES: usize = 100_000;
/// Packing these again takes long and saves nothing.
const PACKED: &str = "jpg jpeg png gif webp heic mp3 mp4 mov zip docx xlsx pptx";

type Archive = ZipArchive<Cursor<Vec<u8>>>;

#[derive(Serialize)]
pub struct Entry {
    /// A folder's ends in `/`.
    name: String,
    size: u64,
}

/// Folders go in with all that they hold. Gives the entries' names.
pub fn pack(link: &Link, zone: &TimeZone, path: &str, paths: &[String]) -> Result<Vec<String>> {
    let (mut archive, mut names, mut seen) = (ZipWriter::new(Cursor::new(Vec::new())), Vec::new(), HashSet::new());
    // An older archive at the same path must not end up inside the new one.
    seen.extend(link.stat(path).map(|own| own.path));
    let mut pending: Vec<String> = paths.iter().rev().cloned().collect();
    while let Some(next) = pending.pop() {
        let found = link.stat(&next)?;
        if !seen.insert(found.path.clone()) {
            continue;
        }
        let name = found.path.trim_start_matches("attached:");
        let options =
            SimpleFileOptions::default().last_modified_time(zip_time(zone, found.modified).unwrap_or_default());
        if found.kind == Kind::Folder {
            let children = link.list(&next)?;
            if children.is_empty() && !name.is_empty() {
                archive.add_directory(name, options)?;
            }
            pending.extend(children.iter().rev().map(|child| format!("{next}/{}", child.path)));
            continue;
        }
        let extension = name.rsplit('.').next().unwrap_or_default().to_lowercase();
        let is_packed = PACKED.split(' ').any(|known| known == extension);
        archive.start_file(
            name,
            if is_packed { options.compression_method(CompressionMethod::Stored) } else { options },
        )?;
        archive.write_all(&link.read(&next)?)?;
        names.push(name.to_owned());
    }
    link.write(path, archive.finish()?.get_ref(), false, None).map(|()| names)
}

pub fn list(link: &Link, path: &str) -> Result<Vec<Entry>> {
    entries(&mut open(link, path)?, path)
}

/// Replaces nothing. Gives the files' paths.
pub fn unpack(link: &Link, zone: &TimeZone, path: &str, folder: &str) -> Result<Vec<String>> {
    let mut archive = open(link, path)?;
    let entries = entries(&mut archive, path)?;
    if let Some(Entry { name, .. }) = entries.iter().find(|entry| leads_out(&entry.name)) {
        return Err(format!(
            "{path} was not unpacked: its entry {name:?} would leave the folder that it is unpacked in"
        )
        .into());
    }
    if entries.iter().fold(0, |sum: u64, entry| sum.saturating_add(entry.size)) > LARGEST_STAGE {
        return Err(format!("{path} unpacks to more than the limit of {} GB", LARGEST_STAGE / 1_000_000_000).into());
    }
    let mut written = Vec::new();
    for (number, Entry { name, size }) in entries.iter().enumerate().filter(|(_, it)| !it.name.starts_with("__MACOSX/"))
    {
        let target =
            if ["", "."].contains(&folder) { name.clone() } else { format!("{}/{name}", folder.trim_end_matches('/')) };
        let mut entry = archive.by_index(number).map_err(|error| cause(path, error))?;
        if name.ends_with('/') {
            link.ask::<()>(FileRequest::MakeFolder { path: target }, &[])?;
        } else if entry.is_symlink() {
            note(format!("{path}: the link {name:?} was left out."))?;
        } else {
            let (modified, mut content) = (entry.last_modified().and_then(|time| millis(zone, time)), Vec::new());
            let read = (&mut entry).take(size + 1).read_to_end(&mut content);
            if read.ok() != Some(*size as usize) {
                return Err(format!("{path} is damaged at {name:?}").into());
            }
            link.write(&target, &content, true, modified)?;
            written.push(target);
        }
    }
    Ok(written)
}

fn open(link: &Link, path: &str) -> Result<Archive> {
    let archive = ZipArchive::new(Cursor::new(link.read(path)?)).map_err(|error| cause(path, error))?;
    if archive.len() > MOST_ENTRIES {
        return Err(format!("{path} has more than the limit of {MOST_ENTRIES} entries").into());
    }
    Ok(archive)
}

fn entries(archive: &mut Archive, path: &str) -> Result<Vec<Entry>> {
    let (count, mut has_old_names) = (archive.len(), false);
    let entry = |number| {
        let entry = archive.by_index_raw(number).map_err(|error| cause(path, error))?;
        let name = String::from_utf8(entry.name_raw().to_vec()).unwrap_or_else(|error| {
            has_old_names = true;
            // Windows names no code page. The Turkish one agrees with the Western ones on nearly all letters.
            oem_cp::decode_string_incomplete_table_lossy(error.as_bytes(), &DECODING_TABLE_CP857)
        });
        Ok(Entry { name: name.replace('\\', "/"), size: entry.size() })
    };
    let entries = (0..count).map(entry).collect::<Result<_>>()?;
    if has_old_names {
        note(format!("{path}: its names don't say their alphabet, and were read as Turkish or Western European."))?;
    }
    Ok(entries)
}

fn leads_out(name: &str) -> bool {
    let has_drive = name.as_bytes().get(1) == Some(&b':');
    name.starts_with('/') || has_drive || name.split('/').any(|part| part == "..")
}

fn cause(path: &str, error: ZipError) -> String {
    match error {
        ZipError::UnsupportedArchive(ZipError::PASSWORD_REQUIRED) => {
            format!("{path} has a password, so the person has to unpack it")
        }
        other => format!("{path} can't be read as a zip archive: {other}"),
    }
}

fn zip_time(zone: &TimeZone, millis: u64) -> Option<zip::DateTime> {
    let time = zone.to_datetime(Timestamp::from_millisecond(millis.cast_signed()).ok()?);
    let [month, day, hour, minute, second] =
        [time.month(), time.day(), time.hour(), time.minute(), time.second()].map(i8::cast_unsigned);
    zip::DateTime::from_date_and_time(time.year().cast_unsigned(), month, day, hour, minute, second).ok()
}

fn millis(zone: &TimeZone, time: zip::DateTime) -> Option<u64> {
    let [month, day, hour, minute, second] =
        [time.month(), time.day(), time.hour(), time.minute(), time.second()].map(u8::cast_signed);
    let local = jiff::civil::DateTime::new(time.year().cast_signed(), month, day, hour, minute, second, 0).ok()?;
    zone.to_timestamp(local).ok()?.as_millisecond().try_into().ok()
}
