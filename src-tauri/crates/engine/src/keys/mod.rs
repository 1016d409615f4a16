//! Which server each provider means, and which key goes with it.

pub(crate) mod item;
mod pieces;
mod vault;

use std::collections::HashMap;
use std::time::Duration;

use kalfa_model::{Dialect, Endpoint, default_server};
use kalfa_protocol::{Connection, Failure, Keep, KeyState, KeyringState, Problem, Provider};
use parking_lot::Mutex;
use secrecy::SecretString;
pub(crate) use vault::Vault;

use crate::log::Settings;
use crate::variable;

/// Time to type the keyring's password when a task needs its key.
pub(crate) const UNLOCK_WAIT: Duration = Duration::from_secs(30);

#[derive(Default)]
pub(crate) struct Keys {
    pub vault: Vault,
    until_quit: Mutex<HashMap<String, SecretString>>,
}

impl Keys {
    pub fn connection(&self, provider: Provider, settings: &Settings) -> Connection {
        let server = server(provider, settings);
        let (key, found) = self.find(provider, &server, settings);
        let server_editable =
            provider == Provider::OpenAi && key != KeyState::Environment && server_from_environment(provider).is_none();
        Connection { provider, key, ready: found.is_some() || key == KeyState::NotNeeded, server, server_editable }
    }

    /// With the key that is at hand, if any. The keyring isn't asked.
    pub fn known_endpoint(&self, provider: Provider, settings: &Settings) -> Result<Endpoint, Failure> {
        let server = server(provider, settings);
        // As with its server, a key from the environment takes nothing from the window.
        let chosen = settings.workspace.clone().filter(|_| variable(provider.key_variable()).is_none());
        let workspace = variable("ANTHROPIC_WORKSPACE_ID").or(chosen);
        let mut endpoint = Endpoint::new(provider, &server)?.in_workspace(workspace.as_deref())?;
        match variable("KALFA_PROTOCOL").filter(|_| provider == Provider::OpenAi).as_deref() {
            Some("responses") => endpoint.dialect = Dialect::Responses,
            Some("chat") => endpoint.dialect = Dialect::ChatCompletions,
            _ => {}
        }
        match self.find(provider, &server, settings).1 {
            Some(key) => endpoint.with_key(&key),
            None => Ok(endpoint),
        }
    }

    /// Ready for requests.
    pub async fn endpoint(&self, provider: Provider, settings: &Settings) -> Result<Endpoint, Failure> {
        let is_local = self.known_endpoint(provider, settings)?.is_local();
        if provider != Provider::Local && !self.connection(provider, settings).ready {
            let read = self.vault.read(if is_local { Duration::ZERO } else { UNLOCK_WAIT }).await;
            if !is_local && !self.connection(provider, settings).ready {
                let locked = read.err().filter(|failure| failure.problem == Problem::KeyringLocked);
                return Err(locked.unwrap_or(Problem::NoKey { provider }.into()));
            }
        }
        self.known_endpoint(provider, settings)
    }

    pub async fn keep(&self, endpoint: &Endpoint, key: SecretString, keep: Keep) -> Result<(), Failure> {
        let slot = slot(endpoint.provider, endpoint.server());
        match keep {
            Keep::UntilQuit => drop(self.until_quit.lock().insert(slot, key)),
            Keep::InKeyring => {
                self.vault.save(&slot, Some(key)).await?;
                self.until_quit.lock().remove(&slot);
            }
        }
        Ok(())
    }

    pub async fn forget(&self, provider: Provider, server: &str) -> Result<(), Failure> {
        let slot = slot(provider, server);
        self.until_quit.lock().remove(&slot);
        if self.vault.key(&slot).is_some() {
            self.vault.save(&slot, None).await?;
        }
        Ok(())
    }

    fn find(&self, provider: Provider, server: &str, settings: &Settings) -> (KeyState, Option<SecretString>) {
        let slot = slot(provider, server);
        if let Some(key) = variable(provider.key_variable()) {
            (KeyState::Environment, Some(key.into()))
        } else if provider == Provider::Local {
            (if settings.local_server.is_some() { KeyState::NotNeeded } else { KeyState::Absent }, None)
        } else if let Some(key) = self.until_quit.lock().get(&slot) {
            (KeyState::UntilQuit, Some(key.clone()))
        } else if settings.keyless_servers.iter().any(|keyless| keyless == server) {
            (KeyState::NotNeeded, None)
        } else if let Some(key) = self.vault.key(&slot) {
            (KeyState::Stored, Some(key))
        } else {
            let state = match self.vault.state() {
                KeyringState::Unread | KeyringState::Reading => KeyState::Unknown,
                KeyringState::Open => KeyState::Absent,
                KeyringState::Locked => KeyState::Locked,
                KeyringState::Unavailable => KeyState::Unavailable,
            };
            (state, None)
        }
    }
}

pub(crate) fn server_from_environment(provider: Provider) -> Option<String> {
    variable(match provider {
        Provider::Anthropic => "ANTHROPIC_BASE_URL",
        Provider::OpenRouter => "OPENROUTER_BASE_URL",
        Provider::OpenAi => "OPENAI_BASE_URL",
        Provider::Local => return None,
    })
}

fn server(provider: Provider, settings: &Settings) -> String {
    // A key from the environment goes only where the environment says, never to a server chosen in the window.
    let chosen = match provider {
        Provider::OpenAi => settings.server.clone().filter(|_| variable(provider.key_variable()).is_none()),
        Provider::Local => settings.local_server.clone(),
        Provider::Anthropic | Provider::OpenRouter => None,
    };
    let address = server_from_environment(provider).or(chosen).unwrap_or_else(|| default_server(provider).to_owned());
    Endpoint::new(provider, &address).map_or(address, |endpoint| endpoint.server().to_owned())
}

/// A key's name in the keyring item. Each Chat Completions server has its own, so none is sent another's key.
fn slot(provider: Provider, server: &str) -> String {
    match provider {
        Provider::Anthropic => "anthropic".to_owned(),
        Provider::OpenRouter => "openrouter".to_owned(),
        Provider::OpenAi | Provider::Local => server.to_owned(),
    }
}
