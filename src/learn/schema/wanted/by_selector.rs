//! Gives a selector its rows, and the column that finds the same values without it.

use rayon::prelude::*;

use super::super::candidates::Candidate;
use super::super::{Weighed, columns};
use super::by_example::holding;
use super::likeness::{Sought, gist};
use super::offer::{Offer, tried_rows};
use super::{Offers, Scene};
use crate::learn::stats::{ratio, share};
use crate::page::dom::NodeId;
use crate::wrapper::by_record;
use crate::wrapper::request::{Ground, Portion};

/// The records of a list must hold this share of what a selector finds.
const LEAST_OWNED: f32 = 0.6;
/// How sure the page is as the row of a selector that finds several values on it.
const AS_ARRAY: f32 = 0.1;
const CASES: usize = 2;

/// For each wish that has a selector, what that finds on each page.
pub(super) type Selected = Vec<(usize, Vec<Vec<(NodeId, String)>>)>;

pub(super) fn pick(scene: Scene<'_, '_>) -> Selected {
    let wishes = scene.asking.inquiry.wishes.iter().enumerate();
    let pick = |(place, wish): (usize, &crate::wrapper::request::Wish)| {
        let selector = wish.selector.as_ref()?;
        Some((
            place,
            scene.asking.pages.par_iter().map(|page| selector.pick(&page.markup, page.content.base.as_ref())).collect(),
        ))
    };
    wishes.filter_map(pick).collect()
}

/// The cell of each row, if the table's rows hold most of what was found.
fn cells(scene: Scene<'_, '_>, table: &Weighed<'_>, picked: &[Vec<(NodeId, String)>]) -> Option<Vec<Vec<String>>> {
    let (mut cells, mut owned, mut all) = (Vec::new(), 0, 0);
    for rows in table.rows.chunk_by(|a, b| a.0 == b.0) {
        let (place, page) = (rows[0].0, &scene.asking.pages[rows[0].0]);
        let records =
            scene.sample.matches[place].rows(scene.sample.pattern, &page.content, table.list.slot, &table.list.core);
        let own =
            by_record(picked[place].clone(), (&page.markup, &page.content, &scene.sample.matches[place]), &records);
        (owned, all) = (owned + own.iter().map(Vec::len).sum::<usize>(), all + picked[place].len());
        cells.extend(
            rows.iter()
                .map(|(_, record)| records.binary_search(record).map_or_else(|_| Vec::new(), |at| own[at].clone())),
        );
    }
    (ratio(owned, all) >= LEAST_OWNED).then_some(cells)
}

fn cases(scene: Scene<'_, '_>, table: &Weighed<'_>, cells: &[Vec<String>]) -> Vec<((usize, usize), Sought)> {
    let filled = table.rows.iter().zip(cells).filter(|(_, cell)| !cell.is_empty());
    filled.take(CASES).map(|(&row, cell)| (row, Sought::new(cell, scene.language))).collect()
}

/// Gives the tables the columns that hold what the selectors find, where they lack them.
pub(super) fn complete<'a>(
    scene: Scene<'_, 'a>,
    selected: &Selected,
    all: &[&'a Candidate<'a>],
    weighed: &mut [Weighed<'a>],
) {
    for (_, picked) in selected {
        for table in weighed.iter_mut() {
            let cases = cells(scene, table, picked).map(|cells| cases(scene, table, &cells)).unwrap_or_default();
            let holds = |candidate: &&Candidate<'_>| {
                let holds = |(row, sought): &(_, Sought)| {
                    sought.find(&columns::cell(scene.sample, candidate, *row), false).is_some()
                };
                !cases.is_empty() && cases.iter().all(holds)
            };
            table.add(scene.sample, all.iter().copied().filter(holds).collect());
        }
    }
}

pub(super) fn overrule<'t, 'a>(
    scene: Scene<'_, '_>,
    selected: &Selected,
    weighed: &'t [Weighed<'a>],
    offers: &mut [Offers<'t, 'a>],
) {
    for (wish, picked) in selected {
        let are_several = share(picked.iter().filter(|own| !own.is_empty()), |own| own.len() > 1) > 0.5;
        for (table, offers) in weighed.iter().zip(offers.iter_mut()) {
            let offer = cells(scene, table, picked).map(|cells| offer(scene, table, &cells));
            let sureness = if table.list.slot == 0 && are_several { AS_ARRAY } else { 1.0 };
            offers[*wish] = Vec::from_iter(offer.map(|offer| Offer { sureness, ..offer }));
        }
    }
}

/// With a column only if that agrees with the selector in every row.
fn offer<'t, 'a>(scene: Scene<'_, '_>, table: &'t Weighed<'a>, cells: &[Vec<String>]) -> Offer<'t, 'a> {
    let cases = cases(scene, table, cells);
    let agrees = |offer: &Offer<'_, '_>| {
        let Some(column) = offer.judged.map(|judged| &judged.column) else { return false };
        let is_same = |page: usize, own: &Vec<String>, theirs: &Vec<&str>| {
            let finished = theirs.iter().map(|value| column.first().locator.finish(scene.sample.pages[page], value));
            let finished: Vec<String> = finished.collect();
            let theirs = offer.portion.of(&Vec::from_iter(finished.iter().map(String::as_str)));
            own.iter().map(|value| gist(value)).eq(theirs.into_iter().map(gist))
        };
        table.rows.iter().zip(cells).zip(&column.cells).all(|((row, own), theirs)| is_same(row.0, own, theirs))
    };
    let tried = holding(scene, table, &Vec::from_iter(cases.iter().map(|(row, sought)| (*row, sought))));
    let twin = tried.into_iter().map(|(offer, _)| offer).find(agrees);
    let filled: Vec<&Vec<String>> = cells.iter().filter(|cell| !cell.is_empty()).collect();
    Offer {
        judged: twin.as_ref().and_then(|twin| twin.judged),
        portion: twin.map_or_else(Portion::default, |twin| twin.portion),
        cells: tried_rows(filled.len()).into_iter().map(|row| filled[row].clone()).collect(),
        by: Ground::Selector,
        sureness: 1.0,
        typed: None,
    }
}
