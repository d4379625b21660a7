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
//!
//! No folder is needed: [`extract`] returns the tables, and [`Wrappers::rows`] those of one page.
//!
//! ```
//! use unrender::{Options, Page, Pages};
//!
//! let lot = |number| {
//!     let html = format!("<h1>Lot {number}</h1><p>Price: {number}.50</p>");
//!     Page::from_text(format!("https://example.com/lot/{number}"), html)
//! };
//! let wrappers = unrender::learn(Pages::new((1..=5).map(lot)), &Options::default())?;
//! let found = wrappers.rows(lot(9), &Options::default())?;
//! assert_eq!(found.tables[0].records().next().unwrap()["price"], "9.50");
//! # Ok::<(), unrender::Error>(())
//! ```

#![warn(missing_docs)]

// The command line uses the library as any other program would.
extern crate self as unrender;

// What every layer shares.
mod error;
mod options;
mod progress;

// The layers, in the order that `tests/layers.rs` holds them to.
#[doc(hidden)]
pub mod cli;
#[cfg(feature = "crawl")]
mod crawl;
pub mod distance;
mod job;
mod learn;
mod output;
mod page;
mod repair;
mod source;
mod text;
mod value;
mod wrapper;

#[cfg(feature = "crawl")]
pub use crawl::{CrawlOptions, CrawlSummary, crawl};
pub use error::Error;
pub use job::{PageRows, extract, learn, page_trees, read_pages, run};
pub use options::{Format, Options, Structure};
pub use output::publish::{PublishOptions, PublishSummary, publish};
pub use output::summary::{Served, Summary, TableSummary, TemplateSummary};
pub use output::tables::{Table, Tables};
pub use page::ccm::PageTree;
#[cfg(all(feature = "scripts", unix))]
pub use page::script::serve_script;
pub use source::{Page, Pages};
pub use wrapper::{Column, Wrappers};
