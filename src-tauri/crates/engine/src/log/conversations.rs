//! Each conversation's row: a summary of its events, and what the person can change while it runs.

use kalfa_folder::Identity;
use kalfa_protocol::{Allowance, Conversation, Failure, Problem};
use rusqlite::{Connection, OptionalExtension, Row, params};

use super::{Log, entries, from_json, to_json};

const COLUMNS: &str = "id, folder, allowance, summary, title";

impl Log {
    pub fn conversation(&self, id: &str) -> Result<Conversation, Failure> {
        let sql = format!("SELECT {COLUMNS} FROM conversations WHERE id = ?");
        self.read(|db| db.query_row(&sql, [id], |row| read(db, row)).optional())?.ok_or_else(|| unknown(id))
    }

    /// Oldest first. A folder's are without those that the person said belong to another.
    pub fn conversations(&self, folder: Option<&str>) -> Result<Vec<Conversation>, Failure> {
        let sql = format!(
            "SELECT {COLUMNS} FROM conversations WHERE ?1 IS NULL OR (folder = ?1 AND refused_identity IS NULL)
             ORDER BY updated_at, rowid"
        );
        self.read(|db| db.prepare_cached(&sql)?.query_map([folder], |row| read(db, row))?.collect())
    }

    /// The one that the person gave it, if any.
    pub fn own_title(&self, id: &str) -> Result<Option<String>, Failure> {
        self.read(|db| {
            db.prepare_cached("SELECT title FROM conversations WHERE id = ?")?.query_row([id], |row| row.get(0))
        })
    }

    pub fn rename(&self, id: &str, title: &str) -> Result<(), Failure> {
        self.write(|db| db.execute("UPDATE conversations SET title = ? WHERE id = ?", [title, id])).map(drop)
    }

    pub fn allowance(&self, id: &str) -> Result<Allowance, Failure> {
        self.read(|db| allowance(db, id))?.ok_or_else(|| unknown(id))
    }

    pub fn change_allowance(&self, id: &str, change: impl FnOnce(Allowance) -> Allowance) -> Result<(), Failure> {
        let changed = self.write_durably(|db| {
            let Some(old) = allowance(db, id)? else { return Ok(0) };
            db.execute("UPDATE conversations SET allowance = ? WHERE id = ?", [&to_json(&change(old))?, id])
        })?;
        if changed == 0 { Err(unknown(id)) } else { Ok(()) }
    }
}

fn unknown(id: &str) -> Failure {
    Problem::UnknownConversation { conversation: id.to_owned() }.into()
}

fn allowance(db: &Connection, id: &str) -> rusqlite::Result<Option<Allowance>> {
    let mut select = db.prepare_cached("SELECT allowance FROM conversations WHERE id = ?")?;
    select.query_row([id], |row| Ok(from_json(row, 0).unwrap_or_default())).optional()
}

/// A summary that is damaged is made again from the events.
fn read(db: &Connection, row: &Row<'_>) -> rusqlite::Result<Conversation> {
    let (id, folder): (String, String) = (row.get(0)?, row.get(1)?);
    let summary = from_json(row, 3).or_else(|_| {
        tracing::warn!("a conversation's summary is damaged");
        let mut summary = Conversation::new(id.clone(), folder.clone());
        entries(db, &id, 0).map(|all| all.iter().for_each(|entry| summary.apply(entry))).map(|()| summary)
    })?;
    let title = row.get::<_, Option<String>>(4)?.unwrap_or(summary.title.clone());
    Ok(Conversation { id, folder, title, allowance: from_json(row, 2).unwrap_or_default(), ..summary })
}

/// `folder` counts for a new conversation only. Gives the folder and the allowance that are stored afterwards.
pub(super) fn save(
    db: &Connection,
    conversation: &Conversation,
    folder: Option<Identity>,
    allowance: Option<Allowance>,
) -> rusqlite::Result<(String, Allowance)> {
    let sql = "INSERT INTO conversations (id, folder, updated_at, summary, identity, allowance)
               VALUES (?1, ?2, ?3, ?4, ?5, ?6)
               ON CONFLICT (id) DO UPDATE SET updated_at = ?3, summary = ?4, allowance = coalesce(?6, allowance)
               RETURNING folder, allowance";
    let (identity, allowance) = (folder.map(|folder| folder.to_string()), allowance.as_ref().map(to_json).transpose()?);
    let Conversation { id, folder, updated_at, .. } = conversation;
    db.prepare_cached(sql)?
        .query_row(params![id, folder, updated_at, to_json(conversation)?, identity, allowance], |row| {
            Ok((row.get(0)?, from_json(row, 1).unwrap_or_default()))
        })
}
