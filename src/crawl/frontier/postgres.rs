//! The state of a crawl that several processes share.

use std::error::Error as _;

use postgres::types::{ToSql, Type};
use postgres::{Client, Statement};
use rustc_hash::FxHashMap;

use super::database::{Database, Row, Value};
use crate::crawl::fault;
use crate::error::Error;

const NAME: &str = "the PostgreSQL schema unrender_crawl";
/// A worker that stalls inside a transaction is cut off, so that it cannot hold up the others. Tables that start
/// empty and grow fast would otherwise keep plans that scan them.
const SESSION: &str = "SET search_path = unrender_crawl; SET idle_in_transaction_session_timeout = '60s';
    SET enable_seqscan = off; SET enable_bitmapscan = off; SET jit = off; SET client_min_messages = error";
/// Any number will do, as long as all workers agree.
const LOCK: &str = "BEGIN; SELECT pg_advisory_xact_lock(8461819134207419762)";

pub(super) struct Postgres {
    client: Client,
    prepared: FxHashMap<&'static str, Statement>,
}

fn failure(error: postgres::Error) -> Error {
    fault(NAME, error.source().map_or_else(|| error.to_string(), |cause| format!("{error}: {cause}")))
}

impl Postgres {
    pub fn connect(address: &str) -> Result<Self, Error> {
        let client = crate::output::sink::postgres::connect("--frontier", address)?;
        let mut database = Self { client, prepared: FxHashMap::default() };
        database.batch(SESSION).map(|()| database)
    }
}

impl Database for Postgres {
    fn name(&self) -> &str {
        NAME
    }

    fn begin(&mut self) -> Result<i64, Error> {
        self.batch(LOCK)?;
        Ok(self.query("SELECT (extract(epoch FROM clock_timestamp()) * 1000)::bigint", &[])?[0][0].number())
    }

    fn has_tables(&mut self) -> Result<bool, Error> {
        if self.query("SELECT nspname::text FROM pg_namespace WHERE nspname = 'unrender_crawl'", &[])?.is_empty() {
            self.batch("CREATE SCHEMA unrender_crawl")?;
        }
        Ok(!self.query("SELECT tablename::text FROM pg_tables WHERE schemaname = 'unrender_crawl'", &[])?.is_empty())
    }

    fn batch(&mut self, statements: &str) -> Result<(), Error> {
        self.client.batch_execute(statements).map_err(failure)
    }

    fn query(&mut self, text: &'static str, parameters: &[Value]) -> Result<Vec<Row>, Error> {
        if !self.prepared.contains_key(text) {
            self.prepared.insert(text, self.client.prepare(text).map_err(failure)?);
        }
        let statement = &self.prepared[text];
        let bound = parameters.iter().zip(statement.params()).map(|(value, wanted)| -> &(dyn ToSql + Sync) {
            match value {
                Value::Number(number) => number,
                Value::Text(text) => text,
                Value::Null if *wanted == Type::INT8 => &None::<i64>,
                Value::Null => &None::<&str>,
            }
        });
        let cell = |row: &postgres::Row, column: usize| match *row.columns()[column].type_() {
            Type::INT8 => row.try_get::<_, Option<i64>>(column).map(Value::from),
            _ => row.try_get::<_, Option<&str>>(column).map(Value::from),
        };
        let rows = self.client.query(statement, &bound.collect::<Vec<_>>()).map_err(failure)?;
        rows.iter().map(|row| (0..row.len()).map(|column| cell(row, column).map_err(failure)).collect()).collect()
    }
}
