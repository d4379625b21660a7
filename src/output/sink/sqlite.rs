//! All tables in one SQLite file.

use std::path::Path;

use rusqlite::Connection;
use rusqlite::types::Value as Cell;
use serde_json::Value;

use super::{Failure, Limits, View, package, sql};
use crate::wrapper::Column;

pub(super) const LIMITS: Limits =
    Limits { format: "SQLite", columns: 2000, is_reserved_table: |name| name.starts_with("sqlite_"), ..Limits::NONE };

pub(super) fn write(views: &[View<'_>], path: &Path) -> Result<(), Failure> {
    let mut connection = Connection::open(path)?;
    // A failed file is thrown away, so it needs no journal. A row may refer to a table that comes later.
    connection.execute_batch("PRAGMA journal_mode = OFF; PRAGMA foreign_keys = OFF")?;
    connection.pragma_update(None, "user_version", package::VERSION)?;
    let transaction = connection.transaction()?;
    for view in views {
        let (name, mut parts) = (sql::quote(&view.name), sql::columns(view, type_of));
        parts.extend(sql::primary_key(view).into_iter().chain(view.references.iter().map(sql::foreign_key)));
        transaction.execute(&format!("CREATE TABLE {name} (\n  {}\n)", parts.join(",\n  ")), [])?;
        let places = vec!["?"; view.columns.len()].join(", ");
        let mut insert = transaction.prepare(&format!("INSERT INTO {name} VALUES ({places})"))?;
        for row in view.rows() {
            insert.execute(rusqlite::params_from_iter(row?.into_iter().map(cell)))?;
        }
    }
    Ok(transaction.commit()?)
}

/// SQLite keeps dates as ISO text. The declared type tells other programs what they are.
fn type_of(column: &Column) -> String {
    let name = match column.kind {
        "boolean" => "BOOLEAN",
        "integer" => "INTEGER",
        "number" => "REAL",
        "date" => "DATE",
        "datetime" => "DATETIME",
        "array" => "JSON",
        _ => "TEXT",
    };
    name.to_owned()
}

fn cell(value: Value) -> Cell {
    match value {
        Value::Null => Cell::Null,
        Value::Bool(truth) => Cell::Integer(truth.into()),
        Value::String(text) => Cell::Text(text),
        Value::Number(number) => number.as_i64().map_or_else(|| number.as_f64().into(), Cell::Integer),
        list => Cell::Text(list.to_string()),
    }
}
