//! Makes the node of an element, with what its attributes say of its place in the template.

use super::build::Builder;
use super::{Group, Kind, Node, NodeId, Span, label_hash, tags};
use crate::page::dom::{Element, GIVEN_NAME, Names};
use crate::page::generated::without_hash;
use crate::page::label::push_stable_name;

const MAX_CLASSES: usize = 5;
const MAX_NAME_BYTES: usize = 40;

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
        let src = self.content.store_address(address, element.id());
        let alt = self.content.store_words(element.attribute("alt").unwrap_or_default());
        let id = self.add_element(Kind::Inline, element);
        let node = &mut self.content.nodes[id as usize];
        (node.src, node.alt, node.images) = (src, alt, 1);
        Some(id)
    }

    /// Whatever strikes an amount out, its node is a bare `del`, so that it never takes the place of the current one.
    pub fn strike(&mut self, id: NodeId) {
        let (label, content) = (self.content.store(&["del"]), &mut self.content);
        let node = &mut content.nodes[id as usize];
        (node.tag, node.label, node.label_hash) = (html5ever::local_name!("del"), label, label_hash("del"));
        node.shared_label = Span::default();
        while content.struck.pop_if(|inner| inner.start >= node.text.start).is_some() {}
        content.struck.push(node.text);
    }

    pub fn add_element(&mut self, kind: Kind, element: Element<'_>) -> NodeId {
        let (mut id, mut classes, mut datetime) = (None, "", Span::default());
        let (mut is_hidden, mut has_telling, mut called) = (false, false, None);
        let is_as_seen = self.is_as_seen;
        let is_telling = |name: &str| tags::is_telling(name) || (is_as_seen && tags::is_test_hook(name));
        const READ: Names = Names::of(&[
            "id",
            "class",
            "datetime",
            "hidden",
            "style",
            GIVEN_NAME,
            "title",
            "aria-label",
            "data-",
            "itemprop",
            "property",
            "rel",
            "role",
            "color",
            "size",
            "colspan",
        ]);
        for (name, value) in element.attributes_among(READ) {
            match name {
                "id" => id = value.split_whitespace().next(),
                "class" => classes = value,
                "datetime" => datetime = self.content.store(&[value.trim()]),
                "hidden" => is_hidden = true,
                "style" => is_hidden |= tags::is_hiding(value),
                GIVEN_NAME => called = Some(value),
                // That of a link or a picture says where it leads or what it shows.
                "title" | "aria-label" if !matches!(&**element.tag(), "a" | "img" | "button" | "abbr") => {
                    called = called.or(Some(value.trim()));
                }
                "data-label" | "data-th" | "data-title" if &**element.tag() == "td" => called = Some(value.trim()),
                _ => has_telling |= is_telling(name),
            }
        }
        let is_name = |name: &&str| {
            is_as_seen && name.len() <= MAX_NAME_BYTES && !name.contains(|c: char| c.is_ascii_digit() || c == '\n')
        };
        let name = called.filter(is_name).map(|name| self.content.store(&[name])).unwrap_or_default();
        let first = classes.split_ascii_whitespace().next().unwrap_or_default();
        let unhashed = |class| if is_as_seen { without_hash(class, first) } else { None };
        let first_stem = unhashed(first);
        let shared_label = first_stem.map(|stem| self.content.store(&[element.tag(), ".", stem]));
        let mut classes = classes.split_ascii_whitespace().take(MAX_CLASSES).peekable();
        let strings = &mut self.content.strings;
        let start = strings.len();
        strings.push_str(element.tag());
        if let Some(class) = classes.peek() {
            strings.push('.');
            push_stable_name(strings, class);
        }
        let label = Span { start: start as u32, end: strings.len() as u32 };
        let label_hash = label_hash(shared_label.unwrap_or(label).of(strings));
        if let Some(id) = id {
            strings.push('#');
            push_stable_name(strings, id);
            strings.push('\n');
        }
        for class in classes {
            let stem = if std::ptr::eq(class, first) { first_stem } else { unhashed(class) };
            if stem == Some("") {
                strings.extend([Group::Generated.prefix(), class]);
            } else {
                strings.push('.');
                push_without_long_numbers(strings, stem.unwrap_or(class));
            }
            strings.push('\n');
        }
        if has_telling {
            for (name, value) in element.attributes().filter(|(name, _)| is_telling(name)) {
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
            shared_label: shared_label.unwrap_or_default(),
            name,
            attributes,
            datetime,
            in_frame,
            is_hidden,
            ..Node::default()
        })
    }
}
