use std::fmt::Write;

use kalfa_folder::FileError;
use kalfa_protocol::{Action, CallResult, Outcome, Seen};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Arguments, FileTool, Target, Tool};

const USUAL_LINES: usize = 2000;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct ReadFile {
    /// The file to read.
    path: String,
    /// The first line's number, from 1.
    offset: Option<u64>,
    /// How many lines. Default: 2000.
    limit: Option<usize>,
}

impl Arguments for ReadFile {
    const NAME: &str = "read_file";
    const DESCRIPTION: &str = "Read a text file as numbered lines. A long file comes in pages.";

    fn into_tool(self) -> Tool {
        Tool::File(Box::new(self))
    }
}

impl FileTool for ReadFile {
    fn path(&self) -> &str {
        &self.path
    }

    fn action(&self, path: String, _: bool) -> Action {
        Action::Read { path }
    }

    fn run(&self, target: &Target<'_>) -> Result<CallResult, FileError> {
        let (first, most) = (self.offset.unwrap_or(1), self.limit.filter(|limit| *limit > 0).unwrap_or(USUAL_LINES));
        let page = target.folder.read_page(target.place, first, most, target.budget, target.stop)?;
        let mut text = numbered(&page.lines);
        if page.last_line == 0 {
            text.push_str("The file is empty.");
        } else if page.lines.is_empty() {
            let advice = format!("{} has only {} lines. Use a smaller offset.", target.place, page.last_line);
            return Ok(CallResult::error(Outcome::Failed, advice));
        }
        if !page.cut.is_empty() {
            let _ =
                writeln!(text, "[Lines {:?} are too long and were cut. search_files finds text further on.]", page.cut);
        }
        if page.has_more {
            let _ = writeln!(text, "[The file goes on. Read more with offset={}.]", page.last_line);
        }
        Ok(CallResult {
            seen: page.hash.map(|hash| Seen { path: target.place.to_string(), hash }),
            ..CallResult::done(text)
        })
    }
}

pub(super) fn numbered(lines: &[(u64, String)]) -> String {
    lines.iter().map(|(number, line)| format!("{number}\t{line}\n")).collect()
}
