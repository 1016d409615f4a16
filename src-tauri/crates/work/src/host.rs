//! What the scripts' library can ask for. `runtime/src/host.ts` is the other side.

use std::time::Duration;

use jiff::tz::TimeZone;
use kalfa_script::wire::{FileRequest, Request};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::collation::{self, Collation};
use crate::link::{self, Link, Result};
use crate::sql::Database;
use crate::{archive, digest, fonts, office, pages, picture, table};

/// The parts of the library that load on first use.
macro_rules! bundles {
    ($($name:literal),*) => {
        &[$(($name, include_str!(concat!(env!("OUT_DIR"), "/", $name, ".js")))),*]
    };
}
const BUNDLES: &[(&str, &str)] =
    bundles!("buffer", "clone", "docx", "inspect", "intl", "office", "path", "pdf", "pptx");

#[derive(Deserialize)]
#[serde(tag = "op", rename_all = "snake_case")]
enum Call {
    Print,
    /// Ends the script at once, well or not.
    Exit {
        error: Option<String>,
    },
    /// Its content is the rows, as JSON.
    Workbook,
    Sleep {
        millis: f64,
    },
    Bundle {
        name: String,
    },
    /// Gives the bytes of a read, and JSON for anything else.
    File(FileRequest),
    ReadText {
        path: String,
    },
    DocumentText {
        path: String,
    },
    Encode,
    Decode {
        encoding: Option<String>,
    },
    Digest {
        algorithm: String,
    },
    DigestFile {
        algorithm: String,
        path: String,
    },
    SortKey(Collation),
    Table {
        path: String,
        options: table::Options,
    },
    SheetNames {
        path: String,
    },
    LoadFiles {
        name: String,
        sources: Vec<String>,
        options: table::Options,
    },
    LoadRows {
        name: String,
    },
    Query {
        values: Vec<Value>,
    },
    Pack {
        path: String,
        paths: Vec<String>,
    },
    Unpack {
        path: String,
        folder: String,
    },
    ListArchive {
        path: String,
    },
    OpenPicture {
        path: String,
    },
    SavePicture(picture::Saving),
    Office(office::Call),
    /// Its content is a new docx or pptx.
    Mend,
    Convert {
        from: String,
        to: String,
        sheet: Option<String>,
    },
    Font {
        index: usize,
    },
    /// Its content is for the script's result.
    Note,
}

pub enum Answer {
    Text(String),
    Bytes(Vec<u8>),
}

pub struct Host {
    pub link: Link,
    pub zone: TimeZone,
    memory: u64,
    database: Option<Database>,
    office: office::Files,
}

impl Host {
    pub fn new(link: Link, zone: TimeZone, memory: u64) -> Self {
        Self { link, zone, memory, database: None, office: office::Files::default() }
    }

    pub fn answer(&mut self, call: &[u8], content: Vec<u8>) -> Result<Answer> {
        let call = serde_json::from_slice(call).map_err(|error| wrong_arguments(&error))?;
        let link = &self.link;
        match call {
            Call::Print => json(link::tell(&Request::Print, &content)?),
            Call::Exit { error } => {
                link::tell(&Request::Ended { error }, &[])?;
                std::process::exit(0)
            }
            Call::Workbook => new_workbook(&content).map(Answer::Bytes),
            Call::Sleep { millis } => {
                std::thread::sleep(Duration::try_from_secs_f64(millis / 1000.0)?);
                json(())
            }
            Call::Bundle { name } => {
                let (_, code) = BUNDLES.iter().find(|(own, _)| *own == name).ok_or("there is no such bundle")?;
                Ok(Answer::Text((*code).to_owned()))
            }
            Call::File(request @ FileRequest::Read { .. }) => link.ask(request, &[]).map(|((), it)| Answer::Bytes(it)),
            Call::File(request) => json(link.ask::<Value>(request, &content)?.0),
            Call::ReadText { path } => {
                Ok(Answer::Text(kalfa_folder::text_of(&link.read(&path)?).ok_or_else(|| {
                    format!(
                        "{path} is not a text file. text(path) reads a document, and without an encoding you get bytes"
                    )
                })?))
            }
            Call::DocumentText { path } => document_text(&path, &link.read(&path)?).map(Answer::Text),
            Call::Encode => Ok(Answer::Bytes(content)),
            Call::Decode { encoding } => {
                let label = encoding.as_deref().unwrap_or("utf-8");
                let known = encoding_rs::Encoding::for_label(label.as_bytes())
                    .ok_or(format!("there is no encoding {label}"))?;
                Ok(Answer::Text(known.decode_without_bom_handling(&content).0.into_owned()))
            }
            Call::Digest { algorithm } => digest::of_bytes(&algorithm, &content).map(Answer::Bytes),
            Call::DigestFile { algorithm, path } => digest::of_file(&algorithm, link, &path).map(Answer::Text),
            Call::SortKey(rules) => collation::sort_key(rules, &String::from_utf8_lossy(&content)).map(Answer::Text),
            Call::Table { path, options } => table::load(link, &[path], &options)?.json().map(Answer::Text),
            Call::SheetNames { path } => json(table::sheet_names(&path, &link.read(&path)?)?),
            Call::LoadFiles { name, sources, options } => {
                let table = table::load(link, &table::files_of(link, &sources)?, &options)?;
                json(self.database()?.load_table(&name, &table)?)
            }
            Call::LoadRows { name } => json(self.database()?.load_rows(&name, &content)?),
            Call::Query { values } => {
                self.database()?.query(&String::from_utf8_lossy(&content), &values).map(Answer::Text)
            }
            Call::Pack { path, paths } => json(archive::pack(link, &self.zone, &path, &paths)?),
            Call::Unpack { path, folder } => json(archive::unpack(link, &self.zone, &path, &folder)?),
            Call::ListArchive { path } => json(archive::list(link, &path)?),
            Call::OpenPicture { path } => json(picture::open(link, &path)?),
            Call::SavePicture(saving) => json(picture::save(link, &saving)?),
            Call::Office(call) => json(self.office.answer(link, &self.zone, call)?),
            Call::Mend => Ok(Answer::Bytes(kalfa_office::mend(&content)?)),
            Call::Convert { from, to, sheet } => json(pages::convert(link, &from, &to, sheet.as_deref())?),
            Call::Font { index } => Ok(Answer::Bytes(fonts::ALL.get(index).ok_or("there is no such font")?.to_vec())),
            Call::Note => json(link::note(String::from_utf8_lossy(&content).into_owned())?),
        }
    }

    fn database(&mut self) -> Result<&mut Database> {
        let database = self.database.take().map_or_else(|| Database::open(self.memory), Ok)?;
        Ok(self.database.insert(database))
    }
}

fn json(value: impl Serialize) -> Result<Answer> {
    Ok(Answer::Text(serde_json::to_string(&value)?))
}

fn wrong_arguments(error: &serde_json::Error) -> String {
    let cause = error.to_string();
    format!("the arguments don't fit: {}. See help:scripts", cause.split(" at line ").next().unwrap_or_default())
}

fn new_workbook(rows: &[u8]) -> Result<Vec<u8>> {
    let (file, notes) = kalfa_documents::calculated(&kalfa_documents::spreadsheet(&serde_json::from_slice(rows)?)?)?;
    notes.into_iter().try_for_each(link::note).map(|()| file)
}

fn document_text(path: &str, file: &[u8]) -> Result<String> {
    let extension = path.rsplit('.').next().unwrap_or_default().to_lowercase();
    if let Some(text) = kalfa_folder::text_of(file).filter(|_| !kalfa_documents::is_document_in_text(&extension, file))
    {
        return Ok(text);
    }
    let read = std::panic::catch_unwind(|| kalfa_documents::passages(file));
    let passages = read.map_err(|_| format!("{path} is damaged"))?.map_err(|cause| format!("{path} {cause}"))?;
    let text = kalfa_documents::text_of_passages(&passages);
    if !text.scans.is_empty() {
        link::note(format!("{path}: {} of its pages have no text. read_file shows scanned pages.", text.scans.len()))?;
    }
    Ok(text.lines)
}
