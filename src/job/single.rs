//! One page's rows, on the caller's thread.

use super::doubts;
use super::extract::Extractor;
use super::shelf::guarded;
use crate::error::Error;
use crate::options::Options;
use crate::output::tables::{DOUBTS, Table, Tables};
use crate::page::PageReader;
use crate::source::Page;
use crate::source::store::Scratch;
use crate::wrapper::Wrappers;

/// What [`Wrappers::rows`] found on one page.
#[derive(Debug)]
#[non_exhaustive]
pub struct PageRows {
    /// The name of its template. If none fits, there are no tables.
    pub template: Option<String>,
    /// Every table of the template, with this page's rows, and `wanted` if the wrappers hold a request.
    pub tables: Vec<Table>,
    /// The values and lists that are in doubt, if there are any.
    pub doubts: Option<Table>,
    /// Its title and main text, if [`Options::text`] is set.
    pub title_and_text: Option<(String, String)>,
}

impl PageRows {
    /// The table of this name.
    pub fn get(&self, name: &str) -> Option<&Table> {
        self.tables.iter().find(|table| table.name() == name)
    }
}

impl Wrappers {
    /// The rows that [`Wrappers::apply`] gives for this page, less the keys to other pages. Each value is checked
    /// in the same way, but nothing is repaired, since that takes several pages. It touches no file and starts no
    /// thread, and many threads may call it at once.
    ///
    /// # Errors
    /// [`Error::BadPage`] if the page is empty, no HTML or past a limit of `options`.
    pub fn rows(&self, page: Page, options: &Options) -> Result<PageRows, Error> {
        let (reader, extractor) = (PageReader::new(options, self.page_model)?, Extractor::new(options, false)?);
        let (file, stack) = (page.into_file(reader.reading), super::stack_bytes(options));
        let found = stacker::maybe_grow(stack, stack, || {
            guarded(|| Ok(extractor.extract(self, &file.id, &reader.read(&file)?)))
        });
        let found = found.map_err(|reason| Error::BadPage { page: file.id, problem: reason.to_string() })?;
        let template = found.template().map(|index| (&self.templates[index], index));
        let empty = Tables::new(Self::default(), &Scratch::NONE);
        let mut tables = template.map_or_else(Vec::new, |(template, index)| empty.tables_of(template, index));
        tables.iter_mut().zip(&found.rows).try_for_each(|(table, rows)| table.add(rows))?;
        if template.is_some() && !self.request.is_empty() {
            tables.push(empty.wanted(self, found.wanted.into_iter().map(Ok))?);
        }
        let has_doubts = !found.doubts.is_empty();
        let doubts = has_doubts.then(|| doubts::table(&empty, DOUBTS, found.doubts.into_iter().map(Ok))).transpose()?;
        Ok(PageRows {
            doubts,
            template: template.map(|(template, _)| template.name.clone()),
            tables,
            title_and_text: found.text,
        })
    }
}
