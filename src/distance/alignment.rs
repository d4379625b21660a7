//! A lower bound for trees that are far apart: the best alignment of their nodes in preorder.
//!
//! A tree mapping keeps preorder, so it is such an alignment, with the same score. Labels are compared by their low
//! bits, and taking different labels for equal only raises the score. The cells of an antidiagonal do not depend on
//! each other, so the compiler vectorises the plain loop.

use super::buffer::Buffer;
use super::cell::{self, Cell, LANES};
use super::long_row::vectorised;
use super::tree::{Node, total_weight};

/// No mapping of `a` and `b` scores more.
pub(super) fn score(a: &[Node], b: &[Node], use_avx2: bool) -> u32 {
    let mut score = 0;
    let is_narrow = cell::is_narrow(total_weight(a), total_weight(b));
    vectorised(
        use_avx2,
        #[inline(always)]
        || score = if is_narrow { score_in::<u16>(a, b) } else { score_in::<u32>(a, b) },
    );
    score
}

/// Labels and weights, then a block of nodes that weigh nothing and so score nothing.
fn spell<'a, C: Cell>(nodes: impl Iterator<Item = &'a Node> + Clone) -> [Buffer<C>; 2] {
    let labels = nodes.clone().map(|node| C::new((node.label ^ node.label >> 16) & C::MAX));
    let weights = nodes.map(|node| C::new(node.weight.into()));
    [labels.chain([C::ZERO; LANES]).collect(), weights.chain([C::ZERO; LANES]).collect()]
}

#[inline(always)]
fn score_in<C: Cell>(a: &[Node], b: &[Node]) -> u32 {
    let ([a_labels, a_weights], [b_labels, b_weights]) = (spell::<C>(a.iter()), spell::<C>(b.iter().rev()));
    // Node `i` of `a` is at index `i + 1`. Lanes that overshoot an antidiagonal lie past the end of `a`, where nothing
    // reads them, or before the start of `b`, where they stay 0.
    let mut antidiagonals = [(); 3].map(|()| Buffer::filled(C::ZERO, a.len() + 1 + LANES));
    let [mut older, mut last, mut next] = antidiagonals.each_mut().map(|cells| &mut cells[..]);
    for sum in 0..a.len() + b.len() - 1 {
        let first = (sum + 1).saturating_sub(b.len());
        let (len, across) = (((sum + 1).min(a.len()) - first).next_multiple_of(LANES), b.len() - 1 + first - sum);
        let [a_labels, a_weights, diagonal, above, left] =
            [&a_labels[first..], &a_weights[first..], &older[first..], &last[first..], &last[first + 1..]];
        let inputs = [a_labels, a_weights, &b_labels[across..], &b_weights[across..], diagonal, above, left];
        let [a_labels, a_weights, b_labels, b_weights, diagonal, above, left] =
            inputs.map(|cells| cells[..len].as_chunks::<LANES>().0);
        for (at, block) in next[first + 1..][..len].as_chunks_mut::<LANES>().0.iter_mut().enumerate() {
            *block = std::array::from_fn(|lane| {
                let lesser = a_weights[at][lane].min(b_weights[at][lane]);
                let own = lesser + if a_labels[at][lane] == b_labels[at][lane] { lesser } else { C::ZERO };
                (diagonal[at][lane] + own).max(above[at][lane]).max(left[at][lane])
            });
        }
        (older, last, next) = (last, next, older);
    }
    last[a.len()].into()
}
