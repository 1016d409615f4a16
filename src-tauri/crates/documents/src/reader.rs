//! Hands files to the worker, and ends it when it takes too long or the person says stop.

use std::fs::File;
use std::io::{self, Read};
use std::process::{Child, Stdio};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use kalfa_protocol::{FileView, Measure, Part, Shown, Unreadable};
use kalfa_sandbox::{worker_command, worker_program};
use serde::de::DeserializeOwned;

use crate::job::{Difference, Job, Text};
use crate::read::{damaged, is_pdf};
use crate::worker::{ARGUMENT, IS_OWN_WORKER, receive, send};
use crate::{Drawn, Form, LARGEST_FILE, Made, Picture, Selection, WebPage, heic, limits};

/// What Rust prints before it gives up. No handler can run by then.
const ALLOCATION_FAILED: &str = "memory allocation of";
const CHECK_EVERY: Duration = Duration::from_millis(20);

#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    #[error(transparent)]
    Unreadable(#[from] Unreadable),
    #[error("reading was stopped")]
    Stopped,
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// One worker serves all of its calls.
pub struct Reader<'a> {
    stop: &'a (dyn Fn() -> bool + Sync),
    patience: Duration,
    worker: Option<Worker>,
}

struct Worker(Child);

/// A worker that holds one file for the window. Dropping it ends the worker.
pub struct Viewer(Worker);

impl<'a> Reader<'a> {
    /// `patience` is for each file.
    pub fn new(patience: Duration, stop: &'a (dyn Fn() -> bool + Sync)) -> Self {
        Self { stop, patience, worker: None }
    }

    /// A file over the limit is refused unread.
    pub fn load(file: File) -> Result<Vec<u8>, ReadError> {
        limits::SIZE.check_units(file.metadata()?.len())?;
        let mut bytes = Vec::new();
        file.take(LARGEST_FILE).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    pub fn text(&mut self, document: &[u8]) -> Result<Text, ReadError> {
        let (scans, lines) = self.ask(&Job::Text, document, &[])?;
        Ok(Text { lines: String::from_utf8_lossy(&lines).into_owned(), scans })
    }

    /// As `text`, after a line that lists what the document has.
    pub fn read(&mut self, document: &[u8], selection: &Selection) -> Result<Text, ReadError> {
        let (scans, lines) = self.ask(&Job::Read(selection.clone()), document, &[])?;
        Ok(Text { lines: String::from_utf8_lossy(&lines).into_owned(), scans })
    }

    pub fn web_page(&mut self, html: &str, address: &str) -> Result<WebPage, ReadError> {
        self.ask(&Job::WebPage(address.to_owned()), html.as_bytes(), &[]).map(|(page, _)| page)
    }

    /// Upright, and small enough for any provider.
    pub fn picture(&mut self, picture: &[u8]) -> Result<(Picture, Vec<u8>), ReadError> {
        self.ask(&Job::Picture, heic::as_jpeg(picture, self.stop).as_deref().unwrap_or(picture), &[])
    }

    /// An Office file as a PDF. A PDF stays as it is.
    pub fn lay_out(&mut self, file: &[u8], sheet: Option<&str>) -> Result<Made, ReadError> {
        if is_pdf(file) {
            return Ok(Ok((file.to_vec(), Vec::new())));
        }
        self.make(&Job::LayOut { sheet: sheet.map(str::to_owned) }, file)
    }

    /// Up to `most` of a PDF's chosen pages, from page `first`.
    pub fn draw(
        &mut self,
        pdf: &[u8],
        selection: &Selection,
        first: u32,
        most: usize,
    ) -> Result<(Drawn, Vec<u8>), ReadError> {
        self.ask(&Job::Draw { selection: selection.clone(), first, most }, pdf, &[])
    }

    /// A new workbook with its formulas checked, and their results stored.
    pub fn calculate(&mut self, workbook: &[u8]) -> Result<Made, ReadError> {
        self.make(&Job::Calculate, workbook)
    }

    fn make(&mut self, job: &Job, file: &[u8]) -> Result<Made, ReadError> {
        let (notes, bytes): (Result<_, _>, _) = self.ask(job, file, &[])?;
        Ok(notes.map(|notes| (bytes, notes)))
    }

    /// A PDF of only these pages.
    pub fn pages(&mut self, pdf: &[u8], numbers: Vec<u32>) -> Result<Vec<u8>, ReadError> {
        self.ask(&Job::Pages(numbers), pdf, &[]).map(|((), bytes)| bytes)
    }

    pub fn view(&mut self, file: &[u8]) -> Result<FileView, ReadError> {
        self.ask(&Job::View, heic::as_jpeg(file, self.stop).as_deref().unwrap_or(file), &[]).map(|(view, _)| view)
    }

    pub fn sheet_names(&mut self, workbook: &[u8]) -> Result<Vec<String>, ReadError> {
        self.ask(&Job::SheetNames, workbook, &[]).map(|(names, _)| names)
    }

    /// What a document has beside its text and tables, such as "2 charts".
    pub fn extras(&mut self, document: &[u8]) -> Result<Vec<String>, ReadError> {
        self.ask(&Job::Extras, document, &[]).map(|(extras, _)| extras)
    }

    /// An empty side stands for no file.
    pub fn compare(&mut self, before: &[u8], after: &[u8]) -> Result<Difference, ReadError> {
        self.ask(&Job::Compare, before, after).map(|(difference, _)| difference)
    }

    /// `before` is an earlier version, with which the file is compared.
    pub fn open_viewer(&mut self, form: Form, file: &[u8], before: Option<&[u8]>) -> Result<Viewer, ReadError> {
        let job = Job::Keep { form, is_compared: before.is_some() };
        self.ask::<()>(&job, heic::as_jpeg(file, self.stop).as_deref().unwrap_or(file), before.unwrap_or_default())?;
        Ok(Viewer(self.worker.take().ok_or(io::Error::from(io::ErrorKind::BrokenPipe))?))
    }

    /// The viewer comes back unless its worker had to be ended.
    pub fn show(&mut self, viewer: Viewer, part: Part) -> (Result<Shown, ReadError>, Option<Viewer>) {
        self.worker = Some(viewer.0);
        (self.ask(&Job::Show(part), &[], &[]).map(|(shown, _)| shown), self.worker.take().map(Viewer))
    }

    fn ask<T: DeserializeOwned>(&mut self, job: &Job, file: &[u8], other: &[u8]) -> Result<(T, Vec<u8>), ReadError> {
        let mut worker = self.worker.take().map_or_else(Worker::start, Ok)?;
        let pipes = worker.0.stdin.take().zip(worker.0.stdout.take());
        let (mut input, mut output) = pipes.ok_or(io::Error::from(io::ErrorKind::BrokenPipe))?;
        let (job, started) = (serde_json::to_vec(job).map_err(io::Error::from)?, Instant::now());
        let (sender, answered) = mpsc::channel();
        let [answer, bytes] = std::thread::scope(|scope| {
            scope.spawn(|| sender.send(send(&mut input, &[&job, file, other]).and_then(|()| receive(&mut output))));
            let error = loop {
                match answered.recv_timeout(CHECK_EVERY) {
                    _ if (self.stop)() => break ReadError::Stopped,
                    Ok(Ok(frames)) => return Ok(frames),
                    Err(RecvTimeoutError::Timeout) if started.elapsed() < self.patience => {}
                    Err(_) => {
                        break Unreadable::TooLarge { measure: Measure::Seconds, most: self.patience.as_secs() }.into();
                    }
                    Ok(Err(_)) => break worker.cause_of_death().into(),
                }
            };
            worker.0.kill().ok();
            Err(error)
        })?;
        (worker.0.stdin, worker.0.stdout) = (Some(input), Some(output));
        self.worker = Some(worker);
        let answer: Result<T, Unreadable> = serde_json::from_slice(&answer).map_err(io::Error::from)?;
        Ok((answer?, bytes))
    }
}

impl Worker {
    fn start() -> io::Result<Self> {
        let program = if IS_OWN_WORKER.load(Relaxed) { std::env::current_exe() } else { worker_program() };
        let mut command = worker_command(&program?);
        command.arg(ARGUMENT).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().map(Self)
    }

    fn cause_of_death(&mut self) -> Unreadable {
        self.0.kill().ok();
        let last_words = self.0.stderr.take().and_then(|errors| io::read_to_string(errors).ok()).unwrap_or_default();
        if last_words.contains(ALLOCATION_FAILED) { limits::MEMORY.passed() } else { damaged("its parser crashed") }
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).ok();
    }
}
