//! Tells emphasis inside running text, such as a highlighted search term, from markup that sets off a field.

use html5ever::{LocalName, local_name};
use rustc_hash::FxHashMap;

use crate::page::dom::{Dom, Element, Nature, NodeId};

/// With this much text around it, an element stands in a sentence and not after a caption.
const SENTENCE_BYTES: usize = 40;

pub(super) struct Emphasis {
    /// Whether any element stands in mid-sentence on this page.
    has_any: bool,
    /// The tags and texts that do so more than once, with their counts.
    repeated: FxHashMap<(LocalName, String), usize>,
}

impl Emphasis {
    pub fn find(dom: &Dom) -> Self {
        let mut in_sentences: FxHashMap<_, usize> = FxHashMap::default();
        for (node, element) in dom.elements() {
            if may_emphasise(dom, node, element) && is_in_sentence(dom, node) {
                *in_sentences.entry(term(dom, node, element)).or_default() += 1;
            }
        }
        let has_any = !in_sentences.is_empty();
        in_sentences.retain(|_, count| *count >= 2);
        Self { has_any, repeated: in_sentences }
    }

    /// Whether the element is just a part of the text around it.
    pub fn dissolves(&self, dom: &Dom, node: NodeId, element: Element<'_>) -> bool {
        if !self.has_any || !may_emphasise(dom, node, element) {
            return false;
        }
        // A term that is highlighted again and again is one also where it opens a line.
        let repeated = !self.repeated.is_empty() && self.repeated.contains_key(&term(dom, node, element));
        repeated
            || (element.nature() == Nature::Emphasis && element.classes().next().is_none() && is_in_sentence(dom, node))
    }
}

fn may_emphasise(dom: &Dom, node: NodeId, element: Element<'_>) -> bool {
    let only_text = || dom.children(node).nth(1).is_none() && !dom.raw_text(node).trim().is_empty();
    (*element.tag() == local_name!("span") || element.nature() == Nature::Emphasis) && only_text()
}

fn term(dom: &Dom, node: NodeId, element: Element<'_>) -> (LocalName, String) {
    (element.tag().clone(), dom.raw_text(node).trim().to_lowercase())
}

fn is_in_sentence(dom: &Dom, node: NodeId) -> bool {
    let (before, after) = dom.texts_around(node);
    if before.len() + after.len() < SENTENCE_BYTES {
        return false;
    }
    let (before, after) = (before.trim(), after.trim());
    before.ends_with(|last: char| last.is_alphabetic() || matches!(last, ',' | '.' | '"' | '…'))
        && !after.is_empty()
        && before.len() + after.len() >= SENTENCE_BYTES
        && !dom.raw_text(node).trim_end().ends_with(':')
        && !after.starts_with(':')
}
