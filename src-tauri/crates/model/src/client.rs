use std::sync::OnceLock;
use std::time::Duration;

use kalfa_protocol::{Failure, Problem, Provider};
use reqwest::header::CONTENT_TYPE;
use reqwest::{Method, RequestBuilder, Response, redirect};
use secrecy::ExposeSecret;
use serde_json::Value;

use crate::listing::listed_model;
use crate::{Endpoint, ModelError, ModelInfo, anthropic};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(15);
const LOOKUP_TIMEOUT: Duration = Duration::from_secs(20);
/// Long enough for a local server to load a model.
const POST_TIMEOUT: Duration = Duration::from_secs(120);
const MOST_PAGES: usize = 50;
const LONGEST_BODY: usize = 32 << 20;

/// Kalfa's one HTTP client. It trusts the system's certificates and uses its proxy, except for loopback.
#[derive(Default)]
pub struct Client {
    // reqwest can't exempt a host from the system's proxy, so loopback has a pool of its own.
    remote: OnceLock<reqwest::Result<reqwest::Client>>,
    loopback: OnceLock<reqwest::Result<reqwest::Client>>,
}

impl Client {
    /// The models that can call tools, as the provider lists them now.
    pub async fn list_models(&self, endpoint: &Endpoint) -> Result<Vec<ModelInfo>, Failure> {
        let (mut models, mut after) = (Vec::new(), None::<String>);
        for _ in 0..MOST_PAGES {
            let mut url = endpoint.url("models");
            if endpoint.provider == Provider::Anthropic {
                url.query_pairs_mut().append_pair("limit", "1000");
            }
            if let Some(id) = &after {
                url.query_pairs_mut().append_pair("after_id", id);
            }
            let page = self.get(endpoint, url).await?;
            let not_a_list =
                || Problem::BadServer { address: endpoint.server().to_owned() }.because("it has no list of models");
            // Ollama's list, when it has no models.
            if page.get("data") == Some(&Value::Null) {
                break;
            }
            let entries = page["data"].as_array().or(page.as_array()).ok_or_else(not_a_list)?;
            models.extend(entries.iter().filter_map(|entry| listed_model(endpoint.provider, entry)));
            after = page["last_id"]
                .as_str()
                .filter(|id| page["has_more"] == true && after.as_deref() != Some(id))
                .map(str::to_owned);
            if after.is_none() {
                break;
            }
        }
        if endpoint.runs_models_here() {
            self.read_local_facts(endpoint, &mut models).await;
        }
        Ok(models)
    }

    /// Asks the provider whether it takes the key. That costs nothing.
    pub async fn check_key(&self, endpoint: &Endpoint) -> Result<(), Failure> {
        // OpenRouter shows its models to anyone.
        let route = if endpoint.provider == Provider::OpenRouter { "key" } else { "models" };
        self.get(endpoint, endpoint.url(route)).await.map(drop)
    }

    pub(crate) async fn get(&self, endpoint: &Endpoint, url: url::Url) -> Result<Value, Failure> {
        look_up(endpoint, self.request(endpoint, Method::GET, url)?.timeout(LOOKUP_TIMEOUT)).await
    }

    pub(crate) async fn post(&self, endpoint: &Endpoint, url: url::Url, body: Value) -> Result<Value, Failure> {
        let request = self.request(endpoint, Method::POST, url)?.header(CONTENT_TYPE, "application/json");
        look_up(endpoint, request.body(body.to_string()).timeout(POST_TIMEOUT)).await
    }

    pub(crate) fn request(
        &self,
        endpoint: &Endpoint,
        method: Method,
        url: url::Url,
    ) -> Result<RequestBuilder, Failure> {
        let local = endpoint.is_local();
        let pool = if local { &self.loopback } else { &self.remote }.get_or_init(|| {
            let builder = reqwest::Client::builder()
                .user_agent(concat!("Kalfa/", env!("CARGO_PKG_VERSION")))
                .connect_timeout(CONNECT_TIMEOUT)
                // A redirect would take the conversation to a host that the person didn't choose.
                .redirect(redirect::Policy::none());
            if local { builder.no_proxy() } else { builder }.build()
        });
        let pool = pool.as_ref().map_err(|error| Problem::Offline { host: endpoint.host(), local }.because(error))?;

        let mut request = pool.request(method, url);
        if let Some(key) = &endpoint.key {
            request = request.bearer_auth(key.expose_secret());
        }
        if let Some(workspace) = &endpoint.workspace {
            request = request.header("anthropic-workspace-id", workspace);
        }
        Ok(match endpoint.provider {
            Provider::Anthropic => request.header("anthropic-version", anthropic::VERSION),
            Provider::OpenRouter => request.header("x-openrouter-title", "Kalfa"),
            Provider::OpenAi | Provider::Local => request,
        })
    }
}

async fn look_up(endpoint: &Endpoint, request: RequestBuilder) -> Result<Value, Failure> {
    let mut response = request.send().await.map_err(|error| ModelError::from_network(endpoint, error).failure)?;
    let body = read_body(&mut response).await;
    let parsed = serde_json::from_str::<Value>(&body).ok().filter(|value| value["error"].is_null());
    parsed.filter(|_| response.status().is_success()).ok_or_else(|| {
        ModelError::from_body(endpoint, "", response.status().as_u16(), response.headers(), &body).failure
    })
}

/// As much of the body as arrives, up to a bound.
pub(crate) async fn read_body(response: &mut Response) -> String {
    let mut body = Vec::new();
    while body.len() < LONGEST_BODY
        && let Ok(Some(chunk)) = response.chunk().await
    {
        body.extend_from_slice(&chunk);
    }
    String::from_utf8_lossy(&body).into_owned()
}
