//! The rule for reposts. It compares the runs of words that neither a page's template nor its lists supply.

use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::evidence::{Evidence, Frame};
use crate::text::topic::terms::terms;

const SHINGLE_TERMS: usize = 4;
/// A shorter text is a notice or a caption, which unrelated pages share.
const MIN_SHINGLES: usize = 12;
/// A repost may add or cut, so most of the shorter text is in the longer, and a fair part of the longer in the shorter.
const MIN_SHARE_OF_SHORTER: f32 = 0.6;
const MIN_SHARE_OF_LONGER: f32 = 0.4;
/// Within a site, an index that shows a few posts in full must not pass for one of them.
const MIN_SHARE_ON_ONE_SITE: f32 = 0.7;
/// Frames that share this much of their structure are one template.
const SAME_TEMPLATE: f32 = 0.5;
/// Texts that share a fifth of their shingles have one of this many minima in common 999 times in 1000.
const MINIMA: u64 = 32;

/// Sorted, distinct hashes.
pub(super) type Set = Vec<u32>;

pub(super) fn set(hashes: impl Iterator<Item = u64>) -> Set {
    let mut set: Set = hashes.map(|hash| hash as u32).collect();
    set.sort_unstable();
    set.dedup();
    set
}

/// None spans two lines, so that captions, prices and buttons give none.
fn shingles(texts: &[&str]) -> Set {
    let (mut runs, mut hashes) = (Vec::new(), Vec::new());
    for line in texts.iter().flat_map(|text| text.split(['\n', '\t'])) {
        hashes.clear();
        terms(line, |term| hashes.push(xxh3_64(term.as_bytes()).to_le_bytes()));
        runs.extend(hashes.windows(SHINGLE_TERMS).map(|run| xxh3_64(run.as_flattened())));
    }
    set(runs.into_iter())
}

pub(super) fn shared(a: &Set, b: &Set) -> f32 {
    a.iter().filter(|hash| b.binary_search(hash).is_ok()).count() as f32
}

#[derive(Clone, Debug)]
pub(crate) struct Sketch {
    /// The shingles of the page's own text.
    pub(super) own: Set,
    /// These three are as in [`Evidence`].
    pub(super) keys: Vec<u32>,
    pub(super) frame: Frame,
    pub(super) host: String,
    /// MinHash: texts that are alike probably share one.
    pub(super) minima: Vec<i64>,
}

impl Sketch {
    /// None if too little of the main `text` is the page's own.
    pub fn new(text: &str, evidence: &Evidence<'_>) -> Option<Self> {
        let (mut own, listed) =
            (shingles(&[if text.is_empty() { evidence.longest_field } else { text }]), shingles(&evidence.listed));
        own.retain(|hash| listed.binary_search(hash).is_err());
        if own.len() < MIN_SHINGLES {
            return None;
        }
        let least = |seed| own.iter().map(|hash| xxh3_64_with_seed(&hash.to_le_bytes(), seed)).min().unwrap_or(0);
        let minima = (0..MINIMA).map(|seed| least(seed) as i64).collect();
        Some(Self {
            own,
            keys: evidence.keys.clone(),
            frame: evidence.frame.clone(),
            host: evidence.host.clone(),
            minima,
        })
    }

    pub(super) fn is_repost_of(&self, other: &Self) -> bool {
        let is_one_host = (!self.host.is_empty() && !other.host.is_empty()).then(|| self.host == other.host);
        // Pages of one template may share a long description and still differ in what matters, as products do.
        if is_one_host != Some(false) && self.frame.likeness(&other.frame) >= SAME_TEMPLATE {
            return false;
        }
        // Within a site, the title is a key too.
        let (is_one_site, keys) = (is_one_host == Some(true), self.keys.iter().zip(&other.keys));
        if keys.skip(usize::from(!is_one_site)).any(|(&a, &b)| a != b && a != 0 && b != 0) {
            return false;
        }
        let of_longer = if is_one_site { MIN_SHARE_ON_ONE_SITE } else { MIN_SHARE_OF_LONGER };
        let (a, b) = (self.own.len() as f32, other.own.len() as f32);
        shared(&self.own, &other.own) >= (MIN_SHARE_OF_SHORTER * a.min(b)).max(of_longer * a.max(b))
    }
}
