//! Finds the distance of close trees in a corridor that widens until it is known to hold a best mapping.
//!
//! The corridor for a cost `k` holds every mapping of cost at most `k`. So a search in it either finds the distance,
//! or shows that the distance is above `k`; and whatever it finds is a real mapping, hence an upper bound. The first
//! `k` is the string distance, a lower bound that is often the answer.

use super::banded::Banded;
use super::corridor::Corridor;
use super::tree::{Node, total_weight};
use super::wavefront::Wavefront;

/// Rough processor cycles, to weigh this search against filling whole tables.
const CYCLES_A_WAVE_CELL: u64 = 12;
const CYCLES_A_BANDED_CELL: u64 = 4;
const CYCLES_A_NODE: u64 = 60;
/// A search visits each cell of its corridor about this often, once for each table that it lies in.
const VISITS: u64 = 6;

pub(super) enum Outcome<'a> {
    /// The distance, and the tables of a mapping that costs it.
    Exact(u32, Box<(Banded<'a>, Corridor)>),
    /// The distance is at most the limit, which was all that was asked.
    Within,
    Beyond,
    /// The search would take more than it was allowed.
    GaveUp,
}

pub(super) struct Search {
    /// A known lower bound of the distance.
    pub lower: u32,
    pub limit: u32,
    pub decide_only: bool,
    pub cycles: u64,
    pub bytes: u64,
}

impl Search {
    /// Adds the cells that it fills to `cells`.
    pub fn run<'a>(&self, a: &'a [Node], b: &'a [Node], cells: &mut u64) -> Outcome<'a> {
        let (a_weight, b_weight) = (total_weight(a), total_weight(b));
        let weight = a_weight + b_weight;
        let Some(cycles) = self.cycles.checked_sub(CYCLES_A_NODE * (a.len() + b.len()) as u64) else {
            return Outcome::GaveUp;
        };
        let Some(widest) = Wavefront::widest(weight, self.bytes / 4) else { return Outcome::GaveUp };
        let widest = widest.min((cycles / CYCLES_A_WAVE_CELL).isqrt() as u32).min(self.limit);
        if self.lower > widest {
            return Outcome::GaveUp;
        }
        let mut waves = Wavefront::new(a, b, widest);
        let lower = match waves.distance() {
            Some(lower) => lower,
            None if widest == self.limit => return Outcome::Beyond,
            None => return Outcome::GaveUp,
        };

        let budget = cycles / CYCLES_A_BANDED_CELL;
        let mut banded = Banded::new(a, b);
        let mut cost = lower;
        loop {
            let corridor = waves.corridor(cost);
            if banded.work + VISITS * corridor.area() as u64 > budget || Banded::bytes(&corridor) > self.bytes / 2 {
                return Outcome::GaveUp;
            }
            // Deleted and inserted weight sum to at most the cost, and differ as the trees' weights do.
            let deletable = (cost + a_weight - b_weight) / 2;
            let work_before = banded.work;
            let score = banded.solve(&corridor, deletable, budget);
            *cells += banded.work - work_before;
            let Some(upper) = score.map(|score| weight - score) else { return Outcome::GaveUp };
            if upper <= self.limit && upper <= cost + 1 {
                return Outcome::Exact(upper, Box::new((banded, corridor)));
            } else if upper <= self.limit && self.decide_only {
                return Outcome::Within;
            } else if cost == self.limit {
                return Outcome::Beyond;
            } else if cost == widest {
                return Outcome::GaveUp;
            }
            cost = (cost + 3 * (cost - lower) + 8).min(upper - 1).min(widest);
        }
    }
}
