//! Grows again what was pruned from a saved pattern, since no field needed it.

use smallvec::smallvec;

use super::{Branch, Context, Instance, grow};
use crate::page::content::Content;
use crate::wrapper::{Pattern, Role, Slot, SlotId, fill_slots};

/// The saved slots keep their numbers, and match what they did.
pub(crate) fn reopen(saved: &Pattern, pages: &[&Content]) -> Pattern {
    let roots = pages.iter().map(|&content| Instance { content, nodes: smallvec![content.root] }).collect();
    let mut grown = saved.clone();
    descend(saved, &saved.slots[0], roots, Context::default(), &mut grown);
    grown
}

fn descend(saved: &Pattern, slot: &Slot, instances: Vec<Instance<'_>>, context: Context<'_>, grown: &mut Pattern) {
    if instances.is_empty() || slot.joins.is_some() {
        return;
    }
    if slot.children.is_empty() {
        let Branch { slot: Slot { by_line, .. }, children, .. } = grow(slot.clone(), instances, context);
        grown.slots[slot.id].by_line = by_line;
        return children.into_iter().for_each(|child| graft(child, slot.id, grown));
    }
    let children = slot.children.iter().map(|&child| &saved.slots[child]);
    let offered: Vec<&Slot> = children.filter(|child| child.role != Role::Page).collect();
    let mut filled = vec![Vec::new(); offered.len()];
    for Instance { content, nodes } in &instances {
        let inside = if slot.role == Role::One { content.inside(&nodes[0], slot.by_line) } else { nodes };
        for filling in fill_slots(content, &offered, inside) {
            filled[filling.slot].push(Instance { content, nodes: filling.nodes });
        }
    }
    let context = Context { regroupings: if slot.role == Role::One { 0 } else { context.regroupings + 1 }, ..context };
    offered.into_iter().zip(filled).for_each(|(child, instances)| descend(saved, child, instances, context, grown));
}

fn graft(branch: Branch, parent: SlotId, pattern: &mut Pattern) {
    let id = pattern.push(Some(parent), branch.slot);
    branch.children.into_iter().for_each(|child| graft(child, id, pattern));
}
