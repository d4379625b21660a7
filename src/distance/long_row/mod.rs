//! The main kernel: Zhang and Shasha's recursion on scores, a whole row of tables at a time.
//!
//! With `F[i][j]` the best score of two postorder prefixes and `S[i][j]` a score of subtree `i` with subtree `j`, the
//! recursion is `F[i][j] = max(F[i-1][j], F[i][j-1], F[base(i)][base(j)] + S[i][j])`, where a base is the prefix
//! before a subtree. It is exact if `S` is the score of a real mapping and no less than the best with `i` mapped to
//! `j`. That best is the two nodes' own score plus `F` of their children, which the table of their key roots holds.

#[cfg(target_arch = "x86_64")]
mod avx2;
mod fill;
mod portable;
mod rows;
mod strip;
mod walk;

#[cfg(target_arch = "x86_64")]
pub(super) use avx2::Avx2;
use fill::Fill;
use rows::Rows;
use strip::Strip;
use walk::Walk;

use super::cell::{self, Cell, LANES};
use super::subtrees::{Side, Subtrees};

/// Columns in a strip, unless one table is wider: few enough that a strip's rows stay in the first-level cache.
pub(super) const STRIP_WIDTH: usize = 1024;

/// The row operations. All rows are as wide as the strip.
trait Sweep<C: Cell> {
    /// Raises `row` to `base + scores`, and takes its running maximum.
    fn settle(&mut self, row: &mut [C], base: &[C], scores: &[C]);

    /// Settles with the base that starts at `bases[from]`, then writes each column's base cell from `bases[to]` on.
    fn settle_leaf(&mut self, strip: &Strip<C>, row: &mut [C], bases: &mut [C], from: usize, to: usize, scores: &[C]);

    /// Picks from `row` the cell of the children's forest of each new rank, and pads to whole blocks.
    fn children_scores(&self, strip: &Strip<C>, row: &[C], by_new_rank: &mut [C]);

    /// Picks each column's score by its rank.
    fn spread(&self, strip: &Strip<C>, by_rank: &[C], by_column: &mut [C]);
}

pub(super) fn has_avx2() -> bool {
    #[cfg(target_arch = "x86_64")]
    return Avx2::detect().is_some();
    #[cfg(not(target_arch = "x86_64"))]
    false
}

/// Runs `work`, which must be inlined to gain anything, compiled for AVX2 if that is wanted and present.
#[inline(always)]
#[cfg_attr(not(target_arch = "x86_64"), expect(unused_variables))]
pub(super) fn vectorised(use_avx2: bool, work: impl FnOnce()) {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = Avx2::detect().filter(|_| use_avx2) {
        return avx2.run(work);
    }
    work();
}

#[cfg_attr(not(target_arch = "x86_64"), expect(unused_variables))]
fn run<C: Cell>(fill: &mut Fill<C>, use_avx2: bool, scratch: &mut [C]) -> u64 {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = Avx2::detect().filter(|_| use_avx2) {
        return avx2.run(
            #[inline(always)]
            || {
                fill.all_strips(
                    #[inline(always)]
                    |strip| avx2::Shuffles::new(avx2, strip),
                    scratch,
                )
            },
        );
    }
    fill.all_strips(portable::Portable::new, scratch)
}

#[derive(Clone, Copy)]
pub(super) struct LongRow<'a> {
    pub rows: &'a Subtrees<'a>,
    pub columns: &'a Subtrees<'a>,
    pub side: Side,
    pub strip_width: usize,
    pub use_avx2: bool,
}

impl LongRow<'_> {
    fn max_width(&self) -> usize {
        let widest = self.strip_width.max(self.columns.nodes.len()) as u64;
        (self.columns.steps[self.side as usize].min(widest) as usize).next_multiple_of(LANES)
    }

    fn stride(&self) -> usize {
        self.columns.distinct.len() + LANES
    }

    pub fn bytes(&self) -> u64 {
        let ids = self.rows.distinct.len();
        let scratch = fill::scratch_rows(ids, self.rows.height as usize, ids) as u64 * self.max_width() as u64;
        (scratch + ids as u64 * self.stride() as u64) * cell::bytes(self.rows.weight(), self.columns.weight())
    }

    /// Scores all pairs of subtrees, and lends `read` a look-up by row node and column node, and the best score.
    pub fn solve<R>(&self, cells: &mut u64, read: impl FnOnce(&dyn Fn(usize, usize) -> u32, u32) -> R) -> R {
        if cell::is_narrow(self.rows.weight(), self.columns.weight()) {
            self.solve_in::<u16, R>(cells, read)
        } else {
            self.solve_in::<u32, R>(cells, read)
        }
    }

    fn solve_in<C: Cell, R>(&self, cells: &mut u64, read: impl FnOnce(&dyn Fn(usize, usize) -> u32, u32) -> R) -> R {
        let rows = Rows::new(Walk::new(self.rows, self.side));
        let strip = Strip::new(Walk::new(self.columns, self.side), self.max_width());
        let (ids, stride) = (self.rows.distinct.len(), self.stride());
        let strip_cells = fill::scratch_rows(ids, rows.levels, rows.kept) * self.max_width();
        C::with_scratch(strip_cells + ids * stride, |scratch| {
            let (scratch, scores) = scratch.split_at_mut(strip_cells);
            let mut fill = Fill { rows: &rows, strip, strip_width: self.strip_width, scores, stride };
            *cells += run(&mut fill, self.use_avx2, scratch);
            let score = |id: usize, rank: usize| fill.scores[id * stride + rank].into();
            // A best mapping maps at least one of the roots, which come last.
            let ranks = self.columns.distinct.len();
            let best = (0..ranks).map(|rank| score(ids - 1, rank)).fold(0, u32::max);
            let best = (0..ids).map(|id| score(id, ranks - 1)).fold(best, u32::max);
            let rank = |node: usize| fill.strip.rank_by_id[self.columns.ids[node] as usize] as usize;
            read(&|i, j| score(self.rows.ids[i] as usize, rank(j)), best)
        })
    }
}
