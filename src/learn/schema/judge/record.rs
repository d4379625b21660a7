//! Records each list and column for `scripts/fit`.

use serde_json::{Value, json};

use super::super::Sample;
use super::lists::Measured;
use super::{Judged, Setting, naming, sameness};
use crate::learn::fitted::Features;
use crate::learn::fitted::record::{spell, write_unasked};
use crate::wrapper::SlotId;

const RECORDED_PAGES: usize = 16;
const RECORDED_RECORDS: usize = 40;
/// Only the best columns are compared with one another.
const COMPARED_COLUMNS: usize = 100;

/// The first page that has the list, and the text of each record there.
fn records(sample: &Sample<'_>, list: SlotId) -> Value {
    let mut pages = sample.pages.iter().zip(&sample.matches).filter(|(_, matched)| !matched.hits[list].is_empty());
    let first = pages.next().filter(|_| list != 0);
    json!(first.map(|(page, matched)| {
        (&page.path, Vec::from_iter(matched.hits[list].iter().map(|hit| page.text_between(hit.first, hit.last))))
    }))
}

pub(super) fn lists(sample: &Sample<'_>, measured: &[Measured]) {
    let list = |one: &Measured| json!({ "records": records(sample, one.slot), "words": one.words, "features": spell(&one.features) });
    write_unasked(|| json!({ "lists": Vec::from_iter(measured.iter().map(list)), "size": sample.pages.len() }));
}

pub(super) fn columns(setting: &Setting<'_, '_>, judged: &[Judged<'_>]) {
    let rows = setting.rows.iter().take(if setting.list == 0 { RECORDED_PAGES } else { RECORDED_RECORDS });
    let pages: Vec<_> = rows.map(|&(page, _)| setting.sample.pages[page]).collect();
    let column = |(one, names): (&Judged<'_>, Vec<(String, Features)>)| {
        let cell = |(page, cell): (&&_, &Vec<&str>)| -> Vec<String> {
            cell.iter().map(|value| one.column.first().locator.finish(page, value)).collect()
        };
        json!({
            "cells": pages.iter().zip(&one.column.cells).map(cell).collect::<Vec<_>>(),
            "position": one.column.position().0,
            "words": one.words,
            "features": spell(&one.features),
            "names": names.iter().map(|(name, features)| json!([name, spell(features)])).collect::<Vec<_>>(),
        })
    };
    let said: Vec<_> = judged.iter().take(COMPARED_COLUMNS).map(|one| (one, sameness::Said::by(&one.column))).collect();
    let pair = |(one, better): (usize, usize)| {
        let features = sameness::measure(setting, (said[one].0, &said[one].1), (said[better].0, &said[better].1))?;
        Some(json!([one, better, spell(&features)]))
    };
    let pairs = (0..said.len()).flat_map(|one| (0..one).map(move |better| (one, better)));
    write_unasked(|| {
        json!({
            "pages": pages.iter().map(|page| &page.path).collect::<Vec<_>>(),
            "records": records(setting.sample, setting.list),
            "columns": judged.iter().zip(naming::measure(setting, judged)).map(column).collect::<Vec<_>>(),
            "pairs": pairs.filter_map(pair).collect::<Vec<_>>(),
        })
    });
}
