//! The one way from a command to the network: an HTTP proxy that asks before each new host.

mod hosts;
#[cfg(test)]
mod tests;

use std::io;
use std::net::{IpAddr, SocketAddr};
use std::pin::Pin;
use std::sync::Arc;
use std::time::Duration;

pub use hosts::{Destination, HostRule};
use hyper::header::{CONNECTION, HOST, HeaderValue, PROXY_AUTHORIZATION, UPGRADE};
use hyper::{Method, StatusCode};
use hyper_util::client::proxy::matcher::{Intercept, Matcher};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinSet;
use tokio::time::timeout;
use tokio_util::sync::{CancellationToken, DropGuard};
use url::{Position, Url};

use crate::http::{self, Exchange, Response};

const CONNECT_WAIT: Duration = Duration::from_secs(15);
/// Each takes two of Kalfa's own descriptors.
const MOST_CONNECTIONS: usize = 128;

type Answer<'a, T> = Pin<Box<dyn Future<Output = T> + Send + 'a>>;

/// Decides which hosts commands reach.
pub trait Warden: Send + Sync {
    /// The connection is held until this returns.
    fn admits<'a>(&'a self, destination: &'a Destination) -> Answer<'a, bool>;

    /// Whether it has been allowed already. Nobody is asked.
    fn allows(&self, destination: &Destination) -> bool;

    /// Told of a name that was admitted, and then led to a private address.
    fn misled(&self, destination: &Destination);
}

type Resolver = Box<dyn Fn(String) -> Answer<'static, Vec<IpAddr>> + Send + Sync>;

pub(crate) struct Proxy {
    warden: Arc<dyn Warden>,
    resolve: Resolver,
    /// The system's own proxy.
    upstream: Matcher,
}

/// A status, and a sentence for whoever reads the command's output.
struct Refusal(StatusCode, String);

impl Proxy {
    pub fn new(warden: Arc<dyn Warden>) -> Self {
        let resolve: Resolver = Box::new(|name| {
            Box::pin(async {
                tokio::net::lookup_host((name, 0)).await.into_iter().flatten().map(|found| found.ip()).collect()
            })
        });
        Self { warden, resolve, upstream: Matcher::from_system() }
    }

    /// Dropping the guard ends every connection.
    pub fn spawn(self, listener: TcpListener) -> DropGuard {
        let stop = CancellationToken::new();
        tokio::spawn(stop.clone().run_until_cancelled_owned(self.serve(listener)));
        stop.drop_guard()
    }

    async fn serve(self, listener: TcpListener) {
        let (proxy, mut connections) = (Arc::new(self), JoinSet::new());
        loop {
            tokio::select! {
                accepted = listener.accept(), if connections.len() < MOST_CONNECTIONS => match accepted {
                    Ok((stream, _)) => {
                        let proxy = proxy.clone();
                        connections.spawn(http::serve(stream, move |exchange| proxy.clone().answer(exchange)));
                    }
                    Err(_) => tokio::time::sleep(Duration::from_millis(100)).await,
                },
                Some(_) = connections.join_next() => {}
            }
        }
    }

    async fn answer(self: Arc<Self>, exchange: Exchange) -> Response {
        self.pass(exchange).await.unwrap_or_else(|Refusal(status, reason)| http::text(status, reason))
    }

    async fn pass(&self, mut exchange: Exchange) -> Result<Response, Refusal> {
        let bad =
            || Refusal(StatusCode::BAD_REQUEST, "Kalfa's proxy takes CONNECT, or a whole http:// address.".into());
        let request = &mut exchange.request;
        let is_tunnel = request.method() == Method::CONNECT;
        let url = Url::parse(&format!("{}{}", if is_tunnel { "https://" } else { "" }, request.uri())).ok();
        let url = url.filter(|url| is_tunnel || url.scheme() == "http").ok_or_else(bad)?;
        let destination = Destination::of(&url).ok_or_else(bad)?;
        let (server, upstream) = self.open(&url, &destination).await?;

        // The request is spelled anew from what was checked, so the server can't read another host out of it.
        let (host, path) =
            (&url[Position::BeforeHost..Position::AfterPort], &url[Position::BeforePath..Position::AfterQuery]);
        let target = match (is_tunnel, &upstream) {
            (true, None) => return Ok(exchange.tunnel(server)),
            (true, Some(_)) => destination.to_string(),
            (false, Some(_)) => format!("http://{host}{path}"),
            (false, None) => path.to_owned(),
        };
        *request.uri_mut() = target.parse().map_err(|_| bad())?;
        let headers = request.headers_mut();
        headers.remove("proxy-connection");
        headers.remove(PROXY_AUTHORIZATION);
        headers.insert(HOST, host.parse().map_err(|_| bad())?);
        headers.extend(
            upstream.as_ref().and_then(Intercept::basic_auth).map(|login| (PROXY_AUTHORIZATION, login.clone())),
        );
        if !is_tunnel {
            // A switch of protocol would leave a way to the system's proxy that nothing checks.
            headers.remove(UPGRADE);
            headers.insert(CONNECTION, HeaderValue::from_static("close"));
        }
        let unanswered =
            |error| Refusal(StatusCode::BAD_GATEWAY, format!("Kalfa got no answer from {destination}: {error}\n"));
        match exchange.forward(server).await.map_err(unanswered)? {
            response if is_tunnel && !response.status().is_success() => {
                Err(Refusal(StatusCode::BAD_GATEWAY, "The system's proxy refused.".into()))
            }
            response => Ok(response),
        }
    }

    /// A name is looked up only once it is admitted, and only once, so that the address that was checked is the one used.
    async fn open(&self, url: &Url, destination: &Destination) -> Result<(TcpStream, Option<Intercept>), Refusal> {
        if !self.warden.admits(destination).await {
            return Err(Refusal(
                StatusCode::FORBIDDEN,
                format!("Kalfa: a connection to {destination} was not allowed.\n"),
            ));
        }
        let addresses = match destination.address() {
            Some(address) => vec![address],
            None => (self.resolve)(destination.host.to_string()).await,
        };
        let is_allowed = |address: &IpAddr| {
            !hosts::is_private(*address)
                || destination.is_private()
                || self.warden.allows(&Destination::at(*address, destination.port))
        };
        let checked: Vec<_> = addresses
            .iter()
            .copied()
            .filter(is_allowed)
            .map(|address| SocketAddr::new(address, destination.port))
            .collect();
        // Behind a proxy, a name that can't be looked up here may still be good. One with any private address is not.
        let is_loopback = addresses.iter().any(|address| address.to_canonical().is_loopback());
        let uri = format!("{}://{destination}", url.scheme()).parse().ok();
        let upstream = uri.filter(|_| !is_loopback).and_then(|uri| self.upstream.intercept(&uri));
        if checked.len() < addresses.len() && (checked.is_empty() || upstream.is_some()) {
            self.warden.misled(destination);
            return Err(Refusal(StatusCode::FORBIDDEN, format!("Kalfa: {destination} leads to a private address.\n")));
        }

        let connect = async {
            match upstream.as_ref().map(Intercept::uri) {
                Some(uri) if uri.scheme_str() == Some("http") => {
                    TcpStream::connect(format!("{}:{}", uri.host().unwrap_or_default(), uri.port_u16().unwrap_or(80)))
                        .await
                }
                Some(_) => Err(io::Error::other("the system's proxy is not a plain HTTP one")),
                None => TcpStream::connect(&checked[..]).await,
            }
        };
        match timeout(CONNECT_WAIT, connect).await.unwrap_or_else(|late| Err(late.into())) {
            Ok(server) => Ok((server, upstream)),
            Err(error) => {
                Err(Refusal(StatusCode::BAD_GATEWAY, format!("Kalfa could not connect to {destination}: {error}\n")))
            }
        }
    }
}
