//! Turns a DOM into its content tree.

use html5ever::LocalName;
use url::Url;

use super::emphasis::Emphasis;
use super::{Content, Kind, Node, NodeId, Span, tags};
use crate::dom::{self, Data, Dom, Element};

const MAX_CLASSES: usize = 5;
/// Formatting around more lines than this is the page's font, and tells no field from another.
const MAX_STYLED_LINES: usize = 4;

pub(super) struct Builder<'a> {
    pub dom: &'a Dom,
    pub content: Content,
    emphasis: Emphasis,
    /// What parts the next word from the last.
    separator: Option<char>,
    in_pre: bool,
    in_frame: bool,
    in_article: bool,
}

impl Content {
    pub fn new(dom: &Dom, base: Option<Url>) -> Self {
        let mut builder = Builder {
            dom,
            content: Content { base, ..Content::default() },
            emphasis: Emphasis::find(dom),
            separator: None,
            in_pre: false,
            in_frame: false,
            in_article: false,
        };
        let mut children = builder.children(dom.root()).nodes;
        children.retain(|&child| builder.content[child].kind == Kind::Block);
        children.extend(builder.embedded_data());
        let root = builder.bare(Kind::Block, "html");
        builder.content.adopt(root, children);
        Content { root, ..builder.content }
    }
}

/// Siblings, and the text that they span together with the punctuation around them.
#[derive(Default)]
pub(super) struct Siblings {
    pub nodes: Vec<NodeId>,
    text: Span,
}

fn is_punctuation(text: &str) -> bool {
    text.chars().all(|c| c.is_whitespace() || ",;:.|/\\-–—·•~()[]<>«»‹›\"'、，：（）｜".contains(c))
}

/// Leaves the numbers that tell columns apart (`col-4`) and drops those that name a record (`post-1234`).
fn without_long_numbers(name: &str) -> String {
    let is_long = name.bytes().filter(u8::is_ascii_digit).count() > 2;
    if is_long { crate::ccm::stable_name(name) } else { name.to_owned() }
}

impl Builder<'_> {
    pub fn bare(&mut self, kind: Kind, tag: &str) -> NodeId {
        let label = self.content.store(&[tag]);
        self.content.add(Node { kind, tag: LocalName::from(tag), label, in_frame: self.in_frame, ..Node::default() })
    }

    /// Appends text to the buffer with its white space collapsed.
    pub fn write(&mut self, text: &str) -> Span {
        let buffer = &mut self.content.text;
        let mut start = None;
        for (index, word) in text.split(|c: char| c.is_whitespace() || c.is_control() || c == '\u{200b}').enumerate() {
            if index > 0 {
                self.separator.get_or_insert(' ');
            }
            if !word.is_empty() {
                buffer.extend(self.separator.take());
                start.get_or_insert(buffer.len());
                buffer.push_str(word);
            }
        }
        Span { start: start.unwrap_or(buffer.len()) as u32, end: buffer.len() as u32 }
    }

    pub fn end_line(&mut self) {
        self.separator = Some('\n');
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
                Data::Text(text) if self.in_pre => {
                    for (index, line) in text.split('\n').enumerate() {
                        if index > 0 {
                            self.append_break(siblings);
                        }
                        self.append_text(child, line, siblings);
                    }
                }
                Data::Text(text) => self.append_text(child, text, siblings),
                Data::Element(element) => self.append_element(child, element, siblings),
                Data::Other => {}
            }
        }
    }

    fn append_text(&mut self, origin: dom::NodeId, text: &str, siblings: &mut Siblings) {
        let span = self.write(text);
        self.content.origins.extend((!span.is_empty()).then_some((origin, span)));
        siblings.text = siblings.text.union(span);
        match siblings.nodes.last().map(|&last| &mut self.content.nodes[last as usize]) {
            Some(last) if last.kind == Kind::Text => last.text = last.text.union(span),
            _ if is_punctuation(text) => {}
            _ => {
                let leaf = self.bare(Kind::Text, "text");
                let node = &mut self.content.nodes[leaf as usize];
                (node.text, node.texts) = (span, 1);
                self.content.leaves.push(leaf);
                siblings.nodes.push(leaf);
            }
        }
    }

    fn append_break(&mut self, siblings: &mut Siblings) {
        self.end_line();
        siblings.nodes.push(self.bare(Kind::Break, "br"));
    }

    fn append_element(&mut self, node: dom::NodeId, element: &Element, siblings: &mut Siblings) {
        let tag = &**element.tag();
        match tag {
            _ if tags::is_unread(tag) => {}
            "br" => self.append_break(siblings),
            "hr" => {
                self.end_line();
                siblings.nodes.push(self.bare(Kind::Gap, "hr"));
            }
            "img" => siblings.nodes.extend(self.image(element)),
            "tbody" | "thead" | "tfoot" | "wbr" | "picture" => self.append_children(node, siblings),
            "a" if element.attribute("href").is_none() && element.attribute("class").is_none() => {
                self.append_children(node, siblings);
            }
            _ if self.emphasis.dissolves(self.dom, node, element) => self.append_children(node, siblings),
            _ => self.append_container(node, element, siblings),
        }
    }

    fn append_container(&mut self, node: dom::NodeId, element: &Element, siblings: &mut Siblings) {
        let tag = &**element.tag();
        let outside = (self.in_pre, self.in_frame, self.in_article);
        self.in_pre |= tag == "pre";
        self.in_frame |= !self.in_article && (tags::is_frame(element) || tag == "footer");
        self.in_frame |= tag == "button";
        self.in_article |= tag == "article";
        if tags::is_block(tag) {
            self.end_line();
        }
        let inner = if tag == "table" { self.table_rows(node) } else { self.children(node) };
        if tags::is_block(tag) {
            self.end_line();
        }
        siblings.text = siblings.text.union(inner.text);

        let count =
            |kinds: &[Kind]| inner.nodes.iter().filter(|&&node| kinds.contains(&self.content[node].kind)).count();
        let (blocks, breaks) = (count(&[Kind::Block, Kind::Gap]), count(&[Kind::Break]));
        let only_formats = (tags::is_emphasis(tag) || tag == "center") && element.attribute("class").is_none();
        if only_formats && (blocks > 0 || breaks >= MAX_STYLED_LINES) {
            siblings.nodes.extend(inner.nodes);
        } else if only_formats && breaks > 0 {
            self.append_styled_lines(element, &inner.nodes, siblings);
        } else {
            let kind = if tags::is_block(tag) || blocks > 0 { Kind::Block } else { Kind::Inline };
            self.append_filled(kind, element, inner, siblings);
        }
        (self.in_pre, self.in_frame, self.in_article) = outside;
    }

    /// Formatting that spans a line break is repeated on each line, so that the lines are siblings.
    fn append_styled_lines(&mut self, element: &Element, nodes: &[NodeId], siblings: &mut Siblings) {
        let lines: Vec<_> = nodes.split(|&node| self.content[node].kind == Kind::Break).map(<[_]>::to_vec).collect();
        for (index, nodes) in lines.into_iter().enumerate() {
            if index > 0 {
                siblings.nodes.push(self.bare(Kind::Break, "br"));
            }
            self.append_filled(Kind::Inline, element, Siblings { nodes, text: Span::default() }, siblings);
        }
    }

    fn append_filled(&mut self, kind: Kind, element: &Element, inner: Siblings, siblings: &mut Siblings) {
        let tag = &**element.tag();
        let href = element.attribute("href").map(str::trim).filter(|href| tag == "a" && !href.is_empty());
        let shows = |&node: &NodeId| !matches!(self.content[node].kind, Kind::Break | Kind::Gap);
        if !inner.nodes.iter().any(shows) && href.is_none() && !matches!(tag, "td" | "th") {
            match tag {
                "p" => siblings.nodes.push(self.bare(Kind::Gap, "gap")),
                _ if kind == Kind::Block || !inner.nodes.is_empty() => {
                    siblings.nodes.push(self.bare(Kind::Break, "br"))
                }
                _ => {}
            }
            return;
        }
        let mut node = self.describe(kind, element);
        node.href = self.content.store(&[href.unwrap_or_default()]);
        node.datetime = self.content.store(&[element.attribute("datetime").unwrap_or_default().trim()]);
        let id = self.content.add(node);
        let (mut nodes, mut text) = (inner.nodes, inner.text);
        let replies = self.content.take_replies(id, &mut nodes);
        if !replies.is_empty() {
            text = Span::default();
        }
        self.content.nodes[id as usize].text = text;
        self.fill(id, &nodes);
        siblings.nodes.push(id);
        siblings.nodes.extend(replies);
    }

    /// Sets both views of an element's children: as they stand, and line by line.
    pub fn fill(&mut self, parent: NodeId, nodes: &[NodeId]) {
        let (mut children, mut lines, mut run) = (Vec::new(), Vec::new(), Vec::new());
        let mut after_break = false;
        for &node in nodes {
            let kind = self.content[node].kind;
            match kind {
                Kind::Inline | Kind::Text => run.push(node),
                Kind::Break if after_break => {
                    let blank = self.bare(Kind::Gap, "gap");
                    self.push_gap(blank, &mut lines);
                }
                _ => lines.extend(self.line(&mut run)),
            }
            match kind {
                Kind::Break => {}
                Kind::Gap => [&mut lines, &mut children].into_iter().for_each(|view| self.push_gap(node, view)),
                Kind::Inline | Kind::Text => children.push(node),
                _ => [&mut lines, &mut children].into_iter().for_each(|view| view.push(node)),
            }
            after_break = kind == Kind::Break;
        }
        lines.extend(self.line(&mut run));
        self.content.adopt(parent, children);
        self.content.nodes[parent as usize].lines = lines;
    }

    /// Gaps in a row are one gap, and one at the start parts nothing.
    fn push_gap(&self, gap: NodeId, view: &mut Vec<NodeId>) {
        match view.last_mut() {
            Some(last) if self.content[*last].kind != Kind::Gap => view.push(gap),
            Some(last) if &*self.content[gap].tag == "hr" => *last = gap,
            _ => {}
        }
    }

    fn line(&mut self, run: &mut Vec<NodeId>) -> Option<NodeId> {
        run.first()?;
        let line = self.bare(Kind::Line, "line");
        self.content.adopt(line, std::mem::take(run));
        Some(line)
    }

    fn image(&mut self, element: &Element) -> Option<NodeId> {
        let address = tags::image_address(element)?;
        let is_spacer = ["width", "height"].iter().any(|side| matches!(element.attribute(side), Some("0" | "1")));
        if is_spacer {
            return None;
        }
        let alt = element.attribute("alt").unwrap_or_default().split_whitespace().collect::<Vec<_>>().join(" ");
        let (src, alt) = (self.content.store(&[address]), self.content.store(&[&alt]));
        let node = Node { src, alt, images: 1, ..self.describe(Kind::Inline, element) };
        Some(self.content.add(node))
    }

    pub fn describe(&mut self, kind: Kind, element: &Element) -> Node {
        let label = match element.classes().next() {
            Some(class) => self.content.store(&[element.tag(), ".", &crate::ccm::stable_name(class)]),
            None => self.content.store(&[element.tag()]),
        };
        let mut attributes = Span::default();
        let mut note = |parts: &[&str]| attributes = attributes.union(self.content.store(parts));
        if let Some(id) = element.attribute("id").and_then(|id| id.split_whitespace().next()) {
            note(&["#", &crate::ccm::stable_name(id), "\n"]);
        }
        for class in element.classes().take(MAX_CLASSES) {
            note(&[".", &without_long_numbers(class), "\n"]);
        }
        for attribute in element.attributes.iter().filter(|attribute| tags::is_telling(&attribute.name.local)) {
            let value = attribute.value.split_whitespace().next().unwrap_or_default();
            note(&["[", &attribute.name.local, "=", &without_long_numbers(value), "]\n"]);
        }
        let (in_frame, is_hidden) = (self.in_frame, tags::is_hidden(element));
        Node { kind, tag: element.tag().clone(), label, attributes, in_frame, is_hidden, ..Node::default() }
    }
}
