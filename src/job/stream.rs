//! Streams the pages through the wrappers, and learns from those that fit none.
//!
//! Memory depends on the number of templates: the first wrappers come from a bounded sample, and
//! pages without a template wait in a bounded queue for a further round of learning.

use std::sync::Arc;

use indicatif::ProgressBar;
use rayon::prelude::*;

use super::doubts;
use super::extract::{Extracted, Extractor};
use super::feed::{BATCH_PAGES, Batch};
use super::ledger::{Entry, Ledger};
use super::links::{self, Targets};
use super::mend::{Mender, Outcome};
use super::ordered::Ordered;
use super::repairs;
use super::shelf::{ON_THE_CHANCE, Shelf, guarded};
use super::specimens::FirstPages;
use crate::error::{Error, Skip};
use crate::learn::{self, Inquiry};
use crate::options::Options;
use crate::output::report::Report;
use crate::output::sink::Sink;
use crate::output::tables::{PAGES, REPAIRS, Tables};
use crate::repair::Votes;
use crate::source::PageFile;
use crate::source::store::{Scratch, Store};
use crate::text::words::Names;
use crate::wrapper::request::WANTED;

/// How many pages one round of learning compares.
pub(super) const ROUND_PAGES: usize = 1000;
/// While more pages may come, a smaller cluster waits for them.
const ENOUGH_PAGES: usize = 20;

struct Waiting {
    number: usize,
    file: PageFile,
}

pub(super) struct Job<'a> {
    options: &'a Options,
    shelf: &'a Shelf<'a>,
    extractor: Extractor<'a>,
    /// Whether it starts without wrappers, and so wants a sample before the pages.
    pub learns_first: bool,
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
        job.take_in_new_templates();
        Ok(job)
    }

    pub fn learn_from_sample(&mut self, sample: &[&PageFile], is_everything: bool) {
        let least = if is_everything { 1 } else { ENOUGH_PAGES };
        self.learn(sample, |sizes| sizes.partition_point(|&size| size >= least));
    }

    fn extract<'f>(&self, files: impl IndexedParallelIterator<Item = &'f PageFile>) -> Vec<Outcome> {
        let Self { shelf, extractor, found, first_pages, .. } = self;
        let extract = |file: &PageFile| {
            let page = shelf.get(file)?;
            let extracted = guarded(|| Ok(extractor.extract(&found.wrappers, &file.id, &page)))?;
            match extracted.template() {
                Some(template) if !first_pages.wants(template) => shelf.release(file),
                _ => shelf.keep(file, &page, ON_THE_CHANCE),
            }
            Ok(extracted)
        };
        files.with_max_len(1).map(extract).collect()
    }

    /// The same, after giving a column to each field that these pages are the first to show.
    fn extract_with_late_fields(&mut self, files: &[&PageFile]) -> Vec<Outcome> {
        let (mut outcomes, mut showing) = (self.extract(files.par_iter().copied()), Vec::new());
        for (place, page) in
            outcomes.iter_mut().enumerate().filter_map(|(place, page)| Some((place, page.as_mut().ok()?)))
        {
            let Some(index) = page.template().filter(|_| !page.sightings.is_empty()) else { continue };
            let template = &mut self.found.wrappers.templates[index];
            if let Err(cap) = page.sightings.drain(..).try_for_each(|sighting| learn::late::adopt(template, sighting)) {
                self.found.summary.note(cap.note(&template.name));
            }
            self.widen(index);
            showing.push(place);
        }
        let again = self.extract(showing.par_iter().map(|&place| files[place]));
        showing.into_iter().zip(again).for_each(|(place, outcome)| outcomes[place] = outcome);
        outcomes
    }

    /// Gives a template's tables the fields that it has gained.
    fn widen(&mut self, index: usize) {
        let template = &self.found.wrappers.templates[index];
        for (place, table) in template.own_tables().iter().enumerate() {
            self.found.tables[self.first_tables[index] + place].widen(template.columns(table));
            self.found.summary.templates[index].tables[place].fields =
                table.fields.iter().filter(|field| !field.hidden).map(|field| field.name.clone()).collect();
        }
    }

    pub fn take(&mut self, batch: Batch, bar: &ProgressBar) -> Result<(), Error> {
        let outcomes = self.extract_with_late_fields(&Vec::from_iter(&batch.files));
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

    /// Learns a template from as many of the largest groups as `how_many` says, given their sizes.
    fn learn(&mut self, files: &[&PageFile], how_many: impl Fn(&[usize]) -> usize) {
        let (fetch, round) = (self.shelf.sample(files), self.found.wrappers.next_round());
        let groups = learn::groups(files.len(), &fetch, self.options, &self.inquiry, how_many);
        let mut learnt = learn::templates(groups, &fetch, self.options, round, &mut self.inquiry, &mut self.names);
        self.inquiry
            .keep_to_subject(&self.found.wrappers.templates, learnt.iter_mut().map(|(template, _)| template).collect());
        self.inquiry.note_nearest(files.len(), &fetch);
        self.found.wrappers.request.clone_from(&self.inquiry.wishes);
        for (template, omitted) in learnt {
            self.found.summary.columns_left_out += omitted.columns;
            omitted.caps.iter().for_each(|cap| self.found.summary.note(cap.note(&template.name)));
            self.extractor.boxes.insert(self.found.wrappers.templates.len(), learn::late::boxes(&template));
            self.found.wrappers.templates.push(template);
        }
        self.take_in_new_templates();
    }

    /// Learns until at most `may_stay` pages wait, and says whether any page found its template.
    fn learn_from_waiting(&mut self, may_stay: usize) -> Result<bool, Error> {
        let waiting = std::mem::take(&mut self.waiting);
        self.learn(&waiting.iter().map(|page| &page.file).collect::<Vec<_>>(), |sizes| {
            let mut left = waiting.len();
            let is_due = |&&size: &&usize| {
                let before = left;
                left -= if size < ENOUGH_PAGES { size } else { 0 };
                size >= ENOUGH_PAGES || before > may_stay
            };
            sizes.iter().take_while(is_due).count()
        });
        let outcomes = self.extract_with_late_fields(&Vec::from_iter(waiting.iter().map(|page| &page.file)));
        let before = waiting.len();
        self.waiting_bytes = Store::new(self.scratch);
        let mut window = 0;
        for (page, outcome) in waiting.into_iter().zip(outcomes) {
            // In the windows that `apply` would see them in.
            if std::mem::replace(&mut window, page.number / BATCH_PAGES) != window {
                self.note_habits();
            }
            match outcome.ok().and_then(|extracted| Some((extracted.template()?, extracted))) {
                Some((template, extracted)) => {
                    self.ledger.set_template(page.number, template);
                    self.add_rows(template, page.number, page.file, &extracted)?;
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
        self.found.wrappers.index();
        for (index, template) in self.found.wrappers.templates.iter().enumerate().skip(self.first_tables.len()) {
            self.first_tables.push(self.found.tables.len());
            self.found.tables.extend(self.found.tables_of(template, index));
            self.found.summary.add_template(template);
        }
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
        match self.first_pages.wants(template) {
            true => self.first_pages.add(template, file)?,
            false => self.shelf.release(&file),
        }
        extracted.observation.iter().filter(|_| template >= self.given).for_each(|page| self.habits.add(page));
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
        let tables = self.found.summary.templates.iter().flat_map(|template| &template.tables);
        self.found.summary.cells = tables.map(|table| table.rows * table.fields.len()).sum();
        if self.found.summary.doubts > 0 {
            self.found.tables.push(doubts::table(&self.found, &self.found.summary.doubts_table, self.doubts.rows())?);
        }
        links::connect(&mut self.found, self.given, targets, &self.ledger)?;
        let learnt = self.found.summary.templates.iter().map(|template| template.pages).enumerate().skip(self.given);
        let learnt = self.options.learn_new.then(|| learnt.collect());
        if let Some(Mender { journal, .. }) = &mut self.mender {
            let findings = journal.findings(&self.found.wrappers.templates, learnt);
            self.found.tables.push(repairs::table(&self.found, &findings)?);
            findings.iter().for_each(|(finding, _)| self.found.summary.note_finding(finding));
            journal.retire_designs(&mut self.found.wrappers).into_iter().for_each(|note| self.found.summary.note(note));
        }
        if let Some(sink) = sink {
            let (tables, options) = (&self.found, self.options);
            let specimens = &self.first_pages.specimens(self.shelf, tables, options);
            self.found.summary.notes = sink.write(&Report { tables, options, specimens })?;
        }
        Ok(self.found)
    }
}
