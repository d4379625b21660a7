//! Recovers a best mapping from the scores that a kernel left for pairs of subtrees.
//!
//! The table of two subtrees is filled again from those scores and walked from its start. Each pair of subtrees that
//! the walk uses is then solved the same way. That yields at least the score that was used, so the whole is optimal.

use std::ops::Range;

use super::corridor::Corridor;
use super::tree::{Node, end};

/// Looks up the score of two subtrees by their roots.
pub(super) type Scores<'a> = &'a dyn Fn(usize, usize) -> u32;

pub(super) fn bytes(corridor_area: u64) -> u64 {
    4 * corridor_area
}

struct Table<'a> {
    a: &'a [Node],
    b: &'a [Node],
    corridor: &'a Corridor,
    scores: Scores<'a>,
    rows: Range<usize>,
    columns: Range<usize>,
    forests: Vec<u32>,
}

impl Table<'_> {
    fn get(&self, i: usize, j: usize) -> u32 {
        let is_inside = i < self.rows.end && j < self.columns.end;
        self.corridor.index(i, j).filter(|_| is_inside).map_or(0, |at| self.forests[at])
    }

    fn are_whole_trees(&self, i: usize, j: usize) -> bool {
        end(self.a, i) == self.rows.end && end(self.b, j) == self.columns.end
    }

    fn paired(&self, i: usize, j: usize) -> u32 {
        if self.are_whole_trees(i, j) {
            self.a[i].score(self.b[j]) + self.get(i + 1, j + 1)
        } else {
            (self.scores)(i, j) + self.get(end(self.a, i), end(self.b, j))
        }
    }

    fn fill(&mut self) {
        for i in self.rows.clone().rev() {
            let (columns, at) = self.corridor.clip(i, &self.columns);
            for (offset, j) in columns.enumerate().rev() {
                self.forests[at + offset] = self.paired(i, j).max(self.get(i + 1, j)).max(self.get(i, j + 1));
            }
        }
    }
}

/// The mapped pairs of nodes, in preorder. `corridor` holds a best mapping, and `scores` is exact along it.
pub(super) fn trace(a: &[Node], b: &[Node], corridor: &Corridor, scores: Scores) -> Vec<(usize, usize)> {
    let mut table = Table { a, b, corridor, scores, rows: 0..0, columns: 0..0, forests: vec![0; corridor.area()] };
    let (mut pairs, mut unsolved) = (Vec::new(), vec![(0, 0)]);
    while let Some((mut i, mut j)) = unsolved.pop() {
        (table.rows, table.columns) = (i..end(a, i), j..end(b, j));
        if a[table.rows.clone()] == b[table.columns.clone()] {
            pairs.extend(table.rows.clone().zip(table.columns.clone()));
            continue;
        }
        table.fill();
        while table.get(i, j) > 0 {
            if table.get(i, j) != table.paired(i, j) {
                if table.get(i, j) == table.get(i + 1, j) { i += 1 } else { j += 1 }
            } else if table.are_whole_trees(i, j) {
                pairs.push((i, j));
                (i, j) = (i + 1, j + 1);
            } else {
                unsolved.push((i, j));
                (i, j) = (end(a, i), end(b, j));
            }
        }
    }
    pairs.sort_unstable();
    pairs
}
