//! Appends text to a page's buffer, with its white space collapsed.

use super::Span;
use super::build::Builder;

fn is_blank(c: char) -> bool {
    c.is_whitespace() || c.is_control() || c == '\u{200b}'
}

/// How many bytes of `text` need no change: words with single spaces between them.
fn clean_length(text: &str) -> usize {
    let is_shown = |byte: u8| (b'!'..=b'~').contains(&byte);
    let (bytes, mut length) = (text.as_bytes(), 0);
    while let Some(&byte) = bytes.get(length) {
        if is_shown(byte) || (byte == b' ' && bytes.get(length + 1).copied().is_some_and(is_shown)) {
            length += 1;
        } else {
            let Some(c) = text[length..].chars().next().filter(|&c| !is_blank(c)) else { break };
            length += c.len_utf8();
        }
    }
    length
}

impl Builder<'_> {
    pub fn write(&mut self, mut text: &str) -> Span {
        let (buffer, mut start) = (&mut self.content.text, None);
        loop {
            let shown = text.trim_ascii_start().trim_start_matches(is_blank);
            if shown.len() < text.len() {
                self.separator.get_or_insert(' ');
            }
            if shown.is_empty() {
                return Span { start: start.unwrap_or(buffer.len()) as u32, end: buffer.len() as u32 };
            }
            if let Some(separator) = self.separator.take() {
                buffer.push(separator);
            }
            start.get_or_insert(buffer.len());
            let (clean, rest) = shown.split_at(clean_length(shown));
            buffer.push_str(clean);
            text = rest;
        }
    }

    pub fn end_line(&mut self) {
        self.separator = Some('\n');
    }
}
