//! Connecting providers and choosing a model.

use kalfa_model::{Endpoint, ModelInfo};
use kalfa_protocol::{Failure, Keep, ModelOption, ModelRef, Problem, Provider};
use secrecy::{ExposeSecret, SecretString};

use super::Window;
use crate::log::Settings;

impl Window {
    /// With a key in the environment, or a keyless server, the keyring and its prompt are left alone.
    pub(super) fn needs_keyring(&self, settings: &Settings) -> bool {
        self.endpoint_in_use(settings).is_none()
    }

    /// That of the chosen model while it is ready, else the first that is.
    fn endpoint_in_use(&self, settings: &Settings) -> Option<Endpoint> {
        let keys = &self.engine.keys;
        let mut providers = settings.model.iter().map(|model| model.provider).chain(Provider::ALL);
        keys.known_endpoint(providers.find(|provider| keys.connection(*provider, settings).ready)?, settings).ok()
    }

    pub(super) fn model(&self, settings: &Settings) -> Option<ModelInfo> {
        let (endpoint, models) = (self.endpoint_in_use(settings)?, &self.engine.models);
        let chosen = settings.model.clone().filter(|model| model.provider == endpoint.provider);
        let model = chosen.or_else(|| models.known_default(&endpoint))?;
        Some(models.known(&endpoint, &model).unwrap_or_else(|| ModelInfo::unlisted(&model)))
    }

    /// Asks a server that the bundled table doesn't cover for its models, if none has been chosen.
    pub(super) async fn learn_model(&self) -> Result<(), Failure> {
        let settings = self.engine.log.settings()?;
        if let Some(endpoint) = self.endpoint_in_use(&settings).filter(|_| self.model(&settings).is_none()) {
            self.engine.models.fetch(&endpoint).await?;
            self.publish_state()?;
        }
        Ok(())
    }

    pub(super) async fn model_for_task(&self) -> Result<ModelRef, Failure> {
        self.learn_model().await?;
        let settings = self.engine.log.settings()?;
        if let Some(model) = self.model(&settings) {
            return Ok(model.model_ref());
        }
        // A provider that seems ready may have a malformed key or address, which is the better thing to report.
        for provider in
            Provider::ALL.into_iter().filter(|provider| self.engine.keys.connection(*provider, &settings).ready)
        {
            self.engine.keys.known_endpoint(provider, &settings)?;
        }
        Err(Problem::NoModel.into())
    }

    pub(super) fn set_model(&self, model: ModelRef) -> Result<(), Failure> {
        let id = Some(model.id.trim()).filter(|id| !id.is_empty()).ok_or(Problem::NoModel)?.to_owned();
        self.change_settings(|settings| settings.model = Some(ModelRef { id, ..model }))
    }

    pub(super) async fn list_models(&self, provider: Provider) -> Result<Vec<ModelOption>, Failure> {
        let endpoint = self.engine.keys.endpoint(provider, &self.engine.log.settings()?).await?;
        self.engine.models.options(&endpoint).await
    }

    pub(super) async fn connect(
        &self,
        provider: Provider,
        key: SecretString,
        server: Option<String>,
        keep: Keep,
    ) -> Result<(), Failure> {
        let engine = &self.engine;
        let current = engine.keys.connection(provider, &engine.log.settings()?);
        let typed = server.filter(|server| current.server_editable && !server.trim().is_empty());
        let mut endpoint = Endpoint::new(provider, typed.as_deref().unwrap_or(&current.server))?;
        if !(endpoint.is_local() && key.expose_secret().trim().is_empty()) {
            endpoint = endpoint.with_key(&key)?;
        }
        engine.models.client.check_key(&endpoint).await?;
        if !endpoint.has_bundled_models() {
            engine.models.fetch(&endpoint).await?;
        }
        if let Some(key) = endpoint.key() {
            engine.keys.keep(&endpoint, key.clone(), keep).await?;
        }

        let server = endpoint.server();
        self.change_settings(|settings| {
            settings.keyless_servers.retain(|other| other != server);
            settings.keyless_servers.extend(endpoint.key().is_none().then(|| server.to_owned()));
            if current.server_editable {
                settings.server = Some(server.to_owned());
            }
            let still_offered =
                settings.model.take().filter(|model| model.provider == provider && server == current.server);
            settings.model = still_offered.or_else(|| engine.models.known_default(&endpoint));
        })
    }

    pub(super) async fn disconnect(&self, provider: Provider) -> Result<(), Failure> {
        let server = self.engine.keys.connection(provider, &self.engine.log.settings()?).server;
        self.engine.keys.forget(provider, &server).await?;
        self.change_settings(|settings| settings.keyless_servers.retain(|other| *other != server))
    }
}
