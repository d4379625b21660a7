//! Holds back a window of pages during `apply`, so that they can vote on what has changed and be
//! read again after a repair. Rows still leave in page order.

use rayon::prelude::*;
use rustc_hash::FxHashSet;
use serde_json::json;

use super::extract::{Extracted, Extractor};
use super::shelf::{Shelf, guarded};
use crate::error::{Error, Skip};
use crate::learn::{Inquiry, Lesson, groups};
use crate::output::tables::{REPAIRS, Rows, Table, Tables};
use crate::repair::{Drift, Finding, Scope, Status, Suspects, Verdict, Votes, lost_in_design, mend};
use crate::source::PageFile;
use crate::source::store::{Scratch, Store};
use crate::wrapper::{Alarm, Column, Observation, Recogniser, Template, Wrappers};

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
    /// The templates that the wrappers are known to lack.
    strangers: Vec<Finding>,
    stranger_recogniser: Recogniser,
    findings: Vec<Finding>,
    totals: Votes,
}

impl Mender {
    pub fn hold(&mut self, files: Vec<PageFile>, outcomes: Vec<Outcome>, scratch: &Scratch) -> Result<(), Error> {
        self.held_bytes += files.iter().map(PageFile::bytes_in_memory).sum::<usize>();
        let store = (self.held_bytes > HELD_BYTES).then(|| Store::new(scratch));
        for (file, outcome) in files.into_iter().zip(outcomes) {
            self.held.push((if let Some(store) = &store { file.set_aside(store)? } else { file }, outcome));
        }
        Ok(())
    }

    /// Repairs what the held pages show to have changed, and reads them again.
    pub fn mend(&mut self, shelf: &Shelf<'_>, extractor: &Extractor<'_>, wrappers: &mut Wrappers) {
        self.held_bytes = 0;
        let mut votes = Votes::default();
        self.pages().filter_map(|(_, page)| page.observation.as_ref()).for_each(|page| votes.add(page));
        let mut drift = votes.drift(&wrappers.templates);
        drift.alarms.retain(|key| !self.dismissed.contains(key));
        let is_unknown =
            |page: &Extracted| page.template().is_none() && self.stranger_recogniser.recognise(&page.pairs).is_none();
        let has_drifted = |page: &Extracted| {
            page.observation.iter().flat_map(|page| page.keys()).any(|key| drift.alarms.contains(&key))
        };
        let may_try = self.strangers.len() < MAX_STRANGERS;
        let sure = self.pages().filter(|(_, page)| has_drifted(page) || (may_try && is_unknown(page)));
        self.look_into(sure.map(|(place, _)| place).collect(), &drift, shelf, extractor, wrappers);
        self.dismissed.extend(drift.alarms);

        let is_odd = |page: &Extracted| {
            let Some(page) = page.observation.as_ref().filter(|page| page.is_striking(&wrappers.templates)) else {
                return false;
            };
            page.surprises(&wrappers.templates)
                .any(|alarm| !self.dismissed.contains(&(page.template, page.design, alarm)))
        };
        let odd = self.pages().filter(|(_, page)| self.lone_tries < MAX_LONE_TRIES && is_odd(page));
        let odd: Vec<usize> = odd.map(|(place, _)| place).collect();
        self.lone_tries += odd.len();
        self.look_into(odd, &Drift::default(), shelf, extractor, wrappers);

        for (file, page) in self.held.iter().filter_map(|(file, outcome)| Some((file, outcome.as_ref().ok()?))) {
            page.observation.iter().for_each(|page| self.totals.add(page));
            let stranger = self.stranger_recogniser.recognise(&page.pairs).map(|place| &mut self.strangers[place]);
            if let Some(Finding { scope: Scope::Fixed(count), after: first, .. }) = stranger {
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
        shelf: &Shelf<'_>,
        extractor: &Extractor<'_>,
        wrappers: &mut Wrappers,
    ) {
        if places.is_empty() {
            return;
        }
        let files: Vec<&PageFile> = places.iter().map(|&place| &self.held[place].0).collect();
        let (fetch, options, mut is_changed) = (shelf.sample(&files), extractor.options, false);
        for group in groups(files.len(), &fetch, options, &Inquiry::default(), <[_]>::len) {
            let Some(lesson) = &Lesson::new(group, &fetch, TEACHING_PAGES) else { continue };
            let observed: Vec<_> =
                lesson.pages.par_iter().map(|page| Some(wrappers.read(&page.content, true)?.0)).collect();
            // The repair of a larger group may serve this one too.
            let is_served = |page: &Observation| {
                let is_calm =
                    !page.is_striking(&wrappers.templates) && page.keys().all(|key| !drift.alarms.contains(&key));
                is_calm || wrappers.templates[page.template].designs.len() >= MAX_DESIGNS
            };
            if observed.iter().all(|page| page.as_ref().is_some_and(is_served)) {
                continue;
            }
            let taken_for = observed.into_iter().map(|page| page.map(|page| (page.template, page.design))).collect();
            match mend(wrappers, &Suspects { lesson, taken_for, drift }, options.add_fields) {
                Verdict::Known { is_mended, findings } => {
                    self.findings.extend(findings);
                    is_changed |= is_mended;
                }
                Verdict::Stranger => {
                    self.stranger_recogniser.add((self.strangers.len(), 0), 0, &lesson.signature);
                    let name = lesson.clues.first().map_or("unnamed", String::as_str);
                    self.strangers.push(Finding::of_template(name, Status::NewTemplate, Scope::Fixed(0)));
                }
            }
        }
        drop(fetch);
        self.held.par_iter_mut().filter(|(_, outcome)| is_changed && outcome.is_ok()).for_each(|(file, outcome)| {
            *outcome = guarded(|| Ok(extractor.extract(wrappers, &file.id, &*shelf.get(file)?)));
        });
    }

    /// All findings with the number of their pages, the gravest first. `learnt` are the new templates, by their places.
    pub fn findings(&mut self, templates: &[Template], learnt: Option<Vec<(usize, usize)>>) -> Vec<(Finding, usize)> {
        let mut findings = std::mem::take(&mut self.findings);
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
