use std::fmt::Write;

use kalfa_folder::FileError;
use kalfa_protocol::{Action, CallResult, FileKind};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Call, Tool};
use crate::gate::{Grant, Plan, PlanContext, Refusal, Target};

const MOST_ENTRIES: usize = 1000;
/// Subfolders are opened only while the listing stays this short.
const BRIEF: usize = 150;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct ListFiles {
    /// The folder to list. Default: the top one.
    path: Option<String>,
}

impl Tool for ListFiles {
    const NAME: &str = "list_files";
    const DESCRIPTION: &str = "List a folder with each file's size and the day it was last changed. Subfolders end in / and are opened too while the list is short.";
}

impl Call for ListFiles {
    fn plan(&self, context: &PlanContext<'_>) -> Result<Plan, Refusal> {
        context.reading(self.path.as_deref().unwrap_or_default(), |path| Action::List { path })
    }

    async fn run(self, grant: Grant<'_>) -> CallResult {
        grant.read(&self.path.unwrap_or_default(), list).await
    }
}

fn list(target: &Target<'_>) -> Result<CallResult, FileError> {
    let overview = target.folder.overview(target.place, MOST_ENTRIES, BRIEF)?;
    let zone = jiff::tz::TimeZone::system();
    let (mut text, mut unshown) = (String::new(), overview.count);
    for (place, entry) in &overview.entries {
        if text.len() > target.reading.limits.bytes {
            break;
        }
        unshown -= u64::from(place.parent() == *target.place);
        let _ = match entry.kind {
            FileKind::Folder => writeln!(text, "{place}/"),
            FileKind::File => {
                let changed = target.folder.modified(place).and_then(|time| jiff::Timestamp::try_from(time).ok());
                let day = changed.map(|time| format!(" {}", zone.to_datetime(time).date())).unwrap_or_default();
                writeln!(text, "{}{place} ({} bytes){day}", target.prefix, entry.size)
            }
            FileKind::Link => writeln!(text, "{place} (a link that is broken or leads outside)"),
            FileKind::Special => writeln!(text, "{place} (not a regular file)"),
        };
    }
    if unshown > 0 {
        let _ = write!(text, "[{unshown} more. Use run_script with fs.globSync to see all, or some.]");
    } else if overview.count == 0 {
        text.push_str("The folder is empty.");
    }
    Ok(CallResult { count: Some(overview.count), ..CallResult::done(text) })
}
