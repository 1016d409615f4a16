//! Joins the bundled table of models with what each server lists.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use kalfa_model::{Client, Endpoint, ModelInfo, bundled_models};
use kalfa_protocol::{Failure, ModelOption, ModelRef, Preset, Provider};
use parking_lot::Mutex;

/// A task starts without the list rather than wait longer for it.
const LIST_WAIT: Duration = Duration::from_secs(5);

type List = Arc<[ModelInfo]>;

#[derive(Default)]
pub(crate) struct Models {
    pub client: Client,
    lists: Mutex<HashMap<(Provider, String), List>>,
}

impl Models {
    pub async fn fetch(&self, endpoint: &Endpoint) -> Result<List, Failure> {
        let list = List::from(self.client.list_models(endpoint).await?);
        self.lists.lock().insert((endpoint.provider, endpoint.server().to_owned()), list.clone());
        Ok(list)
    }

    fn fetched(&self, endpoint: &Endpoint) -> List {
        self.lists.lock().get(&(endpoint.provider, endpoint.server().to_owned())).cloned().unwrap_or_default()
    }

    /// From what is at hand, without a request.
    pub fn known(&self, endpoint: &Endpoint, model: &ModelRef) -> Option<ModelInfo> {
        self.fetched(endpoint)
            .iter()
            .find(|listed| listed.id == model.id)
            .cloned()
            .or_else(|| ModelInfo::bundled(model))
    }

    pub async fn describe(&self, endpoint: &Endpoint, model: &ModelRef) -> ModelInfo {
        if self.known(endpoint, model).is_none() {
            tokio::time::timeout(LIST_WAIT, self.fetch(endpoint)).await.ok();
        }
        self.known(endpoint, model).unwrap_or_else(|| ModelInfo::unlisted(model))
    }

    /// Balanced where there is one, else the first that the server has listed.
    pub fn known_default(&self, endpoint: &Endpoint) -> Option<ModelRef> {
        let listed = self.fetched(endpoint);
        let mut offered = presets(endpoint).chain(listed.iter());
        offered.find(|model| model.preset == Some(Preset::Balanced)).or(listed.first()).map(ModelInfo::model_ref)
    }

    /// The presets, then the rest. The bundled table stands in for a list that can't be had.
    pub async fn options(&self, endpoint: &Endpoint) -> Result<Vec<ModelOption>, Failure> {
        let listed = match self.fetch(endpoint).await {
            Err(_) if endpoint.has_bundled_models() => bundled_models(endpoint.provider).cloned().collect(),
            other => other?,
        };
        let others = listed.iter().filter(|model| !presets(endpoint).any(|preset| preset.id == model.id));
        Ok(presets(endpoint).chain(others).map(ModelInfo::option).collect())
    }
}

fn presets(endpoint: &Endpoint) -> impl Iterator<Item = &ModelInfo> {
    bundled_models(endpoint.provider)
        .filter(|model| model.preset.is_some() && endpoint.has_bundled_models())
        .map(|model| model as _)
}
