//! Serves a page of the folder, or a job's server, at an origin of its own.
//!
//! The host's name is random, so no other program or page on this computer can read through it. macOS can't look such
//! a name up, so there the folder's pages lie below a random path instead. Every response carries a policy that keeps
//! the page from hosts that weren't allowed.

use std::io;
use std::path::PathBuf;
use std::sync::{Arc, Weak};

use futures_util::TryStreamExt;
use http_body_util::{BodyExt, StreamBody};
use hyper::body::Frame;
use hyper::header::{
    ACCEPT, CACHE_CONTROL, CONTENT_LENGTH, CONTENT_SECURITY_POLICY, CONTENT_TYPE, HOST, HeaderMap, HeaderName,
    InvalidHeaderValue, LOCATION, ORIGIN, REFERER, REFERRER_POLICY, X_DNS_PREFETCH_CONTROL, X_FRAME_OPTIONS,
};
use hyper::{Method, StatusCode};
use kalfa_folder::Folder;
use kalfa_protocol::{Failure, PreviewTarget, Problem};
use kalfa_sandbox::HostRule;
use kalfa_sandbox::http::{self, Exchange, Response};
use parking_lot::Mutex;
use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use tokio::net::TcpListener;
use tokio::task::JoinSet;
use tokio_util::io::ReaderStream;
use tokio_util::sync::{CancellationToken, DropGuard};

use super::Window;
use crate::{Engine, blocking};

/// Dropping it ends the server.
pub(super) struct Preview {
    /// With its port.
    pub host: String,
    /// What every path starts with.
    base: String,
    target: PreviewTarget,
    root: PathBuf,
    visited: Visited,
    _stop: DropGuard,
}

/// The path of the page that the frame went to last.
type Visited = Arc<Mutex<Option<String>>>;

struct Server {
    visited: Visited,
    engine: Weak<Engine>,
    host: String,
    base: String,
    root: PathBuf,
    target: PreviewTarget,
}

impl Window {
    /// Gives its address. A folder's pages share an origin, and with it what they store. The same target stays on its page.
    pub(super) async fn preview(&self, target: PreviewTarget) -> Result<String, Failure> {
        let root = self.folder_path()?;
        let path = match &target {
            PreviewTarget::Page { path } => {
                path.split('/').map(|name| format!("/{}", utf8_percent_encode(name, NON_ALPHANUMERIC))).collect()
            }
            PreviewTarget::Server { .. } => "/".to_owned(),
        };
        self.watch_for_preview().await;
        let are_pages =
            |last: &PreviewTarget| matches!((last, &target), (PreviewTarget::Page { .. }, PreviewTarget::Page { .. }));
        if let Some(same) = self
            .preview
            .lock()
            .as_mut()
            .filter(|last| last.root == root && (last.target == target || are_pages(&last.target)))
        {
            if std::mem::replace(&mut same.target, target.clone()) != target {
                *same.visited.lock() = None;
            }
            return Ok(format!("http://{}{}{}", same.host, same.base, same.visited.lock().as_ref().unwrap_or(&path)));
        }
        let listen = async || -> io::Result<_> {
            let listener = TcpListener::bind("127.0.0.1:0").await?;
            let [high, low] = [getrandom::u64(), getrandom::u64()]
                .map(|random| random.map_err(|error| io::Error::other(error.to_string())));
            Ok((format!("p{:x}{:x}", high?, low?), listener.local_addr()?.port(), listener))
        };
        let (secret, port, listener) = listen().await.map_err(|error| Problem::NoPreview.because(error))?;
        let (host, base) = match (self.engine.config.previews_by_address, &target) {
            (false, _) => (format!("{secret}.localhost:{port}"), String::new()),
            (true, PreviewTarget::Page { .. }) => (format!("127.0.0.1:{port}"), format!("/{secret}")),
            // There, a job's server is on the computer's own loopback anyway.
            (true, PreviewTarget::Server { .. }) => (format!("127.0.0.1:{port}"), String::new()),
        };
        let visited = Visited::default();
        let server = Server {
            visited: visited.clone(),
            engine: Arc::downgrade(&self.engine),
            host: host.clone(),
            base: base.clone(),
            root: root.clone(),
            target: target.clone(),
        };
        let stop = CancellationToken::new();
        tokio::spawn(stop.clone().run_until_cancelled_owned(server.serve(listener)));
        let address = format!("http://{host}{base}{path}");
        *self.preview.lock() = Some(Preview { host, base, target, root, visited, _stop: stop.drop_guard() });
        Ok(address)
    }
}

impl Server {
    async fn serve(self, listener: TcpListener) {
        let (server, mut visits) = (Arc::new(self), JoinSet::new());
        while let Ok((stream, _)) = listener.accept().await {
            let server = server.clone();
            visits.spawn(http::serve(stream, move |exchange| server.clone().answer(exchange)));
            while visits.try_join_next().is_some() {}
        }
    }

    async fn answer(self: Arc<Self>, exchange: Exchange) -> Response {
        if header(exchange.request.headers(), HOST) != Some(&self.host) {
            return http::text(StatusCode::FORBIDDEN, "");
        }
        let is_page = exchange.request.method() == Method::GET
            && header(exchange.request.headers(), ACCEPT).is_some_and(|kinds| kinds.starts_with("text/html"));
        let whole = exchange.request.uri().path_and_query().map_or("/", |whole| whole.as_str());
        let Some(asked) = whole.strip_prefix(&self.base).map(str::to_owned) else {
            return self.lead_below_base(whole, exchange.request.headers());
        };
        let mut response = match &self.target {
            PreviewTarget::Page { .. } => self
                .file(asked.split('?').next().unwrap_or_default())
                .await
                .unwrap_or_else(|| http::text(StatusCode::NOT_FOUND, "There is no such file in the folder.")),
            PreviewTarget::Server { conversation, port } => self
                .forward(exchange, conversation, *port)
                .await
                .unwrap_or_else(|| http::text(StatusCode::BAD_GATEWAY, "The server isn't running.")),
        };
        if is_page {
            *self.visited.lock() = response.status().is_success().then_some(asked);
        }
        match self.confine(response.headers_mut()) {
            Ok(()) => response,
            Err(_) => http::text(StatusCode::INTERNAL_SERVER_ERROR, ""),
        }
    }

    /// For a page's link to `/style.css`. Only the folder's own pages can name the base as where they come from.
    fn lead_below_base(&self, path: &str, headers: &HeaderMap) -> Response {
        let own = format!("http://{}{}", self.host, self.base);
        let is_own = header(headers, REFERER).is_some_and(|page| page.starts_with(&own));
        let Some(Ok(address)) = is_own.then(|| format!("{own}{path}").parse()) else {
            return http::text(StatusCode::FORBIDDEN, "");
        };
        let mut response = http::text(StatusCode::TEMPORARY_REDIRECT, "");
        response.headers_mut().insert(LOCATION, address);
        response
    }

    async fn file(&self, asked: &str) -> Option<Response> {
        let mut path = format!(".{}", percent_decode_str(asked).decode_utf8_lossy());
        path += if path.ends_with('/') { "index.html" } else { "" };
        let (root, kind) = (self.root.clone(), mime_guess::from_path(&path).first_or_octet_stream());
        let open = move || {
            let folder = Folder::open(&root).ok()?;
            folder.open_with_encoding(&folder.locate(&path).ok()?).ok()
        };
        let (file, encoding) = blocking(open).await?;
        let kind = encoding.map_or(kind.to_string(), |encoding| format!("{kind}; charset={encoding}"));
        let head =
            hyper::Response::builder().header(CONTENT_TYPE, kind).header(CONTENT_LENGTH, file.metadata().ok()?.len());
        let pieces = ReaderStream::new(tokio::fs::File::from_std(file)).map_ok(Frame::data);
        head.body(StreamBody::new(pieces).boxed()).ok()
    }

    async fn forward(&self, mut exchange: Exchange, conversation: &str, port: u16) -> Option<Response> {
        let job = self.engine.upgrade()?.commands_of(conversation)?.network()?.connect(port).await.ok()?;
        // Servers for development answer only to the name that they know.
        let (own, ours) = (format!("http://localhost:{port}"), format!("http://{}", self.host));
        let headers = exchange.request.headers_mut();
        readdress(headers, ORIGIN, &ours, &own);
        readdress(headers, REFERER, &ours, &own);
        headers.insert(HOST, format!("localhost:{port}").parse().ok()?);

        let mut response = exchange.forward(job).await.ok()?;
        let headers = response.headers_mut();
        readdress(headers, LOCATION, &own, &ours);
        readdress(headers, LOCATION, &format!("http://127.0.0.1:{port}"), &ours);
        headers.remove(X_FRAME_OPTIONS);
        Some(response)
    }

    fn confine(&self, headers: &mut HeaderMap) -> Result<(), InvalidHeaderValue> {
        let settings = self.engine.upgrade().and_then(|engine| engine.log.settings().ok()).unwrap_or_default();
        let hosts: Vec<_> =
            settings.host_rules(&self.root.to_string_lossy()).iter().filter_map(HostRule::web_source).collect();
        // A worker that stays could answer for later pages, without this policy.
        let policy = format!(
            "default-src 'self' ws://{} data: blob: 'unsafe-inline' 'unsafe-eval' {}; form-action 'self'; worker-src blob:; webrtc 'block'",
            self.host,
            hosts.join(" ")
        );
        for reporting in ["content-security-policy-report-only", "report-to", "reporting-endpoints", "nel", "link"] {
            headers.remove(reporting);
        }
        let fixed = [(CACHE_CONTROL, "no-store"), (REFERRER_POLICY, "same-origin"), (X_DNS_PREFETCH_CONTROL, "off")];
        for (name, value) in fixed.into_iter().chain([(CONTENT_SECURITY_POLICY, &*policy)]) {
            headers.insert(name, value.parse()?);
        }
        Ok(())
    }
}

fn header(headers: &HeaderMap, name: HeaderName) -> Option<&str> {
    headers.get(name)?.to_str().ok()
}

/// Replaces the start of an address in a header.
fn readdress(headers: &mut HeaderMap, name: HeaderName, from: &str, to: &str) {
    let rest = header(headers, name.clone()).and_then(|address| address.strip_prefix(from));
    if let Some(Ok(address)) = rest.map(|rest| format!("{to}{rest}").parse()) {
        headers.insert(name, address);
    }
}
