//! The columns: the tables of the second tree's distinct key roots, side by side in one long row.
//!
//! Each table's scores sit on a floor at least as high as any score to its left, so one running maximum over the
//! whole row never leaks from a table into the next. A strip ends before the floors would overflow a cell. Tables
//! come in the order of their ids, so a subtree is scored no later than in the first strip that has a column for it.

use std::hint::select_unpredictable;
use std::ops::Range;

use super::walk::Walk;
use crate::distance::buffer::Buffer;
use crate::distance::cell::{Cell, LANES};
use crate::distance::subtrees::Subtree;

/// A table's first column is the empty forest, and each further one adds a node. Subtrees are ranked from 1 in the
/// order in which they are first met on a path; rank 0 scores 0 with everything.
pub(super) struct Strip<'a, C: Cell> {
    walk: Walk<'a>,
    pub rank_by_id: Buffer<u32>,
    next_id: usize,
    /// Scratch: by place, the column of the forest before it.
    column_before: Buffer<u32>,

    pub width: usize,
    /// By column, the rank of the subtree that it adds, the column without that subtree, and the floor.
    pub ranks: Buffer<u32>,
    pub bases: Buffer<u32>,
    pub floors: Buffer<C>,

    /// The subtrees that this strip scores.
    pub new_ranks: Range<usize>,
    /// By rank, the root's label and weight, and the column and floor of its children's forest.
    pub labels: Buffer<u32>,
    pub weights: Buffer<C>,
    pub children_columns: Buffer<u32>,
    pub children_floors: Buffer<C>,
    /// The new ranks that have an only child, with that child's rank.
    pub only_children: Buffer<(u32, u32)>,
}

impl<'a, C: Cell> Strip<'a, C> {
    pub fn new(walk: Walk<'a>, max_width: usize) -> Self {
        // Slack lets the last new ranks be scored a whole block at a time.
        let ranks = walk.tree.distinct.len() + LANES;
        Self {
            rank_by_id: Buffer::filled(0, ranks),
            next_id: 1,
            column_before: Buffer::filled(0, walk.places.len()),
            width: 0,
            ranks: Buffer::filled(0, max_width + 1),
            bases: Buffer::filled(0, max_width + 1),
            floors: Buffer::filled(C::ZERO, max_width + 1),
            new_ranks: 1..1,
            labels: Buffer::filled(0, ranks),
            weights: Buffer::filled(C::ZERO, ranks),
            children_columns: Buffer::filled(0, ranks),
            children_floors: Buffer::filled(C::ZERO, ranks),
            only_children: Buffer::new(),
            walk,
        }
    }

    /// Becomes the next strip, if there is one. The first table is taken whatever its width.
    pub fn advance(&mut self, rows_weight: u32, wanted_width: usize) -> bool {
        (self.width, self.new_ranks.start) = (0, self.new_ranks.end);
        self.only_children.clear();
        let mut floor = 0;
        for subtree in &self.walk.tree.distinct[self.next_id..] {
            if subtree.is_key_root[self.walk.side as usize] {
                let headroom = 2 * subtree.weight.min(rows_weight);
                if self.width > 0 && (self.width + subtree.size as usize > wanted_width || headroom > C::MAX - floor) {
                    break;
                }
                self.add_table(subtree, C::new(floor));
                floor += headroom;
            }
            self.next_id += 1;
        }
        let padding = self.width..self.width.next_multiple_of(LANES);
        self.width = padding.end;
        for column in padding {
            (self.ranks[column], self.bases[column], self.floors[column]) = (0, column as u32, C::ZERO);
        }
        self.width > 0
    }

    fn add_table(&mut self, key_root: &Subtree, floor: C) {
        let (walk, span) = (&self.walk, self.walk.span(key_root));
        let (places, first) = (&walk.places[span.clone()], self.width);
        let (rank_by_id, column_before) = (&mut self.rank_by_id[..], &mut self.column_before[..places.len()]);
        let (ranks, bases) = (&mut self.ranks[first..][..=places.len()], &mut self.bases[first..][..=places.len()]);
        (ranks[0], bases[0]) = (0, first as u32);
        let mut column = 0;
        for (at, place) in places.iter().enumerate() {
            column_before[at] = (first + column) as u32;
            let mut rank = rank_by_id[place.id as usize] as usize;
            if rank == 0 {
                rank = self.new_ranks.end;
                self.new_ranks.end += 1;
                rank_by_id[place.id as usize] = rank as u32;
                let subtree = &walk.tree.distinct[place.id as usize];
                let root = walk.tree.nodes[subtree.root as usize];
                (self.labels[rank], self.weights[rank]) = (root.label, C::new(root.weight.into()));
                (self.children_columns[rank], self.children_floors[rank]) = ((first + column) as u32, floor);
                let child = rank_by_id[walk.only_child(subtree)];
                let kept = self.only_children.len() + usize::from(child != 0);
                self.only_children.push((rank as u32, child));
                self.only_children.truncate(kept);
            }
            let start = place.start as usize - span.start;
            (ranks[column + 1], bases[column + 1]) = (rank as u32, column_before[start]);
            column += select_unpredictable(place.is_only_child & (start != 0), 0, 1);
        }
        // The key root's own column is dropped: only its children's forest is read.
        self.width = first + column;
        self.floors[first..self.width].fill(floor);
    }
}
