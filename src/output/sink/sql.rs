//! The SQL that SQLite and PostgreSQL share. Names are quoted, and values never stand in it.

use super::View;
use super::view::Reference;
use crate::wrapper::Column;

pub(super) fn quote(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

pub(super) fn quote_all(names: &[String]) -> String {
    names.iter().map(|name| quote(name)).collect::<Vec<_>>().join(", ")
}

pub(super) fn columns(view: &View<'_>, type_of: fn(&Column) -> String) -> Vec<String> {
    view.columns.iter().map(|column| format!("{} {}", quote(&column.name), type_of(column))).collect()
}

pub(super) fn primary_key(view: &View<'_>) -> Option<String> {
    (view.table.key_columns > 0).then(|| format!("PRIMARY KEY ({})", quote_all(&view.key())))
}

pub(super) fn foreign_key(Reference { columns, view, key, .. }: &Reference) -> String {
    format!("FOREIGN KEY ({}) REFERENCES {} ({})", quote_all(columns), quote(view), quote_all(key))
}
