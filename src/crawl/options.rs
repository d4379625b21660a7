//! The settings of a crawl. The defaults are polite.

use std::time::Duration;

/// What to fetch and how fast. Start from [`CrawlOptions::default`] and set what you need.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CrawlOptions {
    /// If there are any, only links that match one of these regular expressions are followed.
    pub include: Vec<String>,
    /// Links that match one of these regular expressions are not followed.
    pub exclude: Vec<String>,
    /// Also follow links that leave the seeds' sites.
    pub any_site: bool,
    /// Fetch first the links that promise most on these words. Without it, the crawl is breadth-first.
    pub topic: Option<String>,
    /// Stop once the crawl holds this many HTML pages, those of earlier runs and other workers included.
    pub max_pages: Option<u64>,
    /// The least pause between two requests to one host.
    pub delay: Duration,
    /// The most requests to one host at a time.
    pub connections: usize,
    /// The most requests at a time, to all hosts together.
    pub threads: usize,
    /// The longest that one request may take, its body included.
    pub timeout: Duration,
    /// A larger page is left out. It counts after decompression.
    pub max_page_bytes: u64,
    /// The address of a PostgreSQL database through which several processes share the crawl.
    pub frontier: Option<String>,
    /// Show progress on standard error, if that is a terminal.
    pub progress: bool,
}

impl Default for CrawlOptions {
    fn default() -> Self {
        Self {
            include: Vec::new(),
            exclude: Vec::new(),
            any_site: false,
            topic: None,
            max_pages: None,
            delay: Duration::from_secs(1),
            connections: 4,
            threads: 16,
            timeout: Duration::from_secs(30),
            max_page_bytes: crate::options::Options::default().max_page_bytes,
            frontier: None,
            progress: false,
        }
    }
}
