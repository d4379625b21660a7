//! The string edit distance of two trees' preorder labels: a lower bound, and a map of where a mapping can lie.
//!
//! Write each node as its label, repeated as often as it weighs. A tree mapping keeps preorder, so it is an alignment
//! of the two strings at no greater cost. A mapping of cost at most `k` therefore passes a pair of positions only if
//! the distance of the prefixes plus that of the suffixes is at most `k`. Along a diagonal, prefix distances never
//! fall, so the furthest position at each cost describes them all (Ukkonen): `k * k` numbers, however long the trees.

use super::corridor::Corridor;
use super::tree::Node;

/// Stays negative whatever is added to it.
const UNREACHED: i32 = i32::MIN / 2;

/// Wave `e` holds, for each diagonal `j - i` in `-e..=e`, the greatest `i` at which the prefixes are within `e`.
struct Waves {
    a: Vec<u32>,
    b: Vec<u32>,
    /// Two unreached diagonals flank each wave, so that the next one reads it without a test.
    furthest: Vec<i32>,
    count: usize,
}

fn wave_start(cost: usize) -> usize {
    cost * (cost + 2) + 2
}

impl Waves {
    fn new(a: Vec<u32>, b: Vec<u32>) -> Self {
        let first = common_prefix(&a, &b) as i32;
        Self { a, b, furthest: vec![UNREACHED, UNREACHED, first, UNREACHED, UNREACHED], count: 1 }
    }

    fn wave(&self, cost: usize) -> &[i32] {
        &self.furthest[wave_start(cost)..][..2 * cost + 1]
    }

    fn push(&mut self) {
        let cost = self.count;
        self.count += 1;
        self.furthest.resize(wave_start(cost + 1), UNREACHED);
        let (earlier, wave) = self.furthest.split_at_mut(wave_start(cost));
        let (last, wave) = (&earlier[wave_start(cost - 1) - 2..], &mut wave[..2 * cost + 1]);
        let (a, b) = (&self.a[..], &self.b[..]);
        // Diagonals that miss the table stay unreached.
        for at in cost.saturating_sub(a.len())..=cost + cost.min(b.len()) {
            let diagonal = at as i32 - cost as i32;
            let reach = last[at].max(last[at + 1] + 1).max(last[at + 2] + 1);
            let reach = reach.min(a.len() as i32).min(b.len() as i32 - diagonal);
            wave[at] = reach + common_prefix(&a[reach as usize..], &b[(reach + diagonal) as usize..]) as i32;
        }
    }

    fn reaches_end(&self, cost: usize) -> bool {
        let at = (cost + self.b.len()).checked_sub(self.a.len());
        at.and_then(|at| self.wave(cost).get(at)) == Some(&(self.a.len() as i32))
    }
}

#[inline(always)]
fn common_prefix(a: &[u32], b: &[u32]) -> usize {
    a.iter().zip(b).take_while(|(a, b)| a == b).count()
}

fn spell(nodes: &[Node]) -> Vec<u32> {
    let mut letters = Vec::with_capacity(nodes.len());
    for node in nodes {
        letters.push(node.label);
        if node.weight > 1 {
            letters.resize(letters.len() + usize::from(node.weight) - 1, node.label);
        }
    }
    letters
}

pub(super) struct Wavefront<'a> {
    a: &'a [Node],
    b: &'a [Node],
    forward: Waves,
    backward: Option<Waves>,
}

impl<'a> Wavefront<'a> {
    pub fn new(a: &'a [Node], b: &'a [Node]) -> Self {
        Self { a, b, forward: Waves::new(spell(a), spell(b)), backward: None }
    }

    /// The greatest cost whose waves fit in `bytes`, between trees of this total weight.
    pub fn widest(weight: u32, bytes: u64) -> Option<u32> {
        let for_waves = bytes.checked_sub(16 * u64::from(weight))?;
        ((for_waves / 8).isqrt() as u32).checked_sub(2)
    }

    /// The string distance, if it is at most `limit`.
    pub fn distance(&mut self, limit: u32) -> Option<u32> {
        (0..=limit).find(|&cost| {
            if self.forward.count <= cost as usize {
                self.forward.push();
            }
            self.forward.reaches_end(cost as usize)
        })
    }

    /// A corridor that holds every mapping of cost at most `limit`, which is no less than the string distance.
    pub fn corridor(&mut self, limit: u32) -> Corridor {
        let limit = limit as usize;
        let forward = &mut self.forward;
        let reversed = |letters: &[u32]| letters.iter().rev().copied().collect();
        let backward = self.backward.get_or_insert_with(|| Waves::new(reversed(&forward.a), reversed(&forward.b)));
        for waves in [&mut *forward, &mut *backward] {
            (waves.count..=limit).for_each(|_| waves.push());
        }

        let (a_len, b_len) = (forward.a.len() as i32, forward.b.len() as i32);
        let mut least = vec![i32::MAX; a_len as usize + 1];
        let mut greatest = vec![i32::MIN; a_len as usize + 1];
        let mut marked = vec![-1; 2 * limit + 1];
        for cost in 0..=limit {
            let (spent, left) = (cost as i32, (limit - cost) as i32);
            let (ahead, behind) = (forward.wave(cost), backward.wave(limit - cost));
            for diagonal in (-spent).max(b_len - a_len - left)..=spent.min(b_len - a_len + left) {
                let last = ahead[(diagonal + spent) as usize];
                let first = a_len - behind[(b_len - a_len - diagonal + left) as usize];
                if first > last {
                    continue;
                }
                let marked = &mut marked[(diagonal + limit as i32) as usize];
                for i in first.max(*marked + 1)..=last {
                    least[i as usize] = least[i as usize].min(i + diagonal);
                    greatest[i as usize] = greatest[i as usize].max(i + diagonal);
                }
                *marked = last;
            }
        }

        let mut node_at = Vec::with_capacity(b_len as usize + 1);
        for (index, node) in self.b.iter().enumerate() {
            node_at.resize(node_at.len() + usize::from(node.weight), index as u32);
        }
        node_at.push(self.b.len() as u32);
        let starts =
            self.a.iter().scan(0, |start, node| Some(std::mem::replace(start, *start + usize::from(node.weight))));
        Corridor::new(
            starts.chain([a_len as usize]).map(|i| node_at[least[i] as usize]..node_at[greatest[i] as usize] + 1),
        )
    }
}
