//! Tells when a site makes up addresses without end.
//!
//! A trap can vary numbers and tokens for ever, but not words. So a page is *stale* if an earlier page of its site
//! had the same set of words, and a path of links may pass only so many stale pages in a row. One page with new
//! words clears the count, so a long archive or a deep list is never cut short.

use std::sync::LazyLock;

use regex::Regex;
use url::{Position, Url};
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

pub(super) const OVERGROWN: &str = "in a trap: the address is overlong or repeats itself";
pub(super) const ENDLESS: &str = "in a trap: the pages before it had nothing new";
pub(super) const COPIED: &str = "linked only from copies of a page";

const MAX_ADDRESS_BYTES: usize = 2000;
const MAX_PARTS: usize = 24;
const MAX_EQUAL_PARTS: usize = 3;
/// The stale pages that a path may pass, and what a step to a date counts as.
const MAX_STALENESS: i64 = 240;
const DATE_STEP: i64 = 20;
/// The steps in a row from a stale page to a longer address.
const MAX_DESCENTS: i64 = 4;
/// Ends a trap that branches too widely for the count along a path.
const MAX_PAGES_ALIKE: i64 = 25_000;

static DATE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i-u)\b(19|20|21)\d\d[-/.]\d\d?\b|[?&](year|month|week|day|date)=").expect("the pattern is valid")
});

static UUID: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new("[[:xdigit:]]{8}(-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}").expect("the pattern is valid")
});

/// What the path to a link has met since the last page with new words.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Trail {
    pub staleness: i64,
    pub descents: i64,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Fingerprint {
    /// Of the site and the page's set of words.
    pub words: i64,
    /// Of the path, text and images, without what looks like a session id.
    pub content: i64,
}

fn parts(url: &Url) -> Vec<&str> {
    url[Position::BeforePath..].split(['/', '?', '&']).filter(|part| !part.is_empty()).collect()
}

pub(super) fn is_overgrown(url: &Url) -> bool {
    let mut parts = parts(url);
    parts.sort_unstable();
    url.as_str().len() > MAX_ADDRESS_BYTES
        || parts.len() > MAX_PARTS
        || parts.chunk_by(|a, b| a == b).any(|equal| equal.len() > MAX_EQUAL_PARTS && equal[0].len() > 1)
}

fn runs(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|run| !run.is_empty())
}

fn has_digit(run: &str) -> bool {
    run.bytes().any(|byte| byte.is_ascii_digit())
}

fn is_token(run: &str) -> bool {
    run.len() >= 8 && run.is_ascii() && has_digit(run) && run.contains(char::is_alphabetic)
}

impl Fingerprint {
    pub fn new(url: &Url, text: &str, images: &str) -> Self {
        let (path, text) = (UUID.replace_all(&url[..Position::AfterPath], ""), &*UUID.replace_all(text, ""));
        // Text without spaces is one long run, whose digits must not hide its words.
        let pieces = runs(text).filter(|run| !(run.is_ascii() && has_digit(run)));
        let pieces = pieces.flat_map(|run| run.split(char::is_numeric)).filter(|piece| !piece.is_empty());
        let mut words: Vec<u64> = pieces.map(|word| xxh3_64(word.as_bytes())).collect();
        words.sort_unstable();
        words.dedup();
        let words = words.into_iter().fold(xxh3_64(url[..Position::BeforePath].as_bytes()), u64::wrapping_add);

        let mut content = Xxh3::new();
        for run in runs(&path).chain(runs(text)).filter(|run| !is_token(run)) {
            content.update(run.as_bytes());
        }
        content.update(images.as_bytes());
        Self { words: words as i64, content: content.digest() as i64 }
    }
}

/// Whether `link` leads out of the series that `page` is in, as an item does from a numbered list.
pub(super) fn leaves_series(page: &Url, link: &Url) -> bool {
    let shape = |url| runs(url).filter(|run| !has_digit(run));
    !shape(page.as_str()).eq(shape(link.as_str())) && !DATE.is_match(&link[Position::BeforePath..])
}

/// Whether `link` hands on what may be the session of `page`: a token in its path, or a parameter with digits.
pub(super) fn may_carry_session(page: &Url, link: &Url) -> bool {
    let is_handed_on = |name| link.query_pairs().any(|(other, _)| other == name);
    runs(link.path()).any(is_token) || page.query_pairs().any(|(name, value)| has_digit(&value) && is_handed_on(name))
}

impl Trail {
    /// The trail of a link on a stale page, or none if it is a step too far.
    ///
    /// `pages_alike` had the page's words. A fruitful page has a new link that [leaves its series](leaves_series).
    pub fn step(self, page: &Url, link: &Url, pages_alike: i64, is_fruitful: bool) -> Option<Self> {
        let cost = if DATE.is_match(&link[Position::BeforePath..]) { DATE_STEP } else { i64::from(!is_fruitful) };
        let descents = if parts(link).len() > parts(page).len() { self.descents + 1 } else { 0 };
        let next = Self { staleness: self.staleness + cost, descents };
        (next.staleness <= MAX_STALENESS && descents <= MAX_DESCENTS && pages_alike <= MAX_PAGES_ALIKE).then_some(next)
    }
}
