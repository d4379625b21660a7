//! The tree sink that html5ever builds the arena through. It notes the first limit that a page passes.

use std::borrow::Cow;
use std::cell::{OnceCell, Ref, RefCell};

use html5ever::tendril::StrTendril;
use html5ever::tree_builder::{ElementFlags, NodeOrText, QuirksMode, TreeSink};
use html5ever::{Attribute, QualName};

use super::{DOCUMENT, Data, Dom, Element, Limits, NONE, Node, NodeId};
use crate::error::Skip;

pub(super) struct Sink {
    nodes: RefCell<Vec<Node>>,
    /// Depth when attached. Moving a subtree leaves it stale, so it only serves to stop early.
    depths: RefCell<Vec<usize>>,
    integration_points: RefCell<Vec<NodeId>>,
    limits: Limits,
    max_nodes: usize,
    passed: OnceCell<Skip>,
}

impl Sink {
    pub fn new(limits: Limits, page_bytes: usize) -> Self {
        let sink = Self {
            nodes: RefCell::new(Vec::with_capacity(page_bytes / 40)),
            depths: RefCell::new(Vec::with_capacity(page_bytes / 40)),
            integration_points: RefCell::default(),
            limits,
            max_nodes: page_bytes.saturating_add(limits.extra_nodes),
            passed: OnceCell::new(),
        };
        sink.create(Data::Other);
        sink
    }

    fn pass(&self, limit: Skip) {
        self.passed.get_or_init(|| limit);
    }

    pub fn has_passed_limit(&self) -> bool {
        self.passed.get().is_some()
    }

    pub fn check_attributes(&self, count: usize) {
        if count > self.limits.attributes {
            self.pass(Skip::TooManyAttributes(self.limits.attributes));
        }
    }

    fn create(&self, data: Data) -> NodeId {
        let mut nodes = self.nodes.borrow_mut();
        nodes.push(Node { data, parent: NONE, first_child: NONE, last_child: NONE, previous: NONE, next: NONE });
        self.depths.borrow_mut().push(0);
        if nodes.len() > self.max_nodes {
            self.pass(Skip::TooManyNodes(self.max_nodes));
        }
        nodes.len() as NodeId - 1
    }

    /// Puts `child` under `parent` ahead of `before`, or last. Text joins the text ahead of it.
    fn insert(&self, parent: NodeId, before: NodeId, child: NodeOrText<NodeId>) {
        if let NodeOrText::AppendNode(node) = &child {
            self.remove_from_parent(node);
        }
        let previous = match before {
            NONE => self.nodes.borrow()[parent as usize].last_child,
            _ => self.nodes.borrow()[before as usize].previous,
        };
        let child = match child {
            NodeOrText::AppendNode(node) => node,
            NodeOrText::AppendText(text) => {
                if let Some(Node { data: Data::Text(ahead), .. }) = self.nodes.borrow_mut().get_mut(previous as usize) {
                    return ahead.push_tendril(&text);
                }
                self.create(Data::Text(text))
            }
        };
        let mut nodes = self.nodes.borrow_mut();
        let node = &mut nodes[child as usize];
        (node.parent, node.previous, node.next) = (parent, previous, before);
        let is_element = matches!(node.data, Data::Element(_));
        link(&mut nodes, parent, previous, child);
        link(&mut nodes, parent, child, before);

        let mut depths = self.depths.borrow_mut();
        depths[child as usize] = depths[parent as usize] + 1;
        if is_element && depths[child as usize] > self.limits.depth {
            self.pass(Skip::TooDeep(self.limits.depth));
        }
    }
}

/// Makes `left` and `right` neighbours under `parent`; either may be its edge.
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

impl TreeSink for Sink {
    type Handle = NodeId;
    type Output = Result<Dom, Skip>;
    type ElemName<'a> = Ref<'a, QualName>;

    fn finish(self) -> Self::Output {
        self.passed.into_inner().map_or(Ok(Dom { nodes: self.nodes.into_inner() }), Err)
    }

    fn parse_error(&self, _: Cow<'static, str>) {}

    fn get_document(&self) -> NodeId {
        DOCUMENT
    }

    fn elem_name<'a>(&'a self, target: &'a NodeId) -> Ref<'a, QualName> {
        Ref::map(self.nodes.borrow(), |nodes| match &nodes[*target as usize].data {
            Data::Element(element) => &element.name,
            _ => unreachable!("html5ever asks only for the names of elements"),
        })
    }

    fn create_element(&self, name: QualName, attributes: Vec<Attribute>, flags: ElementFlags) -> NodeId {
        self.check_attributes(attributes.len());
        let element = self.create(Data::Element(Element { name, attributes }));
        if flags.template {
            self.create(Data::Other);
        }
        if flags.mathml_annotation_xml_integration_point {
            self.integration_points.borrow_mut().push(element);
        }
        element
    }

    fn create_comment(&self, _: StrTendril) -> NodeId {
        self.create(Data::Other)
    }

    fn create_pi(&self, _: StrTendril, _: StrTendril) -> NodeId {
        self.create(Data::Other)
    }

    fn append(&self, parent: &NodeId, child: NodeOrText<NodeId>) {
        self.insert(*parent, NONE, child);
    }

    fn append_based_on_parent_node(&self, element: &NodeId, previous: &NodeId, child: NodeOrText<NodeId>) {
        if self.nodes.borrow()[*element as usize].parent == NONE {
            self.append(previous, child);
        } else {
            self.append_before_sibling(element, child);
        }
    }

    fn append_doctype_to_document(&self, _: StrTendril, _: StrTendril, _: StrTendril) {}

    /// The contents are made right after their element, and are never attached to the document.
    fn get_template_contents(&self, target: &NodeId) -> NodeId {
        let mut depths = self.depths.borrow_mut();
        depths[*target as usize + 1] = depths[*target as usize];
        target + 1
    }

    fn same_node(&self, x: &NodeId, y: &NodeId) -> bool {
        x == y
    }

    fn set_quirks_mode(&self, _: QuirksMode) {}

    fn append_before_sibling(&self, sibling: &NodeId, child: NodeOrText<NodeId>) {
        let parent = self.nodes.borrow()[*sibling as usize].parent;
        self.insert(parent, *sibling, child);
    }

    fn add_attrs_if_missing(&self, target: &NodeId, attributes: Vec<Attribute>) {
        if let Data::Element(element) = &mut self.nodes.borrow_mut()[*target as usize].data {
            for attribute in attributes {
                if element.attributes.iter().all(|known| known.name != attribute.name) {
                    element.attributes.push(attribute);
                }
            }
            self.check_attributes(element.attributes.len());
        }
    }

    fn remove_from_parent(&self, target: &NodeId) {
        let mut nodes = self.nodes.borrow_mut();
        let Node { parent, previous, next, .. } = nodes[*target as usize];
        if parent != NONE {
            link(&mut nodes, parent, previous, next);
            nodes[*target as usize].parent = NONE;
        }
    }

    fn reparent_children(&self, node: &NodeId, new_parent: &NodeId) {
        loop {
            let child = self.nodes.borrow()[*node as usize].first_child;
            if child == NONE {
                break;
            }
            self.insert(*new_parent, NONE, NodeOrText::AppendNode(child));
        }
    }

    fn is_mathml_annotation_xml_integration_point(&self, handle: &NodeId) -> bool {
        self.integration_points.borrow().binary_search(handle).is_ok()
    }
}
