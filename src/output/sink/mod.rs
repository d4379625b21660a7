//! Writes the tables of a job. The output folder appears whole or not at all.
//!
//! Rows wait in [`Tables`] until the last page is read, since only then are all tables and
//! their keys known. Each format then writes them in one pass.

mod folder;
mod package;
#[cfg(feature = "parquet")]
mod parquet;
#[cfg(feature = "postgres")]
pub(crate) mod postgres;
#[cfg(any(feature = "postgres", feature = "sqlite"))]
mod sql;
#[cfg(feature = "sqlite")]
mod sqlite;
mod text;
mod view;
#[cfg(feature = "xlsx")]
mod xlsx;

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use crate::error::Error;
use crate::options::{Format, Options};
use crate::output::report::Report;
use crate::output::tables::{Table, Tables};
pub(crate) use folder::{PACKAGE, Staging};
pub(crate) use package::VERSION as LAYOUT_VERSION;
pub(crate) use text::would_run;
use view::{Limits, View};

/// For larger wrappers, the report asks for the file when the user saves a change.
const EMBEDDED_WRAPPER_BYTES: usize = 4 << 20;

/// Where a table is, below the output folder.
fn path(format: Format, view: &View<'_>) -> String {
    match format {
        Format::Sqlite | Format::Xlsx => format!("data.{}", format.extension()),
        _ if !view.table.is_extracted() => format!("{}.{}", view.name, format.extension()),
        _ => format!("tables/{}.{}", view.name, format.extension()),
    }
}

/// What a format could not hold as it was, for the user.
type Notes = Vec<String>;

pub(crate) struct Sink<'a> {
    folder: &'a Path,
    /// The folder that holds the output folder.
    parent: PathBuf,
    options: &'a Options,
}

impl<'a> Sink<'a> {
    /// Fails now, and not after hours of work, if the output cannot go where it should.
    pub fn new(folder: &'a Path, options: &'a Options) -> Result<Self, Error> {
        let needs = [
            ("parquet", options.format == Format::Parquet, cfg!(feature = "parquet")),
            ("sqlite", options.format == Format::Sqlite, cfg!(feature = "sqlite")),
            ("xlsx", options.format == Format::Xlsx, cfg!(feature = "xlsx")),
            ("postgres", options.postgres.is_some(), cfg!(feature = "postgres")),
        ];
        if let Some((feature, ..)) = needs.iter().find(|(_, is_needed, is_built)| *is_needed && !is_built) {
            return Err(Error::BadOption(format!("this build lacks the cargo feature \"{feature}\"")));
        }
        #[cfg(feature = "postgres")]
        options.postgres.as_deref().map(|address| postgres::connect("--postgres", address)).transpose()?;
        Ok(Self { folder, parent: Staging::new(folder)?.parent().to_owned(), options })
    }

    /// Where to keep files that are no part of the output.
    pub fn scratch(&self) -> &Path {
        &self.parent
    }

    /// Returns the notes of the job, and what a format could not hold as it was.
    pub fn write(&self, report: &Report<'_>) -> Result<Notes, Error> {
        let (tables, wrappers) = (report.tables, report.tables.wrappers());
        let (staging, mut notes) = (Staging::new(self.folder)?, tables.summary.notes.clone());
        let path = |name: &str| staging.path().join(name);
        let (views, draft) = rayon::join(
            || self.write_tables(tables, staging.path(), &mut notes),
            || write_wrappers(tables, &path(folder::WRAPPERS)).and_then(|(json, sum)| report.draft(json, sum)),
        );
        let (views, draft) = (views?, draft?);
        #[cfg(feature = "postgres")]
        let load = self.options.postgres.as_deref();
        #[cfg(feature = "postgres")]
        let load = load.map(|address| postgres::Load::new(address, self.options, tables, &mut notes)).transpose()?;
        write_text(&path(folder::REPORT), [draft.html(&notes)])?;
        write_file(&path(folder::PACKAGE), |file| package::write(&views, self.options.format, wrappers, &notes, file))?;
        #[cfg(feature = "postgres")]
        load.map(postgres::Load::commit).transpose()?;
        staging.publish()?;
        Ok(notes)
    }

    fn write_tables<'d>(&self, tables: &'d Tables, folder: &Path, notes: &mut Notes) -> Result<Vec<View<'d>>, Error> {
        let format = self.options.format;
        let limits = match format {
            #[cfg(feature = "sqlite")]
            Format::Sqlite => sqlite::LIMITS,
            #[cfg(feature = "xlsx")]
            Format::Xlsx => xlsx::LIMITS,
            _ => Limits::NONE,
        };
        let views = limits.fit(tables, notes);
        let each_file = |write: &(dyn Fn(&View<'_>, &mut BufWriter<File>) -> io::Result<()> + Sync)| {
            fs::create_dir(folder.join("tables")).map_err(Error::io(folder))?;
            views.par_iter().try_for_each(|view| write_file(&folder.join(path(format, view)), |file| write(view, file)))
        };
        let whole = folder.join(path(format, &views[0]));
        match format {
            Format::Csv => each_file(&|view, file| text::write_csv(view, self.options.raw_csv, file)),
            Format::Jsonl => each_file(&|view, file| text::write_jsonl(view, file)),
            #[cfg(feature = "parquet")]
            Format::Parquet => each_file(&|view, file| parquet::write(view, file)),
            #[cfg(feature = "sqlite")]
            Format::Sqlite => sqlite::write(&views, &whole).map_err(io::Error::other).map_err(Error::io(&whole)),
            #[cfg(feature = "xlsx")]
            Format::Xlsx => xlsx::write(&views, &whole, notes).map_err(io::Error::other).map_err(Error::io(&whole)),
            #[allow(unreachable_patterns, reason = "a build with all features reaches every format above")]
            _ => Err(Error::io(&whole)(io::ErrorKind::Unsupported)),
        }?;
        Ok(views)
    }
}

/// Returns their text, unless that is too long for the report, and its CRC-32.
fn write_wrappers(Tables { wrappers, parking, .. }: &Tables, path: &Path) -> Result<(Option<String>, u32), Error> {
    let (mut json, mut checksum) = (Some(String::new()), flate2::Crc::new());
    let keep = |piece: &String| {
        checksum.update(piece.as_bytes());
        json = json.take().map(|json| json + piece).filter(|json| json.len() <= EMBEDDED_WRAPPER_BYTES)
    };
    let mut failure = Ok(());
    let templates = (0..wrappers.templates.len()).map(|index| parking.whole(&wrappers.templates, index));
    let templates = templates.map_while(|template| template.map_err(|error| failure = Err(error)).ok());
    write_text(path, wrappers.json_pieces(templates).inspect(keep))?;
    failure.map(|()| (json, checksum.sum()))
}

fn write_file(path: &Path, write: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>) -> Result<(), Error> {
    let mut file = BufWriter::new(File::create_new(path).map_err(Error::io(path))?);
    write(&mut file).and_then(|()| file.flush()).map_err(Error::io(path))
}

fn write_text(path: &Path, pieces: impl IntoIterator<Item = String>) -> Result<(), Error> {
    write_file(path, |file| pieces.into_iter().try_for_each(|piece| file.write_all(piece.as_bytes())))
}

/// A failure of a format's own library, or of reading the rows back.
#[cfg(any(feature = "postgres", feature = "sqlite", feature = "xlsx"))]
type Failure = Box<dyn std::error::Error + Send + Sync>;
