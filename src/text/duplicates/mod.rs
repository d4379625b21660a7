//! Finds the pages that copy an earlier one: by address, by content, or by main text.
//!
//! A job and `publish` both fill in an [`Evidence`] for each page, and one rule judges it.

mod evidence;
mod index;
mod sketch;
#[cfg(feature = "sqlite")]
mod spilling;

use rustc_hash::FxHashMap;

use crate::error::Error;
use crate::page::Digests;
pub(crate) use evidence::{Evidence, Frame};
pub(crate) use index::{InMemory, Index};
pub(crate) use sketch::Sketch;

#[cfg(feature = "sqlite")]
type JobIndex = spilling::Spilling;
#[cfg(not(feature = "sqlite"))]
type JobIndex = InMemory;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Level {
    /// The same address, perhaps in another spelling.
    Url,
    /// The same content at another address.
    Mirror,
    /// Nearly the same main text in another template.
    Repost,
}

impl Level {
    pub fn name(self) -> &'static str {
        match self {
            Self::Url => "url",
            Self::Mirror => "mirror",
            Self::Repost => "repost",
        }
    }
}

/// Is shown the pages in order, and gives the number of the first of each kind.
#[derive(Default)]
pub(crate) struct Originals {
    /// 96 bits of a digest are plenty, and pack better.
    by_digest: FxHashMap<[u32; 3], u32>,
    index: Option<JobIndex>,
}

impl Originals {
    pub fn find(
        &mut self,
        page: u32,
        digests: &Digests,
        sketch: Option<&Sketch>,
    ) -> Result<Option<(u32, Level)>, Error> {
        let keys =
            [(digests.address, Level::Url), (Some(digests.content), Level::Mirror), (digests.portable, Level::Mirror)];
        let keys = keys
            .into_iter()
            .filter_map(|(key, level)| key.map(|key| ([0, 32, 64].map(|shift| (key >> shift) as u32), level)));
        let known = keys.clone().find_map(|(key, level)| Some((*self.by_digest.get(&key)?, level)));
        let found = match (known, sketch) {
            (None, Some(sketch)) => self.find_repost(page, sketch)?.map(|original| (original, Level::Repost)),
            _ => known,
        };
        // A page can be a copy at one level and the first of its kind at another.
        let original = found.filter(|&(_, level)| level == Level::Mirror).map_or(page, |(original, _)| original);
        for (key, level) in keys {
            self.by_digest.entry(key).or_insert(if level == Level::Url { page } else { original });
        }
        Ok(found)
    }

    fn find_repost(&mut self, page: u32, sketch: &Sketch) -> Result<Option<u32>, Error> {
        let index = match &mut self.index {
            Some(index) => index,
            none => none.insert(JobIndex::new()?),
        };
        index.find_or_add(page, sketch)
    }
}
