//! html5ever's tree builder, for tags whose attributes stand in the arena. It gets them only where it reads them.

use std::cell::{RefCell, RefMut};

use html5ever::tokenizer::states::RawKind;
use html5ever::tokenizer::{Tag, TagKind, Token, TokenSink, TokenSinkResult};
use html5ever::tree_builder::{Tracer, TreeBuilder, TreeBuilderOpts, TreeSink};
use html5ever::{Attribute, LocalName, QualName, local_name, ns};
use html5gum::State;

use super::arena::Arena;
use super::sink::Sink;
use super::{Dom, NONE, Node, NodeId, Run, Stored};
use crate::error::Skip;

/// Tools that save pages as XML write these as `<div/>` when they are empty. A browser would leave
/// them open, and nest the rest of the page inside.
const EMPTY_AS_XML: [&str; 14] =
    ["div", "span", "i", "b", "em", "strong", "ul", "ins", "button", "label", "script", "iframe", "textarea", "title"];

/// Of an HTML tag that closes itself.
pub(super) fn is_empty_as_xml(arena: &Arena<'_>, name: &str, attributes: Run) -> bool {
    EMPTY_AS_XML.contains(&name) || (name == "a" && !arena.has(attributes, b"href"))
}

pub(super) fn is_formatting(tag: &str) -> bool {
    matches!(
        tag,
        "b" | "big" | "code" | "em" | "font" | "i" | "nobr" | "s" | "small" | "strike" | "strong" | "tt" | "u"
    )
}

/// Whether the tree builder looks at the tag's attributes, or compares them with those of open formatting tags.
fn has_attributes_read(tag: &str) -> bool {
    is_formatting(tag) || matches!(tag, "html" | "body" | "input" | "template" | "annotation-xml")
}

fn tag(kind: TagKind, name: LocalName, self_closing: bool, attrs: Vec<Attribute>) -> Token {
    Token::TagToken(Tag { kind, name, self_closing, attrs, had_duplicate_attributes: false })
}

pub(super) struct Builder<'p>(TreeBuilder<NodeId, Sink<'p>>);

struct Trace<'a>(RefCell<&'a mut Vec<NodeId>>);

impl Tracer for Trace<'_> {
    type Handle = NodeId;

    fn trace_handle(&self, node: &NodeId) {
        self.0.borrow_mut().push(*node);
    }
}

impl<'p> Builder<'p> {
    pub fn new(arena: Arena<'p>) -> Self {
        Self(TreeBuilder::new(Sink::new(arena), TreeBuilderOpts::default()))
    }

    #[inline(always)]
    pub fn arena(&self) -> RefMut<'_, Arena<'p>> {
        self.0.sink.arena.borrow_mut()
    }

    pub fn send(&self, token: Token) {
        let _ = self.0.process_token(token, 1);
    }

    pub fn is_in_foreign_content(&self) -> bool {
        self.0.adjusted_current_node_present_but_not_in_html_namespace()
    }

    pub fn end_tag(&self, name: LocalName) {
        self.send(tag(TagKind::EndTag, name, false, Vec::new()));
    }

    /// Returns how what follows is read, unless as markup.
    pub fn start_tag(&self, name: &LocalName, run: Run, closes_itself: bool) -> Option<State> {
        let is_empty = closes_itself && !self.is_in_foreign_content() && is_empty_as_xml(&self.arena(), name, run);
        let (attributes, first_new) = (self.attributes_to_send(name, run), self.arena().nodes.len());
        let is_left_to_set = attributes.len() < run.len();
        let result = self.0.process_token(tag(TagKind::StartTag, name.clone(), closes_itself, attributes), 1);
        let is_made_by_tag = |made: &LocalName| {
            made == name || made.eq_ignore_ascii_case(name) || (*name == local_name!("image") && &**made == "img")
        };
        // Before the tag's own element stand those that it implies.
        if is_left_to_set
            && let Some(Node { data: Stored::Element(element), .. }) = self.arena().nodes[first_new..].last_mut()
            && is_made_by_tag(&element.tag)
        {
            element.attributes = run;
        }
        match result {
            _ if is_empty => {
                self.end_tag(name.clone());
                None
            }
            TokenSinkResult::Plaintext => Some(State::PlainText),
            TokenSinkResult::RawData(RawKind::Rcdata) => Some(State::RcData),
            TokenSinkResult::RawData(RawKind::Rawtext) => Some(State::RawText),
            TokenSinkResult::RawData(_) => Some(State::ScriptData),
            _ => None,
        }
    }

    fn attributes_to_send(&self, name: &LocalName, run: Run) -> Vec<Attribute> {
        let attribute = |(name, value): (&str, &str)| Attribute {
            name: QualName::new(None, ns!(), name.into()),
            value: value.into(),
        };
        match name {
            _ if run.len() == 0 => Vec::new(),
            &local_name!("a") => vec![self.0.sink.ticket(run)],
            _ if has_attributes_read(name) => self.arena().pairs(run).map(attribute).collect(),
            _ => Vec::new(),
        }
    }

    /// Opens an element that was put into the tree behind the tree builder's back.
    pub fn open_prebuilt(&self, node: NodeId) {
        let arena = self.arena();
        let (name, run) = (arena.element(node).tag.clone(), arena.element(node).attributes);
        drop(arena);
        self.0.sink.prebuilt.set(node);
        self.start_tag(&name, run, false);
        self.0.sink.prebuilt.set(NONE);
    }

    /// The open elements, outermost first, and then the formatting elements that are active and the head and form.
    pub fn state<'a>(&self, nodes: &'a mut Vec<NodeId>) -> (&'a [NodeId], &'a [NodeId]) {
        nodes.clear();
        self.0.trace_handles(&Trace(RefCell::new(nodes)));
        // The trace does not say where the open elements end, but this question is one about the last of them.
        self.0.sink.last_named.set(NONE);
        self.is_in_foreign_content();
        let open = nodes.iter().position(|&node| node == self.0.sink.last_named.get()).unwrap_or(0);
        nodes[1..].split_at(open)
    }

    pub fn finish(self) -> Result<Dom, Skip> {
        if self.arena().passed.is_none() {
            self.send(Token::EOFToken);
        }
        self.0.sink.finish()
    }
}
