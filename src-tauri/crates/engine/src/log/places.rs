//! The folders that conversations belong to, each known by its path and its identity on disk.

use kalfa_folder::{Folder, Identity};
use kalfa_protocol::{Failure, Problem};
use rusqlite::{OptionalExtension, Row, params};

use super::{Log, settings};

/// A folder as its conversations last saw it.
#[derive(Clone, Debug, Default)]
pub(crate) struct KnownFolder {
    pub path: String,
    /// `None` if it was missing when its conversations were brought over from format 1.
    pub identity: Option<Identity>,
    /// A folder that the person said is not this one.
    pub refused: Option<Identity>,
    pub conversations: u64,
}

const IS_THEIRS: &str = "folder = ?1 AND identity IS ?2";

impl Log {
    /// The latest in use first.
    pub fn known_folders(&self) -> Result<Vec<KnownFolder>, Failure> {
        let sql = "SELECT folder, identity, max(refused_identity), count(*) FROM conversations
                   GROUP BY folder, identity ORDER BY max(updated_at) DESC";
        self.read(|db| db.prepare_cached(sql)?.query_map([], read)?.collect())
    }

    pub fn folder_of(&self, conversation: &str) -> Result<KnownFolder, Failure> {
        let sql = "SELECT folder, identity, refused_identity, 1 FROM conversations WHERE id = ?";
        let found = self.read(|db| db.query_row(sql, [conversation], read).optional())?;
        found.ok_or_else(|| Problem::UnknownConversation { conversation: conversation.to_owned() }.into())
    }

    /// Gives all that belongs to `known` to the folder, and returns its conversations' ids.
    pub fn move_folder(&self, known: &KnownFolder, folder: &Folder) -> Result<Vec<String>, Failure> {
        let (old, new) = (&known.path, folder.root().display().to_string());
        self.write(|db| {
            let sql = format!(
                "UPDATE conversations SET folder = ?3, identity = ?4, refused_identity = NULL WHERE {IS_THEIRS} RETURNING id"
            );
            let values = params![old, text(known.identity), new, folder.identity().to_string()];
            let moved = db.prepare(&sql)?.query_map(values, |row| row.get(0))?.collect::<rusqlite::Result<_>>()?;
            let sql = format!("UPDATE routines SET folder = ?3, identity = ?4 WHERE {IS_THEIRS}");
            db.execute(&sql, values)?;
            if *old != new {
                db.execute("UPDATE OR IGNORE drafts SET place = ?2 WHERE place = ?1", [old, &new])?;
                settings::change(db, |settings| settings.rename_folder(old, &new))?;
            }
            Ok(moved)
        })
    }

    /// Notes that the folder is not `known`. It inherits none of that one's permissions.
    pub fn refuse_folder(&self, known: &KnownFolder, folder: &Folder) -> Result<(), Failure> {
        self.write(|db| {
            let sql = format!("UPDATE conversations SET refused_identity = ?3 WHERE {IS_THEIRS}");
            db.execute(&sql, params![known.path, text(known.identity), folder.identity().to_string()])?;
            settings::change(db, |settings| {
                settings.allowed_hosts.retain(|allowed| allowed.folder != known.path);
                settings.web_folders.retain(|path| *path != known.path);
            })
        })
    }
}

fn text(identity: Option<Identity>) -> Option<String> {
    identity.map(|identity| identity.to_string())
}

fn read(row: &Row<'_>) -> rusqlite::Result<KnownFolder> {
    let identity = |column| row.get(column).map(|text: Option<String>| Identity::parse(&text?));
    let conversations = row.get::<_, i64>(3)?.cast_unsigned();
    Ok(KnownFolder { path: row.get(0)?, identity: identity(1)?, refused: identity(2)?, conversations })
}
