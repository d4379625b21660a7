//! The caches of data libraries, wherever in a state they stand: Apollo's and Relay's normalised ones,
//! TanStack Query's, Redux Toolkit's, and JSON that is kept as a text.

use rustc_hash::{FxHashMap, FxHashSet};

use super::graph::{Graph, Id, Item, NOTHING};
use super::reader::read_json;
use super::requests::by_request;
use super::subject::Subject;
use super::{keyed, plumbing};

const ROOTS: [&str; 2] = ["ROOT_QUERY", "client:root"];

pub(super) fn open_texts(graph: &mut Graph) {
    // The graph grows meanwhile, so a text inside a text is reached too.
    let mut id = 0;
    while id < graph.end() && !graph.has_overflowed() {
        if let Item::Text(span) = *graph.own(id)
            && is_json(graph.str(span))
        {
            let json = graph.str(span).to_owned();
            // JSON-LD is here to be written into the page, where it is read.
            let is_linked_data = json[..json.floor_char_boundary(200)].contains("\"@context\"");
            let value = if is_linked_data { NOTHING } else { read_json(graph, &json) };
            graph.replace(id, Item::Alias(value));
        }
        id += 1;
    }
}

fn is_json(text: &str) -> bool {
    (text.starts_with("{\"") && text.ends_with('}')) || (text.starts_with("[{\"") && text.ends_with(']'))
}

pub(super) fn open(graph: &mut Graph, subject: &Subject) {
    let mut linked = FxHashSet::default();
    for id in (0..graph.end()).rev() {
        if !matches!(graph.own(id), Item::Object(_)) {
            continue;
        }
        let has = |key: &str| graph.find(id, key).is_some();
        let opened = if is_normalised(graph, id) {
            denormalise(graph, id, subject, &mut linked)
        } else if graph.array(graph.get(id, "queries")).first().is_some_and(|&query| is_query(graph, query)) {
            let answer = |&query: &Id| (query_name(graph, query), graph.get(graph.get(query, "state"), "data"));
            let answers = graph.array(graph.get(id, "queries")).iter().map(answer).collect();
            by_request(graph, answers, subject)
        } else if has("endpointName") && has("requestId") {
            graph.get(id, "data")
        } else {
            continue;
        };
        graph.replace(id, Item::Alias(opened));
    }
}

fn is_query(graph: &Graph, query: Id) -> bool {
    graph.find(query, "queryKey").and(graph.find(query, "state")).is_some()
}

/// A query's key opens with its name. tRPC's opens with the steps to its procedure.
fn query_name(graph: &Graph, query: Id) -> String {
    let first = |id: Id| graph.array(id).first().copied().unwrap_or(id);
    graph.text(first(first(graph.get(query, "queryKey")))).unwrap_or_default().to_owned()
}

pub(super) fn is_normalised(graph: &Graph, cache: Id) -> bool {
    let is_record = |(key, record): (&str, Id)| {
        key.split_once(':').is_some_and(|(kind, _)| graph.text(graph.get(record, "__typename")) == Some(kind))
    };
    graph.entries(cache).any(|(key, _)| ROOTS.contains(&key)) || graph.entries(cache).next().is_some_and(is_record)
}

/// What the queries gave, and then by their types the records that nothing refers to.
fn denormalise(graph: &mut Graph, cache: Id, subject: &Subject, linked: &mut FxHashSet<Id>) -> Id {
    let records = graph.owned_entries(cache);
    let by_key: FxHashMap<&str, Id> = records.iter().map(|(key, record)| (key.as_str(), *record)).collect();
    let (mut used, mut stack) = (FxHashSet::default(), Vec::from_iter(graph.children(cache)));
    let mut holders = Vec::new();
    while let Some(id) = stack.pop().map(|id| graph.resolve(id)) {
        if !graph.is_collection(id) || !linked.insert(id) {
            continue;
        }
        let mut record = |key: Id| {
            let record = graph.text(key).and_then(|key| by_key.get(key)).copied().unwrap_or(NOTHING);
            used.insert(record);
            record
        };
        // Before version 3, Apollo marked references and plain JSON by a `type`.
        let kind = graph.text(graph.get(id, "type"));
        let item = if let Some(key) = graph.find(id, "__ref") {
            Item::Alias(record(key))
        } else if let Some(keys) = graph.find(id, "__refs") {
            Item::Array(graph.array(keys).iter().copied().map(record).collect())
        } else if kind == Some("id") && graph.find(id, "generated").is_some() {
            Item::Alias(record(graph.get(id, "id")))
        } else if let Some(json) = graph.find(id, "json").filter(|_| kind == Some("json")) {
            Item::Alias(json)
        } else {
            stack.extend(graph.children(id));
            holders.push(id);
            continue;
        };
        linked.remove(&id);
        graph.replace(id, item);
    }
    holders.into_iter().rev().for_each(|holder| drop_arguments(graph, holder, subject));
    let (mut entries, mut loose) = (Vec::new(), Vec::new());
    for (key, record) in records {
        if ROOTS.contains(&key.as_str()) {
            entries.extend(graph.owned_entries(record));
        } else if !used.contains(&record) && !key.starts_with("ROOT_") && !plumbing::is_private(&key) {
            let kind = graph.text(graph.get(record, "__typename")).unwrap_or(field_name(&key)).to_owned();
            loose.push((kind, (key.split_once(':').map_or("", |(_, id)| id).to_owned(), record)));
        }
    }
    entries.extend(keyed::by_kind(graph, loose, subject));
    graph.add_object(entries)
}

/// `price` for `price({"in":"EUR"})`, `price:{"in":"EUR"}` and `price@rounded`.
fn field_name(key: &str) -> &str {
    key.split(['(', ':', '@']).next().filter(|name| !name.is_empty()).unwrap_or(key)
}

fn drop_arguments(graph: &mut Graph, record: Id, subject: &Subject) {
    if graph.entries(record).all(|(key, _)| field_name(key) == key) {
        return;
    }
    let (mut entries, mut things, mut counts) = (Vec::new(), Vec::new(), FxHashMap::default());
    for (key, value) in graph.entries(record) {
        let name = field_name(key).to_owned();
        let count = counts.entry(field_name(key)).and_modify(|count| *count += 1).or_insert(1);
        match graph.item(value) {
            Item::Object(_) => things.push((name, (String::new(), value))),
            // One field with other arguments, such as a price in two currencies, is two.
            Item::Text(_) | Item::Bare(_) if *count > 1 => entries.push((format!("{name} {count}"), value)),
            _ => entries.push((name, value)),
        }
    }
    entries.extend(keyed::by_kind(graph, things, subject));
    let renamed = entries.into_iter().map(|(key, value)| (graph.store(&key), value)).collect();
    graph.replace(record, Item::Object(renamed));
}
