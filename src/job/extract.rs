//! Takes one page to its packed rows. This is the work that runs on all threads, in a job and for a single page.

use std::cell::LazyCell;
use std::collections::BTreeMap;

use super::doubts::{self, OtherCaption};
use crate::error::Error;
use crate::learn::late::{self, Sighting};
use crate::options::Options;
use crate::output::tables::Rows;
use crate::page::{Digests, Page};
use crate::text::article::title_and_text;
use crate::text::duplicates::{Evidence, Frame, Sketch};
use crate::text::topic::Topic;
use crate::wrapper::{Checks, Observation, RepeatedLines, Row, SlotId, Wrappers, pairs_of};

/// What is known of a readable page.
pub(super) struct Extracted {
    pub url: Option<String>,
    pub digests: Digests,
    pub sketch: Option<Sketch>,
    pub relevance: Option<f32>,
    /// Its title and main text, if they were asked for.
    pub text: Option<(String, String)>,
    pub observation: Option<Observation>,
    /// For each table of the template.
    pub rows: Vec<Rows>,
    pub wanted: Vec<Row>,
    pub doubts: Vec<Row>,
    pub other_captions: Vec<OtherCaption>,
    /// If it has no template, what it may be recognised by later.
    pub pairs: Vec<u64>,
    /// The fields that its template lacks, if this job has learnt that.
    pub sightings: Vec<Sighting>,
    pub cap: Option<String>,
}

impl Extracted {
    pub fn template(&self) -> Option<usize> {
        self.observation.as_ref().map(|found| found.template)
    }
}

pub(super) struct Extractor<'a> {
    pub options: &'a Options,
    topic: Option<Topic>,
    checks: Checks,
    /// For each template that this job has learnt, where further fields may show.
    pub boxes: BTreeMap<usize, Vec<(usize, SlotId)>>,
    /// Only a repair reads them.
    pub finds_other_captions: bool,
}

impl<'a> Extractor<'a> {
    pub fn new(options: &'a Options, alarms: bool) -> Result<Self, Error> {
        Ok(Self {
            options,
            topic: options.topic.as_deref().map(Topic::new).transpose()?,
            checks: Checks { alarms, confirms: options.check },
            boxes: BTreeMap::new(),
            finds_other_captions: false,
        })
    }

    pub fn extract(
        &self,
        wrappers: &Wrappers,
        id: &str,
        Page { url, markup, content, digests, cap, .. }: &Page,
    ) -> Extracted {
        let (observation, reader) = wrappers.read(content, self.checks).unzip();
        let found = observation.as_ref().map(|found| &wrappers.templates[found.template]).zip(reader.as_ref());
        let tables = found.map(|(template, reader)| template.rows(reader, id)).unwrap_or_default();
        let repeated = found.map(|(template, reader)| &template.designs[reader.design].repeated_lines);
        let read = LazyCell::new(|| title_and_text(content, repeated.unwrap_or(&RepeatedLines::default())));
        let sketch = || {
            let frame = found.map_or_else(|| Frame::of(markup), |(template, _)| Frame::named(&template.name));
            let mut evidence = Evidence::new(&read.0, frame, url.as_ref());
            found.inspect(|(template, _)| evidence.add_rows(template, &tables));
            // A text that many sites repost in one design looks like part of that template.
            let whole = || title_and_text(content, &RepeatedLines::default()).1;
            Sketch::new(&read.1, &evidence).or_else(|| url.as_ref().and_then(|_| Sketch::new(&whole(), &evidence)))
        };
        let boxes =
            observation.as_ref().filter(|found| found.design == 0).and_then(|found| self.boxes.get(&found.template));
        let wanted = found.map(|(template, reader)| template.wanted_rows(&wrappers.request, reader, markup, id));
        let (wanted_records, wanted): (Vec<usize>, Vec<Row>) = wanted.into_iter().flatten().unzip();
        Extracted {
            doubts: found
                .map_or_else(Vec::new, |(template, reader)| doubts::rows(template, reader, id, &wanted_records)),
            other_captions: found
                .filter(|_| self.finds_other_captions)
                .map_or_else(Vec::new, |(template, reader)| doubts::other_captions(template, reader)),
            wanted,
            sightings: found
                .zip(boxes)
                .map_or_else(Vec::new, |((template, reader), boxes)| late::sightings(template, boxes, reader, true)),
            cap: cap.clone(),
            sketch: self.options.reposts.then(sketch).flatten(),
            relevance: self.topic.as_ref().map(|topic| topic.relevance(&read.0, &read.1)),
            text: self.options.text.then(|| read.clone()),
            url: url.clone().map(String::from),
            digests: digests.clone(),
            rows: tables.iter().map(|rows| Rows::pack(rows)).collect(),
            pairs: if observation.is_none() { pairs_of(content) } else { Vec::new() },
            observation,
        }
    }
}
