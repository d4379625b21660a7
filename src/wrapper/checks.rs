//! Cheap checks of a page against what its wrapper expects. One alarm proves nothing, since pages
//! vary; a repair starts only where pages raise it far more often than those that taught the wrapper.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::rows::Reader;
use super::{Field, Locator, SlotId, Table, Take, Template, is_default, shape};

/// The rows of a page that are looked at.
const CHECKED_ROWS: usize = 4;
const MIN_TEACHERS: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Symptom {
    /// A node inside the slot fits none of its child slots.
    Surplus,
    /// The field has no value, or the list no record.
    Missing,
    /// The value looks like none of the known ones.
    Shape,
    /// Other words than usual stand before the value.
    Lead,
    /// The field's locators find different values.
    Discord,
}

/// A field is named by its first locator, so that users can rename and move it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct Alarm(pub Symptom, pub SlotId, pub Take);

/// How many of the pages that taught a design raised each alarm.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Baseline {
    pub pages: usize,
    /// How many of them raised an alarm that no other did.
    #[serde(default, skip_serializing_if = "is_default")]
    pub odd_pages: usize,
    alarms: Vec<(Alarm, usize)>,
    /// Alarms that the site's other pages raised before any change, with the greatest surprise that a run of them gave.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    habits: Vec<(Alarm, u32)>,
}

impl Baseline {
    pub fn new(pages: Vec<Vec<Alarm>>) -> Self {
        let mut counts = BTreeMap::new();
        pages.iter().flatten().for_each(|&alarm| *counts.entry(alarm).or_default() += 1);
        let is_odd = |page: &&Vec<Alarm>| page.iter().any(|alarm| alarm.0 != Symptom::Shape && counts[alarm] == 1);
        let odd_pages = pages.iter().filter(is_odd).count();
        Self { pages: pages.len(), odd_pages, alarms: counts.into_iter().collect(), habits: Vec::new() }
    }

    pub fn count(&self, alarm: Alarm) -> usize {
        self.alarms.binary_search_by_key(&alarm, |(known, _)| *known).map_or(0, |at| self.alarms[at].1)
    }

    /// The share of unchanged pages that are expected to raise it. A few teachers promise little.
    pub fn rate(&self, alarm: Alarm) -> f32 {
        (self.count(alarm) as f32 + 0.5) / (self.pages as f32 + 1.0)
    }

    pub fn habit(&self, alarm: Alarm) -> Option<u32> {
        self.habits.binary_search_by_key(&alarm, |(known, _)| *known).ok().map(|at| self.habits[at].1)
    }

    pub fn note_habit(&mut self, alarm: Alarm, surprise: u32) {
        match self.habits.binary_search_by_key(&alarm, |(known, _)| *known) {
            Ok(at) => self.habits[at].1 = self.habits[at].1.max(surprise),
            Err(at) if surprise > 0 || self.count(alarm) == 0 => self.habits.insert(at, (alarm, surprise)),
            Err(_) => {}
        }
    }

    pub fn is_unheard_of(&self, alarm: Alarm) -> bool {
        self.count(alarm) == 0 && self.habit(alarm).is_none()
    }

    pub fn is_surprising(&self, alarm: Alarm) -> bool {
        self.rate(alarm) < 0.3
    }
}

/// What a page was taken for, and the alarms that it raised there.
#[derive(Clone, Debug)]
pub(crate) struct Observation {
    pub template: usize,
    pub design: usize,
    pub alarms: Vec<Alarm>,
    /// See [`Reader::trouble`].
    pub trouble: usize,
}

impl Observation {
    pub fn keys(&self) -> impl Iterator<Item = (usize, usize, Alarm)> {
        self.alarms.iter().map(|&alarm| (self.template, self.design, alarm))
    }

    pub fn surprises<'a>(&'a self, templates: &'a [Template]) -> impl Iterator<Item = Alarm> + 'a {
        let baseline = &templates[self.template].designs[self.design].baseline;
        self.alarms.iter().copied().filter(|&alarm| baseline.is_surprising(alarm))
    }

    /// Those of its alarms that no earlier page raised.
    pub fn novelties<'a>(&'a self, templates: &'a [Template]) -> impl Iterator<Item = Alarm> + 'a {
        let baseline = &templates[self.template].designs[self.design].baseline;
        self.alarms.iter().copied().filter(|&alarm| baseline.is_unheard_of(alarm))
    }

    /// Whether its design is a repair that too few pages taught to tell its own pages from others.
    pub fn is_tentative(&self, templates: &[Template]) -> bool {
        self.design > 0 && templates[self.template].designs[self.design].baseline.pages < MIN_TEACHERS
    }
}

impl Locator {
    pub fn alarm(&self, symptom: Symptom) -> Alarm {
        Alarm(symptom, self.slot, self.take)
    }
}

impl Reader<'_> {
    /// Sorted, and each at most once.
    pub fn alarms(&self, tables: &[Table]) -> Vec<Alarm> {
        let mut alarms: Vec<Alarm> =
            self.matched.strays.iter().map(|stray| Alarm(Symptom::Surplus, stray.slot, Take::Text)).collect();
        for table in tables {
            let records = self.records(table);
            let place = table.lists.iter().find(|place| place.design == self.design);
            alarms.extend(
                place.filter(|_| records.is_empty()).map(|place| Alarm(Symptom::Missing, place.slot, Take::Text)),
            );
            if !records.is_empty() {
                table.fields.iter().for_each(|field| self.check(field, &records, &mut alarms));
            }
        }
        alarms.sort_unstable();
        alarms.dedup();
        alarms
    }

    /// How many fields have no value on the page, given its alarms.
    pub fn empty_fields(&self, tables: &[Table], alarms: &[Alarm]) -> usize {
        let is_empty = |field: &&Field| {
            field.locator(self.design).is_none_or(|first| alarms.binary_search(&first.alarm(Symptom::Missing)).is_ok())
        };
        let empty = |table: &Table| match self.records(table).is_empty() {
            true => table.fields.len(),
            false => table.fields.iter().filter(is_empty).count(),
        };
        tables.iter().map(empty).sum()
    }

    fn check(&self, field: &Field, records: &[usize], alarms: &mut Vec<Alarm>) {
        let mut locators = field.locators.iter().filter(|locator| locator.design == self.design);
        let (Some(first), Some(cues)) = (locators.next(), field.cues(self.design)) else { return };
        let find = |locator: &Locator, record: usize| {
            let hits = locator.hits(self.pattern, self.content, &self.matched, record).iter();
            hits.map(|hit| (hit.first, locator.read(self.content, hit))).find(|(_, value)| !value.is_empty())
        };
        let (mut seen, mut counts) = (0, [0; 3]);
        for (record, (node, value)) in
            records.iter().filter_map(|&record| Some((record, find(first, record)?))).take(CHECKED_ROWS)
        {
            let is_strange = first.take == Take::Text && !field.multiple && !cues.shapes.contains_key(&*shape(value));
            let lead = || self.content.text_before(node).map(|leaf| self.content.text(leaf));
            let is_displaced = cues.lead.as_deref().is_some_and(|usual| lead() != Some(usual));
            let differs =
                |(_, other): (_, &str)| other != value && !other.split_whitespace().eq(value.split_whitespace());
            let is_disputed = locators.clone().filter_map(|other| find(other, record)).any(differs);
            seen += 1;
            counts
                .iter_mut()
                .zip([is_strange, is_displaced, is_disputed])
                .for_each(|(count, is)| *count += usize::from(is));
        }
        alarms.extend((seen == 0).then(|| first.alarm(Symptom::Missing)));
        let symptoms = [Symptom::Shape, Symptom::Lead, Symptom::Discord].into_iter().zip(counts);
        alarms.extend(symptoms.filter(|(_, count)| count * 2 > seen).map(|(symptom, _)| first.alarm(symptom)));
    }
}
