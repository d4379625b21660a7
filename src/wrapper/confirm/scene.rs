//! The views of a matched page that witnesses search. Each is made only when a value is in question.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::page::content::{Content, Kind, NodeId, Span, TextClass};
use crate::wrapper::matching::{Stray, best_fit};
use crate::wrapper::{Hit, Match, Reader, SlotId, shape};

/// What a spot was found by.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Search {
    Caption = 1,
    Label,
    Shape,
}

/// A node that shows text.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Spot {
    pub node: NodeId,
    pub text: Span,
    pub label: u64,
    pub is_leaf: bool,
    /// The hash of the labels of its parent and grandparent.
    pub context: u32,
}

impl Spot {
    /// As [`super::Witnesses::elsewhere`] has it.
    pub fn mark(&self, search: Search) -> u32 {
        self.context ^ search as u32
    }

    pub fn hit(&self, record: usize) -> Hit {
        Hit { record, first: self.node, last: self.node }
    }
}

pub(crate) struct Scene<'a> {
    pub reader: &'a Reader<'a>,
    pub content: &'a Content,
    spots: OnceCell<Vec<Spot>>,
    figures: OnceCell<Vec<(Spot, String)>>,
    fits: RefCell<FxHashMap<(SlotId, NodeId), f32>>,
    grafts: RefCell<FxHashMap<(SlotId, NodeId), Rc<Match>>>,
}

impl<'a> Scene<'a> {
    pub fn new(reader: &'a Reader<'a>) -> Self {
        let (spots, figures, fits, grafts) = Default::default();
        Self { reader, content: reader.content, spots, figures, fits, grafts }
    }

    /// In reading order, each before those inside it.
    pub fn spots(&self) -> &[Spot] {
        self.spots.get_or_init(|| {
            let (mut spots, mut stack) = (Vec::new(), vec![(self.content.root, 0u64, 0u64)]);
            while let Some((id, parent, above)) = stack.pop() {
                let node = &self.content[id];
                if node.texts > 0 && node.kind != Kind::Data {
                    let (context, is_leaf) = (((parent ^ above.rotate_left(21)) >> 40) as u32, node.kind == Kind::Text);
                    spots.push(Spot { node: id, text: node.text, label: node.label_hash, is_leaf, context });
                    stack.extend(node.children.iter().rev().map(|&child| (child, node.label_hash, parent)));
                }
            }
            spots
        })
    }

    /// Those that start inside `span`.
    pub fn spots_from(&self, span: Span) -> &[Spot] {
        let later = &self.spots()[self.spots().partition_point(|spot| spot.text.start < span.start)..];
        &later[..later.partition_point(|spot| spot.text.start < span.end)]
    }

    pub fn spots_in(&self, span: Span) -> impl Iterator<Item = &Spot> + Clone {
        self.spots_from(span).iter().filter(move |spot| spot.text.end <= span.end)
    }

    pub fn spot(&self, node: NodeId) -> Option<&Spot> {
        self.spots_from(self.content[node].text).iter().find(|spot| spot.node == node)
    }

    /// The short texts with digits inside `span`, each with its shape.
    pub fn figures_in(&self, span: Span) -> &[(Spot, String)] {
        let figures = self.figures.get_or_init(|| {
            let short = self.spots().iter().filter(|spot| spot.is_leaf && spot.text.len() <= 30);
            let texts = short.map(|spot| (*spot, self.content.text(spot.node)));
            let figures = texts.filter(|(_, text)| matches!(TextClass::of(text), TextClass::Number | TextClass::Mixed));
            figures.map(|(spot, text)| (spot, shape(text))).collect()
        });
        let later = &figures[figures.partition_point(|(spot, _)| spot.text.start < span.start)..];
        &later[..later.partition_point(|(spot, _)| spot.text.start < span.end)]
    }

    /// The text of a record, or of the page.
    pub fn span(&self, record: usize) -> Span {
        let list = self.reader.matched.records[record].list;
        match self.hit(list, record) {
            Some(hit) if list > 0 => self.content.span_of(hit.first, hit.last),
            _ => Span { start: 0, end: u32::MAX },
        }
    }

    /// The first hit of a slot that stands in the record, or in a list inside it.
    pub fn hit(&self, slot: SlotId, record: usize) -> Option<&'a Hit> {
        let (hits, end) = (&self.reader.matched.hits[slot], self.reader.matched.records[record].end);
        hits.get(hits.partition_point(|hit| hit.record < record)).filter(|hit| hit.record < end)
    }

    /// The nodes in the record that no slot took.
    pub(super) fn strays(&self, record: usize) -> &'a [Stray] {
        const MOST: usize = 64;
        let strays = &self.reader.matched.strays;
        let later = &strays[strays.partition_point(|stray| stray.record < record)..];
        &later[..later.partition_point(|stray| stray.record == record).min(MOST)]
    }

    pub(super) fn fit(&self, slot: SlotId, node: NodeId) -> f32 {
        let fit = || best_fit(&self.reader.pattern.slots[slot].like, &self.content.marks(node));
        *self.fits.borrow_mut().entry((slot, node)).or_insert_with(fit)
    }

    /// What would have been matched, had `node` filled the slot.
    pub(super) fn graft(&self, slot: SlotId, node: NodeId) -> Rc<Match> {
        const KEPT: usize = 16;
        let mut grafts = self.grafts.borrow_mut();
        if grafts.len() > KEPT {
            grafts.clear();
        }
        let graft = || Rc::new(Match::below(self.reader.pattern, self.content, slot, node));
        Rc::clone(grafts.entry((slot, node)).or_insert_with(graft))
    }
}
