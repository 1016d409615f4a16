//! Shows how a file differs before and after a task.

use std::time::{Duration, Instant};

use kalfa_folder::{LARGEST_PICTURE, text_of, view_of};
use kalfa_protocol::{Comparison, DiffLine, FileView, LineKind};
use rusqlite::Connection;
use similar::{ChangeTag, TextDiff};

use crate::node::{Content, State};
use crate::{Error, Result, Store, records};

const LARGEST_TEXT: usize = 4 << 20;
const MOST_LINES: usize = 1500;
const LONGEST_PART: usize = 1000;
const CONTEXT: usize = 2;
/// After this, the differences are still right, but no longer the fewest.
const EFFORT: Duration = Duration::from_millis(300);

impl Store {
    /// `id` is that of one of the task's changes. `documents` gets both sides of what isn't text.
    pub fn compare(
        &self,
        task: &str,
        id: i64,
        documents: impl FnOnce(&[u8], &[u8]) -> Option<Comparison>,
    ) -> Result<Comparison> {
        let db = self.connect()?;
        records::check_not_expired(&db, task)?;
        let records = records::load_path(&db, task, id)?;
        let states =
            [records.first().map_or(&None, |first| &first.before), records.last().map_or(&None, |last| &last.after)];
        let [before, after] = states.map(|state| self.content(&db, state));
        let (before, after) = (before?, after?);
        if let (Some(before), Some(after)) = (text(&before), text(&after)) {
            return Ok(compare_lines(&before, &after));
        }
        if let Some(comparison) =
            before.as_ref().zip(after.as_ref()).and_then(|(before, after)| documents(before, after))
        {
            return Ok(comparison);
        }
        let side = |state: &State, content: Option<Vec<u8>>| {
            let size = state.as_ref()?.size()?;
            let picture = content.map(|bytes| view_of(&bytes)).filter(|view| matches!(view, FileView::Picture { .. }));
            Some(picture.unwrap_or(FileView::Other { size }))
        };
        Ok(Comparison::Sides { before: side(states[0], before), after: side(states[1], after) })
    }

    /// The file as it was before or after one of the task's changes. `None` if it is over `most` bytes, or has no copy.
    pub fn copy(&self, task: &str, id: i64, is_after: bool, most: u64) -> Result<Option<Vec<u8>>> {
        let db = self.connect()?;
        records::check_not_expired(&db, task)?;
        let records = records::load_path(&db, task, id)?;
        let state =
            if is_after { records.last().map(|last| &last.after) } else { records.first().map(|first| &first.before) };
        self.content_up_to(&db, state.unwrap_or(&None), most)
    }

    pub(crate) fn count_lines(&self, db: &Connection, before: &State, after: &State) -> Option<(u32, u32)> {
        let [before, after] = [before, after].map(|state| text(&self.content(db, state).ok()?));
        let (before, after) = (before?, after?);
        let diff = TextDiff::configure().timeout(EFFORT / 10).diff_lines(&before, &after);
        let count = |tag| diff.iter_all_changes().filter(|change| change.tag() == tag).count() as u32;
        Some((count(ChangeTag::Insert), count(ChangeTag::Delete))).filter(|counts| *counts != (0, 0))
    }

    fn content(&self, db: &Connection, state: &State) -> Result<Option<Vec<u8>>> {
        self.content_up_to(db, state, LARGEST_PICTURE)
    }

    /// Empty where nothing is there, and `None` for what can't be shown.
    fn content_up_to(&self, db: &Connection, state: &State, most: u64) -> Result<Option<Vec<u8>>> {
        match state.as_ref().map(|node| &node.content) {
            None | Some(Content::Folder) => Ok(Some(Vec::new())),
            Some(Content::Link { target }) => Ok(Some(target.clone())),
            Some(Content::File { hash, size, .. }) if *size <= most => {
                let mut bytes = Vec::new();
                match self.read_blob(db, hash, &mut bytes) {
                    Err(Error::CopyLost) => Ok(None),
                    read => read.map(|()| Some(bytes)),
                }
            }
            Some(_) => Ok(None),
        }
    }
}

fn text(content: &Option<Vec<u8>>) -> Option<String> {
    text_of(content.as_deref().filter(|bytes| bytes.len() <= LARGEST_TEXT)?)
}

pub fn compare_lines(before: &str, after: &str) -> Comparison {
    let diff = TextDiff::configure().timeout(EFFORT).diff_lines(before, after);
    let (mut lines, mut omitted, deadline) = (Vec::new(), 0, Instant::now() + EFFORT);
    for group in diff.grouped_ops(CONTEXT) {
        if (1..MOST_LINES).contains(&lines.len()) {
            lines.push(DiffLine { kind: LineKind::Gap, parts: Vec::new() });
        }
        for change in group.iter().flat_map(|op| diff.iter_inline_changes_deadline(op, Some(deadline))) {
            let kind = match change.tag() {
                ChangeTag::Equal => LineKind::Same,
                ChangeTag::Delete => LineKind::Removed,
                ChangeTag::Insert => LineKind::Added,
            };
            if lines.len() < MOST_LINES {
                let parts = change.values().iter().map(|(is_changed, part)| (*is_changed, shortened(part)));
                lines.push(DiffLine { kind, parts: parts.filter(|(_, part)| !part.is_empty()).take(100).collect() });
            } else {
                omitted += u64::from(kind != LineKind::Same);
            }
        }
    }
    Comparison::Lines { lines, omitted }
}

fn shortened(part: &str) -> String {
    let part = part.trim_end_matches(['\r', '\n']);
    if part.len() <= LONGEST_PART {
        return part.to_owned();
    }
    let (start, end) =
        (part.floor_char_boundary(LONGEST_PART / 2), part.ceil_char_boundary(part.len() - LONGEST_PART / 2));
    format!("{} … {}", &part[..start], &part[end..])
}
