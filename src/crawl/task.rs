//! What passes between the frontier and the threads that fetch.

use url::Url;

use super::promise::Promise;
use super::traps::{Fingerprint, Trail};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Robots,
    Sitemap,
    Page,
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Robots => "robots",
            Self::Sitemap => "sitemap",
            Self::Page => "page",
        }
    }

    pub fn named(name: &str) -> Self {
        [Self::Robots, Self::Sitemap].into_iter().find(|kind| kind.name() == name).unwrap_or(Self::Page)
    }
}

/// An address to fetch, and how the crawl came to it.
#[derive(Clone, Debug)]
pub(super) struct Link {
    pub url: Url,
    pub kind: Kind,
    /// Links from a seed.
    pub depth: i64,
    pub promise: Promise,
    /// The redirects in a row that led here.
    pub redirects: i64,
    pub trail: Trail,
}

impl Link {
    pub fn first(url: Url, kind: Kind) -> Self {
        Self { url, kind, depth: 0, promise: Promise::UNJUDGED, redirects: 0, trail: Trail::default() }
    }
}

/// A link that this process holds.
#[derive(Debug)]
pub(super) struct Task {
    pub id: i64,
    pub link: Link,
    /// The tries that have failed.
    pub attempts: i64,
}

#[derive(Debug)]
pub(super) enum Outcome {
    Page(Option<Fingerprint>),
    /// The rules of a robots.txt, which are empty if there is none.
    Rules(String),
    /// A redirect to another spelling of the same address.
    Respelled(Box<Link>),
    /// A redirect or a sitemap, which has nothing but links.
    Followed,
    Skipped(String),
    Failed(String),
    /// It may work later. `pause` is how many milliseconds the whole host is to be left alone.
    Retry {
        reason: String,
        pause: Option<i64>,
    },
}

/// The result of a task.
#[derive(Debug)]
pub(super) struct Visit {
    pub outcome: Outcome,
    /// The compressed WARC record.
    pub record: Option<Vec<u8>>,
    /// Whether it is a page on the topic, if there is a topic.
    pub is_relevant: Option<bool>,
    pub links: Vec<Link>,
    /// The links that are not to be followed, and why.
    pub refused: Vec<(Url, &'static str)>,
}

impl From<Outcome> for Visit {
    fn from(outcome: Outcome) -> Self {
        Self { outcome, record: None, is_relevant: None, links: Vec::new(), refused: Vec::new() }
    }
}
