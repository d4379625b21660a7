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

impl Options {
    /// See [`join`](super::join()).
    pub fn join(&self, trees: &[Tree], limit: u64) -> Result<Vec<Match>, Error> {
        let mut matches = Vec::new();
        self.for_each_match(trees, limit, |found| matches.push(found))?;
        matches.sort_unstable();
        Ok(matches)
    }

    /// See [`matrix`](super::matrix).
    pub fn matrix(&self, trees: &[Tree]) -> Result<Array2<u64>, Error> {
        let mut matrix = Array2::zeros((trees.len(), trees.len()));
        self.for_each_match(trees, u64::MAX, |Match { first, second, distance }| {
            matrix[(first, second)] = distance;
            matrix[(second, first)] = distance;
        })?;
        Ok(matrix)
    }

    fn for_each_match(&self, trees: &[Tree], limit: u64, mut visit: impl FnMut(Match)) -> Result<(), Error> {
        let copies = copies(trees);
        let tree = |group: usize| &trees[copies[group][0]];
        // The heavier distinct trees within `limit` of one, with their distances.
        let neighbours_of = |lighter: usize| {
            let is_near = |&heavier: &usize| tree(heavier).weight() - tree(lighter).weight() <= limit;
            let mut found = Vec::new();
            for heavier in (lighter + 1..copies.len()).take_while(is_near) {
                let distance = self.bounded_distance(tree(lighter), tree(heavier), limit);
                let distance = distance.map_err(|error| error.between(copies[lighter][0], copies[heavier][0]))?;
                found.extend(distance.map(|distance| (heavier, distance)));
            }
            Ok(found)
        };
        let neighbours = (0..copies.len()).into_par_iter().with_max_len(1).map(neighbours_of);
        let mut visit = |i: usize, j: usize, distance| visit(Match { first: i.min(j), second: i.max(j), distance });
        for (places, neighbours) in copies.iter().zip(neighbours.collect::<Result<Vec<_>, Error>>()?) {
            for (at, &i) in places.iter().enumerate() {
                places[..at].iter().for_each(|&j| visit(i, j, 0));
                for &(other, distance) in &neighbours {
                    copies[other].iter().for_each(|&j| visit(i, j, distance));
                }
            }
        }
        Ok(())
    }
}
