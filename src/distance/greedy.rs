//! An upper bound in linear time, for trees that are much closer than the limit.
//!
//! It walks both trees from the top and pairs siblings in order, looking a few ahead when two labels differ. Whatever
//! it picks keeps order and ancestry, so its score is that of a real mapping.

use super::buffer::Buffer;
use super::tree::{Node, end, siblings};

/// How many siblings are searched for a label.
const LOOKAHEAD: usize = 8;

pub(super) fn score(a: &[Node], b: &[Node]) -> u32 {
    let (mut i, mut j, mut a_end, mut b_end) = (0, 0, a.len(), b.len());
    let (mut outer_ends, mut score) = (Buffer::<(u32, u32)>::new(), 0);
    loop {
        if i == a_end || j == b_end {
            let Some(outer) = outer_ends.pop() else { return score };
            (i, j, a_end, b_end) = (a_end, b_end, outer.0 as usize, outer.1 as usize);
            continue;
        }
        if a[i].label != b[j].label {
            let in_a = siblings(a, i..a_end).take(LOOKAHEAD).find(|&later| a[later].label == b[j].label);
            let in_b = siblings(b, j..b_end).take(LOOKAHEAD).find(|&later| b[later].label == a[i].label);
            // Of the two ways to get back in step, take the one that skips fewer nodes.
            let partners = [in_a.map(|later| (later, j)), in_b.map(|later| (i, later))];
            (i, j) = partners.into_iter().flatten().min_by_key(|(i, j)| i + j).unwrap_or((i, j));
        }
        score += a[i].score(b[j]);
        outer_ends.push((a_end as u32, b_end as u32));
        (i, j, a_end, b_end) = (i + 1, j + 1, end(a, i), end(b, j));
    }
}
