//! Removes what two trees have in common at their edges, which leaves the distance unchanged.
//!
//! No node scores more than twice its weight, and it scores that with an equal node. So equal roots can be mapped to
//! each other: at most one of them was mapped elsewhere. Below them, take equal first (or last) subtrees. Order
//! allows the rest of only one forest to be mapped into the other's copy; unmapping the copy that precedes the other
//! rest frees both copies, and mapping them to each other wins back at least what was lost.

use std::ops::Range;

use super::buffer::Buffer;
use super::tree::{Node, siblings};

/// Two trees with the same distance as `a` and `b`, unless nothing can be removed.
pub(super) fn trim(a: &[Node], b: &[Node]) -> Option<(Buffer<Node>, Buffer<Node>)> {
    let alike = |i: usize, j: usize| (a[i].label, a[i].weight) == (b[j].label, b[j].weight);
    if !alike(0, 0) {
        return None;
    }
    // The same number of nodes leaves both trees at each edge, so one start and one count serve both.
    let (mut start, mut cut) = (1, 0);
    // The runs of equal nodes only grow, which keeps the comparisons linear on deep trees.
    let (mut equal_until, mut equal_tail) = (0, 0);
    loop {
        let shorter_end = a.len().min(b.len()) - cut;
        equal_until = equal_until.max(start);
        while equal_until < shorter_end && a[equal_until] == b[equal_until] {
            equal_until += 1;
        }
        while start < shorter_end && start + a[start].size as usize <= equal_until {
            start += a[start].size as usize;
        }

        let most = a.len().min(b.len()) - start;
        while equal_tail < most && a[a.len() - 1 - equal_tail] == b[b.len() - 1 - equal_tail] {
            equal_tail += 1;
        }
        // A subtree of the equal tail is a child in both forests only if both agree on where children start.
        let tail_starts = |nodes: &[Node]| {
            let mut tails = siblings(nodes, start..nodes.len() - cut).map(|child| nodes.len() - child);
            tails.find(|&tail| tail <= equal_tail.min(most)).unwrap_or(cut)
        };
        cut = tail_starts(a).min(tail_starts(b));

        let is_one_tree =
            |nodes: &[Node]| start + cut < nodes.len() && start + nodes[start].size as usize + cut == nodes.len();
        if !(is_one_tree(a) && is_one_tree(b) && alike(start, start)) {
            let rest = |nodes: &[Node]| under_root(nodes, start..nodes.len() - cut);
            return (start + cut > 1).then(|| (rest(a), rest(b)));
        }
        start += 1;
    }
}

fn under_root(nodes: &[Node], forest: Range<usize>) -> Buffer<Node> {
    let mut tree = Buffer::new();
    tree.push(Node { size: forest.len() as u32 + 1, ..nodes[0] });
    tree.extend_from_slice(&nodes[forest]);
    tree
}
