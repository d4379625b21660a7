//! The index as a temporary SQLite database: in memory up to its cache size, then in a file that has no name.

use rusqlite::{Connection, Row};

use super::evidence::Frame;
use super::index::Index;
use super::sketch::Sketch;
use crate::error::Error;

const SCHEMA: &str = "PRAGMA journal_mode = OFF; PRAGMA cache_size = -131072; BEGIN;
    CREATE TABLE texts (page INTEGER PRIMARY KEY, own BLOB, keys BLOB, frame BLOB, host TEXT);
    CREATE TABLE buckets (minimum INTEGER, page INTEGER, PRIMARY KEY (minimum, page)) WITHOUT ROWID";

pub(super) struct Spilling(Connection);

fn bytes(hashes: &[u32]) -> Vec<u8> {
    hashes.iter().flat_map(|hash| hash.to_le_bytes()).collect()
}

fn stored(row: &Row) -> rusqlite::Result<Sketch> {
    let hashes = |column| -> rusqlite::Result<Vec<u32>> {
        Ok(row.get::<_, Vec<u8>>(column)?.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect())
    };
    Ok(Sketch { own: hashes(0)?, keys: hashes(1)?, frame: Frame(hashes(2)?), host: row.get(3)?, minima: Vec::new() })
}

fn attempt<T>(work: impl FnOnce() -> rusqlite::Result<T>) -> Result<T, Error> {
    work().map_err(|cause| Error::io(&std::env::temp_dir())(std::io::Error::other(cause)))
}

impl Index for Spilling {
    fn new() -> Result<Self, Error> {
        attempt(|| {
            let connection = Connection::open("")?;
            connection.execute_batch(SCHEMA).map(|()| Self(connection))
        })
    }

    fn bucket(&self, minimum: i64) -> Result<Vec<u32>, Error> {
        attempt(|| {
            let mut bucket = self.0.prepare_cached("SELECT page FROM buckets WHERE minimum = ?")?;
            bucket.query_map([minimum], |row| row.get(0))?.collect()
        })
    }

    fn sketch(&self, page: u32) -> Result<Sketch, Error> {
        attempt(|| {
            self.0.prepare_cached("SELECT own, keys, frame, host FROM texts WHERE page = ?")?.query_row([page], stored)
        })
    }

    fn add(&mut self, page: u32, sketch: &Sketch, buckets: &[i64]) -> Result<(), Error> {
        attempt(|| {
            let row = (page, bytes(&sketch.own), bytes(&sketch.keys), bytes(&sketch.frame.0), &sketch.host);
            self.0.prepare_cached("INSERT INTO texts VALUES (?, ?, ?, ?, ?)")?.execute(row)?;
            let mut file = self.0.prepare_cached("INSERT OR IGNORE INTO buckets VALUES (?, ?)")?;
            buckets.iter().try_for_each(|minimum| file.execute((minimum, page)).map(drop))
        })
    }
}
