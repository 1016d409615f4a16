//! One GET, whose every hop is checked. It sends no cookie, key or referrer.

use std::error::Error;
use std::net::SocketAddr;
use std::time::Duration;

use hyper_util::client::proxy::matcher::Matcher;
use kalfa_sandbox::Destination;
use reqwest::header::{CONTENT_TYPE, LOCATION};
use reqwest::{Client, Response, StatusCode, redirect};
use tokio::net::lookup_host;
use tokio::time::timeout;

use crate::{Address, Body};

const MOST_REDIRECTS: usize = 10;
const CONNECT_WAIT: Duration = Duration::from_secs(15);
const LONGEST_SILENCE: Duration = Duration::from_secs(30);
/// Many sites turn away a name that doesn't start as a browser's.
const AGENT: &str = concat!("Mozilla/5.0 (compatible; Kalfa/", env!("CARGO_PKG_VERSION"), ")");

#[derive(Clone, Copy)]
pub struct Limits {
    /// For all of it, redirects included.
    pub time: Duration,
    /// In bytes, for what its server calls text and for anything else.
    pub text: u64,
    pub other: u64,
}

#[derive(Debug, thiserror::Error)]
pub enum FetchError {
    #[error("it leads to {0}, which is this computer or on its own network")]
    Private(Destination),
    #[error("it redirects in circles, or more than {MOST_REDIRECTS} times")]
    Redirects,
    #[error("it redirects to something that is no web address")]
    BadRedirect,
    #[error("the site answered {0}")]
    Status(StatusCode),
    #[error("it is larger than the limit of {} MB", .0 / 1_000_000)]
    TooLarge(u64),
    #[error("it didn't come within {} seconds", .0.as_secs())]
    Slow(Duration),
    #[error("the connection failed ({0})")]
    Network(String),
}

/// `may_be_private` says where the person has allowed a private address.
pub async fn fetch(
    address: &Address,
    limits: Limits,
    may_be_private: &(dyn Fn(&Destination) -> bool + Sync),
) -> Result<Body, FetchError> {
    let following = async {
        let mut address = address.clone();
        for _ in 0..=MOST_REDIRECTS {
            let response = client_for(&address, may_be_private).await?.get(address.url.clone()).send().await?;
            match response.headers().get(LOCATION).filter(|_| response.status().is_redirection()) {
                Some(next) => {
                    let next = address.url.join(&String::from_utf8_lossy(next.as_bytes())).ok();
                    address = next.and_then(Address::of).ok_or(FetchError::BadRedirect)?;
                }
                None if response.status().is_success() => return read(response, address, limits).await,
                None => return Err(FetchError::Status(response.status())),
            }
        }
        Err(FetchError::Redirects)
    };
    timeout(limits.time, following).await.unwrap_or(Err(FetchError::Slow(limits.time)))
}

/// Without a proxy, it connects to the very addresses that were checked. Behind one, names are the proxy's to resolve.
async fn client_for(
    address: &Address,
    may_be_private: &(dyn Fn(&Destination) -> bool + Sync),
) -> Result<Client, FetchError> {
    let (url, destination) = (&address.url, &address.destination);
    let is_allowed = may_be_private(destination);
    if address.is_private() && !is_allowed {
        return Err(FetchError::Private(destination.clone()));
    }
    let builder = Client::builder().user_agent(AGENT).redirect(redirect::Policy::none());
    let builder = builder.connect_timeout(CONNECT_WAIT).read_timeout(LONGEST_SILENCE);
    let origin = format!("{}://{destination}", url.scheme()).parse().ok();
    let is_proxied =
        !address.is_loopback() && origin.is_some_and(|uri| Matcher::from_system().intercept(&uri).is_some());
    let builder = match url.domain() {
        _ if is_proxied => builder,
        None => builder.no_proxy(),
        Some(name) => {
            let found = lookup_host((name, url.port_or_known_default().unwrap_or_default())).await;
            let found: Vec<_> = found.map_err(|_| FetchError::Network("no site has that name".into()))?.collect();
            if let Some(private) = first_closed(&found, may_be_private).filter(|_| !is_allowed) {
                return Err(FetchError::Private(private));
            }
            builder.no_proxy().resolve_to_addrs(name, &found)
        }
    };
    Ok(builder.build()?)
}

fn first_closed(found: &[SocketAddr], may_be_private: &dyn Fn(&Destination) -> bool) -> Option<Destination> {
    let mut all = found.iter().map(|socket| Destination::at(socket.ip(), socket.port()));
    all.find(|destination| destination.is_private() && !may_be_private(destination))
}

async fn read(mut response: Response, address: Address, limits: Limits) -> Result<Body, FetchError> {
    let content_type = response.headers().get(CONTENT_TYPE).and_then(|value| value.to_str().ok());
    let content_type = content_type.unwrap_or_default().to_lowercase();
    let (most, mut bytes) = (if content_type.starts_with("text/") { limits.text } else { limits.other }, Vec::new());
    let check = |size: u64| if size > most { Err(FetchError::TooLarge(most)) } else { Ok(()) };
    check(response.content_length().unwrap_or(0))?;
    while let Some(chunk) = response.chunk().await? {
        check((bytes.len() + chunk.len()) as u64)?;
        bytes.extend_from_slice(&chunk);
    }
    Ok(Body { address, bytes, content_type })
}

impl From<reqwest::Error> for FetchError {
    fn from(error: reqwest::Error) -> Self {
        let error = error.without_url();
        let causes = std::iter::successors(Some(&error as &dyn Error), |error| (*error).source());
        Self::Network(causes.last().map(ToString::to_string).unwrap_or_default())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_private_address_among_a_names_addresses_closes_it() {
        let found = ["203.0.113.5:80", "10.0.0.7:80"].map(|socket| socket.parse().unwrap());
        assert_eq!(first_closed(&found, &|_| false).map(|closed| closed.to_string()), Some("10.0.0.7:80".into()));
        assert_eq!((first_closed(&found, &|_| true), first_closed(&found[..1], &|_| false)), (None, None));
    }
}
