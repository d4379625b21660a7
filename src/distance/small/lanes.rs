//! The second tree as the lanes of a row, last node first, so that a preorder suffix is a prefix of the row.
//!
//! The lanes are dealt to the chunks in turn, as in Farrar's striped alignment.

use super::{CHUNK, ROW};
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
    /// Twice the level at which this lane holds the children of the next lane's node. If that node is a leaf: one
    /// more than twice the level of the table that starts with it, to which this lane is the wall.
    pub roles: [u8; ROW],
    pub levels: usize,
}

/// By the number of chunks less one, then by the number of a lane plus one: its first byte in the row.
const fn places(bytes: usize) -> [[u8; 256]; ROW / CHUNK] {
    let (mut places, mut at) = ([[NONE - 1; 256]; ROW / CHUNK], 0);
    while at < ROW / CHUNK * ROW {
        let (chunks, lane) = (at / ROW + 1, at % ROW);
        places[chunks - 1][lane + 1] = (lane % chunks * CHUNK + lane / chunks * bytes) as u8;
        at += 1;
    }
    places
}

impl Lanes {
    pub const EMPTY: Self = {
        let (labels, weights, ceilings) = ([0; ROW], [0; ROW], [0; ROW]);
        Self { labels, weights, ceilings, bases: [NONE; ROW], roles: [NONE; ROW], levels: 1 }
    };

    /// Fills empty lanes with `nodes`, which weigh `weight` and need `chunks` chunks.
    #[inline(always)]
    pub fn fill<const BYTES: usize>(&mut self, nodes: &[Node], weight: u32, chunks: usize) {
        let places = &const { &places(BYTES) }[chunks - 1];
        let mut opens_path = [1; ROW];
        opens_path[0] = 0;
        let (mut ceiling, mut level, mut follows_leaf, mut roles_seen) = (2 * weight, 0, 0, 0u32);
        let mut left = nodes.len() as u8;
        for node in nodes {
            let (place, after) = (usize::from(places[usize::from(left)]), usize::from(left - node.size as u8));
            let role = 2 * level + follows_leaf;
            roles_seen |= 1u32.wrapping_shl(role.into());
            self.weights[place % ROW] = node.weight;
            for byte in 0..BYTES {
                let at = (place + byte) % ROW;
                (self.labels[at], self.ceilings[at]) = (node.label, ceiling.to_le_bytes()[byte]);
                self.bases[at] = places[after] + byte as u8;
                self.roles[at] = role;
            }
            // A path closes at its leaf, and opens at the first node that ends where it does.
            level = level - follows_leaf + std::mem::replace(&mut opens_path[after % ROW], 0);
            follows_leaf = u8::from(node.size == 1);
            (ceiling, left) = (ceiling - 2 * u32::from(node.weight), left - 1);
        }
        // Levels grow one at a time, so a role that wraps round comes after too many others to matter.
        self.levels = (roles_seen & 0x5555_5555 | 1).ilog2() as usize / 2 + 1;
    }
}
