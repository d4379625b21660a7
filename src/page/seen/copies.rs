//! A value or a list that stands in the page twice, where no rule in the file says which copy is shown.

use rustc_hash::FxHashSet;

use super::Scene;
use super::conventions::{Trait, Traits};
use super::looks::Sight;
use crate::page::dom::NodeId;

/// Copies of a list stand among the few parts of a layout.
const MAX_SIBLINGS: usize = 12;
const MIN_LIST_TEXTS: u32 = 6;
const MAX_VALUE_BYTES: u32 = 40;
/// So many nodes of two parts are compared.
const COMPARED_NODES: usize = 4000;

impl Scene<'_> {
    /// `below` are the traits of all the parent's `elements`.
    pub(super) fn drop_copies(&mut self, parent: NodeId, below: Traits, elements: usize) {
        let has_both = |a, b| below.has(a) && below.has(b);
        let by_screen = has_both(Trait::ForPhones, Trait::ForDesks);
        let by_length = has_both(Trait::Short, Trait::Long) && elements == 2;
        let may_hold_lists = (2..=MAX_SIBLINGS).contains(&elements) && self.size(parent).texts >= 2 * MIN_LIST_TEXTS;
        if !(by_screen || by_length || may_hold_lists || below.has(Trait::Clone)) {
            return;
        }
        let children = self.elements(parent);
        let is_value = |node: &NodeId| self.is_inline(*node) && (1..=MAX_VALUE_BYTES).contains(&self.size(*node).bytes);
        let by_length = by_length && children.iter().all(is_value);
        let is_for_desks = |&node: &NodeId| {
            self.has(node, Trait::ForDesks) && self.size(node).bytes > 0 && self.look(node).sight != Sight::Narrow
        };
        let by_screen = by_screen && children.iter().any(is_for_desks);
        for &child in &children {
            let is_only = |one, other| self.has(child, one) && !self.has(child, other);
            let is_copy = (by_screen && is_only(Trait::ForPhones, Trait::ForDesks))
                || (by_length && is_only(Trait::Short, Trait::Long))
                || (self.has(child, Trait::Clone) && children.iter().any(|&other| !self.has(other, Trait::Clone)))
                || (may_hold_lists && children.iter().any(|&other| other != child && self.copies(child, other)));
            if is_copy {
                self.hide(child);
            }
        }
    }

    fn copies(&self, copy: NodeId, original: NodeId) -> bool {
        let (own, theirs) = (self.size(copy), self.size(original));
        if own.texts.min(theirs.texts) < MIN_LIST_TEXTS || self.look(original).sight != Sight::Shown {
            return false;
        }
        let is_same =
            || (own.bytes, own.texts) == (theirs.bytes, theirs.texts) && self.text(copy) == self.text(original);
        if self.look(copy).sight == Sight::Shown {
            // Two records may well be equal, and then so are their classes.
            let differs = self.class(copy) != self.class(original) || self.has(copy, Trait::Unspoken);
            return original < copy && differs && self.holds_list(copy) && is_same();
        }
        let has_same_links = || {
            let links = |node: NodeId| -> FxHashSet<&str> {
                self.dom
                    .subtree(node)
                    .take(COMPARED_NODES)
                    .filter_map(|node| self.dom.attribute(node, "href"))
                    .collect()
            };
            let links = [copy, original].map(links);
            links[0].len() >= 3 && links[0] == links[1]
        };
        is_same() || (own.links >= 3 && own.bytes <= theirs.bytes && has_same_links())
    }

    fn holds_list(&self, node: NodeId) -> bool {
        let mut levels = std::iter::successors(Some(self.parts(node)), |parts| {
            parts.iter().max_by_key(|&&part| self.size(part).texts).map(|&largest| self.parts(largest))
        });
        let are_alike = |a: NodeId, b: NodeId| self.dom.tag(a) == self.dom.tag(b) && self.size(b).texts > 1;
        levels
            .by_ref()
            .take(4)
            .any(|parts| parts.len() >= 3 && parts.windows(2).all(|pair| are_alike(pair[0], pair[1])))
    }
}
