//! Finds the files that the person changed after the model had read them.

use std::collections::BTreeMap;
use std::fs::Metadata;

use kalfa_folder::Folder;
use kalfa_protocol::{Action, Entry, Event};

/// Files are stamped by a clock that lags a little.
const CLOCK_LAG: i64 = 10;

/// Leaves out what the model's own commands changed, and what an earlier task was told of.
pub(crate) fn changed_by_hand(entries: &[Entry], folder: &Folder) -> Vec<String> {
    let (mut seen, mut commands) = (BTreeMap::new(), Vec::new());
    let (mut told_until, mut command_start) = (0, None);
    for Entry { at, event, .. } in entries {
        match event {
            Event::TaskStarted { .. } | Event::TaskContinued { .. } => told_until = at - CLOCK_LAG,
            Event::CallStarted { action, .. } => {
                command_start = matches!(action, Action::Run { .. } | Action::Use { .. }).then_some(*at)
            }
            Event::Answered { .. } => command_start = command_start.map(|_| *at),
            Event::CallFinished { result, .. } | Event::AttachmentRead { result, .. } => {
                commands.extend(command_start.take().map(|start| start - CLOCK_LAG..=*at));
                seen.extend(result.seen.iter().map(|seen| (&seen.path, &seen.hash)));
            }
            _ => {}
        }
    }
    let is_news = |(path, hash): &(&String, &String)| {
        // A file that is gone has left its mark on its folder.
        let found = folder.root().join(path).ancestors().find_map(|path| path.symlink_metadata().ok());
        let changed_at = found.map_or(i64::MAX, |found| changed_at(&found));
        changed_at >= told_until
            && !commands.iter().any(|command| command.contains(&changed_at))
            && !folder.locate(path).is_ok_and(|place| folder.hash_of(&place).as_ref() == Some(*hash))
    };
    seen.into_iter().filter(is_news).map(|(path, _)| path.clone()).collect()
}

#[cfg(unix)]
fn changed_at(found: &Metadata) -> i64 {
    use std::os::unix::fs::MetadataExt;
    found.ctime() * 1000 + found.ctime_nsec() / 1_000_000
}

#[cfg(not(unix))]
fn changed_at(found: &Metadata) -> i64 {
    let modified = found.modified().ok().and_then(|time| jiff::Timestamp::try_from(time).ok());
    modified.map_or(i64::MAX, jiff::Timestamp::as_millisecond)
}
