//! Changes to a parsed page. What a reader does not see is flagged and stays in its place, so that a selector which
//! counts elements holds for the page as it was saved.

use html5ever::LocalName;

use super::{
    Attribute, DOCUMENT, Dom, NONE, Names, Nature, Node, NodeId, Run, Space, Stored, StoredElement, Stretch, arena,
};

/// Attributes that no page can have, since their names hold a space: what the element's value is called, and the
/// address of its picture.
pub(crate) const GIVEN_NAME: &str = " name";
pub(crate) const GIVEN_SOURCE: &str = " src";

#[derive(Clone, Copy, Debug)]
pub(crate) enum Flag {
    Unseen = 1,
    /// Its children are read in its place.
    Dissolved = 2,
    /// Its text is never glued to that of its neighbours.
    Apart = 4,
    /// An amount that no longer holds.
    Struck = 8,
    /// The file does not have it in this place.
    Made = 16,
    /// The comments around what a page shows until a streamed part arrives.
    OpensFallback = 32,
    ClosesFallback = 64,
    /// A text that is known to be all ASCII white space. Not every such text has the flag.
    Blank = 128,
}

impl Dom {
    #[inline]
    pub fn is(&self, node: NodeId, flag: Flag) -> bool {
        self.nodes[node as usize].flags & flag as u8 != 0
    }

    pub fn flag(&mut self, node: NodeId, flag: Flag) {
        self.nodes[node as usize].flags |= flag as u8;
        self.edits += 1;
    }

    /// Rises whenever a node is flagged or moved.
    pub fn edits(&self) -> usize {
        self.edits
    }

    #[inline]
    pub fn parent(&self, node: NodeId) -> Option<NodeId> {
        Some(self.nodes[node as usize].parent).filter(|&parent| parent != NONE)
    }

    #[inline]
    pub fn next(&self, node: NodeId) -> Option<NodeId> {
        Some(self.nodes[node as usize].next).filter(|&next| next != NONE)
    }

    pub fn previous(&self, node: NodeId) -> Option<NodeId> {
        Some(self.nodes[node as usize].previous).filter(|&previous| previous != NONE)
    }

    /// Empty for a node that is no element.
    #[inline]
    pub fn tag(&self, node: NodeId) -> &str {
        self.element(node).map_or("", |element| element.tag())
    }

    #[inline(always)]
    pub fn attribute(&self, node: NodeId, name: &str) -> Option<&str> {
        self.element(node)?.attribute(name)
    }

    /// `node` and all below it, in the page's order.
    pub fn subtree(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::successors(Some(node), move |&(mut at)| {
            let mut next = self.nodes[at as usize].first_child;
            while next == NONE && at != node && at != NONE {
                (next, at) = (self.nodes[at as usize].next, self.nodes[at as usize].parent);
            }
            (next != NONE).then_some(next)
        })
    }

    #[inline(always)]
    pub fn nature(&self, node: NodeId) -> Nature {
        self.element(node).map_or(Nature::Other, |element| element.nature())
    }

    /// Quicker than comparing the tag as text.
    #[inline(always)]
    pub fn is_any(&self, node: NodeId, tags: &[LocalName]) -> bool {
        self.element(node).is_some_and(|element| tags.iter().any(|tag| tag == element.tag()))
    }

    /// The node that holds what is inside an element. That of a `<template>` is not attached to the page.
    pub fn holder(&self, node: NodeId) -> NodeId {
        let is_template =
            |element: super::Element<'_>| &**element.tag() == "template" && element.stored.space == Space::Html;
        node + NodeId::from(self.element(node).is_some_and(is_template))
    }

    pub fn depth(&self) -> usize {
        let (mut stack, mut deepest) = (vec![(DOCUMENT, 0)], 0);
        while let Some((node, depth)) = stack.pop() {
            deepest = deepest.max(depth);
            let elements = self.children(node).filter(|&child| self.element(child).is_some());
            stack.extend(elements.map(|child| (child, depth + 1)));
        }
        deepest
    }

    pub fn make_element(&mut self, tag: &str) -> NodeId {
        self.make(Stored::Element(StoredElement::new(tag.into(), Space::Html, Run::default())))
    }

    pub fn make_text(&mut self, text: &str) -> NodeId {
        let text = self.store(text);
        self.make(Stored::Text(text))
    }

    fn store(&mut self, text: &str) -> Stretch {
        self.buffer.push_str(text);
        Stretch::new(self.buffer.len() - text.len(), self.buffer.len())
    }

    fn make(&mut self, data: Stored) -> NodeId {
        self.nodes.push(Node { flags: Flag::Made as u8, ..Node::new(data) });
        self.nodes.len() as NodeId - 1
    }

    /// An attribute that it has already stays as it is.
    pub fn set_attribute(&mut self, node: NodeId, name: &str, value: &str) {
        if self.attribute(node, name).is_some() {
            return;
        }
        let attribute =
            Attribute { name: self.store(name), value: self.store(value), key: Names::one(name.as_bytes()) };
        if let Stored::Element(element) = &mut self.nodes[node as usize].data {
            element.attributes.push(&mut self.attributes, attribute);
        }
    }

    /// Moves `node` under `parent`, ahead of `before` or else last.
    pub fn place(&mut self, node: NodeId, parent: NodeId, before: Option<NodeId>) {
        let Node { parent: old, previous, next, .. } = self.nodes[node as usize];
        if old != NONE {
            arena::link(&mut self.nodes, old, previous, next);
        }
        let last = self.nodes[parent as usize].last_child;
        let previous = before.map_or(last, |before| self.nodes[before as usize].previous);
        self.nodes[node as usize].parent = parent;
        arena::link(&mut self.nodes, parent, previous, node);
        arena::link(&mut self.nodes, parent, node, before.unwrap_or(NONE));
        self.flag(node, Flag::Made);
    }

    pub fn place_before(&mut self, node: NodeId, sibling: NodeId) {
        if let Some(parent) = self.parent(sibling) {
            self.place(node, parent, Some(sibling));
        }
    }

    pub fn move_children(&mut self, from: NodeId, parent: NodeId, before: Option<NodeId>) {
        for child in self.children(from).collect::<Vec<_>>() {
            self.place(child, parent, before);
        }
    }
}
