//! Takes a pair from the cheapest test to the dearest kernel, and stops as soon as the question is answered.

use super::corridor::Corridor;
use super::dense::Plan;
use super::near::{Outcome, Search};
use super::subtrees::{Side, Subtrees};
use super::tree::{Node, mirrored, total_weight};
use super::wavefront::Wavefront;
use super::{Error, Kernel, Options, Tree, alignment, greedy, histogram, mapping, textbook, top_down, trim};

/// The search among close mappings may take one part in this many of the time of the whole tables.
const NEAR_SHARE: u64 = 2;
/// If the whole tables do not fit, the search may take this many cycles for each byte of the memory limit.
const LAST_RESORT_CYCLES_A_BYTE: u64 = 64;
/// Trees are mirrored if that saves this factor of rows.
const MIRROR_GAIN: u64 = 4;
/// The ratio of the two string bounds' speeds.
const ALIGNED_CELLS_A_WAVE_CELL: u64 = 32;

pub(super) struct Pair<'a> {
    options: &'a Options,
    a: &'a Tree,
    b: &'a Tree,
    /// The table cells filled so far.
    pub cells: u64,
}

impl<'a> Pair<'a> {
    pub fn new(options: &'a Options, a: &'a Tree, b: &'a Tree) -> Self {
        Self { options, a, b, cells: 0 }
    }

    /// The distance if it is at most `limit`. With `decide_only`, any number up to `limit` may stand in for it.
    pub fn distance(&mut self, limit: u64, decide_only: bool) -> Result<Option<u64>, Error> {
        let (a, b, weight) = (self.a, self.b, self.a.weight() + self.b.weight());
        let distance = match self.options.kernel {
            Kernel::Textbook => {
                self.check_memory(textbook::bytes(&a.nodes, &b.nodes))?;
                Some(textbook::distance(&a.nodes, &b.nodes, &mut self.cells))
            }
            _ if a.weight().abs_diff(b.weight()) > limit => None,
            _ if limit < weight && histogram::lower_bound(a, b) > limit => None,
            Kernel::TopDown => {
                let score = top_down::score(&Subtrees::of(&a.nodes), &Subtrees::of(&b.nodes), &mut self.cells);
                Some(weight - u64::from(score))
            }
            _ => self.exact(limit.min(weight) as u32, decide_only)?.map(u64::from),
        };
        Ok(distance.filter(|&distance| distance <= limit))
    }

    fn exact(&mut self, limit: u32, decide_only: bool) -> Result<Option<u32>, Error> {
        if decide_only {
            let upper = (self.a.weight() + self.b.weight()) as u32 - greedy::score(&self.a.nodes, &self.b.nodes);
            if upper <= limit {
                return Ok(Some(upper));
            }
        }
        let trimmed = trim::trim(&self.a.nodes, &self.b.nodes);
        let (a, b) = trimmed.as_ref().map_or((&self.a.nodes[..], &self.b.nodes[..]), |(a, b)| (a, b));
        // Both trees lose the same nodes.
        let removed = if trimmed.is_some() { self.a.weight() as u32 - total_weight(a) } else { 0 };
        let (a_weight, b_weight) = (self.a.weight() as u32 - removed, self.b.weight() as u32 - removed);
        let weight = a_weight + b_weight;
        if a.len() == 1 || b.len() == 1 {
            let best = a.iter().flat_map(|node| b.iter().map(|&other| node.score(other))).fold(0, u32::max);
            return Ok(Some(weight - best));
        }
        #[cfg(target_arch = "x86_64")]
        if self.use_avx2()
            && let Some(best) = super::small::score((a, a_weight), (b, b_weight), &mut self.cells)
        {
            return Ok(Some(weight - best));
        }
        if limit < weight && self.strings_are_beyond(a, b, weight, limit) {
            return Ok(None);
        }
        let a = histogram::merge_foreign_labels(a, self.b.histogram());
        let b = histogram::merge_foreign_labels(b, self.a.histogram());
        let (a_subtrees, b_subtrees) = (Subtrees::of(&a), Subtrees::of(&b));
        let plan = self.plan(&a_subtrees, &b_subtrees);
        // The top-down bound is quadratic, so it is no shortcut for trees whose tables do not even fit.
        if decide_only && plan.bytes <= self.options.memory_limit {
            let upper = weight - top_down::score(&a_subtrees, &b_subtrees, &mut self.cells);
            if upper <= limit {
                return Ok(Some(upper));
            }
        }
        // The banded kernel follows last children, so trees that are deep along their first are turned round.
        let steps = |side: Side| a_subtrees.steps[side as usize] + b_subtrees.steps[side as usize];
        let turned = (steps(Side::Last) > MIRROR_GAIN * steps(Side::First)).then(|| (mirrored(&a), mirrored(&b)));
        let (a, b) = turned.as_ref().map_or((&*a, &*b), |(a, b)| (a, b));
        match (Search { limit, decide_only, ..self.search(&plan) }).run(a, b, &mut self.cells) {
            Outcome::Exact(distance, _) => Ok(Some(distance)),
            Outcome::Within => Ok(Some(limit)),
            Outcome::Beyond => Ok(None),
            Outcome::GaveUp => {
                self.check_memory(plan.bytes)?;
                Ok(Some(weight - plan.solve(&mut self.cells, |_, best| best)))
            }
        }
    }

    /// Whether even the two preorders, of `weight` together, are further apart than `limit`.
    fn strings_are_beyond(&mut self, a: &[Node], b: &[Node], weight: u32, limit: u32) -> bool {
        let area = a.len() as u64 * b.len() as u64;
        if area > self.options.memory_limit {
            // Such trees are either close, or about to be refused.
            false
        } else if u64::from(limit).pow(2) < area / ALIGNED_CELLS_A_WAVE_CELL {
            Wavefront::new(a, b, limit).distance().is_none()
        } else {
            self.cells += area;
            weight - alignment::score(a, b, self.use_avx2()) > limit
        }
    }

    fn use_avx2(&self) -> bool {
        self.options.kernel != Kernel::Portable
    }

    pub fn mapping(&mut self) -> Result<Vec<(usize, usize)>, Error> {
        let (a, b) = (&self.a.nodes[..], &self.b.nodes[..]);
        let (a_subtrees, b_subtrees) = (Subtrees::of(a), Subtrees::of(b));
        let mut plan = self.plan(&a_subtrees, &b_subtrees);
        plan.bytes += mapping::bytes((a.len() as u64 + 1) * (b.len() as u64 + 1));
        let search = self.search(&plan);
        if let Outcome::Exact(_, tables) = search.run(a, b, &mut self.cells) {
            let (banded, corridor) = &*tables;
            return Ok(mapping::trace(a, b, corridor, &|i, j| banded.score(corridor, i, j)));
        }
        self.check_memory(plan.bytes)?;
        let corridor = Corridor::whole(a.len(), b.len());
        Ok(plan.solve(&mut self.cells, |scores, _| mapping::trace(a, b, &corridor, scores)))
    }

    fn plan<'t>(&self, a: &'t Subtrees, b: &'t Subtrees) -> Plan<'t> {
        Plan::choose(a, b, self.use_avx2(), self.options.memory_limit)
    }

    fn search(&self, plan: &Plan) -> Search {
        let lower = histogram::lower_bound(self.a, self.b) as u32;
        let bytes = self.options.memory_limit;
        let last_resort = bytes.saturating_mul(LAST_RESORT_CYCLES_A_BYTE);
        let cycles = if plan.bytes <= bytes { plan.cycles / NEAR_SHARE } else { last_resort };
        Search { lower, limit: u32::MAX, decide_only: false, cycles, bytes }
    }

    fn check_memory(&self, needed: u64) -> Result<(), Error> {
        let (nodes, limit) = ((self.a.len(), self.b.len()), self.options.memory_limit);
        if needed > limit { Err(Error::TooLarge { nodes, places: None, needed, limit }) } else { Ok(()) }
    }
}
