//! Starts a crawl, or takes one up: brings the state and the archive back to where they agree.

use serde_json::json;
use url::Url;

use super::Frontier;
use super::database::{Database, sql};
use super::sqlite::Sqlite;
use crate::crawl::archive::Archive;
use crate::crawl::promise::Promise;
use crate::crawl::task::{Kind, Link};
use crate::crawl::{CrawlOptions, fault, record};
use crate::error::Error;

/// The version of `schema.sql`.
const VERSION: i64 = 1;

fn foreign(archive: &Archive) -> Error {
    fault(archive.path.display(), "exists, and is no archive of this crawl; choose another file, or delete it")
}

fn connect(archive: &Archive, options: &CrawlOptions) -> Result<Box<dyn Database>, Error> {
    match &options.frontier {
        #[cfg(feature = "postgres")]
        Some(address) => return Ok(Box::new(super::postgres::Postgres::connect(address)?)),
        #[cfg(not(feature = "postgres"))]
        Some(_) => return Err(Error::BadOption("--frontier needs a build with the feature `postgres`".to_owned())),
        None => {}
    }
    let path = archive.path.with_added_extension("state");
    if archive.length == 0 {
        Sqlite::remove(&path)?;
    } else if !path.exists() {
        return Err(foreign(archive));
    }
    let mut database = Sqlite::open(&path)?;
    // Commits then cost no wait for the disk, and others can still read the state.
    database.batch("PRAGMA journal_mode = WAL; PRAGMA wal_autocheckpoint = 16384")?;
    Ok(Box::new(database))
}

/// Makes the tables, or checks that they are those of the same crawl.
fn prepare(database: &mut dyn Database, seeds: &[Url], options: &CrawlOptions) -> Result<(), Error> {
    let mut seeds: Vec<_> = seeds.iter().map(Url::as_str).collect();
    seeds.sort_unstable();
    let CrawlOptions { include, exclude, any_site, topic, .. } = options;
    let settings =
        json!({ "seeds": seeds, "include": include, "exclude": exclude, "any-site": any_site, "topic": topic });
    let settings = settings.to_string();
    if !database.has_tables()? {
        database.batch(include_str!("schema.sql"))?;
        sql!(database, "INSERT INTO crawl VALUES ($1, $2, 0, 0)", VERSION, &*settings)?;
        for (clues, expected) in Promise::expectations() {
            sql!(database, "INSERT INTO clues (clues, expected, rate) VALUES ($1, $2, $2)", clues, expected)?;
        }
    }
    let version = sql!(database, "SELECT max(version) FROM crawl")?[0][0].number();
    if version != VERSION {
        return Err(fault(database.name(), format!("has version {version}, and this release reads version {VERSION}")));
    }
    let stored = sql!(database, "SELECT settings FROM crawl")?.swap_remove(0);
    if stored[0].text() != settings {
        let way_out = if options.frontier.is_some() { "drop the schema" } else { "choose another output" };
        let problem = format!("holds a crawl with other settings; repeat them, or {way_out}: {}", stored[0].text());
        return Err(fault(database.name(), problem));
    }
    Ok(())
}

impl<'a> Frontier<'a> {
    pub fn join(archive: Archive, seeds: &[Url], options: &'a CrawlOptions) -> Result<Self, Error> {
        let mut database = connect(&archive, options)?;
        let now = database.begin()?;
        prepare(&mut *database, seeds, options)?;
        let mut frontier = Self {
            database,
            archive,
            me: 0,
            options,
            now,
            pages: 0,
            last_id: 0,
            last_tick: 0,
            new_pages: 0,
            changed: Default::default(),
            known: Default::default(),
            rates: Vec::new(),
            rules: Default::default(),
        };
        frontier.read_counts()?;
        let id = if frontier.archive.length == 0 { frontier.register()? } else { frontier.recover()? };
        frontier.retry_failures()?;
        seeds.iter().try_for_each(|seed| frontier.add(&Link::first(seed.clone(), Kind::Page)))?;
        frontier.commit()?;
        // Only now, so that no archive has an id that the state lacks.
        if frontier.archive.length == 0 {
            frontier.archive.start(&id)?;
        }
        Ok(frontier)
    }

    fn register(&mut self) -> Result<String, Error> {
        let id = record::new_id();
        let insert = "INSERT INTO archives SELECT count(*) + 1, $1 FROM archives RETURNING id";
        self.me = sql!(self.database, insert, &*id)?[0][0].number();
        Ok(id)
    }

    /// A killed process leaves the archive ahead of the state. A power cut may leave it behind.
    fn recover(&mut self) -> Result<String, Error> {
        let id = self.archive.id().ok_or_else(|| foreign(&self.archive))?;
        let found = sql!(self.database, "SELECT id FROM archives WHERE record = $1", &*id)?;
        self.me = found.first().ok_or_else(|| foreign(&self.archive))?[0].number();
        let release = "UPDATE urls SET state = 'queued', due = NULL, archive_end = NULL, is_page = 0
            WHERE archive = $1 AND (state = 'held' OR archive_end > $2) RETURNING origin";
        self.note_changed(release, &[self.me.into(), (self.archive.length as i64).into()])?;
        self.pages = sql!(self.database, "SELECT count(*) FROM urls WHERE is_page = 1")?[0][0].number();
        let end = sql!(self.database, "SELECT max(archive_end) FROM urls WHERE archive = $1", self.me)?[0][0].number();
        self.archive.cut(end as u64)?;
        Ok(id)
    }

    /// What ran out of retries gets another chance in a later run, but not from a worker that joins a running one.
    fn retry_failures(&mut self) -> Result<(), Error> {
        let retry = "UPDATE urls SET state = 'queued', attempts = 0, reason = NULL, archive_end = NULL
            WHERE state = 'failed' AND attempts > 0
            AND NOT EXISTS (SELECT 1 FROM urls WHERE due > $1 AND state = 'held') RETURNING origin";
        self.note_changed(retry, &[self.now.into()])
    }
}
