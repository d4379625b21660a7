//! The tree sink that html5ever builds the arena through.

use std::borrow::Cow;
use std::cell::{Cell, Ref, RefCell};

use html5ever::tendril::StrTendril;
use html5ever::tree_builder::{ElemName, ElementFlags, NodeOrText, QuirksMode, TreeSink};
use html5ever::{Attribute, LocalName, Namespace, QualName, local_name, ns};

use super::arena::Arena;
use super::{DOCUMENT, Dom, NONE, NodeId, Run, Space, Stored, StoredElement};
use crate::error::Skip;

/// By [`Space`].
static NAMESPACES: [Namespace; 3] = [ns!(html), ns!(svg), ns!(mathml)];

pub(super) struct Sink<'p> {
    pub arena: RefCell<Arena<'p>>,
    integration_points: RefCell<Vec<NodeId>>,
    /// The runs that tickets stand for.
    tickets: RefCell<Vec<Run>>,
    /// An element that stands in the tree already, and is handed out when the tree builder makes the next one.
    pub prebuilt: Cell<NodeId>,
    /// The element whose name the tree builder has last asked for.
    pub last_named: Cell<NodeId>,
}

#[derive(Debug)]
pub(super) struct Name<'a>(Ref<'a, StoredElement>);

impl ElemName for Name<'_> {
    fn ns(&self) -> &Namespace {
        &NAMESPACES[self.0.space as usize]
    }

    fn local_name(&self) -> &LocalName {
        &self.0.tag
    }
}

impl<'p> Sink<'p> {
    pub fn new(arena: Arena<'p>) -> Self {
        Self {
            arena: RefCell::new(arena),
            integration_points: RefCell::default(),
            tickets: RefCell::default(),
            prebuilt: Cell::new(NONE),
            last_named: Cell::new(NONE),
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

    fn with_attributes(&self, mut run: Run, attributes: &[Attribute]) -> Run {
        let mut arena = self.arena.borrow_mut();
        for Attribute { name, value } in attributes {
            if name.local.is_empty() {
                run = self.tickets.borrow()[value.bytes().rfold(0, |ticket, digit| ticket << 6 | digit as usize)];
            } else {
                let (name, value) = (arena.add(&name.local), arena.add(value));
                arena.add_attribute(&mut run, name, value);
            }
        }
        arena.count_copy(run);
        run
    }

    /// Puts `child` under `parent` ahead of `before`, or last.
    fn insert(&self, parent: NodeId, before: NodeId, child: NodeOrText<NodeId>) {
        let mut arena = self.arena.borrow_mut();
        match child {
            NodeOrText::AppendNode(node) if node == self.prebuilt.get() => {}
            NodeOrText::AppendNode(node) => {
                arena.detach(node);
                arena.insert(parent, before, node);
            }
            NodeOrText::AppendText(text) => {
                let text = arena.add(&text);
                arena.insert_text(parent, before, text, false);
            }
        }
    }
}

impl TreeSink for Sink<'_> {
    type Handle = NodeId;
    type Output = Result<Dom, Skip>;
    type ElemName<'a>
        = Name<'a>
    where
        Self: 'a;

    fn finish(self) -> Self::Output {
        self.arena.into_inner().finish()
    }

    fn parse_error(&self, _: Cow<'static, str>) {}

    fn get_document(&self) -> NodeId {
        DOCUMENT
    }

    fn elem_name<'a>(&'a self, target: &'a NodeId) -> Name<'a> {
        self.last_named.set(*target);
        Name(Ref::map(self.arena.borrow(), |arena| arena.element(*target)))
    }

    fn create_element(&self, name: QualName, attributes: Vec<Attribute>, flags: ElementFlags) -> NodeId {
        if self.prebuilt.get() != NONE {
            return self.prebuilt.get();
        }
        let space = match name.ns {
            ns!(svg) => Space::Svg,
            ns!(mathml) => Space::Math,
            _ => Space::Html,
        };
        let run = self.with_attributes(Run::default(), &attributes);
        let mut arena = self.arena.borrow_mut();
        let element = arena.create_element(StoredElement::new(name.local, space, run));
        if flags.template {
            arena.create(Stored::Other);
        }
        if flags.mathml_annotation_xml_integration_point {
            self.integration_points.borrow_mut().push(element);
        }
        element
    }

    fn create_comment(&self, opening: StrTendril) -> NodeId {
        self.arena.borrow_mut().create_comment(opening.as_bytes())
    }

    fn create_pi(&self, _: StrTendril, _: StrTendril) -> NodeId {
        self.arena.borrow_mut().create(Stored::Other)
    }

    fn append(&self, parent: &NodeId, child: NodeOrText<NodeId>) {
        self.insert(*parent, NONE, child);
    }

    fn append_based_on_parent_node(&self, element: &NodeId, previous: &NodeId, child: NodeOrText<NodeId>) {
        if self.arena.borrow().nodes[*element as usize].parent == NONE {
            self.append(previous, child);
        } else {
            self.append_before_sibling(element, child);
        }
    }

    fn append_doctype_to_document(&self, _: StrTendril, _: StrTendril, _: StrTendril) {}

    /// The contents are made right after their element, and are never attached to the document.
    fn get_template_contents(&self, target: &NodeId) -> NodeId {
        let nodes = &mut self.arena.borrow_mut().nodes;
        nodes[*target as usize + 1].depth = nodes[*target as usize].depth;
        target + 1
    }

    fn same_node(&self, x: &NodeId, y: &NodeId) -> bool {
        x == y
    }

    fn set_quirks_mode(&self, _: QuirksMode) {}

    fn append_before_sibling(&self, sibling: &NodeId, child: NodeOrText<NodeId>) {
        let parent = self.arena.borrow().nodes[*sibling as usize].parent;
        self.insert(parent, *sibling, child);
    }

    fn add_attrs_if_missing(&self, target: &NodeId, attributes: Vec<Attribute>) {
        let run = self.arena.borrow().element(*target).attributes;
        let run = self.with_attributes(run, &attributes);
        if let Stored::Element(element) = &mut self.arena.borrow_mut().nodes[*target as usize].data {
            element.attributes = run;
        }
    }

    fn remove_from_parent(&self, target: &NodeId) {
        self.arena.borrow_mut().detach(*target);
    }

    fn reparent_children(&self, node: &NodeId, new_parent: &NodeId) {
        loop {
            let child = self.arena.borrow().nodes[*node as usize].first_child;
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
