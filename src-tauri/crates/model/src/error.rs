//! Turns what providers and the network say into a problem that a person can act on.

use std::error::Error;
use std::time::Duration;

use kalfa_protocol::{Failure, Problem};
use reqwest::header::HeaderMap;
use serde_json::Value;

use crate::quirks::{self, Meaning};
use crate::reply::text;
use crate::{Endpoint, retry};

const DETAILS_CHARS: usize = 2000;

#[derive(Clone, Debug, PartialEq)]
pub struct ModelError {
    pub failure: Failure,
    pub remedy: Remedy,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Remedy {
    None,
    /// After the wait that the server named, if it named one.
    Retry(Option<Duration>),
    /// Send the history without its signed reasoning.
    DropReasoning,
    /// Send the history with a word of the model's between a tool's result and the person's message.
    MindOrder,
}

impl ModelError {
    pub(crate) fn lasting(failure: impl Into<Failure>) -> Self {
        Self { failure: failure.into(), remedy: Remedy::None }
    }

    pub(crate) fn passing(failure: impl Into<Failure>) -> Self {
        Self { failure: failure.into(), remedy: Remedy::Retry(None) }
    }

    /// The context window that an overflow's message names.
    pub fn named_window(&self) -> Option<u64> {
        let details = self.failure.details.as_deref()?;
        quirks::BEFORE_WINDOW.iter().find_map(|before| {
            let rest = details.split_once(before)?.1.trim_start();
            rest.split(|letter: char| !letter.is_ascii_digit()).next()?.parse().ok().filter(|size| *size > 0)
        })
    }

    pub(crate) fn from_network(endpoint: &Endpoint, error: reqwest::Error) -> Self {
        let (host, is_connect) = (endpoint.host(), error.is_connect() || error.is_timeout());
        let error = error.without_url();
        let causes = std::iter::successors(Some(&error as &dyn Error), |error| (*error).source());
        let details = causes.map(ToString::to_string).collect::<Vec<_>>().join(": ");
        if details.to_lowercase().contains("certificate") {
            Self::lasting(Problem::UntrustedCertificate { host }.because(details))
        } else if is_connect {
            Self::passing(Problem::Offline { host, local: endpoint.is_local() }.because(details))
        } else {
            Self::passing(Problem::Dropped.because(details))
        }
    }

    /// `status` is 200 for an error that came inside a stream.
    pub(crate) fn from_body(endpoint: &Endpoint, model: &str, status: u16, headers: &HeaderMap, body: &str) -> Self {
        let body = endpoint.redact(body);
        let (problem, remedy) = Report::read(status, &body).judge(endpoint, model);
        let remedy = match (remedy, headers.get("x-should-retry").and_then(|value| value.to_str().ok())) {
            (Remedy::Retry(_), Some("false")) => Remedy::None,
            (Remedy::Retry(_), _) | (Remedy::None, Some("true")) => {
                Remedy::Retry(retry::named_wait(headers).or_else(|| retry::wait_in_body(&body)))
            }
            (other, _) => other,
        };
        let excerpt: String = body.trim().chars().take(DETAILS_CHARS).collect();
        Self { failure: problem.because(format!("HTTP {status}: {excerpt}")), remedy }
    }
}

struct Report {
    status: u16,
    /// The error's types, codes and messages, in lower case.
    words: String,
    is_json: bool,
}

impl Report {
    fn read(http_status: u16, body: &str) -> Self {
        let parsed = serde_json::from_str::<Value>(body).unwrap_or_default();
        // Gemini wraps its error in an array.
        let top = parsed.get(0).unwrap_or(&parsed);
        let error = top.get("error").or(top.pointer("/response/error")).unwrap_or(top);
        let fields = ["", "/type", "/code", "/message", "/details/error_code", "/metadata/raw", "/metadata/reason"];
        let words = fields.map(|field| error.pointer(field).map_or("", text)).join(" ").to_lowercase();
        let named =
            error["code"].as_u64().and_then(|code| u16::try_from(code).ok()).filter(|code| (400..600).contains(code));
        let status = match http_status {
            200 if error.is_object() || error.is_string() => named.unwrap_or_else(|| status_of_kind(&words)),
            other => other,
        };
        Self { status, words, is_json: !parsed.is_null() }
    }

    fn says(&self, phrases: &[&str]) -> bool {
        phrases.iter().any(|phrase| self.words.contains(phrase))
    }

    fn judge(&self, endpoint: &Endpoint, model: &str) -> (Problem, Remedy) {
        let (provider, model) = (endpoint.provider, model.to_owned());
        let meaning = quirks::PHRASES.iter().find(|(_, phrases)| self.says(phrases)).map(|(meaning, _)| *meaning);
        let lasting = match (meaning, self.status) {
            (Some(Meaning::Busy), _) => return (Problem::RateLimited { provider }, Remedy::Retry(None)),
            (Some(Meaning::StaleReasoning), _) => return (Problem::Rejected { provider }, Remedy::DropReasoning),
            (Some(Meaning::WrongOrder), _) => return (Problem::Rejected { provider }, Remedy::MindOrder),
            (Some(Meaning::NoCredit), _) | (_, 402) => Problem::NoCredit { provider },
            (Some(Meaning::NeedsWorkspace), _) => Problem::NeedsWorkspace,
            (Some(Meaning::PrivacySettings), _) => Problem::PrivacySettings { model },
            (_, 401) if endpoint.key.is_none() => Problem::NoKey { provider },
            (_, 429) => return (Problem::RateLimited { provider }, Remedy::Retry(None)),
            (Some(Meaning::WrongKey), _) | (_, 401) => Problem::WrongKey { provider },
            (Some(Meaning::TooLong), _) | (_, 413) => Problem::TooLong,
            (Some(Meaning::BadMedia), _) => Problem::Rejected { provider },
            (Some(Meaning::NoTools), _) => Problem::NoTools { model },
            (None, 403) => Problem::NotPermitted { provider },
            (None, 400 | 404 | 410) if !model.is_empty() && self.names_a_missing_model() => {
                Problem::ModelGone { model }
            }
            (None, 408 | 409 | 500..) => return (Problem::ProviderDown { provider }, Remedy::Retry(None)),
            (None, ..400 | 404 | 405) => Problem::BadServer { address: endpoint.server().to_owned() },
            (None, _) => Problem::Rejected { provider },
        };
        (lasting, Remedy::None)
    }

    fn names_a_missing_model(&self) -> bool {
        let is_gone =
            self.says(&["not found", "not exist", "not a valid", "invalid model", "retired", "decommissioned"]);
        self.is_json && self.says(&["model", "no endpoints found"]) && (self.status != 400 || is_gone)
    }
}

fn status_of_kind(words: &str) -> u16 {
    quirks::STATUS_OF_KIND.iter().find(|(kind, _)| words.contains(kind)).map_or(500, |(_, status)| *status)
}

#[cfg(test)]
mod tests {
    use kalfa_protocol::Provider;
    use serde_json::json;

    use super::*;

    const PROVIDER: Provider = Provider::OpenRouter;

    fn judged(status: u16, body: &str) -> ModelError {
        let endpoint =
            Endpoint::new(PROVIDER, "http://localhost/v1").unwrap().with_key(&"sk-secret-123".into()).unwrap();
        ModelError::from_body(&endpoint, "m", status, &HeaderMap::new(), body)
    }

    #[test]
    fn each_cause_has_its_own_problem_and_remedy() {
        let (provider, retry, model) = (PROVIDER, Remedy::Retry(None), || "m".to_owned());
        let cases = [
            (401, json!({"message": "no"}), Problem::WrongKey { provider }, Remedy::None),
            (400, json!({"message": "Your credit balance is too low"}), Problem::NoCredit { provider }, Remedy::None),
            (429, json!({"code": "insufficient_quota"}), Problem::NoCredit { provider }, Remedy::None),
            (
                429,
                json!({"details": {"error_code": "enforced_spend_limit_reached"}}),
                Problem::NoCredit { provider },
                Remedy::None,
            ),
            (
                402,
                json!({"metadata": {"reason": "in_flight_budget_exhausted"}}),
                Problem::RateLimited { provider },
                retry,
            ),
            (
                404,
                json!({"message": "No endpoints found for a/b."}),
                Problem::ModelGone { model: model() },
                Remedy::None,
            ),
            (
                400,
                json!({"message": "a/b is not a valid model ID"}),
                Problem::ModelGone { model: model() },
                Remedy::None,
            ),
            (500, json!({"message": "tools need --jinja"}), Problem::NoTools { model: model() }, Remedy::None),
            (400, json!({"type": "exceed_context_size_error"}), Problem::TooLong, Remedy::None),
            (
                400,
                json!({"message": "bound to a different conversation"}),
                Problem::Rejected { provider },
                Remedy::DropReasoning,
            ),
            (200, json!({"type": "overloaded_error"}), Problem::ProviderDown { provider }, retry),
            (200, json!({"code": 402}), Problem::NoCredit { provider }, Remedy::None),
            (200, json!("busy"), Problem::ProviderDown { provider }, retry),
        ];
        for (status, error, problem, remedy) in cases {
            for body in [json!({"error": error}), json!([{"error": error}])] {
                let found = judged(status, &body.to_string());
                assert_eq!((&found.failure.problem, found.remedy), (&problem, remedy), "{body}");
            }
        }
    }

    #[test]
    fn a_providers_own_words_get_the_right_advice() {
        let cases = [
            (400, "Send the anthropic-workspace-id header", Problem::NeedsWorkspace),
            (400, "You have reached your specified API usage limits", Problem::NoCredit { provider: PROVIDER }),
            (404, "No endpoints available matching your data policy", Problem::PrivacySettings { model: "m".into() }),
            (500, "Context size has been exceeded.", Problem::TooLong),
        ];
        for (status, message, problem) in cases {
            assert_eq!(judged(status, &json!({"error": message}).to_string()).failure.problem, problem);
        }
    }

    #[test]
    fn a_web_page_means_a_wrong_address_unless_it_is_a_gateways() {
        for status in [200, 302, 404] {
            assert!(matches!(judged(status, "<html>model shop</html>").failure.problem, Problem::BadServer { .. }));
        }
        assert_eq!(judged(502, "<html>").remedy, Remedy::Retry(None));
    }

    #[test]
    fn an_overflow_names_the_window() {
        let messages = [
            "prompt is too long: 9 tokens > 8192 maximum",
            "maximum context length is 8192 tokens",
            "loaded with context length of only 8192 tokens",
            "exceeds the maximum number of tokens allowed (8192)",
        ];
        let bodies = messages.map(|message| json!({"error": {"message": message}}));
        for body in bodies.into_iter().chain([json!({"error": {"n_prompt_tokens": 9, "n_ctx": 8192}})]) {
            assert_eq!(judged(400, &body.to_string()).named_window(), Some(8192));
        }
    }

    #[test]
    fn a_quoted_key_is_hidden() {
        let details = judged(401, r#"{"error": "sk-secret-123 is wrong"}"#).failure.details.unwrap();
        assert_eq!(details, r#"HTTP 401: {"error": "[key] is wrong"}"#);
    }
}
