//! "On this computer": finding a model server on loopback, and connecting it.

use std::time::Duration;

use kalfa_model::{Endpoint, ModelInfo};
use kalfa_protocol::{Failure, LocalServer, Problem, Provider, Response};
use tokio::task::JoinSet;

use super::Window;

/// Those of Ollama, LM Studio and llama.cpp.
const USUAL_PORTS: [u16; 3] = [11434, 1234, 8080];
const MOST_PORTS: usize = 20;
/// Something else may listen there, and never answer.
const PATIENCE: Duration = Duration::from_secs(5);

impl Window {
    pub(super) async fn find_local(&self, ports: Option<Vec<u16>>) -> Result<Response, Failure> {
        if let Some(ports) = ports {
            self.engine
                .log
                .change_settings(|settings| settings.local_ports = Some(ports).filter(|ports| !ports.is_empty()))?;
        }
        let named = self.engine.config.local_ports.clone();
        let mut ports = self.engine.log.settings()?.local_ports.or(named).unwrap_or(USUAL_PORTS.to_vec());
        ports.truncate(MOST_PORTS);

        let mut searches = JoinSet::new();
        for port in &ports {
            let (engine, endpoint) =
                (self.engine.clone(), Endpoint::new(Provider::Local, &format!("http://127.0.0.1:{port}/v1"))?);
            searches.spawn(tokio::time::timeout(PATIENCE, async move {
                let client = &engine.models.client;
                let models = client.list_models(&endpoint).await.ok()?.iter().map(ModelInfo::option).collect();
                let program = client.local_program_name(&endpoint).await.map(str::to_owned);
                Some(LocalServer { server: endpoint.server().to_owned(), program, models })
            }));
        }
        let mut servers: Vec<_> = searches.join_all().await.into_iter().flatten().flatten().collect();
        servers.sort_by(|a, b| a.server.cmp(&b.server));
        servers.dedup();
        Ok(Response::FindLocal { ports, servers })
    }

    pub(super) async fn connect_local(&self, server: &str) -> Result<(), Failure> {
        let (endpoint, engine) = (Endpoint::new(Provider::Local, server)?, &self.engine);
        if !endpoint.is_local() {
            return Err(Problem::BadServer { address: server.to_owned() }.because("it is not on this computer"));
        }
        let model =
            engine.models.fetch(&engine.log, &endpoint).await?.models.first().ok_or(Problem::NoModel)?.model_ref();
        let model = self.model_of_another(Provider::Local)?.unwrap_or(model);
        self.change_settings(|settings| {
            (settings.local_server, settings.model) = (Some(endpoint.server().to_owned()), Some(model))
        })
    }
}
