//! What reposts are recognised by: the runs of words in the main text, and the frame around it.
#![cfg_attr(not(feature = "sqlite"), allow(dead_code, reason = "only the index compares sketches"))]

use url::Url;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::dom::{Dom, Element};
use crate::topic::terms::terms;

const SHINGLE_TERMS: usize = 4;
/// A shorter text is a notice or a caption, which unrelated pages share.
const MIN_SHINGLES: usize = 40;
/// A repost may add or cut, so most of the shorter text is in the longer, and a fair part of the longer in the shorter.
const MIN_SHARE_OF_SHORTER: f32 = 0.7;
const MIN_SHARE_OF_LONGER: f32 = 0.4;
/// Frames that share this much of their structure are one template.
const SAME_FRAME: f32 = 0.5;
/// With two minima in a band, texts that share a third of their shingles meet in one 99.6 times in 100.
const BANDS: u64 = 48;

/// Sorted, distinct hashes.
type Set = Vec<u32>;

fn set(hashes: impl Iterator<Item = u64>) -> Set {
    let mut set: Set = hashes.map(|hash| hash as u32).collect();
    set.sort_unstable();
    set.dedup();
    set
}

fn shared(a: &Set, b: &Set) -> f32 {
    a.iter().filter(|hash| b.binary_search(hash).is_ok()).count() as f32
}

/// Stands in for a page's template, which may be learnt only long after the page was read.
#[derive(Clone, Debug)]
pub(crate) struct Frame(pub(super) Set);

impl Frame {
    /// The pairs of a parent and a child, each by tag, id and class.
    pub fn of(dom: &Dom) -> Self {
        let label = |element: &Element| {
            let names = [Some(&**element.tag()), element.attribute("id"), element.attribute("class")];
            let bytes = names.into_iter().flatten().flat_map(str::bytes).filter(|byte| !byte.is_ascii_digit());
            xxh3_64(&bytes.collect::<Vec<_>>())
        };
        let parents = dom.elements().filter(|(_, element)| !matches!(&**element.tag(), "html" | "head" | "p"));
        Self(set(parents.flat_map(|(node, parent)| {
            let parent = label(parent);
            dom.children(node)
                .filter_map(|child| dom.element(child))
                .map(move |child| parent.rotate_left(7) ^ label(child))
        })))
    }

    pub fn named(template: &str) -> Self {
        Self(vec![xxh3_64(template.as_bytes()) as u32])
    }

    fn is_like(&self, other: &Self) -> bool {
        shared(&self.0, &other.0) >= SAME_FRAME * self.0.len().max(other.0.len()) as f32
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Sketch {
    pub(super) shingles: Set,
    pub(super) frame: Frame,
    /// Empty if it is not known.
    pub(super) host: String,
    /// MinHash bands: texts that are alike probably share one.
    pub(super) bands: Vec<i64>,
}

impl Sketch {
    /// None if the text is too short to tell.
    pub fn new(text: &str, frame: Frame, url: Option<&Url>) -> Option<Self> {
        let mut hashes = Vec::new();
        terms(text, |term| hashes.push(xxh3_64(term.as_bytes()).to_le_bytes()));
        let shingles = set(hashes.windows(SHINGLE_TERMS).map(|run| xxh3_64(run.as_flattened())));
        if shingles.len() < MIN_SHINGLES {
            return None;
        }
        let least = |seed| shingles.iter().map(|hash| xxh3_64_with_seed(&hash.to_le_bytes(), seed)).min().unwrap_or(0);
        let bands = (0..BANDS).map(|band| (least(2 * band) ^ least(2 * band + 1).rotate_left(32)) as i64).collect();
        let host = url.and_then(Url::host_str).unwrap_or_default().trim_start_matches("www.").to_owned();
        Some(Self { shingles, frame, host, bands })
    }

    pub(super) fn is_repost_of(&self, other: &Self) -> bool {
        // Pages of one template may share a long description and still differ in what matters, as products do.
        let may_share_site = self.host == other.host || self.host.is_empty() || other.host.is_empty();
        if may_share_site && self.frame.is_like(&other.frame) {
            return false;
        }
        let (a, b) = (self.shingles.len() as f32, other.shingles.len() as f32);
        shared(&self.shingles, &other.shingles) >= (MIN_SHARE_OF_SHORTER * a.min(b)).max(MIN_SHARE_OF_LONGER * a.max(b))
    }
}
