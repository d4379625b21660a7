//! The views of a matched page that witnesses search. Each is made only when a value is in question.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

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
    spots: OnceLock<Vec<Spot>>,
    /// A bit for each label on the page, which others may share.
    labels: OnceLock<[u64; 64]>,
    figures: OnceLock<Vec<(Spot, String)>>,
    fits: Mutex<FxHashMap<(SlotId, NodeId), f32>>,
    grafts: Mutex<FxHashMap<(SlotId, NodeId), Arc<Match>>>,
}

impl<'a> Scene<'a> {
    pub fn new(reader: &'a Reader<'a>) -> Self {
        let (spots, labels, figures, fits, grafts) = Default::default();
        Self { reader, content: reader.content, spots, labels, figures, fits, grafts }
    }

    /// Most searches for a label find nothing, and this tells so without the spots.
    pub(super) fn may_have_label(&self, label: u64) -> bool {
        let place = |label: u64| ((label >> 6) as usize % 64, 1 << (label % 64));
        let labels = self.labels.get_or_init(|| {
            let mut labels = [0; 64];
            let shown = self.content.ids().map(|node| &self.content[node]).filter(|node| node.texts > 0);
            shown.map(|node| place(node.label_hash)).for_each(|(word, bit)| labels[word] |= bit);
            labels
        });
        labels[place(label).0] & place(label).1 != 0
    }

    /// In reading order, each before those inside it.
    pub fn spots(&self) -> &[Spot] {
        self.spots.get_or_init(|| {
            let (mut spots, mut stack) =
                (Vec::with_capacity(self.content.ids().len()), vec![(self.content.root, 0u64, 0u64)]);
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
            figures.map(|(spot, text)| (spot, shape(text).into())).collect()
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
        *self.fits.lock().unwrap_or_else(PoisonError::into_inner).entry((slot, node)).or_insert_with(fit)
    }

    /// What would have been matched, had `node` filled the slot.
    pub(super) fn graft(&self, slot: SlotId, node: NodeId) -> Arc<Match> {
        const KEPT: usize = 16;
        let mut grafts = self.grafts.lock().unwrap_or_else(PoisonError::into_inner);
        if grafts.len() > KEPT {
            grafts.clear();
        }
        let graft = || Arc::new(Match::below(self.reader.pattern, self.content, slot, node));
        Arc::clone(grafts.entry((slot, node)).or_insert_with(graft))
    }
}
