//! The order of the queue.
//!
//! On one web the anchors tell the truth, and on another only the linking page does. So a focused crawl counts how
//! often each set of clues has led to the topic, and puts the links of the best set first.

use super::Frontier;
use super::database::sql;
use crate::crawl::promise::Promise;
use crate::crawl::task::{Kind, Link};
use crate::error::Error;

/// A priority is a rate, a score and a closeness to the seeds, as digits of this base.
const BASE: i64 = 1 << 20;
/// What is expected of a set of clues weighs as much as this many fetched pages.
const EXPECTATION_PAGES: i64 = 10;

impl Frontier<'_> {
    /// The greatest goes first.
    pub(super) fn priority(&self, link: &Link) -> i64 {
        let rate = self.rates.iter().find(|(clues, _)| *clues == link.promise.clues).map(|(_, rate)| *rate);
        let rate = rate.unwrap_or(Promise::SCALE + 1) + i64::from(link.kind == Kind::Robots);
        (rate * BASE + link.promise.score) * BASE + (BASE - 1 - link.depth).max(0)
    }

    pub(super) fn read_rates(&mut self) -> Result<(), Error> {
        if self.options.topic.is_some() {
            let rows = sql!(self.database, "SELECT clues, rate FROM clues ORDER BY clues")?;
            let rates = rows.iter().map(|row| (row[0].number(), row[1].number())).collect();
            if rates != self.rates {
                self.rates = rates;
                self.known.clear();
            }
        }
        Ok(())
    }

    /// Counts a fetched page for the clues that led to it.
    pub(super) fn learn(&mut self, promise: Promise, is_relevant: bool) -> Result<(), Error> {
        let count = "UPDATE clues SET fetched = fetched + 1, relevant = relevant + $1 WHERE clues = $2";
        sql!(self.database, count, i64::from(is_relevant), promise.clues)?;
        // This rewrites the whole queue, so it is done only four times while the crawl doubles.
        if self.pages % (1 << self.pages.max(32).ilog2() >> 2) != 0 {
            return Ok(());
        }
        let rate = "UPDATE clues SET rate = (relevant * $1 + expected * $2) / (fetched + $2)";
        sql!(self.database, rate, Promise::SCALE, EXPECTATION_PAGES)?;
        let rank =
            "UPDATE urls SET priority = priority % $1 + $1 * (SELECT rate FROM clues WHERE clues.clues = urls.clues)
            WHERE state IN ('queued', 'waiting') AND clues > 0";
        sql!(self.database, rank, BASE * BASE)?;
        self.note_changed("SELECT origin FROM origins WHERE best IS NOT NULL", &[])?;
        self.read_rates()
    }
}
