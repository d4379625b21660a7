//! What a page shows: the tree that wrappers are learnt from and matched against.
//!
//! Scripts, controls and empty elements are gone, table spans are resolved, and embedded data hangs
//! below the root. All text stands in one buffer in reading order, so the text of any run of
//! siblings is a slice of it.

mod build;
mod caption;
mod describe;
mod embedded;
mod emphasis;
mod extras;
mod language;
mod marks;
mod replies;
mod response;
mod tables;
mod tags;
mod write;

use std::ops::Index;

use html5ever::{LocalName, local_name};
use smallvec::SmallVec;
use url::Url;

pub(crate) use caption::{Caption, are_same_caption, caption_key, split_caption};
pub(crate) use embedded::{LINKED_DATA, META, SCRIPT};
pub(crate) use extras::{MICRODATA, OPTIONS};
pub(crate) use marks::{GROUPS, Group, Hashed, Marks, TextClass, first_step, label_hash, mark_hash, outline};
pub(crate) use response::RESPONSE;
pub(crate) use tags::{family, image_address, is_block, is_emphasis, is_heading};

pub(crate) type NodeId = u32;
/// Most nodes have few children, and then need no allocation.
pub(crate) type Nodes = SmallVec<[NodeId; 4]>;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Kind {
    #[default]
    Block,
    Inline,
    Text,
    /// The inline nodes between two line breaks.
    Line,
    /// A line break. It exists only while the tree is built.
    Break,
    /// A rule, a blank line or an empty row: it shows nothing, but may part records.
    Gap,
    /// A key of embedded data. The items of an array are siblings with one key.
    Data,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn len(self) -> usize {
        (self.end - self.start) as usize
    }

    pub fn is_empty(self) -> bool {
        self.start == self.end
    }

    fn of(self, buffer: &str) -> &str {
        &buffer[self.start as usize..self.end as usize]
    }

    /// The span that covers both. An empty span has no place, and adds nothing.
    fn union(self, other: Self) -> Self {
        match (self.is_empty(), other.is_empty()) {
            (true, _) => other,
            (_, true) => self,
            _ => Self { start: self.start.min(other.start), end: self.end.max(other.end) },
        }
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Node {
    pub kind: Kind,
    pub tag: LocalName,
    pub text: Span,
    pub children: Nodes,
    /// The children with their inline runs wrapped in lines.
    pub lines: Nodes,
    /// How many texts, links and images it holds.
    pub texts: u32,
    pub links: u32,
    pub images: u32,
    /// Bytes of its text that are inside links.
    pub linked: u32,
    /// Whether it stands in a menu, header, footer or side bar.
    pub in_frame: bool,
    /// Whether its own attributes hide it.
    pub is_hidden: bool,
    /// Whether it stands in an array of a response, and so is one of a list even where it is alone.
    pub is_item: bool,
    /// The record that it was nested in, before it became that record's sibling.
    pub reply_to: Option<NodeId>,
    /// A table cell's place in its row, from 1.
    pub column: u16,
    /// The hash of its shared label as a mark.
    pub label_hash: u64,
    // The rest are spans of `Content::strings`. The last four are its own or the first below it.
    /// The tag and first class, or the key of embedded data.
    label: Span,
    /// The same without a generated hash, as other pages have it too.
    shared_label: Span,
    /// What its `title` or a text for screen readers calls it.
    name: Span,
    /// Its id, classes and telling attributes, one a line.
    attributes: Span,
    header: Span,
    href: Span,
    src: Span,
    alt: Span,
    datetime: Span,
}

#[derive(Debug, Default)]
pub(crate) struct Content {
    nodes: Vec<Node>,
    text: String,
    strings: String,
    /// The text nodes, in reading order.
    leaves: Vec<NodeId>,
    /// By owner.
    extras: Vec<extras::Extra>,
    /// The amounts that are struck out, in reading order.
    struck: Vec<Span>,
    /// Where each text node of the DOM went, for the report.
    pub origins: Vec<(crate::page::dom::NodeId, Span)>,
    /// The DOM's links and images, by where their addresses stand in `strings`.
    addressed: Vec<(u32, crate::page::dom::NodeId)>,
    pub root: NodeId,
    /// Whether the page is JSON, and so has nothing but data.
    pub is_response: bool,
    /// Whether that has a text such as `"1.250"`, which unlike a number of JSON may be in any convention.
    pub has_quoted_figures: bool,
    #[cfg(feature = "fitting")]
    pub path: String,
    /// Equal for the same page in two crawls.
    pub page_key: u64,
    /// What links are relative to.
    pub base: Option<Url>,
    /// The limit that its embedded data went past.
    pub skip: Option<crate::error::Skip>,
    /// The tag that the page declares, such as `pt-BR`. It may be empty.
    pub language: String,
}

impl Index<NodeId> for Content {
    type Output = Node;

    fn index(&self, node: NodeId) -> &Node {
        &self.nodes[node as usize]
    }
}

impl Content {
    pub fn ids(&self) -> std::ops::Range<NodeId> {
        0..self.nodes.len() as NodeId
    }

    pub fn bytes_in_memory(&self) -> usize {
        self.nodes.capacity() * size_of::<Node>()
            + self.text.capacity()
            + self.strings.capacity()
            + self.origins.capacity() * size_of::<(NodeId, Span)>()
    }

    pub fn text(&self, node: NodeId) -> &str {
        self[node].text.of(&self.text)
    }

    pub fn text_at(&self, span: Span) -> &str {
        span.of(&self.text)
    }

    /// The text from the start of `first` to the end of its later sibling `last`.
    pub fn text_between(&self, first: NodeId, last: NodeId) -> &str {
        self.span_of(first, last).of(&self.text)
    }

    /// The same without the struck amount that stands before or after a current one.
    pub fn current_text_between(&self, first: NodeId, last: NodeId) -> &str {
        const LINE_BYTES: usize = 80;
        let whole = self.span_of(first, last);
        let later = &self.struck[self.struck.partition_point(|struck| struck.start < whole.start)..];
        let Some(struck) = later.first().filter(|struck| struck.end <= whole.end && whole.len() <= LINE_BYTES) else {
            return whole.of(&self.text);
        };
        let sides = [Span { end: struck.start, ..whole }, Span { start: struck.end, ..whole }];
        let mut sides = sides.into_iter().map(|side| side.of(&self.text).trim());
        sides.find(|side| side.contains(char::is_numeric)).unwrap_or(whole.of(&self.text))
    }

    pub fn is_struck(&self, node: NodeId) -> bool {
        let text = self[node].text;
        let earlier = self.struck.partition_point(|struck| struck.start <= text.start);
        !text.is_empty() && earlier > 0 && text.end <= self.struck[earlier - 1].end
    }

    pub fn span_of(&self, first: NodeId, last: NodeId) -> Span {
        self[first].text.union(self[last].text)
    }

    pub fn label(&self, node: NodeId) -> &str {
        self[node].label.of(&self.strings)
    }

    pub fn shared_label(&self, node: NodeId) -> &str {
        if self[node].shared_label.is_empty() { self.label(node) } else { self[node].shared_label.of(&self.strings) }
    }

    pub fn name(&self, node: NodeId) -> &str {
        self[node].name.of(&self.strings)
    }

    /// Spelt as in CSS: `#id`, `.class`, `[name=value]`. A generated class is `~class`.
    pub fn attributes(&self, node: NodeId) -> impl Iterator<Item = &str> {
        let mut rest = self[node].attributes.of(&self.strings);
        std::iter::from_fn(move || {
            let (line, after) = rest.split_at(rest.bytes().position(|byte| byte == b'\n')?);
            rest = &after[1..];
            Some(line)
        })
    }

    pub fn has_class(&self, node: NodeId) -> bool {
        // Only a class makes the label longer than the tag.
        self[node].kind != Kind::Data && self[node].label.len() > self[node].tag.len()
    }

    /// The header above a table cell.
    pub fn header(&self, node: NodeId) -> &str {
        self[node].header.of(&self.strings)
    }

    pub fn href(&self, node: NodeId) -> &str {
        self[node].href.of(&self.strings)
    }

    pub fn src(&self, node: NodeId) -> &str {
        self[node].src.of(&self.strings)
    }

    /// The link or image of the DOM that gives `node` its [`Content::href`], and that which gives it its [`Content::src`].
    pub fn link_and_image(&self, node: NodeId) -> [Option<crate::page::dom::NodeId>; 2] {
        [self[node].href, self[node].src].map(|address| {
            let place = self.addressed.binary_search_by_key(&address.start, |(start, _)| *start).ok();
            place.filter(|_| !address.is_empty()).map(|place| self.addressed[place].1)
        })
    }

    fn store_address(&mut self, address: &str, element: crate::page::dom::NodeId) -> Span {
        self.addressed.push((self.strings.len() as u32, element));
        self.store(&[address])
    }

    pub fn alt(&self, node: NodeId) -> &str {
        self[node].alt.of(&self.strings)
    }

    pub fn datetime(&self, node: NodeId) -> &str {
        self[node].datetime.of(&self.strings)
    }

    /// What a pattern sees inside `node`. A bare text stands for itself, so that it can match
    /// where other pages wrap the same value in an element.
    pub fn inside<'a>(&'a self, node: &'a NodeId, by_line: bool) -> &'a [NodeId] {
        match &self[*node] {
            Node { kind: Kind::Text, .. } => std::slice::from_ref(node),
            Node { lines, .. } if by_line && !lines.is_empty() => lines,
            Node { children, .. } => children,
        }
    }

    /// `node` and the nodes below it that lead to its first text.
    pub fn path_to_text(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::successors(Some(node), |&node| {
            self[node].children.iter().copied().find(|&child| self[child].texts > 0)
        })
    }

    pub fn opens_with_link(&self, node: NodeId) -> bool {
        self.path_to_text(node).any(|step| self[step].tag == local_name!("a") && self[step].links > 0)
    }

    /// Whether a link opens `node`, or follows a lead as short as a number.
    pub fn links_early(&self, node: NodeId) -> bool {
        const LEAD_BYTES: u32 = 12;
        let holder = |&node: &NodeId| self[node].children.iter().copied().find(|&child| self[child].linked > 0);
        let link = std::iter::successors(Some(node), holder)
            .find(|&step| self[step].tag == local_name!("a") && self[step].linked > 0);
        link.is_some_and(|link| self[link].text.start.saturating_sub(self[node].text.start) <= LEAD_BYTES)
    }

    pub fn first_heading(&self) -> Option<NodeId> {
        self.ids().find(|&node| &*self[node].tag == "h1" && self[node].linked == 0 && self[node].texts > 0)
    }

    /// The lesser heading or table caption that is read just before `node`, or before the headers of its table.
    pub fn heading_above(&self, node: NodeId) -> Option<NodeId> {
        let before = self[self.text_before(node).filter(|_| self[node].texts > 0)?].text;
        let headers = self[node].children.iter().map(|&cell| self.header(cell).len() + 1).sum::<usize>() as u32;
        let is_title = |&above: &NodeId| {
            let Node { tag, text, .. } = &self[above];
            let is_near = text.start <= before.start && before.end <= text.end + headers;
            is_near && !text.is_empty() && ((is_heading(tag) && &**tag != "h1") || &**tag == "caption")
        };
        (0..node).rev().take(400).find(is_title)
    }

    /// The text node that is read just before `node`.
    pub fn text_before(&self, node: NodeId) -> Option<NodeId> {
        let earlier = self.leaves.partition_point(|&leaf| self[leaf].text.start < self[node].text.start);
        Some(self.leaves[earlier.checked_sub(1)?])
    }

    /// How many text nodes `span` touches.
    pub fn count_texts(&self, span: Span) -> usize {
        let earlier = self.leaves.partition_point(|&leaf| self[leaf].text.end <= span.start);
        self.leaves.partition_point(|&leaf| self[leaf].text.start < span.end).saturating_sub(earlier)
    }

    /// The place of a slice of this page's text.
    pub fn span_of_slice(&self, slice: &str) -> Span {
        let start = (slice.as_ptr() as usize - self.text.as_ptr() as usize) as u32;
        Span { start, end: start + slice.len() as u32 }
    }

    fn origin_range(&self, span: Span) -> std::ops::Range<usize> {
        let from = self.origins.partition_point(|(_, own)| own.end <= span.start);
        from..self.origins.partition_point(|(_, own)| own.start < span.end).max(from)
    }

    /// The DOM's text nodes that `span` touches.
    pub fn origins_in(&self, span: Span) -> &[(crate::page::dom::NodeId, Span)] {
        &self.origins[self.origin_range(span)]
    }

    /// The DOM's text nodes just before and just after those.
    pub fn origins_beside(&self, span: Span) -> impl Iterator<Item = &(crate::page::dom::NodeId, Span)> {
        let range = self.origin_range(span);
        self.origins[..range.start].last().into_iter().chain(self.origins.get(range.end))
    }

    /// All its text, and all its addresses and attributes.
    pub fn buffers(&self) -> [&str; 2] {
        [&self.text, &self.strings]
    }

    /// All that is read after `node`.
    pub fn rest_after(&self, node: NodeId) -> &str {
        &self.text[self[node].text.end as usize..]
    }

    /// The node is made after there is room for it, so that it is made in its place and not copied.
    #[inline(always)]
    fn add(&mut self, node: impl FnOnce() -> Node) -> NodeId {
        self.nodes.extend(std::iter::once_with(node));
        self.nodes.len() as NodeId - 1
    }

    fn store(&mut self, parts: &[&str]) -> Span {
        let start = self.strings.len() as u32;
        parts.iter().for_each(|part| self.strings.push_str(part));
        Span { start, end: self.strings.len() as u32 }
    }

    fn store_words(&mut self, text: &str) -> Span {
        let start = self.strings.len() as u32;
        push_words(&mut self.strings, text);
        Span { start, end: self.strings.len() as u32 }
    }

    /// Gives `node` these children, and sums up what they hold.
    fn adopt(&mut self, node: NodeId, children: Nodes) {
        let own = &self[node];
        let is_link = own.tag == local_name!("a") && !own.href.is_empty();
        let (mut text, mut counts, mut firsts) = (own.text, [0; 4], [own.href, own.src, own.alt, own.datetime]);
        for child in children.iter().map(|&child| &self[child]) {
            text = text.union(child.text);
            for (count, below) in counts.iter_mut().zip([child.texts, child.links, child.images, child.linked]) {
                *count += below;
            }
            for (first, below) in firsts.iter_mut().zip([child.href, child.src, child.alt, child.datetime]) {
                if first.is_empty() {
                    *first = below;
                }
            }
        }
        let parent = &mut self.nodes[node as usize];
        (parent.text, parent.children) = (text, children);
        [parent.texts, parent.links, parent.images, parent.linked] = counts;
        [parent.href, parent.src, parent.alt, parent.datetime] = firsts;
        if is_link {
            (parent.links, parent.linked) = (parent.links + 1, text.len() as u32);
        }
    }
}

/// With single spaces between them.
fn push_words(buffer: &mut String, text: &str) {
    for (place, word) in text.split_whitespace().enumerate() {
        buffer.extend([if place > 0 { " " } else { "" }, word]);
    }
}

#[cfg(test)]
mod tests;
