//! Drives html5ever a little at a time, so that a page past a limit is refused before it gets slow.

use encoding_rs::Encoding;
use html5ever::tendril::TendrilSink;
use html5ever::{ParseOpts, TokenizerResult, parse_document};

use super::sink::Sink;
use super::{DOCUMENT, Dom};
use crate::error::Skip;

/// html5ever is quadratic in depth and in attribute count, and this much of either is still quick.
const CHUNK_BYTES: usize = 4096;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Limits {
    pub depth: usize,
    pub attributes: usize,
    /// Nodes allowed beyond one for each byte of the page.
    pub extra_nodes: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self { depth: 512, attributes: 256, extra_nodes: 1000 }
    }
}

pub(crate) fn parse(html: &str, limits: Limits) -> Result<Dom, Skip> {
    let mut parser = parse_document(Sink::new(limits, html.len()), ParseOpts::default());
    let (mut start, mut last_progress) = (0, Some(0));
    while start < html.len() {
        let end = html.ceil_char_boundary(start + CHUNK_BYTES);
        parser.process(html[start..end].into());
        let sink = &parser.tokenizer.sink.sink;
        if let Some(limit) = sink.passed.take() {
            return Err(limit);
        }
        if sink.progressed.take() {
            last_progress = Some(start);
        } else if let Some(from) = last_progress.take() {
            // The sink hears of a tag only at its end, which is too late for one with endless attributes.
            let bytes = html.as_bytes();
            let mut tags = memchr::memchr_iter(b'<', &bytes[from..end]).map(|at| &bytes[from + at + 1..]);
            if tags.any(|tag| has_more_attributes(tag, limits.attributes)) {
                return Err(Skip::TooManyAttributes(limits.attributes));
            }
        }
        start = end;
    }
    let dom = parser.finish()?;
    // Later stages recurse, and rely on this bound.
    if depth(&dom) > limits.depth { Err(Skip::TooDeep(limits.depth)) } else { Ok(dom) }
}

/// Whether the tag whose name opens `tag` goes on for more than `limit` attributes.
fn has_more_attributes(tag: &[u8], limit: usize) -> bool {
    if !tag.strip_prefix(b"/").unwrap_or(tag).first().is_some_and(u8::is_ascii_alphabetic) {
        return false;
    }
    let (mut count, mut between, mut value_next) = (0, false, false);
    let mut bytes = tag.iter();
    while let Some(&byte) = bytes.next() {
        match byte {
            b'>' => return false,
            b'=' => value_next = true,
            b'"' | b'\'' if value_next => {
                bytes.find(|&&closing| closing == byte);
                (between, value_next) = (true, false);
            }
            _ if byte.is_ascii_whitespace() => between = true,
            _ => {
                count += usize::from(between && !value_next);
                (between, value_next) = (false, false);
            }
        }
        if count > limit {
            return true;
        }
    }
    false
}

fn depth(dom: &Dom) -> usize {
    let (mut level, mut depth) = (vec![DOCUMENT], 0);
    loop {
        level = level.iter().flat_map(|&node| dom.children(node)).filter(|&node| dom.element(node).is_some()).collect();
        if level.is_empty() {
            return depth;
        }
        depth += 1;
    }
}

/// The encoding that the first usable meta tag names.
pub(crate) fn declared_encoding(head: &str) -> Option<&'static Encoding> {
    let parser = parse_document(Sink::new(Limits::default(), head.len()), ParseOpts::default());
    let mut start = 0;
    while start < head.len() && parser.tokenizer.sink.sink.passed.borrow().is_none() {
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
