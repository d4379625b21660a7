//! Lists the steps of Zhang and Shasha's tables for one tree. The same list serves as rows or as columns.
//!
//! A table walks a key root's subtree in postorder, and yields the scores of the nodes on its first-child path. Two
//! things are left out without loss. A key root whose subtree has been scored already gets no table. An only child
//! off the path gets no step: it spans the same leaves as its parent, whose score is made to cover it.

use crate::distance::subtrees::Subtrees;
use crate::distance::tree::mirrored_order;

/// Which child continues a path. `Right` is `Left` on the mirrored tree, and mirroring both trees keeps the distance.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::distance) enum Side {
    Left = 0,
    Right = 1,
}

impl Side {
    /// An upper bound of the number of steps, which needs no layout.
    pub fn steps(self, tree: &Subtrees) -> u64 {
        let key_roots = tree.distinct.iter().filter(|subtree| subtree.has_sibling[self as usize]);
        tree.nodes.len() as u64
            + key_roots.map(|subtree| u64::from(tree.nodes[subtree.root as usize].size)).sum::<u64>()
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    /// A node on the path whose subtree is met for the first time: this step scores it.
    New,
    /// A leaf off the path: the state before it is the base of every subtree that starts with it.
    Leaf,
    Other,
}

#[derive(Clone, Copy)]
pub(super) struct Step {
    pub rank: u32,
    /// How many steps of the table come before this node's subtree.
    pub base: u32,
    /// How many earlier bases are still needed. The path's base is at depth 0.
    pub depth: u32,
    pub kind: Kind,
}

pub(super) struct Table {
    /// Where its steps end. The last is the key root's, and is `New`.
    pub end: usize,
    pub weight: u32,
}

/// Distinct subtrees are ranked from 1 in the order of their `New` steps. Rank 0 scores 0 with everything.
pub(super) struct Layout {
    pub steps: Vec<Step>,
    pub tables: Vec<Table>,
    pub rank_by_id: Vec<u32>,
    pub labels: Vec<u32>,
    pub weights: Vec<u32>,
    /// By rank, the rank of the root's only child, or 0.
    pub only_child: Vec<u32>,
    pub max_depth: usize,
}

/// A node at its place in postorder.
#[derive(Clone, Copy, Default)]
struct Place {
    id: u32,
    first_leaf: u32,
    depth: u32,
    /// The last place that starts with this one: for a leaf, the key root above it.
    top: u32,
    /// Scratch for the table being listed.
    steps_before: u32,
}

fn postorder(tree: &Subtrees, side: Side) -> Vec<Place> {
    let last = tree.nodes.len() - 1;
    let mut places = vec![Place::default(); last + 1];
    let mut put = |node: usize, place: usize| {
        places[place].id = tree.ids[node];
        places[place].first_leaf = place as u32 + 1 - tree.nodes[node].size;
    };
    match side {
        Side::Left => {
            mirrored_order(tree.nodes).iter().enumerate().for_each(|(node, &at)| put(node, last - at as usize))
        }
        Side::Right => (0..=last).for_each(|node| put(node, last - node)),
    }
    for at in 0..=last {
        let first_leaf = places[at].first_leaf as usize;
        places[first_leaf].top = at as u32;
    }
    for at in 1..=last {
        let before = places[at - 1];
        let stays_open = places[before.first_leaf as usize].top as usize != at - 1;
        places[at].depth = before.depth + u32::from(stays_open);
        places[at].depth = places[places[at].first_leaf as usize].depth;
    }
    places
}

impl Layout {
    pub fn new(tree: &Subtrees, side: Side) -> Self {
        let by_rank = || {
            let mut values = Vec::with_capacity(tree.distinct.len() + 1);
            values.push(0);
            values
        };
        let mut layout = Self {
            steps: Vec::with_capacity(side.steps(tree) as usize),
            tables: Vec::with_capacity(tree.distinct.len()),
            rank_by_id: vec![0; tree.distinct.len()],
            labels: by_rank(),
            weights: by_rank(),
            only_child: by_rank(),
            max_depth: 0,
        };
        let mut places = postorder(tree, side);
        layout.max_depth = places.iter().map(|place| place.depth as usize).max().unwrap_or(0);
        for at in 0..places.len() {
            let place = places[at];
            let is_key_root = places[place.first_leaf as usize].top as usize == at;
            if is_key_root & (layout.rank_by_id[place.id as usize] == 0) {
                layout.add_table(tree, &mut places, at);
            }
        }
        layout
    }

    fn add_table(&mut self, tree: &Subtrees, places: &mut [Place], key_root: usize) {
        let top = places[key_root];
        let start = self.steps.len();
        for at in top.first_leaf as usize..=key_root {
            places[at].steps_before = (self.steps.len() - start) as u32;
            let place = places[at];
            let mut step = Step {
                rank: self.rank_by_id[place.id as usize],
                base: places[place.first_leaf as usize].steps_before,
                depth: place.depth - top.depth,
                kind: Kind::Other,
            };
            if step.rank == 0 {
                let has_only_child = place.first_leaf < at as u32 && places[at - 1].first_leaf == place.first_leaf;
                let only_child = if has_only_child { self.rank_by_id[places[at - 1].id as usize] } else { 0 };
                step.rank = self.rank(tree, place.id, only_child);
                step.kind = Kind::New;
                self.steps.push(step);
                continue;
            }
            let is_off_path = place.first_leaf != top.first_leaf;
            // A skipped leaf hands its kind to the parent that stands in for it.
            if is_off_path & (step.base == place.steps_before) {
                step.kind = Kind::Leaf;
            }
            self.steps.push(step);
            let is_only_child = places[at + 1].first_leaf == place.first_leaf;
            self.steps.truncate(self.steps.len() - usize::from(is_off_path & is_only_child));
        }
        self.tables.push(Table { end: self.steps.len(), weight: tree.distinct[top.id as usize].weight });
    }

    fn rank(&mut self, tree: &Subtrees, id: u32, only_child: u32) -> u32 {
        let rank = self.labels.len() as u32;
        let root = tree.nodes[tree.distinct[id as usize].root as usize];
        self.rank_by_id[id as usize] = rank;
        self.labels.push(root.label);
        self.weights.push(root.weight.into());
        self.only_child.push(only_child);
        rank
    }

    pub fn ranks(&self) -> usize {
        self.labels.len()
    }

    pub fn table_steps(&self, table: usize) -> &[Step] {
        let start = table.checked_sub(1).map_or(0, |before| self.tables[before].end);
        &self.steps[start..self.tables[table].end]
    }
}
