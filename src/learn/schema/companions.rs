//! Finds the records of the main list that stand apart from it: a second list of the same build,
//! a thread's opening post, or the only result of a page.

use rustc_hash::FxHashSet;

use super::Sample;
use super::candidates::Candidate;
use crate::learn::decide::Origin;
use crate::page::content::Group;
use crate::wrapper::{Match, Pattern, Role, Slot, SlotId};

const MIN_LIKENESS: f32 = 0.55;
/// The share of a record's usual parts that a companion must have.
const MIN_PARTS: f32 = 0.7;
/// Slighter records look like too many other things.
const MIN_RECORD_PARTS: usize = 3;

/// The pattern with the companions joined to `main`, if it has any.
pub(super) fn join(sample: &Sample<'_>, candidates: &[&Candidate<'_>], main: SlotId) -> Option<Pattern> {
    let pattern = sample.pattern;
    let records: usize = sample.matches.iter().map(|matched| matched.hits[main].len()).sum();
    let is_part = |candidate: &&&Candidate<'_>| {
        candidate.owner == main && candidate.origin == Origin::Visible && candidate.values * 10 >= records * 7
    };
    let parts: FxHashSet<SlotId> = candidates.iter().filter(is_part).map(|candidate| candidate.slot.id).collect();
    if parts.len() < MIN_RECORD_PARTS || pattern.slots.iter().any(|slot| slot.joins.is_some()) {
        return None;
    }
    let mut companions = look_alikes(pattern, candidates, main);
    let joined = |companions: &[SlotId]| {
        let mut joined = pattern.clone();
        companions.iter().for_each(|&slot| joined.slots[slot].joins = Some(main));
        Some(joined).filter(|_| !companions.is_empty())
    };
    let trial = joined(&companions)?;
    let trials: Vec<Match> = sample.pages.iter().map(|page| Match::new(&trial, page)).collect();
    companions.retain(|&slot| {
        let (mut found, mut wanted) = (0, 0);
        for (before, after) in sample.matches.iter().zip(&trials) {
            let firsts: FxHashSet<_> = before.hits[slot].iter().map(|hit| hit.first).collect();
            for record in after.hits[main].iter().filter(|hit| firsts.contains(&hit.first)) {
                found += parts.iter().filter(|&&part| !after.hits_for(&trial, part, record.record).is_empty()).count();
                wanted += parts.len();
            }
        }
        found > 0 && found as f32 >= MIN_PARTS * wanted as f32
    });
    joined(&companions)
}

/// The outermost slots beside `main` whose nodes are built like its records.
fn look_alikes(pattern: &Pattern, candidates: &[&Candidate<'_>], main: SlotId) -> Vec<SlotId> {
    let (list, around) = (&pattern.slots[main], pattern.lists_around(main).next());
    let is_alike = |slot: &Slot| {
        let likeness = |own: &crate::wrapper::Profile| own.likeness(&list.like[0], &Group::MARKUP);
        slot.like.iter().any(|own| own.tag == list.like[0].tag && likeness(own) >= MIN_LIKENESS)
    };
    let is_data = |slot: &Slot| {
        let inside = || candidates.iter().filter(|candidate| pattern.is_inside(candidate.slot.id, slot.id));
        inside().filter(|candidate| !candidate.in_frame && !candidate.is_constant).count() * 2 > inside().count()
    };
    let mut found: Vec<SlotId> = Vec::new();
    for slot in &pattern.slots {
        let can_hold = slot.role == Role::List || (slot.role == Role::One && list.then.is_empty());
        let is_apart = || {
            pattern.lists_around(slot.id).next() == around
                && !pattern.is_inside(main, slot.id)
                && found.last().is_none_or(|&last| !pattern.is_inside(slot.id, last))
        };
        if can_hold && is_alike(slot) && is_apart() && is_data(slot) {
            found.push(slot.id);
        }
    }
    found
}
