//! The best order-keeping assignment of sibling nodes to slots. Either side may have a surplus.

use smallvec::{SmallVec, smallvec};

/// What a run pays for each node inside it that it does not recognise.
const SURPLUS: f32 = 0.02;

#[derive(Clone, Copy, Default)]
struct Steps {
    best: Step,
    /// Whether the run that ends here took in the node before as well.
    continues: bool,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Step {
    #[default]
    SkipNode,
    SkipSlot,
    Take,
}

/// The slot of each node. A slot that `repeats` takes a run of nodes, and any other takes one.
/// A pair with no positive `gain` is made only inside a run.
pub(crate) fn align(
    nodes: usize,
    slots: usize,
    repeats: impl Fn(usize) -> bool,
    gain: impl Fn(usize, usize) -> f32,
) -> Vec<Option<usize>> {
    // `best[j]` uses the first j slots for the nodes so far; `run[j]` ends with the last node in slot j.
    let mut best: SmallVec<[f32; 32]> = smallvec![0.0f32; slots + 1];
    let mut run: SmallVec<[f32; 32]> = smallvec![f32::NEG_INFINITY; slots];
    let mut steps: SmallVec<[Steps; 128]> = smallvec![Steps::default(); nodes * slots];
    let (best, run, steps) = (&mut best[..], &mut run[..], &mut steps[..]);
    for node in 0..nodes {
        let mut diagonal = 0.0;
        for slot in 0..slots {
            let gain = gain(node, slot);
            let opened = if gain > 0.0 { diagonal + gain } else { f32::NEG_INFINITY };
            let continued = if repeats(slot) { run[slot] + gain.max(-SURPLUS) } else { f32::NEG_INFINITY };
            run[slot] = opened.max(continued);
            diagonal = best[slot + 1];
            // Ties go to the earlier node and the earlier slot.
            let mut choice = (diagonal, Step::SkipNode);
            if best[slot] >= choice.0 {
                choice = (best[slot], Step::SkipSlot);
            }
            if run[slot] > choice.0 {
                choice = (run[slot], Step::Take);
            }
            best[slot + 1] = choice.0;
            steps[node * slots + slot] = Steps { best: choice.1, continues: continued > opened };
        }
    }
    let mut assigned = vec![None; nodes];
    let (mut node, mut slot, mut in_run) = (nodes, slots, false);
    while node > 0 && slot > 0 {
        let step = steps[(node - 1) * slots + slot - 1];
        match if in_run { Step::Take } else { step.best } {
            Step::SkipNode => node -= 1,
            Step::SkipSlot => slot -= 1,
            Step::Take => {
                node -= 1;
                assigned[node] = Some(slot - 1);
                in_run = step.continues;
                slot -= usize::from(!in_run);
            }
        }
    }
    assigned
}

#[cfg(test)]
mod tests {
    use super::align;

    /// Upper-case slots repeat.
    fn assign(nodes: &str, slots: &str) -> String {
        let (nodes, slots) = (nodes.as_bytes(), slots.as_bytes());
        let gain = |node: usize, slot: usize| if nodes[node] == slots[slot].to_ascii_lowercase() { 1.0 } else { -1.0 };
        let assigned = align(nodes.len(), slots.len(), |slot| slots[slot].is_ascii_uppercase(), gain);
        assigned.iter().map(|slot| slot.map_or('-', |slot| (b'0' + slot as u8) as char)).collect()
    }

    #[test]
    fn missing_and_surplus_nodes_shift_nothing() {
        assert_eq!(assign("axc", "abc"), "0-2");
    }

    #[test]
    fn a_run_spans_what_interrupts_it_but_not_what_follows() {
        assert_eq!(assign("abbxbxc", "aBc"), "01111-2");
    }
}
