//! The content tree of a JSON response, and the markup that shows it to a reader.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;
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

static END_TAG: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"</([a-zA-Z][a-zA-Z0-9-]*)>").expect("it is valid"));
/// One with a space on both sides may be a word of its sentence.
static BREAK: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"[^ ]<br ?/?>|<br ?/?>[^ ]").expect("it is valid"));
static REFERENCE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"&#?[a-zA-Z0-9]+;").expect("it is valid"));

/// An API's text is as often code or plain words as HTML, so it takes more than a `<` to be read as that.
fn as_read(text: &str) -> Cow<'_, str> {
    if memchr::memchr2(b'<', b'&', text.as_bytes()).is_none() {
        return text.into();
    }
    let was_opened = |end: regex::Captures<'_>| text[..end.get_match().start()].contains(&format!("<{}", &end[1]));
    let is_markdown = text.contains('`') && !text.trim_start().starts_with('<');
    match () {
        () if is_markdown => text.into(),
        () if END_TAG.captures_iter(text).take(8).any(was_opened) || BREAK.is_match(text) => without_markup(text),
        () if REFERENCE.is_match(text) => without_markup(&text.replace('<', "&lt;")).into_owned().into(),
        () => text.into(),
    }
}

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
                for line in as_read(scalar).lines() {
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

#[cfg(test)]
mod tests {
    use super::as_read;

    #[test]
    fn only_markup_comes_off() {
        for plain in ["if (a<b && c) { run(1); }", "Why does <br> break?", "Use `<b></b>` here", "/x?a=1&copy=2;b"] {
            assert_eq!(as_read(plain), plain);
        }
        let read = ["Oak <em>stool</em>", "one<br>two", "R&amp;D if a<b"].map(|text| as_read(text).trim().to_owned());
        assert_eq!(read, ["Oak stool", "one two", "R&D if a<b"]);
    }
}
