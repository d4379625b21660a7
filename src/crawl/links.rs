//! The text of a page and its links, in one walk.

use std::ops::Range;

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

/// Whether a robots meta tag or header forbids following links.
pub(super) fn says_nofollow(directives: &str) -> bool {
    directives.split([',', ' ']).any(|word| ["nofollow", "none"].iter().any(|no| no.eq_ignore_ascii_case(word)))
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
    pub fn new(dom: &Dom, url: &Url) -> Self {
        let bases = dom.elements().filter(|(_, element)| &**element.tag() == "base");
        let base = bases.filter_map(|(_, base)| base.attribute("href")).next().and_then(|href| url.join(href).ok());
        let mut outline = Self { blocks: vec![0..usize::MAX; 1], ..Self::default() };
        outline.walk(dom, dom.root(), base.as_ref().unwrap_or(url), 0);
        outline
    }

    fn walk(&mut self, dom: &Dom, node: NodeId, base: &Url, mut block: usize) {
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
        dom.children(node).for_each(|child| self.walk(dom, child, base, block));
        if block != outer {
            self.blocks[block].end = self.text.len();
        }
        if let Some(url) = target(element).and_then(|target| base.join(target).ok()).filter(is_web) {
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
