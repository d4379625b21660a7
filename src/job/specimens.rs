//! Keeps the first pages of each template for the report.

use std::sync::Arc;

use rayon::prelude::*;

use super::shelf::Shelf;
use crate::error::Error;
use crate::options::Options;
use crate::output::report::{SHOWN_TEMPLATES, Specimen};
use crate::output::tables::Tables;
use crate::source::PageFile;
use crate::source::store::{Scratch, Store};
use crate::wrapper::Checks;

const PAGES_A_TEMPLATE: usize = 8;
/// No more pages are added once their copies take this much of the report.
const REPORT_BYTES: usize = 3 << 20;
const GROUP_PAGES: usize = 8;

pub(super) struct FirstPages {
    by_template: Vec<Vec<PageFile>>,
    store: Arc<Store>,
}

impl FirstPages {
    pub fn new(scratch: &Scratch) -> Self {
        Self { by_template: Vec::new(), store: Store::new(scratch) }
    }

    pub fn wants(&self, template: usize) -> bool {
        self.by_template.get(template).is_none_or(|pages| pages.len() < PAGES_A_TEMPLATE)
    }

    pub fn add(&mut self, template: usize, file: PageFile) -> Result<(), Error> {
        self.by_template.resize(self.by_template.len().max(template + 1), Vec::new());
        self.by_template[template].push(file.set_aside(&self.store)?);
        Ok(())
    }

    pub fn forget(&mut self, template: usize) {
        self.by_template.get_mut(template).into_iter().for_each(|pages| *pages = Vec::new());
    }

    /// The first page of each template, then the second, and so on.
    pub fn specimens(
        &self,
        shelf: &Shelf<'_>,
        Tables { wrappers, summary, parking, .. }: &Tables,
        options: &Options,
    ) -> Vec<Specimen> {
        let templates = summary.largest_templates(SHOWN_TEMPLATES);
        let of_rank =
            |rank| templates.iter().filter_map(move |&index| Some((index, self.by_template.get(index)?.get(rank)?)));
        let files: Vec<(usize, &PageFile)> = (0..PAGES_A_TEMPLATE).flat_map(of_rank).collect();
        let read = |&(index, file): &(usize, &PageFile)| {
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
        for group in files.chunks(GROUP_PAGES) {
            if specimens.iter().map(Specimen::bytes).sum::<usize>() < REPORT_BYTES {
                specimens.par_extend(group.par_iter().filter_map(read));
            }
        }
        specimens
    }
}
