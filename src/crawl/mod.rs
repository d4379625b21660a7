//! A polite, focused crawler: seed addresses in, a WARC file out.
//!
//! One thread owns the frontier and the archive. In each transaction it records what the other threads have fetched
//! and claims more for them, so the state never tells of a page that the archive lacks.

mod archive;
mod fetch;
mod frontier;
mod guard;
mod links;
mod options;
mod promise;
mod record;
mod robots;
mod scope;
mod sitemap;
mod summary;
mod task;
mod traps;
mod visit;
mod wire;

use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::thread;

use crossbeam_channel::{Receiver, Sender, unbounded};
use indicatif::{ProgressBar, ProgressStyle};

use crate::error::Error;
use crate::text::topic::Topic;
use archive::Archive;
use fetch::Client;
use frontier::Frontier;
pub use options::CrawlOptions;
use scope::Scope;
pub use summary::CrawlSummary;
use task::{Outcome, Task, Visit};
use visit::Visitor;

const MAX_THREADS: usize = 1024;
/// Reading a page recurses once for each level of it.
const STACK_BYTES: usize = 16 << 20;

type Report = (Task, Visit);

/// Fetches the pages that `seeds` lead to, and writes them to `archive` as a gzipped WARC file.
///
/// If `archive` is that of an unfinished crawl, the crawl goes on from where it was.
///
/// # Errors
/// If a seed or an option is malformed, if `archive` belongs to something else, if it or the crawl's state cannot be
/// written, or if no page at all could be fetched. A page that fails is no error: it is counted in the summary.
pub fn crawl(
    seeds: &[impl AsRef<str>],
    archive: impl AsRef<Path>,
    options: &CrawlOptions,
) -> Result<CrawlSummary, Error> {
    if !(1..=MAX_THREADS).contains(&options.threads) || options.connections == 0 || options.max_pages == Some(0) {
        let rule = format!("a crawl needs 1 to {MAX_THREADS} threads, a connection and a page to fetch");
        return Err(Error::BadOption(rule));
    }
    let scope = Scope::new(seeds, options)?;
    let topic = options.topic.as_deref().map(Topic::new).transpose()?;
    let visitor = Visitor { client: Client::new(&scope.seeds, options), scope: &scope, topic, options };
    let mut frontier = Frontier::join(Archive::open(archive.as_ref())?, &scope.seeds, options)?;

    thread::scope(|threads| {
        let ((tasks, waiting), (report, reports)) = (unbounded(), unbounded());
        for _ in 0..options.threads {
            let (visitor, waiting, report) = (&visitor, waiting.clone(), report.clone());
            let thread = thread::Builder::new().stack_size(STACK_BYTES);
            let started = thread.spawn_scoped(threads, move || work(visitor, &waiting, &report));
            started.map_err(|error| Error::BadOption(format!("cannot start {} threads: {error}", options.threads)))?;
        }
        direct(&mut frontier, &tasks, &reports)
    })?;

    let summary = frontier.finish()?;
    if summary.pages == 0 {
        return Err(fault(&scope.seeds[0], format!("no page could be fetched{}", summary.reasons)));
    }
    Ok(summary)
}

fn work(visitor: &Visitor, tasks: &Receiver<Task>, report: &Sender<Report>) {
    for task in tasks {
        // A task that never came back would be held, and waited for, without end.
        let visit = catch_unwind(AssertUnwindSafe(|| visitor.visit(&task.link)));
        let visit = visit.unwrap_or_else(|_| Outcome::Failed("lost to a bug in unrender".to_owned()).into());
        if report.send((task, visit)).is_err() {
            return;
        }
    }
}

fn direct(frontier: &mut Frontier, tasks: &Sender<Task>, reports: &Receiver<Report>) -> Result<(), Error> {
    let options = frontier.options;
    let bar = if options.progress { ProgressBar::new_spinner() } else { ProgressBar::hidden() };
    bar.set_style(ProgressStyle::with_template("{spinner} crawling: {pos} pages, {elapsed}").expect("it is valid"));
    let (mut done, mut running) = (Vec::new(), 0);
    loop {
        running -= done.len();
        let (claimed, wait) = frontier.step(done, options.threads - running)?;
        bar.set_position(frontier.pages as u64);
        running += claimed.len();
        claimed.into_iter().for_each(|task| tasks.send(task).expect("the receiver outlives this loop"));
        let Some(wait) = wait else {
            bar.finish_and_clear();
            return Ok(());
        };
        done = reports.recv_timeout(wait).into_iter().chain(reports.try_iter()).collect();
    }
}

fn fault(place: impl Display, problem: impl Display) -> Error {
    Error::Crawl { place: place.to_string(), problem: problem.to_string() }
}
