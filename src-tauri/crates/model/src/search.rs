//! A web search by the model's own provider. It is a request of its own, so the conversation isn't billed again.

use std::collections::HashMap;

use kalfa_protocol::{Charge, Effort, Failure, Money, Problem, Provider, Tokens, WebSource, reply_text};
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

use crate::reply::text;
use crate::{Attempt, Client, Dialect, Endpoint, Message, ModelInfo, Patience, Request};

const INSTRUCTION: &str = "Search the web once for the query. Answer briefly from what you find, with the figures, \
    names and dates that matter, and cite your sources. If you find nothing, say so.";
/// Results are billed as input, and only OpenRouter takes a limit on them. About 12,000 is usual.
const MOST_INPUT: u64 = 40_000;
/// With room for a model that thinks first.
const MOST_OUTPUT: u64 = 3000;
const MOST_SOURCES: usize = 20;

/// How one provider searches.
pub struct Search {
    endpoint: Endpoint,
    model: ModelInfo,
    /// What joins the request.
    fields: Value,
    fee: Money,
}

pub struct Searched {
    /// `None` when it was stopped.
    pub outcome: Option<Result<Findings, Failure>>,
    /// `None` when the provider never took the request.
    pub charge: Option<Charge>,
}

pub struct Findings {
    pub answer: String,
    pub cited: Vec<WebSource>,
    /// The results that the answer doesn't cite.
    pub others: Vec<WebSource>,
}

/// What a stream has said of its searches.
#[derive(Debug, Default)]
pub(crate) struct Searching {
    pub count: Option<u64>,
    pub error: Option<String>,
    /// The provider has named the whole cost, with the fee.
    pub is_billed: bool,
    cited: Vec<WebSource>,
    listed: Vec<WebSource>,
}

impl Searching {
    pub fn cite(&mut self, source: &Value) {
        add(&mut self.cited, source);
    }

    pub fn list(&mut self, source: &Value) {
        add(&mut self.listed, source);
    }
}

fn add(all: &mut Vec<WebSource>, source: &Value) {
    let url = text(&source["url"]);
    if url.starts_with("http") && all.len() < MOST_SOURCES && all.iter().all(|other| other.url != url) {
        all.push(WebSource { title: text(&source["title"]).to_owned(), url: url.to_owned() });
    }
}

impl Search {
    /// `None` where the provider can't search.
    pub fn at(endpoint: &Endpoint, model: ModelInfo) -> Option<Self> {
        // Left to choose, OpenRouter may take an engine that ignores the limit.
        let exa = json!({"engine": "exa", "max_uses": 1, "max_results": 5, "max_characters": 2000});
        let (fields, usd) = match (endpoint.dialect, endpoint.provider) {
            (Dialect::Messages, _) => {
                (json!({"tools": [{"type": "web_search_20250305", "name": "web_search", "max_uses": 1}]}), 0.01)
            }
            (Dialect::Responses, _) => (json!({"tools": [{"type": "web_search"}], "max_tool_calls": 1}), 0.01),
            (Dialect::ChatCompletions, Provider::OpenRouter) => {
                (json!({"tools": [{"type": "openrouter:web_search", "parameters": exa}]}), 0.007)
            }
            (Dialect::ChatCompletions, _) => return None,
        };
        Some(Self { endpoint: endpoint.clone(), model, fields, fee: Money::from_usd(usd)? })
    }

    pub fn worst_charge(&self) -> Charge {
        let output = self.model.unlimited_output().unwrap_or(MOST_OUTPUT);
        let (tokens, rates) =
            (Tokens { input: MOST_INPUT, output, ..Tokens::default() }, self.model.worst_rates(MOST_INPUT));
        let cost = rates.map_or(0, |rates| rates.cost(&tokens).0).saturating_add(self.fee.0);
        Charge { tokens, cost: Some(Money(cost)), rates, estimated: true, local: false }
    }

    pub async fn run(&self, client: &Client, query: &str, patience: Patience, stop: &CancellationToken) -> Searched {
        let request = Request {
            model: &self.model,
            system: INSTRUCTION,
            tools: &[],
            messages: &[Message::User(vec![query.to_owned()])],
            media: &HashMap::new(),
            output_limit: MOST_OUTPUT.min(self.model.output_limit(0)),
            most_prompt_tokens: MOST_INPUT,
            effort: self.model.effort(Some(Effort::Low), false),
            text_schema: None,
            session: "search",
        };
        let mut body = self.endpoint.dialect.body(&self.endpoint, &request);
        self.fields.as_object().into_iter().flatten().for_each(|(name, value)| body[name] = value.clone());
        let (Attempt { outcome, charge }, searching) =
            client.exchange(&self.endpoint, (&request, body), patience, stop, &mut drop).await;

        let charge = charge.map(|charge| self.with_fee(charge, &searching));
        let Searching { error, cited, mut listed, .. } = searching;
        listed.retain(|source| cited.iter().all(|other| other.url != source.url));
        let outcome = outcome.map(|reply| match (reply, error) {
            (Err(error), _) => Err(error.failure),
            (Ok(_), Some(cause)) if cited.is_empty() && listed.is_empty() => {
                Err(Problem::Rejected { provider: self.endpoint.provider }.because(cause))
            }
            (Ok(reply), _) => Ok(Findings { answer: reply_text(&reply.blocks), cited, others: listed }),
        });
        Searched { outcome, charge }
    }

    fn with_fee(&self, charge: Charge, searching: &Searching) -> Charge {
        // A count from before the results came says nothing of their size.
        if charge.estimated {
            return self.worst_charge();
        }
        let fee = if searching.is_billed { 0 } else { self.fee.0.saturating_mul(searching.count.unwrap_or(1)) };
        let cost = charge.cost.map(|cost| cost.0.saturating_add(fee)).or((fee > 0).then_some(fee));
        Charge { cost: cost.map(Money), ..charge }
    }
}
