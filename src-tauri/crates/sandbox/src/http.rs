//! Serves one HTTP request on a connection, and can pass it on to another server.

use std::convert::Infallible;
use std::io;
use std::sync::Arc;

use http_body_util::combinators::BoxBody;
use http_body_util::{BodyExt, Full};
use hyper::body::{Bytes, Incoming};
use hyper::header::{CONNECTION, CONTENT_TYPE, HeaderValue};
use hyper::service::service_fn;
use hyper::{Method, StatusCode, client, server, upgrade};
use hyper_util::rt::TokioIo;
use parking_lot::Mutex;
use tokio::io::copy_bidirectional;
use tokio::task::JoinSet;

use crate::Stream;

pub type Response = hyper::Response<BoxBody<Bytes, io::Error>>;

pub struct Exchange {
    pub request: hyper::Request<Incoming>,
    /// What goes on after the answer's head, such as a tunnel. It ends with the connection's own task.
    helpers: Arc<Mutex<JoinSet<()>>>,
}

/// Returns once the connection and all that came of it have ended.
pub async fn serve<F: Future<Output = Response> + Send>(client: impl Stream + 'static, answer: impl Fn(Exchange) -> F) {
    let helpers = Arc::<Mutex<JoinSet<()>>>::default();
    let shared = helpers.clone();
    let service = service_fn(move |request: hyper::Request<Incoming>| {
        let method = request.method().clone();
        let answering = answer(Exchange { request, helpers: shared.clone() });
        async move {
            let mut response = answering.await;
            // An idle connection would hold one of the few places that there are.
            if !becomes_tunnel(&method, response.status()) {
                response.headers_mut().insert(CONNECTION, HeaderValue::from_static("close"));
            }
            Ok::<_, Infallible>(response)
        }
    });
    let mut builder = server::conn::http1::Builder::new();
    let connection =
        builder.half_close(true).preserve_header_case(true).serve_connection(TokioIo::new(client), service);
    if connection.with_upgrades().await.is_ok() {
        let left = std::mem::take(&mut *helpers.lock());
        left.join_all().await;
    }
}

/// A whole response, with a sentence for its body.
pub fn text(status: StatusCode, sentence: impl Into<String>) -> Response {
    let mut response = Response::new(Full::from(sentence.into()).map_err(|never| match never {}).boxed());
    *response.status_mut() = status;
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static("text/plain; charset=utf-8"));
    response
}

fn becomes_tunnel(method: &Method, status: StatusCode) -> bool {
    status == StatusCode::SWITCHING_PROTOCOLS || (method == Method::CONNECT && status.is_success())
}

impl Exchange {
    /// Sends the request to `server`, and gives its response. If that opens a tunnel, both ends are joined.
    pub async fn forward(mut self, server: impl Stream + 'static) -> io::Result<Response> {
        let (method, client) = (self.request.method().clone(), upgrade::on(&mut self.request));
        let mut builder = client::conn::http1::Builder::new();
        let (mut sender, connection) =
            builder.preserve_header_case(true).handshake(TokioIo::new(server)).await.map_err(io::Error::other)?;
        // A failure of the connection comes out of the response or its body too.
        self.helpers.lock().spawn(async { drop(connection.with_upgrades().await) });
        let mut response = sender.send_request(self.request).await.map_err(io::Error::other)?;
        if becomes_tunnel(&method, response.status()) {
            let server = upgrade::on(&mut response).await.map_err(io::Error::other)?;
            self.helpers.lock().spawn(join(client, TokioIo::new(server)));
        }
        Ok(response.map(|body| body.map_err(io::Error::other).boxed()))
    }

    /// Answers a CONNECT by joining its client to `server`.
    pub fn tunnel(self, server: impl Stream + 'static) -> Response {
        self.helpers.lock().spawn(join(upgrade::on(self.request), server));
        Response::default()
    }
}

async fn join(client: upgrade::OnUpgrade, mut server: impl Stream) {
    if let Ok(client) = client.await {
        // Either side may just hang up.
        let _ = copy_bidirectional(&mut TokioIo::new(client), &mut server).await;
    }
}
