//! How likely a link is to lead to the topic, before it is fetched.

use percent_encoding::percent_decode_str;
use url::{Position, Url};

use super::task::Link;
use crate::topic::Topic;

/// The linking page weighs most: it was read, whereas an anchor only makes a claim.
const PAGE: f32 = 0.4;
const ANCHOR: f32 = 0.3;
const ADDRESS: f32 = 0.2;
const CONTEXT: f32 = 0.1;
/// A page off the topic hands on this share of its own promise, so the crawl can cross an index or two.
const INHERITED: f32 = 0.25;

/// Scores the links of one page.
pub(super) struct Judge<'a> {
    topic: &'a Topic,
    page: f32,
}

impl<'a> Judge<'a> {
    pub fn new(topic: &'a Topic, page: &Link, relevance: f32) -> Self {
        Self { topic, page: relevance.max(INHERITED * page.promise as f32 / Link::FULL_PROMISE as f32) }
    }

    pub fn promise(&self, url: &Url, anchor: &str, context: &str) -> i64 {
        let address = percent_decode_str(&url[Position::BeforePath..]).decode_utf8_lossy();
        let clues = [(ANCHOR, anchor), (ADDRESS, &address), (CONTEXT, context)];
        let score = PAGE * self.page + clues.iter().map(|(share, text)| share * self.topic.mention(text)).sum::<f32>();
        (score * Link::FULL_PROMISE as f32) as i64
    }
}
