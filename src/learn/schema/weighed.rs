//! The rows of one table, and all its columns with what the models say of them.

use rayon::prelude::*;

use super::candidates::Candidate;
use super::columns::{self, Column};
use super::judge::{self, Judged, Setting};
use super::{Keep, Sample, junk, merge};
use crate::learn::decide::Origin;
use crate::wrapper::{Place, SlotId, TableRole, Take};

/// A field that this share of the records have tells a record from what only looks like one.
const CORE_FILL: f32 = 0.6;
const MAX_CORE: usize = 12;

pub(super) struct Weighed<'a> {
    /// The page's table has the page's slot here.
    pub list: Place,
    /// The page and record of each row.
    pub rows: Vec<(usize, usize)>,
    /// The best first.
    pub judged: Vec<Judged<'a>>,
    pub is_main: bool,
    pub has_main_list: bool,
    /// How likely its list is the one that the pages exist to show.
    pub lead: f32,
    /// Its place among the template's tables, if it is one.
    pub place: Option<usize>,
}

fn read<'a>(
    sample: &Sample<'a>,
    list: SlotId,
    candidates: &[&'a Candidate<'a>],
    rows: &[(usize, usize)],
    keep: Keep,
) -> Vec<Column<'a>> {
    let role = if list == 0 { TableRole::Page } else { TableRole::Records };
    let columns = candidates.par_iter().filter_map(|candidate| columns::read(sample, candidate, rows));
    // Two keys are two fields, also where they agree or take turns.
    if sample.is_response() {
        return columns.filter(|column| keep == Keep::All || !column.first().hints.is_plumbing()).collect();
    }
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
    merge::merge(columns).into_iter().chain(constants.into_iter().filter(could_be_field)).collect()
}

impl<'a> Weighed<'a> {
    /// Of a list that is no table of the template.
    pub fn new(sample: &Sample<'a>, list: SlotId, candidates: &[&'a Candidate<'a>]) -> Self {
        Self::of_table(sample, list, candidates, (false, false), Keep::Best)
    }

    pub fn of_table(
        sample: &Sample<'a>,
        slot: SlotId,
        candidates: &[&'a Candidate<'a>],
        (is_main, has_main_list): (bool, bool),
        keep: Keep,
    ) -> Self {
        let mut list = Place { slot, ..Place::default() };
        let mut rows = columns::rows(sample, &list);
        let mut columns = read(sample, slot, candidates, &rows, keep);
        // Each item of an array is a record, however few keys it has.
        if slot != 0 && !sample.is_response() {
            let is_own = |column: &&Column<'_>| {
                sample.pattern.is_inside(column.first().slot.id, slot) && !column.first().is_extra()
            };
            let slots = |column: &Column<'_>| {
                column.sources.iter().filter(|source| !source.is_extra()).map(|source| source.slot.id).collect()
            };
            let usual =
                columns.iter().filter(is_own).filter(|column| column.fill() >= CORE_FILL && !column.is_constant());
            list.core = usual.take(MAX_CORE).map(slots).collect();
            let kept = columns::rows(sample, &list);
            if kept != rows {
                (columns, rows) = (read(sample, slot, candidates, &kept, keep), kept);
            }
        }
        let table = Self { list, rows, judged: Vec::new(), is_main, has_main_list, lead: 0.0, place: None };
        Self { judged: judge::weigh(&table.setting(sample), columns), ..table }
    }

    pub fn setting<'s, 'b>(&'s self, sample: &'s Sample<'b>) -> Setting<'s, 'b> {
        Setting {
            sample,
            rows: &self.rows,
            list: self.list.slot,
            is_main: self.is_main,
            has_main_list: self.has_main_list,
        }
    }

    /// Gives a column to each of `candidates` that leads none.
    pub fn add(&mut self, sample: &Sample<'a>, candidates: Vec<&'a Candidate<'a>>) {
        let is_new = |candidate: &&Candidate<'_>| {
            self.judged.iter().all(|one| one.column.sources.iter().all(|source| source.locator != candidate.locator))
        };
        let columns: Vec<_> = candidates
            .into_iter()
            .filter(is_new)
            .filter_map(|candidate| columns::read(sample, candidate, &self.rows))
            .collect();
        if !columns.is_empty() {
            let more = judge::weigh(&self.setting(sample), merge::merge(columns));
            self.judged.extend(more);
        }
    }

    /// The names that a column might have, each after how well it fits.
    pub fn names(&self, sample: &Sample<'_>, judged: &Judged<'_>) -> Vec<(f32, String)> {
        judge::names(&self.setting(sample), judged)
    }
}
