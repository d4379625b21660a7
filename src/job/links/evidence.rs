//! Tells from a table's rows whether a column leads to the pages of another template.

use std::collections::BTreeMap;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::{Join, LEAST_NAMES, Naming, Targets};
use crate::error::Error;
use crate::output::tables::Table;
use crate::wrapper::Row;

/// Of the links that lead to any page, so many must lead to one template.
const MIN_SHARE: f64 = 0.8;
/// How many links or rows of a column decide that.
const DECIDING_ROWS: usize = 2000;

/// Where the links of one column lead.
#[derive(Default)]
struct Tally {
    column: usize,
    links: usize,
    /// By template, how many links, and to which pages.
    pages: BTreeMap<u32, (usize, FxHashSet<u32>)>,
    is_decided: bool,
}

impl Tally {
    fn count<'r>(&mut self, rows: impl Iterator<Item = &'r Row>, targets: &Targets) {
        let join = Join { column: self.column, template: None, by: None };
        for target in rows.filter_map(|row| join.target(targets, row)) {
            let (count, distinct) = self.pages.entry(target.template).or_default();
            (*count, self.links) = (*count + 1, self.links + 1);
            distinct.insert(target.page);
            if self.links >= DECIDING_ROWS && distinct.len() > 1 {
                self.is_decided = true;
                break;
            }
        }
    }

    /// One page alone makes a menu, not a key.
    fn usual_template(&self) -> Option<usize> {
        let is_usual = |(count, pages): &(usize, FxHashSet<u32>)| {
            *count as f64 >= MIN_SHARE * self.links as f64 && pages.len() > 1
        };
        self.pages.iter().find(|(_, pages)| is_usual(pages)).map(|(&template, _)| template as usize)
    }
}

/// For those of the `columns` whose links lead to another template. The table is read once for all.
pub(super) fn by_link(table: &Table, columns: Vec<usize>, own: usize, targets: &Targets) -> Result<Vec<Join>, Error> {
    let mut tallies = Vec::from_iter(columns.into_iter().map(|column| Tally { column, ..Tally::default() }));
    for pieces in Vec::from_iter(0..table.pieces()).chunks(rayon::current_num_threads()) {
        if tallies.iter().all(|tally| tally.is_decided) {
            break;
        }
        let rows = pieces.par_iter().map(|&piece| table.rows_of(piece)).collect::<Result<Vec<_>, _>>()?;
        let open = tallies.par_iter_mut().with_max_len(1).filter(|tally| !tally.is_decided);
        open.for_each(|tally| tally.count(rows.iter().flatten(), targets));
    }
    let join = |tally: &Tally| {
        let template = tally.usual_template().filter(|&template| template != own)?;
        Some(Join { column: tally.column, template: Some(template), by: None })
    };
    Ok(tallies.iter().filter_map(join).collect())
}

/// To the field of another template that has most of the column's texts, or most of whose texts the column has.
pub(super) fn by_name(
    table: &Table,
    column: usize,
    own: usize,
    namings: &[Naming],
    targets: &Targets,
) -> Result<Option<Join>, Error> {
    let mut texts = FxHashSet::default();
    for row in table.stored_rows().take(DECIDING_ROWS) {
        texts.extend(row?[column].as_str().map(str::to_owned));
    }
    let rate = |(by, naming): (usize, &Naming)| {
        let found = texts.iter().filter(|text| targets.of_value(by, text).is_some()).count();
        let is_likely = naming.template != own && found >= LEAST_NAMES && 2 * found >= texts.len().min(naming.pages);
        is_likely.then_some((found, Join { column, template: Some(naming.template), by: Some(by) }))
    };
    let rated: Vec<_> = namings.par_iter().enumerate().filter_map(rate).collect();
    Ok(rated.into_iter().rev().max_by_key(|(found, _)| *found).map(|(_, join)| join))
}
