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
use hyper_util::client::proxy::matcher::{Intercept, Matcher};
use tokio::io::{AsyncReadExt, BufReader, copy, copy_bidirectional};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinSet;
use tokio::time::timeout;
use tokio_util::sync::{CancellationToken, DropGuard};
use url::{Position, Url};

use crate::http::Head;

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

/// A status line, and a sentence for whoever reads the command's output.
struct Refusal(&'static str, String);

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
                    Ok((stream, _)) => drop(connections.spawn(proxy.clone().pass(BufReader::new(stream)))),
                    Err(_) => tokio::time::sleep(Duration::from_millis(100)).await,
                },
                Some(_) = connections.join_next() => {}
            }
        }
    }

    async fn pass(self: Arc<Self>, mut client: BufReader<TcpStream>) -> io::Result<()> {
        let mut head = Head::read(&mut client).await?;
        let is_tunnel = head.line[0] == "CONNECT";
        let url = Url::parse(&format!("{}{}", if is_tunnel { "https://" } else { "" }, head.line[1])).ok();
        let url = url.filter(|url| is_tunnel || url.scheme() == "http");
        let opened = match url.as_ref().and_then(|url| Some((url, Destination::of(url)?))) {
            Some((url, destination)) => self.open(url, &destination).await.map(|opened| (url, destination, opened)),
            None => {
                Err(Refusal("400 Bad Request", "Kalfa's proxy takes CONNECT, or a whole http:// address.".to_owned()))
            }
        };
        let (url, destination, (server, upstream)) = match opened {
            Ok(opened) => opened,
            Err(Refusal(status, reason)) => return Head::response(status).write_with_text(&mut client, &reason).await,
        };

        let mut server = BufReader::new(server);
        if is_tunnel {
            head = Head::request("CONNECT", &destination.to_string());
        } else {
            let start = if upstream.is_some() {
                "http://".to_owned() + &url[Position::BeforeHost..Position::AfterPort]
            } else {
                String::new()
            };
            head.line[1] = start + &url[Position::BeforePath..Position::AfterQuery];
            head.remove("proxy-connection").remove("proxy-authorization").set("connection", "close");
        }
        head.set("host", &url[Position::BeforeHost..Position::AfterPort]);
        if let Some(credentials) = upstream.as_ref().and_then(Intercept::basic_auth) {
            head.set("proxy-authorization", credentials);
        }
        match (is_tunnel, upstream) {
            (true, None) => Head::response("200 Connected").write(&mut client).await?,
            (true, Some(_)) => {
                head.write(&mut server).await?;
                let answer = Head::read(&mut server).await?;
                // After a refusal, the system's proxy would take the next line for a request of its own.
                if answer.line[1] != "200" {
                    return Head::response("502 Bad Gateway")
                        .write_with_text(&mut client, "The system's proxy refused.")
                        .await;
                }
                answer.write(&mut client).await?;
            }
            (false, _) => return relay_one(head, client, server).await,
        }
        copy_bidirectional(&mut client, &mut server).await.map(drop)
    }

    /// A name is looked up only once it is admitted, and only once, so that the address that was checked is the one used.
    async fn open(&self, url: &Url, destination: &Destination) -> Result<(TcpStream, Option<Intercept>), Refusal> {
        if !self.warden.admits(destination).await {
            return Err(Refusal("403 Forbidden", format!("Kalfa: a connection to {destination} was not allowed.\n")));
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
            return Err(Refusal("403 Forbidden", format!("Kalfa: {destination} leads to a private address.\n")));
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
                Err(Refusal("502 Bad Gateway", format!("Kalfa could not connect to {destination}: {error}\n")))
            }
        }
    }
}

/// Passes on one request and no more, since the next could name another host.
async fn relay_one(
    mut head: Head,
    mut client: BufReader<TcpStream>,
    mut server: BufReader<TcpStream>,
) -> io::Result<()> {
    if head.get("transfer-encoding").is_some() {
        return Head::response("411 Length Required")
            .write_with_text(&mut client, "Kalfa's proxy needs a length.\n")
            .await;
    }
    let length: u64 = head.get("content-length").and_then(|length| length.parse().ok()).unwrap_or(0);
    if head.get("content-length").is_some() {
        head.set("content-length", length.to_string());
    }
    head.remove("expect").write(&mut server).await?;
    copy(&mut (&mut client).take(length), &mut server).await?;
    Head::read(&mut server).await?.set("connection", "close").write(&mut client).await?;
    copy(&mut server, &mut client).await.map(drop)
}
