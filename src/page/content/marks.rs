//! The marks by which a node is recognised: its attributes, what it holds and how its text looks.
//!
//! Saved wrappers list these marks, so the spelling and meaning of each is part of their format.

use std::borrow::Cow;

use html5ever::{LocalName, local_name};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::caption::letters_and_digits;
use super::{Content, Kind, NodeId, family};

/// Bounds on the look below a node, which keep the cost of marks independent of its size.
const NODES_BELOW: usize = 48;
const CHILDREN_EACH: usize = 10;
const CLASSIFIED_BYTES: usize = 120;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Group {
    Attribute,
    Header,
    Column,
    Holds,
    Shape,
    Opens,
    Named,
    /// Classes that a build tool made up: its own, and those below it.
    Generated,
    HoldsGenerated,
}

pub(crate) const GROUPS: [Group; 9] = [
    Group::Attribute,
    Group::Header,
    Group::Column,
    Group::Holds,
    Group::Shape,
    Group::Opens,
    Group::Named,
    Group::Generated,
    Group::HoldsGenerated,
];

impl Group {
    /// Those that no text has a part in.
    pub const MARKUP: [Self; 4] = [Self::Attribute, Self::Generated, Self::Holds, Self::HoldsGenerated];

    pub fn prefix(self) -> &'static str {
        ["", "header:", "column:", "holds:", "shape:", "opens:", "named:", "~", "~holds:"][self as usize]
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Mark<'a> {
    pub group: Group,
    pub text: Cow<'a, str>,
    pub hash: u64,
}

#[inline]
pub(crate) fn mark_hash(group: Group, text: &str) -> u64 {
    xxh3_64_with_seed(text.as_bytes(), group as u64)
}

/// A label is hashed as the mark that it gives the nodes above it.
pub(crate) fn label_hash(label: &str) -> u64 {
    mark_hash(Group::Holds, label)
}

#[derive(Clone, Debug)]
pub(crate) struct Marks<'a> {
    pub tag: &'a LocalName,
    pub family: u8,
    pub marks: Vec<Mark<'a>>,
}

impl Marks<'_> {
    /// Equal for nodes whose tags and marks in `groups` are.
    pub fn digest(&self, groups: &[Group]) -> u64 {
        let marks = self.marks.iter().filter(|mark| groups.contains(&mark.group));
        marks.fold(xxh3_64_with_seed(self.tag.as_bytes(), 0), |digest, mark| digest.wrapping_add(mark.hash))
    }
}

/// A mark without its spelling, which is all that matching needs.
pub(crate) type Hashed = (Group, u64);

/// Takes the marks of one node.
trait Gather<'a> {
    fn taken(&self) -> impl DoubleEndedIterator<Item = Hashed>;

    fn push(&mut self, mark: Hashed, text: impl FnOnce() -> Cow<'a, str>);

    #[inline(always)]
    fn add(&mut self, group: Group, text: impl Into<Cow<'a, str>>) {
        let text = text.into();
        if !text.is_empty() {
            self.add_new((group, mark_hash(group, &text)), || text);
        }
    }

    #[inline(always)]
    fn add_new(&mut self, mark: Hashed, text: impl FnOnce() -> Cow<'a, str>) {
        if self.taken().rev().take_while(|taken| taken.0 == mark.0).all(|taken| taken.1 != mark.1) {
            self.push(mark, text);
        }
    }
}

impl<'a> Gather<'a> for Vec<Mark<'a>> {
    fn taken(&self) -> impl DoubleEndedIterator<Item = Hashed> {
        self.iter().map(|mark| (mark.group, mark.hash))
    }

    fn push(&mut self, (group, hash): Hashed, text: impl FnOnce() -> Cow<'a, str>) {
        Vec::push(self, Mark { group, text: text(), hash });
    }
}

/// Those of several nodes, and where the last node's start.
impl<'a> Gather<'a> for (&mut Vec<Hashed>, usize) {
    fn taken(&self) -> impl DoubleEndedIterator<Item = Hashed> {
        self.0[self.1..].iter().copied()
    }

    fn push(&mut self, mark: Hashed, _: impl FnOnce() -> Cow<'a, str>) {
        self.0.push(mark);
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum TextClass {
    Empty,
    Address,
    Number,
    /// Digits among letters, as in a date or a code.
    Mixed,
    Words,
}

impl TextClass {
    pub fn of(text: &str) -> Self {
        let text = &text[..text.floor_char_boundary(CLASSIFIED_BYTES)];
        let (letters, digits) = letters_and_digits(text);
        match () {
            () if text.is_empty() => Self::Empty,
            () if ["http://", "https://", "www."].iter().any(|scheme| text.starts_with(scheme)) => Self::Address,
            () if letters == 0 => Self::Number,
            () if digits * 3 >= letters => Self::Mixed,
            () => Self::Words,
        }
    }

    pub fn name(self) -> &'static str {
        ["empty", "address", "number", "mixed", "words"][self as usize]
    }
}

/// `$1,250.00` is `$9,9.9`, and `3 May 2020` is `9 a 9`.
pub(crate) fn outline(text: &str) -> String {
    let mut outline = String::with_capacity(16);
    for c in text.chars() {
        let class = match c {
            '0'..='9' => '9',
            _ if c.is_alphabetic() => 'a',
            _ => c,
        };
        if !outline.ends_with(class) {
            outline.push(class);
        }
    }
    outline
}

/// The first step of a link's path, which tells a link to a user from a link to a post.
pub(crate) fn first_step(href: &str) -> String {
    let path = href.split_once("//").map_or(href, |(_, rest)| rest.split_once('/').map_or("", |(_, path)| path));
    let step = path.trim_start_matches(['.', '/']).split_inclusive(['/', '?', '#', ':']).next().unwrap_or_default();
    let mut mark = String::with_capacity(32) + "to ";
    if step.ends_with(['/', '?', '#', ':']) {
        crate::page::label::push_stable_name(&mut mark, step);
    }
    mark
}

impl Content {
    pub fn marks(&self, id: NodeId) -> Marks<'_> {
        let (node, mut marks) = (&self[id], Vec::new());
        if !matches!(node.kind, Kind::Gap | Kind::Data) {
            marks.reserve(if node.texts > 4 { 24 } else { 10 });
            self.gather_marks(id, &mut marks);
        }
        Marks { tag: &node.tag, family: family(&node.tag), marks }
    }

    pub fn append_hashed_marks(&self, id: NodeId, marks: &mut Vec<Hashed>) {
        if !matches!(self[id].kind, Kind::Gap | Kind::Data) {
            let start = marks.len();
            self.gather_marks(id, &mut (marks, start));
        }
    }

    fn gather_marks<'a>(&'a self, id: NodeId, marks: &mut impl Gather<'a>) {
        let node = &self[id];
        for attribute in self.attributes(id) {
            match attribute.strip_prefix(Group::Generated.prefix()) {
                Some(class) => marks.add(Group::Generated, class),
                None => marks.add(Group::Attribute, attribute),
            }
        }
        marks.add(Group::Named, self.name(id));
        marks.add(Group::Header, self.header(id));
        match usize::from(node.column) {
            0 => {}
            column @ 1..=9 => marks.add(Group::Column, &"0123456789"[column..=column]),
            column => marks.add(Group::Column, column.to_string()),
        }
        if let Some(caption) = self.caption(id) {
            marks.add(Group::Opens, caption.text);
        }
        self.add_shape(id, marks);

        let (mut queue, mut queued, mut visited) = ([id; NODES_BELOW], 1, 0);
        // A bit for each label so far, which others may share.
        let (mut labels, mut has_generated) = (0u64, false);
        while visited < queued {
            let below = &self[queue[visited]];
            if visited > 0 && !matches!(below.kind, Kind::Text | Kind::Gap) && !below.label.is_empty() {
                let (mark, bit) = ((Group::Holds, below.label_hash), 1 << (below.label_hash % 64));
                let text = || self.shared_label(queue[visited]).into();
                if labels & bit == 0 {
                    marks.push(mark, text)
                } else {
                    marks.add_new(mark, text)
                }
                labels |= bit;
            }
            has_generated |= !below.shared_label.is_empty();
            for &child in below.children.iter().take(CHILDREN_EACH.min(NODES_BELOW - queued)) {
                queue[queued] = child;
                queued += 1;
            }
            visited += 1;
        }
        if !has_generated {
            return;
        }
        for &below in queue[1..queued].iter().filter(|&&below| !self[below].shared_label.is_empty()) {
            marks.add(Group::HoldsGenerated, self.label(below));
        }
    }

    fn add_shape<'a>(&'a self, id: NodeId, marks: &mut impl Gather<'a>) {
        let (node, text) = (&self[id], self.text(id));
        let class = TextClass::of(text);
        marks.add(Group::Shape, class.name());
        if node.tag == local_name!("a") {
            marks.add(Group::Shape, first_step(self.href(id)));
        }
        if class == TextClass::Empty {
            return;
        }
        let length = match text.len() {
            ..=30 => "short",
            31..=100 => "medium",
            _ => "long",
        };
        marks.add(Group::Shape, length);
        if matches!(class, TextClass::Number | TextClass::Mixed) && text.len() <= 30 {
            marks.add(Group::Shape, outline(text));
        }
        marks.add(Group::Shape, if self.opens_with_link(id) { "linked" } else { "plain" });
        match node.texts {
            ..=1 => {}
            2..=12 => marks.add(Group::Shape, "several"),
            _ => marks.add(Group::Shape, "many"),
        }
    }
}
