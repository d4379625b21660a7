//! The siblings of one level, as the learners see and claim them.

use rustc_hash::FxHashMap;

use super::Instance;
use crate::learn::caps::Cap;
use crate::learn::stats::ratio;
use crate::page::content::{Content, Group, Kind, Marks, Node, NodeId};
use crate::wrapper::{Profile, Role, Slot};

pub(super) struct Item<'a> {
    pub content: &'a Content,
    pub id: NodeId,
    pub marks: Marks<'a>,
    /// Items that look alike have the same kind.
    pub kind: usize,
    /// The list or prose that it belongs to.
    pub run: Option<usize>,
}

impl<'a> Item<'a> {
    pub fn node(&self) -> &'a Node {
        &self.content[self.id]
    }

    pub fn text(&self) -> &'a str {
        self.content.text(self.id)
    }

    pub fn label(&self) -> &'a str {
        self.content.label(self.id)
    }

    pub fn is_gap(&self) -> bool {
        self.node().kind == Kind::Gap
    }
}

/// A row of items for each instance of the parent slot.
pub(super) struct Level<'a> {
    pub rows: Vec<Vec<Item<'a>>>,
    pub caps: Vec<Cap>,
}

impl<'a> Level<'a> {
    pub fn new(instances: &[Instance<'a>]) -> Self {
        let row = |Instance { content, nodes }: &Instance<'a>| {
            nodes.iter().map(|&id| Item { content, id, marks: content.marks(id), kind: 0, run: None }).collect()
        };
        let mut level = Self { rows: instances.iter().map(row).collect(), caps: Vec::new() };
        if instances.len() > 1 {
            level.forget_unique_marks();
        }
        level
    }

    /// Words that open or name only one node are data, and a generated class that only one page has is chance.
    /// Neither is a mark of its place.
    fn forget_unique_marks(&mut self) {
        let is_generated = |group: Group| matches!(group, Group::Generated | Group::HoldsGenerated);
        let is_own = |group: Group| matches!(group, Group::Opens | Group::Named) || is_generated(group);
        // The first page of each mark, and whether it was met again.
        let mut met: FxHashMap<u64, (&Content, bool)> = FxHashMap::default();
        for (item, mark) in self.items().flat_map(|item| item.marks.marks.iter().map(move |mark| (item, mark))) {
            if is_own(mark.group) {
                let again = |(page, is_again): &mut (&Content, bool)| {
                    *is_again |= !is_generated(mark.group) || !std::ptr::eq(*page, item.content);
                };
                met.entry(mark.hash).and_modify(again).or_insert((item.content, false));
            }
        }
        let first = self.items().next().map(|item| item.content);
        let is_one_page = self.items().all(|item| first.is_some_and(|first| std::ptr::eq(first, item.content)));
        for item in self.rows.iter_mut().flatten() {
            let is_kept = |group: Group| !is_own(group) || (is_generated(group) && is_one_page);
            item.marks.marks.retain(|mark| is_kept(mark.group) || met[&mark.hash].1);
        }
    }

    pub fn items(&self) -> impl Iterator<Item = &Item<'a>> {
        self.rows.iter().flatten()
    }

    pub fn items_by_row(&self) -> impl Iterator<Item = (usize, &Item<'a>)> {
        self.rows.iter().enumerate().flat_map(|(row, items)| items.iter().map(move |item| (row, item)))
    }

    /// `count` as a share of the rows, as it is saved.
    pub fn share(&self, count: usize) -> f32 {
        (100.0 * count as f32 / self.rows.len() as f32).round() / 100.0
    }

    /// The slot for what one key of embedded data holds: one thing, or an array of them.
    pub fn items_of_key(&self, parent: Role) -> Vec<Slot> {
        let is_array = parent == Role::Captioned && self.items().any(|item| item.node().is_item);
        let is_list = is_array || self.rows.iter().any(|row| row.len() > 1);
        let role = if is_list { Role::List } else { Role::One };
        vec![Slot { role, share: 1.0, like: profiles(self.items(), |_| 0), ..Slot::default() }]
    }
}

/// One profile for each tag and key among `items`, commonest first.
pub(super) fn profiles<'a, 'b: 'a>(
    items: impl Iterator<Item = &'a Item<'b>>,
    key: impl Fn(&Item<'_>) -> usize,
) -> Vec<Profile> {
    const MAX_PROFILES: usize = 12;
    let mut places = FxHashMap::default();
    let mut profiles: Vec<(usize, Profile)> = Vec::new();
    for item in items {
        let place = *places.entry((item.marks.tag, key(item))).or_insert(profiles.len());
        match profiles.get_mut(place) {
            Some((count, profile)) => {
                *count += 1;
                profile.add(&item.marks);
            }
            None => profiles.push((1, Profile::new(&item.marks))),
        }
    }
    profiles.sort_by_key(|(count, _)| std::cmp::Reverse(*count));
    profiles.iter().take(MAX_PROFILES).map(|(_, profile)| profile.settled()).collect()
}

/// How many items there are of some sort, and in how many rows. They must be counted row by row.
#[derive(Clone, Default)]
pub(super) struct Count {
    pub items: usize,
    pub rows: usize,
    last_row: Option<usize>,
}

impl Count {
    pub fn add(&mut self, row: usize) {
        self.items += 1;
        self.rows += usize::from(self.last_row.replace(row) != Some(row));
    }

    pub fn per_row(&self) -> f32 {
        ratio(self.items, self.rows)
    }
}
