//! Holds back a window of pages during `apply`, so that they can vote on what has changed and be
//! read again after a repair. Rows still leave in page order.

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::extract::{Extracted, Extractor};
use super::repairs::Journal;
use super::shelf::{Shelf, guarded};
use crate::error::{Error, Skip};
use crate::learn::lone::Loners;
use crate::learn::{Inquiry, Lesson, groups, late};
use crate::repair::{Drift, Finding, Scope, Status, Suspects, Verdict, Votes, mend};
use crate::source::PageFile;
use crate::source::store::{Scratch, Store};
use crate::wrapper::{Alarm, Checks, Observation, Recogniser, Wrappers};

const HELD_BYTES: usize = 64 << 20;
const TEACHING_PAGES: usize = 80;
/// How many unchanged pages of a template must give the same rows after its repair.
const UNCHANGED_PAGES: usize = 24;
const ROUNDS: usize = 2;
const MISREAD_DOUBTS: usize = 2;
/// Bounds on the work that a broad crawl of unknown pages can cause.
const MAX_STRANGERS: usize = 1000;
const MAX_DESIGNS: usize = 40;

pub(super) type Outcome = Result<Extracted, Skip>;

#[derive(Default)]
pub(super) struct Mender {
    pub held: Vec<(PageFile, Outcome)>,
    held_bytes: usize,
    /// Alarms that a repair has looked into.
    dismissed: FxHashSet<(usize, usize, Alarm)>,
    stranger_recogniser: Recogniser,
    /// For each template, how many pages it has read without trouble.
    unchanged: Vec<usize>,
    pub journal: Journal,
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

    /// Repairs what the held pages show to have changed, and reads those again.
    pub fn mend(&mut self, shelf: &Shelf<'_>, extractor: &Extractor<'_>, wrappers: &mut Wrappers) {
        self.held_bytes = 0;
        let mut votes = Votes::default();
        self.pages().filter_map(|(_, page)| page.observation.as_ref()).for_each(|page| votes.add(page));
        let mut drift = votes.drift(&wrappers.templates);
        drift.alarms.retain(|key| !self.dismissed.contains(key));
        let may_try = self.journal.strangers.len() < MAX_STRANGERS;
        let is_suspect = |page: &Extracted| match &page.observation {
            Some(page) => page.keys().any(|key| drift.alarms.contains(&key)),
            None => may_try && self.stranger_recogniser.recognise(&page.pairs).is_none(),
        };
        let mut suspects: Vec<usize> =
            self.pages().filter(|(_, page)| is_suspect(page)).map(|(place, _)| place).collect();
        let others = self.pages().filter(|(place, _)| suspects.binary_search(place).is_err());
        let calm = others.filter_map(|(place, page)| Some((place, page.observation.as_ref()?)));
        let calm: Vec<(usize, usize)> =
            calm.filter(|(_, page)| page.trouble == 0).map(|(place, page)| (place, page.template)).collect();
        self.unchanged.resize(wrappers.templates.len(), 0);
        calm.iter().for_each(|&(_, template)| self.unchanged[template] += 1);

        // The repair of one template may take in the changed pages of another, which then show by their doubts.
        let is_calm = |place: usize| calm.binary_search_by_key(&place, |(place, _)| *place).is_ok();
        for _ in 0..ROUNDS {
            if !self.look_into(&suspects, &calm, &drift, shelf, extractor, wrappers) {
                break;
            }
            self.read_again(|place, _| !is_calm(place), shelf, extractor, wrappers);
            let is_misread = |page: &Extracted| page.doubts.len() >= MISREAD_DOUBTS;
            suspects.retain(|&place| self.held[place].1.as_ref().is_ok_and(is_misread));
        }
        self.dismissed.extend(drift.alarms);
        if extractor.options.add_fields {
            self.add_captioned_fields(shelf, extractor, wrappers);
        }
        for (file, page) in self.held.iter().filter_map(|(file, outcome)| Some((file, outcome.as_ref().ok()?))) {
            if let Some(observation) = &page.observation {
                self.journal.note_page(&file.id, observation, &wrappers.templates);
                let template = &wrappers.templates[observation.template];
                page.other_captions
                    .iter()
                    .for_each(|other| self.journal.note_caption((&file.id, template), other, Status::NewField));
            } else if let Some(place) = self.stranger_recogniser.recognise(&page.pairs) {
                self.journal.note_stranger(place, &file.id);
            }
        }
    }

    fn pages(&self) -> impl Iterator<Item = (usize, &Extracted)> {
        self.held.iter().enumerate().filter_map(|(place, (_, outcome))| Some((place, outcome.as_ref().ok()?)))
    }

    fn read_again(
        &mut self,
        is_due: impl Fn(usize, &Extracted) -> bool + Sync,
        shelf: &Shelf<'_>,
        extractor: &Extractor<'_>,
        wrappers: &Wrappers,
    ) {
        self.held.par_iter_mut().enumerate().for_each(|(place, (file, outcome))| {
            if outcome.as_ref().is_ok_and(|page| is_due(place, page)) {
                *outcome = guarded(|| Ok(extractor.extract(wrappers, &file.id, &*shelf.get(file)?)));
            }
        });
    }

    /// Gives a column to each caption that stands in place of a field's, however few pages have it.
    fn add_captioned_fields(&mut self, shelf: &Shelf<'_>, extractor: &Extractor<'_>, wrappers: &mut Wrappers) {
        let mut is_changed = false;
        for (file, page) in self.held.iter().filter_map(|(file, outcome)| Some((file, outcome.as_ref().ok()?))) {
            let found = page.observation.as_ref().filter(|found| found.design == 0 && !page.other_captions.is_empty());
            let Some((index, read)) = found.and_then(|found| Some((found.template, shelf.get(file).ok()?))) else {
                continue;
            };
            let template = &mut wrappers.templates[index];
            let sightings =
                late::sightings(template, &late::boxes(template), &template.reader(0, &read.content), false);
            for sighting in sightings {
                let other = page.other_captions.iter().find(|other| other.caption == sighting.title());
                if let Some(other) = other.filter(|_| sighting.adopt(template).is_ok()) {
                    self.journal.note_caption((&file.id, template), other, Status::AddedField);
                    is_changed = true;
                }
            }
        }
        self.read_again(|_, page| is_changed && !page.other_captions.is_empty(), shelf, extractor, wrappers);
    }

    /// Says whether the wrappers have changed. `calm` has the places and templates of the unchanged pages.
    fn look_into(
        &mut self,
        places: &[usize],
        calm: &[(usize, usize)],
        drift: &Drift,
        shelf: &Shelf<'_>,
        extractor: &Extractor<'_>,
        wrappers: &mut Wrappers,
    ) -> bool {
        if places.is_empty() {
            return false;
        }
        let files: Vec<&PageFile> = places.iter().map(|&place| &self.held[place].0).collect();
        let (fetch, options, mut is_changed) = (shelf.sample(&files), extractor.options, false);
        let unchanged_pages = |template: usize| {
            let own: Vec<usize> = calm.iter().filter(|(_, own)| *own == template).map(|(place, _)| *place).collect();
            let spread = own.par_iter().step_by(own.len().div_ceil(UNCHANGED_PAGES).max(1));
            spread.filter_map(|&place| shelf.get(&self.held[place].0).ok()).collect()
        };
        let is_broad = Loners::new(&wrappers.templates).are_many();
        for group in groups(files.len(), &fetch, options, &Inquiry::default(), <[_]>::len) {
            let (size, pages) = (group.size, Vec::from_iter(group.teachers.iter().map(|&place| &*files[place].id)));
            let Some(lesson) = &Lesson::new(group, &fetch, TEACHING_PAGES) else { continue };
            let observed: Vec<_> =
                lesson.pages.par_iter().map(|page| Some(wrappers.read(&page.content, Checks::ALL)?.0)).collect();
            // The repair of a larger group may serve this one too.
            let is_served = |page: &Observation| {
                (page.trouble < MISREAD_DOUBTS && page.keys().all(|key| !drift.alarms.contains(&key)))
                    || wrappers.templates[page.template].designs.len() >= MAX_DESIGNS
            };
            if observed.iter().all(|page| page.as_ref().is_some_and(is_served)) {
                continue;
            }
            // The wrappers of a broad crawl leave out its one-off pages, which are no changed pages of other sites.
            let is_one_off = is_broad && size == 1 && observed.iter().all(Option::is_none);
            let suspects = Suspects { lesson, size, observed, drift, unchanged: &self.unchanged };
            let verdict = if is_one_off {
                Verdict::Stranger
            } else {
                mend(wrappers, &suspects, &unchanged_pages, options.add_fields)
            };
            match verdict {
                Verdict::Known { is_mended, findings } => {
                    self.journal.note_findings(findings, &pages);
                    is_changed |= is_mended;
                }
                Verdict::Stranger => {
                    self.stranger_recogniser.add((self.journal.strangers.len(), 0), 0, &lesson.signature);
                    let name = lesson.clues.first().map_or("unnamed", String::as_str);
                    self.journal.strangers.push(Finding::of_template(name, Status::NewTemplate, Scope::Fixed(0)));
                }
            }
        }
        is_changed
    }
}
