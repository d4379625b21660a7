//! The tree sink that html5ever builds the arena through. It notes the first limit that a page passes.

use std::borrow::Cow;
use std::cell::{Cell, OnceCell, Ref, RefCell};

use html5ever::tendril::StrTendril;
use html5ever::tree_builder::{ElemName, ElementFlags, NodeOrText, QuirksMode, TreeSink};
use html5ever::{Attribute, LocalName, Namespace, QualName, local_name, ns};

use super::{Attributes, DOCUMENT, Dom, Flag, Limits, NONE, Node, NodeId, Run, Stored, StoredElement};
use crate::error::Skip;

const ATTRIBUTE_BYTES_A_NODE: usize = 32;

pub(super) struct Sink {
    nodes: RefCell<Vec<Node>>,
    pub attributes: RefCell<Attributes<Vec<u8>>>,
    attribute_bytes: Cell<usize>,
    texts: RefCell<Vec<StrTendril>>,
    metadata: RefCell<Vec<NodeId>>,
    integration_points: RefCell<Vec<NodeId>>,
    /// The runs that tickets stand for.
    tickets: RefCell<Vec<Run>>,
    /// Whether the depths of the nodes are stale.
    pub has_moved_nodes: Cell<bool>,
    limits: Limits,
    max_nodes: usize,
    passed: OnceCell<Skip>,
}

#[derive(Debug)]
pub(super) struct Name<'a>(Ref<'a, StoredElement>);

impl ElemName for Name<'_> {
    fn ns(&self) -> &Namespace {
        &self.0.namespace
    }

    fn local_name(&self) -> &LocalName {
        &self.0.tag
    }
}

impl Sink {
    pub fn new(limits: Limits, page_bytes: usize) -> Self {
        let sink = Self {
            nodes: RefCell::new(Vec::with_capacity(page_bytes / 24)),
            attributes: RefCell::new(Attributes::for_page(page_bytes)),
            attribute_bytes: Cell::new(0),
            texts: RefCell::new(Vec::with_capacity(page_bytes / 48)),
            metadata: RefCell::default(),
            integration_points: RefCell::default(),
            tickets: RefCell::default(),
            has_moved_nodes: Cell::new(false),
            limits,
            max_nodes: page_bytes.saturating_add(limits.extra_nodes),
            passed: OnceCell::new(),
        };
        sink.create(Stored::Other);
        sink
    }

    pub fn node_count(&self) -> usize {
        self.nodes.borrow().len()
    }

    /// Gives attributes to the element that a start tag has just made, if it made one. That is
    /// the last of the nodes from `first_new` on: before it stand the elements that it implies.
    pub fn set_attributes(&self, first_new: usize, tag: &LocalName, run: Run) {
        let is_made_by_tag = |made: &LocalName| {
            made == tag || made.eq_ignore_ascii_case(tag) || (*tag == local_name!("image") && &**made == "img")
        };
        if let Some(Node { data: Stored::Element(element), .. }) = self.nodes.borrow_mut()[first_new..].last_mut()
            && is_made_by_tag(&element.tag)
        {
            element.attributes = run;
        }
    }

    /// One attribute without a name that stands for a whole run, for a tag that the tree builder may copy.
    pub fn ticket(&self, run: Run) -> Attribute {
        let mut tickets = self.tickets.borrow_mut();
        let digits = [0, 6, 12, 18, 24].map(|shift| (tickets.len() >> shift) as u8 & 63);
        tickets.push(run);
        let value = StrTendril::from_slice(str::from_utf8(&digits).unwrap_or_default());
        Attribute { name: QualName::new(None, ns!(), local_name!("")), value }
    }

    fn add_attributes(&self, run: &mut Run, attributes: &[Attribute]) {
        let mut stored = self.attributes.borrow_mut();
        for Attribute { name, value } in attributes {
            if name.local.is_empty() {
                *run = self.tickets.borrow()[value.bytes().rfold(0, |ticket, digit| ticket << 6 | digit as usize)];
            } else if !stored.has(*run, &name.local) {
                stored.add(run, &name.local, value);
            }
        }
        self.check_attributes(run.len());
        // The tree builder repeats an open formatting tag in each paragraph, however long its attributes are.
        self.attribute_bytes.set(self.attribute_bytes.get() + stored.bytes(*run));
        if self.attribute_bytes.get() / ATTRIBUTE_BYTES_A_NODE > self.max_nodes {
            self.pass(Skip::TooManyNodes(self.max_nodes));
        }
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

    #[inline(always)]
    fn create(&self, data: Stored) -> NodeId {
        self.push(&mut self.nodes.borrow_mut(), data)
    }

    #[inline(always)]
    fn push(&self, nodes: &mut Vec<Node>, data: Stored) -> NodeId {
        nodes.push(Node::new(data));
        if nodes.len() > self.max_nodes {
            self.pass(Skip::TooManyNodes(self.max_nodes));
        }
        nodes.len() as NodeId - 1
    }

    /// Puts `child` under `parent` ahead of `before`, or last. Text joins the text ahead of it.
    #[inline(always)]
    fn insert(&self, parent: NodeId, before: NodeId, child: NodeOrText<NodeId>) {
        if let NodeOrText::AppendNode(node) = &child {
            self.remove_from_parent(node);
        }
        let nodes = &mut *self.nodes.borrow_mut();
        let previous = match before {
            NONE => nodes[parent as usize].last_child,
            _ => nodes[before as usize].previous,
        };
        let child = match child {
            NodeOrText::AppendNode(node) => node,
            NodeOrText::AppendText(text) => {
                let texts = &mut *self.texts.borrow_mut();
                if let Some(&Node { data: Stored::Text(ahead), .. }) = nodes.get(previous as usize) {
                    return texts[ahead as usize].push_tendril(&text);
                }
                texts.push(text);
                self.push(nodes, Stored::Text(texts.len() as u32 - 1))
            }
        };
        let depth = nodes[parent as usize].depth + 1;
        let node = &mut nodes[child as usize];
        (node.parent, node.depth) = (parent, depth);
        let is_element = matches!(node.data, Stored::Element(_));
        link(nodes, parent, previous, child);
        link(nodes, parent, child, before);
        if is_element && depth as usize > self.limits.depth {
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
    type ElemName<'a> = Name<'a>;

    fn finish(self) -> Self::Output {
        self.passed.into_inner().map_or(Ok(()), Err)?;
        let (attributes, parts) = (self.attributes.into_inner().finish(), self.texts.into_inner());
        // Tendrils cannot leave their thread, and a page must.
        let mut text = String::with_capacity(parts.iter().map(|part| part.len()).sum());
        let ends = parts.into_iter().map(|part| {
            text.push_str(&part);
            text.len() as u32
        });
        let text_bounds = [0].into_iter().chain(ends).collect();
        Ok(Dom { nodes: self.nodes.into_inner(), attributes, text, text_bounds, metadata: self.metadata.into_inner() })
    }

    fn parse_error(&self, _: Cow<'static, str>) {}

    fn get_document(&self) -> NodeId {
        DOCUMENT
    }

    fn elem_name<'a>(&'a self, target: &'a NodeId) -> Name<'a> {
        Name(Ref::map(self.nodes.borrow(), |nodes| match &nodes[*target as usize].data {
            Stored::Element(element) => element,
            _ => unreachable!("html5ever asks only for the names of elements"),
        }))
    }

    fn create_element(&self, name: QualName, attributes: Vec<Attribute>, flags: ElementFlags) -> NodeId {
        let mut run = Run::default();
        if !attributes.is_empty() {
            self.add_attributes(&mut run, &attributes);
        }
        let is_metadata = matches!(
            name.local,
            local_name!("base")
                | local_name!("link")
                | local_name!("meta")
                | local_name!("script")
                | local_name!("title")
        );
        let element =
            self.create(Stored::Element(StoredElement { tag: name.local, namespace: name.ns, attributes: run }));
        if is_metadata {
            self.metadata.borrow_mut().push(element);
        }
        if flags.template {
            self.create(Stored::Other);
        }
        if flags.mathml_annotation_xml_integration_point {
            self.integration_points.borrow_mut().push(element);
        }
        element
    }

    fn create_comment(&self, opening: StrTendril) -> NodeId {
        let comment = self.create(Stored::Other);
        self.nodes.borrow_mut()[comment as usize].flags = match &*opening {
            "$" | "$?" | "$!" | "$~" => Flag::OpensFallback as u8,
            "/$" | "pl-" => Flag::ClosesFallback as u8,
            _ => 0,
        };
        comment
    }

    fn create_pi(&self, _: StrTendril, _: StrTendril) -> NodeId {
        self.create(Stored::Other)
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
        let mut nodes = self.nodes.borrow_mut();
        nodes[*target as usize + 1].depth = nodes[*target as usize].depth;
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
        if let Stored::Element(element) = &mut self.nodes.borrow_mut()[*target as usize].data {
            self.add_attributes(&mut element.attributes, &attributes);
        }
    }

    fn remove_from_parent(&self, target: &NodeId) {
        let mut nodes = self.nodes.borrow_mut();
        let Node { parent, previous, next, .. } = nodes[*target as usize];
        if parent != NONE {
            link(&mut nodes, parent, previous, next);
            nodes[*target as usize].parent = NONE;
            self.has_moved_nodes.set(true);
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
