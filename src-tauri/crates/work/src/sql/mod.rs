//! A script's SQLite database. It lives in memory, and can open no file.

mod functions;
mod sums;

use std::collections::HashSet;

use rusqlite::config::DbConfig;
use rusqlite::fallible_iterator::FallibleIterator;
use rusqlite::hooks::{AuthAction, AuthContext, Authorization};
use rusqlite::limits::Limit;
use rusqlite::types::{Value as Stored, ValueRef};
use rusqlite::{Batch, Connection, Statement, params_from_iter};
use serde::Serialize;
use serde_json::{Map, Value as Json, json};

use crate::link::Result;
use crate::table::{Table, Value};

/// JavaScript's numbers are exact up to this.
const LARGEST_EXACT: u64 = 1 << 53;

pub struct Database(Connection);

#[derive(Serialize)]
pub struct Loaded {
    rows: usize,
    columns: Vec<String>,
}

impl Database {
    pub fn open(memory: u64) -> Result<Self> {
        let mut db = Connection::open_in_memory()?;
        db.execute_batch(&format!("PRAGMA temp_store = MEMORY; PRAGMA hard_heap_limit = {memory};"))?;
        // Otherwise a misspelt "column" would be taken for a text, and add up to 0.
        db.set_db_config(DbConfig::SQLITE_DBCONFIG_DQS_DML, false)?;
        db.set_limit(Limit::SQLITE_LIMIT_ATTACHED, 0)?;
        functions::register(&db)?;
        sums::register(&db)?;
        db.authorizer(Some(|AuthContext { action, .. }: AuthContext<'_>| match action {
            AuthAction::Pragma { pragma_name, .. } if pragma_name.eq_ignore_ascii_case("table_info") => {
                Authorization::Allow
            }
            AuthAction::Attach { .. } | AuthAction::Pragma { .. } => Authorization::Deny,
            AuthAction::Function { function_name: "load_extension" } => Authorization::Deny,
            _ => Authorization::Allow,
        }))?;
        Ok(Self(db))
    }

    pub fn load_table(&mut self, name: &str, table: &Table) -> Result<Loaded> {
        let columns = table.columns.iter().map(|column| (&*column.name, column.holds_numbers));
        self.load(name, &columns.chain([("_file", false)]).collect::<Vec<_>>(), |insert| {
            table.each_row(|file, row| {
                insert
                    .execute(params_from_iter(row.iter().map(to_sql).chain([ValueRef::Text(file.as_bytes())])))
                    .map(drop)
                    .map_err(Into::into)
            })
        })
    }

    /// `rows` is JSON.
    pub fn load_rows(&mut self, name: &str, rows: &[u8]) -> Result<Loaded> {
        let rows: Vec<Map<String, Json>> = serde_json::from_slice(rows)
            .map_err(|_| "sql.load takes a path, a glob, or rows as objects such as {name: 1}")?;
        let mut seen = HashSet::new();
        let names = rows.iter().flat_map(Map::keys).filter(|name| seen.insert(*name));
        let holds_numbers = |name| !rows.iter().any(|row| row.get(name).is_some_and(Json::is_string));
        let columns: Vec<_> = names.map(|name| (&**name, holds_numbers(name))).collect();
        if columns.is_empty() {
            return Err("there are no rows to load, so the columns aren't known. Check for that first".into());
        }
        self.load(name, &columns, |insert| {
            rows.iter().try_for_each(|row| {
                let values = columns.iter().map(|(name, _)| from_json(row.get(*name).unwrap_or(&Json::Null)));
                insert.execute(params_from_iter(values)).map(drop).map_err(Into::into)
            })
        })
    }

    /// Gives the last statement's rows, as JSON. One object among `values` binds by name.
    pub fn query(&self, sql: &str, values: &[Json]) -> Result<String> {
        let (mut statements, mut rows, mut rest) = (Batch::new(&self.0, sql), Vec::new(), values.iter());
        while let Some(mut statement) = statements.next().map_err(|error| self.explained(&error))? {
            for number in 1..=statement.parameter_count() {
                let value = match (values, statement.parameter_name(number)) {
                    ([Json::Object(named)], Some(name)) => named.get(&name[1..]).or_else(|| named.get(name)),
                    _ => rest.next(),
                };
                statement.raw_bind_parameter(number, from_json(value.ok_or("the query has more ? than values")?))?;
            }
            rows = self.rows_of(&mut statement)?;
        }
        if rest.next().is_some_and(|value| !value.is_object()) {
            return Err("the query has fewer ? than values".into());
        }
        Ok(format!("[{}]", rows.join(",")))
    }

    /// Numbers are stored as reals, so that 7 / 2 is never 3.
    fn load(
        &mut self,
        name: &str,
        columns: &[(&str, bool)],
        fill: impl FnOnce(&mut Statement<'_>) -> Result<()>,
    ) -> Result<Loaded> {
        let declare = |(name, holds_numbers): &(&str, bool)| {
            format!("{} {}", quoted(name), if *holds_numbers { "REAL" } else { "TEXT" })
        };
        let (name, declared) = (quoted(name), columns.iter().map(declare).collect::<Vec<_>>().join(", "));
        let transaction = self.0.savepoint()?;
        transaction.execute_batch(&format!("DROP TABLE IF EXISTS {name}; CREATE TABLE {name} ({declared})"))?;
        let before = transaction.total_changes();
        fill(
            &mut transaction
                .prepare(&format!("INSERT INTO {name} VALUES ({})", vec!["?"; columns.len()].join(", ")))?,
        )?;
        let rows = (transaction.total_changes() - before) as usize;
        transaction.commit()?;
        Ok(Loaded { rows, columns: columns.iter().map(|(name, _)| (*name).to_owned()).collect() })
    }

    fn rows_of(&self, statement: &mut Statement<'_>) -> Result<Vec<String>> {
        let names: Vec<String> = statement.column_names().map(|name| json!(name).to_string()).collect();
        if let Some(twice) = names.iter().enumerate().find_map(|(at, name)| names[..at].contains(name).then_some(name))
        {
            return Err(format!(
                "the result has two columns called {twice}, and one would be lost. Name them apart with AS"
            )
            .into());
        }
        let (mut rows, mut found) = (statement.raw_query(), Vec::new());
        while let Some(row) = rows.next().map_err(|error| self.explained(&error))? {
            let field = |(at, name): (usize, &String)| format!("{name}:{}", to_json(row.get_ref_unwrap(at)));
            found.push(format!("{{{}}}", names.iter().enumerate().map(field).collect::<Vec<_>>().join(",")));
        }
        Ok(found)
    }

    fn explained(&self, error: &rusqlite::Error) -> String {
        let cause = match error {
            rusqlite::Error::SqlInputError { msg, .. } => msg.clone(),
            other => other.to_string(),
        };
        if !cause.starts_with("no such column") && !cause.starts_with("no such table") {
            return format!("SQL: {cause}");
        }
        let sql = "SELECT group_concat(own.name || '(' || (SELECT group_concat('\"' || name || '\"', ', ') FROM pragma_table_info(own.name)) || ')', ', ')
                   FROM sqlite_schema AS own WHERE type = 'table'";
        match self.0.query_row(sql, [], |row| row.get::<_, String>(0)) {
            Ok(tables) => format!("SQL: {cause}. There is {tables}. Texts go in single quotes"),
            Err(_) => format!("SQL: {cause}. Each script starts without tables, so use sql.load first"),
        }
    }
}

fn quoted(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

fn to_sql<'a>(value: &'a Value<'_>) -> ValueRef<'a> {
    match value {
        Value::Null => ValueRef::Null,
        Value::Number(number) => ValueRef::Real(*number),
        Value::Text(text) => ValueRef::Text(text.as_bytes()),
        Value::Bool(is_true) => ValueRef::Integer((*is_true).into()),
    }
}

fn from_json(value: &Json) -> Stored {
    match value {
        Json::Null => Stored::Null,
        Json::Bool(is_true) => Stored::Integer((*is_true).into()),
        Json::Number(number) => {
            number.as_i64().map_or_else(|| number.as_f64().map_or(Stored::Null, Stored::Real), Stored::Integer)
        }
        Json::String(text) => Stored::Text(text.clone()),
        nested => Stored::Text(nested.to_string()),
    }
}

fn to_json(value: ValueRef<'_>) -> Json {
    match value {
        ValueRef::Null => Json::Null,
        ValueRef::Integer(number) if number.unsigned_abs() > LARGEST_EXACT => number.to_string().into(),
        ValueRef::Integer(number) => number.into(),
        ValueRef::Real(number) => number.into(),
        ValueRef::Text(bytes) | ValueRef::Blob(bytes) => String::from_utf8_lossy(bytes).into(),
    }
}
