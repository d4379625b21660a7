//! What `apply` has found out about the site so far, and the `repairs` table.

use rustc_hash::FxHashMap;
use serde_json::json;

use super::doubts::OtherCaption;
use crate::error::Error;
use crate::output::tables::{REPAIRS, Rows, Table, Tables};
use crate::repair::{Finding, Scope, Status, Votes, lost_in_design};
use crate::text::words::identifier;
use crate::wrapper::{Alarm, Column, Observation, Template, Wrappers};

const MAX_CAPTIONS: usize = 200;
const NAMED_PAGES: usize = 5;

/// What the pages of a finding have in common.
#[derive(PartialEq, Eq, Hash)]
enum Subject {
    Design(usize, usize),
    Alarm(usize, usize, Alarm),
    /// A status, a template and a field.
    Named(&'static str, String, Option<String>),
}

impl Subject {
    fn of(finding: &Finding) -> Self {
        match finding.scope {
            Scope::Design(template, design) => Self::Design(template, design),
            Scope::Alarm(template, design, alarm) => Self::Alarm(template, design, alarm),
            Scope::Fixed(_) => Self::Named(finding.status.name(), finding.template.clone(), finding.field.clone()),
        }
    }
}

#[derive(Default)]
pub(super) struct Journal {
    /// The templates that the wrappers are known to lack.
    pub strangers: Vec<Finding>,
    findings: Vec<Finding>,
    /// The captions that stood where those of fields should.
    captions: Vec<Finding>,
    has_more_captions: bool,
    totals: Votes,
    first_pages: FxHashMap<Subject, Vec<String>>,
}

impl Journal {
    fn name_page(&mut self, subject: Subject, page: &str) {
        let pages = self.first_pages.entry(subject).or_default();
        if pages.len() < NAMED_PAGES && !pages.iter().any(|known| known == page) {
            pages.push(page.to_owned());
        }
    }

    pub fn first_pages(&self, finding: &Finding) -> Vec<String> {
        self.first_pages.get(&Subject::of(finding)).cloned().unwrap_or_default()
    }

    pub fn note_page(&mut self, page: &str, found: &Observation, templates: &[Template]) {
        self.totals.add(found);
        self.name_page(Subject::Design(found.template, found.design), page);
        let baseline = &templates[found.template].designs[found.design].baseline;
        for &alarm in found.alarms.iter().filter(|&&alarm| baseline.count(alarm) < baseline.pages) {
            self.name_page(Subject::Alarm(found.template, found.design, alarm), page);
        }
    }

    pub fn note_stranger(&mut self, place: usize, page: &str) {
        self.strangers[place].count(page);
        self.name_page(Subject::of(&self.strangers[place]), page);
    }

    /// `pages` are those that a repair has looked at.
    pub fn note_findings(&mut self, findings: Vec<Finding>, pages: &[&str]) {
        for finding in findings.iter().filter(|finding| matches!(finding.scope, Scope::Fixed(_))) {
            pages.iter().take(NAMED_PAGES).for_each(|page| self.name_page(Subject::of(finding), page));
        }
        self.findings.extend(findings);
    }

    pub fn note_caption(
        &mut self,
        (page, template): (&str, &Template),
        OtherCaption { table, caption, value }: &OtherCaption,
        status: Status,
    ) {
        let (table, name) = (&template.tables[*table], identifier(caption));
        if name.is_empty() || (status == Status::NewField && table.fields.iter().any(|field| field.name == name)) {
            return;
        }
        let is_same =
            |known: &Finding| (known.table.as_ref(), known.field.as_ref()) == (Some(&table.name), Some(&name));
        let place = self.captions.iter().position(is_same).unwrap_or(self.captions.len());
        if place == self.captions.len() && place < MAX_CAPTIONS {
            self.captions.push(Finding::of_caption(&template.name, &table.name, &name, status));
        }
        self.has_more_captions |= place == MAX_CAPTIONS;
        if let Some(finding) = self.captions.get_mut(place) {
            finding.count(value);
            self.name_page(Subject::of(&self.captions[place]), page);
        }
    }

    pub fn cap(&self) -> Option<String> {
        let note =
            || format!("the pages show more than {MAX_CAPTIONS} new captions; the repairs table lists the first");
        self.has_more_captions.then(note)
    }

    /// All findings with the number of their pages, the gravest first. `learnt` are the new templates, by their places.
    pub fn findings(&mut self, templates: &[Template], learnt: Option<Vec<(usize, usize)>>) -> Vec<(Finding, usize)> {
        let (mut findings, drift) = (std::mem::take(&mut self.findings), self.totals.drift(templates));
        // Pages of one kind often come in a row, so a field is lost only if the whole job says so.
        findings.retain(|finding| match finding.scope {
            Scope::Alarm(template, design, alarm) => drift.alarms.contains(&(template, design, alarm)),
            _ => true,
        });
        let is_told = |new: &Finding| findings.iter().any(|old| (&old.table, &old.field) == (&new.table, &new.field));
        self.captions.retain(|caption| !is_told(caption));
        findings.append(&mut self.captions);
        for (index, template) in templates.iter().enumerate() {
            findings.extend((1..template.designs.len()).flat_map(|design| lost_in_design(index, template, design)));
        }
        let new = |(index, pages): (usize, usize)| {
            Finding::of_template(&templates[index].name, Status::LearntTemplate, Scope::Fixed(pages))
        };
        match learnt {
            Some(learnt) => findings.extend(learnt.into_iter().map(new)),
            None => findings.append(&mut self.strangers),
        }
        let mut counted: Vec<(Finding, usize)> = Vec::new();
        for finding in findings {
            let pages = match finding.scope {
                Scope::Design(template, design) => self.totals.pages(template, design),
                Scope::Alarm(template, design, alarm) => self.totals.raised((template, design, alarm)),
                Scope::Fixed(pages) => pages,
            };
            let is_same = |(other, _): &&mut (Finding, usize)| {
                finding.field.is_some()
                    && (other.status, &other.table, &other.field) == (finding.status, &finding.table, &finding.field)
            };
            match counted.iter_mut().find(is_same) {
                Some((other, sum)) => *sum += if other.scope == finding.scope { 0 } else { pages },
                None if pages > 0 => counted.push((finding, pages)),
                None => {}
            }
        }
        counted.sort_by_key(|(finding, _)| finding.status);
        counted
    }

    /// Forgets the designs that no page had, where a template has many. Returns a note for each such template.
    pub fn retire_designs(&self, wrappers: &mut Wrappers) -> Vec<String> {
        let mut notes = Vec::new();
        for (index, template) in wrappers.templates.iter_mut().enumerate() {
            let is_in_use = |design| self.totals.pages(index, design) > 0;
            if (0..template.designs.len()).any(is_in_use) && template.retire_designs(is_in_use) > 0 {
                notes.push(format!("template \"{}\" forgot its oldest repairs, which no page needed", template.name));
            }
        }
        if !notes.is_empty() {
            wrappers.index_anew();
        }
        notes
    }
}

pub(super) fn table(tables: &Tables, findings: &[(Finding, usize)]) -> Result<Table, Error> {
    let texts = ["status", "template", "table", "field", "failed", "took_over"].map(|name| Column::new(name, "string"));
    let rest = [Column::new("pages", "integer"), Column::new("before", "array"), Column::new("after", "array")];
    let mut table = tables.new_table(REPAIRS, texts.into_iter().chain(rest).collect());
    for (finding, pages) in findings {
        let Finding { status, template, table: name, field, failed, took_over, before, after, .. } = finding;
        let [before, after] = [before, after].map(|values| Some(values).filter(|values| !values.is_empty()));
        let row = json!([status.name(), template, name, field, failed, took_over, pages, before, after]);
        table.add(&Rows::pack(row.as_array().cloned().as_slice()))?;
    }
    Ok(table)
}
