//! The row operations in safe Rust, for any processor.
//!
//! The running maximum of a block takes four rounds of "shift by 1, 2, 4, 8 and take the maximum", after which each
//! cell has seen all the cells before it. Every round is an operation on whole fixed-size arrays, which the compiler
//! turns into the target's vector instructions.

use super::Sweep;
use super::strip::Strip;
use crate::distance::cell::{Cell, LANES};

pub(super) struct Portable;

#[inline(always)]
fn with_shifted<C: Cell, const BY: usize>(block: [C; LANES]) -> [C; LANES] {
    let mut shifted = [C::ZERO; LANES];
    shifted[BY..].copy_from_slice(&block[..LANES - BY]);
    std::array::from_fn(|lane| block[lane].max(shifted[lane]))
}

impl<C: Cell> Sweep<C> for Portable {
    #[inline(always)]
    fn settle(&self, row: &mut [C], base: &[C], scores: &[C]) {
        let mut carry = C::ZERO;
        let inputs = base.as_chunks::<LANES>().0.iter().zip(scores.as_chunks::<LANES>().0);
        for (block, (base, scores)) in row.as_chunks_mut::<LANES>().0.iter_mut().zip(inputs) {
            let raised = std::array::from_fn(|lane| block[lane].max(base[lane] + scores[lane]));
            let running =
                with_shifted::<C, 8>(with_shifted::<C, 4>(with_shifted::<C, 2>(with_shifted::<C, 1>(raised))));
            *block = running.map(|cell| cell.max(carry));
            carry = block[LANES - 1];
        }
    }

    #[inline(always)]
    fn settle_and_stack(&self, strip: &Strip<C>, row: &mut [C], bases: &mut [C], from: usize, to: usize, scores: &[C]) {
        self.settle(row, &bases[from..], scores);
        gather(&mut bases[to..][..row.len()], row, &strip.bases);
    }

    #[inline(always)]
    fn children_scores(&self, strip: &Strip<C>, row: &[C], by_new_rank: &mut [C]) {
        gather(by_new_rank, row, &strip.children_columns[strip.new_ranks.start..]);
    }

    #[inline(always)]
    fn spread(&self, strip: &Strip<C>, by_rank: &[C], by_column: &mut [C]) {
        gather(by_column, by_rank, &strip.ranks);
    }
}

#[inline(always)]
fn gather<C: Cell>(into: &mut [C], from: &[C], indices: &[u32]) {
    for (block, indices) in into.as_chunks_mut::<LANES>().0.iter_mut().zip(indices.as_chunks::<LANES>().0) {
        for (cell, &index) in block.iter_mut().zip(indices) {
            *cell = from[index as usize];
        }
    }
}
