//! Chooses how to score all pairs of subtrees: along left paths, right paths or heavy paths, and with which tree as
//! the rows. Every choice is exact, since the distance is symmetric and survives mirroring; only the cost differs.

use super::heavy_path::HeavyPath;
use super::long_row::{LongRow, STRIP_WIDTH};
use super::subtrees::{Side, Subtrees};

/// Rough cells for each processor cycle.
const LONG_ROW_SPEED: u64 = 4;
const HEAVY_PATH_SPEED: u64 = 1;
/// A plan that is slower still is not taken to save memory: a refusal is better than quartic time.
const MAX_SLOWDOWN: u64 = 16;

enum Method<'a> {
    LongRow(LongRow<'a>),
    HeavyPath(HeavyPath<'a>),
}

pub(super) struct Plan<'a> {
    method: Method<'a>,
    /// Whether the method's first tree is `b`.
    is_swapped: bool,
    use_avx2: bool,
    pub cycles: u64,
    pub bytes: u64,
}

impl<'a> Plan<'a> {
    /// The quickest plan that fits `memory_limit`, or else the smallest.
    pub fn choose(a: &'a Subtrees, b: &'a Subtrees, use_avx2: bool, memory_limit: u64) -> Self {
        let long_row = |side: Side| {
            let (a_steps, b_steps) = (a.steps[side as usize], b.steps[side as usize]);
            // Each row has a fixed cost, so few long rows beat many short ones.
            let is_swapped = a_steps > b_steps;
            let (rows, columns) = if is_swapped { (b, a) } else { (a, b) };
            let kernel = LongRow { rows, columns, side, strip_width: STRIP_WIDTH, use_avx2 };
            let cycles = a_steps.saturating_mul(b_steps) / LONG_ROW_SPEED;
            Plan { method: Method::LongRow(kernel), is_swapped, use_avx2, cycles, bytes: kernel.bytes() }
        };
        let heavy_path = |is_swapped: bool| {
            let kernel = if is_swapped { HeavyPath::new(b.nodes, a.nodes) } else { HeavyPath::new(a.nodes, b.nodes) };
            let (cycles, bytes) = (kernel.cells() / HEAVY_PATH_SPEED, kernel.bytes());
            Plan { method: Method::HeavyPath(kernel), is_swapped, use_avx2, cycles, bytes }
        };
        let quickest = std::cmp::min_by_key(long_row(Side::First), long_row(Side::Last), |plan| plan.cycles);
        let (n, m) = (a.nodes.len() as u64, b.nodes.len() as u64);
        if quickest.bytes <= memory_limit && quickest.cycles <= (n * m).saturating_mul(n.min(m)) / HEAVY_PATH_SPEED {
            return quickest;
        }
        let plans = [long_row(Side::First), long_row(Side::Last), heavy_path(false), heavy_path(true)];
        let bearable = plans.iter().fold(u64::MAX, |least, plan| least.min(plan.cycles)).saturating_mul(MAX_SLOWDOWN);
        let bearable = plans.into_iter().filter(|plan| plan.cycles <= bearable);
        bearable.min_by_key(|plan| (plan.bytes.max(memory_limit), plan.cycles)).unwrap_or(quickest)
    }

    /// Lends `read` the scores by node of `a` and node of `b`, and the best score. Adds the cells filled to `cells`.
    pub fn solve<R>(&self, cells: &mut u64, read: impl FnOnce(&dyn Fn(usize, usize) -> u32, u32) -> R) -> R {
        let in_order = |scores: &dyn Fn(usize, usize) -> u32, best| {
            read(&|i, j| if self.is_swapped { scores(j, i) } else { scores(i, j) }, best)
        };
        match &self.method {
            Method::LongRow(kernel) => kernel.solve(cells, in_order),
            Method::HeavyPath(kernel) => {
                *cells += kernel.cells();
                kernel.solve(self.use_avx2, in_order)
            }
        }
    }
}
