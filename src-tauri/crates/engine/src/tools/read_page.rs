use std::path::Path;

use kalfa_documents::{ReadError, WebPage, kind_of};
use kalfa_folder::{Span, Stop, text_of};
use kalfa_protocol::{Action, CallResult, FromWeb, Outcome, WebSource};
use kalfa_web::{Address, Body, addresses_in};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Call, Reading, Tool, advice, documents};
use crate::blocking;
use crate::gate::{Extent, Grant, Plan, PlanContext, Refusal};
use crate::prompt::{CALL_INTERRUPTED, FROM_THE_WEB};

/// A web page may be saved under these. Under any other, it is most likely a sign-in or an error in the file's place.
const PAGE_EXTENSIONS: [&str; 5] = ["html", "htm", "xhtml", "txt", "xml"];

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct ReadPage {
    /// Exactly as the person, a search or a page gave it. Any other is asked about.
    url: String,
    /// Where to go on, as the last result said.
    offset: Option<u64>,
    /// Download it to this file instead.
    save_as: Option<String>,
}

impl Tool for ReadPage {
    const NAME: &str = "read_page";
    const DESCRIPTION: &str = "Read a web page, or a PDF or Office file at an address.";
}

impl Call for ReadPage {
    fn plan(&self, context: &PlanContext<'_>) -> Result<Plan, Refusal> {
        let action = |url: String, save_as| Action::ReadPage { url, save_as };
        let Some(address) = Address::parse(&self.url) else {
            let advice = "that is no web address. Give a whole one, with https://.";
            return Err(Refusal::new(action(self.url.clone(), self.save_as.clone()), advice));
        };
        let plan = match self.file() {
            Some(file) => context.writing(file, Extent::Whole, |path, _| action(address.to_string(), Some(path)))?,
            None => Plan::harmless(action(address.to_string(), None)),
        };
        Ok(Plan { reach: context.reach_of(&address), ..plan })
    }

    async fn run(self, grant: Grant<'_>) -> CallResult {
        let offset = self.offset.filter(|_| self.file().is_none()).unwrap_or(0);
        let fetching = async { grant.fetch(&Address::parse(&self.url)?, offset > 0).await };
        let body = match fetching.await {
            Some(Ok(body)) => body,
            Some(Err(cause)) => return failed(format!("it could not be fetched: {cause}. Try another source.")),
            None => return CallResult::error(Outcome::Interrupted, CALL_INTERRUPTED),
        };
        let (url, reading, stop) = (body.address.to_string(), grant.reading(), grant.stop().clone());
        let mut result = match self.file() {
            Some(file) if is_page_in_place_of(file, &body) => {
                failed(format!("the site sent a web page, not such a file, so {file} was not saved. Read the page."))
            }
            Some(file) => grant.write(file, move |_, file| file.write_bytes(&body.bytes)).await,
            None => blocking(move || read(&body, offset, &reading, &|| stop.is_cancelled())).await,
        };
        if result.outcome == Outcome::Done && result.web.is_none() {
            let links =
                addresses_in(&result.text).iter().filter(|_| self.file().is_none()).map(Address::to_string).collect();
            let sources = vec![WebSource { title: String::new(), url }];
            result.web = Some(Box::new(FromWeb { sources, links, cost: None }));
        }
        result
    }
}

impl ReadPage {
    /// Some models fill every argument, with nothing if need be.
    fn file(&self) -> Option<&str> {
        self.save_as.as_deref().filter(|file| !file.trim().is_empty())
    }
}

fn failed(advice: String) -> CallResult {
    CallResult::error(Outcome::Failed, advice)
}

fn is_page_in_place_of(file: &str, body: &Body) -> bool {
    let extension = Path::new(file).extension().unwrap_or_default().to_string_lossy().to_lowercase();
    body.is_html() && body.bytes.trim_ascii_start().starts_with(b"<") && !PAGE_EXTENSIONS.contains(&&*extension)
}

/// Servers mislabel documents, so their bytes decide.
fn read(body: &Body, offset: u64, reading: &Reading, stop: Stop<'_>) -> CallResult {
    let read = match kind_of(&body.bytes) {
        Some(kind) => {
            let span = Span { first: offset.max(1), most: usize::MAX, budget: reading.limits.bytes };
            documents::read_fetched(&body.bytes, kind, span, reading, stop).map(marked)
        }
        None => read_text(body, offset as usize, reading, stop),
    };
    read.or_else(|error| documents::failure("The file", error)).unwrap_or_else(|error| advice("The file", error))
}

fn marked(result: CallResult) -> CallResult {
    let text = if result.outcome == Outcome::Done { format!("{FROM_THE_WEB}\n{}", result.text) } else { result.text };
    CallResult { text, ..result }
}

fn read_text(body: &Body, offset: usize, reading: &Reading, stop: Stop<'_>) -> Result<CallResult, ReadError> {
    let Some(text) = body.declared_text().or_else(|| text_of(&body.bytes)).filter(|text| !text.contains('\0')) else {
        return Ok(failed("it is neither a page nor a document. Download it with save_as.".to_owned()));
    };
    let url = body.address.to_string();
    let WebPage { title, markdown, is_extract, links } = match body.is_html() {
        true => reading.reader(stop).web_page(&text, &url)?,
        false => WebPage { markdown: text, ..WebPage::default() },
    };
    if markdown.trim().is_empty() {
        return Ok(failed("it has no text; it may need a browser to show. Try another source.".to_owned()));
    } else if offset >= markdown.len() {
        return Ok(failed("the page ends before that offset.".to_owned()));
    }
    let (piece, next) = piece_of(&markdown, offset, reading.limits.bytes);
    let title: String = title.split_whitespace().collect::<Vec<_>>().join(" ").chars().take(200).collect();
    let mut text = format!("{FROM_THE_WEB}\n{}\n\n{piece}", format!("{title} {url}").trim());
    text.extend(next.map(|next| format!("\n[The page goes on. Read more with offset={next}.]")));
    text.extend((is_extract && next.is_none()).then_some("\n[Menus and side matter were left out.]"));
    let mut links: Vec<_> = links.into_iter().filter(|link| piece.contains(link)).collect();
    links.extend(addresses_in(piece).iter().map(Address::to_string));
    links.sort_unstable();
    links.dedup();
    let web = FromWeb { sources: vec![WebSource { title, url }], links, cost: None };
    Ok(CallResult { web: Some(Box::new(web)), ..CallResult::done(text) })
}

/// Up to `most` bytes from `offset`, and where the rest starts. It ends with a line or else a word, where it can.
fn piece_of(text: &str, offset: usize, most: usize) -> (&str, Option<usize>) {
    let start = text.floor_char_boundary(offset);
    let (rest, fitting) = (&text[start..], text[start..].floor_char_boundary(most));
    if fitting == rest.len() {
        return (rest, None);
    }
    let gap = ['\n', ' '].iter().find_map(|gap| rest[..fitting].rfind(*gap).filter(|at| *at > most / 2));
    let end = gap.map_or(fitting, |at| at + 1);
    (&rest[..end], Some(start + end))
}
