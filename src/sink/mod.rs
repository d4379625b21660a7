//! Writes the output folder, which appears whole or not at all.

mod encode;
mod folder;
mod package;

use std::fs::{self, OpenOptions};
use std::io::Write;
use std::path::{Path, PathBuf};

use crate::error::Error;
use crate::wrapper::{Column, Wrappers};
pub(crate) use encode::Encoder;
use folder::Staging;

/// Rows wait in memory up to this size, so that thousands of tables need no open file each.
const BUFFERED_BYTES: usize = 8 << 20;

/// The file format of the tables.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// Comma-separated values in UTF-8.
    #[default]
    Csv,
    /// One JSON object a line.
    Jsonl,
}

impl Format {
    fn extension(self) -> &'static str {
        match self {
            Self::Csv => "csv",
            Self::Jsonl => "jsonl",
        }
    }
}

/// A table of the output, as the data package describes it.
pub(crate) struct Resource {
    pub name: String,
    pub columns: Vec<Column>,
    /// The template and table that it comes from, by their places in the wrappers.
    pub source: Option<(usize, usize)>,
}

struct Output {
    resource: Resource,
    /// Below the output folder.
    path: String,
    waiting: Vec<u8>,
}

pub(crate) struct Sink {
    staging: Staging,
    pub encoder: Encoder,
    outputs: Vec<Output>,
    waiting_bytes: usize,
}

impl Sink {
    pub fn new(folder: &Path, encoder: Encoder) -> Result<Self, Error> {
        let staging = Staging::new(folder)?;
        let tables = staging.path().join("tables");
        fs::create_dir(&tables).map_err(Error::io(&tables))?;
        Ok(Self { staging, encoder, outputs: Vec::new(), waiting_bytes: 0 })
    }

    /// Where to keep files that are no part of the output.
    pub fn scratch(&self) -> &Path {
        self.staging.scratch()
    }

    /// Returns the number by which rows are added.
    pub fn open(&mut self, resource: Resource) -> usize {
        let folder = if resource.source.is_some() { "tables/" } else { "" };
        let path = format!("{folder}{}.{}", resource.name, self.encoder.format.extension());
        self.outputs.push(Output { waiting: self.encoder.header(&resource.columns), resource, path });
        self.outputs.len() - 1
    }

    /// Adds rows that [`Sink::encoder`] made.
    pub fn add(&mut self, output: usize, rows: &[u8]) -> Result<(), Error> {
        self.outputs[output].waiting.extend(rows);
        self.waiting_bytes += rows.len();
        if self.waiting_bytes > BUFFERED_BYTES { self.flush(false) } else { Ok(()) }
    }

    fn flush(&mut self, also_empty: bool) -> Result<(), Error> {
        for output in self.outputs.iter_mut().filter(|output| also_empty || !output.waiting.is_empty()) {
            append(self.staging.path().join(&output.path), &std::mem::take(&mut output.waiting))?;
        }
        self.waiting_bytes = 0;
        Ok(())
    }

    pub fn finish(mut self, wrappers: &Wrappers) -> Result<(), Error> {
        self.flush(true)?;
        let package = package::describe(&self.outputs, self.encoder.format, wrappers);
        append(self.staging.path().join(folder::PACKAGE), package.as_bytes())?;
        append(self.staging.path().join(folder::WRAPPERS), wrappers.to_json().as_bytes())?;
        self.staging.publish()
    }
}

fn append(path: PathBuf, bytes: &[u8]) -> Result<(), Error> {
    OpenOptions::new().create(true).append(true).open(&path).and_then(|mut file| file.write_all(bytes)).map_err(Error::io(&path))
}
