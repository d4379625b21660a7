//! The content tree of a JSON response, and the markup that shows it to a reader.

use url::Url;

use super::build::{Bare, Builder};
use super::embedded::without_markup;
use super::{Content, Kind, Nodes, Span};
use crate::page::Model;
use crate::page::dom::{self, Dom, Limits};
use crate::page::script::Value;

/// The key that a response hangs from.
pub(crate) const RESPONSE: &str = "json";
/// Opens the label of a node that stands for the response's address, so that its signature has that too.
const ROUTE: &str = "/";

struct Writer<'a> {
    builder: Builder<'a>,
    shown: Dom,
    holder: dom::NodeId,
    /// What is to be shown before the next value.
    lead: String,
}

impl Content {
    pub fn of_response(data: &Value, route: Option<&str>, base: Option<Url>, model: Model) -> (Self, Dom) {
        let blank =
            || dom::parse("<pre style=white-space:pre-wrap>", Limits::default()).expect("it is within the limits");
        let (empty, shown) = (blank(), blank());
        let holder = shown.elements().last().map_or(0, |(node, _)| node);
        let mut writer = Writer { builder: Builder::new(&empty, base, model), shown, holder, lead: String::new() };
        let mut nodes = Nodes::new();
        writer.append(RESPONSE, data, (0, false), &mut nodes);
        let Writer { mut builder, shown, .. } = writer;
        nodes.extend(route.map(|route| builder.key(&format!("{ROUTE}{route}"))));
        (Self { is_response: true, ..builder.finish(nodes) }, shown)
    }

    /// What the address of a response calls it.
    pub fn route(&self) -> Option<&str> {
        let last = self[self.root].children.last().filter(|&&node| self[node].kind == Kind::Data)?;
        self.label(*last).strip_prefix(ROUTE)
    }
}

impl Writer<'_> {
    fn show(&mut self, text: &str) -> dom::NodeId {
        let node = self.shown.make_text(text);
        self.shown.place(node, self.holder, None);
        node
    }

    fn append(&mut self, key: &str, value: &Value, (depth, is_item): (usize, bool), siblings: &mut Nodes) {
        let (mut text, mut children) = (Span::default(), Nodes::new());
        if depth > 0 && !matches!(value, Value::Unknown | Value::Array(_)) {
            self.lead.extend(["\n", &"  ".repeat(depth - 1), key, if is_item { "[]: " } else { ": " }]);
        }
        match value {
            Value::Unknown => {}
            Value::Array(items) => {
                return items.iter().for_each(|item| self.append(key, item, (depth, true), siblings));
            }
            Value::Object(entries) => {
                entries.iter().for_each(|(key, value)| self.append(key, value, (depth + 1, false), &mut children));
            }
            Value::Scalar(scalar) => {
                for line in without_markup(scalar).lines() {
                    self.builder.end_line();
                    text = text.union(self.builder.write(line));
                }
                let (lead, written) = (std::mem::take(&mut self.lead), self.builder.content.text_at(text).to_owned());
                self.show(&lead);
                let origin = self.show(&written);
                self.builder.content.origins.extend((!text.is_empty()).then_some((origin, text)));
            }
        }
        let count = siblings.len();
        self.builder.append_key(key, text, children, siblings);
        if let Some(&node) = siblings.get(count) {
            self.builder.content.nodes[node as usize].is_item = is_item;
        }
    }
}

impl Builder<'_> {
    fn key(&mut self, key: &str) -> super::NodeId {
        let id = self.bare(Bare::Data);
        self.label_as(id, key);
        id
    }
}
