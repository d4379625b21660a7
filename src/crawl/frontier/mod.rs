//! The crawl's state: what is queued, held and done, and when each host may next be asked.
//!
//! It lives only in the database, so a process may die at any time, and several may share it. A process holds what
//! it claims on a lease, which it renews for as long as it lives.

mod add;
mod claim;
mod database;
mod join;
#[cfg(feature = "postgres")]
mod postgres;
mod rank;
mod settle;
mod sqlite;

use std::time::Duration;

use rustc_hash::{FxHashMap, FxHashSet};
use url::{Position, Url};

use super::CrawlOptions;
use super::archive::Archive;
use super::robots::Rules;
use super::summary::{CrawlSummary, reason_line};
use super::task::{Task, Visit};
use crate::error::Error;
use database::{Database, Value, sql};

const LEASE_MS: i64 = 10_000;
/// How often leases are renewed and expired, and how long a process sleeps before it looks for others' work.
const TICK_MS: i64 = 100;
/// A host that asks for a longer pause is left for a later run.
const LONGEST_WAIT_MS: i64 = 10 * 60_000;

pub(super) struct Frontier<'a> {
    database: Box<dyn Database>,
    archive: Archive,
    /// The archive's number, which is also that of this process.
    me: i64,
    pub options: &'a CrawlOptions,
    /// These three are read at the start of each transaction.
    now: i64,
    pub pages: i64,
    last_id: i64,
    last_tick: i64,
    new_pages: u64,
    /// The origins whose `best` is out of date.
    changed: FxHashSet<String>,
    /// Saves asking the database: hashes of addresses that it has, with a priority that they have at least.
    known: FxHashMap<u128, i64>,
    /// For each set of clues, how often it leads to the topic.
    rates: Vec<(i64, i64)>,
    /// By origin, with the time until which they hold.
    rules: FxHashMap<String, (i64, Rules)>,
}

fn origin(url: &Url) -> &str {
    &url[..Position::BeforePath]
}

fn host(origin: &str) -> &str {
    origin.split_once("://").map_or(origin, |(_, host)| host)
}

impl Frontier<'_> {
    /// Records what is `done`, and claims at most `room` tasks. Also says how long until the next step at the
    /// latest, unless the crawl is over.
    pub fn step(&mut self, done: Vec<(Task, Visit)>, room: usize) -> Result<(Vec<Task>, Option<Duration>), Error> {
        self.now = self.database.begin()?;
        self.read_counts()?;
        done.into_iter().try_for_each(|(task, visit)| self.settle(&task, visit))?;
        if self.now.abs_diff(self.last_tick) >= TICK_MS as u64 {
            self.tick()?;
        }
        let tasks = self.claim(room)?;
        let wait =
            if tasks.is_empty() { self.wait(room == self.options.threads)? } else { Some(self.delay().min(TICK_MS)) };
        self.commit()?;
        Ok((tasks, wait.map(|wait| Duration::from_millis(if wait > 0 { wait } else { TICK_MS } as u64))))
    }

    fn read_counts(&mut self) -> Result<(), Error> {
        for row in sql!(self.database, "SELECT pages, last_id FROM crawl")? {
            (self.pages, self.last_id) = (row[0].number(), row[1].number());
        }
        self.read_rates()
    }

    fn commit(&mut self) -> Result<(), Error> {
        self.refresh()?;
        let update = "UPDATE crawl SET pages = $1, last_id = $2 WHERE pages <> $1 OR last_id <> $2";
        sql!(self.database, update, self.pages, self.last_id)?;
        sql!(self.database, "COMMIT").map(drop)
    }

    fn tick(&mut self) -> Result<(), Error> {
        self.last_tick = self.now;
        let renew = "UPDATE urls SET due = $1 WHERE due < $2 AND state = 'held' AND archive = $3";
        sql!(self.database, renew, self.now + LEASE_MS, self.now + LEASE_MS * 9 / 10, self.me)?;
        let expire = "UPDATE urls SET state = 'queued', due = NULL WHERE due <= $1 RETURNING origin";
        self.note_changed(expire, &[self.now.into()])
    }

    /// Runs a statement that returns the origins whose `best` is now out of date.
    fn note_changed(&mut self, statement: &'static str, parameters: &[Value]) -> Result<(), Error> {
        self.changed.extend(self.database.query(statement, parameters)?.iter().map(|row| row[0].text().to_owned()));
        Ok(())
    }

    fn delay(&self) -> i64 {
        self.options.delay.as_micros().div_ceil(1000).min(u32::MAX.into()) as i64
    }

    fn pages_left(&self) -> i64 {
        self.options.max_pages.map_or(i64::MAX, |most| most.min(i64::MAX as u64) as i64 - self.pages)
    }

    /// How many milliseconds to sleep when nothing could be claimed.
    fn wait(&mut self, is_idle: bool) -> Result<Option<i64>, Error> {
        let next = "SELECT min(next_at), (SELECT min(due) FROM urls WHERE due IS NOT NULL) FROM origins WHERE best IS NOT NULL";
        let times = sql!(self.database, next)?.swap_remove(0);
        let (next_at, is_any_held) = (times[0].number(), times[1] != Value::Null);
        let is_any_near = times[0] != Value::Null && next_at - self.now <= LONGEST_WAIT_MS + self.delay();
        let goes_on = !is_idle || (self.pages_left() > 0 && (is_any_held || is_any_near));
        Ok(goes_on.then_some((next_at - self.now).clamp(0, TICK_MS)))
    }

    pub fn finish(mut self) -> Result<CrawlSummary, Error> {
        self.archive.sync()?;
        let reasons = "SELECT reason, count(*), min(url) FROM (
                SELECT reason, url FROM urls WHERE state IN ('skipped', 'failed')
                UNION ALL SELECT reason, key FROM refused WHERE NOT EXISTS (SELECT 1 FROM urls WHERE urls.key = refused.key)
                UNION ALL SELECT 'on a host that asks for a long pause', url FROM urls JOIN origins USING (origin)
                    WHERE state = 'queued' AND next_at > $1
            ) AS lost GROUP BY reason ORDER BY count(*) DESC, reason";
        let rows = sql!(self.database, reasons, self.now + LONGEST_WAIT_MS + self.delay())?;
        let reasons = rows.iter().map(|row| reason_line(row[0].text(), row[1].number(), row[2].text())).collect();
        let counts = "SELECT count(*) FILTER (WHERE state IN ('queued', 'waiting') AND kind = 'page'),
            count(*) FILTER (WHERE state = 'failed') FROM urls";
        let counts = sql!(self.database, counts)?.swap_remove(0);
        let (queued, failed) = (counts[0].number() as u64, counts[1].number() as u64);
        Ok(CrawlSummary { pages: self.pages as u64, new_pages: self.new_pages, queued, failed, reasons })
    }
}
