//! The main kernel: Zhang and Shasha's recursion on scores, a whole row of tables at a time.
//!
//! With `F[i][j]` the best score of two postorder prefixes and `S[i][j]` a score with subtree `i` mapped into subtree
//! `j`, the recursion is `F[i][j] = max(F[i-1][j], F[i][j-1], F[base(i)][base(j)] + S[i][j])`, where a base is the
//! prefix before a subtree. `S` is always the score of a real mapping, and at least that of the best one that maps
//! `i` to `j`, which is their own score plus `F[i-1][j-1]` in the table of their two key roots.
//!
//! The term `F[i][j-1]` is a running maximum, and maxima commute. So it is put off until the row is read, which is
//! only before a leaf (whose base it is) and before a node is scored. Other rows take one addition and one maximum.

#[cfg(target_arch = "x86_64")]
mod avx2;
mod layout;
mod portable;
mod strip;

pub(super) use layout::Side;
use layout::{Kind, Layout, Step};
use strip::Strip;

use super::cell::{self, Cell, LANES};
use super::subtrees::Subtrees;

/// Columns in a strip, unless one table is wider: few enough that a strip's rows stay in the first-level cache.
pub(super) const STRIP_WIDTH: usize = 1024;

/// The row operations. All rows are as wide as the strip.
trait Sweep<C: Cell> {
    fn prepare(&mut self, strip: &Strip<C>);

    /// Raises `row` to `base + scores`, and takes its running maximum.
    fn settle(&self, row: &mut [C], base: &[C], scores: &[C]);

    /// Settles with the base that starts at `bases[from]`, then writes each column's base cell from `bases[to]` on.
    fn settle_and_branch(&self, strip: &Strip<C>, row: &mut [C], bases: &mut [C], from: usize, to: usize, scores: &[C]);

    fn gather(&self, into: &mut [C], from: &[C], indices: &[u32]);
}

pub(super) fn has_avx2() -> bool {
    #[cfg(target_arch = "x86_64")]
    return avx2::Avx2::detect().is_some();
    #[cfg(not(target_arch = "x86_64"))]
    false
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
    pub fn bytes(&self) -> u64 {
        let (rows, columns) = (self.rows, self.columns);
        let width = self.side.steps(columns).min(self.strip_width.max(columns.nodes.len()) as u64) + LANES as u64;
        let ranks = rows.distinct.len() as u64 + 1;
        let cells = ranks * (columns.distinct.len() as u64 + 1) + (ranks + u64::from(rows.whole().height)) * width;
        let steps = self.side.steps(rows) + self.side.steps(columns);
        cells * cell::bytes(rows.whole().weight, columns.whole().weight) + steps * size_of::<Step>() as u64
    }

    /// Scores all pairs of subtrees, and lends `read` a look-up by row node and column node. Counts the cells filled.
    pub fn solve<R>(&self, cells: &mut u64, read: impl FnOnce(&dyn Fn(usize, usize) -> u32, u32) -> R) -> R {
        if cell::is_narrow(self.rows.whole().weight, self.columns.whole().weight) {
            self.solve_in::<u16, R>(cells, read)
        } else {
            self.solve_in::<u32, R>(cells, read)
        }
    }

    fn solve_in<C: Cell, R>(&self, cells: &mut u64, read: impl FnOnce(&dyn Fn(usize, usize) -> u32, u32) -> R) -> R {
        let (rows, columns) = (Layout::new(self.rows, self.side), Layout::new(self.columns, self.side));
        let widest_table = columns.table_steps(columns.tables.len() - 1).len();
        let widest_table =
            (0..columns.tables.len()).map(|table| columns.table_steps(table).len()).fold(widest_table, usize::max);
        let max_width = columns.steps.len().min(self.strip_width.max(widest_table)).next_multiple_of(LANES);
        let strip_cells = (rows.ranks() + rows.max_depth + 2) * max_width;
        C::with_scratch(strip_cells + rows.ranks() * columns.ranks(), |scratch| {
            let (strip_scratch, scores) = scratch.split_at_mut(strip_cells);
            let mut fill = Fill {
                rows: &rows,
                columns: &columns,
                strip: Strip::new(&columns, max_width),
                rows_weight: self.rows.whole().weight,
                strip_width: self.strip_width,
                scores,
            };
            *cells += fill.dispatch(self.use_avx2, strip_scratch);
            let by_rank = |row: usize, column: usize| scores[row * columns.ranks() + column].into();
            // A best mapping maps at least one of the roots, which have the last ranks.
            let with_row_root = (0..columns.ranks()).map(|column| by_rank(rows.ranks() - 1, column));
            let with_column_root = (0..rows.ranks()).map(|row| by_rank(row, columns.ranks() - 1));
            let best = with_row_root.chain(with_column_root).fold(0, u32::max);
            let rank =
                |layout: &Layout, tree: &Subtrees, node: usize| layout.rank_by_id[tree.ids[node] as usize] as usize;
            read(&|i, j| by_rank(rank(&rows, self.rows, i), rank(&columns, self.columns, j)), best)
        })
    }
}

struct Fill<'a, C> {
    rows: &'a Layout,
    columns: &'a Layout,
    strip: Strip<C>,
    rows_weight: u32,
    strip_width: usize,
    /// `S`, by the rank of the row and then of the column.
    scores: &'a mut [C],
}

impl<C: Cell> Fill<'_, C> {
    fn dispatch(&mut self, use_avx2: bool, scratch: &mut [C]) -> u64 {
        match use_avx2 {
            #[cfg(target_arch = "x86_64")]
            true if has_avx2() => avx2::Avx2::detect().unwrap().run(
                #[inline(always)]
                |sweep| self.all_strips(sweep, scratch),
            ),
            _ => self.all_strips(portable::Portable, scratch),
        }
    }

    #[inline(always)]
    fn all_strips(&mut self, mut sweep: impl Sweep<C>, scratch: &mut [C]) -> u64 {
        self.scores[..self.columns.ranks()].fill(C::ZERO);
        self.scores.iter_mut().step_by(self.columns.ranks()).for_each(|score| *score = C::ZERO);
        let mut cells = 0;
        while self.strip.advance(self.columns, self.rows_weight, self.strip_width) {
            sweep.prepare(&self.strip);
            self.one_strip(&sweep, scratch);
            cells += self.rows.steps.len() as u64 * self.strip.ranks.len() as u64;
        }
        cells
    }

    #[inline(always)]
    fn one_strip(&mut self, sweep: &impl Sweep<C>, scratch: &mut [C]) {
        let (rows, width) = (self.rows, self.strip.ranks.len());
        let (row, scratch) = scratch.split_at_mut(width);
        // `bases` holds `F[base(i)][base(j)]` for each depth, and `spread` holds `S` by row rank and column.
        let (bases, spread) = scratch.split_at_mut((rows.max_depth + 1) * width);
        bases[..width].copy_from_slice(&self.strip.floors);
        for table in 0..rows.tables.len() {
            let steps = rows.table_steps(table);
            row.copy_from_slice(&self.strip.floors);
            if steps[0].kind == Kind::New {
                self.score_subtree(sweep, steps[0].rank as usize, row, spread);
            }
            for (step, next) in steps.iter().zip(&steps[1..]) {
                let (from, scores) = (step.depth as usize * width, &spread[step.rank as usize * width..][..width]);
                match next.kind {
                    Kind::Leaf => {
                        sweep.settle_and_branch(&self.strip, row, bases, from, next.depth as usize * width, scores)
                    }
                    Kind::Other => raise(row, &bases[from..], scores),
                    Kind::New => {
                        sweep.settle(row, &bases[from..], scores);
                        self.score_subtree(sweep, next.rank as usize, row, spread);
                    }
                }
            }
        }
    }

    /// Scores the subtree of `rank`, whose children's forest is in `row`, against the strip's new subtrees.
    #[inline(always)]
    fn score_subtree(&mut self, sweep: &impl Sweep<C>, rank: usize, row: &[C], spread: &mut [C]) {
        let (strip, columns) = (&self.strip, self.columns);
        let (label, weight) = (self.rows.labels[rank], self.rows.weights[rank]);
        let (earlier, later) = self.scores.split_at_mut(rank * columns.ranks());
        let scores = &mut later[..columns.ranks()];
        let new = &mut scores[strip.new_ranks.clone()];
        sweep.gather(new, row, &strip.children_columns);
        let (first, count) = (strip.new_ranks.start, new.len());
        let (labels, weights) = (&columns.labels[first..][..count], &columns.weights[first..][..count]);
        let of_only_child = &earlier[self.rows.only_child[rank] as usize * columns.ranks() + first..][..count];
        let floors = &strip.children_floors[..count];
        for at in 0..count {
            let own = C::new(weight.min(weights[at]) << u32::from(label == labels[at]));
            new[at] = (new[at] - floors[at] + own).max(of_only_child[at]);
        }
        for &(parent, child) in &strip.only_children {
            scores[parent as usize] = scores[parent as usize].max(scores[child as usize]);
        }
        sweep.gather(&mut spread[rank * row.len()..], scores, &strip.ranks);
    }
}

#[inline(always)]
fn raise<C: Cell>(row: &mut [C], base: &[C], scores: &[C]) {
    let inputs = base.as_chunks::<LANES>().0.iter().zip(scores.as_chunks::<LANES>().0);
    for (block, (base, scores)) in row.as_chunks_mut::<LANES>().0.iter_mut().zip(inputs) {
        *block = std::array::from_fn(|lane| block[lane].max(base[lane] + scores[lane]));
    }
}

/// Runs `work`, which must be inlined to gain anything, compiled for AVX2 if that is wanted and present.
#[inline(always)]
pub(super) fn vectorised(use_avx2: bool, work: impl FnOnce()) {
    match use_avx2 {
        #[cfg(target_arch = "x86_64")]
        true if has_avx2() => avx2::Avx2::detect().unwrap().run(
            #[inline(always)]
            |_| work(),
        ),
        _ => work(),
    }
}
