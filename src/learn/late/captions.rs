//! Gives a column to a captioned fact or a headed cell that too few of the teaching pages had.

use std::collections::BTreeMap;

use super::free_name;
use crate::learn::caps::Cap;
use crate::learn::decide::caption::MAX_FACT_TEXTS;
use crate::page::content::{Content, Group, Kind, NodeId, are_same_caption};
use crate::text::words::identifier;
use crate::wrapper::{
    Field, Locator, Match, Pattern, Profile, Reader, Role, Slot, SlotId, Take, Template, captioned_length,
};

/// A box of facts or a row of cells gives this many fields.
const LEAST_FIELDS: usize = 2;
/// A node belongs to a slot that is filled this often, whatever words it opens with.
const USUAL_SHARE: f32 = 0.3;
const LEAST_LIKENESS: f32 = 0.6;
/// A slot that fits a header less has never seen it.
const KNOWN_HEADER: f32 = 0.15;

pub(crate) struct Fact {
    table: usize,
    parent: SlotId,
    pub title: String,
    slot: Slot,
}

fn has_header(slot: &Slot) -> bool {
    slot.like.first().is_some_and(|like| !like.usual(Group::Header).is_empty())
}

/// Each slot whose children give a table its fields by caption or header, with that table.
pub(crate) fn boxes(template: &Template) -> Vec<(usize, SlotId)> {
    let (pattern, mut counts) = (&template.designs[0].pattern, BTreeMap::<_, Vec<SlotId>>::new());
    for (place, table) in template.own_tables().iter().enumerate() {
        let list = table.lists.first().map_or(0, |place| place.slot);
        for locator in table.fields.iter().flat_map(|field| &field.locators) {
            let mut near = pattern.lineage(locator.slot).take(4);
            let Some(fact) = near.find(|slot| slot.role == Role::Captioned || has_header(slot)) else { continue };
            let parent =
                fact.parent.filter(|&parent| pattern.owner(parent) == list && pattern.slots[parent].role == Role::One);
            parent.into_iter().for_each(|parent| counts.entry((place, parent)).or_default().push(fact.id));
        }
    }
    let is_box = |facts: &Vec<SlotId>| facts.iter().collect::<std::collections::BTreeSet<_>>().len() >= LEAST_FIELDS;
    counts.into_iter().filter(|(_, facts)| is_box(facts)).map(|(found, _)| found).collect()
}

pub(super) fn unread(template: &Template, boxes: &[(usize, SlotId)], reader: &Reader<'_>) -> Vec<Fact> {
    let (pattern, Reader { content, matched, .. }) = (&template.designs[0].pattern, reader);
    let mut found: Vec<Fact> = Vec::new();
    for &(table, parent) in boxes {
        let slot = &pattern.slots[parent];
        let mut seen = rustc_hash::FxHashSet::default();
        for hit in matched.hits[parent].iter().filter(|hit| content[hit.first].kind != Kind::Data) {
            let nodes = content.inside(&hit.first, slot.by_line);
            let cells =
                (0..nodes.len()).filter(|&at| !content.header(nodes[at]).is_empty() && content[nodes[at]].texts > 0);
            let cells = cells.filter(|&at| seen.insert(content.header(nodes[at])));
            let mut new: Vec<_> = cells.filter_map(|at| new_cell(pattern, slot, content, &nodes[at..])).collect();
            new.extend(new_facts(pattern, slot, content, matched, nodes));
            found.extend(new.into_iter().map(|(title, slot)| Fact { table, parent, title, slot }));
        }
    }
    found
}

/// The header and slot of the first of `cells`, if no slot has that header.
fn new_cell(pattern: &Pattern, row: &Slot, content: &Content, cells: &[NodeId]) -> Option<(String, Slot)> {
    let slot_among = |slots: &[SlotId], cell: NodeId| {
        let marks = content.marks(cell);
        let knows = |like: &Profile| like.fit_on(&marks, &[Group::Header]) > KNOWN_HEADER;
        slots.iter().copied().find(|&child| pattern.slots[child].like.iter().any(knows))
    };
    let slot_of = |cell: NodeId| slot_among(&row.children, cell);
    // In a wide table, a known cell is found soonest from its own place on.
    let (earlier, later) = row.children.split_at(row.children.len().saturating_sub(cells.len()));
    let is_new = [later, earlier].iter().all(|slots| slot_among(slots, cells[0]).is_none());
    let like = is_new.then(|| vec![Profile::new(&content.marks(cells[0])).settled()])?;
    let before = cells[1..].iter().find_map(|&cell| slot_of(cell));
    Some((content.header(cells[0]).to_owned(), Slot { like, before, ..Slot::default() }))
}

/// The captions among `nodes` that no slot has, and that are marked up as the known ones are.
fn new_facts(
    pattern: &Pattern,
    parent: &Slot,
    content: &Content,
    matched: &Match,
    nodes: &[NodeId],
) -> Vec<(String, Slot)> {
    let siblings = || parent.children.iter().map(|&child| &pattern.slots[child]);
    let is_known =
        |caption: &str| siblings().flat_map(|slot| &slot.caption).any(|known| are_same_caption(known, caption));
    let (mut found, mut at) = (Vec::new(), 0);
    while at < nodes.len() && siblings().any(|slot| slot.role == Role::Captioned) {
        let (node, start) = (nodes[at], at);
        at += 1;
        let Some(caption) = content.caption(node) else { continue };
        let length = captioned_length(content, &nodes[start..], is_known);
        if is_known(caption.text) {
            at = start + length;
            continue;
        }
        let is_taken = siblings()
            .filter(|slot| slot.role != Role::Captioned && slot.share >= USUAL_SHARE)
            .any(|slot| matched.hits[slot.id].iter().any(|hit| (hit.first..=hit.last).contains(&node)));
        let is_set_apart =
            content.path_to_text(node).any(|step| matches!(&*content[step].tag, "th" | "dt" | "td" | "label"));
        let has_value = if caption.stands_alone { length > 1 } else { caption.has_colon || content[node].texts > 1 };
        let is_caption = caption.has_colon || is_set_apart || (content[node].texts == 2 && content.has_class(node));
        if is_taken
            || !has_value
            || !is_caption
            || content[node].texts > MAX_FACT_TEXTS
            || content.opens_with_link(node)
        {
            continue;
        }
        let marks = content.marks(node);
        let mut likes = siblings().filter(|slot| slot.role == Role::Captioned).flat_map(|slot| &slot.like);
        if let Some(like) =
            likes.find(|like| like.tag == *marks.tag && like.fit_on(&marks, &[Group::Attribute]) >= LEAST_LIKENESS)
        {
            let (title, like) = (caption.text.to_owned(), vec![like.clone()]);
            found.push((title.clone(), Slot { role: Role::Captioned, caption: Some(title), like, ..Slot::default() }));
            at = start + length;
        }
    }
    found
}

/// Adds the field at the end of its table, unless an earlier page has done so.
pub(super) fn adopt(template: &mut Template, Fact { table, parent, title, slot }: Fact) -> Result<(), Cap> {
    let pattern = &template.designs[0].pattern;
    let is_twin = |other: &Slot| match &other.caption {
        Some(caption) => are_same_caption(caption, &title),
        None => has_header(other) && other.like[0].usual(Group::Header) == slot.like[0].usual(Group::Header),
    };
    let name = identifier(&title);
    if name.is_empty() || pattern.slots[parent].children.iter().any(|&child| is_twin(&pattern.slots[child])) {
        return Ok(());
    }
    let name = free_name(template, table, &name)?;
    let after = slot.caption.clone();
    let slot = template.designs[0].pattern.push(Some(parent), slot);
    let locators = vec![Locator { slot, after, ..Locator::default() }];
    // A single teacher's fact has a column, but a plain slot, from which the new one takes it.
    let has_title = |field: &&mut Field| {
        field.locators.iter().any(|own| own.take == Take::Text && own.after.as_ref() == Some(&title))
    };
    match template.tables[table].fields.iter_mut().filter(|field| field.name == identifier(&title)).find(has_title) {
        Some(field) => field.locators.extend(locators),
        None => template.tables[table].fields.push(Field { name, locators, ..Field::default() }),
    }
    Ok(())
}
