//! The data in a tree of React's elements: the props of its client components.
//!
//! What the server rendered itself is in the page's HTML already, and is left out.

use rustc_hash::{FxHashMap, FxHashSet};

use super::flight::Flight;
use super::graph::{Graph, Id, Item, NOTHING};
use super::plumbing::{is_routers_prop, is_unused_branch, is_widgets_prop};
use super::requests;
use super::subject::Subject;

pub(super) fn props(graph: &mut Graph, flight: &Flight, subject: &Subject) -> Id {
    let mut groups: Vec<(Id, Vec<Id>)> = Vec::new();
    let mut places = FxHashMap::default();
    for (kind, props) in elements(graph, &flight.rows) {
        // An attribute is a text, so only a collection can be more than the HTML says.
        let is_markup = graph.text(kind).is_some();
        if graph.entries(props).any(|(key, _)| is_routers_prop(key)) {
            continue;
        }
        let is_data = |&(key, value): &(_, Id)| {
            !is_widgets_prop(graph, graph.str(key), value) && (!is_markup || graph.is_collection(value))
        };
        let data: Vec<_> = graph.object(props).iter().copied().filter(is_data).collect();
        if !data.is_empty() {
            let kind = if is_markup { NOTHING } else { graph.resolve(kind) };
            let place = *places.entry(kind).or_insert(groups.len());
            groups.extend((place == groups.len()).then(|| (kind, Vec::new())));
            groups[place].1.push(graph.add(Item::Object(data)));
        }
    }
    let mut named = Vec::new();
    for (kind, uses) in groups {
        let name = name(graph, flight.exports.get(&kind).map_or("", String::as_str), &uses);
        named.push((name, graph.add(Item::Array(uses))));
    }
    let is_data = |&&row: &&Id| {
        let is_routers = graph.find(row, "b").and(graph.find(row, "f")).is_some();
        (graph.is_object(row) && !is_routers) || graph.array(row).first().is_some_and(|&item| graph.is_object(item))
    };
    named.extend(flight.roots.iter().filter(is_data).map(|&row| ("data".to_owned(), row)));
    requests::gather(graph, named, subject)
}

/// The kind and props of each element, in the page's order.
fn elements(graph: &Graph, roots: &[Id]) -> Vec<(Id, Id)> {
    let (mut found, mut seen, mut used_props) = (Vec::new(), FxHashSet::default(), FxHashSet::default());
    let mut stack: Vec<(Id, bool)> = roots.iter().rev().map(|&root| (root, true)).collect();
    while let Some((id, is_used)) = stack.pop() {
        let id = graph.resolve(id);
        match graph.own(id) {
            Item::Nothing | Item::Text(_) | Item::Bare(_) => {}
            _ if !seen.insert(id) => {}
            &Item::Element { kind, props } => {
                found.extend((is_used && used_props.insert(graph.resolve(props))).then_some((kind, props)));
                stack.push((props, is_used));
            }
            Item::Array(items) => stack.extend(items.iter().rev().map(|&item| (item, is_used))),
            _ => stack.extend(graph.entries(id).rev().map(|(key, value)| (value, is_used && !is_unused_branch(key)))),
        }
    }
    found
}

/// Rows are numbered anew on each page and modules in each build, so a default export is called by its first prop.
fn name(graph: &Graph, export: &str, uses: &[Id]) -> String {
    if export.len() > 3 && export != "default" && !export.starts_with('$') {
        return export.to_owned();
    }
    let keys = || graph.entries(uses[0]).map(|(key, _)| key);
    let is_shared = |key: &&str| uses.iter().all(|&props| graph.find(props, key).is_some());
    keys().take(8).find(is_shared).or(keys().next()).unwrap_or_default().to_owned()
}
