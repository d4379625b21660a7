//! Selkow's top-down distance: the roots are mapped, and any other node only if its parent is.
//!
//! Below a mapped pair, the best such mapping is the best alignment of the two lists of children. It is a valid
//! edit mapping, so its cost is an upper bound of the edit distance. Scores are remembered by distinct subtree.

use super::subtrees::Subtrees;
use super::tree::{children, end};

const MAX_REMEMBERED: usize = 1 << 14;

/// An alignment of the children of two nodes that has come to the pair `(a_child, b_child)`.
struct Alignment {
    a_parent: usize,
    b_parent: usize,
    a_child: usize,
    b_child: usize,
    /// Where its row starts in the stack of rows, and the cell that `b_child` fills.
    row: usize,
    cell: usize,
    diagonal: u32,
}

/// The best top-down score. Counts the pairs of children aligned.
pub(super) fn score(a_tree: &Subtrees, b_tree: &Subtrees, cells: &mut u64) -> u32 {
    let (a, b) = (a_tree.nodes, b_tree.nodes);
    let slots = (a_tree.distinct.len() * b_tree.distinct.len() / 4).next_power_of_two().min(MAX_REMEMBERED);
    // No node has id 0, so zeros mark an empty slot.
    let mut remembered = vec![[0; 3]; slots];
    let key = |i: usize, j: usize| {
        let ids = [a_tree.ids[i], b_tree.ids[j]];
        ((ids[0] as usize * (b_tree.distinct.len() | 1) + ids[1] as usize) & (slots - 1), ids)
    };
    let start = |rows: &mut Vec<u32>, i: usize, j: usize| {
        let row = rows.len();
        rows.resize(row + 1 + children(b, j).count(), 0);
        Alignment { a_parent: i, b_parent: j, a_child: i + 1, b_child: j + 1, row, cell: row + 1, diagonal: 0 }
    };
    if a.len() == 1 || b.len() == 1 {
        return a[0].score(b[0]);
    }
    let (mut rows, mut waiting) = (Vec::new(), Vec::new());
    let mut top = start(&mut rows, 0, 0);
    loop {
        let (i, j) = (top.a_child, top.b_child);
        let score = if i == end(a, top.a_parent) {
            let score = rows[rows.len() - 1] + a[top.a_parent].score(b[top.b_parent]);
            let (slot, ids) = key(top.a_parent, top.b_parent);
            remembered[slot] = [ids[0], ids[1], score];
            rows.truncate(top.row);
            let Some(parent) = waiting.pop() else { return score };
            top = parent;
            score
        } else if a[i].size == 1 || b[j].size == 1 {
            a[i].score(b[j])
        } else {
            let (slot, ids) = key(i, j);
            let lighter = a_tree.distinct[ids[0] as usize].weight.min(b_tree.distinct[ids[1] as usize].weight);
            if remembered[slot][..2] == ids {
                remembered[slot][2]
            } else if top.diagonal + 2 * lighter <= rows[top.cell].max(rows[top.cell - 1]) {
                // Even a perfect match would not raise the cell.
                0
            } else {
                let below = start(&mut rows, i, j);
                waiting.push(std::mem::replace(&mut top, below));
                continue;
            }
        };
        *cells += 1;
        let above = rows[top.cell];
        rows[top.cell] = above.max(rows[top.cell - 1]).max(top.diagonal + score);
        (top.diagonal, top.cell, top.b_child) = (above, top.cell + 1, end(b, top.b_child));
        if top.cell == rows.len() {
            (top.diagonal, top.cell, top.b_child) = (0, top.row + 1, top.b_parent + 1);
            top.a_child = end(a, top.a_child);
        }
    }
}
