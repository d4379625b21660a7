//! The state of one process's crawl, in a file beside the archive.

use std::io::ErrorKind;
use std::path::Path;

use jiff::Timestamp;
use rusqlite::types::{Assign, ValueRef};
use rusqlite::{Connection, ToSql, params_from_iter};

use super::database::{Database, Row, Value};
use crate::crawl::fault;
use crate::error::Error;

pub(super) struct Sqlite {
    name: String,
    connection: Connection,
}

impl Sqlite {
    pub fn open(path: &Path) -> Result<Self, Error> {
        let name = path.display().to_string();
        let connection = Connection::open(path).map_err(|error| fault(&name, error))?;
        connection.set_prepared_statement_cache_capacity(64);
        let mut database = Self { name, connection };
        database.batch("PRAGMA synchronous = NORMAL; PRAGMA cache_size = -65536").map(|()| database)
    }

    /// Removes the state that a deleted archive left, and nothing else that has its name.
    pub fn remove(path: &Path) -> Result<(), Error> {
        if path.exists() {
            let mut old = Self::open(path)?;
            if old.has_tables()? {
                old.query("SELECT settings, last_id FROM crawl", &[])?;
            }
        }
        match std::fs::remove_file(path) {
            Err(error) if error.kind() != ErrorKind::NotFound => Err(Error::io(path)(error)),
            _ => Ok(()),
        }
    }
}

impl ToSql for Value {
    fn to_sql(&self, parameter: Assign) -> rusqlite::Result<()> {
        match self {
            Self::Null => parameter.assign_null(),
            Self::Number(number) => parameter.assign_int(*number),
            Self::Text(text) => parameter.assign_transient_text(text),
        }
    }
}

fn cell(value: ValueRef) -> Value {
    match value {
        ValueRef::Integer(number) => Value::Number(number),
        ValueRef::Text(text) => Value::Text(String::from_utf8_lossy(text).into_owned()),
        _ => Value::Null,
    }
}

impl Database for Sqlite {
    fn name(&self) -> &str {
        &self.name
    }

    fn begin(&mut self) -> Result<i64, Error> {
        self.query("BEGIN IMMEDIATE", &[]).map(|_| Timestamp::now().as_millisecond())
    }

    fn has_tables(&mut self) -> Result<bool, Error> {
        Ok(!self.query("SELECT 1 FROM sqlite_schema", &[])?.is_empty())
    }

    fn batch(&mut self, statements: &str) -> Result<(), Error> {
        self.connection.execute_batch(statements).map_err(|error| fault(&self.name, error))
    }

    fn query(&mut self, statement: &'static str, parameters: &[Value]) -> Result<Vec<Row>, Error> {
        // SQLite numbers `$` parameters in the order that they appear.
        let rows = self.connection.prepare_cached(&statement.replace('$', "?")).and_then(|mut prepared| {
            let width = prepared.column_count();
            let read = |row: &rusqlite::Row| (0..width).map(|column| row.get_ref(column).map(cell)).collect();
            prepared.query_map(params_from_iter(parameters), read)?.collect()
        });
        rows.map_err(|error| fault(&self.name, error))
    }
}
