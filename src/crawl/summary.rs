//! What a crawl has done so far.

use std::fmt;

/// The state of the whole crawl, earlier runs and other workers included.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct CrawlSummary {
    /// The HTML pages in the archives.
    pub pages: u64,
    /// Those of them that this call fetched.
    pub new_pages: u64,
    /// The addresses that wait, for a greater page limit or for a host that cannot be crawled now.
    pub queued: u64,
    /// The addresses that gave an error or no answer.
    pub failed: u64,
    /// Why some addresses gave no page, a line for each reason.
    pub(super) reasons: String,
}

pub(super) fn reason_line(reason: &str, count: i64, example: &str) -> String {
    let more = if count > 1 { ", ..." } else { "" };
    format!("\n  {count} {reason} ({}{more})", &example[..example.floor_char_boundary(120)])
}

impl fmt::Display for CrawlSummary {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} page{} crawled", self.pages, if self.pages == 1 { "" } else { "s" })?;
        if self.new_pages < self.pages {
            write!(out, ", {} of them by this run", self.new_pages)?;
        }
        if !self.reasons.is_empty() {
            write!(out, "\naddresses that gave no page:{}", self.reasons)?;
        }
        if self.queued > 0 {
            write!(out, "\n{} still in the queue", self.queued)?;
        }
        Ok(())
    }
}
