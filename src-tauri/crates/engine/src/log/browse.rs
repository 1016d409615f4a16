//! Opens, searches and deletes conversations without loading them. An event's JSON starts with its type.

use kalfa_folder::plain_letters;
use kalfa_protocol::{Entry, Event, Failure, reply_text, title_of};
use rusqlite::{OptionalExtension, params};

use super::{Log, entry, event};

impl Log {
    /// The number of the entry that the last `most` follow, and the entries that set the terms then in force.
    pub fn page_start(&self, conversation: &str, most: u64) -> Result<(u64, Vec<Entry>), Failure> {
        self.read(|db| {
            let last = "SELECT coalesce(max(seq), 0) FROM events WHERE conversation = ?";
            let after =
                db.query_row(last, [conversation], |row| row.get::<_, i64>(0))?.cast_unsigned().saturating_sub(most);
            let sql = "SELECT seq, at, event FROM events WHERE conversation = ? AND seq > ? AND seq <= ?
                       AND event GLOB '{\"type\":\"' || ? || '\"*' ORDER BY seq DESC LIMIT 1";
            let mut before: Vec<Entry> = Vec::new();
            for kind in ["task_started", "task_continued", "terms_changed"] {
                let since = before.last().map_or(0, |entry| entry.seq).cast_signed();
                before.extend(
                    db.query_row(sql, params![conversation, since, after.cast_signed(), kind], entry).optional()?,
                );
            }
            Ok((after, before))
        })
    }

    /// Each word may be in another message. Case and accents don't count.
    pub fn search(&self, folder: &str, words: &str) -> Result<Vec<String>, Failure> {
        let (words, mut found) = (plain_letters(words), Vec::new());
        for conversation in self.conversations(Some(folder))? {
            let (title, mut missing) =
                (plain_letters(&conversation.title), words.split_whitespace().collect::<Vec<_>>());
            missing.retain(|word| !title.contains(word));
            self.read(|db| {
                let sql = "SELECT event FROM events WHERE conversation = ?
                           AND substr(event, 10, 7) IN ('task_st', 'interje', 'replied')";
                let mut select = db.prepare_cached(sql)?;
                let mut events = select.query_map([&conversation.id], |row| Ok(event(row, 0)))?;
                while !missing.is_empty()
                    && let Some(event) = events.next()
                {
                    let text = plain_letters(&said(event?));
                    missing.retain(|word| !text.contains(word));
                }
                Ok(())
            })?;
            found.extend(missing.is_empty().then_some(conversation.id));
        }
        Ok(found)
    }

    /// By their ids. A conversation's first task has the conversation's.
    pub fn task_titles(&self, conversation: &str) -> Result<Vec<(String, String)>, Failure> {
        let started = self.read(|db| {
            let sql =
                "SELECT event FROM events WHERE conversation = ? AND substr(event, 10, 7) = 'task_st' ORDER BY seq";
            db.prepare_cached(sql)?.query_map([conversation], |row| Ok(event(row, 0)))?.collect::<Result<Vec<_>, _>>()
        })?;
        let mut own = if started.is_empty() { None } else { Some(self.conversation(conversation)?.title) };
        let titled = |event| match event {
            Event::TaskStarted { task, text, .. } => Some((task, own.take().unwrap_or_else(|| title_of(&text)))),
            _ => None,
        };
        Ok(started.into_iter().filter_map(titled).collect())
    }

    pub fn delete(&self, conversation: &str) -> Result<(), Failure> {
        self.write(|db| {
            db.execute("DELETE FROM events WHERE conversation = ?", [conversation])?;
            db.execute("DELETE FROM queue WHERE conversation = ?", [conversation])?;
            db.execute("DELETE FROM drafts WHERE place = ?", [conversation])?;
            db.execute("DELETE FROM conversations WHERE id = ?", [conversation])
        })?;
        // The write-ahead file would go on holding its words.
        self.read(|db| db.execute_batch("PRAGMA wal_checkpoint(TRUNCATE)"))
    }
}

fn said(event: Event) -> String {
    match event {
        Event::TaskStarted { text, attachments, .. } | Event::Interjected { text, attachments } => {
            attachments.iter().fold(text, |text, attachment| text + "\n" + &attachment.path)
        }
        Event::Replied { blocks, .. } => reply_text(&blocks),
        _ => String::new(),
    }
}
