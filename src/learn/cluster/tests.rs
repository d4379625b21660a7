//! Holds the components, which skip most comparisons, to linfa's DBSCAN over the full distances.

use linfa::traits::Transformer;
use linfa_clustering::Dbscan;
use linfa_nn::LinearSearch;
use linfa_nn::distance::Distance;
use ndarray::{Array2, ArrayView, Dimension};

use super::{THRESHOLD, components};
use crate::distance::{Tree, matrix};

/// A point is the index of a tree. Only a linear search can work with that.
#[derive(Clone)]
struct Table(Array2<f64>);

impl Distance<f64> for Table {
    fn distance<D: Dimension>(&self, a: ArrayView<f64, D>, b: ArrayView<f64, D>) -> f64 {
        self.0[[a.sum() as usize, b.sum() as usize]]
    }
}

#[test]
fn components_are_the_clusters_of_dbscan() {
    let pages = crate::page_trees(&["datasets/seed-shop"], &crate::Options::default()).unwrap();
    let trees: Vec<Tree> = pages.iter().map(|page| page.as_ref().unwrap().to_tree()).collect();
    let (count, distances) = (trees.len(), matrix(&trees).unwrap());
    let share = |(a, b): (usize, usize)| distances[[a, b]] as f64 / (trees[a].weight() + trees[b].weight()) as f64;
    let table = Table(Array2::from_shape_fn((count, count), share));
    let points = Array2::from_shape_fn((count, 1), |(index, _)| index as f64);
    let labels =
        Dbscan::params_with(2, table, LinearSearch::new()).tolerance(THRESHOLD + 1e-9).transform(&points).unwrap();

    let sets = components(&trees);
    assert!(labels.iter().flatten().any(|&label| label >= 2), "the sample has three templates");
    for (a, b) in (0..count).flat_map(|a| (0..a).map(move |b| (a, b))) {
        assert_eq!(sets.equiv(a, b), labels[a].is_some() && labels[a] == labels[b], "pages {a} and {b}");
    }
}
