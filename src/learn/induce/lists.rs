//! Finds the key data regions of a level: runs of adjacent records of like shape.
//!
//! A record opens at each item of one family and takes in what follows. The family that cuts the
//! most text into the most regular records wins.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::kinds::Families;
use super::level::{Item, Level, profiles};
use super::list_evidence::measure;
use crate::learn::caps::{Cap, MAX_LISTS};
use crate::wrapper::{Role, Slot};

/// A record at either end of a run that is less regular is its head or foot.
const MIN_REGULARITY: f32 = 0.55;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Wanted {
    /// Only lists that cannot be the paragraphs of a text.
    Structured,
    Any,
    /// Only those whose records open with this family, however little they look like lists.
    OpenedBy(usize),
}

/// The records of each row of the level.
struct Cut {
    records: Vec<Vec<Range<usize>>>,
    score: f32,
}

pub(super) fn take(level: &mut Level<'_>, family_of: &Families, wanted: Wanted, runs: &mut Vec<Slot>) {
    loop {
        let families: Vec<Vec<usize>> =
            level.rows.iter().map(|row| row.iter().map(|item| family_of[item.kind]).collect()).collect();
        let openers = if let Wanted::OpenedBy(opener) = wanted { vec![opener] } else { repeating(level, &families) };
        let cuts = openers.into_iter().filter_map(|opener| cut(level, &families, opener));
        let mut cuts: Vec<Cut> = cuts.collect();
        cuts.sort_by(|a, b| b.score.total_cmp(&a.score));
        let is_wanted = |cut: &Cut| {
            let evidence = measure(level, &cut.records);
            matches!(wanted, Wanted::OpenedBy(_))
                || (evidence.is_list() && (wanted == Wanted::Any || evidence.is_structured()))
        };
        let Some(best) = cuts.into_iter().find(is_wanted) else { return };
        if runs.len() >= MAX_LISTS {
            return level.caps.push(Cap::Lists);
        }

        let records = || records_of(level, &best);
        runs.push(Slot {
            role: Role::List,
            share: level.share(best.records.iter().filter(|records| !records.is_empty()).count()),
            like: profiles(records().map(|record| &record[0]), |item| item.kind),
            then: profiles(records().flat_map(|record| &record[1..]), |item| item.kind),
            ..Slot::default()
        });
        for (row, records) in level.rows.iter_mut().zip(best.records) {
            records
                .into_iter()
                .for_each(|record| row[record].iter_mut().for_each(|item| item.run = Some(runs.len() - 1)));
        }
    }
}

fn records_of<'a, 'b>(level: &'a Level<'b>, cut: &'a Cut) -> impl Iterator<Item = &'a [Item<'b>]> {
    level.rows.iter().zip(&cut.records).flat_map(|(row, records)| records.iter().map(|record| &row[record.clone()]))
}

/// The families that occur more than once in enough rows.
fn repeating(level: &Level<'_>, families: &[Vec<usize>]) -> Vec<usize> {
    let mut rows: FxHashMap<usize, (usize, usize)> = FxHashMap::default();
    for (items, families) in level.rows.iter().zip(families) {
        let mut counts: FxHashMap<usize, usize> = FxHashMap::default();
        let free = items
            .iter()
            .zip(families)
            .filter(|(item, _)| item.run.is_none() && item.content.header(item.id).is_empty());
        free.for_each(|(_, &family)| *counts.entry(family).or_default() += 1);
        for (family, count) in counts {
            let (present, repeated) = rows.entry(family).or_default();
            *present += 1;
            *repeated += if count >= 4 { 3 } else { usize::from(count >= 2) };
        }
    }
    let mut repeating: Vec<usize> = rows
        .into_iter()
        .filter(|(_, (present, repeated))| repeated * 12 >= *present)
        .map(|(family, _)| family)
        .collect();
    repeating.sort_unstable();
    repeating
}

fn mass(item: &Item<'_>) -> f32 {
    if item.is_gap() { 0.5 } else { 2.0 + (item.text().len() as f32).sqrt() }
}

fn cut(level: &Level<'_>, families: &[Vec<usize>], opener: usize) -> Option<Cut> {
    // What stands between two openers shows what a record usually holds.
    let mut holding: FxHashMap<usize, f32> = FxHashMap::default();
    let mut closed = 0.0;
    let stretches: Vec<Vec<Range<usize>>> =
        level.rows.iter().zip(families).map(|(items, families)| stretches(items, families, opener)).collect();
    for (families, stretches) in families.iter().zip(&stretches) {
        for pair in stretches.windows(2) {
            closed += 1.0;
            distinct(&families[pair[0].clone()])
                .into_iter()
                .for_each(|family| *holding.entry(family).or_default() += 1.0);
        }
    }
    if closed == 0.0 {
        return None;
    }
    let share = |family: usize| holding.get(&family).map_or(0.0, |count| count / closed);
    let expected: f32 = holding.values().sum::<f32>() / closed;
    let regularity = |record: &[usize]| {
        let held = distinct(record);
        2.0 * held.iter().map(|&family| share(family)).sum::<f32>() / (held.len() as f32 + expected)
    };

    let (mut cut, mut count) = (Cut { records: Vec::new(), score: 0.0 }, 0.0);
    let mut rows = 0.0;
    for ((items, families), mut records) in level.rows.iter().zip(families).zip(stretches) {
        if let Some((last, earlier)) = records.split_last_mut() {
            let most = |family: usize| {
                earlier
                    .iter()
                    .rev()
                    .take(64)
                    .map(|record| families[record.clone()].iter().filter(|&&other| other == family).count())
                    .max()
            };
            let mut seen: FxHashMap<usize, usize> = FxHashMap::default();
            let goes_on = |&family: &usize| {
                let count = seen.entry(family).or_default();
                *count += 1;
                share(family) >= 0.2 && (*count == 1 || *count > 3 || most(family).is_none_or(|most| most > 1))
            };
            last.end = last.start + 1 + families[last.start + 1..last.end].iter().copied().take_while(goes_on).count();
        }
        let is_odd = |record: &Range<usize>| {
            regularity(&families[record.clone()]) < MIN_REGULARITY || items[record.clone()].iter().all(Item::is_gap)
        };
        while records.last().is_some_and(is_odd) {
            records.pop();
        }
        records.drain(..records.iter().take_while(|record| is_odd(record)).count());
        for record in &mut records {
            if items[record.start].is_gap() && record.len() > 1 {
                record.start += 1;
            }
            // Records whose parts stand outside them were cut in the wrong place.
            cut.score +=
                regularity(&families[record.clone()]).powi(2) * items[record.clone()].iter().map(mass).sum::<f32>();
        }
        count += records.len() as f32;
        rows += f32::from(!records.is_empty());
        cut.records.push(records);
    }
    cut.score *= 1.0 - 0.5 * rows / count;
    (count > rows).then_some(cut)
}

/// The longest series of free stretches that each begin at an opener.
fn stretches(items: &[Item<'_>], families: &[usize], opener: usize) -> Vec<Range<usize>> {
    let (mut best, mut start) = (Vec::new(), 0);
    for part in items.chunk_by(|a, b| a.run == b.run) {
        let end = start + part.len();
        let mut starts: Vec<usize> =
            (start..end).filter(|&place| part[0].run.is_none() && families[place] == opener).collect();
        // Gaps stand between records, so one record comes before the first of them.
        if starts.first().is_some_and(|&first| items[first].is_gap() && first > start) && starts.len() > 1 {
            let next = families[starts[0] + 1];
            starts.splice(0..0, (start..starts[0]).rev().find(|&place| families[place] == next));
        }
        if starts.len() > best.len() {
            best = starts.iter().zip(starts.iter().skip(1).chain([&end])).map(|(&from, &to)| from..to).collect();
        }
        start = end;
    }
    best
}

fn distinct(families: &[usize]) -> Vec<usize> {
    let mut distinct = families.to_vec();
    distinct.sort_unstable();
    distinct.dedup();
    distinct
}
