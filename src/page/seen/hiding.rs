//! Decides which hidden text is no part of the data. A tab or a collapsed section is; a sort key, a second spelling of
//! a value or a decoy among records is not.

use super::conventions::Trait;
use super::looks::Sight;
use super::{Nodes, Scene, could_name, digits, has_digit, is_currency_sign, ratings};
use crate::page::dom::{Flag, GIVEN_NAME, NodeId};

/// A longer hidden text is the rest of what is shown, or a section of its own.
const ASIDE_BYTES: u32 = 80;
/// More hidden records in a row wait for a click on "more".
const MAX_DECOYS_IN_A_ROW: usize = 2;

impl Scene<'_> {
    pub(super) fn settle_hidden(&mut self, parent: NodeId) {
        for child in self.elements(parent) {
            // A page that is all for phones is still a page.
            let is_narrow =
                self.look(child).sight == Sight::Narrow && self.size(child).bytes / 2 <= self.page_bytes / 3;
            if is_narrow || (self.has(child, Trait::Ligature) && self.size(child).bytes <= 40) {
                self.hide(child);
            }
        }
        self.drop_decoys(parent);
        let parts = self.parts(parent);
        if let [only] = parts[..]
            && self.hands_up(parent, only)
        {
            self.looks[parent as usize].sight = std::mem::take(&mut self.looks[only as usize].sight);
            return;
        }
        for (place, &part) in parts.iter().enumerate() {
            let is_plain = self.look(part).sight == Sight::Shown && !self.has(part, Trait::Unspoken);
            let size = self.size(part);
            if is_plain || size.bytes == 0 {
                continue;
            }
            if size.bytes <= ASIDE_BYTES && size.links + size.images == 0 && !self.is_cell(part) {
                let near = parts[place.saturating_sub(2)..parts.len().min(place + 3)].iter().copied();
                let beside = near.filter(|&other| other != part && self.is_shown_beside(parent, part, other)).collect();
                self.settle_aside(parent, part, &beside);
            } else if self.look(part).sight == Sight::Hidden && size.bytes < 1000 && self.raw(part).contains("{{") {
                self.hide(part);
            }
        }
    }

    fn is_cell(&self, node: NodeId) -> bool {
        matches!(self.dom.tag(node), "td" | "th" | "tr" | "dt" | "dd" | "li")
    }

    /// Whether the parent is only a wrapper, so that its own neighbours are those that count.
    fn hands_up(&self, parent: NodeId, only: NodeId) -> bool {
        self.dom.tag(parent) == "span"
            && self.look(parent).sight == Sight::Shown
            && self.look(only).sight == Sight::Hidden
            && self.size(parent).images == 0
    }

    /// Whether the two would be read as one value.
    fn is_shown_beside(&self, parent: NodeId, part: NodeId, other: NodeId) -> bool {
        let is_one_line = self.is_inline(other) && (self.is_inline(part) || self.dom.element(other).is_none());
        self.look(other).sight == Sight::Shown
            && (1..=1000).contains(&self.size(other).bytes)
            && (is_one_line || matches!(self.dom.tag(parent), "td" | "th"))
    }

    fn settle_aside(&mut self, parent: NodeId, part: NodeId, beside: &Nodes) {
        let own = self.text(part);
        let shown: String = beside.iter().map(|&other| self.text(other)).collect();
        let is_dropped = match self.look(part).sight {
            _ if self.dom.attribute(part, "itemprop").is_some() => false,
            Sight::Spoken => {
                let is_picture_of_it = |&other: &NodeId| {
                    let text = self.text(other);
                    let is_drawn = !text.contains(char::is_alphanumeric) && !text.contains(is_currency_sign);
                    let is_same = has_digit(&own) && digits(&own) == digits(&text) && self.size(other).texts > 1;
                    self.has(other, Trait::Unspoken) && ((is_drawn && text.len() > 2) || is_same)
                };
                let picture = beside.iter().copied().find(is_picture_of_it);
                picture.into_iter().for_each(|picture| self.hide(picture));
                let is_new_rating = ratings::is_rating(&own) && !shown.contains(ratings::first_number(&own));
                picture.is_none() && shown.contains(char::is_alphanumeric) && !is_new_rating
            }
            Sight::Hidden | Sight::Narrow => {
                let goes_on = shown.contains('…') || shown.contains("...");
                // A badge that is switched off must not be taken for one that is on.
                let is_badge = self.is_inline(part) && could_name(&own) && !own.contains(['@', '.']);
                let is_panel = self.has(part, Trait::Panel) || goes_on;
                own.contains("{{") || (!is_panel && (shown.contains(char::is_alphanumeric) || is_badge))
            }
            Sight::Shown => {
                let is_sign = own.contains(is_currency_sign) || own.contains(['.', ',', '%', '-', '−', '+', '/', ':']);
                let is_decoration = !own.contains(char::is_alphanumeric) && !is_sign;
                let number = digits(&own);
                let number = number.trim_start_matches('0');
                let is_echo = (own.len() > 2 && shown.contains(&own)) || (number.len() > 2 && digits(&shown) == number);
                shown.contains(char::is_alphanumeric) && (is_decoration || is_echo)
            }
        };
        if is_dropped {
            if self.look(part).sight == Sight::Spoken && could_name(&own) {
                // It names the one value beside it, or else the element that follows.
                let next = beside.iter().copied().find(|&other| other > part && self.dom.element(other).is_some());
                let named = if self.size(parent).texts <= 3 && beside.len() == 1 { Some(parent) } else { next };
                named.into_iter().for_each(|named| self.dom.set_attribute(named, GIVEN_NAME, &own));
            }
            self.hide(part);
        } else if self.look(part).sight != Sight::Shown || own.contains(char::is_alphabetic) {
            self.dom.flag(part, Flag::Apart);
        }
    }

    /// Hidden records that stand among shown ones of their own build.
    fn drop_decoys(&mut self, parent: NodeId) {
        let mut children = self.elements(parent);
        children.retain(|child| self.size(*child).bytes > 0);
        let is_shown = |node: &NodeId| self.look(*node).sight == Sight::Shown;
        let shown = children.iter().filter(|child| is_shown(child)).count();
        if shown < 2 || shown * 2 < children.len() {
            return;
        }
        let runs: Vec<&[NodeId]> = children.chunk_by(|a, b| is_shown(a) == is_shown(b)).collect();
        let mut decoys = Nodes::new();
        for (place, run) in runs.iter().enumerate().filter(|(_, run)| !is_shown(&run[0])) {
            let before = place.checked_sub(1).and_then(|place| runs[place].last().copied());
            let after = runs.get(place + 1).map(|run| run[0]);
            let is_twin = |&node: &NodeId| before.into_iter().chain(after).any(|other| self.are_twins(node, other));
            let is_sure = self.look(run[0]).sight == Sight::Spoken
                || after.is_some_and(|after| self.are_twins(run[0], after))
                || !decoys.is_empty()
                || before.is_some_and(|before| self.first_text(before) == self.first_text(run[0]));
            if run.len() <= MAX_DECOYS_IN_A_ROW && is_sure && run.iter().all(is_twin) {
                decoys.extend_from_slice(run);
            }
        }
        decoys.into_iter().for_each(|decoy| self.hide(decoy));
    }

    fn are_twins(&self, hidden: NodeId, shown: NodeId) -> bool {
        let build = |node: NodeId| {
            let parts = self.parts(node).into_iter().map(|part| (self.dom.tag(part), self.class(part)));
            (self.dom.tag(node), parts.collect::<Vec<_>>())
        };
        let has_class = |class: &str| self.class(hidden).split_ascii_whitespace().any(|own| own == class);
        let is_row = matches!(self.dom.tag(hidden), "tr" | "li");
        let shares_class = self.class(shown).split_ascii_whitespace().any(has_class);
        (shares_class || (self.class(shown).is_empty() && self.size(hidden).texts > 1) || is_row)
            && !matches!(self.dom.tag(hidden), "td" | "th" | "dd" | "dt")
            && !self.has(hidden, Trait::Panel)
            && build(hidden) == build(shown)
    }

    fn first_text(&self, node: NodeId) -> String {
        let first = std::iter::successors(Some(node), |&node| self.parts(node).first().copied()).last();
        self.text(first.unwrap_or(node))
    }
}
