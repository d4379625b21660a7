//! Learns a template's pattern from its pages, from the top down.
//!
//! Each step looks at one level: the children of all the nodes that filled one slot. It finds the
//! captions, lists, prose and single places among them, shares the nodes out with the matcher that
//! extraction uses, and goes on into each new slot.

mod captions;
mod kinds;
mod level;
mod list_evidence;
mod lists;
mod node_evidence;
mod prose;
mod reopen;
mod singles;

use std::collections::BTreeSet;

use rayon::prelude::*;
use smallvec::smallvec;

use super::caps::Cap;
use super::decide::prose::Reading;
use super::stats::spread;
use crate::page::content::{Content, Kind, NodeId, Nodes, Span, caption_key};
use crate::wrapper::{Pattern, Role, Slot, SlotId, fill_slots};
use level::Level;
pub(super) use reopen::reopen;

/// More occurrences of one slot than this teach nothing new.
const MAX_INSTANCES: usize = 600;
/// How often the same siblings may be grouped again: sections, in them records, in them lines.
const MAX_REGROUPINGS: usize = 3;

/// The siblings that filled a slot once.
#[derive(Clone)]
struct Instance<'a> {
    content: &'a Content,
    nodes: Nodes,
}

/// What the levels above have used up.
#[derive(Clone, Copy, Default)]
struct Context<'a> {
    caption: Option<&'a str>,
    regroupings: usize,
    /// Until their list is found.
    records: Option<Records<'a>>,
}

/// Two records of one list, by their text on one of the pages.
#[derive(Clone, Copy)]
pub(crate) struct Hint {
    pub page: usize,
    pub records: [Span; 2],
}

#[derive(Clone, Copy)]
struct Records<'a>(&'a Content, [Span; 2]);

impl Records<'_> {
    /// Whether the first record's text opens in `node`, and whether the second's does.
    fn open_in(&self, content: &Content, node: NodeId) -> [bool; 2] {
        self.1.map(|record| {
            std::ptr::eq(content, self.0) && (content[node].text.start..content[node].text.end).contains(&record.start)
        })
    }

    fn are_in(&self, instance: &Instance<'_>) -> bool {
        [0, 1].into_iter().all(|record| instance.nodes.iter().any(|&node| self.open_in(instance.content, node)[record]))
    }
}

struct Branch {
    slot: Slot,
    children: Vec<Branch>,
    caps: Vec<Cap>,
}

/// The pattern, and the caps that it was cut to.
pub(crate) fn induce(pages: &[&Content]) -> (Pattern, BTreeSet<Cap>) {
    induce_with(pages, None)
}

/// The same, with a list whose records open as those of `hint` do.
pub(crate) fn induce_with(pages: &[&Content], hint: Option<Hint>) -> (Pattern, BTreeSet<Cap>) {
    fn flatten(branch: Branch, parent: Option<SlotId>, found: &mut (Pattern, BTreeSet<Cap>)) {
        let id = found.0.push(parent, branch.slot);
        found.1.extend(branch.caps);
        branch.children.into_iter().for_each(|child| flatten(child, Some(id), found));
    }
    let roots = pages.iter().map(|&content| Instance { content, nodes: smallvec![content.root] }).collect();
    let mut found = Default::default();
    let context = Context { records: hint.map(|hint| Records(pages[hint.page], hint.records)), ..Context::default() };
    flatten(grow(Slot { share: 1.0, ..Slot::default() }, roots, context), None, &mut found);
    found
}

fn grow(mut slot: Slot, instances: Vec<Instance<'_>>, context: Context<'_>) -> Branch {
    let mut instances = spread(instances, MAX_INSTANCES);
    let reading =
        if slot.role == Role::Prose { Reading::Whole } else { node_evidence::measure(&slot, &instances).reading() };
    let records = context.records.filter(|records| instances.iter().any(|instance| records.are_in(instance)));
    if reading == Reading::Whole && (records.is_none() || slot.role == Role::Prose) {
        return Branch { slot, children: Vec::new(), caps: Vec::new() };
    }
    if slot.role == Role::One {
        slot.by_line = reading == Reading::ByLine;
        for instance in &mut instances {
            instance.nodes = instance.content.inside(&instance.nodes[0], slot.by_line).into();
        }
    }
    let key = slot.caption.as_deref().map(caption_key);
    let context = Context {
        caption: key.as_deref().or(context.caption),
        regroupings: if slot.role == Role::One { 0 } else { context.regroupings + 1 },
        records,
    };
    let (slots, caps) = learn_level(&slot, &instances, context);
    if slot.role == Role::One && slots.len() == 1 && slots[0].role == Role::Prose {
        return Branch { slot: Slot { by_line: false, ..slot }, children: Vec::new(), caps: Vec::new() };
    }

    let offered: Vec<&Slot> = slots.iter().collect();
    let mut filled = vec![Vec::new(); slots.len()];
    for Instance { content, nodes } in &instances {
        for filling in fill_slots(content, &offered, nodes) {
            filled[filling.slot].push(Instance { content, nodes: filling.nodes });
        }
    }
    let found = slots.into_par_iter().zip(filled).filter(|(_, instances)| !instances.is_empty());
    let children = found.map(|(child, instances)| grow(child, instances, context)).collect();
    Branch { slot, children, caps }
}

fn learn_level(parent: &Slot, instances: &[Instance<'_>], context: Context<'_>) -> (Vec<Slot>, Vec<Cap>) {
    let mut level = Level::new(instances);
    let is_data =
        instances.iter().all(|instance| instance.nodes.iter().all(|&node| instance.content[node].kind == Kind::Data));
    if is_data && parent.role != Role::One {
        return (level.items_of_key(parent.role), Vec::new());
    }
    // The examples' list is cut before anything else can claim its nodes.
    let opens = |item: &level::Item<'_>| {
        context.records.is_some_and(|records| records.open_in(item.content, item.id) == [true, false])
    };
    let is_hinted = context.regroupings < MAX_REGROUPINGS && level.items().any(opens);
    let mut slots = if parent.role == Role::Captioned || is_hinted {
        Vec::new()
    } else {
        captions::take(&mut level, context.caption)
    };
    let mut runs = Vec::new();
    if context.regroupings < MAX_REGROUPINGS && level.rows.iter().any(|row| row.len() > 1) {
        let kinds = kinds::sort(&mut level);
        let opener = level.items().find(|item| opens(item)).map(|item| kinds[item.kind]);
        opener
            .into_iter()
            .for_each(|opener| lists::take(&mut level, &kinds, lists::Wanted::OpenedBy(opener), &mut runs));
        lists::take(&mut level, &kinds, lists::Wanted::Structured, &mut runs);
        if context.records.is_none() {
            prose::take(&mut level, &kinds, context.caption, &mut runs);
        }
        lists::take(&mut level, &kinds, lists::Wanted::Any, &mut runs);
    }
    let mut caps = std::mem::take(&mut level.caps);
    slots.extend(singles::order(&level, runs, &mut caps));
    (slots, caps)
}

#[cfg(test)]
mod tests;
