//! Top-down matching: a node can fill a slot only if its parent filled the slot's parent.

use std::cell::RefCell;
use std::ops::Range;

use html5ever::LocalName;
use smallvec::{SmallVec, smallvec};

use super::{Pattern, Profile, Role, Slot, SlotId, align};
use crate::page::content::{Content, Hashed, Kind, Marks, NodeId, Nodes, are_same_caption, family, is_heading};

/// Below this similarity a node and a slot are different things.
pub(crate) const MIN_FIT: f32 = 0.27;
/// A record has many like it to be compared with, so it must be closer.
const MIN_RECORD_FIT: f32 = 0.35;
/// Between slots that fit alike, the one that is usually there wins.
pub(crate) const USUAL_BONUS: f32 = 0.08;
/// A record at either end of a list needs this share of the usual fields.
const MIN_CORE_PERCENT: usize = 45;

/// Siblings that fill a slot: one node, a captioned group, one record or a run of prose.
#[derive(Debug)]
pub(crate) struct Filling {
    /// An index into the slots that were offered.
    pub slot: usize,
    pub nodes: Nodes,
}

/// How many of `nodes` the caption in the first one governs.
pub(crate) fn captioned_length(content: &Content, nodes: &[NodeId], is_known: impl Fn(&str) -> bool) -> usize {
    if !content.caption(nodes[0]).is_some_and(|caption| caption.stands_alone) {
        return 1;
    }
    let heads_section = content.path_to_text(nodes[0]).any(|step| is_heading(&content[step].tag));
    let is_inline = |node: NodeId| matches!(content[node].kind, Kind::Inline | Kind::Text);
    let belongs = |&(place, &node): &(usize, &NodeId)| {
        let is_caption =
            content.caption(node).is_some_and(|next| is_known(next.text) || (next.has_colon && next.stands_alone));
        let is_peer = content.label(node) == content.label(nodes[0]);
        let goes_on =
            || !is_peer && (heads_section || is_inline(node) || content.label(node) == content.label(nodes[1]));
        !is_caption && if place == 1 { !(is_peer && heads_section) } else { goes_on() }
    };
    1 + nodes.iter().enumerate().skip(1).take_while(belongs).count()
}

/// Whether a cell and a slot stand too far apart to be compared, each given by its place among how many.
/// Only the row of a very wide table has so many slots.
pub(crate) fn is_out_of_reach((node, nodes): (usize, usize), (slot, slots): (usize, usize)) -> bool {
    slots > 230 && node.abs_diff(slot) > nodes.abs_diff(slots) + 8
}

pub(super) fn best_fit(profiles: &[Profile], node: &Marks<'_>) -> f32 {
    profiles.iter().map(|profile| profile.fit(node)).fold(0.0, f32::max)
}

/// Siblings, whose marks are made only if some slot takes their tag.
struct Siblings<'a> {
    content: &'a Content,
    nodes: SmallVec<[Sibling<'a>; 8]>,
    marks: Vec<Hashed>,
}

struct Sibling<'a> {
    id: NodeId,
    tag: &'a LocalName,
    family: u8,
    marks: Option<Range<usize>>,
}

impl<'a> Siblings<'a> {
    fn new(content: &'a Content, nodes: &[NodeId]) -> Self {
        let sibling =
            |&id: &NodeId| Sibling { id, tag: &content[id].tag, family: family(&content[id].tag), marks: None };
        Self { content, nodes: nodes.iter().map(sibling).collect(), marks: Vec::with_capacity(16 * nodes.len()) }
    }

    #[inline]
    fn best_fit(&mut self, profiles: &[Profile], place: usize) -> f32 {
        let (node, mut best) = (&mut self.nodes[place], 0.0f32);
        for profile in profiles {
            let kinship = profile.kinship(node.tag, node.family);
            if kinship > 0.0 {
                let own = node.marks.get_or_insert_with(|| {
                    let start = self.marks.len();
                    self.content.append_hashed_marks(node.id, &mut self.marks);
                    start..self.marks.len()
                });
                best = best.max(profile.fit_of(kinship, self.marks[own.clone()].iter().copied()));
            }
        }
        best
    }
}

/// Shares out `nodes` among sibling slots.
pub(crate) fn fill_slots(content: &Content, slots: &[&Slot], nodes: &[NodeId]) -> Vec<Filling> {
    let mut fillings = Vec::new();
    let has_captions = slots.iter().any(|slot| slot.caption.is_some());
    let rest = has_captions.then(|| take_captioned(content, slots, nodes, &mut fillings));
    let nodes = rest.as_deref().unwrap_or(nodes);
    let ordered: SmallVec<[usize; 16]> = (0..slots.len()).filter(|&slot| slots[slot].role != Role::Captioned).collect();
    match (&ordered[..], nodes) {
        ([], _) | (_, []) => return fillings,
        (&[slot], _) if content[nodes[0]].kind == Kind::Data && slots[slot].role == Role::List => {
            fillings.extend(nodes.iter().map(|&node| Filling { slot, nodes: smallvec![node] }));
            return fillings;
        }
        // With no rival on either side, the tag is evidence enough.
        (&[slot], &[node])
            if slots[slot].role == Role::One && slots[slot].like.iter().any(|like| like.tag == content[node].tag) =>
        {
            fillings.push(Filling { slot, nodes: smallvec![node] });
            return fillings;
        }
        _ => {}
    }
    let siblings = RefCell::new(Siblings::new(content, nodes));
    let best_fit = |profiles: &[Profile], node: usize| siblings.borrow_mut().best_fit(profiles, node);
    let gain = |node: usize, slot: usize| {
        if is_out_of_reach((node, nodes.len()), (slot, ordered.len())) {
            return -1.0;
        }
        let slot = slots[ordered[slot]];
        let fit = best_fit(&slot.like, node).max(best_fit(&slot.then, node));
        let least = if slot.role == Role::One { MIN_FIT } else { MIN_RECORD_FIT };
        if fit > least { fit - MIN_FIT + USUAL_BONUS * slot.share } else { -1.0 }
    };
    let assigned = if ordered.iter().all(|&slot| slots[slot].role == Role::One) {
        let share = ordered.iter().map(|&slot| slots[slot].share).fold(0.0, f32::max);
        super::align_singles(nodes.len(), ordered.len(), 1.0 - MIN_FIT + USUAL_BONUS * share, gain)
    } else {
        align(nodes.len(), ordered.len(), |slot| slots[ordered[slot]].role != Role::One, gain)
    };

    let mut previous = None;
    for (index, slot) in assigned.into_iter().enumerate().filter_map(|(index, slot)| Some((index, ordered[slot?]))) {
        let Slot { role, like, then, .. } = slots[slot];
        let (opens, continues) = match role {
            Role::List => (best_fit(like, index), best_fit(then, index)),
            _ => (0.0, 1.0),
        };
        match fillings.last_mut() {
            _ if *role == Role::List && then.is_empty() && opens <= MIN_RECORD_FIT => continue,
            Some(open) if previous == Some(slot) && (opens <= MIN_RECORD_FIT || opens < continues) => {
                open.nodes.push(nodes[index])
            }
            _ => fillings.push(Filling { slot, nodes: smallvec![nodes[index]] }),
        }
        previous = Some(slot);
    }
    fillings
}

/// Gives captioned slots their nodes, and returns the other nodes.
fn take_captioned(content: &Content, slots: &[&Slot], nodes: &[NodeId], fillings: &mut Vec<Filling>) -> Vec<NodeId> {
    let slot_of = |caption: &str| {
        // Keys of embedded data differ in earnest where captions differ only in number.
        let exact = slots.iter().position(|slot| slot.caption.as_deref() == Some(caption));
        let is_alike = |slot: &&Slot| slot.caption.as_deref().is_some_and(|known| are_same_caption(known, caption));
        exact.or_else(|| slots.iter().position(is_alike))
    };
    let (mut rest, mut at) = (Vec::new(), 0);
    while let Some(&node) = nodes.get(at) {
        let is_data = content[node].kind == Kind::Data;
        let slot = content.caption(node).and_then(|caption| slot_of(caption.text));
        let slot = slot.filter(|&slot| slots[slot].like.iter().any(|like| like.tag == content[node].tag));
        let length = slot.map_or(1, |_| captioned_length(content, &nodes[at..], |next| slot_of(next).is_some()));
        match slot.map(|slot| (slot, fillings.iter_mut().find(|filling| filling.slot == slot))) {
            Some((_, Some(earlier))) if is_data => earlier.nodes.push(node),
            Some((slot, None)) => fillings.push(Filling { slot, nodes: nodes[at..at + length].into() }),
            _ => rest.extend(&nodes[at..at + length]),
        }
        at += length;
    }
    rest
}

/// One record of a list. The page itself is record 0, of slot 0.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Record {
    pub list: SlotId,
    pub parent: usize,
    /// One past the last record that is nested in it.
    pub end: usize,
    pub first: NodeId,
}

/// The siblings `first..=last` filled a slot, inside a record.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Hit {
    pub record: usize,
    pub first: NodeId,
    pub last: NodeId,
}

/// A node with text that none of a slot's children took.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Stray {
    pub slot: SlotId,
    pub record: usize,
    pub node: NodeId,
}

/// A page matched against a pattern.
#[derive(Debug)]
pub(crate) struct Match {
    /// In preorder.
    pub records: Vec<Record>,
    /// For each slot, in page order. A list has one hit for each record.
    pub hits: Vec<SmallVec<[Hit; 1]>>,
    /// By record.
    pub strays: Vec<Stray>,
}

impl Match {
    pub fn new(pattern: &Pattern, content: &Content) -> Self {
        Self::below(pattern, content, 0, content.root)
    }

    /// Only `slot` and those below it, with `node` in it.
    pub(super) fn below(pattern: &Pattern, content: &Content, slot: SlotId, node: NodeId) -> Self {
        let page = Record { list: 0, parent: 0, end: 0, first: content.root };
        let mut matched =
            Self { records: vec![page], hits: vec![SmallVec::new(); pattern.slots.len()], strays: Vec::new() };
        matched.descend(pattern, content, slot, &[node], 0);
        matched.records[0].end = matched.records.len();
        matched.strays.sort_by_key(|stray| stray.record);
        matched
    }

    fn descend(&mut self, pattern: &Pattern, content: &Content, slot: SlotId, nodes: &[NodeId], mut record: usize) {
        let slot = &pattern.slots[pattern.slots[slot].joins.unwrap_or(slot)];
        let shown = || nodes.iter().copied().filter(|&node| content[node].kind != Kind::Gap);
        let (Some(first), Some(last)) = (shown().next(), shown().next_back()) else { return };
        if slot.role == Role::List {
            self.records.push(Record { list: slot.id, parent: record, end: 0, first });
            record = self.records.len() - 1;
        }
        let mut texts = shown().filter(|&node| content[node].texts > 0);
        let first_text = texts.next().filter(|_| slot.role == Role::Prose);
        self.hits[slot.id].push(Hit {
            record,
            first: first_text.unwrap_or(first),
            last: texts.next_back().unwrap_or(last),
        });

        let children = || slot.children.iter().map(|&child| &pattern.slots[child]);
        for view in children().filter(|child| child.role == Role::Page) {
            self.descend(pattern, content, view.id, nodes, record);
        }
        let slots: SmallVec<[&Slot; 8]> = children().filter(|child| child.role != Role::Page).collect();
        if !slots.is_empty() {
            let inside = if matches!(slot.role, Role::One | Role::Page) {
                content.inside(&nodes[0], slot.by_line)
            } else {
                nodes
            };
            let fillings = fill_slots(content, &slots, inside);
            let is_shown = |&&node: &&NodeId| content[node].texts > 0 && content[node].kind != Kind::Data;
            let taken = fillings.iter().flat_map(|filling| &filling.nodes).filter(is_shown);
            if taken.clone().count() < inside.iter().filter(is_shown).count() {
                let mut taken: SmallVec<[NodeId; 16]> = taken.copied().collect();
                taken.sort_unstable();
                let left = inside.iter().filter(is_shown).filter(|node| taken.binary_search(node).is_err());
                self.strays.extend(left.map(|&node| Stray { slot: slot.id, record, node }));
            }
            for filling in fillings {
                self.descend(pattern, content, slots[filling.slot].id, &filling.nodes, record);
            }
        }
        if slot.role == Role::List {
            self.records[record].end = self.records.len();
        }
    }

    /// The records of a list that are rows. A page's head or foot may look like a record at either end
    /// of the list, but it lacks most of the `core` fields, which are given by their slots.
    pub fn rows(&self, pattern: &Pattern, content: &Content, list: SlotId, core: &[Vec<SlotId>]) -> Vec<usize> {
        let is_stray = |record: &usize| {
            let has =
                |slots: &&Vec<SlotId>| slots.iter().any(|&slot| !self.hits_for(pattern, slot, *record).is_empty());
            let (found, text) = (core.iter().filter(has).count(), content.text(self.records[*record].first));
            (found < core.len() && super::pager::turns_page(text)) || found * 100 < core.len() * MIN_CORE_PERCENT
        };
        let mut rows: Vec<usize> = self.hits[list].iter().map(|hit| hit.record).collect();
        if !rows.iter().all(is_stray) {
            rows.truncate(rows.len() - rows.iter().rev().take_while(|row| is_stray(row)).count());
            rows.drain(..rows.iter().take_while(|row| is_stray(row)).count());
        }
        rows
    }

    /// The hits of `slot` that belong to a record: those inside it, or else the one around it.
    pub fn hits_for(&self, pattern: &Pattern, slot: SlotId, mut record: usize) -> &[Hit] {
        while !pattern.is_inside(slot, self.records[record].list) {
            record = self.records[record].parent;
        }
        let hits = &self.hits[slot];
        if record == 0 {
            return hits;
        }
        let within = |end: usize| hits.partition_point(|hit| hit.record < end);
        &hits[within(record)..within(self.records[record].end)]
    }
}
