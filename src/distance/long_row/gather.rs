//! Picks cells by a fixed list of indices, whose bounds are checked once for the whole list.

use crate::distance::cell::{Cell, LANES};

#[derive(Default)]
pub(super) struct Gather {
    indices: Vec<u32>,
    /// All indices are below this.
    bound: usize,
}

impl Gather {
    #[inline(always)]
    pub fn prepare<C: Cell>(&mut self, indices: &[u32]) {
        self.indices.clear();
        self.indices.extend_from_slice(indices);
        self.bound = indices.iter().fold(0, |bound, &index| index.max(bound)) as usize + 1;
    }

    #[inline(always)]
    pub unsafe fn pick<C: Cell>(&self, from: &[C], into: &mut [C]) {
        assert!(from.len() >= self.bound);
        for (block, indices) in into.as_chunks_mut::<LANES>().0.iter_mut().zip(self.indices.as_chunks::<LANES>().0) {
            for (cell, &index) in block.iter_mut().zip(indices) {
                *cell = unsafe { *from.get_unchecked(index as usize) };
            }
        }
    }
}
