use std::collections::VecDeque;
use std::error::Error;
use std::ffi::OsStr;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use kalfa_protocol::OwnTool;
use kalfa_sandbox::Unconfined;
use parking_lot::Mutex;
use rmcp::model::{CallToolRequestParams, ContentBlock, ResourceContents};
use rmcp::service::{RoleClient, RunningService, ServiceError, ServiceExt};
use rmcp::transport::StreamableHttpClientTransport;
use rmcp::transport::async_rw::AsyncRwTransport;
use rmcp::transport::streamable_http_client::StreamableHttpClientTransportConfig;
use serde_json::{Map, Value};
use tokio::io::AsyncReadExt;
use tokio::process::ChildStderr;
use url::{Host, Url};

use crate::Launch;

const LARGEST_MESSAGE: usize = 32 << 20;
const COMPLAINTS_KEPT: usize = 8000;
/// For a program that has failed to finish saying why.
const LAST_WORDS_WAIT: Duration = Duration::from_millis(200);

type Service = RunningService<RoleClient, ()>;
type Fault = Box<dyn Error + Send + Sync>;
/// The end of what a program wrote to its standard error.
type Complaints = Arc<Mutex<VecDeque<u8>>>;

/// Dropping it ends the server's processes.
pub struct Connection {
    pub tools: Vec<OwnTool>,
    service: Service,
    launch: Launch,
    _program: Option<Unconfined>,
}

#[derive(Default)]
pub struct Output {
    pub text: String,
    pub pictures: Vec<Vec<u8>>,
    pub is_error: bool,
}

pub enum CallError {
    /// The server is fine, and said no.
    Refused(String),
    Lost(String),
}

impl Connection {
    /// A program starts in `home`, and is looked for on `path`. This has no time limit of its own.
    pub async fn open(launch: Launch, home: &Path, path: &OsStr) -> Result<Self, String> {
        let complaints = Complaints::default();
        let opening = async {
            let (service, program) = match launch.address() {
                Some(url) => (reach(&launch, &url).await?, None),
                None => start(&launch, home, path, &complaints).await?,
            };
            Ok::<_, Fault>((service.list_all_tools().await?, service, program))
        };
        match opening.await {
            Ok((tools, service, _program)) => {
                let tools = tools.into_iter().map(|tool| OwnTool {
                    name: tool.name.into_owned(),
                    description: launch.redact(&tool.description.unwrap_or_default()),
                    schema: Value::Object((*tool.input_schema).clone()),
                });
                Ok(Self { tools: tools.collect(), service, launch, _program })
            }
            Err(fault) => {
                tokio::time::sleep(LAST_WORDS_WAIT).await;
                let said = String::from_utf8_lossy(complaints.lock().make_contiguous()).into_owned();
                Err(launch.redact(format!("{fault}\n{said}").trim()))
            }
        }
    }

    pub fn is_closed(&self) -> bool {
        self.service.is_transport_closed()
    }

    pub async fn call(&self, tool: &str, arguments: Map<String, Value>) -> Result<Output, CallError> {
        let request = CallToolRequestParams::new(tool.to_owned()).with_arguments(arguments);
        let result = self.service.call_tool(request).await.map_err(|error| match error {
            ServiceError::McpError(refusal) => CallError::Refused(self.launch.redact(&refusal.message)),
            other => CallError::Lost(self.launch.redact(&other.to_string())),
        })?;
        let (mut texts, mut pictures) = (Vec::new(), Vec::new());
        for block in result.content {
            match block {
                ContentBlock::Text(block) => texts.push(block.text),
                ContentBlock::Image(block) => pictures.push(BASE64_STANDARD.decode(block.data).unwrap_or_default()),
                ContentBlock::ResourceLink(link) => texts.push(format!("{}: {}", link.name, link.uri)),
                ContentBlock::Resource(block) => texts.push(match block.resource {
                    ResourceContents::TextResourceContents { text, .. } => text,
                    _ => "[A binary file was left out.]".to_owned(),
                }),
                _ => texts.push("[Sound or other content was left out.]".to_owned()),
            }
        }
        texts.extend(result.structured_content.filter(|_| texts.is_empty()).map(|value| value.to_string()));
        Ok(Output { text: self.launch.redact(&texts.join("\n")), pictures, is_error: result.is_error == Some(true) })
    }
}

async fn start(
    launch: &Launch,
    home: &Path,
    path: &OsStr,
    complaints: &Complaints,
) -> Result<(Service, Option<Unconfined>), Fault> {
    let path = launch.env.get("PATH").map_or(path, OsStr::new);
    let program = which::which_in(&launch.command, Some(path), home);
    let mut command = Unconfined::command(&program.map_err(|_| format!("{} is not installed", launch.place()))?);
    command.args(launch.args.iter().flatten()).env("PATH", path).envs(&launch.env).current_dir(home);
    let (program, input, output, errors) = Unconfined::spawn(command)?;
    tokio::spawn(keep_end(errors, complaints.clone()));
    let transport = AsyncRwTransport::new_client(output, input).with_max_line_length(LARGEST_MESSAGE);
    Ok((().serve(transport).await?, Some(program)))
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

async fn reach(launch: &Launch, url: &Url) -> Result<Service, Fault> {
    let is_loopback = match url.host() {
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        other => other == Some(Host::Domain("localhost")),
    };
    // A redirect would take the headers to a host that the person didn't choose.
    let client = reqwest::Client::builder().redirect(reqwest::redirect::Policy::none());
    let client = if is_loopback { client.no_proxy() } else { client }.build()?;
    let headers = launch.headers.iter().map(|(name, value)| Ok((name.parse()?, value.parse()?)));
    let config = StreamableHttpClientTransportConfig::with_uri(url.as_str())
        .custom_headers(headers.collect::<Result<_, Fault>>()?)
        .max_sse_event_size(LARGEST_MESSAGE)
        .max_json_response_size(LARGEST_MESSAGE);
    Ok(().serve(StreamableHttpClientTransport::with_client(client, config)).await?)
}
