//! Numbers the distinct subtrees of a tree, so that each is compared once.
//!
//! A score between subtrees depends only on their labels, weights and shape. Two subtrees get one number only after
//! their roots and their children's numbers have been compared, so a hash collision costs time and nothing else.

use super::tree::{Node, children};

const VACANT: u32 = u32::MAX;

/// One distinct subtree.
#[derive(Clone, Copy)]
pub(super) struct Subtree {
    /// The root of one of its occurrences.
    pub root: u32,
    pub weight: u32,
    pub height: u32,
    /// Whether some occurrence has a sibling on its left, and on its right.
    pub has_sibling: [bool; 2],
}

pub(super) struct Subtrees<'a> {
    pub nodes: &'a [Node],
    /// For each node, its subtree's place in `distinct`.
    pub ids: Vec<u32>,
    /// Children come before their parents, so the whole tree is last.
    pub distinct: Vec<Subtree>,
}

impl<'a> Subtrees<'a> {
    pub fn of(nodes: &'a [Node]) -> Self {
        let mix = |hash: u64, word: u64| (hash.rotate_left(26) ^ word).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        let mut table = vec![VACANT; (2 * nodes.len()).next_power_of_two()];
        let shift = 64 - table.len().ilog2();
        let mut ids = vec![0; nodes.len()];
        let mut distinct: Vec<Subtree> = Vec::with_capacity(nodes.len());
        for (root, node) in nodes.iter().enumerate().rev() {
            let own = mix(0, u64::from(node.label) << 8 | u64::from(node.weight));
            let hash = children(nodes, root).fold(own, |hash, child| mix(hash, ids[child].into()));
            let is_same = |other: usize| {
                nodes[other] == *node && children(nodes, root).all(|child| ids[child] == ids[other + child - root])
            };
            let mut slot = (hash >> shift) as usize;
            while table[slot] != VACANT && !is_same(distinct[table[slot] as usize].root as usize) {
                slot = (slot + 1) & (table.len() - 1);
            }
            if table[slot] == VACANT {
                table[slot] = distinct.len() as u32;
                let mut subtree =
                    Subtree { root: root as u32, weight: node.weight.into(), height: 1, has_sibling: [false; 2] };
                for child in children(nodes, root) {
                    let below = &mut distinct[ids[child] as usize];
                    below.has_sibling[0] |= child > root + 1;
                    below.has_sibling[1] |= child as u32 + nodes[child].size < root as u32 + node.size;
                    subtree.weight += below.weight;
                    subtree.height = subtree.height.max(below.height + 1);
                }
                distinct.push(subtree);
            }
            ids[root] = table[slot];
        }
        Self { nodes, ids, distinct }
    }

    pub fn whole(&self) -> Subtree {
        self.distinct[self.distinct.len() - 1]
    }
}
