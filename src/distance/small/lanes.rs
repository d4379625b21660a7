//! The second tree as the lanes of a row, last node first, so that a preorder suffix is a prefix of the row.

use super::ROW;
use crate::distance::tree::Node;

/// No level and no lane.
const NONE: u8 = 0xFF;

/// The second tree, by byte of the row.
pub(super) struct Lanes {
    pub labels: [u32; ROW],
    pub weights: [u8; ROW],
    pub ceilings: [u8; ROW],
    /// The lane before this node's subtree, or a number above 127.
    pub bases: [u8; ROW],
    /// The level of the table that starts in the next lane.
    pub walls: [u8; ROW],
    /// The level at which this lane holds the children of the next lane's node.
    pub children: [u8; ROW],
    pub levels: usize,
}

impl Lanes {
    #[inline(always)]
    pub fn new<const BYTES: usize>(nodes: &[Node], weight: u32) -> Self {
        let (labels, weights, ceilings) = ([0; ROW], [0; ROW], [0; ROW]);
        let (bases, walls, children) = ([NONE; ROW], [NONE; ROW], [NONE; ROW]);
        let mut lanes = Self { labels, weights, ceilings, bases, walls, children, levels: 1 };
        let (mut ceiling, mut path_ends, mut level, mut follows_leaf) = (2 * weight, 1u128, 0, false);
        for (lane, node) in (0..nodes.len().min(ROW / BYTES)).rev().zip(nodes) {
            lanes.weights[lane * BYTES] = node.weight;
            for byte in 0..BYTES {
                let at = lane * BYTES + byte;
                (lanes.labels[at], lanes.ceilings[at]) = (node.label, ceiling.to_le_bytes()[byte]);
                lanes.bases[at] = at.wrapping_sub(node.size as usize * BYTES) as u8;
                (lanes.walls[at], lanes.children[at]) = if follows_leaf { (level, NONE) } else { (NONE, level) };
            }
            // A path closes at its leaf, and opens at the first node that ends where it does.
            let path_end = 1 << (lane + 1 - node.size as usize);
            level = level - u8::from(follows_leaf) + u8::from(path_ends & path_end == 0);
            (path_ends, follows_leaf) = (path_ends | path_end, node.size == 1);
            ceiling -= 2 * u32::from(node.weight);
            lanes.levels = lanes.levels.max(usize::from(!follows_leaf) * (usize::from(level) + 1));
        }
        lanes
    }
}
