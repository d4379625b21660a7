//! Why a job failed, and why one page was left out of a job that went on.

use std::io;
use std::path::{Path, PathBuf};

/// A failure of the whole job. A bad page among many is never one: it is listed in `pages` and skipped.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file or folder could not be read or written.
    #[error("{}: {source}", path.display())]
    #[non_exhaustive]
    Io {
        /// The file or folder.
        path: PathBuf,
        /// What the system said.
        source: io::Error,
    },
    /// The inputs hold no readable HTML page.
    #[error("no HTML pages in {inputs}{detail}")]
    #[non_exhaustive]
    NoPages {
        /// The inputs, as they were given.
        inputs: String,
        /// What was there instead.
        detail: String,
    },
    /// The output folder holds something that no earlier run wrote.
    #[error("{} holds {}, which unrender did not write; choose a new or empty folder", folder.display(), file.display())]
    #[non_exhaustive]
    ForeignFile {
        /// The output folder.
        folder: PathBuf,
        /// One of the files that would be lost.
        file: PathBuf,
    },
    /// A wrapper file is malformed, or newer than this release.
    #[error("{}: {problem}", path.display())]
    #[non_exhaustive]
    BadWrappers {
        /// The wrapper file.
        path: PathBuf,
        /// The place and the cause.
        problem: String,
    },
    /// The one page that was asked for cannot be read.
    #[error("{page}: {problem}")]
    #[non_exhaustive]
    BadPage {
        /// Its id or address.
        page: String,
        /// The cause.
        problem: String,
    },
    /// A crawl could not start or go on, or it fetched nothing.
    #[error("{place}: {problem}")]
    #[non_exhaustive]
    Crawl {
        /// The archive, the database or the first seed.
        place: String,
        /// The cause.
        problem: String,
    },
    /// No value of an example row stands on any page.
    #[error("example {number} is on none of the pages{detail}")]
    #[non_exhaustive]
    ExampleNotFound {
        /// Its place among the examples, from 1.
        number: usize,
        /// Each of its values, with the nearest text.
        detail: String,
    },
    /// An option has a value that cannot be used.
    #[error("{0}")]
    BadOption(String),
    /// PostgreSQL could not be reached, or refused the load. Nothing was written, there or to the folder.
    #[error("PostgreSQL: {0}")]
    Postgres(String),
    /// The caller's own source of pages failed, or its check did.
    #[error("{0}")]
    Stopped(Box<dyn std::error::Error + Send + Sync>),
}

impl Error {
    pub(crate) fn io<E: Into<io::Error>>(path: &Path) -> impl FnOnce(E) -> Self {
        move |source| Self::Io { path: path.to_owned(), source: source.into() }
    }
}

/// Why a file gives no rows. The text goes to `pages.reason`.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Skip {
    #[error("unreadable: {0}")]
    Unreadable(String),
    #[error("empty file")]
    Empty,
    #[error("not HTML")]
    NotHtml,
    #[error("redirect (HTTP {0})")]
    Redirect(u16),
    #[error("error page (HTTP {0})")]
    ErrorPage(u16),
    #[error("revisit record, which has no body")]
    Revisit,
    #[error("part of a saved page")]
    PartOfPage,
    #[error("analytics or configuration; --all-columns reads it")]
    Machinery,
    #[error("the crawler's own file")]
    CrawlerFile,
    #[error("archive is {0}")]
    BrokenArchive(String),
    #[error("archive is packed with {0}; unpack it, or pipe it in")]
    UnreadArchive(&'static str),
    #[error("archive is nested more than {0} deep; unpack it")]
    NestedTooDeep(usize),
    #[error("a fault in unrender; please report it with this page")]
    Fault,
    #[error("larger than {0} bytes; raise --max-page-bytes")]
    TooLarge(u64),
    #[error("elements nest deeper than {0}; raise --max-depth")]
    TooDeep(usize),
    #[error("an element has more than {0} attributes; raise --max-attributes")]
    TooManyAttributes(usize),
    #[error("the markup makes more than {0} nodes; raise --max-extra-nodes")]
    TooManyNodes(usize),
    #[error("its style rules take more than {0} steps to match; raise --max-extra-nodes")]
    TooMuchStyle(usize),
    #[error("the state in its scripts is too large or too deep to decode")]
    StateTooLarge,
    #[error("its JSON has more than {0} values, or nests more than {1} deep")]
    JsonTooLarge(usize, usize),
}

impl Skip {
    pub fn unreadable(cause: impl ToString) -> Self {
        Self::Unreadable(cause.to_string())
    }
}
