//! The zip of parts that Office's formats share. A part's name ignores letter case.

mod check;
mod kinds;
mod mend;
mod relations;

use std::collections::{BTreeMap, HashMap};
use std::io::{Cursor, Read, Write};
use std::sync::Arc;

pub use mend::mend;
pub use relations::Relation;
use zip::result::ZipError;
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use crate::patch::Patch;
use crate::xml::{self, Node, attribute, children, escaped, prefix, prefixed};
use crate::{Fault, MOST_UNPACKED, Result, damaged, refuse};

const TYPES: &str = "[Content_Types].xml";
pub(crate) const DECLARATION: &str = "<?xml version=\"1.0\" encoding=\"UTF-8\" standalone=\"yes\"?>\n";
/// Higher levels take several times as long on a large sheet, and save little.
const COMPRESSION_LEVEL: i64 = 3;

#[derive(Clone)]
pub struct Package {
    archive: ZipArchive<Cursor<Arc<[u8]>>>,
    /// The archive's entries, by their keys.
    entries: Arc<HashMap<String, (usize, String)>>,
    /// By key: the name and the new content, or nothing for a part that is gone.
    changes: BTreeMap<String, Option<NewPart>>,
}

type NewPart = (String, Arc<Vec<u8>>);

fn key(name: &str) -> String {
    name.trim_start_matches('/').replace('\\', "/").to_lowercase()
}

impl Package {
    pub fn open(file: &[u8]) -> Result<Self> {
        let archive = ZipArchive::new(Cursor::new(Arc::from(file))).map_err(damaged)?;
        let (mut entries, mut unpacked, mut reading) = (HashMap::new(), 0u64, archive.clone());
        for index in 0..archive.len() {
            let entry = reading.by_index_raw(index).map_err(damaged)?;
            let name = entry.name().map_err(damaged)?.replace('\\', "/");
            unpacked = unpacked.saturating_add(entry.size());
            if !name.ends_with('/') {
                entries.insert(key(&name), (index, name));
            }
        }
        if unpacked > MOST_UNPACKED {
            return Err(Fault::TooLargeUnpacked);
        }
        Ok(Self { archive, entries: entries.into(), changes: BTreeMap::new() })
    }

    /// Also gives its main part, whose root element must be `root`. `kind` is for the error, such as "a docx".
    pub(crate) fn open_as(file: &[u8], root: &str, kind: &'static str) -> Result<(Self, String)> {
        if Self::is_encrypted(file) {
            return Err(Fault::Password);
        } else if !file.starts_with(b"PK") {
            return Err(Fault::OtherKind(kind));
        }
        let package = Self::open(file)?;
        match package.main()? {
            Some(main) if package.root_name(&main)? == root => Ok((package, main)),
            _ => Err(Fault::OtherKind(kind)),
        }
    }

    /// Such a file is no zip, but a compound file with the package inside.
    pub fn is_encrypted(file: &[u8]) -> bool {
        let stream: Vec<_> = "EncryptedPackage".encode_utf16().flat_map(u16::to_le_bytes).collect();
        file.starts_with(b"\xD0\xCF\x11\xE0") && memchr::memmem::find(file, &stream).is_some()
    }

    pub fn main(&self) -> Result<Option<String>> {
        Ok(self.related("", "officeDocument")?.into_iter().next())
    }

    /// Empty for a part that isn't XML.
    pub fn root_name(&self, part: &str) -> Result<String> {
        let text = self.text(part)?;
        let mut reader = quick_xml::Reader::from_str(&text);
        loop {
            use quick_xml::events::Event;
            match reader.read_event() {
                Ok(Event::Start(tag) | Event::Empty(tag)) => return Ok(tag.local_name().as_ref().to_owned()),
                Ok(Event::Eof) | Err(_) => return Ok(String::new()),
                Ok(_) => {}
            }
        }
    }

    /// As the package spells it.
    fn own_name(&self, part: &str) -> Option<&str> {
        match self.changes.get(&key(part)) {
            Some(change) => change.as_ref().map(|(name, _)| name.as_str()),
            None => self.entries.get(&key(part)).map(|(_, name)| name.as_str()),
        }
    }

    pub fn has(&self, part: &str) -> bool {
        self.own_name(part).is_some()
    }

    /// In the order of the archive, and then the new ones.
    pub fn parts(&self) -> Vec<String> {
        let mut old: Vec<_> = self.entries.values().collect();
        old.sort();
        let new = self.changes.iter().filter(|(key, _)| !self.entries.contains_key(*key)).map(|(key, _)| key);
        old.into_iter()
            .map(|(_, name)| name)
            .chain(new)
            .filter_map(|part| self.own_name(part))
            .map(Into::into)
            .collect()
    }

    pub fn bytes(&self, part: &str) -> Result<Vec<u8>> {
        self.start_of(part, MOST_UNPACKED)
    }

    /// A part that has been changed comes whole.
    pub(crate) fn start_of(&self, part: &str, most: u64) -> Result<Vec<u8>> {
        let index = match (self.changes.get(&key(part)), self.entries.get(&key(part))) {
            (Some(Some((_, bytes))), _) => return Ok(bytes.to_vec()),
            (None, Some((index, _))) => *index,
            _ => return Err(damaged(format!("it lacks {part}"))),
        };
        let mut archive = self.archive.clone();
        let entry = match archive.by_index(index) {
            Err(ZipError::UnsupportedArchive(ZipError::PASSWORD_REQUIRED)) => return Err(Fault::Password),
            other => other.map_err(damaged)?,
        };
        let (size, mut bytes) = (entry.size().min(most - 1), Vec::new());
        bytes.try_reserve_exact(size as usize + 1).map_err(|_| Fault::TooLargeUnpacked)?;
        entry.take(size + 1).read_to_end(&mut bytes).map_err(damaged)?;
        Ok(bytes)
    }

    pub fn text(&self, part: &str) -> Result<String> {
        Ok(match String::from_utf8(self.bytes(part)?) {
            Ok(text) => text,
            Err(other) => {
                let text = encoding_rs::UTF_8.decode(other.as_bytes()).0;
                // It is written back as UTF-8, which its own declaration would deny.
                let declared = text.split_once("?>").filter(|_| text.starts_with("<?xml"));
                declared.map_or(&*text, |(_, rest)| rest).to_owned()
            }
        })
    }

    /// Gives `read` the part's root element.
    pub fn read<T>(&self, part: &str, read: impl FnOnce(Node<'_, '_>) -> T) -> Result<T> {
        xml::parse(&self.text(part)?, read)
    }

    pub(crate) fn edit<T>(
        &mut self,
        part: &str,
        change: impl FnOnce(Node<'_, '_>, &mut Patch) -> Result<T>,
    ) -> Result<T> {
        let (answer, new) = Patch::apply(&self.text(part)?, change)?;
        if let Some(new) = new {
            self.set(part, new);
        }
        Ok(answer)
    }

    /// As `edit`, for a change that can't be refused.
    pub(crate) fn patch(&mut self, part: &str, change: impl FnOnce(Node<'_, '_>, &mut Patch)) -> Result<()> {
        self.edit(part, |root, patch| {
            change(root, patch);
            Ok(())
        })
    }

    pub(crate) fn set(&mut self, part: &str, content: impl Into<Vec<u8>>) {
        let name = self.own_name(part).unwrap_or(part).to_owned();
        self.changes.insert(key(part), Some((name, Arc::new(content.into()))));
    }

    /// Adds a part under a free name like `like`, whose number it replaces. Gives that name.
    pub(crate) fn add(&mut self, like: &str, content_type: &str, content: impl Into<Vec<u8>>) -> Result<String> {
        let (stem, extension) = like.rsplit_once('.').unwrap_or((like, "xml"));
        let numbered = (1..).map(|number| format!("{}{number}.{extension}", stem.trim_end_matches(char::is_numeric)));
        let name = [like.to_owned()].into_iter().chain(numbered).find(|name| !self.has(name)).unwrap_or_default();
        self.set(&name, content);
        self.declare(&name, Some(content_type))?;
        Ok(name)
    }

    pub(crate) fn add_from(&mut self, other: &Self, part: &str) -> Result<String> {
        self.add(part, &other.content_type(part)?.unwrap_or_default(), other.bytes(part)?)
    }

    /// With its own relationships, but not those that lead to it.
    pub(crate) fn remove(&mut self, part: &str) -> Result<()> {
        for gone in [part, &relations::list_of(part)] {
            if self.has(gone) {
                self.changes.insert(key(gone), None);
                self.declare(gone, None)?;
            }
        }
        Ok(())
    }

    pub(crate) fn content_type(&self, part: &str) -> Result<Option<String>> {
        self.read(TYPES, |root| content_type(root, part).map(str::to_owned))
    }

    pub(crate) fn declare(&mut self, part: &str, content_type: Option<&str>) -> Result<()> {
        self.patch(TYPES, |root, patch| {
            children(root, "Override").filter(|own| names(*own, part)).for_each(|own| patch.remove(own));
            if let Some(kind) = content_type {
                let entry = format!(r#"<Override PartName="/{}" ContentType="{}"/>"#, escaped(part), escaped(kind));
                patch.append(root, &prefixed(prefix(root), &entry));
            }
        })
    }

    pub(crate) fn is_changed(&self) -> bool {
        !self.changes.is_empty()
    }

    pub fn is_signed(&self) -> bool {
        self.entries.keys().any(|key| key.starts_with("_xmlsignatures/") && key.ends_with(".xml"))
    }

    pub fn has_macros(&self) -> bool {
        self.entries.keys().any(|key| key.ends_with("vbaproject.bin"))
    }

    /// Refuses a package that has a fault which it didn't come with.
    fn save(&self) -> Result<Vec<u8>> {
        if self.is_changed() && self.is_signed() {
            refuse!(
                "it is digitally signed, and any change would break the signature. Ask the person for an unsigned copy"
            );
        }
        let mut faults = check::faults(self)?;
        if !faults.is_empty() {
            let old = check::faults(&Self { changes: BTreeMap::new(), ..self.clone() })?;
            faults.retain(|fault| !old.contains(fault));
        }
        match faults.first() {
            Some(fault) => refuse!("Office would offer to repair the result ({fault}), so it was not saved"),
            None => self.packed(),
        }
    }

    /// Unchecked, for a copy that only Kalfa sees.
    pub(crate) fn packed(&self) -> Result<Vec<u8>> {
        let mut archive = self.archive.clone();
        if !self.is_changed() {
            return Ok(archive.into_inner().into_inner().to_vec());
        }
        let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
        for part in self.parts() {
            if let Some(Some((_, content))) = self.changes.get(&key(&part)) {
                let options = SimpleFileOptions::DEFAULT.compression_level(Some(COMPRESSION_LEVEL));
                zip.start_file(part, options).map_err(damaged)?;
                zip.write_all(content).map_err(damaged)?;
            } else {
                let entry = archive.by_index_raw(self.entries[&key(&part)].0).map_err(damaged)?;
                zip.raw_copy_file_rename(entry, part).map_err(damaged)?;
            }
        }
        Ok(zip.finish().map_err(damaged)?.into_inner())
    }
}

fn names(entry: Node<'_, '_>, part: &str) -> bool {
    attribute(entry, "PartName").is_some_and(|own| key(own) == key(part))
}

fn content_type<'a>(types: Node<'a, '_>, part: &str) -> Option<&'a str> {
    let extension = part.rsplit('.').next()?;
    let by_extension =
        |entry: &Node<'_, '_>| attribute(*entry, "Extension").is_some_and(|own| own.eq_ignore_ascii_case(extension));
    let own = children(types, "Override").find(|entry| names(*entry, part));
    attribute(own.or_else(|| children(types, "Default").find(by_extension))?, "ContentType")
}
