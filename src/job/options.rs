//! The settings of a job. The defaults need no tuning.

use crate::ccm::{Folded, Structure, Weights};
use crate::dom::Limits;
use crate::error::Error;
use crate::sink::Format;

/// Learning and matching recurse a few frames for each level of a page.
const STACK_BYTES_PER_LEVEL: usize = 64 << 10;

/// How to read, learn and write. Start from [`Options::default`] and set what you need.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// The file format of the tables.
    pub format: Format,
    /// Also load the tables into the PostgreSQL database at this address, in place of an earlier load.
    pub postgres: Option<String>,
    /// The schema to load them into. It is created if it is missing.
    pub postgres_schema: Option<String>,
    /// Add each page's title and main text to `pages`.
    pub text: bool,
    /// Keep the template's own words, its menus and every other column that is left out as noise.
    pub all_columns: bool,
    /// Take rows only from pages that are about these words, and add each page's relevance to `pages`.
    pub topic: Option<String>,
    /// Also count as a copy a page that has nearly the main text of an earlier one, in another template.
    pub reposts: bool,
    /// Take no rows from a page that copies an earlier one.
    pub drop_duplicates: bool,
    /// Write CSV cells as they are, also those that a spreadsheet would run as formulas.
    pub raw_csv: bool,
    /// A WHATWG encoding label that overrules what the pages declare.
    pub encoding: Option<String>,
    /// How many threads to use; 0 is one for each core. The output does not depend on it.
    pub threads: usize,
    /// Draw a progress bar on standard error, if that is a terminal.
    pub progress: bool,
    /// A larger page is skipped. It counts after decompression.
    pub max_page_bytes: u64,
    /// A page whose elements nest deeper is skipped.
    pub max_depth: usize,
    /// A page with more attributes on one element is skipped.
    pub max_attributes: usize,
    /// A page is skipped if its nodes outnumber its bytes by more.
    pub max_extra_nodes: usize,
    /// A program and its arguments, which is started to run a page's script apart from this process.
    /// `["unrender", "serve-script"]` does that, as does any program that calls `serve_script`.
    /// Without one, only the data that stands in scripts as literals is found.
    pub script_command: Vec<std::ffi::OsString>,
    /// Let `apply` check each page, and repair the wrappers where the site has changed.
    pub repair: bool,
    /// Let `apply` learn templates that the wrappers lack.
    pub learn_new: bool,
    /// Let `apply` add the fields that a changed site newly shows.
    pub add_fields: bool,
    /// What pages are compared by.
    pub structure: Structure,
    /// Let the parts of a page that many pages show count less when pages are compared.
    pub zipf_weights: bool,
}

impl Default for Options {
    fn default() -> Self {
        let limits = Limits::default();
        Self {
            format: Format::default(),
            postgres: None,
            postgres_schema: None,
            text: false,
            all_columns: false,
            topic: None,
            reposts: false,
            drop_duplicates: false,
            raw_csv: false,
            encoding: None,
            threads: 0,
            progress: false,
            max_page_bytes: 32 << 20,
            max_depth: limits.depth,
            max_attributes: limits.attributes,
            max_extra_nodes: limits.extra_nodes,
            script_command: Vec::new(),
            repair: true,
            learn_new: false,
            add_fields: false,
            structure: Structure::default(),
            zipf_weights: true,
        }
    }
}

impl Options {
    pub(crate) fn weights<'a>(&self, pages: impl Iterator<Item = &'a Folded>) -> Weights {
        if self.zipf_weights { Weights::measure(pages) } else { Weights::uniform() }
    }

    pub(super) fn pool(&self) -> Result<rayon::ThreadPool, Error> {
        let stack = STACK_BYTES_PER_LEVEL * self.max_depth.clamp(1024, 32 << 10);
        let pool = rayon::ThreadPoolBuilder::new().num_threads(self.threads).stack_size(stack).build();
        pool.map_err(|error| Error::BadOption(format!("cannot start {} threads: {error}", self.threads)))
    }
}
