//! The nodes of a page while it is parsed. It notes the first limit that the page passes.

use std::collections::BTreeMap;

use html5ever::local_name;

use super::{Attribute, Dom, Flag, Limits, NONE, Names, Nature, Node, NodeId, Run, Stored, StoredElement, Stretch};
use crate::error::Skip;

const ATTRIBUTE_BYTES_A_NODE: usize = 32;

pub(super) struct Arena<'p> {
    pub nodes: Vec<Node>,
    attributes: Vec<Attribute>,
    /// A stretch is one of the page, or else of what is added after it. That is bytes, since a tokenizer may part a
    /// character.
    page: &'p str,
    pub added: Vec<u8>,
    /// The texts that came in pieces.
    joined: BTreeMap<NodeId, Vec<u8>>,
    metadata: Vec<NodeId>,
    attribute_bytes: usize,
    /// Whether the depths of the nodes are stale.
    pub has_moved_nodes: bool,
    limits: Limits,
    max_nodes: usize,
    pub passed: Option<Skip>,
}

impl<'p> Arena<'p> {
    /// `page` is empty unless stretches will be taken of it.
    pub fn new(page: &'p str, page_bytes: usize, limits: Limits) -> Self {
        let mut nodes = Vec::with_capacity(page_bytes / 28);
        nodes.push(Node::new(Stored::Other));
        Self {
            nodes,
            attributes: Vec::with_capacity(page_bytes / 56),
            page,
            added: Vec::with_capacity(page_bytes / 16),
            joined: BTreeMap::new(),
            metadata: Vec::new(),
            attribute_bytes: 0,
            has_moved_nodes: false,
            limits,
            max_nodes: page_bytes.saturating_add(limits.extra_nodes),
            passed: None,
        }
    }

    /// Where the next added byte will stand.
    pub fn end(&self) -> usize {
        self.page.len() + self.added.len()
    }

    pub fn add(&mut self, text: &str) -> Stretch {
        self.added.extend_from_slice(text.as_bytes());
        Stretch::new(self.end() - text.len(), self.end())
    }

    #[inline(always)]
    pub fn bytes(&self, stretch: Stretch) -> &[u8] {
        match (stretch.start as usize).checked_sub(self.page.len()) {
            None => &self.page.as_bytes()[stretch.range()],
            Some(start) => &self.added[start..start + stretch.len()],
        }
    }

    pub fn text(&self, stretch: Stretch) -> &str {
        str::from_utf8(self.bytes(stretch)).unwrap_or_default()
    }

    pub fn element(&self, node: NodeId) -> &StoredElement {
        match &self.nodes[node as usize].data {
            Stored::Element(element) => element,
            _ => unreachable!("only elements are ever open"),
        }
    }

    pub fn pairs(&self, run: Run) -> impl Iterator<Item = (&str, &str)> {
        run.of(&self.attributes).iter().map(|own| (self.text(own.name), self.text(own.value)))
    }

    pub fn has(&self, run: Run, name: &[u8]) -> bool {
        run.of(&self.attributes).iter().any(|own| self.bytes(own.name) == name)
    }

    /// Unless the run has the name already.
    #[inline(always)]
    pub fn add_attribute(&mut self, run: &mut Run, name: Stretch, value: Stretch) {
        let key = Names::one(self.bytes(name));
        if !run.names.meets(key) || !self.has(*run, self.bytes(name)) {
            run.push(&mut self.attributes, Attribute { name, value, key });
            if run.len() > self.limits.attributes {
                self.pass(Skip::TooManyAttributes(self.limits.attributes));
            }
        }
    }

    /// The tree builder repeats an open formatting tag in each paragraph, however long its attributes are.
    pub fn count_copy(&mut self, run: Run) {
        self.attribute_bytes +=
            run.of(&self.attributes).iter().map(|own| own.name.len() + own.value.len()).sum::<usize>();
        if self.attribute_bytes / ATTRIBUTE_BYTES_A_NODE > self.max_nodes {
            self.pass(Skip::TooManyNodes(self.max_nodes));
        }
    }

    #[cold]
    fn pass(&mut self, limit: Skip) {
        self.passed.get_or_insert(limit);
    }

    #[inline(always)]
    pub fn create(&mut self, data: Stored) -> NodeId {
        self.nodes.push(Node::new(data));
        if self.nodes.len() > self.max_nodes {
            self.pass(Skip::TooManyNodes(self.max_nodes));
        }
        self.nodes.len() as NodeId - 1
    }

    #[inline(always)]
    pub fn create_element(&mut self, element: StoredElement) -> NodeId {
        let is_metadata = || {
            [local_name!("link"), local_name!("meta"), local_name!("script"), local_name!("title")]
                .contains(&element.tag)
                || matches!(&*element.tag, "noscript" | "style" | "template")
        };
        if (element.nature == Nature::Unread && is_metadata()) || element.tag == local_name!("base") {
            self.metadata.push(self.nodes.len() as NodeId);
        }
        self.create(Stored::Element(element))
    }

    /// The arena keeps where a comment stood, and needs only its first three bytes to tell a framework's marker.
    pub fn create_comment(&mut self, opening: &[u8]) -> NodeId {
        let comment = self.create(Stored::Other);
        self.nodes[comment as usize].flags = match opening {
            b"$" | b"$?" | b"$!" | b"$~" => Flag::OpensFallback as u8,
            b"/$" | b"pl-" => Flag::ClosesFallback as u8,
            _ => 0,
        };
        comment
    }

    #[inline(always)]
    fn ahead_of(&self, parent: NodeId, before: NodeId) -> NodeId {
        match before {
            NONE => self.nodes[parent as usize].last_child,
            _ => self.nodes[before as usize].previous,
        }
    }

    /// Puts a node that has no parent under `parent`, ahead of `before` or else last.
    #[inline(always)]
    pub fn insert(&mut self, parent: NodeId, before: NodeId, child: NodeId) {
        let (previous, depth) = (self.ahead_of(parent, before), self.nodes[parent as usize].depth + 1);
        let node = &mut self.nodes[child as usize];
        (node.parent, node.depth) = (parent, depth);
        if depth as usize > self.limits.depth && matches!(node.data, Stored::Element(_)) {
            self.pass(Skip::TooDeep(self.limits.depth));
        }
        link(&mut self.nodes, parent, previous, child);
        link(&mut self.nodes, parent, child, before);
    }

    /// The same for a text, which joins a text ahead of it.
    #[inline(always)]
    pub fn insert_text(&mut self, parent: NodeId, before: NodeId, text: Stretch, is_blank: bool) {
        let previous = self.ahead_of(parent, before);
        if let Some(&Node { data: Stored::Text(ahead), .. }) = self.nodes.get(previous as usize) {
            return self.join(previous, ahead, text);
        }
        let node = self.create(Stored::Text(text));
        self.nodes[node as usize].flags = if is_blank { Flag::Blank as u8 } else { 0 };
        self.insert(parent, before, node);
    }

    fn join(&mut self, node: NodeId, ahead: Stretch, text: Stretch) {
        let mut whole = self.joined.remove(&node).unwrap_or_else(|| self.bytes(ahead).to_vec());
        whole.extend_from_slice(self.bytes(text));
        self.joined.insert(node, whole);
        self.nodes[node as usize].flags = 0;
    }

    pub fn detach(&mut self, node: NodeId) {
        let Node { parent, previous, next, .. } = self.nodes[node as usize];
        if parent != NONE {
            link(&mut self.nodes, parent, previous, next);
            self.nodes[node as usize].parent = NONE;
            self.has_moved_nodes = true;
        }
    }

    pub fn finish(mut self) -> Result<Dom, Skip> {
        self.passed.take().map_or(Ok(()), Err)?;
        for (node, text) in std::mem::take(&mut self.joined) {
            self.nodes[node as usize].data = Stored::Text(Stretch::new(self.end(), self.end() + text.len()));
            self.added.extend(text);
        }
        // With room for the few words that are added when the page is arranged.
        let mut buffer = String::with_capacity(self.end() + self.end() / 32);
        buffer.extend([self.page, str::from_utf8(&self.added).expect("whole stretches of a valid text were added")]);
        let dom = Dom { nodes: self.nodes, attributes: self.attributes, buffer, metadata: self.metadata, edits: 0 };
        // Later stages recurse, and rely on this bound.
        let is_too_deep = self.has_moved_nodes && dom.depth() > self.limits.depth;
        if is_too_deep { Err(Skip::TooDeep(self.limits.depth)) } else { Ok(dom) }
    }
}

/// Makes `left` and `right` neighbours under `parent`; either may be its edge.
#[inline(always)]
pub(super) fn link(nodes: &mut [Node], parent: NodeId, left: NodeId, right: NodeId) {
    match left {
        NONE => nodes[parent as usize].first_child = right,
        _ => nodes[left as usize].next = right,
    }
    match right {
        NONE => nodes[parent as usize].last_child = left,
        _ => nodes[right as usize].previous = left,
    }
}
