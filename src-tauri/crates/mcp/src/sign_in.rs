//! Signing in to a remote server with OAuth. The SDK finds the service, registers Kalfa there and refreshes tokens.

use std::sync::Arc;

use async_trait::async_trait;
use parking_lot::Mutex;
use rmcp::transport::auth::{
    AuthError, AuthorizationManager, AuthorizationRequest, AuthorizationSession, CredentialRefreshGuard,
    CredentialStore, OAuthClientConfig, StoredCredentials,
};
use serde_json::{Value, json};
use url::Url;

use crate::connection::{Fault, http_client, is_loopback};
use crate::{Launch, secrets};

const TOKENS: [&str; 2] = ["refresh_token", "access_token"];
/// The part that holds all but the tokens.
const FACTS: &str = "sign-in";

/// Where one server's sign-in is kept. Each token is a part of its own, since a keyring's items can be small.
#[async_trait]
pub trait Keeper: Send + Sync {
    async fn read(&self, part: &str) -> Result<Option<String>, String>;
    /// `None` removes it.
    async fn write(&self, part: &str, content: Option<String>) -> Result<(), String>;
    /// Keeps other programs from refreshing meanwhile, as a refresh token may be good only once.
    async fn lock(&self) -> Result<Box<dyn Send>, String>;
}

pub struct SignIn {
    /// For the browser.
    pub page: String,
    session: AuthorizationSession,
}

impl SignIn {
    /// The names of all parts that a keeper is given.
    pub const PARTS: [&str; 3] = [TOKENS[0], TOKENS[1], FACTS];

    pub async fn begin(launch: &Launch, keeper: Arc<dyn Keeper>, callback: &Url) -> Result<Self, String> {
        let beginning = async {
            let mut manager = manager(&launch.address().ok_or("it has no address")?, Store::new(keeper)).await?;
            manager.set_metadata(manager.resolve_metadata().await?.metadata);
            let mut request = AuthorizationRequest::new(callback.as_str()).with_client_name("Kalfa");
            let known = launch.oauth.clone().unwrap_or_default();
            (request.client_id, request.client_secret) = (known.client_id, known.client_secret);
            let session = AuthorizationSession::new(manager, request).await.map_err(|(_, error)| error)?;
            Ok::<_, Fault>(Self { page: session.get_authorization_url().to_owned(), session })
        };
        beginning.await.map_err(|fault| launch.redact(&fault.to_string()))
    }

    /// `visit` is the address that the browser came back to.
    pub async fn finish(&self, visit: &Url) -> Result<(), String> {
        if let Some((_, error)) = visit.query_pairs().find(|(name, _)| name == "error") {
            return Err(format!("the service said: {error}"));
        }
        self.session.handle_callback_url(visit.as_str()).await.map(drop).map_err(|error| error.to_string())
    }
}

async fn manager(address: &Url, store: Store) -> Result<AuthorizationManager, Fault> {
    let mut manager = AuthorizationManager::new(address.clone()).await?;
    if is_loopback(address) {
        manager.with_client(http_client(address)?)?;
    }
    manager.set_credential_store(store);
    Ok(manager)
}

/// `None` if there is no sign-in that this server could take.
pub(crate) async fn resume(
    launch: &Launch,
    address: &Url,
    store: Store,
) -> Result<Option<AuthorizationManager>, Fault> {
    let mut manager = manager(address, store).await?;
    if !manager.initialize_from_store().await? {
        return Ok(None);
    }
    if let Some(secret) = launch.client_secret() {
        let (id, _) = manager.get_credentials().await?;
        manager.configure_client(OAuthClientConfig::new(id, address.as_str()).with_client_secret(secret))?;
    }
    Ok(Some(manager))
}

/// The SDK loads before every request, so what the keeper gave is remembered until a refresh.
#[derive(Clone)]
pub(crate) struct Store {
    keeper: Arc<dyn Keeper>,
    remembered: Arc<Mutex<Option<Value>>>,
}

impl Store {
    pub fn new(keeper: Arc<dyn Keeper>) -> Self {
        Self { keeper, remembered: Arc::default() }
    }

    pub fn redact(&self, text: &str) -> String {
        let stored = self.remembered.lock().clone().unwrap_or_default();
        secrets::hide(text, TOKENS.iter().filter_map(|token| stored["token_response"][token].as_str()))
    }

    async fn read(&self) -> Result<Value, String> {
        let facts = self.keeper.read(FACTS).await?.and_then(|facts| serde_json::from_str(&facts).ok());
        let Some(mut stored) = facts.filter(|facts: &Value| facts["token_response"].is_object()) else {
            return Ok(Value::Null);
        };
        for token in TOKENS {
            stored["token_response"][token] = self.keeper.read(token).await?.into();
        }
        Ok(stored)
    }

    async fn write(&self, mut stored: Value) -> Result<(), String> {
        // First, so that a keyring that fails now doesn't end a sign-in whose old token is spent.
        *self.remembered.lock() = Some(stored.clone());
        let mut response = stored["token_response"].as_object().cloned().unwrap_or_default();
        response.remove("id_token");
        for token in TOKENS {
            let content = response.remove(token).and_then(|token| token.as_str().map(str::to_owned));
            self.keeper.write(token, content).await?;
        }
        let is_signed_in = !response.is_empty();
        stored["token_response"] = response.into();
        self.keeper.write(FACTS, is_signed_in.then(|| stored.to_string())).await
    }
}

#[async_trait]
impl CredentialStore for Store {
    async fn load(&self) -> Result<Option<StoredCredentials>, AuthError> {
        let remembered = self.remembered.lock().clone();
        let stored = match remembered {
            Some(stored) => stored,
            None => self.read().await.map_err(AuthError::CredentialStoreError)?,
        };
        *self.remembered.lock() = Some(stored.clone());
        Ok(serde_json::from_value(stored).ok())
    }

    async fn save(&self, credentials: StoredCredentials) -> Result<(), AuthError> {
        self.write(json!(credentials)).await.map_err(AuthError::CredentialStoreError)
    }

    async fn clear(&self) -> Result<(), AuthError> {
        self.write(Value::Null).await.map_err(AuthError::CredentialStoreError)
    }

    async fn acquire_refresh_guard(&self) -> Result<Option<CredentialRefreshGuard>, AuthError> {
        let lock = self.keeper.lock().await.map_err(AuthError::CredentialStoreError)?;
        *self.remembered.lock() = None;
        Ok(Some(CredentialRefreshGuard::new(lock)))
    }
}
