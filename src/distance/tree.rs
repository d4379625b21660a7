//! Ordered trees with a label and a weight on each node, stored flat in preorder.

use std::hash::{Hash, Hasher};
use std::ops::Range;
use std::sync::OnceLock;

use super::Error;
use super::buffer::{Buffer, recycle};
use super::histogram::Histogram;

/// Keeps the sum of two trees' weights, and so every score, inside 32 bits.
pub(super) const MAX_NODES: usize = 4_000_000;
pub(super) const TOO_MANY_NODES: Error = Error::Malformed { cause: "it has more than 4,000,000 nodes" };

/// A subtree is the slice of `size` nodes that starts at its root.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Node {
    pub label: u32,
    pub size: u32,
    pub weight: u8,
}

recycle!(Node);

impl Node {
    /// What mapping two nodes saves over deleting one and inserting the other.
    ///
    /// Every kernel maximises the sum of these scores: distance = both total weights - the best sum.
    #[inline(always)]
    pub fn score(self, other: Node) -> u32 {
        u32::from(self.weight.min(other.weight)) << u32::from(self.label == other.label)
    }
}

/// The roots of the subtrees that fill `forest`, from left to right.
#[inline]
pub(super) fn siblings(nodes: &[Node], mut forest: Range<usize>) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let root = (!forest.is_empty()).then_some(forest.start)?;
        forest.start = end(nodes, root);
        Some(root)
    })
}

#[inline]
pub(super) fn children(nodes: &[Node], parent: usize) -> impl Iterator<Item = usize> {
    siblings(nodes, parent + 1..end(nodes, parent))
}

/// The first node after the subtree of `root`.
#[inline(always)]
pub(super) fn end(nodes: &[Node], root: usize) -> usize {
    root + nodes[root].size as usize
}

/// Each node's number of ancestors.
pub(super) fn depths(nodes: &[Node]) -> Buffer<u32> {
    // Until it is reached, an entry counts the subtrees that end there.
    let mut depths = Buffer::filled(0, nodes.len() + 1);
    let mut open = 0;
    for (index, node) in nodes.iter().enumerate() {
        open -= depths[index];
        depths[index] = open;
        depths[index + node.size as usize] += 1;
        open += 1;
    }
    depths.pop();
    depths
}

/// The tree with every list of children reversed. Mirroring two trees keeps their distance.
pub(super) fn mirrored(nodes: &[Node]) -> Vec<Node> {
    let mut mirrored = nodes.to_vec();
    for (index, &depth) in depths(nodes).iter().enumerate() {
        // A node now follows its ancestors and what was on its right.
        mirrored[depth as usize + nodes.len() - end(nodes, index)] = nodes[index];
    }
    mirrored
}

pub(super) fn total_weight(nodes: &[Node]) -> u32 {
    nodes.iter().map(|node| u32::from(node.weight)).sum()
}

/// An ordered tree whose nodes have a label and a weight. Nodes are numbered in preorder, from 0.
#[derive(Clone, Debug)]
pub struct Tree {
    pub(super) nodes: Vec<Node>,
    /// Made when first read, which the exact distance of small trees never does.
    histogram: OnceLock<Histogram>,
    weight: u64,
}

impl PartialEq for Tree {
    fn eq(&self, other: &Self) -> bool {
        self.nodes == other.nodes
    }
}

impl Eq for Tree {}

impl Hash for Tree {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.nodes.hash(state);
    }
}

impl Tree {
    pub(super) fn from_preorder(nodes: Vec<Node>) -> Result<Self, Error> {
        if nodes.len() > MAX_NODES {
            return Err(TOO_MANY_NODES);
        }
        let weight = total_weight(&nodes);
        Ok(Self::with_weight(nodes, weight))
    }

    /// For at most `MAX_NODES` nodes whose total weight is known.
    pub(super) fn with_weight(nodes: Vec<Node>, weight: u32) -> Self {
        Self { nodes, histogram: OnceLock::new(), weight: weight.into() }
    }

    pub(super) fn histogram(&self) -> &Histogram {
        self.histogram.get_or_init(|| Histogram::of(&self.nodes))
    }

    /// The number of nodes, which is at least 1.
    #[expect(clippy::len_without_is_empty, reason = "a tree always has a root")]
    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    /// The sum of the nodes' weights: the cost of deleting the whole tree.
    pub fn weight(&self) -> u64 {
        self.weight
    }
}

/// Builds a [`Tree`] in document order. Mistakes are reported by [`finish`](Self::finish).
#[derive(Clone, Debug, Default)]
pub struct TreeBuilder {
    nodes: Vec<Node>,
    open: Vec<usize>,
    fault: Option<&'static str>,
}

impl TreeBuilder {
    /// Starts with no nodes.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a node as the last child of the open node, and opens it. `weight` is at least 1.
    #[inline]
    pub fn open(&mut self, label: u32, weight: u8) {
        if weight == 0 {
            self.fault.get_or_insert("a node has weight 0");
        }
        if self.open.is_empty() && !self.nodes.is_empty() {
            self.fault.get_or_insert("it has a second root");
        }
        self.open.push(self.nodes.len());
        self.nodes.push(Node { label, size: 1, weight });
    }

    /// Closes the open node.
    #[inline]
    pub fn close(&mut self) {
        match self.open.pop() {
            Some(node) => self.nodes[node].size = (self.nodes.len() - node) as u32,
            None => _ = self.fault.get_or_insert("more nodes were closed than opened"),
        }
    }

    /// Returns the tree.
    ///
    /// # Errors
    /// Unless there is one root, every node was closed once, no weight is 0 and there are at most 4,000,000 nodes.
    pub fn finish(self) -> Result<Tree, Error> {
        match self.fault {
            Some(cause) => Err(Error::Malformed { cause }),
            None if self.nodes.is_empty() => Err(Error::Malformed { cause: "it has no nodes" }),
            None if !self.open.is_empty() => Err(Error::Malformed { cause: "a node was never closed" }),
            None => Tree::from_preorder(self.nodes),
        }
    }
}
