//! Joins the bundled table of models with what each server lists, and with the person's own prices.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use kalfa_model::{Client, Endpoint, ModelInfo, bundled_models};
use kalfa_protocol::{Failure, ModelOption, ModelRef, Preset};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use crate::log::{Log, Settings};
use crate::now;

/// A task starts without the list rather than wait longer for it.
const LIST_WAIT: Duration = Duration::from_secs(5);
/// In milliseconds. Prices change seldom, but a ceiling rests on them.
const LIST_LIFETIME: i64 = 60 * 60 * 1000;
/// What a server on this computer offers changes whenever its owner likes, and costs nothing to ask.
const LOCAL_LIST_LIFETIME: i64 = 1000;

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct List {
    fetched_at: i64,
    /// The list holds facts from the bundled table, which another version may have changed.
    version: String,
    pub models: Vec<ModelInfo>,
    /// This process fetched it.
    #[serde(skip)]
    is_own: bool,
}

#[derive(Default)]
pub(crate) struct Models {
    pub client: Client,
    lists: Mutex<HashMap<String, Arc<List>>>,
}

impl Models {
    pub async fn fetch(&self, log: &Log, endpoint: &Endpoint) -> Result<Arc<List>, Failure> {
        let models = self.client.list_models(endpoint).await?;
        let list = List { fetched_at: now(), version: env!("CARGO_PKG_VERSION").to_owned(), models, is_own: true };
        log.cache(&cache_name(endpoint), &list);
        let list = Arc::new(list);
        self.lists.lock().insert(cache_name(endpoint), list.clone());
        Ok(list)
    }

    /// The last list that came, however old.
    fn cached(&self, log: &Log, endpoint: &Endpoint) -> Arc<List> {
        let stored = |name: &String| log.cached(name).filter(|list: &List| list.version == env!("CARGO_PKG_VERSION"));
        self.lists
            .lock()
            .entry(cache_name(endpoint))
            .or_insert_with_key(|name| Arc::new(stored(name).unwrap_or_default()))
            .clone()
    }

    async fn current(&self, log: &Log, endpoint: &Endpoint) -> Result<Arc<List>, Failure> {
        let cached = self.cached(log, endpoint);
        let lifetime = if endpoint.is_local() { LOCAL_LIST_LIFETIME } else { LIST_LIFETIME };
        if (0..lifetime).contains(&(now() - cached.fetched_at)) && (cached.is_own || !endpoint.is_local()) {
            Ok(cached)
        } else {
            self.fetch(log, endpoint).await
        }
    }

    /// From what is at hand, without a request.
    pub fn known(&self, log: &Log, settings: &Settings, endpoint: &Endpoint, model: &ModelRef) -> ModelInfo {
        let listed = self.cached(log, endpoint).models.iter().find(|listed| listed.id == model.id).cloned();
        let mut info = listed.or_else(|| ModelInfo::bundled(model)).unwrap_or_else(|| ModelInfo::unlisted(model));
        info.is_local = endpoint.runs_models_here() && !info.runs_elsewhere;
        info.or_priced(settings.price(model))
    }

    pub async fn describe(&self, log: &Log, endpoint: &Endpoint, model: &ModelRef) -> ModelInfo {
        let settings = log.settings().unwrap_or_default();
        tokio::time::timeout(LIST_WAIT, self.current(log, endpoint)).await.ok();
        let known = self.known(log, &settings, endpoint, model);
        if known.is_local && known.context.is_none() {
            self.client.load_local(endpoint, &model.id).await;
            tokio::time::timeout(LIST_WAIT, self.fetch(log, endpoint)).await.ok();
        }
        self.known(log, &settings, endpoint, model)
    }

    /// Balanced where there is one, else the first that the server has listed.
    pub fn known_default(&self, log: &Log, endpoint: &Endpoint) -> Option<ModelRef> {
        let listed = &self.cached(log, endpoint).models;
        let mut offered = presets(endpoint).chain(listed);
        offered.find(|model| model.preset == Some(Preset::Balanced)).or(listed.first()).map(ModelInfo::model_ref)
    }

    /// The presets, then the rest. The last list, or else the bundled table, stands in for one that can't be had.
    pub async fn options(&self, log: &Log, endpoint: &Endpoint) -> Result<Vec<ModelOption>, Failure> {
        let listed: Vec<_> = match self.current(log, endpoint).await {
            Ok(list) => list.models.clone(),
            Err(failure) if endpoint.is_local() && !endpoint.has_bundled_models() => return Err(failure),
            Err(failure) => match self.cached(log, endpoint).models.clone() {
                last if !last.is_empty() => last,
                _ if endpoint.has_bundled_models() => bundled_models(endpoint.provider).cloned().collect(),
                _ => return Err(failure),
            },
        };
        let settings = log.settings()?;
        let first = presets(endpoint).map(|preset| self.known(log, &settings, endpoint, &preset.model_ref()));
        let others = listed.into_iter().filter(|model| !presets(endpoint).any(|preset| preset.id == model.id));
        let others = others
            .map(|model| (settings.price(&model.model_ref()), model))
            .map(|(price, model)| model.or_priced(price));
        Ok(first.chain(others).map(|model| model.option()).collect())
    }
}

fn cache_name(endpoint: &Endpoint) -> String {
    format!("models of {:?} at {}", endpoint.provider, endpoint.server())
}

fn presets(endpoint: &Endpoint) -> impl Iterator<Item = &ModelInfo> {
    bundled_models(endpoint.provider)
        .filter(|model| model.preset.is_some() && endpoint.has_bundled_models())
        .map(|model| model as _)
}
