//! A page parsed into a flat arena, as a browser would parse it.

mod arena;
mod attributes;
mod builder;
mod edit;
mod nature;
mod parse;
mod quick;
mod reader;
mod sink;
#[cfg(test)]
mod tests;
mod tokens;

use html5ever::{LocalName, local_name};
use url::Url;

pub(crate) use attributes::Names;
use attributes::{Attribute, Run, Stretch};
pub(crate) use edit::{Flag, GIVEN_NAME, GIVEN_SOURCE};
pub(crate) use nature::Nature;
pub(crate) use parse::{Limits, declared_encoding, parse};

pub(crate) type NodeId = u32;
const NONE: NodeId = NodeId::MAX;
const DOCUMENT: NodeId = 0;

#[derive(Clone, Copy)]
pub(crate) enum Data<'a> {
    /// The document, a `<template>`'s contents or a comment.
    Other,
    Element(Element<'a>),
    Text(&'a str),
}

#[derive(Clone, Copy)]
pub(crate) struct Element<'a> {
    stored: &'a StoredElement,
    dom: &'a Dom,
    id: NodeId,
}

impl<'a> Element<'a> {
    pub fn id(self) -> NodeId {
        self.id
    }

    #[inline(always)]
    pub fn tag(self) -> &'a LocalName {
        &self.stored.tag
    }

    #[inline(always)]
    pub fn nature(self) -> Nature {
        self.stored.nature
    }

    /// If not, it has none of them.
    #[inline(always)]
    pub fn may_have(self, names: Names) -> bool {
        self.stored.attributes.names.meets(names)
    }

    #[inline(always)]
    pub fn attribute(self, name: &str) -> Option<&'a str> {
        let key = Names::one(name.as_bytes());
        if !self.may_have(key) {
            return None;
        }
        let Dom { attributes, buffer, .. } = self.dom;
        let is_named = |own: &&Attribute| own.key == key && buffer.as_bytes()[own.name.range()] == *name.as_bytes();
        self.stored.attributes.of(attributes).iter().find(is_named).map(|own| &buffer[own.value.range()])
    }

    /// Each name with its value.
    #[inline]
    pub fn attributes(self) -> impl Iterator<Item = (&'a str, &'a str)> + Clone {
        self.stored.attributes.of(&self.dom.attributes).iter().map(|own| self.dom.pair(own))
    }

    /// Those with these names, and perhaps a few others.
    #[inline(always)]
    pub fn attributes_among(self, names: Names) -> impl Iterator<Item = (&'a str, &'a str)> {
        let own = if self.may_have(names) { self.stored.attributes.of(&self.dom.attributes) } else { &[] };
        own.iter().filter(move |own| own.key.meets(names)).map(|own| self.dom.pair(own))
    }

    #[inline]
    pub fn classes(self) -> impl Iterator<Item = &'a str> {
        self.attribute("class").unwrap_or_default().split_ascii_whitespace()
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Space {
    Html,
    Svg,
    Math,
}

#[derive(Debug)]
struct StoredElement {
    tag: LocalName,
    space: Space,
    nature: Nature,
    attributes: Run,
}

impl StoredElement {
    fn new(tag: LocalName, space: Space, attributes: Run) -> Self {
        Self { nature: Nature::of(&tag), tag, space, attributes }
    }
}

#[derive(Debug)]
enum Stored {
    Other,
    Element(StoredElement),
    Text(Stretch),
}

#[derive(Debug)]
struct Node {
    data: Stored,
    parent: NodeId,
    first_child: NodeId,
    last_child: NodeId,
    previous: NodeId,
    next: NodeId,
    /// Depth when attached. Moving a subtree leaves it stale.
    depth: u32,
    flags: u8,
}

impl Node {
    #[inline(always)]
    fn new(data: Stored) -> Self {
        Self { data, parent: NONE, first_child: NONE, last_child: NONE, previous: NONE, next: NONE, depth: 0, flags: 0 }
    }
}

#[derive(Debug)]
pub(crate) struct Dom {
    nodes: Vec<Node>,
    attributes: Vec<Attribute>,
    /// All texts, names and values.
    buffer: String,
    metadata: Vec<NodeId>,
    edits: usize,
}

impl Dom {
    pub fn node_count(&self) -> usize {
        self.nodes.len()
    }

    pub fn bytes_in_memory(&self) -> usize {
        self.nodes.capacity() * size_of::<Node>()
            + self.attributes.capacity() * size_of::<Attribute>()
            + self.buffer.capacity()
    }

    #[inline(always)]
    fn pair(&self, attribute: &Attribute) -> (&str, &str) {
        (&self.buffer[attribute.name.range()], &self.buffer[attribute.value.range()])
    }

    /// The `html` element, which the parser always makes.
    pub fn root(&self) -> NodeId {
        self.children(DOCUMENT).find(|&node| self.element(node).is_some()).unwrap_or(DOCUMENT)
    }

    #[inline(always)]
    pub fn data(&self, node: NodeId) -> Data<'_> {
        match &self.nodes[node as usize].data {
            Stored::Other => Data::Other,
            Stored::Element(stored) => Data::Element(Element { stored, dom: self, id: node }),
            Stored::Text(text) => Data::Text(&self.buffer[text.range()]),
        }
    }

    #[inline(always)]
    pub fn element(&self, node: NodeId) -> Option<Element<'_>> {
        match &self.nodes[node as usize].data {
            Stored::Element(stored) => Some(Element { stored, dom: self, id: node }),
            _ => None,
        }
    }

    /// A place in memory that is this node's alone.
    pub fn identity(&self, node: NodeId) -> &u32 {
        &self.nodes[node as usize].depth
    }

    #[inline(always)]
    pub fn children(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        let some = |node: NodeId| (node != NONE).then_some(node);
        std::iter::successors(some(self.nodes[node as usize].first_child), move |&child| {
            some(self.nodes[child as usize].next)
        })
    }

    /// The elements around `node`, nearest first.
    pub fn ancestors(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        self.follow(node, |node| node.parent)
    }

    /// The elements that stand before `node` in the file's own markup, nearest first.
    pub fn elements_before(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        self.follow(node, |node| node.previous).filter(|&node| !self.is(node, Flag::Made))
    }

    fn follow(&self, node: NodeId, link: fn(&Node) -> NodeId) -> impl Iterator<Item = NodeId> {
        let next = move |&node: &NodeId| Some(link(&self.nodes[node as usize])).filter(|&next| next != NONE);
        std::iter::successors(Some(node), next).skip(1).filter(|&node| self.element(node).is_some())
    }

    /// The texts that stand right before and right after `node`.
    pub fn texts_around(&self, node: NodeId) -> (&str, &str) {
        let text = |sibling: NodeId| match (sibling != NONE).then(|| self.data(sibling)) {
            Some(Data::Text(text)) => text,
            _ => "",
        };
        (text(self.nodes[node as usize].previous), text(self.nodes[node as usize].next))
    }

    /// Every element, in the order that the parser made them.
    pub fn elements(&self) -> impl Iterator<Item = (NodeId, Element<'_>)> {
        (0..).zip(&self.nodes).filter_map(|(id, node)| match &node.data {
            Stored::Element(stored) => Some((id, Element { stored, dom: self, id })),
            _ => None,
        })
    }

    /// The `base`, `link`, `meta`, `noscript`, `script`, `style`, `template` and `title` elements among them.
    pub fn metadata(&self) -> impl Iterator<Item = (NodeId, Element<'_>)> {
        self.metadata.iter().filter_map(|&node| Some((node, self.element(node)?)))
    }

    /// The names and values of the attributes that are longer than `bytes`, whatever their elements.
    pub fn long_attributes(&self, bytes: usize) -> impl Iterator<Item = (&str, &str)> {
        let is_long = move |own: &&Attribute| own.value.len() > bytes;
        let elements = self.attributes.iter().find(is_long).into_iter().flat_map(|_| self.elements());
        let all = elements.flat_map(|(_, element)| element.stored.attributes.of(&self.attributes));
        all.filter(is_long).map(|own| self.pair(own))
    }

    /// The text of an element that holds only text, such as `script` or `title`.
    pub fn raw_text(&self, node: NodeId) -> &str {
        match self.children(node).next().map(|child| self.data(child)) {
            Some(Data::Text(text)) => text,
            _ => "",
        }
    }

    /// The scripts that stand in the page itself, with their code.
    pub fn inline_scripts(&self) -> (Vec<NodeId>, Vec<&str>) {
        let is_code = |element: Element<'_>| {
            element.attribute("type").is_none_or(|kind| kind.is_empty() || kind.to_ascii_lowercase().contains("script"))
        };
        let scripts =
            self.metadata().filter(|&(_, element)| *element.tag() == local_name!("script") && is_code(element));
        scripts.map(|(node, _)| (node, self.raw_text(node))).filter(|(_, code)| !code.is_empty()).unzip()
    }

    /// Puts the body of `written` right after `node`, as `document.write` would.
    pub fn graft(&mut self, node: NodeId, mut written: Self) {
        let Some(body) = written.children(written.root()).last() else { return };
        let (offset, Node { parent, next, .. }) = (self.nodes.len() as NodeId, &self.nodes[node as usize]);
        let (parent, next, children) = (*parent, *next, written.children(body).collect::<Vec<_>>());
        let (runs, bytes) = (self.attributes.len(), self.buffer.len());
        let moved =
            |own: &Attribute| Attribute { name: own.name.moved_by(bytes), value: own.value.moved_by(bytes), ..*own };
        self.attributes.extend(written.attributes.iter().map(moved));
        self.metadata.extend(written.metadata.iter().map(|node| node + offset));
        self.buffer.push_str(&written.buffer);
        for grafted in &mut written.nodes {
            match &mut grafted.data {
                Stored::Element(StoredElement { attributes: run, .. }) => run.places = run.places.moved_by(runs),
                Stored::Text(text) => *text = text.moved_by(bytes),
                Stored::Other => {}
            }
            let links = [
                &mut grafted.parent,
                &mut grafted.first_child,
                &mut grafted.last_child,
                &mut grafted.previous,
                &mut grafted.next,
            ];
            links.into_iter().filter(|link| **link != NONE).for_each(|link| *link += offset);
        }
        self.nodes.append(&mut written.nodes);
        let mut previous = node;
        for child in children.into_iter().map(|child| child + offset).filter(|_| parent != NONE) {
            self.nodes[child as usize].parent = parent;
            arena::link(&mut self.nodes, parent, previous, child);
            arena::link(&mut self.nodes, parent, child, next);
            previous = child;
        }
    }

    /// The page's own address, and the one that its links are relative to. Its container may know the first.
    pub fn addresses(&self, known: Option<Url>) -> (Option<Url>, Option<Url>) {
        let href = |wanted: fn(Element<'_>) -> bool| {
            self.metadata().find(|&(_, element)| wanted(element)).and_then(|(_, element)| element.attribute("href"))
        };
        let base = href(|element| *element.tag() == local_name!("base") && element.attribute("href").is_some());
        let canonical = href(|element| {
            *element.tag() == local_name!("link")
                && element.attribute("rel").is_some_and(|rel| rel.eq_ignore_ascii_case("canonical"))
        });
        let resolve = |href: Option<&str>, against: Option<&Url>| {
            Url::options().base_url(against).parse(href?).ok().filter(|url| url.scheme().starts_with("http"))
        };
        if known.is_some() {
            return (known.clone(), resolve(base, known.as_ref()).or(known));
        }
        let canonical = resolve(canonical, resolve(base, None).as_ref());
        let base = resolve(base, canonical.as_ref());
        let is_own = |base: &Url| !is_shared(base) && (!base.path().ends_with('/') || canonical.is_none());
        (base.clone().filter(is_own).or_else(|| canonical.clone()), base.or(canonical))
    }
}

/// Whether many pages may have this base. A folder names one page only by a number or by several words.
fn is_shared(base: &Url) -> bool {
    let folder = base.path().rsplit_once('/').filter(|(_, file)| file.is_empty() || file.starts_with("index."));
    let names_one = |path: &str| {
        let last = path.rsplit('/').next().unwrap_or_default();
        path.bytes().filter(u8::is_ascii_digit).count() >= 3 || (last.contains(['-', '_', '+', '%']) && last.len() > 6)
    };
    base.query().is_none() && folder.is_some_and(|(path, _)| !names_one(path))
}
