//! A template as a tree of slots, which a page's content is matched against from the top down.

use serde::{Deserialize, Serialize};

use super::Profile;

pub(crate) type SlotId = usize;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Role {
    /// One node, in order among its siblings. Its child slots match the node's children.
    #[default]
    One,
    /// The siblings that a caption introduces, wherever they stand. Its child slots match those siblings.
    Captioned,
    /// A run of records, each of one or more siblings. Its child slots match each record's siblings.
    List,
    /// A run of siblings that is one text.
    Prose,
    /// The page once more. Its child slots are those of an earlier design, for the fields that a change left alone.
    Page,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Slot {
    /// Its place in the pattern, which locators refer to.
    pub id: SlotId,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub parent: Option<SlotId>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub role: Role,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub caption: Option<String>,
    /// In how many of its parent's matches it was found.
    pub share: f32,
    /// Whether its child slots match the node's lines and not its plain children.
    #[serde(default, skip_serializing_if = "is_default")]
    pub by_line: bool,
    /// The nodes that it matches; for a list, those that open a record.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub like: Vec<Profile>,
    /// The nodes that continue a record.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub then: Vec<Profile>,
    /// The list whose records these nodes are, though they stand apart from the others.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub joins: Option<SlotId>,
    /// The sibling that it stands before, though it was added later.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub before: Option<SlotId>,
    #[serde(skip)]
    pub children: Vec<SlotId>,
}

pub(super) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// Each slot stands after its parent, and the first is the page.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(try_from = "Vec<Slot>", into = "Vec<Slot>")]
pub(crate) struct Pattern {
    pub slots: Vec<Slot>,
}

/// Matching recurses, so a file must not nest its slots without end.
const MAX_DEPTH: usize = 8192;

impl Pattern {
    pub fn push(&mut self, parent: Option<SlotId>, slot: Slot) -> SlotId {
        let (id, before) = (self.slots.len(), slot.before);
        self.slots.push(Slot { id, parent, children: Vec::new(), ..slot });
        if let Some(parent) = parent {
            let siblings = &mut self.slots[parent].children;
            let place = before.and_then(|before| siblings.iter().position(|&sibling| sibling == before));
            siblings.insert(place.unwrap_or(siblings.len()), id);
        }
        id
    }

    /// Adds `other` as a second view of the page. Its slots' numbers rise by what is returned.
    pub fn append(&mut self, other: &Self) -> SlotId {
        let offset = self.slots.len();
        for slot in &other.slots {
            let role = if slot.id == 0 { Role::Page } else { slot.role };
            let [joins, before] = [slot.joins, slot.before].map(|other| other.map(|other| other + offset));
            let moved = Slot { role, joins, before, ..slot.clone() };
            self.push(Some(slot.parent.map_or(0, |parent| parent + offset)), moved);
        }
        offset
    }

    /// `slot` and the slots above it, nearest first.
    pub fn lineage(&self, slot: SlotId) -> impl Iterator<Item = &Slot> {
        std::iter::successors(Some(&self.slots[slot]), |slot| Some(&self.slots[slot.parent?]))
    }

    /// The lists that `slot` stands in, nearest first.
    pub fn lists_around(&self, slot: SlotId) -> impl Iterator<Item = SlotId> {
        self.lineage(slot).skip(1).filter(|slot| slot.role == Role::List).map(|slot| slot.id)
    }

    /// The list whose records hold the hits of `slot`, or 0 for the page.
    pub fn owner(&self, slot: SlotId) -> SlotId {
        self.lineage(slot).find(|above| above.role == Role::List).map_or(0, |list| list.id)
    }

    pub fn is_inside(&self, slot: SlotId, outer: SlotId) -> bool {
        outer == 0 || self.lineage(slot).find(|above| above.id <= outer).is_some_and(|above| above.id == outer)
    }

    /// Whether a record of `list` can have a value from `slot`: its own, or that of a group around it.
    pub fn reaches(&self, list: SlotId, slot: SlotId) -> bool {
        self.is_inside(slot, list) || self.is_inside(list, self.owner(slot))
    }

    /// Only the slots that it takes to find `needed`, and the new id of each slot that stays.
    /// Their siblings stay too, since each keeps its own node out of its neighbours.
    pub fn pruned(&self, needed: impl Iterator<Item = SlotId>) -> (Self, Vec<Option<SlotId>>) {
        let mut is_opened = vec![false; self.slots.len()];
        let joining = self.slots.iter().flat_map(|slot| slot.joins.map(|list| [slot.id, list])).flatten();
        needed.chain(joining).flat_map(|slot| self.lineage(slot).skip(1)).for_each(|above| is_opened[above.id] = true);
        let (mut pruned, mut new_ids) = (Self::default(), vec![None; self.slots.len()]);
        for slot in self.slots.iter().filter(|slot| slot.parent.is_none_or(|parent| is_opened[parent])) {
            let kept = Slot { before: slot.before.and_then(|before| *new_ids.get(before)?), ..slot.clone() };
            new_ids[slot.id] = Some(pruned.push(slot.parent.and_then(|parent| new_ids[parent]), kept));
        }
        pruned.slots.iter_mut().for_each(|slot| slot.joins = slot.joins.and_then(|list| new_ids[list]));
        (pruned, new_ids)
    }
}

impl From<Pattern> for Vec<Slot> {
    fn from(pattern: Pattern) -> Self {
        pattern.slots
    }
}

impl TryFrom<Vec<Slot>> for Pattern {
    type Error = String;

    fn try_from(slots: Vec<Slot>) -> Result<Self, String> {
        let (mut pattern, mut depths) = (Self::default(), Vec::new());
        for (place, slot) in slots.into_iter().enumerate() {
            if slot.id != place {
                return Err(format!("slot {} stands in place {place} of its pattern", slot.id));
            }
            if slot.parent.map_or(place != 0, |parent| parent >= place) {
                return Err(format!("slot {place} needs a parent that stands before it"));
            }
            depths.push(slot.parent.map_or(0, |parent| depths[parent] + 1));
            if depths[place] > MAX_DEPTH {
                return Err(format!("slot {place} nests deeper than {MAX_DEPTH}"));
            }
            pattern.push(slot.parent, slot);
        }
        let joined: rustc_hash::FxHashSet<SlotId> = pattern.slots.iter().filter_map(|slot| slot.joins).collect();
        for (slot, list) in pattern.slots.iter().filter_map(|slot| Some((slot.id, slot.joins?))) {
            let is_list = pattern.slots.get(list).is_some_and(|list| list.role == Role::List);
            if !is_list || pattern.lineage(slot).any(|above| joined.contains(&above.id)) {
                return Err(format!("slot {slot} must join a list, and stand outside every list that is joined"));
            }
        }
        if pattern.slots.is_empty() { Err("a pattern needs at least the page's slot".to_owned()) } else { Ok(pattern) }
    }
}
