//! Connecting providers and choosing a model.

use std::sync::Arc;

use kalfa_model::{Endpoint, ModelInfo, SignIn};
use kalfa_protocol::{Failure, Keep, Limits, ModelOption, ModelRef, Money, Problem, Provider, Update};
use secrecy::{ExposeSecret, SecretString};
use tokio_util::sync::CancellationToken;

use super::Window;
use crate::log::Settings;
use crate::tool_servers::ToolSignIn;

pub(super) enum SigningIn {
    OpenRouter(Box<SignIn>),
    Tool(Box<ToolSignIn>),
}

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
        let (endpoint, models, log) = (self.endpoint_in_use(settings)?, &self.engine.models, &self.engine.log);
        let chosen = settings.model.clone().filter(|model| model.provider == endpoint.provider);
        let model = chosen.or_else(|| models.known_default(log, &endpoint))?;
        Some(models.known(log, settings, &endpoint, &model))
    }

    /// Asks the server for its models if none has been chosen, or the chosen one's price isn't known yet.
    pub(super) async fn learn_model(&self) -> Result<(), Failure> {
        let settings = self.engine.log.settings()?;
        if let Some(endpoint) = self.endpoint_in_use(&settings) {
            match self.model(&settings) {
                None => drop(self.engine.models.fetch(&self.engine.log, &endpoint).await?),
                Some(model) if model.rates(0).is_none() => {
                    drop(self.engine.models.options(&self.engine.log, &endpoint).await)
                }
                Some(_) => return Ok(()),
            }
            self.publish_state()?;
        }
        Ok(())
    }

    pub(super) async fn model_for_task(&self) -> Result<ModelRef, Failure> {
        if self.model(&self.engine.log.settings()?).is_none() {
            self.learn_model().await?;
        }
        let settings = self.engine.log.settings()?;
        if let Some(model) = self.model(&settings) {
            return Ok(model.model_ref());
        }
        // A provider that seems ready may have a malformed key or address, which is the better thing to report.
        let mut problem =
            Problem::NoKey { provider: settings.model.as_ref().map_or(Provider::Anthropic, |model| model.provider) };
        for provider in
            Provider::ALL.into_iter().filter(|provider| self.engine.keys.connection(*provider, &settings).ready)
        {
            problem = self.engine.keys.known_endpoint(provider, &settings).map(|_| Problem::NoModel)?;
        }
        Err(problem.into())
    }

    pub(super) fn set_model(&self, model: ModelRef) -> Result<(), Failure> {
        let id = Some(model.id.trim()).filter(|id| !id.is_empty()).ok_or(Problem::NoModel)?.to_owned();
        self.change_settings(|settings| settings.model = Some(ModelRef { id, ..model }))
    }

    pub(super) async fn list_models(&self, provider: Provider) -> Result<Vec<ModelOption>, Failure> {
        let endpoint = self.engine.keys.endpoint(provider, &self.engine.log.settings()?).await?;
        let options = self.engine.models.options(&self.engine.log, &endpoint).await?;
        self.publish_state().map(|()| options)
    }

    pub(super) fn set_price(&self, model: ModelRef, price: Option<(Money, Money)>) -> Result<(), Failure> {
        if price.is_some_and(|(input, output)| input.max(output) > Limits::LARGEST_AMOUNT) {
            return Err(Problem::BadAmount.into());
        }
        self.change_settings(|settings| {
            settings.prices.retain(|(other, _)| *other != model);
            settings.prices.extend(price.map(|price| (model, price)));
        })
    }

    pub(super) async fn begin_sign_in(&self) -> Result<String, Failure> {
        let server = self.engine.keys.connection(Provider::OpenRouter, &self.engine.log.settings()?).server;
        let sign_in = SignIn::begin(Endpoint::new(Provider::OpenRouter, &server)?).await?;
        let page = sign_in.page.to_string();
        self.replace_sign_in(Some(SigningIn::OpenRouter(Box::new(sign_in))));
        Ok(page)
    }

    /// A sign-in that is cancelled just ends.
    pub(super) async fn finish_sign_in(&self, keep: Keep) -> Result<(), Failure> {
        let (Some(SigningIn::OpenRouter(sign_in)), stop) = self.take_sign_in() else {
            return Err(Problem::SignInFailed.into());
        };
        let Some(key) = stop.run_until_cancelled(sign_in.finish(&self.engine.models.client)).await else {
            return Ok(());
        };
        let key = key?;
        match self.connect(Provider::OpenRouter, key.clone(), (None, None), keep).await {
            // The person has no copy of this key to try again with.
            Err(failure) if matches!(failure.problem, Problem::KeyringLocked | Problem::KeyringUnavailable) => {
                self.connect(Provider::OpenRouter, key, (None, None), Keep::UntilQuit).await?;
                self.engine.feed.send(Update::Trouble { failure });
                Ok(())
            }
            other => other,
        }
    }

    pub(super) async fn begin_tool_sign_in(&self, name: String) -> Result<String, Failure> {
        let sign_in = self.engine.begin_tool_sign_in(name).await?;
        let page = sign_in.page();
        self.replace_sign_in(Some(SigningIn::Tool(Box::new(sign_in))));
        Ok(page)
    }

    pub(super) async fn finish_tool_sign_in(self: &Arc<Self>) -> Result<(), Failure> {
        let (Some(SigningIn::Tool(sign_in)), stop) = self.take_sign_in() else {
            return Err(Problem::SignInFailed.into());
        };
        if stop.run_until_cancelled(self.engine.finish_tool_sign_in(&sign_in)).await.transpose()?.is_some() {
            self.check_tool_server(sign_in.name);
        }
        Ok(())
    }

    fn take_sign_in(&self) -> (Option<SigningIn>, CancellationToken) {
        let mut signing_in = self.signing_in.lock();
        (signing_in.0.take(), signing_in.1.clone())
    }

    pub(super) fn replace_sign_in(&self, next: Option<SigningIn>) {
        std::mem::replace(&mut *self.signing_in.lock(), (next, Default::default())).1.cancel();
    }

    pub(super) async fn connect(
        &self,
        provider: Provider,
        key: SecretString,
        (server, workspace): (Option<String>, Option<String>),
        keep: Keep,
    ) -> Result<(), Failure> {
        if provider == Provider::Local {
            return self.connect_local(server.as_deref().unwrap_or_default()).await;
        }
        let (engine, staying) = (&self.engine, self.model_of_another(provider)?);
        let current = engine.keys.connection(provider, &engine.log.settings()?);
        let typed = server.filter(|server| current.server_editable && !server.trim().is_empty());
        let mut endpoint =
            Endpoint::new(provider, typed.as_deref().unwrap_or(&current.server))?.in_workspace(workspace.as_deref())?;
        if !(endpoint.is_local() && key.expose_secret().trim().is_empty()) {
            endpoint = endpoint.with_key(&key)?;
        }
        engine.models.client.check_key(&endpoint).await?;
        if !endpoint.has_bundled_models() {
            engine.models.fetch(&engine.log, &endpoint).await?;
        }
        if let Some(key) = endpoint.key() {
            engine.keys.keep(&endpoint, key.clone(), keep).await?;
        }

        let server = endpoint.server();
        let default = engine.models.known_default(&engine.log, &endpoint);
        self.change_settings(|settings| {
            settings.keyless_servers.retain(|other| other != server);
            settings.keyless_servers.extend(endpoint.key().is_none().then(|| server.to_owned()));
            if provider == Provider::Anthropic {
                settings.workspace = workspace;
            }
            if current.server_editable {
                settings.server = Some(server.to_owned());
            }
            let still_offered =
                settings.model.take().filter(|model| model.provider == provider && server == current.server);
            settings.model = staying.or(still_offered).or(default);
        })
    }

    /// The model in use, if connecting this provider is to leave it alone.
    pub(super) fn model_of_another(&self, provider: Provider) -> Result<Option<ModelRef>, Failure> {
        Ok(self
            .model(&self.engine.log.settings()?)
            .map(|model| model.model_ref())
            .filter(|model| model.provider != provider))
    }

    pub(super) async fn disconnect(&self, provider: Provider) -> Result<(), Failure> {
        if provider == Provider::Local {
            return self.change_settings(|settings| settings.local_server = None);
        }
        let server = self.engine.keys.connection(provider, &self.engine.log.settings()?).server;
        self.engine.keys.forget(provider, &server).await?;
        self.change_settings(|settings| settings.keyless_servers.retain(|other| *other != server))
    }
}
