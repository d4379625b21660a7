//! Keeps the pages that a later step will ask for, so that a page is built once. What does not fit is built again.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, MutexGuard};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::error::Skip;
use crate::page::{Page, PageReader};
use crate::source::PageFile;

/// How full the shelf may get with pages that are learnt from, and with those that only may be wanted again.
pub(super) const FOR_LEARNING: usize = 128 << 20;
pub(super) const ON_THE_CHANCE: usize = 24 << 20;

pub(super) struct Shelf<'a> {
    reader: PageReader<'a>,
    kept: Mutex<Kept>,
}

#[derive(Default)]
pub(super) struct Kept {
    /// Each page with what it took in memory when it came.
    by_id: FxHashMap<String, (Arc<Page>, usize)>,
    bytes: usize,
    /// How many pages were asked for and not there.
    pub misses: usize,
}

/// A job of hours must not be lost to a fault that one page brings out.
pub(super) fn guarded<T>(work: impl FnOnce() -> Result<T, Skip>) -> Result<T, Skip> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or(Err(Skip::Fault))
}

impl<'a> Shelf<'a> {
    pub fn new(reader: PageReader<'a>) -> Self {
        Self { reader, kept: Mutex::default() }
    }

    pub fn kept(&self) -> MutexGuard<'_, Kept> {
        self.kept.lock().expect("nothing panics under this lock")
    }

    pub fn get(&self, file: &PageFile) -> Result<Arc<Page>, Skip> {
        let mut kept = self.kept();
        let known = kept.by_id.get(&file.id).map(|(page, _)| Arc::clone(page));
        kept.misses += usize::from(known.is_none());
        drop(kept);
        known.map_or_else(|| guarded(|| self.reader.read(file)).map(Arc::new), Ok)
    }

    /// Keeps the page if the shelf then holds at most `most_bytes`.
    pub fn keep(&self, file: &PageFile, page: &Arc<Page>, most_bytes: usize) {
        let (mut kept, bytes) = (self.kept(), page.bytes_in_memory());
        if kept.bytes + bytes <= most_bytes && !kept.by_id.contains_key(&file.id) {
            kept.by_id.insert(file.id.clone(), (Arc::clone(page), bytes));
            kept.bytes += bytes;
        }
    }

    /// The pages of `files` by their places, to be learnt from.
    pub fn sample(&self, files: &[&PageFile]) -> impl Fn(usize) -> Option<Arc<Page>> + Sync {
        move |place| self.get(files[place]).ok().inspect(|page| self.keep(files[place], page, FOR_LEARNING))
    }

    /// Makes room for `files`.
    pub fn keep_only<'f>(&self, files: impl Iterator<Item = &'f PageFile>) {
        let (ids, mut kept) = (FxHashSet::from_iter(files.map(|file| &file.id)), self.kept());
        kept.by_id.retain(|id, _| ids.contains(id));
        kept.bytes = kept.by_id.values().map(|(_, bytes)| bytes).sum();
    }

    pub fn has(&self, file: &PageFile) -> bool {
        self.kept().by_id.contains_key(&file.id)
    }

    pub fn release(&self, file: &PageFile) {
        let mut kept = self.kept();
        let removed = kept.by_id.remove(&file.id);
        kept.bytes -= removed.as_ref().map_or(0, |(_, bytes)| *bytes);
        // Freeing a page takes a while, and the other threads need not wait for it.
        drop(kept);
    }
}
