//! Reads a table of an output folder back, each cell as the texts that it holds.

use std::error::Error as AnyError;
use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use serde_json::{Map, Value};

use super::package::{Column, Package, Resource, fault};
use crate::error::Error;
use crate::output::sink::would_run;

/// Empty for a null.
pub(super) type Cell = Vec<String>;
type Reading = Result<Vec<Vec<Value>>, Box<dyn AnyError>>;

pub(super) fn read(package: &Package, resource: &Resource) -> Result<Vec<Vec<Cell>>, Error> {
    let path = package.folder.join(&resource.path);
    let rows = match resource.format.as_str() {
        "csv" => csv(&path, resource),
        "jsonl" => jsonl(&path, resource),
        #[cfg(feature = "parquet")]
        "parquet" => parquet(&path, resource),
        #[cfg(feature = "sqlite")]
        "sqlite" => sqlite(&path, resource),
        other => Err(format!("publish cannot read {other}; run again with --format jsonl").into()),
    };
    let cells = |row: Vec<Value>| row.into_iter().zip(&resource.schema.fields).map(cell).collect();
    Ok(rows.map_err(|cause| fault(&path, cause))?.into_iter().map(cells).collect())
}

fn cell((value, column): (Value, &Column)) -> Cell {
    let spelt = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    match value {
        Value::Null => Vec::new(),
        Value::String(text) if text.is_empty() => Vec::new(),
        // Formats without lists spell them as JSON.
        Value::String(text) if column.kind == "array" => serde_json::from_str(&text).unwrap_or_else(|_| vec![text]),
        Value::String(text) => vec![text],
        Value::Array(values) => values.iter().map(spelt).collect(),
        other => vec![other.to_string()],
    }
}

fn in_order(mut row: Map<String, Value>, resource: &Resource) -> Vec<Value> {
    resource.schema.fields.iter().map(|column| row.swap_remove(&column.name).unwrap_or_default()).collect()
}

fn csv(path: &Path, resource: &Resource) -> Reading {
    // The apostrophe was put there to keep a spreadsheet from running the text.
    let unguarded = |text: &str| text.strip_prefix('\'').filter(|rest| would_run(rest)).unwrap_or(text).into();
    let mut reader = csv::Reader::from_path(path)?;
    let names: Vec<Value> = reader.headers()?.iter().map(unguarded).collect();
    let place = |column: &Column| {
        names.iter().position(|name| *name == *column.name).ok_or_else(|| format!("has no column {}", column.name))
    };
    let places = resource.schema.fields.iter().map(place).collect::<Result<Vec<_>, _>>()?;
    reader.records().map(|row| Ok(row.map(|row| places.iter().map(|&at| unguarded(&row[at])).collect())?)).collect()
}

fn jsonl(path: &Path, resource: &Resource) -> Reading {
    let rows = serde_json::Deserializer::from_reader(BufReader::new(File::open(path)?)).into_iter();
    rows.map(|row| Ok(in_order(row?, resource))).collect()
}

#[cfg(feature = "parquet")]
fn parquet(path: &Path, resource: &Resource) -> Reading {
    use parquet::record::{Field, Row};

    fn value(field: &Field) -> Value {
        match field {
            Field::Null => Value::Null,
            Field::Str(text) => text.as_str().into(),
            Field::ListInternal(list) => list.elements().iter().map(value).collect(),
            other => other.to_string().into(),
        }
    }
    let by_name = |row: Row| row.get_column_iter().map(|(name, field)| (name.clone(), value(field))).collect();
    let rows = parquet::file::reader::SerializedFileReader::new(File::open(path)?)?.into_iter();
    rows.map(|row| Ok(in_order(by_name(row?), resource))).collect()
}

#[cfg(feature = "sqlite")]
fn sqlite(path: &Path, resource: &Resource) -> Reading {
    use rusqlite::{Connection, OpenFlags, Row};

    let quoted = |name: &str| format!("\"{}\"", name.replace('"', "\"\""));
    let columns = &resource.schema.fields;
    let texts: Vec<_> = columns.iter().map(|column| format!("CAST({} AS TEXT)", quoted(&column.name))).collect();
    let connection = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
    let mut all =
        connection.prepare(&format!("SELECT {} FROM {} ORDER BY rowid", texts.join(", "), quoted(resource.name())))?;
    let values = |row: &Row| (0..columns.len()).map(|at| row.get::<_, Option<String>>(at).map(Value::from)).collect();
    Ok(all.query_map([], values)?.collect::<Result<_, _>>()?)
}
