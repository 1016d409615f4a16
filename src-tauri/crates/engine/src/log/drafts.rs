//! Messages that no task has yet: those that are being typed, and those that wait for a running task's next step.

use kalfa_protocol::{Draft, Failure};
use rusqlite::Connection;

use super::{Log, from_json, to_json};
use crate::Words;

impl Log {
    pub fn drafts(&self) -> Result<Vec<(String, Draft)>, Failure> {
        self.read(|db| {
            db.prepare("SELECT place, draft FROM drafts")?
                .query_map([], |row| Ok(row.get(0).ok().zip(from_json(row, 1).ok())))?
                .filter_map(Result::transpose)
                .collect()
        })
    }

    pub fn save_draft(&self, place: &str, draft: &Draft) -> Result<(), Failure> {
        self.write(|db| match draft.text.is_empty() && draft.attachments.is_empty() {
            true => db.execute("DELETE FROM drafts WHERE place = ?", [place]),
            false => {
                db.execute("INSERT OR REPLACE INTO drafts (place, draft) VALUES (?, ?)", [place, &to_json(draft)?])
            }
        })
        .map(drop)
    }

    pub fn enqueue(&self, conversation: &str, words: &Words) -> Result<(), Failure> {
        let Words { text, attachments } = words.clone();
        let sql = "INSERT INTO queue (conversation, message) VALUES (?, ?)";
        self.write(|db| db.execute(sql, [conversation, &to_json(&Draft { text, attachments })?])).map(drop)
    }

    /// Oldest first.
    pub fn queued(&self, conversation: &str) -> Result<Vec<Draft>, Failure> {
        self.read(|db| {
            db.prepare_cached("SELECT message FROM queue WHERE conversation = ? ORDER BY id")?
                .query_map([conversation], |row| Ok(from_json(row, 0).ok()))?
                .filter_map(Result::transpose)
                .collect()
        })
    }
}

/// The oldest has become an event.
pub(super) fn dequeue(db: &Connection, conversation: &str) -> rusqlite::Result<usize> {
    db.execute("DELETE FROM queue WHERE id = (SELECT min(id) FROM queue WHERE conversation = ?)", [conversation])
}
