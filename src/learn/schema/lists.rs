//! Decides what becomes of each list: the main table, a table of its own, an array or nothing.

use std::collections::BTreeMap;

use super::candidates::Candidate;
use super::judge::{Fact, lists as judge};
use super::{Sample, response};
use crate::learn::decide::table::{TableEvidence, ValueEvidence};
use crate::learn::decide::{Origin, Source};
use crate::learn::stats::{commonest, ratio};
use crate::page::content::Group;
use crate::text::things::{self, plural};
use crate::text::words::{identifier, telling_words};
use crate::wrapper::{Match, Role, SlotId, Take};

/// A longer heading is a sentence, and no name.
const HEADING_WORDS: usize = 3;
const SURELY_MAIN: f32 = 0.9;

/// One table to be made.
pub(super) struct Plan<'a> {
    /// The page's table has the page's slot here.
    pub list: SlotId,
    pub main: bool,
    /// How likely it is the main one, if it is.
    pub lead: f32,
    pub candidates: Vec<&'a Candidate<'a>>,
}

/// Each list, and the worth of all values.
fn measure(sample: &Sample<'_>, candidates: &[&Candidate<'_>]) -> (BTreeMap<SlotId, TableEvidence>, f32) {
    let (pattern, mut lists, mut total) = (sample.pattern, BTreeMap::new(), 0.0);
    for slot in pattern.slots.iter().filter(|slot| slot.role == Role::List) {
        let counts = || sample.matches.iter().map(|matched| matched.hits[slot.id].len());
        let (records, pages) = (counts().sum(), counts().filter(|&count| count > 0).count());
        lists.insert(slot.id, TableEvidence { records, pages, ..TableEvidence::default() });
    }
    let shown = candidates.iter().filter(|candidate| candidate.origin == Origin::Visible);
    let shown_by_page = shown.map(|candidate| candidate.novel_mass).sum::<f32>() / sample.pages.len() as f32;
    let state_lists = super::state_lists::Lists::new(sample, candidates);
    for &candidate @ &Candidate { origin, mass, novel_mass, linked, in_frame, values, .. } in candidates {
        let (mean_length, has_header) = (mass / values as f32, candidate.hints.from(Source::Header).is_some());
        let state = state_lists.measure(candidate);
        let column =
            ValueEvidence { origin, mass, novel_mass, mean_length, linked, has_header, in_frame, shown_by_page, state };
        let column =
            if candidate.copies.is_some() { ValueEvidence { mass: 0.0, novel_mass: 0.0, ..column } } else { column };
        total += column.worth();
        let Some(list) = lists.get_mut(&candidate.owner) else { continue };
        let is_usual = ratio(values, list.records) >= 0.4 && values > 1 && !candidate.is_constant;
        let is_usual = is_usual || sample.is_response();
        list.fields += usize::from(is_usual && candidate.locator.take == Take::Text && !candidate.hints.is_plumbing());
        list.has_links |= is_usual && candidate.locator.take == Take::Href;
        list.add_column(&column, ratio(values, list.records));
    }
    for slot in lists.keys().rev().copied().collect::<Vec<_>>() {
        let is_in_record = pattern.lists_around(slot).any(|outer| lists[&outer].has_full_records());
        let inner = *lists.entry(slot).and_modify(|list| list.is_in_record = is_in_record).or_default();
        if let Some(around) = pattern.lists_around(slot).next() {
            lists.entry(around).or_default().add_list(&inner, records_holding(sample, around, slot));
        }
    }
    (lists, total)
}

pub(super) fn plan<'a>(sample: &Sample<'_>, candidates: &'a [Candidate<'a>], all_columns: bool) -> Vec<Plan<'a>> {
    let own: Vec<&Candidate<'_>> = candidates.iter().filter(|candidate| !candidate.is_extra()).collect();
    let (pattern, (lists, total)) = (sample.pattern, measure(sample, &own));
    let (best, worthy) = match sample.is_response() {
        true => response::choose_lists(sample, &own, &lists),
        false => judge::choose(sample, &own, &lists, total),
    };
    let (main, lead) =
        (best.map(|(main, _)| main), |slot| best.filter(|(main, _)| *main == slot).map_or(0.0, |best| best.1));
    let groups_main = |slot: SlotId| main.is_some_and(|main| pattern.lists_around(main).any(|outer| outer == slot));

    let mut sides: Vec<(&SlotId, &TableEvidence)> =
        lists.iter().filter(|&(&slot, list)| !list.is_array() && Some(slot) != main && !groups_main(slot)).collect();
    if !all_columns {
        sides.retain(|(slot, _)| worthy.contains(slot));
        sides.sort_by(|a, b| b.1.worth.total_cmp(&a.1.worth));
    }
    let plan = |slot: SlotId| Plan { list: slot, main: Some(slot) == main, lead: lead(slot), candidates: Vec::new() };
    let mut plans: Vec<Plan<'a>> =
        [0].into_iter().chain(main).chain(sides.into_iter().map(|(&slot, _)| slot)).map(plan).collect();

    for candidate in candidates {
        let place_of = |plans: &[Plan<'_>], slot: SlotId| plans.iter().position(|plan| plan.list == slot);
        if candidate.locator.by.is_some() {
            place_of(&plans, candidate.owner).into_iter().for_each(|place| plans[place].candidates.push(candidate));
            continue;
        }
        // Whole items are an array in the row around them, whether or not their parts make a table.
        let is_item = candidate.is_whole && candidate.slot.role == Role::List;
        if (is_item && (Some(candidate.owner) == main || groups_main(candidate.owner)))
            || (candidate.copies.is_some() && candidate.copies == main)
        {
            continue;
        }
        // A caption that each page has once is a fact of the page, whatever it stands in.
        let is_fact = candidate.values == candidate.pages
            && candidate.pages > 2
            && candidate.hints.from(Source::Caption).is_some();
        let mut around = std::iter::once(candidate.owner)
            .chain(pattern.lists_around(candidate.owner))
            .chain([0])
            .skip(is_item.into());
        let home =
            around.find(|slot| *slot == 0 || Some(*slot) == main || groups_main(*slot) || !lists[slot].is_array());
        let place = match home.unwrap_or(0) {
            home if is_fact && (Some(home) != main || lead(home) < SURELY_MAIN) => Some(0),
            home if groups_main(home) => main
                .and_then(|main| place_of(&plans, main))
                .filter(|_| candidate.owner == home && main.is_some_and(|main| is_grouping(sample, home, main))),
            // The items of a list of embedded data have a name or a text, and their other keys are extras.
            home => place_of(&plans, home),
        };
        let is_gist = candidate.origin == Origin::LinkedData
            && candidate.hints.keys.last().is_some_and(|key| key == "text" || key == "name");
        for place in place.into_iter().chain((is_gist && place != Some(0) && home != main).then_some(0)) {
            plans[place].candidates.push(candidate);
        }
    }
    plans
}

/// A table for each of the `known` lists and each other list with several fields, however little it holds.
pub(super) fn plan_beside<'a>(sample: &Sample<'_>, candidates: &'a [Candidate<'a>], known: &[SlotId]) -> Vec<Plan<'a>> {
    let own: Vec<&Candidate<'_>> = candidates.iter().filter(|candidate| !candidate.is_extra()).collect();
    let (lists, mut plans) = (measure(sample, &own).0, BTreeMap::<SlotId, Vec<_>>::new());
    for candidate in candidates {
        let is_item = candidate.is_whole && candidate.slot.role == Role::List;
        let mut around =
            std::iter::once(candidate.owner).chain(sample.pattern.lists_around(candidate.owner)).skip(is_item.into());
        let home = around.find(|slot| *slot == 0 || known.contains(slot) || !lists[slot].is_array());
        if !(is_item && known.contains(&candidate.owner)) {
            plans.entry(home.unwrap_or(0)).or_default().push(candidate);
        }
    }
    plans.into_iter().map(|(list, candidates)| Plan { list, main: false, lead: 0.0, candidates }).collect()
}

/// Whether the records of `outer` part those of `inner` into groups, and are not just the layout around them.
fn is_grouping(sample: &Sample<'_>, outer: SlotId, inner: SlotId) -> bool {
    let groups: usize = sample.matches.iter().map(|matched| matched.hits[outer].len()).sum();
    let holding = records_holding(sample, outer, inner);
    holding > sample.pages.len() && holding * 2 > groups
}

fn records_holding(sample: &Sample<'_>, outer: SlotId, inner: SlotId) -> usize {
    let count = |matched: &Match| {
        matched.hits[outer].iter().filter(|hit| !matched.hits_for(sample.pattern, inner, hit.record).is_empty()).count()
    };
    sample.matches.iter().map(count).sum()
}

/// What a list holds: by its heading, by its classes, or else by its fields.
pub(super) fn name(sample: &Sample<'_>, plan: &Plan<'_>, facts: &[Fact<'_>]) -> String {
    if sample.is_response() {
        return response::list_name(sample.pattern, plan.list);
    }
    let names = sample.pattern.lineage(plan.list).take(4).filter_map(|slot| {
        let classes = slot.like.first().map(|like| like.usual(Group::Attribute)).unwrap_or_default();
        let mut classes = classes.into_iter().filter(|class| class.starts_with(['.', '#'])).map(telling_words);
        let class = classes.find(|words| !words.is_empty()).map(|words| words[..words.len().min(2)].join("_"));
        slot.caption.as_deref().or(class.as_deref()).map(identifier)
    });
    let names: Vec<String> = names.filter(|name| !name.is_empty()).collect();
    let heading = heading(sample, plan.list).filter(|_| !plan.main);
    let words = heading.iter().chain(&names).flat_map(|name| name.split('_'));
    let known = words.filter_map(things::listed).next();
    let by_fields = || things::with_fields(facts.iter().map(|fact| fact.name.as_str()));
    // A main list is better called by no name than by one such as `col_inner`.
    let other = names.first().filter(|_| !plan.main).map_or("records", String::as_str);
    heading.clone().or_else(|| known.or_else(by_fields).map(plural)).unwrap_or_else(|| other.to_owned())
}

/// The few words that most pages put above the list.
fn heading(sample: &Sample<'_>, list: SlotId) -> Option<String> {
    let above = sample.pages.iter().zip(&sample.matches).take(12).filter_map(|(content, matched)| {
        let title = content.heading_above(matched.hits[list].first()?.first);
        let name = identifier(title.map_or("", |title| content.text(title)).trim_matches(|c: char| !c.is_alphabetic()));
        Some(name)
    });
    let (name, _, share) = commonest(above)?;
    (share >= 0.7 && !name.is_empty() && name.split('_').count() <= HEADING_WORDS).then_some(name)
}
