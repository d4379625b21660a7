//! Streams the pages through the wrappers, and learns from those that fit none.
//!
//! Memory depends on the number of templates: the first wrappers come from a bounded sample, and
//! pages without a template wait in a bounded queue for a further round of learning.

use std::collections::hash_map::Entry as Slot;
use std::path::PathBuf;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64;

use super::extract::{Extracted, Extractor};
use super::learn::{Cluster, Learner};
use super::ledger::{Entry, Ledger};
use super::page::Reader;
use super::{Options, Summary, TableSummary, TemplateSummary, progress};
use crate::error::{Error, Skip};
use crate::sink::{Resource, Sink};
use crate::source::PageFile;
use crate::words::Names;
use crate::wrapper::{Column, Recogniser, Wrappers};

/// How many pages one round of learning compares.
const ROUND_PAGES: usize = 1000;
/// While more pages may come, a smaller cluster waits for them.
const ENOUGH_PAGES: usize = 20;
const BATCH_PAGES: usize = 256;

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
    /// By template and table.
    columns: Vec<Vec<Vec<Column>>>,
    outputs: Vec<Vec<usize>>,
    sink: Option<(Sink, Ledger)>,
    waiting: Vec<Waiting>,
    first_copies: FxHashMap<u128, Box<str>>,
    summary: Summary,
}

impl<'a> Job<'a> {
    pub fn new(wrappers: Wrappers, learning: Learning, sink: Option<Sink>, options: &'a Options) -> Result<Self, Error> {
        let mut names = Names::default();
        let templates = wrappers.templates.iter();
        for name in templates.flat_map(|template| template.tables.iter().map(|table| &*table.name).chain([&*template.name])).chain(["pages"]) {
            if !names.has(name) {
                names.claim(name);
            }
        }
        let mut job = Self {
            options,
            reader: Reader::new(options)?,
            learning,
            wrappers,
            recogniser: Recogniser::default(),
            names,
            columns: Vec::new(),
            outputs: Vec::new(),
            sink: sink.map(|sink| Ledger::new(&sink).map(|ledger| (sink, ledger))).transpose()?,
            waiting: Vec::new(),
            first_copies: FxHashMap::default(),
            summary: Summary::default(),
        };
        job.take_in_new_templates();
        Ok(job)
    }

    pub fn run(mut self, inputs: &[PathBuf], files: Vec<PageFile>) -> Result<(Wrappers, Summary), Error> {
        if self.learning == Learning::On {
            let least = if files.len() <= ROUND_PAGES { 1 } else { ENOUGH_PAGES };
            self.learn(&sample(&files), |clusters| clusters.partition_point(|cluster| cluster.size >= least));
        }
        let bar = progress::bar(self.options.progress, "extracting", files.len());
        for batch in files.chunks(BATCH_PAGES) {
            let extractor = self.extractor();
            let outcomes: Vec<_> = batch.par_iter().map(|file| extractor.extract(file)).inspect(|_| bar.inc(1)).collect();
            batch.iter().zip(outcomes).try_for_each(|(file, outcome)| self.record(file, outcome))?;
            if self.waiting.len() >= ROUND_PAGES {
                bar.suspend(|| self.learn_from_waiting(ROUND_PAGES / 2))?;
            }
        }
        drop(bar);
        while !self.waiting.is_empty() && self.learn_from_waiting(0)? {}
        self.summary.unmatched += self.waiting.len();
        self.finish(inputs)
    }

    fn extractor(&self) -> Extractor<'_> {
        Extractor {
            reader: &self.reader,
            wrappers: &self.wrappers,
            recogniser: &self.recogniser,
            columns: &self.columns,
            encoder: self.sink.as_ref().map(|(sink, _)| sink.encoder),
            wants_text: self.options.text,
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
            let is_due = |cluster: &&Cluster| cluster.size >= ENOUGH_PAGES || left > may_stay && { left -= cluster.size; true };
            clusters.iter().take_while(is_due).count()
        });
        let extractor = Extractor { wants_text: false, ..self.extractor() };
        let outcomes: Vec<_> = waiting.par_iter().map(|page| extractor.extract(&page.file).ok()).collect();
        let before = waiting.len();
        for (page, outcome) in waiting.into_iter().zip(outcomes) {
            match outcome.and_then(|extracted| Some((extracted.template?, extracted))) {
                Some((template, extracted)) => {
                    self.sink.iter_mut().for_each(|(_, ledger)| ledger.set_template(page.number, template));
                    self.add_rows(template, &extracted)?;
                }
                None => self.waiting.push(page),
            }
        }
        Ok(self.waiting.len() < before)
    }

    fn take_in_new_templates(&mut self) {
        self.recogniser.update(&self.wrappers.templates);
        for (index, template) in self.wrappers.templates.iter().enumerate().skip(self.columns.len()) {
            let columns: Vec<Vec<Column>> = template.tables.iter().map(|table| template.columns(table)).collect();
            let (mut outputs, mut tables) = (Vec::new(), Vec::new());
            for (place, table) in template.tables.iter().enumerate() {
                let resource = Resource { name: table.name.clone(), columns: columns[place].clone(), source: Some((index, place)) };
                outputs.extend(self.sink.as_mut().map(|(sink, _)| sink.open(resource)));
                tables.push(TableSummary { name: table.name.clone(), rows: 0, fields: table.fields.iter().map(|field| field.name.clone()).collect() });
            }
            self.summary.templates.push(TemplateSummary { name: template.name.clone(), pages: 0, tables });
            self.columns.push(columns);
            self.outputs.push(outputs);
        }
    }

    fn record(&mut self, file: &PageFile, outcome: Result<Extracted, Skip>) -> Result<(), Error> {
        let number = self.summary.pages + self.summary.skipped;
        let mut entry = Entry { page: file.id.clone(), ..Entry::default() };
        match outcome {
            Err(reason) => {
                self.summary.note_skipped(&file.id, reason.to_string());
                entry.skipped = Some(reason.to_string());
            }
            Ok(extracted) => {
                self.summary.pages += 1;
                match self.first_copies.entry(extracted.digest) {
                    Slot::Occupied(first) => entry.duplicate_of = Some(first.get().to_string()),
                    Slot::Vacant(free) => drop(free.insert(file.id.as_str().into())),
                }
                self.summary.duplicates += usize::from(entry.duplicate_of.is_some());
                match extracted.template {
                    _ if self.options.drop_duplicates && entry.duplicate_of.is_some() => {}
                    Some(template) => self.add_rows(template, &extracted)?,
                    None if self.learning == Learning::On => self.waiting.push(Waiting { number, file: file.clone() }),
                    None => self.summary.unmatched += 1,
                }
                (entry.url, entry.template, entry.text) = (extracted.url, extracted.template, extracted.text);
            }
        }
        self.sink.as_mut().map_or(Ok(()), |(_, ledger)| ledger.add(&entry))
    }

    fn add_rows(&mut self, template: usize, extracted: &Extracted) -> Result<(), Error> {
        let summary = &mut self.summary.templates[template];
        summary.pages += 1;
        let Some((sink, _)) = &mut self.sink else { return Ok(()) };
        for (table, (count, bytes)) in extracted.rows.iter().enumerate() {
            summary.tables[table].rows += count;
            sink.add(self.outputs[template][table], bytes)?;
        }
        Ok(())
    }

    fn finish(self, inputs: &[PathBuf]) -> Result<(Wrappers, Summary), Error> {
        if self.summary.pages == 0 {
            let inputs: Vec<String> = inputs.iter().map(|input| input.display().to_string()).collect();
            let detail = self.summary.skip_reasons().fold(String::new(), |detail, reason| detail + "\n  " + &reason);
            return Err(Error::NoPages { inputs: inputs.join(", "), detail });
        }
        if let Some((mut sink, ledger)) = self.sink {
            ledger.write(&mut sink, &self.wrappers, self.options)?;
            sink.finish(&self.wrappers)?;
        }
        Ok((self.wrappers, self.summary))
    }
}

/// The files whose numbers hash lowest, in input order: a sample that no order of the input biases.
fn sample(files: &[PageFile]) -> Vec<&PageFile> {
    let mut numbers: Vec<usize> = (0..files.len()).collect();
    numbers.sort_by_cached_key(|&number| xxh3_64(&(number as u64).to_le_bytes()));
    numbers.truncate(ROUND_PAGES);
    numbers.sort_unstable();
    numbers.into_iter().map(|number| &files[number]).collect()
}
