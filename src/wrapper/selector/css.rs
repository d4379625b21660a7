//! The shortest chain of parent and child that selects a field's elements and no others.

use super::Targets;
use crate::page::dom::{Dom, Element, NodeId};

const MAX_STEPS: usize = 8;
const MAX_CLASSES: usize = 2;
/// Counting further would take quadratic time in a long list, where no position is a field's own.
const MAX_POSITION: usize = 40;

/// What the elements at one height above the targets have in common.
struct Step<'a> {
    tag: &'a str,
    id: Option<&'a str>,
    classes: Vec<&'a str>,
    property: Option<&'a str>,
    position: Option<usize>,
}

/// Whether CSS can spell it without escapes, and it names no single record.
fn is_plain(name: &&str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphabetic())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '-' | '_'))
        && name.bytes().filter(u8::is_ascii_digit).count() <= 2
}

fn position(dom: &Dom, node: NodeId, tag: &str) -> Option<usize> {
    let before = || dom.elements_before(node).take(MAX_POSITION);
    let namesakes = before().filter_map(|other| dom.element(other)).filter(|other| &**other.tag() == tag);
    (before().count() < MAX_POSITION).then(|| namesakes.count() + 1)
}

impl<'a> Step<'a> {
    fn shared_by(nodes: &[(&'a Dom, NodeId)], by_position: bool) -> Option<Self> {
        let elements: Vec<Element<'_>> = nodes.iter().filter_map(|(dom, node)| dom.element(*node)).collect();
        let first = *elements.first()?;
        let tag = Some(&**first.tag())
            .filter(|tag| is_plain(tag) && elements.iter().all(|other| other.tag() == first.tag()))?;
        let attribute = |name: &str| {
            first
                .attribute(name)
                .filter(|&value| is_plain(&value) && elements.iter().all(|other| other.attribute(name) == Some(value)))
        };
        let is_shared = |class: &&str| elements.iter().all(|other| other.classes().any(|own| own == *class));
        let place = |&(dom, node): &(&Dom, NodeId)| position(dom, node, tag);
        Some(Self {
            tag,
            id: attribute("id"),
            classes: first.classes().filter(is_plain).filter(is_shared).take(MAX_CLASSES).collect(),
            property: attribute("itemprop"),
            position: place(&nodes[0])
                .filter(|&first| by_position && nodes.iter().all(|node| place(node) == Some(first))),
        })
    }

    fn fits(&self, dom: &Dom, node: NodeId) -> bool {
        dom.element(node).is_some_and(|element| {
            &**element.tag() == self.tag
                && self.id.is_none_or(|id| element.attribute("id") == Some(id))
                && self.property.is_none_or(|property| element.attribute("itemprop") == Some(property))
                && self.classes.iter().all(|class| element.classes().any(|own| own == *class))
                && self.position.is_none_or(|place| position(dom, node, self.tag) == Some(place))
        })
    }

    fn spell(&self) -> String {
        let mut text = self.tag.to_owned();
        text.extend(self.id.map(|id| format!("#{id}")));
        text.extend(self.classes.iter().map(|class| format!(".{class}")));
        text.extend(self.property.map(|property| format!("[itemprop={property}]")));
        text.extend(self.position.map(|place| format!(":nth-of-type({place})")));
        text
    }
}

pub(super) fn find(pages: &[Targets<'_>], by_position: bool) -> Option<String> {
    let mut wanted: Vec<(&Dom, NodeId)> =
        pages.iter().flat_map(|page| page.elements.iter().map(|&node| (page.dom, node))).collect();
    let (count, &(dom, first)) = (wanted.len(), wanted.first()?);
    let tag = dom.element(first)?.tag();
    // Each element that is still selected stands here as its ancestor at the height of the next step.
    let mut selected: Vec<(&Dom, NodeId)> =
        pages.iter().flat_map(|page| page.with_tag(tag).into_iter().map(|node| (page.dom, node))).collect();
    let mut steps = Vec::new();
    while steps.len() < MAX_STEPS && wanted.len() == count {
        let step = Step::shared_by(&wanted, by_position)?;
        selected.retain(|&(dom, node)| step.fits(dom, node));
        steps.insert(0, step.spell());
        // A bare tag that is alone on a few pages is not alone on the next.
        let is_telling = steps.len() > 1 || steps[0].len() > step.tag.len() || step.tag == "h1";
        if selected.len() == count && is_telling {
            return Some(steps.join(" > "));
        }
        for nodes in [&mut wanted, &mut selected] {
            *nodes = nodes.iter().filter_map(|&(dom, node)| Some((dom, dom.ancestors(node).next()?))).collect();
        }
    }
    None
}
