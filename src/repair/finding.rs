//! What a repair tells the user: a row of the `repairs` table.

use super::Suspects;
use super::pairing::Pairing;
use super::past::Past;
use crate::learn::Layout;
use crate::wrapper::{Alarm, Field, Symptom, Template};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Status {
    Lost,
    /// A repair was found, and failed its test.
    Refused,
    /// The field is so rare that the changed pages may just not have it.
    Unseen,
    Repaired,
    NewField,
    AddedField,
    NewTemplate,
    LearntTemplate,
}

impl Status {
    pub fn name(self) -> &'static str {
        ["lost", "refused", "unseen", "repaired", "new_field", "added_field", "new_template", "learnt_template"]
            [self as usize]
    }
}

/// The pages that a finding is about. Most are counted only when the job ends.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Scope {
    Design(usize, usize),
    Alarm(usize, usize, Alarm),
    Fixed(usize),
}

#[derive(Clone, Debug)]
pub(crate) struct Finding {
    pub status: Status,
    pub template: String,
    pub table: Option<String>,
    pub field: Option<String>,
    pub failed: &'static str,
    pub took_over: Option<String>,
    /// Values from the pages that taught the wrapper, and from the changed ones.
    pub before: Vec<String>,
    pub after: Vec<String>,
    pub scope: Scope,
}

impl Finding {
    pub fn of_template(name: &str, status: Status, scope: Scope) -> Self {
        let failed = "no template of the wrappers fits these pages";
        let took_over = (status == Status::LearntTemplate).then(|| "a new wrapper".to_owned());
        let (template, before, after) = (name.to_owned(), Vec::new(), Vec::new());
        Self { status, template, table: None, field: None, failed, took_over, before, after, scope }
    }

    pub(super) fn of_refusal(name: &str, failed: &'static str, pages: usize) -> Self {
        Self { failed, ..Self::of_template(name, Status::Refused, Scope::Fixed(pages)) }
    }

    pub fn of_caption(template: &str, table: &str, name: &str, status: Status) -> Self {
        let field = Field { name: name.to_owned(), ..Field::default() };
        Self::of_newcomer(template, table, &field, status == Status::AddedField, Scope::Fixed(0))
    }

    /// Counts one more page, and keeps what the first few showed.
    pub fn count(&mut self, example: &str) {
        if let Scope::Fixed(pages) = &mut self.scope {
            *pages += 1;
        }
        if self.after.len() < 3 && !self.after.iter().any(|known| known == example) {
            self.after.push(example.to_owned());
        }
    }

    fn of_field(template: &str, table: &str, field: &Field, status: Status, scope: Scope) -> Self {
        Self {
            table: Some(table.to_owned()),
            field: Some(field.name.clone()),
            failed: "the field is not on these pages",
            before: field.cues.first().map(|cues| cues.examples.clone()).unwrap_or_default(),
            ..Self::of_template(template, status, scope)
        }
    }

    pub(super) fn of_newcomer(template: &str, table: &str, field: &Field, is_added: bool, scope: Scope) -> Self {
        let found =
            Self::of_field(template, table, field, if is_added { Status::AddedField } else { Status::NewField }, scope);
        let took_over = is_added.then(|| "a new column".to_owned());
        Self {
            failed: "the wrappers have no column for this field",
            took_over,
            before: Vec::new(),
            after: found.before.clone(),
            ..found
        }
    }
}

/// The fields that earlier designs have and this one lacks.
pub(crate) fn lost_in_design(index: usize, template: &Template, design: usize) -> Vec<Finding> {
    let pages = template.designs[design].baseline.pages;
    let mut findings = Vec::new();
    for table in &template.tables {
        let is_lost = |field: &&Field| {
            field.locator(design).is_none() && field.locators.iter().any(|locator| locator.design < design)
        };
        for field in table.fields.iter().filter(is_lost) {
            let (first, cues) = (&field.locators[0], field.cues.first());
            let baseline = &template.designs[first.design].baseline;
            let no_list = table
                .lists
                .first()
                .map_or(0.0, |place| baseline.rate(Alarm(Symptom::Missing, place.slot, Default::default())));
            let absent = (1.0 - cues.map_or(1.0, |cues| cues.fill))
                .min(baseline.rate(first.alarm(Symptom::Missing)))
                .max(no_list - 0.1);
            let status = if absent.powi(pages as i32) < 0.02 { Status::Lost } else { Status::Unseen };
            findings.push(Finding::of_field(&template.name, &table.name, field, status, Scope::Design(index, design)));
        }
    }
    findings
}

/// The fields that the new design reads otherwise than the old, or if there is none, those that have gone.
pub(super) fn of_fields(
    index: usize,
    template: &Template,
    (pairing, past, layout): (&Pairing, &Past, &Layout),
    has_new_design: bool,
    suspects: &Suspects<'_>,
) -> Vec<Finding> {
    let mut findings = Vec::new();
    for ((table, paired), olds) in template.tables.iter().zip(&pairing.tables).zip(&past.fields) {
        for (place, (field, old)) in table.fields.iter().zip(olds).enumerate() {
            let finding = |status, scope| Finding::of_field(&template.name, &table.name, field, status, scope);
            let pair =
                paired.as_ref().and_then(|paired| Some((&layout.tables[paired.table], paired.fields[place].as_ref()?)));
            match pair.map(|(table, pair)| (&table.fields[pair.column].cues[0], &pair.evidence)) {
                Some((new, evidence))
                    if has_new_design && old.values.shared(&new.values) * 20 < new.values.count() * 19 =>
                {
                    let failed = match old.symptom {
                        _ if past.design.is_none() => "the page's structure has changed",
                        _ if old.examples.is_empty() => "its locators found nothing",
                        Some(Symptom::Missing) => "its locators found nothing on some pages",
                        Some(Symptom::Discord) => "its locators disagreed",
                        _ => "its locators found another value",
                    };
                    let (took_over, after) = (Some(evidence.reasons.join(", ")), new.examples.clone());
                    let scope = Scope::Design(index, template.designs.len());
                    findings.push(Finding { failed, took_over, after, ..finding(Status::Repaired, scope) });
                }
                None if !has_new_design && old.values.count() == 0 => {
                    let Some(design) = past.design else { continue };
                    let list = table.lists.iter().find(|place| place.design == design);
                    let own = field.locator(design).map(|locator| locator.alarm(Symptom::Missing));
                    let mut alarms =
                        list.map(|list| Alarm(Symptom::Missing, list.slot, Default::default())).into_iter().chain(own);
                    let raised = alarms.find(|&alarm| suspects.drift.alarms.contains(&(index, design, alarm)));
                    findings.extend(raised.map(|alarm| finding(Status::Lost, Scope::Alarm(index, design, alarm))));
                }
                _ => {}
            }
        }
    }
    findings
}
