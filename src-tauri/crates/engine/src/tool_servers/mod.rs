//! The person's own tool servers. A connection opens on first use.

mod sign_in;
mod stored;

use std::collections::HashMap;
use std::sync::Arc;

use kalfa_mcp::{CallError, Connection, OpenError, Output};
use kalfa_protocol::{Failure, Problem, ServerState, ToolServer};
use parking_lot::Mutex;
use serde_json::{Map, Value};
use tokio::sync::watch;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;

pub(crate) use self::sign_in::ToolSignIn;
use crate::Engine;
use crate::keys::Vault;

pub(crate) struct ToolServers {
    vault: Vault,
    slots: Mutex<HashMap<String, Arc<Slot>>>,
    /// By their names, so that a removal can be undone until Kalfa quits.
    removed: Mutex<HashMap<String, (stored::Stored, sign_in::Tokens)>>,
    pub changed: watch::Sender<()>,
}

#[derive(Default)]
struct Slot {
    /// Held while the server starts.
    opening: tokio::sync::Mutex<()>,
    connection: Mutex<Option<Arc<Connection>>>,
    failure: Mutex<Option<Failure>>,
}

/// Why a call to one of the person's tools gave no output.
pub(crate) enum ToolError {
    NotStarted(Failure),
    Refused(String),
    /// It may have done part of its work.
    Lost(String),
    Stopped,
}

impl Slot {
    fn open_connection(&self) -> Option<Arc<Connection>> {
        self.connection.lock().clone().filter(|connection| !connection.is_closed())
    }
}

impl ToolServers {
    pub fn new(changed: watch::Sender<()>) -> Self {
        Self { vault: Vault::named("tool servers"), slots: Mutex::default(), removed: Mutex::default(), changed }
    }

    pub fn state(&self, name: &str) -> ServerState {
        let Some(slot) = self.slots.lock().get(name).cloned() else { return ServerState::Resting };
        match slot.failure.lock().clone() {
            _ if slot.opening.try_lock().is_err() => ServerState::Starting,
            Some(failure) => ServerState::Failed { failure },
            None => slot.open_connection().map_or(ServerState::Resting, |_| ServerState::Connected),
        }
    }

    /// Its program ends once no call uses it. The next use starts it anew.
    pub fn close(&self, name: &str, failure: Option<Failure>) {
        let failure = Mutex::new(failure);
        self.slots.lock().insert(name.to_owned(), Arc::new(Slot { failure, ..Slot::default() }));
        self.changed.send_replace(());
    }
}

fn down(name: &str) -> Problem {
    Problem::ToolServerDown { name: name.to_owned() }
}

fn signed_out(name: &str) -> Failure {
    Problem::ToolSignIn { name: name.to_owned() }.into()
}

impl Engine {
    pub(crate) fn change_tool_server(&self, name: &str, change: impl FnOnce(&mut ToolServer)) -> Result<(), Failure> {
        self.log.change_settings(|settings| {
            settings.tool_servers.iter_mut().find(|server| server.name == name).map(change);
        })?;
        self.tool_servers.changed.send_replace(());
        Ok(())
    }

    pub(crate) async fn connect_tool_server(&self, name: &str) -> Result<Arc<Connection>, Failure> {
        let slot = self.tool_servers.slots.lock().entry(name.to_owned()).or_default().clone();
        let turn = slot.opening.lock().await;
        if let Some(connection) = slot.open_connection() {
            return Ok(connection);
        }
        self.tool_servers.changed.send_replace(());
        let opened = self.open_tool_server(name).await;
        (*slot.connection.lock(), *slot.failure.lock()) = (opened.clone().ok(), opened.clone().err());
        drop(turn);
        let is_current = self.tool_servers.slots.lock().get(name).is_some_and(|current| Arc::ptr_eq(current, &slot));
        let tools = opened.iter().find(|_| is_current).map(|connection| connection.tools.clone());
        self.change_tool_server(name, |server| server.tools = tools.unwrap_or_else(|| server.tools.clone()))?;
        opened
    }

    /// A server that is stopped or lost is ended, and its next call starts it again.
    pub(crate) async fn call_tool(
        &self,
        (server, tool): (&str, &str),
        arguments: Map<String, Value>,
        stop: &CancellationToken,
    ) -> Result<Output, ToolError> {
        let patience = self.config.tool_patience;
        let calling = async {
            let connection = self.connect_tool_server(server).await.map_err(ToolError::NotStarted)?;
            let called = tokio::select! {
                called = connection.call(tool, arguments) => called,
                () = connection.silence(patience) => Err(CallError::Lost(format!("it gave no answer in {} seconds", patience.as_secs()))),
            };
            called.map_err(|error| match error {
                CallError::Refused(reason) => ToolError::Refused(reason),
                CallError::Lost(cause) => ToolError::Lost(cause),
                CallError::NeedsSignIn => {
                    self.tool_servers.close(server, Some(signed_out(server)));
                    ToolError::NotStarted(signed_out(server))
                }
            })
        };
        let called = stop.run_until_cancelled(calling).await.unwrap_or(Err(ToolError::Stopped));
        match &called {
            Err(ToolError::Lost(cause)) => self.tool_servers.close(server, Some(down(server).because(cause))),
            Err(ToolError::Stopped) => self.tool_servers.close(server, None),
            Ok(_) | Err(ToolError::NotStarted(_) | ToolError::Refused(_)) => {}
        }
        called
    }

    /// Ends every server's program.
    pub fn close_tool_servers(&self) {
        self.tool_servers.slots.lock().clear();
    }

    async fn open_tool_server(&self, name: &str) -> Result<Arc<Connection>, Failure> {
        let launch = self.stored_launch(name).await?;
        let (home, path) = (self.home.tool_servers()?, self.toolchains().await.path());
        let patience = self.config.tool_patience;
        let keeper = self.log.settings()?.signed_in.iter().any(|other| other == name).then(|| self.keeper(name));
        match timeout(patience, Connection::open_signed_in(launch, &home, &path, keeper)).await {
            Ok(Ok(connection)) => Ok(Arc::new(connection)),
            Ok(Err(OpenError::NeedsSignIn)) => Err(signed_out(name)),
            Ok(Err(OpenError::Failed(cause))) => Err(down(name).because(cause)),
            Err(_) => Err(down(name).because(format!("it gave no answer in {} seconds", patience.as_secs()))),
        }
    }
}
