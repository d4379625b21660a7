//! The rounds of learning: one from the sample, and one whenever enough pages wait for a template.

use rayon::prelude::*;

use super::{Job, ROUND_PAGES, Waiting};
use crate::error::Error;
use crate::job::feed::{BATCH_PAGES, READ_BYTES};
use crate::job::one_offs::{OneOff, SharedTables};
use crate::job::shelf::guarded;
use crate::learn::{self, Omissions};
use crate::source::PageFile;
use crate::source::store::Store;
use crate::wrapper::request::WANTED;

/// While more pages may come, a smaller cluster waits for them.
const ENOUGH_PAGES: usize = 20;

/// Cuts `pages` into the parts that are read together.
fn parts(pages: Vec<Waiting>) -> Vec<Vec<Waiting>> {
    let (mut parts, mut bytes) = (Vec::<Vec<Waiting>>::new(), 0);
    for page in pages {
        let own = page.bytes;
        match parts.last_mut().filter(|_| bytes <= READ_BYTES) {
            Some(part) => part.push(page),
            None => {
                parts.push(vec![page]);
                bytes = 0;
            }
        }
        bytes += own;
    }
    parts
}

impl Job<'_> {
    pub fn learn_from_sample(&mut self, sample: &[&PageFile], is_everything: bool) {
        let least = if is_everything { 1 } else { ENOUGH_PAGES };
        self.learn(sample, |sizes| sizes.partition_point(|&size| size >= least));
    }

    /// Learns a template from as many of the largest groups as `how_many` says, given their sizes. Returns the places of
    /// the one-off pages among them, which get none.
    fn learn(&mut self, files: &[&PageFile], how_many: impl Fn(&[usize]) -> usize) -> Vec<usize> {
        let (fetch, round) = (self.shelf.sample(files), self.found.wrappers.next_round());
        let mut groups = learn::groups(files.len(), &fetch, self.options, &self.inquiry, how_many);
        let teachers = || groups.iter().flat_map(|group| &group.teachers).map(|&place| files[place]);
        // Teachers are in memory anyway while they teach.
        if !teachers().all(|file| self.shelf.has(file)) {
            self.shelf.keep_only(teachers());
        }
        let is_large = self.found.summary.pages > ROUND_PAGES;
        let one_offs = if is_large { self.loners.take_one_offs(&mut groups, &self.inquiry) } else { Vec::new() };
        let mut learnt = learn::templates(groups, &fetch, self.options, round, &mut self.inquiry, &mut self.names);
        self.inquiry
            .keep_to_subject(&self.found.wrappers.templates, learnt.iter_mut().map(|(template, _)| template).collect());
        self.inquiry.note_nearest(files.len(), &fetch);
        self.found.wrappers.request.clone_from(&self.inquiry.wishes);
        for (template, omitted) in learnt {
            self.note_omissions(&omitted, &template.name);
            self.extractor.boxes.insert(self.found.wrappers.templates.len(), learn::late::boxes(&template));
            self.found.wrappers.templates.push(template);
        }
        self.take_in_new_templates();
        one_offs
    }

    fn note_omissions(&mut self, omitted: &Omissions, template: &str) {
        self.found.summary.columns_left_out += omitted.columns;
        omitted.caps.iter().for_each(|cap| self.found.summary.note(cap.note(template)));
    }

    pub(super) fn take_in_new_templates(&mut self) {
        self.found.wrappers.index();
        for (index, template) in self.found.wrappers.templates.iter().enumerate().skip(self.first_tables.len()) {
            self.first_tables.push(self.found.tables.len());
            self.found.tables.extend(self.found.tables_of(template, index));
            self.found.summary.add_template(template);
            self.found.parking.note_use(index);
        }
    }

    /// Learns until at most `may_stay` pages wait, and says whether any page gave its rows.
    pub(super) fn learn_from_waiting(&mut self, may_stay: usize) -> Result<bool, Error> {
        let waiting = std::mem::take(&mut self.waiting);
        let (files, before) = (Vec::from_iter(waiting.iter().map(|page| &page.file)), waiting.len());
        self.shelf.keep_only(files.iter().copied());
        let one_offs = self.learn(&files, |sizes| {
            let mut left = before;
            let is_due = |&&size: &&usize| {
                let before = left;
                left -= if size < ENOUGH_PAGES { size } else { 0 };
                size >= ENOUGH_PAGES || before > may_stay
            };
            sizes.iter().take_while(is_due).count()
        });
        let mut places = 0..;
        let (lone, mut others): (Vec<_>, Vec<_>) = waiting
            .into_iter()
            .partition(|_| places.next().is_some_and(|place| one_offs.binary_search(&place).is_ok()));
        for part in parts(lone) {
            others.extend(self.share(part)?);
        }
        others.sort_by_key(|page| page.number);
        self.waiting_bytes = Store::new(self.scratch);
        let mut window = 0;
        for part in parts(others) {
            let outcomes = self.extract_with_late_fields(&Vec::from_iter(part.iter().map(|page| &page.file)))?;
            for (page, outcome) in part.into_iter().zip(outcomes) {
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
        }
        self.note_habits();
        Ok(self.waiting.len() < before)
    }

    /// Gives the rows of one-off pages to the tables that they share. Returns those that a new template takes after all.
    fn share(&mut self, pages: Vec<Waiting>) -> Result<Vec<Waiting>, Error> {
        let read = |Waiting { file, .. }: &Waiting| {
            let page =
                self.shelf.get(file).ok().filter(|page| self.found.wrappers.recognise(&page.content).is_none())?;
            self.shelf.release(file);
            guarded(|| Ok(OneOff::read(&file.id, &page, self.options, &self.inquiry))).ok()
        };
        let mut read: Vec<Option<OneOff>> = pages.par_iter().with_max_len(1).map(read).collect();
        let templates = read.iter_mut().flatten().map(|one_off| &mut one_off.template);
        self.inquiry.keep_to_subject(&self.found.wrappers.templates, templates.collect());
        let mut others = Vec::new();
        for (page, one_off) in pages.into_iter().zip(read) {
            let Some(one_off) = one_off else {
                others.push(page);
                continue;
            };
            let mut shared = self.shared.take().unwrap_or_else(|| SharedTables::new(&mut self.names, &self.inquiry));
            self.note_omissions(&one_off.omitted, &shared.name);
            let (found, wanted) = (&self.found, shared.add(page.number, one_off, &self.found)?);
            self.wanted.add(page.number, &wanted, || found.new_table(WANTED, found.wrappers.wanted_columns()))?;
            self.ledger.set_one_off(page.number);
            self.shared = Some(shared);
        }
        Ok(others)
    }
}
