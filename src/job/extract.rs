//! Takes one page from its file to its packed rows. This is the work that runs on all threads.

use std::cell::LazyCell;

use super::page::{Page, Reader};
use crate::duplicates::{Digests, Sketch};
use crate::error::Skip;
use crate::sink::Rows;
use crate::source::PageFile;
use crate::text::{RepeatedLines, title_and_text};
use crate::wrapper::{Recogniser, Wrappers};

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
}

pub(super) struct Extractor<'a> {
    pub reader: &'a Reader,
    pub wrappers: &'a Wrappers,
    pub recogniser: &'a Recogniser,
    pub wants_text: bool,
}

impl Extractor<'_> {
    pub fn extract(&self, file: &PageFile) -> Result<Extracted, Skip> {
        let Page { url, content, digests, frame } = self.reader.page(file)?;
        let found = self.recogniser.recognise(&content);
        let mut rows = Vec::new();
        if let Some((template, design)) = found {
            let tables = self.wrappers.templates[template].rows(design, &file.id, &content);
            rows.extend(tables.iter().map(|rows| Rows::pack(rows)));
        }
        let repeated =
            found.map(|(template, design)| &self.wrappers.templates[template].designs[design].repeated_lines);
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
            template: found.map(|(template, _)| template),
            rows,
        })
    }
}
