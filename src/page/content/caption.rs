//! Captions: the words that a template puts in front of a value.

use super::{Content, Kind, NodeId};

const MAX_CAPTION_CHARS: usize = 40;

/// The text that opens a node, where it could be a caption. Only other pages can confirm that.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Caption<'a> {
    pub text: &'a str,
    /// Whether a colon says that it is one.
    pub has_colon: bool,
    /// Whether the node holds nothing else, so that the value must follow it.
    pub stands_alone: bool,
}

fn could_be_caption(text: &str) -> bool {
    if text.len() > 4 * MAX_CAPTION_CHARS || text.starts_with(|c: char| c.is_ascii_digit()) {
        return false;
    }
    let (letters, digits) = letters_and_digits(text);
    letters > digits && (text.len() <= MAX_CAPTION_CHARS || text.chars().count() <= MAX_CAPTION_CHARS)
}

/// `text` has fewer than 256 bytes.
pub(super) fn letters_and_digits(text: &str) -> (usize, usize) {
    /// A byte each for the counts of letters, of digits and of bytes beyond ASCII.
    static COUNTS: [u32; 256] = {
        let (mut counts, mut byte) = ([1 << 16; 256], 0u8);
        while byte.is_ascii() {
            counts[byte as usize] = byte.is_ascii_alphabetic() as u32 | (byte.is_ascii_digit() as u32) << 8;
            byte += 1;
        }
        counts
    };
    debug_assert!(text.len() < 256);
    match text.bytes().map(|byte| COUNTS[usize::from(byte)]).sum::<u32>().to_le_bytes() {
        [letters, digits, 0, _] => (letters.into(), digits.into()),
        [_, digits, ..] => (text.chars().filter(|c| c.is_alphabetic()).count(), digits.into()),
    }
}

/// Parts `ISBN: 123` at its colon. The colons of `http://` and `12:30` part nothing.
pub(crate) fn split_caption(text: &str) -> Option<(&str, &str)> {
    // 0xef opens the wide colon.
    memchr::memchr2(b':', 0xef, &text.as_bytes()[..text.len().min(4 * MAX_CAPTION_CHARS + 1)])?;
    let (at, colon) = text.char_indices().take(MAX_CAPTION_CHARS + 1).find(|(_, c)| matches!(c, ':' | '：'))?;
    let (caption, value) = (text[..at].trim_end(), &text[at + colon.len_utf8()..]);
    let is_time = caption.ends_with(|c: char| c.is_ascii_digit()) && value.starts_with(|c: char| c.is_ascii_digit());
    (could_be_caption(caption) && !is_time && !value.starts_with("//")).then_some((caption, value.trim_start()))
}

/// Equal for captions that differ only in case or number: `Director`, `directors`, `Director(s)`.
pub(crate) fn caption_key(caption: &str) -> String {
    let key = caption.to_lowercase();
    key.trim_end_matches("(s)").trim_end_matches('s').to_owned()
}

pub(crate) fn are_same_caption(a: &str, b: &str) -> bool {
    let differ_early = |(a, b): (u8, u8)| (a | b).is_ascii() && !a.eq_ignore_ascii_case(&b);
    let stem = |caption: &'_ str| caption.len().saturating_sub("s(s)".len()).max(1);
    let may_be = !a.bytes().zip(b.bytes()).take(stem(a).min(stem(b))).any(differ_early);
    may_be && caption_key(a) == caption_key(b)
}

impl Content {
    /// Whether the first text in `node` is a caption and nothing more.
    pub fn opens_with_bare_caption(&self, node: NodeId) -> bool {
        let leaf = self.path_to_text(node).last();
        leaf.and_then(|leaf| self.caption(leaf)).is_some_and(|caption| caption.stands_alone)
    }

    pub fn caption(&self, node: NodeId) -> Option<Caption<'_>> {
        if self[node].kind == Kind::Data {
            return Some(Caption { text: self.label(node), has_colon: true, stands_alone: false });
        }
        let leaf = self.path_to_text(node).last().filter(|&leaf| self[leaf].kind == Kind::Text)?;
        let only_text = self[node].texts == 1 && self[node].images == 0;
        match split_caption(self.text(leaf)) {
            Some((text, value)) => Some(Caption { text, has_colon: true, stands_alone: only_text && value.is_empty() }),
            None => could_be_caption(self.text(leaf)).then(|| Caption {
                text: self.text(leaf),
                has_colon: self.rest_after(leaf).trim_start_matches(' ').starts_with([':', '：']),
                stands_alone: only_text,
            }),
        }
    }
}
