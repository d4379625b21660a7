//! The page's elements as the selector engine wants them. Nobody hovers, focuses or ticks anything.

use std::cell::Cell;
use std::fmt;

use cssparser::{ParseError, ToCss};
use precomputed_hash::PrecomputedHash;
use selectors::attr::{AttrSelectorOperation, CaseSensitivity, NamespaceConstraint};
use selectors::bloom::BloomFilter;
use selectors::context::MatchingContext;
use selectors::matching::ElementSelectorFlags;
use selectors::parser::{NonTSPseudoClass, PseudoElement, SelectorParseErrorKind};
use selectors::{OpaqueElement, SelectorImpl};

use crate::page::dom::{Dom, Element, NodeId};

/// Opens the pseudo-class `:contains`, whose text follows.
pub(super) const CONTAINS: &str = "contains\0";

#[derive(Clone, Debug)]
pub(super) struct Css;

/// Any name or value in a selector.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Name(pub Box<str>);

impl From<&str> for Name {
    fn from(name: &str) -> Self {
        Self(name.into())
    }
}

impl AsRef<str> for Name {
    fn as_ref(&self) -> &str {
        &self.0
    }
}

impl ToCss for Name {
    fn to_css<W: fmt::Write>(&self, into: &mut W) -> fmt::Result {
        into.write_str(&self.0)
    }
}

impl PrecomputedHash for Name {
    fn precomputed_hash(&self) -> u32 {
        xxhash_rust::xxh3::xxh3_64(self.0.as_bytes()) as u32
    }
}

impl NonTSPseudoClass for Name {
    fn is_active_or_hover(&self) -> bool {
        false
    }

    fn is_user_action_state(&self) -> bool {
        false
    }
}

impl PseudoElement for Name {}

impl SelectorImpl for Css {
    type ExtraMatchingData<'a> = ();
    type AttrValue = Name;
    type Identifier = Name;
    type LocalName = Name;
    type NamespaceUrl = Name;
    type NamespacePrefix = Name;
    type BorrowedNamespaceUrl = Name;
    type BorrowedLocalName = Name;
    type NonTSPseudoClass = Name;
    type PseudoElement = Name;
}

impl selectors::Parser<'_> for Css {
    type Impl = Self;
    type Error = SelectorParseErrorKind;

    fn parse_is_and_where(&self) -> bool {
        true
    }

    fn parse_non_ts_pseudo_class(&self, name: &str) -> Result<Name, ParseError<Self::Error>> {
        Ok(name.into())
    }
}

pub(super) struct Tree<'a> {
    pub dom: &'a Dom,
    pub steps_left: Cell<usize>,
}

impl Tree<'_> {
    /// Whether any steps are left.
    pub fn spend(&self, steps: usize) -> bool {
        self.steps_left.set(self.steps_left.get().saturating_sub(steps));
        self.steps_left.get() > 0
    }
}

#[derive(Clone, Copy)]
pub(super) struct Subject<'a> {
    pub tree: &'a Tree<'a>,
    pub node: NodeId,
    pub element: Element<'a>,
}

impl fmt::Debug for Subject<'_> {
    fn fmt(&self, into: &mut fmt::Formatter<'_>) -> fmt::Result {
        into.write_str(self.element.tag())
    }
}

impl Subject<'_> {
    fn first_among(self, mut nodes: impl Iterator<Item = NodeId>) -> Option<Self> {
        let found = nodes.find_map(|node| Some(Self { node, element: self.tree.dom.element(node)?, ..self }));
        found.filter(|_| self.tree.spend(1))
    }
}

impl selectors::Element for Subject<'_> {
    type Impl = Css;

    fn opaque(&self) -> OpaqueElement {
        OpaqueElement::new(self.tree.dom.identity(self.node))
    }

    fn parent_element(&self) -> Option<Self> {
        self.first_among(self.tree.dom.parent(self.node).into_iter())
    }

    fn prev_sibling_element(&self) -> Option<Self> {
        let dom = self.tree.dom;
        self.first_among(std::iter::successors(dom.previous(self.node), |&node| dom.previous(node)))
    }

    fn next_sibling_element(&self) -> Option<Self> {
        let dom = self.tree.dom;
        self.first_among(std::iter::successors(dom.next(self.node), |&node| dom.next(node)))
    }

    fn first_element_child(&self) -> Option<Self> {
        self.first_among(self.tree.dom.children(self.node))
    }

    fn has_local_name(&self, name: &Name) -> bool {
        **self.element.tag() == *name.0
    }

    fn is_same_type(&self, other: &Self) -> bool {
        self.element.tag() == other.element.tag()
    }

    fn attr_matches(&self, _: &NamespaceConstraint<&Name>, name: &Name, test: &AttrSelectorOperation<&Name>) -> bool {
        self.element.attribute(&name.0).is_some_and(|value| test.eval_str(value))
    }

    fn has_id(&self, id: &Name, _: CaseSensitivity) -> bool {
        self.element.attribute("id") == Some(&id.0)
    }

    fn has_class(&self, name: &Name, _: CaseSensitivity) -> bool {
        self.element.classes().any(|class| *class == *name.0)
    }

    fn is_empty(&self) -> bool {
        self.tree.dom.children(self.node).next().is_none()
    }

    fn is_root(&self) -> bool {
        &**self.element.tag() == "html"
    }

    fn is_link(&self) -> bool {
        &**self.element.tag() == "a"
    }

    fn is_html_element_in_html_document(&self) -> bool {
        true
    }

    fn has_namespace(&self, _: &Name) -> bool {
        true
    }

    fn match_non_ts_pseudo_class(&self, name: &Name, _: &mut MatchingContext<Css>) -> bool {
        name.0
            .strip_prefix(CONTAINS)
            .is_some_and(|text| super::selector::text_of(self.tree.dom, self.node).contains(text))
    }

    // Selectors of shadow parts and pseudo-elements are not parsed, so the engine never relies on the rest.
    fn parent_node_is_shadow_root(&self) -> bool {
        false
    }

    fn containing_shadow_host(&self) -> Option<Self> {
        None
    }

    fn is_pseudo_element(&self) -> bool {
        false
    }

    fn match_pseudo_element(&self, _: &Name, _: &mut MatchingContext<Css>) -> bool {
        false
    }

    fn apply_selector_flags(&self, _: ElementSelectorFlags) {}

    fn is_html_slot_element(&self) -> bool {
        false
    }

    fn has_custom_state(&self, _: &Name) -> bool {
        false
    }

    fn imported_part(&self, _: &Name) -> Option<Name> {
        None
    }

    fn is_part(&self, _: &Name) -> bool {
        false
    }

    fn add_element_unique_hashes(&self, _: &mut BloomFilter) -> bool {
        false
    }
}
