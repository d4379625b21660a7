//! The library's entry points: the order of the layers, and the bounds on their memory.

mod doubts;
mod extract;
mod feed;
mod ledger;
mod links;
mod mend;
mod one_offs;
mod ordered;
mod repairs;
pub(crate) mod request;
mod shelf;
mod single;
mod specimens;
mod stream;

use std::path::Path;

use rayon::prelude::*;

use crate::error::{Error, Skip};
use crate::learn::Inquiry;
use crate::options::Options;
use crate::output::sink::Sink;
use crate::output::summary::Summary;
use crate::output::tables::Tables;
use crate::page::ccm::{PageTree, Weights};
use crate::page::{Model, PageReader, decode};
use crate::source::store::{MEMORY_BYTES, Scratch};
use crate::source::{PageFile, Pages, Reading};
use crate::wrapper::Wrappers;
use feed::Feed;
use shelf::Shelf;
pub use single::PageRows;
use stream::Job;

/// Without an output folder, this much of a caller's own pages waits in memory before any goes to a temporary file.
const HELD_BYTES: usize = 256 << 20;
/// Learning and matching recurse a few frames for each level of a page.
const STACK_BYTES_PER_LEVEL: usize = 64 << 10;

/// What becomes of a job's tables.
#[derive(Clone, Copy, PartialEq)]
enum Goal<'a> {
    Folder(&'a Path),
    Memory,
    WrappersOnly,
}

/// Finds the templates of `pages`, and writes their data as tables into `output`.
///
/// # Errors
/// If the request is wrong, if an input or an example is missing, if there is no page at all, or if `output` cannot be written or holds
/// other files. A bad page is no error: it is listed in the `pages` table.
pub fn run<'a>(pages: impl Into<Pages<'a>>, output: impl AsRef<Path>, options: &Options) -> Result<Summary, Error> {
    Ok(execute(None, pages.into(), Goal::Folder(output.as_ref()), options)?.summary)
}

/// The tables that [`run`] would write, in memory.
///
/// # Errors
/// If an input is missing, or if there is no page at all.
pub fn extract<'a>(pages: impl Into<Pages<'a>>, options: &Options) -> Result<Tables, Error> {
    execute(None, pages.into(), Goal::Memory, options)
}

/// Learns the wrappers that [`run`] would, and writes nothing.
///
/// # Errors
/// If an input is missing, or if there is no page at all.
pub fn learn<'a>(pages: impl Into<Pages<'a>>, options: &Options) -> Result<Wrappers, Error> {
    Ok(execute(None, pages.into(), Goal::WrappersOnly, options)?.wrappers)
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
        Ok(execute(Some(self), pages.into(), Goal::Folder(output.as_ref()), options)?.summary)
    }

    /// The tables that [`Wrappers::apply`] would write, in memory.
    ///
    /// # Errors
    /// As for [`extract`].
    pub fn extract<'a>(&self, pages: impl Into<Pages<'a>>, options: &Options) -> Result<Tables, Error> {
        execute(Some(self), pages.into(), Goal::Memory, options)
    }
}

fn execute(wrappers: Option<&Wrappers>, pages: Pages<'_>, goal: Goal<'_>, options: &Options) -> Result<Tables, Error> {
    let model = wrappers.map(|wrappers| wrappers.page_model).unwrap_or_default();
    execute_with(&Shelf::new(PageReader::new(options, model)?), wrappers, pages, goal, options)
}

fn execute_with(
    shelf: &Shelf<'_>,
    wrappers: Option<&Wrappers>,
    mut pages: Pages<'_>,
    goal: Goal<'_>,
    options: &Options,
) -> Result<Tables, Error> {
    let (reading, pool) = (Reading::new(options)?, pool(options)?);
    let inquiry = match (request::of(options)?, wrappers) {
        (asked, None) => asked,
        (asked, Some(wrappers)) if asked.wishes.is_empty() => Inquiry::new(wrappers.request.clone(), Vec::new()),
        _ => {
            return Err(Error::BadOption(
                "a request is made when wrappers are learnt, and is saved in them".to_owned(),
            ));
        }
    };
    pages.can_be_read_twice()?;
    let output = if let Goal::Folder(folder) = goal { Some(folder) } else { None };
    let sink = output.map(|output| Sink::new(output, options)).transpose()?;
    let scratch = &Scratch {
        folder: sink.as_ref().map_or_else(std::env::temp_dir, |sink| sink.scratch().to_owned()),
        memory_bytes: if sink.is_none() && pages.are_callers() { HELD_BYTES } else { MEMORY_BYTES },
    };
    let for_tables = if goal == Goal::Memory { Scratch::NONE } else { scratch.clone() };
    let found = Tables::new(wrappers.cloned().unwrap_or_default(), &for_tables);
    let mut job = Job::new(found, inquiry, wrappers.is_none(), shelf, scratch, options)?;
    // A caller gets all templates, and a repair looks at all.
    job.may_park = sink.is_some() && wrappers.is_none();
    Feed { pool: &pool, reading, output, scratch, shows_progress: options.progress }.run(&mut pages, &mut job)?;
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
    let (reader, pool, mut files) = (PageReader::new(options, Model::default())?, pool(options)?, Vec::new());
    pages.into().read(reader.reading, None, &pool, |file| {
        files.push(file);
        Ok(())
    })?;
    pool.install(|| {
        let folded: Vec<_> = files.par_iter().map(|file| Ok(reader.read(file)?.folded(options.structure))).collect();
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
    let reading = Reading::new(options)?;
    pages.into().read(reading, None, &pool(options)?, |file| {
        let html = file.read(reading).map(|raw| decode(&raw)).map_err(|reason| reason.to_string());
        visit(&file.id, file.url.as_deref(), html.as_deref().map_err(String::as_str))
            .map_err(|error| Error::Stopped(error.into()))
    })
}

fn stack_bytes(options: &Options) -> usize {
    STACK_BYTES_PER_LEVEL * options.max_depth.clamp(1024, 32 << 10)
}

fn pool(options: &Options) -> Result<rayon::ThreadPool, Error> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(options.threads).stack_size(stack_bytes(options)).build();
    pool.map_err(|error| Error::BadOption(format!("cannot start {} threads: {error}", options.threads)))
}

#[cfg(test)]
mod tests;
