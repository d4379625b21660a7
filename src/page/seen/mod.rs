//! Arranges a parsed page as its reader sees it: parts move to where a browser shows them, what nobody sees is
//! flagged, what is drawn gets words, and tables of other shapes get rows.
//!
//! Saved wrappers were learnt on this view. A change that alters what they extract needs a new [`super::Model`].

mod amounts;
mod conventions;
mod copies;
mod grids;
mod hiding;
mod highlights;
mod icons;
mod looks;
mod noscript;
mod pictures;
mod ratings;
mod shadow;
mod streamed;
mod style;
mod tables;

use html5ever::local_name as tag;
use smallvec::SmallVec;

use super::dom::{Data, Dom, Flag, Limits, Nature, NodeId};
use crate::error::Skip;
pub(crate) use amounts::is_currency_sign;
use conventions::{Trait, Traits};
use looks::{Look, Sight};
pub(crate) use style::Selector;

type Nodes = SmallVec<[NodeId; 8]>;

pub(super) fn arrange(dom: &mut Dom, limits: Limits) -> Result<(), Skip> {
    let has_moved = noscript::open(dom, limits)? | streamed::move_into_place(dom);
    let looks = looks::of(dom, limits)?;
    let check_depth = |dom: &Dom| if dom.depth() > limits.depth { Err(Skip::TooDeep(limits.depth)) } else { Ok(()) };
    if shadow::flatten(dom) || has_moved {
        check_depth(dom)?;
    }
    let (root, sizes) = (dom.root(), vec![Size::default(); looks.len()]);
    let mut scene = Scene { dom, looks, sizes, page_bytes: 0, ratings: Vec::new(), cut_texts: Vec::new() };
    scene.page_bytes = scene.measure(root).bytes;
    scene.visit(root);
    scene.write_class_ratings();
    scene.mend_cut_texts();
    Ok(())
}

/// What a node holds for a reader.
#[derive(Clone, Copy, Debug, Default)]
struct Size {
    /// Of its texts, without the white space around each.
    bytes: u32,
    texts: u32,
    links: u32,
    images: u32,
}

impl Size {
    #[inline(always)]
    fn of(dom: &Dom, node: NodeId, mut of_child: impl FnMut(NodeId) -> Self) -> Self {
        let mut size = Self::default();
        if dom.is(node, Flag::Blank) {
            return size;
        }
        match dom.data(node) {
            Data::Text(text) => {
                size.bytes = text.trim_ascii().trim().len() as u32;
                size.texts = u32::from(size.bytes > 0);
            }
            Data::Element(element) => {
                (size.links, size.images) =
                    (u32::from(*element.tag() == tag!("a")), u32::from(*element.tag() == tag!("img")));
                for child in dom.children(node) {
                    let below = of_child(child);
                    (size.bytes, size.texts) = (size.bytes + below.bytes, size.texts + below.texts);
                    (size.links, size.images) = (size.links + below.links, size.images + below.images);
                }
            }
            Data::Other => {}
        }
        if dom.is(node, Flag::Unseen) { Self::default() } else { size }
    }
}

fn measure(dom: &Dom, node: NodeId, sizes: &mut [Size]) -> Size {
    let is_read = dom.nature(node) != Nature::Unread;
    let size = Size::of(dom, node, |child| {
        if is_read && !dom.is(child, Flag::Blank) { measure(dom, child, sizes) } else { sizes[child as usize] }
    });
    sizes[node as usize] = size;
    size
}

struct Scene<'a> {
    dom: &'a mut Dom,
    /// By node.
    looks: Vec<Look>,
    sizes: Vec<Size>,
    page_bytes: u32,
    /// What can be settled only when the whole page was seen.
    ratings: Vec<ratings::InClass>,
    cut_texts: Vec<NodeId>,
}

impl Scene<'_> {
    fn measure(&mut self, node: NodeId) -> Size {
        self.sizes.resize(self.dom.node_count(), Size::default());
        measure(self.dom, node, &mut self.sizes)
    }

    fn sum_up(&mut self, node: NodeId) {
        self.sizes.resize(self.dom.node_count(), Size::default());
        self.sizes[node as usize] = Size::of(self.dom, node, |child| self.sizes[child as usize]);
    }

    /// A label speaks for all that is below it, so ratings are read on the way down. All else needs what is below to
    /// be settled.
    fn visit(&mut self, node: NodeId) {
        let (edits, is_rating) = (self.dom.edits(), self.read_rating(node));
        if is_rating {
            self.looks[node as usize].traits.set(Trait::Told, true);
        }
        if self.dom.nature(node) == Nature::Unread && !self.dom.is_any(node, &[tag!("video")]) {
            return;
        }
        let (mut child, mut below) = (self.dom.children(node).next().filter(|_| !is_rating), Traits::default());
        let (mut elements, mut has_unshown, mut has_blank) = (0, false, false);
        while let Some(at) = child {
            child = self.dom.next(at);
            if self.dom.element(at).is_some() && !self.dom.is(at, Flag::Unseen) && (at as usize) < self.looks.len() {
                self.visit(at);
                below.add(self.look(at).traits);
                has_unshown |= self.look(at).sight != Sight::Shown;
                has_blank |= self.size(at).bytes == 0;
                elements += 1;
            }
        }
        if !is_rating {
            self.find_picture(node);
        }
        if elements == 0 {
            return;
        }
        self.drop_copies(node, below, elements);
        if has_unshown || below.has(Trait::Unspoken) || below.has(Trait::Ligature) {
            self.settle_hidden(node);
        }
        if self.dom.edits() != edits {
            self.sum_up(node);
        }
        if has_blank {
            self.read_icons(node);
        }
        if below != Traits::default() {
            self.set_apart(node);
        }
        self.join_amount(node);
        self.note_cut_text(node, below);
        if self.dom.is_any(node, &[tag!("table")]) {
            self.reshape_table(node);
        } else if elements >= grids::MIN_CELLS {
            self.give_rows(node);
        }
        if self.dom.edits() != edits {
            self.sum_up(node);
        }
    }

    #[inline]
    fn look(&self, node: NodeId) -> Look {
        self.looks.get(node as usize).copied().unwrap_or_default()
    }

    #[inline]
    fn has(&self, node: NodeId, wanted: Trait) -> bool {
        self.look(node).traits.has(wanted)
    }

    #[inline]
    fn size(&self, node: NodeId) -> Size {
        self.sizes.get(node as usize).copied().unwrap_or_default()
    }

    fn is_inline(&self, node: NodeId) -> bool {
        !self.dom.nature(node).is_block()
    }

    fn class(&self, node: NodeId) -> &str {
        self.dom.attribute(node, "class").unwrap_or_default()
    }

    /// The children that hold text.
    fn parts(&self, node: NodeId) -> Nodes {
        self.dom.children(node).filter(|&child| self.size(child).bytes > 0).collect()
    }

    /// The children that are elements, and not flagged as unseen.
    fn elements(&self, node: NodeId) -> Nodes {
        let is_seen = |&child: &NodeId| self.dom.element(child).is_some() && !self.dom.is(child, Flag::Unseen);
        self.dom.children(node).filter(is_seen).collect()
    }

    /// Gives `visit` each text that a reader sees, with its white space as the file has it.
    fn visit_texts(&self, node: NodeId, visit: &mut impl FnMut(&str)) {
        match self.dom.data(node) {
            _ if self.dom.is(node, Flag::Unseen) => {}
            Data::Text(text) => visit(text),
            _ if self.size(node).bytes == 0 => {}
            _ => self.dom.children(node).for_each(|child| self.visit_texts(child, visit)),
        }
    }

    fn raw(&self, node: NodeId) -> String {
        let mut raw = String::new();
        self.visit_texts(node, &mut |text| raw.push_str(text));
        raw
    }

    fn text(&self, node: NodeId) -> String {
        let Size { bytes, texts, .. } = self.size(node);
        let (mut all, mut is_parted) = (String::with_capacity((bytes + texts) as usize), false);
        self.visit_texts(node, &mut |text| {
            is_parted |= text.starts_with(char::is_whitespace);
            for word in text.trim_ascii().split_whitespace() {
                if std::mem::replace(&mut is_parted, true) && !all.is_empty() {
                    all.push(' ');
                }
                all.push_str(word);
            }
            if !text.is_empty() {
                is_parted = text.ends_with(char::is_whitespace);
            }
        });
        all
    }

    fn holds_ascii_digit(&self, node: NodeId) -> bool {
        match self.dom.data(node) {
            _ if self.size(node).bytes == 0 => false,
            Data::Text(text) => text.bytes().any(|byte| byte.is_ascii_digit()),
            _ => self.dom.children(node).any(|child| self.holds_ascii_digit(child)),
        }
    }

    fn hide(&mut self, node: NodeId) {
        self.dom.flag(node, Flag::Unseen);
        self.sum_up(node);
    }

    /// A new element with a text, which stands apart from its neighbours.
    fn make_value(&mut self, class: Option<&str>, text: &str, before: NodeId) {
        let (span, text) = (self.dom.make_element("span"), self.dom.make_text(text));
        class.into_iter().for_each(|class| self.dom.set_attribute(span, "class", class));
        self.dom.place(text, span, None);
        self.dom.place_before(span, before);
        self.dom.flag(span, Flag::Apart);
        self.measure(span);
    }
}

fn has_digit(text: &str) -> bool {
    text.contains(|c: char| c.is_numeric())
}

fn digits(text: &str) -> String {
    text.chars().filter(|c| c.is_numeric()).collect()
}

/// A few words that could say what a value is.
fn could_name(text: &str) -> bool {
    text.len() <= 40 && text.split(' ').count() <= 4 && text.contains(char::is_alphabetic) && !has_digit(text)
}

#[cfg(test)]
mod tests;
