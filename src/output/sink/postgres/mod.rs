//! Loads the tables into PostgreSQL. No table is ever dropped, so views, grants and indexes outlive a load.
//!
//! All rows change in one transaction. That holds a lock on all that it makes or alters, and locks are few, so a
//! load of very many tables makes them, and their keys, in smaller transactions around that one.

mod catalog;
mod connect;
mod pages;
mod rows;
mod trust;

use std::error::Error as _;

use postgres::Client;

use super::{Failure, Limits, Notes, Tables, View, sql};
use crate::error::Error;
use crate::options::Options;
use crate::output::tables::PAGES;
use crate::wrapper::Column;
use catalog::{Catalog, Earlier};
pub(crate) use connect::connect;
use pages::Ids;

const LIMITS: Limits = Limits {
    format: "PostgreSQL",
    // A row must fit a page of 8 KB, where a value takes up to 24 bytes however it is stored.
    columns: 300,
    table_name_bytes: 63,
    column_name_bytes: 63,
    is_reserved_table: |name| name.starts_with("pg_") || name == "unrender_stage",
    is_reserved_column: |name| ["tableoid", "xmin", "cmin", "xmax", "cmax", "ctid"].contains(&name),
    ..Limits::NONE
};
/// With its indexes, its type and its keys.
const LOCKS_A_TABLE: i32 = 20;
const STEPS_A_TRANSACTION: usize = 50;
const LISTED_TABLES: usize = 8;

/// The message never holds the address, which may hold a password.
fn explain(error: Failure) -> Error {
    let cause = error.downcast_ref::<postgres::Error>().and_then(|error| error.source());
    Error::Postgres(cause.map_or_else(|| error.to_string(), |cause| format!("{error}: {cause}")))
}

/// A load whose rows do not show yet. If it is dropped, it is undone.
pub(super) struct Load {
    client: Client,
    /// Opens a transaction in the right schema.
    begin: String,
    is_parted: bool,
    /// What undoes the steps that a parted load has committed.
    undo: Vec<String>,
    /// The foreign keys, which a parted load adds after its rows.
    keys: Vec<String>,
}

impl Load {
    pub fn new(address: &str, options: &Options, tables: &Tables, notes: &mut Notes) -> Result<Self, Error> {
        let client = connect("--postgres", address)?;
        let mut load = Self { client, begin: String::new(), is_parted: false, undo: Vec::new(), keys: Vec::new() };
        load.run(options, &LIMITS.fit(tables, notes), notes).map_err(explain)?;
        Ok(load)
    }

    pub fn commit(mut self) -> Result<(), Error> {
        self.client.batch_execute("COMMIT").map_err(|error| explain(error.into()))?;
        self.undo.clear();
        let steps = std::mem::take(&mut self.keys).into_iter().map(|key| (key, None)).collect();
        let added = self.client.batch_execute(&self.begin).map_err(Failure::from).and_then(|()| self.take_steps(steps));
        added.and_then(|()| Ok(self.client.batch_execute("COMMIT")?)).map_err(explain)
    }

    fn run(&mut self, options: &Options, views: &[View<'_>], notes: &mut Notes) -> Result<(), Failure> {
        self.open(options.postgres_schema.as_deref())?;
        let catalog = Catalog::read(&mut self.client)?;
        if let Some(View { name, .. }) = views.iter().find(|view| catalog.others.contains(&view.name)) {
            return Err(
                format!("{name} exists, and unrender did not write it; choose another --postgres-schema").into()
            );
        }
        let locks =
            "SELECT current_setting('max_locks_per_transaction')::int * current_setting('max_connections')::int";
        let most = self.client.query_one(locks, &[])?.get::<_, i32>(0) / LOCKS_A_TABLE;
        self.is_parted = views.len().max(catalog.ours.len()) > most as usize;
        if self.is_parted {
            self.client.batch_execute("SELECT pg_advisory_lock(hashtext('unrender'))")?;
        }
        self.prepare(views, &catalog)?;
        self.fill(views, &catalog, options.postgres_append, notes)?;
        if !self.is_parted {
            let steps = std::mem::take(&mut self.keys).into_iter().map(|key| (key, None)).collect();
            self.take_steps(steps)?;
        }
        Ok(())
    }

    fn open(&mut self, schema: Option<&str>) -> Result<(), Failure> {
        let path = schema.map(|schema| format!("; SET LOCAL search_path TO {}", sql::quote(schema)));
        // Two loads at once take turns.
        self.begin = format!("BEGIN; SELECT pg_advisory_xact_lock(hashtext('unrender')){}", path.unwrap_or_default());
        self.client.batch_execute(&self.begin)?;
        // Even with IF NOT EXISTS, creating a schema takes a right that the user may not have.
        if let Some(schema) = schema
            && self.client.query_opt("SELECT FROM pg_namespace WHERE nspname = $1", &[&schema])?.is_none()
        {
            self.client.batch_execute(&format!("CREATE SCHEMA {}", sql::quote(schema)))?;
        }
        Ok(())
    }

    /// Runs each statement, which may come with the one that undoes it.
    fn take_steps(&mut self, steps: Vec<(String, Option<String>)>) -> Result<(), Failure> {
        for part in steps.chunks(STEPS_A_TRANSACTION) {
            self.client.batch_execute(&Vec::from_iter(part.iter().map(|(step, _)| &**step)).join("; "))?;
            if self.is_parted {
                self.client.batch_execute(&format!("COMMIT; {}", self.begin))?;
                self.undo.extend(part.iter().filter_map(|(_, undo)| undo.clone()));
            }
        }
        Ok(())
    }

    /// Makes the tables and columns that are missing, and takes off our foreign keys: rows may refer to a table that
    /// is filled after their own, and a table that was renamed as a backup must not hold our pages.
    fn prepare(&mut self, views: &[View<'_>], catalog: &Catalog) -> Result<(), Failure> {
        let is_loaded = |table: &String| views.iter().any(|view| view.name == *table);
        let mut steps = Vec::new();
        for key in &catalog.keys {
            let (table, name) = (&key.table, sql::quote(&key.name));
            let again =
                format!("ALTER TABLE {table} ADD CONSTRAINT {name} {}", key.definition.trim_end_matches(" NOT VALID"));
            steps.push((format!("ALTER TABLE {table} DROP CONSTRAINT {name}"), Some(format!("{again} NOT VALID"))));
            if let Some((from, to)) = &key.between
                && !is_loaded(from)
            {
                self.keys.push(if to == PAGES { again } else { again + " NOT VALID" });
            }
        }
        for view in views {
            let (table, earlier) = (sql::quote(&view.name), catalog.ours.get(&view.name));
            let mut own: Vec<&str> = view.columns.iter().map(|column| &*column.name).collect();
            let former = earlier.into_iter().flat_map(|earlier| &earlier.own_columns).map(String::as_str);
            own.extend(former.filter(|name| view.columns.iter().all(|column| column.name != *name)));
            let text = catalog::comment(&view.name, &own).replace('\\', "\\\\").replace('\'', "''");
            let (comment, mut columns) =
                (format!("COMMENT ON TABLE {table} IS E'{text}'"), sql::columns(view, type_of));
            if let Some(earlier) = earlier {
                let is_new = |column: &Column| !earlier.columns.contains_key(&column.name);
                let added = view.columns.iter().zip(columns).filter(|(column, _)| is_new(column));
                let added: String = added.map(|(_, column)| format!("ALTER TABLE {table} ADD {column}; ")).collect();
                steps.push((added + &comment, None));
            } else {
                columns.extend(sql::primary_key(view));
                let create = format!("CREATE TABLE {table} ({}); {comment}", columns.join(", "));
                steps.push((create, Some(format!("DROP TABLE {table}"))));
            }
            let keys = view.references.iter().map(|key| format!("ALTER TABLE {table} ADD {}", sql::foreign_key(key)));
            self.keys.extend(keys);
        }
        self.take_steps(steps)
    }

    fn fill(&mut self, views: &[View<'_>], catalog: &Catalog, appends: bool, notes: &mut Notes) -> Result<(), Failure> {
        let client = &mut self.client;
        let pages = views.iter().find(|view| view.name == PAGES).filter(|_| appends);
        let ids = pages.map(|pages| Ids::new(client, pages)).transpose()?.unwrap_or_default();
        let replaced = appends.then_some(&ids.replaced[..]);
        if ids.kept > 0 {
            notes
                .push(format!("PostgreSQL: {} pages that were skipped or unmatched keep their earlier rows", ids.kept));
        }
        if !catalog.ours.is_empty() {
            client.batch_execute(rows::CREATE_STAGE)?;
        }
        for view in views {
            let with_nul = match catalog.ours.get(&view.name) {
                Some(earlier) => {
                    refit(client, view, earlier, appends)?;
                    rows::refill(client, view, earlier, &ids, replaced)?
                }
                None => rows::fill_new(client, view, &ids)?,
            };
            if with_nul > 0 {
                notes.push(format!("PostgreSQL: NUL became U+FFFD in {with_nul} of the rows of {}", view.name));
            }
        }
        let mut emptied = Vec::new();
        for (name, earlier) in catalog.ours.iter().filter(|(name, _)| views.iter().all(|view| view.name != **name)) {
            emptied
                .extend((rows::delete(client, (name, earlier), replaced, "true")? > 0 && !appends).then_some(&**name));
        }
        if !emptied.is_empty() {
            let more = if emptied.len() > LISTED_TABLES {
                format!(" and {} more", emptied.len() - LISTED_TABLES)
            } else {
                String::new()
            };
            emptied.truncate(LISTED_TABLES);
            notes.push(format!("PostgreSQL: emptied {}{more}, which this load lacks", emptied.join(", ")));
        }
        views
            .iter()
            .filter(|view| appends && catalog.ours.contains_key(&view.name))
            .try_for_each(|view| unlink(client, view))
    }
}

impl Drop for Load {
    fn drop(&mut self) {
        if !self.undo.is_empty() {
            let steps = std::mem::take(&mut self.undo).into_iter().rev().map(|step| (step, None)).collect();
            // The error that ended the load is the one to tell.
            let _ = self.client.batch_execute(&format!("ROLLBACK; {}", self.begin)).map(|()| self.take_steps(steps));
        }
    }
}

/// Gives a table the types and the primary key that its new rows need.
fn refit(client: &mut Client, view: &View<'_>, earlier: &Earlier, appends: bool) -> Result<(), Failure> {
    let table = sql::quote(&view.name);
    let unlike =
        |what: String| format!("{what} in the earlier load; append with the wrappers of that load, or replace it");
    if earlier.key != view.key() && !view.key().is_empty() {
        if appends {
            return Err(unlike(format!("{} has another primary key", view.name)).into());
        }
        let query = "SELECT conname::text FROM pg_constraint WHERE conrelid = $1::text::regclass AND contype = 'p'";
        let old = client.query_opt(query, &[&table])?.map(|row| format!("DROP CONSTRAINT {}", sql::quote(row.get(0))));
        let freed = earlier.key.iter().map(|name| format!("ALTER {} DROP NOT NULL", sql::quote(name)));
        let changes = old.into_iter().chain(freed).chain(sql::primary_key(view).map(|key| format!("ADD {key}")));
        let changes: String = changes.map(|change| format!("; ALTER TABLE {table} {change}")).collect();
        client.batch_execute(&format!("DELETE FROM {table}{changes}"))?;
    }
    for column in &view.columns {
        let (name, new) = (sql::quote(&column.name), type_of(column));
        match earlier.columns.get(&column.name).map(String::as_str) {
            Some(old) if old != new && !holds(old, &new) => {
                let value = match appends {
                    true if holds(&new, old) => &name,
                    true => return Err(unlike(format!("{}.{} is {old} and not {new}", view.name, column.name)).into()),
                    false => "NULL",
                };
                client.batch_execute(&format!("ALTER TABLE {table} ALTER {name} TYPE {new} USING {value}"))?;
            }
            _ => {}
        }
    }
    Ok(())
}

/// Whether a column of one type takes each value of another as it is.
fn holds(column: &str, value: &str) -> bool {
    matches!((column, value), ("double precision" | "numeric", "bigint") | ("numeric", "double precision"))
}

/// Clears the links of earlier rows to a page that no longer has a row there.
fn unlink(client: &mut Client, view: &View<'_>) -> Result<(), Failure> {
    for link in view.references.iter().filter(|key| key.columns.len() == 1 && key.columns[0] != view.columns[0].name) {
        let [table, column, target, key] =
            [&view.name, &link.columns[0], &link.view, &link.key[0]].map(|name| sql::quote(name));
        client.batch_execute(&format!(
            "UPDATE {table} own SET {column} = NULL
             WHERE {column} IS NOT NULL AND NOT EXISTS (SELECT FROM {target} other WHERE other.{key} = own.{column})"
        ))?;
    }
    Ok(())
}

/// As `format_type` spells it.
fn type_of(column: &Column) -> String {
    let scalar = |kind| match kind {
        "boolean" => "boolean",
        "integer" => "bigint",
        "number" => "double precision",
        "date" => "date",
        "datetime" if column.is_utc => "timestamp with time zone",
        "datetime" => "timestamp without time zone",
        _ => "text",
    };
    if column.kind == "array" { format!("{}[]", scalar(column.item_kind)) } else { scalar(column.kind).to_owned() }
}
