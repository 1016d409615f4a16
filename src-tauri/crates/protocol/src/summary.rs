use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Allowance, Entry, Event, Spend, Status};

const TITLE_CHARS: usize = 60;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Activity {
    Working,
    /// A question is open.
    Waiting,
    Ended {
        status: Status,
    },
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct TaskSummary {
    pub id: String,
    pub steps: u32,
    pub spend: Spend,
    /// Time from start to end, without the pauses before Continue.
    pub millis: u64,
    /// When it last started or continued.
    pub since: i64,
    /// How many paths it has changed.
    pub changes: u64,
    /// It has begun changes that `changes` doesn't hold, as after a crash.
    #[serde(default)]
    pub is_uncounted: bool,
    pub is_undone: bool,
    #[serde(default)]
    pub is_routine: bool,
}

/// A conversation at a glance. It is derived from the log, one entry at a time.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Conversation {
    pub id: String,
    pub folder: String,
    pub title: String,
    pub updated_at: i64,
    pub activity: Activity,
    pub spend: Spend,
    /// The person can change this at any time, so it is stored apart from the log, as is `folder`.
    #[serde(default)]
    pub allowance: Allowance,
    /// Oldest first.
    pub tasks: Vec<TaskSummary>,
}

impl Conversation {
    pub fn new(id: String, folder: String) -> Self {
        let (title, spend, allowance, tasks) = Default::default();
        Self { id, folder, title, updated_at: 0, activity: Activity::Working, spend, allowance, tasks }
    }

    pub fn is_running(&self) -> bool {
        !matches!(self.activity, Activity::Ended { .. })
    }

    pub fn apply(&mut self, entry: &Entry) {
        self.updated_at = entry.at;
        if let Event::TaskStarted { task, text, .. } = &entry.event {
            if self.tasks.is_empty() {
                self.title = title_of(text);
            }
            self.tasks.push(TaskSummary { id: task.clone(), ..TaskSummary::default() });
        }
        let Some(task) = self.tasks.last_mut() else { return };
        match &entry.event {
            Event::TaskStarted { .. } | Event::TaskContinued { .. } => {
                task.since = entry.at;
                self.activity = Activity::Working;
            }
            Event::Charged { charge } => {
                task.spend.add(charge);
                self.spend.add(charge);
            }
            Event::Replied { .. } => task.steps += 1,
            Event::Renamed { title } => self.title = title_of(title),
            Event::RoutineBegan { name, .. } => (self.title, task.is_routine) = (title_of(name), true),
            Event::Asked { .. } => self.activity = Activity::Waiting,
            Event::Answered { .. } | Event::CallFinished { .. } => self.activity = Activity::Working,
            Event::ChangesBegan => (task.is_uncounted, task.is_undone) = (true, false),
            Event::Restored { task: id, is_undone, .. } => {
                self.tasks.iter_mut().filter(|task| task.id == *id).for_each(|task| task.is_undone = *is_undone);
            }
            Event::TaskEnded { status, changes, .. } => {
                if let Some(count) = changes {
                    (task.changes, task.is_uncounted) = (*count, false);
                }
                task.millis += u64::try_from(entry.at - task.since).unwrap_or(0);
                task.since = entry.at;
                self.activity = Activity::Ended { status: *status };
            }
            Event::Interjected { .. }
            | Event::Equipped { .. }
            | Event::Replayed { .. }
            | Event::Proposed { .. }
            | Event::ReplyStopped { .. }
            | Event::TermsChanged { .. }
            | Event::Unreadable { .. }
            | Event::AttachmentRead { .. }
            | Event::MediaDropped { .. }
            | Event::Compacted { .. }
            | Event::Submitted { .. }
            | Event::Noted { .. }
            | Event::ReasoningDropped
            | Event::CallStarted { .. } => {}
        }
    }
}

/// The task's first words.
pub fn title_of(task: &str) -> String {
    let words = task.split_whitespace().take(TITLE_CHARS).collect::<Vec<_>>().join(" ");
    let Some((limit, _)) = words.char_indices().nth(TITLE_CHARS) else { return words };
    let end = words[..limit].rfind(' ').unwrap_or(limit);
    format!("{}…", &words[..end])
}

#[cfg(test)]
mod tests {
    use super::title_of;

    #[test]
    fn a_title_is_the_first_words_on_one_line() {
        assert_eq!(title_of("  Sort the\nphotos "), "Sort the photos");
        assert_eq!(title_of(&"çiçek ".repeat(30)), format!("{}…", "çiçek ".repeat(10).trim_end()));
        assert_eq!(title_of(&"ğ".repeat(200)), format!("{}…", "ğ".repeat(60)));
    }
}
