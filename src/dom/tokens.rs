//! Hands html5gum's tokens to html5ever's tree builder. The pair builds the tree that html5ever
//! alone would, in less time, and a page past a limit stops at the token that passes it.

use std::ops::Range;

use html5ever::tendril::StrTendril;
use html5ever::tokenizer::states::RawKind;
use html5ever::tokenizer::{Doctype, Tag, TagKind, Token, TokenSink, TokenSinkResult};
use html5ever::tree_builder::TreeBuilder;
use html5ever::{Attribute, LocalName, QualName, ns};
use html5gum::{Emitter, State};
use rustc_hash::FxHashMap;

use super::NodeId;
use super::sink::Sink;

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
    /// Interning a name anew costs more than all else that a tag does.
    names: FxHashMap<Box<[u8]>, LocalName>,
    text: Text,
    tag_name: Vec<u8>,
    is_end_tag: bool,
    closes_itself: bool,
    last_start_tag: Vec<u8>,
    attributes: Vec<Attribute>,
    attribute_name: Vec<u8>,
    attribute_value: Text,
    doctype: Doctype,
}

/// Tools that save pages as XML write these as `<div/>` when they are empty. A browser would leave
/// them open, and nest the rest of the page inside.
fn is_empty_as_xml(tag: &Tag) -> bool {
    let is_anchor = &*tag.name == "a" && tag.attrs.iter().all(|attribute| &*attribute.name.local != "href");
    let names = [
        "div", "span", "i", "b", "em", "strong", "ul", "ins", "button", "label", "script", "iframe", "textarea",
        "title",
    ];
    tag.self_closing && (is_anchor || names.contains(&&*tag.name))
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
            names: FxHashMap::with_capacity_and_hasher(100, Default::default()),
            text: Text::default(),
            tag_name: Vec::new(),
            is_end_tag: false,
            closes_itself: false,
            last_start_tag: Vec::new(),
            attributes: Vec::new(),
            attribute_name: Vec::new(),
            attribute_value: Text::default(),
            doctype: Doctype::default(),
        }
    }

    fn intern(names: &mut FxHashMap<Box<[u8]>, LocalName>, name: &[u8]) -> LocalName {
        if let Some(known) = names.get(name) {
            return known.clone();
        }
        names.entry(name.into()).or_insert(LocalName::from(String::from_utf8_lossy(name))).clone()
    }

    fn send(&self, token: Token) -> TokenSinkResult<NodeId> {
        self.builder.process_token(token, 1)
    }

    fn flush_text(&mut self) {
        let text = self.text.take(&self.shared);
        if !text.is_empty() {
            let _ = self.send(Token::CharacterTokens(text));
        }
    }

    fn finish_attribute(&mut self) {
        if self.attribute_name.is_empty() {
            return;
        }
        let name = QualName::new(None, ns!(), Self::intern(&mut self.names, &self.attribute_name));
        let value = self.attribute_value.take(&self.shared);
        self.attribute_name.clear();
        if self.attributes.iter().all(|known| known.name.local != name.local) {
            self.attributes.push(Attribute { name, value });
            self.builder.sink.check_attributes(self.attributes.len());
        }
    }

    fn init_tag(&mut self, is_end_tag: bool) {
        (self.is_end_tag, self.closes_itself) = (is_end_tag, false);
        self.tag_name.clear();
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
        self.tag_name.extend_from_slice(bytes);
    }

    fn set_self_closing(&mut self) {
        self.closes_itself = true;
    }

    fn init_attribute(&mut self) {
        self.finish_attribute();
    }

    fn push_attribute_name(&mut self, bytes: &[u8]) {
        self.attribute_name.extend_from_slice(bytes);
    }

    fn push_attribute_value(&mut self, bytes: &[u8]) {
        self.attribute_value.push(self.page, bytes);
    }

    fn emit_current_tag(&mut self) -> Option<State> {
        self.flush_text();
        self.finish_attribute();
        let mut attrs = Vec::with_capacity(self.attributes.len());
        attrs.append(&mut self.attributes);
        let name = Self::intern(&mut self.names, &self.tag_name);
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
        self.last_start_tag.clone_from(&self.tag_name);
        let tag = Tag { kind: TagKind::StartTag, self_closing: self.closes_itself, attrs, ..end(name.clone()) };
        let is_empty = is_empty_as_xml(&tag) && !self.builder.adjusted_current_node_present_but_not_in_html_namespace();
        match self.send(Token::TagToken(tag)) {
            _ if is_empty => {
                let _ = self.send(Token::TagToken(end(name)));
                None
            }
            TokenSinkResult::Plaintext => Some(State::PlainText),
            TokenSinkResult::RawData(RawKind::Rcdata) => Some(State::RcData),
            TokenSinkResult::RawData(RawKind::Rawtext) => Some(State::RawText),
            TokenSinkResult::RawData(_) => Some(State::ScriptData),
            _ => None,
        }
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

    // The arena keeps where a comment stood, and not what it said.
    fn emit_current_comment(&mut self) {
        self.flush_text();
        let _ = self.send(Token::CommentToken(StrTendril::new()));
    }

    fn emit_current_processing_instruction(&mut self) {
        self.emit_current_comment();
    }

    fn init_comment(&mut self) {}
    fn push_comment(&mut self, _: &[u8]) {}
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
