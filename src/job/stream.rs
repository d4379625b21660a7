//! Streams the pages through the wrappers, and learns from those that fit none.
//!
//! Memory depends on the number of templates: the first wrappers come from a bounded sample, and
//! pages without a template wait in a bounded queue for a further round of learning.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::Arc;

use indicatif::ProgressBar;
use rayon::prelude::*;

use super::extract::{Extracted, Extractor};
use super::feed::{BATCH_PAGES, Batch};
use super::learn::{Cluster, Learner};
use super::ledger::{Entry, Ledger};
use super::links::{self, Targets};
use super::mend::{self, Mender};
use super::page::Reader;
use super::specimens::FirstPages;
use super::{Options, Summary, TableSummary, TemplateSummary};
use crate::error::{Error, Skip};
use crate::output::report::Report;
use crate::output::sink::Sink;
use crate::output::tables::{Database, PAGES, REPAIRS};
use crate::repair::Votes;
use crate::source::PageFile;
use crate::source::store::Store;
use crate::text::words::Names;
use crate::wrapper::{Recogniser, Wrappers};

/// How many pages one round of learning compares.
pub(super) const ROUND_PAGES: usize = 1000;
/// While more pages may come, a smaller cluster waits for them.
const ENOUGH_PAGES: usize = 20;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Learning {
    On,
    Off,
}

struct Waiting {
    number: usize,
    file: PageFile,
}

pub(super) struct Job<'a> {
    options: &'a Options,
    reader: Reader,
    learning: Learning,
    wrappers: Wrappers,
    recogniser: Recogniser,
    names: Names,
    /// How many templates the job started with.
    given: usize,
    database: Database,
    /// For each template, where its first table is in the database.
    first_tables: Vec<usize>,
    ledger: Ledger,
    first_pages: FirstPages,
    scratch: &'a Path,
    waiting: Vec<Waiting>,
    waiting_bytes: Arc<Store>,
    summary: Summary,
    /// Only `apply` has one.
    mender: Option<Mender>,
    /// The alarms of the latest pages whose template this job has learnt.
    habits: Votes,
}

impl<'a> Job<'a> {
    pub fn new(
        wrappers: Wrappers,
        learning: Learning,
        reader: Reader,
        scratch: &'a Path,
        options: &'a Options,
    ) -> Self {
        let mut names = Names::default();
        let templates = wrappers.templates.iter();
        for name in templates
            .flat_map(|template| template.tables.iter().map(|table| &*table.name).chain([&*template.name]))
            .chain([PAGES, REPAIRS])
        {
            if !names.has(name) {
                names.claim(name);
            }
        }
        let database = Database::new(scratch);
        let mut job = Self {
            options,
            reader,
            learning,
            given: wrappers.templates.len(),
            wrappers,
            recogniser: Recogniser::default(),
            names,
            ledger: Ledger::new(&database, scratch, options),
            database,
            first_tables: Vec::new(),
            first_pages: FirstPages::new(scratch),
            scratch,
            waiting: Vec::new(),
            waiting_bytes: Arc::new(Store::new(scratch)),
            summary: Summary::default(),
            mender: (learning == Learning::Off && options.repair).then(Mender::default),
            habits: Votes::default(),
        };
        job.take_in_new_templates();
        job
    }

    /// Whether it wants a sample before the pages.
    pub fn learns_first(&self) -> bool {
        self.learning == Learning::On
    }

    pub fn learn_from_sample(&mut self, sample: &[&PageFile], is_everything: bool) {
        let least = if is_everything { 1 } else { ENOUGH_PAGES };
        self.learn(sample, |clusters| clusters.partition_point(|cluster| cluster.size >= least));
    }

    pub fn take(&mut self, batch: Batch, bar: &ProgressBar) -> Result<(), Error> {
        let extractor = self.extractor();
        // A job of hours must not be lost to a fault that one page brings out.
        let extract = |file| catch_unwind(AssertUnwindSafe(|| extractor.extract(file))).unwrap_or(Err(Skip::Fault));
        let outcomes: Vec<_> = batch.files.par_iter().with_max_len(1).map(extract).collect();
        bar.inc(batch.files.iter().filter(|file| file.may_be_page()).count() as u64);
        match &mut self.mender {
            Some(mender) => mender.hold(batch.files, outcomes, self.scratch)?,
            None => batch.files.into_iter().zip(outcomes).try_for_each(|(file, outcome)| self.record(file, outcome))?,
        }
        if batch.is_checkpoint {
            self.release()?;
            self.note_habits();
        }
        if batch.is_checkpoint && self.waiting.len() >= ROUND_PAGES {
            bar.suspend(|| self.learn_from_waiting(ROUND_PAGES / 2))?;
        }
        Ok(())
    }

    /// Records the pages that were held for repair.
    fn release(&mut self) -> Result<(), Error> {
        let Some(mender) = &mut self.mender else { return Ok(()) };
        mender.mend(&Learner { options: self.options, reader: &self.reader }, &mut self.wrappers, &mut self.recogniser);
        let held = std::mem::take(&mut mender.held);
        for (index, template) in self.wrappers.templates.iter().enumerate().filter(|_| self.options.add_fields) {
            for (place, table) in template.tables.iter().enumerate() {
                self.database.tables[self.first_tables[index] + place].widen(template.columns(table));
                self.summary.templates[index].tables[place].fields =
                    table.fields.iter().map(|field| field.name.clone()).collect();
            }
        }
        held.into_iter().try_for_each(|(file, outcome)| self.record(file, outcome))
    }

    fn note_habits(&mut self) {
        std::mem::take(&mut self.habits).teach(&mut self.wrappers.templates);
    }

    fn extractor(&self) -> Extractor<'_> {
        Extractor {
            reader: &self.reader,
            wrappers: &self.wrappers,
            recogniser: &self.recogniser,
            wants_text: self.options.text,
            checks: self.learning == Learning::On || self.options.learn_new || self.mender.is_some(),
            strangers: self.mender.as_ref().map(|mender| &mender.stranger_recogniser),
        }
    }

    /// Learns a template from as many of the largest clusters as `how_many` says.
    fn learn(&mut self, files: &[&PageFile], how_many: impl Fn(&[Cluster]) -> usize) {
        let learner = Learner { options: self.options, reader: &self.reader };
        let clusters = learner.clusters(files);
        let designs = self.wrappers.templates.iter().flat_map(|template| &template.designs);
        let round = designs.map(|design| design.round + 1).max().unwrap_or(0);
        for learnt in learner.templates(files, &clusters[..how_many(&clusters)], round, &mut self.names) {
            self.summary.columns_left_out += learnt.left_out;
            self.wrappers.templates.push(learnt.template);
        }
        self.take_in_new_templates();
    }

    /// Learns until at most `may_stay` pages wait, and says whether any page found its template.
    fn learn_from_waiting(&mut self, may_stay: usize) -> Result<bool, Error> {
        let waiting = std::mem::take(&mut self.waiting);
        self.learn(&waiting.iter().map(|page| &page.file).collect::<Vec<_>>(), |clusters| {
            let mut left = waiting.len();
            let is_due = |cluster: &&Cluster| {
                cluster.size >= ENOUGH_PAGES
                    || left > may_stay && {
                        left -= cluster.size;
                        true
                    }
            };
            clusters.iter().take_while(is_due).count()
        });
        let extractor = Extractor { wants_text: false, ..self.extractor() };
        let outcomes: Vec<_> = waiting.par_iter().map(|page| extractor.extract(&page.file).ok()).collect();
        let before = waiting.len();
        self.waiting_bytes = Arc::new(Store::new(self.scratch));
        let mut window = 0;
        for (page, outcome) in waiting.into_iter().zip(outcomes) {
            // In the windows that `apply` would see them in.
            if std::mem::replace(&mut window, page.number / BATCH_PAGES) != window {
                self.note_habits();
            }
            match outcome.and_then(|extracted| Some((extracted.template?, extracted))) {
                Some((template, extracted)) => {
                    self.ledger.set_template(page.number, template);
                    self.add_rows(template, page.file, &extracted)?;
                }
                None => self.wait(page.number, page.file)?,
            }
        }
        self.note_habits();
        Ok(self.waiting.len() < before)
    }

    fn wait(&mut self, number: usize, file: PageFile) -> Result<(), Error> {
        self.waiting.push(Waiting { number, file: file.set_aside(&self.waiting_bytes)? });
        Ok(())
    }

    fn take_in_new_templates(&mut self) {
        self.recogniser.update(&self.wrappers.templates);
        for (index, template) in self.wrappers.templates.iter().enumerate().skip(self.first_tables.len()) {
            self.first_tables.push(self.database.tables.len());
            self.database.add_tables_of(template, index);
            let tables = template.tables.iter().map(|table| TableSummary {
                name: table.name.clone(),
                rows: 0,
                fields: table.fields.iter().map(|field| field.name.clone()).collect(),
            });
            self.summary.templates.push(TemplateSummary {
                name: template.name.clone(),
                pages: 0,
                tables: tables.collect(),
            });
        }
    }

    fn record(&mut self, file: PageFile, outcome: Result<Extracted, Skip>) -> Result<(), Error> {
        let mut entry = Entry { page: file.id.clone(), url: file.url.clone(), is_cut: file.is_cut, ..Entry::default() };
        match outcome {
            Err(reason) => {
                self.summary.note_skipped(&file.id, reason.to_string());
                entry.skipped = Some(reason.to_string());
            }
            Ok(extracted) => {
                self.summary.pages += 1;
                entry.duplicate_of = self.ledger.earlier_copy(&extracted.digests, extracted.sketch.as_ref())?;
                entry.relevance = extracted.relevance;
                self.summary.duplicates += usize::from(entry.duplicate_of.is_some());
                match extracted.template {
                    _ if entry.is_off_topic() => self.summary.off_topic += 1,
                    _ if self.options.drop_duplicates && entry.duplicate_of.is_some() => {}
                    Some(template) => self.add_rows(template, file, &extracted)?,
                    None if self.learning == Learning::On || self.options.learn_new => {
                        self.wait(self.ledger.next_number(), file)?
                    }
                    None => self.summary.unmatched += 1,
                }
                (entry.url, entry.template, entry.text) =
                    (extracted.url.or(entry.url), extracted.template, extracted.text);
            }
        }
        self.ledger.add(entry)
    }

    fn add_rows(&mut self, template: usize, file: PageFile, extracted: &Extracted) -> Result<(), Error> {
        self.first_pages.offer(template, file)?;
        extracted.observation.iter().filter(|_| template >= self.given).for_each(|page| self.habits.add(page));
        let summary = &mut self.summary.templates[template];
        summary.pages += 1;
        for (table, rows) in extracted.rows.iter().enumerate() {
            summary.tables[table].rows += rows.count;
            self.database.add(self.first_tables[template] + table, rows)?;
        }
        Ok(())
    }

    pub fn finish(mut self, inputs: String, sink: Option<Sink<'_>>) -> Result<(Wrappers, Summary), Error> {
        self.release()?;
        self.note_habits();
        while !self.waiting.is_empty() && self.learn_from_waiting(0)? {}
        self.summary.unmatched += self.waiting.len();
        if self.summary.pages == 0 {
            let detail = self.summary.skip_reasons().fold(String::new(), |detail, reason| detail + "\n  " + &reason);
            return Err(Error::NoPages { inputs, detail });
        }
        let (mut targets, has_links) = (Targets::default(), links::has_links(&self.wrappers));
        let pages = self.ledger.finish(&self.database, &self.wrappers, self.options, |page, id, url, template| {
            if has_links {
                targets.add(page, id, url, template);
            }
        })?;
        self.database.tables.push(pages);
        links::connect(&mut self.database, &mut self.wrappers, self.given, targets, &self.ledger)?;
        let learnt = self.summary.templates.iter().map(|template| template.pages).enumerate().skip(self.given);
        let learnt = self.options.learn_new.then(|| learnt.collect());
        let findings = self.mender.as_mut().map(|mender| mender.findings(&self.wrappers.templates, learnt));
        if let Some(findings) = &findings {
            self.database.tables.push(mend::table(&self.database, findings)?);
            findings.iter().for_each(|(finding, _)| self.summary.note_finding(finding));
        }
        if let Some(sink) = sink {
            let repairs = &findings.iter().flatten().map(mend::for_report).collect::<Vec<_>>();
            let specimens = &self.first_pages.specimens(&self.extractor(), &self.summary, self.options);
            let Self { wrappers, database, summary, options, .. } = &self;
            self.summary.notes = sink.write(&Report { wrappers, database, summary, options, specimens, repairs })?;
        }
        Ok((self.wrappers, self.summary))
    }
}
