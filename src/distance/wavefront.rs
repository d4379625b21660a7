//! The string edit distance of two trees' preorder labels: a lower bound, and a map of where a mapping can lie.
//!
//! Write each node as its label, repeated as often as it weighs. A tree mapping keeps preorder, so it is an alignment
//! of the two strings at no greater cost. A mapping of cost at most `k` therefore passes a pair of positions only if
//! the distance of the prefixes plus that of the suffixes is at most `k`. Along a diagonal, prefix distances never
//! fall, so the furthest position at each cost describes them all (Ukkonen): `k * k` numbers, however long the trees.

use super::corridor::Corridor;
use super::tree::{Node, total_weight};

/// Stays negative whatever is added to it.
const UNREACHED: i32 = i32::MIN / 2;

/// Wave `e` holds, for each diagonal `j - i` in `-e..=e`, the greatest `i` at which the prefixes are within `e`.
/// Two unreached diagonals flank each wave, so that the next one reads it without a test.
fn wave_start(cost: usize) -> usize {
    cost * (cost + 2) + 2
}

fn spell(nodes: &[Node], weight: u32) -> Vec<u32> {
    if weight as usize == nodes.len() {
        return nodes.iter().map(|node| node.label).collect();
    }
    let mut letters = Vec::with_capacity(weight as usize);
    nodes.iter().for_each(|node| letters.extend(std::iter::repeat_n(node.label, node.weight.into())));
    letters
}

/// Where each node starts in the string, and then the string's length.
fn starts(nodes: &[Node]) -> impl Iterator<Item = usize> {
    let ends = nodes.iter().scan(0, |end, node| {
        *end += usize::from(node.weight);
        Some(*end)
    });
    std::iter::once(0).chain(ends)
}

pub(super) struct Wavefront<'a> {
    a_nodes: &'a [Node],
    b_nodes: &'a [Node],
    a: Vec<u32>,
    b: Vec<u32>,
    /// No alignment dearer than this is looked for.
    limit: u32,
    furthest: Vec<i32>,
    waves: u32,
}

impl<'a> Wavefront<'a> {
    pub fn new(a_nodes: &'a [Node], b_nodes: &'a [Node], limit: u32) -> Self {
        let (a, b) = (spell(a_nodes, total_weight(a_nodes)), spell(b_nodes, total_weight(b_nodes)));
        let mut furthest = Vec::with_capacity(wave_start(limit.min(64) as usize + 1));
        furthest.extend([UNREACHED, UNREACHED, common_prefix(&a, &b) as i32, UNREACHED, UNREACHED]);
        Self { a_nodes, b_nodes, a, b, limit, furthest, waves: 1 }
    }

    /// The greatest cost whose waves fit in `bytes`, between trees of this total weight.
    pub fn widest(weight: u32, bytes: u64) -> Option<u32> {
        let for_waves = bytes.checked_sub(16 * u64::from(weight))?;
        ((for_waves / 4).isqrt() as u32).checked_sub(2)
    }

    /// The diagonal on which both strings end.
    fn last_diagonal(&self) -> i32 {
        self.b.len() as i32 - self.a.len() as i32
    }

    fn reach(&self, cost: u32, diagonal: i32) -> i32 {
        if diagonal.unsigned_abs() > cost {
            return UNREACHED;
        }
        self.furthest[wave_start(cost as usize) + (cost as i32 + diagonal) as usize]
    }

    fn advance_to(&mut self, last_cost: u32) {
        while self.waves <= last_cost {
            let (cost, goal) = (self.waves as i32, self.last_diagonal());
            self.waves += 1;
            self.furthest.resize(wave_start(cost as usize + 1), UNREACHED);
            let (a, b, left) = (&self.a[..], &self.b[..], self.limit as i32 - cost);
            // Diagonals that miss the table, or are too far from the goal for what is left, stay unreached.
            let lowest = (-cost).max(-(a.len() as i32)).max(goal - left);
            let count = (cost.min(b.len() as i32).min(goal + left) + 1 - lowest).max(0) as usize;
            if count == 0 {
                continue;
            }
            let (earlier, wave) = self.furthest.split_at_mut(wave_start(cost as usize));
            let before = &earlier[wave_start(cost as usize - 1) - 2 + (cost + lowest) as usize..][..count + 2];
            let wave = &mut wave[(cost + lowest) as usize..][..count];
            for ((diagonal, reach), before) in (lowest..).zip(wave).zip(before.windows(3)) {
                let i = before[0].max(before[1].max(before[2]) + 1);
                *reach = match (a.get(i as usize), b.get((i + diagonal) as usize)) {
                    (Some(x), Some(y)) if x != y => i,
                    (Some(_), Some(_)) => i + common_prefix(&a[i as usize..], &b[(i + diagonal) as usize..]) as i32,
                    _ => i.min(a.len() as i32).min(b.len() as i32 - diagonal),
                };
            }
        }
    }

    /// The string distance, if it is within the limit.
    pub fn distance(&mut self) -> Option<u32> {
        (self.last_diagonal().unsigned_abs()..=self.limit).find(|&cost| {
            self.advance_to(cost);
            self.reach(cost, self.last_diagonal()) == self.a.len() as i32
        })
    }

    /// A corridor that holds every mapping of at most `cost`, which lies between the string distance and the limit.
    pub fn corridor(&mut self, cost: u32) -> Corridor {
        self.advance_to(cost);
        let (lowest, highest) = self.diagonals_by_position(cost);
        let mut node_at = vec![0; self.b.len() + 1];
        starts(self.b_nodes).skip(1).for_each(|start| node_at[start] = 1);
        (1..node_at.len()).for_each(|position| node_at[position] += node_at[position - 1]);
        let window = |i: usize| node_at[(i as i32 + lowest[i]) as usize]..node_at[(i as i32 + highest[i]) as usize] + 1;
        Corridor::new(self.a_nodes.len() + 1, starts(self.a_nodes).map(window))
    }

    /// For each position in `a`, the least and greatest diagonal on which an alignment within `cost` passes it.
    ///
    /// Waves run back from the end. A diagonal drops out once the forward waves cannot meet it within the cost.
    fn diagonals_by_position(&self, cost: u32) -> (Vec<i32>, Vec<i32>) {
        let (a, b) = (&self.a[..], &self.b[..]);
        let (mut lowest, mut highest) = (vec![i32::MAX; a.len() + 1], vec![i32::MIN; a.len() + 1]);
        // By diagonal, the least `i` reached by the last wave, and the least that has been marked.
        let slot = |diagonal: i32| (diagonal - self.last_diagonal() + cost as i32 + 2) as usize;
        let (mut least, mut marked) = (vec![-UNREACHED; 2 * cost as usize + 5], vec![i32::MAX; 2 * cost as usize + 5]);
        least[slot(self.last_diagonal())] = a.len() as i32 + 1;
        let mut diagonals = (self.last_diagonal(), self.last_diagonal());
        for left in (0..=cost).rev() {
            let (mut alive, mut lower_neighbour) = ((i32::MAX, i32::MIN), -UNREACHED);
            for diagonal in diagonals.0..=diagonals.1 {
                let own = std::mem::replace(&mut least[slot(diagonal)], -UNREACHED);
                let i = (own.min(lower_neighbour) - 1).min(least[slot(diagonal) + 1]).max(-diagonal).max(0);
                lower_neighbour = own;
                let last = self.reach(left, diagonal);
                if last < 0 || i > a.len() as i32 || i + diagonal > b.len() as i32 {
                    continue;
                }
                let prefixes = a[..i as usize].iter().rev().zip(b[..(i + diagonal) as usize].iter().rev());
                let first = i - prefixes.take_while(|(a, b)| a == b).count() as i32;
                if first <= last {
                    let new = first as usize..(last + 1).min(marked[slot(diagonal)]).max(first) as usize;
                    for (lowest, highest) in lowest[new.clone()].iter_mut().zip(&mut highest[new]) {
                        (*lowest, *highest) = (diagonal.min(*lowest), diagonal.max(*highest));
                    }
                    (least[slot(diagonal)], marked[slot(diagonal)]) = (first, first);
                    alive = (alive.0.min(diagonal), diagonal);
                }
            }
            diagonals = (alive.0 - 1, alive.1 + 1);
        }
        (lowest, highest)
    }
}

#[inline(always)]
fn common_prefix(a: &[u32], b: &[u32]) -> usize {
    a.iter().zip(b).take_while(|(a, b)| a == b).count()
}
