//! "Sign in with OpenRouter": OAuth with PKCE, and a callback on loopback.

use std::io;
use std::sync::OnceLock;
use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use hyper::body::Incoming;
use hyper::header::CONTENT_TYPE;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Request, Response, StatusCode};
use hyper_util::rt::TokioIo;
use kalfa_protocol::{Failure, Problem};
use secrecy::{ExposeSecret, SecretString};
use serde_json::json;
use sha2::{Digest, Sha256};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinSet;
use tokio::time::timeout;
use url::Url;

use crate::{Client, Endpoint};

/// As long as OpenRouter's code lasts.
const PATIENCE: Duration = Duration::from_mins(10);

pub struct SignIn {
    /// For the browser.
    pub page: Url,
    endpoint: Endpoint,
    listener: TcpListener,
    /// Its path is random, so that no other page or program can slip in a code for its own account.
    callback: Url,
    verifier: SecretString,
}

impl SignIn {
    pub async fn begin(endpoint: Endpoint) -> Result<Self, Failure> {
        let prepare = async || -> io::Result<_> {
            let listener = TcpListener::bind("127.0.0.1:0").await?;
            let callback = Url::parse(&format!("http://localhost:{}/{}", listener.local_addr()?.port(), secret()?));
            Ok((listener, callback.map_err(io::Error::other)?, secret()?))
        };
        let (listener, callback, verifier) = prepare().await.map_err(|error| Problem::SignInFailed.because(error))?;
        let mut page = endpoint.beside("auth");
        page.query_pairs_mut()
            .append_pair("callback_url", callback.as_str())
            .append_pair("code_challenge", &BASE64_URL_SAFE_NO_PAD.encode(Sha256::digest(&verifier)))
            .append_pair("code_challenge_method", "S256");
        Ok(Self { page, endpoint, listener, callback, verifier: verifier.into() })
    }

    /// Waits for the browser, and trades its code for a key.
    pub async fn finish(self, client: &Client) -> Result<SecretString, Failure> {
        let code =
            timeout(PATIENCE, self.code()).await.map_err(|_| Problem::SignInFailed.because("no answer came"))??;
        let body =
            json!({"code": code, "code_verifier": self.verifier.expose_secret(), "code_challenge_method": "S256"});
        let answer = client.post(&self.endpoint, self.endpoint.url("auth/keys"), body).await.map_err(|failure| {
            let is_network = matches!(failure.problem, Problem::Offline { .. } | Problem::UntrustedCertificate { .. });
            if is_network { failure } else { Failure { problem: Problem::SignInFailed, ..failure } }
        })?;
        Ok(answer["key"].as_str().ok_or_else(|| Problem::SignInFailed.because("the answer held no key"))?.into())
    }

    async fn code(&self) -> Result<String, Failure> {
        // Browsers open connections that they never use, so none may hold up another.
        let mut visits = JoinSet::new();
        loop {
            tokio::select! {
                Ok((stream, _)) = self.listener.accept() => drop(visits.spawn(answer(stream, self.callback.clone()))),
                Some(visit) = visits.join_next() => if let Ok(Some(url)) = visit {
                    let code = url.query_pairs().find(|(name, _)| name == "code");
                    return code.map(|(_, code)| code.into_owned()).ok_or_else(|| Problem::SignInFailed.because("it was declined"));
                },
                else => return Err(Problem::SignInFailed.into()),
            }
        }
    }
}

/// Gives the address that was asked for, if it is the callback's.
async fn answer(stream: TcpStream, callback: Url) -> Option<Url> {
    let asked = OnceLock::new();
    let service = service_fn(|request: Request<Incoming>| {
        let url = callback.join(&request.uri().to_string()).ok().filter(|url| url.path() == callback.path());
        let (status, text) = match url.map(|url| asked.set(url)) {
            Some(_) => (StatusCode::OK, "You can close this page and go back to Kalfa."),
            None => (StatusCode::NOT_FOUND, ""),
        };
        std::future::ready(Response::builder().status(status).header(CONTENT_TYPE, "text/plain").body(text.to_owned()))
    });
    // The code counts even if the browser leaves before it has the answer.
    let _ = http1::Builder::new().keep_alive(false).serve_connection(TokioIo::new(stream), service).await;
    asked.into_inner()
}

fn secret() -> io::Result<String> {
    let mut bytes = [0; 32];
    getrandom::fill(&mut bytes).map_err(|error| io::Error::other(error.to_string()))?;
    Ok(BASE64_URL_SAFE_NO_PAD.encode(bytes))
}
