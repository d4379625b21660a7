//! Zipf's law, twice: what many pages show says little, and so does the n-th part of a long script.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Folded;
use crate::options::Options;

/// The weight of a node whose text no other page shows.
const FULL_WEIGHT: u8 = 16;

/// How much each path of labels says, measured on a sample of pages.
#[derive(Debug)]
pub(crate) struct Weights {
    /// `None` weighs every node alike.
    by_path: Option<FxHashMap<u64, f32>>,
}

impl Weights {
    /// A text counts 1 / the number of pages that show it. A path gets the mean over its pages,
    /// so that equal structure has equal weight wherever it stands.
    pub fn new<'a>(options: &Options, pages: impl Iterator<Item = &'a Folded>) -> Self {
        if !options.zipf_weights {
            return Self { by_path: None };
        }
        let mut seen = FxHashSet::default();
        let distinct: Vec<&Folded> = pages.filter(|page| seen.insert(page.fingerprint)).collect();

        let mut pages_showing: FxHashMap<u64, f32> = FxHashMap::default();
        for page in &distinct {
            let texts: FxHashSet<u64> = page.nodes.iter().flat_map(|node| node.texts.iter().copied()).collect();
            texts.into_iter().for_each(|text| *pages_showing.entry(text).or_default() += 1.0);
        }
        let mut sums: FxHashMap<u64, (f32, f32)> = FxHashMap::default();
        for node in distinct.iter().flat_map(|page| &page.nodes) {
            if let Some(rarest) = node.texts.iter().map(|text| pages_showing[text]).reduce(f32::min) {
                let (sum, count) = sums.entry(node.path).or_default();
                *sum += 1.0 / rarest;
                *count += 1.0;
            }
        }
        Self { by_path: Some(sums.into_iter().map(|(path, (sum, count))| (path, sum / count)).collect()) }
    }

    /// The weight of each node of `page`. Below a node of weight 0, all have weight 0.
    pub fn of(&self, page: &Folded) -> Vec<u8> {
        let Some(by_path) = &self.by_path else { return vec![1; page.nodes.len()] };
        let mut shares = vec![0.0; page.nodes.len()];
        for (index, node) in page.nodes.iter().enumerate() {
            shares[index] = match node.script_rank {
                0 | 1 => by_path.get(&node.path).copied().unwrap_or(0.0),
                rank => shares[node.parent] * page.nodes[node.parent].script_rank as f32 / rank as f32,
            };
        }
        let own = shares.clone();
        // A wrapper is on the way to data, but says something only where that way forks.
        let mut second_best = vec![0.0f32; page.nodes.len()];
        for (index, node) in page.nodes.iter().enumerate().skip(1).rev() {
            second_best[node.parent] = second_best[node.parent].max(shares[index].min(shares[node.parent]));
            shares[node.parent] = shares[node.parent].max(shares[index]);
        }
        let weight = |index: usize| {
            let is_bare = !page.nodes[index].label.contains(['.', '#']);
            let share = own[index].max(second_best[index]).max(shares[index] * if is_bare { 0.25 } else { 0.5 });
            let counts = shares[index] * f32::from(FULL_WEIGHT) >= 0.5;
            ((share * f32::from(FULL_WEIGHT)).round() as u8)
                .clamp(u8::from(counts), if counts { FULL_WEIGHT } else { 0 })
        };
        let mut weights: Vec<u8> = (0..page.nodes.len()).map(weight).collect();
        weights[0] = weights[0].max(1);
        weights
    }
}
