//! Picks cells by a fixed list of indices, whose bounds are checked once for the whole list.

use crate::distance::buffer::Buffer;
use crate::distance::cell::{Cell, LANES};

pub(super) struct Gather {
    indices: Buffer<u32>,
    /// No index is above this.
    greatest: usize,
}

impl Gather {
    #[inline(always)]
    pub fn new(indices: &[u32]) -> Self {
        let greatest = indices.iter().fold(0, |greatest, &index| index.max(greatest)) as usize;
        Self { indices: indices.iter().copied().collect(), greatest }
    }

    /// Fills whole blocks of `into`.
    #[inline(always)]
    pub fn pick<C: Cell>(&self, from: &[C], into: &mut [C]) {
        assert!(self.greatest < from.len());
        for (block, indices) in into.as_chunks_mut::<LANES>().0.iter_mut().zip(self.indices.as_chunks::<LANES>().0) {
            for (cell, &index) in block.iter_mut().zip(indices) {
                // SAFETY: `index` is at most `greatest`, which was checked above.
                *cell = unsafe { *from.get_unchecked(index as usize) };
            }
        }
    }
}
