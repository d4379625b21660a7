//! Makes a tree of a graph. A value that several refer to stands in each place, as every record needs its own
//! brand or author; but a circle ends where it would close, and detours are few.
//!
//! A detour is a step to a collection that is no further from the root than the one that it leaves. Without a
//! bound on those, products that refer to their category and to each other would unfold along every path.

use std::collections::VecDeque;

use super::graph::{Graph, Id, Item, MAX_VALUES};
use super::plumbing::is_plumbing;
use crate::page::script::Value;

/// As deep as a literal is read.
pub(crate) const MAX_DEPTH: usize = 32;
const MAX_DETOURS: usize = 2;
/// How many times larger than the graph its tree may be, beyond an allowance for small ones.
const MAX_GROWTH: usize = 16;
const FREE_VALUES: usize = 100_000;
const FREE_BYTES: usize = 4 << 20;
const MAX_BYTES: usize = 128 << 20;

pub(super) struct Root {
    pub name: String,
    pub value: Id,
    /// Only a state loses its plumbing.
    pub is_state: bool,
}

/// Nothing, if the tree would be too large.
pub(super) fn unfold(graph: &Graph, roots: &[Root]) -> Option<Vec<(String, Value)>> {
    let distances = distances(graph, roots);
    (0..=MAX_DETOURS).rev().find_map(|detours| {
        // Detours are given up long before the page is.
        let growth = if detours == 0 { MAX_GROWTH } else { MAX_GROWTH / 4 };
        let mut unfolder = Unfolder {
            graph,
            distances: &distances,
            path: Vec::new(),
            listed: vec![false; distances.len()],
            is_state: false,
            values: MAX_VALUES.min(FREE_VALUES + growth * distances.len()),
            bytes: MAX_BYTES.min(FREE_BYTES + growth * graph.text_bytes()),
        };
        let unfold = |root: &Root| {
            unfolder.is_state = root.is_state;
            Some((root.name.clone(), unfolder.value(root.value, detours, false)?))
        };
        roots.iter().map(unfold).collect()
    })
}

/// The fewest steps from a root to each item.
fn distances(graph: &Graph, roots: &[Root]) -> Vec<u32> {
    let mut distances = vec![u32::MAX; graph.end() as usize];
    let mut queue: VecDeque<(Id, u32)> = roots.iter().map(|root| (root.value, 0)).collect();
    while let Some((id, distance)) = queue.pop_front() {
        let known = &mut distances[graph.resolve(id) as usize];
        if *known == u32::MAX {
            *known = distance;
            queue.extend(graph.children(id).filter(|&id| graph.is_collection(id)).map(|id| (id, distance + 1)));
        }
    }
    distances
}

struct Unfolder<'a> {
    graph: &'a Graph,
    distances: &'a [u32],
    path: Vec<Id>,
    /// The arrays that have been given outside any list.
    listed: Vec<bool>,
    is_state: bool,
    /// What may still be made.
    values: usize,
    bytes: usize,
}

impl Unfolder<'_> {
    fn spend(&mut self, bytes: usize) -> Option<()> {
        (self.values, self.bytes) = (self.values.checked_sub(1)?, self.bytes.checked_sub(bytes)?);
        Some(())
    }

    fn value(&mut self, id: Id, detours: usize, in_list: bool) -> Option<Value> {
        let (graph, id) = (self.graph, self.graph.resolve(id));
        if let Some(text) = graph.scalar(id) {
            self.bytes = self.bytes.checked_sub(text.len())?;
            return Some(Value::Scalar(text.to_owned()));
        }
        let is_detour =
            self.path.last().is_some_and(|&from| self.distances[id as usize] <= self.distances[from as usize]);
        let is_open = graph.is_collection(id) && self.path.len() < MAX_DEPTH && !self.path.contains(&id);
        let Some(detours) = detours.checked_sub(usize::from(is_detour)).filter(|_| is_open) else {
            return Some(Value::Unknown);
        };
        self.path.push(id);
        let value = match graph.own(id) {
            Item::Array(items) => self.array(id, items, detours, in_list),
            _ => self.object(id, detours, in_list),
        };
        self.path.pop();
        value
    }

    fn array(&mut self, id: Id, items: &[Id], detours: usize, in_list: bool) -> Option<Value> {
        // A list that both a store and a component hold is one table.
        let is_table = !in_list && items.len() > 1 && self.graph.is_object(items[0]);
        if is_table && std::mem::replace(&mut self.listed[id as usize], true) {
            return Some(Value::Unknown);
        }
        let mut values = Vec::with_capacity(items.len());
        for &item in items {
            self.spend(0)?;
            values.push(self.value(item, detours, in_list || items.len() > 1)?);
        }
        // In a response, an array in an array may be a row, where a null keeps the other cells in their places.
        let is_row = self.graph.is_response && values.iter().any(|value| *value != Value::Unknown);
        values.retain(|value| is_row || *value != Value::Unknown);
        Some(if values.is_empty() { Value::Unknown } else { Value::Array(values) })
    }

    fn object(&mut self, id: Id, detours: usize, in_list: bool) -> Option<Value> {
        let (graph, mut entries) = (self.graph, Vec::new());
        for (key, value) in graph.entries(id) {
            self.spend(key.len())?;
            if !(self.is_state && is_plumbing(graph, id, key, value)) {
                let value = self.value(value, detours, in_list)?;
                entries.extend((value != Value::Unknown).then(|| (key.to_owned(), value)));
            }
        }
        Some(if entries.is_empty() { Value::Unknown } else { Value::Object(entries) })
    }
}
