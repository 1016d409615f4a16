//! The loopback that several commands share, and Kalfa's way to the servers on it.

use std::io;
use std::net::Ipv4Addr;
use std::sync::Arc;

use parking_lot::Mutex;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::watch;
use tokio_util::sync::DropGuard;

use crate::container::Holder;
use crate::proxy::Proxy;
use crate::{Job, Progress, Warden, family};

pub trait Stream: AsyncRead + AsyncWrite + Send + Unpin {}

impl<T: AsyncRead + AsyncWrite + Send + Unpin> Stream for T {}

pub enum Network {
    #[cfg(target_os = "linux")]
    Private(crate::linux::Namespace),
    Contained(Box<Holder>),
    Host(Loopback),
}

/// The computer's own, where only some ports are the commands'.
pub struct Loopback {
    /// With its port.
    #[cfg_attr(not(unix), allow(dead_code))]
    pub(crate) proxy: Option<(u16, DropGuard)>,
    /// Each job's first process, and how far it is.
    jobs: Mutex<Vec<(u32, watch::Receiver<Progress>)>>,
}

impl Network {
    pub(crate) async fn host(warden: Option<Arc<dyn Warden>>) -> io::Result<Self> {
        let mut proxy = None;
        if let Some(warden) = warden {
            let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
            proxy = Some((listener.local_addr()?.port(), Proxy::new(warden).spawn(listener)));
        }
        Ok(Self::Host(Loopback { proxy, jobs: Mutex::default() }))
    }

    pub(crate) fn admit(&self, job: &Job) {
        if let Self::Host(loopback) = self {
            loopback.jobs.lock().push((job.process(), job.follow()));
        }
    }

    /// Connects to a server that one of its commands runs.
    pub async fn connect(&self, port: u16) -> io::Result<Box<dyn Stream>> {
        Ok(match self {
            #[cfg(target_os = "linux")]
            Self::Private(namespace) => Box::new(namespace.connect(port).await?),
            Self::Contained(holder) => Box::new(holder.connect(port)?),
            Self::Host(loopback) if loopback.ports().contains(&port) => {
                Box::new(TcpStream::connect(("localhost", port)).await?)
            }
            Self::Host(_) => return Err(io::ErrorKind::ConnectionRefused.into()),
        })
    }

    /// The ports on which servers listen, lowest first, seen through one of its running jobs.
    #[cfg_attr(not(target_os = "linux"), allow(unused_variables))]
    pub fn ports(&self, job: &Job) -> Vec<u16> {
        let mut ports = match self {
            #[cfg(target_os = "linux")]
            Self::Private(_) => crate::linux::listening_ports(job.process()),
            Self::Contained(holder) => holder.ports(),
            Self::Host(loopback) => loopback.ports(),
        };
        ports.sort_unstable();
        ports.dedup();
        ports
    }
}

impl Loopback {
    pub(crate) fn ports(&self) -> Vec<u16> {
        let mut jobs = self.jobs.lock();
        jobs.retain(|(_, progress)| !matches!(*progress.borrow(), Progress::Ended(_)));
        family::listening_ports(&jobs.iter().map(|(leader, _)| *leader).collect::<Vec<_>>())
    }
}

/// The port of a listening socket, from its line in Linux's `/proc/net/tcp`.
pub(crate) fn listening_port(line: &str) -> Option<u16> {
    const LISTENING: &str = "0A";
    match line.split_whitespace().collect::<Vec<_>>()[..] {
        [_, local, _, LISTENING, ..] => u16::from_str_radix(local.rsplit(':').next()?, 16).ok(),
        _ => None,
    }
}

/// Points programs at the proxy on that port.
#[cfg(unix)]
pub(crate) fn proxy_variables(port: u16) -> impl Iterator<Item = (&'static str, String)> {
    let proxies = ["HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"]
        .map(|name| (name, format!("http://127.0.0.1:{port}")));
    let direct = "localhost,127.0.0.1,::1";
    // pip would give up while the person is being asked, and Node's `fetch` ignores a proxy unless told.
    let others =
        [("NO_PROXY", direct), ("no_proxy", direct), ("PIP_DEFAULT_TIMEOUT", "300"), ("NODE_USE_ENV_PROXY", "1")];
    proxies.into_iter().chain(others.map(|(name, value)| (name, value.to_owned())))
}
