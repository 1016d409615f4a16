//! What is kept of each server. How it is started is in the keyring, unless that holds no secret.

use kalfa_mcp::Launch;
use kalfa_protocol::{Failure, Problem, ToolServer};
use secrecy::{ExposeSecret, SecretString};
use serde_json::json;

use super::down;
use crate::Engine;
use crate::keys::UNLOCK_WAIT;

#[derive(Clone)]
pub(super) struct Stored {
    server: ToolServer,
    launch: Launch,
    without_keyring: bool,
}

impl Stored {
    /// It has none of the permissions of a server that it replaces.
    fn new(name: &str, launch: Launch, without_keyring: bool) -> Result<Self, Problem> {
        if without_keyring && launch.has_secrets() {
            return Err(Problem::KeyringUnavailable);
        }
        let server = ToolServer { name: name.to_owned(), place: launch.place(), tools: Vec::new(), always: Vec::new() };
        Ok(Self { server, launch, without_keyring })
    }
}

impl Engine {
    /// Returns their names.
    pub(crate) async fn add_tool_servers(
        &self,
        definition: &str,
        without_keyring: bool,
        only_new: bool,
    ) -> Result<Vec<String>, Failure> {
        let servers = kalfa_mcp::parse(definition).map_err(|fault| Problem::BadToolServer.because(fault))?;
        let names: Vec<_> = servers.iter().map(|(name, _)| name.clone()).collect();
        if let Some(used) =
            self.log.settings()?.tool_servers.into_iter().find(|own| only_new && names.contains(&own.name))
        {
            return Err(Problem::ToolServerExists { name: used.name }.into());
        }
        let all = servers.into_iter().map(|(name, launch)| Stored::new(&name, launch, without_keyring));
        for stored in all.collect::<Result<Vec<_>, _>>()? {
            self.store_tool_server(stored).await?;
        }
        Ok(names)
    }

    pub(crate) async fn edit_tool_server(
        &self,
        name: &str,
        target: Option<SecretString>,
        secrets: Vec<(String, SecretString)>,
    ) -> Result<(), Failure> {
        let old = self.stored_tool_server(name).await?;
        let secrets = secrets.iter().map(|(name, value)| (name.as_str(), value.expose_secret()));
        let launch = old.launch.edited(target.as_ref().map(ExposeSecret::expose_secret), secrets);
        let launch = launch.map_err(|fault| Problem::BadToolServer.because(fault))?;
        let without_keyring = old.without_keyring && !launch.has_secrets();
        self.store_tool_server(Stored::new(name, launch, without_keyring)?).await
    }

    pub(crate) async fn remove_tool_server(&self, name: &str) -> Result<(), Failure> {
        let (stored, tokens) = (self.stored_tool_server(name).await.ok(), self.sign_out_of_tool(name).await?);
        if !self.log.settings()?.plain_launches.contains_key(name) {
            // Without any keyring there is nothing to forget, and the server must still be removable.
            let forgotten = self.tool_servers.vault.save(name, None).await;
            forgotten.err().filter(|failure| failure.problem == Problem::KeyringLocked).map_or(Ok(()), Err)?;
        }
        self.log.change_settings(|settings| {
            settings.tool_servers.retain(|server| server.name != name);
            settings.plain_launches.remove(name);
        })?;
        self.tool_servers.removed.lock().extend(stored.map(|stored| (name.to_owned(), (stored, tokens))));
        self.tool_servers.close(name, None);
        Ok(())
    }

    pub(crate) async fn restore_tool_server(&self, name: &str) -> Result<(), Failure> {
        let removed = self.tool_servers.removed.lock().get(name).cloned();
        let (stored, tokens) = removed.ok_or_else(|| missing(name))?;
        self.store_tool_server(stored).await?;
        self.put_tokens_back(name, &tokens).await
    }

    pub(super) async fn stored_launch(&self, name: &str) -> Result<Launch, Failure> {
        let vault = &self.tool_servers.vault;
        let stored = match self.log.settings()?.plain_launches.remove(name) {
            Some(plain) => Some(plain.into()),
            None => vault.read(UNLOCK_WAIT).await.map(|()| vault.key(name))?,
        };
        stored.and_then(|stored| serde_json::from_str(stored.expose_secret()).ok()).ok_or_else(|| missing(name))
    }

    async fn stored_tool_server(&self, name: &str) -> Result<Stored, Failure> {
        let (launch, settings) = (self.stored_launch(name).await?, self.log.settings()?);
        let server =
            settings.tool_servers.into_iter().find(|server| server.name == name).ok_or_else(|| missing(name))?;
        Ok(Stored { server, launch, without_keyring: settings.plain_launches.contains_key(name) })
    }

    async fn store_tool_server(&self, Stored { server, launch, without_keyring }: Stored) -> Result<(), Failure> {
        let (name, text) = (server.name.clone(), json!(launch).to_string());
        // Its tokens were meant for its old address.
        let is_signed_in = self.log.settings()?.signed_in.contains(&name);
        if is_signed_in && !self.stored_launch(&name).await.is_ok_and(|old| old.has_same_address(&launch)) {
            self.sign_out_of_tool(&name).await?;
        }
        if !without_keyring {
            self.tool_servers.vault.save(&name, Some(text.clone().into())).await?;
        }
        self.log.change_settings(|settings| {
            match settings.tool_servers.iter_mut().find(|own| own.name == name) {
                Some(old) => *old = server,
                None => settings.tool_servers.push(server),
            }
            settings.plain_launches.remove(&name);
            settings.plain_launches.extend(without_keyring.then(|| (name.clone(), text)));
        })?;
        self.tool_servers.removed.lock().remove(&name);
        self.tool_servers.close(&name, None);
        Ok(())
    }
}

fn missing(name: &str) -> Failure {
    down(name).because("its settings are not in the keyring; add it again")
}
