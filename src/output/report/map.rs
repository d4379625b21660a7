//! The distances from which the report draws its map of the clusters.

use rayon::prelude::*;

use super::Specimen;
use crate::distance::{Tree, top_down_distance};
use crate::options::Options;
use crate::page::ccm::Weights;

const MAPPED_PAGES: usize = 60;
/// The pairs of nodes in all pairs of trees. It keeps the map a small part of any job.
const MAX_NODE_PAIRS: usize = 60_000_000;

/// For each of the first specimens, its distance to each earlier one, in hundredths of their weight.
pub(super) fn distances(specimens: &[Specimen], options: &Options) -> Vec<Vec<u64>> {
    let weights = Weights::new(options, specimens.iter().map(|specimen| &specimen.folded));
    let mut nodes = 0;
    let is_affordable = |specimen: &&Specimen| {
        nodes += specimen.folded.nodes.len();
        nodes * nodes / 2 <= MAX_NODE_PAIRS
    };
    let mapped = specimens.iter().take(MAPPED_PAGES).take_while(is_affordable);
    let trees: Vec<Tree> = mapped.map(|specimen| specimen.folded.weighted(&weights.of(&specimen.folded))).collect();
    let share =
        |a: &Tree, b: &Tree| top_down_distance(a, b).map_or(100, |cost| 100 * cost / (a.weight() + b.weight()).max(1));
    trees.par_iter().enumerate().map(|(index, a)| trees[..index].iter().map(|b| share(a, b)).collect()).collect()
}
