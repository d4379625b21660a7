//! The row operations in safe Rust, for any processor.
//!
//! Three passes of "take the maximum with the cell 1, 2, 4 before" give each cell the maximum of the last eight. The
//! running maximum is then the greater of that and the running maximum eight cells before. No pass depends on a cell
//! of its own that is nearer than that, so the compiler turns each into 128-bit vector instructions.

use super::Sweep;
use super::strip::Strip;
use crate::distance::buffer::Buffer;
use crate::distance::cell::{Cell, LANES};

const WINDOW: usize = 8;

pub(super) struct Portable<C: Cell> {
    /// Two rows, each after a window of zeros.
    passes: [Buffer<C>; 2],
}

impl<C: Cell> Portable<C> {
    pub fn new(strip: &Strip<C>) -> Self {
        Self { passes: [(); 2].map(|()| Buffer::filled(C::ZERO, WINDOW + strip.width)) }
    }
}

#[inline(always)]
fn max_with_earlier<C: Cell>(from: &[C], back: usize, into: &mut [C]) {
    let inputs = from[WINDOW..].as_chunks::<LANES>().0.iter().zip(from[WINDOW - back..].as_chunks::<LANES>().0);
    for (block, (own, earlier)) in into[WINDOW..].as_chunks_mut::<LANES>().0.iter_mut().zip(inputs) {
        *block = std::array::from_fn(|lane| own[lane].max(earlier[lane]));
    }
}

impl<C: Cell> Sweep<C> for Portable<C> {
    #[inline(always)]
    fn settle(&mut self, row: &mut [C], base: &[C], scores: &[C]) {
        let [even, odd] = self.passes.each_mut().map(|pass| &mut pass[..]);
        let inputs = base.as_chunks::<LANES>().0.iter().zip(scores.as_chunks::<LANES>().0);
        let inputs = row.as_chunks::<LANES>().0.iter().zip(inputs);
        for (block, (row, (base, scores))) in even[WINDOW..].as_chunks_mut::<LANES>().0.iter_mut().zip(inputs) {
            *block = std::array::from_fn(|lane| row[lane].max(base[lane] + scores[lane]));
        }
        max_with_earlier(even, 1, odd);
        max_with_earlier(odd, 2, even);
        max_with_earlier(even, 4, odd);
        let mut running = [C::ZERO; WINDOW];
        for (cells, recent) in row.as_chunks_mut().0.iter_mut().zip(odd[WINDOW..].as_chunks::<WINDOW>().0) {
            running = std::array::from_fn(|lane| running[lane].max(recent[lane]));
            *cells = running;
        }
    }

    #[inline(always)]
    fn settle_leaf(&mut self, strip: &Strip<C>, row: &mut [C], bases: &mut [C], from: usize, to: usize, scores: &[C]) {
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
