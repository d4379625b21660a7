//! Says in words how two wrapper files differ.

use super::{Field, Table, Template, Wrappers};

impl Wrappers {
    /// What has changed from these wrappers to `newer`, one sentence for each change.
    pub fn diff(&self, newer: &Self) -> Vec<String> {
        let mut lines = Vec::new();
        let is_same = |old: &Template, new: &Template| {
            !old.designs.is_empty() && new.designs.first().is_some_and(|new| new.seen == old.designs[0].seen)
        };
        let templates = (&self.templates[..], &newer.templates[..]);
        for (old, new) in pair("template", "", templates, |template| &template.name, is_same, &mut lines) {
            if let count @ 1.. = new.designs.len().saturating_sub(old.designs.len()) {
                let plural = if count == 1 { "" } else { "s" };
                lines.push(format!("template \"{}\" knows {count} more design{plural} of its pages", new.name));
            }
            let is_same = |old: &Table, new: &Table| old.lists.first() == new.lists.first();
            let (within, tables) = (format!(" of template \"{}\"", new.name), (old.own_tables(), new.own_tables()));
            let served = |template: &Template| Vec::from_iter(template.servings().map(|(_, field)| field.name.clone()));
            if served(old) != served(new) {
                lines.push(format!("template \"{}\" serves other fields of the request", new.name));
            }
            for (old_table, new_table) in pair("table", &within, tables, |table| &table.name, is_same, &mut lines) {
                diff_fields(old_table, new_table, old.designs.len()..new.designs.len(), &mut lines);
            }
        }
        lines
    }
}

fn diff_fields(old: &Table, new: &Table, new_designs: std::ops::Range<usize>, lines: &mut Vec<String>) {
    let within = format!(" of table \"{}\"", new.name);
    let is_same = |old: &Field, new: &Field| old.locators.first() == new.locators.first();
    for (before, after) in pair("column", &within, (&old.fields, &new.fields), |field| &field.name, is_same, lines) {
        let column = format!("column \"{}\"{within}", after.name);
        if !after.locators.starts_with(&before.locators) {
            lines.push(format!("{column} has other locators"));
        }
        if before.hidden != after.hidden {
            lines.push(format!("{column} was {}", if after.hidden { "removed" } else { "added" }));
        }
        if before.derived != after.derived {
            lines.push(format!("{column} has other derived columns"));
        }
        for design in new_designs.clone() {
            match after.cues(design) {
                None => lines.push(format!("{column} is not found in design {design}")),
                Some(cues) if before.cues.iter().all(|old| old.places.is_disjoint(&cues.places)) => {
                    let example = cues.examples.first().map(|example| format!(", with values such as {example:?}"));
                    let example = example.unwrap_or_default();
                    lines.push(format!("{column} stands in a new place in design {design}{example}"));
                }
                Some(_) => {}
            }
        }
    }
}

/// Pairs items by name, or else by `is_same`, and notes those that were renamed, moved, removed or added.
fn pair<'a, T>(
    noun: &str,
    within: &str,
    (old, new): (&'a [T], &'a [T]),
    name: impl Fn(&T) -> &String,
    is_same: impl Fn(&T, &T) -> bool,
    lines: &mut Vec<String>,
) -> Vec<(&'a T, &'a T)> {
    let mut pairs: Vec<(usize, usize)> = Vec::new();
    for (place, item) in old.iter().enumerate() {
        let is_renamed = |other: &T| is_same(item, other) && old.iter().all(|known| name(known) != name(other));
        match new.iter().position(|other| name(other) == name(item)).or_else(|| new.iter().position(is_renamed)) {
            Some(found) => pairs.push((place, found)),
            None => lines.push(format!("{noun} \"{}\"{within} was removed", name(item))),
        }
    }
    for &(before, after) in pairs.iter().filter(|&&(before, after)| name(&old[before]) != name(&new[after])) {
        lines.push(format!("{noun} \"{}\"{within} was renamed to \"{}\"", name(&old[before]), name(&new[after])));
    }
    let added = new.iter().enumerate().filter(|(place, _)| pairs.iter().all(|(_, found)| found != place));
    lines.extend(added.map(|(_, item)| format!("{noun} \"{}\"{within} was added", name(item))));
    if !pairs.is_sorted_by_key(|(_, found)| found) {
        lines.push(format!("the {noun}s{within} stand in another order"));
    }
    pairs.into_iter().map(|(before, after)| (&old[before], &new[after])).collect()
}
