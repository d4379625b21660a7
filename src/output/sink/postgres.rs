//! Loads the tables into PostgreSQL in one transaction, in place of an earlier load.

use std::error::Error as _;
use std::io::{BufWriter, Write};
use std::time::Duration;

use postgres::config::SslMode;
use postgres::{Client, Config, NoTls, Transaction};
use serde_json::Value;
use tokio_postgres_rustls::MakeRustlsConnect;

use super::text::as_text;
use super::{Failure, Limits, Notes, Tables, View, package, sql};
use crate::error::Error;
use crate::wrapper::Column;

const LIMITS: Limits = Limits {
    format: "PostgreSQL",
    // A row must fit a page of 8 KB, where a value takes up to 24 bytes however it is stored.
    columns: 300,
    table_name_bytes: 63,
    column_name_bytes: 63,
    is_reserved_table: |name| name.starts_with("pg_"),
    is_reserved_column: |name| ["tableoid", "xmin", "cmin", "xmax", "cmax", "ctid"].contains(&name),
    ..Limits::NONE
};
/// Opens the comment on each table. No table without it is ever dropped.
const MARK: &str = "Written by unrender, layout ";
const CONNECT_TIMEOUT: Duration = Duration::from_secs(15);

/// The message never holds the address, which may hold a password.
fn explain(error: Failure) -> Error {
    let cause = error.downcast_ref::<postgres::Error>().and_then(|error| error.source());
    Error::Postgres(cause.map_or_else(|| error.to_string(), |cause| format!("{error}: {cause}")))
}

pub(super) fn connect(url: &str) -> Result<Client, Error> {
    connect_for("--postgres", url)
}

pub(crate) fn connect_for(flag: &str, url: &str) -> Result<Client, Error> {
    let malformed = |_| Error::BadOption(format!("{flag} needs an address like postgresql://user@host/database"));
    // The crate does not know the mode, but here TLS always checks the certificate and the name.
    let mut config: Config = url.replace("sslmode=verify-full", "sslmode=require").parse().map_err(malformed)?;
    if config.get_connect_timeout().is_none() {
        config.connect_timeout(CONNECT_TIMEOUT);
    }
    if let (None, Ok(password)) = (config.get_password(), std::env::var("PGPASSWORD")) {
        config.password(password);
    }
    let client = if config.get_ssl_mode() == SslMode::Require {
        let no_roots =
            |_| Error::Postgres("found no trusted certificates; name a file of them in SSL_CERT_FILE".to_owned());
        config.connect(MakeRustlsConnect::with_native_certs().map_err(no_roots)?.0)
    } else {
        config.connect(NoTls)
    };
    client.map_err(|error| explain(error.into()))
}

/// Nothing shows in the database until the transaction is committed.
pub(super) fn load<'a>(
    client: &'a mut Client,
    schema: Option<&str>,
    tables: &Tables,
    notes: &mut Notes,
) -> Result<Transaction<'a>, Error> {
    let mut transaction = client.transaction().map_err(|error| explain(error.into()))?;
    let views = LIMITS.fit(tables, notes);
    clear(&mut transaction, schema, &views, notes).map_err(explain)?;
    fill(&mut transaction, &views, notes).map_err(explain)?;
    Ok(transaction)
}

pub(super) fn commit(transaction: Transaction<'_>) -> Result<(), Error> {
    transaction.commit().map_err(|error| explain(error.into()))
}

fn clear(
    transaction: &mut Transaction<'_>,
    schema: Option<&str>,
    views: &[View<'_>],
    notes: &mut Notes,
) -> Result<(), Failure> {
    // Two loads at once take turns.
    transaction.execute("SELECT pg_advisory_xact_lock(hashtext('unrender'))", &[])?;
    if let Some(schema) = schema {
        // Even with IF NOT EXISTS, creating a schema takes a right that the user may not have.
        if transaction.query_opt("SELECT FROM pg_namespace WHERE nspname = $1", &[&schema])?.is_none() {
            transaction.batch_execute(&format!("CREATE SCHEMA {}", sql::quote(schema)))?;
        }
        transaction.batch_execute(&format!("SET LOCAL search_path TO {}", sql::quote(schema)))?;
    }
    let present = transaction.query(
        "SELECT relname::text, coalesce(starts_with(obj_description(oid, 'pg_class'), $1), false) FROM pg_class
         WHERE relnamespace = (SELECT oid FROM pg_namespace WHERE nspname = current_schema()) AND relkind <> 'i'
         ORDER BY relname",
        &[&MARK],
    )?;
    let (mut earlier, mut gone) = (Vec::new(), Vec::new());
    for (name, is_ours) in present.iter().map(|row| (row.get::<_, &str>(0), row.get::<_, bool>(1))) {
        let is_needed = views.iter().any(|view| view.name == name);
        if is_needed && !is_ours {
            return Err(
                format!("{name} exists, and unrender did not write it; choose another --postgres-schema").into()
            );
        }
        earlier.extend(is_ours.then(|| sql::quote(name)));
        gone.extend((is_ours && !is_needed).then_some(name));
    }
    if !gone.is_empty() {
        notes.push(format!("PostgreSQL: dropped {} with the earlier load", gone.join(", ")));
    }
    if !earlier.is_empty() {
        transaction.batch_execute(&format!("DROP TABLE {}", earlier.join(", ")))?;
    }
    Ok(())
}

fn fill(transaction: &mut Transaction<'_>, views: &[View<'_>], notes: &mut Notes) -> Result<(), Failure> {
    for view in views {
        let (name, columns) = (sql::quote(&view.name), sql::columns(view, type_of).join(", "));
        let version = package::VERSION;
        transaction
            .batch_execute(&format!("CREATE TABLE {name} ({columns}); COMMENT ON TABLE {name} IS '{MARK}{version}'"))?;
        let mut copy = BufWriter::new(transaction.copy_in(&format!("COPY {name} FROM STDIN"))?);
        let mut with_nul = 0;
        for row in view.rows() {
            let line = row?.iter().map(copy_field).collect::<Vec<_>>().join("\t");
            with_nul += usize::from(line.contains('\0'));
            writeln!(copy, "{}", line.replace('\0', "\u{fffd}"))?;
        }
        copy.into_inner().map_err(std::io::IntoInnerError::into_error)?.finish()?;
        if with_nul > 0 {
            notes.push(format!("PostgreSQL: NUL became U+FFFD in {with_nul} of the rows of {}", view.name));
        }
    }
    // Keys come last: that is faster, and a row may refer to a table that is filled after its own.
    let primary = views.iter().filter_map(|view| Some((view, sql::primary_key(view)?)));
    let foreign = views.iter().flat_map(|view| view.references.iter().map(move |key| (view, sql::foreign_key(key))));
    for (view, key) in primary.chain(foreign) {
        transaction.batch_execute(&format!("ALTER TABLE {} ADD {key}", sql::quote(&view.name)))?;
    }
    Ok(())
}

fn type_of(column: &Column) -> String {
    let scalar = |kind| match kind {
        "boolean" => "boolean",
        "integer" => "bigint",
        "number" => "double precision",
        "date" => "date",
        "datetime" if column.is_utc => "timestamptz",
        "datetime" => "timestamp",
        _ => "text",
    };
    if column.kind == "array" { format!("{}[]", scalar(column.item_kind)) } else { scalar(column.kind).to_owned() }
}

/// A cell in the text format of `COPY`.
fn copy_field(cell: &Value) -> String {
    let item = |item: &Value| format!("\"{}\"", as_text(item).replace('\\', "\\\\").replace('"', "\\\""));
    let text = match cell {
        Value::Null => return "\\N".to_owned(),
        Value::Array(items) => format!("{{{}}}", items.iter().map(item).collect::<Vec<_>>().join(",")).into(),
        other => as_text(other),
    };
    text.replace('\\', "\\\\").replace('\t', "\\t").replace('\n', "\\n").replace('\r', "\\r")
}
