//! What the wrappers, as they are, find on the suspect pages, and how far that can be believed.

use std::collections::BTreeSet;

use super::Suspects;
use crate::wrapper::{Alarm, Field, Symptom, Take, Template, Values, examples};

pub(super) struct Past {
    /// The share of the pages that were taken for this template.
    pub recognised: f32,
    /// The design that most of them were taken for.
    pub design: Option<usize>,
    /// See [`Suspects::are_minority`].
    pub is_minority: bool,
    /// By table and field.
    pub fields: Vec<Vec<PastField>>,
}

#[derive(Default)]
pub(super) struct PastField {
    pub values: Values,
    pub examples: Vec<String>,
    pub symptom: Option<Symptom>,
    /// How far its values can be believed, from 0 to 1.
    pub trust: f32,
}

impl Past {
    pub fn new(index: usize, template: &Template, suspects: &Suspects<'_>) -> Self {
        let taken = suspects.lesson.pages.iter().zip(&suspects.observed);
        let own = taken.filter_map(|(page, taken)| {
            taken
                .as_ref()
                .filter(|taken| taken.template == index)
                .map(|taken| template.reader(taken.design, &page.content))
        });
        let readers: Vec<_> = own.collect();
        let count = |design: &usize| readers.iter().filter(|reader| reader.design == *design).count();
        let design = readers.iter().map(|reader| reader.design).max_by_key(count);
        let drifted = suspects.drift.alarms.iter();
        let raised: BTreeSet<Alarm> =
            drifted.filter(|key| (key.0, Some(key.1)) == (index, design)).map(|key| key.2).collect();
        let field = |table, field: &Field| {
            let Some((design, locator)) = design.and_then(|design| Some((design, field.locator(design)?))) else {
                return PastField::default();
            };
            let cells: Vec<_> = readers.iter().flat_map(|reader| reader.cells(table, field)).collect();
            let symptoms = [Symptom::Missing, Symptom::Discord, Symptom::Shape, Symptom::Lead];
            let symptom = symptoms.into_iter().find(|&symptom| raised.contains(&locator.alarm(symptom)));
            let mut above = template.designs[design].pattern.lineage(locator.slot);
            let is_disturbed = above.any(|slot| raised.contains(&Alarm(Symptom::Surplus, slot.id, Take::Text)));
            let trust = match symptom {
                Some(Symptom::Lead | Symptom::Missing) => 0.25,
                Some(_) => 0.0,
                None if is_disturbed => 0.4,
                None if readers.len() * 10 < suspects.lesson.pages.len() * 9 => 0.9,
                None => 1.0,
            };
            PastField { values: Values::of(&cells), examples: examples(&cells), symptom, trust }
        };
        let fields =
            template.tables.iter().map(|table| table.fields.iter().map(|own| field(table, own)).collect()).collect();
        Self {
            recognised: readers.len() as f32 / suspects.lesson.pages.len() as f32,
            is_minority: suspects.are_minority(index),
            design,
            fields,
        }
    }
}
