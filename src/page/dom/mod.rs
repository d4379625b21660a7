//! A page parsed by html5ever into a flat arena.

mod attributes;
mod edit;
mod parse;
mod reader;
mod sink;
#[cfg(test)]
mod tests;
mod tokens;

use html5ever::{LocalName, Namespace, local_name, ns};
use url::Url;

use attributes::{Attributes, Run};
pub(crate) use edit::{Flag, GIVEN_NAME, GIVEN_SOURCE};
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
    attributes: &'a Attributes,
}

impl<'a> Element<'a> {
    pub fn tag(self) -> &'a LocalName {
        &self.stored.tag
    }

    fn is_html(self) -> bool {
        self.stored.namespace == ns!(html)
    }

    #[inline]
    pub fn attribute(self, name: &str) -> Option<&'a str> {
        self.attributes.value(self.stored.attributes, name)
    }

    /// Each name with its value.
    pub fn attributes(self) -> impl Iterator<Item = (&'a str, &'a str)> + Clone {
        self.attributes.pairs(self.stored.attributes)
    }

    pub fn classes(self) -> impl Iterator<Item = &'a str> {
        self.attribute("class").unwrap_or_default().split_ascii_whitespace()
    }
}

#[derive(Debug)]
struct StoredElement {
    tag: LocalName,
    namespace: Namespace,
    attributes: Run,
}

#[derive(Debug)]
enum Stored {
    Other,
    Element(StoredElement),
    /// Its place among the texts.
    Text(u32),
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
    attributes: Attributes,
    /// All texts, and where each begins and the last one ends.
    text: String,
    text_bounds: Vec<u32>,
    metadata: Vec<NodeId>,
}

impl Dom {
    pub fn node_count(&self) -> usize {
        self.nodes.len()
    }

    /// The `html` element, which the parser always makes.
    pub fn root(&self) -> NodeId {
        self.children(DOCUMENT).find(|&node| self.element(node).is_some()).unwrap_or(DOCUMENT)
    }

    #[inline]
    pub fn data(&self, node: NodeId) -> Data<'_> {
        match &self.nodes[node as usize].data {
            Stored::Other => Data::Other,
            Stored::Element(stored) => Data::Element(Element { stored, attributes: &self.attributes }),
            &Stored::Text(text) => {
                let [start, end] = [text, text + 1].map(|bound| self.text_bounds[bound as usize] as usize);
                Data::Text(&self.text[start..end])
            }
        }
    }

    #[inline]
    pub fn element(&self, node: NodeId) -> Option<Element<'_>> {
        match &self.nodes[node as usize].data {
            Stored::Element(stored) => Some(Element { stored, attributes: &self.attributes }),
            _ => None,
        }
    }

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
        (0..self.nodes.len() as NodeId).filter_map(|node| Some((node, self.element(node)?)))
    }

    /// The `base`, `link`, `meta`, `script` and `title` elements among them.
    pub fn metadata(&self) -> impl Iterator<Item = (NodeId, Element<'_>)> {
        self.metadata.iter().filter_map(|&node| Some((node, self.element(node)?)))
    }

    /// The names and values of the attributes that are longer than `bytes`, whatever their elements.
    pub fn long_attributes(&self, bytes: usize) -> impl Iterator<Item = (&str, &str)> {
        self.attributes.longer_than(bytes)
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
        let runs = self.attributes.append(&written.attributes);
        self.metadata.extend(written.metadata.iter().map(|node| node + offset));
        let (texts, bytes) = (self.text_bounds.len() as u32, self.text.len() as u32);
        self.text.push_str(&written.text);
        self.text_bounds.extend(written.text_bounds.iter().map(|bound| bound + bytes));
        for grafted in &mut written.nodes {
            match &mut grafted.data {
                Stored::Element(StoredElement { attributes: run, .. }) => {
                    *run = Run { start: run.start + runs, end: run.end + runs };
                }
                Stored::Text(text) => *text += texts,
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
            sink::link(&mut self.nodes, parent, previous, child);
            sink::link(&mut self.nodes, parent, child, next);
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
