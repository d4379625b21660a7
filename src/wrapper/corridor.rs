//! The alignment of a wide row, in time that grows with its width if it fits its slots well.
//!
//! The pairs along the diagonal are one assignment, so the best gains at least as much. A cell of the table is dropped if
//! it would fall short of that even with the greatest gain for every pair that remains. No best assignment passes through
//! such a cell, so the result is that of [`align`], ties included.

use super::align;

/// A smaller table is filled as quickly as it is bounded.
const LEAST_WIDTH: usize = 16;
const DROPPED: f32 = f32::NEG_INFINITY;

#[derive(Clone, Copy)]
enum Step {
    SkipNode,
    SkipSlot,
    Take,
}

/// What is gained by going down the first diagonal and then, from the best place on, down the last. `None` if a pair
/// gains more than `most` after all.
fn sure_gain(nodes: usize, slots: usize, most: f32, gain: &impl Fn(usize, usize) -> f32) -> Option<f32> {
    let (pairs, mut first, mut best) = (nodes.min(slots), 0.0f32, 0.0f32);
    for pair in 0..pairs {
        let own = gain(pair, pair);
        let last = if nodes == slots { own } else { gain(pair + nodes - pairs, pair + slots - pairs) };
        if own.max(last) > most {
            return None;
        }
        first += own.max(0.0);
        best = first.max(best + last.max(0.0));
    }
    Some(best)
}

/// As [`align`] where no slot repeats, and no pair gains more than `most`.
pub(crate) fn align_singles(
    nodes: usize,
    slots: usize,
    most: f32,
    gain: impl Fn(usize, usize) -> f32,
) -> Vec<Option<usize>> {
    let Some(sure) = (nodes.min(slots) >= LEAST_WIDTH).then(|| sure_gain(nodes, slots, most, &gain)).flatten() else {
        return align(nodes, slots, |_| false, gain);
    };
    // The margin is for rounding.
    let may_win = |so_far: f32, node: usize, slot: usize| {
        so_far + most * (nodes - node).min(slots - slot) as f32 >= 0.999 * sure - 0.01
    };
    // `best[j]` uses the first j slots for the nodes so far. Only those from `first` to `last` may be kept.
    let mut best = Vec::from_iter((0..=slots).map(|slot| if may_win(0.0, 0, slot) { 0.0 } else { DROPPED }));
    let (mut first, mut last) = (0, best.iter().rposition(|&cell| cell > DROPPED).unwrap_or(0));
    let (mut steps, mut rows) = (Vec::new(), Vec::with_capacity(nodes));
    for node in 0..nodes {
        rows.push((steps.len(), first));
        let (mut diagonal, mut left) = (DROPPED, DROPPED);
        for (slot, cell) in best.iter_mut().enumerate().skip(first) {
            let above = *cell;
            let mut choice = if slot > 0 && left >= above { (left, Step::SkipSlot) } else { (above, Step::SkipNode) };
            if diagonal + most > choice.0 && may_win(diagonal + most, node + 1, slot) {
                let gain = gain(node, slot - 1);
                if gain > 0.0 && diagonal + gain > choice.0 {
                    choice = (diagonal + gain, Step::Take);
                }
            }
            steps.push(choice.1);
            (diagonal, left) = (above, if may_win(choice.0, node + 1, slot) { choice.0 } else { DROPPED });
            *cell = left;
            if slot > last && left == DROPPED {
                break;
            }
        }
        last = first + (steps.len() - rows[node].0) - 1;
        last -= best[..=last].iter().rev().take_while(|&&cell| cell == DROPPED).count();
        first += best[first..].iter().take_while(|&&cell| cell == DROPPED).count();
    }
    let (mut assigned, mut node, mut slot) = (vec![None; nodes], nodes, slots);
    while node > 0 && slot > 0 {
        let (start, first) = rows[node - 1];
        match steps[start + slot - first] {
            Step::SkipNode => node -= 1,
            Step::SkipSlot => slot -= 1,
            Step::Take => {
                (node, slot) = (node - 1, slot - 1);
                assigned[node] = Some(slot);
            }
        }
    }
    assigned
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use xxhash_rust::xxh3::xxh3_64_with_seed;

    use super::*;

    #[test]
    fn it_gives_what_the_full_table_gives() {
        for seed in 0..3000 {
            let dice = |sides: usize, key: usize| xxh3_64_with_seed(&key.to_le_bytes(), seed) as usize % sides;
            let (nodes, slots, noise) = (16 + dice(12, 0), 16 + dice(12, 1), 1 + dice(20, 2));
            let gain = |node: usize, slot: usize| match dice(noise, 99 + 99 * node + slot) {
                0 => [-1.0, 0.1, 0.4, 0.8][dice(4, 9999 + 99 * node + slot)],
                _ if node == slot || node + slots == slot + nodes => 0.8,
                _ => -1.0,
            };
            assert_eq!(align_singles(nodes, slots, 0.8, gain), align(nodes, slots, |_| false, gain), "{seed}");
        }
    }

    #[test]
    fn a_row_that_fits_is_compared_with_few_slots() {
        let calls = Cell::new(0);
        let gain = |node: usize, slot: usize| {
            calls.set(calls.get() + 1);
            if node == slot { 0.8 } else { 0.1 }
        };
        assert_eq!(align_singles(300, 300, 0.8, gain)[299], Some(299));
        assert!(calls.get() <= 3 * 300);
    }
}
