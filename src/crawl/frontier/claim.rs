//! Hands out the best addresses whose hosts may be asked now.

use rustc_hash::FxHashMap;
use url::Url;

use super::database::{Row, sql};
use super::{Frontier, LEASE_MS, host};
use crate::crawl::fault;
use crate::crawl::promise::Promise;
use crate::crawl::robots::Rules;
use crate::crawl::task::{Kind, Link, Task};
use crate::crawl::traps::Trail;
use crate::error::Error;

const MAX_PARSED_RULES: usize = 10_000;

impl Frontier<'_> {
    pub(super) fn claim(&mut self, room: usize) -> Result<Vec<Task>, Error> {
        let (mut busy, mut pages_left) = (FxHashMap::<String, usize>::default(), self.pages_left());
        for row in sql!(self.database, "SELECT origin, kind FROM urls WHERE due IS NOT NULL AND state = 'held'")? {
            *busy.entry(host(row[0].text()).to_owned()).or_default() += 1;
            pages_left -= i64::from(row[1].text() == Kind::Page.name());
        }
        let mut tasks = Vec::new();
        while tasks.len() < room && pages_left > 0 {
            self.refresh()?;
            // A host has two origins at most, so one of these is on a host that is not busy.
            let ready = "SELECT origin, rules_until FROM origins WHERE best IS NOT NULL AND next_at <= $1
                ORDER BY best DESC, next_at LIMIT $2";
            let full = busy.values().filter(|&&held| held >= self.options.connections).count() as i64;
            let ready = sql!(self.database, ready, self.now, 2 * full + 1)?;
            let has_room =
                |row: &&Row| busy.get(host(row[0].text())).is_none_or(|&held| held < self.options.connections);
            let Some(row) = ready.iter().find(has_room) else { break };
            if let Some(task) = self.claim_on(row[0].text(), row[1].number())? {
                *busy.entry(host(row[0].text()).to_owned()).or_default() += 1;
                pages_left -= i64::from(task.link.kind == Kind::Page);
                tasks.push(task);
            }
        }
        self.refresh().map(|()| tasks)
    }

    /// Takes the origin's best address out of the queue, and returns it unless robots.txt is against that.
    fn claim_on(&mut self, origin: &str, rules_until: i64) -> Result<Option<Task>, Error> {
        self.changed.insert(origin.to_owned());
        let best = "SELECT id, url, kind, depth, score, clues, redirects, staleness, descents, attempts FROM urls
            WHERE origin = $1 AND state = 'queued' ORDER BY priority DESC, id LIMIT 1";
        let Some(row) = sql!(self.database, best, origin)?.pop() else { return Ok(None) };
        let task = self.task(&row)?;
        if task.link.kind != Kind::Robots {
            if rules_until < self.now {
                return self.expire_rules(origin).map(|()| None);
            } else if !self.rules_of(origin, rules_until)?.allow(&task.link.url) {
                let state = if task.link.kind == Kind::Page { "skipped" } else { "done" };
                let skip = "UPDATE urls SET state = $1, reason = 'forbidden by robots.txt' WHERE id = $2";
                return sql!(self.database, skip, state, task.id).map(|_| None);
            }
        }
        let hold = "UPDATE urls SET state = 'held', archive = $1, due = $2 WHERE id = $3";
        sql!(self.database, hold, self.me, self.now + LEASE_MS, task.id)?;
        self.pause(origin, 0).map(|()| Some(task))
    }

    fn task(&self, row: &Row) -> Result<Task, Error> {
        let url = Url::parse(row[1].text());
        let url = url.map_err(|error| fault(self.database.name(), format!("{}: {error}", row[1].text())))?;
        let [depth, score, clues, redirects, staleness, descents, attempts] =
            [3, 4, 5, 6, 7, 8, 9].map(|at| row[at].number());
        let (kind, promise, trail) =
            (Kind::named(row[2].text()), Promise { score, clues }, Trail { staleness, descents });
        Ok(Task { id: row[0].number(), link: Link { url, kind, depth, promise, redirects, trail }, attempts })
    }

    pub(super) fn rules_of(&mut self, origin: &str, until: i64) -> Result<&Rules, Error> {
        if self.rules.get(origin).is_none_or(|(parsed_until, _)| *parsed_until != until) {
            if self.rules.len() >= MAX_PARSED_RULES {
                self.rules.clear();
            }
            let text = sql!(self.database, "SELECT max(rules) FROM origins WHERE origin = $1", origin)?;
            self.rules.insert(origin.to_owned(), (until, Rules::new(text[0][0].text())));
        }
        Ok(&self.rules[origin].1)
    }

    /// Leaves the origin's host alone for its delay, or for `at_least` milliseconds if that is longer.
    pub(super) fn pause(&mut self, origin: &str, at_least: i64) -> Result<(), Error> {
        let asked = self.rules.get(origin).map_or(0, |(_, rules)| rules.delay());
        let pause = self.delay().max(asked).max(at_least);
        if pause > 0 {
            // The clock's last millisecond may be nearly over.
            let update = "UPDATE origins SET next_at = $1 WHERE host = $2 AND next_at < $1";
            sql!(self.database, update, self.now + pause + 1, host(origin))?;
        }
        Ok(())
    }

    /// Until an origin's rules are known, only its robots.txt can be claimed.
    pub(super) fn refresh(&mut self) -> Result<(), Error> {
        let update = "UPDATE origins SET best = (
                SELECT CASE WHEN origins.rules IS NOT NULL OR kind = 'robots' THEN priority END FROM urls
                WHERE urls.origin = $1 AND state = 'queued' ORDER BY priority DESC, id LIMIT 1
            ) WHERE origin = $1";
        self.changed.drain().try_for_each(|origin| sql!(self.database, update, &*origin).map(drop))
    }
}
