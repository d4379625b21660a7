//! Fetches one address and works out all that follows from it. Many threads do this at once.

use url::Url;

use super::fetch::{Client, Response};
use super::links::{Outline, says_nofollow};
use super::promise::{Judge, Promise};
use super::robots::{self, Rules};
use super::scope::{Scope, is_web};
use super::task::{Kind, Link, Outcome, Visit};
use super::traps::Fingerprint;
use super::{CrawlOptions, record, sitemap};
use crate::page::content::Content;
use crate::page::decode_with_encoding;
use crate::page::dom::{self, Limits};
use crate::source::Raw;
use crate::source::address::{canonical, cleaned};
use crate::text::article::title_and_text;
use crate::text::topic::Topic;
use crate::wrapper::RepeatedLines;

const MAX_REDIRECTS: i64 = 10;
/// The protocol allows one level of index, and some sites have more.
const MAX_SITEMAP_DEPTH: i64 = 4;
/// Error pages and the bodies of redirects are cut here.
const MAX_NOTICE_BYTES: u64 = 1 << 20;

pub(super) struct Visitor<'a> {
    pub client: Client,
    pub scope: &'a Scope,
    pub topic: Option<Topic>,
    pub options: &'a CrawlOptions,
}

impl Visitor<'_> {
    pub fn visit(&self, link: &Link) -> Visit {
        if link.kind == Kind::Robots { self.robots(link) } else { self.document(link) }.unwrap_or_else(Visit::from)
    }

    fn robots(&self, link: &Link) -> Result<Visit, Outcome> {
        let text = robots::fetch(&self.client, &link.url, self.options.delay)?;
        let mut sitemaps = Rules::new(&text).sitemaps().to_vec();
        let mut visit = Visit::from(Outcome::Rules(text));
        if sitemaps.is_empty() {
            sitemaps.push("/sitemap.xml".to_owned());
        }
        if self.scope.is_on_a_seeds_site(&link.url) {
            for url in sitemaps.iter().filter_map(|address| link.url.join(address).ok()).filter(is_web) {
                self.offer(Link { depth: 1, ..Link::first(cleaned(&url), Kind::Sitemap) }, &mut visit);
            }
        }
        Ok(visit)
    }

    fn document(&self, link: &Link) -> Result<Visit, Outcome> {
        let mut response = self.client.get(&link.url)?;
        if !response.head.status.is_success() {
            return Ok(self.notice(link, response));
        }
        let media = response.header("content-type").to_ascii_lowercase();
        let may_be_html = media.is_empty() || media.contains("html");
        if link.kind == Kind::Sitemap || (link.depth == 0 && !may_be_html) {
            return Ok(self.sitemap(link, &response.read(sitemap::MAX_BYTES)?));
        } else if !may_be_html {
            return Err(Outcome::Skipped("not HTML".to_owned()));
        }
        let limit = self.options.max_page_bytes;
        let body = response.read(limit)?;
        if body.len() as u64 > limit {
            return Err(Outcome::Skipped(format!("larger than {limit} bytes; raise --max-page-bytes")));
        }
        let record = Some(record::response(&link.url, &response.head, &body));
        Ok(Visit { record, ..self.page(link, &response, &body) })
    }

    /// A redirect or an error.
    fn notice(&self, link: &Link, mut response: Response) -> Visit {
        let status = response.status();
        // Most sites have no sitemap where one is looked for.
        let is_guess = link.kind == Kind::Sitemap && link.url.path() == "/sitemap.xml";
        let mut visit = match response.redirect(&link.url) {
            Some(url) => self.redirect(link, Link { url, redirects: link.redirects + 1, ..link.clone() }),
            None if is_guess && status < 429 => Outcome::Followed.into(),
            None => response.retry().unwrap_or_else(|| Outcome::Failed(format!("answered {status}"))).into(),
        };
        let body = response.read(MAX_NOTICE_BYTES).unwrap_or_default();
        visit.record = (link.kind == Kind::Page).then(|| record::response(&link.url, &response.head, &body));
        visit
    }

    fn redirect(&self, link: &Link, target: Link) -> Visit {
        if link.redirects >= MAX_REDIRECTS {
            return Outcome::Failed(format!("behind more than {MAX_REDIRECTS} redirects")).into();
        } else if canonical(&target.url) == canonical(&link.url) {
            return Outcome::Respelled(target.into()).into();
        }
        let mut visit = Visit::from(Outcome::Followed);
        self.offer(target, &mut visit);
        visit
    }

    fn sitemap(&self, link: &Link, body: &[u8]) -> Visit {
        let (found, fault) = sitemap::read(body);
        let mut visit = Visit::from(match fault {
            _ if found.is_empty() && link.kind == Kind::Page => Outcome::Skipped("not HTML".to_owned()),
            Some(_) if found.is_empty() => Outcome::Skipped("not a sitemap".to_owned()),
            Some(fault) => Outcome::Failed(format!("read in part, as a damaged sitemap: {fault}")),
            None => Outcome::Followed,
        });
        let judge = self.topic.as_ref().map(|topic| Judge::new(topic, link.promise, 0.0));
        for (address, kind) in found {
            let Some(url) = link.url.join(&address).ok().filter(is_web) else { continue };
            if kind == Kind::Sitemap && link.depth >= MAX_SITEMAP_DEPTH {
                visit.refused.push((url, "in a trap: sitemaps list sitemaps without end"));
            } else {
                let promise = judge.as_ref().filter(|_| kind == Kind::Page).map(|judge| judge.promise(&url, "", ""));
                self.offer(onward(link, &url, kind, promise), &mut visit);
            }
        }
        visit
    }

    fn page(&self, link: &Link, response: &Response, body: &[u8]) -> Visit {
        let raw = Raw { bytes: body.into(), forced: None, declared: response.encoding() };
        let (html, encoding) = decode_with_encoding(&raw);
        let Ok(dom) = dom::parse(&html, Limits::default()) else { return Outcome::Page(None).into() };
        let outline = Outline::new(&dom, &link.url, encoding);
        let mut visit = Visit::from(Outcome::Page(Some(Fingerprint::new(&link.url, &outline.text, &outline.images))));
        let is_nofollow = outline.is_nofollow || response.headers("x-robots-tag").any(|line| says_nofollow(&line));
        let judge = self.topic.as_ref().map(|topic| {
            let (title, text) =
                title_and_text(&Content::new(&dom, None, crate::page::Model::AsParsed), &RepeatedLines::default());
            Judge::new(topic, link.promise, topic.relevance(&title, &text))
        });
        visit.is_relevant = judge.as_ref().map(|judge| judge.is_relevant);
        for (place, anchor) in outline.anchors.iter().enumerate() {
            if is_nofollow || anchor.is_nofollow {
                visit.refused.push((cleaned(&anchor.url), "marked nofollow"));
                continue;
            }
            let promise = judge.as_ref().map(|judge| {
                let (words, context) = outline.words_at(place);
                judge.promise(&anchor.url, words, context)
            });
            self.offer(onward(link, &anchor.url, Kind::Page, promise), &mut visit);
        }
        visit
    }

    fn offer(&self, link: Link, visit: &mut Visit) {
        match self.scope.refusal(&link.url, link.kind, link.depth == 0) {
            Some(reason) => visit.refused.push((link.url, reason)),
            None => visit.links.push(link),
        }
    }
}

fn onward(from: &Link, url: &Url, kind: Kind, promise: Option<Promise>) -> Link {
    Link { depth: from.depth + 1, promise: promise.unwrap_or(Promise::UNJUDGED), ..Link::first(cleaned(url), kind) }
}
