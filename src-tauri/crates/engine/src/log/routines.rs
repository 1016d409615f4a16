//! The routines as they are stored. The files that each has seen lie apart, since they can be many.

use kalfa_folder::Identity;
use kalfa_protocol::{Failure, Problem};
use rusqlite::{Connection, params};

use super::{KnownFolder, Log, from_json, to_json};
use crate::routines::{Routine, SeenFiles};

impl Log {
    /// Oldest first.
    pub fn routines(&self) -> Result<Vec<Routine>, Failure> {
        self.read(all)
    }

    pub fn routine(&self, id: &str) -> Result<Routine, Failure> {
        self.routines()?.into_iter().find(|routine| routine.id == id).ok_or_else(|| unknown(id))
    }

    pub fn seen_files(&self, id: &str) -> Result<SeenFiles, Failure> {
        self.read(|db| db.query_row("SELECT seen FROM routines WHERE id = ?", [id], |row| from_json(row, 0)))
    }

    pub fn add_routine(&self, routine: &Routine, seen: &SeenFiles) -> Result<(), Failure> {
        let KnownFolder { path, identity, .. } = &routine.folder;
        self.write_durably(|db| {
            if let Err(used) = check_name(&all(db)?, routine) {
                return Ok(Err(used));
            }
            let values =
                params![routine.id, path, identity.map(|own| own.to_string()), to_json(routine)?, to_json(seen)?];
            db.execute("INSERT INTO routines VALUES (?, ?, ?, ?, ?)", values).map(|_| Ok(()))
        })?
    }

    /// One transaction, so that a run and an edit can't undo each other. `seen` replaces the files, if it is given.
    pub fn change_routine<T>(
        &self,
        id: &str,
        seen: Option<&SeenFiles>,
        change: impl FnOnce(&mut Routine) -> T,
    ) -> Result<T, Failure> {
        self.write_durably(|db| {
            let all = all(db)?;
            let Some(mut routine) = all.iter().find(|routine| routine.id == id).cloned() else {
                return Ok(Err(unknown(id)));
            };
            let value = change(&mut routine);
            if let Err(used) = check_name(&all, &routine) {
                return Ok(Err(used));
            }
            let sql = "UPDATE routines SET routine = ?, seen = coalesce(?, seen) WHERE id = ?";
            db.execute(sql, params![to_json(&routine)?, seen.map(to_json).transpose()?, id]).map(|_| Ok(value))
        })?
    }

    pub fn remove_routine(&self, id: &str) -> Result<(), Failure> {
        self.write_durably(|db| db.execute("DELETE FROM routines WHERE id = ?", [id])).map(drop)
    }
}

fn all(db: &Connection) -> rusqlite::Result<Vec<Routine>> {
    let read = |row: &rusqlite::Row<'_>| {
        let identity = row.get::<_, Option<String>>(2)?.and_then(|text| Identity::parse(&text));
        let folder = KnownFolder { path: row.get(1)?, identity, ..KnownFolder::default() };
        let mut routine: Routine = from_json(row, 3)?;
        (routine.id, routine.folder) = (row.get(0)?, folder);
        Ok(routine)
    };
    db.prepare_cached("SELECT id, folder, identity, routine FROM routines ORDER BY rowid")?
        .query_map([], read)?
        .collect()
}

fn check_name(all: &[Routine], routine: &Routine) -> Result<(), Failure> {
    match all.iter().any(|other| other.id != routine.id && other.plan.name == routine.plan.name) {
        true => Err(Problem::RoutineExists { name: routine.plan.name.clone() }.into()),
        false => Ok(()),
    }
}

fn unknown(id: &str) -> Failure {
    Problem::UnknownRoutine { name: id.to_owned() }.into()
}
