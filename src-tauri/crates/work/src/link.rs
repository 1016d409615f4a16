//! The pipes to the engine.

use std::io::{self, BufWriter};
use std::rc::Rc;
use std::sync::mpsc::{self, Receiver};
use std::{process, thread};

use kalfa_script::wire::{self, Fault, FileRequest, Found, Reply, Request, Stat};
use serde::de::DeserializeOwned;

pub type Result<T> = std::result::Result<T, Fault>;

#[derive(Clone)]
pub struct Link(Rc<Receiver<(Reply, Vec<u8>)>>);

pub fn tell(request: &Request, bytes: &[u8]) -> io::Result<()> {
    wire::send(&mut BufWriter::new(io::stdout().lock()), request, bytes)
}

/// For the script's result, whether it asks or not.
pub fn note(text: String) -> Result<()> {
    Ok(tell(&Request::Note { text }, &[])?)
}

impl Link {
    pub fn open() -> Self {
        let (sender, replies) = mpsc::channel();
        // The input closes when Kalfa dies, which must end even an endless script.
        thread::spawn(move || {
            while wire::receive(&mut io::stdin().lock(), u64::MAX).is_ok_and(|reply| sender.send(reply).is_ok()) {}
            process::exit(0);
        });
        Self(Rc::new(replies))
    }

    /// It may be long in coming, since a worker is started ahead.
    pub fn wait_for_code(&self) -> Option<String> {
        String::from_utf8(self.0.recv().ok()?.1).ok()
    }

    pub fn ask<T: DeserializeOwned>(&self, request: FileRequest, content: &[u8]) -> Result<(T, Vec<u8>)> {
        tell(&Request::File(request), content)?;
        let (reply, bytes) = self.0.recv()?;
        Ok((serde_json::from_value(reply?)?, bytes))
    }

    pub fn read(&self, path: &str) -> Result<Vec<u8>> {
        self.ask(FileRequest::Read { path: path.to_owned(), from: None, most: None }, &[]).map(|((), bytes)| bytes)
    }

    pub fn read_part(&self, path: &str, from: u64, most: u64) -> Result<Vec<u8>> {
        let request = FileRequest::Read { path: path.to_owned(), from: Some(from), most: Some(most) };
        self.ask(request, &[]).map(|((), bytes)| bytes)
    }

    pub fn write(&self, path: &str, bytes: &[u8], only_new: bool, modified: Option<u64>) -> Result<()> {
        let request = FileRequest::Write { path: path.to_owned(), is_text: false, appends: false, only_new, modified };
        self.ask(request, bytes).map(|((), _)| ())
    }

    pub fn stat(&self, path: &str) -> Result<Stat> {
        Ok(self.ask(FileRequest::Stat { path: path.to_owned(), follows_link: true }, &[])?.0)
    }

    pub fn list(&self, path: &str) -> Result<Vec<Found>> {
        Ok(self.ask(FileRequest::List { path: path.to_owned() }, &[])?.0)
    }

    pub fn glob(&self, pattern: &str) -> Result<Vec<Found>> {
        Ok(self.ask(FileRequest::Glob { pattern: pattern.to_owned() }, &[])?.0)
    }
}
