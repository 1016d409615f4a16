//! Serves a page of the folder, or a job's server, at an origin of its own.
//!
//! The host's name is random, so no other program or page on this computer can read through it. Every response
//! carries a policy that keeps the page from hosts that weren't allowed.

use std::io;
use std::path::PathBuf;
use std::sync::{Arc, Weak};

use kalfa_folder::{FileError, Folder};
use kalfa_protocol::{Failure, PreviewTarget, Problem};
use kalfa_sandbox::HostRule;
use kalfa_sandbox::http::Head;
use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use tokio::io::{BufReader, copy, copy_bidirectional};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinSet;
use tokio_util::sync::{CancellationToken, DropGuard};

use super::Window;
use crate::{Engine, blocking};

/// Dropping it ends the server.
pub(super) struct Preview {
    /// With its port.
    pub host: String,
    target: PreviewTarget,
    root: PathBuf,
    _stop: DropGuard,
}

struct Server {
    engine: Weak<Engine>,
    host: String,
    root: PathBuf,
    target: PreviewTarget,
}

impl Window {
    /// Gives its address. The same target keeps its origin, and with it what the page has stored.
    pub(super) async fn preview(&self, target: PreviewTarget) -> Result<String, Failure> {
        let root = self.folder_path()?;
        let path = match &target {
            PreviewTarget::Page { path } => {
                path.split('/').map(|name| format!("/{}", utf8_percent_encode(name, NON_ALPHANUMERIC))).collect()
            }
            PreviewTarget::Server { .. } => "/".to_owned(),
        };
        self.watch_for_preview().await;
        if let Some(same) = self.preview.lock().as_ref().filter(|last| last.target == target && last.root == root) {
            return Ok(format!("http://{}{path}", same.host));
        }
        let listen = async || -> io::Result<_> {
            let listener = TcpListener::bind("127.0.0.1:0").await?;
            let [high, low] = [getrandom::u64(), getrandom::u64()]
                .map(|random| random.map_err(|error| io::Error::other(error.to_string())));
            Ok((format!("p{:x}{:x}.localhost:{}", high?, low?, listener.local_addr()?.port()), listener))
        };
        let (host, listener) = listen().await.map_err(|error| Problem::NoPreview.because(error))?;
        let server = Server {
            engine: Arc::downgrade(&self.engine),
            host: host.clone(),
            root: root.clone(),
            target: target.clone(),
        };
        let stop = CancellationToken::new();
        tokio::spawn(stop.clone().run_until_cancelled_owned(server.serve(listener)));
        *self.preview.lock() = Some(Preview { host: host.clone(), target, root, _stop: stop.drop_guard() });
        Ok(format!("http://{host}{path}"))
    }
}

impl Server {
    async fn serve(self, listener: TcpListener) {
        let (server, mut visits) = (Arc::new(self), JoinSet::new());
        while let Ok((stream, _)) = listener.accept().await {
            visits.spawn(server.clone().answer(BufReader::new(stream)));
            while visits.try_join_next().is_some() {}
        }
    }

    async fn answer(self: Arc<Self>, mut browser: BufReader<TcpStream>) -> io::Result<()> {
        let request = Head::read(&mut browser).await?;
        if request.get("host") != Some(&self.host) {
            return Head::response("403 Forbidden").write_with_text(&mut browser, "").await;
        }
        match &self.target {
            PreviewTarget::Page { .. } => self.send_file(&request, browser).await,
            PreviewTarget::Server { conversation, port } => self.forward(request, browser, conversation, *port).await,
        }
    }

    async fn send_file(&self, request: &Head, mut browser: BufReader<TcpStream>) -> io::Result<()> {
        let asked = request.line[1].split('?').next().unwrap_or_default();
        let mut path = format!(".{}", percent_decode_str(asked).decode_utf8_lossy());
        path += if path.ends_with('/') { "index.html" } else { "" };
        let (root, kind) = (self.root.clone(), mime_guess::from_path(&path).first_or_octet_stream());
        let open = move || {
            let folder = Folder::open(&root).map_err(|_| FileError::NotFound)?;
            folder.open_with_encoding(&folder.locate(&path)?)
        };
        let Ok((file, encoding)) = blocking(open).await else {
            return self
                .confine(&mut Head::response("404 Not Found"))
                .write_with_text(&mut browser, "There is no such file in the folder.")
                .await;
        };
        let mut head = Head::response("200 OK");
        head.set("content-type", encoding.map_or(kind.to_string(), |encoding| format!("{kind}; charset={encoding}")));
        self.confine(head.set("content-length", file.metadata()?.len().to_string()).set("connection", "close"))
            .write(&mut browser)
            .await?;
        copy(&mut tokio::fs::File::from_std(file), &mut browser).await.map(drop)
    }

    async fn forward(
        &self,
        mut request: Head,
        mut browser: BufReader<TcpStream>,
        conversation: &str,
        port: u16,
    ) -> io::Result<()> {
        let commands = self.engine.upgrade().and_then(|engine| engine.commands_of(conversation));
        let connected = match commands.as_ref().and_then(|commands| commands.network()) {
            Some(network) => network.connect(port).await.ok(),
            None => None,
        };
        drop(commands);
        let Some(mut job) = connected.map(BufReader::new) else {
            return self
                .confine(&mut Head::response("502 Bad Gateway"))
                .write_with_text(&mut browser, "The server isn't running.")
                .await;
        };

        // Servers for development answer only to the name that they know.
        let (own, ours) = (format!("localhost:{port}"), format!("http://{}", self.host));
        for name in ["origin", "referer"] {
            if let Some(rest) = request.get(name).and_then(|value| value.strip_prefix(&ours)).map(str::to_owned) {
                request.set(name, format!("http://{own}{rest}"));
            }
        }
        // One request a connection, so that every response gets the policy.
        let is_upgrade = request.get("upgrade").is_some();
        request
            .set("host", &own)
            .set("connection", if is_upgrade { "upgrade" } else { "close" })
            .write(&mut job)
            .await?;
        let length = request.get("content-length").and_then(|length| length.parse().ok()).unwrap_or(0);
        copy(&mut tokio::io::AsyncReadExt::take(&mut browser, length), &mut job).await?;

        let mut response = Head::read(&mut job).await?;
        let is_switch = is_upgrade && response.line[1] == "101";
        // After an interim head, the browser would take the next one as it comes.
        while response.line[1].starts_with('1') && !is_switch {
            response = Head::read(&mut job).await?;
        }
        let inside = [format!("http://{own}"), format!("http://127.0.0.1:{port}")];
        if let Some(rest) =
            response.get("location").and_then(|to| inside.iter().find_map(|start| to.strip_prefix(start)))
        {
            let location = format!("{ours}{rest}");
            response.set("location", location);
        }
        response.remove("x-frame-options").set("connection", if is_switch { "upgrade" } else { "close" });
        self.confine(&mut response).write(&mut browser).await?;
        if is_switch {
            copy_bidirectional(&mut browser, &mut job).await.map(drop)
        } else {
            copy(&mut job, &mut browser).await.map(drop)
        }
    }

    fn confine<'a>(&self, response: &'a mut Head) -> &'a mut Head {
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
            response.remove(reporting);
        }
        response.set("content-security-policy", policy).set("cache-control", "no-store");
        response.set("referrer-policy", "same-origin").set("x-dns-prefetch-control", "off")
    }
}
