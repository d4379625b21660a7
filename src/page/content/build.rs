//! Turns a DOM into its content tree.

use html5ever::{LocalName, local_name};
use smallvec::SmallVec;
use url::Url;

use super::emphasis::Emphasis;
use super::extras::Extra;
use super::{Content, Kind, Node, NodeId, Nodes, Span, label_hash, tags};
use crate::page::Model;
use crate::page::dom::{self, Data, Dom, Element, Flag, Nature};

/// Formatting around more lines than this is the page's font, and tells no field from another.
const MAX_STYLED_LINES: usize = 4;

pub(super) struct Builder<'a> {
    pub dom: &'a Dom,
    pub content: Content,
    pub is_as_seen: bool,
    /// The extras whose elements have no node yet.
    pub unowned: Vec<Extra>,
    emphasis: Emphasis,
    /// What parts the next word from the last.
    pub separator: Option<char>,
    bare_labels: [(LocalName, Span, u64); BARE.len()],
    in_pre: bool,
    pub in_frame: bool,
    in_article: bool,
}

impl Content {
    pub fn new(dom: &Dom, base: Option<Url>, model: Model) -> Self {
        let mut builder = Builder::new(dom, base, model);
        let mut children = builder.children(dom.root()).nodes;
        children.retain(|&mut child| builder.content[child].kind == Kind::Block);
        children.extend(builder.embedded_data());
        builder.finish(Nodes::from_slice(&children))
    }
}

impl<'a> Builder<'a> {
    pub fn new(dom: &'a Dom, base: Option<Url>, model: Model) -> Self {
        let size = dom.node_count();
        let mut content = Content {
            nodes: Vec::with_capacity(size),
            text: String::with_capacity(size * 8),
            strings: String::with_capacity(size * 16),
            leaves: Vec::with_capacity(size / 4),
            origins: Vec::with_capacity(size / 4),
            base,
            language: super::language::declared(dom).to_owned(),
            ..Content::default()
        };
        content.add(|| Node { kind: Kind::Break, ..Node::default() });
        Self {
            dom,
            bare_labels: BARE.map(|(_, tag)| (tag.into(), content.store(&[tag]), label_hash(tag))),
            content,
            is_as_seen: model == Model::AsSeen,
            unowned: Vec::new(),
            emphasis: Emphasis::find(dom),
            separator: None,
            in_pre: false,
            in_frame: false,
            in_article: false,
        }
    }

    pub fn finish(mut self, children: Nodes) -> Content {
        let root = self.bare(Bare::Root);
        self.content.adopt(root, children);
        self.content.extras.sort_by_key(Extra::owner);
        Content { root, ..self.content }
    }
}

/// Siblings, and the text that they span together with the punctuation around them.
#[derive(Default)]
pub(super) struct Siblings {
    pub nodes: SmallVec<[NodeId; 16]>,
    text: Span,
}

fn is_punctuation(text: &str) -> bool {
    text.chars().all(|c| c.is_whitespace() || ",;:.|/\\-–—·•~()[]<>«»‹›\"'、，：（）｜".contains(c))
}

/// As in `£80.50<a>Book</a>`, where a margin parts the two.
fn is_word_after_number(before: &str, text: &str) -> bool {
    let mut letters = text.chars();
    before.ends_with(|c: char| c.is_ascii_digit())
        && letters.next().is_some_and(char::is_uppercase)
        && letters.take(2).filter(|c| c.is_lowercase()).count() == 2
}

/// The nodes that stand for no element.
#[derive(Clone, Copy)]
pub(super) enum Bare {
    Text,
    Line,
    Gap,
    Rule,
    Data,
    Caption,
    Root,
}

const BARE: [(Kind, &str); 7] = [
    (Kind::Text, "text"),
    (Kind::Line, "line"),
    (Kind::Gap, "gap"),
    (Kind::Gap, "hr"),
    (Kind::Data, "data"),
    (Kind::Block, "caption"),
    (Kind::Block, "html"),
];
/// Line breaks are all alike, so one node serves.
const BREAK: NodeId = 0;

impl Builder<'_> {
    #[inline]
    pub fn bare(&mut self, bare: Bare) -> NodeId {
        let (tag, label, label_hash) = self.bare_labels[bare as usize].clone();
        let (kind, in_frame) = (BARE[bare as usize].0, self.in_frame);
        self.content.add(|| Node { kind, tag, label, label_hash, in_frame, ..Node::default() })
    }

    pub fn children(&mut self, node: dom::NodeId) -> Siblings {
        let mut siblings = Siblings::default();
        self.append_children(node, &mut siblings);
        siblings
    }

    fn append_children(&mut self, node: dom::NodeId, siblings: &mut Siblings) {
        let dom = self.dom;
        for child in dom.children(node) {
            match dom.data(child) {
                _ if dom.is(child, Flag::Unseen) => {}
                Data::Text(text) if self.in_pre => {
                    for (index, line) in text.split('\n').enumerate() {
                        if index > 0 {
                            self.append_break(siblings);
                        }
                        self.append_text(child, line, siblings);
                    }
                }
                Data::Text(_) if dom.is(child, Flag::Blank) => self.separator = self.separator.or(Some(' ')),
                Data::Text(text) => self.append_text(child, text, siblings),
                Data::Element(element) => self.append_element(child, element, siblings),
                Data::Other => {}
            }
        }
    }

    fn append_text(&mut self, origin: dom::NodeId, text: &str, siblings: &mut Siblings) {
        let opens_leaf = siblings.nodes.last().is_none_or(|&last| self.content[last].kind != Kind::Text);
        if self.is_as_seen && opens_leaf && is_word_after_number(&self.content.text, text) {
            self.separator.get_or_insert(' ');
        }
        let span = self.write(text);
        if span.is_empty() && text.trim_ascii_start().is_empty() {
            return;
        }
        self.content.origins.extend((!span.is_empty()).then_some((origin, span)));
        siblings.text = siblings.text.union(span);
        match siblings.nodes.last().map(|&last| &mut self.content.nodes[last as usize]) {
            Some(last) if last.kind == Kind::Text => last.text = last.text.union(span),
            _ if is_punctuation(text) => {}
            _ => {
                let leaf = self.bare(Bare::Text);
                let node = &mut self.content.nodes[leaf as usize];
                (node.text, node.texts) = (span, 1);
                self.content.leaves.push(leaf);
                siblings.nodes.push(leaf);
            }
        }
    }

    fn append_break(&mut self, siblings: &mut Siblings) {
        self.end_line();
        siblings.nodes.push(BREAK);
    }

    fn append_element(&mut self, node: dom::NodeId, element: Element<'_>, siblings: &mut Siblings) {
        let (tag, is_apart) = (element.tag(), self.dom.is(node, Flag::Apart));
        let (first_extra, first_node) = (self.unowned.len(), self.content.nodes.len() as NodeId);
        if !matches!(*tag, local_name!("head") | local_name!("script") | local_name!("style")) {
            self.note_extras(node, element);
        }
        if is_apart {
            self.separator.get_or_insert(' ');
        }
        let earlier = siblings.nodes.len();
        match *tag {
            _ if element.nature() == Nature::Unread => {}
            local_name!("br") => self.append_break(siblings),
            local_name!("hr") => {
                self.end_line();
                siblings.nodes.push(self.bare(Bare::Rule));
            }
            local_name!("img") => siblings.nodes.extend(self.add_image(element)),
            local_name!("tbody") | local_name!("thead") | local_name!("tfoot") | local_name!("wbr") => {
                self.append_children(node, siblings)
            }
            _ if &**tag == "picture" => self.append_children(node, siblings),
            local_name!("a") if element.attribute("href").is_none() && element.attribute("class").is_none() => {
                self.append_children(node, siblings);
            }
            _ if self.dom.is(node, Flag::Dissolved) || self.emphasis.dissolves(self.dom, node, element) => {
                self.append_children(node, siblings);
            }
            _ => self.append_container(node, element, siblings),
        }
        if is_apart {
            self.separator.get_or_insert(' ');
        }
        let is_own = |&&own: &&NodeId| own >= first_node && self.content[own].tag == *element.tag();
        if let Some(&own) = siblings.nodes.get(earlier).filter(is_own) {
            self.hand_extras_to(own, first_extra);
            if self.dom.is(node, Flag::Struck) {
                self.strike(own);
            }
        }
    }

    fn append_container(&mut self, node: dom::NodeId, element: Element<'_>, siblings: &mut Siblings) {
        let tag = &**element.tag();
        let outside = (self.in_pre, self.in_frame, self.in_article);
        self.in_pre |= tag == "pre";
        self.in_frame |= !self.in_article && (tags::is_frame(element) || tag == "footer");
        self.in_frame |= tag == "button";
        self.in_article |= tag == "article";
        let is_block = element.nature().is_block();
        if is_block {
            self.end_line();
        }
        let mut inner = Siblings::default();
        if tag == "table" {
            inner = self.table_rows(node);
        } else {
            self.append_children(node, &mut inner);
        }
        if is_block {
            self.end_line();
        }
        siblings.text = siblings.text.union(inner.text);

        let has_blocks = || inner.nodes.iter().any(|&node| matches!(self.content[node].kind, Kind::Block | Kind::Gap));
        let breaks = || inner.nodes.iter().filter(|&&node| node == BREAK).count();
        let only_formats =
            (element.nature() == Nature::Emphasis || tag == "center") && element.attribute("class").is_none();
        if only_formats && (has_blocks() || breaks() >= MAX_STYLED_LINES) {
            siblings.nodes.extend_from_slice(&inner.nodes);
        } else if only_formats && breaks() > 0 {
            self.append_styled_lines(element, &inner.nodes, siblings);
        } else {
            let kind = if is_block || has_blocks() { Kind::Block } else { Kind::Inline };
            self.append_filled(kind, element, &inner, siblings);
        }
        (self.in_pre, self.in_frame, self.in_article) = outside;
    }

    /// Formatting that spans a line break is repeated on each line, so that the lines are siblings.
    fn append_styled_lines(&mut self, element: Element<'_>, nodes: &[NodeId], siblings: &mut Siblings) {
        for (index, nodes) in nodes.split(|&node| node == BREAK).enumerate() {
            if index > 0 {
                siblings.nodes.push(BREAK);
            }
            self.append_filled(
                Kind::Inline,
                element,
                &Siblings { nodes: nodes.into(), text: Span::default() },
                siblings,
            );
        }
    }

    fn append_filled(&mut self, kind: Kind, element: Element<'_>, inner: &Siblings, siblings: &mut Siblings) {
        let tag = &**element.tag();
        let href =
            (tag == "a").then(|| element.attribute("href")).flatten().map(str::trim).filter(|href| !href.is_empty());
        let shows = |&node: &NodeId| !matches!(self.content[node].kind, Kind::Break | Kind::Gap);
        if !inner.nodes.iter().any(shows) && href.is_none() && !matches!(tag, "td" | "th") {
            match tag {
                "p" => siblings.nodes.push(self.bare(Bare::Gap)),
                _ if kind == Kind::Block || !inner.nodes.is_empty() => siblings.nodes.push(BREAK),
                _ => {}
            }
            return;
        }
        let id = self.add_element(kind, element);
        if let Some(href) = href {
            self.content.nodes[id as usize].href = self.content.store_address(href, element.id());
        }
        let (own, replies) = self.content.part_replies(id, &inner.nodes).unwrap_or((inner.nodes.len(), Vec::new()));
        if replies.is_empty() {
            self.content.nodes[id as usize].text = inner.text;
        }
        self.fill(id, &inner.nodes[..own]);
        siblings.nodes.push(id);
        siblings.nodes.extend(replies);
    }

    /// Sets both views of an element's children: as they stand, and line by line.
    pub fn fill(&mut self, parent: NodeId, nodes: &[NodeId]) {
        let (mut children, mut lines, mut run) = (Nodes::new(), Nodes::new(), Nodes::new());
        let mut after_break = false;
        for &node in nodes {
            let kind = self.content[node].kind;
            match kind {
                Kind::Inline | Kind::Text => run.push(node),
                Kind::Break if after_break => {
                    let blank = self.bare(Bare::Gap);
                    self.push_gap(blank, &mut lines);
                }
                _ => self.end_run(&mut run, &mut lines),
            }
            match kind {
                Kind::Break => {}
                Kind::Gap => [&mut lines, &mut children].into_iter().for_each(|view| self.push_gap(node, view)),
                Kind::Inline | Kind::Text => children.push(node),
                _ => [&mut lines, &mut children].into_iter().for_each(|view| view.push(node)),
            }
            after_break = kind == Kind::Break;
        }
        self.end_run(&mut run, &mut lines);
        self.content.adopt(parent, children);
        self.content.nodes[parent as usize].lines = lines;
    }

    /// Gaps in a row are one gap, and one at the start parts nothing.
    fn push_gap(&self, gap: NodeId, view: &mut Nodes) {
        match view.last_mut() {
            Some(last) if self.content[*last].kind != Kind::Gap => view.push(gap),
            Some(last) if self.content[gap].tag == local_name!("hr") => *last = gap,
            _ => {}
        }
    }

    fn end_run(&mut self, run: &mut Nodes, lines: &mut Nodes) {
        if !run.is_empty() {
            let line = self.bare(Bare::Line);
            self.content.adopt(line, std::mem::take(run));
            lines.push(line);
        }
    }
}
