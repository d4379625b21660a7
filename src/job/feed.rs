//! Brings the pages to a job: first a sample to learn from, then all of them in order.
//!
//! The caller's thread reads ahead while the pool works, and never by more than a few batches.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Arc, mpsc};

use rayon::ThreadPool;
use xxhash_rust::xxh3::xxh3_64;

use super::stream::{Job, exceeds_round};
use crate::error::Error;
use crate::learn::Inquiry;
use crate::page::decode;
use crate::progress;
use crate::source::store::{Scratch, Store};
use crate::source::{PageFile, Pages, Reading};

pub(super) const BATCH_PAGES: usize = 256;
const BATCH_FILES: usize = 4096;
const BATCH_BYTES: usize = 8 << 20;
/// The rows of pages that are read together wait in memory, also where the pages themselves are on disk.
pub(super) const READ_BYTES: usize = 32 << 20;
/// A source that can be read only once is sampled from this many pages, which wait on disk meanwhile.
const LOOK_AHEAD_PAGES: usize = 5000;
/// So many pages that seem to hold an example join the sample.
const HOLDERS: usize = 4;

pub(super) struct Batch {
    pub files: Vec<PageFile>,
    /// Set after a fixed number of pages, whatever their size or container. Only then does a job learn more.
    pub is_checkpoint: bool,
}

pub(super) struct Feed<'a> {
    pub pool: &'a ThreadPool,
    pub reading: Reading,
    pub output: Option<&'a Path>,
    pub scratch: &'a Scratch,
    pub shows_progress: bool,
}

impl Feed<'_> {
    pub fn run(&self, pages: &mut Pages<'_>, job: &mut Job<'_>) -> Result<(), Error> {
        let mut total = None;
        if job.learns_first && pages.can_be_read_twice()? {
            let (mut sample, bar) = (Sample::new(self), progress::counter(self.shows_progress, "sampling"));
            pages.read(self.reading, self.output, self.pool, |file| {
                sample.offer(&file, &job.inquiry).map(|()| bar.inc(1))
            })?;
            drop(bar);
            total = Some(sample.offered);
            self.pool.install(|| sample.teach(job, true));
        }
        let (sender, receiver) = mpsc::sync_channel(1);
        std::thread::scope(|scope| {
            let worker = scope.spawn(move || self.work(job, receiver.into_iter(), total));
            let read = self.read(pages, sender);
            // When the worker fails, the reader only learns that nobody listens.
            worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)).and(read)
        })
    }

    fn read(&self, pages: &mut Pages<'_>, sender: mpsc::SyncSender<Batch>) -> Result<(), Error> {
        let send = |files, is_checkpoint| {
            sender.send(Batch { files, is_checkpoint }).map_err(|_| Error::Stopped("the job has ended".into()))
        };
        let (mut files, mut count, mut bytes, mut to_read) = (Vec::new(), 0, 0, 0);
        pages.read(self.reading, self.output, self.pool, |file| {
            count += usize::from(file.may_be_page());
            bytes += file.bytes_in_memory();
            to_read += file.bytes();
            let is_checkpoint = file.may_be_page() && count % BATCH_PAGES == 0;
            files.push(file);
            if is_checkpoint || files.len() == BATCH_FILES || bytes > BATCH_BYTES || to_read > READ_BYTES {
                (bytes, to_read) = (0, 0);
                send(std::mem::take(&mut files), is_checkpoint)?;
            }
            Ok(())
        })?;
        send(files, false)
    }

    fn work(
        &self,
        job: &mut Job<'_>,
        mut batches: impl Iterator<Item = Batch>,
        total: Option<usize>,
    ) -> Result<(), Error> {
        let ahead = if job.learns_first && total.is_none() { self.look_ahead(job, &mut batches)? } else { Vec::new() };
        let bar = match total {
            Some(total) => progress::bar(self.shows_progress, "extracting", total),
            None => progress::counter(self.shows_progress, "extracting"),
        };
        ahead.into_iter().chain(batches).try_for_each(|batch| self.pool.install(|| job.take(batch, &bar)))
    }

    fn look_ahead(&self, job: &mut Job<'_>, batches: impl Iterator<Item = Batch>) -> Result<Vec<Batch>, Error> {
        let (mut sample, mut ahead, mut is_all) = (Sample::new(self), Vec::new(), true);
        let store = Store::new(self.scratch);
        for Batch { files, is_checkpoint } in batches {
            files.iter().try_for_each(|file| sample.offer(file, &job.inquiry))?;
            let files = files.into_iter().map(|file| file.set_aside(&store)).collect::<Result<_, _>>()?;
            ahead.push(Batch { files, is_checkpoint });
            if is_checkpoint && sample.offered >= LOOK_AHEAD_PAGES {
                is_all = false;
                break;
            }
        }
        self.pool.install(|| sample.teach(job, is_all));
        Ok(ahead)
    }
}

type Numbered = (usize, PageFile);

/// The pages whose numbers hash lowest: a sample that no order of the input biases.
struct Sample {
    chosen: BTreeMap<u64, Numbered>,
    bytes: usize,
    /// The lowest hash that had to go.
    ceiling: Option<u64>,
    /// For each example, the other pages that hold the most of it, the best first.
    holders: BTreeMap<usize, Vec<(f32, Numbered)>>,
    reading: Reading,
    offered: usize,
    store: Arc<Store>,
}

impl Sample {
    fn new(&Feed { scratch, reading, .. }: &Feed<'_>) -> Self {
        let (chosen, holders) = Default::default();
        Self { chosen, bytes: 0, ceiling: None, holders, reading, offered: 0, store: Store::new(scratch) }
    }

    fn offer(&mut self, file: &PageFile, inquiry: &Inquiry) -> Result<(), Error> {
        if !file.may_be_page() {
            return Ok(());
        }
        let hash = xxh3_64(&(self.offered as u64).to_le_bytes());
        if self.ceiling.is_none_or(|ceiling| hash < ceiling) {
            self.bytes += file.bytes();
            self.chosen.insert(hash, (self.offered, file.clone().set_aside(&self.store)?));
            while exceeds_round(self.chosen.len(), self.bytes)
                && let Some((hash, (number, file))) = self.chosen.pop_last()
            {
                (self.bytes, self.ceiling) = (self.bytes.saturating_sub(file.bytes()), Some(hash));
                self.look_for_examples(number, &file, inquiry)?;
            }
        } else {
            self.look_for_examples(self.offered, file, inquiry)?;
        }
        self.offered += 1;
        Ok(())
    }

    fn look_for_examples(&mut self, number: usize, file: &PageFile, inquiry: &Inquiry) -> Result<(), Error> {
        let is_held = |example| {
            self.holders.get(&example).is_some_and(|best| best.len() == HOLDERS && best[HOLDERS - 1].0 >= 1.0)
        };
        let raw = (!(0..inquiry.examples.len()).all(is_held)).then(|| file.read(self.reading).ok()).flatten();
        let shares = raw.map(|raw| inquiry.shares_in(&[&decode(&raw)])).unwrap_or_default();
        for (example, share) in shares.into_iter().enumerate().filter(|(_, share)| *share > 0.0) {
            let best = self.holders.entry(example).or_default();
            let place = best.partition_point(|(other, _)| *other >= share);
            if place < HOLDERS {
                best.insert(place, (share, (number, file.clone().set_aside(&self.store)?)));
                best.truncate(HOLDERS);
            }
        }
        Ok(())
    }

    /// In the order of a mirror's folders, so that what is learnt does not depend on the order of a crawl.
    fn teach(self, job: &mut Job<'_>, saw_all: bool) {
        fn steps(file: &PageFile) -> impl Iterator<Item = &str> {
            file.url.as_deref().unwrap_or(file.path()).split('/')
        }
        let mut chosen: Vec<&(usize, PageFile)> = self.chosen.values().collect();
        chosen.extend(self.holders.values().flatten().map(|(_, page)| page));
        chosen.sort_by(|(number, file), (other_number, other)| {
            steps(file).cmp(steps(other)).then(number.cmp(other_number))
        });
        chosen.dedup_by_key(|(number, _)| *number);
        let files: Vec<&PageFile> = chosen.into_iter().map(|(_, file)| file).collect();
        job.learn_from_sample(&files, saw_all && self.ceiling.is_none());
    }
}
