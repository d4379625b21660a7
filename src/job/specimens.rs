//! Keeps the first pages of each template for the report.

use std::collections::BTreeMap;
use std::sync::Arc;

use rayon::prelude::*;
use serde_json::value::RawValue;

use super::shelf::{Shelf, guarded};
use crate::error::Error;
use crate::learn;
use crate::options::Options;
use crate::output::report::{Files, SHOWN_TEMPLATES, Specimen, spares};
use crate::output::tables::Tables;
use crate::source::PageFile;
use crate::source::store::{Scratch, Store};
use crate::wrapper::Checks;

const PAGES_A_TEMPLATE: usize = 8;
/// No more pages are added once their copies take this much of the report.
const REPORT_BYTES: usize = 3 << 20;
/// The same for the pages that are the first to give a table its rows.
const OPENERS_BYTES: usize = 12 << 20;
const GROUP_PAGES: usize = 8;
/// No more templates get their spare columns once those take this much.
const SPARES_BYTES: usize = 6 << 20;
const GROUP_TEMPLATES: usize = 4;

pub(super) struct FirstPages {
    /// Each page with whether it gave some table its first row.
    by_template: Vec<Vec<(PageFile, bool)>>,
    pub barren: Files,
    store: Arc<Store>,
}

impl FirstPages {
    pub fn new(scratch: &Scratch) -> Self {
        Self { by_template: Vec::new(), barren: Files::default(), store: Store::new(scratch) }
    }

    pub fn wants(&self, template: usize) -> bool {
        self.by_template.get(template).is_none_or(|pages| pages.len() < PAGES_A_TEMPLATE)
    }

    pub fn add(&mut self, template: usize, file: PageFile, opens_table: bool) -> Result<(), Error> {
        self.by_template.resize(self.by_template.len().max(template + 1), Vec::new());
        self.by_template[template].push((file.set_aside(&self.store)?, opens_table));
        Ok(())
    }

    pub fn forget(&mut self, template: usize) {
        self.by_template.get_mut(template).into_iter().for_each(|pages| *pages = Vec::new());
    }

    /// The first page of each template, then the second, and so on. Those that open a table come before all others.
    pub fn specimens(
        &self,
        shelf: &Shelf<'_>,
        Tables { wrappers, summary, parking, .. }: &Tables,
        options: &Options,
    ) -> Vec<Specimen> {
        let templates = summary.largest_templates(SHOWN_TEMPLATES);
        let of_rank =
            |rank| templates.iter().filter_map(move |&index| Some((index, self.by_template.get(index)?.get(rank)?)));
        let ranks = self.by_template.iter().map(Vec::len).max().unwrap_or(0);
        let (openers, others): (Vec<_>, Vec<_>) =
            (0..ranks).flat_map(of_rank).partition(|(_, (_, opens_table))| *opens_table);
        let read = |&(index, (file, _)): &(usize, &(PageFile, bool))| {
            let page = shelf.get(file).ok()?;
            if parking.is_in_use() && wrappers.recognise(&page.content) != Some(index) {
                return None;
            }
            let (_, reader) = wrappers
                .read(&page.content, Checks { alarms: false, confirms: options.check })
                .filter(|(found, _)| found.template == index)?;
            Some(Specimen::new(&file.id, &page, (index, &wrappers.templates[index]), &reader, options.structure))
        };
        let mut specimens = Vec::new();
        for (files, most_bytes) in [(openers, OPENERS_BYTES), (others, REPORT_BYTES)] {
            for group in files.chunks(GROUP_PAGES) {
                if specimens.iter().map(Specimen::bytes).sum::<usize>() < most_bytes {
                    specimens.par_extend(group.par_iter().filter_map(read));
                }
            }
        }
        specimens
    }

    /// What the largest templates leave out, as their `specimens` show it.
    pub fn spares(&self, shelf: &Shelf<'_>, tables: &Tables, specimens: &[Specimen]) -> BTreeMap<usize, Box<RawValue>> {
        let of_template = |&index: &usize| {
            let own = || specimens.iter().enumerate().filter(|(_, specimen)| specimen.template == index);
            let pages_of = |design: &usize| own().filter(|(_, specimen)| specimen.design == *design).count();
            let design = own().map(|(_, specimen)| specimen.design).max_by_key(pages_of)?;
            let pages = own().filter(|(_, specimen)| specimen.design == design).filter_map(|(place, specimen)| {
                let (file, _) = self.by_template[index].iter().find(|(file, _)| file.id == specimen.page)?;
                Some((place, shelf.get(file).ok()?))
            });
            let (template, pages) = (&tables.wrappers.templates[index], Vec::from_iter(pages));
            let pages = Vec::from_iter(pages.iter().map(|(place, page)| (*place, &page.content)));
            let offer = || {
                let spares = learn::spares(template, design, &Vec::from_iter(pages.iter().map(|(_, page)| *page)));
                Ok((index, spares::describe(template, &spares, &pages)))
            };
            (!pages.is_empty()).then(|| guarded(offer).ok()).flatten()
        };
        let mut spares = BTreeMap::<usize, Box<RawValue>>::new();
        for group in tables.summary.largest_templates(SHOWN_TEMPLATES).chunks(GROUP_TEMPLATES) {
            if spares.values().map(|offer| offer.get().len()).sum::<usize>() < SPARES_BYTES {
                spares.par_extend(group.par_iter().with_max_len(1).filter_map(of_template));
            }
        }
        spares
    }
}
