//! Finds the embedded lists that copy a shown one, and offers their values to the shown records.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Sample;
use super::candidates::Candidate;
use crate::learn::decide::Origin;
use crate::learn::stats::ratio;
use crate::wrapper::{Locator, SlotId, Take};

const COMPARED_PAGES: usize = 4;
/// The share of either list's records that the other must have.
const LEAST_OVERLAP: f32 = 0.7;

pub(super) fn pair(sample: &Sample<'_>, candidates: &mut Vec<Candidate<'_>>) {
    let is_key = |one: &&Candidate<'_>| {
        one.owner != 0 && one.locator.take == Take::Text && !one.is_constant && !one.is_whole && one.bytes >= 4.0
    };
    let texts = |slot: SlotId| -> FxHashSet<(usize, &str)> {
        let pages = sample.pages.iter().zip(&sample.matches).enumerate().take(COMPARED_PAGES);
        let of_page = pages.map(|(page, (content, matched))| {
            matched.hits[slot].iter().map(move |hit| (page, content.text_between(hit.first, hit.last)))
        });
        of_page.flatten().collect()
    };
    let (shown, embedded): (Vec<_>, Vec<_>) =
        candidates.iter().filter(is_key).partition(|one| one.origin == Origin::Visible);
    let mut holders: FxHashMap<(usize, &str), Vec<usize>> = FxHashMap::default();
    let mut sizes = Vec::new();
    for (place, one) in shown.iter().enumerate().filter(|_| !embedded.is_empty()) {
        let texts = texts(one.slot.id);
        sizes.push(texts.len());
        texts.into_iter().for_each(|text| holders.entry(text).or_default().push(place));
    }
    // For each copy, the pair of slots that has most in common, and the shown list.
    let mut best: BTreeMap<SlotId, (usize, [SlotId; 2], SlotId)> = BTreeMap::new();
    for copy in embedded {
        let (texts, mut shared) = (texts(copy.slot.id), BTreeMap::<usize, usize>::new());
        texts
            .iter()
            .filter_map(|text| holders.get(text))
            .flatten()
            .for_each(|&one| *shared.entry(one).or_default() += 1);
        for (place, count) in shared {
            let matches = sample.matches.iter().take(COMPARED_PAGES);
            let records: usize = matches.map(|matched| matched.hits[shown[place].owner].len()).sum();
            let is_copy = count >= 3 && ratio(count, texts.len().max(sizes[place]).max(records)) >= LEAST_OVERLAP;
            if is_copy && best.get(&copy.owner).is_none_or(|known| count > known.0) {
                best.insert(copy.owner, (count, [shown[place].slot.id, copy.slot.id], shown[place].owner));
            }
        }
    }
    let mut paired = Vec::new();
    for one in candidates.iter_mut() {
        let mut lists = [one.owner].into_iter().chain(sample.pattern.lists_around(one.owner));
        let Some((list, &(_, by, owner))) = lists.find_map(|list| Some((list, best.get(&list)?))) else { continue };
        if list == one.owner || one.slot.id == one.owner {
            paired.push(Candidate { owner, locator: Locator { by: Some(by), ..one.locator.clone() }, ..one.clone() });
        }
        one.copies = Some(owner);
    }
    candidates.extend(paired);
}
