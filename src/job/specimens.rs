//! Keeps the first pages of each template, and reads them again for the report.

use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;

use super::extract::Extractor;
use super::{Options, Summary};
use crate::error::Error;
use crate::output::report::{SHOWN_TEMPLATES, Specimen};
use crate::source::PageFile;
use crate::source::store::Store;

const PAGES_A_TEMPLATE: usize = 8;
/// No more pages are added once their copies take this much of the report.
const REPORT_BYTES: usize = 3 << 20;
const GROUP_PAGES: usize = 8;

pub(super) struct FirstPages {
    by_template: Vec<Vec<PageFile>>,
    store: Arc<Store>,
}

impl FirstPages {
    pub fn new(scratch: &Path) -> Self {
        Self { by_template: Vec::new(), store: Arc::new(Store::new(scratch)) }
    }

    pub fn offer(&mut self, template: usize, file: PageFile) -> Result<(), Error> {
        self.by_template.resize(self.by_template.len().max(template + 1), Vec::new());
        if self.by_template[template].len() < PAGES_A_TEMPLATE {
            self.by_template[template].push(file.set_aside(&self.store)?);
        }
        Ok(())
    }

    /// The first page of each template, then the second, and so on.
    pub fn specimens(&self, extractor: &Extractor<'_>, summary: &Summary, options: &Options) -> Vec<Specimen> {
        let templates = summary.largest_templates(SHOWN_TEMPLATES);
        let of_rank =
            |rank| templates.iter().filter_map(move |&index| Some((index, self.by_template.get(index)?.get(rank)?)));
        let files: Vec<(usize, &PageFile)> = (0..PAGES_A_TEMPLATE).flat_map(of_rank).collect();
        let read = |&(index, file): &(usize, &PageFile)| {
            let (dom, page) = extractor.reader.dom_and_page(file).ok()?;
            let design = extractor.choose(&page.content).filter(|(found, _)| found.template == index)?.0.design;
            let (name, template) = ((&*file.id, page.url.map(String::from)), &extractor.wrappers.templates[index]);
            Some(Specimen::new(name, (&dom, &page.content), (index, template, design), options.structure))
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
