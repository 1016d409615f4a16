//! One attempt at a reply: send, read the stream, and work out what it cost.

use std::pin::pin;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use bytes::Bytes;
use futures_util::{Stream, StreamExt, stream};
use kalfa_protocol::{Block, Charge, Live, Money, Problem, Tokens, reply_text};
use reqwest::Method;
use reqwest::header::{CONTENT_TYPE, HeaderMap};
use serde_json::Value;
use sse_stream::SseByteStream;
use tokio::time::{Instant, timeout, timeout_at};
use tokio_util::sync::CancellationToken;

use crate::client::read_body;
use crate::reply::{Decoder, Finish, Progress, Show};
use crate::search::Searching;
use crate::{Client, Dialect, Endpoint, ModelError, Reply, Request, Stop};

/// The most content that a reply may hold, in bytes. It is far above any model's output limit.
const LONGEST_REPLY: u64 = 20 << 20;
/// A stream may be this long in bytes, or as long as its output limit needs at one event a token.
const USUAL_LONGEST_STREAM: u64 = 40 << 20;
const BYTES_PER_EVENT: u64 = 600;
/// How long a finished reply may take to send its usage.
const USAGE_WAIT: Duration = Duration::from_secs(10);
/// English runs at about four bytes a token, so two overestimates most text.
const CAUTIOUS_BYTES_PER_TOKEN: u64 = 2;
/// For what a reply holds besides its content, such as the names of its calls.
const REPLY_OVERHEAD: u64 = 16;

/// How long a stream may go without new content.
#[derive(Clone, Copy, Debug)]
pub struct Patience {
    /// In the middle of text.
    pub writing: Duration,
    /// While the model reads, thinks or writes a call, all of which a server may keep to itself.
    pub working: Duration,
}

impl Patience {
    pub fn with(endpoint: &Endpoint) -> Self {
        let (writing, working) = if endpoint.is_local() { (15, 30) } else { (3, 10) };
        Self { writing: Duration::from_mins(writing), working: Duration::from_mins(working) }
    }
}

#[derive(Debug)]
pub struct Attempt {
    /// `None` when it was stopped.
    pub outcome: Option<Result<Reply, ModelError>>,
    /// `None` when the provider never took the request.
    pub charge: Option<Charge>,
}

impl Client {
    pub async fn stream(
        &self,
        endpoint: &Endpoint,
        request: &Request<'_>,
        patience: Patience,
        stop: &CancellationToken,
        show: &mut (dyn FnMut(Live) + Send),
    ) -> Attempt {
        let body = endpoint.dialect.body(endpoint, request);
        self.exchange(endpoint, (request, body), patience, stop, show).await.0
    }

    /// Also gives what the stream said of web searches.
    pub(crate) async fn exchange(
        &self,
        endpoint: &Endpoint,
        (request, body): (&Request<'_>, Value),
        patience: Patience,
        stop: &CancellationToken,
        show: Show<'_>,
    ) -> (Attempt, Searching) {
        let mut exchange = Exchange {
            endpoint,
            model: &request.model.id,
            patience,
            decoder: endpoint.dialect.decoder(),
            longest_stream: USUAL_LONGEST_STREAM.max(request.output_limit.saturating_mul(BYTES_PER_EVENT)),
            progress: Progress::default(),
            refused: false,
        };
        let ended =
            stop.run_until_cancelled(exchange.run(self, endpoint.dialect.route(), body.to_string(), show)).await;
        let (charge, mut searching) = (exchange.charge(request), std::mem::take(&mut exchange.progress.searching));
        searching.is_billed = exchange.progress.cost.is_some();
        (Attempt { outcome: ended.map(|ended| ended.and_then(|()| exchange.reply())), charge }, searching)
    }
}

struct Exchange<'a> {
    endpoint: &'a Endpoint,
    model: &'a str,
    patience: Patience,
    decoder: Box<dyn Decoder>,
    longest_stream: u64,
    progress: Progress,
    /// The provider sent an error, or was never reached.
    refused: bool,
}

impl Exchange<'_> {
    async fn run(&mut self, client: &Client, route: &str, body: String, show: Show<'_>) -> Result<(), ModelError> {
        let endpoint = self.endpoint;
        let request = client.request(endpoint, Method::POST, endpoint.url(route)).map_err(|failure| {
            self.refused = true;
            ModelError::lasting(failure)
        })?;
        let sending = request.header(CONTENT_TYPE, "application/json").body(body).send();
        let sent = timeout(self.patience.working, sending).await.map_err(|_| ModelError::passing(Problem::Stalled))?;
        let mut response = sent.map_err(|error| {
            self.refused = error.is_connect();
            ModelError::from_network(endpoint, error)
        })?;

        let kind = response.headers().get(CONTENT_TYPE).and_then(|kind| kind.to_str().ok()).unwrap_or_default();
        if !response.status().is_success() || kind.starts_with("application/json") || kind.starts_with("text/html") {
            self.refused = true;
            let body = timeout(self.patience.writing, read_body(&mut response)).await.unwrap_or_default();
            return Err(ModelError::from_body(
                endpoint,
                self.model,
                response.status().as_u16(),
                response.headers(),
                &body,
            ));
        }
        let read = self.read(response.bytes_stream(), show).await;
        let is_empty = self.progress.received == 0 && self.progress.tokens.is_none() && self.progress.finish.is_none();
        let has_ended = read.as_ref().err().is_none_or(|error| error.failure == Problem::Dropped.into());
        // This is how LM Studio can answer a prompt that is too long.
        if is_empty && has_ended && endpoint.runs_models_here() {
            return Err(ModelError::lasting(Problem::EmptyReply.because("the stream was empty")));
        }
        read
    }

    async fn read(
        &mut self,
        bytes: impl Stream<Item = reqwest::Result<Bytes>>,
        show: Show<'_>,
    ) -> Result<(), ModelError> {
        let (length, longest) = (AtomicU64::new(0), self.longest_stream);
        let bounded = bytes.take_while(|chunk| {
            length.fetch_add(chunk.as_ref().map_or(0, Bytes::len) as u64, Relaxed);
            std::future::ready(length.load(Relaxed) <= longest)
        });
        // Some servers close without the blank line that ends their last event.
        let ended = bounded.chain(stream::iter([Ok(Bytes::from_static(b"\n\n"))]));
        let mut events = pin!(SseByteStream::new(ended));
        let mut advanced = Instant::now();

        while !self.progress.closed {
            let finished = self.progress.finish.is_some();
            let limit = if self.progress.writing { self.patience.writing } else { self.patience.working };
            let event = match timeout_at(advanced + if finished { limit.min(USAGE_WAIT) } else { limit }, events.next())
                .await
            {
                // Another attempt would only be as endless, and be paid for again.
                _ if length.load(Relaxed) > longest || self.progress.received > LONGEST_REPLY => {
                    let passed = if self.progress.received > LONGEST_REPLY { LONGEST_REPLY } else { longest };
                    return Err(ModelError::lasting(Problem::EndlessReply { megabytes: passed >> 20 }));
                }
                Ok(Some(Ok(event))) => event,
                _ if finished => break,
                Ok(Some(Err(error))) => return Err(ModelError::passing(Problem::Dropped.because(error))),
                Ok(None) => return Err(ModelError::passing(Problem::Dropped)),
                Err(_) => return Err(ModelError::passing(Problem::Stalled)),
            };
            let received = self.progress.received;
            self.take(event.event.as_deref(), event.data.as_deref().unwrap_or_default().trim(), show)?;
            if self.progress.received > received || self.progress.finish.is_some() != finished {
                advanced = Instant::now();
            }
        }
        Ok(())
    }

    fn take(&mut self, name: Option<&str>, data: &str, show: Show<'_>) -> Result<(), ModelError> {
        self.progress.closed = data == "[DONE]";
        if self.progress.closed || data.is_empty() {
            return Ok(());
        }
        let parsed = serde_json::from_str::<Value>(data);
        if let Ok(event) = &parsed {
            self.decoder.event(event, &mut self.progress, show);
        }
        let has_error = |event: &Value| {
            !event["error"].is_null() || !event["response"]["error"].is_null() || event["type"] == "error"
        };
        match parsed {
            Ok(event) if name == Some("error") || has_error(&event) => {
                self.refused = true;
                Err(ModelError::from_body(self.endpoint, self.model, 200, &HeaderMap::new(), data))
            }
            // Skipping it could leave a hole in a file's content.
            Err(error) if self.progress.finish.is_none() && name != Some("ping") => {
                Err(ModelError::passing(Problem::Dropped.because(format!("unreadable event: {error}"))))
            }
            _ => Ok(()),
        }
    }

    fn reply(self) -> Result<Reply, ModelError> {
        // Other streams may end with only `[DONE]`. This protocol always says how a response ended.
        if self.endpoint.dialect == Dialect::Responses && self.progress.finish.is_none() {
            return Err(ModelError::passing(Problem::Dropped));
        }
        let stop = match self.progress.finish.unwrap_or(Finish::Reply(Stop::Whole)) {
            Finish::Reply(stop) => stop,
            Finish::Refused(reason) => return Err(ModelError::lasting(Problem::Refused { reason })),
            Finish::WindowFull => return Err(ModelError::lasting(Problem::TooLong)),
            Finish::Void(reason) => return Err(ModelError::passing(Problem::Dropped.because(reason))),
        };
        let mut blocks = self.decoder.blocks();
        if stop == Stop::Cut {
            blocks = vec![Block::Text { text: reply_text(&blocks) }];
        }
        Ok(Reply { blocks, stop })
    }

    fn charge(&self, request: &Request<'_>) -> Option<Charge> {
        let Progress { tokens, tokens_final, cost, received, fee, .. } = self.progress;
        if self.refused && tokens.is_none() && received == 0 {
            return None;
        }
        let (most, none) = (request.most_prompt_tokens, Tokens::default());
        let guess =
            if request.is_cached() { Tokens { cache_write: most, ..none } } else { Tokens { input: most, ..none } };
        let mut tokens = tokens.unwrap_or(guess);
        if !tokens_final {
            let written = received.div_ceil(CAUTIOUS_BYTES_PER_TOKEN) + REPLY_OVERHEAD;
            tokens.output = tokens.output.max(written.min(request.output_limit));
        }
        let rates = request.model.rates(tokens.prompt());
        let cost = cost.or(rates.map(|rates| rates.cost(&tokens))).map(|cost| Money(cost.0.saturating_add(fee.0)));
        // Of a model without a price, the fee is all that is known.
        let cost = cost.or((fee.0 > 0).then_some(fee));
        Some(Charge { tokens, cost, rates, estimated: !tokens_final, local: request.model.is_local })
    }
}

#[cfg(test)]
mod tests;
