//! Texts that a search's highlights cut into pieces.

use html5ever::local_name;
use rustc_hash::FxHashSet;

use super::Scene;
use super::conventions::{Trait, Traits};
use crate::page::content::is_emphasis;
use crate::page::dom::{Flag, NodeId};

const MAX_TERM_BYTES: u32 = 40;
const MAX_PIECES: u32 = 60;

impl Scene<'_> {
    pub(super) fn note_cut_text(&mut self, parent: NodeId, below: Traits) {
        let size = self.size(parent);
        if !(2..=MAX_PIECES).contains(&size.texts) {
            return;
        }
        let is_piece = |node: NodeId| {
            let (tag, size) = (self.dom.tag(node), self.size(node));
            size.bytes == 0 || ((matches!(tag, "" | "span") || is_emphasis(tag)) && size.texts == 1 && size.links == 0)
        };
        let has_span = || self.dom.children(parent).any(|child| self.dom.is_any(child, &[local_name!("span")]));
        if (below.has(Trait::Highlight) || has_span()) && self.dom.children(parent).all(is_piece) {
            self.cut_texts.push(parent);
        }
    }

    /// Markup that highlights in the middle of one text does so at the edge of another too.
    pub(super) fn mend_cut_texts(&mut self) {
        let texts: Vec<_> = std::mem::take(&mut self.cut_texts).into_iter().map(|parent| self.parts(parent)).collect();
        let term = |node: NodeId| (self.markup(node), self.text(node).to_lowercase());
        let triples = texts.iter().flat_map(|parts| parts.windows(3));
        let terms: FxHashSet<_> =
            triples.filter(|triple| self.cuts_sentence(triple)).map(|triple| term(triple[1])).collect();
        let is_highlight = |node: NodeId| {
            self.size(node).bytes <= MAX_TERM_BYTES
                && (self.has(node, Trait::Highlight) || (!terms.is_empty() && terms.contains(&term(node))))
        };
        let is_cut = |parts: &&super::Nodes| {
            let mut rest = parts.iter().filter(|&&part| !is_highlight(part)).map(|&part| self.markup(part));
            parts.iter().any(|&part| is_highlight(part))
                && rest.next().is_none_or(|first| matches!(first.0, "" | "span") && rest.all(|other| other == first))
                && parts.windows(2).all(|pair| is_highlight(pair[0]) || is_highlight(pair[1]))
                && parts.iter().all(|&part| !self.dom.is(part, Flag::Struck) && !self.text(part).ends_with(':'))
                && parts.windows(2).all(|pair| self.runs_on(pair))
        };
        for piece in texts.iter().filter(is_cut).flatten().copied().collect::<Vec<_>>() {
            self.dom.flag(piece, Flag::Dissolved);
        }
    }

    fn markup(&self, node: NodeId) -> (&str, &str) {
        (self.dom.tag(node), self.class(node))
    }

    /// A class such as `highlight` also sets off a field, which is a word of its own beside another.
    fn runs_on(&self, pair: &[NodeId]) -> bool {
        let is_marked = |&node: &NodeId| self.dom.tag(node) == "mark" || self.dom.element(node).is_none();
        let (first, second) = (self.raw(pair[0]), self.raw(pair[1]));
        pair.iter().any(is_marked)
            || pair.iter().all(|&node| self.has(node, Trait::Highlight))
            || first.ends_with([' ', '(', '-', '"'])
            || second.starts_with(|c: char| !c.is_uppercase() && !c.is_numeric() && !super::is_currency_sign(c))
    }

    /// Whether the middle one stands between two spans that keep the spaces of a sentence.
    fn cuts_sentence(&self, triple: &[NodeId]) -> bool {
        let &[before, term, after] = triple else { return false };
        if self.dom.tag(before) != "span"
            || self.markup(before) != self.markup(after)
            || self.markup(before) == self.markup(term)
            || self.size(term).bytes > MAX_TERM_BYTES
            || self.size(before).bytes + self.size(after).bytes < 30
        {
            return false;
        }
        let (before, after) = (self.raw(before), self.raw(after));
        before.strip_suffix(' ').is_some_and(|words| words.ends_with(char::is_alphabetic))
            && after.strip_prefix(' ').is_some_and(|words| words.starts_with(char::is_lowercase))
    }
}
