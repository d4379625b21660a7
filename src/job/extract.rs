//! Takes one page from its file to its packed rows. This is the work that runs on all threads.

use std::cell::LazyCell;

use super::page::{Page, Reader};
use crate::error::Skip;
use crate::output::tables::Rows;
use crate::page::content::Content;
use crate::repair::Observation;
use crate::source::PageFile;
use crate::text::article::title_and_text;
use crate::text::duplicates::{Digests, Sketch};
use crate::wrapper::RepeatedLines;
use crate::wrapper::{self, Recogniser, Wrappers};

/// What is known of a readable page.
pub(super) struct Extracted {
    pub url: Option<String>,
    pub digests: Digests,
    pub sketch: Option<Sketch>,
    pub relevance: Option<f32>,
    /// Its title and main text, if they were asked for.
    pub text: Option<(String, String)>,
    pub template: Option<usize>,
    /// For each table of the template.
    pub rows: Vec<Rows>,
    pub observation: Option<Observation>,
    /// Which of the templates that the wrappers are known to lack it has.
    pub stranger: Option<usize>,
}

pub(super) struct Extractor<'a> {
    pub reader: &'a Reader,
    pub wrappers: &'a Wrappers,
    pub recogniser: &'a Recogniser,
    pub wants_text: bool,
    /// Whether the alarms of every page are wanted.
    pub checks: bool,
    pub strangers: Option<&'a Recogniser>,
}

impl<'a> Extractor<'a> {
    pub fn extract(&self, file: &PageFile) -> Result<Extracted, Skip> {
        let Page { url, content, digests, frame } = self.reader.page(file)?;
        let (observation, reader) = self.choose(&content).unzip();
        let template = observation.as_ref().map(|found| found.template);
        let found = template.map(|template| &self.wrappers.templates[template]).zip(reader.as_ref());
        let tables = found.map(|(template, reader)| template.rows(reader, &file.id)).unwrap_or_default();
        let repeated = found.map(|(template, reader)| &template.designs[reader.design].repeated_lines);
        let read = LazyCell::new(|| title_and_text(&content, repeated.unwrap_or(&RepeatedLines::default())));
        let sketch = |text: &str| Sketch::new(text, content.text(content.root), frame.as_ref()?, url.as_ref());
        // A much reposted text looks like part of a template.
        let alone = || sketch(&title_and_text(&content, &RepeatedLines::default()).1);
        Ok(Extracted {
            sketch: frame.as_ref().and_then(|_| sketch(&read.1).or_else(alone)),
            relevance: self.reader.topic.as_ref().map(|topic| topic.relevance(&read.0, &read.1)),
            text: self.wants_text.then(|| read.clone()),
            url: url.map(String::from),
            digests,
            template,
            rows: tables.iter().map(|rows| Rows::pack(rows)).collect(),
            observation,
            stranger: self
                .strangers
                .filter(|_| template.is_none())
                .and_then(|known| Some(known.recognise(&content)?.0)),
        })
    }

    /// Of the designs that a page's markup allows, the one that it surprises least.
    pub fn choose<'c>(&self, content: &'c Content) -> Option<(Observation, wrapper::Reader<'c>)>
    where
        'a: 'c,
    {
        let (templates, candidates) = (&self.wrappers.templates, self.recogniser.candidates(content));
        let is_checked = self.checks || candidates.len() > 1;
        let observe = |(template, design): (usize, usize)| {
            let reader = templates[template].reader(design, content);
            let alarms = if is_checked { reader.alarms(&templates[template].tables) } else { Vec::new() };
            (Observation { template, design, alarms }, reader)
        };
        let mut observed = candidates.iter().copied().map(observe);
        if candidates.len() == 1 {
            return observed.next();
        }
        let mut observed: Vec<_> = observed.collect();
        let is_at_home =
            |page: &Observation| !page.is_tentative(templates) && page.novelties(templates).next().is_none();
        if observed.iter().any(|(page, _)| is_at_home(page)) {
            observed.retain(|(page, _)| !page.is_tentative(templates));
        }
        observed.into_iter().min_by_key(|(page, _)| (page.surprises(templates).count(), page.alarms.len()))
    }
}
