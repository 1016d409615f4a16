//! The address on loopback to which a browser comes back after a sign-in.

use std::io;
use std::sync::OnceLock;
use std::time::Duration;

use hyper::body::Incoming;
use hyper::header::CONTENT_TYPE;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Request, Response, StatusCode};
use hyper_util::rt::TokioIo;
use kalfa_protocol::{Failure, Problem};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinSet;
use tokio::time::timeout;
use url::Url;

/// As long as a sign-in's code lasts.
const PATIENCE: Duration = Duration::from_mins(10);

pub struct Callback {
    pub url: Url,
    listener: TcpListener,
}

impl Callback {
    /// `host` is how the service wants loopback spelled.
    pub async fn listen(host: &str, path: &str) -> io::Result<Self> {
        let listener = TcpListener::bind("127.0.0.1:0").await?;
        let url = Url::parse(&format!("http://{host}:{}/{path}", listener.local_addr()?.port()));
        Ok(Self { url: url.map_err(io::Error::other)?, listener })
    }

    /// Gives the whole address that the browser came to.
    pub async fn visit(&self) -> Result<Url, Failure> {
        // Browsers open connections that they never use, so none may hold up another.
        let mut visits = JoinSet::new();
        let waiting = async {
            loop {
                tokio::select! {
                    Ok((stream, _)) = self.listener.accept() => drop(visits.spawn(answer(stream, self.url.clone()))),
                    Some(visit) = visits.join_next() => if let Ok(Some(url)) = visit {
                        return Ok(url);
                    },
                    else => return Err(Problem::SignInFailed.into()),
                }
            }
        };
        timeout(PATIENCE, waiting).await.map_err(|_| Problem::SignInFailed.because("no answer came"))?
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
