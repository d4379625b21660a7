//! Holds back a window of pages during `apply`, so that they can vote on what has changed and be
//! read again after a repair. Rows still leave in page order.

use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashSet;
use serde_json::Value;

use super::extract::{Extracted, Extractor};
use super::learn::Learner;
use crate::error::{Error, Skip};
use crate::output::report::Repair;
use crate::output::tables::{Database, REPAIRS, Rows, Table};
use crate::repair::{Drift, Finding, Scope, Status, Suspects, Verdict, Votes, lost_in_design, mend};
use crate::source::PageFile;
use crate::source::store::Store;
use crate::wrapper::{Alarm, Column, Design, Pattern, Recogniser, Template, Wrappers};

const HELD_BYTES: usize = 64 << 20;
const TEACHING_PAGES: usize = 80;
/// Bounds on the work that a broad crawl of unknown pages can cause.
const MAX_STRANGERS: usize = 1000;
const MAX_DESIGNS: usize = 40;
const MAX_LONE_TRIES: usize = 20;

pub(super) type Outcome = Result<Extracted, Skip>;

#[derive(Default)]
pub(super) struct Mender {
    pub held: Vec<(PageFile, Outcome)>,
    held_bytes: usize,
    /// Alarms that a repair has looked into.
    dismissed: FxHashSet<(usize, usize, Alarm)>,
    lone_tries: usize,
    strangers: Vec<Template>,
    pub stranger_recogniser: Recogniser,
    /// For each stranger, how many pages have it and the first of them.
    stranger_pages: Vec<(usize, Vec<String>)>,
    findings: Vec<Finding>,
    totals: Votes,
}

impl Mender {
    pub fn hold(&mut self, files: Vec<PageFile>, outcomes: Vec<Outcome>, scratch: &Path) -> Result<(), Error> {
        self.held_bytes += files.iter().map(PageFile::bytes_in_memory).sum::<usize>();
        let store = (self.held_bytes > HELD_BYTES).then(|| Arc::new(Store::new(scratch)));
        for (file, outcome) in files.into_iter().zip(outcomes) {
            self.held.push((if let Some(store) = &store { file.set_aside(store)? } else { file }, outcome));
        }
        Ok(())
    }

    /// Repairs what the held pages show to have changed, and reads them again.
    pub fn mend(&mut self, learner: &Learner<'_>, wrappers: &mut Wrappers, recogniser: &mut Recogniser) {
        self.held_bytes = 0;
        let mut votes = Votes::default();
        self.pages().filter_map(|(_, page)| page.observation.as_ref()).for_each(|page| votes.add(page));
        let mut drift = votes.drift(&wrappers.templates);
        drift.alarms.retain(|key| !self.dismissed.contains(key));
        let is_unknown = |page: &Extracted| page.template.is_none() && page.stranger.is_none();
        let has_drifted = |page: &Extracted| {
            page.observation.iter().flat_map(|page| page.keys()).any(|key| drift.alarms.contains(&key))
        };
        let may_try = self.strangers.len() < MAX_STRANGERS;
        let sure = self.pages().filter(|(_, page)| has_drifted(page) || (may_try && is_unknown(page)));
        self.look_into(sure.map(|(place, _)| place).collect(), &drift, learner, wrappers, recogniser);
        self.dismissed.extend(drift.alarms);

        let is_odd = |page: &Extracted| {
            let seen = page.observation.as_ref().filter(|page| page.is_striking(&wrappers.templates));
            seen.is_some_and(|page| {
                page.keys().any(|key| {
                    !self.dismissed.contains(&key) && page.surprises(&wrappers.templates).any(|alarm| alarm == key.2)
                })
            })
        };
        let odd: Vec<usize> = self
            .pages()
            .filter(|(_, page)| self.lone_tries < MAX_LONE_TRIES && is_odd(page))
            .map(|(place, _)| place)
            .collect();
        self.lone_tries += odd.len();
        self.look_into(odd, &Drift::default(), learner, wrappers, recogniser);

        for (file, page) in self.held.iter().filter_map(|(file, outcome)| Some((file, outcome.as_ref().ok()?))) {
            page.observation.iter().for_each(|page| self.totals.add(page));
            if let Some((count, first)) = page.stranger.map(|stranger| &mut self.stranger_pages[stranger]) {
                *count += 1;
                first.extend((first.len() < 3).then(|| file.id.clone()));
            }
        }
    }

    fn pages(&self) -> impl Iterator<Item = (usize, &Extracted)> {
        self.held.iter().enumerate().filter_map(|(place, (_, outcome))| Some((place, outcome.as_ref().ok()?)))
    }

    fn look_into(
        &mut self,
        places: Vec<usize>,
        drift: &Drift,
        learner: &Learner<'_>,
        wrappers: &mut Wrappers,
        recogniser: &mut Recogniser,
    ) {
        if places.is_empty() {
            return;
        }
        let files: Vec<&PageFile> = places.iter().map(|&place| &self.held[place].0).collect();
        let reader = learner.reader;
        let mut is_changed = false;
        for cluster in learner.clusters(&files) {
            let (pages, clues) = learner.read(&files, &cluster, TEACHING_PAGES);
            let extractor = Extractor {
                reader,
                wrappers,
                recogniser,
                wants_text: false,
                checks: true,
                strangers: Some(&self.stranger_recogniser),
            };
            let observed: Vec<_> = pages.par_iter().map(|page| Some(extractor.choose(page)?.0)).collect();
            // The repair of a larger cluster may serve this one too.
            let is_served = |page: &crate::repair::Observation| {
                let is_calm =
                    !page.is_striking(&wrappers.templates) && page.keys().all(|key| !drift.alarms.contains(&key));
                is_calm || wrappers.templates[page.template].designs.len() >= MAX_DESIGNS
            };
            if observed.iter().all(|page| page.as_ref().is_some_and(is_served)) {
                continue;
            }
            let taken_for = observed.into_iter().map(|page| page.map(|page| (page.template, page.design))).collect();
            match mend(
                &mut wrappers.templates,
                &Suspects { pages: &pages, clues: &clues, taken_for, drift },
                learner.options.add_fields,
            ) {
                Verdict::Unchanged(findings) => self.findings.extend(findings),
                Verdict::Mended(template, findings) => {
                    learner.add_selectors(&files, &cluster, &mut wrappers.templates[template]);
                    self.findings.extend(findings);
                    recogniser.update(&wrappers.templates);
                    is_changed = true;
                }
                Verdict::Stranger => {
                    let mut pattern = Pattern::default();
                    pattern.push(None, Default::default());
                    let designs = vec![Design::new(0, pattern, Default::default(), &[], &pages)];
                    let name = clues.first().map_or("unnamed", String::as_str).to_owned();
                    self.strangers.push(Template { name, tables: Vec::new(), designs, clues });
                    self.stranger_pages.push(Default::default());
                    self.stranger_recogniser.update(&self.strangers);
                    is_changed = true;
                }
            }
        }
        let extractor = Extractor {
            reader,
            wrappers,
            recogniser,
            wants_text: learner.options.text,
            checks: true,
            strangers: Some(&self.stranger_recogniser),
        };
        if is_changed {
            self.held
                .par_iter_mut()
                .filter(|(_, outcome)| outcome.is_ok())
                .for_each(|(file, outcome)| *outcome = extractor.extract(file));
        }
    }

    /// All findings with the number of their pages, the gravest first. `learnt` are the new templates, by their places.
    pub fn findings(&mut self, templates: &[Template], learnt: Option<Vec<(usize, usize)>>) -> Vec<(Finding, usize)> {
        let mut findings = std::mem::take(&mut self.findings);
        for (index, template) in templates.iter().enumerate() {
            findings.extend((1..template.designs.len()).flat_map(|design| lost_in_design(index, template, design)));
        }
        let new = |name: &String, status, pages, examples| {
            Finding::of_template(name.clone(), status, Scope::Fixed(pages), examples)
        };
        match learnt {
            Some(learnt) => findings.extend(
                learnt
                    .into_iter()
                    .map(|(index, pages)| new(&templates[index].name, Status::LearntTemplate, pages, Vec::new())),
            ),
            None => findings.extend(
                (self.strangers.iter().zip(&self.stranger_pages))
                    .map(|(stranger, (pages, first))| new(&stranger.name, Status::NewTemplate, *pages, first.clone())),
            ),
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
}

pub(super) fn table(database: &Database, findings: &[(Finding, usize)]) -> Result<Table, Error> {
    let texts = ["status", "template", "table", "field", "failed", "took_over"].map(|name| Column::new(name, "string"));
    let rest = [Column::new("pages", "integer"), Column::new("before", "array"), Column::new("after", "array")];
    let mut table = database.new_table(REPAIRS, texts.into_iter().chain(rest).collect());
    for (finding, pages) in findings {
        let Finding { status, template, table: name, field, failed, took_over, before, after, .. } = finding.clone();
        let samples = |values: Vec<String>| Value::from(Some(values).filter(|values| !values.is_empty()));
        let row = vec![
            status.name().into(),
            template.into(),
            name.into(),
            field.into(),
            failed.into(),
            took_over.into(),
            (*pages).into(),
            samples(before),
            samples(after),
        ];
        table.add(&Rows::pack(&[row]))?;
    }
    Ok(table)
}

pub(super) fn for_report((finding, pages): &(Finding, usize)) -> Repair {
    let Finding { template, table, field, failed, took_over, before, after, .. } = finding.clone();
    Repair {
        table: table.unwrap_or(template),
        field: field.unwrap_or_default(),
        failed: failed.to_owned(),
        took_over,
        pages: *pages,
        before,
        after,
    }
}
