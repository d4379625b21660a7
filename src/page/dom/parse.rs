//! Parses a page within its limits.

use encoding_rs::Encoding;
use html5ever::{ParseOpts, TokenizerResult, parse_document};

use super::arena::Arena;
use super::builder::Builder;
use super::sink::Sink;
use super::{Dom, quick, tokens};
use crate::error::Skip;
use crate::options::Options;

/// html5ever is quadratic in depth and in attribute count, and this much of either is still quick.
const CHUNK_BYTES: usize = 4096;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Limits {
    pub depth: usize,
    pub attributes: usize,
    /// Nodes allowed beyond one for each byte of the page.
    pub extra_nodes: usize,
}

impl Limits {
    pub fn of(options: &Options) -> Self {
        Self { depth: options.max_depth, attributes: options.max_attributes, extra_nodes: options.max_extra_nodes }
    }
}

impl Default for Limits {
    fn default() -> Self {
        Self::of(&Options::default())
    }
}

pub(crate) fn parse(html: &str, limits: Limits) -> Result<Dom, Skip> {
    let html = html.strip_prefix('\u{feff}').unwrap_or(html);
    quick::parse(html, limits).map_or_else(|| parse_plainly(html, limits), Ok)
}

pub(super) fn parse_plainly(html: &str, limits: Limits) -> Result<Dom, Skip> {
    let builder = Builder::new(Arena::new("", html.len(), limits));
    tokens::feed(&builder, html);
    builder.finish()
}

/// The encoding that the first usable meta tag names.
pub(crate) fn declared_encoding(head: &str) -> Option<&'static Encoding> {
    let parser = parse_document(Sink::new(Arena::new("", head.len(), Limits::default())), ParseOpts::default());
    let mut start = 0;
    while start < head.len() && parser.tokenizer.sink.sink.arena.borrow().passed.is_none() {
        let end = head.ceil_char_boundary(start + CHUNK_BYTES);
        parser.input_buffer.push_back(head[start..end].into());
        loop {
            match parser.tokenizer.feed(&parser.input_buffer) {
                TokenizerResult::Done => break,
                TokenizerResult::Script(_) => {}
                TokenizerResult::EncodingIndicator(label) => {
                    if let Some(encoding) = Encoding::for_label_no_replacement(label.as_bytes()) {
                        return Some(encoding);
                    }
                }
            }
        }
        start = end;
    }
    None
}
