//! The `pages` table. Its rows wait on disk, since a page's template may be learnt long after it was read.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{BufReader, BufWriter, Seek, Write};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::error::Error;
use crate::sink::{Resource, Sink};
use crate::wrapper::{Column, Wrappers};

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Entry {
    pub page: String,
    pub url: Option<String>,
    pub template: Option<usize>,
    /// Why the file could not be read as a page.
    pub skipped: Option<String>,
    pub duplicate_of: Option<String>,
    pub text: Option<(String, String)>,
}

pub(super) struct Ledger {
    folder: PathBuf,
    spool: BufWriter<File>,
    /// The templates that were found later, by the number of their page.
    late: BTreeMap<usize, usize>,
}

impl Ledger {
    pub fn new(sink: &Sink) -> Result<Self, Error> {
        let folder = sink.scratch().to_owned();
        let spool = BufWriter::new(tempfile::tempfile_in(&folder).map_err(Error::io(&folder))?);
        Ok(Self { folder, spool, late: BTreeMap::new() })
    }

    pub fn add(&mut self, entry: &Entry) -> Result<(), Error> {
        serde_json::to_writer(&mut self.spool, entry).map_err(Error::io(&self.folder))
    }

    pub fn set_template(&mut self, page: usize, template: usize) {
        self.late.insert(page, template);
    }

    pub fn write(mut self, sink: &mut Sink, wrappers: &Wrappers, options: &super::Options) -> Result<(), Error> {
        let names = ["page", "url", "template", "status", "reason", "duplicate_of", "title", "text"];
        let columns: Vec<Column> = names.iter().take(if options.text { 8 } else { 6 }).map(|name| Column::new(name, "string")).collect();
        let output = sink.open(Resource { name: "pages".to_owned(), columns: columns.clone(), source: None });
        self.spool.flush().and_then(|()| self.spool.rewind()).map_err(Error::io(&self.folder))?;
        let entries = serde_json::Deserializer::from_reader(BufReader::new(self.spool.get_ref())).into_iter::<Entry>();
        for (number, entry) in entries.enumerate() {
            let entry = entry.map_err(Error::io(&self.folder))?;
            let template = entry.template.or(self.late.get(&number).copied()).map(|template| wrappers.templates[template].name.as_str());
            let (status, reason) = match entry.skipped.as_deref() {
                Some(reason) => ("skipped", Some(reason)),
                None if options.drop_duplicates && entry.duplicate_of.is_some() => ("duplicate", Some("left out by --drop-duplicates")),
                None if template.is_none() => ("unmatched", Some("no template of the wrappers fits it")),
                None => ("ok", None),
            };
            let mut row: Vec<Value> = vec![entry.page.into(), entry.url.into(), template.into(), status.into(), reason.into(), entry.duplicate_of.into()];
            let (title, text) = entry.text.unzip();
            row.extend([title, text].map(|part| Value::from(part.filter(|part| !part.is_empty()))));
            row.truncate(columns.len());
            sink.add(output, &sink.encoder.rows(&columns, &[row]))?;
        }
        Ok(())
    }
}
