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

/// Numbers keys from 1. A slot holds a key's number, or 0.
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
}

recycle!(Subtree, Forest);

/// Fills `ids` and returns the greatest.
#[inline(never)]
fn number_subtrees(nodes: &[Node], depths: &[u32], height: u32, ids: &mut [u32]) -> u32 {
    let slot_count = (2 * nodes.len() + 128).next_power_of_two();
    let (mut slots, mut keys) = (Buffer::filled(0, 2 * slot_count), Buffer::filled(0, 2 * (nodes.len() + 1)));
    let (tree_slots, forest_slots) = slots.split_at_mut(slot_count);
    let (tree_keys, forest_keys) = keys.split_at_mut(nodes.len() + 1);
    let mut tree_numbers = Numbering { slots: tree_slots, keys: tree_keys, count: 0 };
    let mut forest_numbers = Numbering { slots: forest_slots, keys: forest_keys, count: 0 };
    // By depth, the siblings seen so far. A parent takes its children's forest and leaves an empty one.
    let forests = &mut Buffer::filled(Forest::default(), height as usize + 1)[..];
    for ((node, &depth), id) in nodes.iter().zip(depths).zip(ids).rev() {
        let (children, siblings) = (std::mem::take(&mut forests[depth as usize + 1]), &mut forests[depth as usize]);
        let own = u64::from(node.weight) << 32 | u64::from(node.label);
        let hash = mix(children.hash, own);
        *id = tree_numbers.number(u64::from(children.number) << 40 | own, hash);
        siblings.hash = mix(siblings.hash, hash);
        siblings.number = forest_numbers.number(u64::from(siblings.number) << 32 | u64::from(*id), siblings.hash);
    }
    tree_numbers.count
}

impl<'a> Subtrees<'a> {
    pub fn of(nodes: &'a [Node]) -> Self {
        let depths = depths(nodes);
        let height = depths.iter().fold(0, |height, &depth| height.max(depth + 1));
        let mut ids = Buffer::filled(0, nodes.len());
        let count = number_subtrees(nodes, &depths, height, &mut ids);
        let mut distinct = Buffer::filled(Subtree::default(), count as usize + 1);
        describe(nodes, &ids, &mut distinct);
        let steps = distinct.iter().fold([0; 2], |steps: [u64; 2], subtree| {
            [0, 1].map(|side| steps[side] + u64::from(subtree.size) * u64::from(subtree.is_key_root[side]))
        });
        Self { nodes, ids, distinct, depths, height, steps }
    }

    pub fn weight(&self) -> u32 {
        self.distinct[self.distinct.len() - 1].weight
    }
}

#[inline(never)]
fn describe(nodes: &[Node], ids: &[u32], distinct: &mut [Subtree]) {
    // By the place where subtrees end: the id of the highest one so far, and the weight from there on.
    let ends = &mut Buffer::filled((0, 0), nodes.len() + 1)[..];
    let (mut weight, mut next_id) = (0, 0);
    for (root, (node, &id)) in nodes.iter().zip(ids).enumerate().rev() {
        weight += u32::from(node.weight);
        ends[root].1 = weight;
        let end = &mut ends[root + node.size as usize];
        let child = [select_unpredictable(node.size > 1, next_id, 0), std::mem::replace(&mut end.0, id)];
        let subtree = &mut distinct[id as usize];
        (subtree.root, subtree.size, subtree.weight, subtree.child) = (root as u32, node.size, weight - end.1, child);
        // A node that follows a leaf has a sibling on its left.
        distinct[next_id as usize].is_key_root[Side::First as usize] |= node.size == 1;
        next_id = id;
    }
    // The highest subtree that ends at a place has a sibling on its right, or is the whole tree.
    for &(id, _) in &*ends {
        distinct[id as usize].is_key_root[Side::Last as usize] = true;
    }
    distinct[next_id as usize].is_key_root[Side::First as usize] = true;
}
