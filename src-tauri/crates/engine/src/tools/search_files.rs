use std::fmt::Write;

use kalfa_folder::{FileError, Place, Query, SearchResult};
use kalfa_protocol::{Action, CallResult};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Call, Tool, documents};
use crate::gate::{Grant, Plan, PlanContext, Refusal, Target};

const MOST_HITS: usize = 200;
const MOST_GAPS_NAMED: usize = 10;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct SearchFiles {
    /// A regular expression. In lower case, it ignores case.
    pattern: String,
    /// The file or folder to search. Default: everything.
    path: Option<String>,
    /// Only files with such names, like *.csv
    glob: Option<String>,
}

impl Tool for SearchFiles {
    const NAME: &str = "search_files";
    const DESCRIPTION: &str = "Search inside text files and documents. Gives path:line:text for each matching line.";
}

impl Call for SearchFiles {
    fn plan(&self, context: &PlanContext<'_>) -> Result<Plan, Refusal> {
        context.reading(self.path.as_deref().unwrap_or_default(), |path| Action::Search {
            pattern: self.pattern.clone(),
            path,
        })
    }

    async fn run(self, grant: Grant<'_>) -> CallResult {
        grant.read(&self.path.clone().unwrap_or_default(), move |target| self.search(target)).await
    }
}

impl SearchFiles {
    fn search(&self, target: &Target<'_>) -> Result<CallResult, FileError> {
        let query = Query::new(&self.pattern, self.glob.as_deref())?;
        let (mut found, mut gaps) = find(target, query)?;
        let mut heading = "";
        if found.hits.is_empty()
            && let Some(query) = Query::in_any_case(&self.pattern, self.glob.as_deref())?
        {
            (found, gaps) = find(target, query)?;
            heading = if found.hits.is_empty() {
                ""
            } else {
                "[No line matches exactly. These match in another letter case:]\n"
            };
        }
        Ok(report(target, heading, &found, gaps))
    }
}

/// Also gives a line for each document that was not searched, or only in part.
fn find(target: &Target<'_>, query: Query) -> Result<(SearchResult, Vec<String>), FileError> {
    let (mut reader, mut gaps, prefix) = (target.reading.reader(target.stop), Vec::new(), target.prefix);
    let mut extract = |place: &Place| {
        let (lines, gap) = match documents::text(&mut reader, target, place) {
            Ok(text) => {
                // The inventory is not the document's own text, but its line counts.
                let (inventory, own) = text.lines.split_at(text.lines.find('\n').unwrap_or(0));
                let scans = (!text.scans.is_empty())
                    .then(|| format!("has {} pages without text; read_file may show them", text.scans.len()));
                (
                    own.to_owned(),
                    scans.or(inventory.contains(", not read").then(|| "has attached or embedded files".to_owned())),
                )
            }
            Err(cause) => (String::new(), Some(cause?)),
        };
        gaps.extend(gap.map(|gap| format!("[Not searched: {prefix}{place} {gap}.]\n")));
        Some(lines)
    };
    let found = target.folder.search(
        target.place,
        &query.with_documents(documents::is_in_text),
        MOST_HITS,
        &mut extract,
        target.stop,
    )?;
    if (target.stop)() { Err(FileError::Stopped) } else { Ok((found, gaps)) }
}

fn report(target: &Target<'_>, heading: &str, found: &SearchResult, gaps: Vec<String>) -> CallResult {
    let (mut text, prefix) = (heading.to_owned(), target.prefix);
    let mut hits = found.hits.iter();
    while text.len() < target.reading.limits.bytes
        && let Some(hit) = hits.next()
    {
        let _ = writeln!(text, "{prefix}{}:{}:{}", hit.file, hit.line, hit.text);
    }
    if found.has_more || hits.len() > 0 {
        text.push_str("[There are more. Narrow the pattern, path or glob.]\n");
    }
    if found.hits.is_empty() {
        text.push_str("No line matches.\n");
        let skipped = found.skipped_folders.iter().filter(|folder| !folder.is_git_data()).take(5);
        for folder in skipped {
            let _ = writeln!(text, "[{folder} is searched only when it is the path.]");
        }
    }
    let unnamed = found.skipped_files + gaps.len().saturating_sub(MOST_GAPS_NAMED) as u64;
    text.extend(gaps.into_iter().take(MOST_GAPS_NAMED));
    if unnamed > 0 {
        let names: Vec<_> = found.some_skipped_files.iter().map(|file| format!("{prefix}{file}")).collect();
        let such_as = if names.is_empty() { String::new() } else { format!(", such as {}", names.join(", ")) };
        let _ = writeln!(text, "[Files not searched, as they are not text or can't be read: {unnamed}{such_as}.]");
    }
    if found.in_cloud > 0 {
        let count = found.in_cloud;
        let _ =
            writeln!(text, "[Files not searched, as they are only in the cloud: {count}. Name one to download it.]");
    }
    if found.may_miss_long_matches {
        text += "[In very long lines, a match of over 4,000 bytes may be missed. A smaller pattern reaches further.]\n";
    }
    CallResult { count: Some(found.hits.len() as u64), ..CallResult::done(text) }
}
