//! Zhang and Shasha's recursion on scores, confined to a corridor: the kernel for trees that are close.
//!
//! A cell outside the corridor counts as 0, the score of mapping nothing, so the result is always the score of a real
//! mapping. If the corridor holds a best mapping, it holds every cell that the recursion visits for it, and the result
//! is exact. Nodes too deep below a table's path are left out (Touzet): to reach one, a mapping would have to delete
//! more ancestors than its cost allows. Forests are preorder suffixes, so paths follow last children.

use std::ops::Range;

use super::corridor::Corridor;
use super::tree::{Node, end};

/// A row or a table costs about as much to set up as this many cells.
const SETUP_CELLS: u64 = 6;

const NONE: u32 = u32::MAX;

/// The paths of last children. All the subtrees on one path end at the same position.
struct Paths {
    top_by_end: Vec<u32>,
    last_child: Vec<u32>,
}

impl Paths {
    fn of(nodes: &[Node]) -> Self {
        let mut paths = Self { top_by_end: vec![NONE; nodes.len() + 1], last_child: vec![NONE; nodes.len()] };
        for node in (0..nodes.len()).rev() {
            paths.last_child[node] = std::mem::replace(&mut paths.top_by_end[end(nodes, node)], node as u32);
        }
        paths
    }

    fn has_children(&self, node: u32) -> bool {
        self.last_child.get(node as usize).is_some_and(|&child| child != NONE)
    }
}

pub(super) struct Banded<'a> {
    a: &'a [Node],
    b: &'a [Node],
    a_paths: Paths,
    b_paths: Paths,
    /// By node of `a`, its weight and that of its ancestors.
    a_depths: Vec<u32>,
    /// By cell, the best score with the row's node mapped to the column's.
    mapped: Vec<u32>,
    forests: Vec<u32>,
    rows: Vec<u32>,
    /// The cells filled so far, with an allowance for setting up.
    pub work: u64,
}

impl<'a> Banded<'a> {
    pub fn new(a: &'a [Node], b: &'a [Node]) -> Self {
        // Each node adds its weight where its subtree starts, and takes it back where it ends.
        let mut a_depths = vec![0; a.len() + 1];
        let mut depth = 0;
        for (index, node) in a.iter().enumerate() {
            depth = depth - a_depths[index] + u32::from(node.weight);
            a_depths[index] = depth;
            a_depths[end(a, index)] += u32::from(node.weight);
        }
        let (a_paths, b_paths) = (Paths::of(a), Paths::of(b));
        Self { a, b, a_paths, b_paths, a_depths, mapped: Vec::new(), forests: Vec::new(), rows: Vec::new(), work: 0 }
    }

    pub fn bytes(corridor: &Corridor) -> u64 {
        8 * corridor.area() as u64
    }

    /// The best score in `corridor` that deletes at most `deletable` weight, or a better one. Gives up once the work
    /// passes `budget`.
    pub fn solve(&mut self, corridor: &Corridor, deletable: u32, budget: u64) -> Option<u32> {
        let (a, b) = (self.a, self.b);
        self.forests.resize(corridor.area(), 0);
        self.mapped.resize(corridor.area(), 0);
        for (i, &node) in a.iter().enumerate() {
            let (columns, at) = corridor.clip(i, &(0..b.len()));
            self.mapped[at..].iter_mut().zip(&b[columns]).for_each(|(score, &other)| *score = node.score(other));
        }
        self.work += corridor.area() as u64;
        for a_end in 1..=a.len() {
            if !self.a_paths.has_children(self.a_paths.top_by_end[a_end]) {
                continue;
            }
            for b_end in corridor.columns(a_end) {
                if let Some((a_top, b_top)) = self.highest_pair(corridor, a_end, b_end) {
                    self.fill(corridor, a_top..a_end, b_top..b_end, deletable);
                }
                if self.work > budget {
                    return None;
                }
            }
        }
        // A best mapping maps at least one of the roots.
        let with_a_root = corridor.clip(0, &(0..b.len())).0.map(|j| self.score(corridor, 0, j));
        let with_b_root = (0..a.len()).map_while(|i| corridor.index(i, 0)).map(|at| self.mapped[at]);
        Some(with_a_root.chain(with_b_root).fold(0, u32::max))
    }

    /// After `solve`, the best score found with `i` mapped to `j`.
    pub fn score(&self, corridor: &Corridor, i: usize, j: usize) -> u32 {
        corridor.index(i, j).map_or(0, |at| self.mapped[at])
    }

    /// The highest two inner nodes that end at these positions and that the corridor lets map to each other.
    fn highest_pair(&mut self, corridor: &Corridor, a_end: usize, b_end: usize) -> Option<(usize, usize)> {
        let (mut i, mut j) = (self.a_paths.top_by_end[a_end], self.b_paths.top_by_end[b_end]);
        while self.b_paths.has_children(j) && self.a_paths.has_children(i) {
            self.work += 1;
            let columns = corridor.columns(i as usize);
            if (j as usize) < columns.start {
                j = self.b_paths.last_child[j as usize];
            } else if j as usize >= columns.end {
                i = self.a_paths.last_child[i as usize];
            } else {
                return Some((i as usize, j as usize));
            }
        }
        None
    }

    fn list_rows(&mut self, subtree: &Range<usize>, deletable: u32) {
        self.rows.clear();
        let (mut i, mut path_depth) = (subtree.start, 0);
        while i < subtree.end {
            self.rows.push(i as u32);
            let after = end(self.a, i);
            if after == subtree.end {
                path_depth = self.a_depths[i];
            }
            i = if self.a_depths[i] - path_depth <= deletable { i + 1 } else { after };
        }
    }

    fn fill(&mut self, corridor: &Corridor, a_subtree: Range<usize>, b_subtree: Range<usize>, deletable: u32) {
        self.list_rows(&a_subtree, deletable);
        let mut below_row = a_subtree.end;
        for &i in self.rows.iter().rev() {
            let i = i as usize;
            let (columns, at) = corridor.clip(i, &b_subtree);
            let (forests, later) = self.forests.split_at_mut(at + columns.len());
            let later_start = forests.len();
            let row_of = |row: usize| {
                let (columns, at) = corridor.clip(row, &b_subtree);
                let cells = if row == a_subtree.end { &[] } else { &later[at - later_start..][..columns.len()] };
                move |j: usize| cells.get(j.wrapping_sub(columns.start)).copied().unwrap_or(0)
            };
            let (below, after) = (row_of(below_row), row_of(end(self.a, i)));
            let (others, mapped) = (&self.b[columns.clone()], &mut self.mapped[at..][..columns.len()]);
            if end(self.a, i) == a_subtree.end {
                for ((j, &other), mapped) in columns.clone().zip(others).zip(&mut *mapped) {
                    if j + other.size as usize == b_subtree.end {
                        *mapped = self.a[i].score(other) + below(j + 1);
                    }
                }
            }
            let mut best = 0;
            for (((j, other), mapped), cell) in columns.clone().zip(others).zip(&*mapped).zip(&mut forests[at..]).rev()
            {
                best = best.max(below(j)).max(after(j + other.size as usize) + mapped);
                *cell = best;
            }
            self.work += columns.len() as u64 + SETUP_CELLS;
            below_row = i;
        }
    }
}
