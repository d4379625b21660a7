//! Lays the second tree's tables side by side as one long row.
//!
//! Each table's scores sit on a floor at least as high as any score to its left, so one running maximum over the
//! whole row never leaks from a table into the next. A strip ends before the floors would overflow a cell.

use std::ops::Range;

use super::layout::{Kind, Layout};
use crate::distance::cell::{Cell, LANES};

/// A table's first column is the empty forest, and each further one is the forest after one more step.
pub(super) struct Strip<C> {
    /// By column, the subtree that its step adds.
    pub ranks: Vec<u32>,
    /// By column, the column of the forest without that subtree.
    pub bases: Vec<u32>,
    pub floors: Vec<C>,
    /// The subtrees that this strip scores.
    pub new_ranks: Range<usize>,
    /// For each of them, the column of its children's forest, and the floor there.
    pub children_columns: Vec<u32>,
    pub children_floors: Vec<C>,
    /// Those of them that have an only child, with that child.
    pub only_children: Vec<(u32, u32)>,
    next_table: usize,
}

impl<C: Cell> Strip<C> {
    pub fn new(layout: &Layout, max_width: usize) -> Self {
        Self {
            ranks: Vec::with_capacity(max_width),
            bases: Vec::with_capacity(max_width),
            floors: Vec::with_capacity(max_width),
            new_ranks: 1..1,
            children_columns: Vec::with_capacity(layout.ranks()),
            children_floors: Vec::with_capacity(layout.ranks()),
            only_children: Vec::with_capacity(layout.ranks()),
            next_table: 0,
        }
    }

    /// Becomes the next strip, if there is one. The first table is taken whatever its width.
    pub fn advance(&mut self, layout: &Layout, other_weight: u32, wanted_width: usize) -> bool {
        self.ranks.clear();
        self.bases.clear();
        self.floors.clear();
        self.children_columns.clear();
        self.children_floors.clear();
        self.only_children.clear();
        let mut floor = 0;
        while let Some(table) = layout.tables.get(self.next_table) {
            let (steps, start) = (layout.table_steps(self.next_table), self.ranks.len());
            let headroom = 2 * table.weight.min(other_weight);
            if start > 0 && (start + steps.len() > wanted_width || headroom > C::MAX - floor) {
                break;
            }
            // The key root's own step needs no column: only its children's forest is read.
            let below_root = &steps[..steps.len() - 1];
            self.ranks.push(0);
            self.ranks.extend(below_root.iter().map(|step| step.rank));
            self.bases.push(start as u32);
            self.bases.extend(below_root.iter().map(|step| start as u32 + step.base));
            self.floors.resize(self.ranks.len(), C::new(floor));
            for (at, step) in steps.iter().enumerate().filter(|(_, step)| step.kind == Kind::New) {
                self.children_columns.push((start + at) as u32);
                self.children_floors.push(C::new(floor));
                match layout.only_child[step.rank as usize] {
                    0 => {}
                    child => self.only_children.push((step.rank, child)),
                }
            }
            floor += headroom;
            self.next_table += 1;
        }
        self.new_ranks = self.new_ranks.end..self.new_ranks.end + self.children_columns.len();
        let padded = self.ranks.len().next_multiple_of(LANES);
        self.bases.extend(self.ranks.len() as u32..padded as u32);
        self.ranks.resize(padded, 0);
        self.floors.resize(padded, C::ZERO);
        padded > 0
    }
}
