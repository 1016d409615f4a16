//! Every server here is the test's own, on loopback, and no name is really looked up.

use std::sync::atomic::{AtomicUsize, Ordering};

use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};

use super::*;

struct Rules(Vec<HostRule>);

impl Warden for Rules {
    fn admits<'a>(&'a self, destination: &'a Destination) -> Answer<'a, bool> {
        Box::pin(async { self.allows(destination) })
    }

    fn allows(&self, destination: &Destination) -> bool {
        self.0.iter().any(|rule| rule.covers(destination))
    }

    fn misled(&self, _: &Destination) {}
}

/// Answers with the head that it got, and then with whatever else comes at once.
async fn echo() -> u16 {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let port = listener.local_addr().unwrap().port();
    tokio::spawn(async move {
        while let Ok((stream, _)) = listener.accept().await {
            let mut stream = BufReader::new(stream);
            let mut head = String::new();
            while !head.ends_with("\r\n\r\n") && stream.read_line(&mut head).await.unwrap() > 0 {}
            stream.write_all(format!("HTTP/1.1 200 OK\r\n\r\n{head}").as_bytes()).await.unwrap();
            let rest = stream.buffer().to_vec();
            stream.write_all(&rest).await.unwrap();
        }
    });
    port
}

/// Gives the answer, and how often a name was looked up. `local.test` is 127.0.0.1, and no other name exists.
async fn ask(rules: &[&str], upstream: Matcher, request: &str) -> (String, usize) {
    let lookups = Arc::new(AtomicUsize::new(0));
    let counted = lookups.clone();
    let resolve: Resolver = Box::new(move |name| {
        counted.fetch_add(1, Ordering::Relaxed);
        Box::pin(async move { Vec::from_iter((name == "local.test").then_some(IpAddr::from([127, 0, 0, 1]))) })
    });
    let warden = Arc::new(Rules(rules.iter().map(|rule| rule.parse().unwrap()).collect()));
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let mut client = TcpStream::connect(listener.local_addr().unwrap()).await.unwrap();
    tokio::spawn(Proxy { warden, resolve, upstream }.serve(listener));
    client.write_all(request.as_bytes()).await.unwrap();
    let mut answer = String::new();
    client.read_to_string(&mut answer).await.ok();
    (answer, lookups.load(Ordering::Relaxed))
}

fn direct() -> Matcher {
    Matcher::builder().build()
}

#[tokio::test]
async fn a_name_that_leads_to_loopback_needs_its_address_allowed_too() {
    let request = format!("GET http://local.test:{}/a?b HTTP/1.1\r\nhost: other.test\r\n\r\n", echo().await);
    let (answer, lookups) = ask(&[], direct(), &request).await;
    assert!(answer.contains("was not allowed") && lookups == 0, "{answer}");
    assert!(ask(&["local.test"], direct(), &request).await.0.contains("leads to a private address"));
    let (answer, lookups) = ask(&["local.test", "127.0.0.1"], direct(), &request).await;
    assert!(answer.contains("GET /a?b HTTP/1.1") && answer.contains("host: local.test:") && lookups == 1, "{answer}");
}

#[tokio::test]
async fn a_tunnel_carries_bytes_both_ways() {
    let request = format!("CONNECT 127.0.0.1:{} HTTP/1.1\r\n\r\nINNER / HTTP/1.1\r\n\r\n", echo().await);
    let (answer, _) = ask(&["127.0.0.1"], direct(), &request).await;
    assert!(answer.starts_with("HTTP/1.1 200") && answer.contains("INNER /"), "{answer}");
}

#[tokio::test]
async fn the_systems_proxy_gets_the_admitted_request_and_no_other() {
    let port = echo().await;
    let upstream = || Matcher::builder().all(format!("http://me:secret@127.0.0.1:{port}")).build();
    let two = "GET http://shop.test/ HTTP/1.1\r\n\r\nGET http://other.test/ HTTP/1.1\r\n\r\n";
    let (answer, _) = ask(&["shop.test"], upstream(), two).await;
    assert!(answer.contains("GET http://shop.test/") && answer.contains("proxy-authorization: Basic"), "{answer}");
    assert!(!answer.contains("other.test"));
    assert!(
        ask(&["shop.test"], upstream(), "CONNECT shop.test:443 HTTP/1.1\r\n\r\n")
            .await
            .0
            .contains("CONNECT shop.test:443")
    );
}
