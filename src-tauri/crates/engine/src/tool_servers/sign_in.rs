//! Signing in to a remote server through the browser. Its tokens live in the keyring, an item each.

use std::sync::Arc;

use async_trait::async_trait;
use kalfa_mcp::{Keeper, SignIn};
use kalfa_model::Callback;
use kalfa_protocol::{Failure, Problem};
use secrecy::{ExposeSecret, SecretString};
use tokio::time::timeout;

use crate::home::Home;
use crate::keys::item;
use crate::log::Lease;
use crate::{Engine, blocking};

/// One that waits for the browser.
pub(crate) struct ToolSignIn {
    pub name: String,
    callback: Callback,
    session: SignIn,
}

/// A sign-in that was taken out of the keyring, part by part.
pub(super) type Tokens = Vec<(&'static str, SecretString)>;

struct Keyring {
    home: Home,
    server: String,
}

fn item_name(server: &str, part: &str) -> String {
    format!("{part} of {server}")
}

#[async_trait]
impl Keeper for Keyring {
    async fn read(&self, part: &str) -> Result<Option<String>, String> {
        item::read(item_name(&self.server, part)).await.map_err(|failure| failure.to_string())
    }

    async fn write(&self, part: &str, content: Option<String>) -> Result<(), String> {
        item::write(item_name(&self.server, part), content).await.map_err(|failure| failure.to_string())
    }

    async fn lock(&self) -> Result<Box<dyn Send>, String> {
        let home = self.home.clone();
        let lease = blocking(move || Lease::wait(&home, "tokens")).await;
        Ok(Box::new(lease.map_err(|failure| failure.to_string())?))
    }
}

impl ToolSignIn {
    pub fn page(&self) -> String {
        self.session.page.clone()
    }
}

impl Engine {
    pub(super) fn keeper(&self, name: &str) -> Arc<dyn Keeper> {
        Arc::new(Keyring { home: self.home.clone(), server: name.to_owned() })
    }

    pub(crate) async fn begin_tool_sign_in(&self, name: String) -> Result<ToolSignIn, Failure> {
        // Nobody should sign in for tokens that can't be kept.
        item::read(item_name(&name, SignIn::PARTS[0])).await?;
        let launch = self.stored_launch(&name).await?;
        let callback = Callback::listen("127.0.0.1", "callback").await.map_err(|error| failed(&name).because(error))?;
        let begun = timeout(self.config.tool_patience, SignIn::begin(&launch, self.keeper(&name), &callback.url)).await;
        let session = begun.unwrap_or(Err("no answer came".into())).map_err(|cause| failed(&name).because(cause))?;
        Ok(ToolSignIn { name, callback, session })
    }

    pub(crate) async fn finish_tool_sign_in(
        &self,
        ToolSignIn { name, callback, session }: &ToolSignIn,
    ) -> Result<(), Failure> {
        let visit = callback.visit().await.map_err(|failure| Failure { problem: failed(name), ..failure })?;
        session.finish(&visit).await.map_err(|cause| failed(name).because(cause))?;
        self.note_sign_in(name, true)
    }

    /// Gives what it removes.
    pub(crate) async fn sign_out_of_tool(&self, name: &str) -> Result<Tokens, Failure> {
        let mut tokens = Tokens::new();
        if self.log.settings()?.signed_in.iter().any(|other| other == name) {
            for part in SignIn::PARTS {
                tokens.extend(item::read(item_name(name, part)).await?.map(|content| (part, content.into())));
                item::write(item_name(name, part), None).await?;
            }
            self.note_sign_in(name, false)?;
        }
        Ok(tokens)
    }

    pub(super) async fn put_tokens_back(&self, name: &str, tokens: &Tokens) -> Result<(), Failure> {
        for (part, content) in tokens {
            item::write(item_name(name, part), Some(content.expose_secret().to_owned())).await?;
        }
        self.note_sign_in(name, !tokens.is_empty())
    }

    fn note_sign_in(&self, name: &str, is_signed_in: bool) -> Result<(), Failure> {
        self.log.change_settings(|settings| {
            settings.signed_in.retain(|other| other != name);
            settings.signed_in.extend(is_signed_in.then(|| name.to_owned()));
        })?;
        self.tool_servers.close(name, None);
        Ok(())
    }
}

fn failed(name: &str) -> Problem {
    Problem::ToolSignInFailed { name: name.to_owned() }
}
