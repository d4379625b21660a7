//! Makes the node of an element, with what its attributes say of its place in the template.

use super::build::Builder;
use super::{Kind, Node, NodeId, Span, label_hash, tags};
use crate::page::dom::Element;
use crate::page::label::push_stable_name;

const MAX_CLASSES: usize = 5;

/// Leaves the numbers that tell columns apart (`col-4`) and drops those that name a record (`post-1234`).
fn push_without_long_numbers(strings: &mut String, name: &str) {
    let is_long = name.bytes().filter(u8::is_ascii_digit).count() > 2;
    if is_long { push_stable_name(strings, name) } else { strings.push_str(name) }
}

impl Builder<'_> {
    pub fn add_image(&mut self, element: Element<'_>) -> Option<NodeId> {
        let address = tags::image_address(element)?;
        if ["width", "height"].iter().any(|side| matches!(element.attribute(side), Some("0" | "1"))) {
            return None;
        }
        let alt = element.attribute("alt").unwrap_or_default().split_whitespace().collect::<Vec<_>>().join(" ");
        let (src, alt) = (self.content.store(&[address]), self.content.store(&[&alt]));
        let id = self.add_element(Kind::Inline, element);
        let node = &mut self.content.nodes[id as usize];
        (node.src, node.alt, node.images) = (src, alt, 1);
        Some(id)
    }

    pub fn add_element(&mut self, kind: Kind, element: Element<'_>) -> NodeId {
        let (mut id, mut classes, mut datetime) = (None, "", Span::default());
        let (mut is_hidden, mut has_telling) = (false, false);
        for (name, value) in element.attributes() {
            match name {
                "id" => id = value.split_whitespace().next(),
                "class" => classes = value,
                "datetime" => datetime = self.content.store(&[value.trim()]),
                "hidden" => is_hidden = true,
                "style" => is_hidden |= tags::is_hiding(value),
                _ => has_telling |= tags::is_telling(name),
            }
        }
        let mut classes = classes.split_ascii_whitespace().take(MAX_CLASSES).peekable();
        let strings = &mut self.content.strings;
        let start = strings.len();
        strings.push_str(element.tag());
        if let Some(class) = classes.peek() {
            strings.push('.');
            push_stable_name(strings, class);
        }
        let label = Span { start: start as u32, end: strings.len() as u32 };
        let label_hash = label_hash(&strings[start..]);
        if let Some(id) = id {
            strings.push('#');
            push_stable_name(strings, id);
            strings.push('\n');
        }
        for class in classes {
            strings.push('.');
            push_without_long_numbers(strings, class);
            strings.push('\n');
        }
        if has_telling {
            for (name, value) in element.attributes().filter(|(name, _)| tags::is_telling(name)) {
                strings.extend(["[", name, "="]);
                push_without_long_numbers(strings, value.split_whitespace().next().unwrap_or_default());
                strings.push_str("]\n");
            }
        }
        let attributes = Span { start: label.end, end: strings.len() as u32 };
        let (tag, in_frame) = (element.tag().clone(), self.in_frame);
        self.content.add(|| Node {
            kind,
            tag,
            label,
            label_hash,
            attributes,
            datetime,
            in_frame,
            is_hidden,
            ..Node::default()
        })
    }
}
