//! Zhang and Shasha's algorithm as published, one cell at a time: the yardstick for the other kernels.
//!
//! It is exact because the first root of one forest is deleted, the first root of the other is inserted, or the two
//! subtrees are compared with each other and the remaining forests with each other. In preorder, every forest that
//! this reaches is a suffix of a key root's subtree; a key root is the root or a node with a right sibling.

use super::tree::Node;

fn key_roots(nodes: &[Node]) -> Vec<usize> {
    let mut end_seen = vec![false; nodes.len() + 1];
    let is_first_to_end_there =
        |&node: &usize| !std::mem::replace(&mut end_seen[node + nodes[node].size as usize], true);
    (0..nodes.len()).filter(is_first_to_end_there).collect()
}

pub(super) fn bytes(a: &[Node], b: &[Node]) -> u64 {
    8 * (a.len() as u64 + 1) * (b.len() as u64 + 1)
}

/// Adds the cells that it fills to `cells`.
pub(super) fn distance(a: &[Node], b: &[Node], cells: &mut u64) -> u64 {
    let width = b.len() + 1;
    let mut trees = vec![0u32; a.len() * width];
    let mut forests = vec![0u32; (a.len() + 1) * width];
    let b_roots = key_roots(b);
    for a_root in key_roots(a).into_iter().rev() {
        let a_end = a_root + a[a_root].size as usize;
        for &b_root in b_roots.iter().rev() {
            let b_end = b_root + b[b_root].size as usize;
            *cells += u64::from(a[a_root].size) * u64::from(b[b_root].size);
            forests[a_end * width + b_end] = 0;
            for j in (b_root..b_end).rev() {
                forests[a_end * width + j] = forests[a_end * width + j + 1] + u32::from(b[j].weight);
            }
            for i in (a_root..a_end).rev() {
                let (row, below, a_weight) = (i * width, (i + 1) * width, u32::from(a[i].weight));
                let after_i = i + a[i].size as usize;
                forests[row + b_end] = forests[below + b_end] + a_weight;
                for j in (b_root..b_end).rev() {
                    let (after_j, b_weight) = (j + b[j].size as usize, u32::from(b[j].weight));
                    let unmapped = (forests[below + j] + a_weight).min(forests[row + j + 1] + b_weight);
                    if after_i == a_end && after_j == b_end {
                        let rename = a_weight + b_weight - a[i].score(b[j]);
                        forests[row + j] = unmapped.min(forests[below + j + 1] + rename);
                        trees[row + j] = forests[row + j];
                    } else {
                        forests[row + j] = unmapped.min(forests[after_i * width + after_j] + trees[row + j]);
                    }
                }
            }
        }
    }
    trees[0].into()
}
