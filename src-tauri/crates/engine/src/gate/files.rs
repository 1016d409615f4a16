//! Runs a file tool on the folder, or on the copies that the person attached.

use std::sync::Arc;

use kalfa_folder::{Folder, Place};
use kalfa_protocol::{Action, CallResult, Event, Outcome};

use super::policy::can_change;
use super::{Halt, Journal, Task};
use crate::attachments::{self, PREFIX};
use crate::blocking;
use crate::tools::{FileTool, Intake, ReadFile, Target, advice};

/// However many files a message has, the start of each is read.
const SMALLEST_SHARE: usize = 1500;

pub(super) struct FileWork {
    tool: Box<dyn FileTool>,
    folder: Arc<Folder>,
    prefix: &'static str,
    pub place: Place,
}

impl FileWork {
    /// Also gives the call's facts, so that a question names the file that would really change.
    pub fn prepare(task: &Task, tool: Box<dyn FileTool>) -> (Action, Result<Self, CallResult>) {
        let (typed, as_typed) = (tool.path().to_owned(), tool.action(tool.path().to_owned(), false));
        let refusal = |advice: String| CallResult::error(Outcome::Failed, advice);
        let (folder, prefix, path) = match typed.strip_prefix(PREFIX).map(|name| (task.kept.files(), name)) {
            None => (task.folder.clone(), "", &*typed),
            Some(_) if can_change(&as_typed) => {
                return (
                    as_typed,
                    Err(refusal("an attached copy can't be changed. Write to the folder instead.".into())),
                );
            }
            Some((Ok(copies), name)) => (Arc::new(copies), PREFIX, name),
            Some((Err(failure), _)) => return (as_typed, Err(refusal(failure.to_string()))),
        };
        match folder.locate(path) {
            Ok(place) => (
                tool.action(format!("{prefix}{place}"), folder.is_file(&place)),
                Ok(Self { tool, folder, prefix, place }),
            ),
            Err(error) => (as_typed, Err(advice(&typed, error))),
        }
    }

    pub async fn run(self, task: &Task, journal: &Journal, intake: Intake) -> CallResult {
        let Self { tool, folder, prefix, place } = self;
        let path = format!("{prefix}{place}");
        let seen =
            journal.newest_first().find_map(|event| event.result()?.seen.as_ref().filter(|seen| seen.path == path));
        let (seen, stop) = (seen.map(|seen| seen.hash.clone()), task.control.stop.clone());
        let run = move || {
            let stop = &|| stop.is_cancelled();
            tool.run(&Target { folder: &folder, place: &place, seen: seen.as_deref(), prefix, intake: &intake, stop })
        };
        blocking(run).await.unwrap_or_else(|error| advice(&path, error))
    }
}

/// Logs the start of each attachment that the model hasn't had. The log says which, so a crash loses none.
pub(super) async fn read_attachments(task: &Task, journal: &mut Journal, intake: Intake) -> Result<(), Halt> {
    let read = journal.newest_first().filter(|event| matches!(event, Event::AttachmentRead { .. })).count();
    let all = journal.entries().iter().flat_map(|entry| match &entry.event {
        Event::TaskStarted { attachments, .. } | Event::Interjected { attachments, .. } => &attachments[..],
        _ => &[],
    });
    let unread: Vec<_> = all.skip(read).cloned().collect();
    let intake = Intake { budget: (intake.budget / unread.len().max(1)).max(SMALLEST_SHARE), ..intake };
    for attachment in unread {
        let (kept, own) = (task.kept.clone(), attachment.clone());
        blocking(move || kept.settle(&own)).await;
        let result = match FileWork::prepare(task, Box::new(ReadFile::from_start(attachments::path(&attachment)))).1 {
            Ok(work) => work.run(task, journal, intake.clone()).await,
            Err(refusal) => refusal,
        };
        task.control.check()?;
        journal.record([Event::AttachmentRead { attachment, result }])?;
    }
    Ok(())
}
