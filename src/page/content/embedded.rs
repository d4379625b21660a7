//! Data that a page carries without showing it: JSON-LD, meta tags and literals in scripts and attributes.
//! It becomes tree nodes, so that the alignment of visible content serves it too.

use std::borrow::Cow;

use super::build::{Bare, Builder};
use super::{Content, Kind, NodeId, Nodes, Span, label_hash};
use crate::page::dom::{self, Data, Dom, Element};
use crate::page::script::state::{Script, State, Subject};
use crate::page::script::{self, Value};

/// The keys that the three sources hang from.
pub(crate) const LINKED_DATA: &str = "json-ld";
pub(crate) const META: &str = "meta";
pub(crate) const SCRIPT: &str = "script";

/// JSON in an attribute is a page's state if it is this long, and otherwise a widget's settings.
const STATE_BYTES: usize = 1000;

type Entries = Vec<(String, Value)>;

impl Content {
    /// The entries of one of the three sources.
    pub fn embedded(&self, source: &str) -> impl Iterator<Item = NodeId> + Clone {
        let sources = self[self.root]
            .children
            .iter()
            .filter(move |&&node| self[node].kind == Kind::Data && self.label(node) == source);
        sources.flat_map(|&node| self[node].children.iter().copied())
    }
}

impl Builder<'_> {
    pub fn embedded_data(&mut self) -> Nodes {
        let (mut linked, mut meta, mut scripts) = (linked_entities(self.dom), Entries::new(), Vec::new());
        let (dom, mut state) = (self.dom, State::default());
        for (node, element) in dom.metadata() {
            let text = dom.raw_text(node);
            match &**element.tag() {
                "title" if meta.iter().all(|(key, _)| key != "title") => {
                    meta.push(("title".to_owned(), Value::Scalar(text.to_owned())));
                }
                "meta" => {
                    // Two plugins may each write the same tag.
                    let is_new = |entry: &(String, Value)| {
                        !self.is_as_seen || !meta.iter().rev().take(200).any(|known| known == entry)
                    };
                    meta.extend(meta_entry(element).filter(is_new));
                }
                "script" if self.is_as_seen && state.takes_script(Script::new(text, element.attributes())) => {}
                "script" => match element.attribute("type").unwrap_or_default().to_ascii_lowercase() {
                    kind if kind.contains("ld+json") => {}
                    kind if kind.contains("json") => {
                        let name = element.attribute("id").unwrap_or("json");
                        scripts.push((Some(name), script::shared_literals(text)));
                    }
                    kind if kind.is_empty() || kind.contains("script") || kind == "module" => {
                        scripts.push((None, script::shared_literals(text)));
                    }
                    _ => {}
                },
                _ => {}
            }
        }
        let states = self.dom.long_attributes(STATE_BYTES).filter(|(_, value)| value.starts_with("{\""));
        scripts.extend(states.map(|(name, value)| (Some(name), script::shared_literals(value))));
        resolve_references(&mut linked);
        let mut nodes = Nodes::new();
        self.append_value(LINKED_DATA, &Value::Object(linked), &mut nodes);
        self.append_value(META, &Value::Object(meta), &mut nodes);
        let mut children = Nodes::new();
        for (id, literals) in &scripts {
            for (name, value) in literals.iter().map(|(name, value)| (id.unwrap_or(name), value)) {
                if !(self.is_as_seen && state.takes_literal(name, value)) {
                    self.append_value(name, value, &mut children);
                }
            }
        }
        match state.decode(|| self.subject()) {
            Ok(parts) => parts.iter().for_each(|(name, value)| self.append_value(name, value, &mut children)),
            Err(skip) => self.content.skip = Some(skip),
        }
        self.append_key(SCRIPT, Span::default(), children, &mut nodes);
        nodes
    }

    fn subject(&self) -> Subject {
        let heading = self.content.first_heading().map_or("", |heading| self.content.text(heading));
        let title = self.dom.metadata().find(|(_, element)| &**element.tag() == "title");
        let path = self.content.base.as_ref().map_or("", |base| base.path());
        Subject::new(heading, title.map_or("", |(node, _)| self.dom.raw_text(node)), path)
    }

    fn append_value(&mut self, key: &str, value: &Value, siblings: &mut Nodes) {
        let (mut text, mut children) = (Span::default(), Nodes::new());
        match value {
            Value::Unknown => {}
            Value::Array(items) => items.iter().for_each(|item| self.append_value(key, item, siblings)),
            Value::Object(entries) => {
                entries.iter().for_each(|(key, value)| self.append_value(key, value, &mut children))
            }
            Value::Scalar(scalar) => {
                self.end_line();
                text = self.write(&without_markup(scalar));
            }
        }
        self.append_key(key, text, children, siblings);
    }

    pub fn label_as(&mut self, id: NodeId, key: &str) {
        let label = self.content.store(&[key]);
        let node = &mut self.content.nodes[id as usize];
        (node.label, node.label_hash) = (label, label_hash(key));
    }

    pub fn append_key(&mut self, key: &str, text: Span, children: Nodes, siblings: &mut Nodes) {
        if text.is_empty() && children.is_empty() {
            return;
        }
        let id = self.bare(Bare::Data);
        self.content.adopt(id, children);
        self.label_as(id, key);
        let node = &mut self.content.nodes[id as usize];
        if !text.is_empty() {
            (node.text, node.texts) = (text, 1);
        }
        siblings.push(id);
    }
}

fn meta_entry(element: Element<'_>) -> Option<(String, Value)> {
    let key = ["property", "name", "itemprop"].into_iter().find_map(|name| element.attribute(name))?;
    Some((key.to_owned(), Value::Scalar(element.attribute("content")?.to_owned())))
}

/// The things that a page's JSON-LD describes, each under its type.
fn linked_entities(dom: &Dom) -> Entries {
    let is_linked_data = |element: Element<'_>| {
        &**element.tag() == "script"
            && element.attribute("type").is_some_and(|kind| kind.to_ascii_lowercase().contains("ld+json"))
    };
    let mut entities = Entries::new();
    for (node, _) in dom.metadata().filter(|&(_, element)| is_linked_data(element)) {
        script::literals(dom.raw_text(node)).into_iter().for_each(|(_, value)| add_entities(value, &mut entities));
    }
    entities
}

/// Lists the things that a JSON-LD value describes, each under its type.
fn add_entities(value: Value, entities: &mut Entries) {
    match value {
        Value::Array(items) => items.into_iter().for_each(|item| add_entities(item, entities)),
        Value::Object(mut entries) => {
            if let Some(graph) = entries.iter().position(|(key, _)| key == "@graph") {
                return add_entities(entries.swap_remove(graph).1, entities);
            }
            let mut kind = entries.iter().find(|(key, _)| key == "@type").map(|(_, kind)| kind);
            if let Some(Value::Array(kinds)) = kind {
                kind = kinds.first();
            }
            let kind = if let Some(Value::Scalar(kind)) = kind { kind.clone() } else { "Thing".to_owned() };
            entities.push((kind, Value::Object(entries)));
        }
        Value::Scalar(_) | Value::Unknown => {}
    }
}

/// Gives `"author": {"@id": "#ann"}` the name of the entity that it refers to.
fn resolve_references(entities: &mut Entries) {
    let scalar = |entries: &Entries, wanted: &str| match entries.iter().find(|(key, _)| key == wanted) {
        Some((_, Value::Scalar(text))) => Some(text.clone()),
        _ => None,
    };
    let named = |(kind, entity): &(String, Value)| match entity {
        Value::Object(entries) if !kind.starts_with("Web") => scalar(entries, "@id").zip(scalar(entries, "name")),
        _ => None,
    };
    let names: rustc_hash::FxHashMap<String, String> = entities.iter().filter_map(named).collect();
    for (_, entity) in entities {
        let Value::Object(entries) = entity else { continue };
        for (_, value) in entries {
            let items = if let Value::Array(items) = value { &mut items[..] } else { std::slice::from_mut(value) };
            for item in items {
                if let Value::Object(reference) = item
                    && scalar(reference, "name").is_none()
                    && let Some(name) = scalar(reference, "@id").and_then(|id| names.get(&id))
                {
                    reference.push(("name".to_owned(), Value::Scalar(name.clone())));
                }
            }
        }
    }
}

/// Publishers put HTML and its entities into JSON strings; a reader wants the text.
pub(super) fn without_markup(text: &str) -> Cow<'_, str> {
    fn collect(dom: &Dom, node: dom::NodeId, into: &mut String) {
        match dom.data(node) {
            Data::Text(text) => into.push_str(text),
            Data::Element(element) if !super::tags::is_unread(element.tag()) => {
                dom.children(node).for_each(|child| collect(dom, child, into));
                if super::tags::is_block(element.tag()) || &**element.tag() == "br" {
                    into.push(' ');
                }
            }
            _ => {}
        }
    }
    let has_markup = memchr::memchr2(b'<', b'&', text.as_bytes()).is_some()
        && (text.contains("</") || text.contains("<br") || (text.contains('&') && text.contains(';')));
    match has_markup.then(|| dom::parse(text, dom::Limits::default())) {
        Some(Ok(dom)) => {
            let mut plain = String::new();
            collect(&dom, dom.root(), &mut plain);
            plain.into()
        }
        _ => text.into(),
    }
}
