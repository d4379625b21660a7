//! Reads some pages on all threads, and readies the templates that they turn out to need.

use rayon::prelude::*;

use super::Job;
use crate::error::{Error, Skip};
use crate::job::mend::Outcome;
use crate::job::shelf::{FOR_LEARNING, ON_THE_CHANCE, guarded};
use crate::source::PageFile;

/// The template that a page needs, and that is on disk.
struct Parked(usize);

impl Job<'_> {
    /// What each thread runs. It borrows only the parts of the job that threads can share.
    fn try_extract(&self) -> impl Fn(&PageFile) -> Result<Outcome, Parked> + Send + Sync {
        let Self { shelf, extractor, found, first_pages, .. } = self;
        move |file| {
            let page = match shelf.get(file) {
                Ok(page) => page,
                Err(reason) => return Ok(Err(reason)),
            };
            let needed = found.parking.is_in_use().then(|| found.wrappers.recognise(&page.content)).flatten();
            if let Some(template) = needed.filter(|&template| found.parking.has(template)) {
                shelf.keep(file, &page, FOR_LEARNING);
                return Err(Parked(template));
            }
            Ok(guarded(|| Ok(extractor.extract(&found.wrappers, &file.id, &page))).inspect(|extracted| match extracted
                .template()
            {
                Some(template) if !first_pages.wants(template) => shelf.release(file),
                _ => shelf.keep(file, &page, ON_THE_CHANCE),
            }))
        }
    }

    fn extract(&mut self, files: &[&PageFile]) -> Result<Vec<Outcome>, Error> {
        let tried: Vec<_> = files.par_iter().copied().with_max_len(1).map(self.try_extract()).collect();
        for Parked(template) in tried.iter().filter_map(|tried| tried.as_ref().err()) {
            self.found.parking.wake(&mut self.found.wrappers.templates, *template)?;
        }
        let try_extract = self.try_extract();
        let again = |(tried, file): (Result<Outcome, Parked>, &&PageFile)| {
            // Only a file that has changed meanwhile needs yet another template.
            tried.or_else(|_| try_extract(file)).unwrap_or(Err(Skip::Fault))
        };
        Ok(tried.into_par_iter().zip(files).map(again).collect())
    }

    /// The same, after giving a column to each field that these pages are the first to show.
    pub(super) fn extract_with_late_fields(&mut self, files: &[&PageFile]) -> Result<Vec<Outcome>, Error> {
        let (mut outcomes, mut showing) = (self.extract(files)?, Vec::new());
        for (place, page) in
            outcomes.iter_mut().enumerate().filter_map(|(place, page)| Some((place, page.as_mut().ok()?)))
        {
            let Some(index) = page.template().filter(|_| !page.sightings.is_empty()) else { continue };
            let template = &mut self.found.wrappers.templates[index];
            let notes = page.sightings.drain(..).filter_map(|sighting| sighting.adopt(template).err());
            notes.for_each(|note| self.found.summary.note(note));
            self.widen(index);
            showing.push(place);
        }
        let again = self.extract(&Vec::from_iter(showing.iter().map(|&place| files[place])))?;
        showing.into_iter().zip(again).for_each(|(place, outcome)| outcomes[place] = outcome);
        Ok(outcomes)
    }

    /// Gives a template's tables the fields that it has gained.
    pub(super) fn widen(&mut self, index: usize) {
        let template = &self.found.wrappers.templates[index];
        for (place, table) in template.own_tables().iter().enumerate() {
            self.found.tables[self.first_tables[index] + place].widen(template.columns(table));
            self.found.summary.templates[index].tables[place].fields =
                table.fields.iter().filter(|field| !field.hidden).map(|field| field.name.clone()).collect();
        }
    }
}
