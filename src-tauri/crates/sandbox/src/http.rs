//! The head of an HTTP/1 message, for passing it on with a few changes.

use std::io;

use tokio::io::{AsyncBufRead, AsyncBufReadExt, AsyncReadExt, AsyncWrite, AsyncWriteExt};

const LONGEST_HEAD: u64 = 64 << 10;

#[derive(Debug)]
pub struct Head {
    /// The three parts of its first line.
    pub line: [String; 3],
    headers: Vec<(String, Vec<u8>)>,
}

impl Head {
    pub fn response(status: &str) -> Self {
        let (code, reason) = status.split_once(' ').unwrap_or((status, ""));
        Self { line: ["HTTP/1.1", code, reason].map(str::to_owned), headers: Vec::new() }
    }

    pub fn request(method: &str, target: &str) -> Self {
        Self { line: [method, target, "HTTP/1.1"].map(str::to_owned), headers: Vec::new() }
    }

    pub async fn read(from: &mut (impl AsyncBufRead + Unpin)) -> io::Result<Self> {
        let (mut raw, mut from) = (Vec::new(), from.take(LONGEST_HEAD));
        while !(raw.ends_with(b"\n\r\n") || raw.ends_with(b"\n\n")) {
            if from.read_until(b'\n', &mut raw).await? == 0 {
                return Err(io::ErrorKind::UnexpectedEof.into());
            }
        }
        let (first, rest) = raw.split_at(raw.iter().position(|byte| *byte == b'\n').map_or(0, |end| end + 1));
        let first = str::from_utf8(first).map_err(io::Error::other)?.trim_end();
        let mut slots = [httparse::EMPTY_HEADER; 200];
        let parsed = httparse::parse_headers(rest, &mut slots).map_err(io::Error::other)?;
        let (httparse::Status::Complete((_, headers)), false) = (parsed, first.contains(char::is_control)) else {
            return Err(io::Error::other("it is not HTTP"));
        };
        let mut parts = first.splitn(3, ' ');
        let headers = headers.iter().map(|header| (header.name.to_owned(), header.value.to_owned())).collect();
        Ok(Self { line: std::array::from_fn(|_| parts.next().unwrap_or_default().to_owned()), headers })
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        str::from_utf8(&self.headers.iter().find(|(other, _)| other.eq_ignore_ascii_case(name))?.1).ok()
    }

    pub fn remove(&mut self, name: &str) -> &mut Self {
        self.headers.retain(|(other, _)| !other.eq_ignore_ascii_case(name));
        self
    }

    /// Line breaks are dropped, so that no value can add a header.
    pub fn set(&mut self, name: &str, value: impl AsRef<[u8]>) -> &mut Self {
        let value = value.as_ref().iter().copied().filter(|byte| !b"\r\n".contains(byte)).collect();
        self.remove(name).headers.push((name.to_owned(), value));
        self
    }

    pub async fn write(&self, to: &mut (impl AsyncWrite + Unpin)) -> io::Result<()> {
        let mut raw = (self.line.join(" ") + "\r\n").into_bytes();
        for (name, value) in &self.headers {
            raw.extend([name.as_bytes(), b": ", value, b"\r\n"].concat());
        }
        to.write_all(&[&raw[..], b"\r\n"].concat()).await
    }

    /// Sends this as a whole response, with a sentence for its body.
    pub async fn write_with_text(&mut self, to: &mut (impl AsyncWrite + Unpin), text: &str) -> io::Result<()> {
        self.set("content-type", "text/plain; charset=utf-8").set("content-length", text.len().to_string());
        self.set("connection", "close").write(to).await?;
        to.write_all(text.as_bytes()).await
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fuzzed_heads_are_passed_on_as_they_were_understood() {
        let runtime = tokio::runtime::Builder::new_current_thread().build().unwrap();
        kalfa_fuzz::fuzz(
            &["GET http://a.example/b HTTP/1.1\r\nHost: a.example\r\nContent-Length: 12\r\n\r\nbody"],
            |mut input| {
                let Ok(head) = runtime.block_on(Head::read(&mut input)) else { return };
                let mut sent = Vec::new();
                runtime.block_on(head.write(&mut sent)).unwrap();
                let again = runtime.block_on(Head::read(&mut &sent[..])).unwrap();
                assert_eq!((again.line, again.headers), (head.line, head.headers));
            },
        );
    }
}
