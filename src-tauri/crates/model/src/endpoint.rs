use kalfa_protocol::{Failure, Problem, Provider};
use secrecy::{ExposeSecret, SecretString};
use url::{Host, Url};

use crate::Dialect;

pub fn default_server(provider: Provider) -> &'static str {
    match provider {
        Provider::Anthropic => "https://api.anthropic.com",
        Provider::OpenRouter => "https://openrouter.ai/api/v1",
        Provider::OpenAi => "https://api.openai.com/v1",
        Provider::Local => "http://127.0.0.1:11434/v1",
    }
}

/// Where requests go, and with which key.
#[derive(Clone, Debug)]
pub struct Endpoint {
    pub provider: Provider,
    pub dialect: Dialect,
    base: Url,
    pub(crate) key: Option<SecretString>,
    pub(crate) workspace: Option<String>,
}

impl Endpoint {
    pub fn new(provider: Provider, server: &str) -> Result<Self, Failure> {
        let bad = || Problem::BadServer { address: server.to_owned() };
        let base = Url::parse(server.trim()).map_err(|error| bad().because(error))?;
        if !matches!(base.scheme(), "http" | "https") {
            return Err(bad().because("the address must start with http:// or https://"));
        }
        let is_openai = provider == Provider::OpenAi && base.host_str() == Some("api.openai.com");
        let dialect = if is_openai { Dialect::Responses } else { Dialect::usual_for(provider) };
        Ok(Self { provider, dialect, base, key: None, workspace: None })
    }

    /// For an Anthropic key that spans several. Any other provider ignores it.
    pub fn in_workspace(self, id: Option<&str>) -> Result<Self, Failure> {
        let id = id.map(str::trim).filter(|id| !id.is_empty() && self.provider == Provider::Anthropic);
        if id.is_some_and(|id| !id.bytes().all(|byte| byte.is_ascii_graphic())) {
            return Err(Problem::NeedsWorkspace.into());
        }
        Ok(Self { workspace: id.map(str::to_owned), ..self })
    }

    /// Trims the key, as it is usually pasted.
    pub fn with_key(self, key: &SecretString) -> Result<Self, Failure> {
        let invisible = |c: char| c.is_whitespace() || matches!(c, '\u{200b}'..='\u{200f}' | '\u{feff}');
        let key = key.expose_secret().trim_matches(invisible);
        if key.is_empty() || !key.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err(Problem::MalformedKey.into());
        }
        Ok(Self { key: Some(key.into()), ..self })
    }

    pub fn key(&self) -> Option<&SecretString> {
        self.key.as_ref()
    }

    pub fn server(&self) -> &str {
        self.base.as_str().trim_end_matches('/')
    }

    pub fn is_local(&self) -> bool {
        match self.base.host() {
            Some(Host::Domain(name)) => name == "localhost" || name.ends_with(".localhost"),
            Some(Host::Ipv4(address)) => address.is_loopback(),
            Some(Host::Ipv6(address)) => address.to_canonical().is_loopback(),
            None => false,
        }
    }

    /// Whether the bundled table lists what this server offers. A Chat Completions server can be anybody's.
    pub fn has_bundled_models(&self) -> bool {
        match self.provider {
            Provider::Anthropic | Provider::OpenRouter => true,
            Provider::OpenAi => self.server() == default_server(Provider::OpenAi),
            Provider::Local => false,
        }
    }

    /// Whether the models themselves run here. A loopback server that wants a key may only pass requests on.
    pub fn runs_models_here(&self) -> bool {
        self.provider == Provider::Local || (self.provider == Provider::OpenAi && self.is_local() && self.key.is_none())
    }

    /// An address on the same server that isn't below the base URL.
    pub(crate) fn beside(&self, route: &str) -> Url {
        let base = self.base.path().trim_end_matches('/');
        let top = base.strip_suffix("/api/v1").or(base.strip_suffix("/v1")).unwrap_or(base);
        let mut url = self.base.clone();
        url.set_path(&format!("{top}/{route}"));
        url
    }

    pub(crate) fn host(&self) -> String {
        self.base[url::Position::BeforeHost..url::Position::AfterPort].to_owned()
    }

    pub(crate) fn url(&self, route: &str) -> Url {
        let base = self.base.path().trim_end_matches('/');
        let version = if self.provider == Provider::Anthropic && !base.ends_with("/v1") { "/v1" } else { "" };
        let mut url = self.base.clone();
        url.set_path(&format!("{base}{version}/{route}"));
        url
    }

    /// Servers quote the key in their errors, which are shown and stored.
    pub(crate) fn redact(&self, text: &str) -> String {
        // A placeholder such as "x" is no secret, and hiding it would shred the message.
        match self.key.as_ref().map(ExposeSecret::expose_secret).filter(|key| key.len() >= 8) {
            Some(key) => text.replace(key, "[key]"),
            None => text.to_owned(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(server: &str) -> Endpoint {
        Endpoint::new(Provider::Anthropic, server).unwrap()
    }

    #[test]
    fn routes_follow_the_base_path() {
        for server in ["http://localhost:9/a", "http://localhost:9/a/", "http://localhost:9/a/v1"] {
            assert_eq!(at(server).url("messages").as_str(), "http://localhost:9/a/v1/messages");
        }
    }

    #[test]
    fn only_openai_itself_is_spoken_to_in_responses() {
        let dialect = |server| Endpoint::new(Provider::OpenAi, server).unwrap().dialect;
        assert_eq!(dialect(default_server(Provider::OpenAi)), Dialect::Responses);
        assert_eq!(dialect("https://api.openai.com.example/v1"), Dialect::ChatCompletions);
    }

    #[test]
    fn only_loopback_is_local() {
        assert!(["http://localhost", "http://127.4.5.6:1", "http://[::1]:8"].iter().all(|s| at(s).is_local()));
        assert!(!["http://localhost.example", "http://127.0.0.1.example"].iter().any(|s| at(s).is_local()));
    }

    #[test]
    fn a_pasted_key_is_trimmed_and_cannot_add_a_header() {
        let endpoint = at("http://localhost").with_key(&"\u{feff} sk-abc\r\n".into()).unwrap();
        assert_eq!(endpoint.key().unwrap().expose_secret(), "sk-abc");
        for key in ["sk-a\r\nx-other: 1", " ", "sk-…abc"] {
            assert_eq!(at("http://localhost").with_key(&key.into()).unwrap_err().problem, Problem::MalformedKey);
        }
    }
}
