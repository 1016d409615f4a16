//! Answers a script's requests for files, and words what goes wrong for the model that wrote it.

use std::io::{ErrorKind, Read, Seek, SeekFrom};
use std::time::{Duration, SystemTime};

use kalfa_folder::{DEEPEST_PATH, EntryKind, FileError, LARGEST_STAGE, Place, Stage, Stop, Writing};
use serde_json::{Value, json};

use crate::wire::{Fault, FileRequest, Found, Kind, Reply, Stat};

pub struct Files {
    pub folder: Stage,
    /// Copies that can only be read, and what their paths start with.
    pub attached: (&'static str, Stage),
}

impl Files {
    /// No file of more than `memory` bytes is given whole.
    pub(crate) fn answer(
        &mut self,
        request: FileRequest,
        content: &[u8],
        memory: u64,
        stop: Stop<'_>,
    ) -> (Reply, Vec<u8>) {
        let mut bytes = Vec::new();
        let reply = match &request {
            FileRequest::Read { path, from, most } => {
                self.read(path, from.unwrap_or(0), *most, memory).map(|read| bytes = read).map(|()| Value::Null)
            }
            FileRequest::Stat { path, follows_link } => self.stat(path, *follows_link),
            FileRequest::List { path } => self.list(path),
            FileRequest::Glob { pattern } => self.glob(pattern, stop),
            change => self.change(change, content).map(|()| Value::Null),
        };
        (reply.map_err(|error| fault(&request, error)), bytes)
    }

    /// The stage that the path belongs to, its prefix, and the rest of it.
    fn side<'a>(&mut self, path: &'a str) -> (&mut Stage, &'static str, &'a str) {
        match path.strip_prefix(self.attached.0) {
            Some(name) => (&mut self.attached.1, self.attached.0, name),
            None => (&mut self.folder, "", path),
        }
    }

    fn open(&mut self, path: &str) -> Result<std::fs::File, FileError> {
        let (stage, _, path) = self.side(path);
        stage.locate(path).and_then(|file| stage.open(&file))
    }

    fn read(&mut self, path: &str, from: u64, most: Option<u64>, memory: u64) -> Result<Vec<u8>, FileError> {
        let mut file = self.open(path)?;
        let size = file.metadata()?.len().saturating_sub(from).min(most.unwrap_or(u64::MAX));
        // The worker holds it twice for a moment.
        if size > memory / 2 {
            return Err(FileError::Io(ErrorKind::OutOfMemory.into()));
        }
        let mut bytes = Vec::with_capacity(size as usize);
        file.seek(SeekFrom::Start(from))?;
        file.take(size).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    fn stat(&mut self, path: &str, follows_link: bool) -> Result<Value, FileError> {
        let (stage, prefix, path) = self.side(path);
        let place = if follows_link { stage.locate(path) } else { stage.locate_itself(path) }?;
        let facts = stage.facts(&place)?;
        let millis = |time: Option<SystemTime>| {
            time.and_then(|time| time.duration_since(SystemTime::UNIX_EPOCH).ok())
                .map_or(0, |age| age.as_millis() as u64)
        };
        let (modified, created) = (millis(facts.modified), millis(facts.created.or(facts.modified)));
        Ok(json!(Stat {
            path: format!("{prefix}{place}"),
            kind: kind(facts.kind),
            size: facts.size,
            modified,
            created
        }))
    }

    fn list(&mut self, path: &str) -> Result<Value, FileError> {
        let (stage, _, path) = self.side(path);
        let children = stage.locate(path).and_then(|folder| stage.children(&folder))?;
        Ok(found(children, |place| place.path().file_name().unwrap_or_default().to_string_lossy().into_owned()))
    }

    fn glob(&mut self, pattern: &str, stop: Stop<'_>) -> Result<Value, FileError> {
        let (stage, prefix, pattern) = self.side(pattern);
        Ok(found(stage.glob(pattern, stop)?, |place| format!("{prefix}{place}")))
    }

    fn change(&mut self, request: &FileRequest, content: &[u8]) -> Result<(), FileError> {
        let is_attached = |path: &String| path.starts_with(self.attached.0);
        let read_only =
            || FileError::Io(std::io::Error::other("an attached copy can't be changed. Copy it into the folder"));
        match request {
            FileRequest::Write { path, .. }
            | FileRequest::MakeFolder { path }
            | FileRequest::Remove { path, .. }
            | FileRequest::Rename { from: path, .. }
            | FileRequest::Copy { to: path, .. }
                if is_attached(path) =>
            {
                Err(read_only())
            }
            FileRequest::Rename { to, .. } if is_attached(to) => Err(read_only()),
            FileRequest::Copy { from, to } if is_attached(from) => {
                let (content, to) = (self.open(from)?, self.folder.locate(to)?);
                self.folder.write(&to, content, Writing { only_new: true, ..Writing::default() })
            }
            _ => change(&mut self.folder, request, content),
        }
    }
}

fn change(stage: &mut Stage, request: &FileRequest, content: &[u8]) -> Result<(), FileError> {
    match *request {
        FileRequest::Write { ref path, is_text, appends, only_new, modified } => {
            let modified =
                modified.and_then(|millis| SystemTime::UNIX_EPOCH.checked_add(Duration::from_millis(millis)));
            let (file, how) = (stage.locate(path)?, Writing { appends, only_new, modified });
            if is_text {
                stage.write_text(&file, &String::from_utf8_lossy(content), how)
            } else {
                stage.write(&file, content, how)
            }
        }
        FileRequest::MakeFolder { ref path } => stage.locate(path).and_then(|folder| stage.make_folder(&folder)),
        FileRequest::Rename { ref from, ref to } => stage.locate_itself(from).and_then(|from| stage.rename(&from, to)),
        FileRequest::Copy { ref from, ref to } => {
            let (from, to) = (stage.locate(from)?, stage.locate(to)?);
            stage.copy(&from, &to)
        }
        FileRequest::Remove { ref path, is_recursive } => {
            stage.locate_itself(path).and_then(|place| stage.remove(&place, is_recursive))
        }
        FileRequest::Read { .. } | FileRequest::Stat { .. } | FileRequest::List { .. } | FileRequest::Glob { .. } => {
            Ok(())
        }
    }
}

fn kind(kind: EntryKind) -> Kind {
    match kind {
        EntryKind::File => Kind::File,
        EntryKind::Folder => Kind::Folder,
        EntryKind::Link => Kind::Link,
        EntryKind::Special => Kind::Special,
    }
}

fn found(all: Vec<(Place, EntryKind)>, name: impl Fn(&Place) -> String) -> Value {
    all.into_iter().map(|(place, own)| json!(Found { path: name(&place), kind: kind(own) })).collect()
}

fn fault(request: &FileRequest, error: FileError) -> Fault {
    let subject = match request {
        FileRequest::Rename { from, to } | FileRequest::Copy { from, to } => {
            format!("{} to {}", json!(from), json!(to))
        }
        FileRequest::Read { path, .. }
        | FileRequest::Write { path, .. }
        | FileRequest::Stat { path, .. }
        | FileRequest::List { path }
        | FileRequest::Glob { pattern: path }
        | FileRequest::MakeFolder { path }
        | FileRequest::Remove { path, .. } => json!(path).to_string(),
    };
    let (code, advice) = match error {
        FileError::NotFound => ("ENOENT", "it doesn't exist. Look with fs.readdirSync or fs.globSync".into()),
        FileError::Outside => {
            ("EACCES", "it is outside the folder, or a link that leads out. Use a relative path".into())
        }
        FileError::GitData => ("EACCES", "git's own data is read-only, and so is a folder that holds it".into()),
        FileError::ReadOnly => ("EACCES", "it is marked read-only. Write to a new file".into()),
        FileError::IsFolder => ("EISDIR", "it is a folder. Check with fs.statSync(path).isFile()".into()),
        FileError::NotFolder => ("ENOTDIR", "a file is where a folder should be".into()),
        FileError::Special => ("EINVAL", "it is a pipe, socket or device. Leave it alone".into()),
        FileError::TooDeep => ("ENAMETOOLONG", format!("it is too long, or over {DEEPEST_PATH} folders deep")),
        FileError::TooLarge => {
            ("EFBIG", format!("a script may write {} GB in all. Do it in parts", LARGEST_STAGE / 1_000_000_000))
        }
        FileError::Unencodable { encoding, character } => (
            "EILSEQ",
            format!(
                "it is saved as {encoding}, which can't hold \"{character}\". To make it UTF-8, start the text with \"\\ufeff\""
            ),
        ),
        FileError::BadPattern(reason) => ("EINVAL", reason),
        FileError::Io(error) => match error.kind() {
            ErrorKind::AlreadyExists => {
                ("EEXIST", "something is there already. Pick a free name, or remove it first".into())
            }
            ErrorKind::DirectoryNotEmpty => ("ENOTEMPTY", "the folder isn't empty. Pass {recursive: true}".into()),
            ErrorKind::OutOfMemory => {
                ("ENOMEM", "it is too large for the memory limit. hash(path) takes any size".into())
            }
            _ => ("EIO", error.to_string()),
        },
        other => ("EIO", format!("{other:?}")),
    };
    Fault { code: Some(code.to_owned()), message: format!("{code}: {subject}: {advice}") }
}
