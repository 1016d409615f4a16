//! Helps with a first task: a folder to try things in, and what a folder holds.

use std::collections::BTreeMap;
use std::fs;
use std::io;
use std::path::Path;
use std::sync::Arc;

use kalfa_documents::{calculated, spreadsheet, word_document};
use kalfa_protocol::{Failure, Language, Problem};

use super::Window;
use crate::blocking;

const MOST_SURVEYED: usize = 1000;

struct Sample {
    folder: &'static str,
    /// Each file follows a line with `=== ` and its path. A docx is given in Markdown, and an xlsx as JSON rows.
    files: &'static str,
}

const ENGLISH: Sample = Sample { folder: "Kalfa sample", files: include_str!("../../samples/en.txt") };
const TURKISH: Sample = Sample { folder: "Kalfa örneği", files: include_str!("../../samples/tr.txt") };

impl Window {
    pub(super) async fn open_sample(self: &Arc<Self>, language: Language) -> Result<(), Failure> {
        let sample = if language == Language::Tr { TURKISH } else { ENGLISH };
        let folder = dirs::document_dir().or_else(dirs::home_dir).ok_or(Problem::NoFolder)?.join(sample.folder);
        let (target, path) = (folder.clone(), folder.display().to_string());
        if !folder.exists() {
            blocking(move || sample.write(&target)).await.map_err(|error| Problem::NotSaved { path }.because(error))?;
        }
        self.open_folder(folder).await
    }

    pub(super) async fn survey_folder(&self) -> Result<Vec<(String, u32)>, Failure> {
        self.in_folder(|folder| {
            let mut counts = BTreeMap::new();
            folder.find("", MOST_SURVEYED).iter().for_each(|file| *counts.entry(file.extension()).or_default() += 1);
            Ok(counts.into_iter().collect())
        })
        .await
    }
}

impl Sample {
    fn write(&self, folder: &Path) -> io::Result<()> {
        for (name, text) in self.files.split("=== ").filter_map(|file| file.split_once('\n')) {
            let file = folder.join(name);
            fs::create_dir_all(file.parent().unwrap_or(folder))?;
            let bytes = match name.rsplit('.').next() {
                Some("docx") => word_document(text),
                Some("xlsx") => {
                    spreadsheet(&serde_json::from_str(text)?).and_then(|file| calculated(&file)).map(|(file, _)| file)
                }
                _ => Ok(text.into()),
            };
            let bytes = bytes.map_err(io::Error::other)?;
            fs::write(file, bytes)?;
        }
        Ok(())
    }
}
