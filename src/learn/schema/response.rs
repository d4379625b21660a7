//! Lays out JSON responses. An API's keys are its author's own choice of fields and of their names, so nothing is
//! weighed: each value is a column, but for those about the request itself.

use std::collections::{BTreeMap, BTreeSet};

use super::Sample;
use super::candidates::Candidate;
use super::hints::is_wrapper_key;
use super::judge::{Fact, Judged};
use crate::learn::decide::table::TableEvidence;
use crate::page::ITEMS;
use crate::text::words::{identifier, is_envelope_key};
use crate::wrapper::{Pattern, Role, SlotId};

/// A response with an id or this many values of its own is about one thing, whatever lists that has.
const OWN_VALUES: usize = 3;
const PAGING_WORDS: [&str; 7] = ["pag", "offset", "limit", "next", "cursor", "more", "meta"];
const NAME_KEYS: usize = 2;
/// As the only key of a thing, these add nothing to its name.
const VALUE_KEYS: [&str; 5] = ["rendered", "raw", "text", "value", "name"];

/// Whether it speaks of the request, given the keys down to it from the response.
pub(crate) fn is_envelope(keys: &[String]) -> bool {
    keys.iter().any(|key| is_envelope_key(key)) && keys.last().is_none_or(|key| !["name", "title"].contains(&&**key))
}

/// Whether it describes the data's own format.
pub(crate) fn is_plumbing(key: &str) -> bool {
    key.starts_with("__") || key == "@context"
}

/// The list that the responses exist to give, and all others that are tables.
pub(super) fn choose_lists(
    sample: &Sample<'_>,
    candidates: &[&Candidate<'_>],
    lists: &BTreeMap<SlotId, TableEvidence>,
) -> (Option<(SlotId, f32)>, BTreeSet<SlotId>) {
    let tables: BTreeSet<SlotId> = lists.iter().filter(|(_, list)| !list.is_array()).map(|(&slot, _)| slot).collect();
    let outside = || candidates.iter().filter(|one| one.owner == 0);
    let varying = || outside().filter(|one| !one.is_constant);
    let turns_pages = |key: &String| PAGING_WORDS.iter().any(|word| key.to_lowercase().contains(word));
    // Beside a value of its own, a `status` or a `total` is the thing's too, unless the list comes in pages.
    let own_values = match varying().filter(|one| !is_envelope(&one.hints.keys)).count() {
        1.. if !outside().flat_map(|one| &one.hints.keys).any(turns_pages) => varying().count(),
        own => own,
    };
    let mass = |list: SlotId| -> f32 {
        candidates.iter().filter(|one| sample.pattern.is_inside(one.slot.id, list)).map(|one| one.mass).sum()
    };
    let outermost =
        tables.iter().filter(|&&list| sample.pattern.lists_around(list).all(|outer| !tables.contains(&outer)));
    let main = outermost.min_by(|&&a, &&b| mass(b).total_cmp(&mass(a)));
    let is_id = |one: &&Candidate<'_>| {
        let keys = keys_below(sample.pattern, one.slot.id, 0);
        one.owner == 0 && keys.iter().filter(|key| !is_wrapper_key(key)).eq(["id"])
    };
    let is_thing = candidates.iter().any(is_id) || own_values >= OWN_VALUES;
    (main.filter(|_| !is_thing).map(|&main| (main, 1.0)), tables)
}

/// The keys from the record of `list` down to `slot`, as words.
fn keys_below(pattern: &Pattern, slot: SlotId, list: SlotId) -> Vec<String> {
    let below = pattern.lineage(slot).take_while(|above| above.id != list && above.parent != Some(0));
    let mut keys: Vec<String> = below.filter_map(|above| above.caption.as_deref()).map(identifier).collect();
    keys.reverse();
    keys
}

/// The nearest key above a list that says what it holds.
pub(super) fn list_name(pattern: &Pattern, list: SlotId) -> String {
    let outer = pattern.lists_around(list).next().unwrap_or(0);
    let is_telling =
        |key: &String| !is_wrapper_key(key) && !["hits", "nodes", "list", "rows", "content", ITEMS].contains(&&**key);
    keys_below(pattern, list, outer).into_iter().rfind(is_telling).unwrap_or_else(|| "records".to_owned())
}

/// The columns of one table in the order of their keys, after the name of the thing.
pub(super) fn facts<'a>(
    pattern: &Pattern,
    (list, has_main_list): (SlotId, bool),
    mut judged: Vec<Judged<'a>>,
    keeps_all: bool,
) -> Vec<Fact<'a>> {
    let keys = |one: &Judged<'_>| keys_below(pattern, one.column.first().slot.id, list);
    let is_wrapped = judged.iter().filter(|one| keys(one).len() > 1).count() * 2 > judged.len();
    judged.retain(|one| {
        let keys = keys(one);
        // A thing may have a `status` or a `count` of its own.
        let is_outside = list == 0
            && (has_main_list
                || (is_wrapped
                    && is_envelope(&keys[..keys.len().min(1)])
                    && (keys.len() > 1 || one.column.distinct() == 1)));
        keeps_all || !((is_outside && is_envelope(&keys)) || keys.last().is_some_and(|key| key == "cursor"))
    });
    judged.sort_by_key(|one| one.column.position());
    let mut paths: Vec<Vec<String>> = judged.iter().map(keys).collect();
    // The key of the one thing that a response is about is a part of no name.
    while let Some(first) = paths.first().filter(|first| first.len() > 1).map(|first| first[0].clone())
        && paths.iter().all(|path| path.len() > 1 && path[0] == first)
        && (list == 0 || is_wrapper_key(&first) || paths.len() > 1)
    {
        paths.iter_mut().for_each(|path| drop(path.remove(0)));
    }
    let short: Vec<String> = judged.iter().zip(&paths).map(|(one, path)| short_name(pattern, one, path)).collect();
    let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
    short.iter().for_each(|name| *counts.entry(name).or_default() += 1);
    let fact = |((one, path), name): ((Judged<'a>, Vec<String>), &String)| Fact {
        name: Some(identifier(&path.join(" ")))
            .filter(|whole| counts[&**name] > 1 && !whole.is_empty())
            .unwrap_or_else(|| name.clone()),
        likelihood: 1.0,
        column: one.column,
    };
    let mut facts: Vec<Fact<'_>> = judged.into_iter().zip(paths).zip(&short).map(fact).collect();
    facts.sort_by_key(|fact| !["title", "name"].contains(&&*fact.name));
    facts
}

fn short_name(pattern: &Pattern, one: &Judged<'_>, path: &[String]) -> String {
    let Some((last, above)) = path.split_last() else { return "value".to_owned() };
    let mut words: Vec<&str> = above.iter().filter(|key| !is_wrapper_key(key)).map(String::as_str).collect();
    let key = pattern.lineage(one.column.first().slot.id).find(|slot| slot.role == Role::Captioned);
    let is_alone = key.and_then(|key| key.parent).is_some_and(|thing| pattern.slots[thing].children.len() == 1);
    if words.is_empty() || !(is_alone && VALUE_KEYS.contains(&&**last)) {
        words.pop_if(|owner| last.starts_with(*owner));
        words.push(last);
    }
    let name = identifier(&words[words.len().saturating_sub(NAME_KEYS)..].join(" "));
    if name.is_empty() { "value".to_owned() } else { name }
}
