//! The quick way to parse, which gives the same tree as the plain one or gives up.
//!
//! Texts and attributes stay stretches of the page. Most markup is well nested, and goes straight into the arena.
//! The tree builder hears of those elements only if they are still open when something irregular comes.

mod nesting;
mod references;
mod scan;

use std::borrow::Cow;

use html5ever::tokenizer::Token as Plain;
use html5ever::{LocalName, local_name};

use rustc_hash::FxHashMap;

use super::arena::Arena;
use super::builder::{Builder, is_empty_as_xml};
use super::{Dom, Limits, NONE, Nature, NodeId, Run, Space, StoredElement, Stretch, tokens};
use nesting::{Context, Entry, Way};
use scan::{Scanner, Token};

pub(super) fn parse(html: &str, limits: Limits) -> Option<Dom> {
    let page = with_plain_line_ends(html)?;
    let builder = Builder::new(Arena::new(&page, html.len(), limits));
    let mut parser = Parser {
        builder: &builder,
        scanner: Scanner::new(&page),
        names: FxHashMap::with_capacity_and_hasher(56, Default::default()),
        open: Vec::with_capacity(64),
        told: 0,
        is_regular: false,
        is_after_body: false,
        traced: Vec::new(),
    };
    while let Some(token) = parser.build_while_regular() {
        if matches!(token, Token::End) {
            drop(parser);
            return builder.finish().ok();
        }
        parser.hand_over(token)?;
    }
    None
}

/// `None` for a page with a NUL, which means something else in each place.
fn with_plain_line_ends(html: &str) -> Option<Cow<'_, str>> {
    let (mut plain, mut start) = (String::new(), 0);
    for at in memchr::memchr2_iter(b'\r', 0, html.as_bytes()) {
        if html.as_bytes()[at] == 0 {
            return None;
        }
        plain.reserve(html.len() - plain.len());
        plain.push_str(&html[start..at]);
        if html.as_bytes().get(at + 1) != Some(&b'\n') {
            plain.push('\n');
        }
        start = at + 1;
    }
    Some(if start == 0 { html.into() } else { (plain + &html[start..]).into() })
}

#[derive(Clone)]
struct Name {
    tag: LocalName,
    way: Way,
    nature: Nature,
}

impl Name {
    fn new(spelling: &str) -> Self {
        let tag = LocalName::from(spelling.to_ascii_lowercase());
        Self { way: Way::of(&tag), nature: Nature::of(&tag), tag }
    }
}

#[derive(Clone, Copy)]
struct Open {
    node: NodeId,
    /// What holds inside it.
    context: Context,
}

struct Parser<'a, 'p> {
    builder: &'a Builder<'p>,
    scanner: Scanner<'p>,
    /// The short ones, by their bytes.
    names: FxHashMap<u64, Name>,
    open: Vec<Open>,
    /// How many of them the tree builder knows of.
    told: usize,
    /// Whether `open` is all that the tree builder's next step would depend on.
    is_regular: bool,
    is_after_body: bool,
    traced: Vec<NodeId>,
}

impl Parser<'_, '_> {
    #[inline(always)]
    fn name(&mut self, name: Stretch) -> Name {
        let spelling = || Name::new(self.scanner.text(name));
        match self.scanner.key(name) {
            Some(key) => self.names.entry(key).or_insert_with(spelling).clone(),
            None => spelling(),
        }
    }

    /// Returns the first token that needs the tree builder.
    fn build_while_regular(&mut self) -> Option<Token> {
        let arena = &mut *self.builder.arena();
        loop {
            let token = self.scanner.next(arena).filter(|_| arena.passed.is_none())?;
            let Some(&Open { node: parent, context }) = self.open.last().filter(|_| self.is_regular) else {
                return Some(token);
            };
            match token {
                Token::Text { text, is_blank } if is_blank || context.takes_text() => {
                    arena.insert_text(parent, NONE, text, is_blank);
                }
                Token::Comment { opening } => {
                    let comment = arena.create_comment(self.scanner.bytes(opening));
                    arena.insert(parent, NONE, comment);
                }
                Token::StartTag { name, attributes, closes_itself } => {
                    let name = self.name(name);
                    let entry = context.entry(name.way);
                    if entry == Entry::Irregular {
                        return Some(token);
                    }
                    self.enter(arena, name, entry, attributes, closes_itself)?;
                }
                Token::EndTag { name } => {
                    let name = self.name(name);
                    // A table's body needs no end tag.
                    let closed = 1 + usize::from(name.way == Way::Table && context.is_in_section());
                    let place = self.open.len() - closed;
                    if place < self.told || arena.element(self.open[place].node).tag != name.tag {
                        return Some(token);
                    }
                    self.open.truncate(place);
                }
                _ => return Some(token),
            }
        }
    }

    #[inline(always)]
    fn enter(&mut self, arena: &mut Arena<'_>, name: Name, entry: Entry, run: Run, closes_itself: bool) -> Option<()> {
        if entry == Entry::InImpliedSection {
            self.append(arena, Name::new("tbody"), Space::Html, Run::default());
        }
        let (space, is_empty) = match entry {
            Entry::Drawn => (Space::Svg, closes_itself),
            _ => (Space::Html, entry == Entry::Void || (closes_itself && is_empty_as_xml(arena, &name.tag, run))),
        };
        let raw = if let Entry::Raw(state) = entry { Some((state, name.tag.clone())) } else { None };
        let node = self.append(arena, name, space, run);
        if let Some((state, tag)) = raw.as_ref().filter(|_| !is_empty) {
            let text = self.scanner.raw_text(arena, tag, *state)?;
            if text.len() > 0 {
                arena.insert_text(node, NONE, text, false);
            }
        }
        if is_empty || raw.is_some() {
            self.open.pop();
        }
        Some(())
    }

    #[inline(always)]
    fn append(&mut self, arena: &mut Arena<'_>, name: Name, space: Space, attributes: Run) -> NodeId {
        let (Name { tag, way, nature }, parent) = (name, self.open[self.open.len() - 1]);
        let node = arena.create_element(StoredElement { tag, space, nature, attributes });
        arena.insert(parent.node, NONE, node);
        self.open.push(Open { node, context: parent.context.inside(way, space) });
        node
    }

    fn hand_over(&mut self, token: Token) -> Option<()> {
        let builder = self.builder;
        self.open[self.told..].iter().for_each(|open| builder.open_prebuilt(open.node));
        (self.told, self.is_regular) = (self.open.len(), false);
        let send_text = |text: Stretch| {
            let text = builder.arena().text(text).into();
            builder.send(Plain::CharacterTokens(text));
        };
        match token {
            Token::Text { text, .. } => send_text(text),
            Token::Comment { opening } => {
                let opening = str::from_utf8(self.scanner.bytes(opening)).unwrap_or_default();
                builder.send(Plain::CommentToken(opening.into()));
            }
            Token::Doctype { whole } => tokens::feed(builder, self.scanner.text(whole)),
            Token::StartTag { name, attributes, closes_itself } => {
                let Name { tag, way, .. } = self.name(name);
                // Whether it may replace the body depends on all that came before.
                if tag == local_name!("frameset") {
                    return None;
                }
                if let Some(state) = builder.start_tag(&tag, attributes, closes_itself) {
                    let text = self.scanner.raw_text(&mut builder.arena(), &tag, state)?;
                    send_text(text);
                    builder.end_tag(tag.clone());
                }
                self.is_after_body &= tag == local_name!("html") || builder.is_in_foreign_content();
                // The tree builder drops a line end that follows these.
                if way != Way::Preformatted && tag != local_name!("textarea") {
                    self.catch_up();
                }
            }
            Token::EndTag { name } => {
                let tag = self.name(name).tag;
                self.is_after_body |= matches!(tag, local_name!("body") | local_name!("html"));
                builder.end_tag(tag);
                self.catch_up();
            }
            Token::End => {}
        }
        Some(())
    }

    /// Takes over the tree builder's open elements.
    fn catch_up(&mut self) {
        let (open, active) = self.builder.state(&mut self.traced);
        let arena = self.builder.arena();
        self.open.truncate(self.open.iter().zip(open).take_while(|(own, node)| own.node == **node).count());
        for &node in &open[self.open.len()..] {
            let (around, element) = (self.open.last().map(|open| open.context), arena.element(node));
            self.open
                .push(Open { node, context: around.unwrap_or_default().inside(Way::of(&element.tag), element.space) });
        }
        // Formatting that was closed too early opens again with the next text, though not inside a later cell.
        let cell = self.open.iter().rfind(|open| open.context.is_cell()).map_or(0, |cell| cell.node);
        let waits = |&node: &NodeId| {
            node > cell
                && !matches!(arena.element(node).tag, local_name!("head") | local_name!("form"))
                && !open.iter().rev().any(|&open| open == node)
        };
        self.told = self.open.len();
        self.is_regular = !self.is_after_body
            && self.open.last().is_some_and(|open| open.context.is_regular())
            && !active.iter().any(waits);
    }
}
