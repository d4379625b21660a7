//! Undoes a website's templates: crawled pages in, tables out.
//!
//! [`run`] finds the templates of a set of pages, learns a wrapper for each and writes their data.
//! [`learn`] and [`Wrappers::apply`] are its two halves. [`distance`] is the tree edit distance
//! that pages are grouped by, for any labelled tree.
//!
//! ```
//! # let scratch = tempfile::tempdir().unwrap();
//! # let out = scratch.path().join("out");
//! let mut options = unrender::Options::default();
//! options.format = unrender::Format::Jsonl;
//! let summary = unrender::run(&["datasets/seed-shop"], &out, &options)?;
//! assert_eq!(summary.templates[0].name, "product");
//!
//! let wrappers = unrender::Wrappers::load(out.join("wrappers.json"))?;
//! wrappers.apply(&["datasets/seed-shop/product"], &out, &options)?;
//! # Ok::<(), unrender::Error>(())
//! ```

#![warn(missing_docs)]

// The command line uses the library as any other program would.
extern crate self as unrender;

mod ccm;
#[doc(hidden)]
pub mod cli;
mod cluster;
mod content;
#[cfg(feature = "crawl")]
mod crawl;
pub mod distance;
mod dom;
mod duplicates;
mod error;
mod induce;
mod job;
mod publish;
mod repair;
mod report;
mod schema;
mod script;
mod selector;
mod sink;
mod source;
mod store;
mod text;
mod topic;
mod value;
mod words;
mod wrapper;

pub use ccm::{PageTree, Structure};
#[cfg(feature = "crawl")]
pub use crawl::{CrawlOptions, CrawlSummary, crawl};
pub use error::Error;
pub use job::{Options, Summary, TableSummary, TemplateSummary, learn, page_trees, read_pages, run};
pub use publish::{PublishOptions, PublishSummary, publish};
#[cfg(all(feature = "scripts", unix))]
pub use script::serve_script;
pub use sink::Format;
pub use source::{Page, Pages};
pub use wrapper::Wrappers;
