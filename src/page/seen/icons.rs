//! Icons. One that stands alone is a value, and one beside a value says what that is.

use super::conventions::{Trait, any_in, words};
use super::looks::Sight;
use super::{Nodes, Scene, could_name};
use crate::page::dom::{GIVEN_NAME, NodeId};

/// An icon names a text up to this long.
const MAX_NAMED_BYTES: u32 = 40;
const MAX_LABEL_BYTES: usize = 60;
const WRAPPERS: usize = 3;
const ANSWERS: [&str; 8] =
    ["yes", "no", "included", "not included", "available", "not available", "unavailable", "excluded"];

impl Scene<'_> {
    /// What an element is called for those who cannot see it.
    pub(super) fn label(&self, node: NodeId) -> Option<&str> {
        let element = self.dom.element(node)?;
        let drawn = || {
            let children = self.dom.children(node).filter(|_| &**element.tag() == "svg");
            children.take(3).find(|&child| self.dom.tag(child) == "title").map(|title| self.dom.raw_text(title))
        };
        let label = element.attribute("aria-label").or_else(|| element.attribute("title")).or_else(drawn)?;
        Some(label.trim()).filter(|label| (1..=MAX_LABEL_BYTES).contains(&label.len()))
    }

    pub(super) fn read_icons(&mut self, parent: NodeId) {
        let (size, tag) = (self.size(parent), self.dom.tag(parent));
        let is_control = |node: NodeId| self.dom.tag(node) == "a" || self.has(node, Trait::Button);
        // A wrapper leaves the choice to the element that may have text beside it.
        if (size.bytes == 0 && self.is_inline(parent)) || matches!(tag, "tr" | "body" | "html") || is_control(parent) {
            return;
        }
        let is_bare_cell = size.bytes + size.images + size.links == 0 && matches!(tag, "td" | "dd");
        let is_blank = |&node: &NodeId| self.size(node).bytes + self.size(node).images + self.size(node).links == 0;
        let mut said = Vec::new();
        for child in self.elements(parent).into_iter().filter(is_blank).take(12) {
            let below = self.dom.subtree(child).take(2 * WRAPPERS).filter(|&node| self.dom.element(node).is_some());
            let below: Nodes = below
                .take_while(|&node| {
                    !is_control(node) && !self.has(node, Trait::Told) && self.look(node).sight == Sight::Shown
                })
                .collect();
            let is_icon = |&&node: &&NodeId| {
                matches!(self.dom.tag(node), "svg" | "i" | "span") || self.dom.attribute(node, "role") == Some("img")
            };
            let label = below.iter().filter(is_icon).find_map(|&node| self.label(node));
            let answer = || below.iter().filter(|_| is_bare_cell).find_map(|&node| self.answer(node));
            said.extend(label.or_else(answer).map(|words| (child, words.to_owned())));
        }
        if size.bytes == 0 && self.dom.ancestors(parent).take(WRAPPERS).any(is_control) {
            return;
        }
        let is_alone = said.len() == 1;
        for (icon, words) in said {
            let is_answer = ANSWERS.contains(&&*words.to_lowercase());
            if size.bytes == 0 || is_answer || (self.dom.attribute(icon, "role") == Some("img") && size.texts > 2) {
                self.make_value(None, &words, icon);
            } else if is_alone && size.bytes <= MAX_NAMED_BYTES && could_name(&words) {
                self.dom.set_attribute(parent, GIVEN_NAME, &words);
            }
        }
    }

    /// What a tick or a cross without words says.
    fn answer(&self, node: NodeId) -> Option<&'static str> {
        let attribute = |name| self.dom.attribute(node, name);
        if self.dom.tag(node) == "input" {
            let is_shown_only = attribute("type") == Some("checkbox") && attribute("disabled").is_some();
            return is_shown_only.then(|| if attribute("checked").is_some() { "yes" } else { "no" });
        }
        let names = ["class", "href", "xlink:href", "data-icon", "name"].map(attribute);
        let words = words(&names.into_iter().flatten().collect::<Vec<_>>().join(" "));
        let yes = any_in(&words, "check checkmark tick yes true ok");
        let is_cross =
            words.windows(2).any(|pair| pair[1] == "x" && any_in(&pair[..1], "bi lucide icon feather circle"));
        let no = any_in(&words, "times cross xmark no false close") || is_cross;
        (yes != no).then_some(if yes { "yes" } else { "no" })
    }
}
