//! Hands html5gum's tokens to html5ever's tree builder. The pair builds the tree that html5ever
//! alone would, in less time, and a page past a limit stops at the token that passes it.
//! Attributes go straight to the arena, and to the tree builder only where it reads them.

use std::ops::Range;

use html5ever::tendril::StrTendril;
use html5ever::tokenizer::states::RawKind;
use html5ever::tokenizer::{Doctype, Tag, TagKind, Token, TokenSink, TokenSinkResult};
use html5ever::tree_builder::TreeBuilder;
use html5ever::{Attribute, LocalName, QualName, local_name, ns};
use html5gum::{Emitter, State};
use rustc_hash::FxHashMap;

use super::sink::Sink;
use super::{NodeId, Run};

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

pub(super) struct Tokens<'a> {
    builder: &'a TreeBuilder<NodeId, Sink>,
    page: &'a str,
    shared: StrTendril,
    /// The short names of tags, by their bytes.
    names: FxHashMap<u64, LocalName>,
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

/// Tools that save pages as XML write these as `<div/>` when they are empty. A browser would leave
/// them open, and nest the rest of the page inside.
const EMPTY_AS_XML: [&str; 14] =
    ["div", "span", "i", "b", "em", "strong", "ul", "ins", "button", "label", "script", "iframe", "textarea", "title"];

/// Whether the tree builder looks at the tag's attributes, or compares them with those of open formatting tags.
fn has_attributes_read(tag: &str) -> bool {
    let is_formatting = matches!(
        tag,
        "b" | "big" | "code" | "em" | "font" | "i" | "nobr" | "s" | "small" | "strike" | "strong" | "tt" | "u"
    );
    is_formatting || matches!(tag, "html" | "body" | "input" | "template" | "annotation-xml")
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

impl<'a> Tokens<'a> {
    pub fn new(builder: &'a TreeBuilder<NodeId, Sink>, page: &'a str) -> Self {
        Self {
            builder,
            page,
            shared: page.into(),
            names: FxHashMap::with_capacity_and_hasher(56, Default::default()),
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

    fn name(&mut self) -> LocalName {
        let intern = || LocalName::from(String::from_utf8_lossy(&self.tag_name));
        if self.tag_name.len() > 8 {
            return intern();
        }
        let key = self.tag_name.iter().fold(0, |key, &byte| key << 8 | u64::from(byte));
        self.names.entry(key).or_insert_with(intern).clone()
    }

    fn send(&self, token: Token) -> TokenSinkResult<NodeId> {
        self.builder.process_token(token, 1)
    }

    fn flush_text(&mut self) {
        if !self.text.stretch.is_empty() || !self.text.copied.is_empty() {
            let text = self.text.take(&self.shared);
            let _ = self.send(Token::CharacterTokens(text));
        }
    }

    fn finish_attribute(&mut self) {
        let (start, name_bytes) = std::mem::take(&mut self.attribute);
        if name_bytes > 0 {
            self.builder.sink.attributes.borrow_mut().close(&mut self.attributes, start, name_bytes);
            self.builder.sink.check_attributes(self.attributes.len());
        }
    }

    fn attributes_to_send(&self, name: &LocalName) -> Vec<Attribute> {
        let sink = &self.builder.sink;
        let attribute = |(name, value): (&str, &str)| Attribute {
            name: QualName::new(None, ns!(), name.into()),
            value: value.into(),
        };
        match name {
            _ if self.attributes.len() == 0 => Vec::new(),
            &local_name!("a") => vec![sink.ticket(self.attributes)],
            _ if has_attributes_read(name) => sink.attributes.borrow().pairs(self.attributes).map(attribute).collect(),
            _ => Vec::new(),
        }
    }

    fn is_empty_as_xml(&self, name: &str) -> bool {
        let is_anchor = || name == "a" && !self.builder.sink.attributes.borrow().has(self.attributes, "href");
        self.closes_itself
            && (EMPTY_AS_XML.contains(&name) || is_anchor())
            && !self.builder.adjusted_current_node_present_but_not_in_html_namespace()
    }

    fn init_tag(&mut self, is_end_tag: bool) {
        (self.is_end_tag, self.closes_itself) = (is_end_tag, false);
        self.tag_name.clear();
        self.attributes = Run::default();
    }
}

impl Emitter for Tokens<'_> {
    /// The only token says that the page has passed a limit.
    type Token = ();

    fn pop_token(&mut self) -> Option<()> {
        self.builder.sink.has_passed_limit().then_some(())
    }

    fn emit_string(&mut self, bytes: &[u8]) {
        if bytes == b"\0" {
            self.flush_text();
            let _ = self.send(Token::NullCharacterToken);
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
        let stored = self.builder.sink.attributes.borrow();
        self.attribute = (stored.text.len(), 0);
        if self.attributes.len() == 0 {
            self.attributes = stored.empty_run();
        }
    }

    fn push_attribute_name(&mut self, bytes: &[u8]) {
        self.attribute.1 += bytes.len();
        self.push_attribute_value(bytes);
    }

    fn push_attribute_value(&mut self, bytes: &[u8]) {
        append(&mut self.builder.sink.attributes.borrow_mut().text, bytes);
    }

    fn emit_current_tag(&mut self) -> Option<State> {
        self.finish_attribute();
        self.flush_text();
        let name = self.name();
        let end = |name| Tag {
            kind: TagKind::EndTag,
            name,
            self_closing: false,
            attrs: Vec::new(),
            had_duplicate_attributes: false,
        };
        if self.is_end_tag {
            let _ = self.send(Token::TagToken(end(name)));
            return None;
        }
        let (is_empty, attrs) = (self.is_empty_as_xml(&name), self.attributes_to_send(&name));
        let (is_left_to_set, first_new) = (attrs.len() < self.attributes.len(), self.builder.sink.node_count());
        let tag = Tag { kind: TagKind::StartTag, self_closing: self.closes_itself, attrs, ..end(name.clone()) };
        let result = self.send(Token::TagToken(tag));
        if is_left_to_set {
            self.builder.sink.set_attributes(first_new, &name, self.attributes);
        }
        let state = match result {
            _ if is_empty => {
                let _ = self.send(Token::TagToken(end(name)));
                return None;
            }
            TokenSinkResult::Plaintext => State::PlainText,
            TokenSinkResult::RawData(RawKind::Rcdata) => State::RcData,
            TokenSinkResult::RawData(RawKind::Rawtext) => State::RawText,
            TokenSinkResult::RawData(_) => State::ScriptData,
            _ => return None,
        };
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
        self.builder.adjusted_current_node_present_but_not_in_html_namespace()
    }

    fn emit_eof(&mut self) {
        self.flush_text();
        let _ = self.send(Token::EOFToken);
        self.builder.end();
    }

    // The arena keeps where a comment stood, and needs only its first bytes to tell a framework's marker.
    fn push_comment(&mut self, bytes: &[u8]) {
        self.comment.extend(bytes.iter().take(3 - self.comment.len()));
    }

    fn emit_current_comment(&mut self) {
        self.flush_text();
        let _ = self.send(Token::CommentToken(str::from_utf8(&self.comment).unwrap_or_default().into()));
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
        let _ = self.send(Token::DoctypeToken(doctype));
    }
}
