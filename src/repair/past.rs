//! What the wrappers, as they are, find on the suspect pages, and how far that can be believed.

use std::collections::BTreeSet;

use super::Suspects;
use crate::wrapper::{Alarm, Field, Symptom, Take, Template, Values, examples};

pub(super) struct Past {
    /// The share of the pages that were taken for this template.
    pub recognised: f32,
    /// The design that most of them were taken for.
    pub design: Option<usize>,
    /// By table and field.
    pub fields: Vec<Vec<PastField>>,
}

#[derive(Default)]
pub(super) struct PastField {
    pub values: Values,
    pub examples: Vec<String>,
    pub symptom: Option<Symptom>,
    /// Whether a single page without it is a loss: every earlier page had it, or the site has changed.
    pub is_missed: bool,
    /// How far its values can be believed, from 0 to 1.
    pub trust: f32,
}

impl Past {
    pub fn new(index: usize, template: &Template, suspects: &Suspects<'_>) -> Self {
        let taken = suspects.lesson.pages.iter().zip(&suspects.taken_for);
        let own = taken.filter_map(|(page, taken)| {
            taken.filter(|taken| taken.0 == index).map(|(_, design)| template.reader(design, &page.content))
        });
        let readers: Vec<_> = own.collect();
        let count = |design: &usize| readers.iter().filter(|reader| reader.design == *design).count();
        let design = readers.iter().map(|reader| reader.design).max_by_key(count);
        let drifted = suspects.drift.alarms.iter();
        let raised: BTreeSet<Alarm> = match suspects.drift.is_sure {
            true => drifted.filter(|key| (key.0, Some(key.1)) == (index, design)).map(|key| key.2).collect(),
            false => readers.iter().flat_map(|reader| reader.alarms(&template.tables)).collect(),
        };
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
            let is_missed = template.designs.len() > 1
                || template.designs[design].baseline.is_unheard_of(locator.alarm(Symptom::Missing));
            PastField { is_missed, values: Values::of(&cells), examples: examples(&cells), symptom, trust }
        };
        let fields =
            template.tables.iter().map(|table| table.fields.iter().map(|own| field(table, own)).collect()).collect();
        Self { recognised: readers.len() as f32 / suspects.lesson.pages.len() as f32, design, fields }
    }
}
