use std::fmt::Write;

use kalfa_documents::Selection;
use kalfa_folder::{FileError, Page, Span};
use kalfa_protocol::{Action, CallResult, Outcome, Seen};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Call, Tool, documents, help, pages};
use crate::attachments;
use crate::gate::{Grant, Plan, PlanContext, Refusal, Target};

const USUAL_LINES: usize = 2000;

#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct ReadFile {
    /// The file to read.
    path: String,
    /// The first line's number, from 1.
    offset: Option<u64>,
    /// How many lines. Default: 2000.
    limit: Option<usize>,
    /// Only this sheet.
    sheet: Option<String>,
    /// Only these cells, like A1:D20
    range: Option<String>,
    /// Only these pages or slides, like 2-4
    pages: Option<String>,
    /// Show a PDF's or Office file's pages as pictures. offset and limit then count pages.
    as_pictures: Option<bool>,
}

impl Tool for ReadFile {
    const NAME: &str = "read_file";
    const DESCRIPTION: &str = "Read a file as numbered lines: text, PDF, Office files or mail. A long file comes in pages. Pictures and scans are shown to you.";
}

impl ReadFile {
    pub fn from_start(path: String) -> Self {
        Self { path, ..Self::default() }
    }
}

impl Call for ReadFile {
    fn plan(&self, context: &PlanContext<'_>) -> Result<Plan, Refusal> {
        if self.path.starts_with(help::PREFIX) {
            return Ok(Plan::harmless(Action::Read { path: self.path.clone() }));
        }
        context.reading(&self.path, |path| Action::Read { path })
    }

    async fn run(self, grant: Grant<'_>) -> CallResult {
        if let Some(topic) = self.path.strip_prefix(help::PREFIX) {
            return help::page(topic);
        }
        let selection = match Selection::new(self.sheet.as_deref(), self.range.as_deref(), self.pages.as_deref()) {
            Ok(selection) => selection,
            Err(advice) => return CallResult::error(Outcome::Failed, format!("{advice}.")),
        };
        let (first, limit) = (self.offset.unwrap_or(1), self.limit.filter(|limit| *limit > 0));
        let (span, as_pictures) = (
            Span { first, most: limit.unwrap_or(USUAL_LINES), budget: grant.limits.bytes },
            self.as_pictures == Some(true),
        );
        let read = move |target: &Target<'_>| {
            if as_pictures && !documents::is_picture(target) {
                let usual = if selection.names_pages() { usize::MAX } else { pages::USUAL_PAGES };
                return pages::show(target, Span { most: limit.unwrap_or(usual), ..span }, &selection);
            } else if documents::is_own_in_text(target) {
                return documents::read(target, span, &selection);
            }
            match target.folder.read_page(target.place, span, target.stop) {
                Err(FileError::Binary) => documents::read(target, span, &selection),
                page => Ok(report(&target.name(), page?)),
            }
        };
        grant.read(&self.path, read).await
    }
}

pub(super) fn report(name: &str, page: Page) -> CallResult {
    let mut text = numbered(&page.lines);
    if page.last_line == 0 {
        text.push_str("The file is empty.");
    } else if page.lines.is_empty() {
        let advice = format!("{name} has only {} lines. Use a smaller offset.", page.last_line);
        return CallResult::error(Outcome::Failed, advice);
    }
    if !page.cut.is_empty() {
        let _ = writeln!(text, "[Lines {:?} are too long and were cut. search_files finds text further on.]", page.cut);
    }
    if page.has_more {
        let _ = writeln!(text, "[The file goes on. Read more with offset={}.]", page.last_line);
    }
    let seen =
        page.hash.filter(|_| !name.starts_with(attachments::PREFIX)).map(|hash| Seen { path: name.to_owned(), hash });
    CallResult { seen, ..CallResult::done(text) }
}

pub(super) fn numbered(lines: &[(u64, String)]) -> String {
    lines.iter().map(|(number, line)| format!("{number}\t{line}\n")).collect()
}
