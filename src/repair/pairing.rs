//! Gives each old table one of the new tables, and each of its fields one column or none.

use std::collections::BTreeSet;

use super::evidence::{Circumstances, Evidence};
use super::past::{Past, PastField};
use crate::learn::{Layout, Lesson};
use crate::wrapper::{Table, TableRole, Template};

/// Below this score, null is better than the guess.
const MIN_SCORE: f32 = 0.9;
/// How far a column must lead the next one that holds other values.
const MARGIN: f32 = 0.12;
/// What a column gains by standing between the same neighbours as the field did.
const ORDER_BONUS: f32 = 0.6;
/// Pairs this good are settled first, and tell the others their neighbours.
const SURE_SCORE: f32 = 2.5;
const MIN_LIKENESS: f32 = 0.36;
/// What it takes where the pages may as well be of another kind.
const STRONG_LIKENESS: f32 = 0.6;

#[derive(Clone)]
pub(super) struct Pair {
    pub column: usize,
    /// Columns that hold the field on pages where the first has nothing.
    pub others: Vec<usize>,
    pub evidence: Evidence,
}

pub(super) struct TablePairing {
    pub table: usize,
    pub fields: Vec<Option<Pair>>,
    /// The fields whose old locators still work. They have no pair.
    pub intact: Vec<usize>,
    /// From 0 to 1: how much of the old table was found.
    found: f32,
    /// Whether it has many of the known records.
    recurs: bool,
}

pub(super) struct Pairing {
    pub tables: Vec<Option<TablePairing>>,
    /// How sure it is that the pages have this template.
    pub likeness: f32,
}

impl Pairing {
    pub fn new(template: &Template, past: &Past, layout: &Layout, lesson: &Lesson) -> Self {
        let seen = template.seen();
        let mut options = Vec::new();
        for (old, table) in template.tables.iter().enumerate() {
            for (new, other) in layout.tables.iter().enumerate().filter(|(_, other)| other.role == table.role) {
                let pairing = TablePairing::new(
                    table,
                    &past.fields[old],
                    (new, other),
                    &seen,
                    past.is_minority,
                    lesson.pages[0].content.is_response,
                );
                let rank = pairing.found + 0.15 * f32::from(table.main == other.main);
                if table.role == TableRole::Page || rank >= if table.main { 0.35 } else { 0.55 } {
                    options.push((rank, old, pairing));
                }
            }
        }
        options.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut tables: Vec<Option<TablePairing>> = template.tables.iter().map(|_| None).collect();
        for (_, old, pairing) in options {
            // A table that serves the request reads the same records as another.
            let rivals =
                tables.iter().zip(&template.tables).filter(|(_, rival)| rival.wanted == template.tables[old].wanted);
            if tables[old].is_none() && rivals.flat_map(|(taken, _)| taken).all(|taken| taken.table != pairing.table) {
                tables[old] = Some(pairing);
            }
        }
        let weight = |table: &Table| {
            let stake = if table.main || table.role == TableRole::Page { 1.0 } else { 0.2 };
            stake
                * table.fields.iter().take(8).map(|field| field.cues.first().map_or(0.0, |cues| cues.fill)).sum::<f32>()
        };
        let found =
            template.tables.iter().zip(&tables).filter_map(|(table, new)| Some(weight(table) * new.as_ref()?.found));
        // A template that was found in two columns may be any other.
        let found = found.sum::<f32>() / (template.tables.iter().map(weight).sum::<f32>() + 0.7);
        let shared = template.clues.iter().filter(|clue| lesson.clues.contains(clue)).count() as f32;
        let by_clues = (shared + 0.25) / (template.clues.len().min(lesson.clues.len()) as f32 + 0.5) - 0.5;
        Self { tables, likeness: found + 0.15 * by_clues + 0.15 * past.recognised }
    }

    pub fn is_convincing(&self, past: &Past) -> bool {
        let may_be_others = past.is_minority && past.recognised == 0.0;
        self.likeness >= MIN_LIKENESS && (!may_be_others || self.is_strong() || self.has_known_values())
    }

    pub fn is_strong(&self) -> bool {
        self.likeness >= STRONG_LIKENESS
    }

    /// Whether the pages show records that the wrappers were learnt from.
    pub fn has_known_values(&self) -> bool {
        self.tables.iter().flatten().any(|table| table.recurs)
    }

    /// Says whether the field had a pair, and has lost it.
    pub fn drop_unless_known(&mut self, table: usize, field: usize) -> bool {
        let pair = self.tables[table].as_mut().and_then(|table| table.fields.get_mut(field));
        pair.and_then(|pair| pair.take_if(|pair| !pair.evidence.is_known)).is_some()
    }

    /// Whether the new design would give other cells than the wrappers do.
    pub fn changes_output(&self, past: &Past, layout: &Layout) -> bool {
        let changes = |(fields, paired): (&Vec<PastField>, &Option<TablePairing>)| {
            fields.iter().enumerate().any(|(place, old)| {
                let found = paired.as_ref().and_then(|paired| Some((paired.table, paired.fields[place].as_ref()?)));
                match found.map(|(table, pair)| &layout.tables[table].fields[pair.column].cues[0].values) {
                    Some(new) => old.values.shared(new) * 10 < new.count() * 9,
                    None => !past.is_minority && old.symptom.is_some() && old.values.count() > 0,
                }
            })
        };
        past.recognised < 1.0 || past.fields.iter().zip(&self.tables).any(changes)
    }
}

impl TablePairing {
    fn new(
        old: &Table,
        past: &[PastField],
        (table, new): (usize, &Table),
        seen: &BTreeSet<u32>,
        is_minority: bool,
        has_keys: bool,
    ) -> Self {
        // Only a field that tells records apart shows whether they are the same records.
        let telling = old
            .fields
            .iter()
            .flat_map(|field| &field.cues)
            .filter(|cues| cues.variety >= 0.7 && cues.length >= 6.0 && cues.fill >= 0.5);
        let shares = telling.flat_map(|cues| new.fields.iter().map(|column| cues.known_in(&column.cues[0].values)));
        let (anywhere, by_page) =
            shares.fold((0.0f32, 0.0f32), |most, share| (most.0.max(share.0), most.1.max(share.1)));
        let circumstances = Circumstances {
            recurrence: (anywhere, if by_page >= 0.15 { by_page } else { 0.0 }),
            seen,
            is_minority,
            has_keys,
        };
        let weigh = |(field, past)| new.fields.iter().map(|column| circumstances.weigh(field, past, column)).collect();
        let mut evidence: Vec<Vec<Evidence>> = old.fields.iter().zip(past).map(weigh).collect();

        let mut fields = vec![None; old.fields.len()];
        settle(&evidence, new, SURE_SCORE, &mut fields);
        let position = |table: &Table, field: usize| table.fields[field].cues.last().map_or(0, |cues| cues.position);
        let anchors = fields.iter().enumerate().filter_map(|(field, pair): (usize, &Option<Pair>)| {
            Some((position(old, field), position(new, pair.as_ref()?.column)))
        });
        let anchors: BTreeSet<(usize, usize)> = anchors.collect();
        for (field, row) in evidence.iter_mut().enumerate() {
            let own = position(old, field);
            let before = anchors.range(..(own, 0)).next_back().map_or(0, |anchor| anchor.1);
            let after = anchors.range((own + 1, 0)..).next().map_or(usize::MAX, |anchor| anchor.1);
            for (_, evidence) in
                row.iter_mut().enumerate().filter(|(column, _)| (before..=after).contains(&position(new, *column)))
            {
                evidence.score += ORDER_BONUS * (anchors.len() as f32 / 2.0).min(1.0);
                evidence.reasons.extend((!anchors.is_empty()).then_some("its place among the other fields"));
            }
        }
        settle(&evidence, new, MIN_SCORE, &mut fields);
        share_known_columns(&evidence, &mut fields);
        share_sources(old, &mut fields);
        if old.role == TableRole::Page {
            add_columns_in_turns(&evidence, new, &mut fields);
        }

        // The first columns matter most.
        let stake =
            |field: usize| old.fields[field].cues.first().map_or(0.0, |cues| cues.fill) / (1.0 + field as f32 / 6.0);
        let sureness =
            |pair: &Pair| (0.2 + pair.evidence.score / 4.0).min(if pair.evidence.is_firm { 1.0 } else { 0.55 });
        let found: f32 =
            fields.iter().enumerate().map(|(field, pair)| stake(field) * pair.as_ref().map_or(0.0, sureness)).sum();
        let found = found / (0..fields.len()).map(stake).sum::<f32>().max(f32::EPSILON);
        let is_intact =
            |&field: &usize| old.role == TableRole::Page && is_intact(&past[field], fields[field].as_ref(), new);
        let intact: Vec<usize> = (0..fields.len()).filter(is_intact).collect();
        intact.iter().for_each(|&field| fields[field] = None);
        Self { table, found, fields, intact, recurs: by_page >= 0.15 || (old.main && anywhere >= 0.5) }
    }
}

/// Learning afresh may cut a page otherwise than before, which is no reason to give up a locator that works.
fn is_intact(past: &PastField, pair: Option<&Pair>, new: &Table) -> bool {
    let shared = |column: usize| past.values.shared(&new.fields[column].cues[0].values);
    let is_held_by = |column: usize| shared(column) * 20 >= past.values.count() * 19;
    past.values.count() > 0
        && past.symptom.is_none()
        && match pair {
            Some(pair) => past.trust >= 1.0 && !pair.evidence.is_known && !is_held_by(pair.column),
            // A column that holds these values was weighed, and found to be something else.
            None => past.trust >= 1.0 || !(0..new.fields.len()).any(is_held_by),
        }
}

/// Two fields that differ only now and then are one column on pages where they never do.
fn share_known_columns(evidence: &[Vec<Evidence>], fields: &mut [Option<Pair>]) {
    for (row, pair) in evidence.iter().zip(fields).filter(|(_, pair)| pair.is_none()) {
        let known = row.iter().enumerate().filter(|(_, one)| one.is_known && one.score >= 2.0 * SURE_SCORE);
        let best = known.max_by(|a, b| a.1.score.total_cmp(&b.1.score));
        *pair = best.map(|(column, one)| Pair { column, others: Vec::new(), evidence: one.clone() });
    }
}

/// Two wishes may each take a part of one column.
fn share_sources(old: &Table, fields: &mut [Option<Pair>]) {
    for (place, field) in old.fields.iter().enumerate().filter(|_| old.wanted) {
        let twins =
            old.fields.iter().zip(&*fields).filter(|(other, _)| other.locators.first() == field.locators.first());
        let found =
            twins.filter_map(|(_, pair)| pair.clone()).max_by(|a, b| a.evidence.score.total_cmp(&b.evidence.score));
        fields[place] = found.filter(|_| !field.locators.is_empty());
    }
}

/// A field may be marked up in two ways, which the new pages are too few to show to be one.
fn add_columns_in_turns(evidence: &[Vec<Evidence>], new: &Table, fields: &mut [Option<Pair>]) {
    let mut taken: BTreeSet<usize> = fields.iter().flatten().map(|pair| pair.column).collect();
    let values = |column: usize| &new.fields[column].cues[0].values;
    for (row, pair) in evidence.iter().zip(fields).filter_map(|(row, pair)| Some((row, pair.as_mut()?))) {
        for (column, one) in row.iter().enumerate() {
            let takes_turns =
                || [pair.column].iter().chain(&pair.others).all(|&own| values(own).never_meet(values(column)));
            if one.is_firm && one.score >= MIN_SCORE && takes_turns() && taken.insert(column) {
                pair.others.push(column);
            }
        }
    }
}

/// Takes the best pairs first, down to `least`. A field whose best columns are even gets none of them.
fn settle(evidence: &[Vec<Evidence>], new: &Table, least: f32, fields: &mut [Option<Pair>]) {
    let pairs =
        (0..).zip(evidence).flat_map(|(field, row)| (0..).zip(row).map(move |(at, one)| (one.score, field, at)));
    let mut pairs: Vec<_> = pairs.filter(|pair| pair.0 >= least).collect();
    pairs.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut undecided = BTreeSet::new();
    for (score, field, column) in pairs {
        let is_free = |column: usize| fields.iter().flatten().all(|pair| pair.column != column);
        if fields[field].is_some() || !is_free(column) || undecided.contains(&field) {
            continue;
        }
        let values = |column: usize| &new.fields[column].cues[0].values;
        let is_rival = |(other, theirs): (usize, &Evidence)| {
            let is_wanted_more = || {
                (0..fields.len()).any(|rival| {
                    fields[rival].is_none() && rival != field && evidence[rival][other].score >= theirs.score
                })
            };
            theirs.score > score - MARGIN
                && is_free(other)
                && values(other).shared(values(column)) * 10 < values(other).count().min(values(column).count()) * 7
                && !is_wanted_more()
        };
        if evidence[field].iter().enumerate().any(is_rival) {
            undecided.insert(field);
        } else {
            fields[field] = Some(Pair { column, others: Vec::new(), evidence: evidence[field][column].clone() });
        }
    }
}
