//! Finds the earlier texts that may be like a new one, without looking at all of them.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::sketch::Sketch;
use crate::error::Error;

/// A fuller bucket is boilerplate. With these two limits, the work for a page does not grow with their number.
const BUCKET_PAGES: usize = 16;
const COMPARED_PAGES: usize = 16;

/// Keeps the originals' sketches, and for each minimum a bucket of the pages that have it.
pub(crate) trait Index: Sized {
    fn new() -> Result<Self, Error>;
    fn bucket(&self, minimum: i64) -> Result<Vec<u32>, Error>;
    fn sketch(&self, page: u32) -> Result<Sketch, Error>;
    fn add(&mut self, page: u32, sketch: &Sketch, buckets: &[i64]) -> Result<(), Error>;

    /// The page that this one is a repost of. If there is none, this one is an original from now on.
    fn find_or_add(&mut self, page: u32, sketch: &Sketch) -> Result<Option<u32>, Error> {
        let (mut votes, mut open_buckets) = (FxHashMap::<u32, usize>::default(), Vec::new());
        for &minimum in &sketch.minima {
            let pages = self.bucket(minimum)?;
            open_buckets.extend((pages.len() < BUCKET_PAGES).then_some(minimum));
            pages.into_iter().for_each(|earlier| *votes.entry(earlier).or_default() += 1);
        }
        let mut candidates: Vec<_> = votes.into_iter().collect();
        candidates.sort_unstable_by_key(|&(earlier, votes)| (Reverse(votes), earlier));
        for (earlier, _) in candidates.into_iter().take(COMPARED_PAGES) {
            if sketch.is_repost_of(&self.sketch(earlier)?) {
                return Ok(Some(earlier));
            }
        }
        self.add(page, sketch, &open_buckets).map(|()| None)
    }
}

#[derive(Default)]
pub(crate) struct InMemory {
    buckets: FxHashMap<i64, Vec<u32>>,
    sketches: FxHashMap<u32, Sketch>,
}

impl Index for InMemory {
    fn new() -> Result<Self, Error> {
        Ok(Self::default())
    }

    fn bucket(&self, minimum: i64) -> Result<Vec<u32>, Error> {
        Ok(self.buckets.get(&minimum).cloned().unwrap_or_default())
    }

    fn sketch(&self, page: u32) -> Result<Sketch, Error> {
        Ok(self.sketches[&page].clone())
    }

    fn add(&mut self, page: u32, sketch: &Sketch, buckets: &[i64]) -> Result<(), Error> {
        buckets.iter().for_each(|&minimum| self.buckets.entry(minimum).or_default().push(page));
        self.sketches.insert(page, Sketch { minima: Vec::new(), ..sketch.clone() });
        Ok(())
    }
}
