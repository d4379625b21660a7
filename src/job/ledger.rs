//! The `pages` table. Its rows wait on disk, since a page's template may be learnt long after it was read.

use std::sync::Arc;

use serde_json::Value;

use crate::error::Error;
use crate::options::Options;
use crate::output::tables::{PAGES, Rows, Table, Tables};
use crate::page::Digests;
use crate::source::store::{Extent, Scratch, Store};
use crate::text::duplicates::{Level, Originals, Sketch};
use crate::text::topic::RELEVANT;
use crate::wrapper::{Column, Row};

const COLUMNS: [&str; 7] = ["page", "url", "template", "status", "reason", "duplicate_of", "duplicate_level"];
const ONE_OFF: u32 = u32::MAX;

#[derive(Default)]
pub(super) struct Entry {
    pub page: String,
    pub url: Option<String>,
    pub template: Option<usize>,
    /// Why the file could not be read as a page.
    pub skipped: Option<String>,
    /// Why only a part of it was read.
    pub gap: Option<String>,
    pub duplicate_of: Option<(String, Level)>,
    pub relevance: Option<f32>,
    pub text: Option<(String, String)>,
}

impl Entry {
    pub fn is_off_topic(&self) -> bool {
        self.relevance.is_some_and(|relevance| relevance < RELEVANT)
    }
}

pub(super) struct Ledger {
    /// Rows of `pages` with the template as a number, and no status yet unless they are skipped.
    draft: Table,
    /// The pages whose templates were found later, by their numbers, each with its template or [`ONE_OFF`].
    late: Vec<(u32, u32)>,
    /// All that is in memory for each page is where its id ends in `ids`, and its digest.
    ids: Arc<Store>,
    id_ends: Vec<u64>,
    originals: Originals,
    has_relevance: bool,
}

impl Ledger {
    pub fn new(tables: &Tables, scratch: &Scratch, options: &Options) -> Self {
        let mut columns = COLUMNS.map(|name| Column::new(name, "string")).to_vec();
        columns.extend(options.topic.as_ref().map(|_| Column::new("relevance", "number")));
        columns.extend(["title", "text"].iter().filter(|_| options.text).map(|name| Column::new(name, "string")));
        Self {
            draft: tables.new_table(PAGES, columns),
            late: Vec::new(),
            ids: Store::new(scratch),
            id_ends: Vec::new(),
            originals: Originals::default(),
            has_relevance: options.topic.is_some(),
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

    /// The page that the one to be added next is a copy of.
    pub fn earlier_copy(
        &mut self,
        digests: &Digests,
        sketch: Option<&Sketch>,
    ) -> Result<Option<(String, Level)>, Error> {
        let found = self.originals.find(self.next_number() as u32, digests, sketch)?;
        found.map(|(first, level)| Ok((self.id(first as usize)?, level))).transpose()
    }

    pub fn add(&mut self, entry: Entry) -> Result<(), Error> {
        let Extent { start, len } = self.ids.add(entry.page.as_bytes())?;
        self.id_ends.push(start + len as u64);
        let status = entry.skipped.is_some().then_some("skipped").or(entry.is_off_topic().then_some("off-topic"));
        let off_topic = entry.is_off_topic().then(|| format!("its relevance to --topic is below {RELEVANT}"));
        let (duplicate_of, level) = entry.duplicate_of.unzip();
        let reason = entry.skipped.or(off_topic).or(entry.gap);
        let (title, text) = entry.text.unzip();
        let mut row: Row = vec![entry.page.into(), entry.url.into(), entry.template.into(), status.into()];
        row.extend([reason.into(), duplicate_of.into(), level.map(Level::name).into()]);
        if self.has_relevance {
            row.push(entry.relevance.map(|relevance| (f64::from(relevance) * 1000.0).floor() / 1000.0).into());
        }
        row.extend([title, text].map(|part| Value::from(part.filter(|part| !part.is_empty()))));
        row.truncate(self.draft.columns.len());
        self.draft.add(&Rows::pack(&[row]))
    }

    pub fn set_template(&mut self, page: usize, template: usize) {
        self.late.push((page as u32, template as u32));
    }

    pub fn set_one_off(&mut self, page: usize) {
        self.late.push((page as u32, ONE_OFF));
    }

    /// `visit` is given the id, address and template of each page that gave rows to a template, after its number.
    pub fn finish(
        &mut self,
        tables: &Tables,
        options: &Options,
        mut visit: impl FnMut(usize, &str, Option<&str>, usize),
    ) -> Result<Table, Error> {
        self.originals = Originals::default();
        self.late.sort_unstable();
        let mut late = std::mem::take(&mut self.late).into_iter().peekable();
        let mut pages = tables.new_table(PAGES, self.draft.columns.clone());
        pages.key_columns = 1;
        for (number, row) in self.draft.stored_rows().enumerate() {
            let mut row = row?;
            let [page, url, template, status, reason, duplicate_of, ..] = &mut row[..] else { continue };
            let late = late.next_if(|&(page, _)| page as usize == number).map(|(_, template)| template);
            let shared = tables.summary.one_offs.as_ref().filter(|_| late == Some(ONE_OFF));
            let found =
                template.as_u64().or(late.filter(|_| shared.is_none()).map(u64::from)).map(|found| found as usize);
            let name = found.map(|found| &tables.wrappers.templates[found].name).or(shared.map(|shared| &shared.name));
            *template = name.map(String::as_str).into();
            match found {
                _ if !status.is_null() => {}
                _ if options.drop_duplicates && !duplicate_of.is_null() => {
                    (*status, *reason) = ("duplicate".into(), "left out by --drop-duplicates".into());
                }
                None if shared.is_some() => {
                    *status = "ok".into();
                    *reason = reason.as_str().unwrap_or("it is like no other page, and has no wrapper").into();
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
