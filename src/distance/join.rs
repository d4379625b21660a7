//! Distances among many trees, on all threads of the current rayon pool.
//!
//! Equal trees are compared once. Two trees are at least as far apart as their weights, so in order of weight each
//! tree meets only a window of the others.

use ndarray::Array2;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{Error, Options, Tree};

/// Two trees of a [`join`](super::join()), by their places in its input.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub struct Match {
    /// The earlier tree.
    pub first: usize,
    /// The later tree.
    pub second: usize,
    /// Their distance.
    pub distance: u64,
}

/// The places of each distinct tree, lightest tree first.
fn copies(trees: &[Tree]) -> Vec<Vec<usize>> {
    let mut by_nodes = FxHashMap::<_, Vec<usize>>::default();
    for (place, tree) in trees.iter().enumerate() {
        by_nodes.entry(&tree.nodes).or_default().push(place);
    }
    let mut copies: Vec<_> = by_nodes.into_values().collect();
    copies.sort_unstable_by_key(|places| (trees[places[0]].weight(), places[0]));
    copies
}

/// For each distinct tree, the heavier distinct trees within `limit` of it, with their distances.
fn neighbours(
    options: &Options,
    trees: &[Tree],
    copies: &[Vec<usize>],
    limit: u64,
) -> Result<Vec<Vec<(usize, u64)>>, Error> {
    let tree = |group: usize| &trees[copies[group][0]];
    let of_one = |lighter: usize| {
        let window =
            (lighter + 1..copies.len()).take_while(|&heavier| tree(heavier).weight() - tree(lighter).weight() <= limit);
        let mut found = Vec::new();
        for heavier in window {
            let distance = options.bounded_distance(tree(lighter), tree(heavier), limit);
            let distance = distance.map_err(|error| error.between(copies[lighter][0], copies[heavier][0]))?;
            found.extend(distance.map(|distance| (heavier, distance)));
        }
        Ok(found)
    };
    (0..copies.len()).into_par_iter().with_max_len(1).map(of_one).collect()
}

fn for_each_match(options: &Options, trees: &[Tree], limit: u64, mut visit: impl FnMut(Match)) -> Result<(), Error> {
    let copies = copies(trees);
    let mut visit = |i: usize, j: usize, distance| visit(Match { first: i.min(j), second: i.max(j), distance });
    for (places, neighbours) in copies.iter().zip(neighbours(options, trees, &copies, limit)?) {
        for (at, &i) in places.iter().enumerate() {
            places[..at].iter().for_each(|&j| visit(i, j, 0));
            for &(other, distance) in &neighbours {
                copies[other].iter().for_each(|&j| visit(i, j, distance));
            }
        }
    }
    Ok(())
}

pub(super) fn join(options: &Options, trees: &[Tree], limit: u64) -> Result<Vec<Match>, Error> {
    let mut matches = Vec::new();
    for_each_match(options, trees, limit, |found| matches.push(found))?;
    matches.sort_unstable();
    Ok(matches)
}

pub(super) fn matrix(options: &Options, trees: &[Tree]) -> Result<Array2<u64>, Error> {
    let mut matrix = Array2::zeros((trees.len(), trees.len()));
    for_each_match(options, trees, u64::MAX, |Match { first, second, distance }| {
        matrix[(first, second)] = distance;
        matrix[(second, first)] = distance;
    })?;
    Ok(matrix)
}
