//! The first tree as the order of the rows: its paths of last children, and the steps that add the nodes beside them.
//!
//! An only child has its parent's base. So off a path it takes no step, and its parent's scores are raised to its own.

use crate::distance::tree::Node;

/// Nodes and their ends are numbered in a byte, and the last number means none.
pub(super) const MAX_NODES: usize = NONE as usize - 1;
const NONE: u8 = u8::MAX;
/// A tree whose paths nest deeper is better mirrored, which the main kernel does.
pub(super) const LEVELS: usize = 16;

/// Adds a node, and with it its chain of only children.
#[derive(Clone, Copy)]
#[repr(align(4))]
pub(super) struct Step {
    pub node: u8,
    pub end: u8,
    /// The number of paths above its own, and so the place of its base on the stack.
    pub level: u8,
}

pub(super) struct Steps {
    /// In preorder.
    steps: [Step; 256],
    steps_before: [u8; 256],
    /// By node, its parent if it is a last child.
    above: [u8; 256],
    leaves: [u8; 256],
    paths: u8,
}

impl Steps {
    pub const EMPTY: Self = Self {
        steps: [Step { node: 0, end: 0, level: 0 }; 256],
        steps_before: [0; 256],
        above: [0; 256],
        leaves: [0; 256],
        paths: 0,
    };

    /// Overwrites the steps with those of `nodes`, and says whether their levels fit the stack.
    #[inline(always)]
    pub fn fill(&mut self, nodes: &[Node]) -> bool {
        let mut lowest_by_end = [NONE; 256];
        let (mut steps, mut paths, mut end_before) = (0u8, 0u8, 0);
        let (mut open_paths, mut level_bits) = (0, 0);
        // Every node is written down, and one that is not counted is overwritten by the next.
        for (index, node) in nodes[..nodes.len().min(MAX_NODES)].iter().enumerate() {
            let end = (index + node.size as usize) as u8;
            let above = std::mem::replace(&mut lowest_by_end[usize::from(end)], index as u8);
            (self.above[index], self.steps_before[index]) = (above, steps);
            open_paths += u8::from(above == NONE);
            let level = open_paths - 1;
            (open_paths, level_bits) = (open_paths - u8::from(node.size == 1), level_bits | level);
            self.steps[usize::from(steps)] = Step { node: index as u8, end, level };
            steps += u8::from(end != end_before);
            self.leaves[usize::from(paths)] = index as u8;
            paths += u8::from((node.size == 1) & (above != NONE));
            end_before = end;
        }
        self.paths = paths.max(1);
        usize::from(level_bits) < LEVELS
    }

    /// The leaf of each path that has a table. A path comes after those that hang from it.
    #[inline(always)]
    pub fn leaves(&self) -> &[u8] {
        &self.leaves[..self.paths.into()]
    }

    /// The next node up the path.
    #[inline(always)]
    pub fn above(&self, node: u8) -> Option<u8> {
        Some(self.above[usize::from(node)]).filter(|&parent| parent != NONE)
    }

    /// The steps of the children of `parent` before `last_child`.
    #[inline(always)]
    pub fn beside(&self, parent: u8, last_child: u8) -> &[Step] {
        let before = |node: u8| usize::from(self.steps_before[usize::from(node)]);
        &self.steps[before(parent + 1)..before(last_child)]
    }
}
