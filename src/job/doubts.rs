//! The `doubts` table.

use serde_json::Value;

use crate::error::Error;
use crate::learn::late;
use crate::output::tables::{DOUBTS, ForeignKey, PAGES, Rows, Table, Tables};
use crate::text::words::Names;
use crate::wrapper::{Column, Reader, Row, TableRole, Template, Wrappers};

/// A caption that stands where a field's own should, or a key that no field reads. It may be a new field.
pub(super) struct OtherCaption {
    pub table: usize,
    pub caption: String,
    pub value: String,
}

/// Files of the first release may have a table of this name.
pub(super) fn name(wrappers: &Wrappers) -> String {
    Names::taken(wrappers.templates.iter().flat_map(|template| &template.tables).map(|table| &*table.name))
        .claim(DOUBTS)
}

pub(super) fn table(
    tables: &Tables,
    name: &str,
    rows: impl Iterator<Item = Result<Row, Error>>,
) -> Result<Table, Error> {
    let mut table = empty(tables, name);
    for row in rows {
        table.add(&Rows::pack(&[row?]))?;
    }
    Ok(table)
}

pub(super) fn empty(tables: &Tables, name: &str) -> Table {
    let columns = [
        ("page", "string"),
        ("table", "string"),
        ("row", "integer"),
        ("field", "string"),
        ("reason", "string"),
        ("caption", "string"),
        ("candidates", "array"),
    ];
    let mut table = tables.new_table(name, columns.map(|(name, kind)| Column::new(name, kind)).to_vec());
    table.foreign_keys.push(ForeignKey { columns: vec!["page".to_owned()], table: PAGES.to_owned() });
    table
}

/// `wanted` are the records that gave that table its rows.
pub(super) fn rows(template: &Template, reader: &Reader<'_>, page: &str, wanted: &[usize]) -> Vec<Row> {
    let mut rows = Vec::new();
    for doubts in reader.doubts.chunk_by(|a, b| a.table == b.table) {
        let table = &template.tables[doubts[0].table];
        let records = match table.role {
            TableRole::Page => Vec::new(),
            _ if table.wanted => wanted.to_vec(),
            TableRole::Records => reader.row_records(table),
        };
        rows.extend(doubts.iter().map(|doubt| {
            let row = doubt.field.and_then(|(_, record)| records.binary_search(&record).ok()).map(|place| place + 1);
            let field = doubt.field.map(|(field, _)| table.fields[field].name.as_str());
            let (caption, candidates) = (doubt.caption.as_deref(), Value::from(&doubt.candidates[..]));
            vec![
                page.into(),
                table.name.as_str().into(),
                row.into(),
                field.into(),
                doubt.reason.name().into(),
                caption.into(),
                candidates,
            ]
        }));
    }
    rows
}

pub(super) fn other_captions(template: &Template, reader: &Reader<'_>) -> Vec<OtherCaption> {
    let own = reader.doubts.iter().filter(|doubt| !template.tables[doubt.table].wanted);
    let keys = late::unread_keys(template, reader, false).into_iter();
    own.filter_map(|doubt| {
        Some(OtherCaption {
            table: doubt.table,
            caption: doubt.caption.clone()?,
            value: doubt.candidates.first()?.clone(),
        })
    })
    .chain(keys.map(|key| OtherCaption { table: key.table, caption: key.title, value: key.value }))
    .collect()
}
