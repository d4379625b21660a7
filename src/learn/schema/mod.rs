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
mod state_lists;

use std::collections::BTreeSet;

use rayon::prelude::*;

use crate::learn::decide::Origin;
use crate::page::content::Content;

use crate::wrapper::{Locator, Match, Pattern, Place, SlotId, Table, TableRole, Take};
use candidates::Candidate;
use columns::Column;
use lists::Plan;

/// A field that this share of the records have tells a record from what only looks like one.
const CORE_FILL: f32 = 0.6;
const MAX_CORE: usize = 12;

/// The pages that a pattern was learnt from, matched against it.
struct Sample<'a> {
    pattern: &'a Pattern,
    pages: &'a [&'a Content],
    matches: Vec<Match>,
}

/// The tables of a template. Their names still lack the template's, which is not known yet.
pub(crate) struct Layout {
    pub tables: Vec<Table>,
    pub pattern: Pattern,
    /// Columns that hold something, and that `all_columns` would have kept.
    pub left_out: usize,
    /// See [`crate::wrapper::Design::seen`].
    pub seen: BTreeSet<u32>,
}

/// Which columns to make.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Keep {
    Best,
    All,
    /// All that a field could have moved to, with their values.
    Candidates,
}

pub(crate) fn lay_out(pattern: &Pattern, pages: &[&Content], keep: Keep) -> Layout {
    let sample = Sample { pattern, pages, matches: pages.par_iter().map(|page| Match::new(pattern, page)).collect() };
    let candidates = candidates::find(&sample);
    let plans = lists::plan(&sample, &candidates, keep != Keep::Best);
    let own: Vec<&Candidate<'_>> = candidates.iter().filter(|candidate| !candidate.is_extra()).collect();
    let main = plans.iter().find(|plan| plan.main).map(|plan| plan.list);
    if let Some(joined) = main.and_then(|main| companions::join(&sample, &own, main)) {
        return lay_out(&joined, pages, keep);
    }
    let mut tables: Vec<Table> = plans.par_iter().map(|plan| table(&sample, plan, main.is_some(), keep)).collect();
    tables.retain(|table| !table.fields.is_empty());

    let locators = || tables.iter().flat_map(|table| &table.fields).flat_map(|field| &field.locators);
    let is_used = |candidate: &Candidate<'_>| locators().any(|locator| *locator == candidate.locator);
    let left_out = own.iter().filter(|candidate| !candidate.is_constant && !is_used(candidate)).count();
    let varying = candidates.iter().filter(|candidate| !candidate.is_constant || is_used(candidate));
    let mut seen: BTreeSet<u32> = varying.flat_map(|candidate| cues::marks(pattern, candidate)).collect();
    seen.extend(own.iter().filter_map(|candidate| cues::constant(&sample, candidate)));
    Layout { pattern: prune(pattern, &mut tables), tables, left_out, seen }
}

/// Only what it takes to find `tables`, whose slots get their new numbers.
pub(crate) fn prune(pattern: &Pattern, tables: &mut [Table]) -> Pattern {
    let mut slots: Vec<&mut SlotId> = Vec::new();
    for Table { lists, fields, .. } in tables {
        slots.extend(lists.iter_mut().flat_map(|place| place.core.iter_mut().flatten().chain([&mut place.slot])));
        slots.extend(fields.iter_mut().flat_map(|field| &mut field.locators).flat_map(Locator::slots_mut));
    }
    let (pruned, new_ids) = pattern.pruned(slots.iter().map(|slot| **slot));
    slots.into_iter().for_each(|slot| *slot = new_ids[*slot].expect("pruning keeps what is needed"));
    pruned
}

fn table(sample: &Sample<'_>, plan: &Plan<'_>, has_main_list: bool, keep: Keep) -> Table {
    let role = if plan.list == 0 { TableRole::Page } else { TableRole::Records };
    let read = |rows: &[(usize, usize)]| {
        let columns = plan.candidates.iter().filter_map(|candidate| columns::read(sample, candidate, rows));
        let mut columns = merge::join_states(columns.collect());
        let is_template_text =
            |column: &mut Column<'_>| keep != Keep::All && junk::measure_words(column, role).is_template_text();
        let constants: Vec<_> = columns.extract_if(.., is_template_text).collect();
        // Among a few pages, a field may well be constant.
        let could_be_field = |column: &Column<'_>| {
            let first = column.first();
            let is_judged = role == TableRole::Page && first.origin != Origin::Script && !first.hints.is_plumbing();
            let is_offered = keep == Keep::Candidates && first.origin == Origin::Visible;
            let is_text = matches!(column.take(), Take::Text | Take::Attribute);
            sample.pages.len() < 20 && !first.in_frame && (is_offered || (is_judged && is_text))
        };
        merge::merge(columns).into_iter().chain(constants.into_iter().filter(could_be_field)).collect::<Vec<_>>()
    };
    let mut list = Place { slot: plan.list, ..Place::default() };
    let mut rows = columns::rows(sample, &list);
    let mut columns = read(&rows);
    if role == TableRole::Records {
        let is_own = |column: &&Column<'_>| {
            sample.pattern.is_inside(column.first().slot.id, plan.list) && !column.first().is_extra()
        };
        let slots = |column: &Column<'_>| {
            column.sources.iter().filter(|source| !source.is_extra()).map(|source| source.slot.id).collect()
        };
        let usual = columns.iter().filter(is_own).filter(|column| column.fill() >= CORE_FILL && !column.is_constant());
        list.core = usual.take(MAX_CORE).map(slots).collect();
        let kept = columns::rows(sample, &list);
        if kept != rows {
            (columns, rows) = (read(&kept), kept);
        }
    }
    let setting = judge::Setting { sample, rows: &rows, list: plan.list, is_main: plan.main, has_main_list };
    let facts = judge::choose(&setting, columns, keep);
    let answers = |&(page, record): &(usize, usize)| {
        sample.pages[page][sample.matches[page].records[record].first].reply_to.is_some()
    };
    Table {
        name: if plan.list == 0 { String::new() } else { lists::name(sample, plan, &facts) },
        role,
        main: plan.main,
        replies: rows.iter().any(answers),
        lists: Vec::from_iter((role == TableRole::Records).then_some(list)),
        fields: fields::make(sample.pages, &facts, cues::of(sample, &facts, &rows, keep), keep),
    }
}

#[cfg(test)]
mod tests;
