//! Objects whose keys are ids. Their values become a list, so that no id stands in the path to a value.
//! Where one of them is the page's own entity it takes the list's place, and the others go below it.

use rustc_hash::{FxHashMap, FxHashSet};
use xxhash_rust::xxh3::xxh3_64;

use super::graph::{Graph, Id, Item};
use super::requests::{by_request, is_words};
use super::subject::{Subject, letters};
use crate::page::script::Value;

const OTHERS: &str = "others";
const ID_KEYS: [&str; 8] = ["id", "_id", "uid", "uuid", "slug", "sku", "handle", "objectID"];
/// So many values of one shape are a list, unless they stand under words.
const MANY: usize = 3;

/// Whether the key cannot be a field's name.
fn is_id(key: &str) -> bool {
    let digits = key.bytes().filter(u8::is_ascii_digit).count();
    let has_number = || key.rsplit_once(['-', '_', ':']).is_some_and(|(_, end)| end.parse::<u8>().is_ok());
    key.starts_with('/')
        || key.contains(['(', '{'])
        || key.contains("://")
        || (digits > 0 && (digits >= 3 || digits == key.len() || has_number()))
}

fn is_numbered(key: &str) -> bool {
    key.ends_with(|c: char| c.is_ascii_digit())
}

/// A generated id need not have a digit.
fn is_scrambled(key: &str) -> bool {
    let has = |test: fn(&u8) -> bool| key.bytes().filter(test).count() >= 2;
    key.len() >= 8 && has(u8::is_ascii_uppercase) && has(u8::is_ascii_lowercase) && !is_name(key)
}

/// Whether the entity, or the page that is about it, goes by this key.
fn is_own_id(graph: &Graph, key: &str, entity: Id, subject: &Subject) -> bool {
    let says_it = |(own, value): (&str, Id)| match graph.scalar(value) {
        Some(text) if matches!(own, "title" | "name") => key.contains('-') && letters(text).eq(letters(key)),
        text => text == Some(key) && ID_KEYS.contains(&own),
    };
    graph.entries(entity).take(64).any(says_it)
        || (subject.has_key(key) && (!is_name(key) || subject.is_named_in(graph, entity, 1)))
}

fn says_keyed(name: &str) -> bool {
    let ends = |end: &str| {
        name.len() >= end.len() && name.as_bytes()[name.len() - end.len()..].eq_ignore_ascii_case(end.as_bytes())
    };
    ["byid", "by_id", "byids", "byslug", "by_slug", "bysku", "bykey"].into_iter().any(ends)
}

/// A quick look, which spares most of a page's literals the way through a graph.
pub(super) fn may_be_in(value: &Value) -> bool {
    let has_as_id = |key: &str, entries: &[(String, Value)]| {
        entries.iter().any(|(own, id)| matches!(id, Value::Scalar(id) if id == key) && ID_KEYS.contains(&own.as_str()))
    };
    match value {
        Value::Array(items) => items.iter().any(may_be_in),
        Value::Object(entries) => entries.iter().any(|(key, value)| match value {
            Value::Object(inner) => {
                let is_odd = is_numbered(key) || (!is_name(key) && (entries.len() >= MANY || key.contains('-')));
                is_id(key)
                    || is_odd
                    || is_scrambled(key)
                    || says_keyed(key)
                    || has_as_id(key, inner)
                    || may_be_in(value)
            }
            _ => may_be_in(value),
        }),
        _ => false,
    }
}

fn is_name(key: &str) -> bool {
    let is_plain = |part: &str| part.len() <= 4 && part.chars().all(char::is_alphabetic);
    key.trim_start_matches(['$', '@'])
        .split(['_', ' '])
        .all(|part| is_words(part) || is_plain(part) || !part.is_ascii())
}

pub(super) fn open(graph: &mut Graph, subject: &Subject) {
    let (mut declared, mut orders) = (FxHashSet::default(), FxHashMap::default());
    for id in 0..graph.end() {
        match graph.own(id) {
            Item::Object(_) => {
                let is_adapter = |key: &str| key == "entities" && graph.find(id, "ids").is_some();
                let maps = graph.entries(id).filter(|&(key, _)| says_keyed(key) || is_adapter(key));
                declared.extend(maps.map(|(_, map)| graph.resolve(map)));
            }
            Item::Array(items) if items.len() > 1 && items.iter().all(|&item| graph.scalar(item).is_some()) => {
                orders.entry(digest(items.iter().filter_map(|&item| graph.scalar(item)))).or_insert(id);
            }
            _ => {}
        }
    }
    for id in 0..graph.end() {
        if matches!(graph.own(id), Item::Object(_)) && graph.children(id).any(|value| graph.is_collection(value)) {
            let opened = open_one(graph, id, declared.contains(&id), &orders, subject);
            opened.into_iter().for_each(|opened| graph.replace(id, Item::Alias(opened)));
        }
    }
}

fn as_object(graph: &mut Graph, value: Id) -> Id {
    if graph.is_object(value) { value } else { graph.add_object([("value", value)]) }
}

/// Makes an object of each plain value that stands under a date, a long number or a code, so that it can have its id.
pub(super) fn box_values(graph: &mut Graph) {
    let is_figure =
        |key: &str| key.bytes().filter(u8::is_ascii_digit).count() >= 4 && !key.starts_with(char::is_lowercase);
    for id in 0..graph.end() {
        if matches!(graph.own(id), Item::Object(_))
            && graph.entries(id).all(|(key, _)| is_figure(key))
            && graph.children(id).any(|value| graph.scalar(value).is_some())
        {
            let mut entries = graph.owned_entries(id);
            entries.iter_mut().for_each(|(_, value)| *value = as_object(graph, *value));
            let boxed = graph.add_object(entries);
            graph.replace(id, Item::Alias(boxed));
        }
    }
}

/// Equal for the same ids in any order.
fn digest<'a>(ids: impl Iterator<Item = &'a str>) -> u64 {
    ids.fold(0, |sum, id| sum.wrapping_add(xxh3_64(&id.as_bytes()[..id.len().min(200)])))
}

fn open_one(
    graph: &mut Graph,
    map: Id,
    is_declared: bool,
    orders: &FxHashMap<u64, Id>,
    subject: &Subject,
) -> Option<Id> {
    let is_entity = |&(key, value): &(&str, Id)| {
        // `Cost (USD)` is a name.
        let is_id = is_id(key) && !(graph.is_response && key.contains(" ("));
        graph.is_collection(value) && (is_id || is_own_id(graph, key, value, subject))
    };
    let filled = graph.entries(map).filter(|&(_, value)| !matches!(graph.item(value), Item::Nothing));
    let (count, known) = (filled.clone().count(), filled.clone().filter(is_entity).count());
    let odd = filled.clone().filter(|&(key, _)| !is_name(key)).count();
    // `team1` and `team2` are two fields.
    let is_one_of_two = |key: &str| count == 2 && key.strip_suffix(['1', '2']).is_some_and(is_words);
    let is_numbered = |(key, _): (&str, Id)| is_numbered(key) && !is_one_of_two(key);
    let is_whole = filled.clone().all(|(_, value)| graph.is_collection(value))
        && (is_declared
            || known * 4 >= count * 3
            || filled.clone().all(is_numbered)
            || filled.clone().all(|(key, _)| is_scrambled(key))
            || (count >= MANY && odd * 2 > count && are_alike(graph, map)));
    if known == 0 && !is_whole {
        return None;
    }
    let owned = |(key, value): (&str, Id)| (key.to_owned(), value);
    let (entities, rest): (Vec<_>, Vec<_>) = filled.partition(|entry| is_whole || is_entity(entry));
    let (mut entities, mut rest): (Vec<_>, Vec<_>) =
        (entities.into_iter().map(owned).collect(), rest.into_iter().map(owned).collect());
    // JavaScript sorts keys that are numbers, so a store keeps their order in an array.
    if let Some(&order) = orders.get(&digest(entities.iter().map(|(key, _)| key.as_str()))) {
        let places: FxHashMap<_, usize> = graph.array(order).iter().map(|&id| graph.scalar(id)).zip(0..).collect();
        entities.sort_by_key(|(key, _)| places.get(&Some(key.as_str())).copied());
    }
    if entities.iter().all(|(key, _)| key.contains("/api/") || (key.contains(['(', '{']) && kind(key).is_some())) {
        let answers = by_request(graph, entities, subject);
        rest.extend(graph.owned_entries(answers));
    } else if is_whole && entities.iter().any(|(key, _)| kind(key).is_none()) {
        return Some(list(graph, entities, subject));
    } else {
        let kinds = entities.into_iter().map(|entity| (kind(&entity.0).unwrap_or("items").to_owned(), entity));
        rest.extend(by_kind(graph, kinds.collect(), subject));
    }
    Some(graph.add_object(rest))
}

/// `product` for `product:12` and `product({"id":12})`.
fn kind(key: &str) -> Option<&str> {
    key.split_once([':', '(', '{'])
        .filter(|(kind, rest)| is_words(kind) && !rest.starts_with("//"))
        .map(|(kind, _)| kind)
}

fn are_alike(graph: &Graph, map: Id) -> bool {
    let first = graph.children(map).next().unwrap_or_default();
    let keys = || graph.entries(first).take(8);
    let is_alike = |value: Id| keys().filter(|(key, _)| graph.find(value, key).is_some()).count() * 2 > keys().count();
    keys().count() >= 2 && graph.children(map).take(20).all(is_alike)
}

/// One list for each kind, in the order in which the kinds first come.
pub(super) fn by_kind(
    graph: &mut Graph,
    entities: Vec<(String, (String, Id))>,
    subject: &Subject,
) -> Vec<(String, Id)> {
    let (mut groups, mut places) = (Vec::<(String, Vec<_>)>::new(), FxHashMap::default());
    for (kind, entity) in entities {
        let place = *places.entry(kind.clone()).or_insert(groups.len());
        groups.extend((place == groups.len()).then(|| (kind, Vec::new())));
        groups[place].1.push(entity);
    }
    groups.into_iter().map(|(kind, entities)| (kind, list(graph, entities, subject))).collect()
}

fn list(graph: &mut Graph, entities: Vec<(String, Id)>, subject: &Subject) -> Id {
    let own = (entities.len() > 1).then(|| subject.own(graph, &entities)).flatten();
    let mut items: Vec<Id> = entities.iter().map(|(key, entity)| with_id(graph, key, *entity)).collect();
    match own.filter(|&own| graph.is_object(items[own])) {
        Some(own) => {
            let own = items.remove(own);
            let others = graph.add(Item::Array(items));
            graph.extended(own, OTHERS, others)
        }
        None if items.len() == 1 && !graph.is_response => items[0],
        None => graph.add(Item::Array(items)),
    }
}

/// The entity with its key as a value, if that is said nowhere else.
fn with_id(graph: &mut Graph, key: &str, entity: Id) -> Id {
    let says_it = |(own, value): (&str, Id)| (own == "id" && !graph.is_response) || graph.scalar(value) == Some(key);
    if key.is_empty() || !(graph.is_object(entity) || graph.is_response) || graph.entries(entity).take(200).any(says_it)
    {
        return entity;
    }
    let entity = as_object(graph, entity);
    let (name, id) =
        (if graph.is_response && graph.find(entity, "id").is_some() { "key" } else { "id" }, graph.add_text(key));
    graph.extended(entity, name, id)
}
