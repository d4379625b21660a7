//! Finds the key data regions of a level: runs of adjacent records of like shape.
//!
//! A record opens at each item of one family and takes in what follows. The family that cuts the
//! most text into the most regular records wins.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::kinds::Kinds;
use super::level::{Item, Level, mode, profiles};
use crate::page::content::{Group, Kind, is_emphasis};
use crate::wrapper::{Profile, Role, Slot, shape};

const MAX_LISTS: usize = 8;
/// So many like siblings are a list, also where every page has the same number.
const SURELY_MANY: usize = 8;
/// A record at either end of a run that is less regular is its head or foot.
const MIN_REGULARITY: f32 = 0.55;
/// A part of a page with fewer texts is no body.
const LAYOUT_TEXTS: u32 = 20;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Wanted {
    /// Only lists that cannot be the paragraphs of a text.
    Structured,
    Any,
}

/// The records of each row of the level.
struct Cut {
    records: Vec<Vec<Range<usize>>>,
    score: f32,
}

pub(super) fn take(level: &mut Level<'_>, kinds: &Kinds, wanted: Wanted, runs: &mut Vec<Slot>) {
    while runs.len() < MAX_LISTS {
        let families: Vec<Vec<usize>> =
            level.rows.iter().map(|row| row.iter().map(|item| kinds.family_of[item.kind]).collect()).collect();
        let cuts = repeating(level, &families).into_iter().filter_map(|opener| cut(level, &families, opener));
        let mut cuts: Vec<Cut> = cuts.collect();
        cuts.sort_by(|a, b| b.score.total_cmp(&a.score));
        let is_wanted = |cut: &Cut| {
            !is_positional(level, cut) && !is_layout(level, cut) && (wanted == Wanted::Any || is_structured(level, cut))
        };
        let Some(best) = cuts.into_iter().find(is_wanted) else { return };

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

/// Whether each place in the run has a meaning of its own, as the cells of a row have.
fn is_positional(level: &Level<'_>, cut: &Cut) -> bool {
    const COMPARED: [Group; 4] = [Group::Attribute, Group::Holds, Group::Shape, Group::Opens];
    let rows: Vec<_> = level.rows.iter().zip(&cut.records).filter(|(_, records)| !records.is_empty()).collect();
    let (count, steadiness) = mode(rows.iter().map(|(_, records)| records.len()));
    let total: usize = rows.iter().map(|(_, records)| records.len()).sum();
    let texts: u32 = records_of(level, cut).flatten().map(|item| item.node().texts + item.node().images).sum();
    let is_rich = texts as usize >= 2 * total;
    let are_cells = records_of(level, cut).all(|record| record[0].node().column > 0);
    if are_cells && !is_rich {
        return true;
    }
    let has_headers = |record: &[Item<'_>]| {
        record[0].node().children.iter().filter(|&&cell| !record[0].content.header(cell).is_empty()).count() >= 4
    };
    if records_of(level, cut).filter(|record| has_headers(record)).count() * 10 >= total * 8 {
        return false;
    }
    // A rating and a price in like elements are two fields, also where either may be missing.
    let differ = |(items, records): &(&Vec<Item<'_>>, &Vec<Range<usize>>)| {
        let shapes = records.iter().map(|record| shape(items[record.start].text()));
        records.len() <= 3 && shapes.collect::<FxHashSet<_>>().len() == records.len()
    };
    let are_items = records_of(level, cut).all(|record| matches!(&*record[0].node().tag, "li" | "a" | "img"));
    if !is_rich && !are_items && rows.len() >= 5 && rows.iter().all(differ) {
        return true;
    }
    let compared = match () {
        // Stripes and depths give records other classes in other places, which says little beside their build.
        () if is_rich && steadiness < 0.8 && !are_cells && !are_items => &COMPARED[1..],
        // Features and tags come from a small stock and in a fixed order, so the same one often leads.
        () if is_rich && steadiness < 0.8 && are_items => &COMPARED[1..3],
        () if steadiness < 0.6 && are_items => &COMPARED[..3],
        () => &COMPARED[..],
    };
    let (mut beside, mut across) = (Vec::new(), Vec::new());
    for (index, (items, records)) in rows.iter().enumerate().take(40) {
        let (other_items, others) = rows[(index + 1) % rows.len()];
        for (place, record) in records.iter().enumerate().take(12) {
            let profile = Profile::new(&items[record.start].marks);
            let fit = |item: &Item<'_>| profile.fit_on(&item.marks, compared);
            beside.extend(records.get(place + 1).map(|next| fit(&items[next.start])));
            across.extend(others.get(place).filter(|_| rows.len() > 1).map(|other| fit(&other_items[other.start])));
        }
    }
    let mean = |fits: &[f32]| fits.iter().sum::<f32>() / fits.len().max(1) as f32;
    let lead = mean(&across) - mean(&beside);
    let is_steady = rows.len() >= 3 && steadiness >= 0.8 && count < SURELY_MANY;
    let ends_alike = |place: usize| {
        let ends =
            rows.iter().filter_map(|(items, records)| items[records.get(place)?.end - 1].text().rsplit('\n').next());
        mode(ends.map(|end| xxhash_rust::xxh3::xxh3_64(end.as_bytes()) as usize)).1 >= 0.9
    };
    if is_steady && rows.len() >= 5 && (1..count).contains(&(0..count).filter(|&place| ends_alike(place)).count()) {
        return true;
    }
    match () {
        () if are_cells => rows.len() > 1 && (lead > 0.05 || mean(&beside) < 0.7),
        () if total >= SURELY_MANY * rows.len() => lead > 0.3 && rows.len() >= 3,
        () if is_steady => lead > 0.05 || (!is_rich && !are_items),
        () => lead > 0.15,
    }
}

/// Whether the records are the head, body and foot of a page: one dwarfs the others, and is built otherwise.
fn is_layout(level: &Level<'_>, cut: &Cut) -> bool {
    let is_lopsided = |(items, records): &(&Vec<Item<'_>>, &Vec<Range<usize>>)| {
        let size = |record: &Range<usize>| items[record.clone()].iter().map(|item| item.node().texts).sum::<u32>();
        let Some(largest) = records.iter().max_by_key(|record| size(record)) else { return false };
        let others = || records.iter().filter(|record| *record != largest);
        let profile = Profile::new(&items[largest.start].marks);
        let is_like = |record: &Range<usize>| {
            let item = &items[record.start];
            let classes = item.marks.marks.iter().filter(|mark| mark.group == Group::Holds && mark.text.contains('.'));
            classes.count() >= 3 && profile.fit_on(&item.marks, &[Group::Holds]) > 0.75
        };
        let is_between_pagers = records.len() == 2 && records[1].len() == 1 && largest.len() > 1;
        let second = others().map(size).max().unwrap_or(0);
        size(largest) >= LAYOUT_TEXTS
            && size(largest) as f32 >= 2.5 * second as f32
            && size(largest) >= others().map(size).sum::<u32>()
            && (is_between_pagers || !others().any(is_like))
    };
    let rows: Vec<_> = level.rows.iter().zip(&cut.records).filter(|(_, records)| records.len() > 1).collect();
    rows.iter().filter(|row| is_lopsided(row)).count() * 10 >= rows.len() * 7
}

/// Whether the records have parts, where paragraphs would have only text.
fn is_structured(level: &Level<'_>, cut: &Cut) -> bool {
    let has_parts = |record: &&[Item<'_>]| {
        let (item, content) = (&record[0], record[0].content);
        let is_paragraph =
            matches!(&*item.node().tag, "p" | "line" | "text" | "img" | "blockquote") || !content.has_class(item.id);
        let is_row = matches!(&*item.node().tag, "tr" | "li" | "table" | "dt" | "dl" | "td" | "article");
        let classed =
            item.node().children.iter().filter(|&&child| content.has_class(child) && content[child].texts > 0).count();
        let texts: u32 = record.iter().map(|item| item.node().texts).sum();
        let leads_in_bold = content.path_to_text(item.id).any(|step| is_emphasis(&content[step].tag))
            && texts >= 3
            && record.len() + item.node().lines.len() > 3;
        let is_inline = matches!(item.node().kind, Kind::Inline | Kind::Text);
        let is_listing =
            content.path_to_text(item.id).any(|step| &*content[step].tag == "pre") && !is_row && item.node().links == 0;
        !is_inline
            && !is_listing
            && (is_row
                || !is_paragraph
                || classed >= 2
                || leads_in_bold
                || record.iter().take(2).any(|item| content.links_early(item.id)))
    };
    let total = records_of(level, cut).count();
    let rows = cut.records.iter().filter(|records| !records.is_empty()).count();
    let covered: usize = records_of(level, cut).flatten().map(|item| item.text().len()).sum();
    let all: usize = level.items().map(|item| item.text().len()).sum();
    records_of(level, cut).filter(has_parts).count() * 10 >= total * 7
        && (rows * 2 >= level.rows.len() || covered * 2 >= all)
}
