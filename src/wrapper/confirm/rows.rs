//! Notices records that were not read, by what every record shows whatever its markup.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::Scene;
use super::case::listed;
use crate::page::content::{Span, first_step};
use crate::wrapper::matching::Stray;
use crate::wrapper::{Alarm, Baseline, Design, Place, Slot, SlotId, Symptom, Take, Template};

/// How far past the most that a teacher showed a count may go.
const SLACK: f32 = 1.25;
/// A message that a list is empty has fewer texts.
const MESSAGE_TEXTS: f32 = 4.0;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Trace {
    Text,
    /// A link whose path opens so.
    Link(String),
    /// A short text of this shape.
    Shape(String),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Sign {
    pub trace: Trace,
    /// How many a record has.
    pub each: u32,
    /// The most that a teacher had in the nodes around the list that no slot took, and anywhere outside its rows.
    pub astray: u32,
    pub outside: u32,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct ListSigns {
    pub slot: SlotId,
    /// That of texts is the first.
    pub signs: Vec<Sign>,
}

impl Scene<'_> {
    /// The places of a trace inside `span`.
    pub fn traces(&self, trace: &Trace, span: Span) -> Vec<Span> {
        let spots = self.spots_in(span);
        match trace {
            Trace::Text => spots.filter(|spot| spot.is_leaf).map(|spot| spot.text).collect(),
            Trace::Link(step) => {
                let links = spots.filter(|spot| &*self.content[spot.node].tag == "a");
                links.filter(|spot| first_step(self.content.href(spot.node)) == *step).map(|spot| spot.text).collect()
            }
            Trace::Shape(shape) => {
                self.figures_in(span).iter().filter(|(_, own)| own == shape).map(|(spot, _)| spot.text).collect()
            }
        }
    }

    /// The nodes that no slot took, above the list and inside it, and the records that lack too much to be rows.
    fn strays_of(&self, list: SlotId, rows: &[usize]) -> impl Iterator<Item = u32> {
        let (pattern, matched) = (self.reader.pattern, &self.reader.matched);
        let near = matched.strays.iter().filter(move |stray| pattern.is_inside(list, stray.slot));
        let dropped = matched.hits[list].iter().filter(|hit| rows.binary_search(&hit.record).is_err());
        near.map(|stray| stray.node).chain(dropped.map(|hit| hit.first))
    }

    pub fn astray(&self, trace: &Trace, list: SlotId, rows: &[usize]) -> u32 {
        let count = |node: u32| match trace {
            Trace::Text => self.content[node].texts,
            _ => self.traces(trace, self.content[node].text).len() as u32,
        };
        self.strays_of(list, rows).map(count).sum()
    }

    pub fn outside(&self, trace: &Trace, rows: &[usize]) -> u32 {
        let inside: usize = rows.iter().map(|&row| self.traces(trace, self.span(row)).len()).sum();
        self.traces(trace, self.span(0)).len().saturating_sub(inside) as u32
    }
}

impl ListSigns {
    /// Some of what was not read, if every sign shows at least one record more than any teacher did.
    pub(super) fn unread(
        &self,
        scene: &Scene<'_>,
        rows: &[usize],
        is_main: bool,
        baseline: &Baseline,
    ) -> Option<Vec<String>> {
        let (texts, others) = self.signs.split_first()?;
        // Pages have many side lists, which come and go, and much else that looks like them.
        let parent = scene.reader.pattern.slots[self.slot].parent;
        let is_expected = baseline.rate(Alarm(Symptom::Missing, self.slot, Take::Text)) < 0.1;
        let is_beside = |stray: &Stray| {
            Some(stray.slot) == parent && baseline.count(Alarm(Symptom::Surplus, stray.slot, Take::Text)) == 0
        };
        if !is_main && !(is_expected && (rows.is_empty() || scene.reader.matched.strays.iter().any(is_beside))) {
            return None;
        }
        let is_over = |count: u32, most: u32, least: f32| count as f32 >= SLACK * most as f32 + least.max(1.0);
        let least_texts = match others {
            [] if rows.is_empty() => (2.0 * texts.each as f32).max(MESSAGE_TEXTS),
            _ => 0.6 * texts.each as f32,
        };
        let is_astray = is_over(scene.astray(&texts.trace, self.slot, rows), texts.astray, least_texts)
            && others.iter().all(|sign| is_over(scene.astray(&sign.trace, self.slot, rows), sign.astray, 0.0));
        if is_astray {
            let mut strays: Vec<u32> = scene.strays_of(self.slot, rows).collect();
            strays.sort_by_key(|&node| std::cmp::Reverse(scene.content[node].texts));
            return Some(listed(strays.into_iter().map(|node| scene.content.text(node))));
        }
        // Another slot may have taken the whole list.
        let is_outside = |sign: &Sign| is_over(scene.outside(&sign.trace, rows), sign.outside, sign.each as f32);
        let first = others.first().filter(|_| rows.is_empty() && others.iter().all(is_outside))?;
        let places = scene.traces(&first.trace, scene.span(0));
        Some(listed(places[places.len() / 2..].iter().map(|&span| scene.content.text_at(span))))
    }
}

impl Template {
    /// A file that was saved without them has only that of texts, for the lists around which every node had a slot.
    pub(crate) fn list_signs(&self, design: usize) -> Cow<'_, [ListSigns]> {
        let Design { lists, pattern, baseline, .. } = &self.designs[design];
        if !lists.is_empty() {
            return lists.into();
        }
        let is_tidy = |place: &&Place| {
            let is_heard = |slot: &Slot| !baseline.is_unheard_of(Alarm(Symptom::Surplus, slot.id, Take::Text));
            place.design == design && !pattern.lineage(place.slot).any(is_heard)
        };
        let implied = |place: &Place| {
            let each = place.core.len().max(2) as u32;
            ListSigns { slot: place.slot, signs: vec![Sign { trace: Trace::Text, each, astray: 0, outside: 0 }] }
        };
        self.tables
            .iter()
            .filter(|table| table.main)
            .flat_map(|table| &table.lists)
            .filter(is_tidy)
            .map(implied)
            .collect()
    }
}
