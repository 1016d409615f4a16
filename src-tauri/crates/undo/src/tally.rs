//! Sums a task's changes up for its receipt.

use std::collections::BTreeMap;

use kalfa_protocol::{Among, Change, ChangeKind, Changes, Subject};

const MOST_MADE: usize = 3;
/// The kinds that a person most likely asked for come first.
const LEADING: [&str; 3] = ["xlsx xlsm docx pptx pdf", "csv tsv md", "png jpg jpeg webp gif svg"];

#[derive(Default)]
pub(crate) struct Tally {
    created: u64,
    deleted: u64,
    renamed: u64,
    destinations: BTreeMap<String, u64>,
    made: Vec<(usize, Change)>,
}

impl Tally {
    pub fn add(&mut self, change: &Change) {
        self.created += u64::from(change.kind == ChangeKind::Created);
        self.deleted += u64::from(change.kind == ChangeKind::Deleted);
        if let Some(from) = &change.from {
            self.renamed += u64::from(folder_of(from) == folder_of(&change.path));
            *self.destinations.entry(folder_of(&change.path).to_owned()).or_default() += 1;
        } else if change.subject == Subject::File && change.kind != ChangeKind::Deleted {
            let extension = change.path.rsplit('.').next().unwrap_or_default().to_lowercase();
            let Some(rank) = LEADING.iter().position(|kinds| kinds.split(' ').any(|own| own == extension)) else {
                return;
            };
            self.made.insert(self.made.partition_point(|(own, _)| *own <= rank), (rank, change.clone()));
            self.made.truncate(MOST_MADE);
        }
    }

    pub fn added_to(self, changes: Changes) -> Changes {
        let Self { created, deleted, renamed, .. } = self;
        let (destinations, made) =
            (self.destinations.into_iter().collect(), self.made.into_iter().map(|(_, own)| own).collect());
        Changes { created, deleted, renamed, destinations, made, ..changes }
    }
}

pub(crate) fn is_among(change: &Change, among: &Among) -> bool {
    match among {
        Among::Unmoved => change.from.is_none(),
        Among::MovedInto { folder } => change.from.is_some() && folder_of(&change.path) == folder,
    }
}

fn folder_of(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}
