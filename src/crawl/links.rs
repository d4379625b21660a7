//! The text of a page and its links, in one walk.

use std::borrow::Cow;
use std::ops::Range;

use encoding_rs::Encoding;
use url::Url;

use super::fetch::PRODUCT;
use super::scope::is_web;
use crate::page::dom::{Data, Dom, Element, NodeId};

/// How much text on each side of a link is its context.
const CONTEXT_BYTES: usize = 80;

pub(super) struct Anchor {
    pub url: Url,
    pub is_nofollow: bool,
    text: Range<usize>,
    /// The innermost block around it.
    block: usize,
}

#[derive(Default)]
pub(super) struct Outline {
    /// All that the page shows.
    pub text: String,
    /// The addresses of its images, as written.
    pub images: String,
    pub anchors: Vec<Anchor>,
    pub is_nofollow: bool,
    blocks: Vec<Range<usize>>,
}

/// Whether a robots meta tag, or one line of the header, forbids this crawler to follow links.
pub(super) fn says_nofollow(directives: &str) -> bool {
    const WITH_VALUES: [&str; 4] = ["max-snippet", "max-image-preview", "max-video-preview", "unavailable_after"];
    let mut is_for_us = true;
    directives.to_ascii_lowercase().split(',').any(|mut directive| {
        // A crawler's name holds for all that follows it. A date has colons too.
        while let Some((name, rest)) = directive.split_once(':').map(|(name, rest)| (name.trim(), rest)) {
            let (words, last) = name.rsplit_once(' ').unwrap_or(("", name));
            if WITH_VALUES.contains(&last) || name.starts_with(|c: char| c.is_ascii_digit()) {
                directive = words;
            } else {
                (is_for_us, directive) = ([PRODUCT, "robots", "*"].contains(&name), rest);
            }
        }
        is_for_us && directive.split([' ', ';']).any(|word| word == "nofollow" || word == "none")
    })
}

/// As a browser resolves it: the query is in the page's encoding.
fn resolve(base: &Url, target: &str, encoding: &'static Encoding) -> Option<Url> {
    let encode: &dyn Fn(&str) -> Cow<'_, [u8]> = &|query| encode_query(query, encoding).into();
    Url::options().base_url(Some(base)).encoding_override(Some(encode)).parse(target).ok()
}

fn encode_query(query: &str, encoding: &'static Encoding) -> Vec<u8> {
    let is_known = |c: char| !encoding.encode(c.encode_utf8(&mut [0; 4])).2;
    let spell = |c: char| if is_known(c) { c.to_string() } else { format!("%26%23{}%3B", u32::from(c)) };
    if query.is_ascii() {
        query.into()
    } else {
        encoding.encode(&query.chars().map(spell).collect::<String>()).0.into()
    }
}

fn has_rel(element: Element<'_>, wanted: &str) -> bool {
    element.attribute("rel").unwrap_or_default().split_ascii_whitespace().any(|rel| rel.eq_ignore_ascii_case(wanted))
}

fn target(element: Element<'_>) -> Option<&str> {
    match &**element.tag() {
        "a" | "area" => element.attribute("href"),
        "frame" | "iframe" => element.attribute("src"),
        "link" if has_rel(element, "next") || has_rel(element, "prev") => element.attribute("href"),
        "meta" if element.attribute("http-equiv")?.eq_ignore_ascii_case("refresh") => {
            Some(element.attribute("content")?.split_once('=')?.1.trim().trim_matches(['\'', '"']))
        }
        _ => None,
    }
}

impl Outline {
    pub fn new(dom: &Dom, url: &Url, encoding: &'static Encoding) -> Self {
        let bases = dom.elements().filter(|(_, element)| &**element.tag() == "base");
        let base = bases.filter_map(|(_, base)| base.attribute("href")).next().and_then(|href| url.join(href).ok());
        let mut outline = Self { blocks: vec![0..usize::MAX; 1], ..Self::default() };
        outline.walk(dom, dom.root(), &|target| resolve(base.as_ref().unwrap_or(url), target, encoding), 0);
        outline
    }

    fn walk(&mut self, dom: &Dom, node: NodeId, resolve: &dyn Fn(&str) -> Option<Url>, mut block: usize) {
        let element = match dom.data(node) {
            Data::Element(element) => element,
            Data::Text(text) => return self.add_text(text),
            Data::Other => return,
        };
        let (start, outer) = (self.text.len(), block);
        match &**element.tag() {
            "script" | "style" | "noscript" => return,
            "img" => {
                self.images.push_str(element.attribute("src").unwrap_or_default());
                self.add_text(element.attribute("alt").unwrap_or_default());
            }
            "meta" => {
                let name = element.attribute("name").unwrap_or_default();
                let is_for_us = name.eq_ignore_ascii_case("robots") || name.eq_ignore_ascii_case(PRODUCT);
                self.is_nofollow |= is_for_us && element.attribute("content").is_some_and(says_nofollow);
            }
            "p" | "li" | "tr" | "dd" | "div" | "nav" | "article" | "section" | "footer" | "header" => {
                block = self.blocks.len();
                self.blocks.push(start..start);
            }
            _ => {}
        }
        dom.children(node).for_each(|child| self.walk(dom, child, resolve, block));
        if block != outer {
            self.blocks[block].end = self.text.len();
        }
        if let Some(url) = target(element).and_then(resolve).filter(is_web) {
            self.add_text(element.attribute("title").unwrap_or_default());
            let is_nofollow = has_rel(element, "nofollow");
            self.anchors.push(Anchor { url, is_nofollow, text: start..self.text.len(), block });
        }
    }

    fn add_text(&mut self, text: &str) {
        let text = text.trim();
        if !text.is_empty() {
            self.text.push_str(text);
            self.text.push(' ');
        }
    }

    /// The words of the link at `place`, and those around it, up to its neighbours and the ends of its block.
    pub fn words_at(&self, place: usize) -> (&str, &str) {
        let Anchor { text, block, .. } = &self.anchors[place];
        let block = &self.blocks[*block];
        let before = place.checked_sub(1).map_or(0, |before| self.anchors[before].text.end);
        let after = self.anchors.get(place + 1).map_or(self.text.len(), |after| after.text.start);
        let start = text.start.saturating_sub(CONTEXT_BYTES).max(block.start).max(before).min(text.start);
        let end = (text.end + CONTEXT_BYTES).min(block.end).min(after).max(text.end);
        (&self.text[text.clone()], &self.text[self.text.ceil_char_boundary(start)..self.text.floor_char_boundary(end)])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_directive_for_this_crawler_forbids_links() {
        for line in ["NOFOLLOW", "noindex nofollow", "none", "unrender: noindex, nofollow", "max-snippet: 0, nofollow"]
        {
            assert!(says_nofollow(line), "{line}");
        }
        assert!(says_nofollow("unavailable_after: Sun, 01 Mar 2026 12:00:00 GMT, nofollow"));
        for line in ["max-image-preview: none", "max-image-preview:none", "otherbot: noindex, nofollow", "all"] {
            assert!(!says_nofollow(line), "{line}");
        }
    }

    #[test]
    fn a_character_that_the_encoding_lacks_is_sent_by_its_number() {
        let url = resolve(&Url::parse("http://a.example/").unwrap(), "/é?q=é茶", encoding_rs::WINDOWS_1252).unwrap();
        assert_eq!(url.as_str(), "http://a.example/%C3%A9?q=%E9%26%2333590%3B");
    }
}
