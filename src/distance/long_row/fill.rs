//! Runs every row over one strip of columns after another.
//!
//! The term `F[i][j-1]` of the recursion is a running maximum, and maxima commute. So it is put off until the row is
//! read, which is only before a leaf (whose base it is) and before a subtree is scored. Any other step takes one
//! addition and one maximum for each cell.

use super::Sweep;
use super::rows::Rows;
use super::strip::Strip;
use crate::distance::cell::{Cell, LANES};

pub(super) struct Fill<'a, C: Cell> {
    pub rows: &'a Rows<'a>,
    pub strip: Strip<'a, C>,
    pub strip_width: usize,
    /// `S`, by the id of the row and then the rank of the column.
    pub scores: &'a mut [C],
    pub stride: usize,
}

/// The scratch cells that `Fill` needs for each column of a strip.
pub(super) fn scratch_rows(ids: usize, levels: usize, kept: usize) -> usize {
    1 + levels + kept + ids
}

impl<C: Cell> Fill<'_, C> {
    /// Returns the number of cells filled.
    #[inline(always)]
    pub fn all_strips<S: Sweep<C>>(&mut self, sweep_for: impl Fn(&Strip<C>) -> S, scratch: &mut [C]) -> u64 {
        self.scores[..self.stride].fill(C::ZERO);
        let mut cells = 0;
        while self.strip.advance(self.rows.walk.tree.weight(), self.strip_width) {
            let mut sweep = sweep_for(&self.strip);
            cells += self.one_strip(&mut sweep, scratch) * self.strip.width as u64;
        }
        cells
    }

    /// Returns the number of rows filled.
    #[inline(always)]
    fn one_strip(&mut self, sweep: &mut impl Sweep<C>, scratch: &mut [C]) -> u64 {
        let (rows, width) = (self.rows, self.strip.width);
        let distinct = &rows.walk.tree.distinct;
        let (row, scratch) = scratch.split_at_mut(width);
        // By level, `F[base(i)][base(j)]` for each column `j`.
        let (bases, scratch) = scratch.split_at_mut(rows.levels * width);
        // The kept rows of children's forests, and by id its `S` for each column.
        let (kept, spread) = scratch.split_at_mut(rows.kept * width);
        for empty_forest in [&mut *row, &mut bases[..width], &mut kept[..width]] {
            empty_forest.copy_from_slice(&self.strip.floors[..width]);
        }
        let mut filled = 0;
        for (id, subtree) in distinct.iter().enumerate().skip(1) {
            let child = rows.walk.path_child(subtree);
            if child + 1 != id {
                row.copy_from_slice(&kept[rows.kept_at[child] as usize * width..][..width]);
            }
            if child != 0 {
                // A step is carried out when the next one shows whether the row must be settled.
                let (mut base, mut scores) = (0, &spread[child * width..][..width]);
                let steps = rows.steps(id);
                for next in steps {
                    let next_base = next.level as usize * width;
                    if next.is_leaf {
                        sweep.settle_leaf(&self.strip, row, bases, base, next_base, scores);
                    } else {
                        raise(row, &bases[base..], scores);
                    }
                    (base, scores) = (next_base, &spread[next.id as usize * width..][..width]);
                }
                sweep.settle(row, &bases[base..], scores);
                filled += steps.len() as u64 + 1;
            }
            if rows.kept_at[id] != 0 {
                kept[rows.kept_at[id] as usize * width..][..width].copy_from_slice(row);
            }
            self.score_subtree(sweep, id, row, &mut spread[id * width..][..width]);
        }
        filled
    }

    /// Scores subtree `id`, whose children's forest is in `row`, against the strip's new subtrees.
    #[inline(always)]
    fn score_subtree(&mut self, sweep: &impl Sweep<C>, id: usize, row: &[C], spread: &mut [C]) {
        let (strip, walk) = (&self.strip, &self.rows.walk);
        let subtree = &walk.tree.distinct[id];
        let root = walk.tree.nodes[subtree.root as usize];
        let (earlier, later) = self.scores.split_at_mut(id * self.stride);
        let scores = &mut later[..self.stride];
        scores[0] = C::ZERO;

        let (first, blocks) = (strip.new_ranks.start, strip.new_ranks.len().div_ceil(LANES));
        let new = &mut scores[first..][..blocks * LANES];
        sweep.children_scores(strip, row, new);
        let new = new.as_chunks_mut::<LANES>().0;
        let labels = &strip.labels[first..].as_chunks::<LANES>().0[..blocks];
        let weights = &strip.weights[first..].as_chunks::<LANES>().0[..blocks];
        let floors = &strip.children_floors[first..].as_chunks::<LANES>().0[..blocks];
        let of_only_child = &earlier[walk.only_child(subtree) * self.stride + first..].as_chunks::<LANES>().0[..blocks];
        for block in 0..blocks {
            new[block] = std::array::from_fn(|lane| {
                let lesser = C::new(root.weight.into()).min(weights[block][lane]);
                let own = lesser + if root.label == labels[block][lane] { lesser } else { C::ZERO };
                (new[block][lane] - floors[block][lane] + own).max(of_only_child[block][lane])
            });
        }
        for &(parent, child) in strip.only_children.iter() {
            scores[parent as usize] = scores[parent as usize].max(scores[child as usize]);
        }
        sweep.spread(strip, scores, spread);
    }
}

#[inline(always)]
fn raise<C: Cell>(row: &mut [C], base: &[C], scores: &[C]) {
    let inputs = base.as_chunks::<LANES>().0.iter().zip(scores.as_chunks::<LANES>().0);
    for (block, (base, scores)) in row.as_chunks_mut::<LANES>().0.iter_mut().zip(inputs) {
        *block = std::array::from_fn(|lane| block[lane].max(base[lane] + scores[lane]));
    }
}
