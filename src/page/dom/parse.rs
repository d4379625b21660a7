//! Parses a page within its limits.

use encoding_rs::Encoding;
use html5ever::tree_builder::{TreeBuilder, TreeBuilderOpts, TreeSink};
use html5ever::{ParseOpts, TokenizerResult, parse_document};

use super::Dom;
use super::reader::Reader;
use super::sink::Sink;
use super::tokens::Tokens;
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
    let builder = TreeBuilder::new(Sink::new(limits, html.len()), TreeBuilderOpts::default());
    let html = html.strip_prefix('\u{feff}').unwrap_or(html);
    html5gum::Tokenizer::new_with_emitter(Reader(html.as_bytes()), Tokens::new(&builder, html)).next();
    let is_reshaped = builder.sink.has_moved_nodes.get();
    let dom = builder.sink.finish()?;
    // Later stages recurse, and rely on this bound.
    if is_reshaped && dom.depth() > limits.depth { Err(Skip::TooDeep(limits.depth)) } else { Ok(dom) }
}

/// The encoding that the first usable meta tag names.
pub(crate) fn declared_encoding(head: &str) -> Option<&'static Encoding> {
    let parser = parse_document(Sink::new(Limits::default(), head.len()), ParseOpts::default());
    let mut start = 0;
    while start < head.len() && !parser.tokenizer.sink.sink.has_passed_limit() {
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
