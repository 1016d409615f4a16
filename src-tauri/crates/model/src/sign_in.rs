//! "Sign in with OpenRouter": OAuth with PKCE, and a callback on loopback.

use std::io;

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use kalfa_protocol::{Failure, Problem};
use secrecy::{ExposeSecret, SecretString};
use serde_json::json;
use sha2::{Digest, Sha256};
use url::Url;

use crate::{Callback, Client, Endpoint};

pub struct SignIn {
    /// For the browser.
    pub page: Url,
    endpoint: Endpoint,
    /// Its path is random, so that no other page or program can slip in a code for its own account.
    callback: Callback,
    verifier: SecretString,
}

impl SignIn {
    pub async fn begin(endpoint: Endpoint) -> Result<Self, Failure> {
        let prepare = async || io::Result::Ok((Callback::listen("localhost", &secret()?).await?, secret()?));
        let (callback, verifier) = prepare().await.map_err(|error| Problem::SignInFailed.because(error))?;
        let mut page = endpoint.beside("auth");
        page.query_pairs_mut()
            .append_pair("callback_url", callback.url.as_str())
            .append_pair("code_challenge", &BASE64_URL_SAFE_NO_PAD.encode(Sha256::digest(&verifier)))
            .append_pair("code_challenge_method", "S256");
        Ok(Self { page, endpoint, callback, verifier: verifier.into() })
    }

    /// Waits for the browser, and trades its code for a key.
    pub async fn finish(self, client: &Client) -> Result<SecretString, Failure> {
        let visit = self.callback.visit().await?;
        let code = visit.query_pairs().find(|(name, _)| name == "code");
        let (_, code) = code.ok_or_else(|| Problem::SignInFailed.because("it was declined"))?;
        let body =
            json!({"code": code, "code_verifier": self.verifier.expose_secret(), "code_challenge_method": "S256"});
        let answer = client.post(&self.endpoint, self.endpoint.url("auth/keys"), body).await.map_err(|failure| {
            let is_network = matches!(failure.problem, Problem::Offline { .. } | Problem::UntrustedCertificate { .. });
            if is_network { failure } else { Failure { problem: Problem::SignInFailed, ..failure } }
        })?;
        Ok(answer["key"].as_str().ok_or_else(|| Problem::SignInFailed.because("the answer held no key"))?.into())
    }
}

fn secret() -> io::Result<String> {
    let mut bytes = [0; 32];
    getrandom::fill(&mut bytes).map_err(|error| io::Error::other(error.to_string()))?;
    Ok(BASE64_URL_SAFE_NO_PAD.encode(bytes))
}
