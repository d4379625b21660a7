//! Streams the pages through the wrappers, and learns from those that fit none.
//!
//! The first wrappers come from a bounded sample, and pages without a template wait in a bounded queue for a further
//! round of learning. Templates that are out of use are parked, and one-off pages leave none.

mod reading;
mod rounds;

use std::sync::Arc;

use indicatif::ProgressBar;

use super::doubts;
use super::extract::{Extracted, Extractor};
use super::feed::Batch;
use super::ledger::{Entry, Ledger};
use super::links::{self, Targets};
use super::mend::{Mender, Outcome};
use super::one_offs::SharedTables;
use super::ordered::Ordered;
use super::repairs;
use super::shelf::Shelf;
use super::specimens::FirstPages;
use crate::error::{Error, Skip};
use crate::learn::Inquiry;
use crate::learn::lone::Loners;
use crate::options::Options;
use crate::output::report::{Report, SHOWN_TEMPLATES};
use crate::output::sink::Sink;
use crate::output::tables::{PAGES, REPAIRS, Tables};
use crate::repair::Votes;
use crate::source::PageFile;
use crate::source::store::{Scratch, Store};
use crate::text::words::Names;
use crate::wrapper::request::WANTED;

/// How many pages one round of learning compares.
pub(super) const ROUND_PAGES: usize = 1000;
/// What is kept of a page while all are compared grows with its size, so of large pages a round has fewer.
const ROUND_BYTES: usize = 112 << 20;
const LEAST_ROUND_PAGES: usize = 60;

pub(super) fn exceeds_round(pages: usize, bytes: usize) -> bool {
    pages > ROUND_PAGES || (pages > LEAST_ROUND_PAGES && bytes > ROUND_BYTES)
}

struct Waiting {
    number: usize,
    bytes: usize,
    file: PageFile,
}

pub(super) struct Job<'a> {
    options: &'a Options,
    shelf: &'a Shelf<'a>,
    extractor: Extractor<'a>,
    /// Whether it starts without wrappers, and so wants a sample before the pages.
    pub learns_first: bool,
    pub may_park: bool,
    pub inquiry: Inquiry,
    wanted: Ordered,
    doubts: Ordered,
    names: Names,
    /// How many templates the job started with.
    given: usize,
    found: Tables,
    /// For each template, where its first table is among those found.
    first_tables: Vec<usize>,
    ledger: Ledger,
    first_pages: FirstPages,
    scratch: &'a Scratch,
    waiting: Vec<Waiting>,
    waiting_bytes: Arc<Store>,
    loners: Loners,
    /// From the first one-off page on.
    shared: Option<SharedTables>,
    /// Only `apply` has one.
    mender: Option<Mender>,
    /// The alarms of the latest pages whose template this job has learnt.
    habits: Votes,
}

impl<'a> Job<'a> {
    /// `found` has the wrappers to start with, and no tables yet.
    pub fn new(
        mut found: Tables,
        inquiry: Inquiry,
        learns_first: bool,
        shelf: &'a Shelf<'a>,
        scratch: &'a Scratch,
        options: &'a Options,
    ) -> Result<Self, Error> {
        found.wrappers.request.clone_from(&inquiry.wishes);
        found.summary.doubts_table = doubts::name(&found.wrappers);
        let templates = found.wrappers.templates.iter();
        let names =
            templates.flat_map(|template| template.tables.iter().map(|table| &*table.name).chain([&*template.name]));
        let mut job = Self {
            options,
            shelf,
            extractor: Extractor::new(options, learns_first || options.learn_new || options.repair)?,
            learns_first,
            may_park: false,
            loners: Loners::new(&found.wrappers.templates),
            shared: None,
            names: Names::taken(names.chain([PAGES, REPAIRS, WANTED, &found.summary.doubts_table])),
            inquiry,
            wanted: Ordered::default(),
            doubts: Ordered::default(),
            given: found.wrappers.templates.len(),
            ledger: Ledger::new(&found, scratch, options),
            found,
            first_tables: Vec::new(),
            first_pages: FirstPages::new(scratch),
            scratch,
            waiting: Vec::new(),
            waiting_bytes: Store::new(scratch),
            mender: (!learns_first && options.repair).then(Mender::default),
            habits: Votes::default(),
        };
        job.extractor.finds_other_captions = job.mender.is_some();
        job.take_in_new_templates();
        Ok(job)
    }

    pub fn take(&mut self, batch: Batch, bar: &ProgressBar) -> Result<(), Error> {
        let outcomes = self.extract_with_late_fields(&Vec::from_iter(&batch.files))?;
        bar.inc(batch.files.iter().filter(|file| file.may_be_page()).count() as u64);
        match &mut self.mender {
            Some(mender) => mender.hold(batch.files, outcomes, self.scratch)?,
            None => batch.files.into_iter().zip(outcomes).try_for_each(|(file, outcome)| self.record(file, outcome))?,
        }
        if batch.is_checkpoint {
            self.release()?;
            self.note_habits();
            self.park_unused()?;
        }
        let (pages, bytes) = (self.waiting.len(), || self.waiting.iter().map(|page| page.bytes).sum());
        if batch.is_checkpoint && exceeds_round(pages + 1, bytes()) {
            bar.suspend(|| self.learn_from_waiting(pages.min(ROUND_PAGES) / 2))?;
        }
        Ok(())
    }

    /// Records the pages that were held for repair.
    fn release(&mut self) -> Result<(), Error> {
        let Some(mender) = &mut self.mender else { return Ok(()) };
        mender.mend(self.shelf, &self.extractor, &mut self.found.wrappers);
        let held = std::mem::take(&mut mender.held);
        if self.options.add_fields {
            (0..self.first_tables.len()).for_each(|index| self.widen(index));
        }
        held.into_iter().try_for_each(|(file, outcome)| self.record(file, outcome))
    }

    fn note_habits(&mut self) {
        std::mem::take(&mut self.habits).teach(&mut self.found.wrappers.templates);
    }

    fn park_unused(&mut self) -> Result<(), Error> {
        let Tables { wrappers, parking, summary, .. } = &mut self.found;
        let parked = if self.may_park { parking.park_unused(&mut wrappers.templates)? } else { Vec::new() };
        // Another comes into the report only by gaining pages, which then stand for it.
        let shown = if parked.is_empty() { Vec::new() } else { summary.largest_templates(SHOWN_TEMPLATES) };
        parked.into_iter().filter(|index| !shown.contains(index)).for_each(|index| self.first_pages.forget(index));
        Ok(())
    }

    fn wait(&mut self, number: usize, file: PageFile) -> Result<(), Error> {
        self.waiting.push(Waiting { number, bytes: file.bytes(), file: file.set_aside(&self.waiting_bytes)? });
        Ok(())
    }

    fn record(&mut self, file: PageFile, outcome: Outcome) -> Result<(), Error> {
        let mut entry = Entry { page: file.id.clone(), url: file.url.clone(), ..Entry::default() };
        entry.gap = file.is_cut.then(|| "the crawler kept only its beginning".to_owned());
        match outcome {
            Err(reason) => {
                // Its query holds the visitor's cookies.
                if let Some(url) = entry.url.as_mut().filter(|_| reason == Skip::Machinery) {
                    url.truncate(url.find('?').unwrap_or(url.len()));
                }
                self.found.summary.note_skipped(&file.id, reason.to_string());
                entry.skipped = Some(reason.to_string());
            }
            Ok(extracted) => {
                self.found.summary.pages += 1;
                if let Some(cap) = &extracted.cap {
                    self.found.summary.note(format!("on some pages, which the pages table names: {cap}"));
                    entry.gap = Some(cap.clone());
                }
                entry.duplicate_of = self.ledger.earlier_copy(&extracted.digests, extracted.sketch.as_ref())?;
                entry.relevance = extracted.relevance;
                self.found.summary.duplicates += usize::from(entry.duplicate_of.is_some());
                entry.template = extracted.template();
                let is_left_out =
                    entry.is_off_topic() || (self.options.drop_duplicates && entry.duplicate_of.is_some());
                self.found.summary.off_topic += usize::from(entry.is_off_topic());
                match entry.template {
                    Some(template) if !is_left_out => {
                        self.add_rows(template, self.ledger.next_number(), file, &extracted)?
                    }
                    None if !is_left_out && (self.learns_first || self.options.learn_new) => {
                        self.wait(self.ledger.next_number(), file)?
                    }
                    _ => {
                        self.found.summary.unmatched += usize::from(!is_left_out);
                        self.shelf.release(&file);
                    }
                }
                (entry.url, entry.text) = (extracted.url.or(entry.url), extracted.text);
            }
        }
        self.ledger.add(entry)
    }

    fn add_rows(&mut self, template: usize, number: usize, file: PageFile, extracted: &Extracted) -> Result<(), Error> {
        let found = &self.found;
        self.wanted.add(number, &extracted.wanted, || found.new_table(WANTED, found.wrappers.wanted_columns()))?;
        self.doubts.add(number, &extracted.doubts, || doubts::empty(found, &found.summary.doubts_table))?;
        self.found.summary.doubts += extracted.doubts.len();
        let tables = self.found.summary.templates[template].tables.iter().zip(&extracted.rows);
        let opens_table = tables.into_iter().any(|(table, rows)| table.rows == 0 && rows.count > 0);
        if extracted.wanted.is_empty() && extracted.rows.iter().all(|rows| rows.count == 0) {
            self.first_pages.barren.add(&file.id.as_str().into(), &extracted.url.as_deref().into());
        }
        match opens_table || self.first_pages.wants(template) {
            true => self.first_pages.add(template, file, opens_table)?,
            false => self.shelf.release(&file),
        }
        extracted.observation.iter().filter(|_| template >= self.given).for_each(|page| self.habits.add(page));
        self.found.parking.note_use(template);
        self.found.summary.templates[template].pages += 1;
        for (table, rows) in extracted.rows.iter().enumerate() {
            self.found.summary.templates[template].tables[table].rows += rows.count;
            self.found.add(self.first_tables[template] + table, rows)?;
        }
        Ok(())
    }

    pub fn finish(mut self, inputs: String, sink: Option<Sink<'_>>) -> Result<Tables, Error> {
        self.release()?;
        self.note_habits();
        while !self.waiting.is_empty() && self.learn_from_waiting(0)? {}
        self.found.summary.unmatched += self.waiting.len();
        if self.found.summary.pages == 0 {
            let detail =
                self.found.summary.skip_reasons().fold(String::new(), |detail, reason| detail + "\n  " + &reason);
            return Err(Error::NoPages { inputs, detail });
        }
        self.inquiry.misses()?.into_iter().for_each(|note| self.found.summary.note(note));
        self.shared.iter().try_for_each(|shared| shared.finish(&mut self.found))?;
        let (mut targets, may_join) = (Targets::default(), links::may_join(&self.found.wrappers));
        let pages = self.ledger.finish(&self.found, self.options, |page, id, url, template| {
            if may_join {
                targets.add(page, id, url, template);
            }
        })?;
        self.found.tables.push(pages);
        if !self.inquiry.wishes.is_empty() {
            let wanted = self.found.wanted(&self.found.wrappers, self.wanted.rows())?;
            self.found.summary.add_wanted(&wanted, &self.found.wrappers.templates);
            self.found.tables.push(wanted);
        }
        self.found.summary.cells = self.found.summary.tables().map(|table| table.rows * table.fields.len()).sum();
        if self.found.summary.doubts > 0 {
            self.found.tables.push(doubts::table(&self.found, &self.found.summary.doubts_table, self.doubts.rows())?);
        }
        links::connect(&mut self.found, self.given, targets, &self.ledger)?;
        let learnt = self.found.summary.templates.iter().map(|template| template.pages).enumerate().skip(self.given);
        let learnt = self.options.learn_new.then(|| learnt.collect());
        let mut repaired_pages = Vec::new();
        if let Some(Mender { journal, .. }) = &mut self.mender {
            let findings = journal.findings(&self.found.wrappers.templates, learnt);
            self.found.tables.push(repairs::table(&self.found, &findings)?);
            findings.iter().for_each(|(finding, _)| self.found.summary.note_finding(finding));
            repaired_pages.extend(findings.iter().map(|(finding, _)| journal.first_pages(finding)));
            let notes = journal.retire_designs(&mut self.found.wrappers).into_iter().chain(journal.cap());
            notes.for_each(|note| self.found.summary.note(note));
        }
        if let Some(sink) = sink {
            for index in self.found.summary.largest_templates(SHOWN_TEMPLATES) {
                self.found.parking.wake(&mut self.found.wrappers.templates, index)?;
            }
            let (tables, options) = (&self.found, self.options);
            let specimens = &self.first_pages.specimens(self.shelf, tables, options);
            let (spares, barren) = (self.first_pages.spares(self.shelf, tables, specimens), &self.first_pages.barren);
            self.found.summary.notes =
                sink.write(&Report { tables, options, specimens, spares, barren, repaired_pages })?;
        }
        Ok(self.found)
    }
}
