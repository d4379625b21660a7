//! How likely a link is to lead to the topic, before it is fetched.

use percent_encoding::percent_decode_str;
use url::{Position, Url};

use crate::text::topic::{RELEVANT, Topic};

/// What the linking page, the anchor, the address and the context count for, until the crawl has seen better.
const SHARES: [f32; 4] = [0.35, 0.35, 0.2, 0.1];
/// A page off the topic hands on this share of its own promise, so the crawl can cross an index or two.
const INHERITED: f32 = 0.25;
/// A title or anchor that scores this much names the topic.
const MENTIONED: f32 = 0.3;

#[derive(Clone, Copy, Debug)]
pub(super) struct Promise {
    /// From 0 to [`Promise::SCALE`].
    pub score: i64,
    /// 1 more than the bits of the clues that speak for the link. It is 0 if the link was not judged.
    pub clues: i64,
}

impl Promise {
    pub const SCALE: i64 = 1000;
    pub const UNJUDGED: Self = Self { score: Self::SCALE, clues: 0 };

    /// Each set of clues, with the share of its links that is expected to be on the topic.
    pub fn expectations() -> impl Iterator<Item = (i64, i64)> {
        (0..1 << SHARES.len()).map(|bits: i64| {
            let shares = SHARES.iter().enumerate().filter(|(bit, _)| bits >> bit & 1 == 1).map(|(_, share)| share);
            (bits + 1, (shares.sum::<f32>() * Self::SCALE as f32) as i64)
        })
    }
}

/// Scores the links of one page.
pub(super) struct Judge<'a> {
    topic: &'a Topic,
    page: f32,
    pub is_relevant: bool,
}

impl<'a> Judge<'a> {
    pub fn new(topic: &'a Topic, own: Promise, relevance: f32) -> Self {
        let page = relevance.max(INHERITED * own.score as f32 / Promise::SCALE as f32);
        Self { topic, page, is_relevant: relevance >= RELEVANT }
    }

    pub fn promise(&self, url: &Url, anchor: &str, context: &str) -> Promise {
        let address = percent_decode_str(&url[Position::BeforePath..]).decode_utf8_lossy();
        let mentions = [anchor, &address, context].map(|text| self.topic.mention(text));
        let score: f32 = [self.page].iter().chain(&mentions).zip(SHARES).map(|(clue, share)| clue * share).sum();
        let speaking = [self.is_relevant].into_iter().chain(mentions.map(|mention| mention >= MENTIONED));
        let bits: i64 = speaking.enumerate().map(|(bit, speaks)| i64::from(speaks) << bit).sum();
        Promise { score: (score * Promise::SCALE as f32) as i64, clues: bits + 1 }
    }
}
