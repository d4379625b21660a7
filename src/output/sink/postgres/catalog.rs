//! What earlier loads have left in a schema.

use std::collections::BTreeMap;

use postgres::Client;
use serde_json::{Value, json};

use crate::output::sink::{Failure, package};

/// Opens the comment on each table. No table without it is ever changed.
const MARK: &str = "Written by unrender, layout ";

/// The comment has the table's name, so that one which a user has renamed is the user's.
pub(super) fn comment(table: &str, columns: &[&str]) -> String {
    format!("{MARK}{} {}", package::VERSION, json!({ "table": table, "columns": columns }))
}

#[derive(Default)]
pub(super) struct Earlier {
    /// Each name with its type.
    pub columns: BTreeMap<String, String>,
    /// Those that a load made, and not a user.
    pub own_columns: Vec<String>,
    pub key: Vec<String>,
}

/// A foreign key that a load made.
pub(super) struct Key {
    /// Quoted.
    pub table: String,
    pub name: String,
    pub definition: String,
    /// The tables at both ends, if both are still ours.
    pub between: Option<(String, String)>,
}

#[derive(Default)]
pub(super) struct Catalog {
    pub ours: BTreeMap<String, Earlier>,
    pub others: Vec<String>,
    pub keys: Vec<Key>,
}

impl Catalog {
    pub fn read(client: &mut Client) -> Result<Self, Failure> {
        let relations = client.query(
            "SELECT c.oid, relname::text, coalesce(obj_description(c.oid, 'pg_class'), ''), k.conname::text,
                array(SELECT attname::text FROM pg_attribute WHERE attrelid = c.oid AND attnum = ANY (k.conkey) ORDER BY attnum),
                array(SELECT attname::text FROM pg_attribute WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped ORDER BY attnum),
                array(SELECT format_type(atttypid, NULL) FROM pg_attribute WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped ORDER BY attnum)
             FROM pg_class c LEFT JOIN pg_constraint k ON k.conrelid = c.oid AND k.contype = 'p'
             WHERE relnamespace = (SELECT oid FROM pg_namespace WHERE nspname = current_schema()) AND relkind <> 'i'",
            &[],
        )?;
        let (mut catalog, mut names) = (Self::default(), BTreeMap::<u32, String>::new());
        for row in relations {
            let (name, columns): (String, Vec<String>) = (row.get(1), row.get(5));
            let own_columns = row.get::<_, &str>(2).strip_prefix(MARK).and_then(|rest| match rest.split_once(' ') {
                Some((_, json)) => {
                    let mut told: Value = serde_json::from_str(json).ok()?;
                    (told["table"] == name).then(|| serde_json::from_value(told["columns"].take()).ok()).flatten()
                }
                // The first release wrote no name, but a primary key keeps the one that its table was made with.
                None => is_named_after(row.get(3), &name).then(|| columns.clone()),
            });
            let Some(own_columns) = own_columns else {
                catalog.others.push(name);
                continue;
            };
            names.insert(row.get(0), name.clone());
            let columns = columns.into_iter().zip(row.get::<_, Vec<String>>(6)).collect();
            catalog.ours.insert(name, Earlier { columns, own_columns, key: row.get(4) });
        }
        let keys = client.query(
            "SELECT conrelid, confrelid, conrelid::regclass::text, conname::text, pg_get_constraintdef(k.oid)
             FROM pg_constraint k JOIN pg_attribute ON attrelid = conrelid AND attnum = conkey[1]
             WHERE contype = 'f' AND (conrelid = ANY ($2) OR confrelid = ANY ($2))
                AND (starts_with(attname, '_') OR attname = 'page')
                AND starts_with(obj_description(conrelid, 'pg_class'), $1)
                AND starts_with(obj_description(confrelid, 'pg_class'), $1)
             ORDER BY k.oid",
            &[&MARK, &Vec::from_iter(names.keys().copied())],
        )?;
        let key = |row: postgres::Row| Key {
            between: names.get(&row.get(0)).cloned().zip(names.get(&row.get(1)).cloned()),
            table: row.get(2),
            name: row.get(3),
            definition: row.get(4),
        };
        catalog.keys = keys.into_iter().map(key).collect();
        Ok(catalog)
    }
}

fn is_named_after(primary_key: Option<&str>, table: &str) -> bool {
    const LONGEST_STEM: usize = 55;
    match primary_key.and_then(|key| key.rsplit_once("_pkey")) {
        Some((stem, _)) => stem == table || (stem.len() >= LONGEST_STEM && table.starts_with(stem)),
        None => ["doubts", "repairs"].contains(&table),
    }
}
