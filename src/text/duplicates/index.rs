//! Finds the earlier texts that may be like a new one, without looking at all of them.
//!
//! It is a temporary SQLite database: in memory up to its cache size, then in a file that has no name.

use rusqlite::{Connection, Result, Row};
use rustc_hash::FxHashMap;

use super::sketch::{Frame, Sketch};

/// A fuller bucket is boilerplate. With these two limits, the work for a page does not grow with their number.
const BUCKET_PAGES: usize = 16;
const COMPARED_PAGES: usize = 16;

const SCHEMA: &str = "PRAGMA journal_mode = OFF; PRAGMA cache_size = -131072; BEGIN;
    CREATE TABLE texts (page INTEGER PRIMARY KEY, main BLOB, rest BLOB, frame BLOB, host TEXT);
    CREATE TABLE buckets (minimum INTEGER, page INTEGER, PRIMARY KEY (minimum, page)) WITHOUT ROWID";

pub(super) struct Index(Connection);

fn bytes(hashes: &[u32]) -> Vec<u8> {
    hashes.iter().flat_map(|hash| hash.to_le_bytes()).collect()
}

fn stored(row: &Row) -> Result<Sketch> {
    let hashes = |column| -> Result<Vec<u32>> {
        Ok(row.get::<_, Vec<u8>>(column)?.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect())
    };
    Ok(Sketch { main: hashes(0)?, rest: hashes(1)?, frame: Frame(hashes(2)?), host: row.get(3)?, minima: Vec::new() })
}

impl Index {
    pub fn new() -> Result<Self> {
        let connection = Connection::open("")?;
        connection.execute_batch(SCHEMA).map(|()| Self(connection))
    }

    /// The page that this one is a repost of. If there is none, this one is an original from now on.
    pub fn find_or_add(&mut self, page: u32, sketch: &Sketch) -> Result<Option<u32>> {
        let (mut votes, mut open_buckets) = (FxHashMap::<u32, usize>::default(), Vec::new());
        let mut bucket = self.0.prepare_cached("SELECT page FROM buckets WHERE minimum = ?")?;
        for &minimum in &sketch.minima {
            let pages = bucket.query_map([minimum], |row| row.get(0))?.collect::<Result<Vec<u32>>>()?;
            open_buckets.extend((pages.len() < BUCKET_PAGES).then_some(minimum));
            pages.into_iter().for_each(|earlier| *votes.entry(earlier).or_default() += 1);
        }
        let mut candidates: Vec<_> = votes.into_iter().collect();
        candidates.sort_unstable_by_key(|&(earlier, votes)| (std::cmp::Reverse(votes), earlier));

        let mut read = self.0.prepare_cached("SELECT main, rest, frame, host FROM texts WHERE page = ?")?;
        for (earlier, _) in candidates.into_iter().take(COMPARED_PAGES) {
            if sketch.is_repost_of(&read.query_row([earlier], stored)?) {
                return Ok(Some(earlier));
            }
        }
        let row = (page, bytes(&sketch.main), bytes(&sketch.rest), bytes(&sketch.frame.0), &sketch.host);
        self.0.prepare_cached("INSERT INTO texts VALUES (?, ?, ?, ?, ?)")?.execute(row)?;
        let mut file = self.0.prepare_cached("INSERT OR IGNORE INTO buckets VALUES (?, ?)")?;
        open_buckets.into_iter().try_for_each(|minimum| file.execute((minimum, page)).map(drop)).map(|()| None)
    }
}
