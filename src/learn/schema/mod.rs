//! Decides which of a pattern's slots are data, and lays them out as named tables.

mod candidates;
mod columns;
mod companions;
mod copies;
mod cues;
mod fields;
mod hints;
mod judge;
mod junk;
mod lists;
mod merge;
mod response;
mod spare;
mod state_lists;
mod wanted;
mod weighed;

use std::collections::BTreeSet;

use rayon::prelude::*;

use crate::options::Options;
use crate::page::content::Content;
use crate::wrapper::{Locator, Match, Pattern, SlotId, Table, TableRole};
use candidates::Candidate;
pub(super) use hints::is_wrapper_key;
use lists::Plan;
pub(super) use response::{is_envelope, is_plumbing};
pub(crate) use spare::{Spares, spares};
pub(super) use wanted::{Answer, Asked, Asking, Taught};
use weighed::Weighed;

/// How much more of the examples a list must hold that is cut anew.
const BETTER_ANSWER: f32 = 1.1;

/// The pages that a pattern was learnt from, matched against it.
struct Sample<'a> {
    pattern: &'a Pattern,
    pages: &'a [&'a Content],
    matches: Vec<Match>,
}

impl Sample<'_> {
    fn is_response(&self) -> bool {
        self.pages[0].is_response
    }
}

/// The tables of a template. Their names still lack the template's, which is not known yet.
pub(crate) struct Layout {
    pub tables: Vec<Table>,
    pub pattern: Pattern,
    /// Columns that hold something, and that `all_columns` would have kept.
    pub left_out: usize,
    /// See [`crate::wrapper::Design::seen`].
    pub seen: BTreeSet<u32>,
    pub(super) answer: Answer,
}

impl Layout {
    /// If `other` has more of the examples in its rows, its pattern serves the request as a second view of the page.
    pub(super) fn take_better_answer(&mut self, mut other: Self) {
        if other.answer.weight <= BETTER_ANSWER * self.answer.weight {
            return;
        }
        self.tables.retain(|table| !table.wanted);
        other.tables.retain(|table| table.wanted);
        let offset = self.pattern.append(&prune(&other.pattern, &mut other.tables));
        slots_of(&mut other.tables).into_iter().for_each(|slot| *slot += offset);
        for serving in
            other.tables.iter_mut().flat_map(|table| &mut table.fields).filter_map(|field| field.serves.as_mut())
        {
            for text in [&mut serving.column].into_iter().chain(serving.runner_up.as_mut().map(|(text, _)| text)) {
                if let [lead, _, name] = text.split('\0').collect::<Vec<_>>()[..] {
                    *text = format!("{lead}{}, in rows cut by the examples", &name[1..]);
                }
            }
        }
        self.tables.append(&mut other.tables);
        self.answer = other.answer;
    }
}

/// Which columns to make.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Keep {
    Best,
    All,
    /// All that a field could have moved to, with their values.
    Candidates,
}

impl Keep {
    pub fn of(options: &Options) -> Self {
        if options.all_columns { Self::All } else { Self::Best }
    }
}

pub(super) fn lay_out(pattern: &Pattern, pages: &[&Content], keep: Keep, asking: Option<Asking<'_>>) -> Layout {
    let sample = Sample { pattern, pages, matches: pages.par_iter().map(|page| Match::new(pattern, page)).collect() };
    let candidates = candidates::find(&sample);
    let plans = lists::plan(&sample, &candidates, keep != Keep::Best);
    let own: Vec<&Candidate<'_>> = candidates.iter().filter(|candidate| !candidate.is_extra()).collect();
    let main = plans.iter().find(|plan| plan.main).map(|plan| plan.list);
    if let Some(joined) = main.filter(|_| !sample.is_response()).and_then(|main| companions::join(&sample, &own, main))
    {
        return lay_out(&joined, pages, keep, asking);
    }
    let (mut tables, mut weighed): (Vec<Table>, Vec<_>) =
        plans.par_iter().map(|plan| table(&sample, plan, main.is_some(), keep, asking.is_some())).unzip();
    let filled = weighed.iter_mut().zip(&tables).filter(|(_, table)| !table.fields.is_empty());
    filled.enumerate().for_each(|(place, (weighed, _))| weighed.place = Some(place));
    tables.retain(|table| !table.fields.is_empty());

    let locators = || tables.iter().flat_map(|table| &table.fields).flat_map(|field| &field.locators);
    let is_used = |candidate: &Candidate<'_>| locators().any(|locator| *locator == candidate.locator);
    let left_out = own.iter().filter(|candidate| !candidate.is_constant && !is_used(candidate)).count();
    let varying = candidates.iter().filter(|candidate| !candidate.is_constant || is_used(candidate));
    let mut seen: BTreeSet<u32> = varying.flat_map(|candidate| cues::marks(pattern, candidate)).collect();
    seen.extend(own.iter().filter_map(|candidate| cues::constant(&sample, candidate)));
    let (serving, answer) =
        asking.map(|asking| wanted::answer(&sample, &candidates, weighed, asking)).unwrap_or_default();
    tables.extend(serving);
    Layout { pattern: prune(pattern, &mut tables), tables, left_out, seen, answer }
}

fn slots_of(tables: &mut [Table]) -> Vec<&mut SlotId> {
    let mut slots: Vec<&mut SlotId> = Vec::new();
    for Table { lists, fields, .. } in tables {
        slots.extend(lists.iter_mut().flat_map(|place| place.core.iter_mut().flatten().chain([&mut place.slot])));
        slots.extend(fields.iter_mut().flat_map(|field| &mut field.locators).flat_map(Locator::slots_mut));
    }
    slots
}

/// Only what it takes to find `tables`, whose slots get their new numbers.
pub(crate) fn prune(pattern: &Pattern, tables: &mut [Table]) -> Pattern {
    let slots = slots_of(tables);
    let (pruned, new_ids) = pattern.pruned(slots.iter().map(|slot| **slot));
    slots.into_iter().for_each(|slot| *slot = new_ids[*slot].expect("pruning keeps what is needed"));
    pruned
}

/// If there `is_request`, the columns that were weighed stay for it.
fn table<'a>(
    sample: &Sample<'a>,
    plan: &Plan<'a>,
    has_main_list: bool,
    keep: Keep,
    is_request: bool,
) -> (Table, Weighed<'a>) {
    let mut weighed = Weighed::of_table(sample, plan.list, &plan.candidates, (plan.main, has_main_list), keep);
    let judged = if is_request { weighed.judged.clone() } else { std::mem::take(&mut weighed.judged) };
    let facts = match sample.is_response() {
        true => response::facts(sample.pattern, (plan.list, has_main_list), judged, keep != Keep::Best),
        false => judge::choose(&weighed.setting(sample), judged, keep),
    };
    let rows = &weighed.rows;
    let answers = |&(page, record): &(usize, usize)| {
        sample.pages[page][sample.matches[page].records[record].first].reply_to.is_some()
    };
    let table = Table {
        name: if plan.list == 0 { String::new() } else { lists::name(sample, plan, &facts) },
        role: if plan.list == 0 { TableRole::Page } else { TableRole::Records },
        main: plan.main,
        wanted: false,
        replies: rows.iter().any(answers),
        lists: Vec::from_iter((plan.list != 0).then(|| weighed.list.clone())),
        fields: fields::make(sample.pages, plan.list, &facts, cues::of(sample, &facts, rows, keep), keep),
    };
    for one in &mut weighed.judged {
        let kept = facts.iter().position(|fact| std::ptr::eq(fact.column.first(), one.column.first()));
        one.kept_as = kept.map(|kept| table.fields[kept].name.clone());
    }
    (table, Weighed { lead: plan.lead, ..weighed })
}

#[cfg(test)]
mod tests;
