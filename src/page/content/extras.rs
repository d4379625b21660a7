//! Values that an element carries without showing them: `data-*` attributes, microdata and the choices of a `<select>`.
//! Each belongs to the nearest node, so that it is found with its own record.

use super::build::Builder;
use super::{Content, NodeId, Span, push_words};
use crate::page::dom::{self, Element, Flag, Names};

/// The names of the extras that are no attribute of that name open with these.
pub(crate) const MICRODATA: &str = "itemprop:";
pub(crate) const OPTIONS: &str = "options:";

/// Longer values are a script's.
const MAX_ATTRIBUTE_BYTES: usize = 200;
/// A node with so few texts is one value, and has the extras of all that is inside it.
const VALUE_TEXTS: u32 = 2;
const NODES_IN_VALUE: usize = 16;

#[derive(Clone, Copy, Debug)]
pub(super) struct Extra {
    owner: NodeId,
    name: Span,
    value: Span,
}

impl Extra {
    pub fn owner(&self) -> NodeId {
        self.owner
    }
}

impl Content {
    /// Each name with its value. The choices of a `<select>` stand on a line each.
    pub fn extras(&self, node: NodeId) -> impl Iterator<Item = (&str, &str)> {
        let mut owners = smallvec::SmallVec::<[NodeId; NODES_IN_VALUE]>::from_slice(&[node]);
        let mut visited = 0;
        while self[node].texts <= VALUE_TEXTS && visited < owners.len() {
            let room = NODES_IN_VALUE - owners.len();
            owners.extend(self[owners[visited]].children.iter().copied().take(room));
            visited += 1;
        }
        let own = |owner: NodeId| {
            let from = self.extras.partition_point(|extra| extra.owner < owner);
            self.extras[from..].iter().take_while(move |extra| extra.owner == owner)
        };
        owners.into_iter().flat_map(own).map(|extra| (extra.name.of(&self.strings), extra.value.of(&self.strings)))
    }
}

fn words(text: &str) -> String {
    let mut words = String::new();
    push_words(&mut words, text);
    words
}

impl Builder<'_> {
    /// They wait for the node of their element, or of the nearest one around it that gets a node.
    pub fn note_extras(&mut self, node: dom::NodeId, element: Element<'_>) {
        if !self.is_as_seen {
            return;
        }
        for (name, value) in element.attributes_among(const { Names::of(&["data-", "itemprop", "value"]) }) {
            if name.starts_with("data-") && value.len() <= MAX_ATTRIBUTE_BYTES && !value.starts_with(['{', '[']) {
                self.note_extra(&[name], value);
            } else if name == "itemprop" {
                self.note_microdata(node, element, value);
            } else if name == "value" && matches!(&**element.tag(), "data" | "meter" | "progress") {
                self.note_extra(&[name], value);
            }
        }
        if *element.tag() == html5ever::local_name!("select") {
            self.note_options(node, element);
        }
    }

    /// Gives `owner` the extras that were noted since there were `from`.
    pub fn hand_extras_to(&mut self, owner: NodeId, from: usize) {
        if from < self.unowned.len() {
            self.content.extras.extend(self.unowned.drain(from..).map(|extra| Extra { owner, ..extra }));
        }
    }

    fn note_extra(&mut self, name: &[&str], value: &str) {
        if !value.trim().is_empty() {
            let (name, value) = (self.content.store(name), self.content.store(&[value.trim()]));
            self.unowned.push(Extra { owner: 0, name, value });
        }
    }

    fn note_microdata(&mut self, node: dom::NodeId, element: Element<'_>, property: &str) {
        let dom = self.dom;
        let link = || {
            let href = element.attribute("href").filter(|_| &**element.tag() == "link")?;
            Some(self.content.base.as_ref().and_then(|base| base.join(href).ok()).map_or(href.to_owned(), String::from))
        };
        let Some(value) = element.attribute("content").map(words).or_else(link) else { return };
        // The name of an author is not the name of the record.
        let scope = dom.ancestors(node).take(2).find(|&above| dom.attribute(above, "itemscope").is_some());
        let is_vague = matches!(property, "name" | "url" | "value" | "width" | "height" | "description");
        match scope.and_then(|scope| dom.attribute(scope, "itemprop")).filter(|_| is_vague) {
            Some(outer) if !outer.starts_with("item") => self.note_extra(&[MICRODATA, outer, ".", property], &value),
            _ => self.note_extra(&[MICRODATA, property], &value),
        }
    }

    fn note_options(&mut self, select: dom::NodeId, element: Element<'_>) {
        let dom = self.dom;
        let text = |node| words(dom.raw_text(node));
        let options = dom.subtree(select).filter(|&node| dom.tag(node) == "option" && !dom.is(node, Flag::Unseen));
        let is_prompt = |option: dom::NodeId| {
            let (has, text) = (|name| dom.attribute(option, name).is_some(), text(option).to_lowercase());
            ["choose", "select", "please", "pick ", "bitte", "choisi", "--"].iter().any(|ask| text.starts_with(ask))
                || text.ends_with(['…', ':'])
                || text.ends_with("...")
                || (has("disabled") && (has("selected") || !has("value")))
        };
        let is_choice = |&(place, option): &(usize, dom::NodeId)| {
            dom.attribute(option, "value") != Some("")
                && dom.attribute(option, "hidden").is_none()
                && dom.raw_text(option).contains(char::is_alphanumeric)
                && !(place == 0 && is_prompt(option))
        };
        let mut choices = String::new();
        for (_, option) in options.enumerate().filter(is_choice) {
            push_words(&mut choices, dom.raw_text(option));
            choices.push('\n');
        }
        let beside = dom.elements_before(select).take(1).chain(dom.ancestors(select).take(1));
        let around = dom.ancestors(select).take(2).filter_map(|above| dom.elements_before(above).next());
        let label =
            beside.chain(around).find(|&node| dom.tag(node) == "label").map(text).filter(|label| !label.is_empty());
        let named = || ["aria-label", "name", "id"].into_iter().find_map(|name| element.attribute(name));
        let name = label.as_deref().or_else(named).unwrap_or_default().replace(|c: char| c.is_ascii_digit(), "");
        self.note_extra(&[OPTIONS, &name], &choices);
    }
}
