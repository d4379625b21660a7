//! What the pages of one design have in common: the pairs of parent and child in their markup.

use std::collections::BTreeMap;

use html5ever::local_name;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::page::content::{Content, Kind, NodeId, SCRIPT, label_hash};

/// What a pair counts that leads only to the site's frame, beside one that leads to data.
const FRAME_WEIGHT: f32 = 0.15;
/// What a page pays for a pair that the design does not have.
pub(super) const SURPLUS_WEIGHT: f32 = 0.3;
const MIN_SHARE: f32 = 0.04;
/// A page this close has the design, however alike the pages that it was learnt from.
const CLOSE_ENOUGH: f32 = 0.6;

/// Each pair is spelt `parent > child`, with the share of the pages that have it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Signature {
    pub least_fit: f32,
    data: BTreeMap<String, f32>,
    frame: BTreeMap<String, f32>,
}

/// A page's pairs, with their spellings and a hash of what each shows. It is all that a signature is learnt from.
#[derive(Default)]
pub(crate) struct Outline {
    pub pairs: Vec<u64>,
    shown: Vec<(String, u64)>,
}

fn pair_hash(parent: u64, child: u64) -> u64 {
    parent.rotate_left(21) ^ child
}

/// Visits every element with the hash of its pair and the label of its parent.
fn visit_pairs(content: &Content, mut visit: impl FnMut(u64, &str, NodeId)) {
    visit(pair_hash(label_hash(""), content[content.root].label_hash), "", content.root);
    let mut stack = Vec::with_capacity(128);
    stack.push((content.root, 0));
    while let Some((node, data_depth)) = stack.pop() {
        // The body's first class often names the page itself, so as a parent it is only `body`.
        let (label, hash) = match content[node].tag {
            local_name!("body") => ("body", label_hash("body")),
            _ => (content.shared_label(node), content[node].label_hash),
        };
        for &child in
            content[node].children.iter().filter(|&&child| !matches!(content[child].kind, Kind::Text | Kind::Gap))
        {
            visit(pair_hash(hash, content[child].label_hash), label, child);
            let data_depth = data_depth + usize::from(content[child].kind == Kind::Data);
            // Deep in a script's data, keys are often ids.
            if content.is_response || (data_depth < 3 && !(data_depth == 2 && content.label(node) == SCRIPT)) {
                stack.push((child, data_depth));
            }
        }
    }
}

/// Each once.
pub(crate) fn pairs_of(content: &Content) -> Vec<u64> {
    let (mut pairs, mut seen) = (Vec::with_capacity(400), FxHashSet::with_capacity_and_hasher(400, Default::default()));
    visit_pairs(content, |pair, _, _| pairs.extend(seen.insert(pair).then_some(pair)));
    pairs
}

impl Outline {
    pub fn of(content: &Content) -> Self {
        let (mut outline, mut places) = (Self::default(), FxHashMap::default());
        visit_pairs(content, |pair, parent, node| {
            let place = *places.entry(pair).or_insert_with(|| {
                outline.pairs.push(pair);
                outline.shown.push(([parent, content.shared_label(node)].join(" > "), 0));
                outline.pairs.len() - 1
            });
            let (text, hash) = (content.text(node).as_bytes(), &mut outline.shown[place].1);
            *hash = xxh3_64_with_seed(&text[..text.len().min(256)], *hash ^ text.len() as u64);
        });
        outline
    }
}

impl Signature {
    pub fn learn(pages: &[&Outline]) -> Self {
        let mut seen: FxHashMap<&str, (usize, FxHashSet<u64>)> = FxHashMap::default();
        for (pair, text) in pages.iter().flat_map(|page| &page.shown) {
            let (count, texts) = seen.entry(pair).or_default();
            *count += 1;
            texts.insert(*text);
        }
        let mut signature = Self::default();
        for (pair, (count, texts)) in seen {
            let share = (100.0 * count as f32 / pages.len() as f32).round() / 100.0;
            let varies = count == 1 || texts.len() > 1 + count / 10;
            if share >= MIN_SHARE {
                (if varies { &mut signature.data } else { &mut signature.frame }).insert(pair.to_owned(), share);
            }
        }
        let compiled = Compiled::new(&signature);
        let worst = pages.iter().map(|page| compiled.fit(&page.pairs)).fold(1.0, f32::min);
        signature.least_fit = (90.0 * worst).floor().min(100.0 * CLOSE_ENOUGH).round() / 100.0;
        signature
    }
}

/// How much it says that a page differs from this share of the others. Optional parts come in
/// blocks of many pairs, so only what nearly all pages agree on may count.
fn expectation(share: f32) -> f32 {
    share.powi(6)
}

#[derive(Clone, Debug)]
pub(super) struct Compiled {
    /// The share and weight of each pair.
    pub pairs: FxHashMap<u64, (f32, f32)>,
    total: f32,
}

impl Compiled {
    pub fn new(signature: &Signature) -> Self {
        let (mut pairs, mut total) = (FxHashMap::default(), 0.0);
        for (shares, weight) in [(&signature.data, 1.0), (&signature.frame, FRAME_WEIGHT)] {
            for (pair, &share) in shares {
                let (parent, child) = pair.split_once(" > ").unwrap_or(("", pair));
                pairs.insert(pair_hash(label_hash(parent), label_hash(child)), (share, weight));
                total += expectation(share) * weight;
            }
        }
        Self { pairs, total }
    }

    /// From 0 to 1: a weighted Jaccard index.
    pub fn fit(&self, page: &[u64]) -> f32 {
        let (mut shared, mut missing, mut surplus) = (0.0, self.total, 0.0);
        for pair in page {
            let (share, weight) = self.pairs.get(pair).copied().unwrap_or_default();
            shared += share * weight;
            missing -= expectation(share) * weight;
            surplus += expectation(1.0 - share) * SURPLUS_WEIGHT;
        }
        shared / (shared + missing + surplus).max(f32::EPSILON)
    }
}
