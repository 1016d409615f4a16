//! The files that a routine waits for.

use globset::{GlobBuilder, GlobMatcher};

use crate::beneath;
use crate::{DEEPEST_PATH, FileError, Folder, LONGEST_PATTERN, Place, plain_letters};

/// How browsers and other programs name a file while they write it.
const UNFINISHED: [&str; 7] = [".part", ".partial", ".crdownload", ".download", ".opdownload", ".tmp", ".filepart"];

/// A glob that ignores case and accents, in folders' names too.
pub struct FilePattern {
    whole: GlobMatcher,
    /// For the folders on the way, as far as they are known. Beyond them it goes on only if `is_deep`.
    folders: Vec<GlobMatcher>,
    is_deep: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Arrival {
    pub path: String,
    pub size: u64,
    /// Milliseconds since 1970.
    pub modified: i64,
}

impl FilePattern {
    /// `None` if it is no glob, or could lead out of the folder.
    pub fn new(typed: &str) -> Option<Self> {
        let pattern = plain_letters(typed.trim().trim_start_matches("./")).replace('\\', "/");
        let parts: Vec<_> = pattern.split('/').collect();
        (pattern.len() <= LONGEST_PATTERN && parts.iter().all(|part| !matches!(*part, "" | ".."))).then_some(())?;
        let compile = |glob: &str| Some(GlobBuilder::new(glob).literal_separator(true).build().ok()?.compile_matcher());
        let folders: Vec<_> =
            parts[..parts.len() - 1].iter().map_while(|part| compile(part).filter(|_| *part != "**")).collect();
        let is_deep = folders.len() < parts.len() - 1 || pattern.ends_with("**");
        Some(Self { whole: compile(&pattern)?, folders, is_deep })
    }

    fn leads_through(&self, name: &str, level: usize) -> bool {
        self.folders.get(level).map_or(self.is_deep && level < DEEPEST_PATH, |folder| folder.is_match(name))
    }
}

impl Folder {
    /// Hidden files, Office's lock files and unfinished downloads are left out. It follows no link.
    pub fn arrivals(&self, pattern: &FilePattern) -> Result<Vec<Arrival>, FileError> {
        let (mut found, mut pending) = (Vec::new(), vec![(Place::default(), 0)]);
        while let Some((folder, level)) = pending.pop() {
            let entries = match beneath::entries(&self.dir, folder.path()) {
                // One that is closed to the person holds nothing for them.
                Err(error) if level > 0 && error.kind() == std::io::ErrorKind::PermissionDenied => continue,
                entries => entries?,
            };
            for entry in entries {
                let (own_name, _) = entry?;
                let (name, place) = (plain_letters(&own_name.to_string_lossy()), Place(folder.0.join(&own_name)));
                let (is_on_the_way, is_meant) =
                    (pattern.leads_through(&name, level), pattern.whole.is_match(plain_letters(&place.to_string())));
                let is_passing =
                    name.starts_with('.') || name.starts_with("~$") || UNFINISHED.iter().any(|end| name.ends_with(end));
                let Some(facts) = (!is_passing && (is_on_the_way || is_meant))
                    .then(|| self.dir.symlink_metadata(place.path()).ok())
                    .flatten()
                else {
                    continue;
                };
                if facts.is_dir() && is_on_the_way {
                    pending.push((place, level + 1));
                } else if facts.is_file() && is_meant && !(facts.len() == 0 && self.is_being_downloaded(&place)) {
                    let since = facts
                        .modified()
                        .ok()
                        .and_then(|time| time.into_std().duration_since(std::time::UNIX_EPOCH).ok());
                    found.push(Arrival {
                        path: place.to_string(),
                        size: facts.len(),
                        modified: since.unwrap_or_default().as_millis() as i64,
                    });
                }
            }
        }
        found.sort_unstable_by(|a, b| a.path.cmp(&b.path));
        Ok(found)
    }

    /// Firefox keeps an empty file under the final name meanwhile.
    fn is_being_downloaded(&self, file: &Place) -> bool {
        self.dir.exists(file.path().with_added_extension("part"))
    }
}
