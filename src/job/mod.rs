//! The whole job: pages in, an output folder out.

mod extract;
mod learn;
mod ledger;
mod options;
mod page;
mod progress;
mod stream;
mod summary;

use std::path::{Path, PathBuf};

use rayon::prelude::*;

use crate::ccm::{PageTree, fold};
use crate::error::Error;
use crate::sink::{Encoder, Sink};
use crate::source::find_files;
use crate::wrapper::Wrappers;
pub use options::Options;
use page::Reader;
pub use summary::{Summary, TableSummary, TemplateSummary};
use stream::{Job, Learning};

fn owned(inputs: &[impl AsRef<Path>]) -> Vec<PathBuf> {
    inputs.iter().map(|input| input.as_ref().to_owned()).collect()
}

/// Finds the templates of the pages under `inputs`, and writes their data as tables into `output`.
///
/// # Errors
/// If an input is missing, if there is no page at all, or if `output` cannot be written or holds
/// other files. A bad page is no error: it is listed in the `pages` table.
pub fn run(inputs: &[impl AsRef<Path>], output: impl AsRef<Path>, options: &Options) -> Result<Summary, Error> {
    write(Wrappers::default(), Learning::On, &owned(inputs), output.as_ref(), options)
}

/// Learns the wrappers that [`run`] would, and writes nothing.
///
/// # Errors
/// If an input is missing, or if there is no page at all.
pub fn learn(inputs: &[impl AsRef<Path>], options: &Options) -> Result<Wrappers, Error> {
    let inputs = owned(inputs);
    let files = find_files(&inputs, None)?;
    options.in_pool(|| Ok(Job::new(Wrappers::default(), Learning::On, None, options)?.run(&inputs, files)?.0))
}

impl Wrappers {
    /// Writes the data of the pages under `inputs` into `output`, in the tables that these wrappers name.
    ///
    /// # Errors
    /// As for [`run`].
    pub fn apply(&self, inputs: &[impl AsRef<Path>], output: impl AsRef<Path>, options: &Options) -> Result<Summary, Error> {
        write(self.clone(), Learning::Off, &owned(inputs), output.as_ref(), options)
    }
}

fn write(wrappers: Wrappers, learning: Learning, inputs: &[PathBuf], output: &Path, options: &Options) -> Result<Summary, Error> {
    let files = find_files(inputs, Some(output))?;
    let sink = Sink::new(output, Encoder { format: options.format, raw_csv: options.raw_csv })?;
    options.in_pool(|| Ok(Job::new(wrappers, learning, Some(sink), options)?.run(inputs, files)?.1))
}

/// The weighted tree of each page under `inputs`. The weights depend on all of them together.
///
/// Each file that is no readable page comes back as its name and the reason.
///
/// # Errors
/// If an input is missing.
pub fn page_trees(inputs: &[impl AsRef<Path>], options: &Options) -> Result<Vec<Result<PageTree, String>>, Error> {
    let (files, reader) = (find_files(&owned(inputs), None)?, Reader::new(options)?);
    options.in_pool(|| {
        let folded: Vec<_> = files.par_iter().map(|file| Ok(fold(&reader.dom(file)?.0, options.structure))).collect();
        let weights = options.weights(folded.iter().flatten());
        let tree = |(file, folded): (crate::source::PageFile, Result<_, crate::error::Skip>)| match folded {
            Ok(folded) => Ok(PageTree::new(file.id, folded, &weights)),
            Err(reason) => Err(format!("{}: {reason}", file.id)),
        };
        Ok(files.into_iter().zip(folded).map(tree).collect())
    })
}
