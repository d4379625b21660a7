//! Selkow's top-down distance: the roots are mapped, and any other node only if its parent is.
//!
//! Below a mapped pair, the best such mapping is the best alignment of the two lists of children. It is a valid
//! edit mapping, so its cost is an upper bound of the edit distance.

use super::tree::Node;

/// An alignment of the children of `a_parent` and `b_parent` that has come to the pair `(a_child, b_child)`.
struct Alignment {
    a_parent: usize,
    b_parent: usize,
    a_child: usize,
    b_child: usize,
    row: Vec<u32>,
    column: usize,
    diagonal: u32,
}

pub(super) fn score(a: &[Node], b: &[Node]) -> u64 {
    let end = |nodes: &[Node], node: usize| node + nodes[node].size as usize;
    let start = |i: usize, j: usize| Alignment {
        a_parent: i,
        b_parent: j,
        a_child: if b[j].size == 1 { end(a, i) } else { i + 1 },
        b_child: j + 1,
        row: vec![0],
        column: 1,
        diagonal: 0,
    };
    let mut waiting = Vec::new();
    let mut top = start(0, 0);
    loop {
        if top.a_child < end(a, top.a_parent) {
            let below = start(top.a_child, top.b_child);
            waiting.push(std::mem::replace(&mut top, below));
            continue;
        }
        let score = top.row[top.row.len() - 1] + a[top.a_parent].score(b[top.b_parent]);
        let Some(parent) = waiting.pop() else { return score.into() };
        top = parent;
        if top.row.len() == top.column {
            top.row.push(0);
        }
        let above = top.row[top.column];
        top.row[top.column] = above.max(top.row[top.column - 1]).max(top.diagonal + score);
        (top.diagonal, top.column, top.b_child) = (above, top.column + 1, end(b, top.b_child));
        if top.b_child == end(b, top.b_parent) {
            (top.diagonal, top.column, top.b_child) = (0, 1, top.b_parent + 1);
            top.a_child = end(a, top.a_child);
        }
    }
}
