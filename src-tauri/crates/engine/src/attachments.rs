//! What a conversation keeps beside its log: copies of files from outside the folder, and the media that its model gets.
//!
//! A copy waits under a random name until a message takes it. Only that name ever reaches the page.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use kalfa_documents::{Kind, LARGEST_FILE, kind_of};
use kalfa_folder::{Folder, Place};
use kalfa_protocol::{Attachment, Failure, Media, Problem};

use crate::diagnostics::OrLog;
use crate::home::Home;
use crate::new_id;

/// Starts the path by which tools reach a copy.
pub(crate) const PREFIX: &str = "attached:";
const MOST_IN_A_MESSAGE: usize = 20;

pub(crate) fn path(attachment: &Attachment) -> String {
    format!("{}{}", if attachment.copy.is_some() { PREFIX } else { "" }, attachment.path)
}

pub(crate) fn of_folder(folder: &Folder, place: &Place) -> Option<Attachment> {
    let is_picture = kind_of(&folder.glance(place).ok()?) == Some(Kind::Picture);
    Some(Attachment { path: place.to_string(), copy: None, is_picture })
}

/// For files that the person named. One of the folder is attached as it is, and any other as a copy.
pub(crate) fn pick(home: &Home, folder: &Folder, files: &[PathBuf]) -> Result<Vec<Attachment>, Failure> {
    check_count(files.len())?;
    let pick_one = |file: &PathBuf| {
        let refusal = Problem::NotAttachable { path: file.display().to_string() };
        let real = dunce::canonicalize(file).map_err(|error| refusal.clone().because(error))?;
        if let Some(place) = real.to_str().and_then(|path| folder.locate(path).ok()) {
            return Ok(of_folder(folder, &place).ok_or(refusal)?);
        }
        let size = real.metadata().ok().filter(fs::Metadata::is_file).ok_or(refusal.clone())?.len();
        let content = File::open(&real).map_err(|error| refusal.because(error))?;
        stage(home, &file.to_string_lossy(), size, content)
    };
    files.iter().map(pick_one).collect()
}

pub(crate) fn stage(home: &Home, name: &str, size: u64, content: impl Read) -> Result<Attachment, Failure> {
    let name =
        Path::new(name).file_name().ok_or(Problem::NotAttachable { path: name.to_owned() })?.display().to_string();
    if size > LARGEST_FILE {
        return Err(Problem::TooLargeToAttach { path: name, megabytes: LARGEST_FILE / 1_000_000 }.into());
    }
    let (id, mut start) = (new_id(), Vec::new());
    let copy = home.staged()?.join(&id);
    let copied = File::create(&copy).and_then(|mut file| io::copy(&mut content.take(LARGEST_FILE), &mut file));
    copied.and_then(|_| File::open(&copy)?.take(1024).read_to_end(&mut start)).map_err(|error| home.failure(error))?;
    Ok(Attachment { path: name, copy: Some(id), is_picture: kind_of(&start) == Some(Kind::Picture) })
}

fn check_count(count: usize) -> Result<(), Problem> {
    let too_many = Problem::TooManyAttachments { limit: MOST_IN_A_MESSAGE as u32 };
    if count > MOST_IN_A_MESSAGE { Err(too_many) } else { Ok(()) }
}

#[derive(Clone)]
pub(crate) struct AttachmentStore {
    home: Home,
    conversation: String,
}

impl AttachmentStore {
    pub fn of(home: &Home, conversation: &str) -> Self {
        Self { home: home.clone(), conversation: conversation.to_owned() }
    }

    /// Gives the waiting copies to the conversation, each under a name of its own.
    pub fn adopt(&self, mut attachments: Vec<Attachment>) -> Result<Vec<Attachment>, Failure> {
        check_count(attachments.len())?;
        for Attachment { path, copy, .. } in &mut attachments {
            let Some(id) = copy else { continue };
            let refusal = Problem::NotAttachable { path: path.clone() };
            let is_name = |text: &str| Path::new(text).file_name().is_some_and(|name| name == text);
            let (staged, files) = (self.home.staged()?.join(&*id), self.home.kept(&self.conversation, "files")?);
            if !is_name(id) || !is_name(path) {
                return Err(refusal.into());
            }
            let numbered = |number: u32| if number == 1 { path.clone() } else { format!("{number}-{path}") };
            let linked = (1..).map(numbered).map(|name| fs::hard_link(&staged, files.join(&name)).map(|()| name));
            let is_taken =
                |link: &io::Result<_>| link.as_ref().is_err_and(|error| error.kind() == io::ErrorKind::AlreadyExists);
            *path = linked
                .into_iter()
                .find(|link| !is_taken(link))
                .ok_or(refusal.clone())?
                .map_err(|error| refusal.because(error))?;
        }
        Ok(attachments)
    }

    pub fn files(&self) -> Result<Folder, Failure> {
        Folder::open(&self.home.kept(&self.conversation, "files")?)
    }

    /// Once its message is logged, a copy no longer waits.
    pub fn settle(&self, Attachment { path, copy, .. }: &Attachment) -> Option<()> {
        fs::remove_file(self.home.staged().ok()?.join(copy.as_ref()?)).or_log("removing an attachment that was sent");
        self.lend_to_commands(path)
    }

    /// Commands can write where this goes, so it is written through a handle that no link leads out of.
    fn lend_to_commands(&self, name: &str) -> Option<()> {
        let tmp = Folder::open(&self.home.sandbox_tmp(&self.conversation).ok()?).ok()?;
        let bytes = fs::read(self.files().ok()?.root().join(name)).ok()?;
        tmp.write_bytes(&tmp.locate(&format!("attached/{name}")).ok()?, &bytes, None).ok().map(drop)
    }

    pub fn keep_media(&self, bytes: &[u8], mime: &str, pages: u32, pixels: Option<u32>) -> io::Result<Media> {
        let hash = blake3::hash(bytes).to_hex().to_string();
        let folder =
            self.home.kept(&self.conversation, "media").map_err(|failure| io::Error::other(failure.to_string()))?;
        fs::write(folder.join(&hash), bytes)?;
        Ok(Media { hash, mime: mime.to_owned(), size: bytes.len() as u64, pages, pixels })
    }

    /// In base64, by hash. What can't be read is left out.
    pub fn load_media(&self, all: &[(u64, Media)]) -> HashMap<String, String> {
        let load = |(_, Media { hash, .. }): &(u64, Media)| {
            let bytes = fs::read(self.home.kept(&self.conversation, "media").ok()?.join(hash)).ok()?;
            Some((hash.clone(), BASE64_STANDARD.encode(bytes)))
        };
        all.iter().filter_map(load).collect()
    }
}
