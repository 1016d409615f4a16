//! A batch as the person and the model are told of it.

use std::collections::HashSet;
use std::fs::File;
use std::io::Read;

use kalfa_documents::{spreadsheet, word_document};
use kalfa_folder::{Batch, Folder, Place, text_of};
use kalfa_protocol::{Action, Comparison, Event, LineKind, Proposal, Proposed, ProposedFile};
use serde_json::json;

use crate::Engine;

/// Of each kind.
const MOST_LISTED: usize = 500;
const MOST_TOLD: usize = 12;
const MOST_COMPARED: usize = 20;
const MOST_LINES: usize = 60;
/// No more entries follow the start of a call that is still open.
const OPEN_CALL_ENTRIES: u64 = 10;
const LARGEST_COMPARED: u64 = 1 << 20;

pub(super) fn of(batch: &Batch, folder: &Folder, shows_differences: bool) -> Proposal {
    let plain = |path: String| ProposedFile { path, from: None, lines: Vec::new(), omitted: 0 };
    let written = |(number, file): (usize, &Place)| {
        let (plain, is_compared) = (plain(file.to_string()), shows_differences && number < MOST_COMPARED);
        is_compared.then(|| compared(batch, folder, file, plain.clone())).flatten().unwrap_or(plain)
    };
    let moves = |stays_in_folder: bool| {
        let own = batch.moved.iter().filter(|(from, to)| (from.parent() == to.parent()) == stays_in_folder);
        listed(own.map(|(from, to)| ProposedFile { from: Some(from.to_string()), ..plain(to.to_string()) }))
    };
    // A folder that comes or goes with what it holds needs no line of its own.
    let moved = batch.moved.iter().flat_map(|(from, to)| [from, to]);
    let all = [&batch.created, &batch.deleted, &batch.new_folders, &batch.removed_folders].into_iter().flatten();
    let parents: HashSet<Place> = all.chain(moved).map(Place::parent).collect();
    let empty = |folders: &[Place]| -> Vec<_> {
        folders.iter().filter(|own| !parents.contains(own)).map(|own| plain(format!("{own}/"))).collect()
    };
    Proposal {
        deleted: listed(batch.deleted.iter().map(|file| plain(file.to_string())).chain(empty(&batch.removed_folders))),
        changed: listed(batch.replaced.iter().enumerate().map(written)),
        renamed: moves(true),
        moved: moves(false),
        created: listed(batch.created.iter().enumerate().map(written).chain(empty(&batch.new_folders))),
    }
}

fn listed(mut all: impl Iterator<Item = ProposedFile>) -> Proposed {
    let first: Vec<_> = all.by_ref().take(MOST_LISTED).collect();
    Proposed { count: (first.len() + all.count()) as u64, first }
}

/// `None` unless both sides are small texts.
fn compared(batch: &Batch, folder: &Folder, file: &Place, plain: ProposedFile) -> Option<ProposedFile> {
    let text = |content: File| {
        let mut bytes = Vec::new();
        let size = content.take(LARGEST_COMPARED).read_to_end(&mut bytes).ok()?;
        text_of(&bytes).filter(|_| (size as u64) < LARGEST_COMPARED)
    };
    let is_replaced = batch.replaced.binary_search(file).is_ok();
    let before = if is_replaced { text(folder.open_file(file).ok()?)? } else { String::new() };
    let Comparison::Lines { mut lines, omitted } =
        kalfa_undo::compare_lines(&before, &text(batch.new_content(file).ok()?)?)
    else {
        return None;
    };
    let cut = lines
        .drain(lines.len().min(MOST_LINES)..)
        .filter(|line| matches!(line.kind, LineKind::Added | LineKind::Removed));
    Some(ProposedFile { omitted: omitted + cut.count() as u64, lines, ..plain })
}

pub(super) fn for_model(Proposal { deleted, changed, renamed, moved, created }: &Proposal) -> String {
    let name = |ProposedFile { path, from, .. }: &ProposedFile| match from {
        Some(from) => format!("{} → {}", json!(from), json!(path)),
        None => json!(path).to_string(),
    };
    let line = |(verb, Proposed { count, first }): (&str, &Proposed)| {
        let names: Vec<_> = first.iter().take(MOST_TOLD).map(name).collect();
        let more = if *count > names.len() as u64 { ", …" } else { "" };
        format!("[{verb} {count}: {}{more}]", names.join(", "))
    };
    let all =
        [("Created", created), ("Changed", changed), ("Renamed", renamed), ("Moved", moved), ("Deleted", deleted)];
    all.into_iter().filter(|(_, files)| files.count > 0).map(line).collect::<Vec<_>>().join("\n")
}

impl Engine {
    /// What the conversation's open call would write there, unless that is over `most` bytes.
    pub(crate) fn proposed_content(&self, conversation: &str, path: &str, most: u64) -> Option<Vec<u8>> {
        let batch = self.running.lock().get(conversation)?.batch.lock().upgrade();
        if let Some(batch) = batch {
            let file = batch.created.iter().chain(&batch.replaced).find(|file| file.to_string() == path)?;
            let (content, mut bytes) = (batch.new_content(file).ok()?, Vec::new());
            return (content.take(most).read_to_end(&mut bytes).ok()? < most as usize).then_some(bytes);
        }
        let after = self.log.page_start(conversation, OPEN_CALL_ENTRIES).ok()?.0;
        let latest =
            self.log.entries(conversation, after).ok()?.into_iter().rev().find_map(|entry| match entry.event {
                Event::CallStarted { action, .. } => Some(action),
                _ => None,
            });
        let Action::Write { path: own, content, .. } = latest? else { return None };
        match (own == path).then_some(path.rsplit('.').next()?.to_lowercase())?.as_str() {
            "docx" => word_document(&content).ok(),
            "xlsx" => spreadsheet(&serde_json::from_str(&content).ok()?).ok(),
            _ => Some(content.into()),
        }
    }
}
