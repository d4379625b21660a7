//! Puts links into the queue, each address once, and keeps those of traps out.

use url::Url;
use xxhash_rust::xxh3::{xxh3_128, xxh3_128_with_seed};

use super::database::sql;
use super::{Frontier, host, origin};
use crate::crawl::task::{Kind, Link, Task};
use crate::crawl::traps::{self, Fingerprint};
use crate::error::Error;
use crate::source::address::canonical;

/// About 100 MB of memory.
const MAX_KNOWN: usize = 1_500_000;
/// A B-tree of PostgreSQL takes no key much longer.
const MAX_KEY_BYTES: usize = 2400;

fn key(url: &Url, kind: Kind) -> String {
    let mut key = canonical(url);
    if key.len() > MAX_KEY_BYTES {
        key = format!("{}#{:x}", &key[..key.floor_char_boundary(200)], xxh3_128(key.as_bytes()));
    }
    // Sites redirect a missing sitemap to their front page, which is still to be fetched as a page.
    if kind == Kind::Page { key } else { format!("{} {key}", kind.name()) }
}

fn hash(link: &Link) -> u128 {
    xxh3_128_with_seed(link.url.as_str().as_bytes(), link.kind as u64)
}

impl Frontier<'_> {
    /// Notes that `hash` has `priority` at least, and says whether that was known.
    fn remember(&mut self, hash: u128, priority: i64) -> bool {
        if self.known.len() >= MAX_KNOWN {
            self.known.clear();
        }
        let known = self.known.entry(hash).or_insert(i64::MIN);
        std::mem::replace(known, priority.max(*known)) >= priority
    }

    /// Queues a new address, or raises the priority of one that waits.
    pub(super) fn add(&mut self, link: &Link) -> Result<(), Error> {
        let priority = self.priority(link);
        if self.remember(hash(link), priority) {
            return Ok(());
        }
        let origin = origin(&link.url);
        if !self.changed.contains(origin) {
            self.changed.insert(origin.to_owned());
            self.add_origin(&link.url)?;
        }
        self.last_id += 1;
        sql!(
            self.database,
            "INSERT INTO urls (id, key, url, origin, kind, priority, depth, score, clues, redirects, staleness, descents)
            VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12) ON CONFLICT (key) DO UPDATE
            SET priority = excluded.priority, depth = excluded.depth, score = excluded.score, clues = excluded.clues
            WHERE urls.state = 'queued' AND urls.priority < excluded.priority",
            self.last_id,
            &*key(&link.url, link.kind),
            link.url.as_str(),
            origin,
            link.kind.name(),
            priority,
            link.depth,
            link.promise.score,
            link.promise.clues,
            link.redirects,
            link.trail.staleness,
            link.trail.descents,
        )
        .map(drop)
    }

    fn add_origin(&mut self, url: &Url) -> Result<(), Error> {
        let insert = "INSERT INTO origins (origin, host, next_at) SELECT $1, $2, coalesce(max(next_at), 0) FROM origins
            WHERE host = $2 ON CONFLICT DO NOTHING RETURNING origin";
        let is_new = !sql!(self.database, insert, origin(url), host(origin(url)))?.is_empty();
        match url.join("/robots.txt") {
            Ok(robots) if is_new => self.add(&Link::first(robots, Kind::Robots)),
            _ => Ok(()),
        }
    }

    /// Has robots.txt fetched again before anything else on its origin.
    pub(super) fn expire_rules(&mut self, origin: &str) -> Result<(), Error> {
        sql!(self.database, "UPDATE origins SET rules = NULL WHERE origin = $1", origin)?;
        let key = format!("{} {origin}/robots.txt", Kind::Robots.name());
        sql!(self.database, "UPDATE urls SET state = 'queued', attempts = 0 WHERE key = $1", &*key).map(drop)
    }

    pub(super) fn refuse(&mut self, url: &Url, reason: &str) -> Result<(), Error> {
        if !self.remember(xxh3_128_with_seed(url.as_str().as_bytes(), u64::MAX), 0) {
            let insert = "INSERT INTO refused VALUES ($1, $2) ON CONFLICT DO NOTHING";
            sql!(self.database, insert, &*key(url, Kind::Page), reason)?;
        }
        Ok(())
    }

    /// Adds the links of a page, as far as the page's novelty warrants.
    pub(super) fn add_from(&mut self, task: &Task, print: Fingerprint, mut links: Vec<Link>) -> Result<(), Error> {
        let page = &task.link;
        let (alike, copies) = (self.count(print.words, task.id)?, self.count(print.content, task.id)?);
        if alike == 0 {
            return links.iter().try_for_each(|link| self.add(link));
        }
        links.retain(|link| self.known.get(&hash(link)).is_none_or(|&known| known < self.priority(link)));
        // The links of a copy look new if they carry a new session.
        let is_copy = copies > 0 && page.depth > 0;
        let is_honest = |link: &&Link| !(is_copy && traps::may_carry_session(&page.url, &link.url));
        let mut is_fruitful = false;
        for link in links.iter().filter(|link| traps::leaves_series(&page.url, &link.url)).filter(is_honest) {
            let find = "SELECT id FROM urls WHERE key = $1";
            is_fruitful = is_fruitful || sql!(self.database, find, &*key(&link.url, link.kind))?.is_empty();
        }
        for link in links {
            match page.trail.step(&page.url, &link.url, alike, is_fruitful) {
                _ if is_copy && !is_fruitful => self.refuse(&link.url, traps::COPIED)?,
                Some(trail) => self.add(&Link { trail, ..link })?,
                None => self.refuse(&link.url, traps::ENDLESS)?,
            }
        }
        Ok(())
    }

    /// Counts a page under a fingerprint, and says how many came before. The first page stays first if refetched.
    fn count(&mut self, fingerprint: i64, id: i64) -> Result<i64, Error> {
        let count = "INSERT INTO fingerprints VALUES ($1, 1, $2)
            ON CONFLICT (hash) DO UPDATE SET pages = fingerprints.pages + 1 RETURNING pages, first_id";
        let row = sql!(self.database, count, fingerprint, id)?.swap_remove(0);
        Ok(if row[1].number() == id { 0 } else { row[0].number() - 1 })
    }
}
