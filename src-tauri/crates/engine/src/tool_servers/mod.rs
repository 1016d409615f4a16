//! The person's own tool servers. A connection opens on first use.

mod stored;

use std::collections::HashMap;
use std::sync::Arc;

use kalfa_mcp::{CallError, Connection, Output};
use kalfa_protocol::{Failure, Problem, ServerState, ToolServer};
use parking_lot::Mutex;
use serde_json::{Map, Value};
use tokio::sync::watch;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;

use crate::Engine;
use crate::keys::Vault;

pub(crate) struct ToolServers {
    vault: Vault,
    slots: Mutex<HashMap<String, Arc<Slot>>>,
    /// By their names, so that a removal can be undone until Kalfa quits.
    removed: Mutex<HashMap<String, stored::Stored>>,
    pub changed: watch::Sender<()>,
}

#[derive(Default)]
struct Slot {
    /// Held while the server starts.
    opening: tokio::sync::Mutex<()>,
    connection: Mutex<Option<Arc<Connection>>>,
    failure: Mutex<Option<Failure>>,
}

impl Default for ToolServers {
    fn default() -> Self {
        Self {
            vault: Vault::named("tool servers"),
            slots: Mutex::default(),
            removed: Mutex::default(),
            changed: watch::Sender::new(()),
        }
    }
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
    pub fn state(&self, name: &str) -> ServerState {
        let Some(slot) = self.slots.lock().get(name).cloned() else { return ServerState::Resting };
        match slot.failure.lock().clone() {
            _ if slot.opening.try_lock().is_err() => ServerState::Starting,
            Some(failure) => ServerState::Failed { failure },
            None => slot.open_connection().map_or(ServerState::Resting, |_| ServerState::Connected),
        }
    }

    /// Its program ends once no call uses it. The next use starts it anew.
    pub fn close(&self, name: &str, cause: Option<&str>) {
        let failure = Mutex::new(cause.map(|cause| down(name).because(cause)));
        self.slots.lock().insert(name.to_owned(), Arc::new(Slot { failure, ..Slot::default() }));
        self.changed.send_replace(());
    }
}

fn down(name: &str) -> Problem {
    Problem::ToolServerDown { name: name.to_owned() }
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
            let silence = |_| ToolError::Lost(format!("it gave no answer in {} seconds", patience.as_secs()));
            timeout(patience, connection.call(tool, arguments)).await.map_err(silence)?.map_err(|error| match error {
                CallError::Refused(reason) => ToolError::Refused(reason),
                CallError::Lost(cause) => ToolError::Lost(cause),
            })
        };
        let called = stop.run_until_cancelled(calling).await.unwrap_or(Err(ToolError::Stopped));
        match &called {
            Err(ToolError::Lost(cause)) => self.tool_servers.close(server, Some(cause)),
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
        let opened = timeout(patience, Connection::open(launch, &home, &path)).await;
        let opened = opened.unwrap_or_else(|_| Err(format!("it gave no answer in {} seconds", patience.as_secs())));
        opened.map(Arc::new).map_err(|cause| down(name).because(cause))
    }
}
