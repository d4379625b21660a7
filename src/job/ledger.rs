//! The `pages` table. Its rows wait on disk, since a page's template may be learnt long after it was read.

use std::collections::BTreeMap;
use std::path::Path;

use rustc_hash::FxHashMap;
use serde_json::Value;

use super::Options;
use crate::error::Error;
use crate::sink::{Database, PAGES, Rows, Table};
use crate::store::{Extent, Store};
use crate::wrapper::{Column, Row, Wrappers};

const COLUMNS: [&str; 8] = ["page", "url", "template", "status", "reason", "duplicate_of", "title", "text"];

#[derive(Default)]
pub(super) struct Entry {
    pub page: String,
    pub url: Option<String>,
    pub template: Option<usize>,
    /// Why the file could not be read as a page.
    pub skipped: Option<String>,
    pub is_cut: bool,
    pub duplicate_of: Option<String>,
    pub text: Option<(String, String)>,
}

pub(super) struct Ledger {
    /// Rows of `pages` with the template as a number, and no status yet unless they are skipped.
    draft: Table,
    /// The templates that were found later, by the number of their page.
    late: BTreeMap<usize, usize>,
    /// All that is in memory for each page is where its id ends in `ids`, and its digest.
    ids: Store,
    id_ends: Vec<u64>,
    first_copies: FxHashMap<[u32; 3], u32>,
}

impl Ledger {
    pub fn new(database: &Database, scratch: &Path, options: &Options) -> Self {
        let names = COLUMNS.iter().take(if options.text { 8 } else { 6 });
        Self {
            draft: database.new_table(PAGES, names.map(|name| Column::new(name, "string")).collect()),
            late: BTreeMap::new(),
            ids: Store::new(scratch),
            id_ends: Vec::new(),
            first_copies: FxHashMap::default(),
        }
    }

    /// The number that the next entry gets.
    pub fn next_number(&self) -> usize {
        self.id_ends.len()
    }

    pub fn id(&self, number: usize) -> Result<String, Error> {
        let start = number.checked_sub(1).map_or(0, |before| self.id_ends[before]);
        let bytes = self.ids.get(Extent { start, len: (self.id_ends[number] - start) as usize })?;
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }

    /// The first page with this digest, unless that is the one to be added next.
    pub fn earlier_copy(&mut self, digest: u128) -> Result<Option<String>, Error> {
        let next = self.next_number() as u32;
        let first = *self.first_copies.entry([0, 32, 64].map(|shift| (digest >> shift) as u32)).or_insert(next);
        (first != next).then(|| self.id(first as usize)).transpose()
    }

    pub fn add(&mut self, entry: Entry) -> Result<(), Error> {
        let Extent { start, len } = self.ids.add(entry.page.as_bytes())?;
        self.id_ends.push(start + len as u64);
        let status = entry.skipped.is_some().then_some("skipped");
        let reason = entry.skipped.or(entry.is_cut.then(|| "the crawler kept only its beginning".to_owned()));
        let (title, text) = entry.text.unzip();
        let mut row: Row = vec![
            entry.page.into(),
            entry.url.into(),
            entry.template.into(),
            status.into(),
            reason.into(),
            entry.duplicate_of.into(),
        ];
        row.extend([title, text].map(|part| Value::from(part.filter(|part| !part.is_empty()))));
        row.truncate(self.draft.columns.len());
        self.draft.add(&Rows::pack(&[row]))
    }

    pub fn set_template(&mut self, page: usize, template: usize) {
        self.late.insert(page, template);
    }

    /// `visit` is given the id, address and template of each page that gave rows, after its number.
    pub fn finish(
        &mut self,
        database: &Database,
        wrappers: &Wrappers,
        options: &Options,
        mut visit: impl FnMut(usize, &str, Option<&str>, usize),
    ) -> Result<Table, Error> {
        self.first_copies = FxHashMap::default();
        let mut pages = database.new_table(PAGES, self.draft.columns.clone());
        pages.key_columns = 1;
        for (number, row) in self.draft.rows().enumerate() {
            let mut row = row?;
            let [page, url, template, status, reason, duplicate_of, ..] = &mut row[..] else { continue };
            let found = template.as_u64().map(|found| found as usize).or(self.late.get(&number).copied());
            *template = found.map(|found| wrappers.templates[found].name.as_str()).into();
            match found {
                _ if !status.is_null() => {}
                _ if options.drop_duplicates && !duplicate_of.is_null() => {
                    (*status, *reason) = ("duplicate".into(), "left out by --drop-duplicates".into());
                }
                None => (*status, *reason) = ("unmatched".into(), "no template of the wrappers fits it".into()),
                Some(found) => {
                    *status = "ok".into();
                    visit(number, page.as_str().unwrap_or_default(), url.as_str(), found);
                }
            }
            pages.add(&Rows::pack(&[row]))?;
        }
        Ok(pages)
    }
}
