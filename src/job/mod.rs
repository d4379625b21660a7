//! The whole job: pages in, an output folder out.

mod extract;
mod feed;
mod learn;
mod ledger;
mod links;
mod mend;
mod page;
mod specimens;
mod stream;

use std::path::Path;

use rayon::prelude::*;

use crate::error::{Error, Skip};
use crate::options::Options;
use crate::output::sink::Sink;
use crate::output::summary::{Summary, TableSummary, TemplateSummary};
use crate::page::ccm::{PageTree, Weights, fold};
use crate::page::decode;
use crate::progress;
use crate::source::{PageFile, Pages};
use crate::wrapper::Wrappers;
use feed::Feed;
use page::Reader;
use stream::{Job, Learning};

/// Learning and matching recurse a few frames for each level of a page.
const STACK_BYTES_PER_LEVEL: usize = 64 << 10;

/// Finds the templates of `pages`, and writes their data as tables into `output`.
///
/// # Errors
/// If an input is missing, if there is no page at all, or if `output` cannot be written or holds
/// other files. A bad page is no error: it is listed in the `pages` table.
pub fn run<'a>(pages: impl Into<Pages<'a>>, output: impl AsRef<Path>, options: &Options) -> Result<Summary, Error> {
    Ok(execute(Wrappers::default(), Learning::On, pages.into(), Some(output.as_ref()), options)?.1)
}

/// Learns the wrappers that [`run`] would, and writes nothing.
///
/// # Errors
/// If an input is missing, or if there is no page at all.
pub fn learn<'a>(pages: impl Into<Pages<'a>>, options: &Options) -> Result<Wrappers, Error> {
    Ok(execute(Wrappers::default(), Learning::On, pages.into(), None, options)?.0)
}

impl Wrappers {
    /// Writes the data of `pages` into `output`, in the tables that these wrappers name.
    ///
    /// # Errors
    /// As for [`run`].
    pub fn apply<'a>(
        &self,
        pages: impl Into<Pages<'a>>,
        output: impl AsRef<Path>,
        options: &Options,
    ) -> Result<Summary, Error> {
        Ok(execute(self.clone(), Learning::Off, pages.into(), Some(output.as_ref()), options)?.1)
    }
}

fn execute(
    wrappers: Wrappers,
    learning: Learning,
    mut pages: Pages<'_>,
    output: Option<&Path>,
    options: &Options,
) -> Result<(Wrappers, Summary), Error> {
    let (reader, pool) = (Reader::new(options)?, pool(options)?);
    pages.can_be_read_twice()?;
    let sink = output.map(|output| Sink::new(output, options)).transpose()?;
    let scratch = &sink.as_ref().map_or_else(std::env::temp_dir, |sink| sink.scratch().to_owned());
    let feed = Feed { pool: &pool, reading: reader.reading, output, scratch, shows_progress: options.progress };
    let mut job = Job::new(wrappers, learning, reader, scratch, options);
    feed.run(&mut pages, &mut job)?;
    let inputs = pages.describe();
    pool.install(|| job.finish(inputs, sink))
}

/// The weighted tree of each of `pages`. The weights depend on all of them together.
///
/// Each file that is no readable page comes back as its name and the reason.
///
/// # Errors
/// If an input is missing.
pub fn page_trees<'a>(pages: impl Into<Pages<'a>>, options: &Options) -> Result<Vec<Result<PageTree, String>>, Error> {
    let (reader, pool, mut files) = (Reader::new(options)?, pool(options)?, Vec::new());
    pages.into().read(reader.reading, None, &pool, |file| {
        files.push(file);
        Ok(())
    })?;
    pool.install(|| {
        let folded: Vec<_> = files.par_iter().map(|file| Ok(fold(&reader.dom(file)?.0, options.structure))).collect();
        let weights = Weights::new(options, folded.iter().flatten());
        let tree = |(file, folded): (PageFile, Result<_, Skip>)| match folded {
            Ok(folded) => Ok(PageTree::new(file.id, folded, &weights)),
            Err(reason) => Err(format!("{}: {reason}", file.id)),
        };
        Ok(files.into_iter().zip(folded).map(tree).collect())
    })
}

/// Gives `visit` each file of `pages` in order: its id, the address that its container gives, and its
/// text or the reason why it is no page.
///
/// # Errors
/// If an input is missing, or as [`Error::Stopped`] if `visit` fails.
pub fn read_pages<'a, E: Into<Box<dyn std::error::Error + Send + Sync>>>(
    pages: impl Into<Pages<'a>>,
    options: &Options,
    mut visit: impl FnMut(&str, Option<&str>, Result<&str, &str>) -> Result<(), E>,
) -> Result<(), Error> {
    let reading = Reader::new(options)?.reading;
    pages.into().read(reading, None, &pool(options)?, |file| {
        let html = file.read(reading).map(|raw| decode(&raw)).map_err(|reason| reason.to_string());
        visit(&file.id, file.url.as_deref(), html.as_deref().map_err(String::as_str))
            .map_err(|error| Error::Stopped(error.into()))
    })
}

fn pool(options: &Options) -> Result<rayon::ThreadPool, Error> {
    let stack = STACK_BYTES_PER_LEVEL * options.max_depth.clamp(1024, 32 << 10);
    let pool = rayon::ThreadPoolBuilder::new().num_threads(options.threads).stack_size(stack).build();
    pool.map_err(|error| Error::BadOption(format!("cannot start {} threads: {error}", options.threads)))
}
