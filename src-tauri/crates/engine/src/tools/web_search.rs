use kalfa_model::Findings;
use kalfa_protocol::{Action, CallResult, FromWeb, Outcome, Remark, WebSource};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Call, Tool};
use crate::gate::{Grant, Plan, PlanContext, Refusal};
use crate::prompt::{CALL_INTERRUPTED, FROM_THE_WEB};

const LONGEST_QUERY: usize = 1000;
const NO_SEARCH: &str = "this model's provider can't search the web. Tell the person. read_page still works.";
const NO_SOURCES: &str = "\n[No source was named, so this may not come from the web. Don't rely on it.]";

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct WebSearch {
    /// What to find. Nothing private: it leaves the computer.
    query: String,
}

impl Tool for WebSearch {
    const NAME: &str = "web_search";
    const DESCRIPTION: &str = "Search the web. Gives a short answer and its sources. Each search costs the person money. \
        Check what matters with read_page, and cite sources as links.";
}

impl Call for WebSearch {
    fn plan(&self, context: &PlanContext<'_>) -> Result<Plan, Refusal> {
        let action = || Action::WebSearch { query: self.query.clone() };
        if !(1..=LONGEST_QUERY).contains(&self.query.trim().chars().count()) {
            return Err(Refusal::new(action(), format!("a query has 1 to {LONGEST_QUERY} characters.")));
        }
        context.searching(action()).ok_or_else(|| {
            let mut refusal = Refusal::new(action(), NO_SEARCH);
            refusal.result.remark = Some(Remark::NoSearch);
            refusal
        })
    }

    async fn run(self, grant: Grant<'_>) -> CallResult {
        match grant.search(&self.query).await {
            None => CallResult::error(Outcome::Interrupted, CALL_INTERRUPTED),
            Some((Err(cause), cost)) => {
                let advice = format!("the search failed. Try once more, or tell the person. {cause}");
                let web = Some(Box::new(FromWeb { cost, ..FromWeb::default() }));
                CallResult { web, ..CallResult::error(Outcome::Failed, advice) }
            }
            Some((Ok(Findings { answer, cited, others }), cost)) => {
                let answer = answer.trim();
                let mut text = format!("{FROM_THE_WEB}\n{}", &answer[..answer.floor_char_boundary(grant.limits.bytes)]);
                text += &(listed("Sources", &cited) + &listed("Other results", &others));
                text += if cited.is_empty() && others.is_empty() { NO_SOURCES } else { "" };
                let links = others.into_iter().map(|source| source.url).collect();
                CallResult { web: Some(Box::new(FromWeb { sources: cited, links, cost })), ..CallResult::done(text) }
            }
        }
    }
}

fn listed(heading: &str, sources: &[WebSource]) -> String {
    let lines: String =
        sources.iter().map(|WebSource { title, url }| format!("\n- {} {url}", title.replace('\n', " "))).collect();
    if lines.is_empty() { lines } else { format!("\n\n{heading}:{lines}") }
}
