//! Copies a page for the report's frame, with nothing in it that runs, loads or leads anywhere.
//!
//! The frame's sandbox and the report's content policy forbid all that too.

use std::fmt::Write;

use rustc_hash::FxHashMap;

use crate::page::content::{Content, Span};
use crate::page::dom::{Data, Dom, Element, Flag, NodeId};

const MAX_BYTES: usize = 3 << 20;
const MAX_STYLE_BYTES: usize = 30_000;
const MAX_ATTRIBUTE_BYTES: usize = 1000;
const LEFT_OUT: [&str; 22] = [
    "script", "noscript", "template", "title", "meta", "link", "base", "iframe", "frame", "frameset", "object",
    "embed", "applet", "audio", "video", "source", "track", "svg", "canvas", "noembed", "noframes", "map",
];
const EMPTY: [&str; 7] = ["area", "br", "col", "hr", "img", "input", "wbr"];
const KEPT_ATTRIBUTES: [&str; 25] = [
    "class",
    "id",
    "style",
    "lang",
    "dir",
    "hidden",
    "open",
    "alt",
    "title",
    "type",
    "value",
    "colspan",
    "rowspan",
    "width",
    "height",
    "align",
    "valign",
    "border",
    "cellpadding",
    "cellspacing",
    "bgcolor",
    "color",
    "face",
    "size",
    "start",
];

/// Each text that a wrapper can see is put in a `page-text` element, which says where in `content` it is.
pub(super) fn inert_copy(dom: &Dom, content: &Content) -> Option<String> {
    let mut copy = Copy { dom, spans: FxHashMap::default(), html: "<!DOCTYPE html>".to_owned(), style_bytes: 0 };
    for &(node, span) in &content.origins {
        copy.spans.entry(node).and_modify(|known| known.end = span.end).or_insert(span);
    }
    copy.node(dom.root());
    (copy.html.len() <= MAX_BYTES).then_some(copy.html)
}

struct Copy<'a> {
    dom: &'a Dom,
    spans: FxHashMap<NodeId, Span>,
    html: String,
    style_bytes: usize,
}

impl Copy<'_> {
    fn node(&mut self, node: NodeId) {
        match (self.dom.data(node), self.spans.get(&node)) {
            _ if self.html.len() > MAX_BYTES || (self.dom.is(node, Flag::Unseen) && self.dom.tag(node) != "style") => {}
            (Data::Text(text), Some(Span { start, end })) => {
                let _ = write!(self.html, "<page-text from={start} to={end}>{}</page-text>", escape(text));
            }
            (Data::Text(text), None) if text.trim_ascii().is_empty() => self.html.push('\n'),
            (Data::Text(text), None) => self.html += &escape(text),
            (Data::Element(element), _) => self.element(node, element),
            (Data::Other, _) => {}
        }
    }

    fn element(&mut self, node: NodeId, element: Element<'_>) {
        let tag = match &**element.tag() {
            "style" => return self.style(self.dom.raw_text(node)),
            // Its text is read, though its markup cannot be copied.
            "math" | "xmp" | "plaintext" => "span",
            tag if LEFT_OUT.contains(&tag) => return,
            tag if tag.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-') && tag != "page-text" => tag,
            _ => "span",
        };
        self.html.extend(["<", tag]);
        let short = element.attributes().filter(|(_, value)| value.len() <= MAX_ATTRIBUTE_BYTES);
        for (name, value) in short.filter(|(name, _)| KEPT_ATTRIBUTES.contains(name)) {
            if !loads(value) {
                self.html.extend([" ", name, "=\"", &escape(value), "\""]);
            }
        }
        if matches!(tag, "a" | "img") {
            let _ = write!(self.html, " data-node={node}");
        }
        self.html.push('>');
        if !EMPTY.contains(&tag) {
            self.dom.children(node).for_each(|child| self.node(child));
            self.html.extend(["</", tag, ">"]);
        }
    }

    fn style(&mut self, sheet: &str) {
        if self.style_bytes + sheet.len() <= MAX_STYLE_BYTES {
            self.style_bytes += sheet.len();
            let local = sheet.split_inclusive([';', '{', '}']).map(|part| match loads(part) {
                true => &part[part.trim_end_matches(['{', '}']).len()..],
                false => part,
            });
            self.html.extend(["<style>", &local.collect::<String>().replace('<', "\\3c "), "</style>"]);
        }
    }
}

fn loads(css: &str) -> bool {
    let css = css.to_ascii_lowercase();
    ["url(", "@import", "image-set("].iter().any(|call| css.contains(call))
}

fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('"', "&quot;")
}
