//! Takes one page from its file to its encoded rows. This is the work that runs on all threads.

use super::page::{Page, Reader};
use crate::error::Skip;
use crate::sink::Encoder;
use crate::source::PageFile;
use crate::text::{RepeatedLines, title_and_text};
use crate::wrapper::{Column, Recogniser, Wrappers};

/// What is known of a readable page.
pub(super) struct Extracted {
    pub url: Option<String>,
    pub digest: u128,
    /// Its title and main text, if they were asked for.
    pub text: Option<(String, String)>,
    pub template: Option<usize>,
    /// For each table of the template, how many rows it gets and their bytes.
    pub rows: Vec<(usize, Vec<u8>)>,
}

pub(super) struct Extractor<'a> {
    pub reader: &'a Reader,
    pub wrappers: &'a Wrappers,
    pub recogniser: &'a Recogniser,
    /// By template and table.
    pub columns: &'a [Vec<Vec<Column>>],
    /// Without one, pages are only recognised.
    pub encoder: Option<Encoder>,
    pub wants_text: bool,
}

impl Extractor<'_> {
    pub fn extract(&self, file: &PageFile) -> Result<Extracted, Skip> {
        let Page { url, content, digest } = self.reader.page(file)?;
        let found = self.recogniser.recognise(&content);
        let mut rows = Vec::new();
        if let (Some((template, design)), Some(encoder)) = (found, self.encoder) {
            let tables = self.wrappers.templates[template].rows(design, &file.id, &content);
            rows.extend(
                tables
                    .iter()
                    .zip(&self.columns[template])
                    .map(|(rows, columns)| (rows.len(), encoder.rows(columns, rows))),
            );
        }
        let repeated =
            found.map(|(template, design)| &self.wrappers.templates[template].designs[design].repeated_lines);
        let text = self.wants_text.then(|| title_and_text(&content, repeated.unwrap_or(&RepeatedLines::default())));
        Ok(Extracted { url: url.map(String::from), digest, text, template: found.map(|(template, _)| template), rows })
    }
}
