//! Tests a repair before it is accepted: on pages that it was not learnt from, and on pages that have not changed.

use std::sync::Arc;

use super::pairing::Pairing;
use super::past::Past;
use super::{Suspects, with_design};
use crate::learn::Keep;
use crate::page::Page;
use crate::wrapper::confirm::echoes;
use crate::wrapper::{Checks, Field, Reader, Table, TableRole, Template, Wrappers};

/// One page in so many is held out.
const HELD_OUT: usize = 4;
const COMPARED_PAGES: usize = 20;
const LEAST_PAGES: usize = 3;
/// Fewer held-out values say nothing about one field.
const LEAST_VALUES: usize = 3;

/// Why a repair was refused.
pub(super) type Failure = &'static str;

/// What the repair and its trial, which has not seen the held-out pages, read there for one field.
#[derive(Default)]
struct Comparison {
    same: usize,
    different: usize,
    missed: usize,
}

/// The mended template. The repair is made once more without some of the pages, and must give those the same values.
/// A field that then gets others was paired by chance, and is taken out of `pairing`.
pub(super) fn run(
    (index, template): (usize, &Template),
    suspects: &Suspects<'_>,
    pairing: &mut Pairing,
    make: impl Fn(&Pairing) -> Template,
) -> Result<Template, Failure> {
    let pages = &suspects.lesson.pages;
    if pages.len() < LEAST_PAGES {
        // What the site showed before is a test too, and so is a page of many records that has many fields in common.
        let is_proven = pairing.has_known_values() || (!suspects.are_minority(index) && pairing.is_strong());
        return if is_proven { Ok(make(pairing)) } else { Err("too few pages have changed to test a repair on") };
    }
    let is_held = |place: &usize| (pages.len() - 1 - place).is_multiple_of(HELD_OUT);
    let (held, taught): (Vec<usize>, Vec<usize>) = (0..pages.len()).partition(is_held);
    let lesson = &suspects.lesson.part(taught.iter().map(|&place| Arc::clone(&pages[place])).collect());
    let observed = taught.iter().map(|&place| suspects.observed[place].clone()).collect();
    let (past, layout) =
        (Past::new(index, template, &Suspects { lesson, observed, ..*suspects }), lesson.lay_out(Keep::Candidates));
    let trial =
        with_design(template, lesson, (&Pairing::new(template, &past, &layout, lesson), &past, &layout), Vec::new(), 0);

    let (mended, design) = (make(pairing), template.designs.len());
    let read =
        |&place: &usize| (mended.reader(design, &pages[place].content), trial.reader(design, &pages[place].content));
    let readers: Vec<_> = held.iter().map(read).collect();
    let (mut passed, mut failed, mut is_pruned) = (0, 0, false);
    for (place, (table, tried)) in mended.tables.iter().zip(&trial.tables).enumerate() {
        for (at, (field, twin)) in table.fields.iter().zip(&tried.fields).enumerate() {
            let Comparison { same, different, missed } = compare(&readers, (table, field), (tried, twin));
            passed += usize::from(same > different + missed);
            failed += usize::from(same < different + missed);
            if different > same && different >= LEAST_VALUES {
                is_pruned |= pairing.drop_unless_known(place, at);
            }
        }
    }
    match (passed > 0 && passed >= failed) || pairing.has_known_values() {
        true => Ok(if is_pruned { make(pairing) } else { mended }),
        false => Err("it gave other values on pages that it was not learnt from"),
    }
}

fn compare(readers: &[(Reader<'_>, Reader<'_>)], own: (&Table, &Field), tried: (&Table, &Field)) -> Comparison {
    let mut comparison = Comparison::default();
    for (reader, trial) in readers {
        let others = trial.cells(tried.0, tried.1);
        for (_, cell) in reader.cells(own.0, own.1).into_iter().take(20) {
            let is_alike = |(_, other): &(u64, String)| echoes(other, &cell) || echoes(&cell, other);
            match others.iter().take(40).any(is_alike) {
                true => comparison.same += 1,
                false if others.is_empty() => comparison.missed += 1,
                false => comparison.different += 1,
            }
        }
    }
    comparison
}

/// Where the old design still reads the pages, a repair must answer its doubts and not merely silence them. If most pages
/// are unchanged, it must also leave alone the values that were not in doubt.
pub(super) fn settles(
    (index, template): (usize, &Template),
    mended: Template,
    suspects: &Suspects<'_>,
) -> Result<Template, Failure> {
    let (design, is_minority) = (template.designs.len(), suspects.are_minority(index));
    let pages = suspects.lesson.pages.iter().zip(&suspects.observed);
    let known =
        pages.filter_map(|(page, found)| Some((page, found.as_ref().filter(|found| found.template == index)?.design)));
    let (mut compared, mut harmed) = (0, 0);
    for (page, old) in known.take(COMPARED_PAGES) {
        let (old, new) = (template.confirmed(old, &page.content), mended.confirmed(design, &page.content));
        let mut tables = template.tables.iter().zip(&mended.tables).enumerate();
        compared += 1;
        harmed += usize::from(tables.any(|(place, tables)| is_harmed((&old, &new), place, tables, is_minority)));
    }
    match harmed * if is_minority { 10 } else { 2 } > compared {
        true => Err("it lost rows or values that the wrappers read, or knew of"),
        false => Ok(mended),
    }
}

fn is_harmed(
    (old, new): (&Reader<'_>, &Reader<'_>),
    place: usize,
    (before, after): (&Table, &Table),
    is_minority: bool,
) -> bool {
    let doubts = |reader: &Reader<'_>, field: Option<usize>| {
        reader.doubts.iter().any(|doubt| doubt.table == place && doubt.field.map(|(field, _)| field) == field)
    };
    let is_kept = before.role == TableRole::Page || after.lists.iter().any(|list| list.design == new.design);
    let (had, has) = (old.records(before).len(), new.records(after).len());
    if is_kept
        && (before.main || is_minority)
        && !doubts(new, None)
        && (has * 10 < had * 9 || (doubts(old, None) && has <= had))
    {
        return true;
    }
    let mut fields = before.fields.iter().zip(&after.fields).enumerate().filter(|_| is_minority);
    fields.any(|(field, (before_field, after_field))| {
        let (was, is) = (old.cells(before, before_field), new.cells(after, after_field));
        match doubts(old, Some(field)) {
            true => is.len() <= was.len() && !doubts(new, Some(field)),
            false => {
                was.iter().zip(&is).take(1).any(|(was, is)| !echoes(&was.1, &is.1)) && had == has
                    || is.len() < was.len()
            }
        }
    })
}

/// Puts `mended` in its place and returns the template that was there, unless the unchanged pages then give other rows.
pub(super) fn spares(
    wrappers: &mut Wrappers,
    index: usize,
    mended: Template,
    unchanged: &[Arc<Page>],
) -> Result<Template, Failure> {
    let widths: Vec<usize> = wrappers.templates[index].tables.iter().map(|table| table.fields.len()).collect();
    let cells = |wrappers: &Wrappers| {
        let of_page = |page: &Arc<Page>| {
            let (found, reader) =
                wrappers.read(&page.content, Checks::ALL).filter(|(found, _)| found.template == index)?;
            let tables = wrappers.templates[found.template].tables.iter().zip(&widths);
            let fields =
                tables.flat_map(|(table, &width)| table.fields[..width].iter().map(move |field| (table, field)));
            Some(Vec::from_iter(fields.map(|(table, field)| reader.cells(table, field))))
        };
        Vec::from_iter(unchanged.iter().map(of_page))
    };
    let before = cells(wrappers);
    let old = std::mem::replace(&mut wrappers.templates[index], mended);
    wrappers.index();
    if cells(wrappers) == before {
        return Ok(old);
    }
    wrappers.templates[index] = old;
    wrappers.index_anew();
    Err("it changed the rows of pages that have not changed")
}
