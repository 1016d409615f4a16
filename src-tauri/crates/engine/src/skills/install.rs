//! Adds and removes the skills that are for all folders. Each comes or goes by one rename.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use kalfa_protocol::{Failure, Problem, SkillDraft, SkillFault};
use zip::ZipArchive;

use super::{FILE, Header, header};
use crate::home::Home;
use crate::new_id;

const MOST_FILES: u32 = 2000;
const MOST_MEGABYTES: u32 = 50;
const LONGEST_NAME: usize = 64;

/// A skill's files, by their paths in it.
#[derive(Default)]
struct Bundle {
    files: Vec<(PathBuf, Vec<u8>)>,
    size: u64,
}

/// From a folder or a zip that the person picked.
pub(crate) fn add(home: &Home, source: &Path) -> Result<(), Failure> {
    let mut bundle = Bundle::default();
    let read = if source.is_dir() { bundle.read_folder(source) } else { bundle.read_zip(source) };
    read.map_err(|error| match error.downcast::<SkillFault>() {
        Ok(fault) => bad(fault),
        Err(error) => Problem::BadSkill { fault: SkillFault::NoFile }.because(error),
    })?;
    // A zip usually holds the skill's folder rather than its files.
    let mains = bundle.files.iter().filter(|(path, _)| path.ends_with(FILE));
    let (main, content) = mains.min_by_key(|(path, _)| path.iter().count()).ok_or(bad(SkillFault::NoFile))?;
    let (top, Header { name, .. }) = (main.with_file_name(""), header(&content[..]).map_err(bad)?);
    let unnamed = top.file_name().or(source.file_stem()).unwrap_or_default().to_string_lossy();
    let files = bundle.files.iter().filter_map(|(path, content)| Some((path.strip_prefix(&top).ok()?, &content[..])));
    install(home, &folder_name(if name.is_empty() { &unnamed } else { &name })?, files)
}

pub(crate) fn save(home: &Home, SkillDraft { name, description, instructions }: SkillDraft) -> Result<(), Failure> {
    let name = folder_name(&name)?;
    let yaml = serde_norway::to_string(&Header { name: name.clone(), description })
        .map_err(|error| Problem::Unexpected.because(error))?;
    let text = format!("---\n{yaml}---\n\n{}\n", instructions.trim());
    header(text.as_bytes()).map_err(bad)?;
    install(home, &name, [(Path::new(FILE), text.as_bytes())].into_iter())
}

/// It is kept aside, so that `restore` can bring it back.
pub(crate) fn remove(home: &Home, name: &str) -> Result<(), Failure> {
    let (place, spare) = places(home, name)?;
    if place.exists() && spare.exists() {
        fs::remove_dir_all(&spare).map_err(|error| home.failure(error))?;
    }
    fs::rename(place, spare).map_err(|error| home.failure(error))
}

pub(crate) fn restore(home: &Home, name: &str) -> Result<(), Failure> {
    move_in(home, &places(home, name)?.1, name)
}

fn install<'a>(home: &Home, name: &str, mut files: impl Iterator<Item = (&'a Path, &'a [u8])>) -> Result<(), Failure> {
    let draft = home.spare_skills()?.join(format!(".{}", new_id()));
    let written = files.try_for_each(|(path, content)| {
        fs::create_dir_all(draft.join(path).with_file_name("")).and_then(|()| fs::write(draft.join(path), content))
    });
    written
        .map_err(|error| home.failure(error))
        .and_then(|()| move_in(home, &draft, name))
        .inspect_err(|_| drop(fs::remove_dir_all(&draft)))
}

fn move_in(home: &Home, from: &Path, name: &str) -> Result<(), Failure> {
    let (place, _) = places(home, name)?;
    if place.exists() {
        return Err(Problem::SkillExists { name: name.to_owned() }.into());
    }
    fs::rename(from, place).map_err(|error| home.failure(error))
}

/// Where it is in use, and where it is kept aside. The name may come from the page.
fn places(home: &Home, name: &str) -> Result<(PathBuf, PathBuf), Failure> {
    Path::new(name).file_name().filter(|own| *own == name).ok_or(bad(SkillFault::BadName))?;
    Ok((home.skills()?.join(name), home.spare_skills()?.join(name)))
}

/// Lower case, with hyphens between its words.
fn folder_name(typed: &str) -> Result<String, Failure> {
    let plain = kalfa_folder::plain_letters(typed);
    let name = plain
        .split(|letter: char| !letter.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .collect::<Vec<_>>()
        .join("-");
    if (1..=LONGEST_NAME).contains(&name.chars().count()) { Ok(name) } else { Err(bad(SkillFault::BadName)) }
}

fn bad(fault: SkillFault) -> Failure {
    Problem::BadSkill { fault }.into()
}

fn is_litter(path: &Path) -> bool {
    path.iter().any(|name| name == "__MACOSX" || name == ".git" || name == ".DS_Store")
}

impl Bundle {
    /// Links are left out, since they could lead to any of the person's files.
    fn read_folder(&mut self, top: &Path) -> io::Result<()> {
        File::open(top.join(FILE))?;
        let mut pending = vec![PathBuf::new()];
        while let Some(folder) = pending.pop() {
            for entry in fs::read_dir(top.join(&folder))? {
                let entry = entry?;
                match (folder.join(entry.file_name()), entry.file_type()?) {
                    (path, _) if is_litter(&path) => {}
                    (path, kind) if kind.is_dir() => pending.push(path),
                    (path, kind) if kind.is_file() => self.take(path, File::open(entry.path())?)?,
                    _ => {}
                }
            }
        }
        Ok(())
    }

    fn read_zip(&mut self, file: &Path) -> io::Result<()> {
        let mut archive = ZipArchive::new(File::open(file)?)?;
        for at in 0..archive.len() {
            let entry = archive.by_index(at)?;
            if let Some(path) = entry.enclosed_name().filter(|path| entry.is_file() && !is_litter(path)) {
                self.take(path, entry)?;
            }
        }
        Ok(())
    }

    fn take(&mut self, path: PathBuf, content: impl Read) -> io::Result<()> {
        let (most, mut bytes) = (u64::from(MOST_MEGABYTES) * 1_000_000, Vec::new());
        self.size += content.take(most + 1 - self.size).read_to_end(&mut bytes)? as u64;
        self.files.push((path, bytes));
        if self.size > most || self.files.len() > MOST_FILES as usize {
            return Err(io::Error::other(SkillFault::TooLarge { files: MOST_FILES, megabytes: MOST_MEGABYTES }));
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;
    use crate::skills::all;

    fn zip_of(folder: &Path, entries: &[(&str, &[u8])]) -> PathBuf {
        let mut archive = zip::ZipWriter::new(File::create(folder.join("a.zip")).unwrap());
        for (name, content) in entries {
            archive.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
            archive.write_all(content).unwrap();
        }
        archive.finish().unwrap();
        folder.join("a.zip")
    }

    #[test]
    fn a_zip_is_unpacked_only_into_its_own_folder_and_a_removal_is_undone() {
        let scratch = tempfile::tempdir().unwrap();
        let home = Home::at(&scratch.path().join("data")).unwrap();
        let main: &[u8] = b"---\nname: Book VAT\ndescription: >\n  Two\n  lines\n---\nSteps";
        let file = zip_of(
            scratch.path(),
            &[("vat/SKILL.md", main), ("vat/rates/a.csv", b"1"), ("../../out.txt", b"x"), ("README", b"")],
        );
        add(&home, &file).unwrap();
        assert_eq!(add(&home, &file).unwrap_err().problem, Problem::SkillExists { name: "book-vat".into() });
        remove(&home, "book-vat").unwrap();
        assert!(all(&home, None).is_empty() && remove(&home, "..").is_err());
        restore(&home, "book-vat").unwrap();
        assert_eq!(all(&home, None)[0].description, "Two lines");
        assert_eq!(fs::read_dir(home.skills().unwrap().join("book-vat")).unwrap().count(), 2);
        assert!(!scratch.path().join("data/out.txt").exists());
    }

    #[test]
    fn a_zip_that_swells_or_holds_no_skill_is_refused() {
        let scratch = tempfile::tempdir().unwrap();
        let home = Home::at(&scratch.path().join("data")).unwrap();
        let fault = |entries: &[(&str, &[u8])]| add(&home, &zip_of(scratch.path(), entries)).unwrap_err().problem;
        assert_eq!(fault(&[("a.txt", b"")]), Problem::BadSkill { fault: SkillFault::NoFile });
        assert_eq!(fault(&[("SKILL.md", b"Steps")]), Problem::BadSkill { fault: SkillFault::NoHeader });
        assert!(matches!(
            fault(&[("SKILL.md", &vec![0; 51_000_000])]),
            Problem::BadSkill { fault: SkillFault::TooLarge { .. } }
        ));
    }
}
