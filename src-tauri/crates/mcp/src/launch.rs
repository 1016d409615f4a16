//! How to reach a server, in the JSON that other programs use too.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use url::Url;

const MOST_SERVERS: usize = 50;
const LONGEST_NAME: usize = 60;

/// It has no `Debug`, since any part of it can be a secret.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Launch {
    pub(crate) command: String,
    pub(crate) args: Option<Vec<String>>,
    pub(crate) env: BTreeMap<String, String>,
    #[serde(alias = "serverUrl", alias = "httpUrl")]
    pub(crate) url: String,
    pub(crate) headers: BTreeMap<String, String>,
    /// For a service that doesn't register programs by itself.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) oauth: Option<Registration>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Registration {
    pub client_id: Option<String>,
    pub client_secret: Option<String>,
}

/// Takes `{"mcpServers": {…}}`, or only what is inside. The error quotes nothing but names.
pub fn parse(text: &str) -> Result<Vec<(String, Launch)>, String> {
    let text = text.trim_start_matches('\u{feff}').trim();
    let whole = if text.starts_with('"') { format!("{{{text}}}") } else { text.to_owned() };
    let top: Value = serde_json::from_str(&whole).map_err(|error| format!("It is not JSON: {error}."))?;
    let servers = top.get("mcpServers").or(top.get("servers")).unwrap_or(&top).as_object();
    let servers = servers.filter(|servers| (1..=MOST_SERVERS).contains(&servers.len()));
    let checked = |(name, server): (&String, &Value)| match name.trim() {
        name if name.is_empty() || name.chars().count() > LONGEST_NAME || name.contains(char::is_control) => {
            Err(format!("A name has 1 to {LONGEST_NAME} characters."))
        }
        name => Ok((name.to_owned(), Launch::checked(server).map_err(|fault| format!("{name}: {fault}."))?)),
    };
    servers.ok_or(format!("It must name 1 to {MOST_SERVERS} servers."))?.iter().map(checked).collect()
}

impl Launch {
    fn checked(server: &Value) -> Result<Self, &'static str> {
        let launch = Some(server).filter(|server| server.is_object()).and_then(|server| Self::deserialize(server).ok());
        let mut launch =
            launch.ok_or("a server is an object, with only text in its command, args, env, url and headers")?;
        if server["type"] == "sse" {
            return Err("the older SSE transport isn't supported; use the server's streamable HTTP address");
        }
        if launch.command.trim().is_empty() {
            let url = Url::parse(launch.url.trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
            launch.url = url.ok_or("it needs a command, or an address that starts with https:// or http://")?.into();
        } else if launch.args.is_none() && !Path::new(&launch.command).is_file() {
            let line = if cfg!(windows) { launch.command.replace('\\', "\\\\") } else { launch.command.clone() };
            let mut words = shlex::split(&line).ok_or("a quote in its command isn't closed")?.into_iter();
            (launch.command, launch.args) = (words.next().ok_or("its command is empty")?, Some(words.collect()));
        }
        Ok(launch)
    }

    /// With another command or address, and with these variables or headers. An empty value removes one.
    pub fn edited<'a>(
        mut self,
        target: Option<&str>,
        secrets: impl Iterator<Item = (&'a str, &'a str)>,
    ) -> Result<Self, &'static str> {
        match target.map(str::trim) {
            // The old secrets were meant for the old host.
            Some(url) if self.address().is_some() => {
                let origin = |launch: &Self| launch.address().map(|address| address.origin());
                let new = Self { url: url.to_owned(), ..Self::default() };
                self = if origin(&new) == origin(&self) {
                    Self { headers: self.headers, oauth: self.oauth, ..new }
                } else {
                    new
                };
            }
            Some(command) => (self.command, self.args) = (command.to_owned(), None),
            None => {}
        }
        let own = if self.command.trim().is_empty() { &mut self.headers } else { &mut self.env };
        own.extend(secrets.map(|(name, value)| (name.to_owned(), value.to_owned())));
        own.retain(|_, value| !value.is_empty());
        Self::checked(&serde_json::json!(self))
    }

    pub(crate) fn address(&self) -> Option<Url> {
        Url::parse(&self.url).ok().filter(|_| self.command.trim().is_empty())
    }

    /// Its host or its program's name, which can be shown.
    pub fn place(&self) -> String {
        match self.address() {
            Some(url) => url.host_str().unwrap_or_default().to_owned(),
            None => Path::new(&self.command).file_name().unwrap_or_default().display().to_string(),
        }
    }

    /// Whether it has the parts that are meant for secrets.
    pub fn has_secrets(&self) -> bool {
        !self.env.is_empty() || !self.headers.is_empty() || self.client_secret().is_some()
    }

    /// Whether a sign-in to one holds for the other.
    pub fn has_same_address(&self, other: &Self) -> bool {
        self.address() == other.address()
    }

    pub(crate) fn client_secret(&self) -> Option<&String> {
        self.oauth.as_ref()?.client_secret.as_ref()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_usual_spellings_name_the_same_server() {
        let inner = r#""mail": {"command": "npx -y 'my server'"}"#;
        for text in [format!("\u{feff}{{\"mcpServers\": {{{inner}}}}}\r\n"), format!("{{{inner}}}"), inner.to_owned()] {
            let [(name, launch)] = &parse(&text).unwrap()[..] else { panic!() };
            assert_eq!(
                (&**name, &*launch.place(), launch.args.clone().unwrap()),
                ("mail", "npx", vec!["-y".into(), "my server".into()])
            );
        }
    }

    #[test]
    fn a_fault_is_named_without_quoting_a_secret() {
        for server in
            [r#"{"env": "hunter2"}"#, r#"{"url": "ftp://hunter2"}"#, r#"{"command": "a 'hunter2"}"#, r#"["hunter2"]"#]
        {
            let fault = parse(&format!(r#"{{"a": {server}}}"#)).err().unwrap();
            assert!(fault.starts_with("a: ") && !fault.contains("hunter2"), "{fault}");
        }
    }

    #[test]
    fn fuzzed_definitions_are_refused_or_name_a_way_to_a_server() {
        let text = r#"{"mcpServers": {"a": {"command": "x 'y z'", "env": {"KEY": "long-secret"}}, "b": {"url": "https://b.example/mcp"}}}"#;
        kalfa_fuzz::fuzz(&[text], |input| {
            for (name, launch) in parse(&String::from_utf8_lossy(input)).unwrap_or_default() {
                assert!(!name.is_empty() && (launch.address().is_some() || launch.args.is_some()));
                let key = launch.env.get("KEY").filter(|key| key.len() >= 8 && !Path::new(key).exists());
                assert!(key.is_none_or(|key| launch.redact(key) != *key));
            }
        });
    }
}
