//! Numbers the distinct subtrees of a tree, so that each is compared once.
//!
//! A score between subtrees depends only on their labels, weights and shape. A subtree is its root's label and weight
//! over a forest, and a forest is a subtree before a forest. Both fit one 64-bit key once their parts have numbers,
//! and whole keys are compared, so a hash collision costs time and nothing else.

use std::hint::select_unpredictable;

use super::buffer::{Buffer, recycle};
use super::tree::{MAX_NODES, Node, depths};

const _: () = assert!(MAX_NODES < 1 << 23, "a forest's number must fit beside a label and a weight");

/// Which child continues a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Side {
    First = 0,
    Last = 1,
}

/// One distinct subtree.
#[derive(Clone, Copy, Default)]
pub(super) struct Subtree {
    /// The root of one of its occurrences.
    pub root: u32,
    pub size: u32,
    pub weight: u32,
    /// By side, the child on that side, or 0.
    pub child: [u32; 2],
    /// By side, whether some occurrence has a sibling on that side, and so starts a path.
    pub is_key_root: [bool; 2],
}

pub(super) struct Subtrees<'a> {
    pub nodes: &'a [Node],
    /// For each node, its subtree's place in `distinct`.
    pub ids: Buffer<u32>,
    /// The empty tree is first, children come before their parents, and the whole tree is last.
    pub distinct: Buffer<Subtree>,
    /// For each node, its number of ancestors.
    pub depths: Buffer<u32>,
    pub height: u32,
    /// By side, the total size of the distinct key roots' subtrees.
    pub steps: [u64; 2],
}

/// Numbers keys from 1.
struct Numbering<'a> {
    slots: &'a mut [u32],
    keys: &'a mut [u64],
    count: u32,
}

impl Numbering<'_> {
    /// Equal keys must come with equal hashes. Whether a key is new is a coin toss, so nothing here branches on it.
    #[inline(always)]
    fn number(&mut self, key: u64, hash: u64) -> u32 {
        let mask = self.slots.len() - 1;
        let mut slot = (hash >> 38) as usize & mask;
        // A vacant slot holds number 0, so it compares equal too.
        self.keys[0] = key;
        while self.keys[self.slots[slot] as usize] != key {
            slot = (slot + 1) & mask;
        }
        let is_new = self.slots[slot] == 0;
        self.count += u32::from(is_new);
        let number = select_unpredictable(is_new, self.count, self.slots[slot]);
        (self.slots[slot], self.keys[number as usize]) = (number, key);
        number
    }
}

/// Hashes are made of hashes, not of numbers, so that a look-up need not wait for the one before.
#[inline(always)]
fn mix(first: u64, second: u64) -> u64 {
    (first.rotate_left(29) ^ second).wrapping_mul(0x9E37_79B9_7F4A_7C15)
}

/// A node with its right siblings.
#[derive(Clone, Copy, Default)]
struct Forest {
    hash: u64,
    number: u32,
    last_id: u32,
    weight: u32,
}

recycle!(Subtree, Forest);

impl<'a> Subtrees<'a> {
    pub fn of(nodes: &'a [Node]) -> Self {
        let len = nodes.len();
        let slot_count = (2 * len + 256).next_power_of_two();
        let (mut slots, mut keys) = (Buffer::filled(0, 2 * slot_count), Buffer::filled(0, 2 * (len + 1)));
        let (tree_slots, forest_slots) = slots.split_at_mut(slot_count);
        let (tree_keys, forest_keys) = keys.split_at_mut(len + 1);
        let mut tree_numbers = Numbering { slots: tree_slots, keys: tree_keys, count: 0 };
        let mut forest_numbers = Numbering { slots: forest_slots, keys: forest_keys, count: 0 };

        let depths = depths(nodes);
        let height = depths.iter().fold(0, |height, &depth| height.max(depth + 1));
        // By depth, the siblings seen so far. A parent takes its children's forest and leaves an empty one.
        let mut forests = Buffer::filled(Forest::default(), height as usize + 1);
        let (mut ids, mut distinct) = (Buffer::filled(0, len), Buffer::filled(Subtree::default(), len + 1));
        for root in (0..len).rev() {
            let (node, depth) = (nodes[root], depths[root] as usize);
            let (children, siblings) = (std::mem::take(&mut forests[depth + 1]), forests[depth]);
            let own = u64::from(node.weight) << 32 | u64::from(node.label);
            let tree_hash = mix(children.hash, own);
            let hash = mix(siblings.hash, tree_hash);
            let id = tree_numbers.number(u64::from(children.number) << 40 | own, tree_hash);
            let first_child = select_unpredictable(node.size > 1, ids[(root + 1).min(len - 1)], 0);
            let has_sibling = [root == 0 || nodes[root - 1].size == 1, root == 0 || siblings.number != 0];
            let subtree = &mut distinct[id as usize];
            *subtree = Subtree {
                root: root as u32,
                size: node.size,
                weight: children.weight + u32::from(node.weight),
                child: [first_child, children.last_id],
                is_key_root: [0, 1].map(|side| subtree.is_key_root[side] | has_sibling[side]),
            };
            ids[root] = id;
            forests[depth] = Forest {
                hash,
                number: forest_numbers.number(u64::from(siblings.number) << 32 | u64::from(id), hash),
                last_id: select_unpredictable(siblings.number == 0, id, siblings.last_id),
                weight: siblings.weight + subtree.weight,
            };
        }
        distinct.truncate(tree_numbers.count as usize + 1);
        let steps = distinct.iter().fold([0; 2], |steps: [u64; 2], subtree| {
            [0, 1].map(|side| steps[side] + u64::from(subtree.size) * u64::from(subtree.is_key_root[side]))
        });
        Self { nodes, ids, distinct, depths, height, steps }
    }

    pub fn weight(&self) -> u32 {
        self.distinct[self.distinct.len() - 1].weight
    }
}
