//! Proposes templates: groups of pages whose weighted trees are close in edit distance.

mod indexes;
mod responses;
mod variants;

use petgraph::unionfind::UnionFind;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::distance::{Tree, is_within};
use crate::page::ccm::{Folded, Weights};
pub(super) use responses::{Shape, cluster_responses};

/// Two pages are neighbours if this share of their weight must change to make one the other.
const THRESHOLD: f64 = 0.15;

/// The connected components of the neighbour graph, as indices into `pages`, largest first.
pub(crate) fn cluster(pages: &[&Folded], weights: &Weights) -> Vec<Vec<usize>> {
    let (mut shapes, mut known) = (Vec::new(), FxHashMap::default());
    let shape_of = |tree: Tree| {
        *known.entry(tree).or_insert_with_key(|tree| {
            shapes.push(tree.clone());
            shapes.len() - 1
        })
    };
    let trees: Vec<Tree> = pages.par_iter().map(|page| page.weighted(&weights.of(page))).collect();
    let page_shapes: Vec<usize> = trees.into_iter().map(shape_of).collect();
    let mut sets = components(&shapes);
    variants::attach(&shapes, &page_shapes, pages, &mut sets);
    let components = sets.into_labeling();
    let mut clusters = vec![Vec::new(); shapes.len()];
    page_shapes.iter().enumerate().for_each(|(page, &shape)| clusters[components[shape]].push(page));
    clusters.retain(|cluster| !cluster.is_empty());
    let mut clusters: Vec<_> =
        clusters.into_par_iter().flat_map_iter(|cluster| indexes::split(cluster, pages, weights)).collect();
    clusters.sort_by_key(|cluster| (std::cmp::Reverse(cluster.len()), cluster[0]));
    clusters
}

fn are_neighbours(a: &Tree, b: &Tree) -> bool {
    let limit = THRESHOLD * (a.weight() + b.weight()) as f64;
    // Folded trees are far below the kernel's memory limit.
    is_within(a, b, limit as u64).unwrap_or(false)
}

/// One neighbour in a component is enough, so most near pairs are never compared.
fn components(trees: &[Tree]) -> UnionFind<usize> {
    let mut sets = UnionFind::new(trees.len());
    let mut groups: Vec<Vec<usize>> = Vec::new();
    for (new, tree) in trees.iter().enumerate() {
        let (near, far): (Vec<_>, Vec<_>) =
            groups.into_par_iter().partition(|group| group.iter().any(|&old| are_neighbours(tree, &trees[old])));
        for group in &near {
            sets.union(new, group[0]);
        }
        groups = far;
        groups.push(near.into_iter().flatten().chain([new]).collect());
    }
    sets
}

#[cfg(test)]
mod tests;
