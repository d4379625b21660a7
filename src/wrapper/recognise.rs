//! Tells which design a page has, by the pairs of parent and child that its markup shows.
//!
//! Clustering compares pages with one another, which suits a sample. This compares a page with
//! the designs through an index, so its cost does not grow with the number of pages or templates.

use std::collections::BTreeMap;

use html5ever::local_name;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::Template;
use crate::page::content::{Content, Kind, NodeId, SCRIPT, label_hash};

/// What a pair counts that leads only to the site's frame, beside one that leads to data.
const FRAME_WEIGHT: f32 = 0.15;
/// What a page pays for a pair that the design does not have.
const SURPLUS_WEIGHT: f32 = 0.3;
const MIN_SHARE: f32 = 0.04;
/// A page this close has the design, however alike the pages that it was learnt from.
const CLOSE_ENOUGH: f32 = 0.6;
/// A pair that this many designs have is too common to nominate them.
const MAX_NOMINEES: usize = 64;

/// Each pair is spelt `parent > child`, with the share of the pages that have it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Signature {
    pub least_fit: f32,
    data: BTreeMap<String, f32>,
    frame: BTreeMap<String, f32>,
}

fn pair_hash(parent: u64, child: u64) -> u64 {
    parent.rotate_left(21) ^ child
}

/// The body's first class often names the page itself, so as a parent it is only `body`.
fn is_body(content: &Content, node: NodeId) -> bool {
    content[node].tag == local_name!("body")
}

/// Visits every element below the root with its parent.
fn visit_pairs(content: &Content, mut visit: impl FnMut(NodeId, NodeId)) {
    let mut stack = Vec::with_capacity(128);
    stack.push((content.root, 0));
    while let Some((node, data_depth)) = stack.pop() {
        for &child in
            content[node].children.iter().filter(|&&child| !matches!(content[child].kind, Kind::Text | Kind::Gap))
        {
            visit(node, child);
            let data_depth = data_depth + usize::from(content[child].kind == Kind::Data);
            // Deep in a script's data, keys are often ids.
            if data_depth < 3 && !(data_depth == 2 && content.label(node) == SCRIPT) {
                stack.push((child, data_depth));
            }
        }
    }
}

/// Each once.
fn pairs_of(content: &Content) -> Vec<u64> {
    let mut pairs = vec![pair_hash(label_hash(""), content[content.root].label_hash)];
    let (mut seen, body) = (FxHashSet::with_capacity_and_hasher(400, Default::default()), label_hash("body"));
    visit_pairs(content, |parent, child| {
        let parent = if is_body(content, parent) { body } else { content[parent].label_hash };
        let pair = pair_hash(parent, content[child].label_hash);
        if seen.insert(pair) {
            pairs.push(pair);
        }
    });
    pairs
}

impl Signature {
    pub fn learn(pages: &[Content]) -> Self {
        #[derive(Default)]
        struct Seen {
            pages: usize,
            texts: FxHashSet<u64>,
        }
        let mut seen: FxHashMap<(&str, &str), Seen> = FxHashMap::default();
        for content in pages {
            let mut shown: FxHashMap<(&str, &str), u64> = FxHashMap::default();
            let mut show = |parent, node| {
                let (text, hash) =
                    (content.text(node).as_bytes(), shown.entry((parent, content.label(node))).or_default());
                *hash = xxh3_64_with_seed(&text[..text.len().min(256)], *hash ^ text.len() as u64);
            };
            show("", content.root);
            visit_pairs(content, |parent, node| {
                show(if is_body(content, parent) { "body" } else { content.label(parent) }, node);
            });
            for (pair, text) in shown {
                let seen = seen.entry(pair).or_default();
                seen.pages += 1;
                seen.texts.insert(text);
            }
        }
        let mut signature = Self::default();
        for ((parent, child), seen) in seen {
            let share = (100.0 * seen.pages as f32 / pages.len() as f32).round() / 100.0;
            let varies = seen.pages == 1 || seen.texts.len() > 1 + seen.pages / 10;
            if share >= MIN_SHARE {
                (if varies { &mut signature.data } else { &mut signature.frame })
                    .insert(format!("{parent} > {child}"), share);
            }
        }
        let compiled = Compiled::new(&signature);
        let worst = pages.iter().map(|page| compiled.fit(&pairs_of(page))).fold(1.0, f32::min);
        signature.least_fit = (90.0 * worst).floor().min(100.0 * CLOSE_ENOUGH).round() / 100.0;
        signature
    }
}

/// How much it says that a page differs from this share of the others. Optional parts come in
/// blocks of many pairs, so only what nearly all pages agree on may count.
fn expectation(share: f32) -> f32 {
    share.powi(6)
}

struct Compiled {
    /// The share and weight of each pair.
    pairs: FxHashMap<u64, (f32, f32)>,
    total: f32,
}

impl Compiled {
    fn new(signature: &Signature) -> Self {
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
    fn fit(&self, page: &[u64]) -> f32 {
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

struct Entry {
    template: usize,
    design: usize,
    round: usize,
    least_fit: f32,
    compiled: Compiled,
}

#[derive(Default)]
pub(crate) struct Recogniser {
    entries: Vec<Entry>,
    by_pair: FxHashMap<u64, Vec<usize>>,
}

impl Recogniser {
    /// Takes in the designs that it does not know yet.
    pub fn update(&mut self, templates: &[Template]) {
        let known: FxHashSet<_> = self.entries.iter().map(|entry| (entry.template, entry.design)).collect();
        for (template, designs) in templates.iter().map(|template| &template.designs).enumerate() {
            for (design, new) in designs.iter().enumerate().filter(|(design, _)| !known.contains(&(template, *design)))
            {
                let compiled = Compiled::new(&new.signature);
                compiled.pairs.keys().for_each(|&pair| self.by_pair.entry(pair).or_default().push(self.entries.len()));
                self.entries.push(Entry {
                    template,
                    design,
                    round: new.round,
                    least_fit: new.signature.least_fit,
                    compiled,
                });
            }
        }
    }

    /// The template and design of a page.
    pub fn recognise(&self, content: &Content) -> Option<(usize, usize)> {
        self.candidates(content).first().copied()
    }

    /// The likeliest template and design, and then those that only a look at the page's values can rule out.
    pub fn candidates(&self, content: &Content) -> Vec<(usize, usize)> {
        let pairs = pairs_of(content);
        let holders: Vec<&Vec<usize>> = pairs.iter().filter_map(|pair| self.by_pair.get(pair)).collect();
        let (mut telling, common): (Vec<&Vec<usize>>, Vec<_>) =
            holders.into_iter().partition(|holders| holders.len() <= MAX_NOMINEES);
        if telling.is_empty() {
            telling.extend(common.iter().copied().min_by_key(|holders| holders.len()));
        }
        let mut nominees: FxHashMap<usize, usize> = FxHashMap::default();
        telling.into_iter().flatten().for_each(|&entry| *nominees.entry(entry).or_insert(common.len()) += 1);
        // A design that lacks most of the page's pairs cannot fit, whatever they weigh.
        let may_fit = |&(entry, shared): &(usize, usize)| {
            let surplus = SURPLUS_WEIGHT * pairs.len().saturating_sub(shared) as f32;
            shared as f32 >= self.entries[entry].least_fit * (shared as f32 + surplus) - 0.5
        };
        let mut nominees: Vec<usize> = nominees.into_iter().filter(may_fit).map(|(entry, _)| entry).collect();
        nominees.sort_unstable();
        let fits =
            nominees.into_iter().map(|entry| &self.entries[entry]).map(|entry| (entry, entry.compiled.fit(&pairs)));
        let mut accepted: Vec<(&Entry, f32)> = fits.filter(|(entry, fit)| *fit >= entry.least_fit).collect();
        accepted.sort_by(|(a, fit_a), (b, fit_b)| a.round.cmp(&b.round).then(fit_b.total_cmp(fit_a)));
        let Some(&(best, best_fit)) = accepted.first() else { return Vec::new() };
        accepted.retain(|(entry, fit)| entry.template == best.template || (entry.design > 0 && *fit > best_fit));
        accepted.into_iter().map(|(entry, _)| (entry.template, entry.design)).collect()
    }
}
