//! Parts the index pages of a blog from its posts.
//!
//! An index repeats the block that a post shows once, so their folded trees are nearly the same. So
//! are those of a long thread and a thread of one post, which belong together. The difference is
//! that a post's block has a part of its own, such as its heading, which no block of an index has.

use rustc_hash::FxHashMap;

use crate::learn::stats::commonest;
use crate::page::ccm::{Folded, Weights};

/// The share of a page's weight that the repeated block must have.
const MAIN_SHARE: f32 = 0.5;
/// A part this heavy shows data, and not the template's words.
const TELLING_WEIGHT: u8 = 2;
const MIN_PAGES: usize = 3;

/// The cluster as it is, or its posts and its indexes.
pub(super) fn split(cluster: Vec<usize>, pages: &[&Folded], weights: &Weights) -> Vec<Vec<usize>> {
    let blocks: Vec<Option<u64>> = cluster.iter().map(|&page| repeated_block(pages[page], weights)).collect();
    let Some((block, MIN_PAGES.., _)) = commonest(blocks.iter().flatten().copied()) else { return vec![cluster] };

    // For each part of the block, how many pages have it with the block once, and with it repeated.
    let (mut parts, mut singles) = (FxHashMap::<u64, [usize; 2]>::default(), 0);
    for (&page, repeated) in cluster.iter().zip(&blocks) {
        let nodes = &pages[page].nodes;
        let Some(start) = nodes.iter().position(|node| node.path == block) else { continue };
        let (weights, is_repeated) = (weights.of(pages[page]), *repeated == Some(block));
        singles += usize::from(!is_repeated);
        let inside = (start + 1..nodes.len()).take_while(|&node| nodes[node].depth > nodes[start].depth);
        for node in inside.filter(|&node| is_repeated || weights[node] >= TELLING_WEIGHT) {
            parts.entry(nodes[node].path).or_default()[usize::from(is_repeated)] += 1;
        }
    }
    let own = parts
        .into_iter()
        .filter(|(_, [single, repeated])| *repeated == 0 && *single >= MIN_PAGES && single * 10 >= singles * 8);
    let Some((mark, _)) = own.max_by_key(|(path, [single, _])| (*single, *path)) else { return vec![cluster] };
    let (posts, indexes) =
        cluster.into_iter().partition(|&page| pages[page].nodes.iter().any(|node| node.path == mark));
    vec![posts, indexes]
}

/// The path of the outermost element that repeats, and holds most of the page's weight.
fn repeated_block(page: &Folded, weights: &Weights) -> Option<u64> {
    let mut sums: Vec<f32> = weights.of(page).into_iter().map(f32::from).collect();
    (1..sums.len()).rev().for_each(|node| sums[page.nodes[node].parent] += sums[node]);
    let repeats = |&node: &usize| page.nodes[node].count >= 2 * page.nodes[page.nodes[node].parent].count.max(1);
    (1..sums.len()).filter(repeats).find(|&node| sums[node] >= MAIN_SHARE * sums[0]).map(|node| page.nodes[node].path)
}
