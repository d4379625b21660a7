//! What reposts are recognised by: the runs of words in the main text, and the frame around it.
#![cfg_attr(not(feature = "sqlite"), allow(dead_code, reason = "only the index compares sketches"))]

use url::Url;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::page::dom::{Dom, Element};
use crate::text::topic::terms::terms;

const SHINGLE_TERMS: usize = 4;
/// A shorter text is a notice or a caption, which unrelated pages share.
const MIN_SHINGLES: usize = 24;
/// A repost may add or cut, so most of the shorter text is in the longer, and a fair part of the longer in the shorter.
const MIN_SHARE_OF_SHORTER: f32 = 0.6;
const MIN_SHARE_OF_LONGER: f32 = 0.25;
/// What is shared may lie outside one main text, but not all of it: that is a teaser in a side bar.
const MIN_SHARE_IN_MAIN: f32 = 0.4;
/// Within a site, an index that shows a few posts in full must not pass for one of them.
const MIN_SHARE_ON_ONE_SITE: f32 = 0.7;
/// Frames that share this much of their structure are one template, or at least one site.
const SAME_TEMPLATE: f32 = 0.5;
const SAME_SITE: f32 = 0.2;
/// Texts that share a fifth of their shingles have one of this many minima in common 999 times in 1000.
const MINIMA: u64 = 32;

/// Sorted, distinct hashes.
type Set = Vec<u32>;

fn set(hashes: impl Iterator<Item = u64>) -> Set {
    let mut set: Set = hashes.map(|hash| hash as u32).collect();
    set.sort_unstable();
    set.dedup();
    set
}

fn shingles(text: &str) -> Set {
    let mut hashes = Vec::new();
    terms(text, |term| hashes.push(xxh3_64(term.as_bytes()).to_le_bytes()));
    set(hashes.windows(SHINGLE_TERMS).map(|run| xxh3_64(run.as_flattened())))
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
        let label = |element: Element<'_>| {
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

    fn likeness(&self, other: &Self) -> f32 {
        if self.0 == other.0 { 1.0 } else { shared(&self.0, &other.0) / self.0.len().max(other.0.len()) as f32 }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Sketch {
    pub(super) main: Set,
    /// The shingles of the page outside its main text, whose bounds are only a guess.
    pub(super) rest: Set,
    pub(super) frame: Frame,
    /// Empty if it is not known.
    pub(super) host: String,
    /// MinHash: texts that are alike probably share one.
    pub(super) minima: Vec<i64>,
}

impl Sketch {
    /// None if the main `text` is too short to tell. `whole` is all that the page shows.
    pub fn new(text: &str, whole: &str, frame: &Frame, url: Option<&Url>) -> Option<Self> {
        let main = Some(shingles(text)).filter(|main| main.len() >= MIN_SHINGLES)?;
        let rest = shingles(whole).into_iter().filter(|hash| main.binary_search(hash).is_err()).collect();
        let least = |seed| main.iter().map(|hash| xxh3_64_with_seed(&hash.to_le_bytes(), seed)).min().unwrap_or(0);
        let minima = (0..MINIMA).map(|seed| least(seed) as i64).collect();
        let host = url.and_then(Url::host_str).unwrap_or_default().trim_start_matches("www.").to_owned();
        Some(Self { main, rest, frame: frame.clone(), host, minima })
    }

    pub(super) fn is_repost_of(&self, other: &Self) -> bool {
        let is_one_host = (!self.host.is_empty() && !other.host.is_empty()).then(|| self.host == other.host);
        let frames = self.frame.likeness(&other.frame);
        // Pages of one template may share a long description and still differ in what matters, as products do.
        if is_one_host != Some(false) && frames >= SAME_TEMPLATE {
            return false;
        }
        let of_longer =
            if is_one_host.unwrap_or(frames >= SAME_SITE) { MIN_SHARE_ON_ONE_SITE } else { MIN_SHARE_OF_LONGER };
        let (a, b) = (self.main.len() as f32, other.main.len() as f32);
        let in_main = shared(&self.main, &other.main);
        let in_page = in_main + shared(&self.main, &other.rest).max(shared(&other.main, &self.rest));
        in_main >= MIN_SHARE_IN_MAIN * a.min(b)
            && in_page >= (MIN_SHARE_OF_SHORTER * a.min(b)).max(of_longer * a.max(b))
    }
}
