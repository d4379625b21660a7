//! Control-code (CCM) trees: a page's scripts and DOM, folded so that only its template is left,
//! and weighted so that what every page shows says little.

mod fold;
mod weights;

use std::fmt;

use xxhash_rust::xxh3::xxh3_64;

use crate::distance::{Tree, TreeBuilder};
pub(super) use fold::fold;
pub(crate) use weights::Weights;

/// A page with all siblings of one label merged, in preorder.
#[derive(Debug)]
pub(crate) struct Folded {
    pub nodes: Vec<FoldedNode>,
    /// Equal for pages that show the same text.
    pub fingerprint: u64,
    /// Equal for pages of one site that declare the same type of thing.
    pub subject: Option<String>,
    pub host: Option<String>,
}

#[derive(Debug)]
pub(crate) struct FoldedNode {
    pub label: String,
    /// The root is its own parent.
    pub parent: usize,
    pub depth: usize,
    /// Hash of the labels from the root to here.
    pub path: u64,
    /// How many elements were merged into it.
    pub count: usize,
    /// Hashes of the first texts that the merged elements show themselves.
    texts: Vec<u64>,
    /// For a part of a script, its rank there from 1, breadth first. Otherwise 0.
    script_rank: usize,
}

impl Folded {
    /// The body's label. Many sites name the template in its first class.
    pub fn body(&self) -> &str {
        self.nodes.iter().find(|node| node.depth == 1 && node.label.starts_with("body")).map_or("", |node| &node.label)
    }

    /// The tree for the distance kernel. A node of weight 0 is left out.
    pub fn weighted(&self, weights: &[u8]) -> Tree {
        let mut builder = TreeBuilder::new();
        let mut open = 0;
        for (node, &weight) in self.nodes.iter().zip(weights).filter(|(_, weight)| **weight > 0) {
            (node.depth..open).for_each(|_| {
                builder.close();
            });
            builder.open(xxh3_64(node.label.as_bytes()) as u32, weight);
            open = node.depth + 1;
        }
        (0..open).for_each(|_| {
            builder.close();
        });
        builder.finish().expect("the root has weight, and so has the parent of each node that has")
    }
}

/// The weighted tree of one page. It displays as an outline, one node a line, after its weight.
#[derive(Debug)]
pub struct PageTree {
    page: String,
    folded: Folded,
    weights: Vec<u8>,
}

impl PageTree {
    pub(crate) fn new(page: String, folded: Folded, weights: &Weights) -> Self {
        Self { page, weights: weights.of(&folded), folded }
    }

    /// The page's path below its input folder.
    pub fn page(&self) -> &str {
        &self.page
    }

    /// The tree, for the functions of [`crate::distance`].
    pub fn to_tree(&self) -> Tree {
        self.folded.weighted(&self.weights)
    }
}

impl fmt::Display for PageTree {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (node, weight) in self.folded.nodes.iter().zip(&self.weights) {
            writeln!(out, "{weight:3} {:indent$}{}", "", node.label.escape_debug(), indent = 2 * node.depth)?;
        }
        Ok(())
    }
}
