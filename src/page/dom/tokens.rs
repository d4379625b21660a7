//! The plain way to parse: html5gum's tokens go to html5ever's tree builder. It reads any page, and one that is past
//! a limit stops at the token that passes it.

use std::ops::Range;

use html5ever::LocalName;
use html5ever::tendril::StrTendril;
use html5ever::tokenizer::{Doctype, Token};
use html5gum::{Emitter, State};

use super::builder::Builder;
use super::reader::Reader;
use super::{Run, Stretch};

pub(super) fn feed(builder: &Builder<'_>, html: &str) {
    html5gum::Tokenizer::new_with_emitter(Reader(html.as_bytes()), Tokens::new(builder, html)).next();
}

/// Text that is a stretch of the page for as long as possible, so that it needs no copy.
#[derive(Default)]
struct Text {
    stretch: Range<usize>,
    copied: Vec<u8>,
}

impl Text {
    fn push(&mut self, page: &str, bytes: &[u8]) {
        let place = (bytes.as_ptr() as usize).wrapping_sub(page.as_ptr() as usize);
        let goes_on = || place == self.stretch.end || page.as_bytes()[self.stretch.end..].starts_with(bytes);
        if !self.copied.is_empty() {
            self.copied.extend_from_slice(bytes);
        } else if self.stretch.is_empty() && place < page.len() {
            self.stretch = place..place + bytes.len();
        } else if !self.stretch.is_empty() && goes_on() {
            self.stretch.end += bytes.len();
        } else {
            self.copied.extend_from_slice(&page.as_bytes()[std::mem::take(&mut self.stretch)]);
            self.copied.extend_from_slice(bytes);
        }
    }

    fn take(&mut self, page: &StrTendril) -> StrTendril {
        let stretch = std::mem::take(&mut self.stretch);
        if self.copied.is_empty() {
            return page.try_subtendril(stretch.start as u32, stretch.len() as u32).unwrap_or_default();
        }
        let text = StrTendril::from_slice(std::str::from_utf8(&self.copied).unwrap_or_default());
        self.copied.clear();
        text
    }
}

struct Tokens<'a, 'p> {
    builder: &'a Builder<'p>,
    page: &'a str,
    shared: StrTendril,
    text: Text,
    tag_name: Vec<u8>,
    is_end_tag: bool,
    closes_itself: bool,
    last_start_tag: Vec<u8>,
    attributes: Run,
    /// Where the attribute that is being read starts in the arena's text, and how long its name is.
    attribute: (usize, usize),
    comment: Vec<u8>,
    doctype: Doctype,
}

/// The tokenizer often hands over single bytes, which are not worth a call of `memcpy`.
#[inline(always)]
fn append(buffer: &mut Vec<u8>, bytes: &[u8]) {
    match bytes {
        &[byte] => buffer.push(byte),
        _ => buffer.extend_from_slice(bytes),
    }
}

fn push_lossy(text: &mut Option<StrTendril>, bytes: &[u8]) {
    text.get_or_insert_default().push_slice(&String::from_utf8_lossy(bytes));
}

impl<'a, 'p> Tokens<'a, 'p> {
    fn new(builder: &'a Builder<'p>, page: &'a str) -> Self {
        Self {
            builder,
            page,
            shared: page.into(),

            text: Text::default(),
            tag_name: Vec::new(),
            is_end_tag: false,
            closes_itself: false,
            last_start_tag: Vec::new(),
            attributes: Run::default(),
            attribute: (0, 0),
            comment: Vec::new(),
            doctype: Doctype::default(),
        }
    }

    fn flush_text(&mut self) {
        if !self.text.stretch.is_empty() || !self.text.copied.is_empty() {
            let text = self.text.take(&self.shared);
            self.builder.send(Token::CharacterTokens(text));
        }
    }

    fn finish_attribute(&mut self) {
        let (start, name_bytes) = std::mem::take(&mut self.attribute);
        if name_bytes > 0 {
            let mut arena = self.builder.arena();
            let value = Stretch::new(start + name_bytes, arena.end());
            arena.add_attribute(&mut self.attributes, Stretch::new(start, start + name_bytes), value);
        }
    }

    fn init_tag(&mut self, is_end_tag: bool) {
        (self.is_end_tag, self.closes_itself) = (is_end_tag, false);
        self.tag_name.clear();
        self.attributes = Run::default();
    }
}

impl Emitter for Tokens<'_, '_> {
    /// The only token says that the page has passed a limit.
    type Token = ();

    fn pop_token(&mut self) -> Option<()> {
        self.builder.arena().passed.is_some().then_some(())
    }

    fn emit_string(&mut self, bytes: &[u8]) {
        if bytes == b"\0" {
            self.flush_text();
            self.builder.send(Token::NullCharacterToken);
        } else {
            self.text.push(self.page, bytes);
        }
    }

    fn init_start_tag(&mut self) {
        self.init_tag(false);
    }

    fn init_end_tag(&mut self) {
        self.init_tag(true);
    }

    fn push_tag_name(&mut self, bytes: &[u8]) {
        append(&mut self.tag_name, bytes);
    }

    fn set_self_closing(&mut self) {
        self.closes_itself = true;
    }

    fn init_attribute(&mut self) {
        self.finish_attribute();
        self.attribute = (self.builder.arena().end(), 0);
    }

    fn push_attribute_name(&mut self, bytes: &[u8]) {
        self.attribute.1 += bytes.len();
        self.push_attribute_value(bytes);
    }

    fn push_attribute_value(&mut self, bytes: &[u8]) {
        append(&mut self.builder.arena().added, bytes);
    }

    fn emit_current_tag(&mut self) -> Option<State> {
        self.finish_attribute();
        self.flush_text();
        let name = LocalName::from(String::from_utf8_lossy(&self.tag_name));
        if self.is_end_tag {
            self.builder.end_tag(name);
            return None;
        }
        let state = self.builder.start_tag(&name, self.attributes, self.closes_itself)?;
        self.last_start_tag.clone_from(&self.tag_name);
        Some(state)
    }

    fn set_last_start_tag(&mut self, name: Option<&[u8]>) {
        self.last_start_tag = name.unwrap_or_default().to_vec();
    }

    fn current_is_appropriate_end_tag_token(&mut self) -> bool {
        self.is_end_tag && self.tag_name == self.last_start_tag
    }

    fn adjusted_current_node_present_but_not_in_html_namespace(&mut self) -> bool {
        self.builder.is_in_foreign_content()
    }

    fn emit_eof(&mut self) {
        self.flush_text();
    }

    fn push_comment(&mut self, bytes: &[u8]) {
        self.comment.extend(bytes.iter().take(3 - self.comment.len()));
    }

    fn emit_current_comment(&mut self) {
        self.flush_text();
        self.builder.send(Token::CommentToken(str::from_utf8(&self.comment).unwrap_or_default().into()));
        self.comment.clear();
    }

    fn emit_current_processing_instruction(&mut self) {
        self.emit_current_comment();
    }

    fn init_comment(&mut self) {}
    fn init_processing_instruction(&mut self) {}
    fn push_processing_instruction_target(&mut self, _: &[u8]) {}
    fn push_processing_instruction_data(&mut self, _: &[u8]) {}
    fn emit_error(&mut self, _: html5gum::Error) {}

    fn should_emit_errors(&mut self) -> bool {
        false
    }

    // The doctype decides whether a table closes an open paragraph.
    fn init_doctype(&mut self) {
        self.doctype = Doctype::default();
    }

    fn set_force_quirks(&mut self) {
        self.doctype.force_quirks = true;
    }

    fn push_doctype_name(&mut self, bytes: &[u8]) {
        push_lossy(&mut self.doctype.name, bytes);
    }

    fn set_doctype_public_identifier(&mut self, bytes: &[u8]) {
        self.push_doctype_public_identifier(bytes);
    }

    fn set_doctype_system_identifier(&mut self, bytes: &[u8]) {
        self.push_doctype_system_identifier(bytes);
    }

    fn push_doctype_public_identifier(&mut self, bytes: &[u8]) {
        push_lossy(&mut self.doctype.public_id, bytes);
    }

    fn push_doctype_system_identifier(&mut self, bytes: &[u8]) {
        push_lossy(&mut self.doctype.system_id, bytes);
    }

    fn emit_current_doctype(&mut self) {
        self.flush_text();
        let doctype = std::mem::take(&mut self.doctype);
        self.builder.send(Token::DoctypeToken(doctype));
    }
}
