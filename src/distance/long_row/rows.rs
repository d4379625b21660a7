//! The rows: for each distinct subtree of the first tree, the steps that build the forest of its children.
//!
//! A row depends only on the forest that it stands for. So a subtree starts from the row of its path child, wherever
//! that was computed, and adds only the nodes of its other children, in postorder.

use std::ops::Range;

use super::walk::Walk;
use crate::distance::buffer::{Buffer, recycle};

/// Adds one node, and with it its chain of only children.
#[derive(Clone, Copy, Default)]
pub(super) struct Step {
    pub id: u32,
    /// Which of the stacked bases holds the row before this node's subtree. Level 0 is the empty forest.
    pub level: u32,
    /// Whether no step of its subtree came before, so that the current row becomes its base.
    pub is_leaf: bool,
}

#[derive(Clone, Copy, Default)]
struct Mark {
    steps_before: u32,
    /// For the start of a subtree, the last place that starts there.
    top: u32,
}

recycle!(Step, Mark);

pub(super) struct Rows<'a> {
    pub walk: Walk<'a>,
    steps: Buffer<Step>,
    marks: Buffer<Mark>,
    /// By id, where its row is kept if it is needed later than by the next id, or 0. The empty forest is kept at 0.
    pub kept_at: Buffer<u32>,
    pub kept: usize,
    pub levels: usize,
}

impl<'a> Rows<'a> {
    pub fn new(walk: Walk<'a>) -> Self {
        let (places, distinct) = (&walk.places, &walk.tree.distinct);
        let (mut steps, mut marks) =
            (Buffer::filled(Step::default(), places.len()), Buffer::filled(Mark::default(), places.len()));
        for (at, place) in places.iter().enumerate() {
            marks[place.start as usize].top = at as u32;
        }
        // A base is stacked at each leaf, and dropped after the last subtree that starts with that leaf.
        let (mut count, mut stacked, mut levels) = (0, 0, 0);
        for (at, place) in places.iter().enumerate() {
            marks[at].steps_before = count;
            let start = marks[place.start as usize];
            stacked += u32::from(place.start == at as u32);
            levels = levels.max(stacked);
            steps[count as usize] = Step { id: place.id, level: stacked - 1, is_leaf: start.steps_before == count };
            stacked -= u32::from(start.top == at as u32);
            count += u32::from(!place.is_only_child);
        }
        let (mut kept_at, mut kept) = (Buffer::filled(0, distinct.len()), 1);
        for (id, subtree) in distinct.iter().enumerate().skip(1) {
            let child = walk.path_child(subtree);
            if child != 0 && child + 1 != id && kept_at[child] == 0 {
                (kept_at[child], kept) = (kept, kept + 1);
            }
        }
        Self { walk, steps, marks, kept_at, kept: kept as usize, levels: levels as usize }
    }

    /// The steps of the children beside the path child.
    #[inline(always)]
    pub fn steps(&self, id: usize) -> &[Step] {
        let subtree = &self.walk.tree.distinct[id];
        let Range { start, end } = self.walk.span(subtree);
        let beside = start + self.walk.tree.distinct[self.walk.path_child(subtree)].size as usize;
        &self.steps[self.marks[beside].steps_before as usize..self.marks[end - 1].steps_before as usize]
    }
}
