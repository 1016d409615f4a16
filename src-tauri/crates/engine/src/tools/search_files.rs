use std::fmt::Write;

use kalfa_folder::{FileError, Place, Query};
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
        let (mut reader, mut gaps, prefix) = (target.reading.reader(target.stop), Vec::new(), target.prefix);
        let mut extract = |place: &Place| {
            let (lines, gap) = match documents::text(&mut reader, target, place) {
                Ok(text) if text.scans.is_empty() => (text.lines, None),
                Ok(text) => {
                    (text.lines, Some(format!("has {} pages without text; read_file may show them", text.scans.len())))
                }
                Err(cause) => (String::new(), Some(cause?)),
            };
            gaps.extend(gap.map(|gap| format!("[Not searched: {prefix}{place} {gap}.]\n")));
            Some(lines)
        };
        let found = target.folder.search(target.place, &query, MOST_HITS, &mut extract, target.stop)?;
        if (target.stop)() {
            return Err(FileError::Stopped);
        }
        let mut text = String::new();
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
            let _ = writeln!(text, "[Files not searched, as they are not text or can't be read: {unnamed}.]");
        }
        if found.may_miss_long_matches {
            text +=
                "[In very long lines, a match of over 4,000 bytes may be missed. A smaller pattern reaches further.]\n";
        }
        Ok(CallResult { count: Some(found.hits.len() as u64), ..CallResult::done(text) })
    }
}
