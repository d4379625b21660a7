//! Brings a table's rows into PostgreSQL. A row whose key is there already is updated and not deleted, so that a
//! user's own columns stay, and so do the rows that refer to it.

use std::io::{BufWriter, Write};

use postgres::Client;
use serde_json::{Map, Value};

use super::catalog::Earlier;
use super::pages::Ids;
use crate::output::sink::text::as_text;
use crate::output::sink::{Failure, View, sql};
use crate::wrapper::Row;

/// One table serves all, since each would hold a lock until the commit.
pub(super) const CREATE_STAGE: &str = "CREATE TEMPORARY TABLE unrender_stage (cells json) ON COMMIT DROP";

/// Returns how many rows had a NUL.
fn copy(
    client: &mut Client,
    target: &str,
    view: &View<'_>,
    ids: &Ids,
    line: impl Fn(Row) -> String,
) -> Result<usize, Failure> {
    let (mut copy, mut with_nul) = (BufWriter::new(client.copy_in(&format!("COPY {target} FROM STDIN"))?), 0);
    for row in view.rows() {
        let Some(mut row) = ids.translate(view, row?) else { continue };
        with_nul += usize::from(row.iter_mut().fold(false, |had, cell| replace_nul(cell) | had));
        writeln!(copy, "{}", line(row))?;
    }
    copy.into_inner().map_err(std::io::IntoInnerError::into_error)?.finish()?;
    Ok(with_nul)
}

fn replace_nul(cell: &mut Value) -> bool {
    match cell {
        Value::String(text) if text.contains('\0') => {
            *text = text.replace('\0', "\u{fffd}");
            true
        }
        Value::Array(items) => items.iter_mut().fold(false, |had, item| replace_nul(item) | had),
        _ => false,
    }
}

pub(super) fn fill_new(client: &mut Client, view: &View<'_>, ids: &Ids) -> Result<usize, Failure> {
    copy(client, &sql::quote(&view.name), view, ids, |row| row.iter().map(copy_field).collect::<Vec<_>>().join("\t"))
}

/// The column with the page of each row.
pub(super) fn page_column(earlier: &Earlier) -> Option<&'static str> {
    ["_page", "page"].into_iter().find(|&name| earlier.own_columns.iter().any(|own| own == name))
}

/// Deletes the rows of the `replaced` pages, or without those all, that meet `condition`.
pub(super) fn delete(
    client: &mut Client,
    (table, earlier): (&str, &Earlier),
    replaced: Option<&[String]>,
    condition: &str,
) -> Result<u64, Failure> {
    let statement = format!("DELETE FROM {} old WHERE {condition}", sql::quote(table));
    Ok(match (replaced, page_column(earlier)) {
        (None, _) => client.execute(&statement, &[])?,
        (Some([]), _) | (_, None) => 0,
        (Some(pages), Some(column)) => {
            client.execute(&format!("{statement} AND {column} IN (SELECT unnest($1::text[]))"), &[&pages])?
        }
    })
}

pub(super) fn refill(
    client: &mut Client,
    view: &View<'_>,
    earlier: &Earlier,
    ids: &Ids,
    replaced: Option<&[String]>,
) -> Result<usize, Failure> {
    client.batch_execute("TRUNCATE pg_temp.unrender_stage")?;
    let as_json = |row: Row| {
        let cells: Map<String, Value> = view.columns.iter().map(|column| column.name.clone()).zip(row).collect();
        Value::Object(cells).to_string().replace('\\', "\\\\")
    };
    let with_nul = copy(client, "pg_temp.unrender_stage", view, ids, as_json)?;
    let (table, key) = (sql::quote(&view.name), view.key());
    let typed = sql::columns(view, super::type_of).join(", ");
    let new = format!("pg_temp.unrender_stage, json_to_record(cells) AS new ({typed})");
    let same: Vec<String> = key.iter().map(|name| format!("new.{0} = old.{0}", sql::quote(name))).collect();
    let is_gone = if key.is_empty() {
        "true".to_owned()
    } else {
        format!("NOT EXISTS (SELECT FROM {new} WHERE {})", same.join(" AND "))
    };
    // Without statistics, the planner would take the stage for small, and scan it for each row.
    client.batch_execute("ANALYZE pg_temp.unrender_stage")?;
    delete(client, (&view.name, earlier), replaced, &is_gone)?;

    let names: Vec<String> = view.columns.iter().map(|column| column.name.clone()).collect();
    // A column that this load lacks is null in the new row.
    let former = earlier.own_columns.iter().filter(|name| !names.contains(name) && earlier.columns.contains_key(*name));
    let changes: Vec<String> =
        names.iter().chain(former).map(|name| format!("{0} = excluded.{0}", sql::quote(name))).collect();
    let conflict = if key.is_empty() {
        String::new()
    } else {
        format!("ON CONFLICT ({}) DO UPDATE SET {}", sql::quote_all(&key), changes.join(", "))
    };
    client.batch_execute(&format!(
        "INSERT INTO {table} ({}) SELECT new.* FROM {new} {conflict}",
        sql::quote_all(&names)
    ))?;
    Ok(with_nul)
}

/// A cell in the text format of `COPY`.
fn copy_field(cell: &Value) -> String {
    let item = |item: &Value| match item {
        Value::Null => "NULL".to_owned(),
        _ => format!("\"{}\"", as_text(item).replace('\\', "\\\\").replace('"', "\\\"")),
    };
    let text = match cell {
        Value::Null => return "\\N".to_owned(),
        Value::Array(items) => format!("{{{}}}", items.iter().map(item).collect::<Vec<_>>().join(",")).into(),
        other => as_text(other),
    };
    text.replace('\\', "\\\\").replace('\t', "\\t").replace('\n', "\\n").replace('\r', "\\r")
}
