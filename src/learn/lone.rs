//! Pages that are like no other. A broad crawl has too many of them to keep a template for each.

use std::sync::Arc;

use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::groups::{Group, HOLDERS};
use super::{Inquiry, Keep, Lesson};
use crate::options::Options;
use crate::page::Page;
use crate::wrapper::{Design, Signature, Template};

/// A site has some pages of its own kind, such as its home page. So many get a template in any job.
const KEPT: usize = 100;
const BANDS: usize = 4;
const PAIRS_A_BAND: usize = 4;
/// About the latest 250,000 lone pages are remembered, in 4 MB.
const REMEMBERED_BANDS: usize = 1 << 20;

/// Min-hashes of a page's pairs. Pages that have 80% of their pairs in common share one nine times in ten.
#[derive(Clone, Copy)]
pub(super) struct Looks([u64; BANDS]);

impl Looks {
    pub fn of(pairs: &[u64]) -> Self {
        Self(std::array::from_fn(|band| {
            let mut hashes =
                Vec::from_iter(pairs.iter().map(|pair| xxh3_64_with_seed(&pair.to_le_bytes(), band as u64)));
            hashes.sort_unstable();
            hashes.into_iter().take(PAIRS_A_BAND).fold(0, |all, hash| xxh3_64_with_seed(&hash.to_le_bytes(), all))
        }))
    }
}

/// Decides which groups of one page get a template.
pub(crate) struct Loners {
    kept: usize,
    /// The high half of each band, in the place that its low half names.
    met: Vec<u32>,
}

impl Loners {
    pub fn new(known: &[Template]) -> Self {
        let is_lone = |template: &&Template| template.designs.first().is_some_and(|first| first.baseline.pages == 1);
        Self { kept: known.iter().filter(is_lone).count(), met: Vec::new() }
    }

    /// Whether further lone pages are one-off pages.
    pub fn are_many(&self) -> bool {
        self.kept >= KEPT
    }

    /// Takes the one-off pages out of `groups`, and returns their numbers in order.
    pub fn take_one_offs(&mut self, groups: &mut Vec<Group>, inquiry: &Inquiry) -> Vec<usize> {
        let holders = best_holders(groups, inquiry);
        let is_one_off = |group: &mut Group| {
            let Some(looks) = group.alone else { return false };
            self.kept += 1;
            self.kept > KEPT && !holders.contains(&group.teachers[0]) && !self.has_met(looks)
        };
        let mut pages = Vec::from_iter(groups.extract_if(.., is_one_off).map(|group| group.teachers[0]));
        pages.sort_unstable();
        pages
    }

    /// A site's pages may lie far apart in a crawl. The second of them shows that they are a kind.
    fn has_met(&mut self, Looks(bands): Looks) -> bool {
        self.met.resize(REMEMBERED_BANDS, 0);
        let is_known = |band: u64| {
            let mark = (band >> 32) as u32 | 1;
            std::mem::replace(&mut self.met[band as usize % REMEMBERED_BANDS], mark) == mark
        };
        bands.map(is_known).contains(&true)
    }
}

/// The pages that hold the most of each example that is still looked for.
fn best_holders(groups: &[Group], inquiry: &Inquiry) -> Vec<usize> {
    let of_example = |example: usize| {
        let lone = groups.iter().filter(|group| group.alone.is_some());
        let mut holders = Vec::from_iter(lone.flat_map(|group| &group.holders).filter(|holder| holder.0 == example));
        holders.sort_by(|a, b| b.2.total_cmp(&a.2));
        holders.into_iter().take(HOLDERS).map(|holder| holder.1)
    };
    (0..inquiry.examples.len()).filter(|&example| inquiry.lacks_part_of(example)).flat_map(of_example).collect()
}

/// A template that reads this page once. It has nothing by which to recognise, check or repair another.
pub(crate) fn transient(page: &Arc<Page>, options: &Options, inquiry: &Inquiry) -> (Template, super::Omissions) {
    let (pages, signature) = (vec![Arc::clone(page)], Signature::default());
    let lesson = Lesson { pages, signature, clues: Vec::new(), holders: Vec::new() };
    let (layout, caps) = lesson.answering_layout(Keep::of(options), inquiry);
    let designs = vec![Design { pattern: layout.pattern, ..Design::default() }];
    let template = Template { name: String::new(), tables: layout.tables, designs, clues: Vec::new() };
    (template, super::Omissions { columns: layout.left_out, caps })
}
