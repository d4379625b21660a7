//! The AVX2 kernel for small trees, where numbering subtrees would cost more than it saves: a row of all the tables
//! is a few registers.
//!
//! The recursion is that of [`long_row`](super::long_row), on preorder suffixes. Lanes hold the second tree's nodes,
//! last node first. A path's level is the number of paths above it, and the tables of one level cover different
//! lanes, so one row serves a whole level. No lane ever passes its ceiling, twice the weight up to it. The lane just
//! before a table is never needed, so it starts at its ceiling: that walls the table off and is the floor of its
//! scores. The two halves of a register hold the same lanes at two levels, so no shuffle crosses them.

mod halves;
mod lanes;
mod steps;
mod sweep;

use std::cell::RefCell;

use lanes::Lanes;
use steps::{MAX_NODES, Steps};
use sweep::{Tables, sweep};

use super::long_row::Avx2;
use super::tree::Node;

/// The bytes in half a register, and the most in a row. A lane is one byte, or two if the weights need it.
const CHUNK: usize = 16;
const ROW: usize = 8 * CHUNK;
/// The most registers that a chunk takes, at two levels each.
const MAX_PAIRS: usize = 3;
/// Up to this many bytes a row waits on the row before, not on its own width, so the larger tree should be the lanes.
const FREE_ROW: usize = 3 * CHUNK;

thread_local!(static KEPT: RefCell<(Steps, Option<Box<Tables>>)> = const { RefCell::new((Steps::EMPTY, None)) });

/// A tree's nodes and its weight.
type Weighed<'a> = (&'a [Node], u32);

/// The best score, if the trees are small enough and the processor has AVX2. Adds the cells filled to `cells`.
pub(super) fn score(a: Weighed, b: Weighed, cells: &mut u64) -> Option<u32> {
    let (shorter, longer) = if a.0.len() <= b.0.len() { (a, b) } else { (b, a) };
    if longer.0.len() > MAX_NODES {
        return None;
    }
    let lane_bytes = |(_, weight): Weighed| if 2 * weight <= u8::MAX.into() { 1 } else { 2 };
    let (a, b) = if longer.0.len() * lane_bytes(longer) <= FREE_ROW { (shorter, longer) } else { (longer, shorter) };
    if lane_bytes(b) == 1 { score_in::<1>(a.0, b, cells) } else { score_in::<2>(a.0, b, cells) }
}

fn score_in<const BYTES: usize>(a: &[Node], (b, b_weight): Weighed, cells: &mut u64) -> Option<u32> {
    macro_rules! by_chunks_and_pairs {
        ($($chunks:literal)+) => {
            [$([sweep::<BYTES, $chunks, 1>, sweep::<BYTES, $chunks, 2>, sweep::<BYTES, $chunks, 3>]),+]
        };
    }
    type Sweep = unsafe fn(&[Node], &Steps, &Lanes, &mut Tables) -> (u32, usize);
    let sweeps: &[[Sweep; MAX_PAIRS]; ROW / CHUNK] = &const { by_chunks_and_pairs!(1 2 3 4 5 6 7 8) };
    let chunks = (b.len() * BYTES).div_ceil(CHUNK);
    let (avx2, sweeps) = (Avx2::detect()?, sweeps.get(chunks - 1)?);
    let mut lanes = Lanes::EMPTY;
    avx2.run(
        #[inline(always)]
        || lanes.fill::<BYTES>(b, b_weight, chunks),
    );
    let pairs = lanes.levels.div_ceil(2);
    let sweep = sweeps.get(pairs - 1)?;
    let run = |kept: &RefCell<(Steps, Option<Box<Tables>>)>| {
        let (steps, tables) = &mut *kept.borrow_mut();
        // SAFETY: `avx2` shows that the processor has AVX2.
        steps.fill(a).then(|| unsafe { sweep(a, steps, &lanes, tables.get_or_insert_with(|| Tables::new())) })
    };
    // A thread that is ending has no tables left, and takes another kernel.
    let (best, rows) = KEPT.try_with(run).ok()??;
    *cells += (rows * chunks * CHUNK / BYTES * 2 * pairs) as u64;
    Some(best)
}
