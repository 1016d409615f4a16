use std::collections::VecDeque;
use std::error::Error;
use std::ffi::OsStr;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use kalfa_protocol::OwnTool;
use kalfa_sandbox::Unconfined;
use parking_lot::Mutex;
use rmcp::model::{CallToolRequestParams, ProgressNotificationParam, ProtocolVersion};
use rmcp::service::{ClientInitializeError, NotificationContext, RoleClient, RunningService, ServiceError};
use rmcp::transport::StreamableHttpClientTransport;
use rmcp::transport::async_rw::AsyncRwTransport;
use rmcp::transport::auth::AuthClient;
use rmcp::transport::streamable_http_client::{AuthRequiredError, StreamableHttpClientTransportConfig};
use rmcp::{ClientHandler, ClientLifecycleMode, ClientServiceExt};
use serde_json::{Map, Value};
use tokio::io::AsyncReadExt;
use tokio::process::ChildStderr;
use tokio::sync::Notify;
use tokio::time::timeout;
use url::{Host, Url};

use crate::sign_in::{self, Store};
use crate::{Keeper, Launch, Output};

const LARGEST_MESSAGE: usize = 32 << 20;
const COMPLAINTS_KEPT: usize = 8000;
/// For a program that has failed to finish saying why.
const LAST_WORDS_WAIT: Duration = Duration::from_millis(200);

type Service = RunningService<RoleClient, Listener>;
pub(crate) type Fault = Box<dyn Error + Send + Sync>;
/// The end of what a program wrote to its standard error.
type Complaints = Arc<Mutex<VecDeque<u8>>>;

/// Dropping it ends the server's processes.
pub struct Connection {
    pub tools: Vec<OwnTool>,
    service: Service,
    launch: Launch,
    sign_in: Option<Store>,
    _program: Option<Unconfined>,
}

#[derive(Default)]
struct Listener {
    progress: Notify,
}

impl ClientHandler for Listener {
    async fn on_progress(&self, _: ProgressNotificationParam, _: NotificationContext<RoleClient>) {
        self.progress.notify_waiters();
    }
}

pub enum OpenError {
    NeedsSignIn,
    Failed(String),
}

pub enum CallError {
    /// The server is fine, and said no.
    Refused(String),
    Lost(String),
    /// The call was not made.
    NeedsSignIn,
}

impl Connection {
    /// A program starts in `home`, and is looked for on `path`. This has no time limit of its own.
    pub async fn open(launch: Launch, home: &Path, path: &OsStr) -> Result<Self, String> {
        Self::open_signed_in(launch, home, path, None).await.map_err(|error| match error {
            OpenError::NeedsSignIn => "it wants a sign-in".to_owned(),
            OpenError::Failed(cause) => cause,
        })
    }

    /// As `open`, with the sign-in that `keeper` has.
    pub async fn open_signed_in(
        launch: Launch,
        home: &Path,
        path: &OsStr,
        keeper: Option<Arc<dyn Keeper>>,
    ) -> Result<Self, OpenError> {
        let (complaints, sign_in) = (Complaints::default(), keeper.map(Store::new));
        let open = async |lifecycle| {
            let (service, program) = match launch.address() {
                Some(url) => (reach(&launch, &url, sign_in.clone(), lifecycle).await?, None),
                None => start(&launch, (home, path), &complaints, lifecycle).await?,
            };
            Ok::<_, Fault>((service.list_all_tools().await?, service, program))
        };
        let (preferred_versions, legacy_version) =
            (vec![ProtocolVersion::LATEST], Some(ProtocolVersion::LATEST_WITH_INITIALIZE));
        let mut opened = open(ClientLifecycleMode::Auto { preferred_versions, legacy_version }).await;
        // Some older servers die of the newer greeting.
        if opened.as_ref().is_err_and(|fault| fault.is::<ClientInitializeError>() && !wants_sign_in(&**fault)) {
            complaints.lock().clear();
            opened = open(ClientLifecycleMode::Initialize).await;
        }
        match opened {
            Ok((tools, service, _program)) => {
                let tools = tools.into_iter().map(|tool| OwnTool {
                    name: tool.name.into_owned(),
                    description: launch.redact(&tool.description.unwrap_or_default()),
                    schema: Value::Object((*tool.input_schema).clone()),
                });
                Ok(Self { tools: tools.collect(), service, launch, sign_in, _program })
            }
            Err(fault) if wants_sign_in(&*fault) => Err(OpenError::NeedsSignIn),
            Err(fault) => {
                tokio::time::sleep(LAST_WORDS_WAIT).await;
                let said = String::from_utf8_lossy(complaints.lock().make_contiguous()).into_owned();
                Err(OpenError::Failed(redact(&launch, sign_in.as_ref(), format!("{fault}\n{said}").trim())))
            }
        }
    }

    pub fn is_closed(&self) -> bool {
        self.service.is_transport_closed()
    }

    /// Returns once the server has reported no progress for so long.
    pub async fn silence(&self, patience: Duration) {
        while timeout(patience, self.service.service().progress.notified()).await.is_ok() {}
    }

    pub async fn call(&self, tool: &str, arguments: Map<String, Value>) -> Result<Output, CallError> {
        let request = CallToolRequestParams::new(tool.to_owned()).with_arguments(arguments);
        let redact = |text: &str| redact(&self.launch, self.sign_in.as_ref(), text);
        let output = self.service.call_tool(request).await.map(Output::of).map_err(|error| match error {
            ServiceError::McpError(refusal) => CallError::Refused(redact(&refusal.message)),
            other if wants_sign_in(&other) => CallError::NeedsSignIn,
            other => CallError::Lost(redact(&other.to_string())),
        })?;
        Ok(Output { text: redact(&output.text), ..output })
    }
}

fn redact(launch: &Launch, sign_in: Option<&Store>, text: &str) -> String {
    launch.redact(&sign_in.map_or_else(|| text.to_owned(), |store| store.redact(text)))
}

fn wants_sign_in(fault: &(dyn Error + 'static)) -> bool {
    fault.downcast_ref().is_some_and(ClientInitializeError::is_authorization_required)
        || std::iter::successors(Some(fault), |fault| (*fault).source()).any(|cause| cause.is::<AuthRequiredError>())
}

async fn start(
    launch: &Launch,
    (home, path): (&Path, &OsStr),
    complaints: &Complaints,
    lifecycle: ClientLifecycleMode,
) -> Result<(Service, Option<Unconfined>), Fault> {
    let path = launch.env.get("PATH").map_or(path, OsStr::new);
    let program = which::which_in(&launch.command, Some(path), home);
    let mut command = Unconfined::command(&program.map_err(|_| format!("{} is not installed", launch.place()))?);
    command.args(launch.args.iter().flatten()).env("PATH", path).envs(&launch.env).current_dir(home);
    let (program, input, output, errors) = Unconfined::spawn(command)?;
    tokio::spawn(keep_end(errors, complaints.clone()));
    let transport = AsyncRwTransport::new_client(output, input).with_max_line_length(LARGEST_MESSAGE);
    Ok((Listener::default().serve_with_lifecycle(transport, lifecycle).await?, Some(program)))
}

async fn keep_end(mut errors: ChildStderr, complaints: Complaints) {
    let mut piece = [0; 4096];
    while let Ok(count @ 1..) = errors.read(&mut piece).await {
        let mut kept = complaints.lock();
        kept.extend(&piece[..count]);
        let excess = kept.len().saturating_sub(COMPLAINTS_KEPT);
        kept.drain(..excess);
    }
}

async fn reach(
    launch: &Launch,
    url: &Url,
    sign_in: Option<Store>,
    lifecycle: ClientLifecycleMode,
) -> Result<Service, Fault> {
    let manager = match sign_in {
        Some(store) => sign_in::resume(launch, url, store).await?,
        None => None,
    };
    let is_sent = |name: &String| manager.is_none() || !name.eq_ignore_ascii_case("authorization");
    let headers = launch.headers.iter().filter(|(name, _)| is_sent(name));
    let headers = headers.map(|(name, value)| Ok((name.parse()?, value.parse()?)));
    let config = StreamableHttpClientTransportConfig::with_uri(url.as_str())
        .custom_headers(headers.collect::<Result<_, Fault>>()?)
        .max_sse_event_size(LARGEST_MESSAGE)
        .max_json_response_size(LARGEST_MESSAGE);
    let (listener, client) = (Listener::default(), http_client(url)?);
    Ok(match manager {
        Some(manager) => {
            let transport = StreamableHttpClientTransport::with_client(AuthClient::new(client, manager), config);
            listener.serve_with_lifecycle(transport, lifecycle).await?
        }
        None => {
            listener.serve_with_lifecycle(StreamableHttpClientTransport::with_client(client, config), lifecycle).await?
        }
    })
}

pub(crate) fn http_client(url: &Url) -> reqwest::Result<reqwest::Client> {
    // A redirect would take the headers to a host that the person didn't choose.
    let client = reqwest::Client::builder().redirect(reqwest::redirect::Policy::none());
    if is_loopback(url) { client.no_proxy() } else { client }.build()
}

pub(crate) fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        other => other == Some(Host::Domain("localhost")),
    }
}
