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
    let letters = text.chars().take(MAX_CAPTION_CHARS).filter(|c| c.is_alphabetic()).count();
    let digits = text.bytes().take(MAX_CAPTION_CHARS).filter(u8::is_ascii_digit).count();
    text.chars().nth(MAX_CAPTION_CHARS).is_none() && letters > digits && !text.starts_with(|c: char| c.is_ascii_digit())
}

/// Parts `ISBN: 123` at its colon. The colons of `http://` and `12:30` part nothing.
pub(crate) fn split_caption(text: &str) -> Option<(&str, &str)> {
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
